#pragma once

// The part of a signal that does not depend on its arguments.
//
// A firing walks the list and tests only whether each node's function is null. That is safe because
// no node leaves the list during a firing. A slot that is disconnected then only loses its
// function, and `sweep` removes its node afterwards.
//
// Nor does a node move during a firing. A change of priority marks the list as unsorted, and the
// next firing sorts it: see `slot_cursor`.
//
// Destroying a slot's callable runs user code, which may use the list. So every function here
// brings the list into a valid state first, and destroys callables last.

#include <keel/core/config.hpp>
#include <keel/core/module_links.hpp>
#include <keel/signal/function_key.hpp>
#include <keel/signal/list_hook.hpp>
#include <keel/signal/target_index.hpp>
#include <keel/signal/target_layout.hpp>

#include <climits>
#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// A `void (*)(slot_node&, Arguments...)`, stored without its type.
using erased_call = void (*)();

class slot_cursor;
class slot_list;

/// One connection. The signal's list and any `connection` handles own it together. The callable
/// follows it in memory: see `node_with`. Its `list_hook` is in its target's `incoming_list` or in
/// the signal's `target_index`, if it has a target.
struct slot_node : target_hook {
    /// What a firing calls. It is null if the firing must go through `prepare_call`: the slot is
    /// disconnected or blocked, is to be called only once, or is marked as unused.
    erased_call ready = nullptr;
    slot_node* next = nullptr;
    slot_node* previous = nullptr;
    /// Null once the slot is disconnected.
    slot_list* list = nullptr;
    /// Calls the node's callable. Null once the slot is muted or disconnected.
    erased_call function = nullptr;
    /// Destroys the callable. Null if that is trivial.
    void (*dispose)(slot_node&) noexcept = nullptr;
    /// Tells whether the slot calls this function. Null if it calls a lambda or the like.
    bool (*calls)(slot_node&, const function_key&) noexcept = nullptr;
    /// Its links to the plugins that its functions are in. They end when the callable does.
    module_links code;
    /// Orders the slots of one priority. Only wires may have equal ones: see `move_before`.
    std::int64_t sequence = 0;
    union {
        /// Orders the wires of one `sequence`.
        std::uint32_t wire_order = 0;
        /// For a slot in the `target_index`, which is never a wire.
        target_layout layout;
    };
    int priority = 0;
    std::uint32_t owners = 1;
    /// The base-2 logarithm of the node's alignment. Zero marks a `method_node`, which needs no
    /// special alignment.
    std::uint8_t alignment_bits = 0;
    bool is_blocked = false;
    bool is_once = false;
    bool is_wire : 1 = false;
    /// A wire between files. If it fires once, it disconnects itself when it has found its target.
    bool is_far : 1 = false;
    /// For a signal with a result: `function` is a `try_slot`, and not an `ask_slot`.
    bool may_lack_result : 1 = false;

    /// Whether it is a `method_node`.
    [[nodiscard]] bool is_method() const noexcept { return alignment_bits == 0; }

    [[nodiscard]] bool runs_before(const slot_node& other) const noexcept {
        if (priority != other.priority) {
            return priority > other.priority;
        }
        return sequence != other.sequence ? sequence < other.sequence
                                          : wire_order < other.wire_order;
    }

    KEEL_API void set_priority(int level);

    /// Call this after changing `is_blocked` or `is_once`.
    void update() noexcept { ready = is_blocked || is_once ? nullptr : function; }

    /// Stops all further calls, but leaves the node in its lists.
    void mute() noexcept { ready = function = nullptr; }

    void disconnect() noexcept;

    /// Has the slot disconnected when the module that holds its functions is unloaded.
    KEEL_NOINLINE KEEL_API void disconnect_on_unload(code_module& home) noexcept;

    /// For a slot that is running: takes over a pin, and releases it when the firing is over.
    KEEL_COLD KEEL_API void unpin_after_firing(code_module& home) noexcept;

    /// Calls `dispose`, and keeps its module loaded until it has returned.
    KEEL_COLD KEEL_API void dispose_in_plugin() noexcept;

    /// For a node that is not `ready`: the function to call, or null if there is none. It
    /// disconnects a slot that is to be called only once.
    KEEL_NOINLINE KEEL_API erased_call prepare_call() noexcept;

    /// The function that a firing must call now, or null if there is none.
    KEEL_ALWAYS_INLINE erased_call take_call() noexcept {
        if (ready == nullptr) [[unlikely]] {
            return prepare_call();
        }
        return ready;
    }

