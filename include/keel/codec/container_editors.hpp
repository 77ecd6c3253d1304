#pragma once

// Implements `operations::edit`. The caller has checked the indices and the keys. An erased element
// is destroyed last, because its destructor may look at the container.

#include <keel/codec/associative_traits.hpp>
#include <keel/codec/fresh.hpp>
#include <keel/codec/shape.hpp>
#include <keel/codec/storage.hpp>
#include <keel/core/config.hpp>
#include <keel/core/temporary.hpp>

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

using edit_function = void (*)(void* whole, container_edit& job);

/// Whether any container of this type may take over the nodes of any other.
template <class T>
inline constexpr bool shares_nodes =
    std::allocator_traits<typename T::allocator_type>::is_always_equal::value;

/// The iterator that is `count` steps after `start`.
template <class Iterator>
Iterator stepped(Iterator start, std::size_t count) {
    for (; count != 0; --count) {
        ++start;
    }
    return start;
}

/// Edits a vector, a deque, a list, a forward_list or a wide string.
template <class T>
class sequence_editor {
    using element = typename T::value_type;

public:
    static constexpr bool is_indexed = requires(T& elements) { elements[0]; };

    /// Null if the edits would have to move elements that cannot be moved.
    static constexpr edit_function function() noexcept {
        constexpr bool can_move = std::is_move_constructible_v<element>;
        if constexpr (is_indexed) {
            if constexpr (can_move) {
                return &edit_indexed;
            }
        } else if constexpr (can_move || shares_nodes<T>) {
            return &edit_linked;
        }
        return nullptr;
    }

private:
    /// Each edit takes one element out, and moves those between its old and its new place by one.
    /// A swap moves only the one in its new place.
    KEEL_COLD static void edit_indexed(void* whole, container_edit& job) {
        T& elements = *static_cast<T*>(whole);
        const bool is_insertion = job.what == container_edit::action::insert;
        const bool is_erasure = job.what == container_edit::action::erase;
        element* source =
            std::addressof(is_insertion ? (*static_cast<T*>(job.donor))[0] : elements[job.from]);
        if constexpr (requires { elements.pop_front(); }) {
            // At its front too, a deque moves no other element.
            if (is_insertion && job.to == 0) {
                elements.emplace_front(std::move(*source));
                return;
            }
            if (is_erasure && job.from == 0) {
                return take_out(*source, [&](element&) { elements.pop_front(); });
            }
        }
        if (is_insertion) {
            // Where it can, this grows by the same function as a load, which saves code.
            if constexpr (std::is_arithmetic_v<element>) {
                elements.push_back(*source);
            } else if constexpr (starts_by_default<element>) {
                elements.emplace_back();
            } else {
                source = std::addressof(elements.emplace_back(std::move(*source)));
            }
        }
        take_out(*source, [&](element& taken) {
            const std::size_t end = is_erasure ? elements.size() - 1 : job.to;
            for (std::size_t gap = is_insertion ? elements.size() - 1 : job.from; gap != end;) {
                const std::size_t step = gap < end ? gap + 1 : gap - 1;
                const std::size_t next = job.what == container_edit::action::swap ? end : step;
                move_into(elements[gap], std::move(elements[next]));
                gap = next;
            }
            if (is_erasure) {
                elements.pop_back();
            } else {
                move_into(elements[end], std::move(taken));
            }
        });
    }

    /// Moves an element to a temporary for the time of `use`.
    template <class Use>
    static void take_out(element& source, Use use) {
        if constexpr (fits_on_stack<element>) {
            element taken(std::move(source));
            use(taken);
        } else {
            use(heap_optional<element>{}.emplace(std::move(source)));
        }
    }

    /// Each edit but a sort passes one node through a second list.
    KEEL_COLD static void edit_linked(void* whole, container_edit& job) {
        T& elements = *static_cast<T*>(whole);
        if (job.what == container_edit::action::sort) {
            elements.sort([&job](const element& left, const element& right) {
                return job.rank_of(job.key, std::addressof(left)) <
                       job.rank_of(job.key, std::addressof(right));
            });
            return;
        }
        T taken(elements.get_allocator());
        if (job.what != container_edit::action::insert) {
            pass_node(elements, job.from, taken, 0);
        } else if constexpr (shares_nodes<T>) {
            taken.swap(*static_cast<T*>(job.donor));
        } else {
            taken.emplace_front(std::move(static_cast<T*>(job.donor)->front()));
        }
        if (job.what != container_edit::action::erase) {
            pass_node(taken, 0, elements, job.to);
        }
    }

    static void pass_node(T& source, std::size_t from, T& target, std::size_t to) {
        if constexpr (requires { source.before_begin(); }) {
            target.splice_after(stepped(target.before_begin(), to), source,
                                stepped(source.before_begin(), from));
        } else {
            target.splice(to == target.size() ? target.end() : stepped(target.begin(), to), source,
                          stepped(source.begin(), from));
        }
    }
};

/// Edits a set or a map.
template <class T>
class keyed_editor {
    using traits = associative_traits<T>;
    using key = typename traits::key;

public:
    /// Null if an insertion would have to move a key or a value that cannot be moved.
    static constexpr edit_function function() noexcept {
        if constexpr (shares_nodes<T> || (std::is_move_constructible_v<key> &&
                                          std::is_move_constructible_v<typename traits::mapped>)) {
            return &edit;
        } else {
            return nullptr;
        }
    }

private:
    KEEL_COLD static void edit(void* whole, container_edit& job) {
        T& entries = *static_cast<T*>(whole);
        if (job.what == container_edit::action::erase) {
            static_cast<void>(entries.extract(job.key != nullptr
                                                  ? entries.find(*static_cast<const key*>(job.key))
                                                  : stepped(entries.begin(), job.from)));
            return;
        }
        T& donor = *static_cast<T*>(job.donor);
        auto node = donor.extract(donor.begin());
        const auto added = [&] {
            if constexpr (shares_nodes<T>) {
                return entries.insert(entries.end(), std::move(node));
            } else if constexpr (traits::is_map) {
                return entries.emplace_hint(entries.end(), std::move(node.key()),
                                            std::move(node.mapped()));
            } else {
                return entries.emplace_hint(entries.end(), std::move(node.value()));
            }
        }();
        job.key = std::addressof(traits::key_of(*added));
    }
};

} // namespace keel::inline KEEL_ABI::detail
