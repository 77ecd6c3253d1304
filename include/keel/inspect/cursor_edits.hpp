#pragma once

// Checks a cursor's edits, in the same way for the program's values and for documents, and passes
// them on to the `cursor_view`. Give each function a copy of the cursor's path, since the user's
// code may destroy the cursor meanwhile.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/inspect/access_options.hpp>
#include <keel/inspect/cursor_path.hpp>
#include <keel/value/value.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Does the work of `insert` and `append`, and with a `key` that of `insert_key`. Each pointer may
/// be null. No index means the end.
KEEL_API result<cursor_path> insert_at(const cursor_path& container, const std::size_t* index,
                                       const value* key, const value* given,
                                       const access_options& options);

KEEL_API result<void> set_at(const cursor_path& path, const value& given,
                             const access_options& options);

KEEL_API result<void> erase_at(const cursor_path& container, std::size_t index,
                               const access_options& options);

KEEL_API result<void> erase_key_at(const cursor_path& container, const value& key,
                                   const access_options& options);

KEEL_API result<void> move_at(const cursor_path& list, std::size_t from, std::size_t to,
                              const access_options& options);

KEEL_API result<cursor_path> choose_at(const cursor_path& variant, std::string_view label,
                                       const access_options& options);

KEEL_API result<cursor_path> create_at(const cursor_path& handle, std::string_view class_name,
                                       const access_options& options);

/// A null `object` empties the handle.
KEEL_API result<void> point_handle(const cursor_path& handle, const cursor_path& object,
                                   const access_options& options);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/inspect/cursor_edits.ipp>
#endif
