#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/flow/address_table.hpp>
#include <keel/flow/game_time.hpp>
#include <keel/flow/graph_class.hpp>
#include <keel/flow/graph_state.hpp>
#include <keel/flow/host.hpp>
#include <keel/flow/instances.hpp>
#include <keel/flow/node.hpp>
#include <keel/flow/saved_run.hpp>
#include <keel/flow/subgraph.hpp>
#include <keel/flow/timeline.hpp>
#include <keel/flow/tracer.hpp>
#include <keel/object/weak.hpp>
#include <keel/signal/connection.hpp>
#include <keel/signal/list_hook.hpp>
#include <keel/wire/error_trap.hpp>

#include <span>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The arguments of a queued call, from its value. That is a compound of them. In a file that a
/// person wrote, it may also be the only argument.
KEEL_API std::span<const value> arguments_in(const value& data);

/// Runs an outermost graph and all the subgraphs inside it, once they have been validated. That
/// graph owns it, from `start` until its own end.
class graph_runner final : object_namer {
    /// What the runner keeps for each node and each pin, for as long as that is in the graph.
    struct member_state {
        weak<any_object> target;
        /// The heads of its lists of entries in the timeline: queued calls, and a late start.
        list_hook* calls = nullptr;
        list_hook* starts = nullptr;
        /// For a pin, its connection with the inner node. This is not a wire, so no wire in a file
        /// leads into an instance.
        scoped_connection link;
    };

    flow::graph& graph_;
    signal_tracer& tracer_;
    /// Its keys are those of `weak_key`. It is declared before the timeline, because it must be
    /// destroyed later: the timeline's entries are in its lists.
    address_table<member_state> members_;
    /// The list of the `timer_registration`s of all nodes.
    list_hook* registrations_ = nullptr;
    /// The graphs inside the subgraphs, by their `weak_key`.
    address_table<weak<any_object>> instances_;
    /// The head of the list of the timeline's entries whose nodes are not in the run.
    list_hook* loose_events_ = nullptr;
    /// Each node's path, for errors. It is filled on first use, and emptied when the nodes change.
    mutable address_table<std::string> paths_;

public:
    KEEL_API graph_runner(flow::graph& outermost, const flow::host& services, ticks now);
    graph_runner(const graph_runner&) = delete;
    graph_runner& operator=(const graph_runner&) = delete;
    KEEL_API ~graph_runner();

    timeline schedule;

    /// Whether the object is a node or a pin in this run.
    [[nodiscard]] KEEL_API bool has(const any_object& member) const noexcept;

    /// Calls `attach` for each node of `home`, whose paths begin with `prefix`.
    KEEL_API void attach_all(flow::graph& home, std::string prefix);

    /// Makes a node, and all that is inside it, part of the run. A second call adds only what is
    /// new: pins, and the tracer's listeners.
    KEEL_API void attach(any_object& member, const std::string& path);

    /// Undoes `attach`, and cancels the node's events and coroutines.
    KEEL_API void detach(any_object& member);

    /// Does the same for every node, pin and instance whose address is not in the set.
    KEEL_API void detach_all_but(const address_map& staying);

    /// Attaches the whole graph again, after a patch may have added, renamed or moved any node.
    KEEL_API void attach_anew();

    /// Connects the subgraph's pins of this name, if it has any, to the inner node of that name.
    KEEL_API void link_pins(flow::subgraph& use, const std::string& path, const std::string& name);

    /// Updates the pins when a node has joined or left `home`, in case that is an instance.
    KEEL_API void relink_pins(const flow::graph& home, const std::string& name);

    /// Queues the start of a node that has just joined.
    KEEL_API void start_later(any_object& member);

    /// Queues a call. `path` is for an error.
    KEEL_API void call_later(any_object& target, std::string_view slot, flow::saved_value arguments,
                             std::string_view path);

    /// Gives the timeline the time of a saved run, and moves its events there in place of its own.
    /// Those whose nodes are not in the run are *loose*, until `attach_anew` finds their nodes.
    KEEL_API void replace_events(flow_state& saved);

    [[nodiscard]] bool has_loose_events() const noexcept { return loose_events_ != nullptr; }
    void drop_loose_events() noexcept { schedule.remove_all(loose_events_); }

    /// Starts all nodes, and runs what is then due. Returns the first error that was reported.
    result<void> start() { return run_step(0, true); }

    /// Runs all that is due by `end`. Returns the first error that was reported.
    result<void> run_until(ticks end) { return run_step(end, false); }

private:
    /// The state of a node or a pin. If it is new, its conversions get the graph's services.
    KEEL_API member_state& state_of(any_object& member);

    /// Removes the state with this key, if there is one, with its queued calls and its late start.
    KEEL_API void remove_state(const void* key) noexcept;

    /// The list that an event belongs in: one of its node's, or that of the loose events.
    [[nodiscard]] KEEL_API list_hook*& list_for(const flow_event& event);

    /// Takes a graph inside a subgraph out of the run.
    KEEL_API void detach_instance(const flow::graph& inner);

    /// Takes the graph's services away from the object again.
    KEEL_API void clear_services(const any_object& member) const noexcept;

    KEEL_API result<void> run_step(ticks end, bool starts_nodes);
    KEEL_API void start_nodes(const node_list& members);
    KEEL_API void run_first_event();
    KEEL_API void deliver(any_object& target, const flow_event& event) const;

    /// Sets how many deliveries by wires the next event may cause.
    KEEL_API void renew_wire_budget() const noexcept;

    /// Pauses the graph because too many events are waiting. Dropping some would not help: events
    /// from outside the loop would be lost, and the loop would make more.
    KEEL_COLD KEEL_API void pause_for_overflow(const flow::node* latest);

    [[nodiscard]] KEEL_API std::string name_of(const any_object* target) const override;
    KEEL_API void list_paths(const flow::graph& home) const;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/flow/runner.ipp>
#endif
