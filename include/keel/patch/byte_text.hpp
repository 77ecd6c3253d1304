#pragma once

// Snapshots and patches keep saved bytes in strings, which compare, hash and append them.

#include <keel/codec/binary.hpp>
#include <keel/core/config.hpp>

#include <cstddef>
#include <span>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

inline std::string_view chars_of(std::span<const std::byte> bytes) noexcept {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline std::string_view chars_of(binary_writer& written) noexcept {
    return {reinterpret_cast<const char*>(written.buffer().data()), written.buffer().size()};
}

inline const std::byte* bytes_of(std::string_view chars) noexcept {
    return reinterpret_cast<const std::byte*>(chars.data());
}

/// The characters as input for a `binary_reader`.
inline file_bytes input_of(std::string_view chars) noexcept {
    return {{bytes_of(chars), chars.size()}, 0};
}

inline std::string_view chars_between(const std::byte* begin, const std::byte* end) noexcept {
    return {reinterpret_cast<const char*>(begin), static_cast<std::size_t>(end - begin)};
}

} // namespace keel::inline KEEL_ABI::detail
