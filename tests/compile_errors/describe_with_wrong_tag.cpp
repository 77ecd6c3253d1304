// error: keel: a describe in or beside this type has the wrong tag
#include <keel/catalog.hpp>

struct Sound {
    int volume;
};

struct Login {
    int name, token;

    friend constexpr auto describe(keel::tag<Sound>) { return keel::renamed("id", "name"); }
};

const keel::value held{Login{}};
