#pragma once

#include <keel/archive/bytes.hpp>

#include <keel/archive/file_loader.hpp>
#include <keel/archive/file_saver.hpp>
#include <keel/format/frame.hpp>

namespace keel::inline KEEL_ABI::detail {

result<byte_buffer> save_bytes(const catalog& types, const root_source& root,
                               const save_options& options) {
    const file_saver out{types, options, root};
    return out->save(root);
}

result<void> load_bytes(const catalog& types, std::span<const std::byte> bytes,
                        const load_options& options, const root_target& root) {
    clear_report(options);
    const result<frame> message = open_frame(bytes, options.limits.size);
    if (!message) {
        return message.error();
    }
    const auto read = [&](const frame& whole, const root_target& into) {
        const file_loader in{types, options, whole, into, file_loader::kept_schema::is_only_read};
        return in->read(whole, into);
    };
    return load_message(types, *message, options, root, read);
}

} // namespace keel::inline KEEL_ABI::detail
