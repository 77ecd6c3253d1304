#pragma once

#include <keel/codec/round_trip.hpp>

#include <keel/core/error.hpp>
#include <keel/core/span_of.hpp>

namespace keel::inline KEEL_ABI::detail {

round_trip::round_trip(nesting depth) noexcept : round_trip(depth, encoder::purpose::transfer) {}

round_trip::round_trip(nesting depth, encoder::purpose use) noexcept : out(depth) {
    if (use == encoder::purpose::copy) {
        out.make_copy();
    } else {
        out.pass_handles();
    }
}

result<void> round_trip::read(const load_context& context, function_ref<bool(decoder&)> read_all) {
    if (out.failure) {
        return *out.failure;
    }
    decoder in = reader(context);
    if (read_all(in)) {
        return {};
    }
    const error failure = in.failure();
    return make_error(failure.code(), {failure.reason()});
}

decoder round_trip::reader(const load_context& context, std::size_t start) {
    out.finish_weak_handles();
    decoder in{context, out.depth};
    in.begin({span_of(out.buffer()).subspan(start), start});
    in.depth = out.depth;
    for (const any_object* const target : out.objects()) {
        in.objects.push_back({object_ptr{const_cast<any_object*>(target)}});
    }
    if (out.use() == encoder::purpose::transfer) {
        for (const known_array& array : out.arrays()) {
            in.arrays.push_back({array});
        }
        in.assets = out.assets();
        in.is_transfer = true;
    }
    return in;
}

} // namespace keel::inline KEEL_ABI::detail
