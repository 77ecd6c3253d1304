#pragma once

// The hash tables of keel's internal code. Each further type of std::unordered_map or std::map
// would cost a header-only file about 25 ms to compile. So a table of anything else is a
// `number_table` or a `name_table`, with indices into a `vector` as its values.

#include <keel/core/config.hpp>
#include <keel/core/name_table.hpp>

#include <cstdint>
#include <unordered_map>

namespace keel::inline KEEL_ABI::detail {

/// A hash table from numbers to numbers.
struct number_table : std::unordered_map<std::uint64_t, std::uint64_t> {
    /// The same as the base's two, which would each be compiled apart from `insert`.
    std::uint64_t& operator[](std::uint64_t key) { return insert({key, 0}).first->second; }
};

/// An address as a key of a `number_table`.
inline std::uint64_t key_of_address(const void* address) noexcept {
    return reinterpret_cast<std::uintptr_t>(address);
}

} // namespace keel::inline KEEL_ABI::detail
