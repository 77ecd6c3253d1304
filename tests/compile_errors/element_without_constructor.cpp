// error: keel: a load must create this type, which has no default constructor
#include <keel/catalog.hpp>

#include <vector>

struct Id {
    explicit Id(int value);
    int number;

    friend constexpr auto describe(keel::tag<Id>) { return keel::member<&Id::number>(); }
};

struct DoorData {
    std::vector<Id> keys;
};

class Door : public keel::object<Door, DoorData> {};

const keel::catalog types{keel::registry<Door>{}};
