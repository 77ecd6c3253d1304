#pragma once

#include <keel/instance/override_finder.hpp>

#include <keel/instance/finisher.hpp>
#include <keel/instance/handle_lists.hpp>
#include <keel/instance/hook_writes.hpp>
#include <keel/instance/place_finder.hpp>
#include <keel/instance/scalars.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

void override_finder::find() {
    using action = override_name::action;
    const prefab_base& base = *stub_.base;
    const vector<object_id>& living = sides_[new_side]->numbers;
    for (object_id member = 1; member <= base.graph.size(); ++member) {
        name_.member = base.local_id(member);
        if (living[member] == 0) {
            lose(base.graph[member].record);
            add(action::remove, graph_.yes());
        } else {
            compare_fields(member);
            compare_wires(member);
        }
    }
    const auto has_moved = [&](object_id member) {
        return member != prefab_base::root && lost_refs_[member] == base.owner_counts[member];
    };
    for (const consequence& each : consequences_) {
        if (living[each.cause] == 0 || (each.is_ref && has_moved(each.cause))) {
            stub_.overrides[each.index].name = nullptr;
        }
    }
    erase_if(stub_.overrides, [](const override_value& each) { return each.name == nullptr; });
    for (object_id member = 1; member <= base.graph.size(); ++member) {
        if (living[member] != 0 && has_moved(member)) {
            name_.member = base.local_id(member);
            add(action::move, graph_.yes());
        }
    }
}

void override_finder::add(override_name::action what, const typed_value& saved, object_id cause,
                          bool is_ref) {
    if (cause != 0) {
        consequences_.push_back({stub_.overrides.size(), cause, is_ref});
    }
    name_.what = what;
    stub_.overrides.push_back({&graph_.keep(name_), as_override(graph_, saved)});
    name_.arguments.clear();
}

void override_finder::lose(const graph_value& value) {
    for_each_handle(
        value, [this](object_id target, bool is_ref) { lost_refs_[target] += is_ref ? 1U : 0U; });
}

void override_finder::compare_fields(object_id member) {
    const auto& [prefab, living] = sides_;
    const object_id old_number = prefab->numbers[member];
    const object_id new_number = living->numbers[member];
    if (differ_.comparer().are_records_equal(prefab->image, old_number, living->image,
                                             new_number)) {
        return;
    }
    // The differ needs the images, and the overrides take their values from the graphs.
    value_walker& walker = differ_.walker();
    const graph_node* const nodes[2]{&prefab->graph[member], &living->graph[new_number]};
    const object_id numbers[2]{old_number, new_number};
    value_parts in_image[2];
    value_parts in_graph[2];
    for (const std::size_t each : {old_side, new_side}) {
        const graph_image& image = sides_[each]->image;
        in_image[each] =
            walker.split(image.fields_of(numbers[each]), image.record_of(numbers[each]));
        in_graph[each] = walker.split(nodes[each]->type->fields, nodes[each]->record.bytes);
    }
    // A field that a text has left out has no value, unless it has been changed.
    const auto value_at = [&](std::size_t each, std::size_t index, image_value& compared) {
        const saved_type& type = *nodes[each]->type->fields[index];
        const std::size_t flag = type.code == type_code::omissible ? 1 : 0;
        compared = {&sides_[each]->image,
                    &value_type_of(*sides_[each]->image.fields_of(numbers[each])[index]),
                    in_image[each][index].substr(flag)};
        const std::string_view bytes = in_graph[each][index].substr(flag);
        return bytes.empty() ? typed_value{}
                             : typed_value{&value_type_of(type), nodes[each]->record.part(bytes)};
    };

    const vector<const saved_type*>& old_fields = nodes[old_side]->type->fields;
    const std::size_t count =
        in_graph[new_side].size() - (has_state(*nodes[new_side]) ? state_field_count : 0);
    for (std::size_t index = 0; index < count && walker.status; ++index) {
        const std::string& name = nodes[new_side]->type->fields[index]->name;
        image_value compared[2]{};
        const typed_value after = value_at(new_side, index, compared[new_side]);
        typed_value before;
        for (std::size_t step = 0; before.type == nullptr && step < old_fields.size(); ++step) {
            const std::size_t other = (index + step) % old_fields.size();
            before = old_fields[other]->name == name ? value_at(old_side, other, compared[old_side])
                                                     : before;
        }
        vector<change> found;
        if (after.type != nullptr && before.type == nullptr) {
            name_part({place_step::kind::field, name}, change{{}, true, false, {}}, before, after);
        } else if (after.type != nullptr &&
                   differ_.values().compare(compared[old_side], compared[new_side], found) !=
                       nullptr) {
            name_part({place_step::kind::field, name}, found[0], before, after);
        }
    }
}

void override_finder::name_part(place_step step, const change& changed, const typed_value& before,
                                const typed_value& after) {
    name_.steps.push_back(std::move(step));
    name_change(changed, before, after);
    name_.steps.pop_back();
}

