#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/format/added_alternatives.hpp>
#include <keel/format/schema.hpp>
#include <keel/match/gaps.hpp>
#include <keel/match/matcher.hpp>
#include <keel/match/unknown.hpp>
#include <keel/object/side_block.hpp>

namespace keel::inline KEEL_ABI::detail {

/// The parts of a load that the codec of an open variant needs, to read an alternative that the
/// file added. The decoder points to it.
struct open_variant_tools {
    /// Never null.
    const catalog* types;
    unknown policy;
    const schema_ptr& source;
    matcher& plans;
    gap_follower& gaps;
    /// In a clone, the types that the saver added, and otherwise null.
    const added_alternatives* originals = nullptr;
    /// For the codec to remember things from one value to the next.
    box<attachment> memory = {};
};

} // namespace keel::inline KEEL_ABI::detail
