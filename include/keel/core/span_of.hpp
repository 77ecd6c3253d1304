#pragma once

#include <keel/core/config.hpp>

#include <span>
#include <type_traits>

namespace keel::inline KEEL_ABI::detail {

/// A read-only span of a container's elements. std::span's own constructor from a range is slower
/// to compile, and in an unoptimised GCC build it leaves a symbol that stops a plugin from being
/// unloaded.
template <class Container>
constexpr auto span_of(const Container& items) noexcept {
    return std::span<std::remove_reference_t<decltype(*items.data())>>{items.data(), items.size()};
}

} // namespace keel::inline KEEL_ABI::detail
