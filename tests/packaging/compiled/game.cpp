// Saves an object and loads it again. It is also built without Boost.PFR, which flow must not need.

#include <keel/keel.hpp>

namespace {

class Crate : public keel::object<Crate> {
public:
    int width = 0;

    friend constexpr auto describe(keel::tag<Crate>) {
        return keel::members(keel::member<&Crate::width>());
    }
};

} // namespace

int main() {
    const keel::catalog types{keel::registry<Crate, keel::flow::types>{}};
    const keel::ref<Crate> crate = keel::make<Crate>();
    crate->width = 7;

    const auto bytes = keel::to_bytes(types, crate).value();
    return keel::from_bytes<keel::ref<Crate>>(types, bytes).value()->width == 7 ? 0 : 1;
}
