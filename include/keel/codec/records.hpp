#pragma once

#include <keel/codec/custom.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/fresh.hpp>
#include <keel/codec/operations.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/hash.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/result.hpp>
#include <keel/core/type_list.hpp>
#include <keel/object/cast.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/fields.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

// Fields, and the structs that are made of them.

namespace keel::inline KEEL_ABI::detail {

template <class Field, class Owner>
void write_field(encoder& out, const Owner& owner) {
    if constexpr (Field::is_property) {
        write_computed<typename Field::type>(out, Field::get(owner));
    } else {
        write_value<typename Field::type>(out, Field::of(owner));
    }
}

template <class Field, class Owner>
[[nodiscard]] bool read_field(decoder& in, Owner& owner, const plan* how) {
    using type = typename Field::type;
    if constexpr (Field::is_property) {
        const std::byte* const place = in.position();
        return read_and_pass<type>(in, how, [&](type&& value) {
            using answer = std::remove_cvref_t<decltype(Field::set(owner, std::move(value)))>;
            if constexpr (std::is_base_of_v<outcome, answer>) {
                return in.accept(Field::set(owner, std::move(value)), place);
            } else {
                static_assert(!std::is_same_v<answer, bool>,
                              "keel: a setter's bool could mean refused or unchanged; wrap it in a "
                              "function that returns void or keel::result<void>");
                Field::set(owner, std::move(value));
                return true;
            }
        });
    } else {
        return read_value<type>(in, Field::of(owner), how);
    }
}

template <class Field, class Owner>
void unlink_field([[maybe_unused]] Owner& owner) {
    using type = typename Field::type;
    if constexpr (!Field::is_property) {
        unlink_value<type>(Field::of(owner));
    } else if constexpr (!can_own<type>()) {
        return;
    } else if constexpr (std::is_default_constructible_v<type>) {
        static_cast<void>(Field::set(owner, type{}));
    } else if constexpr (std::is_constructible_v<type, decltype(Field::get(owner))>) {
        type value = Field::get(owner);
        unlink_value(value);
        static_cast<void>(Field::set(owner, std::move(value)));
    }
}

template <class Field, class Owner>
struct erased_field {
    static Owner& typed(const void* owner) noexcept {
        if constexpr (keel_class<Owner>) {
            return *known_part<Owner>(static_cast<any_object*>(const_cast<void*>(owner)));
        } else {
            return *static_cast<Owner*>(const_cast<void*>(owner));
        }
    }

    static bool read(decoder& in, void* owner, const plan* how) {
        return read_field<Field>(in, typed(owner), how);
    }

    static void write(encoder& out, const void* owner) { write_field<Field>(out, typed(owner)); }
    static void* locate(void* owner) noexcept {
        return const_cast<void*>(
            static_cast<const volatile void*>(std::addressof(Field::of(typed(owner)))));
    }

    /// A transient member may be of any type, so only those that surely have a codec get one.
    static constexpr bool is_reachable() noexcept {
        constexpr family kind = family_of<typename Field::type>();
        if constexpr (!Field::notes.is_transient || kind == family::number ||
                      kind == family::enumeration || kind == family::string) {
            return true;
        } else if constexpr (described<typename Field::type>) {
            return is_savable<typename Field::type>();
        } else {
            return false;
        }
    }

    static constexpr field_shape make() noexcept {
        using type = typename Field::type;
        static_assert(!Field::notes.has_range ||
                          (std::is_arithmetic_v<type> && !std::is_same_v<type, bool>),
                      "keel: only a number has a range; put it on the fields of this type");
        if constexpr (!is_reachable()) {
            return {Field::notes, &opaque_shape<type>};
        } else if constexpr (Field::is_property) {
            return {Field::notes, &shape_of<type>, &read, nullptr, &write};
        } else {
            return {Field::notes, &shape_of<type>, &read, &locate};
        }
    }
};

/// The slower way to read, for a type that has changed: a call for each saved field.
KEEL_NOINLINE inline bool follow_steps(decoder& in, void* owner, const plan& how) {
    for (const plan::step& step : how.steps) {
        if (!step.field->read(in, owner, step.how)) {
            return in.blame_field(step.field->notes.name);
        }
    }
    return true;
}

/// Whether no name stands twice in `names`, or in both lists.
constexpr bool are_distinct(std::span<const std::uint64_t> names,
                            std::span<const std::uint64_t> others = {}) noexcept {
    for (const std::uint64_t* name = names.data(); name != names.data() + names.size(); ++name) {
        for (const std::span<const std::uint64_t> list : {{names.data(), name}, others}) {
            const std::uint64_t* const end = list.data() + list.size();
            for (const std::uint64_t* other = list.data(); other != end; ++other) {
                if (*other == *name) {
                    return false;
                }
            }
        }
    }
    return true;
}

template <class Owner, class Fields>
struct field_set;

/// Some fields of Owner, in order.
template <class Owner, class... Fields>
struct field_set<Owner, type_list<Fields...>> {
    using types = type_list<typename Fields::type...>;

