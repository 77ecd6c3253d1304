#pragma once

#include <keel/codec/converted.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/field_set.hpp>
#include <keel/codec/fresh.hpp>
#include <keel/codec/hidden_members.hpp>
#include <keel/codec/input.hpp>
#include <keel/codec/output.hpp>
#include <keel/codec/shape.hpp>
#include <keel/codec/traits.hpp>
#include <keel/core/config.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/temporary.hpp>
#include <keel/core/type_list.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/entry_checks.hpp>
#include <keel/reflect/fields.hpp>
#include <keel/reflect/reflected_fields.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <type_traits>

namespace keel::inline KEEL_ABI::detail {

template <bool AreDistinct>
constexpr bool require_distinct_fields() noexcept {
    static_assert(AreDistinct, "keel: two members have one saved name; change one with "
                               "keel::member<...>().named(\"...\")");
    return true;
}

template <class T>
constexpr bool require_no_hook() noexcept {
    static_assert(
        !requires(T& value) { value.on_loaded(); },
        "keel: on_loaded runs only on objects; call this one from its owner's, under "
        "another name");
    return true;
}

/// Lets addresses inside a T be compared at compile time, without constructing one.
template <class T>
union unconstructed {
    char nothing = 0;
    T value;
};

template <class T>
inline constexpr unconstructed<T> unconstructed_sample{};

/// Whether each field starts where the one before it ends.
template <class T, class... Fields>
constexpr bool lie_in_order() noexcept {
    using addresses = std::array<const void*, sizeof...(Fields)>;
    const addresses starts{std::addressof(Fields::of(unconstructed_sample<T>.value))...};
    const addresses ends{std::addressof(Fields::of(unconstructed_sample<T>.value)) + 1 ...};
    for (std::size_t index = 1; index < starts.size(); ++index) {
        if (ends[index - 1] != starts[index]) {
            return false;
        }
    }
    return true;
}

/// Whether a T is flat: its fields are flat, leave no padding, and are listed in memory order.
template <class T, class... Fields>
constexpr bool has_flat_layout(type_list<Fields...>) noexcept {
    // NOLINTBEGIN(bugprone-branch-clone): the first test keeps the second from recursing for ever
    if constexpr (!__is_trivially_copyable(T) || (Fields::is_property || ...) ||
                  (std::size_t{0} + ... + sizeof(typename Fields::type)) != sizeof(T)) {
        return false;
    } else if constexpr (!(codec_of<typename Fields::type>::is_flat() && ...)) {
        return false;
    } else if constexpr (!lists_fields<T> && !has_reflected_bases<T>) {
        return true;
    } else {
        return requires { requires std::bool_constant<lie_in_order<T, Fields...>()>::value; };
    }
    // NOLINTEND(bugprone-branch-clone)
}

/// A member's type. A property counts as a number, which has nothing inside it.
template <class Field>
using member_type_of = std::conditional_t<Field::is_property, int, typename Field::type>;

/// Whether T is a container whose order is a function, or a struct with one among its members.
template <class T>
constexpr bool has_order_function() noexcept {
    if constexpr (family_of<T>() == family::record) {
        return []<class... Fields>(type_list<Fields...>) {
            return (has_order_function<member_type_of<Fields>>() || ...);
        }(typename codec_of<T>::saved_fields{});
    } else if constexpr (family_of<T>() == family::associative ||
                         family_of<T>() == family::adaptor) {
        return starts_without_order<T>();
    } else {
        return false;
    }
}

/// Whether loading `saved` into the newly constructed `blank` would call a null function.
template <class T>
bool would_lack_order(const T& blank, const T& saved) {
    if constexpr (family_of<T>() == family::record) {
        const auto lacks = [&]<class Field>(tag<Field>) {
            if constexpr (has_order_function<member_type_of<Field>>()) {
                return would_lack_order<typename Field::type>(Field::of(blank), Field::of(saved));
            } else {
                return false;
            }
        };
        return [&]<class... Fields>(type_list<Fields...>) {
            return (lacks(tag<Fields>{}) || ...);
        }(typename codec_of<T>::saved_fields{});
    } else {
        return codec_of<T>::lacks_order(blank, saved.size());
    }
}

/// A struct is saved as its fields, in order, with nothing between them.
template <class T>
struct codec_of<T, family::record> : codec_defaults {
    using saved_fields = saved_among<fields_of<T>>;
    using fields = field_set_of<T, saved_fields>;
    using contents = typename fields::types;

    static_assert(require_distinct_fields<are_distinct({fields::hashes})>());
    static_assert(require_no_hook<T>());
    static_assert(require_renaming_targets(sources_of<T>{}, fields_of<T>{}));

    using changes = changes_of<T, saved_fields, sources_of<T>>;
    static constexpr shape form{.code = type_code::record,
                                .identity = &identity_of<T>,
                                .name = saved_name<T>,
                                .fields = fields::shapes,
                                .former_names = changes::former_names,
                                .renamings = changes::renamings,
                                .conversions = changes::conversions,
                                .transient_fields =
                                    field_set_of<T, transient_among<fields_of<T>>>::shapes,
                                .padding_checks = struct_checks<sources_of<T>>};

    static constexpr bool is_flat() noexcept { return has_flat_layout<T>(saved_fields{}); }

    static void write(codec_output& out, const T& value) {
        if constexpr (is_made_with_services<T>()) {
            out.needs_context = true;
        }
        if constexpr (saved_fields::size == 0) {
            write_nothing(out);
        } else if constexpr (is_flat()) {
            if constexpr (has_signed_characters<T>()) {
                fields::write(out, value);
            } else {
                out.put_bytes(std::addressof(value), sizeof(T));
            }
        } else {
            if (out.depth.enter()) {
                fields::write(out, value);
            } else {
                out.fail_too_deep(saved_name<T>);
            }
            out.depth.leave();
        }
    }

    static bool read(codec_input& in, T& value, const plan* how) {
        if (how == nullptr ? saved_fields::size == 0 : how->steps.empty()) {
            return read_nothing(in);
        }
        if constexpr (is_flat()) { // It cannot contain itself, so its depth is not counted.
            return how == nullptr ? read_flat(in, value)
                                  : follow_steps(in, std::addressof(value), *how);
        } else {
            if (!in.depth.enter()) {
                return in.fail_too_deep(saved_name<T>);
            }
            const bool filled = how == nullptr ? fields::read(in, value)
                                               : follow_steps(in, std::addressof(value), *how);
            in.depth.leave();
            return filled;
        }
    }

    /// Whether a new T would lack an order function that this one's containers need.
    static bool loses_order(const T& value)
        requires(has_order_function<T>() && starts_by_default<T>)
    {
        return would_lack_order<T>(temporary<T>{}.emplace(), value);
    }

    static void unlink(T& value) { fields::unlink(value); }
};

} // namespace keel::inline KEEL_ABI::detail
