#pragma once

#include "workspace.hpp"

namespace tool::merging {

/// Gives the merged objects of each class one definition, with the changes that both branches have
/// made to it. An object leaves out the fields that its own branch did not know.
///
/// An object keeps a definition of its own if it has a field that the other branch has removed, or
/// a value that does not fit a changed type. So a load treats it as it would in its own branch.
void unify_classes(workspace& work, const three<version>& versions, version& merged);

} // namespace tool::merging
