// error: keel: a constructor's parameters need exact types
#include <keel/reflect.hpp>

struct Texture {};

constexpr auto describe(keel::tag<Texture>) {
    return keel::constructor([](auto&) { return Texture{}; });
}
