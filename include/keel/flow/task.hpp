#pragma once

// Coroutines that wait for game time, for signals and for each other.

#include <keel/core/assertion.hpp>
#include <keel/core/config.hpp>
#include <keel/core/names.hpp>
#include <keel/core/vector.hpp>
#include <keel/flow/saved_value.hpp>
#include <keel/object/cast.hpp>
#include <keel/object/tracking.hpp>
#include <keel/object/weak.hpp>
#include <keel/signal/connection.hpp>
#include <keel/signal/list_hook.hpp>
#include <keel/signal/signal.hpp>
#include <keel/value/value.hpp>

#include <coroutine>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

class running_task;
class task_promise;
class timeline;
struct timer_registration;

using task_frame = std::coroutine_handle<task_promise>;

} // namespace detail

namespace flow {

/// `co_await keel::flow::after(1.5)` makes a task wait for that many seconds of game time.
struct [[nodiscard]] after {
    /// Waits for `wait` seconds when it is awaited.
    explicit constexpr after(double wait) noexcept : seconds(wait) {}

    /// How long to wait, in game time.
    double seconds;
};

/// The return type of a coroutine. It does nothing until it is given to `node::run`, or another
/// task awaits it. It may await `after(seconds)`, a `std::chrono::duration`, a signal or a task.
///
///     keel::flow::task Guard::patrol() {
///         co_await keel::flow::after(2);
///         const float angle = co_await door->opened;
///     }
class [[nodiscard]] task {
public:
    /// Lets the compiler make a coroutine of a function that returns a task.
    using promise_type = detail::task_promise;

    explicit task(detail::task_frame frame) noexcept : frame_(frame) {}
    task(task&& other) noexcept : frame_(other.frame_) { other.frame_ = nullptr; }
    task& operator=(task&&) = delete;

    /// Destroys the coroutine, if it was never started.
    KEEL_API ~task();

    /// Hands the coroutine over to the caller.
    friend detail::task_frame keel_take_frame(task& source) {
        detail::expects(static_cast<bool>(source.frame_), "keel: this task has been run already");
        const detail::task_frame frame = source.frame_;
        source.frame_ = nullptr;
        return frame;
    }

private:
    detail::task_frame frame_;
};

} // namespace flow

namespace detail {

/// Runs `work` for the node `owner` until it first waits. Disconnecting the result cancels it.
KEEL_API connection start_task(any_object& owner, timer_registration& registration,
                               flow::task& work);

/// Continues a task that was waiting.
KEEL_API void resume_task(running_task& task);

/// The node that runs the task.
KEEL_API any_object& owner_of_task(running_task& task) noexcept;

/// Keeps a task's state alive, and cancels the task when it is destroyed. A slot captures one, so
/// that the task ends when the slot is disconnected.
class task_guard {
public:
    KEEL_API explicit task_guard(running_task& task) noexcept;
    task_guard(task_guard&& other) noexcept : task_(other.task_) { other.task_ = nullptr; }
    KEEL_API ~task_guard();

    /// Continues the task. After this, the guard does not cancel it.
    KEEL_API void resume();

private:
    running_task* task_;
};

/// Awaits an amount of game time.
class time_awaiter : public std::suspend_always {
public:
    time_awaiter(running_task& task, double seconds) noexcept : task_(task), seconds_(seconds) {}
    time_awaiter(const time_awaiter&) = delete;
    time_awaiter& operator=(const time_awaiter&) = delete;
    KEEL_API ~time_awaiter();

    /// Sets a timer. If it cannot, it reports why and cancels the task.
    KEEL_API void await_suspend(task_frame /*waiting*/);

private:
    running_task& task_;
    double seconds_;
    timeline* schedule_ = nullptr;
    /// A list of just this timer. It becomes null when the timer fires or the timeline ends.
    list_hook* timer_ = nullptr;
};

/// Awaits the next firing of a signal. It gives the argument, or a tuple if there are several.
template <class... Arguments>
class signal_awaiter : public std::suspend_always {
public:
    signal_awaiter(running_task& task, basic_signal<void, Arguments...>& source) noexcept
        : task_(task), source_(source) {}

    void await_suspend(task_frame /*waiting*/) {
        auto wake = [this, guard = task_guard{task_}](passed<Arguments>... fired) mutable {
            fired_.emplace(detail::to_owning(fired)...);
            guard.resume();
        };
        link_ = source_.connect(owner_of_task(task_), std::move(wake)).once();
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
    basic_signal<void, Arguments...>& source_;
    std::optional<std::tuple<owning<Arguments>...>> fired_;
    scoped_connection link_;
};

/// Awaits another coroutine, and owns it. Cancelling the task destroys that coroutine earlier.
class task_awaiter : public std::suspend_always {
public:
    task_awaiter(running_task& task, task_frame inner) noexcept : task_(task), inner_(inner) {}
    task_awaiter(const task_awaiter&) = delete;
    task_awaiter& operator=(const task_awaiter&) = delete;
    KEEL_API ~task_awaiter();

