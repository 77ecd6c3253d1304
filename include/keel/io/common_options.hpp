#pragma once

// What the options of a save, a load and a pack have in common.

#include <keel/codec/limits.hpp>
#include <keel/codec/progress.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function.hpp>

namespace keel::inline KEEL_ABI {

/// Called now and then, on the thread that saves or loads. It returns false to cancel.
using progress_function = std::function<bool(const progress&)>;

} // namespace keel::inline KEEL_ABI
