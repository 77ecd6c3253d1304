#pragma once

#include <keel/codec/decoder.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/codec/nesting.hpp>
#include <keel/core/config.hpp>
#include <keel/core/span_of.hpp>
#include <keel/reflect/load_context.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Lets `in` read the handles that `out` has passed as the same handles.
KEEL_NOINLINE inline void receive_handles(decoder& in, const encoder& out) {
    for (const any_object* const target : out.objects()) {
        in.objects.push_back({object_ptr{const_cast<any_object*>(target)}});
    }
    for (const known_array& array : out.arrays()) {
        in.arrays.push_back({array});
    }
    in.assets = out.assets();
    in.is_transfer = true;
}

/// Bytes that stay in memory, to be compared or read back. Handles arrive as the same handles.
class round_trip {
public:
    explicit round_trip(nesting depth) noexcept : out(depth) { out.pass_handles(); }

    /// Reads what was written from `start` on. It must not outlive this or the context.
    [[nodiscard]] KEEL_NOINLINE decoder reader(const load_context& context, std::size_t start = 0) {
        decoder in{context, out.depth};
        in.begin({span_of(out.buffer()).subspan(start), start});
        in.depth = out.depth;
        receive_handles(in, out);
        return in;
    }

    encoder out;
};

} // namespace keel::inline KEEL_ABI::detail
