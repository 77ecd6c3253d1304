#pragma once

#include <keel/match/field_match.hpp>

#include <keel/core/error.hpp>
#include <keel/core/text.hpp>
#include <keel/match/pairing.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Does the work of one call to `match_fields`.
class field_matcher {
public:
    match_context& context;
    plan_node& made;
    const vector<const saved_type*>& saved;
    slice<const shape* const> owners;
    std::size_t depth;

    /// Whether the file has the program's fields in the same order, and no description has anything
    /// to say about old names or types. That is the common case.
    [[nodiscard]] inline bool have_same_names() const noexcept;

    /// Each of these adds the steps, and gives the number of the program's fields.
    inline std::size_t match_in_order();
    KEEL_COLD inline std::size_t match_by_name(const vector<bool>& is_foreign);

    inline void plan_setters_and_ranges(std::size_t field_count);

private:
    using fit = plan_node::fit;
    using fate = plan::fate;

    /// Sends a saved field to its partner or to a `converted` function, whichever fits best, or
    /// retires it. It returns false if none of those applies.
    KEEL_COLD inline bool find_destination(const match_site& site, std::string_view name,
                                           const field_shape* partner, const name_list& names);

    /// Adds a step that loads a saved field into `field`, or else through `conversion`.
    KEEL_COLD KEEL_NOINLINE inline void add_step(const saved_type& source, const field_shape* field,
                                                 const field_conversion* conversion,
                                                 plan_node* how);

    /// Skips, keeps or refuses a saved field that the program lacks.
    KEEL_COLD inline void add_unknown(const match_site& site, bool can_keep);

    /// Adds a step for a saved field that goes to no field.
    KEEL_COLD inline void add_gap(const saved_type& source, fate action);
};

bool field_matcher::have_same_names() const noexcept {
    std::size_t index = 0;
    for (const shape* const owner : owners) {
        if (!owner->renamings.empty() || !owner->conversions.empty()) {
            return false;
        }
        for (const field_shape& field : owner->fields) {
            if (index == saved.size() || saved[index++]->name != field.notes.name) {
                return false;
            }
        }
    }
    return index == saved.size();
}

std::size_t field_matcher::match_in_order() {
    std::size_t index = 0;
    for (const shape* const owner : owners) {
        for (const field_shape& field : owner->fields) {
            if (made.failure != nullptr) {
                return saved.size();
            }
            const saved_type& source = *saved[index];
            add_step(
                source, &field, nullptr,
                context.match(value_type_of(source), field.type(), {owners, &source, depth + 1}));
            made.fields.back().rank = index++;
        }
    }
    return saved.size();
}

std::size_t field_matcher::match_by_name(const vector<bool>& is_foreign) {
    const shape& type = *owners.back();
    vector<const field_shape*> fields;
    name_list names;
    for (const shape* const owner : owners) {
        for (const field_shape& field : owner->fields) {
            fields.push_back(&field);
            names.push_back(field.notes.name);
        }
    }
    // A foreign field gets an empty name, which nothing matches, unless the class has that name.
    name_list saved_names;
    for (const saved_type* const field : saved) {
        const bool is_hidden = !is_foreign.empty() && is_foreign[saved_names.size()] &&
                               find_name(names, field->name) == nullptr;
        saved_names.push_back(is_hidden ? std::string_view{} : field->name);
    }
    const vector<std::size_t> partners = pair_names(saved_names, names, owners);
    if (depth == 0 && type.code == type_code::record &&
        is_another_struct(saved_names, partners, owners)) {
        match_site{}.fail(made, errc::wrong_type,
                          {"the file holds another struct than ", type.name, ", with the fields ",
                           saved_names[0], ", ", saved_names[1],
                           saved.size() > 2 ? " and more" : ""});
    }
    plan_graph::worsen(made, saved.size() == fields.size() ? fit::exact : fit::differs);
    for (std::size_t index = 0; index < saved.size() && made.failure == nullptr; ++index) {
        const match_site site{owners, saved[index], depth + 1};
        const std::size_t partner = partners[index];
        if (!find_destination(site, saved_names[index],
                              partner == unpaired ? nullptr : fields[partner], saved_names)) {
            // A kept field is saved beside the class's own, so it needs a name that they lack.
            add_unknown(site, type.code != type_code::record &&
                                  find_name(names, saved[index]->name) == nullptr);
        }
        plan_graph::worsen(made, partner == index ? fit::exact : fit::differs);
        if (made.fields.size() > index) {
            made.fields[index].rank = partner;
        }
    }
    return fields.size();
}

