#pragma once

#include <keel/instance/parked.hpp>

#include <keel/archive/id_maker.hpp>
#include <keel/core/span_of.hpp>
#include <keel/core/tables.hpp>
#include <keel/instance/graph_reader.hpp>
#include <keel/instance/graph_writer.hpp>
#include <keel/instance/value_copier.hpp>
#include <keel/patch/byte_text.hpp>
#include <keel/patch/value_walker.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

// The file's root has a field for each override, and last a list of stubs. The id of a stub is one
// of these letters, and then a local id or the id of any other object.
inline constexpr char inner_mark = '/';
inline constexpr char outer_mark = '=';

/// One call of `park`.
class parker {
public:
    parker(stub_graph& graph, const instance_stub& owner) : graph_(graph), owner_(owner) {
        small_.add({.id = "overrides"});
        inner_[owner.root] = 0;
        for (std::size_t index = 0; index < owner.members.size(); ++index) {
            inner_[owner.members[index].node] = index + 1;
        }
    }

    /// Gives a number to each object that only this value owns.
    void take_objects(const graph_value& value, function_ref<bool(object_id)> is_living) {
        // Only an instance's own stub owns the stubs of the objects inside it.
        bool is_in_stub = false;
        const auto meet = [&](object_id node, bool is_ref) {
            if (is_ref && graph_[node].type != nullptr && !inner_.contains(node) &&
                !numbers_.contains(node) && !is_living(graph_.resolve(node)) &&
                (is_in_stub || graph_[node].class_name() != member_class)) {
                numbers_[node] = small_.add(graph_[node]);
                owned_.push_back(node);
            }
        };
        std::size_t next = owned_.size();
        for (for_each_handle(value, meet); next < owned_.size(); ++next) {
            is_in_stub = graph_[owned_[next]].class_name() == instance_class;
            for_each_handle(graph_[owned_[next]].record, meet);
        }
    }

    result<std::string_view> write(const vector<override_value>& overrides,
                                   vector<added_wire> wires) {
        const auto renumber = [this](object_id node) { return number_of(node); };
        value_copier copier{small_.memory, renumber};
        for (const object_id each : owned_) {
            const graph_value record = copier.copy(graph_[each].record);
            graph_node& copy = small_[number_of(each)];
            copy = {copy.type, record, copy.prefix, copy.id};
            for (const graph_wire& wire : graph_[each].wires) {
                wires.push_back({each, wire});
            }
        }
        add_wires(copier, wires);

        vector<saved_type> fields;
        value_builder record;
        for (const override_value& each : overrides) {
            // Two insertions may have one name.
            fields.push_back(
                as_field(*each.saved.type, concatenate({fields.size(), " ", each.name->text()})));
            record.append(copier.copy(each.saved.value));
        }
        fields.push_back(as_field(small_.types.container(type_code::ref), members_field));
        record.put_varint(stubs_.size());
        for (const object_id each : stubs_) {
            record.put_handle(each, true);
        }
        small_[1].type = &small_.stub_class(instance_class, {}, std::move(fields));
        small_[1].record = record.take(small_.memory);
        small_.root = small_.ref_to(1);
        result<written_graph> written =
            copier.status() ? write_graph(small_) : copier.status().error();
        if (!written) {
            return written.error();
        }
        const byte_buffer file = written->take_file();
        return graph_.memory.keep(chars_of(span_of(file)));
    }

private:
    object_id number_of(object_id node) {
        // One that stands for another counts as that one, if that is inside the instance.
        object_id named = node;
        while (!inner_.contains(named) && !numbers_.contains(named) && graph_[named].same_as != 0) {
            named = graph_[named].same_as;
        }
        if (const auto known = numbers_.find(named); known != numbers_.end()) {
            return static_cast<object_id>(known->second);
        }
        std::string id = outer_mark + graph_[named].full_id();
        std::string_view class_name;
        if (const auto inner = inner_.find(named); inner != inner_.end()) {
            const inner_node own = inner->second != 0
                                       ? owner_.members[static_cast<std::size_t>(inner->second - 1)]
                                       : inner_node{};
            id = inner_mark + std::string{own.local};
            class_name = own.class_name;
        } else if (id.size() == 1) {
            return 0;
        }
        numbers_[named] = stubs_.push_back(small_.add(
            {.type = &small_.stub_class(member_class, class_name), .id = small_.memory.keep(id)}));
        return stubs_.back();
    }

