#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec/shape.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/draft.hpp>
#include <keel/json/implied_definitions.hpp>
#include <keel/json/program_drafter.hpp>
#include <keel/json/schema_parser.hpp>
#include <keel/json/tape.hpp>
#include <keel/json/text_input.hpp>
#include <keel/match/unknown.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_set>

namespace keel::inline KEEL_ABI::detail {

/// What to do about a type that a document needs and its text's schema lacks.
inline constexpr std::string_view missing_type_advice =
    "add it there, or load and save the file in a program that has its classes";

/// Owns the draft of a text's types, and finds the type of each class and field that the text
/// names: in the text's schema, or else in the program.
///
/// A name that neither has is still added to the draft. The loader then refuses, retires or skips
/// it by the same rules as in a binary file. Only `unknown::keep` fails here, because a value
/// without a type could not be written again.
class type_resolver {
    /// It comes first because `schema`, `program` and `implied` refer to it.
    draft_definitions definitions_;

public:
    using node = json_tape::node;

    type_resolver(text_input& in, const catalog& classes, unknown policy)
        : types(classes), schema(in, definitions_), program(definitions_), implied(definitions_),
          in_(in), policy_(policy) {}

    const catalog& types;
    schema_parser schema;
    program_drafter program;
    implied_definitions implied;

    /// Set when the draft changes so that the bytes written so far no longer fit it. The
    /// `text_parser` then starts again.
    bool has_changed = false;

    /// Set if the text is read as a `document`. Its load has no classes, and so refuses no name.
    bool is_for_document = false;

    /// Whether the text's schema is the only source of types, as for a document with no catalog.
    [[nodiscard]] bool has_only_schema() const {
        return is_for_document && types.classes().empty();
    }

    /// Reads a type that the text spells out. `current` is the program's type for it, or null.
    [[nodiscard]] KEEL_API bool read_declared(node at, draft_type& type, const shape* current);

    /// Finds the class that the string at `name` names.
    [[nodiscard]] KEEL_API bool find_class(node name, draft_definition*& found);

    /// Fills the type's `all_fields` and `indices`, unless that is done. `at` is a value of it.
    [[nodiscard]] bool index_members(draft_definition& type, node at) {
        return type.is_indexed || index_members_once(type, at);
    }

    /// Gives the index in `all_fields` for a name that a value has at `key`. If the type lacks the
    /// field, this adds it to its `extras`.
    [[nodiscard]] KEEL_API bool find_field(draft_definition& type, std::string_view name, node key,
                                           std::size_t& index);

    /// For a field whose type came from the program. If its first value cannot be of that type,
    /// this switches to the first of the field's former types that the value can be.
    KEEL_API void choose_type(const draft_definition& type, draft_field& field, node value);

    /// The nearest name, for the loader's error about the field or the class that is named there.
    [[nodiscard]] KEEL_COLD KEEL_API std::string suggest_name(node at, errc code) const;

private:
    using definition_set = std::unordered_set<const draft_definition*>;

    KEEL_API bool index_members_once(draft_definition& type, node at);

    /// Adds the members of `level` and of its bases to the index of `type`.
    inline bool add_members(draft_definition& type, draft_definition& level, definition_set& seen,
                            node at);

    /// Links a class with the program's. If the schema lacks it, `type` is null, and this makes it.
    inline bool complete_class(node at, draft_definition*& type);

    /// Whether a JSON value of this kind can stand for a type with this code.
    [[nodiscard]] inline bool could_be(node value, type_code code) const noexcept;

    KEEL_COLD inline bool fail_untyped(node at, std::string_view what, std::string_view name,
                                       errc code, std::string_view suggestion);

    text_input& in_;
    unknown policy_;
    /// For each value of `"$class"`, the index in `classes_`.
    name_table class_indices_;
    vector<draft_definition*> classes_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/type_resolver.ipp>
#endif
