#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>

#include <type_traits>

namespace keel::inline KEEL_ABI::detail {

/// Runs `work`, which may call `KEEL_COLD` functions even when it succeeds. GCC assumes that code
/// after such a call never runs, and optimises it for size. This hides those calls from it, so that
/// the code of the user who called keel is still optimised for speed.
template <class T = void>
KEEL_NOINLINE result<T> hide_cold_calls(std::type_identity_t<function_ref<result<T>()>> work) {
    return work();
}

/// The same for work that cannot fail.
KEEL_NOINLINE inline void run_hiding_cold_calls(function_ref<void()> work) {
    work();
}

} // namespace keel::inline KEEL_ABI::detail
