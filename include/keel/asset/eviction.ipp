#pragma once

#include <keel/asset/eviction.hpp>

#include <keel/core/attempt.hpp>
#include <keel/core/exchange.hpp>

#include <initializer_list>

namespace keel::inline KEEL_ABI::detail {

eviction_policy::eviction_policy() noexcept {
    for (node* const head : {&small_, &main_}) {
        head->previous = head->next = head;
    }
}

void eviction_policy::admit(node& added) noexcept {
    const auto found = ghosts_.find(added.hash);
    added.is_in_main = found != ghosts_.end() && may_enter_main(added.size, found->second);
    if (found != ghosts_.end()) {
        ghosts_.erase(found->first);
    }
    added.uses = 0;
    added.last_use = ++clock_;
    main_bytes_ += added.is_in_main ? added.size : 0;
    ++count_;
    requeue(added);
}

void eviction_policy::resize(node& changed, std::uint64_t size) noexcept {
    main_bytes_ += changed.is_in_main ? size - changed.size : 0;
    changed.size = size;
}

void eviction_policy::requeue(node& freed) noexcept {
    if (freed.next == nullptr) {
        node& head = freed.is_in_main ? main_ : small_;
        freed.previous = detail::exchange(head.previous, &freed);
        freed.previous->next = &freed;
        freed.next = &head;
    }
}

void eviction_policy::remove(node& gone) noexcept {
    unlink(gone);
    main_bytes_ -= detail::exchange(gone.is_in_main, false) ? gone.size : 0;
    --count_;
}

eviction_policy::node* eviction_policy::choose(function_ref<bool(node&)> is_unused) noexcept {
    while (small_.next != &small_ || main_.next != &main_) {
        const bool from_main =
            small_.next == &small_ || (main_.next != &main_ && main_bytes_ > main_share_);
        node& oldest = *(from_main ? main_ : small_).next;
        unlink(oldest);
        if (is_unused(oldest) && !(from_main ? requeue_if_used(oldest) : promote(oldest))) {
            if (!oldest.is_in_main) {
                attempt([&] { add_ghost(oldest); }); // without memory, do without the ghost
            }
            return &oldest;
        }
    }
    return nullptr;
}

void eviction_policy::unlink(node& gone) noexcept {
    if (gone.next != nullptr) {
        gone.previous->next = gone.next;
        gone.next->previous = gone.previous;
        gone.next = nullptr;
    }
}

bool eviction_policy::requeue_if_used(node& oldest) noexcept {
    if (oldest.uses == 0) {
        return false;
    }
    --oldest.uses;
    requeue(oldest);
    return true;
}

bool eviction_policy::promote(node& oldest) noexcept {
    if (oldest.uses == 0 && main_bytes_ + oldest.size > main_share_) {
        return false;
    }
    oldest.uses = 0;
    oldest.is_in_main = true;
    main_bytes_ += oldest.size;
    requeue(oldest);
    return true;
}

bool eviction_policy::may_enter_main(std::uint64_t size, std::uint64_t last_use) noexcept {
    if (main_bytes_ + size <= main_share_ || main_.next == &main_) {
        return true;
    }
    // Bring the asset that would be evicted next to the front.
    while (main_.next->uses != 0) {
        node& oldest = *main_.next;
        unlink(oldest);
        requeue_if_used(oldest);
    }
    return main_.next->last_use < last_use;
}

void eviction_policy::add_ghost(const node& gone) {
    constexpr std::size_t fewest_ghosts = 64;
    ghost_order_.push_back({gone.hash, gone.last_use});
    ghosts_.insert({gone.hash, 0}).first->second = gone.last_use;
    while (ghost_order_.size() - oldest_ghost_ > fewest_ghosts + (2 * count_)) {
        // The asset may have come back since, and may have left a newer ghost.
        const ghost oldest = ghost_order_[oldest_ghost_++];
        if (const auto found = ghosts_.find(oldest.hash);
            found != ghosts_.end() && found->second == oldest.last_use) {
            ghosts_.erase(found->first);
        }
    }
    if (oldest_ghost_ > ghost_order_.size() / 2) {
        erase_at(ghost_order_, 0, oldest_ghost_);
        oldest_ghost_ = 0;
    }
}

} // namespace keel::inline KEEL_ABI::detail
