#pragma once

// The types of a text that is being read.
//
// A binary file declares the type of everything in it, but a text may have half a schema or none.
// So keel builds a schema while it reads. That unfinished schema is the "draft". It starts from the
// text's own schema, takes missing types from the program, and grows when a value has a field or an
// alternative that it lacks. At the end, `draft_writer` writes it as a binary schema.
//
// A name that is a view points into the text, the tape's strings or the program's tables.

#include <keel/codec/shape.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/tape.hpp>

#include <cstddef>
#include <cstdint>
#include <list>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

struct draft_definition;

/// The type of a value. It is the draft's counterpart of a `saved_type`.
struct draft_type {
    type_code code{};
    /// The number of an array's elements.
    std::size_t length = 0;
    /// Null unless it is a struct or an enum.
    draft_definition* definition = nullptr;
    /// The types inside it: a list's element, a map's key and value, a variant's alternatives.
    vector<draft_type> parts = {};
    /// The label, if this is an alternative of a variant.
    std::string name = {};
    /// How the text spells the label, if this is one of a variant's `extras`.
    std::string_view key = {};
    /// Set for an alternative that neither the text nor the program knows. See `untyped_stand_in`.
    bool is_untyped = false;
    /// Set if the type came from the program, because the text's schema does not give it.
    bool is_from_program = false;
    /// Set for a list of characters that the text writes as a string.
    bool is_wide_string = false;
    /// The program's type for the same value, or null.
    const shape* program_type = nullptr;
    /// The alternatives that a variant's values use but `parts` lacks. Their indices follow those
    /// of `parts`. They must not move, because one may be added while another is being read.
    std::list<draft_type> extras = {};
    /// Which of the `alternative_finder`'s tables is this variant's, counted from 1. Zero if none
    /// is.
    std::size_t key_table = 0;
};

/// The type that is used for a value of unknown type: a list of `ref`s to the objects whose ids
/// occur in the value. The load can then drop the value together with the objects that it owns.
inline draft_type untyped_stand_in() {
    return {type_code::list, 0, nullptr, {{type_code::ref}}};
}

/// A field of a struct or a class.
struct draft_field {
    std::string_view name;
    draft_type type;
    /// The node that an error about the field points to: its first use, or else its declaration.
    json_tape::node source = 0;
    /// Set once some value has the field.
    bool is_used = false;
    /// Set once some value leaves the field out.
    bool is_omissible = false;
    /// Set if the type came from the program, because the text's schema does not give it.
    bool is_from_program = false;
    /// Set if neither the text nor the program has a type for it. See `untyped_stand_in`.
    bool is_untyped = false;
    /// The index in `all_fields` of the field whose key last followed this one's. It is only a
    /// guess.
    std::size_t next_field = 0;
};

/// A name of an enum, with its number in the binary message.
struct draft_enumerator {
    std::string_view name;
    std::int64_t value;
};

/// A struct, an enum, a class or a facet.
struct draft_definition {
    /// Its index in the `draft_definitions`.
    std::size_t number = 0;
    type_code code{};
    std::string name;
    /// The node that an error about the type points to.
    json_tape::node source = 0;
    vector<draft_definition*> bases;
    /// The declared fields, without those of the bases. None is added once a value has been read.
    vector<draft_field> fields;
    vector<draft_enumerator> enumerators;
    /// The program's type for it. For a class, the bases come first. Empty if there is none.
    vector<const shape*> program_types;
    /// The next copy of a struct, for another of the program's types. See `program_drafter::link`.
    draft_definition* next_copy = nullptr;
    /// The fields that values use but the type does not declare. Derived classes do not get them.
    std::list<draft_field> extras;
    /// Every field in the order of a binary record: inherited, declared, and then extra.
    vector<draft_field*> all_fields;
    /// For each name, its index in `all_fields` or in `enumerators`.
    name_table indices;
    /// The index in `all_fields` of the field whose key last came first. It is only a guess.
    std::size_t first_field = 0;
    /// Set once a value of it has been read.
    bool is_used = false;
    /// Set once `type_resolver::index_members` has filled `all_fields` and `indices`.
    bool is_indexed = false;
    /// Set if the type came from the program, because the text's schema does not give it.
    bool is_from_program = false;
    /// Set for a class that the program knows only from a `keel::retired`.
    bool is_retired = false;
};

/// All the definitions of one draft. The `type_resolver` owns them.
using draft_definitions = vector<box<draft_definition>>;

inline draft_definition& add_definition(draft_definitions& all) {
    draft_definition& added = *all.push_back(make_box<draft_definition>());
    added.number = all.size() - 1;
    return added;
}

} // namespace keel::inline KEEL_ABI::detail
