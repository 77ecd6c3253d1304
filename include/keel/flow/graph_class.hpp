#pragma once

// The declaration of `flow::graph`. Include graph.hpp, which adds the bodies of its functions. The
// two are separate because the internal classes that those bodies use need this declaration.

#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/core/names.hpp>
#include <keel/core/result.hpp>
#include <keel/flow/firing.hpp>
#include <keel/flow/graph_size.hpp>
#include <keel/flow/saved_run.hpp>
#include <keel/flow/saved_value.hpp>
#include <keel/object/cast.hpp>
#include <keel/object/make.hpp>
#include <keel/object/object.hpp>
#include <keel/object/ref.hpp>
#include <keel/reflect/entries.hpp>
#include <keel/signal/connection.hpp>
#include <keel/signal/signal.hpp>
#include <keel/value/value.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

struct graph_state;

/// A signal or a slot of a node, by their names.
struct port_name {
    std::string_view node;
    std::string_view member;
};

} // namespace detail

namespace flow {

class host;

/// Where an editor shows a node.
struct position {
    /// The horizontal coordinate on the editor's canvas.
    float x = 0;
    /// The vertical coordinate on the editor's canvas.
    float y = 0;

    template <std::same_as<position> Self>
    friend constexpr auto describe(tag<Self>) {
        return keel::members(keel::member<&Self::x>(), keel::member<&Self::y>());
    }
};

/// Owns named nodes that are joined by wires, and runs them on a game clock. It is saved and loaded
/// like any object, even while it is running. It belongs to one thread.
///
///     const keel::ref<keel::flow::graph> logic = keel::make<keel::flow::graph>();
///     logic->add<keel::flow::start>("begin");
///     logic->add<keel::flow::delay>("wait", 1.5);
///     logic->wire(types, "begin", "out", "wait", "in").value();
///     logic->start(host).value();
///     logic->update(1.0 / 60).value();
class graph : public object<graph> {
public:
    /// The nodes by name. In a graph that was loaded from a file, a handle may be empty.
    using node_map = std::map<std::string, ref<any_object>, std::less<>>;

    /// A graph with no nodes, which is not running.
    KEEL_API graph();
    graph(const graph&) = delete;
    graph& operator=(const graph&) = delete;

    /// Where an editor shows each node, by its name. The graph only saves them.
    std::map<std::string, position, std::less<>> positions;

    /// Adds an object as a node. The name must be new, must not be empty, and must have no `/`. If
    /// the graph is running and the node is a subgraph, that is validated first.
    KEEL_API result<void> add(std::string name, ref<any_object> member);

    /// Makes a Node from `arguments` and adds it. If that fails, it calls the assertion handler.
    template <class Node, class... Arguments>
    Node& add(std::string name, Arguments&&... arguments) {
        const ref<Node> made = keel::make<Node>(std::forward<Arguments>(arguments)...);
        add(std::move(name), ref<any_object>{made}).value();
        return *made;
    }

    /// Removes a node with its wires, timers, queued calls and coroutines. Returns false if no node
    /// has that name.
    KEEL_API bool remove(std::string_view name);

    /// This graph's own nodes, without those inside its subgraphs.
    [[nodiscard]] const node_map& nodes() const noexcept { return nodes_; }

    /// The node at `path` if it is a Node, or else null. `hero/cast` is the node `cast` in the
    /// subgraph `hero`.
    template <class Node = any_object>
    [[nodiscard]] Node* find(std::string_view path) const {
        return keel::cast<Node>(find_any(path));
    }

    /// Does what `keel::wire` does, for nodes that are given by name. The ports of a subgraph are
    /// its inputs, outputs and parameters.
    template <class... Constants>
    result<connection> wire(const catalog& types, std::string_view from,
                            std::string_view signal_name, std::string_view to,
                            std::string_view slot_name, Constants&&... constants) {
        const std::array<value, sizeof...(Constants)> given{
            value(std::forward<Constants>(constants))...};
        return wire_ports(types, {from, signal_name}, {to, slot_name}, given.data(), given.size());
    }

    /// Validates the graph, gives each subgraph its own copy of its source, and starts the nodes. A
    /// graph that was saved while it ran resumes instead. If validation fails, the error lists
    /// every problem and nothing has run. A broken rule does not stop a graph from resuming: it
    /// goes to the wire error handler.
    KEEL_API result<void> start(const host& services);

    /// A mistake: a temporary host would be destroyed at once, with its scripts and its log.
    result<void> start(const host&& services) = delete;

    /// Moves the clock forward, and runs each event that becomes due, in order and at its own time.
    /// If nodes or wires report errors, the step is still completed, and the first is returned.
    KEEL_API result<void> update(double seconds);

