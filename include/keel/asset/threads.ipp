#pragma once

#include <keel/asset/threads.hpp>

#include <keel/core/stack.hpp>

namespace keel::inline KEEL_ABI::detail {

void asset_threads::enter(load_frame& frame) noexcept {
    const load_frame* const outer = innermost();
    frame.depth = outer == nullptr ? 1 : outer->depth + 1;
    frame.position = stack_position(&frame);
    frame.start = outer == nullptr ? frame.position : outer->start;
    frame.hook_into(frames_);
}

bool asset_threads::may_nest() const noexcept {
    constexpr std::size_t deepest = 16;
    const load_frame* const frame = innermost();
    if (frame == nullptr) {
        return true;
    }
    const char local = 0;
    const std::uintptr_t here = stack_position(&local);
    // Assume that the next loader needs as much stack as the innermost one has used.
    const std::size_t step = frame->position > here ? frame->position - here : 0;
    return frame->depth < deepest &&
           stack_room{frame->start, here}.holds(step, stack_room::most_reserves);
}

vector<const asset_version*> asset_threads::loading_anywhere() const {
    vector<const asset_version*> all;
    for (list_hook* each = frames_; each != nullptr; each = each->next_hook()) {
        all.push_back(static_cast<load_frame*>(each)->version);
    }
    return all;
}

void asset_threads::begin_wait(const asset_entry& wanted) {
    waits_.push_back({std::this_thread::get_id(), &wanted});
}

void asset_threads::end_wait() noexcept {
    waits_[place_of_wait(std::this_thread::get_id())] = waits_.back();
    waits_.pop_back();
}

bool asset_threads::would_deadlock(const asset_entry& wanted) const noexcept {
    for (const asset_entry* next = &wanted;
         next->current_stage == asset_entry::stage::loading || next->is_changing;) {
        const std::size_t place = place_of_wait(next->builder);
        if (place == waits_.size()) {
            return next->builder == std::this_thread::get_id();
        }
        next = waits_[place].wanted;
    }
    return false;
}

std::size_t asset_threads::place_of_wait(std::thread::id thread) const noexcept {
    std::size_t place = 0;
    while (place < waits_.size() && waits_[place].thread != thread) {
        ++place;
    }
    return place;
}

} // namespace keel::inline KEEL_ABI::detail
