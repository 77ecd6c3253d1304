// error: keel: listing this enumerator changes nothing
#include <keel/catalog.hpp>

enum class Tool { first, saw = first, drill };

constexpr auto describe(keel::tag<Tool>) {
    return keel::enumerator<Tool::saw>();
}

const keel::value held{Tool{}};
