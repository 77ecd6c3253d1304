#pragma once

#include <keel/codec/decoder.hpp>
#include <keel/codec/round_trip.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/value/conversion_services.hpp>
#include <keel/value/held.hpp>

namespace keel::inline KEEL_ABI::detail {

/// A `round_trip` that reads with the context and the limits of the thread's `conversion_services`.
/// Write a value to `out`, then read it into a new value or an existing one. It can be read more
/// than once.
class transfer : public round_trip {
public:
    KEEL_API transfer() noexcept;

    /// Calls `read_all` with a decoder for what was written.
    KEEL_API result<void> deliver(function_ref<bool(decoder&)> read_all);

    /// Reads what was written as a new value of this type.
    KEEL_API result<held> make(const shape& type);
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/value/transfer.ipp>
#endif
