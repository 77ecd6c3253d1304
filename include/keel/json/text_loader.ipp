#pragma once

#include <keel/json/text_loader.hpp>

#include <keel/archive/file_loader.hpp>
#include <keel/archive/loader.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/core/function_ref.hpp>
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

#include <utility>

namespace keel::inline KEEL_ABI::detail {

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

/// Loads the message that a parser has made. `origin` has the text's comments.
using converted_loader = function_ref<result<void>(text_parser& parser, text_origin& origin)>;

/// Gives an error of the loader its line. The tape's nodes are gone by then, so it parses again.
KEEL_COLD inline error locate_in_text(const catalog& types, std::string_view text,
                                      const load_options& options, const shape* root,
                                      const error& cause) {
    if (cause.code() == errc::cancelled) {
        return cause;
    }
    const result<json_tape> tape = text_parser::parse(text, options.limits);
    if (!tape) {
        return cause;
    }
    text_parser parser{types, *tape, options};
    return parser.convert(root) ? parser.locate(cause) : cause;
}

/// The steps that values and documents share. `root` is null for a document.
inline result<void> convert_and_load(const catalog& types, std::string_view text,
                                     const load_options& options, const shape* root,
                                     const file_path* path, converted_loader load) {
    result<json_tape> tape = text_parser::parse(text, options.limits);
    if (!tape) {
        return tape.error();
    }
    result<void> loaded;
    {
        text_parser parser{types, *tape, options};
        if (result<void> converted = parser.convert(root); !converted) {
            return converted;
        }
        text_origin origin = tape->has_annotations ? origin_of(*tape, path) : text_origin{};
        // The nodes take about as much memory as the text, and the objects can use that.
        parser.release_objects();
        tape->release_nodes();
        loaded = load(parser, origin);
        if (loaded) {
            parser.report_unowned();
            return loaded;
        }
    }
    return locate_in_text(types, text, options, root, loaded.error());
}

result<void> value_of_text(const catalog& types, std::string_view text, const load_options& options,
                           const root_target& root, const file_path* path) {
    clear_report(options);
    const auto read = [&](const frame& message, const root_target& into, text_parser& parser,
                          text_origin& origin) {
        // The comments are kept with the ids that the load has given to the objects.
        const loader* reader = nullptr;
        const auto keep_comments = [&] {
            if (id_file* const file = reader->id_file_made()) {
                file->is_text = true;
                file->origin = std::move(origin);
            }
        };
        const auto keep_and_inspect = [&](bool has_ids) {
            keep_comments();
            (*root.inspect)(has_ids);
        };
        const root_target::inspection inspect{keep_and_inspect};
        root_target target = into;
        target.inspect = root.inspect != nullptr ? &inspect : nullptr;
        const file_loader in{types, options, message, target};
        reader = &*in;
        result<void> loaded = in->read(message, target);
        if (loaded && root.inspect == nullptr) {
            keep_comments();
        }
        // A message whose instances have been expanded has other definitions than the text.
        if (loaded && options.unknown == unknown::keep && into.prepare == nullptr) {
            remember_wide_strings(*in, parser.schema());
        }
        return loaded;
    };
    const auto load = [&](text_parser& parser, text_origin& origin) {
        return load_message(types, parser.message(), options, root,
                            [&](const frame& message, const root_target& into) {
                                return read(message, into, parser, origin);
                            });
    };
    return convert_and_load(types, text, options, root.type, path, load);
}

result<document> document_of_text(const catalog& types, std::string_view text,
                                  const load_options& options, const file_path* path) {
    // A document keeps all that it reads, so the parser must refuse a value that has no type.
    const load_options keeping{.unknown = unknown::keep, .limits = options.limits};
    document made = document_access::make_empty();
    document_graph& graph = document_access::graph_of(made);
    const auto load = [&](text_parser& parser, text_origin& origin) {
        result<void> loaded = graph.load(parser.message(), options);
        if (loaded) {
            parser.schema().mark_wide_strings(*graph.root.source.get());
            draft_writer::mark_wide_strings(graph.root.type, parser.root_type());
            graph.origin = std::move(origin);
        }
        return loaded;
    };
    if (const result<void> loaded = convert_and_load(types, text, keeping, nullptr, path, load);
        !loaded) {
        return loaded.error();
    }
    return made;
}

} // namespace keel::inline KEEL_ABI::detail
