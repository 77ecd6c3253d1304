#include "text_schemas.hpp"

#include <keel/format/instances.hpp>
#include <keel/json/text_outline.hpp>

#include <algorithm>

namespace tool::merging {
namespace {

using kind = json_tape::kind;
using node = json_tape::node;

} // namespace

void for_each_field(const json_tape& tape, function_ref<void(const field_key&, node)> visit) {
    if (!detail::has_outline(tape)) {
        visit(root_key, 0);
        return;
    }
    if (const node root = tape.find(0, "root"); root != json_tape::none) {
        visit(root_key, root);
    }
    for (const node each : tape.values_in(tape.find(0, "objects"))) {
        const std::string_view name = tape.find_string(each, "$class");
        if (name.empty() || tape.find(each, detail::prefab_field) != json_tape::none) {
            continue;
        }
        for (const node field : tape.values_in(each)) {
            const std::string_view key = tape.string(field - 1);
            if (!key.starts_with('$') || key.starts_with("$$")) {
                visit({name, key}, field);
            }
        }
    }
}

text_schemas::text_schemas(const three<const json_tape*>& tapes) {
    const three<declarations> own = for_each_side(
        [&](side each) { return tapes[each] == nullptr ? declarations{} : read(*tapes[each]); });
    all_ = own;
    std::vector<field_key> untyped;
    for (const side each : all_sides) {
        for (const side lender : newest_first) {
            for (const auto& [key, lent] : own[lender]) {
                if (const auto [entry, is_new] = all_[each].emplace(key, lent); is_new) {
                    for (declared_field& field : entry->second.fields) {
                        field.is_borrowed = true;
                    }
                }
            }
        }
        std::set<field_key> seen;
        const auto complete = [&](const field_key& name, node value) {
            if (!seen.insert(name).second || find(each, name) != nullptr) {
                return;
            }
            for (const side lender : newest_first) {
                if (const declared_field* const lent = find_in(own[lender], name)) {
                    add(all_[each], name.first, {name.second, lent->type, true});
                    return;
                }
            }
            if (name != root_key || value == 0 || !tapes[each]->is(value, kind::string)) {
                untyped.push_back(name);
            }
        };
        if (tapes[each] != nullptr) {
            for_each_field(*tapes[each], complete);
        }
    }
    for (const field_key& name : untyped) {
        make_untyped(name);
    }
    // A class whose objects have no fields is not known yet.
    for (const side each : all_sides) {
        const json_tape* const tape = tapes[each];
        for (const node object :
             tape == nullptr ? detail::json_nodes{} : tape->values_in(tape->find(0, "objects"))) {
            if (const std::string_view name = tape->find_string(object, "$class"); !name.empty()) {
                all_[each].emplace(name, declaration{"classes"});
            }
        }
    }
}

const text_schemas::declared_field* text_schemas::find(side which, const field_key& name) const {
    return find_in(all_[which], name);
}

void text_schemas::make_untyped(const field_key& name) {
    for (declarations& each : all_) {
        if (const declared_field* const known = find_in(each, name)) {
            const_cast<declared_field*>(known)->is_untyped = true;
        } else {
            add(each, name.first, {name.second, {}, false, true});
        }
    }
}

bool text_schemas::may_own(side which, json_value type) const {
    std::set<std::string_view> seen;
    for (std::vector<json_value> pending{type}; !pending.empty();) {
        const auto [tape, first] = pending.back();
        pending.pop_back();
        for (node each = first; each != tape->end_of(first); ++each) {
            const std::string_view name = tape->is(each, kind::string) ? tape->string(each) : "";
            if (name == "ref") {
                return true;
            }
            const auto found = all_[which].find(name);
            if (found != all_[which].end() && found->second.section == "structs" &&
                seen.insert(name).second) {
                pending.push_back(found->second.source);
            }
        }
    }
    return false;
}

text_schemas::declarations text_schemas::read(const json_tape& tape) {
    declarations all;
    const node schema = tape.find(0, "schema");
    if (const node root = tape.find(schema, "root"); root != json_tape::none) {
        add(all, root_key.first, {root_key.second, {&tape, root}});
    }
    for (const std::string_view section : {"classes", "facets", "structs", "enums"}) {
        const node entries = tape.find(schema, section);
        for (const node entry :
             tape.is(entries, kind::object) ? tape.values_in(entries) : detail::json_nodes{}) {
            declaration& made = all[tape.string(entry - 1)] = {section, {&tape, entry}};
            if (section == "structs" || section == "enums" || !tape.is(entry, kind::object)) {
                continue;
            }
            for (const node member : tape.values_in(entry)) {
                if (const std::string_view key = tape.string(member - 1);
                    key != "$bases" && key != "$name") {
                    made.fields.push_back({key, {&tape, member}});
                }
            }
            for (const node inherited : tape.values_in(tape.find(entry, "$bases"))) {
                made.bases.push_back(tape.is(inherited, kind::string) ? tape.string(inherited)
                                                                      : "?");
            }
        }
    }
    return all;
}

const text_schemas::declared_field* text_schemas::find_in(const declarations& all,
                                                          const field_key& name) {
    for (const declaration* const level : lineage_of(all, name.first)) {
        const auto found = std::ranges::find(level->fields, name.second, &declared_field::key);
        if (found != level->fields.end()) {
            return &*found;
        }
    }
    return nullptr;
}

std::vector<const text_schemas::declaration*> text_schemas::lineage_of(const declarations& all,
                                                                       std::string_view key) {
    std::vector<const declaration*> levels;
    for (std::vector<std::string_view> pending{key}; !pending.empty();) {
        const auto found = all.find(pending.back());
        pending.pop_back();
        if (found != all.end() && std::ranges::find(levels, &found->second) == levels.end()) {
            levels.push_back(&found->second);
            pending.insert(pending.end(), found->second.bases.begin(), found->second.bases.end());
        }
    }
    return levels;
}

void text_schemas::add(declarations& all, std::string_view owner, const declared_field& added) {
    declaration& target =
        all.emplace(owner, declaration{owner.empty() ? "root" : "classes"}).first->second;
    // A derived class may not have the field a second time.
    for (auto& [key, each] : all) {
        const auto found = std::ranges::find(each.fields, added.key, &declared_field::key);
        if (found != each.fields.end() && std::ranges::count(lineage_of(all, key), &target) != 0) {
            each.fields.erase(found);
        }
    }
    target.fields.push_back(added);
}

} // namespace tool::merging
