#include "type_joiner.hpp"

#include "sequences.hpp"

#include <keel/json/spelling.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <set>
#include <string>
#include <utility>

namespace tool::merging {

const saved_type* newest_of(const type_versions& types) {
    const auto is_changed = [&](side branch) {
        return types[branch] != nullptr &&
               (types[base] == nullptr || !is_same_type(*types[base], *types[branch]));
    };
    if (is_changed(ours) && is_changed(theirs)) {
        // Of two numbers, the later code mostly has the larger range.
        return types[theirs]->code > types[ours]->code ? types[theirs] : types[ours];
    }
    if (is_changed(ours) || is_changed(theirs)) {
        return types[is_changed(ours) ? ours : theirs];
    }
    return types[base];
}

const saved_type* type_joiner::join(const type_versions& types) {
    const saved_type*& known = joined_[types];
    if (known == nullptr) {
        known = types_.intern(join_types(types));
        while (!pending_.empty()) {
            const auto [versions, made] = pending_.back();
            pending_.pop_back();
            join_fields(versions, *made);
        }
    }
    return known;
}

saved_type type_joiner::join_types(type_versions types) {
    saved_type made = *newest_of(types);
    bool are_same = true;
    for (const saved_type*& each : types) {
        if (each != nullptr &&
            (each->code != made.code ||
             (made.code == type_code::tuple && each->parts.size() != made.parts.size()))) {
            each = nullptr;
        }
        are_same = are_same && (each == nullptr || is_same_type(*each, made));
    }
    if (are_same) {
        return made;
    }
    made.plain_size = 0;
    if (made.definition != nullptr) {
        made.definition = join_definitions(types);
    } else if (made.code == type_code::variant) {
        join_alternatives(types, made);
    } else {
        for (std::size_t index = 0; index < made.parts.size(); ++index) {
            made.parts[index] = join_types(for_each_side([&](side each) -> const saved_type* {
                return types[each] == nullptr ? nullptr : &types[each]->parts[index];
            }));
        }
    }
    return made;
}

void type_joiner::join_alternatives(const type_versions& types, saved_type& made) {
    three<detail::vector<std::string>> labels;
    three<std::vector<std::string_view>> names;
    std::map<std::string_view, type_versions> versions;
    for (const side each : all_sides) {
        if (types[each] != nullptr) {
            labels[each] = detail::alternative_keys(*types[each]);
        }
        for (const std::string& label : labels[each]) {
            versions[label][each] = &types[each]->parts[names[each].size()];
            names[each].push_back(label);
        }
    }
    made.parts.clear();
    for (const std::string_view label : merge_names(names, true)) {
        made.parts.push_back(join_types(versions[label]));
    }
}

const saved_definition* type_joiner::join_definitions(const type_versions& types) {
    const saved_definition*& known = definitions_[for_each_side(
        [&](side each) { return types[each] == nullptr ? nullptr : types[each]->definition; })];
    if (known == nullptr) {
        saved_definition& made = types_.add_blank();
        known = &made;
        made.code = newest_of(types)->code;
        if (made.code == type_code::enumeration) {
            join_enumerators(types, made);
        } else {
            pending_.emplace_back(types, &made);
        }
    }
    return known;
}

void type_joiner::join_fields(const type_versions& types, saved_definition& made) {
    three<std::vector<std::string_view>> names;
    std::map<std::string_view, type_versions> versions;
    for (const side each : all_sides) {
        if (types[each] == nullptr) {
            names[each] = names[base];
            continue;
        }
        for (const saved_type& field : types[each]->definition->fields) {
            names[each].push_back(field.name);
            versions[field.name][each] = &field;
        }
    }
    for (const std::string_view name : merge_names(names)) {
        type_versions values = versions[name];
        bool is_omissible = false;
        for (const side each : all_sides) {
            const saved_type* const field = values[each];
            is_omissible = is_omissible || (field == nullptr ? types[each] != nullptr
                                                             : field->code == type_code::omissible);
            values[each] = field == nullptr ? nullptr : &detail::value_type_of(*field);
        }
        made.fields.push_back(make_field(name, join_types(values), is_omissible));
    }
}

void type_joiner::join_enumerators(const type_versions& types, saved_definition& made) {
    std::set<std::string_view> names;
    std::map<std::int64_t, std::string_view> numbered;
    std::vector<const detail::saved_enumerator*> displaced;
    for (const saved_type* const type :
         {newest_of(types), types[ours], types[theirs], types[base]}) {
        if (type == nullptr) {
            continue;
        }
        for (const detail::saved_enumerator& each : type->definition->enumerators) {
            if (names.insert(each.name).second && !numbered.emplace(each.value, each.name).second) {
                displaced.push_back(&each);
            }
        }
    }
    // A program matches values by their names, so any free number will do. But a flag must stay
    // a single bit.
    std::uint64_t used_bits = 0;
    for (const auto& each : numbered) {
        used_bits |= static_cast<std::uint64_t>(each.first);
    }
    std::int64_t next = 0;
    for (const detail::saved_enumerator* const each : displaced) {
        const std::uint64_t free_bit = ~used_bits & (used_bits + 1);
        while (numbered.contains(next)) {
            ++next;
        }
        const bool is_flag =
            free_bit != 0 && std::has_single_bit(static_cast<std::uint64_t>(each->value));
        const std::int64_t number = is_flag ? static_cast<std::int64_t>(free_bit) : next;
        numbered.emplace(number, each->name);
        used_bits |= static_cast<std::uint64_t>(number);
    }
    for (const auto& [number, name] : numbered) {
        made.enumerators.push_back({std::string{name}, number});
    }
}

} // namespace tool::merging
