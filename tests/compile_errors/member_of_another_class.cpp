// error: keel: this describe lists a member or a base of another class
#include <keel/catalog.hpp>

struct Sound {
    int volume;
};

struct Music {
    int volume;

    friend constexpr auto describe(keel::tag<Music>) { return keel::member<&Sound::volume>(); }
};

const keel::value held{Music{}};
