#pragma once

#include <keel/core/config.hpp>

#include <atomic>

namespace keel::inline KEEL_ABI::detail {

/// One step of a loop that waits for another thread. After many `tries` it lets other threads run.
KEEL_API void back_off(unsigned tries) noexcept;

/// A lock for short, frequent sections that threads seldom compete for. Locking and unlocking take
/// one atomic operation, where a mutex takes two.
class spin_lock {
public:
    /// Holds a lock until the guard is destroyed or `unlock` is called.
    class guard {
    public:
        explicit guard(spin_lock& lock) noexcept : lock_(&lock) { lock.lock(); }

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

    void lock() noexcept {
        if (!try_lock()) [[unlikely]] {
            wait_and_lock();
        }
    }

    void unlock() noexcept { is_held_.store(false, std::memory_order_release); }

private:
    KEEL_COLD KEEL_API void wait_and_lock() noexcept;

    std::atomic<bool> is_held_{false};
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/core/spin_lock.ipp>
#endif
