#pragma once

// Registries, visit and catalogs, with the objects and descriptions that go in them.

#include <keel/catalog/catalog.hpp>
#include <keel/catalog/class_info.hpp>
#include <keel/catalog/registry.hpp>
#include <keel/catalog/visit.hpp>
#include <keel/object.hpp>
#include <keel/reflect.hpp>
