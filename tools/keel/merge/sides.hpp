#pragma once

// The words that all parts of the merge share. docs/architecture.md has an overview.

#include <keel/codec/binary.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/text.hpp>
#include <keel/format/schema.hpp>
#include <keel/patch/byte_text.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tool::merging {

namespace detail = keel::detail;

using detail::binary_writer;
using detail::chars_of;
using detail::concatenate;
using detail::function_ref;
using detail::name_table;
using detail::object_id;
using detail::saved_definition;
using detail::saved_type;
using detail::type_code;

/// The three versions of a merge. They index a `three`.
enum side : std::uint8_t { base, ours, theirs };

template <class T>
using three = std::array<T, 3>;

inline constexpr std::array all_sides{base, ours, theirs};
inline constexpr std::array branches{ours, theirs};
/// For a search in which the base counts last.
inline constexpr std::array newest_first{ours, theirs, base};

constexpr side opposite(side branch) noexcept {
    return branch == ours ? theirs : ours;
}

constexpr std::string_view name_of(side which) noexcept {
    return three<std::string_view>{"the base", "ours", "theirs"}[which];
}

/// The branch that has changed something, or ours if both have.
template <class T>
side changed_side(const three<T>& versions) {
    return versions[ours] == versions[base] ? theirs : ours;
}

template <class T>
const T& changed_one(const three<T>& versions) {
    return versions[changed_side(versions)];
}

/// Whether something stays: a branch has added it, or neither has removed it.
constexpr bool survives(const three<bool>& has) noexcept {
    return has[base] ? has[ours] && has[theirs] : has[ours] || has[theirs];
}

/// The results of `make` for the three sides.
template <class Make>
auto for_each_side(Make make) {
    return three<decltype(make(base))>{make(base), make(ours), make(theirs)};
}

inline void put_chars(binary_writer& out, std::string_view bytes) {
    out.put_bytes(bytes.data(), bytes.size());
}

} // namespace tool::merging
