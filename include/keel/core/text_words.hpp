#pragma once

// Works on text eight bytes at a time. Names, keys, ids and numbers are short, so a loop over their
// bytes or a call to the C library would cost more than the work itself.

#include <keel/core/byte_order.hpp>
#include <keel/core/config.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Eight bytes of text. The first of them is in the lowest bits, on any machine.
using text_word = std::uint64_t;

inline constexpr std::size_t word_size = sizeof(text_word);

template <class Unsigned = text_word>
text_word load_word(const char* bytes) noexcept {
    return load_number<Unsigned>(reinterpret_cast<const std::byte*>(bytes));
}

/// A word in which every byte has this value.
constexpr text_word each_byte(unsigned char value) noexcept {
    return text_word{value} * 0x0101010101010101U;
}

/// How many bytes come before the first one that is not zero. It is 8 if all are zero.
constexpr std::size_t leading_zero_bytes(text_word word) noexcept {
    return static_cast<std::size_t>(std::countr_zero(word)) / 8;
}

/// The last eight bytes of a text, or all the bytes of a shorter one. Two texts of the same size
/// give the same word only if those bytes are the same.
inline text_word last_word(std::string_view text) noexcept {
    const char* const start = text.data();
    const std::size_t size = text.size();
    if (size >= word_size) {
        return load_word(start + size - word_size);
    }
    if (size >= 4) {
        return load_word<std::uint32_t>(start) |
               (load_word<std::uint32_t>(start + size - 4) << 32U);
    }
    if (size >= 2) {
        return load_word<std::uint16_t>(start) |
               (load_word<std::uint16_t>(start + size - 2) << 16U);
    }
    return size == 0 ? 0 : load_word<std::uint8_t>(start);
}

/// Compares two texts of one size, except for their `last_word`s.
inline bool start_alike(std::string_view left, std::string_view right) noexcept {
    for (std::size_t start = 0; start + word_size < left.size(); start += word_size) {
        if (load_word(left.data() + start) != load_word(right.data() + start)) {
            return false;
        }
    }
    return true;
}

/// The same as `left == right`.
inline bool is_same_text(std::string_view left, std::string_view right) noexcept {
    return left.size() == right.size() && start_alike(left, right) &&
           last_word(left) == last_word(right);
}

} // namespace keel::inline KEEL_ABI::detail
