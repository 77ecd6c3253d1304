#include "support/saving.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstdint>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace vendor {

struct Colour {
    std::uint8_t red = 0;
    std::uint8_t unused = 0;
};

} // namespace vendor

constexpr auto describe(keel::tag<vendor::Colour>) {
    return keel::members(keel::member<&vendor::Colour::red>(), keel::rest_transient);
}

namespace {

using keel::errc;
using support::bytes_of;
using support::load_as;
using support::mentions;
using support::refused;
using support::reloaded;
using support::round_trips;

TEST_CASE("a description from outside a type's namespace is found, and wins over PFR") {
    const vendor::Colour loaded = reloaded(vendor::Colour{1, 2});
    CHECK(loaded.red == 1);
    CHECK(loaded.unused == 0);
}

struct Grid {
    int hp;
    float position[3];
    std::string labels[2][2];
    std::int16_t cells[2][3][2];
    bool operator==(const Grid&) const = default;

    friend constexpr auto describe(keel::tag<Grid>) {
        return keel::members(keel::member<&Grid::hp>(), keel::member<&Grid::position>(),
                             keel::member<&Grid::labels>(), keel::member<&Grid::cells>());
    }
};

TEST_CASE("C arrays of any rank round-trip") {
    Grid grid{7, {1, 2, 3}, {{"a", "b"}, {"c", "d"}}, {}};
    grid.cells[1][2][1] = -5;
    CHECK(round_trips(grid));
}

struct Flags {
    unsigned on : 1, layer : 3;
    bool operator==(const Flags&) const = default;

    friend constexpr auto describe(keel::tag<Flags>) {
        return keel::members(
            keel::property(
                "on", [](const Flags& flags) { return flags.on != 0; },
                [](Flags& flags, bool value) { flags.on = value; }),
            keel::property(
                "layer", [](const Flags& flags) -> unsigned { return flags.layer; },
                [](Flags& flags, unsigned value) -> keel::result<void> {
                    if (value > 7) {
                        return keel::error{errc::bad_value, "there are eight layers"};
                    }
                    flags.layer = value & 7U;
                    return {};
                }));
    }
};

TEST_CASE("bit-fields round-trip through properties, whose setter may refuse a value") {
    struct Wide {
        bool on;
        unsigned layer;
    };
    CHECK(round_trips(Flags{1, 5}));
    CHECK(refused(load_as<Flags>(Wide{true, 8}), errc::bad_value,
                  "Flags.layer (offset 33): there are eight layers"));
}

class Sign {
public:
    [[nodiscard]] const std::string& text() const noexcept { return text_; }

    Sign& set_text(std::string text) {
        text_ = std::move(text);
        ++changes;
        return *this;
    }

    int changes = 0;

private:
    std::string text_;

    friend constexpr auto describe(keel::tag<Sign>) {
        return keel::members(keel::property<&Sign::text, &Sign::set_text>("text", "What it says"),
                             keel::rest_transient);
    }
};

TEST_CASE("a load calls a property's setter once") {
    Sign sign;
    sign.set_text("in").set_text("out");
    const Sign loaded = reloaded(sign);
    CHECK(loaded.text() == "out");
    CHECK(loaded.changes == 1);
}

struct Cell {
    union {
        std::uint32_t packed;
        float real;
    };
    std::uint32_t kind;

    friend constexpr auto describe(keel::tag<Cell>) {
        return keel::members(keel::member<&Cell::packed>(), keel::member<&Cell::kind>());
    }
};

TEST_CASE("a member of an anonymous union round-trips under its own name") {
    const Cell cell{{0xC0FFEE}, 2};
    const Cell loaded = reloaded(cell);
    CHECK(loaded.packed == 0xC0FFEE);
    CHECK(loaded.kind == 2);
    CHECK(mentions(bytes_of(cell), "\x06packed"));
}

struct Named {
    std::string name;
};

struct Priced : Named {
    int price = 0;

    friend constexpr auto describe(keel::tag<Priced>) {
        return keel::members(keel::base<Named>, keel::member<&Priced::price>(),
                             keel::renamed("cost", "price"));
    }
};

struct Weighed {
    float weight = 0;
};

struct Sword : Weighed, Priced {
    friend constexpr auto describe(keel::tag<Sword>) {
        return keel::members(keel::base<Priced>, keel::member<&Sword::weight>());
    }
};

TEST_CASE("keel::base brings a plain base's fields and renamings") {
    struct Old {
        std::string name;
        int cost;
        float weight;
    };
    const Sword sword = reloaded(support::value_of(load_as<Sword>(Old{"Sting", 30, 1.5F})));
    CHECK(sword.name == "Sting");
    CHECK(sword.price == 30);
    CHECK(sword.weight == 1.5F);
}

struct Cached {
    int saved = 0;
    const int version = 1;
    int* cursor = nullptr;
    std::vector<std::mutex> locks;

    friend constexpr auto describe(keel::tag<Cached>) {
        return keel::members(keel::member<&Cached::saved>(),
                             keel::member<&Cached::version>().transient(),
                             keel::member<&Cached::cursor>().transient(),
                             keel::member<&Cached::locks>().transient());
    }
};

TEST_CASE("a transient member may be of any type, and keeps its constructor's value") {
    int target = 0;
    const Cached cached{5, 2, &target, {}};
    const Cached loaded = reloaded(cached);
    CHECK(loaded.saved == 5);
    CHECK(loaded.version == 1);
    CHECK(loaded.cursor == nullptr);
    CHECK_FALSE(mentions(bytes_of(cached), "cursor"));
}

} // namespace
