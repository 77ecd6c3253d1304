#pragma once

#include <keel/match/alternative_match.hpp>

#include <keel/codec/lookup.hpp>
#include <keel/core/vector.hpp>
#include <keel/match/likeness.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Makes a `class_renamer` of a catalog.
inline auto renamer_of(const catalog& types) noexcept {
    return [&types](std::string_view name) {
        const class_info* const info = types.find_saved(name);
        return info != nullptr ? info->name() : std::string_view{};
    };
}

void match_alternatives(match_context& context, plan_node& made, const saved_type& saved,
                        const shape& current, const match_site& site) {
    made.name = site.text();
    if (saved.parts.size() != current.parts.size()) {
        plan_graph::worsen(made, plan_node::fit::differs);
    }
    vector<saved_variant::alternative> found;
    for (const saved_type& each : saved.parts) {
        found.push_back({each.name, each.code, unpaired});
    }
    const auto likeness_to = [&saved](std::size_t index, const shape& type) {
        return likeness_of(saved.parts[index], type);
    };
    current.pair_alternatives(
        {{found.data(), found.size()}, site.owners, renamer_of(context.types), likeness_to},
        current);
    for (std::size_t index = 0; index < saved.parts.size(); ++index) {
        const saved_type& each = saved.parts[index];
        const std::size_t partner = found[index].partner;
        const auto number = static_cast<std::int64_t>(index);
        plan_node* how = nullptr;
        if (partner == unpaired && current.is_open()) {
            // The variant's codec finds a type for it, and that type may have retired some field.
            made.choices.push_back({number, 0, plan::fate::kept, each.name});
            plan_graph::worsen(made, plan_node::fit::differs);
            context.drops_data = true;
        } else if (partner == unpaired || made.failure != nullptr) {
            context.add_missing_choice(made, number, each.name, is_retired(each.name, site.owners));
        } else {
            match_context::add_choice(
                made, {number, static_cast<std::int64_t>(partner), plan::fate::loaded, each.name});
            how = context.match(each, current.parts[partner](), site.deeper());
        }
        made.parts.push_back(plan_graph::use(made, how));
    }
}

std::string updated_label(std::string_view label, const shape& variant, const catalog& types) {
    return with_present_names(label, variant, renamer_of(types));
}

} // namespace keel::inline KEEL_ABI::detail
