#pragma once

// Lua's own headers. Define KEEL_LUA_CPP_LINKAGE if your Lua was compiled as C++ and its functions
// have C++ names.

#if !defined(KEEL_LUA_CPP_LINKAGE)
extern "C" {
#endif

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#if !defined(KEEL_LUA_CPP_LINKAGE)
}
#endif

static_assert(LUA_VERSION_NUM == 504, "keel: <keel/lua.hpp> needs Lua 5.4");
static_assert(sizeof(lua_Integer) == 8 && sizeof(lua_Number) == 8,
              "keel: <keel/lua.hpp> needs a Lua with its usual 64-bit numbers");
