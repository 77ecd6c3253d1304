#pragma once

#include <keel/core/config.hpp>
#include <keel/core/type_list.hpp>
#include <keel/reflect/field_binding.hpp>
#include <keel/reflect/identifiers.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

// The fields of a plain struct, through Boost.PFR where it is installed. This is all that keel
// knows of PFR. Define KEEL_NO_PFR to leave it out.

#if !defined(KEEL_NO_PFR) && __has_include(<boost/pfr/core_name.hpp>)
#define KEEL_HAS_PFR 1
#include <boost/pfr/tuple_size.hpp>
#else
#define KEEL_HAS_PFR 0
#endif

namespace keel::inline KEEL_ABI::detail {

/// Converts to any type, to test what an aggregate can be initialised from. The && avoids an
/// ambiguity with a field whose constructor takes anything by const reference.
struct any_value {
    template <class To>
    operator To() const&&;
};

/// For repeating an `any_value` once for each index of a pack.
template <std::size_t>
using any_value_for = any_value;

template <class Base, class T>
concept proper_base_of = __is_base_of(Base, T) && !std::is_same_v<Base, T>;

/// Converts to any base of T.
template <class T>
struct any_base_of {
    template <proper_base_of<T> To>
    operator To() const;
};

/// Whether the aggregate T has a base. The second test keeps a first field that accepts any
/// argument, such as std::any, from being taken for a base.
template <class T>
concept has_base_class = requires { T(any_base_of<T>{}); } && !requires { T(any_base_of<void>{}); };

#if KEEL_HAS_PFR

/// A tuple of references to all the fields of a plain struct. PFR's functions work on one field at
/// a time, and take three times as long to compile.
template <class T>
constexpr auto tie_as_tuple(T& whole) noexcept {
    return field_binding<boost::pfr::tuple_size_v<T>>::tie(whole);
}

template <class Indices, class... Fields>
type_list<Fields...> list_tied(indexed_set<Indices, Fields&...>);

/// The types of a plain struct's fields.
template <class T>
using aggregate_types = decltype(detail::list_tied(detail::tie_as_tuple(std::declval<T&>())));

/// Whether T has a C array. PFR counts each of its elements as a field, because braces let
/// initialisers run on into an array. Parentheses do not, which shows the difference.
template <class T, std::size_t... Index>
constexpr bool has_c_array([[maybe_unused]] std::index_sequence<Index...> fields) noexcept {
#if defined(__cpp_aggregate_paren_init)
    return sizeof...(Index) > 1 && !requires { T(any_value_for<Index>{}...); };
#else
    return false;
#endif
}

/// Whether PFR can find the fields of T, as far as that can be told without a compile error.
template <class T>
concept has_findable_fields =
    std::is_aggregate_v<T> && !std::is_union_v<T> && !has_base_class<T> &&
    !has_c_array<T>(std::make_index_sequence<boost::pfr::tuple_size_v<T>>{});

/// Converts to any union.
struct any_union {
    template <class To>
        requires std::is_union_v<To>
    operator To() const&&;
};

/// Whether the field of the aggregate T at Place is a union, with a name or without.
template <class T, std::size_t Place, std::size_t... Index>
concept has_union_at = requires { T{either<Index == Place, any_union, any_value>{}...}; };

template <class T, std::size_t... Index>
constexpr bool has_no_union(std::index_sequence<Index...>) noexcept {
    // Under GCC, PFR stops counting at an anonymous union. So this looks at one more place.
    constexpr std::size_t next = sizeof...(Index);
    return !(has_union_at<T, Index, Index...> || ...) && !has_union_at<T, next, Index..., next>;
}

/// Its return type says that none of the Count fields is a bit-field, which has no address. C++20
/// needs a branch for each count, so a larger struct is taken to have none.
template <std::size_t Count, class T>
auto has_no_bit_field([[maybe_unused]] T& whole) {
    if constexpr (Count == 1) {
        [[maybe_unused]] auto& [a] = whole;
        return std::bool_constant<requires { &a; }>{};
    } else if constexpr (Count == 2) {
        [[maybe_unused]] auto& [a, b] = whole;
        return std::bool_constant<requires { &a, &b; }>{};
    } else if constexpr (Count == 3) {
        [[maybe_unused]] auto& [a, b, c] = whole;
        return std::bool_constant<requires { &a, &b, &c; }>{};
    } else if constexpr (Count == 4) {
        [[maybe_unused]] auto& [a, b, c, d] = whole;
        return std::bool_constant<requires { &a, &b, &c, &d; }>{};
    } else if constexpr (Count == 5) {
        [[maybe_unused]] auto& [a, b, c, d, e] = whole;
        return std::bool_constant<requires { &a, &b, &c, &d, &e; }>{};
    } else if constexpr (Count == 6) {
        [[maybe_unused]] auto& [a, b, c, d, e, f] = whole;
        return std::bool_constant<requires { &a, &b, &c, &d, &e, &f; }>{};
    } else if constexpr (Count == 7) {
        [[maybe_unused]] auto& [a, b, c, d, e, f, g] = whole;
        return std::bool_constant<requires { &a, &b, &c, &d, &e, &f, &g; }>{};
    } else if constexpr (Count == 8) {
        [[maybe_unused]] auto& [a, b, c, d, e, f, g, h] = whole;
        return std::bool_constant<requires { &a, &b, &c, &d, &e, &f, &g, &h; }>{};
    } else {
        return std::true_type{};
    }
}

/// True of every struct that has a reference member, and of few others.
template <class T>
concept may_have_reference = !std::is_standard_layout_v<T> && !std::is_copy_assignable_v<T>;

/// Whether asking for the fields of T will compile. It is slower than `has_findable_fields`, and is
/// for types that need not be savable.
template <class T>
concept surely_has_fields =
    std::is_empty_v<T> ||
    (!may_have_reference<T> && !has_union_at<T, 0, 0> && has_findable_fields<T> &&
     has_no_union<T>(std::make_index_sequence<boost::pfr::tuple_size_v<T>>{}) &&
     decltype(detail::has_no_bit_field<boost::pfr::tuple_size_v<T>>(std::declval<T&>()))::value);

/// How many fields PFR finds in T. If PFR cannot read T, this stops the build and says why.
template <class T>
constexpr std::size_t count_aggregate_members() noexcept {
    if constexpr (has_base_class<T>) {
        static_assert(always_false<T>,
                      "keel: Boost.PFR cannot read a struct with a base class; add "
                      "a describe function that lists keel::base<Base>");
        return 0;
    } else if constexpr (has_c_array<T>(std::make_index_sequence<boost::pfr::tuple_size_v<T>>{})) {
        static_assert(always_false<T>, "keel: Boost.PFR cannot read a struct with a C array; use "
                                       "std::array, or list its members in a describe function");
        return 0;
    } else {
        // These two cannot be detected beforehand, so the message follows the compiler's own. Under
        // GCC, PFR finds no fields at all in a struct that starts with an anonymous union.
        constexpr bool readable =
            boost::pfr::tuple_size_v<T> != 0 && requires(T& value) { detail::tie_as_tuple(value); };
        static_assert(readable, "keel: Boost.PFR cannot read bit-fields or anonymous unions; add a "
                                "describe function, with keel::property for each bit-field");
        return readable ? boost::pfr::tuple_size_v<T> : 0;
    }
}

#else

/// Never called: without PFR no struct has such fields.
template <class T>
void tie_as_tuple(T&);

template <class T>
concept has_findable_fields = false;

template <class T>
concept surely_has_fields = std::is_empty_v<T>;

template <class T>
using aggregate_types = type_list<>;

template <class T>
constexpr std::size_t count_aggregate_members() noexcept {
    static_assert(always_false<T>, "keel: cannot find this struct's fields; install Boost.PFR 1.84 "
                                   "or later, or list them in a describe function");
    return 0;
}

#endif

/// References to the fields of a T that does not exist. Their addresses show their names. It
/// is no variable, because GCC would emit that at -O0, and the program would not link.
template <class T>
constexpr auto undefined_fields() noexcept {
    return detail::tie_as_tuple(undefined_object<T>());
}

} // namespace keel::inline KEEL_ABI::detail
