#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/catalog/found_name.hpp>
#include <keel/catalog/member_info.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/fwd.hpp>
#include <keel/inspect/access_options.hpp>
#include <keel/inspect/cursor_path.hpp>
#include <keel/inspect/enumerator_info.hpp>
#include <keel/object/ref.hpp>
#include <keel/reflect/attributes.hpp>
#include <keel/value/value.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI {
namespace detail {

class field_lender;

using element_visitor = function_ref<void(const cursor&, const value&)>;

/// The field that `for_each_field` is visiting. Its cursor reads this, and has no path to check.
struct visited_field {
    const listed_field* listed;
    /// The object or struct that has the field, and a function that gives the path to that.
    const void* owner;
    function_ref<cursor_path()> owner_path;

    /// The address of the member, or null if it has no fixed one.
    [[nodiscard]] const void* address() const noexcept {
        return listed->offset != listed_field::no_offset
                   ? static_cast<const std::byte*>(owner) + listed->offset
                   : nullptr;
    }
};

} // namespace detail

/// Looks into and changes one value: in an object, in a plain struct or container, or in a
/// document.
///
///     const keel::cursor door = keel::inspect(types, *door_object);
///     door["position"]["x"].set(2.5).value();
///     door["tags"].append()->set("locked").value();
///
/// It is a weak handle to the nearest object and a path from there, which each call follows again.
/// So it never dangles, unless it starts in a plain value, which it borrows as a span does.
///
/// A step that leads nowhere gives an empty cursor. Reading or changing that gives an error which
/// names the step, so a chain of steps needs only one check at its end. An edit changes only what
/// it names, and then calls the object's `on_changed`. One that fails changes nothing.
///
/// If a call's options have no context, or the default limits, those of `inspect` apply.
class cursor {
public:
    /// What a value is. A type with a codec is what it is saved as.
    enum class kind {
        none,       ///< An empty cursor, or a type that keel cannot look into.
        boolean,    ///< A `bool`.
        integer,    ///< A whole number, signed or unsigned.
        real,       ///< A floating-point number.
        string,     ///< Also an asset's key.
        enumerator, ///< A value of an enum.
        ref,        ///< A handle that owns its object.
        weak,       ///< A handle that does not keep its object alive.
        list,       ///< Also a set, an array or a shared array.
        map,        ///< A container of values that are found by key.
        optional,   ///< Also a `std::unique_ptr`.
        tuple,      ///< A fixed number of values, each of its own type.
        variant,    ///< A value of one of several types.
        record,     ///< A plain struct.
        object,     ///< An instance of an object class.
    };

    /// An empty cursor.
    cursor() = default;
    explicit cursor(detail::cursor_path path) noexcept : path_(std::move(path)) {}

    cursor(const cursor& other) : path_(other.own_path()) {}
    cursor(cursor&& other) noexcept = default;
    cursor& operator=(cursor other) noexcept {
        path_ = std::move(other.path_);
        return *this;
    }
    ~cursor() = default;

    /// False if it is empty: its object has died, or its path leads nowhere at present.
    KEEL_API explicit operator bool() const;

    /// Success, or the reason why it is empty.
    KEEL_API result<void> status() const;

    /// Whether both refer to the same object or the same place. It does not compare contents.
    KEEL_API bool operator==(const cursor& other) const;

    // What it is.

    /// The kind, which decides which of the functions below apply.
    [[nodiscard]] KEEL_API kind what() const;

    /// An object's class, or a value's type: `list<f32>`. A document has no names for structs.
    [[nodiscard]] KEEL_API std::string type_name() const;

    /// The C++ type. It is empty for an object, and in a document.
    [[nodiscard]] data_type type() const {
        return visited_ != nullptr ? data_type{visited_->listed->type} : find_type();
    }

