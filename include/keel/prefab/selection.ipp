#pragma once

#include <keel/prefab/selection.hpp>

#include <keel/inspect/cursor.hpp>
#include <keel/inspect/inspect.hpp>
#include <keel/inspect/path_steps.hpp>
#include <keel/instance/place_finder.hpp>
#include <keel/instance/registry.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Whether one list of steps starts with the other. Alternatives do not count.
inline bool lie_on_one_path(const vector<place_step>& left, const vector<place_step>& right) {
    const place_step* one = left.begin();
    const place_step* other = right.begin();
    while (one != left.end() && other != right.end()) {
        if (one->what == place_step::kind::alternative) {
            ++one;
        } else if (other->what == place_step::kind::alternative) {
            ++other;
        } else if ((one++)->text != (other++)->text) {
            return false;
        }
    }
    return true;
}

bool is_own_override(const instance_stub& stub, const override_value& given) {
    bool is_own = !given.is_from_hook && given.outcome != override_value::fate::orphaned;
    for (const override_value& each : stub.overwritten) {
        is_own = is_own || (given.is_from_hook && each.name->text() == given.name->text());
    }
    return is_own;
}

/// Selects the removals and the moves that go with the selected overrides: those of the objects
/// that the prefab has at the place, and of those that the overrides put there.
inline void select_objects(const stub_graph& graph, const instance_stub& stub,
                           const override_name& name, selection& made) {
    const prefab_base& base = *stub.base;
    number_table flags;
    for (std::size_t index = 0; index < stub.overrides.size(); ++index) {
        const override_name& each = *stub.overrides[index].name;
        if (each.what == override_name::action::remove ||
            each.what == override_name::action::move) {
            flags[base.find(each.member)] = index;
        }
    }
    flags.erase(0);
    vector<object_id> returning;
    const auto select = [&](object_id member, bool is_ref) {
        if (const auto found = flags.find(member); is_ref && found != flags.end()) {
            const auto index = static_cast<std::size_t>(found->second);
            made.overrides[index] = true;
            if (stub.overrides[index].name->what == override_name::action::remove) {
                returning.push_back(member);
            }
            flags.erase(found->first);
        }
    };
    if (const object_id member = base.find(name.member); member != 0 && !flags.empty()) {
        const graph_node& node = base.graph[member];
        const found_place found = find_place(*node.type, node.record.bytes, name.steps);
        if (name.steps.empty() || found.type != nullptr) {
            for_each_handle(name.steps.empty() ? node.record : node.record.part(found.bytes),
                            select);
        }
    }
    for (std::size_t index = 0; !flags.empty() && index < stub.overrides.size(); ++index) {
        if (made.overrides[index]) {
            graph.trace_owned(stub.overrides[index].saved.value, [&](object_id node) {
                const std::string_view local = stub.ids.local_of(graph[node].id);
                const object_id member = local.empty() ? 0 : base.find(local);
                select(member, true);
                return member == 0 && node != stub.root;
            });
        }
    }
    while (!returning.empty()) {
        const object_id next = returning.back();
        returning.pop_back();
        for_each_handle(base.graph[next].record, select);
    }
}

selection selection::of(const stub_graph& graph, const instance_stub& stub,
                        const override_name& name) {
    using action = override_name::action;
    const bool is_all = name.member.empty() && name.steps.empty();
    const auto is_of_signal = [&](std::string_view signal_name) {
        return name.steps.empty() || (name.steps.size() == 1 && name.steps[0].text == signal_name);
    };
    selection made;
    for (const override_value& each : stub.overrides) {
        const override_name& own = *each.name;
        bool is_there = is_all || own.member == name.member;
        if (own.what == action::unwire) {
            const std::string_view wire = own.arguments[0];
            is_there = is_there && is_of_signal(wire.substr(0, wire.find(',')));
        } else if (own.steps.empty()) {
            is_there = is_all || (is_there && name.steps.empty() && own.what == action::remove);
        }
        made.overrides.push_back(is_there && lie_on_one_path(own.steps, name.steps) &&
                                 (!each.is_from_hook || is_own_override(stub, each)));
    }
    for (const added_wire& each : stub.wires) {
        const object_id sender = graph.resolve(each.sender);
        const bool is_own = name.member.empty()
                                ? sender == stub.root
                                : stub.ids.local_of(graph[sender].id) == name.member;
        made.wires.push_back((is_all || is_own) && !each.is_from_hook &&
                             is_of_signal(each.wire.head->sender.name));
    }
    if (!is_all) {
        select_objects(graph, stub, name, made);
    }
    return made;
}

