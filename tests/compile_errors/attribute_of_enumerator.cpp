// error: keel: an enumerator takes no attributes
#include <keel/reflect.hpp>

enum class Team { red, blue };

constexpr auto describe(keel::tag<Team>) {
    return keel::enumerator<Team::red>().with(keel::read_only);
}
