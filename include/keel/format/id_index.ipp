#pragma once

#include <keel/format/id_index.hpp>

#include <keel/core/pages.hpp>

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

std::size_t id_index::search(std::uint64_t hash, const id_record* record,
                             const std::string_view* text) noexcept {
    std::size_t slot = first_slot(hash);
    for (; slots_[slot] != 0; slot = (slot + 1) & (slots_.size() - 1), ++steps) {
        if ((slots_[slot] & ~place_mask_) == tag_of(hash)) [[unlikely]] {
            const id_record& other = *ids_[place_in(slot)];
            id_buffer room;
            id_buffer other_room;
            if (hash_of(other) == hash &&
                ((record == nullptr && text == nullptr) ||
                 text_of(other, other_room) ==
                     (text != nullptr ? *text : text_of(*record, room)))) {
                break;
            }
        }
    }
    return slot;
}

} // namespace keel::inline KEEL_ABI::detail
