#pragma once

// Values of any type, and their conversions.

#include <keel/object.hpp>
#include <keel/reflect.hpp>
#include <keel/value/alternatives.hpp>
#include <keel/value/compare.hpp>
#include <keel/value/converter.hpp>
#include <keel/value/data_type.hpp>
#include <keel/value/held.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/parse_number.hpp>
#include <keel/value/print.hpp>
#include <keel/value/routes.hpp>
#include <keel/value/scalars.hpp>
#include <keel/value/transfer.hpp>
#include <keel/value/transients.hpp>
#include <keel/value/untyped.hpp>
#include <keel/value/value.hpp>
