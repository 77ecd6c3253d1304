#pragma once

#include <keel/core/address.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/type_list.hpp>
#include <keel/signal/slot_list.hpp>

#include <atomic>
#include <cstdint>
#include <type_traits>

namespace keel::inline KEEL_ABI {

class receiver;

namespace detail {

/// A receiver's connections. The block is on the heap, so it stays in place when the receiver
/// moves. Queued calls share it, to find where the receiver is now.
struct receiver_block : counted<receiver_block> {
    explicit receiver_block(const receiver& first) noexcept
        : address(const_cast<receiver*>(&first)) {}

    /// Null once the receiver is destroyed. Other threads only test it for null, so the load is
    /// relaxed.
    [[nodiscard]] receiver* owner() const noexcept {
        return address.load(std::memory_order_relaxed);
    }

    incoming_list incoming;
    shared_value<receiver*> address;

    // The rest is for classes that are copied where they should be moved: see `receiver`.

    /// Whether the receiver's class lacks a noexcept move.
    shared_value<bool> moves_by_copy{false};
    /// The block of the receiver's latest copy.
    counted_ptr<receiver_block> copy;
    /// The block of the receiver that this one was last copied from. It may have been freed, so it
    /// is only compared.
    const receiver_block* original = nullptr;
};

} // namespace detail

/// A base that disconnects a class's slots when it is destroyed. Objects do not need it.
///
/// Connections and queued calls follow a move, and move assignment first drops the target's own. A
/// copy starts with none, and assigning a copy changes neither side's.
///
/// C++ copies a class that has no noexcept move, such as one that declares a destructor, where it
/// would move another. For such a class a copy counts as a move if the original has connections, is
/// then destroyed or assigned to, and neither was called or connected in between.
class receiver {
public:
    receiver() = default;

    /// It is not noexcept on purpose. A derived class that has no move constructor then fails
    /// `is_nothrow_move_constructible`, which tells `connect` that it moves by copying.
    receiver(const receiver& other) { other.keel_note_copy(*this); }

    receiver(receiver&& other) noexcept { keel_take(other); }

    KEEL_API receiver& operator=(const receiver& other);
    KEEL_API receiver& operator=(receiver&& other) noexcept;

    ~receiver() { disconnect_all(); }

    /// Disconnects every slot, and drops calls that wait in a queue. A base is destroyed last, so
    /// call this first in a destructor that could cause one of the class's own slots to be called.
    void disconnect_all() noexcept {
        if (keel_current_block() != nullptr) {
            keel_release_block();
        }
    }

    /// The receiver's block, which is made on first use.
    friend detail::receiver_block& keel_receiver_block(const receiver& target) {
        return detail::made_once(target.keel_block_, target);
    }

private:
    [[nodiscard]] detail::receiver_block* keel_current_block() const noexcept {
        return keel_block_.load(std::memory_order_acquire);
    }

    [[nodiscard]] std::uintptr_t keel_address() const noexcept {
        return reinterpret_cast<std::uintptr_t>(this);
    }

    /// Takes over the connections of `other`. This one must have none.
    void keel_take(receiver& other) noexcept {
        keel_moved_to_ = 0;
        if (other.keel_current_block() != nullptr) {
            keel_take_block(other);
        }
    }

    KEEL_API void keel_take_block(receiver& other) noexcept;
    KEEL_API void keel_release_block() noexcept;

    /// Remembers that `made` is the latest copy of this one, in case the copy was meant as a move.
    KEEL_API void keel_note_copy(receiver& made) const;

    /// Called before this one is destroyed or assigned to. If it was copied and neither has been
    /// used since, that copy was a move, and so it gets the connections.
    KEEL_API void keel_pass_to_copy() noexcept;

    mutable detail::shared_value<detail::receiver_block*> keel_block_{nullptr};
    /// The address of what this was last move-assigned to.
    std::uintptr_t keel_moved_to_ = 0;
};

namespace detail {

/// The block of `base`, which is a base or a member of a T. It notes there whether T moves by
/// copying.
template <class T>
receiver_block& block_for(const receiver& base) {
    receiver_block& block = keel_receiver_block(base);
    if constexpr (moves_by_copy<std::remove_const_t<T>>) {
        block.moves_by_copy.store(true, std::memory_order_relaxed);
    }
    return block;
}

/// A weak handle to a T that has a receiver inside it. It follows the T when that moves, and has
/// the `lock` and `expired` of a weak_ptr.
template <class T>
class receiver_watch {
public:
    using element_type = T;

    /// An empty handle. It must not be locked or tested.
    receiver_watch() = default;

    receiver_watch(T& target, const receiver& inside)
        : block_(&detail::block_for<T>(inside)),
          offset_(bytes_between(&inside, __builtin_addressof(target))) {}

    [[nodiscard]] bool expired() const noexcept { return block_.get()->owner() == nullptr; }

    /// Null once the target is destroyed. Only the receiver's own thread may call it.
    [[nodiscard]] T* lock() const noexcept {
        const receiver* const inside = block_.get()->owner();
        if (inside == nullptr) {
            return nullptr;
        }
        if (block_.get()->copy.get() != nullptr) {
            block_.get()->copy = {}; // the original is in use, so its copy was not a move
        }
        return static_cast<T*>(bytes_after(inside, offset_));
    }

private:
    counted_ptr<receiver_block> block_;
    std::uintptr_t offset_ = 0;
};

} // namespace detail
} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/signal/receiver.ipp>
#endif
