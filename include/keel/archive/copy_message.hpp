#pragma once

#include <keel/archive/root_source.hpp>
#include <keel/archive/saver.hpp>
#include <keel/codec/binary.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/codec/output.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/format/added_alternatives.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/weak.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace keel::inline KEEL_ABI::detail {

/// A message that stays in memory, for a clone or a prototype. It has no checksums, its sections
/// have been found, and what the copy shares with the original is passed beside the bytes. It owns
/// none of this.
struct copy_message {
    file_bytes body;
    /// The Definitions and Root sections, with their tags.
    file_bytes schema;
    /// The contents of the Objects and Wires sections.
    file_bytes objects;
    file_bytes wires;
    /// The bytes of the body and all tables.
    std::uint64_t size;

    /// The objects that only weak handles and wires lead to. Their numbers follow those of the
    /// copied objects. A clone has the first list, and a prototype the second.
    std::span<const any_object* const> outside;
    std::span<const weak_ptr> watched;
    /// As in the `encoder`.
    std::span<const known_array> arrays;
    std::span<const written_asset> assets;
    const added_alternatives* added;
};

/// Saves `original` for a copy. The message refers to `from` and to `out`, which is the encoder
/// that `saver::begin` has given.
KEEL_API result<copy_message> write_copy(saver& from, encoder& out, const root_source& original);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/copy_message.ipp>
#endif
