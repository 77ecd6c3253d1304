// error: keel: a codec saves the whole type
#include <keel/catalog.hpp>

struct Id {
    int number;

    friend constexpr auto describe(keel::tag<Id>) {
        return keel::members(
            keel::member<&Id::number>(),
            keel::codec([](Id id) { return id.number; }, [](int saved) { return Id{saved}; }));
    }
};

struct DoorData {
    Id id;
};

class Door : public keel::object<Door, DoorData> {};

const keel::catalog types{keel::registry<Door>{}};
