// error: keel: a unique_ptr to an array or with a deleter cannot be saved
#include <keel/catalog.hpp>

#include <memory>

struct DoorData {
    std::unique_ptr<int[]> codes;
};

class Door : public keel::object<Door, DoorData> {};

const keel::catalog types{keel::registry<Door>{}};
