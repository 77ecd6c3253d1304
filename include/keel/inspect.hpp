#pragma once

// Members by name: cursors, paths, calls and wires.

#include <keel/core/nearest.hpp>
#include <keel/inspect/accessor.hpp>
#include <keel/inspect/calls.hpp>
#include <keel/inspect/connect.hpp>
#include <keel/inspect/cursor.hpp>
#include <keel/inspect/inspect.hpp>
#include <keel/inspect/paths.hpp>
#include <keel/inspect/type_details.hpp>
#include <keel/inspect/wiring.hpp>
