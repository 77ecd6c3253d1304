#define KEEL_IMGUI_IMPLEMENTATION
#define KEEL_LUA_IMPLEMENTATION
#include <keel/imgui.hpp>
#include <keel/lua.hpp>
