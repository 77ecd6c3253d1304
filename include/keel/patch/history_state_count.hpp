#pragma once

// Lets a `counted_ptr` hold a `history_state` without its definition.

#include <keel/core/config.hpp>

namespace keel::inline KEEL_ABI::detail {

class history_state;

KEEL_API void keel_retain(history_state& state) noexcept;
KEEL_API void keel_release(history_state& state) noexcept;

} // namespace keel::inline KEEL_ABI::detail
