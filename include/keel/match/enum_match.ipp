#pragma once

#include <keel/match/enum_match.hpp>

#include <keel/codec/enum_plan.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/text.hpp>
#include <keel/match/pairing.hpp>
#include <keel/reflect/enums.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Whether `high` is where an insertion at `low` would push a value or a flag.
inline bool is_step_up(std::int64_t low, std::int64_t high) noexcept {
    return low < high && (high - 1 == low || (high % 2 == 0 && high / 2 == low));
}

/// Whether a saved name, which now shares its value, may have stood for another enumerator when the
/// file was written. That enumerator would be new to the file, or else it has been removed and the
/// name has passed to one that the file has too.
KEEL_COLD inline bool may_have_drifted(const saved_enum::enumerator& named,
                                       slice<const saved_enum::enumerator> saved,
                                       const shape& current) {
    const enumerator_alias* const alias = find_alias(current, named.name);
    if (alias == nullptr || alias->kind == alias_kind::given ||
        alias->value != named.partner->value) {
        return false;
    }
    const auto index_of = [&](const saved_enum::enumerator& each) {
        return static_cast<std::size_t>(each.partner - current.enumerators.data());
    };
    vector<bool> is_in_file(current.enumerators.size());
    bool is_merged = false; // it now shares its value with what the file has as another
    bool lists_all = false; // a build without reflection leaves out the unlikely values
    for (const saved_enum::enumerator& each : saved) {
        is_merged = is_merged || (each.partner == named.partner && &each != &named);
        lists_all = lists_all || !likely_values::contains(each.value);
        if (each.partner != nullptr) {
            is_in_file[index_of(each)] = true;
        }
    }
    for (std::size_t index = 0; index < is_in_file.size(); ++index) {
        const enumerator_entry& other = current.enumerators[index];
        const bool is_step =
            is_step_up(alias->value, other.value) || is_step_up(other.value, alias->value);
        if (is_in_file[index] || !(is_step || lists_all || likely_values::contains(other.value))) {
            continue;
        }
        const bool is_next =
            is_step || index == index_of(named) + 1 || index + 1 == index_of(named);
        // A save prefers a marker without such words to an enumerator such as `max_health`.
        if (alias->kind == alias_kind::marker ||
            (is_next && (alias->kind == alias_kind::unclear ||
                         count_marker_words(other.notes.name) > count_marker_words(named.name)))) {
            return true;
        }
    }
    return is_merged && alias->kind != alias_kind::chosen;
}

void match_enumerators(match_context& context, plan_node& made, const saved_definition& saved,
                       const shape& current) {
    const shape* const owner = &current;
    const vector<std::size_t> partners = pair_enumerators(saved, current);
    vector<saved_enum::enumerator> paired;
    for (const saved_enumerator& each : saved.enumerators) {
        const std::size_t partner = partners[paired.size()];
        paired.push_back(
            {each.name, each.value, partner == unpaired ? nullptr : &current.enumerators[partner]});
    }
    const auto add_choice = [&](const saved_enum::enumerator& each) {
        if (each.partner == nullptr) {
            context.add_missing_choice(made, each.value, each.name,
                                       is_retired(each.name, {&owner, 1}));
        } else if (may_have_drifted(each, slice_of(paired), current)) {
            made.choices.push_back({each.value, 0, plan::fate::refused, each.name});
            context.note_fate(made, plan::fate::refused);
        } else {
            match_context::add_choice(
                made, {each.value, each.partner->value, plan::fate::loaded, each.name});
        }
    };
    append(made.name, current.name);
    current.plan_enum({slice_of(paired), add_choice}, current, made);
}

vector<std::size_t> pair_enumerators(const saved_definition& saved, const shape& current) {
    const shape* const owner = &current;
    name_list names;
    for (const enumerator_entry& each : current.enumerators) {
        names.push_back(each.notes.name);
    }
    for (const enumerator_alias& each : current.aliases) {
        names.push_back(each.name);
    }
    vector<std::size_t> partners = pair_names(names_of(saved.enumerators), names, {&owner, 1});
    for (std::size_t& partner : partners) {
        if (partner != unpaired && partner >= current.enumerators.size()) {
            const std::int64_t value = current.aliases[partner - current.enumerators.size()].value;
            partner = static_cast<std::size_t>(find_enumerator(current, value) -
                                               current.enumerators.data());
        }
    }
    return partners;
}

} // namespace keel::inline KEEL_ABI::detail
