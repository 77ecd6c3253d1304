#pragma once

#include <keel/instance/override_finder.hpp>

#include <keel/core/text_words.hpp>
#include <keel/instance/finisher.hpp>
#include <keel/instance/handle_lists.hpp>
#include <keel/instance/hook_writes.hpp>
#include <keel/instance/place_finder.hpp>
#include <keel/instance/scalars.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The fields of one object. The differ needs them in an image, and an override takes its value
/// from a graph. A field that a text has left out has no bytes, unless it has been changed.
class compared_record {
public:
    compared_record(value_walker& walker, const graph_image& image, object_id number,
                    const graph_node& own)
        : node(own), walker_(walker), image_(image), types_(image.fields_of(number)),
          bytes_(image.record_of(number)), parts_(walker.split(types_, bytes_)) {}

    [[nodiscard]] std::size_t size() const noexcept { return parts_.size(); }

    /// The index of a field, or `size()`.
    [[nodiscard]] std::size_t find(std::string_view name, std::size_t likely) const noexcept {
        if (likely < size() && is_same_text(types_[likely]->name, name)) {
            return likely;
        }
        std::size_t index = 0;
        while (index != size() && types_[index]->name != name) {
            ++index;
        }
        return index;
    }

    [[nodiscard]] image_value in_image(std::size_t index) const noexcept {
        return {&image_, &value_type_of(*types_[index]), without_flag(parts_, index)};
    }

    [[nodiscard]] typed_value in_graph(std::size_t index) {
        // Only a shared array takes more bytes in the image.
        const std::string_view own = node.record.bytes;
        std::string_view bytes = without_flag(parts_, index);
        if (own.size() == bytes_.size()) {
            bytes =
                own.substr(static_cast<std::size_t>(bytes.data() - bytes_.data()), bytes.size());
        } else {
            if (graph_parts_.size() == 0) {
                graph_parts_ = walker_.split(node.type->fields, own);
            }
            bytes = without_flag(graph_parts_, index);
        }
        return {&value_type_of(*node.type->fields[index]), node.record.part(bytes)};
    }

    const graph_node& node;

private:
    [[nodiscard]] std::string_view without_flag(const value_parts& parts,
                                                std::size_t index) const noexcept {
        return parts[index].substr(types_[index]->code == type_code::omissible ? 1 : 0);
    }

    value_walker& walker_;
    const graph_image& image_;
    const vector<const saved_type*>& types_;
    std::string_view bytes_;
    value_parts parts_;
    value_parts graph_parts_;
};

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
    // A root's record never equals the prefab's, since it has the instance's state.
    if (member != prefab_base::root && differ_.comparer().are_records_equal(
                                           prefab->image, old_number, living->image, new_number)) {
        return;
    }
    value_walker& walker = differ_.walker();
    compared_record olds{walker, prefab->image, old_number, prefab->graph[member]};
    compared_record news{walker, living->image, new_number, living->graph[new_number]};
    const std::size_t count = news.size() - (has_state(news.node) ? state_field_count : 0);
    vector<change> found;
    for (std::size_t index = 0; index < count && walker.status; ++index) {
        found.clear();
        const std::string& name = news.node.type->fields[index]->name;
        const image_value after = news.in_image(index);
        const std::size_t other = olds.find(name, index);
        const image_value before = other != olds.size() ? olds.in_image(other) : image_value{};
        if (after.bytes.empty()) {
            continue;
        }
        if (before.bytes.empty()) {
            name_part({place_step::kind::field, name}, change{{}, true, false, {}}, {},
                      news.in_graph(index));
        } else if (differ_.values().compare(before, after, found) != nullptr) {
            name_part({place_step::kind::field, name}, found[0], olds.in_graph(other),
                      news.in_graph(index));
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
        const std::byte* const start = bytes_of(news[first]);
        inserted.append(
            after.value.part(chars_between(start, start + ((end - first) * sizeof(object_id)))));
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
