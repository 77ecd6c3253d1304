#pragma once

#include <keel/codec/family.hpp>
#include <keel/codec/fresh.hpp>
#include <keel/codec/input.hpp>
#include <keel/codec/nesting.hpp>
#include <keel/codec/output.hpp>
#include <keel/codec/traits.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/core/temporary.hpp>
#include <keel/core/type_list.hpp>
#include <keel/reflect/load_context.hpp>

#include <type_traits>
#include <utility>

// Reads the value behind a property or a codec, which cannot be read in place. Starting from a copy
// of the present value keeps what a constructor set up in it and the file does not have.

namespace keel::inline KEEL_ABI::detail {

/// Writes a value to memory and reads it back, with its handles as the same handles. False if
/// either step fails. `depth` is how deeply the caller is nested.
KEEL_API bool write_and_read_back(const nesting& depth, const load_context& context,
                                  function_ref<void(codec_output&)> write,
                                  function_ref<bool(codec_input&)> read);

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
KEEL_NOINLINE void start_from([[maybe_unused]] codec_input& in, temporary<T>& value,
                              Given&& given) {
    if constexpr (is_instance_of<std::remove_cvref_t<Given>, result>) {
        if (given) {
            start_from<T>(in, value, *std::forward<Given>(given));
        }
    } else if constexpr (std::is_same_v<Given, T> || is_surely_copyable<T>()) {
        value.emplace(std::forward<Given>(given));
    } else {
        const auto write = [&](codec_output& out) { write_value<T>(out, given); };
        const auto read = [&](codec_input& from) {
            return read_in_place<T>(from, nullptr, emplace_in(value));
        };
        if (!write_and_read_back(in.depth, *in.context, write, read)) {
            value.reset();
        }
    }
}

/// Reads a T into the empty `value`. `current()` gives the T that it will replace. If that may have
/// any of the Traits, and the file cannot bring those back, the read starts from a copy of it.
template <class T, unsigned Traits, class Current>
[[nodiscard]] bool read_over(codec_input& in, const plan* how, temporary<T>& value,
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

#if KEEL_INCLUDE_BODIES
#include <keel/codec/read_over.ipp>
#endif
