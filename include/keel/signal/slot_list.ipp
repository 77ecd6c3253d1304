#pragma once

#include <keel/signal/slot_list.hpp>

#include <keel/core/assertion.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/memory.hpp>
#include <keel/core/runtime.hpp>

#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

erased_call slot_node::prepare_call() noexcept {
    if (is_wire && is_once && this_thread_state().are_wires_muted) {
        return nullptr; // it would be used up without delivering
    }
    const erased_call call = is_blocked ? nullptr : function;
    if (call != nullptr && is_once && !is_far) {
        disconnect();
    } else {
        ready = call;
    }
    return call;
}

void slot_node::set_priority(int level) {
    expects(!is_wire || level == 0,
            "keel: a wire's priority is always 0, because a file keeps only the order of wires; "
            "give the priority to the other slots");
    if (list == nullptr) {
        return;
    }
    priority = level;
    if ((previous == nullptr || !runs_before(*previous)) &&
        (next == nullptr || !next->runs_before(*this))) {
        return;
    }
    if (list->firings() == 0) {
        list->unlink(*this);
        list->insert(*this, nullptr);
    }
    list->mark_unsorted(next == nullptr ? 1 : slot_list::all_nodes);
}

void slot_node::disconnect_on_unload(code_module& home) noexcept {
    const auto remove = [](void* self) noexcept {
        slot_node& node = *static_cast<slot_node*>(self);
        keel_retain(node);
        // During a firing the callable would wait for `sweep`, which comes too late.
        const auto dispose_now = detail::exchange(node.dispose, nullptr);
        node.disconnect();
        if (dispose_now != nullptr) {
            dispose_now(node);
        }
        keel_release(node);
    };
    code.on_unload(home, remove, this);
}

void slot_node::unpin_after_firing(code_module& home) noexcept {
    if (list != nullptr) {
        list->pins_.pin(home);
        list->needs_sweep_ = true;
    } else {
        code.pin(home); // it has been disconnected, so `sweep` will release it
    }
    home.unpin();
}

void slot_node::dispose_in_plugin() noexcept {
    const module_pin running = code.cancel_callback();
    dispose(*this);
}

void slot_node::free() noexcept {
    free_memory(this, std::size_t{1} << alignment_bits);
}

void slot_list::remove_all() noexcept {
    const firing hold{*this};
    for (slot_node* node = first; node != nullptr; node = node->next) {
        node->disconnect();
    }
}

std::size_t slot_list::remove_target(slot_target target, const function_key* function) {
    const firing hold{*this};
    const std::size_t before = size;
    if (target.address != nullptr) {
        remove_matches(by_address_.candidates(target.address, size), target.address, target.layout,
                       function);
    }
    if (target.incoming != nullptr) {
        remove_matches(target.incoming->head_, target.incoming, {}, function);
    }
    return before - size;
}

void slot_list::remove_matches(list_hook* candidates, const void* target, target_layout layout,
                               const function_key* function) noexcept {
    // It searches the shorter list, since one target may listen to very many signals.
    const list_hook* theirs = candidates;
    for (const slot_node* ours = first; ours != nullptr && theirs != nullptr; ours = ours->next) {
        theirs = theirs->next_hook();
    }
    const bool is_own_shorter = theirs != nullptr;
    for (list_hook* each = is_own_shorter ? first : candidates; each != nullptr;) {
        auto& node = static_cast<slot_node&>(*each);
        each = is_own_shorter ? node.next : node.next_hook();
        if (node.list == this && node.target == target &&
            (layout == target_layout{} || !are_separate(layout, node.layout)) &&
            (function == nullptr || (node.calls != nullptr && node.calls(node, *function)))) {
            remove(node);
        }
    }
}

void slot_list::abandon() noexcept {
    const firing hold{*this};
    is_abandoned_ = needs_sweep_ = true;
    remove_all();
    incoming.disconnect_all();
}

void slot_list::free() noexcept {
    delete this;
}

void slot_list::sweep() noexcept {
    needs_sweep_ = false;
    const module_links pins{std::move(pins_)};
    slot_node* swept = nullptr;
    while (removed_ != nullptr) {
        auto& node = static_cast<slot_node&>(*removed_);
        node.unhook();
        unlink(node);
        node.next = detail::exchange(swept, &node);
    }
    if (is_abandoned_) {
        keel_release(*this);
    }
    while (swept != nullptr) {
        release_node(*detail::exchange(swept, swept->next));
    }
}

} // namespace keel::inline KEEL_ABI::detail