    /// Whether the value is exactly a T.
    template <class T>
    [[nodiscard]] bool is() const {
        constexpr auto wanted = static_cast<std::size_t>(detail::identity_of<T>.id);
        return (visited_ == nullptr || visited_->listed->type_id == wanted) && type().is<T>();
    }

    /// Whether this is an object of that class or of a derived one. It follows a handle.
    [[nodiscard]] KEEL_API bool is_a(std::string_view class_name) const;

    /// The persistent id of an object, or of the one that a handle leads to. Empty if it has none.
    [[nodiscard]] KEEL_API std::string_view id() const;

    /// Whether it is a string that is the key of an asset.
    [[nodiscard]] KEEL_API bool is_asset() const;

    /// Whether it is a `link`, which is a record whose only field is the text of its address.
    [[nodiscard]] KEEL_API bool is_link() const;

    /// Whether it is a map or a set. A document does not tell a set from a list.
    [[nodiscard]] KEEL_API bool has_keys() const;

    /// Whether it is a map or a set in which no key comes twice.
    [[nodiscard]] KEEL_API bool has_unique_keys() const;

    /// Whether it is an object, or its type has a `ref` in it at any depth. A search for objects
    /// can pass over anything else, however large.
    [[nodiscard]] KEEL_API bool can_own() const;

    /// Whether edits are refused: it is, or lies in, a read-only field, a key or something const.
    [[nodiscard]] KEEL_API bool is_read_only() const;

    /// Whether elements can be inserted and erased.
    [[nodiscard]] KEEL_API bool can_resize() const;

    /// An enum's names, by ascending number.
    [[nodiscard]] KEEL_API std::vector<enumerator_info> enumerators() const;

    /// Whether it is an enum whose values may be combined. A document does not know that.
    [[nodiscard]] KEEL_API bool has_flags() const;

    /// The labels that `choose` takes.
    [[nodiscard]] KEEL_API std::vector<std::string_view> alternatives() const;

    /// The classes that a handle may hold and that can be created. A document gives all of its own.
    [[nodiscard]] KEEL_API std::vector<std::string_view> classes() const;

    // What the description says of a field. Anything else has none of these, and a document has
    // only names.

    /// The field's name, or empty.
    [[nodiscard]] std::string_view name() const {
        return visited_ != nullptr ? visited_->listed->field->notes.name : find_name();
    }

    /// The comment that the description gives the field, or empty.
    [[nodiscard]] KEEL_API std::string_view comment() const;
    /// The values that the field may be set to, if the description limits them.
    [[nodiscard]] KEEL_API std::optional<number_range> range() const;
    /// Whether the field is left out of saves.
    [[nodiscard]] KEEL_API bool is_transient() const;
    /// The constants that the field's description gave to `.with`.
    [[nodiscard]] KEEL_API std::vector<attribute_info> attributes() const;

    /// The field's attribute of type T, or null.
    template <class T>
    [[nodiscard]] const T* attribute() const {
        const detail::field_shape* const found = find_field();
        return found != nullptr ? detail::find_attribute<T>(found->notes) : nullptr;
    }

    // Where it is.

    /// The nearest object, which the path starts from. Null in a plain value and in a document.
    [[nodiscard]] KEEL_API ref<any_object> owner() const;

    /// The path from there: `items["sword"].stats[2]`.
    [[nodiscard]] KEEL_API std::string path() const;

    /// The index of a list's element, or of the element whose optional or variant holds this value.
    /// It changes if a setter moves the element during an edit by this cursor.
    [[nodiscard]] KEEL_API std::optional<std::size_t> index() const noexcept;

    /// The catalog, which is valid while this cursor is. Null in a document.
    [[nodiscard]] KEEL_API const catalog* types() const;

    /// A number for tables and for widgets' ids, which equal cursors share. No two living objects
    /// have the same one; for any other place it is a hash. It is zero if the cursor is empty.
    [[nodiscard]] KEEL_API std::uint64_t identity() const;

    // Going inside.

