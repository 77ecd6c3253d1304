// error: keel: a unique_ptr would lose the derived class
#include <keel/catalog.hpp>

#include <memory>

struct Shape {
    virtual ~Shape() = default;

    friend constexpr auto describe(keel::tag<Shape>) { return keel::members(); }
};

struct DoorData {
    std::unique_ptr<Shape> shape;
};

class Door : public keel::object<Door, DoorData> {};

const keel::catalog types{keel::registry<Door>{}};
