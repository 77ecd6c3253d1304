#pragma once

#include <keel/core/config.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/listed_parts.hpp>
#include <keel/reflect/reflected_classes.hpp>
#include <keel/reflect/reflection.hpp>

#include <span>
#include <string_view>
#include <type_traits>

// Finds by C++26 reflection a member that a description leaves out.

#if KEEL_HAS_REFLECTION

namespace keel::inline KEEL_ABI::detail {

/// Whether the class's members can be listed without looking into a template. See `is_templated`.
consteval bool is_safe_to_scan(meta::info type) {
    for (const meta::info base : meta::bases_of(type, full_access)) {
        const meta::info part = plain_type_of(base);
        if (library_of(part) != "keel" && !meta::is_empty_type(part) && !is_safe_to_scan(part)) {
            return false;
        }
    }
    return !is_templated(type);
}

/// Whether a description must list a member of this type.
template <class Member>
inline constexpr bool holds_data = !is_never_saved<Member> && !std::is_empty_v<Member>;

/// Whether an entry names the member, or any member of this anonymous union. Each entry counts
/// once, since a base's member may have the name of one that is listed. The search starts at the
/// member's own place, as most descriptions follow the class's order.
consteval bool take_listed(meta::info member, std::size_t place, std::span<listed_part> listed) {
    if (!meta::has_identifier(member)) {
        bool is_listed = false;
        for (const meta::info inner :
             meta::nonstatic_data_members_of(meta::type_of(member), full_access)) {
            is_listed = take_listed(inner, place, listed) || is_listed;
        }
        return is_listed;
    }
    const std::string_view name = meta::identifier_of(member);
    listed_part* const first = listed.data();
    for (std::size_t tried = 0, count = listed.size(); tried != count; ++tried) {
        listed_part& each = first[(place + tried) % count];
        if (!each.is_met && each.what == listed_part::kind::member && each.name == name) {
            each.is_met = true;
            return true;
        }
    }
    return claim_property(listed, name);
}

/// Adds to `found` those of the class's own members that need an entry and have none.
consteval void add_own_unlisted(meta::info type, std::span<listed_part> listed,
                                unlisted_members& found) {
    const std::vector<meta::info> members = meta::nonstatic_data_members_of(type, full_access);
    const meta::info* const first = members.data();
    for (std::size_t index = 0, count = members.size(); index != count; ++index) {
        const meta::info member = first[index];
        if (!take_listed(member, index, listed) && !is_marked_transient(member) &&
            meta::extract<bool>(instance_of(^^holds_data, plain_type_of(member)))) {
            found = {found.bits + meta::bit_size_of(member), name_of_member(member)};
        }
    }
}

template <class T, class Part = T>
consteval void add_unlisted(std::span<listed_part> listed, unlisted_members& found);

template <class T, meta::info... Bases>
consteval void add_unlisted_of_bases([[maybe_unused]] std::span<listed_part> listed,
                                     [[maybe_unused]] unlisted_members& found,
                                     info_list<Bases...>) {
    [[maybe_unused]] const auto search = [&]<class Base>(tag<Base>) {
        if constexpr (requires {
                          requires !is_base_without_data(type_name<Base>) &&
                                       !is_passed_over<T, Base>;
                      }) {
            add_unlisted<T, Base>(listed, found);
        }
    };
    (search(tag<class_of_base<Bases>>{}), ...);
}

/// The same for Part, which is T or a base of it, with all its bases.
template <class T, class Part>
consteval void add_unlisted(std::span<listed_part> listed, unlisted_members& found) {
    add_own_unlisted(^^Part, listed, found);
    if constexpr (has_bases<Part>) {
        add_unlisted_of_bases<T>(listed, found, bases_in<Part>{});
    }
}

} // namespace keel::inline KEEL_ABI::detail

#endif
