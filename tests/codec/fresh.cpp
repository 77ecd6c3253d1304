#include "support/saving.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <array>
#include <deque>
#include <forward_list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

// Values that a load must create, and that have no default constructor.

namespace {

using keel::errc;
using support::load_as;
using support::refused;
using support::reloaded;
using support::round_trips;

class Built {
public:
    explicit Built(int number) : number_(number) {}
    auto operator<=>(const Built&) const = default;

private:
    int number_;

    friend constexpr auto describe(keel::tag<Built>) {
        return keel::members(keel::member<&Built::number_>(),
                             keel::constructor([] { return Built{0}; }));
    }
};

class Decoded {
public:
    explicit Decoded(int number) : number_(number) {}
    auto operator<=>(const Decoded&) const = default;

private:
    int number_;

    friend constexpr auto describe(keel::tag<Decoded>) {
        return keel::codec([](const Decoded& value) { return value.number_; },
                           [](int saved) { return Decoded{saved}; });
    }
};

struct Holders {
    std::vector<Built> vector;
    std::deque<Built> deque;
    std::forward_list<Built> forward_list;
    std::set<Built> set;
    std::map<Built, Decoded> map;
    std::optional<Decoded> optional;
    std::variant<int, Built, Decoded> variant;
    bool operator==(const Holders&) const = default;
};

TEST_CASE("containers, optionals and variants create their elements") {
    const Built one{1};
    const Built two{2};
    const Decoded three{3};
    CHECK(round_trips(Holders{{one, two}, {one}, {one, two}, {two}, {{one, three}}, three, two}));
    CHECK(round_trips(Holders{{}, {}, {}, {}, {}, {}, three}));
}

TEST_CASE("pointers and shared arrays create their elements") {
    struct Owners {
        std::unique_ptr<Built> pointer;
        keel::shared_array<Decoded> array;
    };
    const Owners loaded = reloaded(Owners{std::make_unique<Built>(1), {Decoded{2}, Decoded{3}}});
    CHECK(*loaded.pointer == Built{1});
    CHECK(loaded.array[1] == Decoded{3});
}

template <class T>
using Compound = std::tuple<std::pair<int, T>, std::array<T, 2>, std::variant<T, int>>;

TEST_CASE("pairs, tuples, arrays and variants of such values can be created themselves") {
    CHECK(round_trips(Compound<Built>{{1, Built{2}}, {Built{3}, Built{4}}, 5}));
    CHECK(round_trips(Compound<Decoded>{{1, Decoded{2}}, {Decoded{3}, Decoded{4}}, Decoded{5}}));
}

TEST_CASE("the parts of such a value follow a change of type, and are named in errors") {
    using Saved = std::pair<short, std::array<double, 2>>;
    using Wanted = std::pair<Decoded, std::array<Decoded, 2>>;
    CHECK(support::value_of(load_as<Wanted>(Saved{1, {2, 3}})).second[1] == Decoded{3});
    CHECK(refused(load_as<Wanted>(Saved{1, {2, 3.5}}), errc::bad_value, "[1][1] (offset 42)"));
}

struct Device {};
struct Mixer {};

struct Buffer {
    Buffer(Device& owner, const Mixer&, int bytes) : device(&owner), size(bytes) {}

    Device* device;
    int size;

    friend constexpr auto describe(keel::tag<Buffer>) {
        return keel::members(keel::member<&Buffer::size>(), keel::rest_transient,
                             keel::constructor([](Device& owner, const Mixer& mixer) {
                                 return Buffer{owner, mixer, 0};
                             }));
    }
};

TEST_CASE("a constructor gets its arguments from the load's context") {
    Device old_device;
    Device device;
    const Mixer mixer;
    const std::vector<Buffer> buffers{{old_device, mixer, 64}};
    const std::vector<Buffer> loaded = reloaded(buffers, {}, {.context = {mixer, device}});
    CHECK(loaded[0].device == &device);
    CHECK(loaded[0].size == 64);
    CHECK(refused(load_as<std::vector<Buffer>>(buffers, {}, {.context = device}),
                  errc::cannot_create, "Mixer; pass one in the context"));
}

TEST_CASE("a variant needs the context only for the alternative that it holds") {
    const std::variant<Buffer, int> number = 7;
    CHECK(std::get<int>(reloaded(number)) == 7);
}

TEST_CASE("a context finds a service by its exact type, and keeps it const") {
    Device device;
    const Mixer mixer;
    const keel::load_context context{device, mixer};
    CHECK(context.find<Device>() == &device);
    CHECK(context.find<const Device>() == &device);
    CHECK(context.find<const Mixer>() == &mixer);
    CHECK(context.find<Mixer>() == nullptr);
    CHECK(context.find<int>() == nullptr);
}

} // namespace
