#pragma once

#include <keel/archive/array_table.hpp>
#include <keel/archive/object_table.hpp>
#include <keel/archive/wire_loader.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/core/config.hpp>

namespace keel::inline KEEL_ABI::detail {

/// The parts of a stream's loader that know of objects and arrays from earlier messages.
struct stream_tables {
    decoder& in;
    object_table& objects;
    array_table& arrays;
    wire_loader& wires;
};

/// Reads the Retired section, which is the decoder's input, and releases the objects and arrays
/// that it lists. The writer no longer has those, and may use their numbers again.
KEEL_API bool read_retired_section(const stream_tables& known);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/retired_section.ipp>
#endif
