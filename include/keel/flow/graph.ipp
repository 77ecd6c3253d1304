#pragma once

#include <keel/flow/graph.hpp>

#include <keel/core/box.hpp>
#include <keel/core/error.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/text.hpp>
#include <keel/flow/errors.hpp>
#include <keel/flow/game_time.hpp>
#include <keel/flow/graph_size.hpp>
#include <keel/flow/graph_state.hpp>
#include <keel/flow/host.hpp>
#include <keel/flow/instances.hpp>
#include <keel/flow/node.hpp>
#include <keel/flow/ownership_cycles.hpp>
#include <keel/flow/patching.hpp>
#include <keel/flow/persistence.hpp>
#include <keel/flow/ports.hpp>
#include <keel/flow/runner.hpp>
#include <keel/flow/subgraph.hpp>
#include <keel/flow/validator.hpp>
#include <keel/wire/error_trap.hpp>
#include <keel/wire/listing.hpp>

#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Fails unless `member` may join the graph under that name.
inline result<void> check_can_add(const graph_state& state, const std::string& name,
                                  any_object* member) {
    if (result<void> named = validate_node_name(name); !named) {
        return named;
    }
    if (member == nullptr || is<flow::graph>(member)) {
        return make_error(
            errc::wrong_type,
            {"a node is an object that is no graph; for a graph, add a flow::subgraph"});
    }
    if (state.nodes.find(name) != state.nodes.end()) {
        return make_error(errc::name_clash, {"the graph has a node of this name already"});
    }
    const graph_runner* const runner = state.active_runner();
    if (is_on_timeline(member) || (runner != nullptr && runner->has(*member))) {
        return make_error(errc::name_clash, {"this object is a node of a running graph"});
    }
    return {};
}

/// Makes a graph that was loaded start `member` when it resumes.
inline void start_on_resume(flow_state& loaded, const ref<any_object>& member) {
    loaded.events.push_back({loaded.time, event_kind::start, member});
}

inline void disconnect_wires(const std::vector<wire_info>& wires) {
    for (const wire_info& each : wires) {
        each.link.disconnect();
    }
}

/// Why `update` cannot make a step of this length.
KEEL_COLD inline error update_error(const graph_state& state, double seconds) {
    if (state.runner == nullptr) {
        return state.is_running()
                   ? make_error(errc::bad_value, {"a subgraph runs on the clock of the graph "
                                                  "around it; update that"})
                   : not_running();
    }
    if (state.runner->schedule.is_busy()) {
        return make_error(errc::bad_value, {"update was called by one of the graph's own nodes"});
    }
    return to_ticks(seconds) == invalid_time
               ? bad_time(seconds)
               : make_error(errc::limit_exceeded, {"game time ends after 207 years"});
}

} // namespace keel::inline KEEL_ABI::detail

