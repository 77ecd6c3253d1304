#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/core/slice.hpp>
#include <keel/pack/file.hpp>

#include <cstddef>
#include <span>

namespace keel::inline KEEL_ABI::detail {

using batch_visitor = function_ref<void(std::size_t number, std::span<const std::byte> contents)>;

/// The work of `pack::read_batch`. `numbers` are those of entries that exist, and strictly ascend.
KEEL_API result<void> read_pack_batch(const pack_file& file, slice<const std::size_t> numbers,
                                      std::size_t byte_limit, batch_visitor visit);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/pack/batch.ipp>
#endif
