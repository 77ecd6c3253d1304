#pragma once

// The one way from Lua into the adapter. No C++ exception leaves it, and it raises a Lua error only
// after every C++ object of the call is gone.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/lua/binding.hpp>
#include <keel/lua/c_api.hpp>
#include <keel/lua/entries.hpp>

#include <exception>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::lua::detail {

/// A function for Lua. It gives the number of the results that it has pushed.
using function_body = result<int> (*)(frame& here);

/// What `push_failure` returns.
inline constexpr int must_raise = -1;

/// Empties the stack, and pushes a Lua error: the script's line, and then the two texts.
KEEL_COLD KEEL_API int push_failure(lua_State* state, std::string_view text,
                                    std::string_view more = {}) noexcept;

KEEL_COLD KEEL_API int push_failure(lua_State* state, const error& problem);

/// What is at `index`, for a message: `a table`, `a Door`.
KEEL_COLD KEEL_API std::string describe_at(lua_State* state, int index);

/// The error for a value at `index` that is not what was `wanted`, such as "an object".
KEEL_COLD KEEL_API error unexpected(lua_State* state, int index, std::string_view wanted);

/// The string at `index`, or an error. It is valid while it is on the stack.
KEEL_API result<std::string_view> name_at(lua_State* state, int index);

/// 1 for a value that has been pushed, or the error.
KEEL_ALWAYS_INLINE result<int> one_result(const result<void>& pushed) {
    return pushed ? result<int>{1} : pushed.error();
}

/// 0 for a success, or the error.
KEEL_ALWAYS_INLINE result<int> no_result(const result<void>& done) {
    return done ? result<int>{0} : done.error();
}

/// Calls `body(frame&)`, and gives the number of its results, or `must_raise`.
template <class Body>
KEEL_ALWAYS_INLINE int run_guarded(lua_State* state, const Body& body) noexcept {
#if defined(__cpp_exceptions)
    try {
#endif
        const box* const first = box_at(state, 1);
        entry* const item = first != nullptr ? first->get() : nullptr;
        binding* const home = item != nullptr ? first->root->home : binding_of(state);
        if (home == nullptr) [[unlikely]] {
            return push_failure(state, "keel is not open in this Lua state, or has been closed");
        }
        frame here{state, *home, item};
        const result<int> count = body(here);
        return count ? *count : push_failure(state, count.error());
#if defined(__cpp_exceptions)
    } catch (const std::exception& thrown) {
        return push_failure(state, "a C++ exception: ", thrown.what());
    } catch (...) {
        return push_failure(state, "a C++ exception of an unknown type");
    }
#endif
}

/// The `lua_CFunction` of a body. It is not `noexcept`, since Lua built as C++ raises by throwing.
template <function_body Body>
int guarded(lua_State* state) {
    const int count = run_guarded(state, [](frame& here) { return Body(here); });
    return count != must_raise ? count : lua_error(state);
}

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/guard.ipp>
#endif
