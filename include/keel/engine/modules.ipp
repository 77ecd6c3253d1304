#pragma once

#include <keel/engine/modules.hpp>

#include <keel/core/exchange.hpp>
#include <keel/engine/immortal.hpp>

#include <mutex>

namespace keel::inline KEEL_ABI {
namespace detail {

/// It is recursive, because a module's `start` may start others.
inline std::recursive_mutex& module_mutex() noexcept {
    return immortal<std::recursive_mutex, module_state>();
}

/// Marks a module while its own `start` or `stop` runs.
struct module_change {
    explicit module_change(module_state& which) noexcept : state(which) {
        state.is_changing = true;
    }
    ~module_change() { state.is_changing = false; }

    module_state& state;
};

} // namespace detail

void running_modules::stop() noexcept {
    if (count_ == 0) {
        return;
    }
    const std::unique_lock<std::recursive_mutex> lock{detail::module_mutex()};
    // A module's `stop` may destroy this object, or assign to it.
    detail::module_state* const* const states = states_;
    for (std::size_t left = detail::exchange(count_, 0); left != 0; --left) {
        if (detail::module_state& last = *states[left - 1]; --last.users == 0) {
            const detail::module_change inside{last};
            last.stop();
        }
    }
}

result<running_modules> running_modules::start_all(detail::module_state* const* ordered) {
    const std::unique_lock<std::recursive_mutex> lock{detail::module_mutex()};
    running_modules started;
    started.states_ = ordered;
    while (detail::module_state* const each = ordered[started.count_]) {
        result<void> answer;
        if (each->is_changing) {
            answer =
                detail::make_error(errc::cannot_create, {"its own start or stop asked for it"});
        } else if (each->users == 0) {
            const detail::module_change inside{*each};
            answer = each->start();
        }
        if (!answer) {
            return detail::make_error(answer.error().code(), {"cannot start ", each->name, ": ",
                                                              answer.error().message()});
        }
        ++each->users;
        ++started.count_;
    }
    return started;
}

} // namespace keel::inline KEEL_ABI
