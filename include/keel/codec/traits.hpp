#pragma once

#include <keel/codec/comparators.hpp>
#include <keel/codec/family.hpp>
#include <keel/core/config.hpp>
#include <keel/core/type_list.hpp>
#include <keel/fwd.hpp>
#include <keel/reflect/aggregate.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/fields.hpp>
#include <keel/reflect/load_context.hpp>
#include <keel/reflect/reflected_fields.hpp>

#include <tuple>
#include <type_traits>
#include <utility>

// Facts about a type that a save or a load needs, beyond its saved form. They let the types that do
// not need a slow check or an extra copy do without it.

namespace keel::inline KEEL_ABI::detail {

/// The bits of `traits_of`: what a type may contain, at any depth.
namespace has {
/// Parts that an older file may lack: a struct's fields, or an array's last elements.
inline constexpr unsigned defaults = 1;
/// Members that are not saved.
inline constexpr unsigned transients = 2;
/// A comparator or a hash with a state.
inline constexpr unsigned order = 4;
/// Something that may be connected or pointed to: an object, a `unique_ptr`'s value or a signal.
inline constexpr unsigned identity = 8;
/// Anything that may not load as the value that was saved: transients, properties and codecs.
inline constexpr unsigned losses = 16;
/// Floating-point numbers, which may be NaN.
inline constexpr unsigned reals = 32;
/// A struct that a load can create only by its `keel::constructor`, or not at all.
inline constexpr unsigned constructors = 64;

/// All that a constructor may set up and a file cannot bring back.
inline constexpr unsigned setup = defaults | transients | order | identity;
} // namespace has

/// The bits of `has` for T itself, without those of its contents.
template <class T>
constexpr unsigned own_traits() noexcept {
    constexpr family kind = family_of<T>();
    // An open variant is a record with a codec of its own, which lists no fields.
    if constexpr (kind == family::record && requires { typename codec_of<T>::saved_fields; }) {
        const bool has_signals = []<class... Fields>(type_list<Fields...>) {
            return (is_signal_type<typename Fields::type> || ...);
        }(fields_of<T>{});
        const bool is_special = has_constructor<T> || !std::is_default_constructible_v<T>;
        return has::defaults | (has_signals ? has::identity : 0) |
               (is_special ? has::constructors : 0) |
               (may_hide_members<T> && !codec_of<T>::is_flat() ? has::transients | has::losses : 0);
    } else if constexpr (kind == family::associative || kind == family::adaptor) {
        return []<class... Functions>(type_list<Functions...>) {
            return (std::is_empty_v<Functions> && ...) ? 0 : has::order;
        }(order_functions<T>());
    } else {
        return (kind == family::array || kind == family::bitset || kind == family::time
                    ? has::defaults
                    : 0) |
               (kind == family::ref || kind == family::pointer ? has::identity : 0) |
               (kind == family::custom ? has::losses : 0) |
               (std::is_floating_point_v<T> ? has::reals : 0);
    }
}

/// The bits of `has` for a T. Path is as for `can_hold`.
template <class T, class... Path>
constexpr unsigned traits_of() noexcept {
    // A shared value is never read over, and a copy of its pointer loses nothing.
    if constexpr (type_list<Path...>::template contains<T> ||
                  family_of<T>() == family::shared_pointer) {
        return 0;
    } else if constexpr (codec_of<T>::contents::size == 0) {
        return own_traits<T>();
    } else {
        unsigned inner = []<class... Contents>(type_list<Contents...>) {
            return (0U | ... | traits_of<Contents, T, Path...>());
        }(typename codec_of<T>::contents{});
        // A load replaces a list's elements, unless they have an identity.
        if (family_of<T>() == family::sequence && (inner & has::identity) == 0) {
            inner &= ~has::setup;
        }
        return own_traits<T>() | inner;
    }
}

/// Whether a copy that is made through the saved form may differ from the original, or may need a
/// context.
template <class T>
inline constexpr bool is_lossy =
    (traits_of<T>() & (has::losses | has::order | has::constructors)) != 0;

/// Whether the Fields of T leave no room for a container among the members that they do not list.
template <class T, class... Fields>
inline constexpr bool hides_no_container =
    sizeof(T) <
    (0 + ... + (Fields::is_property ? 0 : sizeof(typename Fields::type))) + (3 * sizeof(void*));

/// Whether copying a T surely compiles. `std::is_copy_constructible` is also true of a vector of
/// `unique_ptr`, and of any class that has one.
template <class T, class... Path>
constexpr bool is_surely_copyable() noexcept {
    constexpr auto are_copyable = []<class... Parts>(type_list<Parts...>) {
        return (
            is_surely_copyable<std::remove_all_extents_t<std::remove_cv_t<Parts>>, T, Path...>() &&
            ...);
    };
    // NOLINTBEGIN(bugprone-branch-clone): each test keeps the next from being compiled
    if constexpr (!requires { sizeof(T); }) {
        return false;
    } else if constexpr (!std::is_copy_constructible_v<T>) {
        return false;
    } else if constexpr (std::is_nothrow_copy_constructible_v<T> || // so it has no container
                         std::is_same_v<T, value> || type_list<Path...>::template contains<T> ||
                         is_instance_of<T, ref> || is_instance_of<T, weak> ||
                         is_instance_of<T, asset> || is_instance_of<T, shared_array> ||
                         is_instance_of<T, link>) {
        return true;
    } else if constexpr (is_instance_of<T, std::pair> || is_instance_of<T, std::tuple> ||
                         std_variant<T>) {
        return are_copyable(arguments_of<T>{});
    } else if constexpr (standard_type<T> && requires { typename T::value_type; }) {
        return are_copyable(type_list<typename T::value_type>{});
    } else if constexpr (standard_type<T>) {
        return true;
    } else if constexpr (described<T> && !has_entry<T, codec_entry>) {
        return [&]<class... Fields>(type_list<Fields...>) {
            return are_copyable(type_list<typename Fields::type...>{}) &&
                   hides_no_container<T, Fields...>;
        }(fields_of<T>{});
    } else if constexpr (requires { requires std::is_aggregate_v<T> && surely_has_fields<T>; }) {
        return are_copyable(aggregate_types<T>{});
    } else {
        return false;
    }
    // NOLINTEND(bugprone-branch-clone)
}

/// `is_surely_copyable`, for a type that can be saved. That lets it look into plain structs too.
template <class T, class... Path>
constexpr bool can_copy() noexcept {
    constexpr family kind = family_of<T>();
    if constexpr (is_surely_copyable<T>() || type_list<Path...>::template contains<T>) {
        return true;
    } else if constexpr (!std::is_copy_constructible_v<std::remove_all_extents_t<T>> ||
                         kind == family::custom) {
        return false;
    } else {
        const bool copies_contents = []<class... Contents>(type_list<Contents...>) {
            return (can_copy<Contents, T, Path...>() && ...);
        }(typename codec_of<T>::contents{});
        if constexpr (requires { typename codec_of<T>::saved_fields; }) {
            return copies_contents && []<class... Fields>(type_list<Fields...>) {
                return (!may_hide_members<T> || hides_no_container<T, Fields...>) &&
                       (is_surely_copyable<std::remove_all_extents_t<
                            either<Fields::notes.is_transient, typename Fields::type, int>>>() &&
                        ...);
            }(fields_of<T>{});
        } else {
            return copies_contents;
        }
    }
}

/// Whether T is saved field by field, but looking for its fields might not compile.
template <class T>
concept unreadable_struct =
    (family_of<T>() == family::record) && !reflectable<T> && !surely_has_fields<T>;

/// Whether asking if T can be saved surely compiles. Looking for the fields of a plain struct does
/// not, if it has a C array or a bit-field.
template <class T, class... Path>
constexpr bool can_be_asked() noexcept {
    if constexpr (described<T> || type_list<Path...>::template contains<T>) {
        return true;
    } else if constexpr (unreadable_struct<T>) {
        return false;
    } else {
        return []<class... Contents>(type_list<Contents...>) {
            return (can_be_asked<Contents, T, Path...>() && ...);
        }(typename codec_of<T>::contents{});
    }
}

/// Whether T's constructor takes services. The parts of a flat type count too, since they are not
/// written one by one.
template <class T>
constexpr bool is_made_with_services() noexcept {
    if constexpr (takes_services<T>) {
        return true;
    } else if constexpr (std::is_scalar_v<T> || !codec_of<T>::is_flat()) {
        return false;
    } else {
        return []<class... Contents>(type_list<Contents...>) {
            return (is_made_with_services<Contents>() || ...);
        }(typename codec_of<T>::contents{});
    }
}

/// Whether a flat type is or has a `char` or a `wchar_t` that can be negative.
template <class T>
constexpr bool has_signed_characters() noexcept {
    if constexpr (std::is_arithmetic_v<T>) {
        return std::is_signed_v<T> && (std::is_same_v<T, char> || std::is_same_v<T, wchar_t>);
    } else {
        return []<class... Contents>(type_list<Contents...>) {
            return (has_signed_characters<Contents>() || ...);
        }(typename codec_of<T>::contents{});
    }
}

} // namespace keel::inline KEEL_ABI::detail
