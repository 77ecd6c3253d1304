#pragma once

#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/module_links.hpp>
#include <keel/core/spin_lock.hpp>
#include <keel/signal/list_hook.hpp>
#include <keel/signal/slot_list.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI {

class any_object;

namespace detail {

class conversion_services;
struct id_record;

/// The base of data that one layer leaves for a lower one to own and delete.
struct attachment {
    virtual ~attachment() = default;
};

/// The work of destroying a side block or a shared array. It may release objects, so `teardown` may
/// queue it until the stack has room.
struct cleanup {
    void (*finish)(cleanup&) noexcept = nullptr;
    void* next_waiting = nullptr;
};

/// A base of `side_block`, so that it lies in the padding after the block's own count.
struct lease_count {
    /// How many of the object's owners are `lease`s.
    shared_value<std::uint32_t> leases{0};
};

/// Holds what few objects need, and is made on first use. The object and its weak handles own it
/// together, so it outlives the object and can tell the handles that the object is gone.
class side_block : public counted<side_block>, public lease_count, public cleanup {
public:
    side_block(any_object& target, counter& target_count) noexcept
        : target_(&target), target_count_(&target_count) {}

    /// The object. Once the block has expired, this pointer may be compared but not followed.
    [[nodiscard]] const any_object* target() const noexcept { return target_; }

    [[nodiscard]] bool expired() const noexcept {
        return visitors_.load(std::memory_order_acquire) >= closed;
    }

    /// Adds an owner to the object and returns it, or returns null. The count is inside the object,
    /// so a thread counts itself as a visitor while it touches that, and `expire` waits for it.
    [[nodiscard]] any_object* lock() noexcept {
        if (expired()) {
            return nullptr;
        }
        // Acquire and release keep the use of the count between the two changes of `visitors_`.
        const bool locked = visitors_.fetch_add(1, std::memory_order_acquire) < closed &&
                            target_count_->try_retain();
        was_locked.store(true, std::memory_order_relaxed);
        visitors_.fetch_sub(1, std::memory_order_release);
        return locked ? target_ : nullptr;
    }

    /// Stops weak handles and signals from reaching the object. It runs no user code.
    KEEL_API void expire() noexcept;

    /// Destroys what an expired block holds, and releases the object's share of the block. It
    /// destroys slots' callables, so it runs user code.
    KEEL_API void part_from_object() noexcept;

    /// The connections whose slots belong to the object.
    incoming_list incoming;
    /// The wires from the object's signals.
    list_hook* outgoing = nullptr;
    /// What the object's file had and its class has no field for. The block owns it.
    attachment* kept = nullptr;
    /// Its `instance_state`, if it is the root of a prefab's instance. The block owns it.
    attachment* instance = nullptr;
    /// Finished before the object's destructors, if its last handle destroys it. It is a member of
    /// the object.
    cleanup* before_end = nullptr;
    /// Its persistent id, which the block counts. A save may set it while another thread saves.
    shared_value<const id_record*> id{nullptr};
    /// Its label for reports, made by `new[]`, which the block owns. `label_lock` guards both.
    char* label = nullptr;
    std::size_t label_size = 0;
    /// Keeps modules loaded until the object's destructor has returned. See `keep_code_for`.
    module_links pins;
    /// The services of the flow graph that the object runs in, or null. The graph sets and clears
    /// it.
    conversion_services* services = nullptr;
    /// How many wires have been made from the object. It numbers them in order.
    std::uint64_t wires_made = 0;
    /// Set by `lock`. The search for cycles clears it, to learn whether a getter's `ref` came from
    /// a weak handle. It is relaxed, as a thread reads only what it set itself.
    shared_value<bool> was_locked{false};
    mutable spin_lock label_lock;
    /// Held while a copy is wired to the object, because threads may spawn a prototype at once.
    spin_lock wiring_lock;
    /// The caches are told before the object is destroyed. See `link_directory::note_end`.
    shared_value<bool> is_watched{false};

private:
    /// Added to `visitors_` when the block expires.
    static constexpr std::uint32_t closed = 1U << 31U;

    shared_value<std::uint32_t> visitors_{0};
    any_object* target_;
    counter* target_count_;
};

} // namespace detail
} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/object/side_block.ipp>
#endif