    void add_wires(value_copier& copier, const vector<added_wire>& wires) {
        vector<vector<graph_wire>> by_sender;
        for (const added_wire& each : wires) {
            const object_id sender = number_of(each.sender);
            const graph_wire copy{number_of(each.wire.target), each.wire.head,
                                  copier.copy(each.wire.constants)};
            by_sender.resize(small_.nodes.size() + 1);
            by_sender[copy.target != 0 ? sender : 0].push_back(copy);
        }
        for (object_id sender = 1; sender < by_sender.size(); ++sender) {
            small_.set_wires(sender, by_sender[sender]);
        }
    }

    stub_graph& graph_;
    const instance_stub& owner_;
    stub_graph small_;
    /// For each node inside the instance, its index in the `members` plus one.
    number_table inner_;
    /// For each node that has been met, its number in `small_`.
    number_table numbers_;
    vector<object_id> owned_;
    vector<object_id> stubs_;
};

result<std::string_view> park(stub_graph& graph, const instance_stub& owner,
                              const vector<override_value>& overrides,
                              const vector<added_wire>& wires,
                              function_ref<bool(object_id)> is_living) {
    if (overrides.empty() && wires.empty()) {
        return std::string_view{};
    }
    parker out{graph, owner};
    for (const override_value& each : overrides) {
        out.take_objects(each.saved.value, is_living);
    }
    return out.write(overrides, wires);
}

/// Makes a stub of parked bytes stand for its object. `inner` has the instance's nodes by their
/// local ids.
inline void resolve_parked_stub(stub_graph& graph, instance_stub& owner, const name_table& inner,
                                object_id number, object_id namesake) {
    graph_node& stub = graph[number];
    const std::string_view id = stub.id.substr(1);
    if (stub.id[0] != inner_mark) {
        stub.id = id;
        stub.same_as = namesake;
    } else if (const auto* const known = inner.find(id)) {
        stub.same_as = static_cast<object_id>(known->second);
    } else {
        stub.id = graph.memory.keep(owner.ids.id_of(id));
        owner.members.push_back({number, id, real_class_of(stub)});
    }
    for (const graph_wire& each : detail::exchange(stub.wires, {})) {
        owner.wires.push_back({number, each});
    }
    stub.type = nullptr;
}

result<void> unpark(stub_graph& graph, instance_stub& owner, std::string_view bytes,
                    vector<override_value>& overrides) {
    if (bytes.empty()) {
        return {};
    }
    static_cast<void>(graph.find({})); // the new nodes must not be found in place of the old
    const object_id first = graph.size() + 1;
    const std::size_t listed = graph.order.size();
    const result<typed_value> root = read_file_bytes(graph, bytes);
    if (!root) {
        return root.error();
    }
    graph.order.shorten(listed);
    const record_type* const type = graph.size() < first ? nullptr : graph[first].type;
    if (type == nullptr || type->fields.empty() || !is_handle_list(*type->fields.back())) {
        return make_error(errc::damaged, {"an instance's orphaned overrides are damaged"});
    }
    const graph_value record = graph[first].record;
    const value_parts fields = value_walker{}.split(type->fields, record.bytes);
    for (std::size_t index = 0; index + 1 < fields.size(); ++index) {
        const std::string_view text = type->fields[index]->name;
        result<override_name> name = parse_override_name(text.substr(text.find(' ') + 1));
        if (!name) {
            return name.error();
        }
        overrides.push_back({.name = &graph.keep(std::move(*name)),
                             .saved = {type->fields[index], record.part(fields[index])},
                             .outcome = override_value::fate::orphaned});
    }
    graph[first] = {};

    name_table inner;
    inner.insert({"", owner.root});
    for (const inner_node& each : owner.members) {
        inner.insert({each.local, each.node});
    }
    for_each_handle(record.part(fields[fields.size() - 1]), [&](object_id stub, bool) {
        if (graph[stub].type != nullptr && !graph[stub].id.empty()) {
            resolve_parked_stub(graph, owner, inner, stub,
                                graph.find_known(graph[stub].id.substr(1)));
        }
    });
    for (object_id number = first; number <= graph.size(); ++number) {
        // A clone of the instance has the same bytes.
        if (graph[number].type != nullptr && graph.find_known(graph[number].id) != 0) {
            graph[number].id = graph.memory.keep(new_id_text(graph[number].class_name()));
        }
        if (graph[number].type != nullptr) {
            owner.parked_objects.push_back(number);
        }
    }
    return {};
}

} // namespace keel::inline KEEL_ABI::detail
