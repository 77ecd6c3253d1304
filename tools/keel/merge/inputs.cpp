#include "inputs.hpp"

#include "version_reader.hpp"

#include <keel/document/access.hpp>
#include <keel/format/attachments.hpp>
#include <keel/json/comment_keeper.hpp>
#include <keel/json/text.hpp>
#include <keel/json/text_outline.hpp>

#include <algorithm>
#include <iterator>
#include <utility>

namespace tool::merging {
namespace {

bool has_ids(const keel::document& contents) {
    return std::ranges::none_of(
        detail::document_access::graph_of(contents).objects,
        [](const detail::object_ptr& each) { return keel::persistent_id(*each.get()).empty(); });
}

} // namespace

keel::result<keel::document> load_document(const source& file, const keel::limits& limits) {
    keel::result<keel::document> loaded =
        file.is_text
            ? keel::from_json<keel::document>({}, file.bytes, {.limits = limits})
            : keel::document::from_bytes(detail::input_of(file.bytes).bytes, {.limits = limits});
    if (!loaded) {
        return in_file(loaded.error(), file);
    }
    return loaded;
}

keel::error in_file(keel::error failure, const source& file) {
    failure.set_file(file.name);
    return failure;
}

inputs::inputs(const three<source>& files, const keel::limits& limits, bool is_for_text)
    : files_(files), is_for_text_(is_for_text),
      options_{.unknown = keel::unknown::keep, .limits = limits} {}

keel::result<void> inputs::read() {
    bool has_all_types = true;
    for (const side each : all_sides) {
        const source& file = files_[each];
        if (file.bytes.empty()) {
            continue;
        }
        if (file.is_text) {
            has_all_types = has_all_types && convert(each, file.bytes, true);
            continue;
        }
        const keel::result<detail::frame> message =
            detail::open_frame(detail::input_of(file.bytes).bytes, options_.limits.size);
        if (!message) {
            return in_file(message.error(), file);
        }
        messages_[each] = *message;
    }
    // If a text is wrong in any other way, that second attempt finds the error again.
    const keel::result<void> converted = has_all_types ? keel::result<void>{} : convert_untyped();
    return converted ? read_messages() : converted;
}

keel::result<void> inputs::convert(side which, std::string_view text, bool is_original) {
    converted_[which] = nullptr;
    keel::result<json_tape> tape = detail::text_parser::parse(text, options_.limits);
    if (!tape) {
        return tape.error();
    }
    if (is_original && is_for_text_ && has_bare_constants(*tape)) {
        return keel::error{keel::errc::unknown_name, "a constant has no type"};
    }
    converted_[which] = std::make_unique<converted_text>(converted_text{std::move(*tape)});
    converted_text& made = *converted_[which];
    made.parser = std::make_unique<detail::text_parser>(no_classes_, made.tape, options_);
    if (keel::result<void> converted = made.parser->convert(nullptr); !converted) {
        return converted;
    }
    if (is_original && made.tape.has_annotations) {
        annotations[which] = detail::origin_of(made.tape, nullptr).text;
    }
    made.parser->release_objects();
    made.tape.release_nodes();
    messages_[which] = made.parser->message();
    return {};
}

keel::result<void> inputs::convert_untyped() {
    if (keel::result<void> parsed = parse_all_as_text(); !parsed) {
        return parsed;
    }
    const three<const json_tape*> tapes = for_each_side(
        [&](side each) -> const json_tape* { return tapes_[each] ? &*tapes_[each] : nullptr; });
    const auto has_key = [&](std::string_view name) {
        return std::ranges::any_of(tapes, [&](const json_tape* each) {
            return each != nullptr && detail::has_outline(*each) &&
                   each->find(0, name) != json_tape::none;
        });
    };
    const three<bool> is_bare = for_each_side(
        [&](side each) { return tapes[each] != nullptr && !detail::has_outline(*tapes[each]); });
    for (const side each : all_sides) {
        if (is_bare[each] && has_key("objects")) {
            return load_document(files_[each], options_.limits).error();
        }
    }
    habits = {has_key("schema"),
              tapes[base] == nullptr ? is_bare[ours] && is_bare[theirs] : changed_one(is_bare)};
    schemas.emplace(tapes);
    keel::result<bool> is_done = false;
    while (is_done && !*is_done) {
        is_done = convert_wrapped(tapes);
    }
    return is_done ? keel::result<void>{} : is_done.error();
}

keel::result<void> inputs::parse_all_as_text() {
    for (const side each : all_sides) {
        const source& file = files_[each];
        if (file.bytes.empty()) {
            continue;
        }
        if (!file.is_text) {
            const keel::result<keel::document> loaded = load_document(file, options_.limits);
            lacks_ids = loaded && !has_ids(*loaded);
            if (lacks_ids) {
                return in_file({keel::errc::unknown_name, std::string{no_ids}}, file);
            }
            keel::result<std::string> text =
                loaded ? keel::to_json({}, *loaded, {.limits = options_.limits}) : loaded.error();
            if (!text) {
                return in_file(text.error(), file);
            }
            printed_[each] = std::move(*text);
        }
        keel::result<json_tape> tape =
            detail::text_parser::parse(file.is_text ? file.bytes : printed_[each], options_.limits);
        if (!tape) {
            return in_file(tape.error(), file);
        }
        annotations[each] = tape->has_annotations ? file.bytes : "";
        tapes_[each].emplace(std::move(*tape));
    }
    return {};
}

keel::result<bool> inputs::convert_wrapped(const three<const json_tape*>& tapes) {
    const handle_guesser handles{tapes, *schemas};
    for (const side each : all_sides) {
        if (tapes[each] == nullptr) {
            continue;
        }
        converted_[each] = nullptr;
        wrapped_[each] = wrap_untyped(*tapes[each], each, *schemas, handles);
        const keel::result<void> converted = convert(each, wrapped_[each].text, false);
        if (converted) {
            continue;
        }
        // The schema may lack a struct's field or an enumerator, and a borrowed type may be wrong.
        const std::map<std::size_t, field_key>& fields = wrapped_[each].fields;
        const auto after =
            fields.upper_bound(static_cast<std::size_t>(converted.error().offset().value_or(0)));
        const field_key name = after == fields.begin() ? field_key{} : std::prev(after)->second;
        const text_schemas::declared_field* const field = schemas->find(each, name);
        const bool is_about_type = converted.error().code() == keel::errc::unknown_name ||
                                   (field != nullptr && field->is_borrowed &&
                                    converted.error().code() != keel::errc::bad_text);
        if (field == nullptr || field->is_untyped || !is_about_type) {
            return in_file(converted.error(), files_[each]);
        }
        schemas->make_untyped(name);
        return false;
    }
    return true;
}

keel::result<void> inputs::read_messages() {
    // A load has better words for what is wrong with a file.
    const auto explain = [&](side which, const keel::error& failure) {
        const keel::result<keel::document> loaded = load_document(files_[which], options_.limits);
        return loaded || schemas ? in_file(failure, files_[which]) : loaded.error();
    };
    three<std::unique_ptr<version_reader>> readers;
    std::vector<detail::schema_ptr> types;
    for (const side each : newest_first) {
        if (!messages_[each]) {
            continue;
        }
        readers[each] = std::make_unique<version_reader>(work, *messages_[each], options_.limits);
        if (const keel::result<void> done = readers[each]->read_types(); !done) {
            return explain(each, done.error());
        }
        if (converted_[each] != nullptr) {
            const detail::text_parser& parser = *converted_[each]->parser;
            parser.schema().mark_wide_strings(*readers[each]->schema.get());
            detail::draft_writer::mark_wide_strings(readers[each]->root_type, parser.root_type());
        }
        types.push_back(readers[each]->schema);
    }
    work.types.adopt(types);
    for (const side each : all_sides) {
        keel::result<version> made =
            readers[each] == nullptr ? version{} : readers[each]->read_values();
        if (!made) {
            lacks_ids = made.error().code() == keel::errc::unknown_name;
            return explain(each, made.error());
        }
        versions[each] = std::move(*made);
        readers[each] = nullptr;
        converted_[each] = nullptr;
    }
    for (version& each : versions) {
        each.objects.resize(work.count());
    }
    return {};
}

} // namespace tool::merging
