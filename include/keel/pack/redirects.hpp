#pragma once

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI {

/// The key of the file in which `keel mv` lists the keys that have been renamed. Each of its lines
/// is `old key -> new key`.
inline constexpr std::string_view redirects_key = "keel-redirects.txt";

namespace detail {

/// One renamed key.
struct redirect {
    std::string from;
    std::string to;
};

/// The redirects in the text of that file. Blank lines, and those that start with `#` and have no
/// arrow, are passed over.
KEEL_API result<vector<redirect>> parse_redirects(std::string_view text);

} // namespace detail
} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/pack/redirects.ipp>
#endif
