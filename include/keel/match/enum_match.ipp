#pragma once

#include <keel/match/enum_match.hpp>

#include <keel/codec/enum_plan.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/text.hpp>
#include <keel/match/pairing.hpp>

namespace keel::inline KEEL_ABI::detail {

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
    return pair_names(names_of(saved.enumerators), names, {&owner, 1});
}

} // namespace keel::inline KEEL_ABI::detail
