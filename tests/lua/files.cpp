#include "lua/world.hpp"
#include "support/packs.hpp"

#include <catch2/catch_test_macros.hpp>

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

// Scripts on links between files, and on instances of prefabs.

namespace {

using namespace world;

class Lever;
struct LeverData {
    int pulls = 0;
    Vec3 position;
    keel::link<Lever> next;
    std::vector<keel::link<Lever>> others;
    std::map<keel::link<Lever>, int> delays;
    std::optional<keel::link<Lever>> spare;
    std::variant<int, keel::link<Lever>> either;
    keel::link<const Lever> model;
};

class Lever : public keel::object<Lever, LeverData> {
public:
    [[nodiscard]] keel::link<Lever> echo(keel::link<Lever> given) const { return given; }

    friend constexpr auto describe(keel::tag<Lever>) { return keel::member<&Lever::echo>(); }
};

const keel::catalog& lever_types() {
    static const keel::catalog made{keel::registry<Door, Lever>{}};
    return made;
}

struct two_levers {
    keel::asset_cache assets{lever_types()};
    scripted lua{lever_types(), {.context = assets}};
    keel::ref<Lever> lever = keel::make<Lever>();
    keel::ref<Lever> distant = keel::make<Lever>();

    two_levers() {
        keel::set_persistent_id(*distant, "lever");
        assets.place("cellar.keel", distant).value();
        lever->next = keel::link<Lever>{assets, "cellar.keel", *distant};
        keel::lua::set_global(lua.state, "lever", lever);
    }
};

} // namespace

TEST_CASE_METHOD(two_levers, "a link is its address, wherever a script meets it") {
    lua.run(R"(
        local address = lever.next
        assert(address == "cellar.keel:lever" and lever:echo(address) == address)
        lever.others = {"attic.keel:lever", address, ""}
        table.sort(lever.others)
        assert(table.concat(keel.copy(lever.others), ",") == ",attic.keel:lever,cellar.keel:lever")
        lever.delays[address] = 3
        for key, delay in pairs(lever.delays) do assert(key == address and delay == 3) end
        assert(lever.spare == nil)
        lever.spare, lever.either = address, address
        assert(lever.spare == address and lever.either == address)
        lever.next = nil
        assert(lever.next == "" and lever:echo(nil) == ""))");
    CHECK(lever->next.empty());
    CHECK(lever->others.at(2).lock() == distant);
    CHECK(lever->spare.value_or(nullptr).lock() == distant);
    CHECK(has(keel::lua::definitions(lever_types()), "---@field public others string[]\n"));
}

TEST_CASE_METHOD(two_levers, "a link refuses all but an address, and keeps its own") {
    lua.run(R"(
        fails("a link takes nil or an address", keel.lock, {}, "Lever")
        for _, wrong in ipairs{lever, {}, 5, true} do
            fails("Lever.next: a link takes nil or an address", function() lever.next = wrong end)
        end
        fails("this one has no id", function() lever.next = "cellar.keel" end))");
    CHECK(lever->next.lock() == distant);
}

TEST_CASE_METHOD(two_levers, "a script follows a link, or learns why it cannot") {
    lua.run(R"(
        keel.lock(lever, "next").pulls = 2
        assert(keel.lock(lever, "spare") == nil and keel.lock("", "Lever") == nil)
        assert(keel.lock(lever.next, "Lever").pulls == 2)
        local found, reason = keel.lock("cellar.keel:gone", "Lever")
        assert(found == nil and reason:find("gone"), reason)
        collect())");
    CHECK(distant->pulls == 2);
    distant.reset();
    lua.run(R"(
        local found, reason = keel.lock(lever, "next")
        assert(found == nil and reason:find("cellar.keel"), reason))");
}

TEST_CASE_METHOD(two_levers, "a link gives a script only an object of its own class") {
    keel::set_persistent_id(*lua.door, "door");
    assets.place("hall.keel", lua.door).value();
    lua.run(R"(
        lever.model, lever.others = lever.next, {"hall.keel:door"}
        for _, answer in ipairs{{keel.lock(lever.others, 1)}, {keel.lock(lever.others[1], "Lever")}} do
            assert(answer[1] == nil and answer[2]:find("is a Door, not a Lever"), answer[2])
        end
        fails("const", function() keel.lock(lever, "model").pulls = 1 end)
        fails("which class", keel.lock, lever.next)
        fails("not a link", keel.lock, lever, "pulls"))");
}

TEST_CASE_METHOD(two_levers,
                 "a script's edits of an instance are overrides, and the rest follows") {
    const support::pack_folder folder;
    assets.mount(keel::folder::open(folder.root).value());
    keel::make_prefab(assets, *lever, "lever.keel").value();
    const keel::ref<Lever> copy = keel::instantiate<Lever>(assets, "lever.keel").value();
    keel::lua::set_global(lua.state, "copy", copy);
    lua.run("held = copy.position; held.x = 5; lever.position = {1, 2, 3}");
    keel::apply_to_prefab(assets, *lever).value();
    lua.run("assert(held.x == 5 and held.y == 2 and keel.lock(copy, 'next'))");
    CHECK(has(keel::overrides(lever_types(), *copy).value().text(), "position.x: 1 -> 5"));
}
