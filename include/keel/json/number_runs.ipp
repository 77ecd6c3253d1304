#pragma once

#include <keel/json/number_runs.hpp>

#include <keel/codec/binary.hpp>
#include <keel/json/number_parsing.hpp>

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>
#include <system_error>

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

/// Stores numbers from `first` on with `store`, until one fails. It returns how many it stored.
template <class Store>
std::size_t store_each(const json_tape& tape, json_tape::node first, std::size_t count,
                       std::size_t size, std::byte* place, Store store) {
    json_tape::node at = first;
    for (; at != first + count && tape.is_number(at) && store(at, place); ++at) {
        place += size;
    }
    return at - first;
}

std::size_t store_numbers(const json_tape& tape, json_tape::node first, std::size_t count,
                          type_code code, std::byte* place) {
    using node = json_tape::node;
    const std::size_t size = size_of_number(code);
    if (code == type_code::f32) {
        return store_each(tape, first, count, size, place, [&](node at, std::byte* to) {
            return store_real<float>(tape.spelling(at), to);
        });
    }
    if (code == type_code::f64) {
        return store_each(tape, first, count, size, place, [&](node at, std::byte* to) {
            return store_real<double>(tape.spelling(at), to);
        });
    }
    const integer_layout layout{code};
    return store_each(tape, first, count, size, place, [&](node at, std::byte* to) {
        const std::string_view digits = tape.spelling(at);
        const bool is_negative = digits[0] == '-';
        const char* const start = digits.data();
        std::uint64_t magnitude = 0;
        const auto [stop, status] =
            std::from_chars(start + (is_negative ? 1 : 0), start + digits.size(), magnitude);
        if (stop == start + digits.size() && status == std::errc{}) [[likely]] {
            return layout.store(is_negative, magnitude, to);
        }
        const std::optional<any_number> number = whole_number(tape, at); // such as 2.0 or 2e3
        return number && store_integer(*number, code, to);
    });
}

} // namespace keel::inline KEEL_ABI::detail
