// error: keel: an object class cannot have its own operator new or delete
#include <keel/object.hpp>

class Door : public keel::object<Door> {
public:
    static void* operator new(std::size_t size);
};

const auto door = keel::make<Door>();
