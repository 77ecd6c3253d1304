#pragma once

// Text for graphs that are in use: loading into one, and saving a snapshot of one.

#include <keel/archive/options.hpp>
#include <keel/archive/root_source.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/io/file_path.hpp>
#include <keel/patch/edited_root.hpp>
#include <keel/patch/snapshot.hpp>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI {
namespace detail {

KEEL_API result<void> load_text_into(const catalog& types, const root_source& root, bool is_const,
                                     std::string_view text, const load_options& options);
KEEL_API result<void> load_text_file_into(const catalog& types, const root_source& root,
                                          bool is_const, const file_path& path,
                                          const load_options& options);

} // namespace detail

/// Brings a graph to the state of a text file, in place, as `load_into` does for a binary one. On
/// an error nothing has changed.
///
///     keel::load_json_into(types, level, "level.json").value();
template <class T>
result<void> load_json_into(const catalog& types, T& root, const file_path& path,
                            const load_options& options = {}) {
    static_assert(detail::edited_root<T>::require_changeable());
    return detail::load_text_file_into(types, detail::edited_root<T>{root}.source(),
                                       detail::edited_root<T>::is_const, path, options);
}

/// The same for a text in memory.
template <class T>
result<void> from_json_into(const catalog& types, T& root, std::string_view text,
                            const load_options& options = {}) {
    static_assert(detail::edited_root<T>::require_changeable());
    return detail::load_text_into(types, detail::edited_root<T>{root}.source(),
                                  detail::edited_root<T>::is_const, text, options);
}

/// The text that `to_json` would have given for the graph when the snapshot was taken. It uses no
/// object, so it may run on any thread.
[[nodiscard]] KEEL_API result<std::string> to_json(const catalog& types, const snapshot& state,
                                                   const save_options& options = {});

/// Writes that text to a file, as `save_json` does for a graph.
KEEL_API result<void> save_json(const catalog& types, const snapshot& state, const file_path& path,
                                const save_options& options = {});

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/json/live_text.ipp>
#endif
