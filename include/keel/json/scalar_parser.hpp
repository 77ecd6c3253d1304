#pragma once

#include <keel/codec/binary.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/codec/shape.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/core/config.hpp>
#include <keel/core/number.hpp>
#include <keel/json/draft.hpp>
#include <keel/json/number_runs.hpp>
#include <keel/json/tape.hpp>
#include <keel/json/text_input.hpp>
#include <keel/json/type_resolver.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Writes the binary form of a text's numbers, strings and enums. Each function reads the node `at`
/// and appends to `out`.
///
/// They are not inlined, so that their locals are not in the frames of the `value_parser`. Those
/// are on the stack once for each level of nesting.
class scalar_parser {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    scalar_parser(text_input& in, type_resolver& resolver, binary_writer& out) noexcept
        : in_(in), tape_(in.tape), resolver_(resolver), out_(out) {}

    KEEL_NOINLINE KEEL_API bool read_number(type_code code, node at);

    /// Reads up to `count` numbers from `first` on, and returns how many. It stops without an error
    /// at the first node that is not a number of this type.
    [[nodiscard]] std::size_t read_numbers(type_code code, node first, std::size_t count) {
        byte_buffer& bytes = out_.buffer();
        const std::size_t start = bytes.size();
        const std::size_t size = size_of_number(code);
        const std::size_t stored =
            store_numbers(tape_, first, count, code, bytes.extend(count * size));
        bytes.shorten(start + (stored * size));
        return stored;
    }

    /// Reads a key of a JSON object as a whole number, which is in quotes there. If the type or the
    /// key is anything else, this writes nothing and returns false, without an error.
    [[nodiscard]] KEEL_NOINLINE KEEL_API bool read_integer_key(type_code code, node key);

    /// Reads a JSON string, or `{"$bytes": "61FF"}` for a string that is not UTF-8.
    KEEL_NOINLINE KEEL_API bool read_string(node at);

    /// Whether the node is a string that stands for a character, or a list or an array of them.
    [[nodiscard]] bool is_characters(const draft_type& type, node at) const noexcept {
        return tape_.is(at, kind::string) && character_size_in(type) != 0;
    }

    /// Reads a node for which `is_characters` is true. The rest of an array is filled with zeros.
    KEEL_NOINLINE KEEL_API bool read_characters(const draft_type& type, node at);

    /// Reads a number, a name, or the names of flags with bars between them.
    KEEL_NOINLINE KEEL_API bool read_enum(draft_definition& type, node at);

private:
    static constexpr bool is_integer(type_code code) noexcept {
        return is_number(code) && code < type_code::f32;
    }

    /// The size of the type's characters, or zero if it does not consist of characters.
    KEEL_API static std::size_t character_size_in(const draft_type& type) noexcept;

    /// Writes nothing and returns false unless `code` is an integer type that the number fits in.
    inline bool put_integer(type_code code, const any_number& number);

    /// Reads `{"$bytes": "61FF"}`.
    KEEL_NOINLINE inline bool read_bytes(node at);

    /// Reads a node that `read_numbers` has stopped at. It may be a name, such as "NaN".
    KEEL_NOINLINE inline bool read_number_name(type_code code, node at);

    /// Reads a string such as "read | write".
    inline bool read_flags(draft_definition& type, node at, std::int64_t& number);

    /// Gives the number for a name. A name that the draft lacks is added with an unused number. The
    /// loader then finds the program's enumerator by that name, or refuses it.
    inline bool find_enumerator(draft_definition& type, std::string_view name, node at,
                                std::int64_t& number);

    KEEL_COLD inline bool fail_too_large(node at, type_code code);
    KEEL_COLD inline bool fail_enum_value(node at, const shape& type);

    text_input& in_;
    const json_tape& tape_;
    type_resolver& resolver_;
    binary_writer& out_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/scalar_parser.ipp>
#endif
