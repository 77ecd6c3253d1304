#pragma once

#include <keel/json/text_printer.hpp>

#include <keel/archive/saver.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/codec/progress.hpp>
#include <keel/core/error.hpp>
#include <keel/core/text.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/datum.hpp>
#include <keel/format/frame.hpp>
#include <keel/format/kept.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/format/schema.hpp>
#include <keel/json/layout.hpp>
#include <keel/json/schema_printer.hpp>
#include <keel/json/spelling.hpp>
#include <keel/json/value_printer.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/ref.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// An object of the text, with its id in this file.
struct listed_object {
    const any_object* source;
    std::string_view id;
};

/// Prints one file: its root value, its objects with their wires, its arrays and its schema.
class text_printer {
public:
    /// `objects` are in the order of the text.
    text_printer(vector<listed_object> objects, const save_options& options)
        : objects_(std::move(objects)), size_limit_(options.limits.size),
          listener_(&options.progress), values_(out_, options.limits) {}

    inline result<std::string> print(kept_value& root, comment_keeper* comments);

private:
    /// A wire in the `"$wires"` of its sender or of its target.
    struct listed_wire {
        const any_object* sender;
        kept_wire* wire;
        /// The value of `"order"`, which is left out if it is zero.
        std::size_t order;
    };

    static const saved_definition& class_of(const any_object& object) noexcept {
        return *kept_of(object)->layout.get()->levels.back().saved;
    }

    /// Collects what must be known before the first line: ids, types, shared arrays and wires.
    inline void prepare(kept_value& root);

    /// Decides which object lists each of a sender's wires: the newer of its two ends. So a branch
    /// that adds an object and wires it to old ones changes none of their lines. A wire gets an
    /// `order` only if a load would otherwise connect it too early.
    inline void assign_wires(const listed_object& sender);

    inline void print_file(kept_value& root, std::string_view schema_address);
    inline void print_objects();
    inline void print_object(const listed_object& object);
    inline void print_wire(const listed_wire& listed, const any_object* listed_by);
    inline void print_constants(kept_wire& wire);

    vector<listed_object> objects_;
    std::uint64_t size_limit_;
    progress_listener listener_;
    json_layout out_;
    schema_printer schema_;
    value_printer values_;
    std::unordered_map<const any_object*, std::size_t> indices_;
    /// The wires that each object lists.
    std::unordered_map<const any_object*, vector<listed_wire>> wires_;
};

result<std::string> text_printer::print(kept_value& root, comment_keeper* comments) {
    container_kinds kinds;
    const bool has_comments = comments != nullptr && comments->has_comments();
    out_.kinds = has_comments ? &kinds : nullptr;
    prepare(root);
    print_file(root, comments != nullptr ? comments->schema_address() : std::string_view{});
    out_.kinds = nullptr;
    if (values_.failure) {
        return *values_.failure;
    }
    if (out_.has_bad_name) {
        return make_error(errc::bad_value,
                          {"a name or an id is not UTF-8, and so cannot be written as text"});
    }
    if (has_comments) {
        result<std::string> commented = comments->add_comments(out_.text, kinds);
        if (!commented) {
            return commented;
        }
        out_.text = std::move(*commented);
    }
    const std::uint64_t size = out_.text.size();
    if (const result<void> fits = check_size(size, size_limit_); !fits) {
        return fits.error();
    }
    if (!listener_.tell({progress::stage::encoding, size, size})) {
        return cancellation();
    }
    return std::move(out_.text);
}

void text_printer::print_file(kept_value& root, std::string_view schema_address) {
    json_layout::group file{out_, '{', json_layout::many_lines};
    if (!schema_address.empty()) {
        file.key("$schema");
        out_.text += schema_address;
    }
    file.key("keel");
    append(out_.text, text_version);
    file.key("root");
    values_.print_root({&root.type, &root.value});
    if (!objects_.empty()) {
        file.key("objects");
        print_objects();
    }
    values_.arrays.print_section(out_, file);
    if (const vector<std::string>& ports = root.source.get()->ports; !ports.empty()) {
        file.key("ports");
        out_.names(ports, json_layout::many_lines,
                   [](const std::string& port_name) { return port_name; });
    }
    file.key("schema");
    schema_.print(out_, root.type);
    file.close();
    out_.text += '\n';
}

void text_printer::prepare(kept_value& root) {
    schema_.use(root.type);
    values_.count_arrays({&root.type, &root.value});
    values_.ids.reserve(objects_.size());
    for (const listed_object& each : objects_) {
        values_.ids.emplace(each.source, each.id);
        indices_.emplace(each.source, indices_.size());
        schema_.use(class_of(*each.source));
        for (std::size_t index = 0; index < kept_of(*each.source)->values.size(); ++index) {
            values_.count_arrays(field_of(*each.source, index));
        }
    }
    for (const listed_object& each : objects_) {
        assign_wires(each);
    }
    schema_.choose_names();
}

