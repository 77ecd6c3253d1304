#pragma once

#include <keel/core/config.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

class conversion_services;
class wire_error_trap;
class wire_frame;

/// What the higher layers keep for each thread, and a call must carry from the host into a plugin
/// and back. `this_thread_state` gives it. It must need no destructor: one that runs at the end of
/// a thread would stop a plugin from being unloaded.
struct thread_state {
    /// The innermost wire that is delivering.
    wire_frame* innermost_wire = nullptr;
    /// How many more deliveries other deliveries may cause.
    std::int64_t wire_allowance = INT64_MAX;
    /// Where a wire's error goes, if not to the handler.
    wire_error_trap* innermost_trap = nullptr;
    /// The context for conversions of values.
    const conversion_services* conversions = nullptr;
    /// After `seed_ids`: the state of `next_random` for the thread's new ids.
    std::uint64_t id_sequence = 0;
    bool are_ids_seeded = false;
    /// While a patch is applied, wires deliver nothing.
    bool are_wires_muted = false;
    /// Whether `keel::apply` is at work, and has not set the clock of a flow graph. The nodes that
    /// it adds have then never run, whereas those of a restore or an undo have.
    bool is_applying_edit = false;
    /// Whether a report is being written. A getter or a sink may report in turn.
    bool is_reporting = false;
};

} // namespace keel::inline KEEL_ABI::detail
