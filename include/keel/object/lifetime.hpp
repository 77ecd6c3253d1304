#pragma once

#include <keel/core/config.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/counter.hpp>
#include <keel/object/side_block.hpp>

#include <atomic>

// What happens between an object's last release and its destructor.

namespace keel::inline KEEL_ABI {
namespace detail {

/// Destructors nest to this depth, so that in any real scene a child's destructor may still look
/// at its parent. Deeper objects wait in a queue, so that a long chain cannot overflow the stack.
inline constexpr int nested_destruction_limit = 100;

/// One thread's destructions in progress.
class teardown {
public:
    KEEL_NOINLINE static void destroy(any_object& target) noexcept {
        object_state& state = keel_state(target);
        state.count.begin_ending();
        state.cut_ties();
        if (depth == nested_destruction_limit) [[unlikely]] {
            // The side pointer is free now, and links the queue without allocating.
            state.side.store(reinterpret_cast<side_block*>(waiting), std::memory_order_relaxed);
            waiting = &target;
            return;
        }
        ++depth;
        keel_delete(target);
        while (waiting != nullptr) [[unlikely]] {
            any_object& next = *waiting;
            shared_value<side_block*>& link = keel_state(next).side;
            waiting = reinterpret_cast<any_object*>(link.load(std::memory_order_relaxed));
            link.store(nullptr, std::memory_order_relaxed);
            keel_delete(next);
        }
        --depth;
    }

private:
    static inline constinit thread_local int depth = 0;
    static inline constinit thread_local any_object* waiting = nullptr;
};

/// The object's side block, made if need be. Null once its destruction has begun.
inline side_block* side_block_of(any_object& target) {
    object_state& state = keel_state(target);
    if (state.count.is_ending()) {
        return nullptr;
    }
    // Acquire and release: whichever thread's block wins, the other sees it whole.
    side_block* block = state.side.load(std::memory_order_acquire);
    if (block == nullptr) {
        auto* const made = new side_block(target, state.count);
        if (state.side.compare_exchange_strong(block, made, std::memory_order_acq_rel)) {
            return made;
        }
        delete made;
    }
    return block;
}

} // namespace detail

inline void keel_retain(any_object& target) noexcept {
    keel_state(target).count.retain();
}

inline void keel_release(any_object& target) noexcept {
    if (keel_state(target).count.release()) {
        detail::teardown::destroy(target);
    }
}

} // namespace keel::inline KEEL_ABI
