#pragma once

// Files as text, for git and for people. It needs RapidJSON, so keel.hpp leaves it out.

#include <keel/json/alternatives.hpp>
#include <keel/json/catalog_export.hpp>
#include <keel/json/columns.hpp>
#include <keel/json/draft.hpp>
#include <keel/json/draft_writer.hpp>
#include <keel/json/drafter.hpp>
#include <keel/json/flow_files.hpp>
#include <keel/json/hints.hpp>
#include <keel/json/json_reader.hpp>
#include <keel/json/layout.hpp>
#include <keel/json/numbers.hpp>
#include <keel/json/problem_finder.hpp>
#include <keel/json/scalar_parser.hpp>
#include <keel/json/schema_parser.hpp>
#include <keel/json/schema_printer.hpp>
#include <keel/json/shape_drafter.hpp>
#include <keel/json/shape_printer.hpp>
#include <keel/json/spelling.hpp>
#include <keel/json/tape.hpp>
#include <keel/json/text.hpp>
#include <keel/json/text_errors.hpp>
#include <keel/json/text_input.hpp>
#include <keel/json/text_names.hpp>
#include <keel/json/text_outline.hpp>
#include <keel/json/text_parser.hpp>
#include <keel/json/text_printer.hpp>
#include <keel/json/value_parser.hpp>
#include <keel/json/value_printer.hpp>
#include <keel/json/wire_parser.hpp>
#include <keel/stream.hpp>
