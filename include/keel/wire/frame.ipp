#pragma once

#include <keel/wire/frame.hpp>

#include <keel/core/error.hpp>
#include <keel/core/text.hpp>
#include <keel/core/vector.hpp>
#include <keel/wire/error_trap.hpp>

#include <string>

namespace keel::inline KEEL_ABI::detail {

/// The message for a cascade that was too deep. `trail` has its wires, the outermost first. If they
/// form a loop, the message lists one round of it.
KEEL_COLD inline std::string cascade_message(const vector<const wire_state*>& trail,
                                             bool is_stack_full) {
    constexpr std::size_t most_shown = 16;
    std::size_t start = 0;
    std::size_t end = trail.size();
    for (std::size_t first = 0; first < trail.size() && end == trail.size(); ++first) {
        for (std::size_t again = first + 1; again < end; ++again) {
            if (trail[again] == trail[first]) {
                start = first;
                end = again;
            }
        }
    }
    std::string text = concatenate({end == trail.size() ? "a chain" : "a loop",
                                    " of wires was stopped ", trail.size() - 1, " deep: "});
    for (std::size_t shown = 0; start + shown < end && shown <= most_shown; ++shown) {
        text += shown == 0 ? "" : ", ";
        text += shown == most_shown ? "..." : trail[start + shown]->text();
    }
    return concatenate({text, "; break it, or pass through a keel::queue",
                        is_stack_full ? ", or " : "", is_stack_full ? stack_advice : ""});
}

bool wire_frame::has_stack_room() const noexcept {
    std::size_t step = 0;
    std::size_t reserves = 1;
    const wire_frame* inner = this;
    for (; inner->outer_ != nullptr; inner = inner->outer_) {
        const wire_frame& earlier = *inner->outer_;
        if (earlier.wire_->slot == wire_->slot && earlier.position_ > inner->position_) {
            const std::size_t used = earlier.position_ - inner->position_;
            step = used > step ? used : step;
        }
        reserves = earlier.wire_ == wire_ ? stack_room::most_reserves : reserves;
    }
    return stack_room{inner->position_, position_}.holds(step, reserves);
}

bool wire_frame::stop() {
    constexpr std::size_t stopped = 2 * wire_depth_limit;
    if (depth_ > stopped) {
        return false;
    }
    const bool is_stack_full = depth_ <= wire_depth_limit;
    std::size_t count = 0;
    for (wire_frame* frame = this; frame != nullptr; frame = frame->outer_, ++count) {
        frame->depth_ = stopped;
    }
    vector<const wire_state*> trail(count);
    for (const wire_frame* frame = this; frame != nullptr; frame = frame->outer_) {
        trail[--count] = frame->wire_;
    }
    wire_error_trap::report(
        {errc::wire_loop,
         thread_.wire_allowance >= 0
             ? cascade_message(trail, is_stack_full)
             : concatenate({"one event has set off too many others, from ", trail[0]->text(),
                            "; look for wires that multiply it, or raise host.most_events"})});
    return false;
}

} // namespace keel::inline KEEL_ABI::detail
