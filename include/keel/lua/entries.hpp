#pragma once

// The C++ side of each kind of value that the adapter gives to Lua.
//
// A userdata holds only a `box`, which points to an `entry`. The binding owns the entries, because
// Lua does not promise to call a finalizer: it skips one when the C stack or the memory is full,
// and those of values that are made while the state closes.

#include <keel/core/config.hpp>
#include <keel/inspect/cursor.hpp>
#include <keel/lua/c_api.hpp>
#include <keel/lua/classes.hpp>
#include <keel/object/lease.hpp>
#include <keel/object/ref.hpp>
#include <keel/signal/connection.hpp>
#include <keel/value/value.hpp>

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
