#pragma once

#include <keel/codec/nesting.hpp>
#include <keel/core/config.hpp>
#include <keel/reflect/load_context.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI {

/// What a save or a load refuses to go beyond. A file that needed raised limits to be saved needs
/// them to be loaded.
struct limits {
    /// How deeply structs may lie inside one another by value, as through `std::unique_ptr`. Each
    /// level takes stack. Objects take none, and may nest without limit.
    std::size_t nesting = detail::default_nesting_limit;
};

/// The last argument of `save` and `to_bytes`.
struct save_options {
    keel::limits limits = {};
};

/// The last argument of `load` and `from_bytes`: `{.context = device}`.
struct load_options {
    load_context context = {};
    keel::limits limits = {};
};

} // namespace keel::inline KEEL_ABI
