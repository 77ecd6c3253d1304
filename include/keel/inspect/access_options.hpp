#pragma once

#include <keel/codec/limits.hpp>
#include <keel/core/config.hpp>
#include <keel/reflect/load_context.hpp>

namespace keel::inline KEEL_ABI {

/// The last argument of `get`, `set`, and the functions of a `cursor` or an `accessor`. It matters
/// for values that are created, or are copied through their saved form, such as containers.
struct access_options {
    /// The services that constructors and codecs may ask for.
    load_context context = {};
    /// How deep and how large the data may be. Data past a limit gives an error.
    keel::limits limits = {};
    /// False lets an edit put back a number that is outside its field's range, as a load may leave.
    bool checks_ranges = true;
    /// True makes `set` replace a struct as an assignment in C++ does, with its read-only fields
    /// and its transient members. Use it to move a value to another place, or to put one back.
    bool replaces_whole = false;
};

} // namespace keel::inline KEEL_ABI
