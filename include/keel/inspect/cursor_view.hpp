#pragma once

#include <keel/codec/shape.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/slice.hpp>
#include <keel/inspect/cursor_path.hpp>
#include <keel/inspect/enumerator_info.hpp>
#include <keel/inspect/field_list.hpp>
#include <keel/value/value.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// What a cursor has found at the end of its path, for the time of one call. There is one kind for
/// the program's values, and one for documents.
///
/// The cursor checks all that is the same for both: that an edit suits the kind of value, that the
/// value is writable, and that indices are in range. Most functions do what the cursor's do.
class cursor_view {
public:
    cursor_view(const cursor_view&) = delete;
    cursor_view& operator=(const cursor_view&) = delete;

    /// `type_code::object` for an object.
    [[nodiscard]] virtual type_code code() const noexcept = 0;
    [[nodiscard]] virtual std::string type_name() const = 0;
    [[nodiscard]] virtual std::string_view name() const noexcept = 0;
    /// Whether it is a map or a set, and whether one in which no key comes twice.
    [[nodiscard]] virtual bool has_keys() const noexcept = 0;
    [[nodiscard]] virtual bool has_unique_keys() const noexcept = 0;
    /// Whether its type lets elements be added and removed.
    [[nodiscard]] virtual bool is_resizable() = 0;
    virtual result<void> check_writable() = 0;
    /// Whether its type has a `ref` anywhere inside.
    [[nodiscard]] virtual bool can_own() const = 0;
    [[nodiscard]] virtual std::vector<enumerator_info> enumerators() const = 0;
    [[nodiscard]] virtual std::vector<std::string_view> alternatives() const = 0;

    virtual result<std::size_t> size() = 0;
    /// These two take an index that is less than the size.
    virtual std::string_view name_at(std::size_t index) = 0;
    virtual cursor_step step_to(std::size_t index) = 0;
    /// These two need not check that the field or the key is there.
    virtual cursor_step step_to_field(std::string_view name) = 0;
    virtual result<cursor_step> step_to_entry(const value& key) = 0;

    /// `wanted` is the type that the caller will convert the value to, or null.
    virtual result<value> get(const shape* wanted) = 0;
    /// Of a map or a set. The entries must be there.
    virtual result<void> keys(std::size_t first, std::size_t count, compound& copies) = 0;

    // These two are for an object.
    [[nodiscard]] virtual any_object* object() const noexcept = 0;
    [[nodiscard]] virtual bool is_a(std::string_view class_name) const = 0;

    // These four are for a handle. An empty path stands for no object.
    virtual result<cursor_path> target() = 0;
    [[nodiscard]] virtual std::vector<std::string_view> classes() const = 0;
    virtual result<void> point_at(const cursor_root* object) = 0;
    virtual result<void> create(std::string_view class_name, cursor_path& made) = 0;

    virtual result<void> set(const value& given) = 0;
    /// Adds an element, an entry or an optional's value. What is null gets its default.
    virtual result<cursor_step> insert(std::size_t index, const value* key, const value* given) = 0;
    virtual result<void> erase(std::size_t index) = 0;
    /// Takes what `step_to_entry` gave.
    virtual result<void> erase_entry(const cursor_step& entry) = 0;
    virtual result<void> move(std::size_t from, std::size_t to) = 0;
    /// Takes an index into `alternatives`.
    virtual result<void> choose(std::size_t index) = 0;

    // Only the program's values have these.
    [[nodiscard]] virtual const shape* type() const noexcept { return nullptr; }
    [[nodiscard]] virtual const field_shape* field() const noexcept { return nullptr; }

    /// Whether the walk so far has gone through a getter or a codec.
    [[nodiscard]] virtual bool is_behind_setter() const noexcept { return false; }

    /// If no edit can move this object or struct: its address, with its fields. Otherwise null.
    virtual const void* fixed_fields(vector<listed_field>& /*fields*/) const { return nullptr; }

    /// Fills in the steps to the elements from `first` on, which must be there.
    virtual void steps_to(std::size_t first, slice<cursor_step> steps) {
        for (cursor_step& each : steps) {
            each = step_to(first++);
        }
    }

    /// Sets `found` in what `step_to_entry` gave, if it can.
    virtual void locate_entry(cursor_step& /*entry*/) {}

    /// In a document, this tells values apart. It is all zero otherwise.
    [[nodiscard]] virtual std::array<std::uintptr_t, 3> position() const noexcept { return {}; }

protected:
    cursor_view() = default;
    ~cursor_view() = default;
};

constexpr bool is_optional(type_code code) noexcept {
    return code == type_code::optional || code == type_code::omissible;
}

} // namespace keel::inline KEEL_ABI::detail
