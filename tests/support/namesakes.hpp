#pragma once

#include <keel/object.hpp>

// Each file that includes this gets classes of its own, under the same names.

namespace {

class Marked : public keel::facet<Marked> {};
class Namesake : public keel::object<Namesake, Marked> {};

} // namespace

namespace support {

/// These two use the classes of tests/object/other_file.cpp.
keel::ref<keel::any_object> make_namesake_in_other_file();
bool is_namesake_in_other_file(const keel::any_object& target);

} // namespace support
