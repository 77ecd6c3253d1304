#pragma once

#include <keel/fwd.hpp>
#include <keel/object.hpp>
#include <keel/reflect.hpp>
#include <keel/signal.hpp>
#include <keel/value.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

// Classes with every kind of member that can be listed, reached by a path or called by name.

namespace workshop {

struct Vec3 {
    float x, y, z;

    bool operator==(const Vec3&) const = default;
};

struct Transform {
    Vec3 position, scale;
};

enum class Mode { idle, busy };

struct Gear {
    std::string label;
    int teeth = 12;

    friend constexpr auto describe(keel::tag<Gear>) {
        return keel::members(keel::member<&Gear::label>(),
                             keel::member<&Gear::teeth>("Around the rim").range(3, 99));
    }
};

/// Saved as its two ends, which its codec keeps in order.
struct Interval {
    struct Ends {
        int low, high;
    };

    int start = 0;
    int length = 10;

    static keel::result<Interval> from(const Ends& ends) {
        if (ends.low > ends.high) {
            return keel::error{keel::errc::bad_value, "the ends are crossed"};
        }
        return Interval{ends.low, ends.high - ends.low};
    }

    friend constexpr auto describe(keel::tag<Interval>) {
        return keel::codec(
            [](const Interval& whole) { return Ends{whole.start, whole.start + whole.length}; },
            &Interval::from);
    }
};

struct Job {
    std::string title = "none";
    Interval hours;
};

class Part;

struct PartData {
    std::string name = "part";
    Transform local;
    keel::weak<Part> parent;
    std::vector<keel::ref<Part>> children;
};
class Part : public keel::object<Part, PartData> {};

class Powered : public keel::facet<Powered> {
public:
    int volts = 230;

    virtual void start() = 0;

    friend constexpr auto describe(keel::tag<Powered>) {
        return keel::members(keel::member<&Powered::volts>(),
                             keel::member<&Powered::start>("Switch it on"));
    }
};

struct MachineData {
    Mode mode = Mode::idle;
    std::map<std::string, int> stock;
    std::map<int, Gear> gears;
    std::set<int> codes;
    std::vector<bool> lamps;
    std::optional<Vec3> goal;
    std::variant<int, Vec3> load;
    std::unique_ptr<Gear> spare;
    keel::shared_array<Vec3> outline;
    keel::ref<const Part> pattern;
    Job job;
};

class Machine : public keel::object<Machine, Part, Powered, MachineData> {
public:
    keel::signal<float, std::string> moved;
    int starts = 0;
    int pivots_set = 0;
    void* driver = nullptr;

    void start() override { ++starts; }
    [[nodiscard]] int twice(std::uint8_t number) const { return 2 * number; }
    void move_to(const Vec3& place) { local.position = place; }
    void adopt(Part& child) { children.emplace_back(&child); }

    const std::string& rename(std::string_view stem, int number) {
        return name = std::string{stem} + std::to_string(number);
    }

    [[nodiscard]] std::string show(const keel::value& anything) const { return anything.text(); }

    [[nodiscard]] const Vec3& pivot() const { return pivot_; }

    keel::result<void> set_pivot(Vec3 place) {
        if (place.y < 0) {
            return keel::error{keel::errc::bad_value, "that is under the floor"};
        }
        pivot_ = place;
        ++pivots_set;
        return {};
    }

    friend constexpr auto describe(keel::tag<Machine>) {
        return keel::members(keel::member<&Machine::speed_>("Turns a second").range(0.1, 360),
                             keel::property<&Machine::pivot, &Machine::set_pivot>("pivot"),
                             keel::member<&Machine::starts>().transient(), keel::rest_transient,
                             keel::member<&Machine::driver>().transient(),
                             keel::member<&Machine::moved>("How far, and why"),
                             keel::member<&Machine::twice>(), keel::member<&Machine::move_to>(),
                             keel::member<&Machine::adopt>(), keel::member<&Machine::rename>(),
                             keel::member<&Machine::show>(),
                             keel::member<&Machine::set_pivot>().named("balance"));
    }

private:
    float speed_ = 90;
    Vec3 pivot_{0, 1, 0};
};

/// Is not in the catalog.
class Stray : public keel::object<Stray, Part> {};

/// Compiled once, in tests/catalog/workshop_catalog.cpp.
const keel::catalog& types();

} // namespace workshop
