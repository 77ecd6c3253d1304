#pragma once

#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/flow/errors.hpp>
#include <keel/flow/game_time.hpp>
#include <keel/flow/saved_value.hpp>
#include <keel/flow/timeline.hpp>
#include <keel/object/lifetime.hpp>
#include <keel/object/weak.hpp>
#include <keel/signal/connection.hpp>
#include <keel/signal/signal.hpp>
#include <keel/value/value.hpp>

#include <coroutine>
#include <cstddef>
#include <exception>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI {
namespace flow {

class task;

/// In a task: `co_await keel::flow::after(1.5)` goes on that many seconds later, in game time.
struct [[nodiscard]] after {
    explicit constexpr after(double wait) noexcept : seconds(wait) {}

    double seconds;
};

} // namespace flow

namespace detail {

class task_promise;

using task_frame = std::coroutine_handle<task_promise>;

/// A task that has been started, with the tasks that it awaits.
class running_task : public counted<running_task> {
public:
    running_task(any_object& node, seat& place) noexcept : owner(node), home(place) {}

    /// Cancels its task when it is destroyed, unless that has been `released`. As part of a slot,
    /// it ends a task whose owner or whose signal has gone.
    class hold {
    public:
        explicit hold(running_task& held) noexcept : task_(&held) {}
        hold(hold&&) noexcept = default;

        ~hold() {
            if (task_.get() != nullptr) {
                task_.get()->cancel();
            }
        }

        counted_ptr<running_task> release() noexcept { return std::move(task_); }

    private:
        counted_ptr<running_task> task_;
    };

    any_object& owner;
    seat& home;
    task_frame outermost;
    /// The coroutines that are being awaited, outermost first. Each lies in its `task_wait`.
    std::vector<task_frame*> awaited;
    /// What runs when the current coroutine suspends. They do not call one another, since without
    /// optimisation each such call would stay on the stack.
    task_frame next;
    connection lifeline;
    /// On its way out, from a coroutine to the one that awaits it.
    std::exception_ptr thrown;

    [[nodiscard]] bool is_cancelled() const noexcept { return is_cancelled_; }

    /// The coroutine may drop the last handle to its owner, and so the owner is held meanwhile.
    void resume(task_frame waiting) {
        const counted_ptr<running_task> self{this};
        const object_ptr kept{&owner};
        is_running_ = true;
        for (next = waiting; next && !is_cancelled_ && has_its_objects(next);) {
            std::exchange(next, nullptr).resume();
        }
        is_running_ = false;
        if (is_cancelled_ || outermost.done()) {
            cancel();
        }
        pass_on_exception();
    }

    /// One that is running goes on as far as its next `co_await`.
    void cancel() noexcept {
        const counted_ptr<running_task> self{this};
        is_cancelled_ = true;
        if (!is_running_ && outermost) {
            // Innermost first, and in a loop, since they may nest to any depth.
            const task_frame last = std::exchange(outermost, nullptr);
            while (!awaited.empty()) {
                task_frame& inner = *awaited.back();
                awaited.pop_back();
                std::exchange(inner, nullptr).destroy();
            }
            last.destroy();
            std::exchange(lifeline, {}).disconnect();
        }
    }

    void pass_on_exception() {
        if (thrown) {
            std::rethrow_exception(std::exchange(thrown, nullptr));
        }
    }

private:
    /// Cancels the task, with an error, if an object that the coroutine refers to has ended.
    bool has_its_objects(task_frame frame);

    bool is_running_ = false;
    bool is_cancelled_ = false;
};

class time_wait final : public std::suspend_always, sleeper {
public:
    time_wait(running_task& waiter, double seconds) noexcept : task_(waiter), seconds_(seconds) {}
    time_wait(const time_wait&) = delete;
    time_wait& operator=(const time_wait&) = delete;

    ~time_wait() {
        if (line != nullptr) {
            line->remove(when_);
        }
    }

