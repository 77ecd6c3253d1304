#pragma once

// Connections that are saved with the graph.

#include <keel/catalog.hpp>
#include <keel/wire/by_name.hpp>
#include <keel/wire/feeds.hpp>
#include <keel/wire/listing.hpp>
#include <keel/wire/typed.hpp>
