#pragma once

#include <keel/core/address.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/exchange.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI {

class list_link;

namespace detail {

class link_ring;

/// Shared by a link and its latest copy, for as long as the copy may turn out to be a move. It is
/// counted, so that the copy may be destroyed on another thread.
struct link_copy : counted<link_copy> {
    /// Null once either link has been added, removed, assigned to or destroyed.
    shared_value<list_link*> copy{nullptr};
    /// The list's `reads_` when the copy was made.
    std::uint64_t reads = 0;
};

} // namespace detail

/// A member through which its owner can be in one `intrusive_list` at a time. It leaves the list
/// when it is destroyed. A copy starts in none, and assigning one changes nothing. It is never
/// saved.
///
/// When an element is moved, the new element takes the old one's place in the list, unless it is an
/// object or a facet.
///
/// C++ copies a class that has no noexcept move, such as one that declares a destructor, where it
/// would move another. For such a class a copy counts as a move if the original is then destroyed
/// or assigned to, and in between the list was not read and neither was added or removed.
class list_link {
public:
    using keel_is_no_data = list_link;

    constexpr list_link() noexcept = default;

    /// It is not noexcept, so a class that has no move constructor fails
    /// `is_nothrow_move_constructible`, which tells the list that the class moves by copying.
    constexpr list_link(const list_link& other) {
        if (!std::is_constant_evaluated()) {
            other.note_copy(*this);
        }
    }

    constexpr list_link(list_link&& other) noexcept {
        if (other.ring_ != nullptr) {
            take_place(other);
        }
    }

    inline list_link& operator=(const list_link& other);
    inline list_link& operator=(list_link&& other) noexcept;

    ~list_link() {
        pass_to_copy();
        leave_ring();
    }

    /// Whether it is in any list.
    [[nodiscard]] bool is_linked() const noexcept { return ring_ != nullptr; }
    /// Leaves its list, if it is in one.
    inline void unlink() noexcept;

private:
    friend detail::link_ring;

    inline void leave_ring() noexcept;
    inline void take_place(list_link& other) noexcept;

    /// The copy that may still count as a move, or null. It is this link, if this is that copy.
    [[nodiscard]] list_link* latest_copy() const noexcept {
        return copy_.get() != nullptr ? copy_.get()->copy.load(std::memory_order_relaxed) : nullptr;
    }

    /// Remembers that `made` is the latest copy of this one, in case the copy was meant as a move.
    inline void note_copy(list_link& made) const;

    /// Called before this one is destroyed or assigned to. If its copy was a move, the copy takes
    /// its place.
    inline void pass_to_copy() noexcept;

    /// Makes sure that a copy from this link, or to it, does not count as a move.
    inline void forget_copy() const noexcept;

    list_link* previous_ = nullptr;
    list_link* next_ = nullptr;
    detail::link_ring* ring_ = nullptr;
    /// The element. Null for the bookmark of a walk, which iterators skip.
    void* owner_ = nullptr;
    mutable detail::counted_ptr<detail::link_copy> copy_;
};

namespace detail {

/// The circular list inside an `intrusive_list`, which does not depend on the type of the elements.
class link_ring {
public:
    constexpr link_ring() noexcept {
        head.previous_ = head.next_ = &head;
        head.owner_ = this;
    }

    link_ring(link_ring&& other) noexcept : link_ring() { take(other); }

    link_ring& operator=(link_ring&& other) noexcept {
        if (this != &other) {
            clear();
            take(other);
        }
        return *this;
    }

    ~link_ring() { clear(); }

    list_link head;
    std::size_t size = 0;
    /// Whether an element that is moved takes its place along.
    bool follows_moves = false;
    /// Whether it does, but its class lacks a noexcept move.
    bool moves_by_copy = false;

    /// Call it before reading the list. The copies that were made so far were then no moves.
    void note_read() const noexcept {
        if (has_copies_) [[unlikely]] {
            has_copies_ = false;
            ++reads_;
        }
    }

    static void* owner_of(const list_link& link) noexcept { return link.owner_; }
    [[nodiscard]] bool has(const list_link& link) const noexcept { return link.ring_ == this; }

    /// The next link, which may be a bookmark.
    static list_link* beside(const list_link& link, bool is_forward) noexcept {
        return is_forward ? link.next_ : link.previous_;
    }