bool selection::empty() const noexcept {
    bool has_any = false;
    for (const vector<bool>* const list : {&overrides, &wires}) {
        for (const bool each : *list) {
            has_any = has_any || each;
        }
    }
    return !has_any;
}

void selection::erase_from(instance_stub& stub, bool keeps_them) const {
    const bool* next = overrides.begin();
    erase_if(stub.overrides, [&](const override_value&) { return *next++ != keeps_them; });
    next = wires.begin();
    erase_if(stub.wires, [&](const added_wire&) { return *next++ != keeps_them; });
}

/// Appends the steps of a cursor's path.
inline void add_steps(std::string_view path, vector<place_step>& steps) {
    path_steps in{path};
    for (const path_step* next = nullptr;
         !path.empty() && !in.at_end() && (next = in.next()) != nullptr;) {
        steps.push_back({next->is_subscript ? place_step::kind::subscript : place_step::kind::field,
                         next->unescaped()});
    }
}

result<void> opened_instance::find(const prefab_place& place) {
    ref<any_object> owner{&place.target};
    const cursor start =
        keel::inspect(place.types, place.target, {.context = place.options.context});
    if (const cursor found = place.path.empty() ? cursor{} : start.at_path(place.path)) {
        owner = found.owner();
        add_steps(found.path(), name.steps);
    } else if (!place.path.empty()) {
        // It may be a key that the instance has erased, or the name of an orphan.
        path_status = found.status();
        const std::size_t last = place.path.ends_with(']') ? place.path.rfind('[') : 0;
        if (const cursor whole = last != 0 ? start.at_path(place.path.substr(0, last)) : cursor{}) {
            owner = whole.owner();
            add_steps(concatenate({whole.path(), place.path.substr(last)}), name.steps);
        } else if (result<override_name> given = parse_override_name(place.path)) {
            name = std::move(*given);
        } else {
            return path_status;
        }
    }
    result<void> status = find_owner(place, *owner);
    is_added = status && !living && owner.get() != &place.target;
    return status;
}

result<void> opened_instance::find_owner(const prefab_place& place, any_object& target) {
    instance_registry* const registry = instance_registry::find();
    const object_ptr own{&target};
    const bool is_root = instance_of(target) != nullptr;
    for (const object_ptr& each : is_root               ? vector<object_ptr>{own}
                                  : registry != nullptr ? registry->find_possible_owners(target)
                                                        : vector<object_ptr>{}) {
        if (instance_of(*each.get()) == nullptr) {
            continue;
        }
        library = prefab_library::of(*instance_of(*each.get()));
        options = library != nullptr ? library->options_with(place.options.context)
                                     : load_options{.context = place.options.context};
        options.limits = place.options.limits;
        living = make_box<living_instances>(place.types, options);
        // One that the instance no longer owns counts only if it has been seen inside it.
        vector<object_ptr> moved_out;
        for (const object_ptr& member :
             is_root ? vector<object_ptr>{} : registry->members_of(*each.get())) {
            if (member.get() == &target) {
                moved_out.push_back(own);
            }
        }
        if (result<void> opened = living->open({each}, moved_out); !opened) {
            return opened;
        }
        root = each;
        const object_id node = is_root ? 0 : living->node_of(target);
        for (const inner_node& member : stub().members) {
            if (member.node == node) {
                name.member = member.local;
                return {};
            }
        }
        if (is_root) {
            return {};
        }
    }
    living.reset();
    root = {};
    return {};
}

result<void> opened_instance::open(const prefab_place& place) {
    if (result<void> found = find(place); !found) {
        return found;
    }
    if (!living) {
        return path_status
                   ? make_error(errc::bad_value,
                                {"the ", is_added ? "path leads to an object that" : "object",
                                 " has not come from a prefab"})
                   : path_status.error();
    }
    return !path_status && selected().empty() ? path_status : result<void>{};
}

} // namespace keel::inline KEEL_ABI::detail
