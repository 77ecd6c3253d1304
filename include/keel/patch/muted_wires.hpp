#pragma once

#include <keel/core/config.hpp>
#include <keel/core/runtime.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Stops wires from delivering on this thread, until it is destroyed. Whoever changes objects
/// meanwhile must call their `on_changed` once that has succeeded.
class muted_wires {
public:
    muted_wires() noexcept : before_(this_thread_state().are_wires_muted) {
        this_thread_state().are_wires_muted = true;
    }

    muted_wires(const muted_wires&) = delete;
    muted_wires& operator=(const muted_wires&) = delete;
    ~muted_wires() { this_thread_state().are_wires_muted = before_; }

private:
    bool before_;
};

} // namespace keel::inline KEEL_ABI::detail
