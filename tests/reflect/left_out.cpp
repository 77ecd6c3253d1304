#include "support/saving.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <tuple>
#include <utility>

// Descriptions that leave nothing out, and so must compile. tests/compile_errors has the others.

namespace {

using keel::member;
using keel::members;
using support::reloaded;

struct Account {
    std::string user;
    std::string password;

    friend constexpr auto describe(keel::tag<Account>) {
        return members(member<&Account::user>(), keel::rest_transient);
    }
};

class Scratch : public keel::object<Scratch> {
public:
    int uses = 0;

    friend constexpr auto describe(keel::tag<Scratch>) { return keel::rest_transient; }
};

TEST_CASE("rest_transient leaves out what a description does not list") {
    const Account loaded = reloaded(Account{"ada", "secret"});
    CHECK((loaded.user == "ada" && loaded.password.empty()));

    const keel::ref<Scratch> scratch = keel::make<Scratch>();
    scratch->uses = 3;
    CHECK(reloaded(scratch, keel::catalog{keel::registry<Scratch>{}})->uses == 0);
}

class Bell : public keel::object<Bell> {
public:
    keel::signal<> rung;
    int rings = 0;

    friend constexpr auto describe(keel::tag<Bell>) { return member<&Bell::rung>(); }
};

class DoorBell : public keel::object<DoorBell, Bell> {};

TEST_CASE("a class with data that is described only for its wires cannot be saved") {
    const keel::catalog types{keel::registry<DoorBell>{}};
    CHECK(types.create("DoorBell"));
    CHECK(support::refused(keel::to_bytes(types, keel::make<DoorBell>()), keel::errc::wrong_type,
                           "the description of Bell leaves out"));
}

class Listener {
public:
    virtual ~Listener() = default;
    virtual void hear() = 0;
};

class Lit : public keel::facet<Lit> {
public:
    virtual void shine() = 0;

    bool is_on = false;
    double power = 0;
    bool flickers = false;

    friend constexpr auto describe(keel::tag<Lit>) {
        return members(member<&Lit::is_on>(), member<&Lit::flickers>(), member<&Lit::power>());
    }
};

class Fixture : public keel::object<Fixture>, public Listener {
public:
    char size = 0;

    friend constexpr auto describe(keel::tag<Fixture>) { return member<&Fixture::size>(); }
};

class Torch final : public keel::object<Torch, Fixture, Lit> {
public:
    void hear() override {}
    void shine() override {}

    bool is_held = false;
    alignas(32) float heat = 0;

    friend constexpr auto describe(keel::tag<Torch>) {
        return members(member<&Torch::heat>(), member<&Torch::is_held>());
    }
};

class Shuffled : public keel::object<Shuffled> {
public:
    char first = 0;
    std::int64_t second = 0;
    char third = 0;

    friend constexpr auto describe(keel::tag<Shuffled>) {
        return members(member<&Shuffled::second>(), member<&Shuffled::first>(),
                       member<&Shuffled::third>());
    }
};

/// Its virtual base lies after its members.
class Siren : public keel::object<Siren>, public virtual Listener {
public:
    void hear() override {}

    bool is_loud = false;

    friend constexpr auto describe(keel::tag<Siren>) { return member<&Siren::is_loud>(); }
};

class Horn : public keel::object<Horn, Siren> {
public:
    bool is_bent = false;
    alignas(16) float pitch = 0;

    friend constexpr auto describe(keel::tag<Horn>) {
        return members(member<&Horn::is_bent>(), member<&Horn::pitch>());
    }

private:
    ~Horn() override = default;
};

TEST_CASE("a virtual base and a private destructor are no obstacle to the check") {
    const keel::ref<Horn> horn = keel::make<Horn>();
    horn->is_loud = true;
    CHECK(reloaded(horn, keel::catalog{keel::registry<Horn>{}})->is_loud);
}

TEST_CASE("padding, interfaces and another order are not taken for a member") {
    const keel::catalog types{keel::registry<Torch, Shuffled>{}};
    const keel::ref<Torch> torch = keel::make<Torch>();
    torch->power = 60;
    torch->size = 2;
    const keel::ref<Torch> loaded = reloaded(torch, types);
    CHECK((loaded->power == 60 && loaded->size == 2));

    const keel::ref<Shuffled> shuffled = keel::make<Shuffled>();
    shuffled->third = 3;
    CHECK(reloaded(shuffled, types)->third == 3);
}

class Cached : public keel::object<Cached> {
public:
    unsigned is_stale : 1 = 0;

    friend constexpr auto describe(keel::tag<Cached>) { return keel::rest_transient; }
};

class Tile : public keel::object<Tile, Cached> {
public:
    char kind = 0;

    friend constexpr auto describe(keel::tag<Tile>) { return member<&Tile::kind>(); }
};

TEST_CASE("a parent's bit-field is not taken for a member of its child") {
    const keel::ref<Tile> tile = keel::make<Tile>();
    tile->kind = 'w';
    CHECK(reloaded(tile, keel::catalog{keel::registry<Tile>{}})->kind == 'w');
}

struct Tag {};

struct Named {
    double weight = 0;
    char letter = 0;
};

struct ByBase : Tag, Named {
    char grade = 0;

    friend constexpr auto describe(keel::tag<ByBase>) {
        return members(member<&ByBase::grade>(), keel::base<Named>);
    }
};

struct ByMembers : Named {
    char grade = 0;

    friend constexpr auto describe(keel::tag<ByMembers>) {
        return members(member<&Named::weight>(), member<&Named::letter>(),
                       member<&ByMembers::grade>());
    }
};

class Panel : public keel::receiver, public std::enable_shared_from_this<Panel> {
public:
    int width = 0;

