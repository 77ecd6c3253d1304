// error: keel: enumerator takes a named value
#include <keel/reflect.hpp>

enum class Team { red, blue };

constexpr auto describe(keel::tag<Team>) {
    return keel::enumerator<Team{7}>();
}
