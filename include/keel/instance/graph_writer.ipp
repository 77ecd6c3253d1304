#pragma once

#include <keel/instance/graph_writer.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/core/sort.hpp>
#include <keel/core/span_of.hpp>
#include <keel/core/tables.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/format/schema_writer.hpp>
#include <keel/format/sections.hpp>
#include <keel/match/pairing.hpp>
#include <keel/patch/byte_text.hpp>
#include <keel/patch/image_writer.hpp>
#include <keel/patch/value_walker.hpp>
#include <keel/patch/wire_entry.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

frame written_graph::message() const noexcept {
    const std::span<const std::byte> all = span_of(bytes);
    return {all.first(tables_start).subspan(header_size), all.subspan(tables_start), header_size};
}

byte_buffer written_graph::take_file() {
    seal_frame(bytes, tables_start);
    return std::move(bytes);
}

/// Writes one `saved_graph`.
class graph_writer {
public:
    /// `image` may be null.
    graph_writer(const saved_graph& graph, written_graph& made, graph_image* image)
        : graph_(graph), made_(made), image_(image) {
        made.numbers.resize(graph.nodes.size() + 1);
    }

    result<void> write() {
        made_.nodes.reserve(graph_.nodes.size());
        classes.reserve(graph_.nodes.size());
        static_cast<void>(out_.buffer().extend(header_size));
        binary_writer root_type;
        schema_.write_type(root_type, *graph_.root.type, {});
        write_value(graph_.root.value);
        if (image_ != nullptr) {
            image_->layout.root = {header_size, size()};
        }
        while (!pending_.empty()) {
            const object_id next = pending_.back();
            pending_.pop_back();
            write_record(next);
        }
        binary_writer wires;
        write_wires(wires);
        for (const late_handle& each : late_) {
            store_number(out_.buffer().data() + each.offset, number_of_target(each.node));
        }

        made_.tables_start = size();
        schema_.write_definitions(out_);
        write_section(out_, section::root, root_type);
        write_object_tables(wires);
        made_.bytes = std::move(out_.buffer());
        return walker_.status;
    }

    /// The index of each object's class, and the elements of each array.
    vector<std::uint32_t> classes;
    vector<message_layout::range> array_ranges;
    vector<const graph_array*> arrays;

private:
    /// A weak handle that was written before its object had a number.
    struct late_handle {
        std::size_t offset;
        object_id node;
    };

    [[nodiscard]] std::size_t size() noexcept { return out_.buffer().size(); }

    void write_record(object_id number) {
        const graph_node& node = graph_[made_.nodes[number - 1]];
        std::uint32_t known = definitions_.find_inline(node.type);
        if (known == 0) {
            known = definitions_[node.type] = schema_.define(*node.type->definition) + 1;
            has_stubs_ = has_stubs_ || node.class_name() == instance_class;
        }
        classes[number - 1] = known - 1;
        has_wires_ = has_wires_ || !node.wires.empty();
        if (const std::size_t length = node.prefix.size() + node.id.size(); !node.id.empty()) {
            id_size_ += varint_size(number) + varint_size(length) + length;
        }
        out_.put(number);
        const std::size_t begin = size();
        write_value(node.record);
        if (image_ != nullptr) {
            image_->layout.records.resize(made_.nodes.size());
            image_->layout.records[number - 1] = {begin, size()};
        }
    }

    void write_value(const graph_value& value) {
        const std::size_t start = size();
        if (value.marks.empty()) {
            return out_.put_bytes(value.bytes.data(), value.bytes.size());
        }
        // The bytes are copied in runs, each of which ends with an array's placeholder.
        const value_mark* first = value.marks.begin();
        for (std::size_t done = 0, written = start; done != value.bytes.size(); written = size()) {
            const value_mark* end = first;
            while (end != value.marks.end() && end->array == nullptr) {
                ++end;
            }
            const bool is_last = end == value.marks.end();
            const std::size_t stop = is_last ? value.bytes.size() : value.offset_of(*end);
            out_.put_bytes(value.bytes.data() + done, stop - done);
            for (; first != end; ++first) {
                write_mark(value, *first, written + value.offset_of(*first) - done);
            }
            done = is_last ? stop : stop + 1;
            if (!is_last) {
                write_array(*first->array, value.elements_of(*first));
                ++first;
            }
        }
    }

