#pragma once

#include <keel/patch/image_writer.hpp>

#include <keel/archive/file_saver.hpp>
#include <keel/archive/id_maker.hpp>
#include <keel/archive/record_writer.hpp>
#include <keel/archive/wire_saver.hpp>
#include <keel/format/frame.hpp>
#include <keel/format/sections.hpp>
#include <keel/inspect/access_services.hpp>
#include <keel/patch/image_hasher.hpp>
#include <keel/patch/value_walker.hpp>
#include <keel/patch/wire_entry.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Makes the image hold the ids of `image.ids`, and lets those lead to their objects.
inline void keep_ids(graph_image& image, slice<const any_object* const> objects) {
    const id_block* last = nullptr;
    for (std::size_t place = 0; place < image.ids.size(); ++place) {
        if (place + places_ahead < image.ids.size()) {
            prefetch_line(image.ids[place + places_ahead]);
        }
        if (const id_record* const id = image.ids[place]) {
            note_owner(*id, *objects[place]);
            if (&id->block() != last) {
                last = &id->block();
                image.id_blocks.emplace_back(id);
            }
        }
    }
}

inline result<void> index_wires(graph_image& image, std::string_view listed) {
    value_walker walker;
    std::string_view constants = image.chars_at({image.layout.constants, image.bytes.size()});
    binary_reader in{input_of(listed)};
    vector<saved_wire> wires;
    if (!read_wire_section(in, *image.schema.get()->types.get(), wires,
                           [](object_id) { return true; })) {
        return in.failure();
    }
    for (std::size_t index = 0; index < wires.size(); ++index) {
        const std::string_view start = constants;
        pass_constants(walker, wires[index], constants, nullptr);
        const auto begin = static_cast<std::size_t>(wires[index].offset);
        const auto end = static_cast<std::size_t>(index + 1 < wires.size() ? wires[index + 1].offset
                                                                           : listed.size());
        image.wires.push_back({wires[index].sender.id, wires[index].target.id,
                               listed.substr(begin, end - begin),
                               start.substr(0, start.size() - constants.size())});
    }
    return walker.status;
}

result<void> index_tables(graph_image& image, std::string_view tables) {
    binary_reader in{input_of(tables)};
    section_table sections;
    if (!sections.read(in)) {
        return in.failure();
    }
    const file_bytes& root = sections[section::root];
    result<image_schema_ptr> schema = image_schema::find(
        tables.substr(0, static_cast<std::size_t>(root.offset) + root.bytes.size()));
    if (!schema) {
        return schema.error();
    }
    image.schema = std::move(*schema);
    const std::span<const std::byte> wires = sections[section::wires].bytes;
    return wires.empty() ? result<void>{} : index_wires(image, chars_of(wires));
}

inline result<void> hash_shared_values(graph_image& image) {
    value_walker walker;
    image_hasher hashes{image, walker};
    if (!image.root().empty()) {
        hashes.of_root();
    }
    for (object_id number = 1; number <= image.classes.size(); ++number) {
        if (image.has_record(number)) {
            hashes.of_object(number);
        }
    }
    for (std::size_t index = 0; index < hashes.arrays.size(); ++index) {
        image.arrays[index].shared.hash = hashes.arrays[index];
    }
    return walker.status;
}

/// Completes an image that has its bytes, its layout, its classes and its ids. The encoder's
/// `objects` and arrays must still be alive.
inline result<void> index_image(graph_image& image, slice<const any_object* const> objects,
                                std::size_t tables_start, std::size_t tables_end) {
    keep_ids(image, objects);
    for (const object_id number : image.layout.with_kept_data) {
        const std::size_t index = image.classes[number - 1];
        if (index >= image.kept_classes.size()) {
            image.kept_classes.resize(index + 1);
        }
        if (const kept_data* const kept = kept_of(*objects[number - 1])) {
            image.kept_classes[index] = kept->layout;
        }
    }
    for (std::size_t place = image.is_whole ? image.ids.size() : 0; place < objects.size();
         ++place) {
        const auto number = static_cast<object_id>(place + 1);
        if (image.id_of(number) == nullptr) {
            image.outside.push_back({number, observe(const_cast<any_object*>(objects[place]))});
        }
    }
    for (const message_layout::array& each : image.layout.arrays) {
        const std::string_view elements = image.chars_at(each.elements);
        image.arrays.push_back({elements,
                                weak_array{array_ptr{each.block}},
                                each.element,
                                {each.pointee},
                                each.is_computed});
        if (each.pointee != nullptr) {
            image.value_numbers[each.pointee] = static_cast<std::uint32_t>(image.arrays.size());
        }
        image.array_numbers[elements.data()] = static_cast<std::uint32_t>(image.arrays.size());
        if (each.element != nullptr) {
            image.modules.watch(*each.element->home);
        }
    }
    image.layout.arrays = {};
    const result<void> indexed = index_tables(image, image.chars_at({tables_start, tables_end}));
    return indexed && !image.value_numbers.empty() ? hash_shared_values(image) : indexed;
}

