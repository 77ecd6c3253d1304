#pragma once

#include <keel/core/config.hpp>
#include <keel/core/type_list.hpp>
#include <keel/reflect/aggregate.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/entries.hpp>
#include <keel/reflect/listed_parts.hpp>
#include <keel/reflect/member_names.hpp>
#include <keel/reflect/member_sizes.hpp>
#include <keel/reflect/reflected_omissions.hpp>
#include <keel/reflect/reflection.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

// Refuses a description that leaves out a member or a base without saying so. C++20 cannot list a
// class's members, so this asks what the compiler can tell: their names, their number or their
// size. C++26 reflection gives their names.

namespace keel::inline KEEL_ABI::detail {

template <class T>
constexpr member_scan scan_listed() {
    return scan_members<T>(listed_parts_of<T>(std::make_index_sequence<entry_types<T>::size>{}));
}

/// Carries a scan in a type, so that a scan which is no constant only removes an overload.
template <member_scan Scan>
struct constant_scan {
    static constexpr member_scan value = Scan;
};

#if KEEL_HAS_REFLECTION
/// How many of T's own data members the Entries list.
template <class T, class... Entries>
constexpr std::size_t count_own_members(type_list<Entries...>) noexcept {
    return (std::size_t{0} + ... +
            (is_instance_of<Entries, member_entry> && !is_inherited<T, Entries>));
}

template <class T>
consteval member_scan scan_by_reflection() {
    member_scan found{true};
    // Counting is much quicker to compile than comparing names.
    if constexpr (has_bases<T> || count_own_members<T>(entry_types<T>{}) !=
                                      meta::nonstatic_data_members_of(^^T, full_access).size()) {
        auto listed = listed_parts_of<T>(std::make_index_sequence<entry_types<T>::size>{});
        unlisted_members missing;
        add_unlisted<T>(listed, missing);
        missing.left_out(listed).copy(found.left_out.letters, sizeof(found.left_out.letters) - 1);
    }
    return found;
}

template <class T>
    requires(is_safe_to_scan(^^T))
constant_scan<scan_by_reflection<T>()> try_scan(int);
#else
/// Scans T's members by name. If the compiler cannot, the overload below gives an empty scan.
template <class T>
    requires can_scan_members<T>
constant_scan<scan_listed<T>()> try_scan(int);
#endif

template <class T>
constant_scan<member_scan{}> try_scan(...);

/// Whether the aggregate T can be initialised from this many values.
template <class T, std::size_t... Index>
constexpr bool takes_values(std::index_sequence<Index...>) noexcept {
    return sizeof...(Index) > 1 && requires { T(any_value_for<Index>{}...); };
}

/// Whether a description leaves something out, and the member's name if that is known.
struct omission {
    bool is_found = false;
    member_name member = {};
    /// Zero, unless a member could lie in the class's padding. Then it is the `listed_size` that
    /// member_padding.hpp checks the class against.
    std::size_t unproven_size = 0;
};

/// Whether T's description must have an entry for each value that T can be initialised from.
template <class T>
concept has_countable_members = __is_aggregate(T) && !has_base_class<T> && property_room<T> == 0;

/// Looks at the number of T's fields, or else at its size.
template <class T, class KeelBase, bool HasFacets, class... Entries>
constexpr omission find_unlisted_data([[maybe_unused]] type_list<Entries...> entries) noexcept {
    if constexpr (requires {
                      requires has_countable_members<T>;
                      requires takes_values<T>(
                          std::make_index_sequence<(std::size_t{1} + ... +
                                                    is_instance_of<Entries, member_entry>)>{});
                  }) {
        return {true};
    } else {
        const listed_fit fit =
            find_fit<T, KeelBase, HasFacets>(entries, typename direct_bases<T>::type{});
        return {!fit.is_enough, {}, has_countable_members<T> ? 0 : fit.unproven_size};
    }
}

/// Looks for a member that T's description leaves out. KeelBase is T's `object` or `facet` base, if
/// it has one.
template <class T, class KeelBase = void, bool HasFacets = false>
constexpr omission find_omission() noexcept {
    if constexpr (leaves_rest_out<T> || other_entries<T>::template contains<all_fields_entry>) {
        return {};
    } else if constexpr (constexpr member_scan scan = decltype(try_scan<T>(0))::value;
                         scan.is_sure) {
        return {scan.left_out.letters[0] != 0, scan.left_out};
    } else {
        return find_unlisted_data<T, KeelBase, HasFacets>(entry_types<T>{});
    }
}

/// A name as a template argument, so that the compiler's error shows it. Clang prints an array as
/// text only if the text fills it exactly.
template <std::size_t Size>
struct shown_name {
    char letters[Size + 1] = {};

    constexpr explicit shown_name(const member_name& name) noexcept {
        std::char_traits<char>::copy(letters, name.letters, Size + 1);
    }
};

template <class Class, shown_name Member>
constexpr bool left_out_of() noexcept {
    static_assert(always_false<Class>,
                  "keel: this description leaves out a data member or a base; list it (with "
                  ".transient() if it is not to be saved), or add keel::rest_transient");
    return true;
}

template <class Class, omission Found>
constexpr bool require_no_omission() noexcept {
    if constexpr (Found.is_found) {
        return left_out_of<Class, shown_name<std::string_view{Found.member.letters}.size()>{
                                      Found.member}>();
    }
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
