#pragma once

// Does the work of a cursor's functions that go through a container's elements and keys.

#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/inspect/access_options.hpp>
#include <keel/inspect/cursor_path.hpp>
#include <keel/value/value.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Is given the path to an element, and its key, which is empty in a list.
using path_visitor = function_ref<void(const cursor_path&, const value&)>;

KEEL_API result<void> visit_elements(const cursor_path& whole, std::size_t first, std::size_t count,
                                     path_visitor visit);

KEEL_API result<void> visit_entries(const cursor_path& whole, const compound& keys,
                                    path_visitor visit);

KEEL_API cursor_path path_to_key(const cursor_path& map, std::size_t index);

KEEL_API result<compound> copy_keys(const cursor_path& container, std::size_t first,
                                    std::size_t count, const access_options& options);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/inspect/cursor_elements.ipp>
#endif
