#include "class_unifier.hpp"
#include "comment_merger.hpp"
#include "files.hpp"
#include "graph_merger.hpp"
#include "inputs.hpp"
#include "instance_rules.hpp"
#include "lines.hpp"
#include "version_writer.hpp"

#include <keel/core/span_of.hpp>
#include <keel/json/comment_writer.hpp>
#include <keel/json/json_reader.hpp>
#include <keel/json/saved_message.hpp>
#include <keel/json/text.hpp>
#include <keel/json/text_printer.hpp>

#include <optional>
#include <utility>

namespace tool::merging {
namespace {

constexpr std::string_view result_name = "the result of the merge";

/// A document as a file of either form.
keel::result<std::string> bytes_of(const keel::document& contents, const merge_options& options) {
    if (options.wants_text) {
        return keel::to_json({}, contents, {.limits = options.limits});
    }
    return contents.to_bytes({.limits = options.limits})
        .transform([](const keel::byte_buffer& all) {
            return std::string{chars_of(detail::span_of(all))};
        });
}

/// Reads three files, and merges them for either winner.
class file_merger {
public:
    file_merger(const three<source>& files, const merge_options& options)
        : files_(files), options_(options), read_(files, options.limits, options.wants_text) {}

    keel::result<void> read() {
        if (keel::result<void> done = read_.read(); !done) {
            return done;
        }
        if (read_.schemas && !options_.wants_text) {
            return keel::error{keel::errc::unknown_name,
                               "a text lacks some of its types, so the result cannot be binary; "
                               "merge to a .json file"};
        }
        share_stubs(read_.work, read_.versions);
        return {};
    }

    [[nodiscard]] std::vector<std::string> missing_prefabs() const {
        return prefabs_.missing_keys();
    }

    /// The result has been loaded once. A text has no byte order mark, and its lines end in LF.
    keel::result<std::string> merge(side winner) {
        version merged = merge_graphs(read_.work, read_.versions, winner, prefabs_, clashes);
        unify_classes(read_.work, read_.versions, merged);
        version_writer writer{read_.work, merged};
        const keel::byte_buffer file = writer.write();
        if (!read_.work.walker.status) {
            return read_.work.walker.status.error();
        }
        if (options_.wants_text) {
            return print(file, writer);
        }
        return load_document({std::string{result_name}, chars_of(detail::span_of(file))},
                             options_.limits)
            .and_then([&](const keel::document& loaded) { return bytes_of(loaded, options_); });
    }

    [[nodiscard]] bool has_untyped() const noexcept { return read_.schemas.has_value(); }

    clash_list clashes;

private:
    keel::result<std::string> print(const keel::byte_buffer& file, version_writer& writer) {
        const comment_merger comments{for_each_side([&](side each) {
            return files_[each].is_text ? std::optional<std::string_view>{read_.annotations[each]}
                                        : std::nullopt;
        })};
        detail::saved_message message;
        if (const keel::result<void> opened = message.open(file); !opened) {
            return opened.error();
        }
        writer.mark_wide_strings(*message.types.get(), message.root_type);
        detail::container_kinds kinds;
        keel::result<std::string> text =
            detail::print_message(message, {.limits = options_.limits}, comments.schema_address(),
                                  comments.has_comments() || has_untyped() ? &kinds : nullptr);
        if (!text) {
            return text;
        }
        if (!has_untyped() && comments.has_comments()) {
            text = with_comments(*text, comments, kinds);
        }
        if (const keel::result<void> loads = text ? check(*text) : text.error(); !loads) {
            return loads.error();
        }
        if (!read_.schemas) {
            return text;
        }
        return parse(*text).and_then([&](const json_tape& printed) {
            return with_comments(unwrap_untyped(printed, *read_.schemas, read_.habits, kinds),
                                 comments, kinds);
        });
    }

    static keel::result<json_tape> parse(std::string_view text) {
        return detail::parse_json(text, ~std::size_t{0});
    }

    [[nodiscard]] keel::result<void> check(std::string_view text) const {
        return load_document({std::string{result_name}, text, true}, options_.limits)
            .transform([](const keel::document&) {});
    }

