#pragma once

#include <keel/json/live_text.hpp>

#include <keel/io/whole_file.hpp>
#include <keel/json/text.hpp>
#include <keel/json/text_saver.hpp>
#include <keel/patch/restorer.hpp>

namespace keel::inline KEEL_ABI {
namespace detail {

result<void> load_text_into(const catalog& types, const root_source& root, bool is_const,
                            std::string_view text, const load_options& options) {
    const auto load = [&](const root_target& into) {
        return load_text(types, text, options, into);
    };
    return reload_graph(types, load, root, is_const, options);
}

result<void> load_text_file_into(const catalog& types, const root_source& root, bool is_const,
                                 const file_path& path, const load_options& options) {
    const auto load = [&](const root_target& into) {
        return load_text_file(types, path, options, into);
    };
    return naming_file(reload_graph(types, load, root, is_const, options), path);
}

/// `path` is the file to replace, or null.
inline result<std::string> text_of_snapshot(const snapshot& state, const save_options& options,
                                            const file_path* path) {
    const result<const graph_image*> image = image_of(state);
    return image ? text_of_image(catalog_of(state), **image, options, path) : image.error();
}

} // namespace detail

result<std::string> to_json(const catalog&, const snapshot& state, const save_options& options) {
    return detail::text_of_snapshot(state, options, nullptr);
}

result<void> save_json(const catalog&, const snapshot& state, const file_path& path,
                       const save_options& options) {
    const result<std::string> text = detail::text_of_snapshot(state, options, &path);
    return detail::naming_file<void>(text ? result<void>{} : text.error(), path);
}

} // namespace keel::inline KEEL_ABI
