#pragma once

#include <keel/lua/calls.hpp>

#include <keel/inspect/calls.hpp>
#include <keel/inspect/type_details.hpp>
#include <keel/lua/from_lua.hpp>
#include <keel/lua/guard.hpp>
#include <keel/lua/scalars.hpp>
#include <keel/lua/stack.hpp>
#include <keel/lua/to_lua.hpp>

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
