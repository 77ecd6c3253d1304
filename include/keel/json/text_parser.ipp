#pragma once

#include <keel/json/text_parser.hpp>

#include <keel/codec/encoder.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/sort.hpp>
#include <keel/core/span_of.hpp>
#include <keel/format/instances.hpp>
#include <keel/json/json_reader.hpp>
#include <keel/json/spelling.hpp>
#include <keel/json/suggestions.hpp>
#include <keel/json/text_ids.hpp>
#include <keel/match/report.hpp>
#include <keel/match/unknown.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

result<json_tape> text_parser::parse(std::string_view text, const limits& most) {
    result<json_tape> tape = check_size(text.size(), most.size).and_then([&] {
        return parse_json(text, json_depth_limit(most.nesting));
    });
    if (const node address = tape ? find_schema_address(*tape) : json_tape::none;
        address != json_tape::none) {
        tape->erase_key_and_value(address - 1);
        tape->has_annotations = true;
    }
    return tape;
}

text_parser::text_parser(const catalog& types, const json_tape& tape, const load_options& options)
    : options_(options), tape_(tape), in_(tape, options.limits.nesting),
      resolver_(in_, types, options.unknown), outline_(in_, resolver_),
      alternatives_(in_, resolver_) {
    in_.errors.budget.effort = (std::uint64_t{1} << 24U) + (std::uint64_t{64} * tape.text().size());
}

result<void> text_parser::read(const shape* root, message_loader load) {
    if (result<void> converted = convert(root); !converted) {
        return converted;
    }
    if (const result<void> loaded = load(message(), schema_); !loaded) {
        return locate(loaded.error());
    }
    report_unowned();
    return {};
}

result<void> text_parser::convert(const shape* root) {
    resolver_.is_for_document = root == nullptr;
    if (!outline_.read(root)) {
        return in_.failure();
    }
    // A late value may add a field or leave one out, which changes the bytes of earlier values too.
    // A text that keel wrote needs only one pass. Most changes come early, so until an eighth of
    // the work of a pass is spent, each change ends its pass at once.
    const std::uint64_t effort = in_.errors.budget.effort;
    restart_above_ = effort - (std::min)(effort, std::uint64_t{tape_.size() / 8});
    do {
        if (result<void> written = write_message(); !written) {
            return written;
        }
    } while (resolver_.has_changed);
    return {};
}

frame text_parser::message() noexcept {
    return {span_of(body_), span_of(tables_.buffer())};
}

result<void> text_parser::write_message() {
    resolver_.has_changed = false;
    for (text_object& each : outline_.ids.objects) {
        each.is_owned = false;
    }
    for (auto& each : outline_.ids.arrays) {
        each.second = {each.second.key};
    }
    const std::size_t member_count = outline_.ids.instances.members.size();
    value_parser values{in_, resolver_, outline_.ids, alternatives_,
                        json_depth_limit(options_.limits.nesting)};
    // A later pass uses the memory of the one before it.
    body_.shorten(0);
    values.out.buffer() = std::move(body_);
    values.search.offset = search_.offset;
    values.restart_above = restart_above_;
    if (result<void> read = read_values(values); !read || values.is_abandoned) {
        return read;
    }
    values.restart_above = value_parser::never;
    schema_ = {};
    binary_writer wires;
    vector<source_mark> wire_marks;
    if (!number_owned_objects() || !outline_.wires.write(wires, wire_marks, values, schema_) ||
        !check_arrays_are_used()) {
        return in_.failure();
    }
    // An instance's record lists its stubs, and may come before the first mention of one.
    if (outline_.ids.instances.members.size() != member_count) {
        resolver_.has_changed = true;
    }
    search_ = values.search;
    body_ = std::move(values.out.buffer());
    if (!resolver_.has_changed) {
        write_tables(wires, wire_marks);
    }
    return {};
}

result<void> text_parser::read_values(value_parser& values) {
    const auto failure = [&](std::string_view owner) {
        return values.is_abandoned ? result<void>{} : in_.failure(owner);
    };
    if (!values.read(outline_.root_type, outline_.root)) {
        const draft_definition* const type = outline_.root_type.definition;
        return failure(
            type != nullptr && !type->program_types.empty() ? type->program_types[0]->name : "");
    }
    text_ids& ids = outline_.ids;
    vector<std::size_t>& pending = values.pending;
    while (!pending.empty()) {
        text_object& next = ids.objects[pending.back()];
        pending.pop_back();
        // The objects are not read in the order of the text, so the processor cannot foresee them.
        if (pending.size() >= 2) {
            tape_.prefetch_nodes(ids.objects[pending[pending.size() - 2]].source);
        }
        if (!pending.empty()) {
            tape_.prefetch_text(ids.objects[pending.back()].source);
        }
        ids.expect_after(next);
        values.out.put(next.number);
        if (next.what == text_object::role::instance) [[unlikely]] {
            if (!outline_.instances.read(next, values)) {
                return failure(ids.id_of(next));
            }
        } else if (!values.read_fields(*next.type, next.source)) {
            return failure(next.type->name);
        }
    }
    write_members(values.out);
    return {};
}

void text_parser::write_members(binary_writer& out) {
    for (const box<text_member>& each : outline_.ids.instances.members) {
        if (each->object.number != 0) {
            out.put(each->object.number);
        }
    }
}

