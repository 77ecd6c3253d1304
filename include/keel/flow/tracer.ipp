#pragma once

#include <keel/flow/tracer.hpp>

#include <keel/catalog/class_info.hpp>
#include <keel/flow/game_time.hpp>
#include <keel/object/make.hpp>
#include <keel/object/object.hpp>
#include <keel/signal/connection.hpp>
#include <keel/wire/port.hpp>
#include <keel/wire/state.hpp>

#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The first slot of one described signal. It is called in the same way as the target of a wire,
/// which lets it read the arguments of any signal. But it is not listed as a wire, or saved.
class signal_listener : public object<signal_listener> {
public:
    /// `names` has the node and the signal to report.
    signal_listener(any_object& sender, const port& source, flow::firing names,
                    const signal_tracer& tracer)
        : slot_{{"trace"}, source.parameters, nullptr, &report}, names_(std::move(names)),
          tracer_(tracer) {
        vector<feed> feeds(source.parameters.size());
        for (std::size_t index = 0; index < feeds.size(); ++index) {
            feeds[index].argument = index;
        }
        slot_list& list = keel_slot_list(source.locate(sender));
        slot_node& node = wire_node::make(source.relay(),
                                          wire_ends{&sender, &source, this, &slot_,
                                                    &type_of(sender), &type_of<signal_listener>()},
                                          std::move(feeds));
        wire_node::of(node).node = &node;
        list.prepend(node);
        link_ = connection{node};
    }

private:
    static result<value> report(any_object& target, argument_list arguments,
                                bool /*wants_result*/) {
        const object_ptr keep_alive{&target}; // A hook may remove the node.
        const auto& self = static_cast<const signal_listener&>(target);
        flow::firing fired = self.names_;
        for (const parameter& each : self.slot_.parameters) {
            const result<value> argument = copy_of({&each.type(), *arguments++});
            fired.arguments.push_back(argument ? *argument : value{});
        }
        if (self.tracer_.schedule != nullptr) {
            fired.time = to_seconds(self.tracer_.schedule->now());
        }
        self.tracer_.fired(fired);
        return nullptr;
    }

    port slot_;
    flow::firing names_;
    const signal_tracer& tracer_;
    scoped_connection link_;
};

void signal_tracer::listen_to(any_object& sender, const std::string& path,
                              const std::string& signal_name) {
    const class_info* const info =
        is_enabled ? schedule->host().types().find(type_of(sender)) : nullptr;
    if (info == nullptr || listeners_.find(&sender) != nullptr) {
        return;
    }
    vector<ref<any_object>>& listeners = listeners_[&sender];
    for (const class_layer* const layer : keel_layers(*info)) {
        for (const port* const each : layer->ports) {
            if (each->is_signal()) {
                flow::firing names{
                    0, path, signal_name.empty() ? std::string{each->notes.name} : signal_name};
                listeners.push_back(make<signal_listener>(sender, *each, std::move(names), *this));
            }
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
