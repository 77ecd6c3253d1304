#pragma once

#include <keel/codec/all_codecs.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/value/data_type.hpp>
#include <keel/value/held.hpp>
#include <keel/value/owning.hpp>

#include <compare>
#include <concepts>
#include <cstddef>
#include <iosfwd>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI {

class value;

/// Several values as one: `keel::compound{1, 2.5, "three"}`. It converts to a struct, a tuple or a
/// container, and to the arguments of a call.
using compound = std::vector<value>;

namespace detail {

/// The shape of anything that a value can hold or a slot can take.
template <class T>
constexpr shape_source shape_for() noexcept;

/// The same as a constant, so that the compiler sees which function is called, and inlines it.
template <class T>
const shape& held_shape() noexcept {
    constexpr shape_source source = shape_for<T>();
    return source();
}

/// A new value of the type `to`. It is a copy, which may share what it holds, if `to` is `value`
/// itself, or if `from` is a `value` that holds a `to` already.
KEEL_API result<value> convert(part from, const shape& to);

} // namespace detail

/// One value of any type, or none. It never changes what it holds, so copies are cheap: small
/// values lie inside it, and larger ones are shared.
class value {
public:
    value() = default;
    /// An empty value.
    value(std::nullptr_t) noexcept {}

    /// Text is held as a `std::string`, and a pointer or reference to an object as a `ref`.
    template <class T>
        requires(!std::is_same_v<std::remove_cvref_t<T>, value> &&
                 !std::is_same_v<std::remove_cvref_t<T>, error> &&
                 !std::is_base_of_v<detail::outcome, std::remove_cvref_t<T>>)
    value(T&& given) // NOLINT(bugprone-forwarding-reference-overload)
        : held_(tag<detail::owning<T>>{}, detail::held_shape<detail::owning<T>>(),
                detail::to_owning(std::forward<T>(given))) {
        static_assert(!std::is_array_v<detail::owning<T>>,
                      "keel: a value cannot be made from a C array; use std::to_array");
    }

    explicit value(detail::held made) noexcept : held_(std::move(made)) {}

    /// Whether it holds something.
    [[nodiscard]] bool has_value() const noexcept { return held_.type() != nullptr; }
    /// The type of what it holds, or the empty type.
    [[nodiscard]] data_type type() const noexcept { return data_type{held_.type()}; }

    /// Whether it holds exactly a T. Nothing is converted.
    template <class T>
    [[nodiscard]] bool is() const noexcept {
        return type().is<T>();
    }

    /// The T that it holds, or null. Nothing is converted.
    template <class T>
    [[nodiscard]] const T* get_if() const noexcept {
        const detail::shape* const form = held_.type();
        return data_type{form}.is<T>() ? static_cast<const T*>(held_.view_as(*form).address)
                                       : nullptr;
    }

    /// The value converted to a T. It is an error if the conversion would change the value.
    template <class T>
    [[nodiscard]] result<T> as() const {
        static_assert(std::is_same_v<T, detail::owning<T>>,
                      "keel: this type would point into the value; ask for a std::string or a ref");
        if constexpr (std::is_same_v<T, value>) {
            return *this;
        } else {
            constexpr detail::shape_source wanted = detail::shape_for<T>();
            if constexpr (detail::is_inline_value<T> || !detail::is_savable<T>() ||
                          (detail::is_simple<T> && std::is_copy_constructible_v<T>)) {
                if (const T* const same = get_if<T>()) {
                    return *same;
                }
            }
            const result<value> made = detail::convert(held_.view(), wanted());
            if (!made) {
                return made.error();
            }
            // The converted value is new, so nothing shares it.
            return std::move(*const_cast<T*>(made->get_if<T>()));
        }
    }

    /// On one line, for people: `{name: "crate", size: [1, 2.5]}`.
    [[nodiscard]] KEEL_API std::string text() const;

    /// Numbers compare whatever their types, and containers element by element. Values of unlike
    /// kinds are unordered.
    ///
    /// These operators are templates so that they are not found for two operands that only convert
    /// to values.
    template <std::same_as<value> Self>
    friend std::partial_ordering operator<=>(const Self& left, const value& right) {
        return left.compare(right);
    }

    /// Whether `<=>` finds the two values equal.
    template <std::same_as<value> Self>
    friend bool operator==(const Self& left, const value& right) {
        return std::is_eq(left <=> right);
    }

    /// Writes the value's `text()` to the stream.
    template <class Traits, std::same_as<value> Self>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream,
                                                        const Self& shown) {
        return stream << shown.text();
    }

    friend detail::part keel_view(const value& source) noexcept { return source.held_.view(); }
    friend const detail::held& keel_held(const value& source) noexcept { return source.held_; }
    friend detail::held& keel_held(value& source) noexcept { return source.held_; }

private:
    [[nodiscard]] KEEL_API std::partial_ordering compare(const value& other) const;

    detail::held held_;
};

namespace detail {

/// The shape of `value` itself. A value's address is that of its `held`, which `unwrapped` relies
/// on.
KEEL_API const shape& dynamic_shape() noexcept;

KEEL_API const shape& compound_shape() noexcept;

template <class T>
constexpr shape_source shape_for() noexcept {
    if constexpr (std::is_same_v<T, value>) {
        return &dynamic_shape;
    } else if constexpr (std::is_same_v<T, compound>) {
        return &compound_shape;
    } else if constexpr (is_savable<T>()) {
        return &shape_of<T>;
    } else {
        return &opaque_shape<T>;
    }
}

/// Wraps `made`, which was converted from `source`. If the two have the same type, this also copies
/// the transient members, which a conversion leaves out.
KEEL_API value with_transients(part source, held made);

/// A copy of a value whose type lies inline. It is made where the caller wants it, with no move.
inline result<value> copy_of_inline(const shape& type, const void* source) {
    result<value> copy{nullptr};
    keel_held(*copy).copy_storage(type, source);
    return copy;
}

/// A value of the same type as `source`. A transient member that C++ may be unable to copy is left
/// as its constructor makes it.
KEEL_API result<value> copy_of(part source);

/// A compound of copies of a struct's fields, or of a series' elements.
KEEL_API result<value> take_apart(part whole);

} // namespace detail
} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/value/value.ipp>
#endif
