#pragma once

#include <keel/core/config.hpp>
#include <keel/format/schema.hpp>
#include <keel/json/layout.hpp>
#include <keel/json/string_printing.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>

namespace keel::inline KEEL_ABI::detail {

/// Prints strings and enums. Numbers are in number_printing.hpp.
class scalar_printer {
public:
    explicit scalar_printer(json_layout& out) noexcept : out_(out) {}

    /// Prints a JSON string, or `{"$bytes": "61FF"}` if the text is not UTF-8.
    void print_string(std::string_view text) {
        if (!append_quoted(out_.text, text)) {
            print_bytes(text);
        }
    }

    /// Prints a list of code units as a JSON string. If they are not valid Unicode, this prints
    /// nothing and returns false.
    KEEL_NOINLINE KEEL_API bool print_wide_string(const std::byte* units, std::size_t count,
                                                  std::size_t unit_size);

    /// Prints the number's name, or the names of its flags, or else the number.
    KEEL_NOINLINE KEEL_API void print_enum(const saved_type& type, std::int64_t number);

private:
    KEEL_API void print_bytes(std::string_view bytes);

    /// Whether the enum's names can be joined by bars and split again. They cannot if one is empty,
    /// or has a bar or a space in it.
    inline bool can_join_names(const saved_definition& type);

    json_layout& out_;
    /// The answers of `can_join_names`.
    std::unordered_map<const saved_definition*, bool> joinable_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/scalar_printer.ipp>
#endif
