#pragma once

#include <keel/codec/byte_buffer.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/tape.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// The binary form of one row of a table, and the place of each column's number in it.
///
/// The rows of a table differ only in their numbers. So the `value_parser` records what it writes
/// for one row, and need not match the keys of `$columns` to fields again for the others.
class row_pattern {
public:
    using node = json_tape::node;

    /// Whether a whole row has been recorded.
    [[nodiscard]] bool is_ready() const noexcept { return state_ == state::ready; }

    /// The effort that reading the recorded row took.
    [[nodiscard]] std::uint64_t effort() const noexcept { return effort_; }

    /// Starts to record a row, whose bytes begin at the offset `start` of the output.
    KEEL_API void begin(node row, std::size_t start) noexcept;

    /// Says that the node is being written as a number, at that offset of the output.
    void note_number(node at, type_code code, std::size_t offset) {
        if (state_ == state::recording) {
            add_number(at, code, offset);
        }
    }

    /// Ends the recording. It is of use only if each of the row's values was written as a number.
    KEEL_API void end(const json_tape& tape, const byte_buffer& out, std::uint64_t effort);

    /// Drops the pattern, or the recording.
    void forget() noexcept { state_ = state::empty; }

    /// Appends another row. If that is not an array of numbers that all fit, this appends nothing
    /// and returns false.
    [[nodiscard]] KEEL_API bool write(const json_tape& tape, node row, byte_buffer& out) const;

private:
    enum class state { empty, recording, ready };

    /// Neighbouring columns of one type, whose numbers are neighbours in the output too.
    struct run {
        std::size_t first_column;
        std::size_t count;
        type_code code;
        /// From the start of the row's bytes.
        std::size_t offset;
    };

    KEEL_NOINLINE KEEL_API void add_number(node at, type_code code, std::size_t offset);

    state state_ = state::empty;
    /// The recorded row, and where its bytes begin in the output.
    node row_ = 0;
    std::size_t start_ = 0;
    /// The number of columns in `runs_`.
    std::size_t width_ = 0;
    vector<run> runs_;
    byte_buffer bytes_;
    std::uint64_t effort_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/row_pattern.ipp>
#endif
