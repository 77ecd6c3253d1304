#pragma once

// Registries, visit and catalogs.

#include <keel/catalog/catalog.hpp>
#include <keel/catalog/class_info.hpp>
#include <keel/catalog/registry.hpp>
#include <keel/catalog/visit.hpp>
