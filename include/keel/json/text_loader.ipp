#pragma once

#include <keel/json/text_loader.hpp>

#include <keel/archive/loader.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/document/access.hpp>
#include <keel/document/graph.hpp>
#include <keel/format/frame.hpp>
#include <keel/format/kept.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/json/comment_keeper.hpp>
#include <keel/json/draft_writer.hpp>
#include <keel/json/tape.hpp>
#include <keel/json/text_parser.hpp>
#include <keel/match/unknown.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Stores a text's comments with the ids that a load has just given to its objects.
inline void remember_origin(const loader& done, const json_tape& tape, const file_path* path) {
    if (id_file* const file = done.id_file_made()) {
        file->origin = origin_of(tape, path);
    }
}

/// Marks the wide strings among the fields that `unknown::keep` has kept, so that a later save
/// prints them as strings. All kept fields share one schema, so any object with some leads to it.
inline void remember_wide_strings(const loader& done, const draft_writer& drafted) {
    for (const decoder::entry& each : done.objects()) {
        const kept_data* const kept =
            each.target.get() == nullptr ? nullptr : kept_of(*each.target.get());
        if (kept != nullptr && kept->layout.get() != nullptr) {
            drafted.mark_wide_strings(*kept->layout.get()->source.get());
            return;
        }
    }
}

result<void> value_of_text(const catalog& types, std::string_view text, const load_options& options,
                           const root_target& root, const file_path* path) {
    clear_report(options);
    const result<json_tape> tape = text_parser::parse(text, options.limits);
    if (!tape) {
        return tape.error();
    }
    const auto load = [&](const frame& message, const draft_writer& drafted) {
        loader in{types, options, loader::scope::file};
        result<void> loaded = in.read(message, root);
        if (loaded) {
            remember_origin(in, *tape, path);
            if (options.unknown == unknown::keep) {
                remember_wide_strings(in, drafted);
            }
        }
        return loaded;
    };
    return text_parser{types, *tape, options}.read(root.type, load);
}

result<document> document_of_text(const catalog& types, std::string_view text,
                                  const load_options& options, const file_path* path) {
    const result<json_tape> tape = text_parser::parse(text, options.limits);
    if (!tape) {
        return tape.error();
    }
    // A document keeps all that it reads, so the parser must refuse a value that has no type.
    const load_options keeping{
        .unknown = unknown::keep, .limits = options.limits, .progress = options.progress};
    text_parser parser{types, *tape, keeping};
    document made = document_access::make_empty();
    document_graph& graph = document_access::graph_of(made);
    const auto load = [&](const frame& message, const draft_writer& drafted) {
        result<void> loaded = graph.load(message, options);
        if (loaded) {
            drafted.mark_wide_strings(*graph.root.source.get());
            draft_writer::mark_wide_strings(graph.root.type, parser.root_type());
        }
        return loaded;
    };
    if (const result<void> loaded = parser.read(nullptr, load); !loaded) {
        return loaded.error();
    }
    graph.origin = origin_of(*tape, path);
    return made;
}

} // namespace keel::inline KEEL_ABI::detail
