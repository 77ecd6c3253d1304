#pragma once

#include <keel/core/spin_lock.hpp>

#if defined(__unix__) || defined(__APPLE__)
#include <unistd.h>
#endif

namespace keel::inline KEEL_ABI::detail {

void back_off([[maybe_unused]] unsigned tries) noexcept {
#if defined(__unix__) || defined(__APPLE__)
    constexpr unsigned most_spins = 1000;
    if (tries >= most_spins) {
        ::usleep(1); // unlike a yield, this lets a holder of lower priority run
    }
#endif
}

void spin_lock::wait_and_lock() noexcept {
    for (unsigned tries = 0; is_held_.load(std::memory_order_relaxed) || !try_lock(); ++tries) {
        back_off(tries);
    }
}

} // namespace keel::inline KEEL_ABI::detail
