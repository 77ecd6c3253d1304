#pragma once

#include <keel/codec/binary.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace keel::inline KEEL_ABI::detail {

/// Parses a file's definitions and types. It checks all that can be checked without the program's
/// classes, so later code can trust a schema's structure.
class schema_reader {
public:
    schema_reader(binary_reader& in, schema& known) noexcept
        : in_(in), definitions_(known.definitions) {}

    /// Reads the Definitions section, and adds to the schema.
    [[nodiscard]] KEEL_COLD KEEL_API bool read_definitions();

    /// Reads a type that is outside the definitions: that of the root, or of a wire's constant.
    [[nodiscard]] KEEL_COLD KEEL_API bool read_lone_type(saved_type& type);

private:
    KEEL_COLD inline bool read_definition(saved_definition& definition);
    KEEL_COLD inline bool read_enumerators(vector<saved_enumerator>& enumerators);
    /// A base must come earlier in the list, so no class can derive from itself.
    KEEL_COLD inline bool read_bases(saved_definition& definition);
    KEEL_COLD KEEL_NOINLINE inline bool read_type(saved_type& type, std::size_t depth);
    KEEL_COLD KEEL_NOINLINE inline bool read_parts(vector<saved_type>& parts, std::size_t count,
                                                   bool are_named, std::size_t depth);
    KEEL_COLD KEEL_NOINLINE inline bool read_code(type_code& code);

    KEEL_COLD inline bool fail_code(type_code code);
    KEEL_COLD inline bool fail_depth();

    /// Replaces the index of each definition that a type mentions with a pointer to it.
    KEEL_COLD KEEL_NOINLINE inline bool link(saved_type& type);
    inline bool link(vector<saved_type>& types);

    /// These work out `plain_size` and `plain_offset`. A struct that contains itself, or lies very
    /// deep, is treated as not plain.
    KEEL_COLD KEEL_NOINLINE inline void measure(saved_type& type, std::size_t depth);
    inline std::uint32_t measure(saved_definition& definition, std::size_t depth);
    KEEL_COLD KEEL_NOINLINE inline std::uint32_t measure(vector<saved_type>& parts,
                                                         std::uint64_t times, std::size_t depth);

    binary_reader& in_;
    vector<box<saved_definition>>& definitions_;
};

/// Reads tables that have only a schema: the Definitions section into `types`, and the Root section
/// into `root`.
[[nodiscard]] KEEL_COLD KEEL_API bool read_schema_tables(binary_reader& in, schema& types,
                                                         saved_type& root);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/format/schema_reader.ipp>
#endif
