#pragma once

#include <keel/codec/decoder.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/text.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/enums.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

inline const plan::choice* find_choice(const plan& how, std::int64_t number) noexcept {
    const auto* const found = std::partition_point(
        how.choices.data(), how.choices.data() + how.choices.size(),
        [number](const plan::choice& choice) { return choice.saved < number; });
    return found != how.choices.data() + how.choices.size() && found->saved == number ? found
                                                                                      : nullptr;
}

/// Changes a saved number to the program's: by its name, or else by the name of each of its bits. A
/// number that has neither stays as it is. Gives an enumerator that is gone, if it meets one.
inline const plan::choice* renumber(const plan& how, std::int64_t& number) noexcept {
    if (const plan::choice* const named = find_choice(how, number)) {
        number = named->current;
        return named->exists ? nullptr : named;
    }
    const plan::choice* gone = nullptr;
    std::uint64_t flags = 0;
    for (auto bits = static_cast<std::uint64_t>(number); bits != 0; bits &= bits - 1) {
        const plan::choice* const flag =
            find_choice(how, static_cast<std::int64_t>(bits & (0 - bits)));
        if (flag == nullptr) {
            return nullptr;
        }
        gone = flag->exists ? gone : flag;
        flags |= static_cast<std::uint64_t>(flag->current);
    }
    number = static_cast<std::int64_t>(flags);
    return gone;
}

KEEL_NOINLINE inline bool get_enum_number(decoder& in, const plan* how, const shape& form,
                                          bool (*fits)(std::int64_t), std::int64_t& number) {
    const std::byte* const place = in.position();
    if (!in.get_signed_varint(number)) {
        return false;
    }
    if (const plan::choice* const gone = how == nullptr ? nullptr : renumber(*how, number)) {
        return in.fail(errc::unknown_name,
                       concatenate(form.name, " has no enumerator ", gone->name,
                                   "; add keel::renamed to its description"),
                       place);
    }
    return fits(number) ||
           in.fail(errc::bad_value, concatenate(number, " does not fit in ", form.name), place);
}

template <class T>
constexpr bool has_distinct_enumerators() noexcept {
    // The compiler's own names differ already.
    for (const enumerator_entry& listed : entries_of<T, enumerator_entry>) {
        for (const enumerator_entry& other : enumerators_of<T>) {
            if (listed.value != other.value && listed.notes.name == other.notes.name) {
                return false;
            }
        }
    }
    return true;
}

/// The schema holds each name with its number, so a value costs only the number.
template <class T>
struct codec_of<T, family::enumeration> : codec_defaults {
    static constexpr shape form{.code = type_code::enumeration,
                                .identity = &identity_of<T>,
                                .name = saved_name<T>,
                                .enumerators = enumerators_of<T>,
                                .renamings = entries_of<T, renaming>};

    static_assert(has_distinct_enumerators<T>(),
                  "keel: two enumerators have one saved name; change one with .named(\"...\")");

    static void write(encoder& out, T value) { out.put_signed_varint(enum_number(value)); }

    static bool read(decoder& in, T& value, const plan* how) {
        std::int64_t number = 0;
        if (!get_enum_number(in, how, form, &fits_enum<T>, number)) {
            return false;
        }
        value = enum_value<T>(number);
        return true;
    }

    static leaf peek(T value) noexcept { return {any_number{enum_number(value)}}; }

    static bool from_number(const any_number& source, T& value) noexcept {
        std::int64_t number = 0;
        return source.convert_to(number) && fits_enum<T>(number) &&
               (value = enum_value<T>(number), true);
    }
};

} // namespace keel::inline KEEL_ABI::detail
