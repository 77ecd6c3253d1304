#pragma once

#include <keel/instance/saved_graph.hpp>

namespace keel::inline KEEL_ABI::detail {

typed_value saved_graph::ref_to(object_id number) {
    value_builder out;
    out.put_handle(number, true);
    return {&types.simple(type_code::ref), out.take(memory)};
}

/// Calls `enter` for each `ref` to a node that has a record, and for those of the nodes that it
/// enters.
template <class Enter>
void follow_refs(const saved_graph& graph, const graph_value& value, Enter enter) {
    vector<object_id> waiting;
    const auto meet = [&](object_id target, bool is_ref) {
        target = is_ref ? graph.resolve(target) : 0;
        if (target != 0 && graph[target].type != nullptr && enter(target)) {
            waiting.push_back(target);
        }
    };
    for_each_handle(value, meet);
    while (!waiting.empty()) {
        const object_id next = waiting.back();
        waiting.pop_back();
        for_each_handle(graph[next].record, meet);
    }
}

vector<bool> saved_graph::find_reached() const {
    vector<bool> is_reached(nodes.size() + 1);
    follow_refs(*this, root.value,
                [&](object_id node) { return !detail::exchange(is_reached[node], true); });
    return is_reached;
}

void saved_graph::trace_owned(const graph_value& value, function_ref<bool(object_id)> enter) const {
    address_map met;
    follow_refs(*this, value,
                [&](object_id node) { return met[&(*this)[node]]++ == 0 && enter(node); });
}

bool saved_graph::is_same_value(const graph_value& left, const graph_value& right,
                                value_walker& walker) const {
    if (left.bytes.data() == right.bytes.data() && left.bytes.size() == right.bytes.size() &&
        left.shift == right.shift) {
        return true;
    }
    const value_walker::level entered{walker};
    bool is_same = left.bytes.size() == right.bytes.size() &&
                   left.marks.size() == right.marks.size() && entered.fits();
    std::size_t done = 0;
    for (std::size_t index = 0; is_same && index < left.marks.size(); ++index) {
        const value_mark& one = left.marks[index];
        const value_mark& other = right.marks[index];
        const std::size_t offset = left.offset_of(one);
        is_same = one.what == other.what && offset == right.offset_of(other) &&
                  left.bytes.substr(done, offset - done) == right.bytes.substr(done, offset - done);
        done = offset + (one.is_handle() ? sizeof(object_id) : 0);
        if (is_same && one.is_handle()) {
            is_same = resolve(left.target_of(one)) == resolve(right.target_of(other));
        } else if (is_same && one.array != nullptr) {
            is_same = is_same_value(left.elements_of(one), right.elements_of(other), walker);
        }
    }
    return is_same && left.bytes.substr(done) == right.bytes.substr(done);
}

} // namespace keel::inline KEEL_ABI::detail
