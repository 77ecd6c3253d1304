#pragma once

#include <keel/lua/binding.hpp>

#include <keel/lua/stack.hpp>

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
