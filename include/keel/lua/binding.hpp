#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/inspect/access_options.hpp>
#include <keel/lua/c_api.hpp>
#include <keel/lua/callback_cell.hpp>
#include <keel/lua/classes.hpp>
#include <keel/lua/entries.hpp>
#include <keel/lua/options.hpp>
#include <keel/value/value.hpp>

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::lua::detail {

class frame;

/// The functions that leave pointers to code in the state. They are those of the module that opened
/// it, so a plugin may push a value and then be unloaded.
struct opener_functions {
    /// Pushes any value.
    result<void> (*push)(frame& here, const value& given);
    /// Fills the new metatable on top, for a class or else for a kind. It may raise an error.
    void (*fill_metatable)(lua_State* state, entry_kind kind, const class_record* record);
};

/// All that the adapter knows about one Lua state. Its anchor uses it until the state closes, and
/// a `function` may use it for longer.
class binding : public counted {
public:
    KEEL_API binding(const catalog& classes, const options& given, opener_functions code);

    /// Disconnects every callback, and lets go of every entry. It does not touch the state.
    KEEL_API void close() noexcept;

    /// The objects that Lua has.
    [[nodiscard]] KEEL_API std::vector<ref<any_object>> objects() const;

    /// The current record of the object's class.
    const class_record& record_of(const any_object& target) {
        return records_.of(target, *types, access);
    }

    /// Pushes a new userdata for the entry. `owner` is the index of the value that it keeps alive,
    /// or zero. An object's entry needs its class's `record`.
    KEEL_API result<void> push_new(lua_State* state, entry& item, int owner = 0,
                                   const class_record* record = nullptr);

    /// Empties a box that has an entry, and lets go of that.
    KEEL_API void release(lua_State* state, box& emptied) noexcept;

    /// Gives an error to `options::on_error`.
    KEEL_COLD KEEL_API static void report(const options* settings, const error& problem);

    const shared_catalog types;
    const options settings;
    const access_options access;
    const opener_functions opener;

    /// Null once it has closed.
    anchor* root = nullptr;
    lua_State* main_thread = nullptr;
    /// The thread that is inside the adapter, or null.
    lua_State* running = nullptr;

    /// The entry that has a cell, for each object.
    std::unordered_map<const any_object*, object_entry*> senders;
    lua_Integer callbacks_made = 0;
    /// The part of the last search for owned senders that later reviews have still to pay for.
    std::size_t refs_walked = 0;
    /// A sender that this collection found unreachable is in use after all. Its callbacks may have
    /// captured any of the other unreachable values, so those wait for another collection.
    bool defers_release = false;
    /// Its `lua::state` was destroyed while a script ran. See `deferred_close`.
    bool must_close_state = false;

    /// How many runs, calls and callbacks are inside one another, and how many of those are
    /// callbacks.
    int script_depth = 0;
    int callback_depth = 0;
    /// Where the outermost one is on the C stack.
    std::uintptr_t stack_start = 0;
    /// Whether they have nested too deeply. No callback starts until the outermost one has ended.
    bool has_overflowed = false;
    /// Those since the outermost began.
    std::uint64_t instructions_run = 0;

private:
    class_records records_;
    /// Those whose box has not been released.
    std::vector<use<entry>> entries_;
};

/// The binding of a state, or null if that is not open. It needs one free place on the stack.
KEEL_API binding* binding_of(lua_State* state) noexcept;

/// One call into the adapter, from either language.
class frame {
public:
    /// `first` is the entry of the first argument, if it has one.
    frame(lua_State* thread, binding& owner, entry* first = nullptr) noexcept
        : state(thread), home(owner), keeper_(&owner), first_(first),
          outer_(std::exchange(owner.running, thread)) {}

    frame(const frame&) = delete;
    frame& operator=(const frame&) = delete;
    KEEL_ALWAYS_INLINE ~frame() { home.running = outer_; }

    /// The first argument if it is a T, or else null.
    template <class T>
    [[nodiscard]] T* self() const noexcept {
        return entry_as<T>(first_.get());
    }

    /// The object of an entry, for C++ code that may keep it.
    any_object& lend(object_entry& item) const noexcept {
        if (item.is_unpinned) [[unlikely]] {
            pin(state, item);
        }
        return *item.handle;
    }

    lua_State* const state;
    binding& home;

private:
    use<binding> keeper_;
    use<entry> first_;
    lua_State* outer_;
};

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/binding.ipp>
#endif