    /// A task that cannot wait is cancelled.
    void await_suspend(task_frame waiting) {
        timeline* const home = task_.home.line;
        const result<ticks> wait = home != nullptr ? to_ticks(seconds_) : not_running();
        if (!wait && !task_.is_cancelled()) {
            report_for_node(task_.home.path, wait.error());
        }
        timeline::entry* const entry = wait ? home->add_after(*wait, {}, task_.home.path) : nullptr;
        if (entry == nullptr) {
            task_.cancel();
            return;
        }
        entry->coroutine = this;
        line = home;
        when_ = entry->when;
        waiting_ = waiting;
    }

private:
    void wake() override { task_.resume(waiting_); }

    running_task& task_;
    double seconds_;
    moment when_;
    task_frame waiting_;
};

template <class... Arguments>
class signal_wait : public std::suspend_always {
public:
    signal_wait(running_task& waiter, signal<Arguments...>& source) noexcept
        : task_(waiter), source_(source) {}

    void await_suspend(task_frame waiting) {
        auto wake = [this, waiting,
                     held = running_task::hold{task_}](passed<Arguments>... fired) mutable {
            fired_.emplace(detail::to_owning(fired)...);
            held.release().get()->resume(waiting);
        };
        link_ = source_.connect(task_.owner, std::move(wake)).once();
    }

    auto await_resume() {
        if constexpr (sizeof...(Arguments) == 1) {
            return std::get<0>(std::move(*fired_));
        } else if constexpr (sizeof...(Arguments) > 1) {
            return std::move(*fired_);
        }
    }

private:
    running_task& task_;
    signal<Arguments...>& source_;
    std::optional<std::tuple<owning<Arguments>...>> fired_;
    scoped_connection link_;
};

/// It owns the awaited coroutine, unless the task has been cancelled and has ended that already.
class task_wait : public std::suspend_always {
public:
    task_wait(running_task& waiter, task_frame inner) noexcept : task_(waiter), inner_(inner) {}
    task_wait(const task_wait&) = delete;
    task_wait& operator=(const task_wait&) = delete;

    ~task_wait() {
        if (inner_) {
            inner_.destroy();
        }
    }

    void await_suspend(task_frame waiting);

    void await_resume() {
        task_.awaited.pop_back();
        task_.pass_on_exception();
    }

private:
    running_task& task_;
    task_frame inner_;
};

class task_promise {
public:
    /// It is given the coroutine's arguments, after `*this` if that is a member function.
    template <class... Arguments>
    explicit task_promise(Arguments&... arguments) {
        (watch(arguments), ...);
    }

    running_task* task = nullptr;
    task_frame caller;
    /// Those that it was given by reference or by pointer.
    std::vector<weak<const any_object>> objects;

    flow::task get_return_object() noexcept;
    std::suspend_always initial_suspend() noexcept { return {}; }
    void return_void() noexcept {}
    void unhandled_exception() noexcept { task->thrown = std::current_exception(); }

    std::suspend_always final_suspend() noexcept {
        task->next = caller;
        return {};
    }

    time_wait await_transform(flow::after wait) noexcept { return {*task, wait.seconds}; }

    /// A std::chrono::duration.
    template <class Duration, class Period = typename Duration::period>
    time_wait await_transform(Duration wait) noexcept {
        return {*task, static_cast<double>(wait.count()) * Period::num / Period::den};
    }

    template <class... Arguments>
    signal_wait<Arguments...> await_transform(signal<Arguments...>& source) noexcept {
        return {*task, source};
    }

