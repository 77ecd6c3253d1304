#pragma once

#include <keel/codec/enum_plan.hpp>

#include <keel/core/sort.hpp>
#include <keel/reflect/enum_kinds.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Whether a value has two or more bits set.
inline bool is_mask(std::int64_t value) noexcept {
    return value != 0 && !is_one_bit(value);
}

/// `bits_stay_bits` says that no enumerator of a single bit has become a mask.
KEEL_COLD inline plan::unnamed_value rule_for_unnamed(enum_kind kind, const enum_pattern& before,
                                                      const enum_pattern& now,
                                                      bool bits_stay_bits) {
    // Flags that have come down to {0, 1, 2} no longer look like flags.
    const bool has_shrunk = before.may_be_flags() && now.masks == 0 && now.bits < 3;
    if (kind == enum_kind::flags || (bits_stay_bits && kind != enum_kind::numbers &&
                                     (kind == enum_kind::combinations || has_shrunk))) {
        return plan::unnamed_value::by_bits;
    }
    if (kind == enum_kind::combinations || (kind == enum_kind::names && before.may_be_flags())) {
        return plan::unnamed_value::unclear;
    }
    return plan::unnamed_value::by_number;
}

void plan_enum(const saved_enum& saved, const shape& current, plan& made) {
    const enum_kind kind = current.enum_values;
    const enum_pattern before{saved.enumerators};
    const enum_pattern now{current.enumerators};
    const bool is_by_bits =
        kind == enum_kind::flags || (kind == enum_kind::combinations && now.looks_like_flags());
    bool bits_stay_bits = true;
    // An enum with 1, 2 and 4 but no 3 is taken for flags.
    bool has_three = false;
    for (const saved_enum::enumerator& each : saved.enumerators) {
        const enumerator_entry* const partner = each.partner;
        const std::int64_t value = partner == nullptr ? 0 : partner->value;
        has_three = has_three || each.value == 3;
        bits_stay_bits = bits_stay_bits && !(is_one_bit(each.value) && is_mask(value));
        // A mask such as `all` may have gained a bit. So a saved value that equals the mask is read
        // bit by bit, and not by the mask's name.
        if (is_by_bits && is_mask(each.value) && (each.value & ~before.named_bits) == 0 &&
            (is_mask(value) || (kind == enum_kind::flags && partner == nullptr))) {
            continue;
        }
        saved.add_choice(each);
        // Renaming a flag to the enumerator that is zero removes the flag, and is not a move.
        if (partner != nullptr && value != each.value && kind != enum_kind::numbers &&
            (value != 0 || partner->notes.name == each.name)) {
            made.moved_to.push_back(value);
        }
    }
    detail::sort(made.moved_to, [](std::int64_t left, std::int64_t right) { return left < right; });
    made.unnamed = rule_for_unnamed(kind, before, now, bits_stay_bits);
    // When a flag is dropped the value keeps its other flags, so the value itself is never dropped.
    if (kind == enum_kind::flags || ((before.named_bits & 7) == 7 && !has_three)) {
        made.needs_gap_reader = false;
    }
}

} // namespace keel::inline KEEL_ABI::detail
