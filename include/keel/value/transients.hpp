#pragma once

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Which transient members `copy_transients` copies.
enum class transient_scope {
    all,
    /// Only those in the elements of lists, sets and maps. A read makes such elements anew, and
    /// leaves the other transient members as they were.
    elements,
};

/// Completes a copy that was made through the saved form, which leaves transient members out. It
/// copies them at any depth, wherever the two values have the same type.
///
/// It returns the first member that C++ may be unable to copy, or null. Such a member stays as it
/// is in `target`.
KEEL_API const field_shape* copy_transients(part source, part target,
                                            transient_scope scope = transient_scope::all);

/// Whether the type has anything inside that `copy_transients` would copy.
KEEL_API bool has_transients(const shape& type);

/// A transient member inside the type that C++ may be unable to copy, or null.
KEEL_API const field_shape* find_uncopyable_transient(const shape& type);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/value/transients.ipp>
#endif