    /// The number of fields, elements or entries. It is 1 for a variant, and 0 for a handle.
    [[nodiscard]] KEEL_API std::size_t size() const;

    /// A field, an element, the value of a map's entry, or what an optional or a variant holds.
    KEEL_API cursor operator[](std::size_t index) const;

    /// A field, or the value under a map's key. It goes through a handle, an optional or a variant.
    KEEL_API cursor operator[](std::string_view name) const;

    /// The value under a key of any type, which is converted as by `value::as`.
    [[nodiscard]] KEEL_API cursor at_key(const value& key) const;

    /// What a path such as `children[2].name` leads to, as for `keel::get`.
    [[nodiscard]] KEEL_API cursor at_path(std::string_view path) const;

    /// The object that a handle leads to. An object gives itself.
    [[nodiscard]] KEEL_API cursor target() const;

    /// The name of a field, or the label of a variant's alternative. It is empty for anything else.
    [[nodiscard]] KEEL_API std::string_view name_at(std::size_t index) const;

    /// The key of a map's entry. Only in a document can it be set.
    [[nodiscard]] KEEL_API cursor key_at(std::size_t index) const;

    /// Copies of a map's or a set's keys, from `first` on and at most `count`, in one pass.
    [[nodiscard]] KEEL_API result<compound> keys(std::size_t first = 0,
                                                 std::size_t count = ~std::size_t{0},
                                                 const access_options& options = {}) const;

    /// Calls `visit(const cursor&)` for each field of a struct, an object or a handle's object.
    /// Reading those cursors needs no further check. `visit` may edit them, and keep copies.
    KEEL_API result<void> for_each_field(detail::function_ref<void(const cursor&)> visit) const;

    /// Calls `visit(const cursor& element, const value& key)` for the elements of a list or a map,
    /// from `first` on and at most `count`. The key is empty unless it `has_keys`.
    ///
    /// It walks the container, and calls any getter, only once: `visit` reads each element
    /// directly. It may edit through this cursor and those that come from it, and keep copies. As
    /// in a `for` loop, it must not change the container in any other way.
    KEEL_API result<void> for_each_element(std::size_t first, std::size_t count,
                                           detail::element_visitor visit) const;

    /// The same for the entries that have these keys. A missing one gives an empty cursor.
    KEEL_API result<void> for_each_element(const compound& keys,
                                           detail::element_visitor visit) const;

    // Reading.

    /// A copy of the value. An object gives a handle. In a document, an enum gives its name, and a
    /// struct or a container gives a compound.
    [[nodiscard]] result<value> get(const access_options& options = {}) const {
        return read(nullptr, &options);
    }

    /// The value converted to a T, as by `value::as`.
    template <class T>
    [[nodiscard]] result<T> as() const {
        if constexpr (detail::is_simple<T> && std::is_copy_constructible_v<T>) {
            if (visited_ != nullptr && is<T>() && visited_->address() != nullptr) {
                return *static_cast<const T*>(visited_->address());
            }
        }
        return read_as<T>(nullptr);
    }

    template <class T>
    [[nodiscard]] result<T> as(const access_options& options) const {
        return read_as<T>(&options);
    }

    // Changing.

    /// Converts `given` as `value::as` does, checks any range, and assigns it.
    KEEL_API result<void> set(const value& given, const access_options& options = {}) const;

    /// Adds an element before `index`, and returns it. It has its type's default value. A map gets
    /// an entry with the default key, and an empty optional gets its value.
    KEEL_API result<cursor> insert(std::size_t index, const access_options& options = {}) const;

    /// The same with a first value, as one edit.
    KEEL_API result<cursor> insert(std::size_t index, const value& given,
                                   const access_options& options = {}) const;

    /// `insert` at the end.
    KEEL_API result<cursor> append(const access_options& options = {}) const;
    KEEL_API result<cursor> append(const value& given, const access_options& options = {}) const;

    /// Removes an element, an entry, or the value of an optional.
    KEEL_API result<void> erase(std::size_t index, const access_options& options = {}) const;

