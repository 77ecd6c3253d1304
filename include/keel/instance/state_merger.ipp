#pragma once

#include <keel/instance/state_merger.hpp>

#include <keel/format/instances.hpp>
#include <keel/instance/prefab_base.hpp>
#include <keel/instance/state.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The notes of `to`. What hooks have written since is noted only in the `present` ones.
inline std::string merge_notes(std::string_view present, std::string_view from,
                               std::string_view to) {
    const auto hook_part = [](std::string_view saved) {
        instance_notes part = instance_notes::read(saved);
        part.pins.clear();
        part.orphans = {};
        return part;
    };
    const instance_notes wanted = instance_notes::read(to);
    instance_notes made =
        hook_part(hook_part(from).saved() == hook_part(to).saved() ? present : to);
    made.pins = wanted.pins;
    made.orphans = wanted.orphans;
    return made.saved();
}

/// `merge_states` for three records of one class.
inline graph_node merge_records(history_graph& graph, const graph_node& present,
                                const graph_node& from, const graph_node& to) {
    const record_fields presents{graph.walker, present};
    const record_fields olds{graph.walker, from};
    const record_fields news{graph.walker, to};
    const bool has_notes = has_state(present) && has_state(from) && has_state(to);
    value_builder out;
    vector<const saved_type*> fields = to.type->fields;
    for (std::size_t index = 0; index < fields.size(); ++index) {
        const std::string_view name = fields[index]->name;
        const typed_value wanted = news.find(name, index);
        const typed_value own = presents.find(name, index);
        if (own.type != nullptr && graph.is_same(olds.find(name, index), wanted)) {
            out.append(own.value);
            fields[index] =
                graph.comparer.is_same_type(*own.type, *wanted.type) ? wanted.type : own.type;
        } else if (has_notes && name == state_fields[2]) {
            out.put_string(
                merge_notes(state_in(present).notes, state_in(from).notes, state_in(to).notes));
        } else {
            out.append(wanted.value);
        }
    }
    graph_node made{fields == to.type->fields ? to.type
                                              : &graph.saved.types.with_fields(*to.type, fields),
                    out.take(graph.saved.memory)};
    made.wires = graph.is_same(from.wires, to.wires) ? present.wires : to.wires;
    made.has_lost_wire = (from.has_lost_wire == to.has_lost_wire ? present : to).has_lost_wire;
    return made;
}

state_bytes merge_states(history_graph& graph, const state_bytes& present, const state_bytes& from,
                         const state_bytes& to) {
    const vector<std::uint32_t> in_present = graph.count_owners(present);
    const vector<std::uint32_t> in_from = graph.count_owners(from);
    const vector<std::uint32_t> in_to = graph.count_owners(to);
    state_bytes made = present;
    for (object_id node = 0; node <= graph.size(); ++node) {
        const graph_node own = present[node].node;
        const graph_node old = from[node].node;
        const graph_node wanted = to[node].node;
        if (wanted.type == nullptr || (in_from[node] != 0 && in_to[node] == 0) ||
            (in_present[node] != 0 && graph.is_same(old, wanted))) {
            continue;
        }
        const bool can_merge =
            in_present[node] != 0 && old.type != nullptr && own.class_name() == wanted.class_name();
        made.set(node, {can_merge ? merge_records(graph, own, old, wanted) : wanted, to[node].id});
    }
    // If a hook has moved an object, a mix of fields could lose it or give it two owners.
    const vector<std::uint32_t> in_made = graph.count_owners(made);
    for (object_id node = 1; node <= graph.size(); ++node) {
        if ((in_made[node] < in_present[node] && in_made[node] < in_to[node]) ||
            (in_made[node] > in_present[node] && in_made[node] > in_to[node])) {
            return to;
        }
    }
    return made;
}

} // namespace keel::inline KEEL_ABI::detail
