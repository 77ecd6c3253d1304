#pragma once

// Moves objects from one owner to another.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/imgui/child_list.hpp>
#include <keel/imgui/object_walk.hpp>
#include <keel/imgui/options.hpp>
#include <keel/imgui/transaction.hpp>
#include <keel/inspect/cursor.hpp>

#include <optional>
#include <span>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Where objects are dropped.
struct drop_place {
    /// The object or group that is to own them.
    cursor owner;
    /// One of its lists and an index in that, or else empty for the first place that fits.
    cursor list = {};
    std::size_t index = 0;
};

/// Moves objects within the tree under `root`. One that lies under another of them goes with that.
/// After an error, the caller must roll the transaction back.
KEEL_API result<void> reparent(transaction& changes, const cursor& root,
                               std::span<const held_object> objects, const drop_place& to,
                               const options& given);

/// Takes objects out of the tree, by the same rules.
KEEL_API result<void> remove_objects(transaction& changes, const cursor& root,
                                     std::span<const held_object> objects, const options& given);

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/reparent.ipp>
#endif
