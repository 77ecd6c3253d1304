#pragma once

#include <keel/json/text.hpp>

#include <keel/core/cold_call.hpp>
#include <keel/document/access.hpp>
#include <keel/format/frame.hpp>
#include <keel/io/whole_file.hpp>
#include <keel/json/characters.hpp>
#include <keel/json/text_loader.hpp>
#include <keel/json/text_saver.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace keel::inline KEEL_ABI::detail {

/// The outcome of saving a text to that file.
inline result<void> outcome_of_saving(const result<std::string>& text, const file_path& path) {
    if (!text) {
        return with_file(text.error(), path);
    }
    return {};
}

result<std::string> print_text(const catalog& types, const root_source& root,
                               const save_options& options) {
    return text_of_value(types, root, options, nullptr);
}

result<std::string> print_text(const catalog& types, const document& root,
                               const save_options& options) {
    return text_of_document(types, document_access::graph_of(root), options, nullptr);
}

result<void> save_text(const catalog& types, const root_source& root, const file_path& path,
                       const save_options& options) {
    return outcome_of_saving(text_of_value(types, root, options, &path), path);
}

result<void> save_text(const catalog& types, const document& root, const file_path& path,
                       const save_options& options) {
    return outcome_of_saving(
        text_of_document(types, document_access::graph_of(root), options, &path), path);
}

result<void> load_text(const catalog& types, std::string_view text, const load_options& options,
                       const root_target& root) {
    return value_of_text(types, text, options, root, nullptr);
}

result<document> open_text(const catalog& types, std::string_view text,
                           const load_options& options) {
    return document_of_text(types, text, options, nullptr);
}

result<void> load_text_file(const catalog& types, const file_path& path,
                            const load_options& options, const root_target& root) {
    const result<byte_buffer> bytes = read_text_file(path, options);
    if (!bytes) {
        return with_file(bytes.error(), path);
    }
    return naming_file(value_of_text(types, as_text(*bytes), options, root, &path), path);
}

result<document> open_text_file(const catalog& types, const file_path& path,
                                const load_options& options) {
    const result<byte_buffer> bytes = read_text_file(path, options);
    if (!bytes) {
        return with_file(bytes.error(), path);
    }
    return naming_file(document_of_text(types, as_text(*bytes), options, &path), path);
}

result<byte_buffer> read_text_file(const file_path& path, const load_options& options) {
    clear_report(options);
    const auto check_start = [&](std::span<const std::byte>, std::uint64_t size) {
        return check_size(size, options.limits.size);
    };
    return hide_cold_calls<byte_buffer>(
        [&] { return read_file(path, options.progress, check_start); });
}

} // namespace keel::inline KEEL_ABI::detail
