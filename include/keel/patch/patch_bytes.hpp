#pragma once

// A patch as bytes. See "Patches" in docs/format.md.

#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/result.hpp>
#include <keel/patch/patch_data.hpp>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

inline constexpr std::uint8_t patch_version = 1;

/// Appends the bytes.
KEEL_API void write_patch(binary_writer& out, const patch_view& patch);

/// Reads and checks them. `is_inverse` receives the direction that the patch was written in.
KEEL_API result<counted_ptr<patch_data>> read_patch(std::string_view bytes, bool& is_inverse);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/patch_bytes.ipp>
#endif
