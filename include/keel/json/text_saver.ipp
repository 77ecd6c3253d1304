#pragma once

#include <keel/json/text_saver.hpp>

#include <keel/archive/file_saver.hpp>
#include <keel/archive/id_settler.hpp>
#include <keel/archive/trial_load.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/codec/progress.hpp>
#include <keel/core/cold_call.hpp>
#include <keel/core/span_of.hpp>
#include <keel/core/spin_lock.hpp>
#include <keel/format/frame.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/io/whole_file.hpp>
#include <keel/json/comment_keeper.hpp>
#include <keel/json/layout.hpp>
#include <keel/json/saved_message.hpp>
#include <keel/json/text_printer.hpp>
#include <keel/json/wide_string_marker.hpp>
#include <keel/patch/image_file.hpp>

#include <cstdint>
#include <span>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// One save as text.
class text_saver {
public:
    /// It refers to its arguments. `path` may be null.
    text_saver(const catalog& types, const save_options& options, const file_path* path)
        : types_(types), options_(options), path_(path) {}

    // Call one of these, once.

    /// `origin` has the comments of a document. It is null for any other value, whose comments are
    /// with its objects' ids.
    inline result<std::string> save(const root_source& root, const text_origin* origin);
    inline result<std::string> save(const graph_image& image);

private:
    // These two get the binary form, and add to its tables what that form does not hold.

    inline result<void> encode(const root_source& root, unfiled_ids& used);
    inline result<void> encode(const graph_image& image);

    /// Keeps the binary form, and reads its tables.
    inline result<void> open(result<byte_buffer> bytes);

    /// The steps after `encode`. If they succeed, the ids count as saved.
    inline result<std::string> complete(unfiled_ids& used, const text_origin* origin);

    /// Prints the message and frees its bytes.
    inline result<std::string> print(const text_origin& origin);

    /// Checks the whole text, and writes it if there is a path.
    [[nodiscard]] inline result<void> finish(const std::string& text) const;

    const catalog& types_;
    /// Null for a document.
    const shape* root_type_ = nullptr;
    const save_options& options_;
    const file_path* path_;
    byte_buffer bytes_;
    saved_message message_;
};

result<std::string> text_saver::save(const root_source& root, const text_origin* origin) {
    unfiled_ids used;
    const result<void> encoded = encode(root, used);
    return encoded ? complete(used, origin) : encoded.error();
}

result<std::string> text_saver::save(const graph_image& image) {
    const result<void> encoded = encode(image);
    text_origin origin;
    if (id_file* const file = image.unfiled.file.get()) {
        const spin_lock::guard held{file->lock}; // another thread may be loading into the graph
        origin = file->origin;
    }
    return encoded ? complete(image.unfiled, &origin) : encoded.error();
}

result<std::string> text_saver::complete(unfiled_ids& used, const text_origin* origin) {
    const text_origin no_origin;
    if (origin == nullptr) {
        origin = used.file.get() != nullptr ? &used.file.get()->origin : &no_origin;
    }
    result<std::string> text = print(*origin);
    if (text) {
        if (const result<void> finished = finish(*text); !finished) {
            return finished.error();
        }
        used.commit();
    }
    return text;
}

result<void> text_saver::encode(const root_source& root, unfiled_ids& used) {
    root_type_ = root.type;
    const catalog no_classes;
    const save_options with_ids{.ids = ids::all,
                                .limits = options_.limits,
                                .prefabs = options_.prefabs,
                                .dropped = options_.dropped};
    const file_saver out{root.kept != nullptr ? no_classes : types_, with_ids, root};
    if (result<void> opened = open(out->encode(root)); !opened) {
        return opened;
    }
    if (path_ != nullptr && out->may_be_refused()) {
        if (result<void> loaded = try_loading(types_, root, options_); !loaded) {
            return loaded;
        }
    }
    used = std::move(out->ids().unfiled());
    if (root.kept != nullptr) {
        copy_wide_strings(message_, *root.kept, out->objects());
        // A document keeps its ports in the order that its text had them.
        message_.types.get()->ports = root.kept->source.get()->ports;
    } else {
        mark_wide_strings(types_, message_, root_type_);
        mark_kept_wide_strings(message_, out->objects());
    }
    return {};
}

result<void> text_saver::encode(const graph_image& image) {
    root_type_ = image.modules.has_unloaded() ? nullptr : image.root_type;
    result<void> opened = open(saved_file_of(image, {.ids = ids::all,
                                                     .limits = options_.limits,
                                                     .prefabs = options_.prefabs,
                                                     .dropped = options_.dropped}));
    if (opened) {
        mark_wide_strings(types_, message_, root_type_);
    }
    // With instances, the message has other definitions than the image.
    if (opened && !image.schema.get()->has_instances) {
        mark_kept_wide_strings(message_, span_of(image.kept_classes));
    }
    return opened;
}

result<void> text_saver::open(result<byte_buffer> bytes) {
    if (!bytes) {
        return bytes.error();
    }
    bytes_ = std::move(*bytes);
    return message_.open(bytes_);
}

result<std::string> text_saver::print(const text_origin& origin) {
    comment_keeper comments{types_, root_type_, origin, path_};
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
        [&] { return text_saver{types, options, path}.save(root, nullptr); });
}

result<std::string> text_of_image(const catalog& types, const graph_image& image,
                                  const save_options& options, const file_path* path) {
    return hide_cold_calls<std::string>(
        [&] { return text_saver{types, options, path}.save(image); });
}

result<std::string> text_of_document(const catalog& types, document_graph& graph,
                                     const save_options& options, const file_path* path) {
    return hide_cold_calls<std::string>([&] {
        return text_saver{types, options, path}.save({.kept = &graph.root}, &graph.origin);
    });
}

result<std::string> print_document(document_graph& graph, const save_options& options) {
    const text_origin no_comments;
    return text_saver{{}, options, nullptr}.save({.kept = &graph.root}, &no_comments);
}

} // namespace keel::inline KEEL_ABI::detail
