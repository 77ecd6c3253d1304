#pragma once

#include <keel/signal/slot_list.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/memory.hpp>
#include <keel/core/runtime.hpp>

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

void slot_node::disconnect_on_unload(code_module& home) noexcept {
    const auto remove = [](void* target) noexcept {
        slot_node& node = *static_cast<slot_node*>(target);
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

void slot_list::abandon() noexcept {
    const firing hold{*this};
    is_abandoned_ = needs_sweep_ = true;
    remove_if([](const slot_node&) { return true; });
    incoming.disconnect_all();
}

void slot_list::free() noexcept {
    delete this;
}

void slot_list::sweep() noexcept {
    needs_sweep_ = false;
    const module_links pins{std::move(pins_)};
    slot_node* swept = nullptr;
    for (slot_node* node = last; node != nullptr; node = node->previous) {
        if (node->list == nullptr) {
            unlink(*node);
            node->next = detail::exchange(swept, node);
        }
    }
    if (is_abandoned_) {
        keel_release(*this);
    }
    while (swept != nullptr) {
        release_node(*detail::exchange(swept, swept->next));
    }
}

} // namespace keel::inline KEEL_ABI::detail