    static constexpr std::array<field_shape, sizeof...(Fields)> shapes{
        erased_field<Fields, Owner>::make()...};

    static constexpr std::array<std::uint64_t, sizeof...(Fields)> name_hashes{
        hash_name(Fields::notes.name)...};

    static constexpr bool can_own_objects() noexcept {
        return (can_own<typename Fields::type>() || ...);
    }

    static void write([[maybe_unused]] encoder& out, [[maybe_unused]] const Owner& owner) {
        (write_field<Fields>(out, owner), ...);
    }

    static bool read([[maybe_unused]] decoder& in, [[maybe_unused]] Owner& owner) {
        if constexpr (sizeof...(Fields) == 0) {
            return true;
        } else {
            std::size_t done = 0;
            // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): && and || give the order
            return ((read_field<Fields>(in, owner, nullptr) && (++done, true)) && ...) ||
                   in.blame_field(shapes[done].notes.name);
        }
    }

    static void unlink([[maybe_unused]] Owner& owner) { (unlink_field<Fields>(owner), ...); }
};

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

/// Lets addresses inside a T be compared at compile time, without making one.
template <class T>
union unmade {
    char nothing = 0;
    T value;
};

template <class T>
inline constexpr unmade<T> unmade_sample{};

template <class T, class... Fields>
constexpr bool lie_in_order() noexcept {
    using addresses = std::array<const void*, sizeof...(Fields)>;
    const addresses starts{std::addressof(Fields::of(unmade_sample<T>.value))...};
    const addresses ends{std::addressof(Fields::of(unmade_sample<T>.value)) + 1 ...};
    for (std::size_t index = 1; index < starts.size(); ++index) {
        if (ends[index - 1] != starts[index]) {
            return false;
        }
    }
    return true;
}

/// Whether the fields are flat, fill a T, and are listed in the order in which they lie.
template <class T, class... Fields>
constexpr bool fill_flatly(type_list<Fields...>) noexcept {
    // NOLINTBEGIN(bugprone-branch-clone): the first test keeps the second from recursing for ever
    if constexpr (!std::is_trivially_copyable_v<T> || (Fields::is_property || ...) ||
                  (std::size_t{0} + ... + sizeof(typename Fields::type)) != sizeof(T)) {
        return false;
    } else if constexpr (!(codec_of<typename Fields::type>::is_flat() && ...)) {
        return false;
    } else if constexpr (!lists_fields<T>) {
        return true;
    } else {
        return requires { requires std::bool_constant<lie_in_order<T, Fields...>()>::value; };
    }
    // NOLINTEND(bugprone-branch-clone)
}

template <class T>
struct codec_of<T, family::record> : codec_defaults {
    using saved_fields = saved_among<fields_of<T>>;
    using fields = field_set<T, saved_fields>;
    using contents = typename fields::types;

    static_assert(require_distinct_fields<are_distinct(fields::name_hashes)>());
    static_assert(require_no_hook<T>());

    static constexpr auto renamings = gather_entries<renaming>(sources_of<T>{});
    static constexpr shape form{.code = type_code::record,
                                .identity = &identity_of<T>,
                                .name = saved_name<T>,
                                .fields = fields::shapes,
                                .renamings = renamings,
                                .transient_fields =
                                    field_set<T, transient_among<fields_of<T>>>::shapes};

    static constexpr bool is_flat() noexcept { return fill_flatly<T>(saved_fields{}); }

    static void write(encoder& out, const T& value) {
        if constexpr (saved_fields::size == 0) {
            write_nothing(out);
        } else if constexpr (is_flat()) {
            out.put_bytes(std::addressof(value), sizeof(T));
        } else {
            if (out.depth.enter()) {
                fields::write(out, value);
            } else {
                out.fail(errc::limit_exceeded, out.depth.complaint(saved_name<T>));
            }
            out.depth.leave();
        }
    }

    static bool read(decoder& in, T& value, const plan* how) {
        if (how == nullptr ? saved_fields::size == 0 : how->steps.empty()) {
            return read_nothing(in);
        }
        if constexpr (is_flat()) { // cannot contain itself, and is not counted when written
            return how == nullptr ? read_flat(in, value)
                                  : follow_steps(in, std::addressof(value), *how);
        } else {
            if (!in.depth.enter()) {
                return in.fail(errc::limit_exceeded, in.depth.complaint(saved_name<T>));
            }
            const bool filled = how == nullptr ? fields::read(in, value)
                                               : follow_steps(in, std::addressof(value), *how);
            in.depth.leave();
            return filled;
        }
    }

    static void unlink(T& value) { fields::unlink(value); }
};

} // namespace keel::inline KEEL_ABI::detail
