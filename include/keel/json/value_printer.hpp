#pragma once

#include <keel/codec/encoder.hpp>
#include <keel/codec/limits.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/format/schema.hpp>
#include <keel/json/array_section.hpp>
#include <keel/json/body_index.hpp>
#include <keel/json/depth_guard.hpp>
#include <keel/json/layout.hpp>
#include <keel/json/saved_message.hpp>
#include <keel/json/scalar_printer.hpp>
#include <keel/json/type_keys.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace keel::inline KEEL_ABI::detail {

/// Prints the values of a saved message, straight from their bytes. A value's layout depends only
/// on its type and its length, so that changing one value changes no other line of the file.
///
/// Each function that prints reads the next value, and returns false if it has set `failure`. No
/// more values may be printed then. A `depth` is the number of values around this one.
class value_printer {
public:
    /// The arguments must outlive the printer. It starts at the root value. Without `arrays`, a
    /// shared array is printed in full wherever it is mentioned.
    value_printer(json_layout& out, const saved_message& message, const body_index& index,
                  const limits& most, array_section* arrays)
        : out_(out), message_(message), index_(index), arrays_(arrays), size_limit_(most.size),
          depth_(most.nesting), scalars_(out), keys_(out, *message.types.get()),
          in_{message.body.bytes.data()}, resumed_at_(in_.next) {}

    std::optional<error> failure;

    /// Goes on with the value that begins there.
    void move_to(const std::byte* value) noexcept {
        read_before_ = bytes_read();
        resumed_at_ = in_.next = value;
    }

    /// How many bytes of the body have been printed.
    [[nodiscard]] std::size_t bytes_read() const noexcept {
        return read_before_ + static_cast<std::size_t>(in_.next - resumed_at_);
    }

    KEEL_API bool print(const saved_type& type, std::size_t depth = 0);

    /// Prints the file's root value. Even a small struct gets a line for each field there.
    KEEL_API bool print_root();

    /// Prints the keys and values of a struct's fields, or of a class's own. It prints nothing for
    /// a field that a text left out.
    KEEL_API bool print_fields(json_layout::group& fields, const saved_definition& owner,
                               std::size_t depth = 0);

    /// Prints an object's id, or `null` for zero.
    KEEL_API void print_handle(object_id target);

private:
    /// This many integers share a line, and half as many real numbers. A longer list of structs
    /// that hold only numbers becomes a table.
    static constexpr std::size_t row_length = 16;

    /// Checks the limits before a value.
    inline bool may_print(std::size_t depth);
    KEEL_COLD inline bool fail_size();

    // The NOINLINE functions keep their locals out of the frame of `print`, which is on the stack
    // once for each level of nesting.

    KEEL_NOINLINE inline bool print_shared(const saved_type& type, std::size_t depth);

    /// Prints the `count` elements of a list, an array or a shared array.
    KEEL_NOINLINE inline bool print_elements(const saved_type& type, std::size_t count,
                                             std::size_t depth);
    inline bool print_numbers(const saved_type& element, std::size_t count, std::size_t depth);
    KEEL_NOINLINE inline bool print_table(const saved_type& element, std::size_t count,
                                          std::size_t depth);

    KEEL_NOINLINE inline bool print_tuple(const saved_type& type, std::size_t depth);
    KEEL_NOINLINE inline bool print_map(const saved_type& type, std::size_t depth);

    /// A value that could itself be `null` is put in brackets, so `[null]` differs from `null`.
    KEEL_NOINLINE inline bool print_optional(const saved_type& type, std::size_t depth);

    KEEL_NOINLINE inline bool print_variant(const saved_type& type, std::size_t depth);
    KEEL_NOINLINE inline bool print_struct(const saved_definition& type, bool is_one_line,
                                           std::size_t depth);

    /// Passes over the zero byte that stands for a struct, a tuple or an array without parts.
    void pass_filler(std::size_t part_count) noexcept { in_.take(part_count == 0 ? 1 : 0); }

    json_layout& out_;
    const saved_message& message_;
    const body_index& index_;
    array_section* arrays_;
    std::uint64_t size_limit_;
    depth_guard depth_;
    scalar_printer scalars_;
    type_keys keys_;
    message_cursor in_;
    /// Where the last `move_to` went, and how many bytes had been read by then.
    const std::byte* resumed_at_;
    std::size_t read_before_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/value_printer.ipp>
#endif
