#pragma once

#include <keel/instance/hook_writes.hpp>

#include <keel/core/tables.hpp>
#include <keel/core/text_hash.hpp>
#include <keel/instance/parked.hpp>
#include <keel/instance/place_finder.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Hashes the values of one instance. An object counts as its id, or inside the instance as its
/// local id.
class override_hasher {
public:
    override_hasher(const saved_graph& graph, object_id root, const member_ids* ids) noexcept
        : graph_(graph), root_(root), ids_(ids) {}

    /// With `has_objects`, it includes the fields of each object that it adds to the instance.
    [[nodiscard]] std::uint64_t of_value(const graph_value& value, bool has_objects) const {
        std::uint64_t hash = of_bytes(value);
        for (const value_mark& each : value.marks) {
            hash += each.array != nullptr ? of_bytes(each.array->elements) : 0;
        }
        for_each_handle(value, [&](object_id node, bool is_ref) {
            hash = mix_bits(hash + of_object(node, is_ref && has_objects));
        });
        return hash;
    }

    [[nodiscard]] std::uint64_t of_object(object_id node, bool has_fields) const {
        node = graph_.resolve(node);
        if (node == 0 || node == root_) {
            return node == 0 ? 0 : 1;
        }
        const graph_node& own = graph_[node];
        const std::string_view local = ids_ != nullptr ? ids_->local_of(own.id) : own.id;
        return hash_text(local.empty() ? own.id : local) +
               (has_fields && local.empty() ? of_value(own.record, false) : 0);
    }

    [[nodiscard]] std::uint64_t of_wire(const graph_wire& wire) const {
        std::uint64_t hash = of_object(wire.target, false) + of_value(wire.constants, false);
        for (const saved_wire::argument& each : wire.head->arguments) {
            hash = mix_bits(hash + (each.is_constant ? 1 : 2));
        }
        return hash_text(wire.head->sender.name,
                         hash_text(wire.head->target.name, hash + wire.head->flags));
    }

    [[nodiscard]] std::uint64_t of_added(const added_wire& added) const {
        return mix_bits(of_object(added.sender, false)) + of_wire(added.wire);
    }

    /// Of one of the handles that an override inserts.
    [[nodiscard]] std::uint64_t of_inserted(const override_value& list, object_id node) const {
        return hash_text(list.name->path(), hash_text(list.name->member, of_object(node, true)));
    }

private:
    /// Of all but the handles.
    static std::uint64_t of_bytes(const graph_value& value) noexcept {
        std::uint64_t hash = 0;
        std::size_t done = 0;
        for (const value_mark& each : value.marks) {
            if (each.is_handle()) {
                hash = hash_text(value.bytes.substr(done, value.offset_of(each) - done), hash);
                done = value.offset_of(each) + sizeof(object_id);
            }
        }
        return hash_text(value.bytes.substr(done), hash);
    }

    const saved_graph& graph_;
    object_id root_;
    const member_ids* ids_;
};

std::uint64_t hash_of_wire(const saved_graph& graph, object_id root, const member_ids* ids,
                           const graph_wire& wire) {
    return override_hasher{graph, root, ids}.of_wire(wire);
}

inline bool inserts_handles(const override_value& given) noexcept {
    return given.name->inserts() && is_handle_list(*given.saved.type);
}

/// Lists an instance's differences from its prefab. Each inserted handle and each wire is one, and
/// has no name.
inline vector<instance_notes::hook_write> list_differences(stub_graph& graph,
                                                           const instance_stub& stub) {
    const override_hasher hashes{graph, stub.root, &stub.ids};
    vector<instance_notes::hook_write> all;
    for (const override_value& each : stub.overrides) {
        if (inserts_handles(each)) {
            for_each_handle(each.saved.value, [&](object_id node, bool) {
                all.push_back({{}, hashes.of_inserted(each, node)});
            });
        } else {
            all.push_back(
                {graph.memory.keep(each.name->text()), hashes.of_value(each.saved.value, true)});
        }
    }
    for (const added_wire& each : stub.wires) {
        all.push_back({{}, hashes.of_added(each)});
    }
    return all;
}

/// Counts differences, so that each can be matched once.
class difference_set {
public:
    explicit difference_set(const vector<instance_notes::hook_write>& all) {
        for (const instance_notes::hook_write& each : all) {
            ++counts_[hash_text(each.name, each.hash)];
        }
    }

    bool take(std::string_view name, std::uint64_t hash) {
        const auto found = counts_.find(hash_text(name, hash));
        const bool has_one = found != counts_.end() && found->second != 0;
        if (has_one) {
            --found->second;
        }
        return has_one;
    }

private:
    number_table counts_;
};

