#pragma once

#include <keel/codec/encoder.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/value/held.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/ranges.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Converts a value by writing it in the saved form of the target type, for that type's codec to
/// read. So a type needs no code of its own to be converted.
///
/// It fails wherever the value would change, except that a double may be rounded to a float.
class converter {
public:
    explicit converter(encoder& out) noexcept : out_(out) {}

    /// Writes `from` as a `to`, and checks the ranges of the fields inside.
    KEEL_API result<void> write(part from, const shape& to);

    /// Writes `from` as the value of a field, and checks that field's range too.
    KEEL_API result<void> write_field(part from, const field_shape& field);

private:
    /// Writes the empty optional or the null handle that an empty value converts to.
    KEEL_API result<void> write_empty(const shape& to);

    /// Takes the first step of the conversion: see `route`.
    KEEL_API result<void> write_by_route(part from, const shape& to);

    /// Writes a value that has the right saved form already.
    KEEL_API result<void> write_checked(part from, const shape& to);

    /// Writes what a `keel::conversion` gives.
    KEEL_API result<void> write_converted(const user_conversion& conversion, part from,
                                          const shape& to);

    /// Writes what an optional or a variant holds. `code` says which of the two `holder` is.
    KEEL_API result<void> write_content(part holder, type_code code, part content, const shape& to);

    KEEL_API result<void> write_variant(part from, const shape& to);

    /// An untyped value is read by the rules of a load if the target is of the same kind, such as a
    /// struct to a struct. Otherwise it converts as its C++ type would.
    KEEL_NOINLINE KEEL_API result<void> write_untyped(part from, const shape& to);

    /// A graph's file widens whole numbers to 64 bits, so a `keel::conversion` from a narrower type
    /// must take such a number too. Null if there is no conversion whose type can hold it.
    /// Otherwise the empty `number` is given that type.
    KEEL_NOINLINE KEEL_API static const user_conversion* find_narrowed(part from, const shape& to,
                                                                       held& number);

    KEEL_API result<void> write_handle(part from, const shape& to);

    /// Writes the items as the elements of a container, or as the fields of a struct in order.
    KEEL_API result<void> write_positions(const vector<part>& items, const shape& to);

    /// Writes one struct as another that has the same field names.
    KEEL_API result<void> write_by_name(part from, const shape& to);

    /// Writes a duration or a time point in another unit.
    KEEL_API result<void> write_time(part from, const shape& to);

    /// `from` is a map, or a series of pairs.
    KEEL_API result<void> write_map(part from, const shape& to);

    /// Reads back the number that was written at `start`, so that it is checked as the field will
    /// hold it.
    KEEL_API result<void> check_range(const field_shape& field, std::size_t start);

    encoder& out_;
    inspector inspector_;
    range_checker ranges_;
};

/// Converts `from` to a new value of the type `to`, which must be savable.
KEEL_API result<held> converted(part from, const shape& to);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/value/converter.ipp>
#endif
