#pragma once

#include <keel/asset/monitor.hpp>

#include <keel/core/clock.hpp>

namespace keel::inline KEEL_ABI::detail {

monitor::~monitor() {
    // The thread that unlocked before the last holder may still be inside `unlock_and_wake`.
    const std::lock_guard<std::mutex> inner{inner_};
}

void monitor::wait() noexcept {
    std::unique_lock<std::mutex> inner{inner_};
    ++waiters_;
    is_held_.store(false, std::memory_order_release);
    unlocked_.notify_one();
    changed_.wait(inner);
    inner.unlock();
    lock();
    --waiters_;
}

bool monitor::spin() noexcept {
    for (int tries = 0; tries < 2000; ++tries) {
        if (!is_held_.load(std::memory_order_relaxed) &&
            !is_held_.exchange(true, std::memory_order_acquire)) {
            return true;
        }
    }
    return false;
}

void monitor::wait_and_lock() noexcept {
    if (spin()) {
        return;
    }
    sleepers_.fetch_add(1, std::memory_order_relaxed);
    // A holder that has just seen no sleepers wakes nobody. The second spin sees it unlock, unless
    // the system interrupts it at that very point. The timeout is for that case.
    if (!spin()) {
        std::unique_lock<std::mutex> inner{inner_};
        while (is_held_.exchange(true, std::memory_order_acquire)) {
            unlocked_.wait_for(inner, std::chrono::milliseconds{1});
        }
    }
    sleepers_.fetch_sub(1, std::memory_order_relaxed);
}

void monitor::unlock_and_wake() noexcept {
    const std::lock_guard<std::mutex> inner{inner_};
    is_held_.store(false, std::memory_order_release);
    unlocked_.notify_one();
}

} // namespace keel::inline KEEL_ABI::detail
