// error: keel: this member has two attributes of one type
#include <keel/reflect.hpp>

struct Step {
    double size;
};

struct Door {
    float speed;

    friend constexpr auto describe(keel::tag<Door>) {
        return keel::member<&Door::speed>().with(Step{1}).range(0, 9).with(Step{2});
    }
};
