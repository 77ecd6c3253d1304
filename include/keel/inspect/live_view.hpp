#pragma once

#include <keel/core/config.hpp>
#include <keel/core/slice.hpp>
#include <keel/inspect/cursor_path.hpp>
#include <keel/inspect/cursor_view.hpp>
#include <keel/inspect/walker.hpp>

namespace keel::inline KEEL_ABI::detail {

/// The `cursor_view` of one of the program's objects or values. It keeps the object alive.
class live_view final : public cursor_view {
public:
    /// Calls `use` with what the steps lead to.
    KEEL_API static result<void> follow(const cursor_root& root, cursor_steps steps,
                                        cursor_use purpose, view_user use);

    [[nodiscard]] KEEL_API type_code code() const noexcept override;
    [[nodiscard]] KEEL_API std::string type_name() const override;
    [[nodiscard]] KEEL_API std::string_view name() const noexcept override;
    [[nodiscard]] KEEL_API bool has_keys() const noexcept override;
    [[nodiscard]] KEEL_API bool has_unique_keys() const noexcept override;
    [[nodiscard]] KEEL_API bool is_resizable() override;
    KEEL_API result<void> check_writable() override;
    [[nodiscard]] KEEL_API bool can_own() const override;
    [[nodiscard]] KEEL_API std::vector<enumerator_info> enumerators() const override;
    [[nodiscard]] KEEL_API std::vector<std::string_view> alternatives() const override;
    KEEL_API result<std::size_t> size() override;
    KEEL_API std::string_view name_at(std::size_t index) override;
    KEEL_API cursor_step step_to(std::size_t index) override;
    KEEL_API cursor_step step_to_field(std::string_view name) override;
    KEEL_API result<cursor_step> step_to_entry(const value& key) override;
    KEEL_API result<value> get(const shape* wanted) override;
    KEEL_API result<void> keys(std::size_t first, std::size_t count, compound& copies) override;
    [[nodiscard]] KEEL_API any_object* object() const noexcept override;
    [[nodiscard]] KEEL_API bool is_a(std::string_view class_name) const override;
    KEEL_API result<cursor_path> target() override;
    [[nodiscard]] KEEL_API std::vector<std::string_view> classes() const override;
    KEEL_API result<void> point_at(const cursor_root* object) override;
    KEEL_API result<void> create(std::string_view class_name, cursor_path& made) override;
    KEEL_API result<void> set(const value& given) override;
    KEEL_API result<cursor_step> insert(std::size_t index, const value* key,
                                        const value* given) override;
    KEEL_API result<void> erase(std::size_t index) override;
    KEEL_API result<void> erase_entry(const cursor_step& entry) override;
    KEEL_API result<void> move(std::size_t from, std::size_t to) override;
    KEEL_API result<void> choose(std::size_t index) override;
    [[nodiscard]] const shape* type() const noexcept override { return type_; }
    [[nodiscard]] const field_shape* field() const noexcept override { return field_; }
    [[nodiscard]] bool is_behind_setter() const noexcept override {
        return walker_.is_behind_setter();
    }
    KEEL_API const void* fixed_fields(vector<listed_field>& fields) const override;
    KEEL_API void steps_to(std::size_t first, slice<cursor_step> steps) override;
    KEEL_API void locate_entry(cursor_step& entry) override;

private:
    explicit live_view(const cursor_root& root) : root_(root), walker_(**root.types) {}

    inline result<void> walk(cursor_steps steps);
    inline result<void> take_step(const cursor_step& step);

    /// Enters the last step whose place is known, and drops the steps up to it. False if none is.
    inline bool skip_to_found(cursor_steps& steps);

    /// Notes in the step that it leads to `inside`, which is a part of this container.
    inline void note_found(cursor_step& step, part inside);

    /// The value where the walker is. Once it is opened, that is the stand-in of `type_`.
    [[nodiscard]] const part& item() const noexcept { return walker_.here().item; }

    [[nodiscard]] inline field_list fields() const noexcept;

    const cursor_root& root_;
    walker walker_;
    object_ptr object_;
    /// Set if this is the object itself. The other two are then null.
    const class_info* class_ = nullptr;
    const shape* type_ = nullptr;
    const field_shape* field_ = nullptr;
    /// Whether the path has led only through data members.
    bool is_member_ = true;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/inspect/live_view.ipp>
#endif
