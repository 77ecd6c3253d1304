#pragma once

#include <keel/lua/invoking.hpp>

#include <keel/lua/stack.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::lua::detail {

/// How many calls into Lua may be inside one another.
inline constexpr int most_script_depth = 64;

/// How much of the C stack they may have taken when a further one starts. Lua's own limit is not
/// enough, since it starts anew when a coroutine calls the program's own C function and that fires
/// a signal.
inline constexpr std::uintptr_t most_stack = std::uintptr_t{512} << 10U;

/// How often the hook runs, in instructions.
inline constexpr int hook_interval = 1000;

/// Counts one level of `binding::script_depth`.
class script_level {
public:
    explicit script_level(binding& home) noexcept : home_(home) { ++home_.script_depth; }
    script_level(const script_level&) = delete;
    script_level& operator=(const script_level&) = delete;

    ~script_level() {
        if (--home_.script_depth == 0) {
            home_.instructions_run = 0;
        }
    }

private:
    binding& home_;
};

result<lua_State*> thread_for_calls(const binding& home) {
    if (home.root == nullptr) {
        return failure(errc::script_failed, {"the Lua state has been closed"});
    }
    lua_State* const state = home.running != nullptr ? home.running : home.main_thread;
    if (lua_status(state) != LUA_OK) {
        return failure(errc::script_failed,
                       {"Lua's main thread is suspended; resume a thread from lua_newthread"});
    }
    return reserve_stack(state).transform([state] { return state; });
}

result<void> call_top(frame& here, std::span<const value> arguments) {
    binding& home = here.home;
#if KEEL_HAS_GNU_BUILTINS
    const auto position = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
#else
    const auto position = reinterpret_cast<std::uintptr_t>(&arguments);
#endif
    if (home.script_depth == 0) {
        home.stack_start = position;
    }
    // A distance far beyond the limit is one to another stack, such as a fiber's.
    const std::uintptr_t used = home.stack_start - position;
    if (home.script_depth == most_script_depth || (used > most_stack && used < 4 * most_stack)) {
        home.has_overflowed = home.callback_depth != 0;
        return failure(errc::wire_loop, {"callbacks and calls are nested too deeply"});
    }
    for (const value& each : arguments) {
        if (result<void> pushed = reserve_stack(here.state).and_then([&] {
                return here.home.opener.push(here, each);
            });
            !pushed) {
            return pushed;
        }
    }
    const script_level level{here.home};
    return lua_pcall(here.state, static_cast<int>(arguments.size()), 1, 0) == LUA_OK
               ? result<void>{}
               : pop_error(here.state);
}

void deferred_close::close_if_idle() const noexcept {
    if (lua_Debug caller{};
        home_->running == nullptr && lua_getstack(home_->main_thread, 0, &caller) == 0) {
        home_->must_close_state = false;
        lua_close(home_->main_thread);
    }
}

inline void on_instructions(lua_State* state, lua_Debug* where) {
    binding* const home = binding_of(state);
    bool is_over = false;
    if (home != nullptr && home->script_depth != 0) {
        home->instructions_run += static_cast<std::uint64_t>(lua_gethookcount(state));
        is_over = home->instructions_run > home->settings.instruction_limit;
    }
    // Past the limit each instruction fails, so a loop around a `pcall` ends too.
    lua_sethook(state, &on_instructions, LUA_MASKCOUNT, is_over ? 1 : hook_interval);
    if (is_over && lua_getinfo(state, "Sl", where) != 0) {
        lua_pushfstring(state, "%s:%d: the script has run more than %I instructions",
                        where->short_src, where->currentline,
                        static_cast<lua_Integer>(home->settings.instruction_limit));
        lua_error(state);
    }
}

void count_instructions(lua_State* state) noexcept {
    lua_sethook(state, &on_instructions, LUA_MASKCOUNT, hook_interval);
}

} // namespace keel::inline KEEL_ABI::lua::detail