void override_finder::name_change(const change& changed, const typed_value& before,
                                  const typed_value& after) {
    const saved_type& type = *after.type;
    const bool has_entries = type.code == type_code::map || changed.is_marked;
    // An optional has no step of its own, so the content of two in a row needs both.
    const bool is_whole = changed.is_whole ||
                          (has_entries && !is_nameable_key(type.parts[0].code)) ||
                          (type.code == type_code::list && !has_entries && !is_handle_list(type)) ||
                          (type.code == type_code::optional && type.parts[0].code == type.code &&
                           changed.parts[0].is_whole);
    const value_walker::level entered{differ_.walker()};
    if (is_whole || !entered.fits()) {
        lose(before.value);
        const bool is_emptied = is_handle(type.code) && after.value.target() == 0;
        return add(override_name::action::set, after, is_emptied ? before.value.target() : 0,
                   type.code == type_code::ref);
    }
    if (has_entries) {
        return name_entries(changed, before, after);
    }
    if (type.code == type_code::list) {
        return name_handle_changes(changed, before, after);
    }
    const value_parts olds = differ_.walker().split(*before.type, before.value.bytes);
    const value_parts news = differ_.walker().split(type, after.value.bytes);
    for (const change& each : changed.parts) {
        const std::size_t index = each.sides[new_side].index - news.choice;
        const typed_value old_part{&type_of_part(*before.type, index, olds.choice),
                                   before.value.part(olds[index])};
        const typed_value new_part{&type_of_part(type, index, news.choice),
                                   after.value.part(news[index])};
        if (type.code == type_code::optional || type.code == type_code::omissible) {
            name_change(each, old_part, new_part);
        } else if (type.code == type_code::record || type.code == type_code::variant) {
            name_part({type.code == type_code::record ? place_step::kind::field
                                                      : place_step::kind::alternative,
                       new_part.type->name},
                      each, old_part, new_part);
        } else {
            name_part({place_step::kind::subscript, concatenate({index})}, each, old_part,
                      new_part);
        }
    }
}

void override_finder::name_entries(const change& changed, const typed_value& before,
                                   const typed_value& after) {
    using action = override_name::action;
    const typed_value* const wholes[2]{&before, &after};
    const bool is_map = after.type->code == type_code::map;
    value_parts parts[2];
    name_table by_key[2];
    for (const std::size_t each : {old_side, new_side}) {
        parts[each] = differ_.walker().split(*wholes[each]->type, wholes[each]->value.bytes);
        for (std::size_t index = 0; is_map && index < parts[each].size(); index += 2) {
            by_key[each].insert({parts[each][index], index + 1});
        }
    }
    for (const change& entry : changed.parts) {
        typed_value values[2];
        for (const std::size_t each : {old_side, new_side}) {
            if (is_map && entry.sides[each].is_present) {
                values[each] = {
                    &wholes[each]->type->parts[1],
                    wholes[each]->value.part(parts[each][by_key[each][entry.sides[each].key]])};
            }
        }
        const std::size_t named = entry.is_erasure() ? old_side : new_side;
        name_.steps.push_back(step_to_key(wholes[named]->type->parts[0], entry.sides[named].key));
        if (is_map && !entry.is_erasure()) {
            name_change(entry, values[old_side], values[new_side]);
        } else {
            lose(values[old_side].value);
            add(entry.is_erasure() ? action::erase : action::add, graph_.yes());
        }
        name_.steps.pop_back();
    }
}

void override_finder::name_handle_changes(const change& changed, const typed_value& before,
                                          const typed_value& after) {
    using action = override_name::action;
    const value_parts olds = differ_.walker().split(*before.type, before.value.bytes);
    const value_parts news = differ_.walker().split(*after.type, after.value.bytes);
    const vector<std::string> names = name_handles(*stub_.base, before, 0);
    const bool owns = after.type->parts[0].code == type_code::ref;
    vector<bool> is_changed[2]{vector<bool>(olds.size()), vector<bool>(news.size())};
    for (const change& each : changed.parts) {
        const std::size_t own = each.is_erasure() ? old_side : new_side;
        is_changed[own][each.sides[own].index] = true;
    }
    vector<std::size_t> staying;
    for (std::size_t index = 0; index < olds.size(); ++index) {
        if (!is_changed[old_side][index]) {
            staying.push_back(index);
            continue;
        }
        const graph_value erased = before.value.part(olds[index]);
        lose(erased);
        name_.steps.push_back({place_step::kind::subscript, names[index]});
        add(action::erase, graph_.yes(), owns ? erased.target() : 0, true);
        name_.steps.pop_back();
    }

    std::size_t passed = 0;
    for (std::size_t first = 0, end = 0; first < news.size(); first = end + 1, ++passed) {
        for (end = first; end < news.size() && is_changed[new_side][end];) {
            ++end;
        }
        if (end == first) {
            continue;
        }
        value_builder inserted;
        inserted.put_varint(end - first);
        inserted.append(after.value.part({news[first].data(), (end - first) * sizeof(object_id)}));
        for (std::size_t left = passed;
             end != news.size() && left != 0 && name_.arguments.size() < list_anchors::most;
             --left) {
            name_.arguments.push_back(names[staying[left - 1]]);
        }
        add(end == news.size() ? action::append : action::insert,
            {&graph_.types.container(after.type->parts[0].code), inserted.take(graph_.memory)});
    }
}

void override_finder::compare_wires(object_id member) {
    // An instance's own wires come after those that it keeps of the prefab's.
    const prefab_base& base = *stub_.base;
    const object_id sender = sides_[new_side]->numbers[member];
    const slice<const graph_wire> olds = base.graph[member].wires;
    const slice<const graph_wire> news = graph_[sender].wires;
    vector<std::string> names;
    const graph_wire* next = news.begin();
    for (std::size_t index = 0; index < olds.size(); ++index) {
        if (next != news.end() && sides_[new_side]->numbers[olds[index].target] == next->target &&
            hash_of_wire(base.graph, prefab_base::root, nullptr, olds[index]) ==
                hash_of_wire(graph_, stub_.root, &stub_.ids, *next)) {
            ++next;
            continue;
        }
        if (names.empty()) {
            names = name_wires(base, member);
        }
        name_.arguments.push_back(names[index]);
        add(override_name::action::unwire, graph_.yes(), olds[index].target);
    }
    for (; next != news.end(); ++next) {
        stub_.wires.push_back({sender, *next});
    }
}

} // namespace keel::inline KEEL_ABI::detail
