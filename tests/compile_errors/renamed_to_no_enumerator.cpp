// error: keel: a keel::renamed leads to no saved field, signal, slot or enumerator
#include <keel/catalog.hpp>

enum class Metal { iron, copper };

constexpr auto describe(keel::tag<Metal>) {
    return keel::renamed("brass", "coper");
}

const keel::value held{Metal{}};
