#pragma once

#include <keel/core/config.hpp>
#include <keel/core/names.hpp>
#include <keel/core/result.hpp>
#include <keel/core/signature.hpp>
#include <keel/core/type_list.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/entries.hpp>

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

// The parts of a class that its description accounts for.
//
// keel cannot see which members a getter reads. So a saved property stands for the member that has
// its name, as "angle" does for `angle_`. If there is none, it stands for any unlisted members that
// are together no larger than its own type, as "position" does for `x_` and `y_`.

namespace keel::inline KEEL_ABI::detail {

/// The type of the property of T that has this getter.
template <class T, class Getter>
struct property_type {
    using returned =
        decltype(detail::call_on(std::declval<const Getter&>(), std::declval<const T&>()));
    static constexpr bool is_view = std::is_same_v<std::remove_cvref_t<returned>, std::string_view>;
    using type = std::conditional_t<is_view, std::string, given_by<returned>>;
};

/// The member, saved property or base that one entry lists.
struct listed_part {
    enum class kind { nothing, member, property, base };

    kind what = kind::nothing;
    std::string_view name = {};
    /// Of a property: the size of its type, or zero once the member with its name has been found.
    std::size_t room = 0;
    /// Whether the scan has come to it.
    bool is_met = false;
};

/// Whether a property has this member's name. That property then stands for no other member.
constexpr bool claim_property(std::span<listed_part> listed, std::string_view member) noexcept {
    for (listed_part& each : listed) {
        if (each.room != 0 && each.name == saved_spelling(member)) {
            each.room = 0;
            return true;
        }
    }
    return false;
}

/// How many bytes of unlisted members the properties stand for, each rounded up to `step`.
constexpr std::size_t room_of_properties(std::span<const listed_part> listed,
                                         std::size_t step = 1) noexcept {
    std::size_t room = 0;
    for (const listed_part& each : listed) {
        room += (each.room + step - 1) / step * step;
    }
    return room;
}

/// The members that a scan by name has found no entry for.
struct unlisted_members {
    std::size_t bits = 0;
    /// The last one, which is the most likely to be new.
    std::string_view last = {};

    /// The name of one that is left out, or empty if the properties may stand for them all.
    [[nodiscard]] constexpr std::string_view
    left_out(std::span<const listed_part> listed) const noexcept {
        return bits != 0 && bits > 8 * room_of_properties(listed) ? last : std::string_view{};
    }
};

template <class T, class Entry>
constexpr listed_part listed_part_of([[maybe_unused]] const Entry& entry) noexcept {
    if constexpr (is_instance_of<Entry, member_entry>) {
        return {listed_part::kind::member, entry.identifier};
    } else if constexpr (is_instance_of<Entry, property_entry>) {
        using type = typename property_type<T, decltype(entry.get)>::type;
        return entry.notes.is_transient
                   ? listed_part{}
                   : listed_part{listed_part::kind::property, entry.notes.name, sizeof(type)};
    } else {
        return {};
    }
}

template <class T, class Base>
constexpr listed_part listed_part_of(base_entry<Base>) noexcept {
    return {listed_part::kind::base, bare_name<Base>};
}

template <class T, std::size_t... Index>
constexpr std::array<listed_part, sizeof...(Index)>
listed_parts_of(std::index_sequence<Index...>) noexcept {
    std::array<listed_part, sizeof...(Index)> listed{
        detail::listed_part_of<T>(entry_at<T, Index>)...};
    if constexpr (has_entry<T, property_entry>) {
        for (const listed_part& each : listed) {
            if (each.what == listed_part::kind::member) {
                claim_property(listed, each.name);
            }
        }
    }
    return listed;
}

/// The `room_of_properties` of T, for a check that cannot see the names of its members.
template <class T, std::size_t Step = 1>
inline constexpr std::size_t property_room = 0;

template <has_entry<property_entry> T, std::size_t Step>
inline constexpr std::size_t property_room<T, Step> =
    room_of_properties(listed_parts_of<T>(std::make_index_sequence<entry_types<T>::size>{}), Step);

/// Whether a base with this name has nothing for a description to list.
constexpr bool is_base_without_data(std::string_view name) noexcept {
    return name.starts_with("keel::") ||
           (name.starts_with("std::") && unqualified(name).starts_with("enable_shared_from_this<"));
}

} // namespace keel::inline KEEL_ABI::detail
