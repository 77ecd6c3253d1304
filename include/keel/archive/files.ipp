#pragma once

#include <keel/archive/files.hpp>

#include <keel/archive/file_saver.hpp>
#include <keel/archive/trial_load.hpp>
#include <keel/core/cold_call.hpp>
#include <keel/format/frame.hpp>
#include <keel/io/whole_file.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace keel::inline KEEL_ABI::detail {

result<void> save_file(const catalog& types, const root_source& root, const file_path& path,
                       const save_options& options) {
    return hide_cold_calls([&]() -> result<void> {
        const file_saver out{types, options, root};
        const result<byte_buffer> bytes = out->encode(root);
        result<void> written = !bytes                  ? bytes.error()
                               : out->may_be_refused() ? try_loading(types, root, options)
                                                       : result<void>{};
        if (written) {
            written = write_file(path, *bytes, options.progress);
        }
        if (written) {
            out->ids().commit();
        }
        return naming_file<void>(written, path);
    });
}

result<void> load_file(const catalog& types, const file_path& path, const load_options& options,
                       const root_target& root) {
    return hide_cold_calls([&]() -> result<void> {
        const result<byte_buffer> bytes = read_keel_file(path, options);
        return naming_file<void>(bytes ? load_bytes(types, *bytes, options, root) : bytes.error(),
                                 path);
    });
}

result<byte_buffer> read_keel_file(const file_path& path, const load_options& options) {
    const auto check_header = [&](std::span<const std::byte> start, std::uint64_t size) {
        const result<frame_header> header = read_file_header(start, size, options.limits.size);
        return header ? result<void>{} : header.error();
    };
    clear_report(options);
    return read_file(path, options.progress, check_header);
}

} // namespace keel::inline KEEL_ABI::detail
