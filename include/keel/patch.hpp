#pragma once

// Editing living objects: snapshots, patches, undo and loading in place.

#include <keel/archive.hpp>
#include <keel/patch/history.hpp>
#include <keel/patch/load_into.hpp>
#include <keel/patch/patch.hpp>
#include <keel/patch/snapshot.hpp>
