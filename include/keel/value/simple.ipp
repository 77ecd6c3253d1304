#pragma once

#include <keel/value/simple.hpp>

#include <keel/codec/numbers.hpp>
#include <keel/object/cast.hpp>
#include <keel/object/weak.hpp>
#include <keel/value/conversion_services.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/routes.hpp>
#include <keel/value/scalars.hpp>

#include <new>
#include <string>
#include <type_traits>

namespace keel::inline KEEL_ABI::detail {

// A handle of any class has the address of its one member, so this file uses only that.
static_assert(std::is_standard_layout_v<ref<any_object>> &&
              std::is_standard_layout_v<weak<any_object>>);

/// Makes a `ref` or a `weak` in `room`. False if the object is not of its class.
inline bool make_handle(const shape& type, any_object* target, held& room) {
    if (target != nullptr && !type_of(*target).is_a(*type.target)) {
        return false;
    }
    room.construct(type, [&](void* storage) {
        if (type.code == type_code::ref) {
            ::new (storage) object_ptr{target};
        } else {
            ::new (storage) weak_ptr{observe(target)};
        }
    });
    return true;
}

/// Converts a scalar or a handle to a simple type, in `room`.
KEEL_NOINLINE inline bool convert_leaf(const part& from, const shape& to, held& room) {
    const leaf source = peek(from);
    if (!is_scalar(from.type->code) || !is_scalar(to.code)) {
        return route_between(*from.type, to) == route::handle &&
               make_handle(to, source.target.get(), room);
    }
    if (to.code == type_code::string) {
        room = {tag<std::string>{}, to, scalar_text(*from.type, source)};
        return true;
    }
    any_number number;
    return number_for(*from.type, source, to, number) && room.make_number(to, number);
}

const void* convert_to_simple(const part& from, const shape& to, held& room) {
    if (from.type == nullptr) {
        return is_handle(to.code) && make_handle(to, nullptr, room) ? room.view_as(to).address
                                                                    : nullptr;
    }
    if (is_same_type(*from.type, to)) {
        return from.address;
    }
    const operations& source = *from.type->actions;
    if (source.is_simple && is_number(from.type->code) && is_number(to.code)) [[likely]] {
        return room.make_number(to, peek(from).number) ? room.view_as(to).address : nullptr;
    }
    if (!source.conversions.empty() || !to.actions->conversions.empty()) {
        return nullptr;
    }
    if (source.peek != nullptr) {
        return convert_leaf(from, to, room) ? room.view_as(to).address : nullptr;
    }
    return source.fill != nullptr ? convert_to_simple(inspector::content(from), to, room) : nullptr;
}

void assign_owner(const shape& type, void* target, const void* source) {
    if (type.code == type_code::string) {
        *static_cast<std::string*>(target) = *static_cast<const std::string*>(source);
    } else if (type.code == type_code::ref) {
        *static_cast<object_ptr*>(target) = *static_cast<const object_ptr*>(source);
    } else {
        *static_cast<weak_ptr*>(target) = *static_cast<const weak_ptr*>(source);
    }
}

inline bool assign_optional(const shape& type, void* target, part from) {
    if (from.type != nullptr && !from.type->actions->conversions.empty()) {
        return false;
    }
    if (from.type != nullptr && from.type->actions->fill != nullptr) {
        from = inspector::content(from);
    }
    if (from.type == nullptr) {
        // Releasing a handle may destroy the object that has the optional, so that comes last.
        const part old = inspector::content({&type, target});
        const object_ptr kept = old.type != nullptr && old.type->code == type_code::ref
                                    ? peek(old).target
                                    : object_ptr{};
        type.actions->fill(target, false);
        return true;
    }
    const shape& content = type.parts[0]();
    held room;
    const void* const made = as_simple(from, content, room);
    if (made != nullptr) {
        assign_simple(content, type.actions->fill(target, true), made);
    }
    return made != nullptr;
}

/// Whether `assign_members` takes this value. It checks every range inside.
inline bool can_assign_members(const shape& type, const void* source) {
    if (type.code != type_code::record || type.actions->stand_in != nullptr) {
        const shape& inner = type.actions->fill != nullptr ? type.parts[0]() : type;
        return inner.actions->is_simple && inner.code != type_code::ref;
    }
    if (!type.transient_fields.empty() && conversion_services::is_replacing_whole()) {
        return false;
    }
    for (const field_shape& member : type.fields) {
        if (member.is_property() || member.notes.is_read_only) {
            return false;
        }
        const void* const inside = member.locate(source);
        if (!obeys_range(member, inside) || !can_assign_members(member.type(), inside)) {
            return false;
        }
    }
    return true;
}

/// Assigns the saved members, so the transient ones stay as they are.
inline void assign_members(const shape& type, void* target, const void* source) {
    if (type.actions->is_simple) {
        assign_simple(type, target, source);
    } else if (type.actions->fill != nullptr) {
        assign_optional(type, target, {&type, source});
    } else {
        for (const field_shape& member : type.fields) {
            assign_members(member.type(), member.locate(target), member.locate(source));
        }
    }
}

bool assign_simple_parts(const shape& type, void* target, const part& from) {
    if (type.actions->fill != nullptr) {
        return assign_optional(type, target, from);
    }
    if (from.type == nullptr || !is_same_type(*from.type, type) ||
        !can_assign_members(type, from.address)) {
        return false;
    }
    assign_members(type, target, from.address);
    return true;
}

bool lies_in_range(const field_shape& field, const void* source) {
    const any_number number = peek({&field.type(), source}).number;
    // The exact test is slow, and only a number at an end of the range needs it.
    double real = 0;
    return (number.is_finite() && number.convert_to(real) && real > field.notes.range.lowest &&
            real < field.notes.range.highest) ||
           is_in_range(field, number);
}

} // namespace keel::inline KEEL_ABI::detail
