#pragma once

#include <keel/core/config.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

/// As a base of `keel::tag`, makes argument lookup search the global namespace too, so that a
/// `describe` written there for a type from another namespace is found.
struct keel_global_lookup {};

namespace keel::inline KEEL_ABI {

/// A type as a value: the argument of `describe`, and what `registry::for_each` passes.
template <class T>
struct tag : keel_global_lookup {
    /// The type that the tag stands for.
    using type = T;
};

namespace detail {

/// For a `static_assert` that fails only when its template is used.
template <class...>
inline constexpr bool always_false = false;

/// Whether T lacks a noexcept move, so that containers and algorithms may copy it to move it.
template <class T>
inline constexpr bool moves_by_copy =
    !std::is_nothrow_move_constructible_v<T> ||
    (std::is_move_assignable_v<T> && !std::is_nothrow_move_assignable_v<T>);

/// For repeating a type once for each index of a pack.
template <std::size_t, class T>
using repeated = T;

/// A list of types, for work at compile time.
template <class... Types>
struct type_list {
    static constexpr std::size_t size = sizeof...(Types);

    template <class T>
    static constexpr bool contains = (std::is_same_v<T, Types> || ...);
};

// The two operators below appear only in decltype.

/// Joins two lists.
template <class... Left, class... Right>
type_list<Left..., Right...> operator+(type_list<Left...>, type_list<Right...>);

/// A class, so that the compiler remembers each result. It would work out an alias at every use.
template <class... Lists>
struct join {
    using type = decltype((type_list<>{} + ... + Lists{}));
};

/// The commonest case needs no search for an operator.
template <class... Left, class... Right>
struct join<type_list<Left...>, type_list<Right...>> {
    using type = type_list<Left..., Right...>;
};

/// All the lists as one, in order.
template <class... Lists>
using joined = typename join<Lists...>::type;

template <bool Condition>
struct choice {
    template <class Then, class Else>
    using type = Then;
};

template <>
struct choice<false> {
    template <class Then, class Else>
    using type = Else;
};

/// As `std::conditional_t`, but it instantiates no class for each pair of types.
template <bool Condition, class Then, class Else>
using either = typename choice<Condition>::template type<Then, Else>;

/// A list of T alone if Keep holds, else an empty one. Joining such lists filters a pack.
template <bool Keep, class T>
using kept_if = either<Keep, type_list<T>, type_list<>>;

/// Adds to the left list those types of the right one that it lacks.
template <class... Left, class... Right>
joined<type_list<Left...>, kept_if<!type_list<Left...>::template contains<Right>, Right>...>
operator|(type_list<Left...>, type_list<Right...>);

/// All the lists as one, without repeats.
template <class... Lists>
using merged = decltype((type_list<>{} | ... | Lists{}));

/// One element of a `flat_tuple`.
template <std::size_t Index, class T>
struct indexed {
    T value;
};

template <class Indices, class... Types>
struct indexed_set;

template <std::size_t... Index, class... Types>
struct indexed_set<std::index_sequence<Index...>, Types...> : indexed<Index, Types>... {};

/// A tuple without recursion, which stays cheap to compile at hundreds of elements.
template <class... Types>
using flat_tuple = indexed_set<std::index_sequence_for<Types...>, Types...>;

/// An element of a `flat_tuple`.
template <std::size_t Index, class T>
constexpr const T& element(const indexed<Index, T>& tuple) noexcept {
    return tuple.value;
}

template <class List>
struct list_index;

template <class... Types>
struct list_index<type_list<Types...>> : flat_tuple<tag<Types>...> {};

template <std::size_t Index, class T>
tag<T> find_at(const indexed<Index, tag<T>>*);

/// The type at an index of a `type_list`.
template <std::size_t Index, class List>
using type_at =
    typename decltype(detail::find_at<Index>(static_cast<list_index<List>*>(nullptr)))::type;

/// Whether T is `Template<...>`.
template <class T, template <class...> class Template>
inline constexpr bool is_instance_of = false;

template <class... Arguments, template <class...> class Template>
inline constexpr bool is_instance_of<Template<Arguments...>, Template> = true;

/// To, made const if From is.
template <class From, class To>
using const_like = std::conditional_t<std::is_const_v<From>, const To, To>;

} // namespace detail
} // namespace keel::inline KEEL_ABI
