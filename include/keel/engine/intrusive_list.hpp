#pragma once

#include <keel/core/assertion.hpp>
#include <keel/core/config.hpp>
#include <keel/core/exchange.hpp>
#include <keel/engine/list_link.hpp>

#include <cstddef>
#include <iterator>
#include <type_traits>

namespace keel::inline KEEL_ABI {

/// A doubly linked list of things that it does not own, through their member `Link`. It allocates
/// nothing, and belongs to one thread.
///
///     keel::intrusive_list<Sprite, &Sprite::in_scene> scene;
///     for (Sprite& sprite : scene.walk()) { ... }   // may remove or destroy any sprite
template <class T, auto Link>
class intrusive_list {
    template <class Element>
    class basic_iterator {
    public:
        using iterator_category = std::bidirectional_iterator_tag;
        using value_type = std::remove_const_t<Element>;
        using difference_type = std::ptrdiff_t;
        using pointer = Element*;
        using reference = Element&;

        basic_iterator() = default;

        template <class Other>
            requires(std::is_same_v<const Other, Element> && !std::is_const_v<Other>)
        basic_iterator(const basic_iterator<Other>& other) noexcept : link_(other.link_) {}

        reference operator*() const noexcept { return *operator->(); }
        pointer operator->() const noexcept { return static_cast<pointer>(ring::owner_of(*link_)); }

        basic_iterator& operator++() noexcept {
            return *this = basic_iterator{ring::step(*link_, true)};
        }
        basic_iterator& operator--() noexcept {
            return *this = basic_iterator{ring::step(*link_, false)};
        }
        basic_iterator operator++(int) noexcept {
            return detail::exchange(*this, basic_iterator{ring::step(*link_, true)});
        }
        basic_iterator operator--(int) noexcept {
            return detail::exchange(*this, basic_iterator{ring::step(*link_, false)});
        }

        bool operator==(const basic_iterator&) const = default;

    private:
        friend intrusive_list;
        template <class>
        friend class basic_iterator;
        using ring = detail::link_ring;

        explicit basic_iterator(const list_link* link) noexcept
            : link_(const_cast<list_link*>(link)) {}

        list_link* link_ = nullptr;
    };

public:
    /// The type of the elements.
    using value_type = T;
    /// The type that `size` returns.
    using size_type = std::size_t;
    /// Goes through the elements in either direction.
    using iterator = basic_iterator<T>;
    /// The same, for const elements.
    using const_iterator = basic_iterator<const T>;
    /// Goes through the elements from the back to the front.
    using reverse_iterator = std::reverse_iterator<iterator>;
    /// The same, for const elements.
    using const_reverse_iterator = std::reverse_iterator<const_iterator>;

    /// One pass over a list, for a range-based `for`. The loop may remove or destroy any element,
    /// and may destroy the list. An added element is visited only if it is put next to one that the
    /// walk has not reached yet.
    class walker {
    public:
        /// The iterator of a walk.
        struct cursor {
            /// The type of the elements.
            using value_type = T;
            /// Standard ranges require it of every iterator.
            using difference_type = std::ptrdiff_t;

            /// The walk that this iterator advances.
            walker* walk;
            /// The element that the walk is at, or null at the end.
            T* current;

            /// The element that the walk is at. The walk must not have ended.
            T& operator*() const noexcept { return *current; }
            /// Moves to the next element that is still in the list.
            cursor& operator++() noexcept { return *this = walk->begin(); }
            void operator++(int) noexcept { ++*this; }
            /// Whether the walk has ended.
            bool operator==(std::default_sentinel_t) const noexcept { return current == nullptr; }
        };

        walker(const walker&) = delete;
        walker& operator=(const walker&) = delete;

        /// Moves the walk to its next element, and returns an iterator at it. A walk runs only
        /// once.
        cursor begin() noexcept {
            return {this,
                    static_cast<T*>(detail::link_ring::advance(bookmark_, end_, is_forward_))};
        }
        /// What an iterator is equal to when the walk has ended.
        [[nodiscard]] std::default_sentinel_t end() const noexcept { return {}; }

    private:
        friend intrusive_list;

        walker(detail::link_ring& ring, bool is_forward) noexcept : is_forward_(is_forward) {
            ring.put(bookmark_, nullptr, ring.head, is_forward);
            ring.put(end_, nullptr, ring.head, !is_forward);
        }

