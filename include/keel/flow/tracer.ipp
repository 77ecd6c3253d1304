#pragma once

#include <keel/flow/tracer.hpp>

#include <keel/catalog/class_info.hpp>
#include <keel/flow/game_time.hpp>
#include <keel/signal/connection.hpp>
#include <keel/wire/listener.hpp>
#include <keel/wire/port.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The callable of the listener that is the first slot of a traced signal.
struct traced_signal {
    /// Has the node and the signal to report.
    flow::firing names;
    const signal_tracer* tracer;

    static void report(listener_node& node, argument_list arguments) {
        const traced_signal& self = listener_with<traced_signal>::of(node);
        flow::firing fired = self.names;
        for (const parameter& each : node.source->parameters) {
            const result<value> argument = copy_of({&each.type(), *arguments++});
            fired.arguments.push_back(argument ? *argument : value{});
        }
        if (self.tracer->schedule != nullptr) {
            fired.time = to_seconds(self.tracer->schedule->now());
        }
        self.tracer->fired(fired);
    }
};

void signal_tracer::listen_to(any_object& sender, const std::string& path,
                              const std::string& signal_name) {
    const class_info* const info =
        is_enabled ? schedule->host().types().find(type_of(sender)) : nullptr;
    if (info == nullptr || listeners_.find(&sender) != nullptr) {
        return;
    }
    vector<scoped_connection>& listeners = listeners_[&sender];
    for (const class_layer* const layer : keel_layers(*info)) {
        for (const port* const each : layer->ports) {
            if (each->is_signal()) {
                flow::firing names{
                    0, path, signal_name.empty() ? std::string{each->notes.name} : signal_name};
                slot_list& list = keel_slot_list(each->locate(sender));
                slot_node& node = make_listener(sender, *each, &traced_signal::report,
                                                traced_signal{std::move(names), this});
                list.prepend(node);
                listeners.push_back(scoped_connection{connection{node}});
            }
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
