#pragma once

// Registries, catalogs, and members by name, with the objects and descriptions that go in them.

#include <keel/catalog/catalog.hpp>
#include <keel/catalog/class_info.hpp>
#include <keel/catalog/member_info.hpp>
#include <keel/catalog/registry.hpp>
#include <keel/catalog/visit.hpp>
#include <keel/inspect/accessor.hpp>
#include <keel/inspect/calls.hpp>
#include <keel/inspect/connect.hpp>
#include <keel/inspect/cursor.hpp>
#include <keel/inspect/inspect.hpp>
#include <keel/inspect/paths.hpp>
#include <keel/object.hpp>
#include <keel/reflect.hpp>
#include <keel/signal.hpp>
#include <keel/value.hpp>
#include <keel/wire/errors.hpp>
