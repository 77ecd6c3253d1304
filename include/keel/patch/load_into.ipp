#pragma once

#include <keel/patch/load_into.hpp>

#include <keel/archive/bytes.hpp>
#include <keel/archive/files.hpp>
#include <keel/core/cold_call.hpp>
#include <keel/core/span_of.hpp>
#include <keel/io/whole_file.hpp>
#include <keel/patch/restorer.hpp>

namespace keel::inline KEEL_ABI::detail {

result<void> load_bytes_into(const catalog& types, const root_source& root, bool is_const,
                             std::span<const std::byte> bytes, const load_options& options) {
    return hide_cold_calls([&] {
        const auto load = [&](const root_target& into) {
            return load_bytes(types, bytes, options, into);
        };
        result<void> status = reload_graph(types, load, root, is_const,
                                           {.context = options.context, .limits = options.limits});
        if (!status) {
            clear_report(options);
        }
        return status;
    });
}

result<void> load_file_into(const catalog& types, const root_source& root, bool is_const,
                            const file_path& path, const load_options& options) {
    return hide_cold_calls([&] {
        const result<byte_buffer> bytes = read_keel_file(path, options);
        return naming_file<void>(
            bytes ? load_bytes_into(types, root, is_const, span_of(*bytes), options)
                  : bytes.error(),
            path);
    });
}

} // namespace keel::inline KEEL_ABI::detail
