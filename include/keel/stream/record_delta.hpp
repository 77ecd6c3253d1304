#pragma once

// A delta makes an object's new record from the bytes of its last one. It knows nothing of types,
// so it serves every kind of field and any reader. See "Changes" in docs/format.md.

#include <keel/codec/binary.hpp>
#include <keel/core/config.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The Changes section starts with this varint.
inline constexpr std::uint64_t changes_version = 1;

/// The low bits of the varint that starts an entry of the Changes section. The other bits say how
/// far its object's number is above that of the entry before.
inline constexpr std::uint64_t change_is_whole = 1;
inline constexpr std::uint64_t change_has_wires = 2;
inline constexpr unsigned change_flag_bits = 2;

/// Appends a short delta that leads from `before` to `after`. It takes linear time.
KEEL_API void write_delta(binary_writer& out, std::string_view before, std::string_view after);

/// Reads a delta, and appends the record that it makes to `after`. That is never longer than
/// `before` and the delta together.
[[nodiscard]] KEEL_API bool read_delta(binary_reader& in, std::string_view before,
                                       std::string& after);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/stream/record_delta.ipp>
#endif
