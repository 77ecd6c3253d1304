#include "lua/world.hpp"

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace {

using namespace world;

TEST_CASE_METHOD(scripted, "a function hears a signal, until it is disconnected") {
    run(R"(
        total = 0
        link = door.opened:connect(function(angle) total = total + angle end)
        door.opened:connect(function() total = total + 1000 end):once()
        door.moved:connect(function(...) heard = {...} end)
        do local brief <close> = door.opened:connect(error) end
        collect())");
    door->opened(1);
    door->moved({1, 2, 3}, door.get(), "why");
    run(R"(
        assert(total == 1001 and heard[1].y == 2 and heard[2] == door and heard[3] == "why")
        door.opened:fire(2); link:block(); door:open(1); link:unblock(); door.opened:fire(4)
        assert(total == 1007 and link:connected())
        link:disconnect(); door:open(1)
        assert(total == 1007 and not link:connected())
        fails("a function to connect", door.opened.connect, door.opened, 5)
        fails("a signal before the colon", door.opened.connect, print))");
    CHECK(door->opened.empty());
}

TEST_CASE_METHOD(scripted, "a callback's error is reported, and the other slots still run") {
    run(R"(door.opened:connect(function() error("broken") end)
           door.opened:connect(coroutine.yield)
           door.opened:connect(function() error() end)
           door.opened:connect(function() door.count = door.count + 1 end))");
    door->open(1);
    CHECK(take_reports().starts_with("Door.opened: test.lua:1: broken\n"));
    run("coroutine.wrap(function() door:open(1) end)()");
    CHECK(has(take_reports(), "attempt to yield"));
    CHECK(door->count == 2);
}

TEST_CASE_METHOD(scripted, "a connection outlives the coroutine that made it") {
    run(R"(
        coroutine.wrap(function()
            door.opened:connect(function(angle) waiting(angle) end)
        end)()
        waiting = coroutine.wrap(function(first) door.count = first + coroutine.yield() end)
        collect())");
    door->opened(1);
    door->opened(2);
    CHECK(door->count == 3);
}

TEST_CASE_METHOD(scripted, "callbacks that fire one another are stopped") {
    run(R"(
        for _ = 1, 2 do door.opened:connect(function() door:open(1) end) end
        door.opened:connect(function() door.count = door.count + 1 end)
        door:open(1); assert(door.count == 1))");
    const std::string once = "Door.opened: callbacks and calls are nested too deeply\n";
    CHECK(take_reports() == once + once);

    // Each level takes as much of the C stack as Lua allows.
    lua_register(state, "fire", [](lua_State* inner) {
        keel::lua::check_object<Door>(inner, 1).opened(0);
        return 0;
    });
    for (const char* const firing : {"door:open(1)", "fire(door)"}) {
        door->opened.disconnect_all();
        run(std::string{"local function bottom() "} + firing + R"( end
            local function dive(levels)
                if levels == 0 then return bottom() end
                string.gsub("x", "x", function() dive(levels - 1) end)
            end
            door.opened:connect(function() coroutine.wrap(dive)(150) end)
            bottom())");
        const std::string reports = take_reports();
        CHECK((has(reports, "stack overflow") || has(reports, "too deeply")));
    }
}

TEST_CASE_METHOD(scripted, "a callback that captures its sender does not keep it alive") {
    for (const char* const mode : {"incremental", "generational"}) {
        door->partners = {keel::make<Door>()};
        run(std::string{"collectgarbage('"} + mode + R"(')
            local other, lamp = door.partners[1], keel.create("Door")
            other.opened:connect(function() other.count = other.count + lamp.lumens end))");
        run("collect()");
        door->partners[0]->open(1);
        CHECK(door->partners[0]->count == 100);
        door->partners.clear();
        run("collect()");
        CHECK(alive() == 1);
    }
}

TEST_CASE_METHOD(scripted, "a callback that captures its sender's owner does not keep that alive") {
    for (const char* const mode : {"incremental", "generational"}) {
        run(std::string{"collectgarbage('"} + mode + R"(')
            function build()
                local top, button = keel.create("Door"), keel.create("Door")
                top.partners = {keel.create("Door", {partners = {button, button}})}
                top.key = button
                button.opened:connect(function() top.count = top.count + 1 end)
                return top
            end
            kept = build()
            for _ = 1, 300 do build() end
            collect(); assert(kept.key:open(1) and kept.count == 1)
            button, kept = kept.key, nil
            collect(); button:open(1))");
        CHECK(alive() == 4);
        run("button = nil; collect()");
        CHECK(alive() == 1);

        for (const char* const part : {"kept", "kept.key", "kept.partners[1]"}) {
            run(std::string{"kept = build(); collect(); door.key = "} + part + "; kept = nil");
            run("collect(); collect()");
            CHECK(alive() == 4);
            run("door.key = nil; collect()");
            CHECK(alive() == 1);
        }

        // C++ takes the owner, and no script sees that.
        run("kept = build(); door.twin = kept; collect()");
        keel::ref<Door> taken = door->twin.lock();
        run("kept = nil; collect()");
        keel::cast<Door>(taken->key)->open(1);
        CHECK(taken->count == 1);
        taken.reset();
        run("collect()");
        CHECK(alive() == 1);
    }
}

TEST_CASE_METHOD(scripted, "a callback keeps its captures if C++ takes its sender unseen") {
    for (const char* const mode : {"incremental", "generational"}) {
        for (const std::string_view how : {"lock", "copy", "move"}) {
            run(std::string{"collectgarbage('"} + mode + R"(')
                top = keel.create("Door", {partners = {keel.create("Door")}})
                local lamp = keel.create("Door")
                local place, seen = lamp.position, {[lamp] = 1}
                top.partners[1].opened:connect(function()
                    place.x, lamp.twin = 2, lamp
                    door.count = seen[lamp.twin] + lamp.position.x
                end)
                door.count, door.twin = 0, top)");
            run("collect()");
            keel::ref<Door> taken = door->twin.lock();
            keel::ref<Door>& held = taken->partners[0];
            Door* const button = held.get();
            if (how != "lock") {
                taken = how == "copy" ? keel::ref<Door>{held} : keel::ref<Door>{std::move(held)};
            }
            run("top = nil; collect()");
            button->open(1);
            CHECK(door->count == 3);
            taken.reset();
            run("collect(); collect()");
            CHECK(alive() == 1);
        }
    }
}

TEST_CASE("in random graphs, callbacks keep what they capture, and all is freed in the end") {
    constexpr std::string_view script = R"(
        local pool, made = {}, 0
        local function pick() return pool[math.random(8)] or door end
        local function hear(sender, captured)
            sender.level = sender.level + 1
            sender.opened:connect(function() sender.weight = sender.weight + captured.lumens end)
        end
        local actions = {
            function() made = made + 1; pool[math.random(8)] = keel.create("Door", {count = made}) end,
            function() pool[math.random(8)] = pick().partners[math.random(2)] end,
            function() local owner, owned = pick(), pick()
                       if owner.count < owned.count then table.insert(owner.partners, owned) end end,
            function() local sender = pick(); if sender ~= door then hear(sender, pick()) end end,
            function() if math.random(3) == 1 then table.remove(pick().partners) end end,
            function() local sender = pick()
                       sender.weight = 0; sender:open(1)
                       assert(sender.weight == 100 * sender.level) end,
            function() collectgarbage(math.random(8) == 1 and "collect" or "step") end,
        }
        for _ = 1, 3000 do actions[math.random(#actions)]() end
        door.partners = {})";
    for (int seed = 1; seed <= 4; ++seed) {
        INFO(seed);
        const scripted lua;
        lua.run("math.randomseed(" + std::to_string(seed) + "); collectgarbage('" +
                (seed % 2 == 0 ? "generational')" : "incremental', 100, 20, 8)"));
        lua.run(script);
        lua.run("for _ = 1, 8 do collect() end");
        CHECK(lua.alive() == 1);
    }
}

TEST_CASE_METHOD(scripted, "a sender that a script holds does not keep its owner alive") {
    run(R"(local top = keel.create("Door", {partners = {keel.create("Door")}})
           button, door.twin = top.partners[1], top
           button.opened:connect(function() door.count = 1 end); collect())");
    run("collect(); assert(door.twin == nil); button:open(1); assert(door.count == 1)");
}

TEST_CASE_METHOD(scripted, "an object that make did not create may end while Lua has it") {
    run(R"(door.moved:connect(function(_, who)
               assert(not rawequal(who, seen))
               seen, place = who, who.position
               who.opened:connect(function() who.count = who.count + 1 end)
           end))");
    for (int round = 0; round < 4; ++round) {
        {
            Door visitor;
            door->moved({}, &visitor, "");
            run("collect()");
            visitor.open(1);
            CHECK(visitor.count == 1);
        }
        run(R"(fails("destroyed", function() return seen.count end)
               fails("destroyed", function() place.x = 1 end))");
        run(round == 2 ? "collect()" : "");
    }
    keel::lua::release_unregistered(state);
}

TEST_CASE("a callback gets every argument, or cannot connect") {
    const scripted lua{extra_types()};
    const keel::ref<Gate> gate = keel::make<Gate>();
    keel::lua::set_global(lua.state, "gate", gate);
    lua.run(R"(
        fails("Frame cannot be copied", gate.framed.connect, gate.framed, function(count) end)
        fails("Frame cannot be copied", gate.framed.connect, gate.framed, print)
        gate.framed:connect(gate, function(self) self.bars = 0 end)
        gate.paid:connect(function(count, tokens) gate.bars = tokens and gate.bars + count end))");
    gate->framed(1, Frame{});
    gate->paid(2, {Token{1}});
    CHECK(gate->bars == 2);
    keel::lua::release(lua.state, *gate);
}

TEST_CASE("a slot may destroy the state whose script has called it") {
    const keel::ref<Door> door = keel::make<Door>();
    std::optional<keel::lua::state> lua;
    door->opened.connect([&] { lua.reset(); });
    const auto start = [&](std::string_view script) {
        lua.emplace(types());
        keel::lua::set_global(*lua, "door", door);
        return keel::lua::run(*lua, script);
    };
    CHECK(start("coroutine.wrap(door.open)(door, 1)").has_value());
    CHECK(has(start("door:open(1); door.count = 1").error().message(), "has been closed"));
    CHECK(start("door.moved:connect(function() door:open(1); door.count = 1 end)").has_value());
    door->moved({}, door.get(), "");
    CHECK((!lua && door.use_count() == 1 && door->count == 0 && door->moved.empty()));
}

TEST_CASE_METHOD(scripted, "a sender that only Lua owned keeps its callbacks once C++ takes it") {
    for (const char* const handover : {"door:adopt(other)", "other:join(door)", ""}) {
        run(R"(local made, lamp = keel.create("Door"), keel.create("Door")
               made.opened:connect(function() made.count = made.count + 1 end)
               other = made; door.twin = made; collect())");
        run(handover);
        const keel::ref<Door> taken = door->twin.lock();
        run("other = nil; collect(); door.twin:open(1); collect()");
        taken->open(1);
        CHECK(taken->count == 2);
    }
}

TEST_CASE_METHOD(scripted, "a connection with a receiver ends with it, and makes no ring") {
    run(R"(
        local parent = keel.create("Door", {partners = {keel.create("Door")}})
        parent.partners[1].opened:connect(parent, parent.open)
        door.opened:connect(parent, function(self, angle) self.count = angle end)
        door:open(1); assert(parent.count == 90))");
    run("collect()");
    CHECK((alive() == 1 && door->opened.empty()));
}

TEST_CASE_METHOD(scripted, "a destructor's signal is heard, and gives no dying object") {
    run(R"(keel.create("Door").ending:connect(function(who) last = tostring(who) end))");
    run("collect(); assert(last == 'nil')");

    // The callback runs after the edit that has dropped the object, and not in the middle of it.
    door->partners = {keel::make<Door>(), keel::make<Door>(), keel::make<Door>()};
    door->partners[0]->ending.connect([this] { door->opened(0); });
    run(R"(door.opened:connect(function() size = #door.partners; door.partners = {} end)
           keel.remove(door.partners, 1); assert(size == 2 and #door.partners == 0))");
}

TEST_CASE_METHOD(scripted, "a nested reference keeps its object, and notices a list that shrinks") {
    door->items.resize(3);
    run(R"(position = keel.create("Door").position; third = door.items[3].place
           collect(); position.x = 1; assert(position.x == 1))");
    door->items.resize(1);
    run(R"(fails("Door.items[3].place: there are only 1", function() return third.x end)
           fails("only 1 elements", function() third.x = 1 end)
           fails("only 1 elements", pairs, third))");
}

TEST_CASE_METHOD(scripted, "copies that only a collection frees make Lua collect") {
    for (int key = 0; key < 2000; ++key) {
        door->stock[std::to_string(key)] = key;
    }
    run(R"(
        local ballast = ("x"):rep(1 << 19)
        local other = keel.create("Door", {stock = door.stock})
        local function replace() local old = other.stock; other.stock = door.stock end
        for _, action in ipairs{function() pairs(door.stock) end, replace} do
            collect()
            local watched = setmetatable({{}}, {__mode = "v"})
            for _ = 1, 40 do if watched[1] then action() end end
            assert(watched[1] == nil)
        end)");
}

TEST_CASE_METHOD(scripted, "a released object gives errors, and is no longer owned") {
    run("position, items, opened = door.position, door.items, door.opened; opened:connect(error)");
    keel::lua::release(state, *door);
    CHECK((door.use_count() == 1 && door->opened.empty()));
    door.reset();
    run(R"(fails("released", function() return door.speed end)
           fails("destroyed", function() position.x = 1 end)
           fails("destroyed", function() return #items end)
           fails("released", opened.connect, opened, print))");
}

TEST_CASE_METHOD(scripted, "closing the state releases its handles and connections") {
    run(R"(
        kept = keel.create("Door"); door.opened:connect(error)
        setmetatable({}, {__gc = function()
            late = keel.create("Door"); late.opened:connect(print); door.moved:connect(error)
            door.count = #late.items + 1
        end}); collectgarbage("stop"))");
    close();
    CHECK((door.use_count() == 1 && alive() == 1 && door->count == 1));
    CHECK((door->opened.empty() && door->moved.empty()));
}

TEST_CASE_METHOD(scripted, "the state may be closed while a signal fires") {
    run("door.opened:connect(function() door.count = 1 end)");
    door->opened.connect([this] { close(); });
    run("door.opened:connect(function() door.count = 2 end)");
    door->open(1);
    CHECK(door->count == 1);
}

TEST_CASE("a finalizer that runs after the binding has closed gets errors") {
    const keel::ref<Door> door = keel::make<Door>();
    lua_State* const state = luaL_newstate();
    luaL_openlibs(state);
    std::string heard;
    lua_pushlightuserdata(state, &heard);
    lua_pushcclosure(
        state,
        [](lua_State* inner) {
            *static_cast<std::string*>(lua_touserdata(inner, lua_upvalueindex(1))) +=
                lua_tostring(inner, 2);
            return 0;
        },
        1);
    lua_setglobal(state, "tell");
    REQUIRE(luaL_dostring(state, R"(early = setmetatable({}, {__gc = function()
                tell(pcall(function() return door:open(1) end)) end}))") == LUA_OK);
    keel::lua::open(state, types());
    keel::lua::set_global(state, "door", door);
    lua_close(state);
    CHECK(has(heard, "has been closed"));
    CHECK(door.use_count() == 1);
}

TEST_CASE("classes may join and part, and the catalog may go, while the state is open") {
    std::optional<keel::catalog> host{types()};
    const scripted lua{*host};
    keel::lua::set_global(lua.state, "gate", keel::make<Gate>());
    lua.run("fails('Gate is not in the catalog', function() return gate.bars end)");

    host->join(extra_types()).value();
    lua.run("gate.bars = gate.bars + keel.create('Gate').bars; assert(gate.bars == 10)");
    lua.run("gate = keel.create('Gate'); assert(gate.bars == 5)");

    host->part(extra_types());
    host.reset();
    lua.run("fails('catalog', function() return gate.bars end); assert(door:open(1) == 90)");
    keel::lua::release_unregistered(lua.state);
    CHECK(lua.alive() == 1);
}

TEST_CASE_METHOD(scripted, "finalizers that resurrect a value, or never run, do no harm") {
    run(R"(
        do
            local lost = keel.create("Door")
            setmetatable({}, {__gc = function() back = {lost, lost.items, lost.opened} end})
        end
        collect()
        fails("released", function() return back[1].speed end)
        fails("", function() back[2][1] = {} end)
        fails("released", back[3].connect, back[3], print)

        -- Lua cannot call a finalizer at the bottom of the C stack, and frees the value anyway.
        local function dive()
            if not pcall(dive) then
                pcall(function() keel.create("Door").opened:connect(print) end)
                collectgarbage(); collectgarbage(); collectgarbage()
                error("again")
            end
        end
        pcall(dive))");
}

TEST_CASE_METHOD(scripted, "metamethods take any arguments, and metatables may be swapped") {
    run(R"(
        assert(getmetatable(door) == false)
        local _, loop = pairs(door.stock)
        local spare = keel.create("Door")
        local own = {spare, spare.items, spare.position, spare.opened, loop, door:token(),
                     spare.opened:connect(function() end)}
        local any = {io.stdout, {}, "speed", "x", 1, print, keel.create("Thing"), table.unpack(own)}
        for _, last in ipairs{false, true} do
            for _, owner in ipairs(own) do
                for name, method in pairs(debug.getmetatable(owner)) do
                    if type(method) == "function" and (name == "__gc") == last then
                        pcall(method)
                        for _, first in ipairs(any) do
                            for _, second in ipairs(any) do
                                pcall(method, first, second); pcall(method, first, second, 1)
                            end
                        end
                    end
                end
            end
        end
        local thing = debug.setmetatable(keel.create("Thing"), debug.getmetatable(door))
        fails("is not one", function() return thing.speed end)
        debug.setmetatable(keel.create("Door"), nil)
        debug.setuservalue(door.opened, io.stdout, 1); debug.setuservalue(door, 5, 2)
        collect(); assert(door.position.z == 1))");
}

TEST_CASE("an instruction limit stops an endless loop, and the state goes on") {
    scripted lua{types(), {.instruction_limit = 50'000}};
    for (const char* const loop :
         {"while true do end", "while true do pcall(function() while true do end end) end",
          "coroutine.wrap(function() while true do end end)()"}) {
        CHECK(has(lua.error_of(loop), "test.lua:1: the script has run more than 50000"));
        lua.run("for index = 1, 9000 do door.count = index end");
    }
    lua.run("door.opened:connect(function() while true do end end)");
    lua.door->open(1);
    CHECK(has(lua.take_reports(), "more than 50000"));
}

TEST_CASE("a state of keel's own has nothing that reaches outside it") {
    const keel::lua::state lua{types()};
    CHECK(keel::lua::run(lua, R"(
        assert(not (io or debug or package or dofile or loadfile or os.exit or os.execute))
        assert(not load(string.dump(function() end), "code", "b") and os.clock())
        assert(load("return math.pi")() == math.pi and load("return x", "x", "t", {x = 1})() == 1)
        assert(keel.create("Door").speed == 90))")
              .has_value());
    CHECK(!keel::lua::run(lua, "\x1BLua"));

    std::string report;
    const auto note = [&](const keel::error& problem) { report = problem.message(); };
    CHECK((!keel::lua::open(lua, types(), {.on_error = note}) && has(report, "already")));
}

/// Gives Lua memory for so many requests, and then none.
struct rationed_memory {
    std::size_t left;
    std::size_t blocks = 0;

    static void* allocate(void* self, void* old, std::size_t old_size, std::size_t size) {
        auto& memory = *static_cast<rationed_memory*>(self);
        if (size == 0) {
            memory.blocks -= old != nullptr ? 1 : 0;
            std::free(old); // NOLINT(*-no-malloc)
            return nullptr;
        }
        if (old == nullptr || size > old_size) {
            if (memory.left == 0) {
                return nullptr;
            }
            --memory.left;
        }
        memory.blocks += old == nullptr ? 1 : 0;
        return std::realloc(old, size); // NOLINT(*-no-malloc)
    }
};

TEST_CASE("running out of Lua's memory at any point is an error that leaks nothing") {
    constexpr std::string_view script = R"(
        local other = keel.create("Door", {name = "a name that is too long for a small string"})
        other.moved:connect(function(place, who, why) who.name = why .. place.x end)
        door.moved:connect(other, function() end)
        door.slots[1] = {name = other.name}; door.partners = {other}
        local item = door.slots[1]; door.slots[1] = nil
        for key, field in pairs(other) do end
        pcall(function() return door.misspelt end)
        other.moved:fire(door:centre(), door, item.name)
        door:redeem(door:token()); door.partners = {}
        return keel.copy(item))";
    const std::size_t before = keel::live_objects();
    std::size_t failures = 0;
    for (bool is_done = false; !is_done; ++failures) {
        rationed_memory memory{~std::size_t{0}};
        lua_State* const state = lua_newstate(&rationed_memory::allocate, &memory);
        luaL_requiref(state, LUA_GNAME, &luaopen_base, 1);
        memory.left = failures;
        const keel::ref<Door> door = keel::make<Door>();
        if (keel::lua::open(state, types(), {.on_error = [](const keel::error&) {}}) &&
            keel::lua::set_global(state, "door", door)) {
            const keel::result<Item> item = keel::lua::run<Item>(state, script);
            door->moved({}, door.get(), "from C++");
            is_done = item && memory.left != 0;
            REQUIRE((item || item.error().code() == keel::errc::limit_exceeded));
        }
        REQUIRE(lua_gettop(state) == 1);
        lua_close(state);
        door->partners.clear();
        REQUIRE((memory.blocks == 0 && door.use_count() == 1 && door->moved.empty()));
        REQUIRE(keel::live_objects() == before + 1);
    }
    CHECK(failures > 200);
}

TEST_CASE("random scripts neither crash nor leak") {
    constexpr std::string_view script = R"(
        local names = {"speed", "name", "mode", "access", "position", "goal", "shape", "pair", "x",
            "numbers", "lamps", "chain", "items", "stock", "slots", "notes", "tags", "tree", "place",
            "branches", "twin", "pivot", "opened", "moved", "ending", "open", "move_to", "centre",
            "show", "token", "connect", "fire", "disconnect", "Ball", "Door", 1, 1, 2, 2, 3, 0, 0.5}
        local pool, depth, successes = {door}, 0, 0
        local function pick(list) return list[math.random(#list)] end
        local function any()
            local roll = math.random(10)
            if roll <= 4 then return pick(pool) elseif roll <= 7 then return pick(names) end
            if roll == 8 then return {any(), any()} end
            if roll == 9 then return {[pick(names)] = any()} end
        end
        local function keep(found)
            if found ~= nil then pool[math.random(2, math.min(#pool + 1, 24))] = found end
        end
        local act
        local actions = {
            function() keep(door[pick(names)]) end,
            function() keep(pick(pool)[pick(names)]) end,
            function() keep(pick(pool)[math.random(2)]) end,
            function() door[pick(names)] = any() end,
            function() pick(pool)[pick(names)] = any() end,
            function() keep(keel.insert(pick(pool), 1)) end,
            function() local self = pick(pool); keep(self[pick(names)](self, any())) end,
            function() for _, item in pairs(pick(pool)) do keep(item); if math.random(3) == 1 then act() break end end end,
            function() keep(keel.create("Door")) end,
            function() keep(pick(pool)[pick{"opened", "ending"}]:connect(act)) end,
            function() pick(pool):open(1) end,
            function() keep(keel[pick{"remove", "copy", "choose", "type"}](any(), any(), any())) end,
            function() keep(table.remove(pick(pool))) end,
            function() local held = pick(pool)
                       setmetatable({}, {__gc = function() keep(held); act() end}) end,
            function() coroutine.wrap(act)() end,
            function() host(pick(pool), math.random(4)) end,
            function() collectgarbage("step") end,
        }
        function act()
            depth = depth + 1
            if depth < 4 and pcall(pick(actions)) then successes = successes + 1 end
            depth = depth - 1
        end
        for _ = 1, 2500 do act() end
        assert(successes > 500))";
    for (int seed = 1; seed <= 4; ++seed) {
        INFO(seed);
        scripted lua;
        lua_register(lua.state, "host", [](lua_State* state) {
            Door& door = keel::lua::check_object<Door>(state, 1);
            const lua_Integer action = lua_tointeger(state, 2);
            if (action == 1) {
                door.items.clear();
                door.tree = {};
            } else if (action == 2) {
                door.shape = Sphere{};
                door.slots.clear();
            } else if (action == 3 && keel::ref{&door}.use_count() == 2) {
                keel::lua::release(state, door);
            } else {
                door.opened.disconnect_all();
            }
            return 0;
        });
        lua.run("math.randomseed(" + std::to_string(seed) + "); collectgarbage('" +
                (seed % 2 == 0 ? "generational')" : "incremental', 100, 400)"));
        lua.run(script);
    }
}

} // namespace