/// Adds the overrides that hooks have overwritten, unless their places have been changed since.
inline result<void> find_overwritten(stub_graph& graph, instance_stub& stub) {
    vector<override_value> earlier;
    result<void> status = unpark(graph, stub, stub.notes.overwritten, earlier);
    // By name: 1 if a hook wrote the place, plus 2 if that value is still there, or 4 if another
    // is.
    number_table states;
    for (const instance_notes::hook_write& each : stub.notes.hook_writes) {
        states[hash_text(each.name)] = 1;
    }
    for (const override_value& each : stub.overrides) {
        states[hash_text(each.name->text())] += each.is_from_hook ? 2 : 4;
    }
    for (const override_value& each : earlier) {
        if (const std::uint64_t state = states[hash_text(each.name->text())];
            state == 0 || state == 3) {
            stub.overwritten.push_back(each);
        }
    }
    return status;
}

result<void> mark_hook_writes(stub_graph& graph, instance_stub& stub) {
    if (stub.notes.hook_writes.empty() && stub.notes.overwritten.empty()) {
        return {};
    }
    const override_hasher hashes{graph, stub.root, &stub.ids};
    difference_set written{stub.notes.hook_writes};
    vector<override_value> marked;
    for (override_value each : stub.overrides) {
        if (!inserts_handles(each)) {
            each.is_from_hook =
                written.take(each.name->text(), hashes.of_value(each.saved.value, true));
            marked.push_back(each);
            continue;
        }
        number_table from_hook;
        for_each_handle(each.saved.value, [&](object_id node, bool) {
            from_hook[node] = written.take({}, hashes.of_inserted(each, node)) ? 1 : 0;
        });
        for (const bool is_from_hook : {true, false}) {
            const graph_value list = filter_handles(graph, each.saved, [&](object_id node) {
                return (from_hook[node] != 0) == is_from_hook;
            });
            if (!is_empty_list(list)) {
                marked.push_back(
                    {each.name, {each.saved.type, list}, is_from_hook, false, each.outcome});
            }
        }
    }
    stub.overrides.swap(marked);
    for (added_wire& each : stub.wires) {
        each.is_from_hook = written.take({}, hashes.of_added(each));
    }
    return find_overwritten(graph, stub);
}

void drop_hook_writes(instance_stub& stub) {
    erase_if(stub.overrides, [](const override_value& each) { return each.is_from_hook; });
    erase_if(stub.wires, [](const added_wire& each) { return each.is_from_hook; });
    stub.overrides.append(stub.overwritten.begin(), stub.overwritten.end());
}

void drop_outdated_writes(instance_stub& stub, const prefab_base& next) {
    place_finder places;
    const auto value_in = [&](const prefab_base& base, const override_name& name) {
        const object_id member = base.find(name.member);
        return member != 0 ? places
                                 .find(*base.graph[member].type, base.graph[member].record.bytes,
                                       name.steps)
                                 .bytes
                           : std::string_view{};
    };
    number_table overwritten;
    for (const override_value& each : stub.overwritten) {
        overwritten[hash_text(each.name->text())] = 1;
    }
    // The bytes of a handle differ whenever objects are added, so those stay.
    erase_if(stub.overrides, [&](const override_value& each) {
        return each.is_from_hook && each.name->what == override_name::action::set &&
               each.saved.value.marks.empty() && !is_handle(each.saved.type->code) &&
               !overwritten.contains(hash_text(each.name->text())) &&
               value_in(*stub.base, *each.name) != value_in(next, *each.name);
    });
}

result<std::string> note_hook_writes(stub_graph& old_graph, const instance_stub& before,
                                     stub_graph& new_graph, const instance_stub& after) {
    const vector<instance_notes::hook_write> olds = list_differences(old_graph, before);
    const vector<instance_notes::hook_write> news = list_differences(new_graph, after);
    instance_notes notes = after.notes;
    difference_set old_set{olds};
    for (const instance_notes::hook_write& each : news) {
        if (!old_set.take(each.name, each.hash)) {
            notes.hook_writes.push_back(each);
        }
    }
    const override_hasher hashes{old_graph, before.root, &before.ids};
    difference_set new_set{news};
    vector<override_value> overwritten = before.overwritten;
    for (const override_value& each : before.overrides) {
        if (each.name->what == override_name::action::set && !each.is_from_hook &&
            !new_set.take(each.name->text(), hashes.of_value(each.saved.value, true))) {
            overwritten.push_back(each);
        }
    }
    // An object that such an override owned has left the graph, and so is parked with it.
    static_cast<void>(new_graph.find({}));
    const result<std::string_view> parked =
        park(old_graph, before, overwritten, {},
             [&](object_id node) { return new_graph.find_known(old_graph[node].id) != 0; });
    if (!parked) {
        return parked.error();
    }
    notes.overwritten = *parked;
    return notes.saved();
}

} // namespace keel::inline KEEL_ABI::detail
