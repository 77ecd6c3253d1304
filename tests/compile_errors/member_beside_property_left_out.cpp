// error: keel: this description leaves out a data member or a base
#include <keel/catalog.hpp>

#include <string>

class Door : public keel::object<Door> {
    float angle() const { return angle_; }
    void set_angle(float angle) { angle_ = angle; }

    float angle_ = 0;
    std::string key_;

    friend constexpr auto describe(keel::tag<Door>) {
        return keel::property<&Door::angle, &Door::set_angle>("degrees");
    }
};

const keel::catalog types{keel::registry<Door>{}};
