#pragma once

#include <keel/patch/history_state.hpp>

namespace keel::inline KEEL_ABI::detail {

void keel_retain(history_state& state) noexcept {
    state.owners.retain();
}

void keel_release(history_state& state) noexcept {
    if (state.owners.release()) {
        delete &state;
    }
}

} // namespace keel::inline KEEL_ABI::detail
