#pragma once

#include <keel/format/id_index.hpp>

#include <bit>

namespace keel::inline KEEL_ABI::detail {

id_index::id_index(const id_list& ids)
    : ids_(ids),
      place_mask_(static_cast<std::uint32_t>(std::bit_ceil(std::uint64_t{ids.size()} + 1) - 1)) {
    const std::size_t size = std::bit_ceil(ids.size() + (ids.size() / 2) + 2);
    shift_ = 64 - std::countr_zero(size);
    reserve_to_fill(slots_, size);
    slots_.resize(size);
}

bool id_index::has_text(std::size_t place, std::string_view text) const noexcept {
    id_buffer room;
    return text_of(*ids_[place], room) == text;
}

bool id_index::have_one_text(std::size_t place, std::size_t other) const noexcept {
    id_buffer room;
    return has_text(other, text_of(*ids_[place], room));
}

} // namespace keel::inline KEEL_ABI::detail