    /// Queues a call of a node's slot, or a firing of its signal, for the next update. The call is
    /// saved with the graph. Arguments that do not fit the slot are refused here.
    template <class... Arguments>
    result<void> post(std::string_view path, std::string_view slot_name, Arguments&&... arguments) {
        static_assert(!(detail::names_view(detail::type_name<detail::owning<Arguments>>) || ...),
                      "keel: a view would dangle while it waits in a graph; give a container or a "
                      "keel::shared_array");
        std::array<value, sizeof...(Arguments)> given{value(std::forward<Arguments>(arguments))...};
        return post_call({path, slot_name}, given.data(), given.size());
    }

    /// While the graph is paused, `update` does nothing. A pause during an update ends that step.
    void pause(bool is_paused = true) noexcept { is_paused_ = is_paused; }
    /// Lets `update` run the graph again after a `pause`.
    void unpause() noexcept { pause(false); }
    /// Whether `pause` is in effect, so that `update` does nothing.
    [[nodiscard]] bool paused() const noexcept { return is_paused_; }

    /// Whether it has been started, by itself or as a subgraph, and has not stopped since.
    [[nodiscard]] KEEL_API bool running() const noexcept;

    /// The game time, in seconds since the graph first started.
    [[nodiscard]] KEEL_API double now() const noexcept;

    /// Whether no timer and no queued call is waiting.
    [[nodiscard]] KEEL_API bool idle() const noexcept;

    /// Calls `hook(const firing&)` whenever a described signal of a node fires, before any of that
    /// signal's slots. It includes the nodes in subgraphs.
    template <class Hook>
    connection trace(Hook hook) {
        return enable_tracing().connect(
            [hook = std::move(hook)](const firing& fired) mutable { hook(fired); });
    }

    /// A file may say that a graph contains itself. The node through which it does is replaced, so
    /// that the graph can be freed. It cannot be started or saved until that node is removed.
    inline void on_loaded() override;

    /// Lets a running graph follow a `restore`, a patch or an undo.
    inline void on_changed(std::string_view field) override;

    friend detail::graph_state& keel_graph_state(const graph& target) noexcept {
        return *target.state_.pointer;
    }

    template <std::same_as<graph> Self>
    friend constexpr auto describe(tag<Self>) {
        return keel::members(keel::named("flow.graph"),
                             keel::member<&Self::nodes_>("By name").with(detail::graph_limits{}),
                             keel::member<&Self::positions>("Where an editor shows them"),
                             keel::member<&Self::is_paused_>(),
                             keel::property<&Self::template saved_run<detail::flow_state>,
                                            &Self::template set_saved_run<detail::flow_state>>(
                                 "run", "Its clock and its events, once it has started"),
                             rest_transient);
    }

private:
    /// Owns the internal state. Its destructor first stops the graph and destroys the nodes, whose
    /// own destructors may still use the graph. `~graph` does not do that itself, because it is
    /// virtual and so has to be inline; see types.hpp.
    struct state_owner {
        detail::graph_state* pointer;

        KEEL_API ~state_owner();
    };

    [[nodiscard]] KEEL_API any_object* find_any(std::string_view path) const;
    KEEL_API result<connection> wire_ports(const catalog& classes, detail::port_name from,
                                           detail::port_name to, const value* constants,
                                           std::size_t count);
    /// Moves from the arguments.
    KEEL_API result<void> post_call(detail::port_name to, value* arguments, std::size_t count);
    KEEL_API signal<const firing&>& enable_tracing();
    KEEL_API void cut_self_references();
    KEEL_API void follow_change(std::string_view field) const;

    // The property `run`, which is empty for a graph that has never started. State is always
    // `flow_state`; as templates, these two are compiled only for a catalog that has the graph.
    template <class State>
    [[nodiscard]] result<std::optional<State>> saved_run() const {
        std::optional<State> run{std::in_place};
        const result<bool> has_run = copy_run(*run);
        if (!has_run) {
            return has_run.error();
        }
        if (!*has_run) {
            run.reset();
        }
        return run;
    }

    template <class State>
    result<void> set_saved_run(std::optional<State> run) {
        return load_run(run ? &*run : nullptr);
    }

    [[nodiscard]] KEEL_API result<bool> copy_run(detail::flow_state& into) const;
    KEEL_API result<void> load_run(detail::flow_state* run);

    node_map nodes_;
    bool is_paused_ = false;
    /// It must be the last member, so that it is destroyed first.
    state_owner state_;
};

} // namespace flow
} // namespace keel::inline KEEL_ABI