    friend void keel_retain(slot_node& node) noexcept { ++node.owners; }

    friend void keel_release(slot_node& node) noexcept {
        if (--node.owners == 0) {
            node.free();
        }
    }

private:
    KEEL_NOINLINE KEEL_API void free() noexcept;
};

/// The connections whose slots belong to one receiver. It does not own them.
class incoming_list {
public:
    void add(slot_node& node) noexcept { node.hook_into(head_); }

    [[nodiscard]] bool empty() const noexcept { return head_ == nullptr; }

    /// Visits the newest first. `function` must not change the list.
    template <class Function>
    void for_each(Function function) const {
        for (list_hook* each = head_; each != nullptr; each = each->next_hook()) {
            function(static_cast<slot_node&>(*each));
        }
    }

    void mute() noexcept {
        for_each([](slot_node& node) { node.mute(); });
    }

    /// Makes `is_unused` true until a slot is called or connected. A call sets `ready` again in
    /// `prepare_call`, so firings need no further test.
    void mark_unused() noexcept {
        for_each([](slot_node& node) { node.ready = nullptr; });
    }

    [[nodiscard]] bool is_unused() const noexcept {
        bool unused = true;
        for_each([&](const slot_node& node) { unused = unused && node.ready == nullptr; });
        return unused;
    }

    /// Mutes all the slots first, because one callable's destructor may fire another's signal.
    void disconnect_all() noexcept {
        mute();
        while (head_ != nullptr) {
            static_cast<slot_node*>(head_)->disconnect();
        }
    }

private:
    friend slot_list;

    list_hook* head_ = nullptr;
};

/// What a slot belongs to. Both are null for a slot that has no target.
struct slot_target {
    /// The list of a target that disconnects its slots when it is destroyed.
    incoming_list* incoming = nullptr;
    /// The address of any other target.
    const void* address = nullptr;
    target_layout layout = {};

    /// The target at this address.
    template <class T>
    static slot_target at(T* target) noexcept {
        return {nullptr, target, target_layout_of<T>()};
    }
};

/// A signal's slots, in order. It is allocated apart from the signal, so that the signal can move,
/// and a slot can destroy the signal during a firing.
class slot_list {
public:
    /// Marks a firing. While one exists, no node leaves the list and the list is not freed.
    class firing {
    public:
        explicit firing(slot_list& list) noexcept : list_(list) { ++list_.firings_; }
        firing(const firing&) = delete;
        firing& operator=(const firing&) = delete;

        ~firing() {
            if (--list_.firings_ == 0 && list_.needs_sweep_) [[unlikely]] {
                list_.sweep();
            }
        }

    private:
        slot_list& list_;
    };

    /// Adds a new node at the end. The list takes over the node's first reference.
    void append(slot_node& node) noexcept {
        node.list = this;
        node.previous = last;
        node.sequence = ++added_;
        if (last == nullptr) {
            first = &node;
        } else {
            last->next = &node;
            if (last->priority < 0) [[unlikely]] {
                mark_unsorted(1);
            }
        }
        last = &node;
        ++size;
    }

    /// Like `append`, but the slot runs before all others.
    void prepend(slot_node& node) noexcept {
        node.list = this;
        node.priority = INT_MAX;
        node.sequence = -++added_;
        insert(node, first);
        ++size;
    }

    /// Lets `remove_target` find a new node, and has it disconnected with a tracked target. Such a
    /// target is known by its list, which stays in place when a receiver moves.
    void track(slot_node& node, slot_target target) noexcept {
        if (target.incoming != nullptr) {
            node.target = target.incoming;
            target.incoming->add(node);
        } else if (target.address != nullptr) {
            node.target = target.address;
            node.layout = target.layout;
            by_address_.add(node);
        }
    }

    /// The target that stands in for none, for a slot that calls a free function.
    [[nodiscard]] slot_target free_functions() const noexcept { return {nullptr, &by_address_}; }

    /// From the next firing, a wire runs where the wire `next` does, or last if that is null. Its
    /// `wire_order` must be lower than that of `next`.
    void move_before(slot_node& node, const slot_node* next) noexcept {
        node.sequence = next != nullptr ? next->sequence : ++added_;
        mark_unsorted(all_nodes);
    }