    task_wait await_transform(flow::task&& inner) noexcept;

private:
    template <class Argument>
    void watch([[maybe_unused]] Argument& argument) {
        if constexpr (complete_keel_class<Argument>) {
            objects.emplace_back(root_of(__builtin_addressof(argument)));
        } else if constexpr (complete_keel_class<std::remove_pointer_t<Argument>>) {
            if (argument != nullptr) {
                watch(*argument);
            }
        }
    }
};

/// Whether a coroutine's parameter of this type could refer to a temporary of its caller's. The
/// first may be the class of a member function, or a lambda.
template <class Parameter>
constexpr bool could_dangle(bool is_first) noexcept {
    using plain = std::remove_cvref_t<Parameter>;
    constexpr bool binds_temporary =
        std::is_rvalue_reference_v<Parameter> ||
        (std::is_reference_v<Parameter> && std::is_const_v<std::remove_reference_t<Parameter>>);
    const bool may_be_self = is_first && std::is_class_v<plain> && !standard_type<plain> &&
                             !type_name<plain>.starts_with("keel::");
    return names_view(type_name<plain>) ||
           (binds_temporary && !complete_keel_class<plain> && !may_be_self);
}

} // namespace detail

namespace flow {

/// What a coroutine returns. It does nothing until a node is told to `run` it, or another task
/// awaits it. It may await `after(seconds)`, a `std::chrono::duration`, a signal or another task.
///
///     keel::flow::task Guard::patrol() {
///         co_await keel::flow::after(2);
///         const float angle = co_await door->opened;
///     }
class [[nodiscard]] task {
public:
    using promise_type = detail::task_promise;

    explicit task(std::coroutine_handle<promise_type> frame) noexcept : frame_(frame) {}
    task(task&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
    task& operator=(task&&) = delete;

    ~task() {
        if (frame_) {
            frame_.destroy();
        }
    }

    friend std::coroutine_handle<promise_type> keel_take_frame(task& source) {
        detail::expects(static_cast<bool>(source.frame_), "keel: this task has been run already");
        return std::exchange(source.frame_, nullptr);
    }

private:
    std::coroutine_handle<promise_type> frame_;
};

} // namespace flow

namespace detail {

inline flow::task task_promise::get_return_object() noexcept {
    return flow::task{task_frame::from_promise(*this)};
}

inline task_wait task_promise::await_transform(flow::task&& inner) noexcept {
    return {*task, keel_take_frame(inner)};
}

inline bool running_task::has_its_objects(task_frame frame) {
    for (const weak<const any_object>& each : frame.promise().objects) {
        if (each.expired() && !is_cancelled_) {
            is_cancelled_ = true;
            report_for_node(home.path,
                            {errc::bad_value,
                             "a task was cancelled, as an object that it took by reference or by "
                             "pointer has been destroyed; take a keel::ref or a keel::weak"});
        }
    }
    return !is_cancelled_;
}

inline void task_wait::await_suspend(task_frame waiting) {
    task_.awaited.push_back(&inner_);
    inner_.promise().task = &task_;
    inner_.promise().caller = waiting;
    task_.next = inner_;
}

/// Disconnecting what it gives cancels the task.
inline connection start_task(any_object& owner, seat& home, flow::task& work) {
    const auto started = counted_ptr<running_task>::adopt(new running_task{owner, home});
    running_task& state = *started.get();
    const task_frame frame = keel_take_frame(work);
    frame.promise().task = &state;
    state.outermost = frame;
    connection lifeline = home.tasks.connect(owner, [held = running_task::hold{state}] {});
    if (lifeline) { // or else the owner is being destroyed
        state.lifeline = lifeline;
        state.resume(frame);
    }
    return lifeline;
}

} // namespace detail

} // namespace keel::inline KEEL_ABI

/// Refuses the parameters that would outlast what they refer to.
template <class First, class... Others>
struct std::coroutine_traits<keel::flow::task, First, Others...> {
    static_assert(!keel::detail::could_dangle<First>(true) &&
                      !(keel::detail::could_dangle<Others>(false) || ...),
                  "keel: a task outlasts its call, so a const reference or a view would dangle; "
                  "take the parameter by value, or as a pointer if its target outlives the task");

    using promise_type = keel::detail::task_promise;
};
