#pragma once

// What a merge must know about instances, beyond their being objects whose fields come and go.

#include "merge_state.hpp"
#include "prefab_finder.hpp"

#include <vector>

namespace tool::merging {

/// A file has a stub for a member only while something mentions it, so a stub that comes or goes is
/// no edit. This gives each version of an instance the stubs of all. The `order`
/// of a version does not get them.
void share_stubs(workspace& work, three<version>& versions);

/// Finds the overrides of the two branches that clash although their names differ: `$removed`
/// against any change to that member or to one that it owns, and a place against one inside it. In
/// `losing`, which is the loser's version, it gives those the winner's state. It returns the stubs
/// of the members that the winner has removed in such a clash.
std::vector<object_id> settle_overrides(merge_state& state, prefab_finder& prefabs,
                                        version& losing);

/// Whether the instance that lists a stub has `$moved` for it.
bool is_moved_member(workspace& work, const object& instance, object_id stub);

/// The instance with the `$moved` overrides that `model` has for the members that are `held`.
object with_moves_of(workspace& work, const object& instance, const object& model,
                     const std::vector<bool>& held);

} // namespace tool::merging
