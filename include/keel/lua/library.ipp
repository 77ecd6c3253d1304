#pragma once

#include <keel/lua/library.hpp>

#include <keel/inspect/inspect.hpp>
#include <keel/inspect/type_details.hpp>
#include <keel/lua/binding.hpp>
#include <keel/lua/calls.hpp>
#include <keel/lua/editing.hpp>
#include <keel/lua/from_lua.hpp>
#include <keel/lua/guard.hpp>
#include <keel/lua/indexing.hpp>
#include <keel/lua/metatables.hpp>
#include <keel/lua/objects.hpp>
#include <keel/lua/places.hpp>
#include <keel/lua/script_value.hpp>
#include <keel/lua/stack.hpp>
#include <keel/lua/to_lua.hpp>
#include <keel/prefab/link.hpp>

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