bool text_parser::fail_unowned(node id, std::string_view what) {
    // A document ignores unknown::skip.
    const bool has_overrides = what == "object" && !outline_.ids.instances.all.empty();
    return in_.fail(
        id, errc::bad_text,
        {"nothing owns the ", what, " \"", tape_.string(id), "\"; name it in a field that does",
         has_overrides ? R"( (as {"$ref": id} in an override), )" : ", ",
         resolver_.is_for_document ? "or remove it" : "remove it, or load with unknown::skip"});
}

bool text_parser::number_owned_objects() {
    object_id count = 0;
    unowned_.clear();
    for (text_object& each : outline_.ids.objects) {
        if (!each.is_owned && options_.unknown != unknown::skip) {
            in_.mistake = text_mistake::unowned_object;
            return fail_unowned(tape_.find(each.source, "$id"), "object");
        }
        if (!each.is_owned) {
            unowned_.emplace_back(outline_.ids.id_of(each));
        }
        number_object(each, each.is_owned, count);
    }
    text_instances& instances = outline_.ids.instances;
    for (const box<text_member>& each : instances.members) {
        const text_object& owner = outline_.ids.objects[instances.of(each->object).object];
        number_object(each->object, owner.is_owned, count);
    }
    return true;
}

void text_parser::number_object(text_object& object, bool is_kept, object_id& count) {
    const object_id number = is_kept ? ++count : 0;
    resolver_.has_changed =
        detail::exchange(object.number, number) != number || resolver_.has_changed;
}

bool text_parser::check_arrays_are_used() {
    node first = json_tape::none;
    for (const auto& each : outline_.ids.arrays) {
        first = each.second.is_used ? first : (std::min)(first, each.second.key);
    }
    return first == json_tape::none || options_.unknown == unknown::skip ||
           fail_unowned(first, "array");
}

void text_parser::report_unowned() {
    if (options_.report == nullptr) {
        return;
    }
    vector<std::string_view> ids = vector_from<std::string_view>(unowned_);
    detail::sort(ids, [](std::string_view left, std::string_view right) { return left < right; });
    for (const std::string_view id : ids) {
        options_.report->entries.push_back({load_report::kind::object, std::string{id}, 1});
    }
}

void text_parser::list_objects(binary_writer& objects, binary_writer& ids) {
    text_instances& instances = outline_.ids.instances;
    for (const text_object& each : outline_.ids.objects) {
        if (each.number == 0) {
            continue;
        }
        objects.put_varint(schema_.define(*each.type, true));
        ids.put_varint(each.number);
        ids.put_string(outline_.ids.id_of(each));
        if (each.what == text_object::role::instance) {
            for (const text_member* const member : instances.of(each).members) {
                ids.put_varint(member->object.number);
                ids.put_string(tape_.string(member->id));
            }
        }
    }
    for (const box<text_member>& each : instances.members) {
        if (each->object.number != 0) {
            objects.put_varint(schema_.define(*each->object.type, true));
        }
    }
}

void text_parser::write_tables(binary_writer& wires, const vector<source_mark>& wire_marks) {
    binary_writer root;
    schema_.write_type(root, outline_.root_type);
    binary_writer objects;
    binary_writer ids;
    list_objects(objects, ids);
    binary_writer definitions;
    vector<source_mark> definition_marks;
    schema_.write_definitions(definitions, definition_marks);
    tables_ = {};
    marks_.clear();
    add_section(section::definitions, definitions, definition_marks);
    add_section(section::root, root, {{0, outline_.root}});
    add_section(section::objects, objects, {});
    add_section(section::wires, wires, wire_marks);
    add_section(section::ids, ids, {});
    if (schema_.has_class(instance_class)) {
        write_instance_section(tables_);
    }
    add_section(section::ports, outline_.ports, {});
}

void text_parser::add_section(section which, binary_writer& contents,
                              const vector<source_mark>& marks) {
    write_section(tables_, which, contents);
    const std::size_t start = body_.size() + tables_.buffer().size() - contents.buffer().size();
    for (const source_mark& each : marks) {
        marks_.push_back({start + each.offset, each.source});
    }
}

error text_parser::locate(const error& cause) {
    if (cause.code() == errc::cancelled) {
        return cause;
    }
    if (const node named =
            cause.offset() ? json_tape::none : outline_.instances.find_path(cause.path());
        named != json_tape::none) {
        return in_.locate(cause, named);
    }
    node source = outline_.root;
    std::string suggestion;
    if (cause.offset() && *cause.offset() < body_.size()) {
        search_.offset = static_cast<std::size_t>(*cause.offset());
        if (write_message() && search_.type != nullptr) {
            source = search_.found;
            suggestion = suggest_value(tape_, source, *search_.type);
        }
    } else if (cause.offset()) {
        for (const source_mark& each : marks_) {
            source = each.offset <= *cause.offset() ? each.source : source;
        }
        suggestion = resolver_.suggest_name(source, cause.code());
    }
    const bool is_misnamed =
        cause.code() == errc::unknown_name || cause.code() == errc::unregistered_class;
    return in_.locate(is_misnamed ? with_suggestion(cause, suggestion) : cause, source);
}

} // namespace keel::inline KEEL_ABI::detail
