#pragma once

// Reading, changing and writing a file without its classes: see docs/documents.md.

#include <keel/archive.hpp>
#include <keel/document/document.hpp>
#include <keel/inspect/cursor.hpp>
#include <keel/inspect/inspect.hpp>
