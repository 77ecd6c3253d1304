#pragma once

// Calls from C++ into Lua.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/lua/binding.hpp>
#include <keel/lua/c_api.hpp>
#include <keel/value/value.hpp>

#include <span>

namespace keel::inline KEEL_ABI::lua::detail {

/// The thread on which to call a Lua function: the one that has called into C++, or else the main
/// one. Lua counts the depth of C calls for each thread, so another thread would hide the present
/// depth from it. It fails if that thread is suspended, or has no room.
KEEL_API result<lua_State*> thread_for_calls(const binding& home);

/// Calls the function on top in protected mode, with these arguments. Its first result, or nil,
/// takes its place. After a failure the stack may have more on it.
KEEL_API result<void> call_top(frame& here, std::span<const value> arguments);

/// Put one around each call into Lua. If the `lua::state` was destroyed meanwhile, the outermost
/// closes Lua's state, which no script is using then.
class deferred_close {
public:
    explicit deferred_close(binding& home) noexcept : home_(&home) {}
    deferred_close(const deferred_close&) = delete;
    deferred_close& operator=(const deferred_close&) = delete;

    ~deferred_close() {
        if (home_->must_close_state) [[unlikely]] {
            close_if_idle();
        }
    }

private:
    KEEL_COLD KEEL_API void close_if_idle() const noexcept;

    use<binding> home_;
};

/// Sets the hook that enforces `options::instruction_limit`. New coroutines inherit it.
KEEL_API void count_instructions(lua_State* state) noexcept;

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/invoking.ipp>
#endif
