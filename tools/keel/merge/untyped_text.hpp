#pragma once

// A text that was typed by hand may give no type for a field, and there is no program to ask. Such
// a value is wrapped in a struct that can hold any JSON. The text is then read, merged and printed
// like any other, and the wrappers are taken off again.
//
//     "size": [2]   becomes   "size": {"keel.untyped": {"items": [{"keel.untyped": ...}]}}

#include "handle_guesser.hpp"
#include "text_schemas.hpp"

#include <keel/core/result.hpp>
#include <keel/json/layout.hpp>

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

namespace tool::merging {

/// Whether a wire has a constant that takes its type from the slot, which only the program knows.
bool has_bare_constants(const json_tape& tape);

/// A text with its untyped values wrapped, and a schema that gives every type. Each value is on the
/// line that it came from.
struct wrapped_text {
    std::string text;
    /// The fields, by the offsets of their values. Other parts of the text have no key.
    std::map<std::size_t, field_key> fields;
};

wrapped_text wrap_untyped(const json_tape& tape, side which, const text_schemas& schemas,
                          const handle_guesser& handles);

/// What the texts of a merge had besides their objects.
struct text_habits {
    bool has_schema = false;
    /// The root value stands alone, without keel's own keys.
    bool is_bare = false;
};

/// What `unwrap_untyped` puts before a bare value, so that the result has a root. A `}` follows it.
inline constexpr std::string_view bare_prefix = "{\"root\":";

/// Takes the wrappers out of a text that keel has printed, and out of its schema. `kinds` describes
/// the printed text, and then the result.
std::string unwrap_untyped(const json_tape& printed, const text_schemas& schemas,
                           text_habits habits, detail::container_kinds& kinds);

} // namespace tool::merging