    /// Disconnects the slot. During a firing its node stays until `sweep`.
    void remove(slot_node& node) noexcept {
        detach(node);
        if (firings_ != 0) {
            node.hook_into(removed_);
            needs_sweep_ = true;
        } else {
            unlink(node);
            release_node(node);
        }
    }

    /// Disconnects every slot.
    KEEL_API void remove_all() noexcept;

    /// Disconnects the slots of either part of `target`, and returns how many. If `function` is not
    /// null, they must also call that.
    KEEL_NOINLINE KEEL_API std::size_t remove_target(slot_target target,
                                                     const function_key* function);

    /// Called when the signal is destroyed. It disconnects every slot, and frees the list as soon
    /// as no firing uses it.
    KEEL_NOINLINE KEEL_API void abandon() noexcept;

    void block(bool is_blocked) noexcept {
        is_blocked_ = is_blocked;
        is_ready_ = !is_blocked_ && is_sorted_;
    }

    [[nodiscard]] bool is_blocked() const noexcept { return is_blocked_; }

    /// Whether it is sorted and not blocked, so that a firing needs only one test.
    [[nodiscard]] KEEL_ALWAYS_INLINE bool is_ready() const noexcept { return is_ready_; }

    /// How many firings are under way.
    [[nodiscard]] std::uint32_t firings() const noexcept { return firings_; }

    friend void keel_retain(slot_list& list) noexcept { ++list.owners_; }

    friend void keel_release(slot_list& list) noexcept {
        if (--list.owners_ == 0) {
            list.free();
        }
    }

    slot_node* first = nullptr;
    slot_node* last = nullptr;
    std::size_t size = 0;
    /// The connections through which other signals fire this one.
    incoming_list incoming;

private:
    friend slot_cursor;
    friend slot_node;

    /// More nodes than any list has.
    static constexpr std::int64_t all_nodes = INT64_MAX / 2;

    /// Has the next firing sort this many more nodes at the end, and any that are added until then.
    void mark_unsorted(std::int64_t count) noexcept {
        const std::int64_t before = is_sorted_ ? added_ : sorted_mark_;
        sorted_mark_ = count == all_nodes ? -all_nodes : before - count;
        is_sorted_ = is_ready_ = false;
    }

    /// Links a node in front of `next`, or at the end if that is null.
    void insert(slot_node& node, slot_node* next) noexcept {
        node.next = next;
        node.previous = next != nullptr ? next->previous : last;
        (node.previous != nullptr ? node.previous->next : first) = &node;
        (next != nullptr ? next->previous : last) = &node;
    }

    void detach(slot_node& node) noexcept {
        node.mute();
        node.unhook();
        node.list = nullptr;
        --size;
    }

    /// The part of `remove_target` for one `slot_node::target`. The list that begins at
    /// `candidates` has all its slots. `layout` is zero for a target that keeps that list.
    KEEL_NOINLINE KEEL_API void remove_matches(list_hook* candidates, const void* target,
                                               target_layout layout,
                                               const function_key* function) noexcept;

    KEEL_NOINLINE KEEL_API void free() noexcept;

    void unlink(slot_node& node) noexcept {
        (node.previous != nullptr ? node.previous->next : first) = node.next;
        (node.next != nullptr ? node.next->previous : last) = node.previous;
    }

    static void release_node(slot_node& node) noexcept {
        if (node.dispose != nullptr) {
            node.code.empty() ? node.dispose(node) : node.dispose_in_plugin();
        }
        node.code.clear();
        keel_release(node);
    }

    /// Removes the nodes that were disconnected during a firing.
    KEEL_NOINLINE KEEL_API void sweep() noexcept;

    bool is_ready_ = true;
    bool is_sorted_ = true;
    bool is_blocked_ = false;
    bool needs_sweep_ = false;
    bool is_abandoned_ = false;
    std::uint32_t firings_ = 0;
    /// Counts the signal and each `scoped_block`.
    std::uint32_t owners_ = 1;
    /// How many sequence numbers have been given out.
    std::int64_t added_ = 0;
    /// In an unsorted list, all but the last `added_ - sorted_mark_` nodes are in order.
    std::int64_t sorted_mark_ = 0;
    /// The nodes that wait for `sweep`.
    list_hook* removed_ = nullptr;
    target_index by_address_;
    /// Released by the next `sweep`. See `slot_node::unpin_after_firing`.
    module_links pins_;
};

inline void slot_node::disconnect() noexcept {
    if (list != nullptr) {
        list->remove(*this);
    }
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/signal/slot_list.ipp>
#endif
