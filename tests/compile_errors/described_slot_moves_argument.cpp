// error: keel: a described signal or slot shares its arguments
#include <keel/catalog.hpp>

#include <string>

class Door : public keel::object<Door> {
public:
    void label(std::string&&) {}

    friend constexpr auto describe(keel::tag<Door>) { return keel::member<&Door::label>(); }
};

const keel::catalog types{keel::registry<Door>{}};
