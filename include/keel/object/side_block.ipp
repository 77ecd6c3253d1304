#pragma once

#include <keel/object/side_block.hpp>

#include <keel/core/exchange.hpp>
#include <keel/object/id_records.hpp>

namespace keel::inline KEEL_ABI::detail {

void side_block::expire() noexcept {
    incoming.mute();
    while (outgoing != nullptr) {
        outgoing->unhook(); // the wire stays with its signal, which a destructor may fire
    }
    visitors_.fetch_add(closed, std::memory_order_acq_rel);
    while (visitors_.load(std::memory_order_acquire) != closed) {
        // A thread in `lock` is a few instructions from leaving, and new ones leave at once.
    }
}

void side_block::part_from_object() noexcept {
    if (before_end != nullptr && target_count_->is_ending()) {
        before_end->finish(*before_end);
    }
    incoming.disconnect_all();
    delete detail::exchange(kept, nullptr);
    delete detail::exchange(instance, nullptr);
    delete[] detail::exchange(label, nullptr);
    give_up_id(id.load(std::memory_order_acquire));
    pins.clear();
    keel_release(*this);
}

} // namespace keel::inline KEEL_ABI::detail
