// error: keel: only a number has a range
#include <keel/catalog.hpp>

#include <string>

class Door : public keel::object<Door> {
public:
    std::string label;

    friend constexpr auto describe(keel::tag<Door>) {
        return keel::member<&Door::label>().range(0, 9);
    }
};

const keel::catalog types{keel::registry<Door>{}};
