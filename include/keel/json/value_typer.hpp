#pragma once

#include <keel/codec/shape.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/core/config.hpp>
#include <keel/json/draft.hpp>
#include <keel/json/tape.hpp>
#include <keel/json/text_input.hpp>
#include <keel/json/type_resolver.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Finds the type of a value that no field declares: an override, or a wire's constant.
///
/// The value may give its type, as `{"$type": "f32", "$value": 1}` and `{"$weak": "gate"}` do.
/// Otherwise it is "bare", and its type follows from its JSON: `[1, 2.5]` is a list of `f64`. The
/// loader converts that to the type that the program has.
class value_typer {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    value_typer(text_input& in, type_resolver& resolver) noexcept
        : in_(in), tape_(in.tape), resolver_(resolver) {}

    /// Whether the value gives its type.
    [[nodiscard]] KEEL_API static bool has_type(const json_tape& tape, node at);

    /// Sets `type`, and `value` to the node that is to be read as that type. `current` is the
    /// program's type for the value, or null. It has no effect on a bare value.
    [[nodiscard]] KEEL_API bool find_type(node at, const shape* current, draft_type& type,
                                          node& value);

private:
    /// Reads the type of `{"$ref": ...}`, `{"$weak": ...}` or `{"$asset": ...}`.
    inline bool read_short_form(node at, type_code code, draft_type& type, node& value);

    // Each of these finds one type for all the bare `values`.

    inline bool infer(json_nodes values, draft_type& type, std::size_t depth);
    inline bool infer_sequence(const json_nodes& arrays, draft_type& type, std::size_t depth);
    inline bool infer_struct(const json_nodes& objects, draft_type& type, std::size_t depth);
    [[nodiscard]] inline type_code infer_number(const json_nodes& numbers) const;

    /// The kind of a node, where `{"$bytes": ...}` counts as a string.
    [[nodiscard]] inline kind kind_of(node at) const;

    /// The first value that is not null and differs in kind from one before it, or `none`.
    [[nodiscard]] inline node find_odd_one(const json_nodes& values) const;

    KEEL_COLD inline bool fail_reserved_key(node key, std::size_t depth);

    text_input& in_;
    const json_tape& tape_;
    type_resolver& resolver_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/value_typer.ipp>
#endif
