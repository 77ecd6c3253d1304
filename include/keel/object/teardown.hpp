#pragma once

// What happens between the last release of an object or a shared array and its destructors.
//
// Destructors nest, as they do with std::shared_ptr, for as long as the stack has room. Deeper ones
// run one after another, so that a chain of any length can be freed.

#include <keel/core/config.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/side_block.hpp>

#include <atomic>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

class teardown_queue;

/// One thread's destructions in progress.
class teardown {
public:
    /// Destroys an object whose count has reached zero.
#if defined(KEEL_SHARED)
    KEEL_API static void destroy(any_object& target) noexcept;
#else
    KEEL_NOINLINE static void destroy(any_object& target) noexcept { destroy_here(target); }
#endif

    /// Runs a cleanup now, or as soon as the stack has room.
    KEEL_NOINLINE KEEL_API static void finish(cleanup& work) noexcept;

private:
    /// Most graphs are no deeper than this, and never look at the stack.
    static constexpr int most_unchecked = 16;

    /// It is in the header for the same reason as `free_object`.
    static void destroy_here(any_object& target) noexcept {
        object_state& state = keel_state(target);
        state.count.begin_ending();
        if (state.extra.load(std::memory_order_relaxed) != nullptr || depth >= most_unchecked)
            [[unlikely]] {
            destroy_with_care(target);
            return;
        }
        ++depth;
        keel_delete(target);
        --depth;
    }

    KEEL_NOINLINE KEEL_API static bool may_nest() noexcept;

    /// For an object that has a side block or an id, or that is nested deeply.
    KEEL_NOINLINE KEEL_API static void destroy_with_care(any_object& target) noexcept;

    /// Queues an object, a cleanup or both. The first call makes the queue and runs it, so all is
    /// destroyed before that call returns. The queue takes the pins over.
    KEEL_COLD KEEL_NOINLINE KEEL_API static void postpone(any_object* target, cleanup* work,
                                                          module_links& pins) noexcept;

    static inline constinit thread_local int depth = 0;
    /// Where the stack was at the depth `most_unchecked`.
    static inline constinit thread_local std::uintptr_t start = 0;
    static inline constinit thread_local teardown_queue* queue = nullptr;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/object/teardown.ipp>
#endif
