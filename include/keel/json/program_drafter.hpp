#pragma once

// Connects a draft with the program's own types.

#include <keel/catalog/catalog.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/json/draft.hpp>

#include <cstddef>
#include <string_view>
#include <unordered_map>

namespace keel::inline KEEL_ABI::detail {

/// Makes drafts of the program's types, for whatever a text's schema lacks.
class program_drafter {
public:
    /// New definitions are added to `definitions`, which owns them.
    explicit program_drafter(draft_definitions& definitions) noexcept : definitions_(definitions) {}

    KEEL_API draft_type from_shape(const shape& type, std::size_t depth = 0);

    /// The one definition for a struct, an enum or a class. It declares every field, even if the
    /// text uses none. Otherwise the load would take the text for a file from an older program.
    KEEL_API draft_definition& definition_of(const shape& type);

    /// For a type that the text declares, sets `program_type` in it and in its parts. It skips any
    /// part that the load could not read as the program's.
    KEEL_API void link(draft_type& type, const shape& current, const catalog& types);

private:
    /// Structs that had the same fields share one entry of a schema. This gives the copy of such an
    /// entry for one of them, so that each can have the fields that the program has added since.
    inline draft_definition& copy_for(draft_definition& shared, const shape& current);

    draft_definitions& definitions_;
    std::unordered_map<const shape*, draft_definition*> known_;
};

/// The program's field that has this name, or had it before a `keel::renamed`. Null if none has.
KEEL_API const field_shape* find_program_field(const draft_definition& type, std::string_view name);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/program_drafter.ipp>
#endif
