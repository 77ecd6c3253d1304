#pragma once

#include <keel/codec/decoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/datum_reader.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Decides how long the decoder holds the shared arrays of a file or a stream. `object_table` does
/// the same for objects.
class array_table {
public:
    array_table(decoder& in, datum_reader& data) noexcept : in_(in), data_(data) {}

    /// For a clone: enters the arrays that the copy shares with the original. The others are in the
    /// message, with their elements.
    KEEL_API void share(slice<const known_array> arrays);

    /// Copies the saved bytes of this message's arrays, because a later message may want one as
    /// another type. It copies `all`, or only those that went to no field.
    [[nodiscard]] KEEL_API bool copy_sources(bool all);

    /// The writer no longer has this array, and may use its number again.
    KEEL_API void retire(std::size_t number);

    /// Frees the arrays that only dropped data owns. This comes before the hooks, so that no hook
    /// can lock a weak handle to an object that only such an array owns.
    KEEL_API void release_unreached() noexcept;

    /// One of these ends each message.
    void commit() noexcept { in_.array_numbers.commit(); }
    KEEL_COLD KEEL_API void roll_back() noexcept;

private:
    KEEL_COLD inline void forget(std::size_t number) noexcept;

    decoder& in_;
    datum_reader& data_;
    /// What `copy_sources` has copied, by number.
    vector<vector<std::byte>> sources_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/array_table.ipp>
#endif
