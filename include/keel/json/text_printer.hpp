#pragma once

#include <keel/archive/options.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/json/layout.hpp>
#include <keel/json/saved_message.hpp>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Prints a message that has ids as the text that docs/text.md describes, without comments.
/// `schema_address` is the value for `"$schema"` with its quotes, or is empty. If `kinds` is not
/// null, it receives the kinds of the text's containers.
KEEL_API result<std::string> print_message(const saved_message& message,
                                           const save_options& options,
                                           std::string_view schema_address, container_kinds* kinds);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/text_printer.ipp>
#endif
