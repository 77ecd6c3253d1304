#pragma once

#include <keel/match/class_matcher.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/core/error.hpp>
#include <keel/core/slice.hpp>
#include <keel/format/instances.hpp>
#include <keel/match/kept_layout.hpp>
#include <keel/match/unknown_object.hpp>

#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

bool class_matcher::decide(decoder& in, const saved_definition& saved, class_plan& made) {
    saved_lineage lineage;
    if (saved.code != type_code::object) {
        return in.fail_damaged("an object's type is no class");
    }
    // The reader of a record takes an instance's state itself, after the fields of the class.
    const bool has_state = has_state_fields(saved);
    const saved_definition& own = has_state ? *saved.bases[0] : saved;
    if (!lineage.gather(in, own)) {
        return false;
    }
    made = {};
    decoder::saved_class& found = in.classes[saved.index] = {};
    const class_info* const info = plans_.types.find_saved(saved.name);
    if (info != nullptr && info->can_create()) {
        match(lineage, &own, {}, found, made);
    } else {
        decide_missing(lineage, info, found, made);
    }
    made.fields.swap(lineage.fields);
    found.has_state = has_state;
    for (std::size_t index = 0; has_state && index < state_field_count; ++index) {
        made.fields.push_back(&saved.fields[index]);
    }
    made.is_decided = true;
    return true;
}

void class_matcher::decide_missing(const saved_lineage& lineage, const class_info* info,
                                   decoder::saved_class& found, class_plan& made) {
    const saved_definition& saved = *lineage.levels.back();
    if (info == nullptr && is_retired_class(lineage)) {
        made.action = plan::fate::retired;
        return;
    }
    const bool is_stub = saved.name == instance_class || saved.name == member_class;
    if (is_stub && plans_.policy == unknown::error) {
        made.action = plan::fate::refused;
        made.status = make_error(errc::cannot_create,
                                 {"the file has an instance of a prefab, which needs a cache: load "
                                  "it with {.context = assets}, or with unknown::keep"});
        return;
    }
    if (info != nullptr || plans_.policy == unknown::error) {
        const result<const class_info*> refused = creatable(info, saved.name);
        error failure = make_error(refused.error().code(),
                                   {refused.error().reason(),
                                    info != nullptr ? ""
                                                    : ", add keel::formerly or keel::retired, or "
                                                      "load with unknown::skip or unknown::keep"});
        failure.set_offset(saved.offset);
        made.action = plan::fate::refused;
        made.status = std::move(failure);
        return;
    }
    if (plans_.policy == unknown::skip) {
        made.action = plan::fate::skipped;
        return;
    }
    made.action = plan::fate::kept;
    found.unknown_name = saved.name;
    // The ancestor stands in for the class. The levels up to it were its bases when the file was
    // saved. A later level is foreign to it, unless that has since become one of its bases.
    const saved_definition* const ancestor = nearest_ancestor(saved);
    const class_info* const stand_in =
        ancestor != nullptr ? plans_.types.find_saved(ancestor->name) : nullptr;
    if (is_stub) {
        return match_stub(lineage, stand_in, found, made);
    }
    const std::size_t own_levels = ancestor != nullptr ? lineage.numbers.find(ancestor) : 0;
    vector<bool> is_foreign;
    for (std::size_t index = 0; index < lineage.levels.size(); ++index) {
        const class_info* const level = plans_.types.find_saved(lineage.levels[index]->name);
        const bool is_base =
            stand_in != nullptr && level != nullptr && stand_in->type().is_a(level->type());
        pad(is_foreign, is_foreign.size() + lineage.levels[index]->fields.size(),
            index >= own_levels && !is_base);
    }
    match(lineage, ancestor, is_foreign, found, made);
}

void class_matcher::match_stub(const saved_lineage& lineage, const class_info* stand_in,
                               decoder::saved_class& found, class_plan& made) {
    const shape* const owner = &unknown_object_codec().form();
    const plan_node& how =
        plans_.match_class(lineage.fields, {&owner, 1}, vector<bool>(lineage.fields.size(), true));
    found.codec = stand_in != nullptr ? &keel_codec(*stand_in) : &unknown_object_codec();
    found.how = &how;
    found.keeps_data = true;
    made.layout = make_kept_layout(source_, lineage, nullptr, how, {&owner, 1}, true);
}

bool class_matcher::is_retired_class(const saved_lineage& lineage) const {
    for (const saved_definition* const level : lineage.levels) {
        if (const class_info* const base = plans_.types.find_saved(level->name)) {
            const vector<const shape*> owners = lineage_shapes(*base);
            if (is_retired(lineage.levels.back()->name, slice_of(owners))) {
                return true;
            }
        }
    }
    return false;
}

const saved_definition* class_matcher::nearest_ancestor(const saved_definition& saved) const {
    for (const saved_definition* level = &saved; !level->bases.empty();) {
        level = level->bases[0];
        if (const class_info* const info = plans_.types.find_saved(level->name);
            info != nullptr && info->can_create()) {
            return level;
        }
    }
    return nullptr;
}

void class_matcher::match(const saved_lineage& lineage, const saved_definition* created,
                          const vector<bool>& is_foreign, decoder::saved_class& found,
                          class_plan& made) {
    const class_info* const info =
        created != nullptr ? plans_.types.find_saved(created->name) : nullptr;
    const class_codec& codec = info != nullptr ? keel_codec(*info) : unknown_object_codec();
    const vector<const shape*> owners =
        info != nullptr ? lineage_shapes(*info) : vector<const shape*>{&codec.form()};
    const plan_node& how = plans_.match_class(lineage.fields, slice_of(owners), is_foreign);
    if (how.failure != nullptr) {
        made.action = plan::fate::refused;
        made.status = *how.failure;
        return;
    }
    found.codec = &codec;
    // Compiled code reads one level of a class at a time, so it cannot put setters in order.
    found.how = how.quality == plan_node::fit::exact && !how.orders_setters ? nullptr : &how;
    found.has_setters = how.has_setters;
    found.is_watched = codec.unlink != nullptr;
    const bool is_unknown = made.action == plan::fate::kept;
    found.keeps_data = is_unknown;
    for (const plan_node::field_plan& each : how.fields) {
        found.keeps_data = found.keeps_data || each.action == plan::fate::kept;
    }
    if (found.keeps_data) {
        made.layout =
            make_kept_layout(source_, lineage, created, how, slice_of(owners), is_unknown);
    }
}

} // namespace keel::inline KEEL_ABI::detail
