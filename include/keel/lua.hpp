#pragma once

// Every class of a catalog in Lua. keel.hpp leaves this out, because it needs Lua 5.4.
