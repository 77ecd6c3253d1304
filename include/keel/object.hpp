#pragma once

// Objects, facets, casts and handles.

#include <keel/object/allocator.hpp>
#include <keel/object/ancestry.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/cast.hpp>
#include <keel/object/held_memory.hpp>
#include <keel/object/lifetime.hpp>
#include <keel/object/make.hpp>
#include <keel/object/object.hpp>
#include <keel/object/ref.hpp>
#include <keel/object/shared_array.hpp>
#include <keel/object/side_block.hpp>
#include <keel/object/slab.hpp>
#include <keel/object/slab_pool.hpp>
#include <keel/object/slabs.hpp>
#include <keel/object/teardown.hpp>
#include <keel/object/tracking.hpp>
#include <keel/object/type_info.hpp>
#include <keel/object/type_tables.hpp>
#include <keel/object/weak.hpp>
