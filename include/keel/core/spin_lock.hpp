#pragma once

#include <keel/core/config.hpp>

#include <atomic>

#if defined(__linux__)
#include <unistd.h>
#endif

namespace keel::inline KEEL_ABI::detail {

/// A lock that takes one atomic change, where a mutex takes two. It is for code that is short,
/// frequent and seldom contended.
class spin_lock {
public:
    /// Holds a lock until it ends, or until `unlock`.
    class guard {
    public:
        explicit guard(spin_lock& lock) noexcept : lock_(&lock) {
            if (!lock.try_lock()) [[unlikely]] {
                lock.wait_and_lock();
            }
        }

        guard(const guard&) = delete;
        guard& operator=(const guard&) = delete;
        ~guard() { unlock(); }

        void unlock() noexcept {
            if (lock_ != nullptr) {
                lock_->unlock();
                lock_ = nullptr;
            }
        }

    private:
        spin_lock* lock_;
    };

    [[nodiscard]] bool try_lock() noexcept {
        return !is_held_.exchange(true, std::memory_order_acquire);
    }

    void unlock() noexcept { is_held_.store(false, std::memory_order_release); }

private:
    KEEL_COLD void wait_and_lock() noexcept {
        constexpr unsigned most_spins = 1000;
        for (unsigned spins = 0; is_held_.load(std::memory_order_relaxed) || !try_lock(); ++spins) {
            if (spins >= most_spins) {
#if defined(__linux__)
                ::usleep(1); // unlike a yield, this lets a holder of lower priority run
#endif
            }
        }
    }

    std::atomic<bool> is_held_{false};
};

} // namespace keel::inline KEEL_ABI::detail
