#pragma once

#include <keel/json/text_saver.hpp>

#include <keel/archive/file_saver.hpp>
#include <keel/archive/id_settler.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/codec/progress.hpp>
#include <keel/core/cold_call.hpp>
#include <keel/core/span_of.hpp>
#include <keel/format/frame.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/io/whole_file.hpp>
#include <keel/json/comment_keeper.hpp>
#include <keel/json/layout.hpp>
#include <keel/json/saved_message.hpp>
#include <keel/json/text_printer.hpp>
#include <keel/json/wide_string_marker.hpp>

#include <cstdint>
#include <span>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// One save as text.
class text_saver {
public:
    /// It refers to its arguments. `path` may be null.
    text_saver(const catalog& types, const root_source& root, const save_options& options,
               const file_path* path)
        : types_(types), root_(root), options_(options), path_(path) {}

    /// Call it once. `origin` has the comments of a document. It is null for any other value, whose
    /// comments are with its objects' ids.
    inline result<std::string> save(const text_origin* origin);

private:
    /// Saves the value in the binary form, and adds to its tables what that form does not hold.
    inline result<void> encode();

    /// Prints the message and frees its bytes.
    inline result<std::string> print(const text_origin& origin);

    /// Checks the whole text, and writes it if there is a path.
    [[nodiscard]] inline result<void> finish(const std::string& text) const;

    const catalog& types_;
    const root_source& root_;
    const save_options& options_;
    const file_path* path_;
    byte_buffer bytes_;
    saved_message message_;
    unfiled_ids ids_;
};

result<std::string> text_saver::save(const text_origin* origin) {
    if (const result<void> encoded = encode(); !encoded) {
        return encoded.error();
    }
    const text_origin no_origin;
    if (origin == nullptr) {
        origin = ids_.file.get() != nullptr ? &ids_.file.get()->origin : &no_origin;
    }
    result<std::string> text = print(*origin);
    if (text) {
        if (const result<void> finished = finish(*text); !finished) {
            return finished.error();
        }
        ids_.commit();
    }
    return text;
}

result<void> text_saver::encode() {
    const catalog no_classes;
    const save_options with_ids{.ids = ids::all, .limits = options_.limits};
    const file_saver out{root_.kept != nullptr ? no_classes : types_, with_ids, root_};
    result<byte_buffer> bytes = out->encode(root_);
    if (!bytes) {
        return bytes.error();
    }
    bytes_ = std::move(*bytes);
    ids_ = std::move(out->ids().unfiled());
    if (result<void> opened = message_.open(bytes_); !opened) {
        return opened;
    }
    if (root_.kept != nullptr) {
        copy_wide_strings(message_, *root_.kept, out->objects());
        // A document keeps its ports in the order that its text had them.
        message_.types.get()->ports = root_.kept->source.get()->ports;
    } else {
        mark_wide_strings(types_, message_, *root_.type);
        mark_kept_wide_strings(message_, out->objects());
    }
    return {};
}

result<std::string> text_saver::print(const text_origin& origin) {
    comment_keeper comments{types_, root_.type, origin, path_};
    container_kinds kinds;
    result<std::string> text = print_message(message_, options_, comments.schema_address(),
                                             comments.has_comments() ? &kinds : nullptr);
    bytes_ = {};
    if (text && comments.has_comments()) {
        return comments.add_comments(*text, kinds);
    }
    return text;
}

result<void> text_saver::finish(const std::string& text) const {
    const std::uint64_t size = text.size();
    if (result<void> fits = check_size(size, options_.limits.size); !fits) {
        return fits;
    }
    if (!progress_listener{&options_.progress}.tell({progress::stage::encoding, size, size})) {
        return cancellation();
    }
    if (path_ == nullptr) {
        return {};
    }
    return write_file(*path_, std::as_bytes(span_of(text)), options_.progress);
}

result<std::string> text_of_value(const catalog& types, const root_source& root,
                                  const save_options& options, const file_path* path) {
    return hide_cold_calls<std::string>(
        [&] { return text_saver{types, root, options, path}.save(nullptr); });
}

result<std::string> text_of_document(const catalog& types, document_graph& graph,
                                     const save_options& options, const file_path* path) {
    return hide_cold_calls<std::string>([&] {
        return text_saver{types, {.kept = &graph.root}, options, path}.save(&graph.origin);
    });
}

result<std::string> print_document(document_graph& graph, const save_options& options) {
    const text_origin no_comments;
    return text_saver{{}, {.kept = &graph.root}, options, nullptr}.save(&no_comments);
}

} // namespace keel::inline KEEL_ABI::detail
