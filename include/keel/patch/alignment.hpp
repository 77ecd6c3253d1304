#pragma once

#include <keel/core/config.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// In an alignment: the old element has no partner among the new ones.
inline constexpr std::size_t no_partner = ~std::size_t{0};

/// Whether two equally long runs of `count` elements, of which `equal` are equal where they stand,
/// are taken to be edited in place. That is the commonest case, and needs no `align`.
constexpr bool is_edited_in_place(std::size_t equal, std::size_t count) noexcept {
    return (2 * equal) + 2 >= count;
}

/// Aligns two lists by the hashes of their elements. For each old element it gives the index of its
/// new one, or `no_partner`. Those indices ascend, so an element that has moved has no partner. The
/// nth old element with some hash can only be paired with the nth new one. It takes O(n log n)
/// time.
KEEL_API vector<std::size_t> align(slice<const std::uint64_t> olds,
                                   slice<const std::uint64_t> news);

/// Pairs the elements that `align` has left between the same neighbours, as far as they go. They
/// are taken to be edited. `count` is the number of new elements.
KEEL_API void pair_the_rest(vector<std::size_t>& partners, std::size_t count) noexcept;

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/alignment.ipp>
#endif
