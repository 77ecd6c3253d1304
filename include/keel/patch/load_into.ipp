#pragma once

#include <keel/patch/load_into.hpp>

#include <keel/archive/bytes.hpp>
#include <keel/archive/files.hpp>
#include <keel/io/whole_file.hpp>
#include <keel/patch/restorer.hpp>

namespace keel::inline KEEL_ABI::detail {

result<void> load_bytes_into(const catalog& types, const root_source& root, bool is_const,
                             std::span<const std::byte> bytes, const load_options& options) {
    const auto load = [&](const root_target& into) {
        return load_bytes(types, bytes, options, into);
    };
    return reload_graph(types, load, root, is_const, options);
}

result<void> load_file_into(const catalog& types, const root_source& root, bool is_const,
                            const file_path& path, const load_options& options) {
    const auto load = [&](const root_target& into) {
        return load_file(types, path, options, into);
    };
    return naming_file(reload_graph(types, load, root, is_const, options), path);
}

} // namespace keel::inline KEEL_ABI::detail
