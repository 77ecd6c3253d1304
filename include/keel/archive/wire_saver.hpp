#pragma once

#include <keel/archive/far_targets.hpp>
#include <keel/archive/record_writer.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/kept.hpp>
#include <keel/format/schema_writer.hpp>
#include <keel/wire/outgoing.hpp>
#include <keel/wire/state.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Calls `take_working(wire)` and `take_kept(wire, index)` for the sender's wires, in the order
/// that they were made. `working` is room for a list, so that a loop over senders allocates once.
template <class TakeWorking, class TakeKept>
void for_each_wire_in_order(const any_object& sender, vector<const wire_state*>& working,
                            TakeWorking take_working, TakeKept take_kept) {
    const kept_data* const kept = kept_of(sender);
    const std::size_t kept_count = kept == nullptr ? 0 : kept->wires.size();
    std::size_t next_kept = 0;
    list_outgoing_wires(sender, working);
    for (const wire_state* const wire : working) {
        for (; next_kept < kept_count && kept->wires[next_kept].order < wire->order; ++next_kept) {
            take_kept(kept->wires[next_kept], next_kept);
        }
        take_working(*wire);
    }
    for (; next_kept < kept_count; ++next_kept) {
        take_kept(kept->wires[next_kept], next_kept);
    }
}

/// Builds the Wires section of one message, and writes the wires' constants to the body. A wire to
/// an object that is not in the file is left out, unless it is in another placed file. See
/// docs/format.md.
class wire_saver {
public:
    /// It appends the contents of the section to `listed`.
    wire_saver(encoder& out, schema_writer& schema, binary_writer& listed) noexcept
        : out_(out), schema_(schema), listed_(listed) {}
    /// Whether some wire has been removed that a constructor may make again. See `port_saver`.
    bool needs_ports = false;
    /// Set for a file, if the process has a cache.
    far_targets* others = nullptr;

    /// Sorts the senders by number, and writes the wires of each.
    KEEL_API void write_all(vector<numbered_object>& senders);

private:
    /// Writes working wires and kept ones together, in the order that they were made.
    inline void write_wires_of(numbered_object sender);

    inline void write(object_id sender, const wire_state& wire);
    KEEL_COLD inline void write(object_id sender, const kept_wire& wire);

    /// It writes nothing and returns false if the wire is left out.
    KEEL_NOINLINE inline bool write_ends(object_id sender, std::string_view signal_name,
                                         side_block& target, std::string_view slot_name);

    encoder& out_;
    schema_writer& schema_;
    binary_writer& listed_;
    /// The wires of the present sender.
    vector<const wire_state*> wires_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/wire_saver.ipp>
#endif
