// error: keel: member takes a pointer to a member
#include <keel/reflect.hpp>

struct Door {
    static int count;
};

constexpr auto describe(keel::tag<Door>) {
    return keel::member<&Door::count>();
}
