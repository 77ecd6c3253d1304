#pragma once

#include <keel/fwd.hpp>
#include <keel/object.hpp>

struct PropData {
    int number = 0;
};
class Prop : public keel::object<Prop, PropData> {};

/// Prop, and Prop1 to Prop500, which derive from it.
const keel::catalog& prop_catalog();
