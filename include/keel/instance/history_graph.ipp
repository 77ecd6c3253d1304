#pragma once

#include <keel/instance/history_graph.hpp>

#include <keel/catalog/borrowed_catalog.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/instance/image_forms.hpp>
#include <keel/patch/wire_entry.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

history_graph::history_graph(const tracked_graph& graph) : graph_(graph) {
    // It only lists the objects outside the graph, for `write_image`.
    saved.living = image_ptr::adopt(new graph_image{graph.types});
}

void history_graph::add_object(const id_record& id) {
    id_buffer room;
    by_key_[&id] = saved.add({});
    by_text_.insert({saved.memory.keep(text_of(id, room)), size()});
}

object_id history_graph::node_of(const value_origin& origin, object_id number) {
    if (number == 0) {
        return 0;
    }
    const patch_object* const named =
        origin.patch != nullptr ? &origin.patch->data.objects[number - 1] : nullptr;
    if (const id_record* const id =
            named != nullptr ? named->id.get() : origin.image->id_of(number)) {
        if (by_key_.find(id) == 0) {
            id_buffer room;
            if (const auto* const known = by_text_.find(text_of(*id, room))) {
                by_key_[id] = static_cast<object_id>(known->second);
            } else {
                add_object(*id);
            }
        }
        return by_key_.find(id);
    }
    side_block* const outside =
        named != nullptr ? named->outside.get() : origin.image->outside_of(number);
    if (outside == nullptr || outside->expired()) {
        return 0;
    }
    if (by_key_.find(outside) == 0) {
        by_key_[outside] = saved.add({.is_outside = true});
        saved.living.get()->outside.push_back({size(), weak_ptr{outside}});
    }
    return by_key_.find(outside);
}

template <class Pass>
graph_value history_graph::copy(const value_origin& origin, std::string_view bytes, Pass pass) {
    const std::size_t start = out_.size();
    const char* const outer = next_;
    next_ = bytes.data();
    origin_ = origin;
    if (pass(bytes)) {
        copy_up_to(bytes.substr(0, 0));
    }
    next_ = outer;
    return out_.take(saved.memory, start);
}

void history_graph::copy_up_to(std::string_view part) {
    out_.put_bytes(next_, static_cast<std::size_t>(part.data() - next_));
    next_ = part.data() + part.size();
}

graph_value history_graph::read(const value_origin& origin, const vector<const saved_type*>& types,
                                std::string_view bytes) {
    return copy(origin, bytes,
                [&](std::string_view& rest) { return walker.pass(types, rest, this); });
}

graph_wire history_graph::read_wire(const value_origin& origin, std::string_view head,
                                    std::string_view constants) {
    const image_schema& schema =
        origin.patch != nullptr ? origin.patch->schema() : *origin.image->schema.get();
    const saved_wire& own = *saved.heads.push_back(
        make_box<saved_wire>(parse_wire(schema, saved.memory.keep(head)).value()));
    return {node_of(origin, own.target.id), &own,
            copy(origin, constants,
                 [&](std::string_view& rest) { return pass_constants(walker, own, rest, this); })};
}

bool history_graph::meet_handle(const saved_type& type, std::string_view number) {
    copy_up_to(number);
    out_.put_handle(node_of(origin_, number_in(number)), type.code == type_code::ref);
    return true;
}

graph_image::array history_graph::find_array(std::string_view mention) const {
    const catalog_version version = borrowed_catalog::version_of(graph_.types);
    if (origin_.patch == nullptr) {
        std::size_t length = 0;
        graph_image::array found = origin_.image->array_at(bytes_of(mention), length);
        found.element = origin_.image->catalog_at.version() == version ? found.element : nullptr;
        return found;
    }
    const patch_array& found =
        origin_.patch->data.arrays[message_cursor{bytes_of(mention)}.count() - new_array_mark - 1];
    const std::size_t side = origin_.patch->stored(origin_.side);
    return {found.elements, found.originals[side],
            found.version == version ? found.element : nullptr, found.shared[side]};
}

bool history_graph::meet_array(const saved_type& type, std::string_view mention) {
    copy_up_to(mention);
    const graph_image::array found = find_array(mention);
    const bool is_known = found.original.get() != nullptr;
    const void* const key = is_known ? found.key() : found.elements.data();
    if (array_numbers_.find(key) == 0) {
        const graph_value elements = copy(origin_, found.elements, [&](std::string_view& rest) {
            return walker.pass_array(type, rest, this);
        });
        const graph_array made{
            elements, !elements.marks.empty(),
            is_known ? originals_.push_back(make_box<graph_image::array>(found)).get() : nullptr};
        arrays_.push_back(saved.memory.keep(&made, 1).data());
        array_numbers_[key] = static_cast<std::uint32_t>(arrays_.size());
    }
    out_.put_array(*arrays_[array_numbers_.find(key) - 1]);
    return walker.status.has_value();
}

