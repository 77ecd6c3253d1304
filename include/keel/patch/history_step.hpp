#pragma once

#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/history_drift.hpp>
#include <keel/patch/history_record.hpp>
#include <keel/patch/image_schema.hpp>
#include <keel/patch/patch_data.hpp>
#include <keel/patch/patch_loader.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// One step of a history: a patch and its label. A history has many small ones, so each is one
/// allocation, in which the patch's objects, its changes and the label follow this head.
class history_step {
public:
    /// The step that leads from the old sides to the new ones. It is null if those are equal,
    /// unless it `may_be_empty`.
    KEEL_API static result<box<history_step>>
    make(std::string_view label, const vector<record_change>& changes, bool may_be_empty = false);

    history_step(const history_step&) = delete;
    history_step& operator=(const history_step&) = delete;
    KEEL_API ~history_step();

    static void* operator new(std::size_t size) { return ::operator new(size); }
    static void operator delete(void* memory) noexcept { ::operator delete(memory); }

    [[nodiscard]] std::string_view label() const noexcept {
        return {text() + changes_size_, label_size_};
    }

    /// About how many bytes it takes.
    [[nodiscard]] KEEL_API std::size_t memory() const noexcept;

    /// Whether it has replaced a step from before a reload.
    [[nodiscard]] bool is_renewed() const noexcept { return is_renewed_; }
    void mark_renewed() noexcept { is_renewed_ = true; }

    /// Fills an empty `patch`, but for its origins.
    KEEL_API void unpack(patch_data& patch) const;

    // What the patch refers to in memory. The history keeps these up to date.

    [[nodiscard]] slice<patch_object> objects() const noexcept {
        return {reinterpret_cast<patch_object*>(const_cast<history_step*>(this) + 1),
                object_count_};
    }

    [[nodiscard]] slice<patch_array> arrays() const noexcept {
        return arrays_ ? slice<patch_array>{arrays_->data(), arrays_->size()}
                       : slice<patch_array>{};
    }

    /// Null unless reloads lie between it and the history's position.
    box<step_drift> drift;

private:
    inline history_step(patch_data& patch, box<vector<patch_array>> own_arrays,
                        std::string_view name) noexcept;

    [[nodiscard]] char* text() const noexcept {
        return reinterpret_cast<char*>(objects().data() + object_count_);
    }

    image_schema_ptr schema_;
    /// Null if there are none.
    box<vector<patch_array>> arrays_;
    std::size_t changes_size_;
    std::size_t label_size_;
    std::uint32_t object_count_;
    bool has_kept_data_;
    bool is_renewed_ = false;
};

/// The steps of a history, the place among them that the graph is at, and the one that was saved.
class step_list {
public:
    /// The oldest first.
    [[nodiscard]] slice<const box<history_step>> all() const noexcept {
        return {steps_.data() + first_, steps_.size() - first_};
    }

    /// How many can be undone.
    [[nodiscard]] std::size_t position() const noexcept { return position_ - first_; }

    /// The index in `all` of the step that an undo or a redo would apply. It may be out of range.
    [[nodiscard]] std::size_t next_index(bool is_undo) const noexcept {
        return position() - (is_undo ? 1 : 0);
    }

    [[nodiscard]] std::size_t memory() const noexcept { return memory_; }
    [[nodiscard]] bool is_saved() const noexcept { return saved_ == position_; }

    void mark_saved() noexcept { saved_ = position_; }
    void go_back() noexcept { --position_; }
    void go_forward() noexcept { ++position_; }

    /// After this, the next `add` cannot throw.
    void make_room() { steps_.reserve(steps_.size() + 1); }

    KEEL_API void drop_redo_steps() noexcept;

    /// Adds a step that has been done. It drops those that could be redone, and then the oldest
    /// until the rest fit the budget. The new one always stays.
    KEEL_API void add(box<history_step> step, std::size_t budget);

    /// Puts a step in the place of the one with this index in `all`.
    KEEL_API void replace(std::size_t index, box<history_step> step) noexcept;

    /// Gives the steps on both sides of the position the drift of a reload.
    KEEL_API void add_drift(const step_drift& drift);

    /// Adds to the drift of the step that follows the next undo or redo, if there is one.
    KEEL_API void hand_on(bool is_undo, box<step_drift> drift);

    KEEL_API void swap_ids(id_swaps& swaps);

    /// Makes every step use the arrays that a patch has `made` again.
    KEEL_API void follow_arrays(const patch_data& patch, const patch_outcome& outcome);

    /// Drops every step. The graph stays saved or unsaved.
    KEEL_API void clear() noexcept;

private:
    static constexpr std::size_t nowhere = ~std::size_t{0};

    inline void add_drift_at(std::size_t index, box<step_drift> drift);

    /// Those before `first_` have been dropped. All three places count them too.
    vector<box<history_step>> steps_;
    std::size_t first_ = 0;
    std::size_t position_ = 0;
    std::size_t saved_ = 0;
    std::size_t memory_ = 0;
    /// For `follow_arrays`.
    std::uint32_t displaced_count_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/history_step.ipp>
#endif
