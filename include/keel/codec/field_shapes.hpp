#pragma once

#include <keel/codec/family.hpp>
#include <keel/codec/field_access.hpp>
#include <keel/codec/operations.hpp>
#include <keel/codec/plain_refs.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/reflect/description.hpp>

#include <memory>
#include <type_traits>
#include <utility>

// Makes the `field_shape` of one field.

namespace keel::inline KEEL_ABI::detail {

/// A transient member may be of any type, so only those that surely have a codec get one.
template <class T, bool IsTransient>
constexpr bool is_reachable() noexcept {
    constexpr family kind = family_of<T>();
    if constexpr (!IsTransient || kind == family::number || kind == family::enumeration ||
                  kind == family::string) {
        return true;
    } else if constexpr (described<T>) {
        return is_savable<T>();
    } else {
        return false;
    }
}

/// What the shape of a field owes to its type, and all fields of that type share.
template <class T, bool IsTransient, bool HasRange>
inline constexpr field_shape shape_by_type = [] {
    static_assert(!HasRange || (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>),
                  "keel: only a number has a range; put it on the fields of this type");
    if constexpr (!is_reachable<T, IsTransient>()) {
        field_shape opaque{{}, &opaque_shape<T>};
        if constexpr (has_plain_refs<T>()) {
            opaque.list_owned = [](const void* member, void* state,
                                   void (*take)(void*, any_object*)) {
                list_plain_refs(*static_cast<const T*>(member), state, take);
            };
        }
        return opaque;
    } else {
        return field_shape{{}, &shape_of<T>, &erased<T>::read, &erased<T>::write};
    }
}();

/// The shape of a field that has no fixed place in its owner: a property, or a member of a virtual
/// base.
template <class Field, class Owner>
constexpr field_shape loose_shape() noexcept {
    field_shape made =
        shape_by_type<typename Field::type, Field::notes.is_transient, Field::notes.has_range>;
    made.notes = Field::notes;
    if constexpr (!Field::is_property) {
        made.place = [](const void* owner) noexcept {
            return placement{first_byte(std::addressof(Field::of(owner_at<Owner>(owner)))),
                             &no_offset};
        };
    } else if constexpr (is_reachable<typename Field::type, Field::notes.is_transient>()) {
        made.read_at = [](decoder& in, void* owner, const plan* how) {
            return read_field<Field>(in, owner_at<Owner>(owner), how);
        };
        made.hold = [](decoder& in, void* owner, const plan* how, waiting_value& later) {
            auto& value = wait_for_setter<Field, Owner>(later, in.position());
            return read_property<Field>(in, owner_at<Owner>(owner), how, value) &&
                   (later.address = std::addressof(*value), true);
        };
        made.write_at = [](encoder& out, const void* owner) {
            write_field<Field>(out, owner_at<Owner>(owner));
        };
        if constexpr (std::is_same_v<decltype(Field::get(std::declval<const Owner&>())),
                                     const typename Field::type&>) {
            made.view = [](const void* owner) -> const void* {
                return std::addressof(Field::get(owner_at<Owner>(owner)));
            };
        }
    } else {
        made.list_owned = nullptr;
    }
    return made;
}

} // namespace keel::inline KEEL_ABI::detail
