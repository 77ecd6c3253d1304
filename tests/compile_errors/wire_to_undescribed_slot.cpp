// error: keel: a wire is saved by name, so both its members must be described
#include <keel/wire.hpp>

class Door : public keel::object<Door> {
public:
    keel::signal<> knocked;
    void open() {}

    friend constexpr auto describe(keel::tag<Door>) { return keel::member<&Door::knocked>(); }
};

void prepare(Door& door) {
    keel::wire<&Door::knocked, &Door::open>(door, door);
}
