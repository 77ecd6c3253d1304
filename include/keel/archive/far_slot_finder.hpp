#pragma once

#include <keel/archive/port_finder.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/core/config.hpp>
#include <keel/object/link_state.hpp>
#include <keel/wire/far_slot.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The link with an address that has just been read. Its cache is the first there is of: that of
/// `original`, the link that was copied; the one in the context; that of `replaced`, the link that
/// is being overwritten; and for an edit, the `likely_directory`. Either link may be null.
KEEL_API link_ptr link_for(const decoder& in, std::string_view address, link_state* original,
                           link_state* replaced);

/// What the program has for the slot of a wire between files, whose constants are next in the
/// input. `made` owns the port in the result.
KEEL_COLD KEEL_API found_end find_far_slot(const catalog& types, const decoder& in,
                                           any_object& sender, const far_name& name,
                                           far_slot_ptr& made);

/// A constructor may have wired the sender to the very object that `slot` stands for. This makes
/// that wire the file's, so that it is not doubled, and gives its connection.
KEEL_COLD KEEL_API connection take_over_wire(const any_object& sender, const port& source,
                                             far_slot& slot, std::span<const value> constants);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/far_slot_finder.ipp>
#endif
