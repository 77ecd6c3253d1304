#pragma once

// What `on_loaded` writes in an instance is no override, since the next load will write it again.
// So an instance notes the hash of each such difference from its prefab, and a save leaves out
// those that are still as they were.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/instance/stub_graph.hpp>

#include <cstdint>
#include <string>

namespace keel::inline KEEL_ABI::detail {

/// A hash of a wire's names, target and constants. It is the same in a prefab and in its instances.
/// `ids` is null for a wire of the prefab, whose root is `root`.
KEEL_API std::uint64_t hash_of_wire(const saved_graph& graph, object_id root, const member_ids* ids,
                                    const graph_wire& wire);

/// Marks the overrides and the wires that the instance's notes list.
KEEL_API result<void> mark_hook_writes(stub_graph& graph, instance_stub& stub);

/// For a file: drops those, and puts back the overrides that they have overwritten.
KEEL_API void drop_hook_writes(instance_stub& stub);

/// For a reload: drops the values that are not the user's, where `next` changes the prefab's own.
KEEL_API void drop_outdated_writes(instance_stub& stub, const prefab_base& next);

/// The notes for an instance that was `before` until some hooks ran.
KEEL_API result<std::string> note_hook_writes(stub_graph& old_graph, const instance_stub& before,
                                              stub_graph& new_graph, const instance_stub& after);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/hook_writes.ipp>
#endif
