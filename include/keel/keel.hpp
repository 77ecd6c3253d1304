#pragma once

// All of keel.

#include <keel/catalog.hpp>
#include <keel/codec.hpp>
#include <keel/core.hpp>
#include <keel/engine.hpp>
#include <keel/flow.hpp>
#include <keel/format.hpp>
#include <keel/fwd.hpp>
#include <keel/inspect.hpp>
#include <keel/object.hpp>
#include <keel/patch.hpp>
#include <keel/prefab.hpp>
#include <keel/reflect.hpp>
#include <keel/resource.hpp>
#include <keel/signal.hpp>
#include <keel/stream.hpp>
#include <keel/value.hpp>
#include <keel/wire.hpp>

// Header-only, it also gives every standard container that keel can save.
#if !defined(KEEL_COMPILED)
#include <deque>
#include <forward_list>
#include <list>
#include <set>
#include <unordered_map>
#include <unordered_set>
#endif
