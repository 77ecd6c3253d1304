#pragma once

#include <keel/flow/task.hpp>

#include <keel/core/error.hpp>
#include <keel/core/exchange.hpp>
#include <keel/flow/errors.hpp>
#include <keel/flow/game_time.hpp>
#include <keel/flow/timeline.hpp>
#include <keel/flow/timer_registration.hpp>
#include <keel/object/ref.hpp>

#include <exception>

namespace keel::inline KEEL_ABI::detail {

/// A task that has been started: its outermost coroutine, and the chain of those that it awaits.
/// Its `task_guard`s own it.
class running_task : public counted<running_task> {
public:
    running_task(any_object& node, timer_registration& of_node) noexcept
        : owner(node), registration(of_node) {}

    any_object& owner;
    timer_registration& registration;
    /// Null once the task has ended.
    task_frame outermost;
    /// The coroutines that are being awaited, outermost first. Each handle is in a `task_awaiter`.
    vector<task_frame*> awaited;
    /// The coroutine to run when the current one suspends. They do not resume each other directly,
    /// because in an unoptimised build each such call would stay on the stack.
    task_frame next;
    /// The connection that `node::run` returned. It is disconnected when the task ends.
    connection link;
    /// An exception on its way from a coroutine to the one that awaits it.
    std::exception_ptr thrown;

    [[nodiscard]] bool is_cancelled() const noexcept { return is_cancelled_; }

    /// Runs the innermost coroutine, and goes on until the task waits again or ends.
    void resume() {
        // The coroutine may cancel its own task, or release the last handle to its node.
        const counted_ptr<running_task> keep_alive{this};
        const object_ptr keep_owner_alive{&owner};
        is_running_ = true;
        next = awaited.empty() ? outermost : *awaited.back();
        while (next && !is_cancelled_ && check_borrowed_objects(next)) {
            detail::exchange(next, nullptr).resume();
        }
        is_running_ = false;
        if (is_cancelled_ || outermost.done()) {
            cancel();
        }
        rethrow();
    }

    /// Destroys the coroutines. If one is running, that happens at its next `co_await`.
    void cancel() noexcept {
        const counted_ptr<running_task> keep_alive{this};
        is_cancelled_ = true;
        if (is_running_ || !outermost) {
            return;
        }
        // Destroy the innermost first, in a loop. They may nest too deeply for recursion.
        const task_frame last = detail::exchange(outermost, nullptr);
        while (!awaited.empty()) {
            task_frame& inner = *awaited.back();
            awaited.pop_back();
            detail::exchange(inner, nullptr).destroy();
        }
        last.destroy();
        detail::exchange(link, {}).disconnect();
    }

    /// Throws the exception in `thrown`, if there is one.
    void rethrow() {
        if (thrown) {
            std::rethrow_exception(detail::exchange(thrown, nullptr));
        }
    }

private:
    /// Cancels the task with an error, and returns false, if the coroutine has a reference or a
    /// pointer to an object that was destroyed.
    bool check_borrowed_objects(task_frame frame) {
        for (const weak<any_object>& each : frame.promise().borrowed_objects) {
            if (each.expired() && !is_cancelled_) {
                is_cancelled_ = true;
                report_for_node(
                    registration.path,
                    make_error(
                        errc::bad_value,
                        {"a task was cancelled, as an object that it took by reference or "
                         "by pointer has been destroyed; take a keel::ref or a keel::weak"}));
            }
        }
        return !is_cancelled_;
    }

    bool is_running_ = false;
    bool is_cancelled_ = false;
};

connection start_task(any_object& owner, timer_registration& registration, flow::task& work) {
    const auto started = counted_ptr<running_task>::adopt(new running_task{owner, registration});
    running_task& task = *started.get();
    task.outermost = keel_take_frame(work);
    task.outermost.promise().task = &task;
    connection link = registration.tasks.connect(owner, [guard = task_guard{task}] {});
    if (link) { // Otherwise the node is being destroyed, and the guard has cancelled the task.
        task.link = link;
        task.resume();
    }
    return link;
}

void resume_task(running_task& task) {
    task.resume();
}

any_object& owner_of_task(running_task& task) noexcept {
    return task.owner;
}

task_guard::task_guard(running_task& task) noexcept : task_(&task) {
    keel_retain(task);
}

task_guard::~task_guard() {
    if (task_ != nullptr) {
        counted_ptr<running_task>::adopt(task_).get()->cancel();
    }
}

void task_guard::resume() {
    counted_ptr<running_task>::adopt(detail::exchange(task_, nullptr)).get()->resume();
}

time_awaiter::~time_awaiter() {
    if (timer_ != nullptr) {
        schedule_->remove_all(timer_);
    }
}

void time_awaiter::await_suspend(task_frame /*waiting*/) {
    const std::string& path = task_.registration.path;
    const ticks wait = to_ticks(seconds_);
    schedule_ = task_.registration.schedule;
    if (schedule_ == nullptr || wait == invalid_time) {
        if (!task_.is_cancelled()) {
            report_for_node(path, schedule_ == nullptr ? not_running() : bad_time(seconds_));
        }
        task_.cancel();
    } else if (timeline::entry* const entry = schedule_->add_after(wait, {}, timer_, path)) {
        entry->task = &task_;
    } else {
        task_.cancel();
    }
}

task_awaiter::~task_awaiter() {
    if (inner_) {
        inner_.destroy();
    }
}

void task_awaiter::await_suspend(task_frame waiting) {
    task_.awaited.push_back(&inner_);
    inner_.promise().task = &task_;
    inner_.promise().caller = waiting;
    task_.next = inner_;
}

void task_awaiter::await_resume() {
    task_.awaited.pop_back();
    task_.rethrow();
}

flow::task task_promise::get_return_object() noexcept {
    return flow::task{task_frame::from_promise(*this)};
}

std::suspend_always task_promise::final_suspend() noexcept {
    task->next = caller;
    return {};
}

void task_promise::unhandled_exception() noexcept {
    task->thrown = std::current_exception();
}

void task_promise::borrow(const any_object* target) {
    borrowed_objects.push_back(const_cast<any_object*>(target));
}

} // namespace keel::inline KEEL_ABI::detail

namespace keel::inline KEEL_ABI::flow {

task::~task() {
    if (frame_) {
        frame_.destroy();
    }
}

} // namespace keel::inline KEEL_ABI::flow