    [[nodiscard]] keel::result<std::string>
    with_comments(const std::string& text, const comment_merger& comments,
                  const detail::container_kinds& kinds) const {
        return parse(text).and_then([&](const json_tape& tape) -> keel::result<std::string> {
            const detail::comment_map placed = comments.place(tape, kinds);
            if (!read_.habits.is_bare) {
                return detail::insert_comments(tape, placed);
            }
            // The value stands alone, so its nodes have no outer object and no key before them.
            const json_tape::node root = tape.find(0, "root");
            detail::comment_map shifted;
            for (const auto& [item, own] : placed) {
                detail::item_comments& now =
                    shifted[item == json_tape::none || item == 0 ? item : item - root];
                now.before.append(own.before.begin(), own.before.end());
                now.after.append(own.after.begin(), own.after.end());
                now.opening.append(own.opening.begin(), own.opening.end());
                now.closing.append(own.closing.begin(), own.closing.end());
            }
            const std::string bare =
                text.substr(bare_prefix.size(), text.size() - bare_prefix.size() - 1) + '\n';
            return parse(bare).transform([&](const json_tape& alone) {
                return with_address(detail::insert_comments(alone, shifted),
                                    comments.schema_address());
            });
        });
    }

    /// Makes `"$schema"` the first key of a bare object.
    static std::string with_address(std::string text, std::string_view address) {
        const keel::result<json_tape> tape = parse(text);
        if (!address.empty() && tape && tape->is(0, json_tape::kind::object)) {
            text.insert(tape->offset(0) + 1, concatenate({"\n  \"$schema\": ", address,
                                                          tape->size() == 1 ? "\n" : ","}));
        }
        return text;
    }

    const three<source>& files_;
    const merge_options& options_;
    inputs read_;
    prefab_finder prefabs_{options_};
};

/// The file to take as it is, because the other branch has the same bytes or the base's.
const source* find_only_change(const three<source>& files) {
    const three<std::string_view> bytes =
        for_each_side([&](side each) { return files[each].bytes; });
    const bool is_one =
        bytes[ours] == bytes[base] || bytes[theirs] == bytes[base] || bytes[ours] == bytes[theirs];
    return is_one ? &files[changed_side(bytes)] : nullptr;
}

/// People lay out a text that they type. A merge of its lines keeps that, and may be used if it
/// means the same as the real merge, whose text is `merged`.
std::optional<std::string> with_own_layout(const three<source>& files, const merge_options& options,
                                           std::string_view merged) {
    if (!files[base].is_text || !files[ours].is_text || !files[theirs].is_text) {
        return std::nullopt;
    }
    std::optional<std::string> lines =
        merge_lines(for_each_side([&](side each) { return files[each].bytes; }));
    if (!lines) {
        return lines;
    }
    const three<source> trial{files[base], {{}, *lines, true}, {{}, *lines, true}};
    file_merger merger{trial, options};
    const keel::result<std::string> text =
        merger.read().and_then([&] { return merger.merge(ours); });
    return text && *text == merged ? lines : std::nullopt;
}

} // namespace

keel::result<merged_file> merge_files(const three<source>& files, const merge_options& options) {
    const source* const only = find_only_change(files);
    if (only != nullptr) {
        // If it does not load, it may still be a good text that lacks types.
        if (const keel::result<keel::document> loaded = load_document(*only, options.limits)) {
            return (only->is_text == options.wants_text
                        ? keel::result<std::string>{std::string{only->bytes}}
                        : bytes_of(*loaded, options))
                .transform([](std::string bytes) { return merged_file{std::move(bytes)}; });
        }
    }
    file_merger merger{files, options};
    if (const keel::result<void> done = merger.read(); !done) {
        return done.error();
    }
    keel::result<std::string> first =
        merger.merge(options.favoured == favour::theirs ? theirs : ours);
    if (!first) {
        return first.error();
    }
    if (only != nullptr && only->is_text && options.wants_text) {
        return merged_file{std::string{only->bytes}};
    }
    merged_file made{.bytes = std::move(*first), .missing_prefabs = merger.missing_prefabs()};
    if (merger.clashes.lines().empty() && merger.has_untyped()) {
        if (std::optional<std::string> typed = with_own_layout(files, options, made.bytes)) {
            made.bytes = std::move(*typed);
            return made;
        }
    }
    if (!merger.clashes.lines().empty() && options.favoured == favour::neither) {
        keel::result<std::string> second = merger.merge(theirs);
        if (!second) {
            return second.error();
        }
        if (options.wants_text) {
            made.bytes = mark_conflicts(made.bytes, *second, options.marker_size);
        } else {
            made.with_theirs = std::move(*second);
        }
    }
    if (options.wants_text) {
        made.bytes = in_style_of(std::move(made.bytes), for_each_side([&](side each) {
                                     return files[each].is_text ? std::optional{files[each].bytes}
                                                                : std::nullopt;
                                 }));
    }
    made.clashes = merger.clashes.lines();
    return made;
}

} // namespace tool::merging
