#pragma once

#include <keel/archive/saver.hpp>

#include <keel/archive/wire_saver.hpp>
#include <keel/codec/progress.hpp>
#include <keel/core/error.hpp>
#include <keel/format/datum.hpp>
#include <keel/format/datum_writer.hpp>
#include <keel/format/sections.hpp>

#include <cstdint>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

saver::saver(const catalog& types, const save_options& options) noexcept
    : options_(options), records_(types, schema_, ids_, ports_) {}

saver::~saver() {} // NOLINT(modernize-use-equals-default): GCC would warn of KEEL_NOINLINE

result<byte_buffer> saver::encode(const root_source& root, vector<const any_object*>* objects) {
    // Handles in an unordered container are sorted by their objects' ids. If the first pass changed
    // those, the next save would have another order. A second pass gives that order at once.
    for (bool is_first_pass = true;; is_first_pass = false) {
        encoder out = begin({});
        const result<std::size_t> tables_start = write(out, root);
        if (!tables_start) {
            return tables_start.error();
        }
        if (is_first_pass && ids_changed_ && records_.has_sorted_handles()) {
            roll_back();
            ids_.set_task(id_saver::task::give_ids);
            continue;
        }
        if (const result<stream_position> sealed = seal(out, *tables_start, {}); !sealed) {
            return sealed.error();
        }
        if (objects != nullptr) {
            objects->append(out.objects().begin(), out.objects().end());
        }
        return std::move(out.buffer());
    }
}

encoder saver::begin(stream_position at) {
    encoder out{nesting{options_.limits.nesting}};
    static_cast<void>(out.buffer().extend(at.header()));
    out.describer = &records_;
    out.added = &schema_.added;
    out.set_listener(progress_listener{&options_.progress});
    return out;
}

result<std::size_t> saver::write(encoder& out, const root_source& root,
                                 const vector<numbered_object>& updates) {
    using stage = added_alternatives::stage;
    records_.begin_message();
    ports_.clear();
    // A stream's objects are known by the stream's numbers, and a clone's are new objects.
    ids_.begin(out.use() == encoder::purpose::file ? options_.ids : keel::ids::none);

    binary_writer root_type;
    schema_.added.writing = stage::values;
    write_root(out, root);
    write_root_type(root_type, root);
    ids_.note_root(std::to_integer<std::uint8_t>(*root_type.buffer().data()), out.objects().size());
    if (!updates.empty()) {
        schema_.added.writing = stage::resent_objects;
        records_.write_updates(out, updates);
        schema_.added.writing = stage::values;
    }
    records_.write_new_objects(out);
    if (schema_.added.have_outgrown_stream() && !out.failure) {
        (this->*define_again_)(out, root, root_type);
    }

    schema_.added.writing = stage::constants;
    wire_saver wires{out, schema_};
    wires.write_all(records_.senders());
    if (out.failure) {
        return *out.failure;
    }

    // With a negative `char` or `wchar_t`, those types are declared as signed, so that the value
    // keeps its number when it is loaded into a wider field.
    if (out.has_negative_character && !sent_signed_characters_) {
        schema_.signs_characters = true;
        if (define_again_ != nullptr) {
            (this->*define_again_)(out, root, root_type);
        } else {
            write_root_type(root_type, root);
        }
    }
    out.finish_weak_handles();

    const std::size_t tables_start = out.buffer().size();
    const auto class_name = [this](std::uint32_t index) { return schema_.class_name(index); };
    ids_changed_ =
        ids_.is_on() && ids_.complete({out.objects(), records_.definitions().data(), class_name});
    write_tables(out, root_type, wires.listed);
    if (wires.needs_ports) {
        records_.list_ports(out, updates);
    }
    if (schema_.is_too_deep()) {
        return make_error(errc::limit_exceeded,
                          {"a type is saved as one that contains it, through codecs alone; "
                           "describe one of them by its members"});
    }
    return tables_start;
}

result<stream_position> saver::seal(encoder& out, std::size_t tables_start, stream_position at) {
    // This section's tag is higher than those of the sections that a stream adds after `write`.
    ports_.write(out);
    const std::uint64_t size = std::uint64_t{out.buffer().size()} + checksum_size;
    if (const result<void> fits = check_size(size, options_.limits.size); !fits) {
        return fits.error();
    }
    if (const result<void> fits = check_memory(out, tables_start); !fits) {
        return fits.error();
    }
    if (!progress_listener{&options_.progress}.tell({progress::stage::encoding, size, size})) {
        return cancellation();
    }
    return seal_frame(out.buffer(), tables_start, at);
}

void saver::forget_unloaded_types() noexcept {
    if (schema_.watched.has_unloaded()) {
        schema_.forget_definitions();
        schema_.watched.clear();
        records_.forget_classes();
    }
}

void saver::commit() noexcept {
    schema_.commit();
    define_again_ = &saver::define_again;
    sent_signed_characters_ = schema_.signs_characters;
}

void saver::roll_back() noexcept {
    schema_.roll_back();
    schema_.signs_characters = sent_signed_characters_;
    records_.forget_classes();
}

void saver::write_root(encoder& out, const root_source& root) {
    out.set_origin(encoder::origin::root);
    if (root.kept != nullptr) {
        datum_writer::write(out, root.kept->type, root.kept->value);
        ports_.add(root.kept->source);
    } else {
        if (root.check_order != nullptr) {
            root.check_order(out, root.address);
        }
        root.type->actions->write(out, root.address);
    }
    out.set_origin(encoder::origin::member);
}

void saver::write_root_type(binary_writer& type, const root_source& root) {
    type.buffer().shorten(0);
    if (root.kept != nullptr) {
        schema_.write_type(type, root.kept->type, root.kept->source);
    } else {
        schema_.write_type(type, *root.type);
    }
}

void saver::define_again(const encoder& out, const root_source& root, binary_writer& root_type) {
    schema_.forget_definitions();
    write_root_type(root_type, root);
    records_.define_again(out);
}

void saver::write_tables(encoder& out, binary_writer& root_type, binary_writer& wires) {
    binary_writer contents;
    schema_.write_definitions(contents);
    write_section(out, section::definitions, contents);
    write_section(out, section::root, root_type);
    contents.buffer().shorten(0);
    for (const std::uint32_t definition : records_.definitions()) {
        contents.put_varint(definition);
    }
    write_section(out, section::objects, contents);
    write_section(out, section::wires, wires);
    if (ids_.is_on()) {
        ids_.write(out);
    }
    if (out.use() == encoder::purpose::file && !out.assets().empty()) {
        write_asset_keys(out);
    }
}

void saver::write_asset_keys(encoder& out) {
    name_list keys;
    for (const written_asset& each : out.assets()) {
        keys.push_back(
            {reinterpret_cast<const char*>(out.buffer().data()) + each.offset, each.size});
    }
    write_name_section(out, section::assets, keys);
}

result<void> saver::check_memory(encoder& out, std::size_t tables_start) const {
    const std::uint64_t size = out.buffer().size();
    // A load also counts what it builds from the tables.
    constexpr std::uint64_t table_factor = 64;
    const std::uint64_t needed =
        size + out.memory + (options_.limits.memory ? 0 : table_factor * (size - tables_start));
    if (needed <= memory_limit(options_.limits, size)) {
        return {};
    }
    return make_error(errc::limit_exceeded,
                      {"loading it would take ", needed,
                       " bytes of memory, which is more than the limit allows; raise "
                       "limits.memory for both the save and the load"});
}

} // namespace keel::inline KEEL_ABI::detail
