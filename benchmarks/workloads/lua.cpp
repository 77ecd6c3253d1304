// One turn of a Lua loop that reads a field, sets one and calls a slot.

#include "harness/row.hpp"

#include <keel/keel.hpp>
#include <keel/lua.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

namespace {

struct door_data {
    float speed = 2;
    int count = 0;
    double angle = 0;
};

class Door : public keel::object<Door, door_data> {
public:
    float open(float seconds) {
        angle += static_cast<double>(speed * seconds);
        return speed * seconds;
    }

    friend constexpr auto describe(keel::tag<Door>) { return keel::member<&Door::open>(); }
};

constexpr int batch = 1000;

constexpr const char* script = R"(
    local door, count = ...
    local sum = 0
    for index = 1, count do
        local speed = door.speed
        door.count = index
        sum = sum + door:open(speed)
    end
    return sum)";

/// `push(state, door)` binds the class, and pushes the object.
template <class Push>
void run_script(benchmark::State& timer, Push push) {
    const keel::ref<Door> door = keel::make<Door>();
    const std::unique_ptr<lua_State, decltype(&lua_close)> owner{luaL_newstate(), &lua_close};
    lua_State* const state = owner.get();
    bench::verify(luaL_loadstring(state, script) == LUA_OK, "the script does not compile");
    push(state, *door);
    double turns = 0;
    while (timer.KeepRunningBatch(batch)) {
        lua_pushvalue(state, 1);
        lua_pushvalue(state, 2);
        lua_pushinteger(state, batch);
        bench::verify(lua_pcall(state, 2, 1, 0) == LUA_OK && lua_tonumber(state, -1) == 4 * batch,
                      "the script gave the wrong sum");
        lua_pop(state, 1);
        turns += batch;
    }
    bench::verify(door->count == batch && door->angle == 4 * turns, "the door was not changed");
}

void with_keel(benchmark::State& timer) {
    run_script(timer, [](lua_State* state, Door& door) {
        keel::lua::open(state, keel::catalog{keel::registry<Door>{}});
        keel::lua::push(state, door);
    });
}

int to_count(lua_State* state, int index) {
    const lua_Integer number = luaL_checkinteger(state, index);
    luaL_argcheck(state, number >= INT32_MIN && number <= INT32_MAX, index, "out of range");
    return static_cast<int>(number);
}

void push_pointer(lua_State* state, Door& door) {
    *static_cast<Door**>(lua_newuserdatauv(state, sizeof(Door*), 0)) = &door;
    lua_insert(state, -2);
    lua_setmetatable(state, -2);
}

/// As Programming in Lua teaches it: `luaL_checkudata`, and names compared one by one.
namespace usual {

Door& self(lua_State* state) {
    return **static_cast<Door**>(luaL_checkudata(state, 1, "Door"));
}

int open(lua_State* state) {
    Door& door = self(state);
    const auto seconds = static_cast<float>(luaL_checknumber(state, 2));
    lua_pushnumber(state, static_cast<double>(door.open(seconds)));
    return 1;
}

int index(lua_State* state) {
    const Door& door = self(state);
    const std::string_view name = luaL_checkstring(state, 2);
    if (name == "speed") {
        lua_pushnumber(state, static_cast<double>(door.speed));
    } else if (name == "count") {
        lua_pushinteger(state, door.count);
    } else if (name == "open") {
        lua_pushcfunction(state, &open);
    } else {
        return luaL_error(state, "no such member");
    }
    return 1;
}

int new_index(lua_State* state) {
    Door& door = self(state);
    const std::string_view name = luaL_checkstring(state, 2);
    if (name == "speed") {
        door.speed = static_cast<float>(luaL_checknumber(state, 3));
    } else if (name == "count") {
        door.count = to_count(state, 3);
    } else {
        return luaL_error(state, "no such field");
    }
    return 0;
}

void measure(benchmark::State& timer) {
    run_script(timer, [](lua_State* state, Door& door) {
        constexpr std::array<luaL_Reg, 3> methods{
            {{"__index", &index}, {"__newindex", &new_index}, {}}};
        luaL_newmetatable(state, "Door");
        luaL_setfuncs(state, methods.data(), 0);
        push_pointer(state, door);
    });
}

} // namespace usual

/// Tuned: names are found in a table, and the metatable is an upvalue. That is hidden from scripts,
/// so only the method checks its object.
namespace tuned {

enum field : std::uint8_t { speed = 1, count };

Door& self(lua_State* state) {
    return **static_cast<Door**>(lua_touserdata(state, 1));
}

int open(lua_State* state) {
    const auto seconds = static_cast<float>(luaL_checknumber(state, 2));
    if (lua_getmetatable(state, 1) == 0 || lua_rawequal(state, -1, lua_upvalueindex(1)) == 0) {
        return luaL_typeerror(state, 1, "Door");
    }
    lua_pushnumber(state, static_cast<double>(self(state).open(seconds)));
    return 1;
}

int index(lua_State* state) {
    if (lua_rawget(state, lua_upvalueindex(1)) == LUA_TFUNCTION) {
        return 1;
    }
    switch (lua_tointeger(state, 2)) {
    case speed:
        lua_pushnumber(state, static_cast<double>(self(state).speed));
        return 1;
    case count:
        lua_pushinteger(state, self(state).count);
        return 1;
    default:
        return luaL_error(state, "no such member");
    }
}

int new_index(lua_State* state) {
    lua_pushvalue(state, 2);
    lua_rawget(state, lua_upvalueindex(1));
    switch (lua_tointeger(state, 4)) {
    case speed:
        self(state).speed = static_cast<float>(luaL_checknumber(state, 3));
        return 0;
    case count:
        self(state).count = to_count(state, 3);
        return 0;
    default:
        return luaL_error(state, "no such field");
    }
}

void measure(benchmark::State& timer) {
    run_script(timer, [](lua_State* state, Door& door) {
        lua_newtable(state);
        lua_pushboolean(state, 0);
        lua_setfield(state, -2, "__metatable");
        lua_createtable(state, 0, 8);
        lua_pushinteger(state, speed);
        lua_setfield(state, -2, "speed");
        lua_pushinteger(state, count);
        lua_setfield(state, -2, "count");
        lua_pushvalue(state, -2);
        lua_pushcclosure(state, &open, 1);
        lua_setfield(state, -2, "open");
        constexpr std::array<luaL_Reg, 3> methods{
            {{"__index", &index}, {"__newindex", &new_index}, {}}};
        luaL_setfuncs(state, methods.data(), 1);
        push_pointer(state, door);
    });
}

} // namespace tuned

const bench::registration lua_row{{
    .name = "Lua: read, set and call",
    .keel = with_keel,
    .peers = {{"by hand, tuned", tuned::measure, bench::at_most(1.5)},
              {"by hand, usual", usual::measure, bench::at_most(1.5)}},
}};

} // namespace
