// keel's classes in Lua. Version 0.3.0.
// tools/single_header.cmake generates it from include/keel.

/*
MIT License

Copyright (c) 2026 The keel authors

Permission is hereby granted, free of charge, to any person obtaining a copy
of this software and associated documentation files (the "Software"), to deal
in the Software without restriction, including without limitation the rights
to use, copy, modify, merge, publish, distribute, sublicense, and/or sell
copies of the Software, and to permit persons to whom the Software is
furnished to do so, subject to the following conditions:

The above copyright notice and this permission notice shall be included in all
copies or substantial portions of the Software.

THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR
IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY,
FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE
AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER
LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE
SOFTWARE.
*/

#include <keel/keel.hpp>

#if !defined(KEEL_LUA_SINGLE_HEADER)
#define KEEL_LUA_SINGLE_HEADER

// ---- keel/lua/c_api.hpp

// Lua's own headers. Define KEEL_LUA_CPP_LINKAGE if your Lua was compiled as C++ and its functions
// have C++ names.

#if !defined(KEEL_LUA_CPP_LINKAGE)
extern "C" {
#endif

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#if !defined(KEEL_LUA_CPP_LINKAGE)
}
#endif

static_assert(LUA_VERSION_NUM == 504, "keel: <keel/lua.hpp> needs Lua 5.4");
static_assert(sizeof(lua_Integer) == 8 && sizeof(lua_Number) == 8,
              "keel: <keel/lua.hpp> needs a Lua with its usual 64-bit numbers");

// ---- keel/lua/options.hpp

#include <cstdint>
#include <string>

namespace keel::inline KEEL_ABI::lua {

/// The last argument of `open`.
struct options {
    /// The services that constructors and codecs may ask for. They must outlive the state.
    load_context context = {};
    /// How deep and how large the data may be. Data past a limit gives an error.
    keel::limits limits = {};
    /// The global table that has `create` and the other functions.
    std::string name = "keel";
    /// Gets each error that has no caller to go to: that of a callback, of `open` or of `push`. The
    /// default prints it to stderr.
    std::function<void(const error&)> on_error = {};
    /// Stops a `run`, a `call` or a callback after about this many instructions, so that an endless
    /// loop becomes an error. It takes over the state's hook. Zero is no limit.
    std::uint64_t instruction_limit = 0;
};

} // namespace keel::inline KEEL_ABI::lua

// ---- keel/lua/definitions.hpp

#include <string>

namespace keel::inline KEEL_ABI::lua {

/// A definitions file for the Lua language server: the catalog's classes, their structs and enums,
/// and the table `keel`. Of the options, only `name` matters. It creates no object.
[[nodiscard]] KEEL_API std::string definitions(const catalog& types, const options& settings = {});

/// Writes that file. Give it a name that ends in `.lua`, in the folder of the scripts.
KEEL_API result<void> write_definitions(const catalog& types, const file_path& path,
                                        const options& settings = {});

} // namespace keel::inline KEEL_ABI::lua

// ---- keel/lua/function.hpp

#include <array>
#include <span>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI::lua {

class function;

namespace detail {

class frame;
struct kept_function;

/// Where a Lua value is to go: to `callable` if that is set, or else to `converted` as a `type`.
/// With neither, it is dropped.
struct destination {
    data_type type = {};
    value* converted = nullptr;
    function* callable = nullptr;
};

/// Converts the value at `index`, and stores it.
KEEL_API result<void> deliver(frame& here, int index, const destination& to);

/// Gives as a T what `fetch(const destination&)` stores.
template <class T, class Fetch>
result<T> receive(const Fetch& fetch) {
    if constexpr (std::is_void_v<T>) {
        return fetch(destination{});
    } else if constexpr (std::is_same_v<T, function>) {
        T found;
        const result<void> status = fetch(destination{.callable = &found});
        return status ? result<T>{std::move(found)} : status.error();
    } else {
        value found;
        const result<void> status = fetch(destination{data_type_of<T>(), &found});
        return status ? found.as<T>() : status.error();
    }
}

} // namespace detail

/// A Lua function that C++ keeps, to call later. `run`, `get`, `global` and `call` give one.
///
///     const keel::result<void> done = update(guard, seconds);
///
/// Copies are cheap. It may outlive its state, and then each call is an error.
class function {
public:
    /// An empty one, whose calls are errors.
    function() = default;
    /// For the adapter.
    KEEL_API explicit function(detail::kept_function& kept) noexcept;

    KEEL_API function(const function& other) noexcept;
    function(function&& other) noexcept : kept_(std::exchange(other.kept_, nullptr)) {}
    function& operator=(function other) noexcept {
        std::swap(kept_, other.kept_);
        return *this;
    }
    KEEL_API ~function();

    /// False if it is empty, or its state has been closed.
    KEEL_API explicit operator bool() const noexcept;

    /// Calls it in protected mode, with the arguments as `push` gives them, and converts its first
    /// result to a T.
    template <class T = void, class... Arguments>
    result<T> call(Arguments&&... arguments) const {
        const std::array<value, sizeof...(Arguments)> given{
            value(std::forward<Arguments>(arguments))...};
        return detail::receive<T>([&](const detail::destination& to) {
            return call_into({given.data(), given.size()}, to);
        });
    }

    /// `call`, with no result.
    template <class... Arguments>
    result<void> operator()(Arguments&&... arguments) const {
        return call(std::forward<Arguments>(arguments)...);
    }

private:
    KEEL_API result<void> call_into(std::span<const value> arguments,
                                    const detail::destination& to) const;

    detail::kept_function* kept_ = nullptr;
};

} // namespace keel::inline KEEL_ABI::lua

// ---- keel/lua/scripts.hpp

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

// ---- keel/lua/state.hpp

#include <utility>

namespace keel::inline KEEL_ABI::lua {

/// Gives a Lua state every class of the catalog, and the global table `keel`. The state shares the
/// catalog, which may be a temporary. Closing the state releases its objects and connections.
///
/// It raises no Lua error. If it fails, it tells `options::on_error` why and returns false.
KEEL_API bool open(lua_State* state, const catalog& types, const options& settings = {});

/// Owns a new Lua state that `open` has prepared. It has the standard libraries, except for the
/// parts that reach outside the state: `io`, `package`, `debug`, `dofile`, `loadfile`, precompiled
/// code, and all of `os` but its clocks.
class state {
public:
    /// If that fails, it tells `options::on_error` why and converts to null.
    KEEL_API explicit state(const catalog& types, const options& settings = {});

    state(state&& other) noexcept : owned_(std::exchange(other.owned_, nullptr)) {}
    state& operator=(state other) noexcept {
        std::swap(owned_, other.owned_);
        return *this;
    }
    /// If a script is running, it loses all objects at once, and the state closes when it returns.
    KEEL_API ~state();

    /// Lets it be passed to Lua's own functions. It still owns the state, so do not close that.
    operator lua_State*() const noexcept { return owned_; }

private:
    explicit state(lua_State* made) noexcept : owned_(made) {}

    lua_State* owned_;
};

} // namespace keel::inline KEEL_ABI::lua

// ---- keel/lua/values.hpp

// Passes values between C++ and a Lua state that `open` has prepared. Only `check_object` raises
// Lua errors, so the others may be called anywhere.

#include <string_view>
#include <type_traits>

namespace keel::inline KEEL_ABI::lua {

namespace detail {

KEEL_API result<void> get_at(lua_State* state, int index, const destination& to);
KEEL_API result<void> get_global(lua_State* state, std::string_view name, const destination& to);
KEEL_API any_object& checked_object(lua_State* state, int index, const type_info& wanted,
                                    bool may_be_const);
KEEL_API void release_whole(lua_State* state, const any_object& target);

} // namespace detail

/// Pushes an object, a handle or any other value. Lua holds an object by a `lease`. A struct or a
/// container is copied to a table.
///
/// It always pushes one value. If it fails, that is nil, and `options::on_error` is told why.
KEEL_API bool push(lua_State* state, const value& given);

/// Sets a global variable to what `push` gives.
KEEL_API bool set_global(lua_State* state, std::string_view name, const value& given);

/// The value at `index` as a T: a `keel::ref<Door>`, a struct, a `lua::function` or any other type.
template <class T>
result<T> get(lua_State* state, int index) {
    return detail::receive<T>(
        [&](const detail::destination& to) { return detail::get_at(state, index, to); });
}

/// A global variable as a T.
template <class T>
result<T> global(lua_State* state, std::string_view name) {
    return detail::receive<T>(
        [&](const detail::destination& to) { return detail::get_global(state, name, to); });
}

/// For a `lua_CFunction`: the object at `index`, which is valid while it is on the stack. Like
/// `luaL_checkudata`, it raises a Lua error if that is not a T.
template <class T>
T& check_object(lua_State* state, int index) {
    return *keel::cast<T>(&detail::checked_object(state, index, type_of<std::remove_const_t<T>>(),
                                                  std::is_const_v<T>));
}

/// Takes an object away from Lua, and disconnects the Lua functions of its signals. A script that
/// uses its value afterwards gets an error.
template <class T>
void release(lua_State* state, const T& target) {
    detail::release_whole(state, *keel::cast<any_object>(&target));
}

/// Releases each object whose class is not in the catalog. Call it after `part`, and before you
/// unload the plugin. It runs a full collection.
KEEL_API void release_unregistered(lua_State* state);

} // namespace keel::inline KEEL_ABI::lua

// ---- keel/lua.hpp

// Every class of a catalog in Lua. keel.hpp leaves this out, because it needs Lua 5.4.

#endif // KEEL_LUA_SINGLE_HEADER

#if !defined(KEEL_LUA_SINGLE_HEADER_INTERNALS) && \
    (!defined(KEEL_COMPILED) || defined(KEEL_IMPLEMENTATION) || defined(KEEL_LUA_IMPLEMENTATION))
#define KEEL_LUA_SINGLE_HEADER_INTERNALS

// ---- keel/lua/annotations.hpp

