#pragma once

#include <keel/instance/stub_graph.hpp>

#include <keel/core/sort.hpp>
#include <keel/patch/value_walker.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

typed_value stub_graph::yes() {
    return {&types.simple(type_code::boolean), {"\1"}};
}

const record_type& stub_graph::stub_class(std::string_view name, std::string_view class_name,
                                          vector<saved_type> fields) {
    vector<const saved_definition*> parent;
    if (!class_name.empty()) {
        parent.push_back(&empty_class(class_name));
    }
    return types.record_of(
        types.define(type_code::object, name, std::move(parent), std::move(fields)));
}

void stub_graph::add_wires(vector<added_wire> wires) {
    detail::sort(wires, [this](const added_wire& left, const added_wire& right) {
        return resolve(left.sender) < resolve(right.sender);
    });
    for (const added_wire* next = wires.begin(); next != wires.end();) {
        const object_id sender = resolve(next->sender);
        vector<graph_wire> all = vector_from<graph_wire>((*this)[sender].wires);
        for (; next != wires.end() && resolve(next->sender) == sender; ++next) {
            all.push_back(next->wire);
        }
        set_wires(sender, all);
    }
}

object_id stub_graph::find(std::string_view id) {
    while (indexed_ < size()) {
        const graph_node& node = (*this)[++indexed_];
        if (!node.id.empty() && !is_gone(indexed_)) {
            by_id_.insert({node.prefix.empty() ? node.id : memory.keep(node.full_id()), indexed_});
        }
    }
    return find_known(id);
}

graph_value filter_handles(saved_graph& graph, const typed_value& list,
                           function_ref<bool(object_id)> is_wanted) {
    const value_parts all = value_walker{}.split(*list.type, list.value.bytes);
    vector<object_id> wanted;
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (const object_id target = list.value.part(all[index]).target(); is_wanted(target)) {
            wanted.push_back(target);
        }
    }
    value_builder out;
    out.put_varint(wanted.size());
    for (const object_id each : wanted) {
        out.put_handle(each, list.type->parts[0].code == type_code::ref);
    }
    return out.take(graph.memory);
}

} // namespace keel::inline KEEL_ABI::detail
