#pragma once

// Finds the pointers and views inside a type, so that a queue can refuse to keep a copy of it.

#include <keel/core/config.hpp>
#include <keel/core/type_list.hpp>

#include <cstddef>
#include <cstdlib>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI {

/// Specialise it as true to promise that what a T points to outlives any queued copy of the T.
template <class T>
inline constexpr bool is_safe_to_queue = false;

} // namespace keel::inline KEEL_ABI

namespace keel::inline KEEL_ABI::detail {

/// A `std::basic_string_view`, or a class like it.
template <class T>
concept text_view = requires(T text) {
    typename T::traits_type;
    text.remove_prefix(0);
};

/// A `std::span`, known by its members so that <span> need not be included.
template <class T>
concept span_view = requires(T view) {
    T::extent;
    view.subspan(0);
};

/// Whether a copy of a T still points to data that it does not own, as far as its type shows. It
/// looks inside containers, optionals, tuples, variants and aggregates. Outer lists the types that
/// T was found in, so that the search of a tree ends.
template <class T, class... Outer>
constexpr bool is_borrowing() noexcept;

/// Converts to any type, to test what an aggregate can be initialised from. If IsStrict, it refuses
/// a borrowing type.
template <bool IsStrict, class... Outer>
class field_probe {
public:
    /// It is never called, but Clang wants a body once a constexpr constructor names it.
    template <class Field>
    operator Field() const&& {
        std::abort();
    }

private:
    /// If this were absent or deleted, the compiler would go on to try the Field's own first field.
    /// It is not const, so that a constructor which takes anything is no better match.
    template <class Field>
        requires IsStrict && (is_borrowing<Field, Outer...>())
    operator Field() &&;
};

/// Whether the aggregate T can be initialised from one Probe for each index.
template <class T, class Probe, std::size_t... Index>
constexpr bool takes_probes(std::index_sequence<Index...>) noexcept {
    return requires { T{repeated<Index, Probe>{}...}; };
}

/// How many values the aggregate T takes at most, where each element of a C array takes one.
/// `Known` values are known to fit, or else `IsFound` is false and there may be too few.
template <class T, std::size_t Known = 0, std::size_t Step = 1, bool IsFound = false>
constexpr std::size_t count_probes() noexcept {
    constexpr std::size_t most = IsFound ? 2048 : 64;
    if constexpr (Known >= most) {
        return IsFound ? Known : 0;
    } else if constexpr (detail::takes_probes<T, field_probe<false>>(
                             std::make_index_sequence<Known + Step>{})) {
        return count_probes<T, Known + Step, 2 * Step, true>();
    } else if constexpr (!IsFound) {
        return count_probes<T, Known + 1>(); // a later field may have no default constructor
    } else if constexpr (Step > 1) {
        return count_probes<T, Known, 1, true>();
    } else {
        return Known;
    }
}

/// `is_borrowing` for the elements of a tuple or the alternatives of a variant.
template <class... Outer, template <class...> class Holder, class... Parts>
constexpr bool has_borrowing_part(tag<Holder<Parts...>>) noexcept {
    return (is_borrowing<Parts, Outer...>() || ...);
}

/// Whether T is a `std::pair`, a `std::tuple` or a `std::variant`, or a template like them.
template <class T>
inline constexpr bool is_tuple_or_variant = false;

template <template <class...> class Holder, class... Parts>
inline constexpr bool is_tuple_or_variant<Holder<Parts...>> = requires {
    requires std::tuple_size<Holder<Parts...>>::value == sizeof...(Parts);
} || requires(Holder<Parts...>& holder) { holder.valueless_by_exception(); };

template <class T, class... Outer>
constexpr bool is_borrowing() noexcept {
    if constexpr (std::is_const_v<T>) {
        return is_borrowing<std::remove_const_t<T>, Outer...>();
    } else if constexpr (std::is_pointer_v<T>) {
        return !std::is_function_v<std::remove_pointer_t<T>> && !is_safe_to_queue<T>;
    } else if constexpr (!std::is_class_v<T> || is_safe_to_queue<T> ||
                         type_list<Outer...>::template contains<T>) {
        return std::is_reference_v<T>;
    } else if constexpr (text_view<T> || span_view<T> || is_instance_of<T, std::initializer_list>) {
        return true;
    } else if constexpr (requires { typename T::value_type; }) {
        return is_borrowing<typename T::value_type, T, Outer...>();
    } else if constexpr (is_tuple_or_variant<T>) {
        return detail::has_borrowing_part<T, Outer...>(tag<T>{});
    } else if constexpr (requires { requires sizeof(T) != 0 && __is_aggregate(T); }) {
        constexpr std::size_t count = count_probes<T>();
        return count != 0 && !detail::takes_probes<T, field_probe<true, T, Outer...>>(
                                 std::make_index_sequence<count>{});
    } else {
        return false;
    }
}

} // namespace keel::inline KEEL_ABI::detail
