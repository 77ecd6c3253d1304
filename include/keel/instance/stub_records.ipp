#pragma once

#include <keel/instance/stub_records.hpp>

#include <keel/archive/id_maker.hpp>
#include <keel/core/sort.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/patch/byte_text.hpp>
#include <keel/patch/value_walker.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// What is wrong with the value of an override that sets none, if anything is.
inline std::string_view fault_of(const override_name& name, const typed_value& saved) noexcept {
    if (name.inserts()) {
        return is_handle_list(*saved.type) ? "" : "an insertion needs a list of ids";
    }
    return name.what == override_name::action::set ||
                   (saved.type->code == type_code::boolean && saved.value.bytes == "\1")
               ? ""
               : "this override can only be true; delete it to take it back";
}

/// Reads the stubs of one graph.
class stub_reader {
public:
    stub_reader(stub_graph& graph, base_source find_base) noexcept
        : graph_(graph), find_base_(find_base) {}

    result<void> read(object_id number) {
        const graph_node node = graph_[number];
        const result<const vector<const override_name*>*> names = names_of(*node.type);
        std::string_view rest = node.record.bytes;
        const result<const prefab_base*> base =
            names ? base_of(message_cursor{bytes_of(rest)}.string()) : names.error();
        if (!base) {
            error failure = base.error();
            failure.set_path(failure.path().empty() ? std::string{node.id}
                                                    : concatenate({node.id, ".", failure.path()}));
            return failure;
        }
        if (*base == nullptr) {
            return {};
        }
        if (node.id.empty()) {
            graph_[number].id = graph_.memory.keep(new_id_text((*base)->graph[1].class_name()));
        }
        instance_stub& stub = graph_.stubs.emplace_back();
        stub.root = number;
        stub.base = *base;
        prefix_.assign(graph_[number].id).push_back('/');
        stub.ids.prefix = graph_.memory.keep(prefix_);
        stub.overrides.reserve(node.type->fields.size() - 1);
        graph_value members;
        for (std::size_t index = 0; index < node.type->fields.size(); ++index) {
            const saved_type& type = *node.type->fields[index];
            const std::string_view start = rest;
            walker_.pass(type, rest);
            const graph_value value = node.record.part(start.substr(0, start.size() - rest.size()));
            if (const override_name* const name = (**names)[index]) {
                if (const std::string_view fault = fault_of(*name, {&type, value});
                    !fault.empty()) {
                    error failure = make_error(errc::bad_value, {fault});
                    failure.set_path(concatenate({graph_[number].id, ".", type.name}));
                    return failure;
                }
                stub.overrides.push_back({name, {&type, value}});
            } else if (type.code == type_code::list) {
                members = value;
            } else if (index != 0) {
                read_ids(type, value.bytes, stub.ids);
            }
        }
        take_wires(number, stub);
        return members.marks.empty() ? result<void>{} : read_members(members, stub);
    }

private:
    /// For each field of a stub's class, its name as an override, or null for the other fields.
    result<const vector<const override_name*>*> names_of(const record_type& type) {
        std::uint32_t& number = class_numbers_[&type];
        if (number != 0) {
            return &names_[number - 1];
        }
        if (type.fields.empty() || type.fields[0]->name != prefab_field ||
            !is_text(type.fields[0]->code)) {
            return make_error(errc::damaged, {"an instance does not name its prefab"});
        }
        vector<const override_name*> names(1);
        for (std::size_t index = 1; index < type.fields.size(); ++index) {
            const saved_type& field = *type.fields[index];
            const bool is_text_map = field.code == type_code::map && is_text(field.parts[0].code) &&
                                     is_text(field.parts[1].code);
            if ((field.name == prefix_field && is_text(field.code)) ||
                (field.name == ids_field && is_text_map) ||
                (field.name == members_field && is_handle_list(field))) {
                names.push_back(nullptr);
                continue;
            }
            result<override_name> name = parse_override_name(field.name);
            if (!name) {
                error failure = name.error();
                failure.set_path(field.name);
                return failure;
            }
            names.push_back(&graph_.keep(std::move(*name)));
        }
        names_.push_back(std::move(names));
        number = static_cast<std::uint32_t>(names_.size());
        return &names_.back();
    }

