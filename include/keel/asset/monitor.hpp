#pragma once

#include <keel/core/config.hpp>

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace keel::inline KEEL_ABI::detail {

/// A mutex with a condition variable, for sections that are nearly always short. Locking and
/// unlocking take one atomic operation, where std::mutex takes two, and those are most of the time
/// of a cache hit. Unlike with a `spin_lock`, a thread that has to wait for long sleeps.
class monitor {
public:
    /// Holds the lock from its construction, and at its end releases it if it still does.
    class guard {
    public:
        explicit guard(monitor& locked) noexcept : monitor_(locked) { locked.lock(); }
        guard(const guard&) = delete;
        guard& operator=(const guard&) = delete;

        ~guard() {
            if (is_locked_) {
                monitor_.unlock();
            }
        }

        void lock() noexcept {
            monitor_.lock();
            is_locked_ = true;
        }

        void unlock() noexcept {
            is_locked_ = false;
            monitor_.unlock();
        }

    private:
        monitor& monitor_;
        bool is_locked_ = true;
    };

    monitor() = default;
    monitor(const monitor&) = delete;
    monitor& operator=(const monitor&) = delete;
    KEEL_API ~monitor();

    void lock() noexcept {
        if (is_held_.exchange(true, std::memory_order_acquire)) [[unlikely]] {
            wait_and_lock();
        }
    }

    void unlock() noexcept {
        if (sleepers_.load(std::memory_order_relaxed) != 0) [[unlikely]] {
            unlock_and_wake();
        } else {
            is_held_.store(false, std::memory_order_release);
        }
    }

    /// Unlocks until the next `notify_all`, and then locks again. It may return sooner.
    KEEL_API void wait() noexcept;

    template <class Condition>
    void wait_until(Condition holds) {
        while (!holds()) {
            wait();
        }
    }

    /// Ends every `wait`. The monitor must be locked.
    void notify_all() noexcept {
        if (waiters_ != 0) {
            const std::lock_guard<std::mutex> inner{inner_};
            changed_.notify_all();
        }
    }

private:
    /// Tries to lock for about a microsecond.
    KEEL_API bool spin() noexcept;

    KEEL_NOINLINE KEEL_API void wait_and_lock() noexcept;
    KEEL_NOINLINE KEEL_API void unlock_and_wake() noexcept;

    std::atomic<bool> is_held_{false};
    /// How many threads have given up spinning in `lock`.
    std::atomic<std::size_t> sleepers_{0};
    /// How many threads are in `wait`. The monitor itself guards it.
    std::size_t waiters_ = 0;
    /// The mutex of the two condition variables.
    std::mutex inner_;
    std::condition_variable unlocked_;
    std::condition_variable changed_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/asset/monitor.ipp>
#endif
