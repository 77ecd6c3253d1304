#pragma once

#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/flow/saved_value.hpp>
#include <keel/flow/task.hpp>
#include <keel/flow/timer_registration.hpp>
#include <keel/object/object.hpp>
#include <keel/reflect/entries.hpp>
#include <keel/signal/connection.hpp>
#include <keel/value/value.hpp>

#include <concepts>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::flow {

class host;

/// The facet for a node that needs game time, runs coroutines, or checks itself before a run. Other
/// nodes do not need it: any described class can be a node. It adds no saved fields, because the
/// graph saves all timers.
///
///     class Walk : public keel::object<Walk, keel::flow::node> {
///     public:
///         void begin(double metres) { wake_after(metres / speed); }
///         void on_wake(const keel::value&) override { arrived(); }
///         ...
class node : public facet<node> {
public:
    node() = default;

    /// The copy is in no graph, and has no timers or coroutines.
    node(const node& other) noexcept : detail::keel_any_facet(other), facet(other) {}
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it assigns nothing
    node& operator=(const node&) noexcept { return *this; }
    ~node() override = default;

    /// Called when the graph starts, but not when it resumes after a load. For a node that joins a
    /// running graph, it is called in the next update.
    virtual void on_start() {}

    /// Called when a timer of `wake_after` is due, with the value that was given to it.
    virtual void on_wake(const value& /*data*/) {}

    /// Called before a run. Add an error for each thing that would make the node fail. An editor
    /// cannot make these checks, so prefer the rules of rules.hpp. Do not call this version.
    virtual void on_validate(const host& services, std::vector<error>& /*problems*/) const {
        note_default_check(services);
    }

    /// The game time in seconds. During `on_wake`, it is the time that the timer was set for.
    [[nodiscard]] KEEL_API double now() const noexcept;

    /// Sets a timer that will call `on_wake(data)`. A node may have any number of timers.
    KEEL_API void wake_after(double seconds, saved_value data = {});

    /// Cancels every timer that this node has set.
    void cancel_timers() noexcept { keel_registration_.cancel_timers(); }

    /// Runs a coroutine until it first has to wait. It is cancelled when this node is destroyed or
    /// leaves its graph, or when the returned connection is disconnected.
    KEEL_API connection run(task work);

    /// Runs the task that `function()` returns, and keeps the function until the task has ended.
    /// Give it a lambda that has captures: `run([this, speed]() -> flow::task { ... })`.
    template <detail::task_function Function>
    connection run(Function function) {
        return run(detail::call_and_keep(std::move(function)));
    }

    /// Cancels every coroutine that this node runs.
    void cancel_tasks() noexcept { keel_registration_.cancel_tasks(); }

    /// Reports an error under this node's name. The first error in an `update` becomes its result.
    KEEL_COLD KEEL_API void fail(error cause) const;

    friend detail::timer_registration& keel_registration(const node& target) noexcept {
        return target.keel_registration_;
    }

    template <std::same_as<node> Self>
    friend constexpr auto describe(tag<Self>) {
        return keel::members(keel::named("flow.node"), keel::member<&Self::keel_registration_>());
    }

private:
    KEEL_API static void note_default_check(const host& services) noexcept;

    mutable detail::timer_registration keel_registration_;
};

} // namespace keel::inline KEEL_ABI::flow

#if KEEL_INCLUDE_BODIES
#include <keel/flow/node.ipp>
#endif