    /// Moves an element of a list, so that its index is then `to`.
    KEEL_API result<void> move(std::size_t from, std::size_t to,
                               const access_options& options = {}) const;

    /// Adds a key to a map or a set, and returns its value. If the key is there and cannot come
    /// twice, this only returns the value.
    KEEL_API result<cursor> insert_key(const value& key, const access_options& options = {}) const;

    /// The same for a map, and it gives the entry this value, as one edit.
    KEEL_API result<cursor> insert_key(const value& key, const value& given,
                                       const access_options& options = {}) const;

    /// Removes one entry with this key. It is an error if there is none.
    KEEL_API result<void> erase_key(const value& key, const access_options& options = {}) const;

    /// Gives a variant the default value of the alternative with this label, and returns that.
    KEEL_API result<cursor> choose(std::string_view label,
                                   const access_options& options = {}) const;

    /// Points a `ref` at a new object of this class, and returns the object.
    KEEL_API result<cursor> create(std::string_view class_name,
                                   const access_options& options = {}) const;

    /// Points a handle at an object, or at whatever another handle leads to. `point_at({})` empties
    /// it. In a document, the object must be of the same document.
    KEEL_API result<void> point_at(const cursor& object, const access_options& options = {}) const;

    /// The same for an object of the program, or a handle or a pointer to one.
    template <class T>
        requires(detail::is_instance_of<detail::owning<T>, ref> ||
                 detail::is_instance_of<detail::owning<T>, weak>)
    result<void> point_at(T&& object, const access_options& options = {}) const {
        return set(std::forward<T>(object), options);
    }

    friend detail::cursor_path keel_path(const cursor& source) { return source.own_path(); }

private:
    friend detail::field_lender;

    [[nodiscard]] detail::cursor_path own_path() const {
        return visited_ != nullptr ? visited_path() : path_;
    }

    [[nodiscard]] KEEL_API detail::cursor_path visited_path() const;
    [[nodiscard]] KEEL_API data_type find_type() const;
    [[nodiscard]] KEEL_API std::string_view find_name() const;
    [[nodiscard]] KEEL_API const detail::field_shape* find_field() const;

    /// A new value. `wanted` is the type to convert to, or null.
    [[nodiscard]] KEEL_API result<value> read(const detail::shape* wanted,
                                              const access_options* options) const;

    template <class T>
    KEEL_NOINLINE result<T> read_as(const access_options* options) const {
        static_assert(std::is_same_v<T, detail::owning<T>>,
                      "keel: this type would point into a copy; ask for a std::string or a ref");
        if constexpr (std::is_same_v<T, value>) {
            return read(nullptr, options);
        } else {
            const result<value> made = read(&detail::held_shape<T>(), options);
            if (!made) {
                return made.error();
            }
            // The value is new, so nothing shares it.
            return std::move(*const_cast<T*>(made->get_if<T>()));
        }
    }

    /// Null if `visited_` is set, and in a cursor that was made empty.
    detail::cursor_path path_;
    /// Set only in the cursor that `for_each_field` lends. A copy of that gets a path.
    const detail::visited_field* visited_ = nullptr;
};

namespace detail {

/// The kind of the values of a type.
KEEL_API cursor::kind kind_of(type_code code) noexcept;

/// Gives the visitor of `for_each_field` a cursor for one field after another.
class field_lender {
public:
    field_lender(const void* owner, function_ref<cursor_path()> owner_path) noexcept
        : current_{{}, owner, owner_path} {}

    /// The cursor is valid until the next call.
    const cursor& lend(const listed_field& field) noexcept {
        // With both stored each time, an inlined visitor need not load them again.
        current_.listed = &field;
        lent_.visited_ = &current_;
        return lent_;
    }

private:
    visited_field current_;
    cursor lent_;
};

} // namespace detail

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/inspect/cursor.ipp>
#endif
