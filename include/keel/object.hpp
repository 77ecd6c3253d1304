#pragma once

// Objects, facets, casts and handles.

#include <keel/object/allocator.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/cast.hpp>
#include <keel/object/lease.hpp>
#include <keel/object/make.hpp>
#include <keel/object/object.hpp>
#include <keel/object/ref.hpp>
#include <keel/object/shared_array.hpp>
#include <keel/object/type_info.hpp>
#include <keel/object/weak.hpp>