    KEEL_API void await_suspend(task_frame waiting);

    /// Throws any exception that left the inner coroutine.
    KEEL_API void await_resume();

private:
    running_task& task_;
    task_frame inner_;
};

/// The promise of a coroutine that returns a `flow::task`. It decides what may be awaited.
class task_promise {
public:
    /// The compiler passes the coroutine's arguments, and first `*this` for a member function.
    template <class... Arguments>
    explicit task_promise(Arguments&... arguments) {
        (watch(arguments), ...);
    }

    /// The task that this coroutine is part of. It is null until the coroutine is started.
    running_task* task = nullptr;
    /// The coroutine that awaits this one, if any.
    task_frame caller;
    /// The objects that were passed by reference or by pointer. If one is destroyed, the task is
    /// cancelled before it can use that object.
    vector<weak<any_object>> borrowed_objects;

    KEEL_API flow::task get_return_object() noexcept;
    std::suspend_always initial_suspend() noexcept { return {}; }
    KEEL_API std::suspend_always final_suspend() noexcept;
    void return_void() noexcept {}
    KEEL_API void unhandled_exception() noexcept;

    time_awaiter await_transform(flow::after wait) noexcept { return {*task, wait.seconds}; }

    /// Takes a std::chrono::duration, without needing <chrono>.
    template <class Duration, class Period = typename Duration::period>
    time_awaiter await_transform(Duration wait) noexcept {
        return {*task, static_cast<double>(wait.count()) * Period::num / Period::den};
    }

    template <class Result, class... Arguments>
    signal_awaiter<Arguments...>
    await_transform(basic_signal<Result, Arguments...>& source) noexcept {
        static_assert(std::is_void_v<Result>,
                      "keel: a coroutine cannot await a signal with a result, because it has none "
                      "to give; await a signal that a slot fires");
        return {*task, source};
    }

    task_awaiter await_transform(flow::task&& inner) noexcept {
        return {*task, keel_take_frame(inner)};
    }

private:
    template <class Argument>
    void watch([[maybe_unused]] Argument& argument) {
        if constexpr (complete_keel_class<Argument>) {
            borrow(root_of(__builtin_addressof(argument)));
        } else if constexpr (complete_keel_class<std::remove_pointer_t<Argument>>) {
            if (argument != nullptr) {
                watch(*argument);
            }
        }
    }

    KEEL_API void borrow(const any_object* target);
};

/// Whether a coroutine's parameter of this type could refer to a temporary of its caller. The first
/// parameter may instead be the object of a member function, or a lambda, which is allowed.
template <class Parameter, bool IsFirst>
constexpr bool could_dangle() noexcept {
    using plain = std::remove_cvref_t<Parameter>;
    constexpr bool binds_temporary =
        std::is_rvalue_reference_v<Parameter> ||
        (std::is_reference_v<Parameter> && std::is_const_v<std::remove_reference_t<Parameter>>);
    constexpr bool may_be_self = IsFirst && std::is_class_v<plain> && !standard_type<plain> &&
                                 !type_name<plain>.starts_with("keel::");
    // Do not test whether a lambda's class is complete. It is not yet, and GCC 16 warns of that.
    if constexpr (binds_temporary && !may_be_self) {
        return !complete_keel_class<plain>;
    } else {
        return names_view(type_name<plain>);
    }
}

} // namespace detail
} // namespace keel::inline KEEL_ABI

/// Stops the build of a task that has a parameter which could dangle.
template <class First, class... Others>
struct std::coroutine_traits<keel::flow::task, First, Others...> {
    static_assert(!keel::detail::could_dangle<First, true>() &&
                      !(keel::detail::could_dangle<Others, false>() || ...),
                  "keel: a task outlasts its call, so a const reference or a view would dangle; "
                  "take the parameter by value, or as a pointer if its target outlives the task");

    using promise_type = keel::detail::task_promise;
};

namespace keel::inline KEEL_ABI::detail {

/// A callable that takes nothing and returns a task, such as a lambda that is a coroutine.
template <class Function>
concept task_function = std::is_same_v<std::invoke_result_t<Function&>, flow::task>;

/// Keeps a callable while its task runs. C++ does not copy a lambda's captures into its coroutine.
template <class Function>
flow::task call_and_keep(Function function) {
    co_await function();
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/flow/task.ipp>
#endif
