#pragma once

// Keeps an assignment of a whole value from changing the read-only fields inside it.

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/result.hpp>

namespace keel::inline KEEL_ABI::detail {

/// The error for an edit of a read-only field, or of something inside it.
KEEL_COLD KEEL_API error refuse_read_only(const field_shape& field);

/// Whether assigning a value of this type could change a read-only field. The elements of a list or
/// a map do not count, since an assignment removes them and adds new ones.
KEEL_API bool has_read_only(const shape& type);

/// Fails if two values of one type differ in such a field.
KEEL_API result<void> check_read_only(part present, part proposed);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/inspect/read_only.ipp>
#endif
