#pragma once

#include <keel/instance/collapser.hpp>

#include <keel/format/id_builder.hpp>
#include <keel/instance/hook_writes.hpp>
#include <keel/instance/override_finder.hpp>
#include <keel/instance/parked.hpp>
#include <keel/instance/place_finder.hpp>
#include <keel/instance/registry.hpp>
#include <keel/instance/rounding.hpp>
#include <keel/instance/scalars.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

collapser::collapser(stub_graph& graph, const graph_image& living)
    : graph_(graph), living_(living), absent_(make_id({"\0absent", 7}, nullptr, false)),
      is_inside_(graph.nodes.size() + 1), differ_(graph.living.get() == nullptr) {
    differ_.comparer().ignores_sharing = true;
    if (!living.value_numbers.empty()) {
        shared_values_.count(living);
        differ_.comparer().judge = &shared_values_;
    }
}

result<void> collapser::collapse_all() {
    vector<object_id> roots;
    for (object_id number = 1; number <= living_.classes.size(); ++number) {
        if (has_state(graph_[number])) {
            roots.push_back(number);
        }
    }
    reserve_to_fill(graph_.stubs, graph_.stubs.size() + roots.size());
    result<void> status;
    for (std::size_t index = 0; status && index < roots.size(); ++index) {
        status = collapse(roots[index]);
    }
    return status;
}

result<void> collapser::collapse(object_id root) {
    const saved_state state = state_in(graph_[root]);
    const result<prefab_image*> prefab = image_for(state.base, state.base_bytes());
    if (!prefab) {
        return prefab.error();
    }
    instance_stub stub{.root = root, .base = (*prefab)->base, .ids = member_ids::read(state.ids)};
    stub.notes = instance_notes::read(state.notes);
    const vector<object_id> members = find_members(stub, **prefab);
    const override_finder::side before{stub.base->graph, *(*prefab)->image.get(),
                                       (*prefab)->written.numbers};
    const override_finder::side after{graph_, living_, members};
    shared_values_.begin_instance();
    override_finder{graph_, stub, differ_, before, after}.find();
    add_pins(stub, members);
    result<void> status = differ_.walker().status;
    status = status ? mark_hook_writes(graph_, stub) : status;
    mark_rounding(graph_, stub);
    status = status ? add_orphans(stub) : status;
    graph_.stubs.push_back(std::move(stub));
    return status;
}

result<collapser::prefab_image*> collapser::image_for(const void* key, std::string_view bytes) {
    std::uint32_t number = key != nullptr ? by_key_.find(key) : 0;
    if (const auto known = by_hash_.find(hash_in_base(bytes));
        number == 0 && known != by_hash_.end() &&
        chars_of(prefabs_[static_cast<std::size_t>(known->second - 1)]->base->bytes.get()) ==
            bytes) {
        number = by_key_[key] = static_cast<std::uint32_t>(known->second);
    }
    if (number != 0) {
        return prefabs_[number - 1].get();
    }
    result<base_ptr> base = find_base(bytes);
    if (!base) {
        return base.error();
    }
    box<prefab_image> made = make_box<prefab_image>();
    made->base = &graph_.keep(std::move(*base));
    result<image_ptr> image = write_image(
        nullptr, made->base->graph, [this](object_id) { return absent_; }, made->written);
    if (!image) {
        return image.error();
    }
    made->image = std::move(*image);
    if (differ_.comparer().judge != nullptr) {
        shared_values_.count(*made->image.get());
    }
    prefabs_.push_back(std::move(made));
    by_hash_[hash_in_base(bytes)] = by_key_[key] = static_cast<std::uint32_t>(prefabs_.size());
    return prefabs_.back().get();
}

vector<object_id> collapser::find_members(instance_stub& stub, prefab_image& prefab) {
    const prefab_base& base = *stub.base;
    vector<object_id> members(base.graph.nodes.size() + 1);
    stub.members.reserve(base.graph.nodes.size());
    // Most instances have their objects in the prefab's order, which spares the search by id.
    object_id likely = 0;
    const graph_value& root = graph_[stub.root].record;
    for (const value_mark& each : root.marks) {
        likely = likely == 0 && each.what == value_mark::kind::ref ? root.target_of(each) : likely;
    }
    for (object_id member = 1; member <= base.graph.size(); ++member) {
        const object_id number = prefab.written.numbers[member];
        object_id node = stub.root;
        if (member != prefab_base::root) {
            const std::string_view local = base.local_id(member);
            const bool is_next = likely != 0 && likely <= graph_.size() &&
                                 stub.ids.local_of(graph_[likely].id) == local;
            node = is_next ? likely : graph_.find(stub.ids.id_of(local));
            likely = node != 0 ? node + 1 : likely;
            // An object of another class, or another instance, has only taken its id.
            if (node == 0 || number == 0 || !living_.has_record(node) || has_state(graph_[node]) ||
                graph_[node].class_name() != base.graph[member].class_name() ||
                detail::exchange(is_inside_[node], true)) {
                node = 0;
            } else {
                stub.members.push_back({node, local, graph_[node].class_name()});
            }
        }
        members[member] = node;
        if (number != 0) {
            prefab.image.get()->ids[number - 1] = node != 0 ? living_.id_of(node) : absent_.get();
        }
    }
    return members;
}

void collapser::add_pins(instance_stub& stub, const vector<object_id>& members) {
    if (stub.notes.pins.empty()) {
        return;
    }
    place_set changed;
    for (const override_value& each : stub.overrides) {
        changed.add(*each.name);
    }
    place_set pinned;
    place_finder places;
    vector<override_value> pins;
    for (const std::string_view text : stub.notes.pins) {
        result<override_name> name = parse_override_name(text);
        const object_id node = name ? members[stub.base->find(name->member)] : 0;
        if (node == 0 || changed.covers(*name) || pinned.covers(*name)) {
            continue;
        }
        const graph_value record = graph_[node].record;
        found_place found = places.find(*graph_[node].type, record.bytes, name->steps);
        if (found.type != nullptr && found.is_exact) {
            name->steps = std::move(found.steps);
            pinned.add(*name);
            pins.push_back({.name = &graph_.keep(std::move(*name)),
                            .saved = as_override(graph_, {found.type, record.part(found.bytes)}),
                            .outcome = override_value::fate::pinned});
        }
    }
    // A pinned list or map is held whole, whatever has changed inside it.
    erase_if(stub.overrides, [&](const override_value& each) { return pinned.covers(*each.name); });
    stub.overrides.append(pins.begin(), pins.end());
}

result<void> collapser::add_orphans(instance_stub& stub) {
    vector<override_value> orphans;
    result<void> status = unpark(graph_, stub, stub.notes.orphans, orphans);
    place_set changed;
    for (std::size_t index = 0; !orphans.empty() && index < stub.overrides.size(); ++index) {
        changed.add(*stub.overrides[index].name);
    }
    for (const override_value& each : orphans) {
        // What the user has done to the place since comes first.
        if (each.name->inserts() || !changed.overlaps(*each.name)) {
            stub.overrides.push_back(each);
        }
    }
    return status;
}

} // namespace keel::inline KEEL_ABI::detail
