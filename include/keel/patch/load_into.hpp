#pragma once

#include <keel/archive/options.hpp>
#include <keel/archive/root_source.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/io/file_path.hpp>
#include <keel/patch/edited_root.hpp>

#include <cstddef>
#include <span>

namespace keel::inline KEEL_ABI {

namespace detail {

KEEL_API result<void> load_file_into(const catalog& types, const root_source& root, bool is_const,
                                     const file_path& path, const load_options& options);
KEEL_API result<void> load_bytes_into(const catalog& types, const root_source& root, bool is_const,
                                      std::span<const std::byte> bytes,
                                      const load_options& options);

} // namespace detail

/// Brings a graph to the state of a file, in place. Objects are matched by their persistent ids, so
/// the file must have those. On an error nothing has changed.
///
///     keel::load_into(types, level, "level.keel").value();
template <class T>
result<void> load_into(const catalog& types, T& root, const file_path& path,
                       const load_options& options = {}) {
    static_assert(detail::edited_root<T>::require_changeable());
    return detail::load_file_into(types, detail::edited_root<T>{root}.source(),
                                  detail::edited_root<T>::is_const, path, options);
}

/// The same for the bytes of a file.
template <class T>
result<void> from_bytes_into(const catalog& types, T& root, std::span<const std::byte> bytes,
                             const load_options& options = {}) {
    static_assert(detail::edited_root<T>::require_changeable());
    return detail::load_bytes_into(types, detail::edited_root<T>{root}.source(),
                                   detail::edited_root<T>::is_const, bytes, options);
}

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/patch/load_into.ipp>
#endif
