#pragma once

#include <keel/codec/encoder.hpp>
#include <keel/core/config.hpp>
#include <keel/format/schema.hpp>
#include <keel/json/body_index.hpp>
#include <keel/json/instance_index.hpp>
#include <keel/json/layout.hpp>
#include <keel/json/saved_message.hpp>
#include <keel/json/schema_printer.hpp>
#include <keel/json/value_printer.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Prints an instance of a prefab, with a line for each override. Its class is not in the schema,
/// so each value shows its own type. `value_typer` reads these spellings.
class instance_printer {
public:
    /// The arguments must outlive the printer.
    instance_printer(json_layout& out, const saved_message& message,
                     const instance_index& instances, const schema_printer& schema,
                     value_printer& values) noexcept
        : out_(out), message_(message), instances_(instances), schema_(schema), values_(values) {}

    /// Prints all of an instance but its id and its wires. False if the `value_printer` has failed.
    KEEL_API bool print(json_layout::group& fields, object_id instance);

private:
    /// A typed value with more bytes than this in the binary form takes several lines.
    static constexpr std::size_t most_bytes_in_line = 256;
    /// So does a list with more handles than this.
    static constexpr std::size_t most_handles_in_line = 16;

    inline void print_members(const instance_field& members);
    inline bool print_override(const instance_field& field);

    /// Whether the value alone tells a reader its type.
    [[nodiscard]] inline static bool is_bare(const instance_field& field) noexcept;

    /// Prints a handle or a list of them.
    inline bool print_handles(const instance_field& field);

    /// Prints `{"$type": ..., "$value": ...}`.
    inline bool print_typed(const instance_field& field);

    json_layout& out_;
    const saved_message& message_;
    const instance_index& instances_;
    const schema_printer& schema_;
    value_printer& values_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/instance_printer.ipp>
#endif