    void write_mark(const graph_value& value, const value_mark& mark, std::size_t offset) {
        if (!mark.is_handle()) {
            assets_.push_back(
                message_cursor{bytes_of(value.bytes) + value.offset_of(mark)}.string());
            return;
        }
        const object_id node = graph_.resolve(value.target_of(mark));
        object_id& number = made_.numbers[node];
        if (number == 0 && mark.what == value_mark::kind::ref && graph_[node].type != nullptr &&
            !is_past_records_) {
            made_.nodes.push_back(node);
            classes.push_back(0);
            number = pending_.push_back(static_cast<object_id>(made_.nodes.size()));
        } else if (number == 0 && mark.what == value_mark::kind::weak) {
            late_.push_back({offset, node});
        }
        store_number(out_.buffer().data() + offset, number);
    }

    void write_array(const graph_array& array, const graph_value& elements) {
        std::uint32_t& index = array_indices_[&array];
        index = index != 0 ? index : ++array_count_;
        const std::uint64_t key = (std::uint64_t{index} << 32U) + elements.shift;
        if (const auto known = array_numbers_.find(key); known != array_numbers_.end()) {
            return out_.put_varint(new_array_mark + known->second);
        }
        out_.put_varint(new_array_mark);
        const std::size_t begin = size();
        if (const value_walker::level entered{walker_}; entered.fits()) {
            write_value(elements);
        }
        array_ranges.push_back({begin, size()});
        arrays.push_back(&array);
        array_numbers_[key] = arrays.size();
    }

    /// The number for a weak handle or a wire, once every record has been written.
    object_id number_of_target(object_id node) {
        object_id& number = made_.numbers[node];
        side_block* const outside = number == 0 && image_ != nullptr && graph_[node].is_outside
                                        ? graph_.living.get()->outside_of(node)
                                        : nullptr;
        if (outside != nullptr) {
            number = static_cast<object_id>(made_.nodes.size() + image_->outside.size() + 1);
            image_->outside.push_back({number, weak_ptr{outside}});
        }
        return number;
    }

    void write_wires(binary_writer& listed) {
        is_past_records_ = true;
        if (image_ != nullptr) {
            image_->layout.constants = size();
        }
        for (object_id sender = 1; has_wires_ && sender <= made_.nodes.size(); ++sender) {
            for (const graph_wire& each : graph_[made_.nodes[sender - 1]].wires) {
                if (const object_id target = number_of_target(graph_.resolve(each.target))) {
                    const std::string head = renumbered_head(*each.head, sender, target, schema_);
                    listed.put_bytes(head.data(), head.size());
                    write_value(each.constants);
                }
            }
        }
    }

    void write_object_tables(binary_writer& wires) {
        binary_writer listed;
        for (const std::uint32_t each : classes) {
            listed.put_varint(each);
        }
        write_section(out_, section::objects, listed);
        write_section(out_, section::wires, wires);
        if (image_ == nullptr && id_size_ != 0) {
            write_ids();
        }
        if (has_stubs_) {
            write_instance_section(out_);
        }
        erase(assets_, std::string_view{});
        write_name_section(out_, section::assets, assets_);
        write_name_section(out_, section::ports, graph_.ports);
    }

    /// This section is large, so it is written in place.
    void write_ids() {
        begin_section(out_, section::ids, id_size_);
        vector<bool> is_listed(made_.nodes.size() + 1);
        is_listed[0] = true;
        for (const vector<object_id>* const nodes : {&graph_.order, &std::as_const(made_.nodes)}) {
            for (const object_id node : *nodes) {
                const object_id number = made_.numbers[node];
                if (const graph_node& own = graph_[node];
                    !detail::exchange(is_listed[number], true) && !own.id.empty()) {
                    out_.put_varint(number);
                    out_.put_varint(own.prefix.size() + own.id.size());
                    out_.put_bytes(own.prefix.data(), own.prefix.size());
                    out_.put_bytes(own.id.data(), own.id.size());
                }
            }
        }
    }

    const saved_graph& graph_;
    written_graph& made_;
    graph_image* image_;
    binary_writer out_;
    schema_writer schema_;
    value_walker walker_;
    /// For each `record_type`, the index of its definition plus one.
    address_map definitions_;
    vector<object_id> pending_;
    vector<late_handle> late_;
    name_list assets_;
    /// An array is known by its index here and by the shift of its handles.
    address_map array_indices_;
    std::uint32_t array_count_ = 0;
    number_table array_numbers_;
    bool is_past_records_ = false;
    bool has_stubs_ = false;
    bool has_wires_ = false;
    /// The size of the Ids section.
    std::size_t id_size_ = 0;
};

result<written_graph> write_graph(const saved_graph& graph) {
    written_graph made;
    const result<void> status = graph_writer{graph, made, nullptr}.write();
    return status ? result<written_graph>{std::move(made)} : status.error();
}

