#pragma once

#include <keel/archive/copy_message.hpp>

#include <keel/core/span_of.hpp>
#include <keel/format/frame.hpp>
#include <keel/format/sections.hpp>

namespace keel::inline KEEL_ABI::detail {

result<copy_message> write_copy(saver& from, encoder& out, const root_source& original) {
    out.make_copy();
    const result<std::size_t> tables_start = from.write(out, original);
    if (!tables_start) {
        return tables_start.error();
    }
    const std::span<const std::byte> bytes = span_of(out.buffer());
    binary_reader tables{{bytes.subspan(*tables_start), *tables_start}};
    section_table sections;
    if (!sections.read(tables)) {
        return tables.failure();
    }
    const file_bytes& root = sections[section::root];
    const std::size_t schema_end = static_cast<std::size_t>(root.offset) + root.bytes.size();
    return copy_message{.body = {bytes.first(*tables_start).subspan(header_size), header_size},
                        .schema = {bytes.first(schema_end).subspan(*tables_start), *tables_start},
                        .objects = sections[section::objects],
                        .wires = sections[section::wires],
                        .size = bytes.size() - header_size,
                        .outside = out.objects().subspan(from.record_count()),
                        .watched = {static_cast<const weak_ptr*>(nullptr), std::size_t{0}},
                        .arrays = span_of(out.arrays()),
                        .assets = out.assets(),
                        .added = out.added};
}

} // namespace keel::inline KEEL_ABI::detail
