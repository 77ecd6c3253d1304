// error: keel: a slot that is connected by name gets values
#include <keel/catalog.hpp>

void listen(const keel::catalog& types, keel::any_object& door) {
    keel::connect(types, door, "opened", [](float) {}).value();
}
