#pragma once

#include <keel/core/address.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/signal/slot.hpp>
#include <keel/signal/slot_list.hpp>

#include <atomic>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI {

class receiver;

namespace detail {

/// A receiver's connections, which go where it moves. Posts in a queue share the block, to learn
/// where the receiver is now.
struct receiver_block : counted<receiver_block> {
    explicit receiver_block(const receiver& first) noexcept
        : address(const_cast<receiver*>(&first)) {}

    /// Null once it has ended. Relaxed is enough: only its own thread goes on to use the receiver.
    [[nodiscard]] receiver* owner() const noexcept {
        return address.load(std::memory_order_relaxed);
    }

    incoming_list incoming;
    shared_value<receiver*> address;

    // The rest is for classes that are copied where they should be moved: see `receiver`.

    shared_value<bool> moves_by_copy{false};
    /// The block of the receiver's latest copy.
    counted_ptr<receiver_block> copy;
    /// The block that the receiver was last copied from. It is only compared.
    const receiver_block* original = nullptr;
};

} // namespace detail

/// A base that disconnects a class's slots when it is destroyed. Objects do that without it.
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

    /// Not noexcept, which is how `connect` learns that a class's move is really a copy.
    receiver(const receiver& other) { other.keel_note_copy(*this); }

    receiver(receiver&& other) noexcept { keel_take(other); }

    receiver& operator=(const receiver& other) {
        const detail::receiver_block* const block = keel_current_block();
        if (block != nullptr && block->copy.get() != nullptr &&
            block->copy.get()->owner() == &other) {
            keel_current_block()->copy = {}; // it is being restored from its own copy
        } else if (this != &other) {
            keel_pass_to_copy();
            other.keel_note_copy(*this);
        }
        return *this;
    }

    receiver& operator=(receiver&& other) noexcept {
        // A virtual base that is reached by two paths is assigned twice.
        const bool is_repeat =
            other.keel_moved_to_ == keel_address() && other.keel_current_block() == nullptr;
        if (this != &other && !is_repeat) {
            receiver old;
            keel_pass_to_copy();
            old.keel_take(*this); // ended last, since a slot's callable may own `other`
            keel_take(other);
            other.keel_moved_to_ = keel_address();
        }
        return *this;
    }

    ~receiver() { disconnect_all(); }

    /// Also drops posts that wait in a queue. A base is destroyed last, so call this first in a
    /// destructor that could cause one of the class's own slots to be called.
    void disconnect_all() noexcept {
        keel_pass_to_copy();
        while (detail::receiver_block* const block = keel_current_block()) {
            keel_block_.store(nullptr, std::memory_order_relaxed);
            block->address.store(nullptr, std::memory_order_relaxed);
            block->incoming.disconnect_all();
            keel_release(*block);
        }
    }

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

    /// Takes over the connections of `other`. This one has none.
    void keel_take(receiver& other) noexcept {
        keel_moved_to_ = 0;
        if (detail::receiver_block* const block = other.keel_current_block()) {
            other.keel_block_.store(nullptr, std::memory_order_relaxed);
            keel_block_.store(block, std::memory_order_release);
            block->address.store(this, std::memory_order_relaxed);
            block->incoming.for_each([&](detail::slot_node& node) {
                if (node.is_method()) {
                    void*& target = detail::method_node::of(node);
                    target = detail::bytes_after(this, detail::bytes_between(&other, target));
                }
            });
        }
    }

    /// Remembers that `made` is the latest copy of this one, in case that was meant as a move.
    void keel_note_copy(receiver& made) const {
        made.keel_moved_to_ = 0;
        if (detail::receiver_block* const replaced = made.keel_current_block()) {
            replaced->original = nullptr;
        }
        detail::receiver_block* const block = keel_current_block();
        if (block != nullptr && block->moves_by_copy.load(std::memory_order_relaxed)) {
            detail::receiver_block& other = keel_receiver_block(made);
            block->copy = detail::counted_ptr{&other};
            other.original = block;
            block->incoming.mark_unused();
            other.incoming.mark_unused();
        }
    }

    /// This one is ending, or being assigned to. If it was just copied, that was a move.
    void keel_pass_to_copy() noexcept {
        detail::receiver_block* const block = keel_current_block();
        if (block == nullptr || block->copy.get() == nullptr) {
            return;
        }
        const detail::counted_ptr<detail::receiver_block> held = std::move(block->copy);
        const detail::receiver_block& copy = *held.get();
        if (receiver* const heir = copy.owner(); heir != nullptr && copy.original == block &&
                                                 block->incoming.is_unused() &&
                                                 copy.incoming.is_unused()) {
            receiver old;
            old.keel_take(*heir);
            heir->keel_take(*this);
            held.get()->copy = {};
        }
    }

    mutable detail::shared_value<detail::receiver_block*> keel_block_{nullptr};
    /// The address of what this was last move-assigned to.
    std::uintptr_t keel_moved_to_ = 0;
};

namespace detail {

/// The block of `base`, which is a base or a member of a T.
template <class T>
receiver_block& block_for(const receiver& base) {
    receiver_block& block = keel_receiver_block(base);
    using plain = std::remove_const_t<T>;
    if constexpr (!std::is_nothrow_move_constructible_v<plain> ||
                  (std::is_move_assignable_v<plain> && !std::is_nothrow_move_assignable_v<plain>)) {
        block.moves_by_copy.store(true, std::memory_order_relaxed);
    }
    return block;
}

/// Finds a T wherever it has moved to, through a receiver inside it. It reads like a weak_ptr.
template <class T>
class receiver_watch {
public:
    using element_type = T;

    /// One that must not be used.
    receiver_watch() = default;

    receiver_watch(T& target, const receiver& inside)
        : block_(&detail::block_for<T>(inside)),
          offset_(bytes_between(&inside, __builtin_addressof(target))) {}

    [[nodiscard]] bool expired() const noexcept { return block_.get()->owner() == nullptr; }

    /// Null once it has ended. Only for the receiver's own thread.
    [[nodiscard]] T* lock() const noexcept {
        const receiver* const inside = block_.get()->owner();
        if (inside == nullptr) {
            return nullptr;
        }
        if (block_.get()->copy.get() != nullptr) {
            block_.get()->copy = {}; // it is still in use, so that copy was no move
        }
        return static_cast<T*>(bytes_after(inside, offset_));
    }

private:
    counted_ptr<receiver_block> block_;
    std::uintptr_t offset_ = 0;
};

} // namespace detail
} // namespace keel::inline KEEL_ABI