const record_type& history_graph::root_record(const saved_type& type) {
    return saved.types.record_of(saved.types.define(type_code::object, {}, {}, {type}));
}

void history_graph::put(state_bytes& state, const image_record& record) {
    const graph_image& image = *record.image.get();
    const value_origin origin{&image};
    if (record.number == 0) {
        const record_type& type = root_record(image.schema.get()->root_type);
        return state.set(0, {{&type, read(origin, type.fields, image.root())}});
    }
    graph_node made{&saved.types.record_of(image.class_of(record.number))};
    made.record = read(origin, made.type->fields, image.record_of(record.number));
    made.has_lost_wire = image.has_lost_wire(record.number);
    vector<graph_wire> wires;
    for (const graph_image::wire& each : image.wires_of(record.number)) {
        if (const graph_wire wire = read_wire(origin, each.head, each.constants);
            wire.target != 0) {
            wires.push_back(wire);
        }
    }
    made.wires = saved.keep_wires(wires);
    state.set(node_of(origin, record.number), {made, image.id_of(record.number)});
}

void history_graph::select(const state_bytes& state) {
    const graph_node root = state[0].node;
    saved.root = {root.type->fields[0], root.record};
    for (object_id node = 1; node <= size(); ++node) {
        if (!saved[node].is_outside) {
            saved[node] = state[node].node;
        }
    }
}

vector<std::uint32_t> history_graph::count_owners(const state_bytes& state) {
    select(state);
    vector<std::uint32_t> counts(size() + 1);
    counts[0] = 1;
    for (vector<object_id> waiting{0}; !waiting.empty();) {
        const graph_value record = state[waiting.back()].node.record;
        waiting.pop_back();
        for_each_handle(record, [&](object_id owned, bool is_ref) {
            if (is_ref && saved[owned].type != nullptr && counts[owned]++ == 0) {
                waiting.push_back(owned);
            }
        });
    }
    return counts;
}

result<image_ptr> history_graph::write(const state_bytes& state, written_graph& written) {
    if (!walker.status) {
        return walker.status.error();
    }
    select(state);
    result<image_ptr> image = write_image(
        &graph_.types, saved, [&](object_id node) { return id_handle{state[node].id}; }, written);
    const result<void> noted =
        image ? note_forms(graph_.types, *graph_.root.type, *image->get()) : image.error();
    return noted ? std::move(image) : noted.error();
}

bool history_graph::is_same(const typed_value& left, const typed_value& right) {
    return left.type != nullptr && right.type != nullptr &&
           saved.is_same_value(left.value, right.value, walker) &&
           comparer.is_same_type(*left.type, *right.type);
}

bool history_graph::is_same(const graph_wire& left, const graph_wire& right) {
    const vector<saved_wire::argument>& arguments = left.head->arguments;
    bool is_equal = left.target == right.target && left.head->flags == right.head->flags &&
                    left.head->sender.name == right.head->sender.name &&
                    left.head->target.name == right.head->target.name &&
                    arguments.size() == right.head->arguments.size();
    for (std::size_t index = 0; is_equal && index < arguments.size(); ++index) {
        is_equal = arguments[index].is_constant == right.head->arguments[index].is_constant;
    }
    return is_equal && saved.is_same_value(left.constants, right.constants, walker);
}

bool history_graph::is_same(slice<const graph_wire> left, slice<const graph_wire> right) {
    bool is_equal = left.size() == right.size();
    for (std::size_t index = 0; is_equal && index < left.size(); ++index) {
        is_equal = is_same(left[index], right[index]);
    }
    return is_equal;
}

bool history_graph::is_same(const graph_node& left, const graph_node& right) {
    if (left.type == nullptr || right.type == nullptr) {
        return left.type == right.type;
    }
    const vector<const saved_type*>& fields = left.type->fields;
    bool is_equal =
        left.has_lost_wire == right.has_lost_wire && left.class_name() == right.class_name() &&
        fields.size() == right.type->fields.size() &&
        saved.is_same_value(left.record, right.record, walker) && is_same(left.wires, right.wires);
    for (std::size_t index = 0; is_equal && left.type != right.type && index < fields.size();
         ++index) {
        is_equal = fields[index]->name == right.type->fields[index]->name &&
                   comparer.is_same_type(*fields[index], *right.type->fields[index]);
    }
    return is_equal;
}

} // namespace keel::inline KEEL_ABI::detail
