#pragma once

#include <keel/lua/owned_senders.hpp>

#include <keel/archive/walk_owned.hpp>
#include <keel/lua/callback_cell.hpp>
#include <keel/lua/entries.hpp>
#include <keel/lua/objects.hpp>
#include <keel/lua/stack.hpp>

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
