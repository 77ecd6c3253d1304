#pragma once

// Files that use one another: prefabs, their instances, and links.

#include <keel/asset.hpp>
#include <keel/prefab/link.hpp>
#include <keel/prefab/link_wiring.hpp>
#include <keel/prefab/prefab.hpp>
