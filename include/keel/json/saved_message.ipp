#pragma once

#include <keel/json/saved_message.hpp>

#include <keel/core/pages.hpp>
#include <keel/format/frame.hpp>
#include <keel/format/instances.hpp>
#include <keel/format/schema_reader.hpp>

#include <string>

namespace keel::inline KEEL_ABI::detail {

result<void> saved_message::open(std::span<const std::byte> file) {
    // Not `open_frame`, which would compute the checksum of the whole file again.
    const result<frame_header> header = read_header(file, {});
    if (!header) {
        return header.error();
    }
    const std::size_t body_end = header_size + static_cast<std::size_t>(header->body_size);
    body = {file.subspan(header_size, body_end - header_size), header_size};
    binary_reader in{{file.subspan(body_end, file.size() - body_end - checksum_size), body_end}};
    section_table sections;
    if (!sections.read(in) || !read_types(in, sections) || !read_objects(in, sections)) {
        return in.failure();
    }
    read_ids(sections[section::ids]);
    in.look_at(sections[section::wires]);
    if (in.remaining() != 0 &&
        !read_wire_section(in, *types.get(), wires, [](object_id) { return true; })) {
        return in.failure();
    }
    in.look_at(sections[section::ports]);
    while (in.remaining() != 0) {
        if (!in.get_string(types.get()->ports.emplace_back())) {
            return in.failure();
        }
    }
    return {};
}

bool saved_message::read_types(binary_reader& in, const section_table& sections) {
    schema_reader reader{in, *types.get()};
    in.look_at(sections[section::definitions]);
    if (in.remaining() != 0 && !reader.read_definitions()) {
        return false;
    }
    in.look_at(sections[section::root]);
    return reader.read_lone_type(root_type);
}

bool saved_message::read_objects(binary_reader& in, const section_table& sections) {
    const std::span<const std::byte> listed = sections[section::objects].bytes;
    if (listed.empty()) {
        return true;
    }
    lineages_.resize(types.get()->definitions.size());
    reserve_to_fill(classes_, listed.size());
    for (message_cursor each{listed.data()}; each.next != listed.data() + listed.size();) {
        const std::uint32_t index = classes_.push_back(static_cast<std::uint32_t>(each.count()));
        if (saved_lineage& lineage = lineages_[index]; lineage.levels.empty()) {
            const saved_definition& type = *types.get()->definitions[index];
            has_instances = has_instances || type.name == instance_class;
            if (!lineage.gather(in, type)) {
                return false;
            }
        }
    }
    return true;
}

void saved_message::read_ids(const file_bytes& listed) {
    if (listed.bytes.empty()) {
        return;
    }
    reserve_to_fill(ids_, object_count());
    ids_.resize(object_count());
    reserve_to_fill(order, object_count());
    for (message_cursor each{listed.bytes.data()}; order.size() != object_count(); each.string()) {
        const object_id object = order.push_back(static_cast<object_id>(each.count()));
        ids_[object - 1] = each.next;
    }
}

} // namespace keel::inline KEEL_ABI::detail
