#pragma once

// Making a prefab, and applying overrides to one: the two calls that write its file.

#include <keel/archive/root_source.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/instance/library.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Saves a value under a key of the library's sources, in the form that the key calls for.
KEEL_API result<void> write_prefab(const prefab_library& library, std::string_view key,
                                   const root_source& root, const limits& most);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/prefab/writing.ipp>
#endif