/// For each field of a class, whether a load would keep it because the program lacks it. The list
/// is empty if the program has the class and all its fields.
inline vector<bool> find_kept_fields(const catalog& types, const record_type& type) {
    const class_info* info = nullptr;
    for (const saved_definition* level = type.definition; info == nullptr && level != nullptr;
         level = level->bases.empty() ? nullptr : level->bases[0]) {
        info = types.find_saved(level->name);
    }
    const vector<const shape*> owners =
        info != nullptr ? lineage_shapes(*info) : vector<const shape*>{};
    const std::size_t own_count =
        type.fields.size() - (has_state_fields(*type.definition) ? state_field_count : 0);
    const bool is_stub = type.definition->name == instance_class;
    bool has_any = types.find_saved(type.definition->name) == nullptr;
    vector<bool> is_kept(type.fields.size());
    for (std::size_t index = 0; index < own_count; ++index) {
        const std::string_view name = type.fields[index]->name;
        bool is_known = !find_conversions_of(name, nullptr, {}, slice_of(owners)).empty();
        for (const shape* const each : owners) {
            is_known = is_known || field_named(each->fields, name) != nullptr;
        }
        is_kept[index] = is_stub || !is_known;
        has_any = has_any || is_kept[index];
    }
    return has_any ? is_kept : vector<bool>{};
}

/// Notes the objects that have kept data, and where that lies.
inline void note_kept_data(const catalog& types, const saved_graph& graph,
                           const written_graph& written, graph_image& image) {
    value_walker walker;
    vector<vector<bool>> by_class(image.schema.get()->size());
    vector<bool> is_listed(by_class.size());
    for (object_id number = 1; number <= written.nodes.size(); ++number) {
        const std::uint32_t index = image.classes[number - 1];
        const record_type& type = *graph[written.nodes[number - 1]].type;
        if (!detail::exchange(is_listed[index], true)) {
            by_class[index] = find_kept_fields(types, type);
        }
        if (by_class[index].empty()) {
            continue;
        }
        image.layout.with_kept_data.push_back(number);
        const value_parts fields = walker.split(type.fields, image.record_of(number));
        for (std::size_t field = 0; field < fields.size(); ++field) {
            if (by_class[index][field]) {
                image.layout.forms.push_back(
                    {static_cast<std::size_t>(bytes_of(fields[field]) - image.bytes.data()),
                     value_form::kept});
            }
        }
    }
    using noted = message_layout::noted_form;
    detail::sort(image.layout.forms,
                 [](const noted& left, const noted& right) { return left.offset < right.offset; });
}

result<image_ptr> write_image(const catalog* types, const saved_graph& graph,
                              function_ref<id_handle(object_id)> id_of, written_graph& written) {
    const catalog none;
    image_ptr made = image_ptr::adopt(new graph_image{types != nullptr ? *types : none});
    graph_image& image = *made.get();
    graph_writer out{graph, written, &image};
    if (const result<void> status = out.write(); !status) {
        return status.error();
    }
    const std::size_t tables_end = written.bytes.size();
    image.bytes = written.take_file();
    image.is_whole = true;
    image.classes = std::move(out.classes);
    for (object_id number = 1; number <= written.nodes.size(); ++number) {
        const object_id node = written.nodes[number - 1];
        image.ids.push_back(image.id_blocks.push_back(id_of(node)).get());
        if (graph[node].has_lost_wire) {
            image.layout.with_lost_wires.push_back(number);
        }
    }
    for (std::size_t index = 0; index < out.arrays.size(); ++index) {
        // The differ tells arrays apart by their originals, so each needs one, if only one that
        // has ended.
        const graph_image::array* const original = out.arrays[index]->original;
        const std::string_view elements = image.chars_at(out.array_ranges[index]);
        image.arrays.push_back(
            original != nullptr
                ? graph_image::array{elements, original->original, original->element,
                                     original->shared, original->is_computed}
                : graph_image::array{elements, weak_array{allocate_array<char>(0)}, nullptr});
        image.array_numbers[elements.data()] = static_cast<std::uint32_t>(index + 1);
        if (const void* const address = image.arrays.back().shared.address) {
            image.value_numbers[address] = static_cast<std::uint32_t>(index + 1);
        }
    }
    if (const result<void> indexed =
            index_tables(image, image.chars_at({written.tables_start, tables_end}));
        !indexed) {
        return indexed.error();
    }
    if (types != nullptr) {
        note_kept_data(*types, graph, written, image);
    }
    return made;
}

} // namespace keel::inline KEEL_ABI::detail