        list_link bookmark_;
        list_link end_;
        bool is_forward_;
    };

    /// A walk from the front.
    [[nodiscard]] walker walk() noexcept { return {ring_, true}; }
    /// A walk from the back.
    [[nodiscard]] walker walk_back() noexcept { return {ring_, false}; }

    /// An iterator at the first element, or `end()` if there is none.
    [[nodiscard]] iterator begin() noexcept { return std::next(end()); }
    /// The position after the last element.
    [[nodiscard]] iterator end() noexcept { return iterator{&ring_.head}; }
    /// An iterator at the first element, or `end()` if there is none.
    [[nodiscard]] const_iterator begin() const noexcept { return std::next(end()); }
    /// The position after the last element.
    [[nodiscard]] const_iterator end() const noexcept { return const_iterator{&ring_.head}; }
    /// A reverse iterator at the last element, or `rend()` if there is none.
    [[nodiscard]] reverse_iterator rbegin() noexcept { return reverse_iterator{end()}; }
    /// The position before the first element.
    [[nodiscard]] reverse_iterator rend() noexcept { return reverse_iterator{begin()}; }
    /// A reverse iterator at the last element, or `rend()` if there is none.
    [[nodiscard]] const_reverse_iterator rbegin() const noexcept {
        return const_reverse_iterator{end()};
    }
    /// The position before the first element.
    [[nodiscard]] const_reverse_iterator rend() const noexcept {
        return const_reverse_iterator{begin()};
    }

    /// How many elements it has. It takes constant time.
    [[nodiscard]] std::size_t size() const noexcept { return ring_.size; }
    /// Whether it has no elements.
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }
    /// Whether the element is in this list. It takes constant time.
    [[nodiscard]] bool contains(const T& element) const noexcept {
        return ring_.has(element.*Link);
    }

    /// The first element. The list must not be empty.
    [[nodiscard]] T& front() const { return end_element(true); }
    /// The last element. The list must not be empty.
    [[nodiscard]] T& back() const { return end_element(false); }

    /// The element must be in this list.
    [[nodiscard]] iterator iterator_to(T& element) { return iterator{&link_of(element)}; }

    /// Makes it the first element. It first leaves any list that its link is in.
    void push_front(T& element) noexcept { put(element, ring_.head, true); }
    /// Makes it the last element. It first leaves any list that its link is in.
    void push_back(T& element) noexcept { put(element, ring_.head, false); }
    /// Puts `element` right before `place`, which must be in this list. The element first leaves
    /// any list that its link is in.
    void insert_before(T& place, T& element) { put(element, link_of(place), false); }
    /// Like `insert_before`, but puts `element` right after `place`.
    void insert_after(T& place, T& element) { put(element, link_of(place), true); }

    /// Like `insert_before`, at an iterator of this list, which may be `end()`. It returns an
    /// iterator at the element.
    iterator insert(const_iterator before, T& element) {
        detail::expects(before == end() || ring_.has(*before.link_),
                        "keel: this iterator is not of this list");
        put(element, *before.link_, false);
        return iterator{&(element.*Link)};
    }

    /// Nothing happens if it is not in this list.
    void remove(T& element) noexcept {
        if (contains(element)) {
            (element.*Link).unlink();
        }
    }

    /// Takes the element out, and gives the next.
    iterator erase(const_iterator place) noexcept {
        const iterator next{std::next(place).link_};
        place.link_->unlink();
        return next;
    }

    /// Takes every element out, and ends any walk.
    void clear() noexcept { ring_.clear(); }

private:
    void put(T& element, list_link& place, bool is_after) noexcept {
        // An object keeps its identity when it is moved from, so it keeps its place too.
        ring_.follows_moves = !requires { typename T::keel_declaration; };
        ring_.put(element.*Link, __builtin_addressof(element), place, is_after);
    }

    list_link& link_of(T& element) const {
        detail::expects(contains(element), "keel: this element is not in this list");
        return element.*Link;
    }

    [[nodiscard]] T& end_element(bool is_front) const {
        detail::expects(!empty(), "keel: the list is empty");
        return *iterator{detail::link_ring::step(ring_.head, is_front)};
    }

    detail::link_ring ring_;
};

} // namespace keel::inline KEEL_ABI
