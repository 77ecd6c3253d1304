#pragma once

#include <keel/lua/to_lua.hpp>

#include <keel/catalog/member_info.hpp>
#include <keel/inspect/inspect.hpp>
#include <keel/inspect/type_details.hpp>
#include <keel/lua/entries.hpp>
#include <keel/lua/objects.hpp>
#include <keel/lua/stack.hpp>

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
