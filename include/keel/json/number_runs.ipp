#pragma once

#include <keel/json/number_runs.hpp>

#include <keel/codec/binary.hpp>
#include <keel/json/number_parsing.hpp>
#include <keel/json/short_numbers.hpp>

#include <cstdint>
#include <optional>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The size and the range of an integer type.
class integer_layout {
public:
    explicit integer_layout(type_code code) noexcept
        : size_(size_of_number(code)), is_signed_(code < type_code::u8),
          highest_(~std::uint64_t{0} >> (64 - (8 * size_) + (is_signed_ ? 1 : 0))) {}

    /// Stores the number with this sign and magnitude, unless it is out of range.
    bool store(bool is_negative, std::uint64_t magnitude, std::byte* place) const noexcept {
        const std::uint64_t bits = is_negative ? 0 - magnitude : magnitude;
        if (size_ == 4) {
            store_number(place, static_cast<std::uint32_t>(bits));
        } else if (size_ == 2) {
            store_number(place, static_cast<std::uint16_t>(bits));
        } else if (size_ == 1) {
            store_number(place, static_cast<std::uint8_t>(bits));
        } else {
            store_number(place, bits);
        }
        return magnitude <= (!is_negative ? highest_ : (is_signed_ ? highest_ + 1 : 0));
    }

private:
    std::uint32_t size_;
    bool is_signed_;
    std::uint64_t highest_;
};

bool store_integer(const any_number& number, type_code code, std::byte* place) noexcept {
    const integer_layout layout{code};
    if (std::uint64_t positive = 0; number.convert_to(positive)) {
        return layout.store(false, positive, place);
    }
    std::int64_t negative = 0;
    return number.convert_to(negative) &&
           layout.store(true, 0 - static_cast<std::uint64_t>(negative), place);
}

/// Stores one number, however it is spelt.
KEEL_NOINLINE inline bool store_any_number(const json_tape& tape, json_tape::node at,
                                           type_code code, std::byte* place) {
    if (code == type_code::f32) {
        return store_real<float>(tape.spelling(at), place);
    }
    if (code == type_code::f64) {
        return store_real<double>(tape.spelling(at), place);
    }
    const std::optional<any_number> number = whole_number(tape, at);
    return number && store_integer(*number, code, place);
}

/// Does `store_numbers` for one kind of number. `store_short` is tried first, for a short one.
template <class Store>
std::size_t store_each(const json_tape& tape, json_tape::node first, std::size_t count,
                       type_code code, std::byte* place, Store store_short) {
    const std::size_t size = size_of_number(code);
    const std::string_view text = tape.text();
    const char* const text_end = text.data() + text.size();
    json_tape::node at = first;
    for (; at != first + count && tape.is_number(at); ++at, place += size) {
        short_decimal number;
        const bool is_short = code != type_code::f64 &&
                              read_short_decimal(tape.spelling(at), text_end, number) &&
                              store_short(number, place);
        if (!is_short && !store_any_number(tape, at, code, place)) [[unlikely]] {
            break;
        }
    }
    return at - first;
}

std::size_t store_numbers(const json_tape& tape, json_tape::node first, std::size_t count,
                          type_code code, std::byte* place) {
    if (code == type_code::f32) {
        return store_each(tape, first, count, type_code::f32, place,
                          [](const short_decimal& number, std::byte* to) {
                              std::uint32_t bits = 0;
                              const bool is_rounded = round_to_float(number, bits);
                              store_number(to, bits);
                              return is_rounded;
                          });
    }
    return store_each(tape, first, count, code, place,
                      [layout = integer_layout{code}](const short_decimal& number, std::byte* to) {
                          return number.fraction_size == 0 &&
                                 layout.store(number.is_negative,
                                              static_cast<std::uint64_t>(number.digits), to);
                      });
}

} // namespace keel::inline KEEL_ABI::detail
