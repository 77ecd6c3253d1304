#pragma once

// The value of a property, or the stand-in of a type, cannot be changed in place. These functions
// take a copy out, and give it back once it has been changed. The copy keeps each transient member
// that C++ can surely copy. `*lost` is set to the first other one, if there is any.

#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/value/held.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Fills the empty `copy` with the value of a property.
KEEL_API result<void> take_property(const field_shape& field, const void* owner, held& copy,
                                    const field_shape** lost = nullptr);

/// Fills the empty `copy` with `whole` as its stand-in type.
KEEL_API result<void> take_stand_in(const part& whole, held& copy,
                                    const field_shape** lost = nullptr);

// The same for a copy that is only read, and so may lack transient members. A save or a load calls
// only these, so that it does not need the code that copies such members one by one.

KEEL_API result<void> copy_property(const field_shape& field, const void* owner, held& copy);
KEEL_API result<void> copy_stand_in(const part& whole, held& copy);

// These two may move from `changed`. If a setter or a codec refuses it, nothing has changed.

KEEL_API result<void> give_property(const field_shape& field, const void* owner,
                                    const part& changed);

KEEL_API result<void> give_stand_in(const part& whole, const part& changed);

/// Calls `exchange.give`, which must not be null.
KEEL_API result<void> give_by(const exchange_operations& exchange, const void* target,
                              const part& changed);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/value/exchange.ipp>
#endif
