#pragma once

// Saving, loading and copying, with the catalogs that they work from.

#include <keel/archive/bytes.hpp>
#include <keel/archive/clone.hpp>
#include <keel/archive/files.hpp>
#include <keel/archive/find_object.hpp>
#include <keel/archive/prototype.hpp>
#include <keel/archive/walk_owned.hpp>
#include <keel/catalog.hpp>
#include <keel/format.hpp>
#include <keel/wire.hpp>
