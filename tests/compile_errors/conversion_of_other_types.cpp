// error: keel: a conversion takes or returns the type being described
#include <keel/value.hpp>

struct Degrees {
    float size;

    friend constexpr auto describe(keel::tag<Degrees>) {
        return keel::members(keel::member<&Degrees::size>(),
                             keel::conversion([](int whole) { return whole / 2.0; }));
    }
};

const keel::value angle = Degrees{90};
