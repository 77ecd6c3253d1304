// error: keel: a context keeps a reference to each service
#include <keel/reflect/load_context.hpp>

struct Device {};

const keel::load_context context{Device{}};