    friend constexpr auto describe(keel::tag<Panel>) { return member<&Panel::width>(); }
};

TEST_CASE("a base is listed whole or by its members, unless it has no data") {
    CHECK(reloaded(ByBase{{}, {1, 'b'}, 'c'}).letter == 'b');
    CHECK(reloaded(ByMembers{{1, 'b'}, 'c'}).letter == 'b');
    Panel panel;
    panel.width = 4;
    CHECK(support::body_of(support::bytes_of(panel)) == "04 00 00 00 ");
}

struct Tint {
    union {
        float red;
        float x;
    };
    char alpha;

    friend constexpr auto describe(keel::tag<Tint>) {
        return members(member<&Tint::red>(), member<&Tint::alpha>());
    }
};

class Span {
public:
    using ends = std::pair<std::int32_t, std::int32_t>;

    [[nodiscard]] ends both() const { return {start_, end_}; }
    void set_both(ends given) { std::tie(start_, end_) = given; }
    [[nodiscard]] bool is_open() const { return is_open_; }
    void set_open(bool is_open) { is_open_ = is_open; }

    friend constexpr auto describe(keel::tag<Span>) {
        return members(keel::property<&Span::both, &Span::set_both>("ends"),
                       keel::property<&Span::is_open, &Span::set_open>("is_open"),
                       member<&Span::is_open_>().transient());
    }

private:
    std::int32_t start_ = 0;
    bool is_open_ = false;
    std::int32_t end_ = 0;
};

TEST_CASE("a union needs one of its members listed, and a property may stand for several") {
    CHECK(reloaded(Tint{{2}, 1}).red == 2);
    Span span;
    span.set_both({2, 5});
    span.set_open(true);
    const Span loaded = reloaded(span);
    CHECK((loaded.both() == Span::ends{2, 5} && loaded.is_open()));
}

// Where the members' names can be seen, the descriptions below do not compile.
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12 && !KEEL_HAS_REFLECTION

template <class T>
bool is_refused(const T& value, const std::string& name, const keel::catalog& types) {
    const std::string message = "the description of " + name + " leaves out";
    // The second save of a type follows what the first has remembered.
    return support::refused(keel::to_bytes(types, value), keel::errc::wrong_type, message) &&
           support::refused(keel::to_bytes(types, value), keel::errc::wrong_type, message) &&
           support::refused(keel::take_snapshot(types, value), keel::errc::wrong_type, message);
}

class Latch {
    Named padded_;
    bool is_shut_ = false;
    bool forgotten_ = false;

    friend constexpr auto describe(keel::tag<Latch>) {
        return members(member<&Latch::padded_>(), member<&Latch::is_shut_>());
    }
};

class Lever : public keel::object<Lever> {
    bool forgotten_ = false;
    bool is_down_ = false;
    float angle_ = 0;

    friend constexpr auto describe(keel::tag<Lever>) {
        return members(member<&Lever::is_down_>(), member<&Lever::angle_>());
    }
};

class Warm : public keel::facet<Warm> {
public:
    virtual void glow() = 0;

    bool is_warm = false;
    bool forgotten = false;

    friend constexpr auto describe(keel::tag<Warm>) { return member<&Warm::is_warm>(); }
};

class Stove : public keel::object<Stove, Warm> {
    void glow() override {}
};

class Dial : public keel::object<Dial, Lit> {
public:
    void shine() override {}
    [[nodiscard]] float angle() const { return angle_; }
    void set_angle(float angle) { angle_ = angle; }

    friend constexpr auto describe(keel::tag<Dial>) {
        return keel::property<&Dial::angle, &Dial::set_angle>("angle");
    }

private:
    float angle_ = 0;
    float forgotten_ = 0;
};

class Gate : public keel::object<Gate> {
    Latch latch_;

    friend constexpr auto describe(keel::tag<Gate>) { return member<&Gate::latch_>(); }
};

TEST_CASE("a forgotten member that fits in padding fails the save") {
    const keel::catalog types{keel::registry<Lever, Stove, Dial, Gate, Shuffled>{}};
    CHECK(is_refused(keel::make<Gate>(), "Latch", types));
    CHECK(is_refused(keel::make<Lever>(), "Lever", types));
    CHECK(is_refused(keel::make<Stove>(), "Warm", types));
    CHECK(is_refused(keel::make<Dial>(), "Dial", types));
    CHECK(support::refused(keel::clone({}, Latch{}), keel::errc::wrong_type, "leaves out"));
    CHECK(keel::to_bytes(types, keel::make<Shuffled>()));
}

#endif

struct Letter {
    char letter = 0;
};

class Tinted : public keel::object<Tinted, Fixture, Lit> {
public:
    Named padded[2];
    bool is_tinted = false;

    friend constexpr auto describe(keel::tag<Tinted>) {
        return members(member<&Tinted::padded>(), member<&Tinted::is_tinted>());
    }
};

class Lantern : public keel::object<Lantern, Tinted, Letter> {
public:
    void hear() override {}
    void shine() override {}

    bool is_lit = false;
    alignas(16) std::string label;

    friend constexpr auto describe(keel::tag<Lantern>) {
        return members(member<&Lantern::is_lit>(), member<&Lantern::label>());
    }
};

TEST_CASE("a child's data in the padding of an abstract parent is not taken for the parent's") {
    const keel::ref<Lantern> lantern = keel::make<Lantern>();
    lantern->letter = 'l';
    CHECK(reloaded(lantern, keel::catalog{keel::registry<Lantern>{}})->letter == 'l');
}

} // namespace
