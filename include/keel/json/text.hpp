#pragma once

// Saving and loading as text. The calls mirror `to_bytes`, `from_bytes`, `save` and `load`.

#include <keel/archive/bytes.hpp>
#include <keel/archive/options.hpp>
#include <keel/archive/root_source.hpp>
#include <keel/archive/root_target.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/document/document.hpp>
#include <keel/io/file_path.hpp>

#include <string>
#include <string_view>
#include <type_traits>

namespace keel::inline KEEL_ABI {
namespace detail {

// The work of the templates below. In each pair, the second is for a document.

KEEL_API result<std::string> print_text(const catalog& types, const root_source& root,
                                        const save_options& options);
KEEL_API result<std::string> print_text(const catalog& types, const document& root,
                                        const save_options& options);

KEEL_API result<void> save_text(const catalog& types, const root_source& root,
                                const file_path& path, const save_options& options);
KEEL_API result<void> save_text(const catalog& types, const document& root, const file_path& path,
                                const save_options& options);

KEEL_API result<void> load_text(const catalog& types, std::string_view text,
                                const load_options& options, const root_target& root);
KEEL_API result<document> open_text(const catalog& types, std::string_view text,
                                    const load_options& options);

KEEL_API result<void> load_text_file(const catalog& types, const file_path& path,
                                     const load_options& options, const root_target& root);
KEEL_API result<document> open_text_file(const catalog& types, const file_path& path,
                                         const load_options& options);

/// Reads a whole file into memory, unless it is larger than the limit.
KEEL_API result<byte_buffer> read_text_file(const file_path& path, const load_options& options);

} // namespace detail

/// The text of a file that holds `value`, which is anything that `to_bytes` takes, or a `document`.
///
/// Each object that has no persistent id gets one. If the objects or the document were read from a
/// text, its comments are written again.
template <class T>
[[nodiscard]] result<std::string> to_json(const catalog& types, const T& value,
                                          const save_options& options = {}) {
    if constexpr (std::is_same_v<T, document>) {
        return detail::print_text(types, value, options);
    } else {
        return detail::print_text(types, detail::root_source::of(value), options);
    }
}

/// Reads the value in a text, by the same rules as `from_bytes`.
///
/// T may be `document`. The catalog is then needed only for types that the text's schema lacks.
template <class T>
[[nodiscard]] result<T> from_json(const catalog& types, std::string_view text,
                                  const load_options& options = {}) {
    if constexpr (std::is_same_v<T, document>) {
        return detail::open_text(types, text, options);
    } else {
        return detail::loaded_value<T>([&](const detail::root_target& root) {
            return detail::load_text(types, text, options, root);
        });
    }
}

/// Writes what `to_json` gives to a file. If it replaces a text, it keeps that text's comments. If
/// it fails, a file that was there is unchanged.
template <class T>
result<void> save_json(const catalog& types, const T& value, const file_path& path,
                       const save_options& options = {}) {
    if constexpr (std::is_same_v<T, document>) {
        return detail::save_text(types, value, path, options);
    } else {
        return detail::save_text(types, detail::root_source::of(value), path, options);
    }
}

/// Reads a file as `from_json` reads a string.
///
///     keel::result<keel::ref<Node>> level = keel::load_json<keel::ref<Node>>(types, "level.json");
template <class T>
result<T> load_json(const catalog& types, const file_path& path, const load_options& options = {}) {
    if constexpr (std::is_same_v<T, document>) {
        return detail::open_text_file(types, path, options);
    } else {
        return detail::loaded_value<T>([&](const detail::root_target& root) {
            return detail::load_text_file(types, path, options, root);
        });
    }
}

/// Lets an `asset_cache` load text files too: `{.text = keel::json_form}`.
inline constexpr text_form json_form{&detail::load_text, &detail::save_text};

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/json/text.ipp>
#endif