// Spells the program's text for a definitions file, so that none of it becomes code, an annotation
// or Markdown.

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::lua::detail {

/// A line of documentation for each line of the text.
KEEL_API std::string comment_lines(std::string_view text);

/// A string literal.
KEEL_API std::string string_literal(std::string_view text);

/// Whether a script can write the name after a dot.
KEEL_API bool is_identifier(std::string_view name) noexcept;

/// The name with only the characters that a type's name may have: `game.Pool_int`.
KEEL_API std::string type_identifier(std::string_view name);

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/classes.hpp

// What the adapter works out once for each class.

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace keel::inline KEEL_ABI::lua::detail {

/// The types that go between Lua and C++ with no general conversion.
enum class scalar : std::uint8_t { other, boolean, i32, i64, f32, f64, string };

/// A field, a signal or a slot.
struct bound_member {
    std::string name;
    member_kind kind = member_kind::field;

    /// The type of a field.
    scalar type = scalar::other;
    /// Set for a field that Lua gets as a copy, such as a number or a handle.
    std::optional<accessor> shortcut = {};
    /// The fields of a struct, whose accessors start at the object.
    std::vector<bound_member> fields = {};

    /// The parameters of a signal or a slot. The first list is valid only in a current record.
    std::vector<data_type> parameters = {};
    std::vector<scalar> scalars = {};
    bool is_const = false;
};

/// The member with this name, or null.
inline const bound_member* member_named(const std::vector<bound_member>& members,
                                        std::string_view name) noexcept {
    for (const bound_member& each : members) {
        if (each.name == name) {
            return &each;
        }
    }
    return nullptr;
}

/// One class. If the catalog lacks it, it has only a name.
struct class_record {
    std::string name;
    bool is_in_catalog = false;
    /// The fields come first, so that they win over a slot of the same name.
    std::vector<bound_member> members = {};
};

/// The error for a name that the class does not have.
KEEL_COLD KEEL_API error no_such_member(const class_record& record, std::string_view name);

/// The class with this name, or an error that gives the nearest name.
KEEL_API result<const class_info*> class_named(const catalog& types, std::string_view name);

/// Makes a record for each class when its first object is met.
class class_records {
public:
    /// The current record of the object's class. A change of the catalog makes it an old one, which
    /// stays in memory, because metatables point into it.
    KEEL_API const class_record& of(const any_object& target, const catalog& types,
                                    const access_options& options);

private:
    std::forward_list<class_record> all_;
    std::unordered_map<const type_info*, const class_record*> current_;
    std::size_t revision_ = 0;
};

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/entries.hpp

// The C++ side of each kind of value that the adapter gives to Lua.
//
// A userdata holds only a `box`, which points to an `entry`. The binding owns the entries, because
// Lua does not promise to call a finalizer: it skips one when the C stack or the memory is full,
// and those of values that are made while the state closes.

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::lua::detail {

class binding;

/// Has a count of its users, and is deleted after the last. It is for one thread.
class counted {
public:
    counted() = default;
    counted(const counted&) = delete;
    counted& operator=(const counted&) = delete;
    virtual ~counted() = default;

    std::size_t uses = 0;
};

/// Keeps something `counted` alive. A call holds one for whatever it works on, since any script may
/// run meanwhile.
template <class T>
class use {
public:
    use() = default;
    explicit use(T* target) noexcept : target_(target) {
        if (target_ != nullptr) {
            ++target_->uses;
        }
    }

    use(const use& other) noexcept : use(other.target_) {}
    use(use&& other) noexcept : target_(std::exchange(other.target_, nullptr)) {}
    use& operator=(use other) noexcept {
        std::swap(target_, other.target_);
        return *this;
    }

    KEEL_ALWAYS_INLINE ~use() {
        if (target_ != nullptr && --target_->uses == 0) [[unlikely]] {
            destroy(target_);
        }
    }

    [[nodiscard]] T* get() const noexcept { return target_; }
    T& operator*() const noexcept { return *target_; }
    T* operator->() const noexcept { return target_; }
    explicit operator bool() const noexcept { return target_ != nullptr; }

private:
    KEEL_NOINLINE static void destroy(const counted* target) noexcept { delete target; }

    T* target_ = nullptr;
};

enum class entry_kind : std::uint8_t { object, part, signal, connection, iterator, opaque };

/// The base of all entries.
struct entry : counted {
    explicit entry(entry_kind own) noexcept : kind(own) {}

    entry_kind kind;
    /// Its index in the binding's list.
    std::size_t position = 0;
    /// See `binding::defers_release`. A value waits only once, so that all garbage goes in the end.
    bool was_deferred = false;
};

/// An entry whose kind is known from its type.
template <entry_kind Kind>
struct entry_of : entry {
    static constexpr entry_kind own_kind = Kind;

    entry_of() noexcept : entry(Kind) {}
};

/// The entry as a T, or null.
template <class T>
T* entry_as(entry* item) noexcept {
    return item != nullptr && item->kind == T::own_kind ? static_cast<T*>(item) : nullptr;
}

/// A Lua function that is connected to a signal.
struct callback {
    scoped_connection link;
    /// Its key in the sender's cell.
    lua_Integer number;
};

/// An object. The members after `is_const` are for `callback_cell.hpp`.
struct object_entry : entry_of<entry_kind::object> {
    object_entry(any_object& target, bool as_const) : handle(target), is_const(as_const) {}

    /// Whether any callback would end with its Lua value.
    [[nodiscard]] bool keeps_callbacks() const noexcept {
        return !callbacks.empty() || !owned.empty();
    }

    lease handle;
    bool is_const;

    bool has_cell = false;
    /// Its callbacks no longer keep its Lua value alive.
    bool is_unpinned = false;
    /// Its Lua value was handed out again while that waited for its finalizer.
    bool is_revived = false;
    /// Its finalizer has left it, since the object had another owner. No script has had it since.
    bool is_spared = false;
    std::vector<callback> callbacks;
    /// The objects whose values its cell keeps, under -1, -2 and so on. See `owned_senders.hpp`.
    std::vector<const any_object*> owned;
};

/// One step from a struct, an object or a container to something inside it.
struct step {
    enum class by : std::uint8_t { index, name, key };

    /// The index for a number below 1.
    static constexpr std::size_t nowhere = ~std::size_t{0};

    by what = by::index;
    std::size_t index = 0;
    /// The name or the key.
    value key = {};
};

/// A reference to a struct or a container inside an object.
struct part_entry : entry_of<entry_kind::part> {
    cursor place;
    cursor::kind what = cursor::kind::none;
    int depth = 0;
    /// About how many bytes a copy of a container took when it was last looked at.
    std::size_t size_guess = 0;
    /// Set while it is a field of the object, or of a struct that has a `member` itself.
    const bound_member* member = nullptr;

    /// The part that it lies in, if any, and the step from there.
    use<part_entry> parent;
    step from_parent;
    /// Counts the times that `place` has been taken anew. The parts inside then do so too.
    std::size_t version = 0;
    std::size_t parent_version = 0;
    /// Its element has moved to the index in `from_parent`, and `place` does not know that yet.
    bool is_shifted = false;

    /// Once a script has replaced what it referred to, it refers to this copy of the old value.
    value old_value;
    /// The entry whose `old_value` the cursor looks into, or null.
    const part_entry* old_root = nullptr;
};

/// A signal of the object that is its userdata's owner.
struct signal_entry : entry_of<entry_kind::signal> {
    std::string name;
};

struct connection_entry : entry_of<entry_kind::connection> {
    connection link;
};

/// The state of a `pairs` loop over its userdata's owner.
struct iterator_entry : entry_of<entry_kind::iterator> {
    std::size_t next = 0;
    /// The keys that a map or a set had when the loop began.
    compound keys;
};

/// A value that keel cannot look into. A script can only pass it on.
struct opaque_entry : entry_of<entry_kind::opaque> {
    value held;
};

/// The memory of the userdata `kept::anchor`. It lasts until the last finalizer has run.
struct anchor {
    /// Null once the binding has closed.
    binding* home;
};

/// The memory of any other userdata of the adapter's. It is known by its size and its mark, so a
/// swapped metatable misleads nothing.
struct box {
    static constexpr std::uint64_t own_mark = 0x9C4B'E7A1'6B65'656CU;

    /// The numbers of the userdata's user values.
    static constexpr int owner = 1; ///< The value that it lies in, which it keeps alive.
    static constexpr int parts = 2; ///< A weak table of the values that lie in it, by their keys.

    std::uint64_t mark;
    anchor* root;
    /// Null once it has been released.
    entry* item;

    /// False if it has been released, or the binding has closed.
    [[nodiscard]] bool has_entry() const noexcept {
        return item != nullptr && root->home != nullptr;
    }

    /// Null then, and also once an object that `make` did not create has been destroyed.
    [[nodiscard]] entry* get() const noexcept {
        return has_entry() && (item->kind != entry_kind::object ||
                               !static_cast<const object_entry*>(item)->handle.expired())
                   ? item
                   : nullptr;
    }
};

/// The box at `index`, or null if something else is there.
KEEL_ALWAYS_INLINE box* box_at(lua_State* state, int index) noexcept {
    auto* const found = static_cast<box*>(lua_touserdata(state, index));
    return found != nullptr && lua_rawlen(state, index) == sizeof(box) &&
                   found->mark == box::own_mark
               ? found
               : nullptr;
}

/// The entry at `index` if it is a T, or else null.
template <class T>
T* entry_at(lua_State* state, int index) noexcept {
    const box* const found = box_at(state, index);
    return found != nullptr ? entry_as<T>(found->get()) : nullptr;
}

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/callback_cell.hpp

// Where the callbacks of an object's signals are kept.
//
// A callback must live as long as its sender. But it often captures the sender, so it cannot simply
// be in the registry: neither would ever be freed. So each sender has a "cell", a table with weak
// keys that maps its Lua value to its callbacks. While C++ owns the object too, the cell also holds
// that value strongly, at index 1: the value is "pinned". After each collection, the binding unpins
// those that only Lua owns, and the next collection can then free such a ring.

namespace keel::inline KEEL_ABI::lua::detail {

/// Stores the function at `function` for the sender at `index`, under `number`.
KEEL_API result<void> store_callback(lua_State* state, object_entry& sender, int index,
                                     int function, lua_Integer number);

/// Pushes the sender's cell, its value and its callbacks. If it has none, it gives false and pushes
/// up to two other values.
KEEL_API bool open_cell(lua_State* state, const object_entry& sender) noexcept;

/// Pins the sender's value. Call it before C++ gets a chance to keep the object.
KEEL_API void pin(lua_State* state, object_entry& sender) noexcept;

/// Lets Lua collect the sender's value, although it has callbacks.
KEEL_API void unpin(lua_State* state, object_entry& sender) noexcept;

/// Drops the callbacks that have been disconnected and the values of what it owns, and pins the
/// value only if it must be.
KEEL_API void review_cell(lua_State* state, object_entry& sender) noexcept;

/// Disconnects the callbacks, and removes the cell.
KEEL_API void remove_cell(lua_State* state, object_entry& sender) noexcept;

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/binding.hpp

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

// ---- keel/lua/script_value.hpp

#include <cstddef>
#include <vector>

namespace keel::inline KEEL_ABI::lua::detail {

/// A copy of a Lua value, before it has a C++ type.
///
/// Making it runs no script and none of the program's code, so no table can change meanwhile.
/// Converting it may run both, and no longer needs Lua.
struct script_value {
    /// Anything but a table or a part.
    value plain;
    use<part_entry> part;
    bool is_table = false;
    /// Whether it is a table whose metatable has `__index`.
    bool inherits = false;
    /// A table's values, and their keys. There are no keys if those are 1, 2, 3 and so on.
    std::vector<script_value> items;
    std::vector<script_value> keys;
};

/// Copies the value at `index`. It ignores a table's metatable. `count` is increased by the number
/// of values in the copy.
KEEL_API result<script_value> copy_from_stack(frame& here, int index, std::size_t& count);

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/from_lua.hpp

#include <cstddef>

namespace keel::inline KEEL_ABI::lua::detail {

/// Gives a script's value the form that keel's conversions take for the type `wanted`. For example,
/// a table of a struct's fields becomes a compound in their order. The empty type takes any value.
/// `count` is what `copy_from_stack` has counted.
KEEL_API result<value> shape_for(const binding& home, const script_value& given,
                                 const data_type& wanted, std::size_t count);

/// `shape_for` of the value at `index`.
KEEL_API result<value> value_at(frame& here, int index, const data_type& wanted);

/// The same, converted to exactly that type.
KEEL_API result<value> exact_value_at(frame& here, int index, const data_type& wanted);

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/guard.hpp

// The one way from Lua into the adapter. No C++ exception leaves it, and it raises a Lua error only
// after every C++ object of the call is gone.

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

// ---- keel/lua/invoking.hpp

// Calls from C++ into Lua.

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

// ---- keel/lua/stack.hpp

// Uses Lua's stack without raising a Lua error.
//
// Lua built as C raises an error with longjmp, which runs no destructor. Any of its functions that
// allocates may raise one. So the adapter calls those only inside `protect`, in a step that owns
// nothing. All its other code is ordinary C++, which returns a `result`.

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

// ---- keel/lua/library.hpp

// The functions of the global table `keel`. Objects and containers have no methods of the
// adapter's, so no name of the program's can clash with one.

namespace keel::inline KEEL_ABI::lua::detail {

/// Pushes a new table of those functions. It may raise an error.
KEEL_API void push_library(lua_State* state);

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/metatables.hpp

namespace keel::inline KEEL_ABI::lua::detail {

/// The `opener_functions::fill_metatable`. Each metamethod checks its arguments, since the debug
/// library lets a script call one with any.
KEEL_API void fill_metatable(lua_State* state, entry_kind kind, const class_record* record);

/// Pushes a new table for functions, in which a misspelt name is an error that gives the nearest.
/// It may raise an error.
KEEL_API void new_function_table(lua_State* state);

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/to_lua.hpp

namespace keel::inline KEEL_ABI::lua::detail {

/// Pushes a `float` or an `int`, which need no conversion. False for any other type.
KEEL_ALWAYS_INLINE bool push_common_number(lua_State* state, const value& given) noexcept {
    if (const auto* const real = given.get_if<float>()) {
        lua_pushnumber(state, static_cast<lua_Number>(*real));
        return true;
    }
    const auto* const whole = given.get_if<int>();
    if (whole != nullptr) {
        lua_pushinteger(state, *whole);
    }
    return whole != nullptr;
}

/// `push_value`, by the general way.
KEEL_API result<void> push_converted(frame& here, const value& given);

/// Pushes a copy of a value. A struct or a container becomes a plain table. After a failure, the
/// stack may have more on it.
inline result<void> push_value(frame& here, const value& given) {
    return push_common_number(here.state, given) ? result<void>{} : push_converted(here, given);
}

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/objects.hpp

// The one Lua value of each object: making it, finding it again and ending it.

namespace keel::inline KEEL_ABI::lua::detail {

/// Pushes the object's value, which owns the object. A const view of it is a second value. Null
/// gives nil, and so does an object whose destruction has begun.
KEEL_API result<void> push_object(frame& here, const any_object* target, bool is_const);

/// Releases the values of one object.
KEEL_API void release_object(frame& here, const any_object& target) noexcept;

/// Releases the values of the objects whose classes the catalog lacks.
KEEL_API void release_unregistered_objects(frame& here);

/// Releases a box that has an entry, and then the spared senders that only its object owned.
KEEL_API void release_value(frame& here, box& ending) noexcept;

/// The entry of the object's value that is not const. Null if there is none, or if Lua has found
/// that no script can reach it.
KEEL_API object_entry* reachable_entry(lua_State* state, const any_object& target) noexcept;

/// Makes the value on top the object's own. If it has one, that takes the place on top instead.
KEEL_API result<void> cache_value(lua_State* state, const any_object& target, bool is_const);

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/places.hpp

// The cursors behind Lua's references into an object.

#include <vector>

namespace keel::inline KEEL_ABI::lua::detail {

/// The cursor one step inside `whole`.
KEEL_API cursor take_step(const cursor& whole, const step& next);

/// Goes through optionals and variants. It gives false if one of them is empty.
KEEL_API bool unwrap(cursor& place);

/// The part's cursor. If a script has replaced something around it, that looks into the old value.
KEEL_API const cursor& place_of(part_entry& part);

/// The index that an element's part refers to now.
KEEL_API std::size_t index_of(const part_entry& part) noexcept;

/// Makes a part, and those inside it, refer to a copy of the value that a script has replaced.
///
/// That is how Lua's tables behave, and `a[1], a[2] = a[2], a[1]` would lose an element without it.
KEEL_API void keep_old_value(const binding& home, part_entry& part, value old);

/// A copy of what a part refers to.
KEEL_API result<value> copy_of_part(part_entry& part);

/// An object, a struct or a container that a script is using.
struct holder {
    /// Where its Lua value is on the stack.
    int index = 0;
    cursor place;
    /// For an object, only `what` is set.
    type_details details;
    /// Null for an object.
    use<part_entry> part;
    /// Those of the part when `place` was taken.
    const part_entry* old_root = nullptr;
    std::size_t version = 0;
    /// That of an object, or the `fields` of the part's member. It may be null.
    const std::vector<bound_member>* members = nullptr;

    [[nodiscard]] bool has_fields() const noexcept {
        return details.what == cursor::kind::object || details.what == cursor::kind::record;
    }

    [[nodiscard]] bool is_set() const noexcept {
        return details.has_keys && details.what != cursor::kind::map;
    }

    /// Fails with the reason if it is inside an old value.
    [[nodiscard]] KEEL_API result<void> check_current() const;

    /// The error with this place as its path, and then the step `next` if that is not null. Indices
    /// count from 1, as the script's do.
    [[nodiscard]] KEEL_COLD KEEL_API error located(error problem, const step* next = nullptr) const;
};

/// The holder at `index`. It fails if something else is there, or if its place is gone.
KEEL_API result<holder> holder_at(frame& here, int index);

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/calls.hpp

// Calls from Lua to a slot, and firings of a signal.

#include <string_view>

namespace keel::inline KEEL_ABI::lua::detail {

/// Calls the slot or the signal with this name. Its arguments are those from `first` to the top.
KEEL_API result<int> call_by_name(frame& here, object_entry& target, std::string_view name,
                                  int first);

/// The function of a slot. Its upvalue is the `bound_member`.
KEEL_API int call_slot(lua_State* state);

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/editing.hpp

// Writes inside a `holder`. A `key` or a `given` is an index on Lua's stack.

#include <cstddef>

namespace keel::inline KEEL_ABI::lua::detail {

/// Does `whole[key] = given`.
KEEL_API result<void> write_at(frame& here, const holder& whole, int key, int given);

/// The error for an index of a list that is not from 1 to `last`.
KEEL_COLD KEEL_API error outside_of(std::size_t last);

/// The outcome of an edit that gives a cursor.
inline result<void> without_cursor(const result<cursor>& added) {
    return added ? result<void>{} : added.error();
}

/// Holds a copy of a value while an edit replaces or removes it.
///
/// So the objects that it owned are destroyed after the edit. Their destructors may fire signals,
/// and a callback must not meet a container that is half changed.
class replacement {
public:
    /// `key` is zero if Lua's reference is to stay with the place.
    KEEL_API replacement(frame& here, const holder& whole, int key, const cursor& place);

    /// After a success, it gives Lua's reference to the place the old value.
    KEEL_API result<void> finish(const result<void>& edited);

private:
    frame& here_;
    use<part_entry> reference_;
    value old_;
};

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/indexing.hpp

// Reads inside a `holder`. A `key` is an index on Lua's stack.

namespace keel::inline KEEL_ABI::lua::detail {

/// Pushes the value that the userdata at `owner` remembers under `key`, or else nil.
KEEL_API void push_remembered(lua_State* state, int owner, int key) noexcept;

/// Lets the userdata at `owner` remember the value on top under `key`, while that lives.
KEEL_API result<void> remember(lua_State* state, int owner, int key);

/// The step that a key stands for. In a list, the index may be past the end.
KEEL_API result<step> step_for(frame& here, const holder& whole, int key);

/// Pushes what one step leads to: a reference if that is a struct or a container, and else a copy.
/// It is nil if a container has nothing there.
/// The reference is remembered under `key`, unless that is zero.
KEEL_API result<void> push_inside(frame& here, const holder& whole, const step& next, int key);

/// Pushes `whole[key]`.
KEEL_API result<void> read_at(frame& here, const holder& whole, int key);

/// Keeps the references into the list at `list` with their elements, after one has been inserted or
/// removed at `index`.
KEEL_API result<void> shift_references(lua_State* state, int list, std::size_t index,
                                       bool is_inserted);

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/collection.hpp

// What the adapter does at each of Lua's collections: it ends the values that no script can reach,
// and decides which senders stay pinned. See `callback_cell.hpp`.

namespace keel::inline KEEL_ABI::lua::detail {

/// The `__gc` of every box.
KEEL_API int finalize_box(lua_State* state) noexcept;

/// Makes sure that the senders' cells are reviewed after the next collection.
KEEL_API result<void> request_review(lua_State* state);

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/iteration.hpp

namespace keel::inline KEEL_ABI::lua::detail {

/// The `__pairs` of objects and parts.
///
/// A loop over a map or a set visits the keys that were there when it began, and still are. Any
/// other goes by index, up to the size at each step. So its body may change the container freely.
KEEL_API result<int> start_pairs(frame& here);

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/scalars.hpp

// The quick way for numbers, bools and strings, which most of a script's work is. It reports no
// wrong value: whatever it does not take goes through the general conversion.

#include <cstdint>
#include <limits>
#include <string_view>

namespace keel::inline KEEL_ABI::lua::detail {

/// Calls `use` with the value at `index` as the C++ type that `type` names. False if it is not
/// simply one of those.
template <class Use>
KEEL_ALWAYS_INLINE bool with_scalar(lua_State* state, int index, scalar type, const Use& use) {
    const int found = lua_type(state, index);
    if (found == LUA_TNUMBER && (type == scalar::f32 || type == scalar::f64)) {
        const double number = lua_tonumber(state, index);
        constexpr auto largest = static_cast<double>((std::numeric_limits<float>::max)());
        if (type == scalar::f64) {
            use(number);
        } else if (number >= -largest && number <= largest) {
            use(static_cast<float>(number));
        } else {
            return false;
        }
    } else if (found == LUA_TNUMBER && (type == scalar::i32 || type == scalar::i64)) {
        int is_whole = 0;
        const std::int64_t number = lua_tointegerx(state, index, &is_whole);
        if (is_whole != 0 && type == scalar::i64) {
            use(number);
        } else if (is_whole != 0 && number >= INT32_MIN && number <= INT32_MAX) {
            use(static_cast<std::int32_t>(number));
        } else {
            return false;
        }
    } else if (found == LUA_TBOOLEAN && type == scalar::boolean) {
        use(lua_toboolean(state, index) != 0);
    } else if (found == LUA_TSTRING && type == scalar::string) {
        use(text_at(state, index));
    } else {
        return false;
    }
    return true;
}

/// Pushes a field as a T, by one of Lua's functions that cannot fail.
template <class T, class Pushed>
KEEL_ALWAYS_INLINE result<int> push_field_as(lua_State* state, const accessor& field,
                                             const any_object& owner,
                                             void (*push)(lua_State*, Pushed)) {
    const result<T> found = field.get<T>(owner);
    if (!found) [[unlikely]] {
        return found.error();
    }
    push(state, static_cast<Pushed>(*found));
    return 1;
}

/// Pushes a field that has a `shortcut`.
KEEL_ALWAYS_INLINE result<int> push_field(frame& here, const bound_member& field,
                                          const any_object& owner) {
    const accessor& path = *field.shortcut; // NOLINT(bugprone-unchecked-optional-access)
    switch (field.type) {
    case scalar::boolean:
        return push_field_as<bool>(here.state, path, owner, &lua_pushboolean);
    case scalar::i32:
        return push_field_as<std::int32_t>(here.state, path, owner, &lua_pushinteger);
    case scalar::i64:
        return push_field_as<std::int64_t>(here.state, path, owner, &lua_pushinteger);
    case scalar::f32:
        return push_field_as<float>(here.state, path, owner, &lua_pushnumber);
    case scalar::f64:
        return push_field_as<double>(here.state, path, owner, &lua_pushnumber);
    default:
        break;
    }
    const result<value> found = path.get(owner);
    return found ? one_result(push_value(here, *found)) : found.error();
}

/// Sets a field to the value at `index`, and leaves the outcome in `status`. False if it has done
/// nothing.
KEEL_ALWAYS_INLINE bool set_field(lua_State* state, int index, const bound_member& field,
                                  any_object& owner, result<void>& status) {
    return field.shortcut && with_scalar(state, index, field.type, [&](auto given) {
               if (const result<void> done = field.shortcut->set(owner, given); !done)
                   [[unlikely]] {
                   status = done;
               }
           });
}

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/signals.hpp

// The Lua values of signals and connections.

#include <string_view>

namespace keel::inline KEEL_ABI::lua::detail {

/// Pushes a signal of the object that is the first argument. The second is its name.
KEEL_API result<void> push_signal(frame& here, std::string_view name);

/// These add the methods to the table on top. They may raise an error.
KEEL_API void add_signal_methods(lua_State* state);
KEEL_API void add_connection_methods(lua_State* state);

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/owned_senders.hpp

// A callback often captures the owner of its sender:
//
//     window.button.clicked:connect(function() window:close() end)
//
// The window's `ref` pins the button, whose callback keeps the window, so Lua would free neither.
// This finds the senders that only Lua's own objects own. Each is unpinned, and kept by the cells
// of its owners instead, so that the collector sees the whole ring.

namespace keel::inline KEEL_ABI::lua::detail {

/// Call it in a finalizer, after each cell has been reviewed.
KEEL_API result<void> unpin_owned_senders(frame& here);

/// Whether the sender's value is unpinned and unreachable, so that its finalizer is about to run.
KEEL_API bool awaits_finalizer(lua_State* state, const object_entry& sender) noexcept;

/// Whether such a sender is still in use, as when C++ has locked a weak handle to it.
KEEL_API bool has_taken_sender(frame& here);

} // namespace keel::inline KEEL_ABI::lua::detail

#endif // KEEL_LUA_SINGLE_HEADER_INTERNALS

#if !defined(KEEL_LUA_SINGLE_HEADER_BODIES) && \
    (!defined(KEEL_COMPILED) || defined(KEEL_IMPLEMENTATION) || defined(KEEL_LUA_IMPLEMENTATION))
#define KEEL_LUA_SINGLE_HEADER_BODIES

// ---- keel/lua/definitions.ipp

#include <cstddef>
#include <set>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::lua {

namespace detail {

/// What every definitions file has.
inline constexpr std::string_view common_definitions = R"(---@meta
-- keel::lua::write_definitions made this file from the program's classes.

---@class keel.object

---@class keel.connection
---@field connected fun(self: keel.connection): boolean
---@field disconnect fun(self: keel.connection): keel.connection
---@field block fun(self: keel.connection): keel.connection
---@field unblock fun(self: keel.connection): keel.connection
--- Disconnects just before the next call.
---@field once fun(self: keel.connection): keel.connection

---@class keel.library
--- Whether it is an object of this class, or of one derived from it.
---@field is fun(anything: any, class: keel.class_name): boolean
--- The name of an object's class, or the type of a struct or a container.
---@field type fun(anything: any): string|nil
--- Calls a slot by its name.
---@field call fun(object: keel.object, name: string, ...: any): any
--- Inserts an element, or else a default one, as one edit, and returns it.
---@field insert fun(list: table, index: integer, element?: any): any
--- Removes an element as one edit.
---@field remove fun(list: table, index: integer)
--- Gives the variant at holder[key] another alternative, and returns that.
---@field choose fun(holder: any, key: any, label: string): any
--- Whether holder[key] has all of these flags.
---@field has_flag fun(holder: any, key: any, flags: string|string[]): boolean
--- The object of the link holder[key], or of a class at an address; or nil and the reason.
---@field lock fun(holder_or_address: any, key_or_class: any): any, string|nil
local library = {}

--- A plain table with the contents of a struct or a container.
---@generic T
---@param reference T
---@return T
function library.copy(reference) end
)";

/// Does the work of `definitions`.
class definition_writer {
public:
    explicit definition_writer(const catalog& types) : types_(types) {}

    inline std::string write(const options& settings);

private:
    inline void add_class(const class_info& info);
    inline void add_signal(const std::string& name, const member_info& signal);
    inline void add_named_type(const data_type& type, const std::string& name);
    inline std::string member_lines(const member_info& member, const std::string& owner);
    inline std::string parameters_of(const member_info& port);

    /// The annotation of a type. A handle is taken to be set, unless it `may_be_nil`.
    inline std::string spell(const data_type& type, bool may_be_nil = false);
    inline std::string spell_container(const type_details& details);
    inline std::string spell_class(const type_info& type) const;

    /// A name that no other type has. Two namespaces may each have a `Vec3`.
    inline std::string unique_name(std::string_view wanted);

    const catalog& types_;
    std::string text_{common_definitions};
    std::set<std::string> taken_{"any",
                                 "boolean",
                                 "false",
                                 "file",
                                 "fun",
                                 "function",
                                 "integer",
                                 "nil",
                                 "number",
                                 "self",
                                 "string",
                                 "table",
                                 "thread",
                                 "true",
                                 "void",
                                 "unknown",
                                 "userdata",
                                 "async",
                                 "lightuserdata",
                                 "keel.object",
                                 "keel.connection",
                                 "keel.library",
                                 "keel.class_name"};
    std::unordered_map<const class_info*, std::string> class_names_;
    /// The structs and enums that have been met.
    std::vector<std::pair<data_type, std::string>> named_types_;
    /// The types that are being spelt. With a codec, one may contain itself.
    std::vector<data_type> open_types_;
};

std::string definition_writer::unique_name(std::string_view wanted) {
    const std::string stem = type_identifier(wanted);
    std::string name = stem;
    for (int number = 2; !taken_.insert(name).second; ++number) {
        name = stem + "_" + std::to_string(number);
    }
    return name;
}

std::string definition_writer::spell_class(const type_info& type) const {
    const auto found = class_names_.find(types_.find(type));
    return found != class_names_.end() ? found->second : "keel.object";
}

std::string definition_writer::spell(const data_type& type, bool may_be_nil) {
    using kind = cursor::kind;
    const type_details details = details_of(type);
    if (details.holds_anything || details.what == kind::none) {
        return "any";
    }
    if (details.is_link) {
        return "string";
    }
    if (details.what == kind::record || details.what == kind::enumerator) {
        for (const auto& [known, name] : named_types_) {
            if (known == type) {
                return name;
            }
        }
        return named_types_.emplace_back(type, unique_name(type.name())).second;
    }
    if (details.target != nullptr) {
        return spell_class(*details.target) + (may_be_nil ? "|nil" : "");
    }
    if (details.what == kind::boolean || details.what == kind::string) {
        return details.what == kind::boolean ? "boolean" : "string";
    }
    if (details.what == kind::integer || details.what == kind::real) {
        return details.what == kind::integer ? "integer" : "number";
    }
    for (const data_type& each : open_types_) {
        if (each == type) {
            return "any";
        }
    }
    open_types_.push_back(type);
    std::string text = spell_container(details);
    open_types_.pop_back();
    return text;
}

std::string definition_writer::spell_container(const type_details& details) {
    using kind = cursor::kind;
    std::string parts;
    for (const data_type& each : details.saved_as.parts()) {
        parts += parts.empty() ? "" : details.what == kind::variant ? "|" : ", ";
        parts += spell(each);
    }
    if (details.has_keys) {
        return "table<" + parts + (details.what == kind::map ? ">" : ", boolean>");
    }
    if (details.what == kind::list) {
        return parts.find('|') != std::string::npos ? "(" + parts + ")[]" : parts + "[]";
    }
    if (details.what == kind::tuple) {
        return parts.empty() ? "table" : "[" + parts + "]";
    }
    return details.what == kind::optional ? parts + "|nil" : parts;
}

std::string definition_writer::parameters_of(const member_info& port) {
    std::string text;
    for (std::size_t index = 0; index < port.parameters.size(); ++index) {
        text += ", argument" + std::to_string(index + 1) + ": " + spell(port.parameters[index]);
    }
    return text;
}

std::string definition_writer::member_lines(const member_info& member, const std::string& owner) {
    if (member.is_transient && details_of(member.type).what == cursor::kind::none) {
        return {}; // No cursor reaches it.
    }
    std::string lines = comment_lines(member.comment);
    if (member.range) {
        lines += "--- From " + value{member.range->lowest}.text() + " to " +
                 value{member.range->highest}.text() + ".\n";
    }
    lines += member.is_read_only ? "--- Read-only.\n" : "";
    // Without `public`, a field named `private` would be taken for that word.
    lines += "---@field public ";
    lines += is_identifier(member.name) ? std::string{member.name}
                                        : "[" + string_literal(member.name) + "]";
    if (member.kind == member_kind::field) {
        return lines + " " + spell(member.type, true) + "\n";
    }
    if (member.kind == member_kind::slot) {
        lines += " fun(self: " + owner + parameters_of(member) + ")";
        return lines + (member.type ? ": " + spell(member.type, true) : "") + "\n";
    }
    const std::string name = unique_name(owner + "." + std::string{member.name});
    add_signal(name, member);
    return lines + " " + name + "\n";
}

void definition_writer::add_signal(const std::string& name, const member_info& signal) {
    const std::string parameters = parameters_of(signal);
    text_ += "\ndo\n---@class " + name + "\n";
    text_ += "---@field fire fun(self: " + name + parameters + ")\nlocal signal = {}\n";
    text_ += "---@param callback fun(" + parameters.substr(parameters.empty() ? 0 : 2) + ")\n";
    text_ += "---@return keel.connection\nfunction signal:connect(callback) end\n";
    text_ += "---@generic T: keel.object\n---@param receiver T\n";
    text_ += "---@param callback fun(receiver: T" + parameters + ")\n";
    text_ += "---@return keel.connection\nfunction signal:connect(receiver, callback) end\nend\n";
}

void definition_writer::add_class(const class_info& info) {
    const std::string& name = class_names_[&info];
    std::string lines = "\n" + comment_lines(info.comment()) + "---@class " + name + ": ";
    for (const type_info* const base : info.type().bases()) {
        lines += (lines.back() == ' ' ? "" : ", ") + spell_class(*base);
    }
    lines += info.type().bases().empty() ? "keel.object\n" : "\n";
    for (const member_info& member : members_of(info)) {
        if (*member.owner == info.type() || types_.find(*member.owner) == nullptr) {
            lines += member_lines(member, name);
        }
    }
    text_ += lines;
}

void definition_writer::add_named_type(const data_type& type, const std::string& name) {
    const type_details details = details_of(type);
    if (details.what == cursor::kind::record) {
        // A table may leave fields out. The server allows that for the inherited fields of a
        // partial class.
        const std::string base = unique_name(name + ".fields");
        std::string lines = "\n---@class " + base + "\n";
        for (const member_info& field : members_of(details.saved_as)) {
            lines += member_lines(field, name);
        }
        text_ += lines + "\n---@class (partial) " + name + ": " + base + "\n";
        return;
    }
    text_ += "\n---@alias " + name + "\n";
    for (const std::string_view each : details.saved_as.enumerators()) {
        text_ += "---| " + string_literal(each) + "\n";
    }
    text_ += details.has_flags ? "---| string\n---| string[]\n---| integer\n" : "---| integer\n";
}

std::string definition_writer::write(const options& settings) {
    const std::vector<const class_info*> classes = types_.classes();
    for (const class_info* const each : classes) {
        class_names_[each] = unique_name(each->name());
    }
    std::string names;
    std::string overloads;
    for (const class_info* const each : classes) {
        add_class(*each);
        const std::string literal = string_literal(each->name());
        names += "---| " + literal + "\n";
        if (each->can_create()) {
            overloads += "---@overload fun(class: " + literal +
                         ", fields?: table): " + class_names_[each] + "\n";
        }
    }
    // Each may meet further ones, and so make the list longer.
    for (std::size_t index = 0; index < named_types_.size(); ++index) { // NOLINT(*-loop-convert)
        const auto [type, name] = named_types_[index];
        add_named_type(type, name);
    }
    text_ += "\n---@alias keel.class_name\n" + names + "---| string\n";
    text_ +=
        "\n--- A new object of the class with this name. The table has values for its fields.\n";
    text_ += "---@param class keel.class_name\n---@param fields? table\n---@return keel.object\n";
    text_ += overloads + "function library.create(class, fields) end\n\n";
    return text_ + "_G[" + string_literal(settings.name) + "] = library\n";
}

} // namespace detail

std::string definitions(const catalog& types, const options& settings) {
    return detail::definition_writer{types}.write(settings);
}

result<void> write_definitions(const catalog& types, const file_path& path,
                               const options& settings) {
    const std::string text = definitions(types, settings);
    result<file_sink> file = file_sink::create(path);
    return file ? file->write(std::as_bytes(std::span{text})) : file.error();
}

} // namespace keel::inline KEEL_ABI::lua

// ---- keel/lua/function.ipp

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

// ---- keel/lua/scripts.ipp

#include <string>

namespace keel::inline KEEL_ABI::lua {

result<function> compile(lua_State* state, std::string_view text, std::string_view name) {
    if (const result<void> room = detail::reserve_stack(state); !room) {
        return room.error();
    }
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    text.remove_prefix(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
    const std::string source = "@" + std::string{name};
    const detail::stack_mark mark{state};
    if (luaL_loadbufferx(state, text.data(), text.size(), source.c_str(), "t") != LUA_OK) {
        return detail::pop_error(state);
    }
    return get<function>(state, -1);
}

} // namespace keel::inline KEEL_ABI::lua

// ---- keel/lua/state.ipp

#include <array>
#include <new>

namespace keel::inline KEEL_ABI::lua {

namespace detail {

/// Closes the binding, and ends the anchor's use of it.
inline void end_binding(binding& ending) noexcept {
    const use<binding> home{&ending};
    --home->uses;
    home->close();
}

/// The `__gc` of the anchor. Lua calls it when the state closes, after that of each later value.
inline int close_binding(lua_State* state) noexcept {
    push_kept(state, kept::anchor);
    const auto* const root = static_cast<const anchor*>(lua_touserdata(state, -1));
    if (root != nullptr && root->home != nullptr && lua_rawequal(state, 1, -1) != 0) {
        end_binding(*root->home);
    }
    return 0;
}

/// The part of `open` that may raise an error. Nothing refers to `home` until its last lines.
inline void install(lua_State* state, binding& home) {
    for (const kept each : {kept::objects, kept::const_objects}) {
        new_weak_table(state, "v");
        lua_rawseti(state, LUA_REGISTRYINDEX, key_of(each));
    }
    for (const kept each : {kept::metatables, kept::cells}) {
        lua_newtable(state);
        lua_rawseti(state, LUA_REGISTRYINDEX, key_of(each));
    }
    push_library(state);
    lua_setglobal(state, home.settings.name.c_str());

    auto* const root = ::new (lua_newuserdatauv(state, sizeof(anchor), 0)) anchor{nullptr};
    lua_createtable(state, 0, 1);
    lua_pushcfunction(state, &close_binding);
    lua_setfield(state, -2, "__gc");
    lua_setmetatable(state, -2);
    lua_rawseti(state, LUA_REGISTRYINDEX, key_of(kept::anchor));

    lua_rawgeti(state, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    home.main_thread = lua_tothread(state, -1);
    home.root = root;
    root->home = &home;
    ++home.uses;
    if (home.settings.instruction_limit != 0) {
        count_instructions(home.main_thread);
        count_instructions(state);
    }
}

/// `load`, for text only. Its upvalue is Lua's own.
inline int load_text(lua_State* state) {
    // An environment that is not given differs from one that is nil.
    lua_settop(state, lua_gettop(state) > 3 ? 4 : 3);
    lua_pushliteral(state, "t");
    lua_replace(state, 3);
    lua_pushvalue(state, lua_upvalueindex(1));
    lua_insert(state, 1);
    lua_call(state, lua_gettop(state) - 1, LUA_MULTRET);
    return lua_gettop(state);
}

inline void open_safe_libraries(lua_State* state) {
    constexpr std::array<luaL_Reg, 7> libraries{{{LUA_GNAME, &luaopen_base},
                                                 {LUA_COLIBNAME, &luaopen_coroutine},
                                                 {LUA_MATHLIBNAME, &luaopen_math},
                                                 {LUA_STRLIBNAME, &luaopen_string},
                                                 {LUA_TABLIBNAME, &luaopen_table},
                                                 {LUA_UTF8LIBNAME, &luaopen_utf8},
                                                 {LUA_OSLIBNAME, &luaopen_os}}};
    for (const luaL_Reg& each : libraries) {
        luaL_requiref(state, each.name, each.func, 1);
    }
    for (const char* const name :
         {"execute", "exit", "getenv", "remove", "rename", "setlocale", "tmpname"}) {
        lua_pushnil(state);
        lua_setfield(state, -2, name);
    }
    for (const char* const name : {"dofile", "loadfile"}) {
        lua_pushnil(state);
        lua_setglobal(state, name);
    }
    lua_getglobal(state, "load");
    lua_pushcclosure(state, &load_text, 1);
    lua_setglobal(state, "load");
}

} // namespace detail

bool open(lua_State* state, const catalog& types, const options& settings) {
    const result<void> status = detail::reserve_stack(state).and_then([&]() -> result<void> {
        if (detail::binding_of(state) != nullptr) {
            return detail::failure(errc::name_clash,
                                   {"keel is open in this Lua state already; join "
                                    "further classes to its catalog"});
        }
        const detail::use<detail::binding> home{
            new detail::binding{types, settings, {&detail::push_value, &detail::fill_metatable}}};
        return detail::protect(state, 0, 0, [&](lua_State* inner) { install(inner, *home); });
    });
    if (!status) {
        detail::binding::report(&settings, status.error());
    }
    return status.has_value();
}

state::state(const catalog& types, const options& settings) : state{luaL_newstate()} {
    const result<void> status =
        owned_ != nullptr ? detail::protect(owned_, 0, 0, &detail::open_safe_libraries)
                          : detail::failure(errc::limit_exceeded, {detail::out_of_memory});
    if (!status) {
        detail::binding::report(&settings, status.error());
    }
    if (!status || !open(owned_, types, settings)) {
        *this = state{nullptr};
    }
}

state::~state() {
    if (owned_ == nullptr) {
        return;
    }
    detail::binding* const home =
        lua_checkstack(owned_, 1) != 0 ? detail::binding_of(owned_) : nullptr;
    if (home != nullptr && home->script_depth != 0) {
        home->must_close_state = true;
        detail::end_binding(*home);
    } else {
        lua_close(owned_);
    }
}

} // namespace keel::inline KEEL_ABI::lua

// ---- keel/lua/values.ipp

#include <string>

namespace keel::inline KEEL_ABI::lua {

namespace detail {

/// Calls `work(frame&)`, with room on the stack, and then puts the stack back.
template <class Work>
result<void> enter(lua_State* state, const Work& work) {
    if (result<void> room = reserve_stack(state); !room) {
        return room;
    }
    binding* const home = binding_of(state);
    if (home == nullptr) {
        return failure(errc::script_failed, {"keel is not open in this Lua state; call lua::open"});
    }
    frame here{state, *home};
    const stack_mark mark{state};
    return work(here);
}

/// Whether it is a success. An error is reported.
inline bool succeeded(lua_State* state, const result<void>& status) {
    if (!status) {
        const use<binding> home{reserve_stack(state) ? binding_of(state) : nullptr};
        binding::report(home ? &home->settings : nullptr, status.error());
    }
    return status.has_value();
}

result<void> get_at(lua_State* state, int index, const destination& to) {
    return enter(state, [&](frame& here) { return deliver(here, index, to); });
}

result<void> get_global(lua_State* state, std::string_view name, const destination& to) {
    result<void> status = enter(state, [&](frame& here) {
        const result<void> found = protect(state, 0, 1, [name](lua_State* inner) {
            lua_pushglobaltable(inner);
            lua_pushlstring(inner, name.data(), name.size());
            lua_gettable(inner, 1);
        });
        return found ? deliver(here, -1, to) : found;
    });
    if (!status) {
        error problem = status.error();
        problem.set_path(std::string{name});
        status = problem;
    }
    return status;
}

any_object& checked_object(lua_State* state, int index, const type_info& wanted,
                           bool may_be_const) {
    luaL_checkstack(state, LUA_MINSTACK, nullptr);
    any_object* found = nullptr;
    run_guarded(state, [&](frame& here) -> result<int> {
        auto* const given = entry_at<object_entry>(state, index);
        if (given == nullptr || !type_of(*given->handle).is_a(wanted) ||
            (given->is_const && !may_be_const)) {
            return unexpected(state, index,
                              "a " + std::string{wanted.name()} + " as argument " +
                                  std::to_string(lua_absindex(state, index)));
        }
        found = &here.lend(*given);
        return 0;
    });
    while (found == nullptr) {
        lua_error(state); // It does not return, but Lua does not declare that.
    }
    return *found;
}

void release_whole(lua_State* state, const any_object& target) {
    static_cast<void>(enter(state, [&](frame& here) {
        release_object(here, target);
        return result<void>{};
    }));
}

} // namespace detail

bool push(lua_State* state, const value& given) {
    if (state == nullptr) {
        return detail::succeeded(state, detail::reserve_stack(state));
    }
    lua_pushnil(state);
    const int place = lua_gettop(state);
    return detail::succeeded(state, detail::enter(state, [&](detail::frame& here) {
                                 return here.home.opener.push(here, given).transform([&] {
                                     lua_copy(state, -1, place);
                                 });
                             }));
}

bool set_global(lua_State* state, std::string_view name, const value& given) {
    return detail::succeeded(state, detail::enter(state, [&](detail::frame& here) {
                                 return here.home.opener.push(here, given).and_then([&] {
                                     return detail::protect(state, 1, 0, [name](lua_State* inner) {
                                         lua_pushglobaltable(inner);
                                         lua_pushlstring(inner, name.data(), name.size());
                                         lua_pushvalue(inner, 1);
                                         lua_settable(inner, 2);
                                     });
                                 });
                             }));
}

void release_unregistered(lua_State* state) {
    static_cast<void>(detail::enter(state, [](detail::frame& here) {
        release_unregistered_objects(here);
        return result<void>{};
    }));
}

} // namespace keel::inline KEEL_ABI::lua

// ---- keel/lua/annotations.ipp

#include <cstddef>

namespace keel::inline KEEL_ABI::lua::detail {

inline bool is_word_letter(char letter) noexcept {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_';
}

inline bool is_control(char letter) noexcept {
    return static_cast<unsigned char>(letter) < ' ' || letter == '\x7F';
}

std::string comment_lines(std::string_view text) {
    std::string lines;
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
        text.remove_prefix(line.size() < text.size() ? line.size() + 1 : line.size());
        if (line.empty()) {
            continue;
        }
        lines += "--- ";
        for (const char letter : line) {
            if (std::string_view{"\\`*_[]<>#@|~&$"}.find(letter) != std::string_view::npos) {
                lines += '\\';
            }
            lines += is_control(letter) ? ' ' : letter;
        }
        lines += '\n';
    }
    return lines;
}

std::string string_literal(std::string_view text) {
    std::string literal = "\"";
    for (const char letter : text) {
        if (is_control(letter) || letter == '"' || letter == '\\' || letter == '`') {
            literal += '\\' + std::to_string(1000 + letter).substr(1);
        } else {
            literal += letter;
        }
    }
    return literal + '"';
}

bool is_identifier(std::string_view name) noexcept {
    for (const char letter : name) {
        if (!is_word_letter(letter)) {
            return false;
        }
    }
    return !name.empty() && (name[0] < '0' || name[0] > '9');
}

std::string type_identifier(std::string_view name) {
    std::string made;
    char separator = 0;
    for (const char letter : name) {
        if (!is_word_letter(letter)) {
            separator = letter == ':' || letter == '.' ? '.' : '_';
            continue;
        }
        if (separator != 0 && !made.empty()) {
            made += separator;
        }
        separator = 0;
        made += letter;
    }
    return made.empty() || (made[0] >= '0' && made[0] <= '9') ? "_" + made : made;
}

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/classes.ipp

#include <utility>

namespace keel::inline KEEL_ABI::lua::detail {

inline scalar scalar_of(const data_type& type) noexcept {
    if (type.is<float>() || type.is<double>()) {
        return type.is<float>() ? scalar::f32 : scalar::f64;
    }
    if (type.is<std::int32_t>() || type.is<std::int64_t>()) {
        return type.is<std::int32_t>() ? scalar::i32 : scalar::i64;
    }
    if (type.is<bool>()) {
        return scalar::boolean;
    }
    return type.is<std::string>() ? scalar::string : scalar::other;
}

/// Builds the members of one class.
struct member_binder {
    /// Fields that lie deeper in structs than this get no accessor. A cursor reaches them.
    static constexpr int most_nested = 3;

    const catalog& types;
    const type_info& owner;
    const access_options& options;

    [[nodiscard]] bound_member field(const member_info& info, const std::string& prefix,
                                     int depth) const {
        bound_member made{.name = std::string{info.name}, .type = scalar_of(info.type)};
        // A path would give these characters another meaning.
        if (info.name.find_first_of(".[]\" \t\r\n") != std::string_view::npos) {
            return made;
        }
        const std::string path = prefix + made.name;
        const type_details details = details_of(info.type);
        if (details.what == cursor::kind::record && depth < most_nested) {
            for (const member_info& inner : members_of(details.saved_as)) {
                made.fields.push_back(field(inner, path + ".", depth + 1));
            }
        } else if (details.what != cursor::kind::none && details.what < cursor::kind::list) {
            // Only a type with a codec can need the options, and they slow each use down.
            const result<accessor> found = details.saved_as == info.type && depth == 0
                                               ? accessor::find(types, owner, path)
                                               : accessor::find(types, owner, path, options);
            if (found) {
                made.shortcut = *found;
            }
        }
        return made;
    }

    [[nodiscard]] static bound_member port(const member_info& info) {
        bound_member made{.name = std::string{info.name},
                          .kind = info.kind,
                          .parameters = info.parameters,
                          .is_const = info.is_const};
        for (const data_type& each : info.parameters) {
            made.scalars.push_back(scalar_of(each));
        }
        return made;
    }
};

const class_record& class_records::of(const any_object& target, const catalog& types,
                                      const access_options& options) {
    if (revision_ != types.revision()) {
        revision_ = types.revision();
        current_.clear();
    }
    const type_info& type = type_of(target);
    const class_record*& known = current_[&type];
    if (known != nullptr) {
        return *known;
    }
    const class_info* const info = types.find(type);
    class_record made{std::string{info != nullptr ? info->name() : type.name()}, info != nullptr};
    if (info != nullptr) {
        const member_binder binder{types, type, options};
        const std::vector<member_info> listed = members_of(*info);
        for (const member_info& each : listed) {
            if (each.kind == member_kind::field) {
                made.members.push_back(binder.field(each, {}, 0));
            }
        }
        for (const member_info& each : listed) {
            if (each.kind != member_kind::field) {
                made.members.push_back(member_binder::port(each));
            }
        }
    }
    known = &all_.emplace_front(std::move(made));
    return *known;
}

error no_such_member(const class_record& record, std::string_view name) {
    if (!record.is_in_catalog) {
        return failure(errc::unregistered_class,
                       {"the class ", record.name, " is not in the catalog"});
    }
    nearest_name nearest{name};
    for (const bound_member& each : record.members) {
        nearest.offer(each.name);
    }
    return failure(errc::unknown_name, {record.name, " has no member ", name, nearest.hint()});
}

result<const class_info*> class_named(const catalog& types, std::string_view name) {
    if (const class_info* const found = types.find(name)) {
        return found;
    }
    nearest_name nearest{name};
    for (const class_info* const each : types.classes()) {
        nearest.offer(each->name());
    }
    return failure(errc::unregistered_class, {"there is no class ", name, nearest.hint()});
}

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/callback_cell.ipp

#include <vector>

namespace keel::inline KEEL_ABI::lua::detail {

result<void> store_callback(lua_State* state, object_entry& sender, int index, int function,
                            lua_Integer number) {
    lua_pushvalue(state, index);
    lua_pushvalue(state, function);
    return protect(state, 2, 0, [&](lua_State* inner) {
        if (!sender.has_cell) {
            push_kept(inner, kept::cells);
            new_weak_table(inner, "k");
            // Index 1 always has a value, so that pinning never allocates.
            lua_pushboolean(inner, 0);
            lua_rawseti(inner, -2, 1);
            lua_pushvalue(inner, 1);
            lua_newtable(inner);
            lua_rawset(inner, -3);
            // A finalizer may have connected meanwhile.
            if (!sender.has_cell) {
                lua_rawsetp(inner, -2, &sender);
                sender.has_cell = true;
            }
        }
        if (open_cell(inner, sender)) {
            lua_pushvalue(inner, 2);
            lua_rawseti(inner, -2, number);
        }
    });
}

bool open_cell(lua_State* state, const object_entry& sender) noexcept {
    push_kept(state, kept::cells);
    const bool has_cell = lua_rawgetp(state, -1, &sender) == LUA_TTABLE;
    lua_remove(state, -2);
    // Lua clears weak keys only after their finalizers, so this also finds a value that awaits one.
    for (lua_pushnil(state); has_cell && lua_next(state, -2) != 0; lua_pop(state, 1)) {
        if (lua_type(state, -2) == LUA_TUSERDATA) {
            return true;
        }
    }
    return false;
}

inline void set_pinned(lua_State* state, const object_entry& sender, bool is_pinned) noexcept {
    const stack_mark mark{state};
    if (open_cell(state, sender)) {
        if (is_pinned) {
            lua_pushvalue(state, -2);
        } else {
            lua_pushboolean(state, 0);
        }
        lua_rawseti(state, -4, 1);
    }
}

void pin(lua_State* state, object_entry& sender) noexcept {
    set_pinned(state, sender, true);
    sender.is_unpinned = false;
}

void unpin(lua_State* state, object_entry& sender) noexcept {
    set_pinned(state, sender, false);
    sender.is_unpinned = true;
}

void review_cell(lua_State* state, object_entry& sender) noexcept {
    const stack_mark mark{state};
    if (!open_cell(state, sender)) {
        return;
    }
    std::erase_if(sender.callbacks, [state](const callback& each) {
        if (each.link.connected()) {
            return false;
        }
        lua_pushnil(state);
        lua_rawseti(state, -2, each.number);
        return true;
    });
    for (; !sender.owned.empty(); sender.owned.pop_back()) {
        const auto key = -static_cast<lua_Integer>(sender.owned.size());
        // Storing it may have failed, and Lua may allocate even to store nil under a new key.
        if (lua_rawgeti(state, -1, key) != LUA_TNIL) {
            lua_pushnil(state);
            lua_rawseti(state, -3, key);
        }
        lua_pop(state, 1);
    }
    const bool is_shared = sender.handle.use_count() > 1 || sender.uses > 1;
    sender.is_unpinned = !sender.callbacks.empty() && !is_shared;
    set_pinned(state, sender, !sender.callbacks.empty() && is_shared);
}

void remove_cell(lua_State* state, object_entry& sender) noexcept {
    sender.callbacks.clear();
    sender.has_cell = false;
    push_kept(state, kept::cells);
    lua_pushnil(state);
    lua_rawsetp(state, -2, &sender);
    lua_pop(state, 1);
}

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/binding.ipp

#include <cstdio>
#include <new>

namespace keel::inline KEEL_ABI::lua::detail {

binding::binding(const catalog& classes, const options& given, opener_functions code)
    : types(classes), settings(given), access{given.context, given.limits}, opener(code) {}

void binding::close() noexcept {
    std::exchange(root, nullptr)->home = nullptr;
    senders.clear();
    // An object's destructor may fire any signal, so all callbacks go before any object.
    for (const use<entry>& each : entries_) {
        if (auto* const sender = entry_as<object_entry>(each.get())) {
            sender->callbacks.clear();
        }
    }
    entries_.clear();
}

std::vector<ref<any_object>> binding::objects() const {
    std::vector<ref<any_object>> found;
    for (const use<entry>& each : entries_) {
        const auto* const target = entry_as<object_entry>(each.get());
        if (target != nullptr && !target->handle.expired()) {
            found.emplace_back(target->handle.get());
        }
    }
    return found;
}

result<void> binding::push_new(lua_State* state, entry& item, int owner,
                               const class_record* record) {
    if (owner != 0) {
        lua_pushvalue(state, owner);
    } else {
        lua_pushnil(state);
    }
    result<void> pushed = protect(state, 1, 1, [&](lua_State* inner) {
        // The metatables of classes are found by address, and the others by number.
        const auto push_key = [&] {
            if (record != nullptr) {
                lua_pushlightuserdata(inner, const_cast<class_record*>(record));
            } else {
                lua_pushinteger(inner, static_cast<lua_Integer>(item.kind));
            }
        };
        push_kept(inner, kept::metatables);
        push_key();
        if (lua_rawget(inner, 2) == LUA_TNIL) {
            lua_newtable(inner);
            opener.fill_metatable(inner, item.kind, record);
            push_key();
            lua_pushvalue(inner, -2);
            lua_rawset(inner, 2);
        }
        ::new (lua_newuserdatauv(inner, sizeof(box), box::parts)) box{box::own_mark, root, nullptr};
        lua_insert(inner, -2);
        lua_setmetatable(inner, -2);
        lua_pushvalue(inner, 1);
        lua_setiuservalue(inner, -2, box::owner);
    });
    if (pushed && root != nullptr) {
        item.position = entries_.size();
        entries_.emplace_back(&item);
        static_cast<box*>(lua_touserdata(state, -1))->item = &item;
    }
    return pushed;
}

void binding::release(lua_State* state, box& emptied) noexcept {
    const std::size_t position = std::exchange(emptied.item, nullptr)->position;
    entries_.back()->position = position;
    std::swap(entries_[position], entries_.back());
    const use<entry> last = std::move(entries_.back());
    entries_.pop_back();

    auto* const sender = entry_as<object_entry>(last.get());
    if (sender == nullptr) {
        return;
    }
    if (const auto found = senders.find(sender->handle.get());
        found != senders.end() && found->second == sender) {
        senders.erase(found);
    }
    if (!sender->has_cell) {
        return;
    }
    if (sender->uses == 1) {
        sender->handle.reset(); // before its callbacks go, since its destructor may fire a signal
    }
    remove_cell(state, *sender);
}

void binding::report(const options* settings, const error& problem) {
    if (settings != nullptr && settings->on_error) {
        settings->on_error(problem);
    } else {
        static_cast<void>(std::fprintf(stderr, "keel: %s\n", problem.message().c_str()));
    }
}

binding* binding_of(lua_State* state) noexcept {
    push_kept(state, kept::anchor);
    const auto* const found = static_cast<const anchor*>(lua_touserdata(state, -1));
    lua_pop(state, 1);
    return found != nullptr ? found->home : nullptr;
}

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/script_value.ipp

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

// ---- keel/lua/from_lua.ipp

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::lua::detail {

/// Does the work of `shape_for`.
class table_shaper {
public:
    table_shaper(const binding& home, std::size_t count) noexcept
        : home_(home), steps_left_(1024 + (64 * count)) {}

    inline result<value> shape(const script_value& given, const data_type& wanted);

private:
    using kind = cursor::kind;

    inline result<value> shape_table(const script_value& table, const data_type& wanted,
                                     const type_details& details);
    inline result<value> by_position(const script_value& table, const type_details& details);
    inline result<value> by_name(const script_value& table, const data_type& wanted,
                                 const type_details& details);
    inline result<value> as_set(const script_value& table, const data_type& element);
    inline result<value> as_map(const script_value& table, const data_type& key,
                                const data_type& item);
    inline result<value> as_variant(const script_value& table, const data_type& variant);
    inline static result<value> as_flags(const script_value& table);
    inline static result<value> as_link(const script_value& given);

    /// How well a table that converts to this type suits it. More is better.
    inline static int suitability(const script_value& table, const type_details& details);

    static bool has_names(const script_value& table) noexcept {
        return !table.keys.empty() && table.keys[0].plain.is<std::string>();
    }

    /// Whether all its values are `true`, as in `{gold = true}`.
    static bool is_set_of_keys(const script_value& table) noexcept {
        for (const script_value& each : table.items) {
            if (!each.plain.is<bool>() || !*each.plain.get_if<bool>()) {
                return false;
            }
        }
        return true;
    }

    result<value> shape_key(const script_value& table, std::size_t index, const data_type& type) {
        return table.keys.empty() ? value{static_cast<std::int64_t>(index) + 1}
                                  : shape(table.keys[index], type);
    }

    const binding& home_;
    /// A variant tries each alternative, and they may have variants inside. This bounds the time.
    std::size_t steps_left_;
};

result<value> table_shaper::shape(const script_value& given, const data_type& wanted) {
    if (steps_left_ == 0) {
        return failure(errc::limit_exceeded, {"the table fits its variants in too many ways"});
    }
    --steps_left_;
    if (given.part) {
        return copy_of_part(*given.part);
    }
    const type_details details = details_of(wanted);
    if (details.what == kind::optional && !details.holds_anything &&
        (given.is_table || given.plain.has_value())) {
        return shape(given, details.saved_as.parts()[0]);
    }
    if (details.is_link) {
        return as_link(given);
    }
    if (given.is_table) {
        return shape_table(given, wanted, details);
    }
    // In Lua an integer is as good as a float, and so may be rounded as one.
    const auto* const whole = given.plain.get_if<std::int64_t>();
    return whole != nullptr && details.what == kind::real ? value{static_cast<double>(*whole)}
                                                          : given.plain;
}

result<value> table_shaper::shape_table(const script_value& table, const data_type& wanted,
                                        const type_details& details) {
    if (!wanted || details.holds_anything) {
        return table.keys.empty() ? by_position(table, {}) : as_map(table, {}, {});
    }
    const std::vector<data_type> parts = details.saved_as.parts();
    switch (details.what) {
    case kind::record:
        return table.items.empty() || has_names(table) ? by_name(table, wanted, details)
                                                       : by_position(table, details);
    case kind::map:
        if (!details.has_unique_keys && table.keys.empty()) {
            return by_position(table, details);
        }
        return as_map(table, parts[0], parts[1]);
    case kind::list:
    case kind::tuple:
        return details.has_keys && is_set_of_keys(table) && !parts[0].is<bool>()
                   ? as_set(table, parts[0])
                   : by_position(table, details);
    case kind::variant:
        return as_variant(table, details.saved_as);
    default:
        return details.has_flags
                   ? as_flags(table)
                   : failure(errc::wrong_type, {"a table does not convert to ", wanted.name()});
    }
}

result<value> table_shaper::by_position(const script_value& table, const type_details& details) {
    // A nil in a list leaves a hole, but `{[1e9] = 0}` must not make a list of that length.
    const auto longest = static_cast<std::int64_t>((2 * table.items.size()) + 1024);
    std::vector<const script_value*> ordered(table.keys.empty() ? table.items.size() : 0);
    for (std::size_t index = 0; index < table.items.size(); ++index) {
        const auto next = static_cast<std::int64_t>(index) + 1;
        const auto* const key =
            table.keys.empty() ? &next : table.keys[index].plain.get_if<std::int64_t>();
        if (key == nullptr || *key < 1 || *key > longest) {
            return failure(errc::wrong_type, {details.saved_as.name(),
                                              " takes a table whose keys are 1, 2, 3 and so on"});
        }
        const auto position = static_cast<std::size_t>(*key);
        ordered.resize(position > ordered.size() ? position : ordered.size());
        ordered[position - 1] = &table.items[index];
    }
    std::vector<data_type> types = details.saved_as.parts();
    if (details.what == kind::record) {
        for (const member_info& field : members_of(details.saved_as)) {
            types.push_back(field.type);
        }
    }
    compound items;
    items.reserve(ordered.size());
    for (const script_value* const each : ordered) {
        const std::size_t position = details.what == kind::list ? 0 : items.size();
        result<value> item = value{};
        if (each != nullptr && details.what == kind::map) {
            // An entry of a multimap is a pair, whose parts are those of the map.
            item = by_position(*each,
                               {.what = kind::tuple, .saved_as = details.saved_as, .length = 2});
        } else if (each != nullptr) {
            item = shape(*each, position < types.size() ? types[position] : data_type{});
        }
        if (!item) {
            return item;
        }
        items.push_back(std::move(*item));
    }
    // A table cannot end with nil, so the last parts of a tuple may be left out if they take that.
    while (items.size() < details.length.value_or(0) &&
           convert_to({}, types[details.what == kind::list ? 0 : items.size()])) {
        items.emplace_back();
    }
    return value{std::move(items)};
}

result<value> table_shaper::by_name(const script_value& table, const data_type& wanted,
                                    const type_details& details) {
    std::vector<member_info> fields = members_of(details.saved_as);
    std::erase_if(fields, [](const member_info& each) { return each.is_transient; });
    result<compound> items = compound(fields.size());
    if (table.items.size() < fields.size()) {
        if (table.inherits) {
            return failure(errc::bad_value,
                           {"a table whose metatable has __index must hold every field of ",
                            wanted.name(), " itself, since inherited values are not read"});
        }
        items = default_of(wanted, home_.access).and_then([this](const value& usual) {
            return convert_to(usual, data_type_of<compound>(), home_.access)
                .transform([](const value& apart) { return *apart.get_if<compound>(); });
        });
    }
    for (std::size_t index = 0; items && index < table.items.size(); ++index) {
        const auto* const name = table.keys[index].plain.get_if<std::string>();
        if (name == nullptr) {
            return failure(errc::wrong_type, {"a table for a ", wanted.name(),
                                              " has either names or positions, and not both"});
        }
        std::size_t position = 0;
        while (position < fields.size() && fields[position].name != *name) {
            ++position;
        }
        if (position == fields.size()) {
            nearest_name nearest{*name};
            for (const member_info& each : fields) {
                nearest.offer(each.name);
            }
            return failure(errc::unknown_name,
                           {wanted.name(), " has no saved field ", *name, nearest.hint()});
        }
        result<value> item = shape(table.items[index], fields[position].type);
        if (!item) {
            return item;
        }
        (*items)[position] = std::move(*item);
    }
    return items ? result<value>{value{std::move(*items)}} : items.error();
}

result<value> table_shaper::as_set(const script_value& table, const data_type& element) {
    compound keys;
    for (std::size_t index = 0; index < table.items.size(); ++index) {
        result<value> key = shape_key(table, index, element);
        if (!key) {
            return key;
        }
        keys.push_back(std::move(*key));
    }
    return value{std::move(keys)};
}

result<value> table_shaper::as_map(const script_value& table, const data_type& key,
                                   const data_type& item) {
    compound pairs;
    for (std::size_t index = 0; index < table.items.size(); ++index) {
        result<value> first = shape_key(table, index, key);
        result<value> second = first ? shape(table.items[index], item) : first;
        if (!second) {
            return second;
        }
        pairs.emplace_back(compound{std::move(*first), std::move(*second)});
    }
    return value{std::move(pairs)};
}

int table_shaper::suitability(const script_value& table, const type_details& details) {
    if (details.what != kind::record) {
        return details.what == kind::map ? 2 : 4;
    }
    if (!has_names(table)) {
        return table.items.empty() ? 1 : 3;
    }
    std::size_t saved = 0;
    for (const member_info& each : members_of(details.saved_as)) {
        saved += each.is_transient ? 0 : 1;
    }
    return saved == table.items.size() ? 6 : 5;
}

result<value> table_shaper::as_variant(const script_value& table, const data_type& variant) {
    value best;
    int best_fit = 0;
    data_type rival;
    std::string reasons;
    for (const data_type& each : variant.parts()) {
        const result<value> made = shape(table, each).and_then([&](const value& shaped) {
            return convert_to(shaped, each, home_.access);
        });
        if (!made && made.error().code() == errc::limit_exceeded) {
            return made;
        }
        const int fit = made ? suitability(table, details_of(each)) : 0;
        if (!made) {
            reasons += "; " + made.error().reason().substr(0, 200);
        } else if (fit > best_fit) {
            best = *made;
            best_fit = fit;
            rival = {};
        } else if (fit == best_fit) {
            rival = each;
        }
    }
    if (best_fit == 0) {
        return failure(errc::wrong_type, {"the table fits no alternative", reasons});
    }
    if (rival) {
        return failure(errc::wrong_type, {"this table could be a ", best.type().name(), " or a ",
                                          rival.name(), "; use choose, and then set its fields"});
    }
    return best;
}

result<value> table_shaper::as_flags(const script_value& table) {
    std::string names;
    for (const script_value& each : table.items) {
        const auto* const name = each.plain.get_if<std::string>();
        if (name == nullptr) {
            return failure(errc::wrong_type, {"a table of flags is a list of their names"});
        }
        names += (names.empty() ? "" : " | ") + *name;
    }
    return names.empty() ? value{0} : value{std::move(names)};
}

result<value> table_shaper::as_link(const script_value& given) {
    if (given.is_table || (given.plain.has_value() && !given.plain.is<std::string>())) {
        return failure(errc::wrong_type,
                       {"a link takes nil or an address, such as \"cellar.keel:door\""});
    }
    return given.plain.has_value() ? given.plain : value{std::string{}};
}

result<value> shape_for(const binding& home, const script_value& given, const data_type& wanted,
                        std::size_t count) {
    return table_shaper{home, count}.shape(given, wanted);
}

result<value> value_at(frame& here, int index, const data_type& wanted) {
    std::size_t count = 0;
    const result<script_value> copy = copy_from_stack(here, index, count);
    return copy ? shape_for(here.home, *copy, wanted, count) : copy.error();
}

result<value> exact_value_at(frame& here, int index, const data_type& wanted) {
    return value_at(here, index, wanted).and_then([&](const value& shaped) {
        return convert_to(shaped, wanted, here.home.access);
    });
}

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/guard.ipp

namespace keel::inline KEEL_ABI::lua::detail {

int push_failure(lua_State* state, std::string_view text, std::string_view more) noexcept {
    lua_settop(state, 0);
    // If this fails, its own error is left on the stack.
    try_step(state, 0, 1, [&](lua_State* inner) {
        // The nearest Lua function has the line. The caller may be `pcall` or `table.sort`.
        lua_Debug caller{};
        for (int level = 1; text != out_of_memory && lua_getstack(inner, level, &caller) != 0;
             ++level) {
            if (lua_getinfo(inner, "l", &caller) != 0 && caller.currentline > 0) {
                luaL_where(inner, level);
                break;
            }
        }
        lua_pushlstring(inner, text.data(), text.size());
        lua_pushlstring(inner, more.data(), more.size());
        lua_concat(inner, lua_gettop(inner));
    });
    return must_raise;
}

int push_failure(lua_State* state, const error& problem) {
    return problem.reason() == out_of_memory ? push_failure(state, out_of_memory)
                                             : push_failure(state, problem.message());
}

std::string describe_at(lua_State* state, int index) {
    const box* const found = box_at(state, index);
    if (found == nullptr) {
        return lua_isnoneornil(state, index) ? "nil"
                                             : std::string{"a "} + luaL_typename(state, index);
    }
    entry* const item = found->get();
    if (const auto* const target = entry_as<object_entry>(item)) {
        return (target->is_const ? "a const " : "a ") +
               std::string{type_of(*target->handle).name()};
    }
    if (item == nullptr) {
        return found->has_entry() ? "an object that has been destroyed"
                                  : "a value that has been released";
    }
    return item->kind == entry_kind::part     ? "a struct or a container"
           : item->kind == entry_kind::signal ? "a signal"
                                              : "a userdata";
}

error unexpected(lua_State* state, int index, std::string_view wanted) {
    return failure(errc::wrong_type,
                   {"expected ", wanted, ", and got ", describe_at(state, index)});
}

result<std::string_view> name_at(lua_State* state, int index) {
    if (lua_type(state, index) != LUA_TSTRING) {
        return unexpected(state, index, "a name");
    }
    return text_at(state, index);
}

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/invoking.ipp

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

// ---- keel/lua/stack.ipp

#include <utility>

namespace keel::inline KEEL_ABI::lua::detail {

error failure(errc code, std::initializer_list<std::string_view> parts) {
    std::string reason;
    for (const std::string_view each : parts) {
        reason += each;
    }
    return error{code, std::move(reason)};
}

error too_deep() {
    return failure(errc::limit_exceeded, {"the value is nested more than 100 levels deep"});
}

error pop_error(lua_State* state) {
    if (lua_type(state, -1) != LUA_TSTRING) {
        // If its __tostring fails, that error takes its place.
        try_step(state, 1, 1, [](lua_State* inner) { luaL_tolstring(inner, 1, nullptr); });
    }
    const std::string_view text =
        lua_type(state, -1) == LUA_TSTRING ? text_at(state, -1) : "an error that has no text";
    error made =
        failure(text == out_of_memory ? errc::limit_exceeded : errc::script_failed, {text});
    lua_pop(state, 1);
    return made;
}

result<void> reserve_stack(lua_State* state) {
    if (state == nullptr) {
        return failure(errc::script_failed, {"there is no Lua state"});
    }
    return lua_checkstack(state, LUA_MINSTACK) != 0
               ? result<void>{}
               : failure(errc::limit_exceeded, {"Lua's stack cannot grow"});
}

void note_memory(lua_State* state, std::size_t bytes) noexcept {
    constexpr std::size_t most = std::size_t{1} << 30U;
    const auto kilobytes = static_cast<int>((bytes < most ? bytes : most) / 1024);
    if (kilobytes != 0 && lua_gc(state, LUA_GCISRUNNING) == 1) {
        lua_gc(state, LUA_GCSTEP, kilobytes);
    }
}

result<void> push_text(lua_State* state, std::string_view text) {
    return protect(state, 0, 1,
                   [text](lua_State* inner) { lua_pushlstring(inner, text.data(), text.size()); });
}

void new_weak_table(lua_State* state, const char* mode) {
    lua_newtable(state);
    const lua_Integer shared = key_of(*mode == 'k' ? kept::weak_keys : kept::weak_values);
    if (lua_rawgeti(state, LUA_REGISTRYINDEX, shared) == LUA_TNIL) {
        lua_pop(state, 1);
        lua_createtable(state, 0, 1);
        lua_pushstring(state, mode);
        lua_setfield(state, -2, "__mode");
        lua_pushvalue(state, -1);
        lua_rawseti(state, LUA_REGISTRYINDEX, shared);
    }
    lua_setmetatable(state, -2);
}

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/library.ipp

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::lua::detail {

/// The class that the argument at `index` names.
inline result<const class_info*> class_at(frame& here, int index) {
    return name_at(here.state, index).and_then([&](std::string_view name) {
        return class_named(*here.home.types, name);
    });
}

/// Sets a new object's fields from the table at `index`, in the order of the description.
inline result<void> set_fields(frame& here, any_object& target, int index) {
    std::size_t count = 0;
    const result<script_value> table = copy_from_stack(here, index, count);
    if (!table) {
        return table.error();
    }
    if (table->inherits) {
        return failure(errc::bad_value, {"a table of fields cannot have a metatable with __index, "
                                         "since inherited values are not read"});
    }
    const class_record& record = here.home.record_of(target);
    for (std::size_t item = 0; item < table->items.size(); ++item) {
        const auto* const name =
            table->keys.empty() ? nullptr : table->keys[item].plain.get_if<std::string>();
        if (name == nullptr) {
            return failure(errc::wrong_type, {"the keys of this table must be names of fields"});
        }
        if (member_named(record.members, *name) == nullptr) {
            return no_such_member(record, *name);
        }
    }
    const cursor whole = inspect(*here.home.types, target, here.home.access);
    for (const bound_member& member : record.members) {
        for (std::size_t item = 0; item < table->items.size(); ++item) {
            if (*table->keys[item].plain.get_if<std::string>() != member.name ||
                member_named(record.members, member.name) != &member) {
                continue;
            }
            const cursor field = whole[member.name];
            const result<value> made =
                shape_for(here.home, table->items[item], field.type(), count);
            if (const result<void> done = made ? field.set(*made) : made.error(); !done) {
                error problem = done.error();
                problem.set_path(record.name + "." + member.name);
                return problem;
            }
        }
    }
    return {};
}

/// `keel.create(class_name, fields)`.
inline result<int> create_object(frame& here) {
    const bool has_fields = !lua_isnoneornil(here.state, 2);
    if (has_fields && !lua_istable(here.state, 2)) {
        return unexpected(here.state, 2, "a table of fields");
    }
    const result<ref<any_object>> made = class_at(here, 1).and_then(
        [&](const class_info* info) { return info->create(here.home.access.context); });
    if (!made) {
        return made.error();
    }
    const result<void> status = has_fields ? set_fields(here, **made, 2) : result<void>{};
    return one_result(status ? push_object(here, made->get(), false) : status);
}

/// `keel.is(anything, class_name)`.
inline result<int> is_of_class(frame& here) {
    return class_at(here, 2).transform([&](const class_info* info) {
        const auto* const self = here.self<object_entry>();
        lua_pushboolean(here.state,
                        self != nullptr && type_of(*self->handle).is_a(info->type()) ? 1 : 0);
        return 1;
    });
}

/// `keel.type(anything)`.
inline result<int> name_type(frame& here) {
    if (const auto* const self = here.self<object_entry>()) {
        return one_result(push_text(here.state, here.home.record_of(*self->handle).name));
    }
    if (const auto* const self = here.self<opaque_entry>()) {
        return one_result(push_text(here.state, self->held.type().name()));
    }
    if (here.self<part_entry>() == nullptr) {
        lua_pushnil(here.state);
        return 1;
    }
    return one_result(holder_at(here, 1).and_then(
        [&](const holder& whole) { return push_text(here.state, whole.place.type_name()); }));
}

/// `keel.copy(reference)`. Anything else is returned as it is.
inline result<int> copy_part(frame& here) {
    lua_settop(here.state, 1);
    if (here.self<part_entry>() == nullptr) {
        return 1;
    }
    return one_result(
        value_at(here, 1, {}).and_then([&](const value& copy) { return push_value(here, copy); }));
}

/// `keel.call(object, name, ...)`.
inline result<int> call_member(frame& here) {
    auto* const self = here.self<object_entry>();
    if (self == nullptr) {
        return unexpected(here.state, 1, "an object");
    }
    return name_at(here.state, 2).and_then([&](std::string_view name) {
        return call_by_name(here, *self, name, 3);
    });
}

/// Calls `use(holder, step)` with what the first two arguments name.
template <class Use>
result<int> at_arguments(frame& here, const Use& use) {
    return holder_at(here, 1).and_then([&](const holder& whole) {
        return step_for(here, whole, 2).and_then([&](const step& next) {
            const result<int> count = use(whole, next);
            return count ? count : whole.located(count.error(), &next);
        });
    });
}

/// Checks an edit that adds to a list, or takes from it. `spare` places past its end are allowed.
inline result<void> check_list(const holder& whole, const step& next, std::size_t spare) {
    const std::size_t end = whole.place.size() + spare;
    if (whole.details.what != cursor::kind::list || whole.details.has_keys) {
        return failure(errc::wrong_type, {"a ", whole.place.type_name(), " is not a list"});
    }
    if (next.index >= end) {
        return outside_of(end);
    }
    return whole.check_current();
}

/// `keel.insert(list, index, element)`. Without an element it inserts a default one.
inline result<int> insert_element(frame& here) {
    const bool has_element = lua_gettop(here.state) >= 3;
    return at_arguments(here, [&](const holder& whole, const step& next) -> result<int> {
        const std::size_t size = whole.place.size();
        const result<cursor> added = check_list(whole, next, 1).and_then([&] {
            if (!has_element) {
                return whole.place.insert(next.index);
            }
            return value_at(here, 3, whole.details.saved_as.parts()[0])
                .and_then(
                    [&](const value& given) { return whole.place.insert(next.index, given); });
        });
        // A setter may have put the element elsewhere, or dropped it.
        const std::optional<std::size_t> index = added ? added->index() : std::nullopt;
        if (!index) {
            return no_result(without_cursor(added));
        }
        lua_pushinteger(here.state, static_cast<lua_Integer>(*index) + 1);
        lua_replace(here.state, 2);
        const result<void> shifted = *index != size && whole.place.size() == size + 1
                                         ? shift_references(here.state, 1, *index, true)
                                         : result<void>{};
        return one_result(shifted ? read_at(here, whole, 2) : shifted);
    });
}

/// `keel.remove(list, index)`.
inline result<int> remove_element(frame& here) {
    return at_arguments(here, [&](const holder& whole, const step& next) {
        return no_result(check_list(whole, next, 0).and_then([&] {
            replacement change{here, whole, 2, whole.place[next.index]};
            const bool is_last = next.index + 1 == whole.place.size();
            const result<void> erased = change.finish(whole.place.erase(next.index));
            return erased && !is_last ? shift_references(here.state, 1, next.index, false) : erased;
        }));
    });
}

/// `keel.choose(holder, key, label)`.
inline result<int> choose_alternative(frame& here) {
    const result<std::string_view> label = name_at(here.state, 3);
    return at_arguments(here, [&](const holder& whole, const step& next) -> result<int> {
        if (const result<void> status = label ? whole.check_current() : label.error(); !status) {
            return status.error();
        }
        const cursor place = take_step(whole.place, next);
        replacement change{here, whole, 2, place};
        const result<void> chosen = change.finish(without_cursor(place.choose(*label)));
        return one_result(chosen ? read_at(here, whole, 2) : chosen);
    });
}

/// `keel.has_flag(holder, key, flags)`.
inline result<int> has_flag(frame& here) {
    lua_settop(here.state, 3);
    return at_arguments(here, [&](const holder& whole, const step& next) -> result<int> {
        const cursor place = take_step(whole.place, next);
        const result<value> own = place.get();
        if (!own || !details_of(own->type()).has_flags) {
            return own ? failure(errc::wrong_type, {"this is not flags"}) : own.error();
        }
        const auto bits_of = [](const value& flags) {
            const result<std::int64_t> bits = flags.as<std::int64_t>();
            return bits ? static_cast<std::uint64_t>(*bits)
                        : flags.as<std::uint64_t>().value_or(0U);
        };
        return exact_value_at(here, 3, own->type()).transform([&](const value& asked) {
            lua_pushboolean(here.state, (bits_of(asked) & ~bits_of(*own)) == 0 ? 1 : 0);
            return 1;
        });
    });
}

/// Pushes the object that a link leads to, or nil and the reason. The object must be of the link's
/// own class, and of any that is `wanted`.
inline result<int> push_linked(frame& here, const value& given, const class_info* wanted) {
    using const_ref = ref<const any_object>;
    const result<value> found = convert_to(given, data_type_of<const_ref>(), here.home.access);
    const any_object* const target = found ? found->get_if<const_ref>()->get() : nullptr;
    if (target != nullptr && (wanted == nullptr || type_of(*target).is_a(wanted->type()))) {
        const bool is_const = !convert_to(given, data_type_of<ref<any_object>>(), here.home.access);
        return one_result(push_object(here, target, is_const));
    }
    lua_pushnil(here.state);
    const result<void> pushed = push_text(
        here.state, target == nullptr ? found.error().message()
                                      : "the object is a " + here.home.record_of(*target).name +
                                            ", not a " + std::string{wanted->name()});
    return pushed ? result<int>{2} : pushed.error();
}

/// `keel.lock(holder, key)` and `keel.lock(address, class_name)`.
inline result<int> lock_link(frame& here) {
    using any_link = link<any_object>;
    lua_settop(here.state, 2);
    if (lua_isnil(here.state, 2)) {
        return failure(errc::wrong_type,
                       {"an address does not say which class it is for; write keel.lock(lever, "
                        "\"door\") for a field, or keel.lock(address, \"Door\")"});
    }
    if (box_at(here.state, 1) == nullptr) {
        return class_at(here, 2).and_then([&](const class_info* wanted) {
            return exact_value_at(here, 1, data_type_of<any_link>())
                .and_then([&](const value& made) { return push_linked(here, made, wanted); });
        });
    }
    return at_arguments(here, [&](const holder& whole, const step& next) {
        cursor place = take_step(whole.place, next);
        const result<value> own = unwrap(place) ? place.get() : value{any_link{}};
        return own.and_then([&](const value& made) -> result<int> {
            return details_of(made.type()).is_link
                       ? push_linked(here, made, nullptr)
                       : failure(errc::wrong_type, {"this is not a link"});
        });
    });
}

void push_library(lua_State* state) {
    constexpr std::array<luaL_Reg, 11> functions{{{"create", &guarded<create_object>},
                                                  {"is", &guarded<is_of_class>},
                                                  {"type", &guarded<name_type>},
                                                  {"copy", &guarded<copy_part>},
                                                  {"call", &guarded<call_member>},
                                                  {"insert", &guarded<insert_element>},
                                                  {"remove", &guarded<remove_element>},
                                                  {"choose", &guarded<choose_alternative>},
                                                  {"has_flag", &guarded<has_flag>},
                                                  {"lock", &guarded<lock_link>},
                                                  {}}};
    new_function_table(state);
    luaL_setfuncs(state, functions.data(), 0);
}

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/metatables.ipp

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::lua::detail {

// An object's `__index` and `__newindex` have one upvalue: a table with the function of each slot,
// and the address of the `bound_member` of each field and signal.

/// The member that the second argument names, as the catalog has the class now.
inline result<const bound_member*> search_member(frame& here) {
    const auto* const self = here.self<object_entry>();
    if (self == nullptr) {
        return unexpected(here.state, 1, "an object");
    }
    return name_at(here.state, 2)
        .and_then([&](std::string_view name) -> result<const bound_member*> {
            const class_record& record = here.home.record_of(*self->handle);
            const bound_member* const found = member_named(record.members, name);
            return found != nullptr ? result<const bound_member*>{found}
                                    : no_such_member(record, name);
        });
}

inline void push_slot_function(lua_State* state, const bound_member& slot) {
    lua_pushlightuserdata(state, const_cast<bound_member*>(&slot));
    lua_pushcclosure(state, &call_slot, 1);
}

/// `object[key]`, for all but a field with a shortcut. `member` may be null.
KEEL_NOINLINE inline result<int> read_other_member(frame& here, const bound_member* member) {
    if (member == nullptr || here.self<object_entry>() == nullptr) {
        const result<const bound_member*> found = search_member(here);
        if (!found) {
            return found.error();
        }
        member = *found;
    }
    if (member->kind == member_kind::slot) {
        return one_result(protect(
            here.state, 0, 1, [member](lua_State* inner) { push_slot_function(inner, *member); }));
    }
    if (member->kind == member_kind::signal) {
        return one_result(push_signal(here, member->name));
    }
    // A field is always there, so a reference to it needs no check.
    push_remembered(here.state, 1, 2);
    if (const auto* const known = entry_at<part_entry>(here.state, -1);
        known != nullptr && known->member == member) {
        return 1;
    }
    return one_result(
        holder_at(here, 1).and_then([&](const holder& whole) { return read_at(here, whole, 2); }));
}

KEEL_ALWAYS_INLINE result<int> read_member(frame& here) {
    const auto* const member = static_cast<const bound_member*>(lua_touserdata(here.state, -1));
    const auto* const self = here.self<object_entry>();
    if (member != nullptr && self != nullptr && member->shortcut) [[likely]] {
        return push_field(here, *member, *self->handle);
    }
    return read_other_member(here, member);
}

inline int index_object(lua_State* state) {
    lua_pushvalue(state, 2);
    return lua_rawget(state, lua_upvalueindex(1)) == LUA_TFUNCTION ? 1
                                                                   : guarded<read_member>(state);
}

/// `whole[key] = given`, by the general way.
inline result<int> write_inside(frame& here) {
    lua_settop(here.state, 3);
    return no_result(holder_at(here, 1).and_then(
        [&](const holder& whole) { return write_at(here, whole, 2, 3); }));
}

KEEL_NOINLINE inline result<int> write_other_member(frame& here) {
    const result<const bound_member*> member = search_member(here);
    if (!member) {
        return member.error();
    }
    if ((*member)->kind != member_kind::field) {
        return failure(errc::not_writable,
                       {(*member)->name, " is not a field, so it cannot be assigned"});
    }
    return write_inside(here);
}

KEEL_ALWAYS_INLINE result<int> write_member(frame& here) {
    lua_State* const state = here.state;
    lua_pushvalue(state, 2);
    lua_rawget(state, lua_upvalueindex(1));
    const auto* const member = static_cast<const bound_member*>(lua_touserdata(state, -1));
    auto* const self = here.self<object_entry>();
    if (result<void> status; member != nullptr && self != nullptr && !self->is_const &&
                             set_field(state, 3, *member, here.lend(*self), status)) [[likely]] {
        return no_result(status);
    }
    lua_pop(state, 1);
    return write_other_member(here);
}

/// The field of a struct that the first two arguments name, if it has a shortcut. It also gives the
/// object that the shortcut starts at.
inline const bound_member* shortcut_in_part(frame& here, ref<any_object>& owner) {
    auto* const self = here.self<part_entry>();
    if (self == nullptr || self->member == nullptr || lua_type(here.state, 2) != LUA_TSTRING) {
        return nullptr;
    }
    owner = place_of(*self).owner();
    const bound_member* const field =
        owner && self->member != nullptr
            ? member_named(self->member->fields, text_at(here.state, 2))
            : nullptr;
    return field != nullptr && field->shortcut ? field : nullptr;
}

inline result<int> read_in_part(frame& here) {
    ref<any_object> owner;
    if (const bound_member* const field = shortcut_in_part(here, owner)) {
        return push_field(here, *field, *owner);
    }
    lua_settop(here.state, 2);
    return one_result(
        holder_at(here, 1).and_then([&](const holder& whole) { return read_at(here, whole, 2); }));
}

inline result<int> write_in_part(frame& here) {
    ref<any_object> owner;
    const bound_member* const field = shortcut_in_part(here, owner);
    if (result<void> status; field != nullptr && set_field(here.state, 3, *field, *owner, status)) {
        return no_result(status);
    }
    return write_inside(here);
}

inline result<int> length_of(frame& here) {
    const result<holder> whole = holder_at(here, 1);
    if (!whole) {
        return whole.error();
    }
    if (whole->has_fields()) {
        return failure(errc::wrong_type, {"a ", whole->place.type_name(), " has no length"});
    }
    lua_pushinteger(here.state, static_cast<lua_Integer>(whole->place.size()));
    return 1;
}

/// A const view equals its object, and two references to one place are equal.
inline result<int> are_equal(frame& here) {
    bool is_same = false;
    if (const auto* const left = here.self<object_entry>()) {
        const auto* const right = entry_at<object_entry>(here.state, 2);
        is_same = right != nullptr && left->handle.get() == right->handle.get();
    } else if (const result<holder> first = holder_at(here, 1)) {
        const result<holder> second = holder_at(here, 2);
        is_same = second && first->place == second->place;
    }
    lua_pushboolean(here.state, is_same ? 1 : 0);
    return 1;
}

inline result<int> print_part(frame& here) {
    const result<value> copy =
        holder_at(here, 1).and_then([](const holder& whole) { return whole.place.get(); });
    return one_result(push_text(here.state, copy ? copy->text() : copy.error().message()));
}

/// The `__index` of a table of methods, so that a misspelt one gets a hint.
inline result<int> no_such_method(frame& here) {
    lua_State* const state = here.state;
    const result<std::string_view> name = name_at(state, 2);
    if (!name || !lua_istable(state, 1)) {
        return name ? unexpected(state, 1, "a table") : name.error();
    }
    nearest_name nearest{*name};
    for (lua_pushnil(state); lua_next(state, 1) != 0; lua_pop(state, 1)) {
        if (lua_type(state, -2) == LUA_TSTRING) {
            nearest.offer(text_at(state, -2));
        }
    }
    return failure(errc::unknown_name, {"there is no function ", *name, nearest.hint()});
}

inline void set_function(lua_State* state, const char* name, lua_CFunction function) {
    lua_pushcfunction(state, function);
    lua_setfield(state, -2, name);
}

void new_function_table(lua_State* state) {
    lua_newtable(state);
    lua_createtable(state, 0, 1);
    set_function(state, "__index", &guarded<no_such_method>);
    lua_setmetatable(state, -2);
}

inline void add_members(lua_State* state, const class_record& record) {
    lua_createtable(state, 0, static_cast<int>(2 * record.members.size()));
    // Backwards, so that the first member of a name is the one that stays.
    for (std::size_t left = record.members.size(); left != 0; --left) {
        const bound_member& each = record.members[left - 1];
        lua_pushlstring(state, each.name.data(), each.name.size());
        if (each.kind == member_kind::slot) {
            push_slot_function(state, each);
        } else {
            lua_pushlightuserdata(state, const_cast<bound_member*>(&each));
        }
        lua_rawset(state, -3);
    }
    lua_pushvalue(state, -1);
    lua_pushcclosure(state, &index_object, 1);
    lua_setfield(state, -3, "__index");
    lua_pushcclosure(state, &guarded<write_member>, 1);
    lua_setfield(state, -2, "__newindex");
}

void fill_metatable(lua_State* state, entry_kind kind, const class_record* record) {
    const char* name = "keel.value";
    if (kind == entry_kind::object) {
        name = record->name.c_str();
        add_members(state, *record);
    } else if (kind == entry_kind::part) {
        set_function(state, "__index", &guarded<read_in_part>);
        set_function(state, "__newindex", &guarded<write_in_part>);
        set_function(state, "__len", &guarded<length_of>);
        set_function(state, "__tostring", &guarded<print_part>);
    } else if (kind == entry_kind::signal) {
        name = "keel.signal";
        new_function_table(state);
        add_signal_methods(state);
        lua_setfield(state, -2, "__index");
    } else if (kind == entry_kind::connection) {
        name = "keel.connection";
        new_function_table(state);
        add_connection_methods(state);
        lua_getfield(state, -1, "disconnect");
        lua_setfield(state, -3, "__close");
        lua_setfield(state, -2, "__index");
    }
    if (kind == entry_kind::object || kind == entry_kind::part) {
        set_function(state, "__pairs", &guarded<start_pairs>);
        set_function(state, "__eq", &guarded<are_equal>);
    }
    set_function(state, "__gc", &finalize_box);
    lua_pushstring(state, name);
    lua_setfield(state, -2, "__name");
    lua_pushboolean(state, 0);
    lua_setfield(state, -2, "__metatable");
}

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/to_lua.ipp

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::lua::detail {

/// Does the work of `push_value`.
class value_pusher {
public:
    explicit value_pusher(frame& here) noexcept : here_(here), state_(here.state) {}

    inline result<void> push(const value& given);

private:
    inline result<void> push_integer(const value& given);
    inline result<void> push_enumerator(const value& given);
    inline result<void> push_table(const value& given, const type_details& details);

    // These fill the table on top.
    inline result<void> add_elements(const compound& items, bool is_set);
    inline result<void> add_fields(const compound& items, const data_type& type);
    inline result<void> add_entries(const value& map, bool has_unique_keys);
    inline result<void> add(const value& key, const value& item);

    /// Calls `use` with the value as a T.
    template <class T, class Use>
    result<void> with(const value& given, Use use) {
        const result<value> made = convert_to(given, data_type_of<T>(), here_.home.access);
        return made.and_then([&](const value& exact) { return use(*exact.get_if<T>()); });
    }

    result<void> push_copy(const cursor& place) {
        return place.get().and_then([this](const value& copy) { return push(copy); });
    }

    [[nodiscard]] cursor look_into(const value& whole) const {
        return inspect(*here_.home.types, whole, here_.home.access);
    }

    frame& here_;
    lua_State* state_;
    int depth_ = 0;
};

result<void> value_pusher::push(const value& given) {
    using kind = cursor::kind;
    if (push_common_number(state_, given)) {
        return {};
    }
    const type_details details = details_of(given.type());
    switch (details.is_link ? kind::string : details.what) {
    case kind::boolean:
        return with<bool>(given, [this](bool flag) {
            lua_pushboolean(state_, flag ? 1 : 0);
            return result<void>{};
        });
    case kind::integer:
        return push_integer(given);
    case kind::real:
        return with<double>(given, [this](double number) {
            lua_pushnumber(state_, number);
            return result<void>{};
        });
    case kind::string:
        return with<std::string>(given,
                                 [this](std::string_view text) { return push_text(state_, text); });
    case kind::enumerator:
        return push_enumerator(given);
    case kind::ref:
    case kind::weak:
        return with<ref<const any_object>>(given, [&](const ref<const any_object>& target) {
            return push_object(here_, target.get(), details.is_const_target);
        });
    case kind::optional:
    case kind::variant: {
        const cursor holder = look_into(given);
        return holder.size() != 0 ? push_copy(holder[0]) : push({});
    }
    case kind::list:
    case kind::map:
    case kind::tuple:
    case kind::record:
        return push_table(given, details);
    default:
        break;
    }
    if (!given.has_value()) {
        lua_pushnil(state_);
        return {};
    }
    const use<opaque_entry> made{new opaque_entry};
    made->held = given;
    return here_.home.push_new(state_, *made);
}

result<void> value_pusher::push_integer(const value& given) {
    if (const result<lua_Integer> number = given.as<lua_Integer>()) {
        lua_pushinteger(state_, *number);
        return {};
    }
    // A float would lose digits, and an integer would be negative. The text converts back exactly.
    return with<std::string>(given,
                             [this](std::string_view text) { return push_text(state_, text); });
}

result<void> value_pusher::push_enumerator(const value& given) {
    return with<std::string>(given, [&](std::string_view text) {
        const bool has_name = text.find_first_not_of("-0123456789") != std::string_view::npos;
        return has_name ? push_text(state_, text) : push_integer(given);
    });
}

result<void> value_pusher::push_table(const value& given, const type_details& details) {
    if (depth_ == most_levels) {
        return too_deep();
    }
    const int named = details.what == cursor::kind::record ? 4 : 0;
    result<void> status = reserve_stack(state_);
    status = status ? protect(state_, 0, 1,
                              [named](lua_State* inner) { lua_createtable(inner, 0, named); })
                    : status;
    if (!status) {
        return status;
    }
    ++depth_;
    if (details.what == cursor::kind::map) {
        status = add_entries(given, details.has_unique_keys);
    } else {
        status = with<compound>(given, [&](const compound& items) {
            return details.what == cursor::kind::record
                       ? add_fields(items, details.saved_as)
                       : add_elements(items, details.has_unique_keys);
        });
    }
    --depth_;
    return status;
}

result<void> value_pusher::add_elements(const compound& items, bool is_set) {
    for (std::size_t index = 0; index < items.size(); ++index) {
        if (result<void> added = is_set ? add(items[index], true)
                                        : add(static_cast<lua_Integer>(index) + 1, items[index]);
            !added) {
            return added;
        }
    }
    return {};
}

result<void> value_pusher::add_fields(const compound& items, const data_type& type) {
    // The saved fields come first, and the compound has only those.
    const std::vector<member_info> fields = members_of(type);
    for (std::size_t index = 0; index < items.size(); ++index) {
        lua_pushvalue(state_, -1);
        const auto store = [name = fields[index].name](lua_State* inner) {
            lua_pushlstring(inner, name.data(), name.size());
            lua_insert(inner, 2);
            lua_rawset(inner, 1);
        };
        if (result<void> added =
                push(items[index]).and_then([&] { return protect(state_, 2, 0, store); });
            !added) {
            return added;
        }
    }
    return {};
}

result<void> value_pusher::add_entries(const value& map, bool has_unique_keys) {
    result<void> status;
    lua_Integer count = 0;
    const result<void> visited = look_into(map).for_each_element(
        0, ~std::size_t{0}, [&](const cursor& element, const value& key) {
            if (status) {
                status = element.get().and_then([&](const value& item) {
                    return has_unique_keys ? add(key, item) : add(++count, compound{key, item});
                });
            }
        });
    return visited ? status : visited;
}

result<void> value_pusher::add(const value& key, const value& item) {
    lua_pushvalue(state_, -1);
    result<void> status = push(key);
    status = status ? push(item) : status;
    if (status && lua_isnil(state_, -2)) {
        lua_pop(state_, 3); // The key is an empty handle, which no table can have.
        return {};
    }
    return status ? protect(state_, 3, 0, [](lua_State* inner) { lua_rawset(inner, 1); }) : status;
}

result<void> push_converted(frame& here, const value& given) {
    return value_pusher{here}.push(given);
}

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/objects.ipp

#include <vector>

namespace keel::inline KEEL_ABI::lua::detail {

/// Pushes the value that an object has now. If there is none, it pushes nothing and gives null.
/// `is_cached` is cleared if the value was found in its cell, and so awaits its finalizer.
inline box* find_value(frame& here, const any_object& target, bool is_const,
                       bool& is_cached) noexcept {
    lua_State* const state = here.state;
    stack_mark mark{state};
    push_kept(state, is_const ? kept::const_objects : kept::objects);
    lua_rawgetp(state, -1, &target);
    is_cached = entry_at<object_entry>(state, -1) != nullptr;
    if (!is_cached) {
        const auto sender = here.home.senders.find(&target);
        if (is_const || sender == here.home.senders.end() || !open_cell(state, *sender->second)) {
            return nullptr;
        }
        lua_pop(state, 1);
        if (sender->second->handle.expired()) { // Another object had this address.
            here.home.release(state, *box_at(state, -1));
            return nullptr;
        }
    }
    mark.keep_top();
    return box_at(state, -1);
}

result<void> push_object(frame& here, const any_object* target, bool is_const) {
    lua_State* const state = here.state;
    bool is_cached = false;
    const box* const known =
        target != nullptr ? find_value(here, *target, is_const, is_cached) : nullptr;
    if (is_cached) {
        return {};
    }
    if (known != nullptr) {
        entry_as<object_entry>(known->item)->is_revived = true;
        entry_as<object_entry>(known->item)->is_spared = false;
    } else if (weak<const any_object>{target}.expired()) {
        lua_pushnil(state);
        return {};
    } else {
        const use<object_entry> made{new object_entry{const_cast<any_object&>(*target), is_const}};
        if (result<void> pushed =
                here.home.push_new(state, *made, 0, &here.home.record_of(*target));
            !pushed) {
            return pushed;
        }
    }
    return cache_value(state, *target, is_const);
}

result<void> cache_value(lua_State* state, const any_object& target, bool is_const) {
    return protect(state, 1, 1, [&](lua_State* inner) {
        push_kept(inner, is_const ? kept::const_objects : kept::objects);
        // A finalizer may have pushed the same object meanwhile, and then its value is the one.
        lua_rawgetp(inner, 2, &target);
        if (entry_at<object_entry>(inner, 3) == nullptr) {
            lua_pushvalue(inner, 1);
            lua_rawsetp(inner, 2, &target);
            lua_settop(inner, 1);
        }
    });
}

object_entry* reachable_entry(lua_State* state, const any_object& target) noexcept {
    const stack_mark mark{state};
    push_kept(state, kept::objects);
    lua_rawgetp(state, -1, &target);
    return entry_at<object_entry>(state, -1);
}

void release_value(frame& here, box& ending) noexcept {
    lua_State* const state = here.state;
    std::vector<const any_object*> waiting;
    const auto release = [&](box& each) {
        if (const auto* const owner = entry_as<object_entry>(each.item)) {
            waiting.insert(waiting.end(), owner->owned.begin(), owner->owned.end());
        }
        here.home.release(state, each);
    };
    release(ending);
    while (!waiting.empty()) {
        const auto found = here.home.senders.find(waiting.back());
        waiting.pop_back();
        const stack_mark mark{state};
        if (found == here.home.senders.end() || !open_cell(state, *found->second)) {
            continue;
        }
        if (found->second->is_spared && found->second->handle.use_count() == 1) {
            release(*box_at(state, -2));
        } else {
            pin(state, *found->second);
        }
    }
}

void release_object(frame& here, const any_object& target) noexcept {
    const ref<const any_object> alive{&target};
    for (const bool is_const : {false, true}) {
        const stack_mark mark{here.state};
        if (bool is_cached = false;
            box* const found = find_value(here, target, is_const, is_cached)) {
            release_value(here, *found);
        }
    }
}

void release_unregistered_objects(frame& here) {
    // A finalizer may keep its value, which can then be found again.
    lua_gc(here.state, LUA_GCCOLLECT);
    for (const ref<any_object>& each : here.home.objects()) {
        if (here.home.types->find(type_of(*each)) == nullptr) {
            release_object(here, *each);
        }
    }
    // Values that await their finalizers can no longer be found, but still own their objects.
    lua_gc(here.state, LUA_GCCOLLECT);
}

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/places.ipp

#include <string>
#include <utility>

namespace keel::inline KEEL_ABI::lua::detail {

cursor take_step(const cursor& whole, const step& next) {
    if (next.what == step::by::name) {
        return whole[*next.key.get_if<std::string>()];
    }
    return next.what == step::by::key ? whole.at_key(next.key) : whole[next.index];
}

bool unwrap(cursor& place) {
    for (cursor::kind what = place.what();
         what == cursor::kind::optional || what == cursor::kind::variant; what = place.what()) {
        if (place.size() == 0) {
            return false;
        }
        place = place[0];
    }
    return true;
}

std::size_t index_of(const part_entry& part) noexcept {
    const std::size_t known = part.from_parent.index;
    return part.is_shifted ? known : part.place.index().value_or(known);
}

const cursor& place_of(part_entry& part) {
    if (const use<part_entry> parent = part.parent) {
        const cursor& around = place_of(*parent);
        if (part.is_shifted || parent->version != part.parent_version) {
            part.from_parent.index = index_of(part);
            part.is_shifted = false;
            part.parent_version = parent->version;
            ++part.version;
            cursor inside = take_step(around, part.from_parent);
            unwrap(inside);
            part.place = std::move(inside);
            part.old_root = parent->old_root;
            part.member = nullptr;
        }
    }
    return part.place;
}

void keep_old_value(const binding& home, part_entry& part, value old) {
    if (part.old_root != nullptr) {
        return;
    }
    part.old_value = std::move(old);
    cursor inside = inspect(*home.types, std::as_const(part.old_value), home.access);
    unwrap(inside);
    part.place = std::move(inside);
    part.old_root = &part;
    ++part.version;
    part.member = nullptr;
    part.parent = {};
}

result<void> holder::check_current() const {
    if (old_root != nullptr) {
        return failure(errc::not_writable,
                       {"this ", place.type_name(),
                        " has been replaced or removed since it was read; read it again"});
    }
    return {};
}

inline std::string text_of(const step& next) {
    if (next.what == step::by::name) {
        return "." + *next.key.get_if<std::string>();
    }
    if (next.what == step::by::key) {
        return "[" + next.key.text() + "]";
    }
    return next.index != step::nowhere ? "[" + std::to_string(next.index + 1) + "]" : "";
}

/// The path of a place, which is that of `part` or else of an object.
KEEL_COLD inline std::string path_of(const cursor& place, const part_entry* part) {
    std::string path;
    for (; part != nullptr; part = part->parent.get()) {
        path.insert(0, text_of(part->from_parent));
    }
    const ref<any_object> owner = place.owner();
    if (!owner) {
        return path.substr(path.starts_with('.') ? 1 : 0);
    }
    const class_info* const info = place.types()->find(type_of(*owner));
    return std::string{info != nullptr ? info->name() : type_of(*owner).name()} + path;
}

result<value> copy_of_part(part_entry& part) {
    const cursor place = place_of(part);
    result<value> copy = place.get();
    if (!copy) {
        // The error's own path will be that of the place which the copy was meant for.
        copy = failure(copy.error().code(), {path_of(place, &part), ": ", copy.error().reason()});
    }
    return copy;
}

error holder::located(error problem, const step* next) const {
    problem.set_path(path_of(place, part.get()) + (next != nullptr ? text_of(*next) : ""));
    return problem;
}

result<holder> holder_at(frame& here, int index) {
    holder found;
    found.index = lua_absindex(here.state, index);
    const binding& home = here.home;
    if (auto* const whole = entry_at<object_entry>(here.state, index)) {
        any_object& target = here.lend(*whole);
        found.place = whole->is_const ? inspect(*home.types, std::as_const(target), home.access)
                                      : inspect(*home.types, target, home.access);
        found.details.what = cursor::kind::object;
        found.members = whole->is_const ? nullptr : &here.home.record_of(target).members;
        return found;
    }
    found.part = use{entry_at<part_entry>(here.state, index)};
    if (!found.part) {
        return unexpected(here.state, index, "an object, or a struct or a container of one");
    }
    found.place = place_of(*found.part);
    found.old_root = found.part->old_root;
    found.version = found.part->version;
    found.details = details_of(found.place.type());
    found.members = found.part->member != nullptr ? &found.part->member->fields : nullptr;
    if (found.details.what != found.part->what) {
        const result<void> status = found.place.status();
        return found.located(
            status ? failure(errc::bad_path, {"this holds another type now; read it again"})
                   : status.error());
    }
    return found;
}

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/calls.ipp

#include <cstddef>
#include <new>
#include <span>
#include <string>
#include <utility>

namespace keel::inline KEEL_ABI::lua::detail {

/// A few arguments, with no allocation and no work for the unused places.
class short_arguments {
public:
    static constexpr std::size_t capacity = 8;

    short_arguments() noexcept {} // NOLINT(modernize-use-equals-default): the union would delete it
    short_arguments(const short_arguments&) = delete;
    short_arguments& operator=(const short_arguments&) = delete;

    ~short_arguments() {
        while (size_ != 0) {
            items_[--size_].~value();
        }
    }

    template <class T>
    void add(T given) {
        ::new (&items_[size_]) value{given};
        ++size_;
    }

    [[nodiscard]] std::span<const value> all() const noexcept { return {items_, size_}; }

private:
    union {
        value items_[capacity];
    };
    std::size_t size_ = 0;
};

KEEL_ALWAYS_INLINE result<int> call_and_push(frame& here, object_entry& target,
                                             std::string_view name,
                                             std::span<const value> arguments) {
    const result<value> returned = call_with(*here.home.types, here.lend(target), name, arguments);
    if (!returned) [[unlikely]] {
        return returned.error();
    }
    return returned->has_value() ? one_result(push_value(here, *returned)) : 0;
}

/// The arguments from `first` on, for any types.
inline result<compound> convert_arguments(frame& here, const bound_member& port, int first) {
    const int top = lua_gettop(here.state);
    const auto given = static_cast<std::size_t>(top >= first ? top - first + 1 : 0);
    std::size_t count = port.parameters.size();
    // As in Lua, the last arguments may be left out if they may be nil.
    while (count > given && details_of(port.parameters[count - 1]).what == cursor::kind::optional) {
        --count;
    }
    compound arguments;
    for (std::size_t index = 0; index < given; ++index) {
        const int place = first + static_cast<int>(index);
        // With another number of them, `call_with` regroups them or refuses.
        result<value> made = count == given ? exact_value_at(here, place, port.parameters[index])
                                            : value_at(here, place, {});
        if (!made) {
            return failure(made.error().code(),
                           {"argument ", std::to_string(index + 1), ": ", made.error().message()});
        }
        arguments.push_back(std::move(*made));
    }
    arguments.resize(count == given ? port.parameters.size() : given);
    return arguments;
}

result<int> call_by_name(frame& here, object_entry& target, std::string_view name, int first) {
    const class_record& record = here.home.record_of(*target.handle);
    const bound_member* port = nullptr;
    for (const bound_member& each : record.members) {
        port =
            port == nullptr && each.kind != member_kind::field && each.name == name ? &each : port;
    }
    if (port == nullptr) {
        return member_named(record.members, name) == nullptr
                   ? no_such_member(record, name)
                   : failure(errc::wrong_type, {record.name, ".", name, " is a field, not a slot"});
    }
    const result<compound> arguments =
        target.is_const && !port->is_const
            ? failure(errc::not_writable, {"this object was reached as const"})
            : convert_arguments(here, *port, first);
    if (!arguments) {
        error problem = arguments.error();
        problem.set_path(record.name + "." + port->name);
        return problem;
    }
    return call_and_push(here, target, name, *arguments);
}

KEEL_COLD KEEL_NOINLINE inline error lacks_object(lua_State* state, std::string_view slot) {
    return failure(errc::wrong_type, {slot, " needs an object, and got ", describe_at(state, 1),
                                      "; call it as object:", slot, "(...)"});
}

KEEL_ALWAYS_INLINE result<int> call_bound_slot(frame& here) {
    lua_State* const state = here.state;
    const auto& slot =
        *static_cast<const bound_member*>(lua_touserdata(state, lua_upvalueindex(1)));
    auto* const target = here.self<object_entry>();
    if (target == nullptr) [[unlikely]] {
        return lacks_object(state, slot.name);
    }
    const std::size_t count = slot.scalars.size();
    if (!target->is_const && count <= short_arguments::capacity &&
        static_cast<std::size_t>(lua_gettop(state)) == count + 1) [[likely]] {
        short_arguments arguments;
        int index = 2;
        for (const scalar type : slot.scalars) {
            if (!with_scalar(state, index++, type, [&](auto given) { arguments.add(given); })) {
                return call_by_name(here, *target, slot.name, 2);
            }
        }
        return call_and_push(here, *target, slot.name, arguments.all());
    }
    return call_by_name(here, *target, slot.name, 2);
}

int call_slot(lua_State* state) {
    return guarded<call_bound_slot>(state);
}

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/editing.ipp

#include <string>
#include <utility>

namespace keel::inline KEEL_ABI::lua::detail {

replacement::replacement(frame& here, const holder& whole, int key, const cursor& place)
    : here_(here) {
    push_remembered(here.state, whole.index, key);
    reference_ = use{entry_at<part_entry>(here.state, -1)};
    lua_pop(here.state, 1);
    if (place.what() >= cursor::kind::ref && (reference_ || place.can_own())) {
        old_ = place.get().value_or(value{});
    }
}

result<void> replacement::finish(const result<void>& edited) {
    if (!edited || !reference_ || !old_.has_value()) {
        return edited;
    }
    keep_old_value(here_.home, *reference_, std::move(old_));
    reference_->size_guess = reference_->place.size() * sizeof(value);
    note_memory(here_.state, reference_->size_guess);
    return edited;
}

/// Whether a script reads a value of this kind as the same sort of Lua value as that at `index`.
inline bool is_read_as(cursor::kind what, lua_State* state, int index) noexcept {
    using kind = cursor::kind;
    switch (lua_type(state, index)) {
    case LUA_TNUMBER:
        return what == (lua_isinteger(state, index) != 0 ? kind::integer : kind::real);
    case LUA_TSTRING:
        return what == kind::string || what == kind::enumerator;
    default:
        return lua_istable(state, index) && what >= kind::list;
    }
}

/// The value at `given`, for a place. A variant keeps its alternative if it can, because Lua has
/// fewer types: `shape = shape + 1` must not turn a `u8` into an `int`.
inline result<value> value_for(frame& here, const cursor& place, int given) {
    const data_type type = place.type();
    if (!type) {
        return place.get(); // which says why it leads nowhere
    }
    if (details_of(type).what == cursor::kind::variant) {
        const cursor present = place[0];
        const cursor::kind what = present.is_link() ? cursor::kind::string : present.what();
        if (is_read_as(what, here.state, given)) {
            if (result<value> same = exact_value_at(here, given, present.type())) {
                return same;
            }
        }
    }
    return value_at(here, given, type);
}

/// Sets a place that is there.
inline result<void> assign(frame& here, const holder& whole, int key, const cursor& place,
                           int given) {
    const result<value> made = value_for(here, place, given);
    if (!made) {
        return made.error();
    }
    // A reference that is assigned to its own place goes on referring to that.
    push_remembered(here.state, whole.index, key);
    const bool is_same = lua_rawequal(here.state, -1, given) != 0;
    lua_pop(here.state, 1);
    // That is how a swap or `table.sort` moves an element, so nothing of it may stay behind.
    const bool moves_element =
        !whole.has_fields() && entry_at<part_entry>(here.state, given) != nullptr;
    replacement change{here, whole, is_same ? 0 : key, place};
    return change.finish(place.set(*made, {.replaces_whole = moves_element}));
}

inline result<void> write_entry(frame& here, const holder& whole, const step& next, int key,
                                int given) {
    lua_State* const state = here.state;
    if (whole.is_set() && !lua_isnil(state, given) && !lua_isboolean(state, given)) {
        return unexpected(state, given, "true or nil for a set");
    }
    const cursor place = whole.place.at_key(next.key);
    if (whole.is_set() ? lua_toboolean(state, given) == 0 : lua_isnil(state, given)) {
        if (!place) {
            return {};
        }
        replacement change{here, whole, key, place};
        return change.finish(whole.place.erase_key(next.key));
    }
    if (whole.is_set()) {
        return place ? result<void>{} : without_cursor(whole.place.insert_key(next.key));
    }
    if (place) {
        return assign(here, whole, key, place, given);
    }
    const result<value> made = value_at(here, given, whole.details.saved_as.parts()[1]);
    return made ? without_cursor(whole.place.insert_key(next.key, *made)) : made.error();
}

/// Follows Lua's idioms for the end of a list, so that `table.insert` and `table.remove` work.
inline result<void> write_element(frame& here, const holder& whole, std::size_t index, int key,
                                  int given) {
    const cursor& list = whole.place;
    const std::size_t size = list.size();
    const bool is_nil = lua_isnil(here.state, given);
    const bool is_fixed = whole.details.length.has_value();
    if (is_nil && !is_fixed && size != 0 && index == size - 1) {
        replacement change{here, whole, key, list[index]};
        return change.finish(list.erase(index));
    }
    if (index < size) {
        return assign(here, whole, key, list[index], given);
    }
    if (is_nil) {
        // Nothing is there already, unless `table.insert` is moving a last element that is nil.
        const stack_mark mark{here.state};
        const bool moves_nil = index == size && size != 0 &&
                               push_inside(here, whole, {.index = size - 1}, 0) &&
                               lua_isnil(here.state, -1);
        return moves_nil && !is_fixed ? without_cursor(list.append(value{})) : result<void>{};
    }
    if (index > size || is_fixed) {
        return outside_of(is_fixed ? size : size + 1);
    }
    const result<value> made = value_at(here, given, whole.details.saved_as.parts()[0]);
    return made ? without_cursor(list.append(*made)) : made.error();
}

result<void> write_at(frame& here, const holder& whole, int key, int given) {
    const result<step> next =
        whole.check_current().and_then([&] { return step_for(here, whole, key); });
    if (!next) {
        return next.error();
    }
    result<void> status;
    if (whole.has_fields()) {
        status = assign(here, whole, key, take_step(whole.place, *next), given);
    } else {
        status = whole.details.has_keys ? write_entry(here, whole, *next, key, given)
                                        : write_element(here, whole, next->index, key, given);
    }
    return status ? status : whole.located(status.error(), &*next);
}

error outside_of(std::size_t last) {
    return failure(errc::bad_path, {"the index must be from 1 to ", std::to_string(last)});
}

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/indexing.ipp

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::lua::detail {

/// Whether a key means the same place for as long as it is remembered. A table may change.
inline bool is_lasting_key(lua_State* state, int key) noexcept {
    return key != 0 && !lua_isnoneornil(state, key) && !lua_istable(state, key) &&
           entry_at<part_entry>(state, key) == nullptr;
}

void push_remembered(lua_State* state, int owner, int key) noexcept {
    if (lua_getiuservalue(state, owner, box::parts) == LUA_TTABLE && key != 0) {
        lua_pushvalue(state, key);
        lua_rawget(state, -2);
    } else {
        lua_pushnil(state);
    }
    lua_remove(state, -2);
    // A setter may have moved the element, and its reference with it.
    if (const auto* const part = entry_at<part_entry>(state, -1);
        part != nullptr && part->parent && part->from_parent.what == step::by::index &&
        static_cast<lua_Unsigned>(lua_tointeger(state, key)) - 1 != index_of(*part)) {
        lua_pop(state, 1);
        lua_pushnil(state);
    }
}

result<void> shift_references(lua_State* state, int list, std::size_t index, bool is_inserted) {
    const stack_mark mark{state};
    if (lua_getiuservalue(state, list, box::parts) != LUA_TTABLE) {
        return {};
    }
    bool has_moved = false;
    for (lua_pushnil(state); lua_next(state, -2) != 0; lua_pop(state, 1)) {
        auto* const part = entry_at<part_entry>(state, -1);
        const std::size_t old = part != nullptr && part->parent ? index_of(*part) : step::nowhere;
        if (old != step::nowhere && old >= index) {
            part->from_parent.index = is_inserted    ? old + 1
                                      : old != index ? old - 1
                                                     : step::nowhere;
            part->is_shifted = has_moved = true;
        }
    }
    if (!has_moved) {
        return {};
    }
    lua_pushvalue(state, list);
    return protect(state, 2, 0, [](lua_State* inner) {
        new_weak_table(inner, "v");
        for (lua_pushnil(inner); lua_next(inner, 1) != 0; lua_pop(inner, 1)) {
            const auto* const part = entry_at<part_entry>(inner, -1);
            if (part != nullptr && part->parent && index_of(*part) != step::nowhere) {
                lua_pushvalue(inner, -1);
                lua_rawseti(inner, 3, static_cast<lua_Integer>(index_of(*part)) + 1);
            }
        }
        lua_setiuservalue(inner, 2, box::parts);
    });
}

result<void> remember(lua_State* state, int owner, int key) {
    if (!is_lasting_key(state, key)) {
        return {};
    }
    lua_pushvalue(state, owner);
    lua_pushvalue(state, key);
    lua_pushvalue(state, -3);
    return protect(state, 3, 0, [](lua_State* inner) {
        if (lua_getiuservalue(inner, 1, box::parts) != LUA_TTABLE) {
            lua_pop(inner, 1);
            new_weak_table(inner, "v");
            lua_pushvalue(inner, -1);
            lua_setiuservalue(inner, 1, box::parts);
        }
        lua_replace(inner, 1);
        lua_rawset(inner, 1);
    });
}

result<step> step_for(frame& here, const holder& whole, int key) {
    if (whole.has_fields()) {
        return name_at(here.state, key).transform([](std::string_view name) {
            return step{.what = step::by::name, .key = name};
        });
    }
    if (whole.details.has_keys) {
        const result<value> exact = exact_value_at(here, key, whole.details.saved_as.parts()[0]);
        if (!exact) {
            return whole.located(exact.error());
        }
        if (lua_type(here.state, key) == LUA_TNUMBER && lua_rawequal(here.state, key, key) == 0) {
            return whole.located(failure(errc::bad_value, {"a key cannot be NaN"}));
        }
        return step{.what = step::by::key, .key = *exact};
    }
    int is_whole = 0;
    const lua_Integer number = lua_tointegerx(here.state, key, &is_whole);
    if (is_whole == 0 || lua_type(here.state, key) != LUA_TNUMBER) {
        return whole.located(unexpected(here.state, key, "an integer as the index"));
    }
    const auto index = static_cast<lua_Unsigned>(number) - 1;
    return step{.index = number >= 1 && index < step::nowhere ? static_cast<std::size_t>(index)
                                                              : step::nowhere};
}

inline bool is_part(cursor::kind what) noexcept {
    return what == cursor::kind::list || what == cursor::kind::map || what == cursor::kind::tuple ||
           what == cursor::kind::record;
}

/// Pushes the reference that is remembered under `key`, if that still leads to the same.
inline bool push_known_part(lua_State* state, const holder& whole, int key) {
    stack_mark mark{state};
    push_remembered(state, whole.index, key);
    const use<part_entry> known{entry_at<part_entry>(state, -1)};
    if (!known || known->old_root == known.get() ||
        cursor{place_of(*known)}.what() != known->what) {
        return false;
    }
    mark.keep_top();
    return true;
}

/// Pushes a new reference to `inside`, whose kind is `what`.
inline result<void> push_new_part(frame& here, const holder& whole, const step& next, cursor inside,
                                  cursor::kind what, const bound_member* member) {
    const use<part_entry> made{new part_entry};
    made->depth = whole.part ? whole.part->depth + 1 : 1;
    if (made->depth > most_levels) {
        return too_deep();
    }
    made->what = what;
    made->size_guess = what == cursor::kind::record ? 0 : inside.size() * sizeof(value);
    made->place = std::move(inside);
    made->member = member;
    made->parent = whole.part;
    made->from_parent = next;
    made->old_root = whole.old_root;
    made->parent_version = whole.version;
    return here.home.push_new(here.state, *made, whole.index);
}

/// Whether a container has what the step names.
inline bool contains(const holder& whole, const step& next) {
    return next.what == step::by::key ? static_cast<bool>(whole.place.at_key(next.key))
                                      : next.index < whole.place.size();
}

result<void> push_inside(frame& here, const holder& whole, const step& next, int key) {
    using kind = cursor::kind;
    if (push_known_part(here.state, whole, key)) {
        return {};
    }
    cursor inside = take_step(whole.place, next);
    kind what = inside.what();
    const bool is_wrapped = what == kind::optional || what == kind::variant;
    if (is_wrapped ? !unwrap(inside)
                   : what == kind::none && !whole.has_fields() && !contains(whole, next)) {
        lua_pushnil(here.state);
        return {};
    }
    what = is_wrapped ? inside.what() : what;
    if (!is_part(what) || (what == kind::record && inside.is_link())) {
        const result<value> copy = inside.get();
        return copy ? push_value(here, *copy) : whole.located(copy.error(), &next);
    }
    const bound_member* const member =
        !is_wrapped && whole.has_fields() && whole.members != nullptr
            ? member_named(*whole.members, *next.key.get_if<std::string>())
            : nullptr;
    const result<void> pushed = push_new_part(here, whole, next, std::move(inside), what, member);
    return pushed ? remember(here.state, whole.index, key) : pushed;
}

result<void> read_at(frame& here, const holder& whole, int key) {
    const bool is_nil_key = whole.details.has_keys && lua_isnil(here.state, key);
    const result<step> next = is_nil_key ? step{} : step_for(here, whole, key);
    if (!next) {
        return next.error();
    }
    if (!is_nil_key && !whole.is_set()) {
        return push_inside(here, whole, *next, key);
    }
    return push_value(here, !is_nil_key && contains(whole, *next) ? value{true} : value{});
}

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/collection.ipp

#include <utility>

namespace keel::inline KEEL_ABI::lua::detail {

/// Asks Lua to call the finalizer of the value at index 1 again, when it is next unreachable.
inline bool finalize_later(lua_State* state) noexcept {
    return lua_getmetatable(state, 1) != 0 && lua_setmetatable(state, 1) != 0;
}

int finalize_box(lua_State* state) noexcept {
    box* const ending = box_at(state, 1);
    if (ending == nullptr || !ending->has_entry()) {
        return 0;
    }
    frame here{state, *ending->root->home};
    auto* const sender = entry_as<object_entry>(ending->item);
    // C++ may have locked a weak handle since the value was unpinned, or its owner's turn has not
    // come yet.
    if (sender != nullptr && sender->has_cell &&
        (sender->is_revived || (sender->keeps_callbacks() && sender->handle.use_count() > 1)) &&
        finalize_later(state)) {
        sender->is_spared = !std::exchange(sender->is_revived, false);
        pin(state, *sender);
    } else if (here.home.defers_release && ending->get() != nullptr &&
               !std::exchange(ending->item->was_deferred, true) && finalize_later(state)) {
        if (sender != nullptr) {
            lua_settop(state, 1);
            static_cast<void>(cache_value(state, *sender->handle, sender->is_const));
        }
    } else {
        release_value(here, *ending);
    }
    return 0;
}

inline int review_senders(lua_State* state) noexcept;

/// Makes a table that nothing refers to, so that the next collection calls its finalizer. The weak
/// table of objects shows whether there is one already.
inline void make_review_request(lua_State* state) {
    push_kept(state, kept::objects);
    if (lua_rawgeti(state, 1, 1) == LUA_TNIL) {
        lua_newtable(state);
        lua_createtable(state, 0, 1);
        lua_pushcfunction(state, &review_senders);
        lua_setfield(state, -2, "__gc");
        lua_setmetatable(state, -2);
        lua_rawseti(state, 1, 1);
    }
}

/// Reviews each cell. True if any sender is then pinned.
inline bool review_cells(frame& here) {
    lua_State* const state = here.state;
    bool has_pinned = false;
    for (const auto& [target, sender] : here.home.senders) {
        if (awaits_finalizer(state, *sender)) {
            continue;
        }
        if (const stack_mark mark{state}; std::exchange(sender->is_spared, false) &&
                                          !sender->handle.expired() && open_cell(state, *sender)) {
            lua_pop(state, 1);
            static_cast<void>(cache_value(state, *target, false));
        }
        review_cell(state, *sender);
        has_pinned = has_pinned || (!sender->callbacks.empty() && !sender->is_unpinned);
    }
    return has_pinned;
}

int review_senders(lua_State* state) noexcept {
    binding* const home = binding_of(state);
    if (home == nullptr) {
        return 0;
    }
    home->defers_release = false;
    if (!home->senders.empty()) {
        // After an error, senders only stay pinned until the next review.
        run_guarded(state, [](frame& here) {
            // Lua finalizes the newest first, so this runs before all that the last review saw.
            here.home.defers_release = has_taken_sender(here);
            return no_result(review_cells(here) ? unpin_owned_senders(here) : result<void>{});
        });
        // If this fails, the next connection makes another request.
        try_step(state, 0, 0, &make_review_request);
    }
    return 0;
}

result<void> request_review(lua_State* state) {
    return protect(state, 0, 0, &make_review_request);
}

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/iteration.ipp

#include <cstddef>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::lua::detail {

/// Pushes the key that a step stands for.
inline result<void> push_key(frame& here, const holder& whole, const step& next) {
    if (next.what != step::by::index) {
        return push_value(here, next.key);
    }
    if (whole.details.what == cursor::kind::map) {
        return whole.place.key_at(next.index).get().and_then([&](const value& key) {
            return push_value(here, key);
        });
    }
    lua_pushinteger(here.state, static_cast<lua_Integer>(next.index) + 1);
    return {};
}

/// Whether a loop goes by its list of keys. Only an index tells a multimap's entries apart.
inline bool goes_by_keys(const holder& whole) noexcept {
    return whole.details.has_unique_keys || whole.is_set();
}

/// Gives the next key and value of the iterator that is the first argument.
inline result<int> next_pair(frame& here) {
    lua_State* const state = here.state;
    auto* const loop = here.self<iterator_entry>();
    if (loop == nullptr) {
        return unexpected(state, 1, "the state of a pairs loop");
    }
    lua_settop(state, 1);
    lua_getiuservalue(state, 1, box::owner);
    const result<holder> whole = holder_at(here, 2);
    if (!whole) {
        return whole.error();
    }
    const bool has_keys = goes_by_keys(*whole);
    while (loop->next < (has_keys ? loop->keys.size() : whole->place.size())) {
        step next{.index = loop->next++};
        if (has_keys) {
            next = {.what = step::by::key, .key = loop->keys[next.index]};
        } else if (whole->has_fields()) {
            next = {.what = step::by::name, .key = whole->place.name_at(next.index)};
        }
        if (has_keys && !whole->place.at_key(next.key)) {
            continue;
        }
        lua_settop(state, 2);
        if (const result<void> pushed = push_key(here, *whole, next); !pushed) {
            return pushed.error();
        }
        if (lua_isnil(state, 3)) {
            continue; // The key is an empty handle, which would end the loop.
        }
        const bool is_multimap = whole->details.has_keys && !has_keys;
        const result<void> pushed = whole->is_set()
                                        ? push_value(here, true)
                                        : push_inside(here, *whole, next, is_multimap ? 0 : 3);
        return pushed ? result<int>{2} : pushed.error();
    }
    return 0;
}

result<int> start_pairs(frame& here) {
    const result<holder> whole = holder_at(here, 1);
    const result<void> status = whole ? whole->place.status() : whole.error();
    if (!status) {
        return status.error();
    }
    const use<iterator_entry> loop{new iterator_entry};
    if (goes_by_keys(*whole)) {
        result<compound> keys = whole->place.keys();
        if (!keys) {
            return keys.error();
        }
        loop->keys = std::move(*keys);
        note_memory(here.state, loop->keys.size() * sizeof(value));
    }
    lua_pushcfunction(here.state, &guarded<next_pair>);
    const result<void> pushed = here.home.push_new(here.state, *loop, 1);
    return pushed ? result<int>{2} : pushed.error();
}

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/signals.ipp

#include <array>
#include <span>
#include <string>
#include <utility>

namespace keel::inline KEEL_ABI::lua::detail {

/// Counts one level of `binding::callback_depth`.
class callback_level {
public:
    explicit callback_level(binding& home) noexcept : home_(&home) { ++home_->callback_depth; }
    callback_level(const callback_level&) = delete;
    callback_level& operator=(const callback_level&) = delete;

    ~callback_level() {
        if (--home_->callback_depth == 0) {
            home_->has_overflowed = false;
        }
    }

private:
    use<binding> home_;
};

/// The slot that calls a Lua function. Its sender's entry disconnects it, so both pointers are good
/// whenever a call starts.
struct script_slot {
    binding* home;
    const object_entry* sender;
    lua_Integer number;
    /// Any object that the function gets first.
    weak<any_object> receiver;
    bool has_receiver;
    /// `Door.opened`, for errors.
    std::string place;

    void operator()(std::span<const value> arguments) const {
        if (home->has_overflowed) {
            return; // That has been reported, and a loop that branches would go on for ages.
        }
        const callback_level level{*home};
        if (const result<void> called = call(arguments); !called && home->root != nullptr) {
            error problem = called.error();
            problem.set_path(place);
            binding::report(&home->settings, problem);
        }
    }

    [[nodiscard]] result<void> call(std::span<const value> arguments) const {
        const result<lua_State*> thread = thread_for_calls(*home);
        if (!thread) {
            return thread.error();
        }
        const deferred_close closer{*home};
        frame here{*thread, *home};
        const stack_mark mark{here.state};
        if (!open_cell(here.state, *sender) || lua_rawgeti(here.state, -1, number) == LUA_TNIL) {
            return {};
        }
        if (!has_receiver) {
            return call_top(here, arguments);
        }
        compound all(arguments.begin(), arguments.end());
        all.emplace(all.begin(), receiver.lock());
        return call_top(here, all);
    }
};

/// Pushes the object of the signal that is the first argument, and gives its entry.
inline result<use<object_entry>> push_sender(frame& here) {
    if (here.self<signal_entry>() == nullptr) {
        return unexpected(here.state, 1, "a signal before the colon");
    }
    lua_getiuservalue(here.state, 1, box::owner);
    use<object_entry> sender{entry_at<object_entry>(here.state, -1)};
    if (!sender || sender->is_const) {
        return unexpected(here.state, -1, "the signal of an object that is not const");
    }
    return sender;
}

/// Whether the function at `index` can see more than `count` arguments.
inline bool takes_more_than(lua_State* state, int index, int count) noexcept {
    lua_Debug details{};
    lua_pushvalue(state, index);
    lua_getinfo(state, ">u", &details);
    return details.isvararg != 0 || details.nparams > count;
}

/// Connects the slot, for as long as any `receiver` lives.
inline result<connection> connect_slot(const binding& home, any_object& sender,
                                       std::string_view name, const script_slot& slot,
                                       bool takes_arguments) {
    const auto connect_as = [&](const auto& callable) {
        const ref<any_object> receiver = slot.receiver.lock();
        return receiver ? connect(*home.types, sender, name, receiver, callable)
                        : connect(*home.types, sender, name, callable);
    };
    return takes_arguments ? connect_as(slot) : connect_as([slot] { slot({}); });
}

/// `signal:connect(function)` and `signal:connect(receiver, function)`.
inline result<int> connect_signal(frame& here) {
    lua_State* const state = here.state;
    binding& home = here.home;
    lua_settop(state, 3);
    const result<use<object_entry>> sender = push_sender(here);
    if (!sender) {
        return sender.error();
    }
    const use<object_entry> receiver{entry_at<object_entry>(state, 2)};
    const int function = receiver ? 3 : 2;
    if (receiver && receiver->is_const) {
        return unexpected(state, 2, "a receiver that is not const");
    }
    if (lua_type(state, function) != LUA_TFUNCTION) {
        return unexpected(state, function, "a function to connect");
    }
    any_object& target = *(*sender)->handle;
    const std::string& name = here.self<signal_entry>()->name;
    const script_slot slot{&home,
                           sender->get(),
                           ++home.callbacks_made,
                           receiver ? receiver->handle.get() : nullptr,
                           static_cast<bool>(receiver),
                           home.record_of(target).name + "." + name};
    // All that can fail in Lua comes first, so that an error leaves nothing connected.
    const use<connection_entry> made{new connection_entry};
    result<void> status = home.push_new(state, *made);
    status = status ? request_review(state) : status;
    status = status ? store_callback(state, **sender, 4, function, slot.number) : status;
    if (status && entry_at<object_entry>(state, 4) == nullptr) {
        remove_cell(state, **sender);
        status = unexpected(state, 4, "a sender");
    }
    if (!status) {
        return status.error();
    }
    home.senders[&target] = sender->get();
    // If no connection follows, this lets the next review drop the function.
    callback& added = (*sender)->callbacks.emplace_back(callback{{}, slot.number});
    const result<connection> link =
        connect_slot(home, target, name, slot, takes_more_than(state, function, receiver ? 1 : 0));
    if (!link) {
        return link.error();
    }
    added.link = *link;
    made->link = *link;
    pin(state, **sender);
    return 1;
}

/// `signal:fire(...)`.
inline result<int> fire_signal(frame& here) {
    const result<use<object_entry>> sender = push_sender(here);
    if (!sender) {
        return sender.error();
    }
    lua_pop(here.state, 1);
    return call_by_name(here, **sender, here.self<signal_entry>()->name, 2);
}

/// A method of a connection, which does `Action(link)`. It returns the connection.
template <auto Action>
result<int> control(frame& here) {
    const auto* const self = here.self<connection_entry>();
    if (self == nullptr) {
        return unexpected(here.state, 1, "a connection before the colon");
    }
    lua_settop(here.state, 1);
    Action(here.state, self->link);
    return 1;
}

inline void disconnect_link(lua_State* /*state*/, const connection& link) {
    link.disconnect();
}

inline void block_link(lua_State* /*state*/, const connection& link) {
    link.block();
}

inline void unblock_link(lua_State* /*state*/, const connection& link) {
    link.unblock();
}

inline void use_link_once(lua_State* /*state*/, const connection& link) {
    link.once();
}

inline void push_connected(lua_State* state, const connection& link) {
    lua_pushboolean(state, link.connected() ? 1 : 0);
}

result<void> push_signal(frame& here, std::string_view name) {
    push_remembered(here.state, 1, 2);
    if (entry_at<signal_entry>(here.state, -1) != nullptr) {
        return {};
    }
    const use<signal_entry> made{new signal_entry};
    made->name = name;
    const result<void> pushed = here.home.push_new(here.state, *made, 1);
    return pushed ? remember(here.state, 1, 2) : pushed;
}

void add_signal_methods(lua_State* state) {
    constexpr std::array<luaL_Reg, 3> methods{
        {{"connect", &guarded<connect_signal>}, {"fire", &guarded<fire_signal>}, {}}};
    luaL_setfuncs(state, methods.data(), 0);
}

void add_connection_methods(lua_State* state) {
    constexpr std::array<luaL_Reg, 6> methods{{{"disconnect", &guarded<control<&disconnect_link>>},
                                               {"block", &guarded<control<&block_link>>},
                                               {"unblock", &guarded<control<&unblock_link>>},
                                               {"once", &guarded<control<&use_link_once>>},
                                               {"connected", &guarded<control<&push_connected>>},
                                               {}}};
    luaL_setfuncs(state, methods.data(), 0);
}

} // namespace keel::inline KEEL_ABI::lua::detail

// ---- keel/lua/owned_senders.ipp

#include <algorithm>
#include <cstddef>
#include <unordered_map>
#include <vector>

namespace keel::inline KEEL_ABI::lua::detail {

/// The objects that nothing but a Lua value owns. It also counts all the objects' values.
inline std::vector<any_object*> objects_of_lua(lua_State* state, std::size_t& value_count) {
    std::vector<any_object*> found;
    const stack_mark mark{state};
    push_kept(state, kept::objects);
    for (lua_pushnil(state); lua_next(state, -2) != 0; lua_pop(state, 1)) {
        const auto* const each = entry_at<object_entry>(state, -1);
        ++value_count;
        if (each != nullptr && each->uses == 1 && each->handle.use_count() == 1) {
            found.push_back(each->handle.get());
        }
    }
    return found;
}

/// Lets the owner's value keep that of what it owns. Both are pinned, and added to `joined`.
inline result<void> join_values(frame& here, const any_object& owner, const any_object& owned,
                                std::vector<object_entry*>& joined) {
    lua_State* const state = here.state;
    const stack_mark mark{state};
    const int first = lua_gettop(state) + 1;
    result<void> status = push_object(here, &owner, false);
    status = status ? push_object(here, &owned, false) : status;
    auto* const upper = status ? entry_at<object_entry>(state, first) : nullptr;
    auto* const lower = status ? entry_at<object_entry>(state, first + 1) : nullptr;
    if (upper == nullptr || lower == nullptr) {
        return status ? failure(errc::script_failed, {"an object has no value"}) : status;
    }
    here.home.senders[&owner] = upper;
    upper->owned.push_back(&owned);
    joined.insert(joined.end(), {upper, lower});
    status = store_callback(state, *upper, first, first + 1,
                            -static_cast<lua_Integer>(upper->owned.size()));
    pin(state, *upper);
    return status;
}

result<void> unpin_owned_senders(frame& here) {
    lua_State* const state = here.state;
    binding& home = here.home;
    std::size_t value_count = 0;
    const std::vector<any_object*> roots = objects_of_lua(state, value_count);
    // A few values may own a whole level. Such a walk is made at only some of the collections, so
    // that the cost stays in proportion to Lua's own.
    home.refs_walked -= (std::min)(home.refs_walked, 1024 + (32 * value_count));
    if (home.refs_walked != 0) {
        return {};
    }

    struct edge {
        const any_object* owner;
        const any_object* owned;
    };
    std::vector<edge> edges;
    // For each object, how many of its owners are not known to be Lua's.
    std::unordered_map<const any_object*, long> other_owners;
    walk_owned(*home.types, roots, [&](const any_object& owner, const any_object& owned) {
        const auto [others, is_new] = other_owners.try_emplace(&owned);
        if (is_new) {
            const object_entry* const own = reachable_entry(state, owned);
            const long uncounted = own != nullptr && own->uses == 1 ? 2 : 1;
            others->second = ref{&owned}.use_count() - uncounted;
        }
        edges.push_back({&owner, &owned});
        return --others->second == 0;
    });
    home.refs_walked = edges.size();

    // Backwards, so that the edges from an object come before those to it.
    std::vector<object_entry*> joined;
    for (; !edges.empty(); edges.pop_back()) {
        const auto [owner, owned] = edges.back();
        const auto sender = home.senders.find(owned);
        if (other_owners[owned] == 0 && sender != home.senders.end() &&
            sender->second->keeps_callbacks()) {
            if (result<void> status = join_values(here, *owner, *owned, joined); !status) {
                return status;
            }
        }
    }
    for (object_entry* const each : joined) {
        unpin(state, *each);
    }
    return {};
}

bool awaits_finalizer(lua_State* state, const object_entry& sender) noexcept {
    return sender.is_unpinned && reachable_entry(state, *sender.handle.get()) != &sender;
}

bool has_taken_sender(frame& here) {
    const binding& home = here.home;
    std::vector<any_object*> ending;
    long other_owners = 0;
    for (const auto& [target, sender] : home.senders) {
        if (!sender->handle.expired() && awaits_finalizer(here.state, *sender)) {
            if (sender->is_revived) {
                return true;
            }
            ending.push_back(sender->handle.get());
            other_owners += sender->handle.use_count() - 1;
        }
    }
    if (other_owners != 0) {
        // They may own each other.
        walk_owned(*home.types, ending, [&](const any_object& /*owner*/, const any_object& owned) {
            const auto sender = home.senders.find(&owned);
            if (sender != home.senders.end() && awaits_finalizer(here.state, *sender->second)) {
                --other_owners;
            }
            return false;
        });
    }
    return other_owners > 0;
}

} // namespace keel::inline KEEL_ABI::lua::detail

#endif // KEEL_LUA_SINGLE_HEADER_BODIES