namespace keel::inline KEEL_ABI::flow {

graph::graph() : state_{new detail::graph_state{nodes_}} {}

graph::state_owner::~state_owner() {
    // The destructors of coroutines and nodes may use the graph. So it is marked as stopped before
    // the runner is destroyed, and each node is destroyed after it has left the map.
    delete detail::exchange(pointer->runner, nullptr);
    node_map& nodes = pointer->nodes;
    while (!nodes.empty()) {
        const ref<any_object> destroyed_last = std::move(nodes.begin()->second);
        nodes.erase(nodes.begin());
    }
    delete pointer;
}

result<void> graph::add(std::string name, ref<any_object> member) {
    detail::graph_state& state = *state_.pointer;
    const std::string path = detail::concatenate({state.prefix, name});
    if (const result<void> allowed = detail::check_can_add(state, name, member.get()); !allowed) {
        return detail::about_node(path, allowed.error());
    }
    detail::graph_runner* const runner = state.active_runner();
    if (auto* const added = cast<subgraph>(member.get()); added != nullptr && runner != nullptr) {
        if (result<void> ready =
                detail::prepare_new_subgraph(*this, *added, path, runner->schedule.host());
            !ready) {
            return ready;
        }
    }
    const auto& [key, added] = *nodes_.insert({std::move(name), std::move(member)}).first;
    if (runner != nullptr) {
        runner->attach(*added, path);
        runner->relink_pins(*this, key);
        runner->start_later(*added);
        return {};
    }
    // There is no host yet, and so no catalog. Without one, only a `ref` to the graph itself can be
    // recognised as a cycle. `start` finds the others.
    detail::for_each_saved_value(*added, [this](saved_value& each) {
        if (each.get().has_value() && !detail::is_scalar(keel_view(each.get()).type->code)) {
            detail::cycle_breaker{*this}.weaken(each, nullptr, catalog{});
        }
    });
    if (state.loaded) {
        detail::start_on_resume(*state.loaded, added);
    }
    return {};
}

bool graph::remove(std::string_view name) {
    const auto found = nodes_.find(name);
    if (found == nodes_.end()) {
        return false;
    }
    // A coroutine that is cancelled below may hold the last other handle to the graph.
    const ref<any_object> keep_alive = state_.pointer->outermost.lock();
    const std::string key = found->first; // `name` may refer to the key that is erased.
    const ref<any_object> member = std::move(found->second);
    nodes_.erase(found);
    if (const auto shown = positions.find(key); shown != positions.end()) {
        positions.erase(shown);
    }
    if (!member) {
        return true;
    }
    for (const ref<any_object>& end : detail::with_pins(*member)) {
        detail::disconnect_wires(wires_from(std::as_const(*end)));
        detail::disconnect_wires(wires_to(std::as_const(*end)));
    }
    if (detail::graph_runner* const runner = state_.pointer->active_runner()) {
        runner->relink_pins(*this, key);
        runner->detach(*member);
    } else if (node* const timed = cast<node>(member.get())) {
        timed->cancel_tasks();
    }
    return true;
}

result<void> graph::start(const host& services) {
    detail::graph_state& state = *state_.pointer;
    if (state.is_running()) {
        return detail::make_error(errc::bad_value, {"the graph is running already"});
    }
    const detail::object_ptr keep_alive{this}; // A node may release the last other handle.
    detail::graph_validator validator{services};
    validator.validate(*this);
    if (result<void> valid = validator.summary(); !valid) {
        return valid;
    }
    detail::node_list instantiated;
    result<void> made = detail::make_instances(*this, validator.sources, &instantiated);
    if (state.loaded) {
        // In a saved run, a subgraph with no instance was added by an editor and has never started.
        for (const ref<any_object>& each : instantiated) {
            detail::start_on_resume(*state.loaded, each);
        }
    }
    if (!made) {
        return made;
    }
    instantiated.clear();
    state.runner = new detail::graph_runner{*this, services, state.loaded ? state.loaded->time : 0};
    state.runner->attach_all(*this, "");
    if (!state.loaded) {
        return state.runner->start();
    }
    const detail::box<detail::flow_state> loaded = std::move(state.loaded);
    state.runner->replace_events(*loaded);
    state.runner->drop_loose_events();
    for (const error& each : validator.problems) {
        detail::wire_error_trap::report(each);
    }
    return {};
}

result<void> graph::update(double seconds) {
    detail::graph_runner* const runner = state_.pointer->runner;
    const detail::ticks step = detail::to_ticks(seconds);
    if (runner == nullptr || runner->schedule.is_busy() || step == detail::invalid_time ||
        runner->schedule.now() + step >= detail::end_of_time) {
        return detail::update_error(*state_.pointer, seconds);
    }
    const detail::ticks end = runner->schedule.now() + step;
    if (runner->schedule.has_due(end)) {
        return runner->run_until(end);
    }
    if (!is_paused_) {
        runner->schedule.advance_to(end);
    }
    return {};
}

double graph::now() const noexcept {
    const detail::graph_state& state = *state_.pointer;
    if (const detail::graph_runner* const runner = state.active_runner()) {
        return detail::to_seconds(runner->schedule.now());
    }
    return state.loaded ? detail::to_seconds(state.loaded->time) : 0;
}

bool graph::running() const noexcept {
    return state_.pointer->is_running();
}

bool graph::idle() const noexcept {
    const detail::graph_state& state = *state_.pointer;
    if (const detail::graph_runner* const runner = state.active_runner()) {
        return runner->schedule.pending().empty();
    }
    return !state.loaded || state.loaded->events.empty();
}

any_object* graph::find_any(std::string_view path) const {
    return detail::find_node(*this, path);
}

result<connection> graph::wire_ports(const catalog& classes, detail::port_name from,
                                     detail::port_name to, const value* constants,
                                     std::size_t count) {
    return detail::wire_nodes(*this, classes, from, to, {constants, count});
}

result<void> graph::post_call(detail::port_name to, value* arguments, std::size_t count) {
    compound all;
    for (std::size_t index = 0; index < count; ++index) {
        all.push_back(std::move(arguments[index]));
    }
    return detail::post_to_node(*this, to, std::move(all));
}

signal<const firing&>& graph::enable_tracing() {
    // Only the outermost graph has the hooks.
    const ref<any_object> outermost = state_.pointer->outermost.lock();
    graph& traced = outermost ? static_cast<graph&>(*outermost) : *this;
    detail::graph_state& state = *traced.state_.pointer;
    if (!state.tracer.is_enabled) {
        state.tracer.is_enabled = true;
        if (state.runner != nullptr) {
            state.runner->attach_all(traced, "");
        }
    }
    return state.tracer.fired;
}

void graph::cut_self_references() {
    detail::cut_self_references(*state_.pointer);
}

void graph::follow_change(std::string_view field) const {
    detail::follow_change(*state_.pointer, field);
}

result<bool> graph::copy_run(detail::flow_state& into) const {
    return detail::copy_run(*state_.pointer, into);
}

result<void> graph::load_run(detail::flow_state* run) {
    detail::graph_state& state = *state_.pointer;
    if (const result<void> checked = run != nullptr ? detail::check_times(*run) : result<void>{};
        !checked) {
        return checked.error();
    }
    if (state.is_running()) {
        return detail::replace_run(state, run);
    }
    state.loaded.reset(run != nullptr ? new detail::flow_state{std::move(*run)} : nullptr);
    return {};
}

} // namespace keel::inline KEEL_ABI::flow
