#pragma once

// Every class of a catalog in Lua. keel.hpp leaves this out, because it needs Lua 5.4.

#include <keel/lua/c_api.hpp>
#include <keel/lua/definitions.hpp>
#include <keel/lua/function.hpp>
#include <keel/lua/options.hpp>
#include <keel/lua/scripts.hpp>
#include <keel/lua/state.hpp>
#include <keel/lua/values.hpp>
