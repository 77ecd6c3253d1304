#pragma once

#include <keel/codec/decoder.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/fresh.hpp>
#include <keel/codec/round_trip.hpp>
#include <keel/codec/traits.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/temporary.hpp>
#include <keel/core/type_list.hpp>

#include <type_traits>
#include <utility>

// Reads a value that has no address, without losing what a constructor set up in it.

namespace keel::inline KEEL_ABI::detail {

/// Calls `use(compute())`, and keeps what `compute` returns off the stack if it is large.
template <class Compute, class Use>
auto use_result_of(Compute compute, Use use) {
    using returned = decltype(compute());
    if constexpr (std::is_reference_v<returned> || fits_on_stack<returned>) {
        return use(compute());
    } else {
        return use(std::move(heap_optional<std::remove_cv_t<returned>>{}.emplace_result(compute)));
    }
}

/// Fills the empty `value` with a copy of what a getter or a codec gave, if it can.
template <class T, class Given>
KEEL_NOINLINE void start_from([[maybe_unused]] decoder& in, temporary<T>& value, Given&& given) {
    if constexpr (is_instance_of<std::remove_cvref_t<Given>, result>) {
        if (given) {
            start_from<T>(in, value, *std::forward<Given>(given));
        }
    } else if constexpr (std::is_same_v<Given, T> || is_surely_copyable<T>()) {
        value.emplace(std::forward<Given>(given));
    } else {
        round_trip copy{in.depth};
        write_value<T>(copy.out, given);
        decoder from = copy.reader(in.context);
        if (copy.out.failure || !read_in_place<T>(from, nullptr, emplace_in(value))) {
            value.reset();
        }
    }
}

/// Reads a T that replaces the one behind a property or a codec, which `current()` gives. If that
/// may have any of the Traits that the file cannot bring back, the read starts from a copy of it.
template <class T, unsigned Traits, class Current>
[[nodiscard]] bool read_over(decoder& in, const plan* how, temporary<T>& value,
                             [[maybe_unused]] Current current) {
    if constexpr (constexpr unsigned traits = traits_of<T>() & Traits; traits != 0) {
        const unsigned at_risk = has::transients | has::order |
                                 (how != nullptr ? has::defaults : 0) |
                                 (in.is_fresh ? has::identity : 0);
        if ((traits & at_risk) != 0) {
            use_result_of(current, [&](auto&& given) {
                start_from<T>(in, value, std::forward<decltype(given)>(given));
            });
        }
        if (value) {
            return read_value<T>(in, *value, how);
        }
    }
    return read_in_place<T>(in, how, emplace_in(value)) && value;
}

} // namespace keel::inline KEEL_ABI::detail
