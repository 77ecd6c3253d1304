#pragma once

#include <keel/codec/binary.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>
#include <keel/json/draft.hpp>
#include <keel/json/tape.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Records that the binary bytes from `offset` on were made from the node `source`. It lets an
/// error that the loader finds in those bytes name a line of the text.
struct source_mark {
    std::size_t offset;
    json_tape::node source;
};

/// Writes a draft as the schema of a binary message. A definition gets its index when it is first
/// mentioned, so those that nothing uses are left out.
class draft_writer {
public:
    /// Gives the index of a definition. A class that has `extras` gets two: one with them for its
    /// own objects, and one without them for use as a base.
    KEEL_API std::size_t define(const draft_definition& type, bool with_extras);

    KEEL_API void write_type(binary_writer& out, const draft_type& type);

    /// Whether a class of this name has been mentioned.
    [[nodiscard]] KEEL_API bool has_class(std::string_view name) const noexcept;

    /// Writes every definition that was mentioned, and adds a mark for each, and for each field.
    KEEL_API void write_definitions(binary_writer& out, vector<source_mark>& marks);

    /// The binary schema cannot say that a list is a wide string. This sets `is_wide_string` in the
    /// definitions that the loader has read from this writer's output.
    KEEL_API void mark_wide_strings(schema& loaded) const;

    /// The same for one type, such as that of the root value.
    KEEL_API static void mark_wide_strings(saved_type& loaded, const draft_type& type);

private:
    /// One definition of the binary schema.
    struct entry {
        const draft_definition* type;
        bool with_extras;
    };

    inline static void write_enumerators(binary_writer& out, vector<draft_enumerator> all);
    inline void write_field(binary_writer& out, const draft_field& field,
                            vector<source_mark>& marks);

    vector<entry> defined_;
    /// For each definition by its `number`, its index plus one: first without extras, then with
    /// them.
    vector<std::size_t> indices_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/draft_writer.ipp>
#endif
