#pragma once

#include "merge_state.hpp"
#include "prefab_finder.hpp"

namespace tool::merging {

/// Merges three versions of a graph, and settles each clash for the winner. In the result, the root
/// owns every object, and every handle and wire leads to one. Objects keep the layouts that they
/// came with. Call `share_stubs` first.
version merge_graphs(workspace& work, const three<version>& versions, side winner,
                     prefab_finder& prefabs, clash_list& clashes);

} // namespace tool::merging
