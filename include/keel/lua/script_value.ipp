#pragma once

#include <keel/lua/script_value.hpp>

#include <keel/lua/guard.hpp>
#include <keel/lua/stack.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>

namespace keel::inline KEEL_ABI::lua::detail {

/// Does the work of `copy_from_stack`.
class stack_copier {
public:
    stack_copier(frame& here, std::size_t& count) noexcept
        : here_(here), state_(here.state), count_(count) {}

    inline result<void> copy(int index, script_value& made, bool is_repeat);

private:
    /// A table or a string that comes several times is copied each time. Sixty lines of `t = {t,
    /// t}` would fill any memory, so such copies may take only this many bytes.
    static constexpr std::size_t most_repeated = std::size_t{128} << 20U;
    /// Repeats are not looked for among so many first values, nor among shorter strings.
    static constexpr std::size_t uncounted = 256;

    inline result<void> copy_userdata(int index, script_value& made);
    inline result<void> copy_table(int index, script_value& made, bool is_repeat);
    /// No metamethod runs during a copy, so it refuses a table that has its contents only by those.
    inline result<void> check_metatable(int index, script_value& made);

    frame& here_;
    lua_State* state_;
    std::size_t& count_;
    std::array<const void*, most_levels> open_tables_; // NOLINT(*-member-init)
    std::size_t depth_ = 0;
    std::unordered_set<const void*> seen_;
    std::size_t repeated_ = 0;
};

result<void> stack_copier::copy(int index, script_value& made, bool is_repeat) {
    const int type = lua_type(state_, index);
    std::size_t size = type == LUA_TSTRING ? lua_rawlen(state_, index) : 0;
    if (const part_entry* const part = entry_at<part_entry>(state_, index)) {
        size = part->size_guess;
    }
    if (++count_ > uncounted && !is_repeat && (type == LUA_TTABLE || size > uncounted)) {
        is_repeat = !seen_.insert(lua_topointer(state_, index)).second;
    }
    repeated_ += is_repeat ? sizeof(script_value) + size : 0;
    if (repeated_ > most_repeated) {
        return failure(errc::limit_exceeded,
                       {"the table repeats its parts so often that their copies exceed 128 MiB"});
    }
    switch (type) {
    case LUA_TNONE:
    case LUA_TNIL:
        return {};
    case LUA_TBOOLEAN:
        made.plain = lua_toboolean(state_, index) != 0;
        return {};
    case LUA_TNUMBER:
        made.plain = lua_isinteger(state_, index) != 0
                         ? value{std::int64_t{lua_tointeger(state_, index)}}
                         : value{double{lua_tonumber(state_, index)}};
        return {};
    case LUA_TSTRING:
        made.plain = text_at(state_, index);
        return {};
    case LUA_TTABLE:
        return copy_table(index, made, is_repeat);
    default:
        return copy_userdata(index, made);
    }
}

result<void> stack_copier::copy_userdata(int index, script_value& made) {
    if (auto* const whole = entry_at<object_entry>(state_, index)) {
        any_object& target = here_.lend(*whole);
        made.plain = whole->is_const ? value{std::as_const(target)} : value{target};
    } else if (auto* const part = entry_at<part_entry>(state_, index)) {
        made.part = use{part};
    } else if (const auto* const opaque = entry_at<opaque_entry>(state_, index)) {
        made.plain = opaque->held;
    } else {
        return failure(errc::wrong_type, {describe_at(state_, index), " cannot be given to C++"});
    }
    return {};
}

result<void> stack_copier::copy_table(int index, script_value& made, bool is_repeat) {
    const void* const table = lua_topointer(state_, index);
    for (std::size_t level = 0; level < depth_; ++level) {
        if (open_tables_[level] == table) {
            return failure(errc::bad_value, {"the table contains itself"});
        }
    }
    result<void> status = depth_ < most_levels ? reserve_stack(state_) : too_deep();
    if (!status) {
        return status;
    }
    made.is_table = true;
    open_tables_[depth_++] = table;
    const stack_mark mark{state_};
    for (lua_pushnil(state_); status && lua_next(state_, index) != 0; lua_pop(state_, 1)) {
        const int key = lua_gettop(state_) - 1;
        const bool is_in_order =
            made.keys.empty() && lua_isinteger(state_, key) != 0 &&
            lua_tointeger(state_, key) == static_cast<lua_Integer>(made.items.size()) + 1;
        if (!is_in_order) {
            while (made.keys.size() < made.items.size()) {
                const auto number = static_cast<std::int64_t>(made.keys.size()) + 1;
                made.keys.emplace_back().plain = number;
            }
            status = copy(key, made.keys.emplace_back(), is_repeat);
        }
        status = status ? copy(key + 1, made.items.emplace_back(), is_repeat) : status;
    }
    --depth_;
    return status ? check_metatable(index, made) : status;
}

result<void> stack_copier::check_metatable(int index, script_value& made) {
    if (lua_getmetatable(state_, index) == 0) {
        return {};
    }
    // A lookup by name would make a string, and so might run a finalizer in the middle of the copy.
    const int metatable = lua_gettop(state_);
    bool is_proxy = false;
    for (lua_pushnil(state_); lua_next(state_, metatable) != 0; lua_pop(state_, 1)) {
        const std::string_view name =
            lua_type(state_, -2) == LUA_TSTRING ? text_at(state_, -2) : std::string_view{};
        if (name == "__index") {
            made.inherits = true;
            // `Class.__index = Class` gives methods, and no elements.
            is_proxy = is_proxy || lua_rawequal(state_, -1, metatable) == 0;
        }
        is_proxy = is_proxy || name == "__pairs" || name == "__len";
    }
    if (is_proxy && made.items.empty()) {
        return failure(errc::bad_value, {"the table holds nothing itself, and its metatable is not "
                                         "followed; copy its contents into a plain table"});
    }
    return {};
}

result<script_value> copy_from_stack(frame& here, int index, std::size_t& count) {
    script_value made;
    const result<void> copied =
        stack_copier{here, count}.copy(lua_absindex(here.state, index), made, false);
    return copied ? result<script_value>{std::move(made)} : copied.error();
}

} // namespace keel::inline KEEL_ABI::lua::detail