void text_printer::assign_wires(const listed_object& sender) {
    std::size_t order = 0;
    std::size_t last = 0;
    for (kept_wire& wire : kept_of(*sender.source)->wires) {
        const any_object* const target = wire.target.get()->target();
        if (wire.target.get()->expired() || !values_.ids.contains(target)) {
            continue;
        }
        const std::size_t index = indices_[target];
        const bool is_with_target = generation_of(objects_[index].id) > generation_of(sender.id);
        // A load connects the sender's own wires first, and then the others in the text's order.
        const std::size_t position = is_with_target ? index + 1 : 0;
        order += position < std::exchange(last, position) ? 1U : 0U;
        wires_[is_with_target ? target : sender.source].push_back({sender.source, &wire, order});
        for (std::optional<kept_value>& constant : wire.constants) {
            if (constant) {
                schema_.use(constant->type);
                values_.count_arrays({&constant->type, &constant->value});
            }
        }
    }
}

void text_printer::print_objects() {
    json_layout::group all{out_, '[', json_layout::many_lines};
    std::size_t next_report = 0;
    for (std::size_t index = 0; index < objects_.size() && !values_.failure; ++index) {
        all.item();
        print_object(objects_[index]);
        if (out_.text.size() >= next_report) {
            next_report = out_.text.size() + progress_listener::interval;
            if (!listener_.tell({progress::stage::encoding, out_.text.size(), 0})) {
                values_.failure = cancellation();
            }
        }
    }
    all.close();
}

void text_printer::print_object(const listed_object& object) {
    json_layout::group fields{out_, '{', json_layout::many_lines};
    fields.key("$id");
    out_.name(object.id);
    fields.key("$class");
    out_.name(schema_.name_of(class_of(*object.source)));
    for (std::size_t index = 0; index < kept_of(*object.source)->values.size(); ++index) {
        values_.print_field(fields, field_of(*object.source, index));
    }
    if (const auto found = wires_.find(object.source); found != wires_.end()) {
        fields.key("$wires");
        json_layout::group wires{out_, '[', json_layout::many_lines};
        for (const listed_wire& each : found->second) {
            wires.item();
            print_wire(each, object.source);
        }
        wires.close();
    }
    fields.close();
}

void text_printer::print_wire(const listed_wire& listed, const any_object* listed_by) {
    kept_wire& wire = *listed.wire;
    json_layout::group parts{out_, '{', json_layout::one_line};
    if (listed.sender != listed_by) {
        parts.key("from");
        values_.print_handle(listed.sender);
    }
    parts.key("signal");
    out_.name(wire.signal_name);
    if (listed.sender == listed_by) {
        parts.key("to");
        values_.print_handle(wire.target.get()->target());
    }
    parts.key("slot");
    out_.name(wire.slot_name);
    if (!wire.constants.empty()) {
        parts.key("with");
        print_constants(wire);
    }
    for (const auto& [flag, name] :
         {std::pair{wire_is_blocked, "blocked"}, std::pair{wire_is_once, "once"}}) {
        if ((wire.flags & flag) != 0) {
            parts.key(name);
            out_.text += "true";
        }
    }
    if (listed.order != 0) {
        parts.key("order");
        append(out_.text, listed.order);
    }
    parts.close();
}

void text_printer::print_constants(kept_wire& wire) {
    json_layout::group constants{out_, '[', json_layout::one_line};
    for (std::optional<kept_value>& each : wire.constants) {
        constants.item();
        if (!each) {
            out_.text += "null";
            continue;
        }
        json_layout::group typed{out_, '{', json_layout::one_line};
        typed.key("$type");
        schema_.print_type(out_, each->type);
        typed.key("$value");
        values_.print({&each->type, &each->value});
        typed.close();
    }
    constants.close();
}

result<std::string> print_document(document_graph& graph, const save_options& options,
                                   comment_keeper* comments) {
    // The document may have been edited. The saver finds the objects that are still owned, gives
    // ids to new ones and puts them in order. Its bytes are not needed.
    const catalog no_classes;
    const save_options with_ids{.ids = ids::all, .limits = options.limits};
    saver out{no_classes, with_ids};
    vector<const any_object*> sources;
    if (const result<byte_buffer> saved = out.encode({.kept = &graph.root}, &sources); !saved) {
        return saved.error();
    }
    out.ids().commit();
    vector<listed_object> objects;
    objects.reserve(sources.size());
    for (const std::uint32_t place : out.ids().order()) {
        objects.push_back({sources[place], lasting_text_of(out.ids().id_at(place))});
    }
    return text_printer{std::move(objects), options}.print(graph.root, comments);
}

result<std::string> print_saved_document(document_graph& graph, const save_options& options,
                                         comment_keeper* comments) {
    // The save listed the ids in the order of a text, and the load has ranked them in that order.
    vector<listed_object> objects(graph.objects.size());
    for (const object_ptr& each : graph.objects) {
        const id_record* const id = find_id(*each.get());
        objects[id->rank] = {each.get(), lasting_text_of(*id)};
    }
    return text_printer{std::move(objects), options}.print(graph.root, comments);
}

} // namespace keel::inline KEEL_ABI::detail