result<image_ptr> take_image(const catalog& types, const root_source& root, const limits& most,
                             image_use use) {
    const save_options options{.ids = ids::all, .limits = most};
    const file_saver out{types, options, root};
    image_ptr made = image_ptr::adopt(new graph_image{types});
    graph_image& image = *made.get();
    if (use != image_use::saving) {
        out->ids().set_task(id_saver::task::identify);
    }
    result<byte_buffer> bytes = out->encode(root, &image.layout);
    if (!bytes) {
        return bytes.error();
    }
    image.bytes = std::move(*bytes);
    image.is_whole = true;
    image.may_be_refused = out->may_be_refused();
    image.nesting_limit = most.nesting;
    image.origin = origin_of(root);
    image.root_type = root.type;
    if (root.type != nullptr) { // a document has none
        image.modules.watch(*root.type->home);
    }
    out->take_classes(image.classes);
    if (!image.classes.empty()) {
        out->ids().take(image.ids, image.text_order);
        image.unfiled = std::move(out->ids().unfiled());
    }
    const auto body_size =
        static_cast<std::size_t>(read_header(span_of(image.bytes), {})->body_size);
    if (const result<void> indexed = index_image(image, out->objects(), header_size + body_size,
                                                 image.bytes.size() - checksum_size);
        !indexed) {
        return indexed.error();
    }
    for (std::size_t index = 0; use == image_use::sharing && index < image.arrays.size(); ++index) {
        image.held_arrays.push_back(image.arrays[index].original.lock());
    }
    return made;
}

result<image_ptr> take_image(const catalog& types, const root_source& root,
                             const load_context& context, const limits& most, image_use use) {
    const access_services services{context, most};
    return take_image(types, root, most, use);
}

result<void> check_limits(const graph_image& image, const limits& most) {
    if (!is_allowed_size(image.bytes.size(), most.size)) {
        return too_large(image.bytes.size(), most.size);
    }
    if (most.memory && image.bytes.size() > *most.memory) {
        return make_error(errc::limit_exceeded,
                          {"the snapshot's values take ", image.bytes.size(),
                           " bytes, which is more than limits.memory allows"});
    }
    if (most.nesting >= image.nesting_limit) {
        return {};
    }
    value_walker walker;
    walker.set_nesting_limit(most.nesting);
    std::string_view bytes = image.root();
    walker.pass(image.schema.get()->root_type, bytes);
    for (object_id number = 1; walker.status && number <= image.classes.size(); ++number) {
        bytes = image.record_of(number);
        walker.pass(image.fields_of(number), bytes);
    }
    return walker.status;
}

/// Writes one partial image. It drives the parts of a `saver` itself, since it leaves some of the
/// objects that it meets without a record.
class partial_writer {
public:
    partial_writer(const catalog& types, const limits& most, graph_image& image)
        : image_(image), records_(types, schema_, ids_, ports_), out_(nesting{most.nesting}) {
        ids_.begin(ids::all);
        out_.describer = &records_;
        out_.added = &schema_.added;
        out_.layout = &image.layout;
        out_.set_origin(encoder::origin::any_member); // so that it holds and maps every object
    }

