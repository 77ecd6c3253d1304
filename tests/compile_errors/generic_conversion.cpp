// error: keel: a conversion's parameter needs an exact type
#include <keel/reflect.hpp>

constexpr auto entry = keel::conversion([](const auto& angle) { return angle.size; });
