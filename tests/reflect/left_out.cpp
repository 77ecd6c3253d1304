#include "support/saving.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstdint>
#include <memory>
#include <string>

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
    [[nodiscard]] int length() const { return static_cast<int>(end_ - start_); }
    void set_length(int length) { end_ = start_ + length; }

    friend constexpr auto describe(keel::tag<Span>) {
        return keel::property<&Span::length, &Span::set_length>("length");
    }

private:
    std::int64_t start_ = 0;
    std::int64_t end_ = 0;
};

TEST_CASE("a union needs one of its members listed, and a property may stand for several") {
    CHECK(reloaded(Tint{{2}, 1}).red == 2);
    Span span;
    span.set_length(5);
    CHECK(reloaded(span).length() == 5);
}

} // namespace
