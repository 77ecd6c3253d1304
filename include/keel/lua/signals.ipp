#pragma once

#include <keel/lua/signals.hpp>

#include <keel/inspect/connect.hpp>
#include <keel/lua/callback_cell.hpp>
#include <keel/lua/calls.hpp>
#include <keel/lua/collection.hpp>
#include <keel/lua/entries.hpp>
#include <keel/lua/guard.hpp>
#include <keel/lua/indexing.hpp>
#include <keel/lua/invoking.hpp>
#include <keel/lua/stack.hpp>
#include <keel/object/tracking.hpp>
#include <keel/object/weak.hpp>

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
