#pragma once

#include "merge_state.hpp"

#include <span>

namespace tool::merging {

/// Merges three versions of a graph, and settles each clash for the winner. In the result, the root
/// owns every object, and every handle and wire leads to one. Objects keep the layouts that they
/// came with. `shared_stubs` is what `share_stubs` has returned.
version merge_graphs(workspace& work, const three<version>& versions,
                     std::span<const object_id> shared_stubs, side winner, clash_list& clashes);

} // namespace tool::merging
