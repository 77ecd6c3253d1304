#pragma once

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Checks the numbers in values against the ranges of their fields. It accepts everything while the
/// thread's `conversion_services` say that ranges are not checked.
class range_checker {
public:
    /// Whether any field inside the type has a range. It is asked for each element of a container,
    /// so the answers are cached.
    KEEL_API bool has_ranges(const shape& type);

    /// Checks every field inside the value, at any depth.
    KEEL_API result<void> check_inside(part whole);

    /// Checks one number that a field with a range is to have.
    KEEL_API static result<void> check_field(const field_shape& field, const leaf& given);

private:
    struct range_answer {
        const shape* type;
        bool has_ranges;
    };

    vector<range_answer> answers_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/value/ranges.ipp>
#endif
