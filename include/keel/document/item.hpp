#pragma once

#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/error.hpp>
#include <keel/core/result.hpp>
#include <keel/core/text.hpp>
#include <keel/object/any_object.hpp>
#include <keel/value/value.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI {
namespace detail {

class datum;
class document_graph;
struct datum_view;
struct saved_type;

/// Shares the ownership of a document's contents. It works without the definition of the class.
using graph_ptr = counted_ptr<document_graph>;
KEEL_API void keel_retain(document_graph& graph) noexcept;
KEEL_API void keel_release(document_graph& graph) noexcept;

/// The fields of a document's struct or object, without their values. One member at most is set.
struct document_fields {
    const saved_type* record = nullptr;
    const any_object* object = nullptr;

    [[nodiscard]] bool exists() const noexcept { return record != nullptr || object != nullptr; }
    [[nodiscard]] inline std::size_t size() const noexcept;
    [[nodiscard]] inline std::string_view name_at(std::size_t index) const noexcept;

    /// Says that there is no such field, and suggests another.
    [[nodiscard]] KEEL_COLD inline std::string text_of_missing(std::string_view name) const;
};

} // namespace detail

class document;

/// Refers to one value or object in a `document`, and keeps the document's contents alive. Like an
/// iterator, it becomes invalid when a container around the value changes its size.
///
/// A step that leads nowhere gives an empty item. Reading or changing that gives an error which
/// names the step, so a chain of steps needs only one check at its end.
///
///     level.root()["children"][2]["name"].set("crate");
class document_item {
public:
    /// What an item is. An empty one is `none`.
    enum class kind {
        none,
        boolean,
        integer,
        real,
        string, ///< Also an asset's key.
        enumerator,
        ref,
        weak,
        list, ///< Also an array or a shared array.
        map,
        optional,
        tuple,
        variant,
        record, ///< A plain struct.
        object,
    };

    /// An empty item.
    document_item() = default;

    /// False if it is empty.
    explicit operator bool() const noexcept { return object_ != nullptr || type_ != nullptr; }

    /// The item's kind, which decides which of the functions below apply to it.
    [[nodiscard]] KEEL_API kind what() const noexcept;

    /// An object's class, or a value's type as the file has it: `list<f32>`.
    [[nodiscard]] KEEL_API std::string type_name() const;

    /// Whether this is an object of that class or of a derived one. It follows a handle.
    [[nodiscard]] KEEL_API bool is_a(std::string_view class_name) const;

    /// The persistent id of an object, or of the one that a handle leads to. Empty if it has none.
    [[nodiscard]] KEEL_API std::string_view id() const;

    /// The object that a handle leads to. An object gives itself.
    [[nodiscard]] KEEL_API document_item target() const;

    /// The number of fields, elements or entries. It is 1 for a variant.
    [[nodiscard]] KEEL_API std::size_t size() const;

    /// A field, an element, or the value of a map's entry.
    KEEL_API document_item operator[](std::size_t index) const;

    /// A field of a struct, of an object, or of the object that a handle leads to.
    KEEL_API document_item operator[](std::string_view name) const;

    /// The name of a field, or the label of a variant's alternative. It is empty for anything else.
    [[nodiscard]] KEEL_API std::string_view name_at(std::size_t index) const;

    /// The key of a map's entry.
    [[nodiscard]] KEEL_API document_item key_at(std::size_t index) const;

    /// Reads a bool, a number or a string. An enum gives its enumerator's name, or else its number.
    [[nodiscard]] KEEL_API result<value> get() const;

    /// `get()`, converted as by `value::as`.
    template <class T>
    [[nodiscard]] result<T> as() const {
        return get().and_then([](const value& held) { return held.as<T>(); });
    }

    /// Changes a bool, a number, a string or an enum. It converts `given` to the file's type as
    /// `value::as` does. On an error nothing changes.
    KEEL_API result<void> set(const value& given) const;

    /// Points a handle at an object of the same document, or at whatever another handle leads to.
    /// `point_at({})` empties it.
    KEEL_API result<void> point_at(const document_item& object) const;

    /// Adds an element to a list, an entry to a map or a value to an empty optional. It returns the
    /// new item, which is blank: its numbers are zero, and its strings and handles are empty.
    KEEL_API result<document_item> append() const;

    /// Removes an element of a list, an entry of a map, or the value of an optional.
    KEEL_API result<void> erase(std::size_t index) const;

    /// Gives a variant a blank value of the alternative with this label, and returns it.
    KEEL_API result<document_item> choose(std::string_view label) const;

    /// Whether both refer to the same object or the same value. It does not compare contents.
    KEEL_API bool operator==(const document_item& other) const noexcept;

private:
    friend document;

    KEEL_API document_item(any_object* object, const detail::graph_ptr& graph) noexcept;
    KEEL_API document_item(const detail::datum_view& value,
                           const detail::graph_ptr& graph) noexcept;

    [[nodiscard]] inline detail::datum_view view() const noexcept;

    /// A field, an element, or the value of a map's entry. The index must be valid.
    [[nodiscard]] inline detail::datum_view child(std::size_t index) const;

    [[nodiscard]] bool has_problem() const noexcept {
        return !problem_.empty() || searched_.exists();
    }

    [[nodiscard]] inline bool is_scalar() const noexcept;
    [[nodiscard]] inline bool is_handle() const noexcept;
    [[nodiscard]] inline bool is_resizable() const noexcept;

    /// The empty item for a step that leads nowhere. An earlier step's reason comes first.
    [[nodiscard]] KEEL_COLD inline document_item missing(detail::text_parts reason) const;

    /// The error for an item that is not of the `wanted` kind.
    [[nodiscard]] KEEL_COLD inline error not_a(std::string_view wanted) const;

    // A value has these three, which are the members of a `datum_view`. An object has `object_`.
    const detail::saved_type* type_ = nullptr;
    detail::datum* holder_ = nullptr;
    std::size_t offset_ = 0;
    any_object* object_ = nullptr;

    detail::graph_ptr graph_;
    /// For an empty item, why the step that gave it led nowhere. If that step looked for a field in
    /// `searched_`, this is only the field's name. Tools test for fields that may be missing, so
    /// the rest of the text is made only if an error needs it.
    std::string problem_;
    detail::document_fields searched_;
};

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/document/item.ipp>
#endif
