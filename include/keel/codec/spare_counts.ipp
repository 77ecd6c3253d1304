#pragma once

#include <keel/codec/spare_counts.hpp>

#include <keel/core/exchange.hpp>

namespace keel::inline KEEL_ABI::detail {

void spare_counts::retain(object_entry& entry) {
    constexpr std::uint32_t many_owners = 8;
    counter& count = keel_state(*entry.target.get()).count;
    if (!is_on_ || count.owners() < many_owners) {
        count.retain();
        return;
    }
    if (entry.spare == 0) {
        stocked_.push_back(&entry);
    }
    count.retain(batch);
    entry.spare = batch;
}

weak_ptr spare_counts::observe_again(any_object& target) {
    if (&target == observed_) {
        keel_counter(*block_).retain(batch + 1U);
        weak_spare_ = batch;
        return weak_ptr::adopt(block_);
    }
    give_back_weak();
    weak_ptr made = detail::observe(&target);
    block_ = made.get();
    observed_ = is_on_ && block_ != nullptr ? &target : nullptr;
    return made;
}

// Neither of these releases the last count: an entry owns its object, and that owns its side block.

void spare_counts::give_back() noexcept {
    for (object_entry* const each : stocked_) {
        const std::uint32_t unused = detail::exchange(each->spare, std::uint8_t{0}) - 1U;
        static_cast<void>(keel_state(*each->target.get()).count.release(unused));
    }
    stocked_.clear();
    give_back_weak();
    observed_ = nullptr;
    is_on_ = false;
}

void spare_counts::give_back_weak() noexcept {
    if (weak_spare_ != 0) {
        static_cast<void>(keel_counter(*block_).release(detail::exchange(weak_spare_, 0U)));
    }
}

} // namespace keel::inline KEEL_ABI::detail
