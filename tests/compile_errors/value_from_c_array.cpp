// error: keel: a value cannot be made from a C array
#include <keel/value.hpp>

const int sizes[2] = {1, 2};
const keel::value held = sizes;
