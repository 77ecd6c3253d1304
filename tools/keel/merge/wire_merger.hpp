#pragma once

#include "merge_state.hpp"
#include "value_merger.hpp"

#include <span>

namespace tool::merging {

/// Merges the wires of an object that both branches have. A wire is known by its signal, its target
/// and its slot. Of several with the same ends, equal ones pair up first, and the rest in order.
std::span<const wire> merge_wires(merge_state& state, value_merger& values,
                                  const three<object>& versions);

/// The first wire of either list that differs from the other's at that position, or null.
const wire* first_changed_wire(value_merger& values, std::span<const wire> olds,
                               std::span<const wire> news);

} // namespace tool::merging
