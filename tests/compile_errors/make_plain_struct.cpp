// error: keel: this type is neither an object nor a facet
#include <keel/object.hpp>

struct Door {};

const auto door = keel::make<Door>();
