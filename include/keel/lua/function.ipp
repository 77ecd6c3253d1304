#pragma once

#include <keel/lua/function.hpp>

#include <keel/lua/binding.hpp>
#include <keel/lua/entries.hpp>
#include <keel/lua/from_lua.hpp>
#include <keel/lua/guard.hpp>
#include <keel/lua/invoking.hpp>
#include <keel/lua/stack.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::lua {

namespace detail {

/// What the copies of a `function` share. The registry has the Lua function under its address.
struct kept_function : counted {
    explicit kept_function(binding& owner) noexcept : home(&owner) {}
    kept_function(const kept_function&) = delete;
    kept_function& operator=(const kept_function&) = delete;

    ~kept_function() override {
        lua_State* const state = home->running != nullptr ? home->running : home->main_thread;
        if (is_stored && home->root != nullptr && lua_checkstack(state, 1) != 0) {
            lua_pushnil(state);
            lua_rawsetp(state, LUA_REGISTRYINDEX, this);
        }
    }

    use<binding> home;
    bool is_stored = false;
};

result<void> deliver(frame& here, int index, const destination& to) {
    if (to.converted != nullptr) {
        return exact_value_at(here, index, to.type).transform([&](const value& made) {
            *to.converted = made;
        });
    }
    if (to.callable == nullptr) {
        return {};
    }
    if (lua_type(here.state, index) != LUA_TFUNCTION) {
        return unexpected(here.state, index, "a function");
    }
    const use<kept_function> kept{new kept_function{here.home}};
    lua_pushvalue(here.state, index);
    const result<void> stored = protect(here.state, 1, 0, [&](lua_State* inner) {
        lua_rawsetp(inner, LUA_REGISTRYINDEX, kept.get());
    });
    if (stored) {
        kept->is_stored = true;
        *to.callable = function{*kept};
    }
    return stored;
}

} // namespace detail

function::function(detail::kept_function& kept) noexcept : kept_(&kept) {
    ++kept.uses;
}

function::function(const function& other) noexcept : kept_(other.kept_) {
    if (kept_ != nullptr) {
        ++kept_->uses;
    }
}

function::~function() {
    if (kept_ != nullptr && --kept_->uses == 0) {
        delete kept_;
    }
}

function::operator bool() const noexcept {
    return kept_ != nullptr && kept_->home->root != nullptr;
}

result<void> function::call_into(std::span<const value> arguments,
                                 const detail::destination& to) const {
    if (kept_ == nullptr) {
        return detail::failure(errc::script_failed, {"this Lua function is empty"});
    }
    const result<lua_State*> thread = detail::thread_for_calls(*kept_->home);
    if (!thread) {
        return thread.error();
    }
    const detail::deferred_close closer{*kept_->home};
    detail::frame here{*thread, *kept_->home};
    const detail::stack_mark mark{here.state};
    lua_rawgetp(here.state, LUA_REGISTRYINDEX, kept_);
    lua_pushvalue(here.state, -1);
    if (result<void> called = call_top(here, arguments); !called) {
        return called;
    }
    result<void> delivered = deliver(here, -1, to);
    if (delivered) {
        return delivered;
    }
    lua_Debug source{};
    lua_pushvalue(here.state, -2);
    lua_getinfo(here.state, ">S", &source);
    error problem =
        detail::failure(delivered.error().code(), {"wrong result: ", delivered.error().reason()});
    problem.set_file(source.short_src);
    if (source.linedefined > 0) {
        problem.set_line(static_cast<std::uint64_t>(source.linedefined));
    }
    return problem;
}

} // namespace keel::inline KEEL_ABI::lua
