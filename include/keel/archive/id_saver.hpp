#pragma once

#include <keel/archive/id_settler.hpp>
#include <keel/archive/options.hpp>
#include <keel/archive/text_order.hpp>
#include <keel/codec/binary.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/id_index.hpp>
#include <keel/format/persistent_id.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Appends the Ids section. `places` are indices in `listed`, and must not be empty.
KEEL_API void write_id_section(binary_writer& out, const id_list& listed,
                               const vector<std::uint32_t>& places);

/// Collects the persistent ids of a save's objects, has an `id_settler` fill the gaps, and writes
/// the Ids section. A "place" is an index in `encoder::objects`.
///
/// Ids that a pass makes change no later save until `commit` is called. So a save that fails, or a
/// pass that only needs the objects to have ids, leaves that call out.
class id_saver {
public:
    /// What a pass does, whatever `begin` is asked for.
    enum class task : std::uint8_t {
        as_asked,
        /// As `ids::all`.
        give_ids,
        /// The same for bytes that will not become a file. It may leave the `order` empty, and must
        /// not be committed.
        identify,
        /// Collects the ids for `keeper_of`, and changes and writes none.
        only_look,
    };

    /// It applies to the next pass alone.
    void set_task(task next) noexcept { next_task_ = next; }

    /// Starts a pass over the graph.
    void begin(ids wanted) noexcept {
        if (has_notes_) {
            clear();
        }
        task_ = next_task_;
        next_task_ = task::as_asked;
        is_on_ = wanted == ids::all || task_ != task::as_asked;
        is_allowed_ = wanted != ids::none || is_on_;
    }

    /// After a pass: tells instances which of their objects have had to take new ids. If that has
    /// changed any, it gives true, and the caller must repeat the pass.
    KEEL_API bool keep_renamed_members();

    /// Whether the file will have ids.
    [[nodiscard]] bool is_on() const noexcept { return is_on_; }

    /// The root value has this type code, and has mentioned the first `count` objects.
    void note_root(std::uint8_t code, std::size_t count) noexcept {
        root_code_ = code;
        root_count_ = count;
    }

    /// Called before each record. With `ids::kept`, an id from a file turns ids on.
    void note_object(const any_object& source) noexcept {
        if (is_allowed_) {
            current_ = find_id(source);
            if (current_ != nullptr && !is_on_) [[unlikely]] {
                is_on_ = is_filed(*current_);
            }
        }
    }

    /// Called after each record while ids are on. The record of the object at `owner` was the first
    /// to mention those from `first` up to `end`.
    void note_owned(std::size_t owner, std::size_t first, std::size_t end) {
        if (first != end || end > ids_.size()) {
            note_range(owner, first, end);
        }
        ids_[owner] = current_;
        ++noted_;
    }

    /// The id to sort a handle by, or null.
    [[nodiscard]] const id_record* find(const any_object& source) const noexcept {
        const id_record* const id = is_allowed_ ? find_id(source) : nullptr;
        return id != nullptr && (is_on_ || is_filed(*id)) ? id : nullptr;
    }

    /// Gives every object an id, once all records are written. It returns true if `find` may now
    /// give other ids than it did during the pass.
    KEEL_COLD KEEL_API bool complete(const saved_objects& objects);

    /// After a pass that was `task::as_asked`: whether ids were turned on after its first record.
    /// The pass then gave no ids, because it does not know the owners of all objects. The caller
    /// must repeat it with `task::give_ids`.
    [[nodiscard]] bool was_turned_on_late() const noexcept { return has_notes_ && !is_on_; }

    /// Appends the section.
    void write(binary_writer& out) const { write_id_section(out, ids_, order_); }

    /// After `complete`: hands over each object's id, and the `order`.
    void take(id_list& ids, vector<std::uint32_t>& order) noexcept {
        ids.swap(ids_);
        order.swap(order_);
    }

    /// Called when the whole save has succeeded: its ids have gone to a file.
    void commit() noexcept {
        if (is_on_) {
            unfiled_.commit();
        }
    }

    /// For a caller that commits after the saver is gone.
    [[nodiscard]] unfiled_ids& unfiled() noexcept { return unfiled_; }

    /// After `complete`: the places in the order that a text file has them.
    [[nodiscard]] const vector<std::uint32_t>& order() const noexcept { return order_; }

    /// After `complete`: an object's id. It is valid while the object lives.
    [[nodiscard]] const id_record& id_at(std::size_t place) const noexcept { return *ids_[place]; }

    /// After `complete`: the text that the root's file was read from. It is empty if there is none.
    [[nodiscard]] KEEL_API const text_origin& origin() const noexcept;

    /// After `task::only_look`: the place of the object that a save would leave with this id, or
    /// `id_index::none`.
    [[nodiscard]] KEEL_API std::size_t keeper_of(std::string_view id) const;

    /// The objects of the last pass, each owner before what it owns.
    [[nodiscard]] ownership_walk walk() const { return {owned_, ids_.size(), true}; }

    /// Lets go of all that the last pass has collected.
    KEEL_NOINLINE KEEL_API void clear() noexcept;

private:
    KEEL_NOINLINE KEEL_API void note_range(std::size_t owner, std::size_t first, std::size_t end);

    /// The id whose file the save continues, or null to start a new file. It is the root object's.
    /// If the root is no object, it is the first of the root's own objects to come from a file with
    /// the same kind of root, or else the first to have an id.
    [[nodiscard]] KEEL_NOINLINE inline const id_record* leading_id() const noexcept;

    /// Sets `unfiled_.file` to the file of the `leading_id`, or to a new one. True if it is new.
    inline bool choose_file();

    /// Whether each object has an id of that file which no other can have.
    [[nodiscard]] inline bool are_all_settled() const noexcept;

    task next_task_ = task::as_asked;
    task task_ = task::as_asked;
    bool is_allowed_ = false;
    bool is_on_ = false;
    bool has_notes_ = false;
    std::uint8_t root_code_ = 0;
    std::size_t root_count_ = 0;
    /// The id of the object whose record is being written.
    const id_record* current_ = nullptr;
    /// How many of `ids_` the pass has filled. It misses those that come before ids are turned on.
    std::size_t noted_ = 0;
    id_list ids_;
    vector<owned_places> owned_;
    vector<std::uint32_t> order_;
    unfiled_ids unfiled_;
    text_origin no_origin_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/id_saver.ipp>
#endif
