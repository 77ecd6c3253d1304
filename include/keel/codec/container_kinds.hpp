#pragma once

#include <keel/core/config.hpp>
#include <keel/core/names.hpp>

#include <array>
#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

// Recognises the containers of any library by the standard's container requirements.

namespace keel::inline KEEL_ABI::detail {

/// Whether T is from the standard library. Its types are recognised by their members, so that their
/// headers need not be included.
template <class T>
concept standard_type = type_name<T>.starts_with("std::");

/// `boost::container::vector<int>` gives "boost". A type at global scope gives nothing.
constexpr std::string_view outermost_scope(std::string_view name) noexcept {
    const std::size_t colon = find_unbracketed(name, ':');
    return name.substr(0, colon == name.size() ? 0 : colon);
}

/// Whether T is an instance of a template that has a constant among its arguments.
template <class T>
inline constexpr bool has_constant_argument = type_name<T>.ends_with('>');

template <template <class...> class Template, class... Arguments>
inline constexpr bool has_constant_argument<Template<Arguments...>> = false;

/// Whether T adds data to the Base that it has a container function from, so that saving only the
/// elements would lose it. Room for the elements is no such data. A `small_vector<T, 8>` adds that
/// to a base in its own library that has no capacity, and any class does to an empty base.
template <class T, class Function, class Base>
constexpr bool adds_data(Function Base::*) noexcept {
    return sizeof(T) != sizeof(Base) && !std::is_empty_v<Base> &&
           !(has_constant_argument<T> && !has_constant_argument<Base> &&
             outermost_scope(type_name<T>) == outermost_scope(type_name<Base>));
}

/// Whether T is a sequence that has a `std::vector` for its elements, and more than that.
/// Char is a parameter so that only a file which asks compiles those containers.
template <class T, class Char = char>
concept vector_with_more =
    sizeof(T) > sizeof(std::vector<Char>) && !requires { typename T::key_type; } &&
    !requires { typename T::allocator_type; } &&
    !std::is_same_v<typename std::vector<Char>::iterator, typename std::array<Char, 1>::iterator> &&
    std::is_same_v<typename T::const_iterator,
                   typename std::vector<typename T::value_type>::const_iterator>;

/// Whether a class with the functions of a container can be seen to have other data too.
template <class T>
concept extended_container =
    (requires { &T::empty; } && detail::adds_data<T>(decltype(&T::empty){})) ||
    (requires { &T::clear; } && detail::adds_data<T>(decltype(&T::clear){})) || vector_with_more<T>;

/// What all containers have. The elements must be real objects of another type, which excludes
/// proxies, views and the trees of JSON libraries.
template <class T>
concept any_container = requires {
    typename T::value_type;
    typename T::size_type;
    typename T::iterator;
    typename T::const_iterator;
} && !std::is_same_v<typename T::value_type, T> && requires(T& items, const T& fixed) {
    requires std::is_same_v<decltype(*fixed.begin()), const typename T::value_type&>;
    fixed.begin() != fixed.end();
    items.clear();
};

/// Whether the elements lie in order at `data()`. A ring buffer may have that function too.
template <class T>
concept contiguous_elements = requires(T& items) {
    requires std::is_same_v<decltype(*std::data(items)), decltype(*std::begin(items))>;
    requires std::is_pointer_v<decltype(std::begin(items))> || standard_type<T> ||
                 std::contiguous_iterator<decltype(std::begin(items))>;
};

/// Whether a sequence can grow at its end.
template <class T>
concept grows_at_back =
    requires(T& items, typename T::value_type&& added) { items.push_back(std::move(added)); } ||
    requires(T& items, typename T::value_type&& added) { items.emplace_back(std::move(added)); } ||
    (!requires(T& items) { items.before_begin(); } &&
     requires(T& items, typename T::value_type&& added) {
         items.insert(items.end(), std::move(added));
     });

/// A container that keeps its elements in the order that they are put in.
template <class T>
concept sequence_container =
    any_container<T> && !requires { typename T::key_type; } &&
    (grows_at_back<T> || requires(T& items) {
        items.splice_after(items.before_begin(), items, items.before_begin());
        items.reverse();
    });

/// A sequence of one-byte characters with the functions of a string.
template <class T>
concept string_container =
    any_container<T> && sizeof(typename T::value_type) == 1 &&
    std::is_integral_v<typename T::value_type> &&
    requires(T& text) { text.c_str(), text.assign(text.data(), text.size()); };

/// A set or a map, ordered or not, and with unique keys or not.
template <class T>
concept keyed_container =
    any_container<T> &&
    requires(T& entries, const typename T::key_type& key, typename T::value_type&& added) {
        entries.size();
        entries.erase(entries.find(key));
        entries.insert(std::move(added));
    } && (std::is_same_v<typename T::key_type, typename T::value_type> || requires(T& entries) {
        requires std::is_same_v<decltype((entries.begin()->second)), typename T::mapped_type&>;
    });

} // namespace keel::inline KEEL_ABI::detail
