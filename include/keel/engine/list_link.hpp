#pragma once

#include <keel/core/address.hpp>
#include <keel/core/config.hpp>
#include <keel/core/exchange.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI {
namespace detail {
class link_ring;
} // namespace detail

/// A member through which its owner can be in one `intrusive_list` at a time. It leaves the list
/// when it is destroyed. A copy starts in none, and assigning one changes nothing. It is never
/// saved.
///
/// When an element is moved, the new element takes the old one's place in the list, unless it is an
/// object or a facet.
class list_link {
public:
    using keel_is_no_data = list_link;

    constexpr list_link() noexcept = default;
    constexpr list_link(const list_link&) noexcept {}
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it assigns nothing
    list_link& operator=(const list_link&) noexcept { return *this; }
    constexpr list_link(list_link&& other) noexcept {
        if (other.ring_ != nullptr) {
            take_place(other);
        }
    }
    inline list_link& operator=(list_link&& other) noexcept;
    ~list_link() { unlink(); }

    /// Whether it is in any list.
    [[nodiscard]] bool is_linked() const noexcept { return ring_ != nullptr; }
    /// Leaves its list, if it is in one.
    inline void unlink() noexcept;

private:
    friend detail::link_ring;

    inline void take_place(list_link& other) noexcept;

    list_link* previous_ = nullptr;
    list_link* next_ = nullptr;
    detail::link_ring* ring_ = nullptr;
    /// The element. Null for the bookmark of a walk, which iterators skip.
    void* owner_ = nullptr;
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
        link.unlink();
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
    void take(link_ring& other) noexcept {
        follows_moves = other.follows_moves;
        while (other.head.next_ != &other.head) {
            put(*other.head.next_, other.head.next_->owner_, head, false);
        }
    }
};

} // namespace detail

inline list_link& list_link::operator=(list_link&& other) noexcept {
    if (this != &other && (ring_ == nullptr || ring_->follows_moves)) {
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

inline void list_link::unlink() noexcept {
    if (ring_ != nullptr) {
        detail::exchange(ring_, nullptr)->size -= owner_ != nullptr ? 1 : 0;
        previous_->next_ = next_;
        next_->previous_ = previous_;
    }
}

} // namespace keel::inline KEEL_ABI
