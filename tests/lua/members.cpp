#include "lua/world.hpp"

#include <catch2/catch_test_macros.hpp>

#include <cstdint>
#include <limits>
#include <string>
#include <variant>
#include <vector>

namespace {

using namespace world;

TEST_CASE_METHOD(scripted, "a script creates objects by name, and tests their types") {
    run(R"(
        local made = keel.create("Door", {speed = 3, position = {x = 1}, tags = {"new"}})
        assert(made.speed == 3 and made.position.x == 1 and made.tags.new)
        assert(keel.type(made) == "Door" and keel.type(made.position) == "Vec3")
        assert(keel.is(made, "Thing") and keel.is(made, "Lit"))
        assert(not keel.is(keel.create("Thing"), "Door") and not keel.is(5, "Door"))
        assert(keel.type({}) == nil and tostring(made):find("^Door: "))
        fails("no class Dor; the nearest is Door", keel.create, "Dor")
        fails("the nearest is Thing", keel.is, made, "thing")
        fails("cannot create a Lit", keel.create, "Lit")
        fails("the nearest is speed", keel.create, "Door", {sped = 1})
        fails("outside the range", keel.create, "Door", {speed = -1})
        fails("the nearest is create", function() return keel.craete end))");
}

TEST_CASE_METHOD(scripted, "one object has one Lua value") {
    door->partners = {keel::make<Door>()};
    door->partners[0]->twin = door;
    door->key = door->partners[0];
    run(R"(
        assert(rawequal(door.partners[1].twin, door) and rawequal(door.key, door.partners[1]))
        local seen = {[door.key] = true}
        collect()
        assert(seen[door.partners[1]]))");
}

TEST_CASE_METHOD(scripted, "numbers and strings cross exactly, or are refused") {
    door->hash = std::numeric_limits<std::uint64_t>::max();
    run(R"(
        door.large = math.mininteger + 1; door.is_locked = true; door.name = "a\0b"
        door.weight = 0.1; door.level = 255; door.count = 4.0; door.lumens = 7
        assert(door.large == math.mininteger + 1 and door.name == "a\0b" and door.weight == 0.1)
        assert(math.type(door.level) == "integer" and door.is_locked == true and door.lumens == 7)
        assert(door.hash == "18446744073709551615")
        door.hash = door.hash
        fails("does not fit", function() door.hash = -1 end)
        fails("does not fit", function() door.level = 256 end)
        fails("does not fit", function() door.count = 1 << 31 end)
        fails("does not fit", function() door.count = 1.5 end)
        fails("does not fit", function() door.position.x = 1e300 end)
        fails("Door.speed", function() door.speed = 0 / 0 end)
        fails("Door.count: a function cannot", function() door.count = print end)
        fails("a table does not convert to i32", function() door.count = {} end)
        fails("Door.count", function() door.count = nil end))");
    CHECK(door->name == std::string{"a\0b", 3});
    CHECK(door->hash == std::numeric_limits<std::uint64_t>::max());
    CHECK((door->count == 4 && door->level == 255));
}

TEST_CASE_METHOD(scripted, "an error names the script's line and the nearest name") {
    CHECK(error_of("\nlocal x = door.sped") ==
          "test.lua:2: Door has no member sped; the nearest is speed");
    CHECK(has(error_of("door:opne(1)"), "the nearest is open"));
    CHECK(has(error_of("door.postion = 1"), "the nearest is position"));
    CHECK(has(error_of("door.position.xx = 1"), "the nearest is x"));
    CHECK(has(error_of("door.mode = 'bussy'"), "the nearest is busy"));
    CHECK(has(error_of("door.opened:conect(print)"), "the nearest is connect"));
    CHECK(has(error_of("door.open(1)"), "call it as object:open(...)"));
    CHECK(has(error_of("door.open = print"), "not a field"));
    CHECK(error_of("\n\ntable.insert(door.numbers, 'x')").starts_with("test.lua:3: Door.numbers"));
    CHECK(has(error_of("door.items = {{}, {}}; door.items[2].place.x = {}"),
              "Door.items[2].place.x: "));
    CHECK(has(error_of("door.slots[2] = {}; door.slots[2].name = {}"), "Door.slots[2].name: "));
    CHECK(error_of("door.speed = 400").starts_with("test.lua:1: Door.speed: 400 is outside"));
}

TEST_CASE_METHOD(scripted, "a nested write reaches the object, and tells it once") {
    door->items = {{"key", {}}};
    run(R"(
        door.position.x = 2.5; door.items[1].place.y = 4; door.pivot.z = 6; door.speed = 1
        fails("under the floor", function() door.pivot.y = -1 end)
        fails("read-only", function() door.serial = 1 end)
        assert(door.serial == 42 and door.position == door.position)
        assert(tostring(door.position) == "{x: 2.5, y: 0, z: 1}"))");
    CHECK((door->position.x == 2.5F && door->items[0].place.y == 4 && door->pivot().z == 6));
    CHECK(door->changes == std::vector<std::string>{"position", "items", "pivot", "speed"});
}

TEST_CASE_METHOD(scripted, "enums are names, and flags combine") {
    run(R"(
        assert(door.mode == "idle")
        door.mode = 1; assert(door.mode == "busy")
        door.access = {"read", "run"}; assert(door.access == "read | run")
        assert(keel.has_flag(door, "access", "run") and not keel.has_flag(door, "access", "write"))
        door.access = {}; assert(door.access == 0)
        door.access = "write | read"
        fails("not a value of Mode", function() door.mode = 9 end)
        fails("not flags", keel.has_flag, door, "mode", "busy"))");
    CHECK(door->access == Access{3});
}

TEST_CASE_METHOD(scripted, "an optional is nil or its value, and a variant is what it holds") {
    run(R"(
        assert(door.goal == nil and door.shape == 0)
        door.goal = {1, 2, 3}; door.goal.y = 5; assert(door.goal.y == 5)
        door.goal = nil; assert(door.goal == nil)
        door.shape = {x = 4}; assert(keel.type(door.shape) == "Vec3" and door.shape.z == 1)
        fails("could be a Sphere or a Ball", function() door.shape = {radius = 1} end)
        fails("fits no alternative", function() door.shape = {side = 1} end)
        fails("the nearest is Ball", keel.choose, door, "shape", "Bal")
        keel.choose(door, "shape", "Ball").radius = 5
        door.shape = {radius = 9})");
    CHECK(std::get<Ball>(door->shape).radius == 9);

    run("ball = door.shape");
    door->shape = Sphere{};
    run(R"(fails("another alternative", function() return ball.radius end)
           assert(keel.type(door.shape) == "Sphere"))");
}

TEST_CASE_METHOD(scripted, "lists count from 1, and work with Lua's table library") {
    run(R"(
        for _, list in ipairs{door.numbers, door.chain} do
            list[1] = 30; table.insert(list, 10); table.insert(list, 1, 20)
            assert(#list == 3 and list[0] == nil and list[4] == nil and list[-1] == nil)
            table.sort(list); assert(table.concat(list, " ") == "10 20 30")
            assert(table.remove(list, 1) == 10)
            keel.insert(list, 2, 25); keel.remove(list, 1); assert(keel.insert(list, 1) == 0)
            local text = ""
            for index, number in pairs(list) do text = text .. index .. "=" .. number .. " " end
            assert(text == "1=0 2=25 3=30 ")
            fails("from 1 to 4", function() list[5] = 1 end)
            fails("from 1 to 4", function() list[0] = 1 end)
            fails("from 1 to 3", keel.remove, list, 4)
            fails("an integer as the index", function() return list.size end)
        end
        door.lamps = {true, false}; door.lamps[2] = true; assert(door.lamps[2] == true)
        door.pair = {1, "one"}; door.pair[2] = "uno"; assert(#door.pair == 2)
        door.corners[2] = 8
        fails("from 1 to 2", function() door.corners[3] = 1 end)
        fails("takes 2 values", function() door.corners = {1} end))");
    CHECK(door->numbers == std::vector<int>{0, 25, 30});
    CHECK((door->pair.second == "uno" && door->corners[1] == 8));
}

TEST_CASE_METHOD(scripted, "swapping, sorting and removing structs loses none") {
    run(R"(
        local items, names = door.items, {}
        for index = 1, 30 do items[index] = {name = ("%02d"):format(index * 7 % 31)} end
        table.sort(items, function(a, b) return a.name < b.name end)
        for index, item in ipairs(items) do assert(item.name == ("%02d"):format(index)) end
        items[1], items[2] = items[2], items[1]
        assert(items[1].name == "02" and items[2].name == "01")
        assert(table.remove(items, 1).name == "02" and table.remove(items).name == "30")

        local place = items[1].place
        place.x = 3; items[1] = {name = "new"}
        assert(place.x == 3 and items[1].place.x == 0)
        fails("has been replaced", function() place.x = 4 end)

        local position = door.position
        door.position = position; position.x = 8; assert(door.position.x == 8)
        door.position = {x = 9}; assert(position.x == 8 and door.position.x == 9))");
}

TEST_CASE("an element that a script moves takes its read-only and transient members along") {
    const scripted lua{extra_types()};
    const keel::ref<Gate> gate = keel::make<Gate>();
    gate->panes = {{1, 30, 1}, {2, 10, 2}, {3, 20, 3}, {4, 40, 4}};
    keel::lua::set_global(lua.state, "gate", gate);
    lua.run(R"(
        local panes = gate.panes
        table.sort(panes, function(a, b) return a.width < b.width end)
        panes[1], panes[2] = panes[2], panes[1]
        table.remove(panes, 3)
        table.insert(panes, 1, table.remove(panes))
        for index, serial in ipairs{4, 3, 2} do
            assert(panes[index].serial == serial and panes[index].texture == serial)
        end
        fails("serial is read-only", function() panes[1] = {width = 5} end))");
    keel::lua::release(lua.state, *gate);
}

TEST_CASE_METHOD(scripted,
                 "a reference stays with its element when the script adds or removes one") {
    run(R"(
        door.items = {{name = "a"}, {name = "b"}, {name = "c"}}
        local items = door.items
        local a, b, place = items[1], items[2], items[3].place
        keel.remove(items, 1); keel.insert(items, 2); keel.insert(items, 2, {name = "new"})
        b.name = "B"; place.x = 7
        assert(a.name == "a" and rawequal(b, items[1]) and items[1].name == "B")
        assert(items[2].name == "new" and items[4].name == "c" and items[4].place.x == 7)
        items[4] = {}
        assert(place.x == 7))");
}

TEST_CASE("a reference stays with its element when a setter sorts the list") {
    scripted{extra_types()}.run(R"(
        local posts = keel.create("Gate", {posts = {{x = 1}, {x = 2}}}).posts
        local last = posts[2]
        local added = keel.insert(posts, 3)
        assert(added.x == 0 and last.x == 2)
        added.x = 5; added.y = 6
        assert(posts[1].x == 1 and posts[1].y == 0 and posts[3].y == 6))");
}

TEST_CASE_METHOD(scripted, "maps and sets are used as Lua's tables are") {
    door->notes = {{1, "a"}, {1, "b"}};
    run(R"(
        door.stock.gold = 3; door.stock["a b\0"] = 1; door.stock.gold = door.stock.gold + 1
        assert(#door.stock == 2 and door.stock.iron == nil and door.stock[nil] == nil)
        door.stock["a b\0"] = nil; door.stock.iron = nil
        door.slots[10] = {name = "sword"}; door.slots[10].place.x = 1
        fails("Door.slots", function() return door.slots.ten end)
        for key, item in pairs(door.slots) do assert(key == 10 and item.name == "sword") end

        door.tags = {old = true}; door.tags.red = true; door.tags.old = false
        assert(door.tags.red == true and door.tags.old == nil and #door.tags == 1)
        for tag, is_there in pairs(door.tags) do assert(tag == "red" and is_there == true) end
        fails("true or nil", function() door.tags[2] = "blue" end)

        local text = ""
        for key, note in pairs(door.notes) do text = text .. key .. note end
        assert(text == "1a1b")
        door.notes = keel.copy(door.notes))");
    CHECK((door->stock.size() == 1 && door->stock["gold"] == 4 && door->slots[10].place.x == 1));
    CHECK(door->notes.size() == 2);
}

TEST_CASE_METHOD(scripted, "a loop's body may change the container") {
    run(R"(
        door.stock = {a = 1, b = 2, c = 3}; door.numbers = {1, 2, 3, 4}
        local seen = ""
        for key in pairs(door.stock) do
            seen = seen .. key; door.stock.b = nil; door.stock[key .. "+"] = 0
        end
        for index in pairs(door.numbers) do seen = seen .. index; table.remove(door.numbers) end
        for name in pairs(door.position) do seen = seen .. name end
        assert(seen == "ac12xyz", seen)
        local fields = {}
        for name, field in pairs(door) do fields[name] = field end
        assert(fields.speed == 90 and fields.position == door.position and fields.open == nil))");
}

TEST_CASE_METHOD(scripted, "a table is assigned whole, or not at all") {
    run(R"(
        door.items = {{name = "a", place = {1, 2, 3}}, {name = "b"}}
        door.tree = {branches = {{size = 1, branches = {{size = 2}}}}}
        assert(door.tree.branches[1].branches[1].size == 2 and door.items[2].place.z == 1)
        local copy = keel.copy(door.items)
        assert(type(copy) == "table" and copy[1].place.y == 2)
        fails("the nearest is name", function() door.items = {{nmae = "c"}} end)
        fails("does not convert", function() door.items = {{name = "c"}, 5} end)
        fails("keys are 1, 2, 3", function() door.numbers = {[1 << 40] = 1} end)
        fails("keys are 1, 2, 3", function() door.numbers = {1, x = 2} end)
        fails("does not convert", function() door.numbers = {1, nil, 3} end)
        fails("Door.position", function() door.position = {1, y = 2} end)
        door.numbers = {[2] = 20, [1] = 10}
        assert(#door.items == 2 and door.numbers[1] == 10))");
}

TEST_CASE_METHOD(scripted, "a table whose contents are behind its metatable is refused") {
    run(R"(
        door.numbers, door.stock, door.position = {1}, {gold = 1}, {4, 5, 6}
        for _, name in ipairs{"__index", "__pairs", "__len"} do
            for _, field in ipairs{"numbers", "stock", "position"} do
                fails("its metatable is not followed", function()
                    door[field] = setmetatable({}, {[name] = function() return 1 end})
                end)
            end
        end
        local Point = {y = 7}
        Point.__index = Point
        fails("must hold every field of Vec3", function()
            door.position = setmetatable({x = 1}, Point)
        end)
        fails("inherited values", keel.create, "Door", setmetatable({count = 1}, Point))
        assert(#door.numbers == 1 and door.stock.gold == 1 and door.position.x == 4)

        door.position = setmetatable({x = 1, y = 2, z = 3}, Point)
        door.numbers = setmetatable({}, Point)
        assert(door.position.y == 2 and #door.numbers == 0))");
}

TEST_CASE_METHOD(scripted, "cyclic, deep and exploding tables are refused") {
    run(R"(
        local ring = {branches = {}}; ring.branches[1] = ring
        fails("contains itself", function() door.tree = ring end)
        local deep, wide = {}, {}
        for _ = 1, 10000 do deep = {branches = {deep}} end
        fails("100 levels", function() door.tree = deep end)
        local text = ("x"):rep(1 << 20)
        for _ = 1, 45 do wide = {wide, wide, text} end
        fails("repeats its parts", door.show, door, wide)
        fails("100 levels", function()
            local tree = door.tree
            while true do tree = keel.insert(tree.branches, 1) end
        end))");
}

TEST_CASE_METHOD(scripted, "handles are objects or nil") {
    run(R"(
        local other = keel.create("Door")
        door.partners = {other, nil, other}; door.twin = other
        assert(#door.partners == 3 and door.partners[2] == nil and door.twin == other)
        door.partners[3] = nil; table.insert(door.partners, 1, other)
        assert(#door.partners == 3)
        fails("a Thing is not a Door", function() door.twin = keel.create("Thing") end)
        door.partners = {})");
    run("collect(); assert(door.twin == nil)");
    CHECK(alive() == 1);
}

TEST_CASE_METHOD(scripted, "a const object can only be read") {
    door->model = keel::make<Door>();
    door->partners = {const_cast<Door*>(door->model.get())};
    run(R"(
        local model = door.model
        assert(model.speed == 90 and model:centre().z == 1 and model == door.partners[1])
        fails("const", function() model.count = 1 end)
        fails("const", function() model.position.x = 1 end)
        fails("const", function() model.stock.gold = 1 end)
        fails("const", model.open, model, 1)
        fails("const", model.opened.fire, model.opened, 1)
        fails("does not convert", door.adopt, door, model)
        door.partners[1].count = 2; door.model = model
        assert(model.count == 2))");
}

TEST_CASE("an asset is its key, which the context's cache loads") {
    keel::asset_cache cache{types()};
    cache.add_loader<Sound>([](keel::asset_job&) { return Sound{}; });
    const scripted lua{types(), {.context = {cache}}};
    lua.run("assert(door.creak == ''); door.creak = 'a.ogg'; assert(door.creak == 'a.ogg')");
    CHECK(lua.door->creak.get() != nullptr);
}

TEST_CASE_METHOD(scripted, "slots convert their arguments, and give results or errors") {
    run(R"(
        assert(door:open(0.5) == 45 and door:open("2") == 180 and keel.call(door, "open", 1) == 90)
        assert(select("#", door:move_to{x = 1, y = 2}) == 0 and door:centre().y == 2)
        door:move_to(4, 5, 6); door:move_to(door.position); assert(door:centre().z == 6)
        door.slots[3] = {name = "axe"}; assert(door:all_slots()[3].place.z == 1)
        assert(door:scaled(4) == 8 and door:scaled(4, 3) == 12 and door:unlock(7) == 7)
        assert(door:show{1, "a", {true}} == '(1, "a", (true))')
        door.count = 11; assert(door:redeem(door:token()) == 11)
        fails("Door.unlock: wrong code", door.unlock, door, 1)
        fails("takes 1 argument, not 0", door.open, door)
        fails("Door.open: argument 1", door.open, door, "x")
        fails("there is no object", door.adopt, door, nil)
        fails("Thing has no member open", door.open, keel.create("Thing"), "x")
        fails("is a field", keel.call, door, "speed"))");
#if defined(__cpp_exceptions)
    CHECK(error_of("door:jam(('rust '):rep(9))").starts_with("test.lua:1: a C++ exception: rust"));
#endif
}

TEST_CASE_METHOD(scripted, "no name of the program's clashes with the adapter's") {
    run(R"(
        local odd = keel.create('game::Odd<"int">')
        odd["a.b c"] = 9; odd.offset.length = 2
        assert(odd.connect == 1 and odd["end"] == 2 and odd.private == 3 and odd["a.b c"] == 9)
        door.stock.insert = 1; door.stock.size = 2; assert(door.stock.size == 2))");
}

TEST_CASE_METHOD(scripted, "C++ gets objects, values and functions back") {
    keel::lua::push(state, door);
    CHECK(keel::lua::get<keel::ref<Thing>>(state, -1).value() == door);
    CHECK(!keel::lua::get<keel::ref<Gate>>(state, -1));
    CHECK(!keel::lua::get<keel::lua::function>(state, -1));
    lua_pop(state, 1);

    keel::lua::set_global(state, "start", Vec3{1, 2, 3});
    CHECK(keel::lua::run<Vec3>(state, "\xEF\xBB\xBFreturn {y = start.z}\r\n")->y == 3);
    CHECK(keel::lua::run<keel::lua::function>(state, "return 3", "a.lua").error().message() ==
          "a.lua: wrong result: expected a function, and got a number");
    CHECK(keel::lua::run(state, "x = = 1").error().code() == keel::errc::script_failed);
    CHECK(has(error_of("error(setmetatable({}, {__tostring = function() return 'own' end}))"),
              "own"));

    lua_register(state, "lock", [](lua_State* inner) {
        keel::lua::check_object<Door>(inner, 1).is_locked = true;
        return 0;
    });
    run(R"(lock(door); fails("expected a Door as argument 1", lock, keel.create("Thing"))
           function speed_of(given, factor) return given.speed * factor end)");
    CHECK(door->is_locked);

    const auto speed_of = keel::lua::global<keel::lua::function>(state, "speed_of").value();
    CHECK(speed_of.call<int>(door, 2).value() == 180);
    CHECK(has(keel::lua::global<int>(state, "absent").error().message(), "absent"));
    close();
    CHECK((!speed_of && has(speed_of(door, 2).error().message(), "closed")));
}

TEST_CASE("the definitions list each member, and keep the program's text as text") {
    const std::string text = keel::lua::definitions(types(), {.name = "engine"});
    for (const char* const line :
         {"---@class Door: Thing, Lit\n",
          "--- Degrees a second\n--- From 0 to 360.\n---@field public speed number\n",
          "---@field public partners Door[]\n", "---@field public slots table<integer, Item>\n",
          "---@field public shape integer|Vec3|Sphere|Ball\n", "---@field public twin Door|nil\n",
          "---@field public open fun(self: Door, argument1: number): number\n",
          "---@param callback fun(argument1: number)\n", "---@alias Mode\n---| \"idle\"\n",
          "---@overload fun(class: \"Door\", fields?: table): Door\n",
          "--- First\n--- \\@class Evil\n--- \\]\\] os.exit() --\n---@class game.Odd_int:",
          "---@field public [\"a.b c\"] integer\n", "---@field public offset string_2\n"}) {
        INFO(line);
        CHECK(has(text, line));
    }
    const keel::lua::state lua{keel::catalog{}};
    CHECK(keel::lua::run(lua, text).has_value());
    CHECK(keel::lua::run<bool>(lua, "return engine.create ~= nil").value());
}

} // namespace
