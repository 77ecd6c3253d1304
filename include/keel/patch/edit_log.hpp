#pragma once

#include <keel/codec/decoder.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/value/held.hpp>
#include <keel/value/transfer.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Where a value's earlier state lies in an `edit_log`.
struct logged_value {
    std::size_t start = 0;
    /// Zero if it has not been logged. Any value takes at least one byte.
    std::size_t size = 0;
};

/// The values that edits have replaced or erased, so that they can be put back. It keeps their
/// objects and arrays alive. Nothing more is added once a value has been read.
class edit_log {
public:
    KEEL_API logged_value add(function_ref<void(encoder&)> write_value);
    KEEL_API logged_value add(const part& place);

    /// A copy of a value with its transient members, which the log leaves out. It is empty if the
    /// value has none, or cannot be made.
    KEEL_API static held keep_transients(const part& place);

    /// Fills the empty `made`. It uses the thread's `conversion_services`.
    KEEL_API result<void> read(logged_value logged, const shape& type, held& made);

    [[nodiscard]] nesting depth() const noexcept { return values_.out.depth; }

private:
    transfer values_;
    box<decoder> reader_;
    load_context no_services_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/edit_log.ipp>
#endif
