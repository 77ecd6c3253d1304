#pragma once

#include <keel/codec/numbers.hpp>

#include <keel/core/text.hpp>

#include <compare>
#include <cstring>

namespace keel::inline KEEL_ABI::detail {

/// The number whose saved form is at `bytes`.
KEEL_NOINLINE inline any_number load_any_number(type_code saved, const std::byte* bytes) noexcept {
    switch (saved) {
    case type_code::i8:
        return any_number{load_number<std::int8_t>(bytes)};
    case type_code::i16:
        return any_number{load_number<std::int16_t>(bytes)};
    case type_code::i32:
        return any_number{load_number<std::int32_t>(bytes)};
    case type_code::i64:
        return any_number{load_number<std::int64_t>(bytes)};
    case type_code::u8:
        return any_number{load_number<std::uint8_t>(bytes)};
    case type_code::u16:
        return any_number{load_number<std::uint16_t>(bytes)};
    case type_code::u32:
        return any_number{load_number<std::uint32_t>(bytes)};
    case type_code::u64:
        return any_number{load_number<std::uint64_t>(bytes)};
    case type_code::f32:
        return any_number{load_number<float>(bytes)};
    default:
        return any_number{load_number<double>(bytes)};
    }
}

bool get_any_number(binary_reader& in, type_code saved, any_number& number) {
    const std::byte* bytes = nullptr;
    if (!in.take(size_of_number(saved), bytes)) {
        return false;
    }
    number = load_any_number(saved, bytes);
    return true;
}

/// One end of a field's range, rounded if the field is a float.
KEEL_NOINLINE inline any_number range_end(const field_shape& field, double exact) noexcept {
    float rounded = 0;
    const bool rounds =
        field.type().code == type_code::f32 && any_number{exact}.convert_to(rounded);
    return rounds ? any_number{rounded} : any_number{exact};
}

bool is_in_range(const field_shape& field, const any_number& number) noexcept {
    return number >= range_end(field, field.notes.range.lowest) &&
           number <= range_end(field, field.notes.range.highest);
}

/// Stores `number` as a Number, if it fits.
template <class Number>
KEEL_COLD bool store_number_as(const any_number& number, void* place) noexcept {
    Number value{};
    return number.convert_to(value) && (std::memcpy(place, &value, sizeof(Number)), true);
}

bool convert_number(codec_input& in, void* value, const shape& type, const plan* how,
                    bool is_signed_character) {
    const std::byte* const place = in.position();
    any_number number;
    if (!get_any_number(in, how == nullptr ? type.code : how->saved, number)) {
        return false;
    }
    const operations& actions = *type.actions;
    alignas(std::uint64_t) alignas(double) std::byte converted[8];
    bool fits = actions.from_number(number, converted);
    if (!fits && is_signed_character) {
        fits = actions.size == 1 ? store_number_as<std::int8_t>(number, converted)
                                 : store_number_as<std::int32_t>(number, converted);
    }
    if (!fits) {
        return in.fail(errc::bad_value,
                       {number.text(), " does not fit in ", actions.identity->name}, place);
    }
    std::memcpy(value, converted, actions.size);
    if (type.code == type_code::f32 && how != nullptr && how->is_lossless) {
        const std::partial_ordering change = actions.peek(value).number <=> number;
        if (std::is_lt(change) || std::is_gt(change)) {
            return in.fail(errc::bad_value,
                           {number.text(), " cannot be kept, as a float would round it; make the "
                                           "field a double, or load without unknown::keep"},
                           place);
        }
    }
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
