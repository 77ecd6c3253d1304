#pragma once

#include <keel/reflect/member_padding.hpp>

namespace keel::inline KEEL_ABI::detail {

byte_counts count_bytes(const void* bytes, std::size_t first, std::size_t last) noexcept {
    std::size_t data = 0;
    for (std::size_t index = first; index < last; ++index) {
        data += static_cast<const unsigned char*>(bytes)[index] != 0 ? 1U : 0U;
    }
    return {data, last - first - data};
}

bool hides_member(const padding_check& test) noexcept {
    std::size_t size = test.count_own().data;
    for (const byte_counter count : test.entries) {
        size += count != nullptr ? count().padding : 0;
    }
    return size > test.listed_size;
}

} // namespace keel::inline KEEL_ABI::detail
