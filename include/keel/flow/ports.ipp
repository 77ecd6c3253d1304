#pragma once

#include <keel/flow/ports.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/core/error.hpp>
#include <keel/core/nearest.hpp>
#include <keel/core/text.hpp>
#include <keel/flow/errors.hpp>
#include <keel/flow/graph_state.hpp>
#include <keel/flow/instances.hpp>
#include <keel/flow/routing_nodes.hpp>
#include <keel/flow/runner.hpp>
#include <keel/flow/saved_value.hpp>
#include <keel/flow/subgraph.hpp>
#include <keel/inspect/calls.hpp>
#include <keel/inspect/wiring.hpp>
#include <keel/object/make.hpp>
#include <keel/wire/port.hpp>

#include <string>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// One end of a wire, or the target of a call: the object and the member that a port's name leads
/// to. For a port of a subgraph, they are a pin and its `in` or `out`.
class port_end {
public:
    port_end(const flow::graph& home, port_name name, bool is_output) noexcept
        : home_(home), name_(name), is_output_(is_output) {}

    ref<any_object> object;
    std::string_view member;

    /// Sets `object` and `member`. If that takes a new pin, the subgraph does not get it yet.
    result<void> find() {
        any_object* const found = find_node(home_, name_.node);
        if (found == nullptr) {
            nearest_name nearest{name_.node};
            for (const auto& each : home_.nodes()) {
                nearest.offer(each.first);
            }
            return make_error(errc::unknown_name,
                              {"the graph has no node ", name_.node, nearest.hint()});
        }
        if (const flow::subgraph* const use = cast<flow::subgraph>(found)) {
            subgraph_ = found;
            return find_pin(*use);
        }
        object = found;
        member = name_.member;
        return {};
    }

    /// Gives the pin, if there is one, to its subgraph. Call it when nothing more can fail.
    void commit() const {
        flow::subgraph* const use = cast<flow::subgraph>(subgraph_.get());
        if (use == nullptr) {
            return;
        }
        const std::string key{name_.member};
        pin_map& pins = is_output_ ? use->outputs : use->inputs;
        pins.insert({key, nullptr}).first->second = cast<flow::proxy>(object.get());
        const graph_state& state = keel_graph_state(home_);
        if (graph_runner* const runner = state.active_runner()) {
            runner->link_pins(*use, concatenate({state.prefix, name_.node}), key);
        }
    }

private:
    result<void> find_pin(const flow::subgraph& use) {
        // Before the start, the inner graph may not be loaded. Validation checks the name then.
        if (use.instance && keel_graph_state(home_).active_runner() != nullptr) {
            const any_object* const inner = own_node(*use.instance, name_.member);
            if (!(is_output_ ? is_output_node(inner) : is_input_node(inner))) {
                return make_error(
                    errc::unknown_name,
                    {"the subgraph has no ", is_output_ ? "output " : "input ", name_.member});
            }
        }
        object = pin_named(is_output_ ? use.outputs : use.inputs, std::string{name_.member});
        if (!object) {
            object = make<flow::proxy>();
            keep_code_for(const_cast<flow::subgraph&>(use), this_module); // it will own the proxy
        }
        member = is_output_ ? "out" : "in";
        return {};
    }

    const flow::graph& home_;
    port_name name_;
    bool is_output_;
    /// Empty unless the node is a subgraph.
    ref<any_object> subgraph_;
};

/// Puts the arguments of a queued call in `kept`, and checks that in that form they fit the slot.
inline result<void> keep_arguments(const catalog& types, const port_end& target, compound given,
                                   flow::saved_value& kept) {
    const result<const class_info*> info = class_of(types, *target.object);
    if (!info) {
        return info.error();
    }
    const result<const port*> found = find_port(**info, target.member, member_kind::slot);
    if (!found) {
        return found.error();
    }
    port slot = **found;
    // The rules are those of a wire. A lone compound is spread over the parameters. Otherwise each
    // `value` parameter that has no argument gets an empty one.
    const bool is_spread = given.size() == 1 && given[0].is<compound>();
    while (!is_spread && given.size() < slot.parameters.size() &&
           slot.parameters[given.size()].type().code == type_code::dynamic) {
        given.push_back(value{});
    }
    // One struct or container may also stand for all the arguments.
    if (given.size() == 1 && slot.parameters.size() > 1 && !is_spread) {
        if (const result<value> parts = take_apart(keel_view(given[0]))) {
            given = *parts->get_if<compound>();
        }
    }
    kept = value{std::move(given)};
    // Try the call with a function that does nothing, to see whether the arguments convert.
    slot.invoke = [](any_object&, argument_list, bool) { return result<value>{nullptr}; };
    const result<value> fits = invoke_with(*target.object, slot, arguments_in(kept.get()));
    return fits ? check_can_wait(kept.get()) : fits.error();
}

result<connection> wire_nodes(const flow::graph& home, const catalog& types, port_name from,
                              port_name to, std::span<const value> constants) {
    port_end sender{home, from, true};
    port_end target{home, to, false};
    const result<void> has_sender = sender.find();
    const result<void> has_both = has_sender ? target.find() : has_sender;
    result<connection> made = has_both ? wire_by_name(types, *sender.object, sender.member,
                                                      *target.object, target.member, constants)
                                       : has_both.error();
    if (!made) {
        return about_node(
            concatenate({from.node, ".", from.member, " -> ", to.node, ".", to.member}),
            made.error());
    }
    sender.commit();
    target.commit();
    return made;
}

result<void> post_to_node(const flow::graph& home, port_name to, compound arguments) {
    graph_runner* const runner = keel_graph_state(home).active_runner();
    if (runner == nullptr) {
        return not_running();
    }
    port_end target{home, to, false};
    flow::saved_value kept;
    const result<void> found = target.find();
    const result<void> fits =
        found ? keep_arguments(runner->schedule.host().types(), target, std::move(arguments), kept)
              : found;
    if (!fits) {
        return about_node(concatenate({to.node, ".", to.member}), fits.error());
    }
    target.commit();
    runner->call_later(*target.object, target.member, std::move(kept), to.node);
    return {};
}

} // namespace keel::inline KEEL_ABI::detail
