#pragma once

#include <keel/core/config.hpp>
#include <keel/core/slice.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

class json_layout;

/// What an export says of a `flow::host`. See `editor_facts`.
struct host_names {
    slice<const std::string_view> scripts;
    slice<const std::string_view> own_checks;
};

/// Prints the value of the key `host` in an exported catalog.
KEEL_API void print_host(json_layout& out, const host_names& host);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/host_printer.ipp>
#endif
