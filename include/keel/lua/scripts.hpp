#pragma once

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/lua/c_api.hpp>
#include <keel/lua/function.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::lua {

/// Compiles a script's text. `name` is what its errors show, such as its file's name. It skips a
/// byte order mark, and refuses precompiled code, which Lua does not check.
KEEL_API result<function> compile(lua_State* state, std::string_view text, std::string_view name);

/// Compiles and runs a script, and converts what it returns to a T.
///
///     keel::lua::run(state, "door:open(0.5)", "console").value();
template <class T = void>
result<T> run(lua_State* state, std::string_view text, std::string_view name = "script") {
    const result<function> chunk = compile(state, text, name);
    return chunk ? chunk->call<T>() : chunk.error();
}

} // namespace keel::inline KEEL_ABI::lua

#if KEEL_INCLUDE_BODIES
#include <keel/lua/scripts.ipp>
#endif
