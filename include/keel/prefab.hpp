#pragma once

// Files that use one another: prefabs, their instances, and links.

#include <keel/asset.hpp>
