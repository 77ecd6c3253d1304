#pragma once

// Snapshots and patches hold a wire in two parts: its entry of the Wires section, called its head,
// and the values of its constants.

#include <keel/archive/wire_section.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/format/schema.hpp>
#include <keel/format/schema_writer.hpp>
#include <keel/patch/image_schema.hpp>
#include <keel/patch/value_walker.hpp>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Parses a head. The names in the result point into it.
KEEL_API result<saved_wire> parse_wire(const image_schema& schema, std::string_view head);

/// The head of the same wire between other numbers. `types` gets the types of the constants.
KEEL_API std::string renumbered_head(const saved_wire& wire, object_id sender, object_id target,
                                     schema_writer& types);

/// Changes the two numbers in a head, whose types stay as they are.
KEEL_API void renumber_head(std::string& head, object_id sender, object_id target) noexcept;

/// `value_walker::pass` for each of the wire's constants.
KEEL_API bool pass_constants(value_walker& walker, const saved_wire& wire,
                             std::string_view& constants, value_visitor* visitor);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/wire_entry.ipp>
#endif
