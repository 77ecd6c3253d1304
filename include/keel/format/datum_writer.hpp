#pragma once

#include <keel/codec/encoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/datum.hpp>
#include <keel/format/schema.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Writes a datum with the same bytes that a codec would write for the value that it stands for.
/// Like `datum_reader`, it does not recurse.
class datum_writer {
public:
    KEEL_NOINLINE KEEL_API static void write(encoder& out, const saved_type& type,
                                             const datum& value);

private:
    /// A container or a struct whose parts are being written.
    struct level {
        const saved_type* type;
        const datum* parts;
        std::size_t count;
        erased_range erased;
        /// A variant's index.
        std::size_t choice = 0;
        /// For a shared array, the block that the encoder knows it by.
        const array_ptr* array = nullptr;
        std::size_t next = 0;
    };

    explicit datum_writer(encoder& out) noexcept : out_(out) {}

    /// Writes a simple value whole. For any other it writes the head, and pushes a level.
    inline void begin(const saved_type& type, const datum& value);
    inline void begin_parts(const saved_type& type, const datum& value);
    KEEL_NOINLINE inline void begin_list(const saved_type& type, const datum& value,
                                         const array_ptr* array);
    inline void begin_array(const saved_type& type, const array_ptr& block);
    KEEL_NOINLINE inline void finish(const level& done);

    /// Whether this is a clone, and the copy can share the array. Its elements are written all the
    /// same, in case the copy's catalog has a C++ type for them.
    [[nodiscard]] inline bool is_shared(const saved_type& array) const;

    encoder& out_;
    vector<level> levels_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/format/datum_writer.ipp>
#endif
