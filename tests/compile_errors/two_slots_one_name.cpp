// error: keel: two signals or slots have one name
#include <keel/catalog.hpp>

class Door : public keel::object<Door> {
public:
    void open() {}
    void unlock() {}

    friend constexpr auto describe(keel::tag<Door>) {
        return keel::members(keel::member<&Door::open>(),
                             keel::member<&Door::unlock>().named("open"));
    }
};

const keel::catalog types{keel::registry<Door>{}};
