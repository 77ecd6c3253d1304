// The adapter's bodies work on the program's own Lua.

#include <keel/keel.hpp>
#include <keel/lua.hpp>

#include <lua.hpp>

class Lamp : public keel::object<Lamp> {
public:
    int power = 0;

    friend constexpr auto describe(keel::tag<Lamp>) { return keel::member<&Lamp::power>(); }
};

int main() {
    const keel::catalog types{keel::registry<Lamp>{}};
    const keel::ref<Lamp> lamp = keel::make<Lamp>();
    lua_State* const state = luaL_newstate();
    keel::lua::open(state, types);
    keel::lua::push(state, lamp);
    lua_setglobal(state, "lamp");
    const bool has_failed = luaL_dostring(state, "lamp.power = 3");
    lua_close(state);
    return !has_failed && lamp->power == 3 ? 0 : 1;
}
