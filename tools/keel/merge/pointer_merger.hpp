#pragma once

#include "merge_state.hpp"

namespace tool::merging {

/// Merges each value that several `shared_ptr`s share as one value, before its holders are merged.
/// For example, one branch edits a material and the other gives it to a new wall. By their contents
/// alone, the wall would get a copy of the old material.
///
/// A value has no id, so it is recognised by the fields that point to it. It then gets a mark of
/// its own in all three versions, which tells it from equal values. The changed versions are made
/// in `room`, and replace those of the `state`.
void merge_pointers(merge_state& state, three<version>& room);

} // namespace tool::merging
