#pragma once

#include <keel/archive/saver.hpp>
#include <keel/codec/binary.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/codec/output.hpp>
#include <keel/core/config.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/span_of.hpp>
#include <keel/format/added_alternatives.hpp>
#include <keel/format/frame.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/weak.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace keel::inline KEEL_ABI::detail {

/// A message that stays in memory, for a clone or a prototype. It has no checksums, and its
/// tables and what the copy shares with the original are passed beside the bytes. It owns none of
/// this.
struct copy_message {
    file_bytes body;
    /// The Definitions and Root sections, with their tags.
    file_bytes schema;
    /// What a file has in its Objects section: the index of each object's class.
    slice<const std::uint32_t> classes;
    /// The contents of the Wires section.
    file_bytes wires;
    /// About the size that it would have as a file.
    std::uint64_t size;

    /// The objects that only weak handles and wires lead to. Their numbers follow those of the
    /// copied objects. A clone has the first list, and a prototype the second.
    slice<const any_object* const> outside;
    slice<const weak_ptr> watched;
    /// As in the `encoder`.
    slice<const known_array> arrays;
    slice<const written_asset> assets;
    const added_alternatives* added;
    /// If the graph has an instance: what `saver::list_ids` gives.
    std::span<const std::byte> ids;
};

/// The message that `from` has just written with `purpose::copy`. It refers to `from` and to its
/// encoder `out`.
inline copy_message written_copy(saver& from, encoder& out, std::size_t tables_start) noexcept {
    const std::span<const std::byte> bytes = span_of(out.buffer());
    const std::span<const std::byte> wires = from.wire_section();
    return {.body = {bytes.first(tables_start).subspan(header_size), header_size},
            .schema = {bytes.subspan(tables_start), tables_start},
            .classes = from.record_classes(),
            .wires = {wires, bytes.size()},
            .size = std::uint64_t{bytes.size()} + from.record_count() + wires.size(),
            .outside = out.objects().subspan(from.record_count()),
            .watched = {static_cast<const weak_ptr*>(nullptr), std::size_t{0}},
            .arrays = slice_of(out.arrays()),
            .assets = out.assets(),
            .added = out.added,
            .ids = from.list_ids(out)};
}

} // namespace keel::inline KEEL_ABI::detail
