#pragma once

#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/signal/slot_list.hpp>
#include <keel/signal/tie.hpp>

#include <atomic>
#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI {

class any_object;

namespace detail {

class conversion_services;

/// Something that a higher layer leaves with an object, until the object's end.
struct attachment {
    virtual ~attachment() = default;
};

/// Work at the end of a side block or a shared array. It may release objects, so it may have to
/// wait until the stack has room.
struct cleanup {
    void (*finish)(cleanup&) noexcept = nullptr;
    void* next_waiting = nullptr;
};

/// What few objects need, made on first use. The object and its weak handles own it together, so
/// it outlives the object and can tell them that the object is gone.
class side_block : public counted<side_block>, public cleanup {
public:
    side_block(any_object& target, counter& target_count) noexcept
        : target_(&target), target_count_(&target_count) {}

    /// The object's address, which is only an address once the block has expired.
    [[nodiscard]] const any_object* target() const noexcept { return target_; }

    [[nodiscard]] bool expired() const noexcept {
        return visitors_.load(std::memory_order_acquire) >= closed;
    }

    /// The object with one more count, or null. The count lives in the object, so a visitor signs
    /// in before touching it, and `expire` waits for those inside to leave.
    [[nodiscard]] any_object* lock() noexcept {
        if (expired()) {
            return nullptr;
        }
        // Acquire and release keep the use of the count between signing in and signing out.
        const bool locked = visitors_.fetch_add(1, std::memory_order_acquire) < closed &&
                            target_count_->try_retain();
        was_locked.store(true, std::memory_order_relaxed);
        visitors_.fetch_sub(1, std::memory_order_release);
        return locked ? target_ : nullptr;
    }

    /// After this, no weak handle or signal reaches the object. It runs no user code.
    void expire() noexcept {
        incoming.mute();
        while (outgoing != nullptr) {
            outgoing->loosen(); // the wire stays with its signal, which a destructor may fire
        }
        visitors_.fetch_add(closed, std::memory_order_acq_rel);
        while (visitors_.load(std::memory_order_acquire) != closed) {
            // A visitor is a few instructions from leaving, and no new one stays.
        }
    }

    /// Ends the object's part in an expired block. It destroys callables, and may release objects.
    void part_from_object() noexcept {
        incoming.disconnect_all();
        delete std::exchange(kept, nullptr);
        delete std::exchange(label, nullptr);
        delete ids.load(std::memory_order_acquire);
        keel_release(*this);
    }

    incoming_list incoming;
    /// The wires from the object's signals.
    tie* outgoing = nullptr;
    /// What the object's file held and its class has no place for. The block owns it.
    attachment* kept = nullptr;
    /// Its persistent ids, which the block owns. A save may add one while another thread saves.
    shared_value<attachment*> ids{nullptr};
    /// Its label for reports, which the block owns.
    attachment* label = nullptr;
    /// Those of the flow graph that the object runs in, or null. The graph sets and clears it.
    conversion_services* services = nullptr;
    /// How many wires have been made from the object. It gives each its place in their order.
    std::uint64_t wires_made = 0;
    /// Set by `lock`. The search for cycles clears it, to learn whether a getter's `ref` came from
    /// a weak handle. Relaxed: it reads only what its own thread set.
    shared_value<bool> was_locked{false};

private:
    static constexpr std::uint32_t closed = 1U << 31U;

    shared_value<std::uint32_t> visitors_{0};
    any_object* target_;
    counter* target_count_;
};

} // namespace detail
} // namespace keel::inline KEEL_ABI
