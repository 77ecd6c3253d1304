#pragma once

#include <keel/core/assertion.hpp>
#include <keel/core/config.hpp>
#include <keel/signal/slot.hpp>
#include <keel/signal/slot_list.hpp>

#include <cstdint>
#include <utility>

// The slot with which one signal fires another.

namespace keel::inline KEEL_ABI::detail {

/// Counts the forwarders that are on this thread's stack.
class forwarding_depth {
public:
    forwarding_depth() noexcept { ++depth; }
    forwarding_depth(const forwarding_depth&) = delete;
    forwarding_depth& operator=(const forwarding_depth&) = delete;
    ~forwarding_depth() { --depth; }

    [[nodiscard]] static bool is_deep() noexcept { return depth > 16; }

private:
    static inline constinit thread_local int depth = 0;
};

/// Firings that lie inside one another, kept on the heap.
class firing_stack {
public:
    firing_stack() = default;
    firing_stack(const firing_stack&) = delete;
    firing_stack& operator=(const firing_stack&) = delete;

    ~firing_stack() {
        while (top_ != nullptr) {
            pop();
        }
    }

    void push(slot_list& list) {
        constexpr std::uint32_t most_rounds = 10'000;
        expects(list.firings() < most_rounds,
                "keel: signals forward to one another in a loop; disconnect one of them");
        if (list.first != nullptr && !list.is_blocked) {
            top_ = new frame{slot_list::firing{list}, list.first, list.last, top_};
        }
    }

    /// The node whose turn it is, or null once every firing is over.
    slot_node* next() noexcept {
        while (top_ != nullptr && top_->node == nullptr) {
            pop();
        }
        return top_ == nullptr
                   ? nullptr
                   : std::exchange(top_->node,
                                   top_->node == top_->last ? nullptr : top_->node->next);
    }

private:
    struct frame {
        slot_list::firing hold;
        slot_node* node;
        const slot_node* last;
        frame* outer;
    };

    void pop() noexcept { delete std::exchange(top_, top_->outer); }

    frame* top_ = nullptr;
};

/// Fires another signal's slots. A long chain of these takes no more stack than a short one.
template <class... Passed>
struct forwarder {
    slot_list* list;

    void operator()(Passed... arguments) const {
        if (const forwarding_depth inside; forwarding_depth::is_deep()) [[unlikely]] {
            fire_chain(arguments...);
        } else {
            fire_slots<Passed...>(*list, arguments...);
        }
    }

private:
    KEEL_NOINLINE void fire_chain(Passed... arguments) const {
        firing_stack firings;
        firings.push(*list);
        while (slot_node* const node = firings.next()) {
            const erased_call call = node->ready != nullptr ? node->ready : node->take_turn();
            if (call == detail::erase_call(&call_slot<forwarder, Passed...>)) {
                firings.push(*node_with<forwarder>::of(*node).list);
            } else if (call != nullptr) {
                reinterpret_cast<void (*)(slot_node&, Passed...)>(call)(*node, arguments...);
            }
        }
    }
};

} // namespace keel::inline KEEL_ABI::detail