    result<const prefab_base*> base_of(std::string_view key) {
        if (const auto* const known = base_numbers_.find(key)) {
            return bases_[known->second];
        }
        result<base_ptr> found = find_base_(key);
        if (!found) {
            return found.error();
        }
        base_numbers_.insert({key, bases_.size()});
        return bases_.push_back(found->get() != nullptr ? &graph_.keep(std::move(*found))
                                                        : nullptr);
    }

    static void read_ids(const saved_type& type, std::string_view bytes, member_ids& ids) {
        message_cursor in{bytes_of(bytes)};
        if (type.code != type_code::map) {
            ids.prefix = in.string();
            return;
        }
        for (std::size_t left = in.count(); left != 0; --left) {
            ids.add({in.string(), in.string()});
        }
    }

    void take_wires(object_id sender, instance_stub& stub) {
        for (const graph_wire& each : graph_[sender].wires) {
            stub.wires.push_back({sender, each});
        }
    }

    result<void> read_members(const graph_value& listed, instance_stub& stub) {
        for (const value_mark& each : listed.marks) {
            const object_id number = listed.target_of(each);
            const graph_node& node = graph_[number];
            const std::string_view local = stub.ids.local_of(node.id);
            if (node.class_name() != member_class || local.empty()) {
                error failure = make_error(errc::bad_value,
                                           {"the instance lists \"", node.id,
                                            "\" among its objects, but their ids start with \"",
                                            stub.ids.prefix, "\""});
                failure.set_path(std::string{graph_[stub.root].id});
                return failure;
            }
            stub.members.push_back({number, local, real_class_of(node)});
            take_wires(number, stub);
        }
        return {};
    }

    stub_graph& graph_;
    base_source find_base_;
    value_walker walker_;
    std::string prefix_;
    /// For each class of stub, its index in `names_` plus one.
    address_map class_numbers_;
    vector<vector<const override_name*>> names_;
    name_table base_numbers_;
    vector<const prefab_base*> bases_;
};

result<void> read_stubs(stub_graph& graph, object_id first, base_source find_base) {
    stub_reader in{graph, find_base};
    const auto is_stub = [&](object_id number) {
        return graph[number].class_name() == instance_class;
    };
    std::size_t count = graph.stubs.size();
    for (object_id number = first; number <= graph.size(); ++number) {
        count += is_stub(number) ? 1U : 0U;
    }
    reserve_to_fill(graph.stubs, count);
    for (object_id number = first; number <= graph.size(); ++number) {
        if (result<void> read = is_stub(number) ? in.read(number) : result<void>{}; !read) {
            return read;
        }
    }
    return {};
}

/// Writes the stubs of one graph.
class stub_writer {
public:
    explicit stub_writer(stub_graph& graph)
        : graph_(graph), is_mentioned_(graph.nodes.size() + 1) {}

    void write() {
        for (const instance_stub& stub : graph_.stubs) {
            clear(stub.root);
            for (const inner_node& each : stub.members) {
                clear(each.node);
            }
        }
        find_mentions();
        vector<std::uint32_t> stub_numbers(graph_.nodes.size() + 1);
        for (instance_stub& stub : graph_.stubs) {
            erase_if(stub.members,
                     [&](const inner_node& each) { return !is_mentioned_[each.node]; });
            detail::sort(stub.members, [](const inner_node& left, const inner_node& right) {
                return left.local < right.local;
            });
            stub_numbers[stub.root] = static_cast<std::uint32_t>(&stub - graph_.stubs.data()) + 1;
        }
        // The objects inside an instance have no place of their own in the text.
        vector<object_id> order;
        for (const object_id each : graph_.order) {
            if (stub_numbers[each] != 0) {
                const instance_stub& stub = graph_.stubs[stub_numbers[each] - 1];
                order.push_back(each);
                for (const inner_node& member : stub.members) {
                    order.push_back(member.node);
                }
                order.append(stub.parked_objects.begin(), stub.parked_objects.end());
            } else if (graph_[each].type != nullptr) {
                order.push_back(each);
            }
        }
        graph_.order.swap(order);
        for (instance_stub& stub : graph_.stubs) {
            write_stub(stub);
        }
    }

private:
    void clear(object_id node) noexcept { graph_[node] = {.id = graph_[node].id}; }

