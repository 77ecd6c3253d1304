#pragma once

#include <keel/codec/decoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/datum.hpp>
#include <keel/format/schema.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Reads a value by the file's types alone, into a `datum` or into nothing. It keeps a stack of its
/// own in place of recursing, because a file can nest values to any depth.
class datum_reader {
public:
    explicit datum_reader(decoder& in) noexcept : in_(in) {}

    /// If `into` is null it passes over the value, and the refs in it own nothing.
    [[nodiscard]] KEEL_NOINLINE KEEL_API bool read(const saved_type& type, datum* into);

    /// For a clone: the arrays of the original, by number, which the copy may share.
    void share(slice<const known_array> originals) noexcept { originals_ = originals; }

    /// Links each array that this message gave to a datum with the same array in the program's own
    /// fields, if there is one.
    void end_message() {
        if (!new_arrays_.empty()) {
            link_arrays();
        }
    }

    KEEL_API void forget_array(std::size_t number) noexcept;

    /// Releases the arrays of a file, to read another.
    void forget_arrays() noexcept {
        arrays_.clear();
        originals_ = {};
    }

    /// The memory of its stack, which no budget counts.
    [[nodiscard]] std::size_t stack_size() const noexcept {
        return levels_.capacity() * sizeof(level);
    }

private:
    /// A container or a struct whose parts are being read.
    struct level {
        const saved_type* type;
        datum* into;
        std::size_t count = 0;
        std::size_t next = 0;
        /// A variant's index, or a shared array's mark.
        std::size_t choice = 0;

        // The rest is for a shared array.
        array_ptr* block = nullptr;
        const std::byte* start = nullptr;
        std::size_t ownership_mark = 0;
        /// Where to go on, if the elements are being read from an earlier place in the file.
        file_bytes resume_at = {};
    };

    /// A shared array that has been read into a datum.
    struct read_array {
        array_ptr block;
        saved_type type;
    };

    KEEL_COLD KEEL_API void link_arrays();

    /// Reads a simple value whole. For any other it reads the head, and pushes a level.
    inline bool begin(const saved_type& type, datum* into);
    inline bool begin_fixed(const saved_type& type, datum* into);
    KEEL_NOINLINE inline bool begin_list(level list);
    KEEL_COLD inline bool begin_array(const saved_type& type, datum* into);
    KEEL_NOINLINE inline bool push(const saved_type& type, datum* into, std::size_t count,
                                   std::size_t choice = 0);

    inline bool read_bytes(std::size_t size, datum* into);
    inline bool read_handle(bool is_strong, datum* into);

    KEEL_NOINLINE inline void finish(level& done);
    KEEL_COLD inline void finish_array(level& done);

    /// After a failure, adds each open level to the error's path.
    KEEL_COLD inline void blame_levels();

    decoder& in_;
    vector<level> levels_;
    /// By number.
    vector<read_array> arrays_;
    /// The numbers of those that this message has made.
    vector<std::size_t> new_arrays_;
    slice<const known_array> originals_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/format/datum_reader.ipp>
#endif
