#pragma once

#include <keel/value/transfer.hpp>

#include <keel/reflect/load_context.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The limits that the thread's conversions have been given, or null.
inline const limits* conversion_limits() noexcept {
    const conversion_services* const services = conversion_services::current();
    return services != nullptr ? services->bounds : nullptr;
}

transfer::transfer() noexcept
    : round_trip(nesting{conversion_limits() != nullptr ? conversion_limits()->nesting
                                                        : default_nesting_limit}) {}

result<void> transfer::deliver(function_ref<bool(decoder&)> read_all) {
    const limits* const bounds = conversion_limits();
    load_context none;
    return read(conversion_services::current_or(none), [&](decoder& in) {
        if (bounds != nullptr) [[unlikely]] {
            in.budget.memory = bounds->memory.value_or(in.budget.memory);
            if (in.remaining() > bounds->size) {
                return in.fail(errc::limit_exceeded, "the value is larger than limits.size");
            }
            // As in a load, the bytes count for the strings and the flat elements that they hold.
            if (!in.spend(in.remaining())) {
                return false;
            }
        }
        return read_all(in);
    });
}

result<held> transfer::make(const shape& type) {
    held made;
    const result<void> status = deliver([&](decoder& in) { return made.read(type, in, nullptr); });
    if (!status) {
        return status.error();
    }
    return made;
}

} // namespace keel::inline KEEL_ABI::detail