    /// Also gives the instances' wires to their senders.
    void find_mentions() {
        const auto meet = [this](object_id node, bool) {
            is_mentioned_[graph_.resolve(node)] = true;
        };
        for (const instance_stub& stub : graph_.stubs) {
            for (const override_value& each : stub.overrides) {
                for_each_handle(each.saved.value, meet);
            }
            graph_.add_wires(stub.wires);
        }
        for (object_id number = 1; number <= graph_.size(); ++number) {
            for_each_handle(graph_[number].record, meet);
            for (const graph_wire& each : graph_[number].wires) {
                meet(number, false);
                meet(each.target, false);
                for_each_handle(each.constants, meet);
            }
        }
        for_each_handle(graph_.root.value, meet);
    }

    void write_stub(instance_stub& stub) {
        saved_types& types = graph_.types;
        vector<saved_type> fields{as_field(types.simple(type_code::asset), prefab_field)};
        out_.put_asset(stub.base->key);
        if (!stub.ids.has_prefix_of(graph_[stub.root].id)) {
            fields.push_back(as_field(types.simple(type_code::string), prefix_field));
            out_.put_string(stub.ids.prefix);
        }
        if (vector<member_ids::alias> aliases = stub.ids.aliases(); !aliases.empty()) {
            fields.push_back(
                as_field(types.container(type_code::string, type_code::string), ids_field));
            detail::sort(aliases,
                         [](const member_ids::alias& left, const member_ids::alias& right) {
                             return left.local < right.local;
                         });
            out_.put_varint(aliases.size());
            for (const member_ids::alias& each : aliases) {
                out_.put_string(each.local);
                out_.put_string(each.id);
            }
        }
        if (!stub.members.empty()) {
            fields.push_back(as_field(types.container(type_code::ref), members_field));
            out_.put_varint(stub.members.size());
        }
        for (const inner_node& each : stub.members) {
            out_.put_handle(each.node, true);
            graph_[each.node].type = &graph_.stub_class(member_class, each.class_name);
        }
        write_overrides(stub.overrides, fields);
        graph_[stub.root].record = out_.take(graph_.memory);
        graph_[stub.root].type = &graph_.stub_class(
            instance_class, stub.base->graph[prefab_base::root].class_name(), std::move(fields));
    }

    /// They are sorted by name, so that their order does not follow the prefab's.
    void write_overrides(const vector<override_value>& overrides, vector<saved_type>& fields) {
        vector<std::string> names;
        for (const override_value& each : overrides) {
            names.push_back(each.name->text());
        }
        const vector<std::size_t> order =
            sorted_indices(names.size(), [&](std::size_t left, std::size_t right) {
                const std::string& one = overrides[left].name->member;
                const std::string& other = overrides[right].name->member;
                return one != other ? one < other : names[left] < names[right];
            });
        for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
            const override_value& own = overrides[order[first]];
            fields.push_back(as_field(*own.saved.type, names[order[first]]));
            // Insertions at one place are joined. Of any others with one name, the first counts.
            vector<graph_value> lists;
            std::size_t count = 0;
            for (; end < order.size() && names[order[end]] == names[order[first]]; ++end) {
                const typed_value& next = overrides[order[end]].saved;
                if (own.name->inserts() && is_handle_list(*own.saved.type) &&
                    is_handle_list(*next.type)) {
                    message_cursor in{bytes_of(next.value.bytes)};
                    const std::size_t size = in.count();
                    count += size;
                    lists.push_back(next.value.part(
                        chars_between(in.next, in.next + (size * sizeof(object_id)))));
                }
            }
            lists.empty() ? out_.append(own.saved.value) : out_.put_varint(count);
            for (const graph_value& each : lists) {
                out_.append(each);
            }
        }
    }

    stub_graph& graph_;
    vector<bool> is_mentioned_;
    value_builder out_;
};

void write_stubs(stub_graph& graph) {
    stub_writer{graph}.write();
}

} // namespace keel::inline KEEL_ABI::detail