void field_matcher::plan_setters_and_ranges(std::size_t field_count) {
    bool has_conversions = false;
    for (std::size_t index = 0; index < made.steps.size(); ++index) {
        const plan_node::field_plan& each = made.fields[index];
        const field_shape* const field =
            each.conversion != nullptr ? each.conversion->field : made.steps[index].field;
        has_conversions = has_conversions || each.conversion != nullptr;
        if (field != nullptr && field->is_property()) {
            made.has_setters = true;
            // Only a setter that is last in both the file and the description can run at once.
            made.orders_setters = made.orders_setters || index + 1 != made.steps.size() ||
                                  each.rank + 1 != field_count;
        }
        made.checks_ranges = made.checks_ranges ||
                             (context.has_report && field != nullptr && field->notes.has_range);
    }
    made.orders_setters = made.orders_setters || (made.has_setters && has_conversions);
    made.needs_gap_reader = made.needs_gap_reader || made.orders_setters || made.checks_ranges;
    plan_graph::worsen(made, made.checks_ranges ? fit::checked : fit::exact);
}

const field_conversion* choose_conversion(std::string_view name, const field_shape* partner,
                                          const name_list& saved, slice<const shape* const> owners,
                                          function_ref<plan_node::fit(const shape&)> fit_for) {
    // A range to check does not make a fit worse here.
    const auto rate = [&](const shape& type) {
        const plan_node::fit found = fit_for(type);
        return found < plan_node::fit::checked ? plan_node::fit::checked : found;
    };
    const field_conversion* chosen = nullptr;
    for (const field_conversion* const each : find_conversions_of(name, partner, saved, owners)) {
        // A field under an old name was saved before the change, even if its type fits as well.
        const bool is_old =
            chosen == nullptr && (partner == nullptr || partner->notes.name != name);
        if (partner == nullptr && chosen == nullptr) {
            chosen = each;
            continue;
        }
        const plan_node::fit best = rate(chosen != nullptr ? chosen->old_type() : partner->type());
        const plan_node::fit trial = rate(each->old_type());
        chosen = trial < best || (is_old && trial == best) ? each : chosen;
    }
    return chosen;
}

bool field_matcher::find_destination(const match_site& site, std::string_view name,
                                     const field_shape* partner, const name_list& names) {
    const saved_type& type = value_type_of(*site.field);
    const field_conversion* const conversion =
        choose_conversion(name, partner, names, owners, [&](const shape& trial) {
            return fit_of(context.match(type, trial, site));
        });
    plan_node* const best = conversion != nullptr
                                ? context.match(type, conversion->old_type(), site)
                            : partner != nullptr ? context.match(type, partner->type(), site)
                                                 : nullptr;
    const bool has_destination = partner != nullptr || conversion != nullptr;
    if ((!has_destination || fit_of(best) >= fit::reshaped) &&
        is_retired_field(name, names, owners)) {
        add_gap(*site.field, fate::retired);
        return true;
    }
    if (has_destination) {
        add_step(*site.field, conversion == nullptr ? partner : nullptr, conversion, best);
    }
    return has_destination;
}

void field_matcher::add_step(const saved_type& source, const field_shape* field,
                             const field_conversion* conversion, plan_node* how) {
    made.steps.push_back({field, plan_graph::use(made, how)});
    made.fields.push_back({&source, fate::loaded, conversion});
    if (conversion != nullptr || source.code == type_code::omissible ||
        (how != nullptr && how->needs_gap_reader && !how->choices.empty())) {
        made.needs_gap_reader = true;
        plan_graph::worsen(made, fit::differs);
    }
}

void field_matcher::add_unknown(const match_site& site, bool can_keep) {
    const unknown policy = context.policy;
    if (policy == unknown::skip || (policy == unknown::keep && can_keep)) {
        add_gap(*site.field, policy == unknown::skip ? fate::skipped : fate::kept);
        return;
    }
    // If values may leave the field out, only one that has it fails. A spare node holds that error.
    plan_node& refusing = site.field->code == type_code::omissible ? context.graph.add(true) : made;
    site.fail(refusing, errc::unknown_name,
              {policy == unknown::keep
                   ? "this saved field is not in the class, and cannot be kept: only an object "
                     "can hold one, under a name of its own; add keel::renamed or keel::retired, "
                     "or load with unknown::skip"
                   : "this saved field is not in the class; add keel::renamed or keel::retired, "
                     "or load with unknown::skip or unknown::keep"});
    if (&refusing != &made) {
        add_gap(*site.field, fate::refused);
        made.fields.back().refusal = refusing.failure;
        context.is_repeatable = false;
    }
}

void field_matcher::add_gap(const saved_type& source, fate action) {
    made.steps.push_back({nullptr, nullptr});
    made.fields.push_back({&source, action});
    made.needs_gap_reader = true;
    context.note_fate(made, action);
}

void match_fields(match_context& context, plan_node& made, const vector<const saved_type*>& saved,
                  slice<const shape* const> owners, std::size_t depth,
                  const vector<bool>& is_foreign) {
    append(made.name, is_foreign.empty() ? owners.back()->name : "");
    made.steps.reserve(saved.size());
    made.fields.reserve(saved.size());
    field_matcher fields{context, made, saved, owners, depth};
    fields.plan_setters_and_ranges(fields.have_same_names() ? fields.match_in_order()
                                                            : fields.match_by_name(is_foreign));
}

} // namespace keel::inline KEEL_ABI::detail