    /// The next element, or the head.
    static list_link* step(const list_link& from, bool is_forward) noexcept {
        list_link* next = beside(from, is_forward);
        while (next->owner_ == nullptr) {
            next = beside(*next, is_forward);
        }
        return next;
    }

    /// Takes `link` out of any list, and puts it after `place` or before it.
    void put(list_link& link, void* owner, list_link& place, bool is_after) noexcept {
        if (&link == &place) {
            return;
        }
        owner != nullptr ? link.unlink() : link.leave_ring(); // a bookmark is never copied
        link.previous_ = is_after ? &place : place.previous_;
        link.next_ = link.previous_->next_;
        link.previous_->next_ = link.next_->previous_ = &link;
        link.ring_ = this;
        link.owner_ = owner;
        size += owner != nullptr ? 1 : 0;
    }

    /// Moves a walk's bookmark past the next element, and gives that. Null once it reaches `end`.
    static void* advance(list_link& bookmark, const list_link& end, bool is_forward) noexcept {
        for (list_link* next = beside(bookmark, is_forward); bookmark.is_linked() && next != &end;
             next = beside(*next, is_forward)) {
            if (next->owner_ != nullptr) {
                bookmark.ring_->put(bookmark, nullptr, *next, is_forward);
                return next->owner_;
            }
        }
        return nullptr;
    }

    /// Takes every link out, which also ends any walk.
    void clear() noexcept {
        while (head.next_ != &head) {
            head.next_->unlink();
        }
    }

private:
    friend list_link;

    void take(link_ring& other) noexcept {
        follows_moves = other.follows_moves;
        moves_by_copy = other.moves_by_copy;
        while (other.head.next_ != &other.head) {
            put(*other.head.next_, other.head.next_->owner_, head, false);
        }
    }

    /// Whether an element has been copied since the list was last read.
    mutable bool has_copies_ = false;
    /// Counts the reads that followed a copy.
    mutable std::uint64_t reads_ = 0;
};

} // namespace detail

inline list_link& list_link::operator=(const list_link& other) {
    if (latest_copy() == &other) {
        forget_copy(); // it is being restored from its own copy
    } else if (this != &other) {
        pass_to_copy();
        other.note_copy(*this);
    }
    return *this;
}

inline list_link& list_link::operator=(list_link&& other) noexcept {
    if (this != &other && (ring_ == nullptr || ring_->follows_moves)) {
        pass_to_copy();
        unlink();
        take_place(other);
    }
    return *this;
}

inline void list_link::take_place(list_link& other) noexcept {
    if (other.ring_ != nullptr && other.ring_->follows_moves) {
        void* const owner = detail::bytes_after(this, detail::bytes_between(&other, other.owner_));
        other.ring_->put(*this, owner, other, true);
        other.unlink();
    }
}

inline void list_link::note_copy(list_link& made) const {
    if (ring_ != nullptr && ring_->moves_by_copy) {
        forget_copy();
        made.copy_ = copy_ = detail::make_counted<detail::link_copy>();
        copy_.get()->copy.store(&made, std::memory_order_relaxed);
        copy_.get()->reads = ring_->reads_;
        ring_->has_copies_ = true;
    } else if (latest_copy() == this) {
        made.copy_ = std::move(copy_); // a copy of a copy, as the heap algorithms make
        made.copy_.get()->copy.store(&made, std::memory_order_relaxed);
    }
}

inline void list_link::pass_to_copy() noexcept {
    if (copy_.get() != nullptr) [[unlikely]] {
        list_link* const copy = latest_copy();
        const bool is_unread = ring_ != nullptr && ring_->reads_ == copy_.get()->reads;
        forget_copy();
        if (copy != nullptr && copy != this && is_unread) {
            copy->unlink();
            copy->take_place(*this);
        }
    }
}

inline void list_link::forget_copy() const noexcept {
    if (copy_.get() != nullptr) [[unlikely]] {
        copy_.get()->copy.store(nullptr, std::memory_order_relaxed);
        copy_ = {};
    }
}

inline void list_link::unlink() noexcept {
    forget_copy();
    leave_ring();
}

inline void list_link::leave_ring() noexcept {
    if (ring_ != nullptr) {
        detail::exchange(ring_, nullptr)->size -= owner_ != nullptr ? 1 : 0;
        previous_->next_ = next_;
        next_->previous_ = previous_;
    }
}

} // namespace keel::inline KEEL_ABI
