#pragma once

#include <keel/core/config.hpp>
#include <keel/core/type_list.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/entries.hpp>
#include <keel/reflect/enums.hpp>
#include <keel/reflect/reflection.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

// Decides whether an enum is a choice of names, a set of flags, or just numbers.

namespace keel::inline KEEL_ABI::detail {

/// Whether the value is one bit. The top bit of a signed type is a number such as -128.
constexpr bool is_one_bit(std::int64_t value) noexcept {
    const auto bits = static_cast<std::uint64_t>(value);
    return std::has_single_bit(bits) || value == INT8_MIN || value == INT16_MIN ||
           value == INT32_MIN;
}

/// Removes the lowest bit from a value that is not zero, and returns that bit. `find` gives a
/// number's enumerator or null, which tells whether -128 is one named bit or several.
template <class Find>
std::int64_t take_lowest_bit(std::int64_t& value, Find find) noexcept {
    const auto bits = static_cast<std::uint64_t>(value);
    const bool is_top = value < 0 && is_one_bit(value) && find(value) != nullptr;
    const std::int64_t lowest = is_top ? value : static_cast<std::int64_t>(bits & (0 - bits));
    value &= ~lowest;
    return lowest;
}

/// What the values of an enum's enumerators suggest about its kind. It works for an enum of the
/// program and for one in a file.
struct enum_pattern {
    /// All the enumerators that are one bit, together.
    std::int64_t named_bits = 0;
    std::size_t bits = 0;
    /// How many have several bits.
    std::size_t masks = 0;
    /// N if the enum has every value from 1 to N and no higher combination of its bits. Otherwise
    /// zero.
    std::int64_t counts_to = 0;
    /// Some value, such as 100, is neither made of the named bits nor a range of bits, as 0xF0 is.
    bool has_plain_number = false;
    bool has_zero = false;
    /// It has `~0U` or the like.
    bool has_all_bits = false;

    /// Each enumerator has a `value`, and they are in ascending order.
    template <class Enumerators>
    constexpr explicit enum_pattern(const Enumerators& all) noexcept {
        for (const auto& each : all) {
            named_bits |= is_one_bit(each.value) ? each.value : 0;
            bits += is_one_bit(each.value) ? 1U : 0U;
            has_zero = has_zero || each.value == 0;
            has_all_bits = has_all_bits || each.value == UINT16_MAX || each.value == UINT32_MAX;
        }
        masks = all.size() - bits - (has_zero ? 1U : 0U);
        bool has_gap = false;
        for (const auto& each : all) {
            const auto pattern = static_cast<std::uint64_t>(each.value);
            if ((each.value & ~named_bits) != 0) {
                const std::uint64_t range = pattern >> std::countr_zero(pattern);
                has_plain_number = has_plain_number || range < 7 || (range & (range + 1)) != 0;
            } else if (each.value > 0) {
                has_gap = has_gap || each.value != counts_to + 1;
                counts_to = has_gap ? 0 : each.value;
            }
        }
    }

    /// True of {1, 2, 4} and of {0, 1, 2, 3, 4, 7}.
    [[nodiscard]] constexpr bool looks_like_flags() const noexcept {
        return bits >= 3 && masks < bits && counts_to == 0 && !has_plain_number;
    }

    /// Also true of {1, 2} and {0, 1, 8}, but not of {0, 1, 2}.
    [[nodiscard]] constexpr bool may_be_flags() const noexcept {
        return looks_like_flags() ||
               (bits != 0 && masks == (has_all_bits ? 1U : 0U) && (!has_zero || counts_to == 0));
    }
};

template <class Enum>
concept has_own_or = requires(Enum value) { operator|(value, value); };

#if KEEL_HAS_REFLECTION

/// Whether keel would know of the value without reflection.
template <class Enum>
constexpr bool is_listed_or_likely(std::int64_t value) noexcept {
    using number = std::underlying_type_t<Enum>;
    for (const enumerator_entry& listed : entries_of<Enum, enumerator_entry>) {
        if (listed.value == value) {
            return true;
        }
    }
    return likely_values::contains(value) || is_one_bit(value) ||
           value == static_cast<std::int64_t>(static_cast<number>(-1));
}

/// The enumerators that an enum's kind is guessed from. Those that only reflection finds do not
/// count, so that turning it on does not change which values can be saved.
template <class Enum>
inline constexpr auto telling_enumerators = [] {
    constexpr std::size_t count = [] {
        std::size_t found = 0;
        for (const enumerator_entry& each : enumerators_of<Enum>) {
            found += is_listed_or_likely<Enum>(each.value) ? 1U : 0U;
        }
        return found;
    }();
    std::array<enumerator_entry, count> kept{};
    std::size_t next = 0;
    for (const enumerator_entry& each : enumerators_of<Enum>) {
        if (is_listed_or_likely<Enum>(each.value)) {
            kept[next++] = each;
        }
    }
    return kept;
}();

#else

template <class Enum>
inline constexpr const auto& telling_enumerators = enumerators_of<Enum>;

#endif

/// Whether the enum seems to have no enumerators, as `enum class Id : int {}`, or only one such as
/// `invalid = ~0U`. C++ cannot list them, so this tries more values before it says yes.
///
/// An enum without a fixed type can hold only what its enumerators need. So it is never an empty
/// type for ids: if none of its enumerators is found, they are out of the search's reach.
template <class Enum>
constexpr bool is_empty_enum() noexcept {
    constexpr const auto& all = telling_enumerators<Enum>;
    constexpr bool found_none =
        (all.empty() && has_fixed_type<Enum>) ||
        (all.size() == 1 && std::is_unsigned_v<std::underlying_type_t<Enum>> &&
         (all.front().value == -1 || all.front().value == UINT16_MAX ||
          all.front().value == UINT32_MAX));
    bool is_empty = found_none;
    if constexpr (found_none && sizeof(Enum) > 1) {
        search_enumerators<Enum, round_values>([&](const enumerator_entry&) { is_empty = false; });
    }
    return is_empty;
}

template <class Enum>
inline constexpr enum_pattern pattern_of{telling_enumerators<Enum>};

template <class Enum>
constexpr enum_kind find_enum_kind() noexcept {
    if constexpr (entry_types<Enum>::template contains<enum_kind_entry>) {
        return entries_of<Enum, enum_kind_entry>[0].kind;
    } else if constexpr (is_empty_enum<Enum>()) {
        return enum_kind::numbers;
    } else {
        // An operator alone proves nothing, since some projects define one for all their enums.
        constexpr enum_pattern values = pattern_of<Enum>;
        if (has_own_or<Enum> && values.bits >= 3 && values.counts_to == 0 &&
            values.masks <= 2 * values.bits) {
            return enum_kind::flags;
        }
        const bool has_or = has_own_or<Enum> || std::is_convertible_v<Enum, std::int64_t>;
        return values.may_be_flags() ||
                       (has_or && values.masks < values.bits && values.counts_to <= 4)
                   ? enum_kind::combinations
                   : enum_kind::names;
    }
}

/// The kind that the description gives, or else keel's guess from the values.
template <class Enum>
inline constexpr enum_kind kind_of_enum = find_enum_kind<Enum>();

} // namespace keel::inline KEEL_ABI::detail