    /// Writes the body and the tables.
    result<void> write(const root_source* root, slice<any_object* const> objects,
                       function_ref<bool(const any_object&)> is_known) {
        if (root != nullptr) {
            root->type->actions->write(out_, root->address);
            image_.layout.root = {0, out_.buffer().size()};
        }
        address_map wanted;
        for (any_object* const each : objects) {
            wanted[each] = 1;
            out_.put_ref(each);
        }
        while (out_.has_pending() && !out_.failure) {
            const std::size_t place = out_.take_pending();
            const any_object& source = *out_.objects()[place];
            if (wanted.find(&source) != 0 || !is_known(source)) {
                const std::uint32_t definition =
                    records_.write_record(out_, {out_.id_at(place), &source});
                pad(image_.classes, out_.objects().size(), graph_image::no_record);
                image_.classes[place] = definition;
            }
        }
        return out_.failure ? *out_.failure : write_tables(root);
    }

    /// Lists the ids of the objects in the graph, and makes those that are missing. It returns
    /// whether the bytes are out of date, because handles were sorted without those ids.
    bool give_ids(function_ref<bool(const any_object&)> is_known) {
        vector<std::uint32_t> lacking;
        vector<std::uint32_t> definitions;
        for (const any_object* const each : out_.objects()) {
            const auto place = static_cast<std::uint32_t>(image_.ids.size());
            const bool has_record = image_.has_record(place + 1);
            image_.ids.push_back(has_record || is_known(*each) ? find_id(*each) : nullptr);
            definitions.push_back(has_record ? image_.classes[place] : 0);
            if (has_record && image_.ids.back() == nullptr) {
                lacking.push_back(place);
            }
        }
        if (lacking.empty()) {
            return false;
        }
        const auto class_name = [this](std::uint32_t index) { return schema_.class_name(index); };
        const saved_objects all{out_.objects(), definitions.data(), class_name};
        const counted_ptr<id_file> no_file = make_counted<id_file>();
        id_maker maker{all, image_.ids, *no_file.get(), lacking.size(), nullptr};
        bool is_first = true;
        for (const std::uint32_t place : lacking) {
            is_first = is_first && maker.add(place, text_position::nowhere());
        }
        is_first = is_first && maker.flush();
        image_.id_blocks.append(maker.unattached.begin(), maker.unattached.end());
        return !is_first || records_.has_sorted_handles();
    }

    result<void> finish() {
        image_.bytes = std::move(out_.buffer());
        return index_image(image_, out_.objects(), tables_start_, image_.bytes.size());
    }

private:
    result<void> write_tables(const root_source* root) {
        binary_writer wires;
        schema_.added.writing = added_alternatives::stage::constants;
        wire_saver{out_, schema_, wires}.write_all(records_.senders());
        out_.finish_weak_handles();
        schema_.signs_characters = out_.has_negative_character;
        binary_writer root_type;
        schema_.write_type(root_type, root != nullptr ? *root->type : shape_of<bool>());
        tables_start_ = out_.buffer().size();
        schema_.write_definitions(out_);
        write_section(out_, section::root, root_type);
        write_section(out_, section::wires, wires);
        if (schema_.has_failed()) {
            return schema_.failure();
        }
        return out_.failure ? *out_.failure : result<void>{};
    }

    graph_image& image_;
    schema_writer schema_;
    id_saver ids_;
    port_saver ports_;
    record_writer records_;
    encoder out_;
    std::size_t tables_start_ = 0;
};

result<image_ptr> take_partial_image(const catalog& types, const root_source* root,
                                     slice<any_object* const> objects,
                                     function_ref<bool(const any_object&)> is_known,
                                     const limits& most) {
    // A getter may make new objects each time, so the bytes are written at most twice.
    for (bool is_first_pass = true;; is_first_pass = false) {
        image_ptr made = image_ptr::adopt(new graph_image{types});
        partial_writer out{types, most, *made.get()};
        result<void> status = out.write(root, objects, is_known);
        if (status && out.give_ids(is_known) && is_first_pass) {
            continue;
        }
        status = status ? out.finish() : status;
        return status ? result<image_ptr>{std::move(made)} : status.error();
    }
}

const void* origin_of(const root_source& root) noexcept {
    if (root.type != nullptr && root.type->code == type_code::ref &&
        root.type->actions->stand_in == nullptr) {
        if (const any_object* const target = static_cast<const object_ptr*>(root.address)->get()) {
            return find_id(*target);
        }
    }
    return root.address;
}

} // namespace keel::inline KEEL_ABI::detail
