#pragma once

// Uses Lua's stack without raising a Lua error.
//
// Lua built as C raises an error with longjmp, which runs no destructor. Any of its functions that
// allocates may raise one. So the adapter calls those only inside `protect`, in a step that owns
// nothing. All its other code is ordinary C++, which returns a `result`.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/lua/c_api.hpp>

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

namespace keel::inline KEEL_ABI::lua::detail {

/// How deeply tables, and references into an object, may nest.
inline constexpr int most_levels = 100;

/// Lua's message for a failed allocation. Raising it again gives LUA_ERRMEM.
inline constexpr std::string_view out_of_memory = "not enough memory";

/// An error whose reason is `parts` joined.
KEEL_COLD KEEL_API error failure(errc code, std::initializer_list<std::string_view> parts);

/// The error for going past `most_levels`.
KEEL_COLD KEEL_API error too_deep();

/// Pops a Lua error, and gives it as keel's.
KEEL_COLD KEEL_API error pop_error(lua_State* state);

/// Calls `step(state)` in protected mode, and gives Lua's status. The step's stack is the top
/// `arguments` values, and the top `results` that it leaves take their place.
template <class Step>
int try_step(lua_State* state, int arguments, int results, const Step& step) noexcept {
    static_assert(std::is_trivially_destructible_v<Step>);
    struct job {
        const Step* step;
        int results;
    } pending{&step, results};
    lua_pushcfunction(state, [](lua_State* inner) {
        const job& given = *static_cast<const job*>(lua_touserdata(inner, -1));
        lua_pop(inner, 1);
        (*given.step)(inner);
        return given.results;
    });
    lua_insert(state, -arguments - 1);
    lua_pushlightuserdata(state, &pending);
    return lua_pcall(state, arguments + 1, results, 0);
}

/// `try_step`, with any error as the result. Lua may run finalizers meanwhile, and so any script.
template <class Step>
result<void> protect(lua_State* state, int arguments, int results, const Step& step) {
    return try_step(state, arguments, results, step) == LUA_OK ? result<void>{} : pop_error(state);
}

/// Makes the room that one level of the adapter's work needs on the stack.
KEEL_API result<void> reserve_stack(lua_State* state);

/// Tells the collector of C++ memory that only a collection will free. It may run finalizers.
KEEL_API void note_memory(lua_State* state, std::size_t bytes) noexcept;

/// Pushes a string.
KEEL_API result<void> push_text(lua_State* state, std::string_view text);

/// The string at `index`, which must be one. Lua would allocate to convert a number.
inline std::string_view text_at(lua_State* state, int index) noexcept {
    std::size_t size = 0;
    const char* const start = lua_tolstring(state, index, &size);
    return {start, size};
}

/// Pushes a new table whose keys, for the mode "k", or values, for "v", are weak. It may raise an
/// error, so it is for a protected step.
KEEL_API void new_weak_table(lua_State* state, const char* mode);

/// What the adapter keeps in Lua's registry.
enum class kept {
    /// The userdata whose finalizer closes the binding.
    anchor,
    /// The value of each object, by its address. These two are weak.
    objects,
    const_objects,
    /// The metatable of each `class_record` and of each `entry_kind`.
    metatables,
    /// See `callback_cell.hpp`.
    cells,
    /// The metatables of weak tables.
    weak_keys,
    weak_values,
};

/// The key in the registry. It is a number, so every plugin has the same, and no look-up allocates.
constexpr lua_Integer key_of(kept what) noexcept {
    return -0x6B65656C - static_cast<lua_Integer>(what);
}

inline void push_kept(lua_State* state, kept what) noexcept {
    lua_rawgeti(state, LUA_REGISTRYINDEX, key_of(what));
}

/// Puts the stack back to its present height when it is destroyed.
class stack_mark {
public:
    explicit stack_mark(lua_State* state) noexcept : state_(state), top_(lua_gettop(state)) {}
    stack_mark(const stack_mark&) = delete;
    stack_mark& operator=(const stack_mark&) = delete;
    ~stack_mark() { lua_settop(state_, top_); }

    /// Lets the value on top stay, just above the marked height.
    void keep_top() noexcept { lua_copy(state_, -1, ++top_); }

private:
    lua_State* state_;
    int top_;
};

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/stack.ipp>
#endif
