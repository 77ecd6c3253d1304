#pragma once

#include <keel/codec/custom.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/fresh.hpp>
#include <keel/codec/input.hpp>
#include <keel/codec/output.hpp>
#include <keel/codec/plan.hpp>
#include <keel/codec/read_over.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/temporary.hpp>
#include <keel/object/cast.hpp>
#include <keel/object/shared_array.hpp>

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

// Reads and writes one field, which may be a member or a property.

namespace keel::inline KEEL_ABI::detail {

/// What a property's setter returns.
template <class Field, class Owner>
using setter_answer = std::remove_cvref_t<decltype(Field::set(
    std::declval<Owner&>(), std::declval<typename Field::type>()))>;

/// True for a type of keel's own whose setter refuses only what is in a damaged file. A save then
/// needs no trial load for it.
template <class T>
inline constexpr bool is_accepted_as_saved = false;

template <class Field, class Owner>
void write_field(codec_output& out, const Owner& owner) {
    if constexpr (Field::is_property) {
        if constexpr (std::is_base_of_v<outcome, setter_answer<Field, Owner>> &&
                      !is_accepted_as_saved<typename Field::type>) {
            out.may_be_refused = true;
        }
        if constexpr (fits_on_stack<typename Field::type>) {
            write_computed<typename Field::type>(out, Field::get(owner));
        } else {
            write_result_of<typename Field::type>(
                out, [&]() -> decltype(auto) { return Field::get(owner); });
        }
    } else {
        write_value<typename Field::type>(out, Field::of(owner));
    }
}

/// Gives a property the value that was read from `place`.
template <class Field, class Owner>
[[nodiscard]] bool call_setter(codec_input& in, Owner& owner, typename Field::type&& value,
                               [[maybe_unused]] const std::byte* place) {
    using answer = setter_answer<Field, Owner>;
    if constexpr (std::is_base_of_v<outcome, answer>) {
        return in.accept(Field::set(owner, std::move(value)), place);
    } else {
        static_assert(!std::is_same_v<answer, bool>,
                      "keel: a setter's bool could mean refused or unchanged; wrap it in a "
                      "function that returns void or keel::result<void>");
        Field::set(owner, std::move(value));
        return true;
    }
}

/// Reads a property's new value into the empty `value`, without calling the setter.
template <class Field, class Owner>
[[nodiscard]] bool read_property(codec_input& in, const Owner& owner, const plan* how,
                                 temporary<typename Field::type>& value) {
    return read_over<typename Field::type, has::setup>(
        in, how, value, [&]() -> decltype(auto) { return Field::get(owner); });
}

template <class Field, class Owner>
[[nodiscard]] bool read_field(codec_input& in, Owner& owner, const plan* how) {
    using type = typename Field::type;
    if constexpr (Field::is_property) {
        const std::byte* const place = in.position();
        temporary<type> value;
        return read_property<Field>(in, owner, how, value) &&
               call_setter<Field>(in, owner, std::move(*value), place);
    } else {
        return read_value<type>(in, Field::of(owner), how);
    }
}

/// Releases the objects that a field owns. A property's setter is called with an empty value.
template <class Field, class Owner>
void unlink_field([[maybe_unused]] Owner& owner) {
    using type = typename Field::type;
    if constexpr (!Field::is_property) {
        unlink_value<type>(Field::of(owner));
    } else if constexpr (!can_own<type>()) {
        return;
    } else if constexpr (std::is_default_constructible_v<type>) {
        static_cast<void>(Field::set(owner, std::move(temporary<type>{}.emplace())));
    } else if constexpr (std::is_constructible_v<type, decltype(Field::get(owner))>) {
        type value = Field::get(owner);
        unlink_value(value);
        static_cast<void>(Field::set(owner, std::move(value)));
    }
}

/// Converts the `owner` argument of a function in a `field_shape` back to its type.
template <class Owner>
Owner& owner_at(const void* owner) noexcept {
    if constexpr (object_class<Owner>) {
        return *static_cast<Owner*>(static_cast<any_object*>(const_cast<void*>(owner)));
    } else if constexpr (facet_class<Owner>) {
        return *known_part<Owner>(static_cast<any_object*>(const_cast<void*>(owner)));
    } else {
        return *static_cast<Owner*>(const_cast<void*>(owner));
    }
}

/// The reverse of `owner_at`.
template <class Owner>
const void* erased_owner(const Owner& owner) noexcept {
    if constexpr (keel_class<Owner>) {
        return root_of(std::addressof(owner));
    } else {
        return std::addressof(owner);
    }
}

/// Calls `field_loader::run_setters`.
KEEL_API bool run_setters(field_loader& fields);

/// Prepares `later` to hold a property's value, which is read from `place`.
template <class Field, class Owner>
temporary<typename Field::type>& wait_for_setter(waiting_value& later, const std::byte* place) {
    using type = typename Field::type;
    later.block = allocate_array<temporary<type>>(1);
    later.place = place;
    later.run_all = &run_setters;
    later.set = [](codec_input& in, void* owner, void* value, const std::byte* from) {
        return call_setter<Field>(in, owner_at<Owner>(owner), std::move(*static_cast<type*>(value)),
                                  from);
    };
    return append_element<temporary<type>>(*later.block.get());
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/codec/field_access.ipp>
#endif
