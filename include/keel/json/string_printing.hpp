#pragma once

#include <keel/core/config.hpp>
#include <keel/json/text_buffer.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Appends `text` as a JSON string. If it is not UTF-8, this appends nothing and returns false.
KEEL_API bool append_quoted(text_buffer& out, std::string_view text);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/string_printing.ipp>
#endif
