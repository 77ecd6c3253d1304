#pragma once

#include <keel/format/persistent_id.hpp>

#include <keel/object/lifetime.hpp>

#include <array>

namespace keel::inline KEEL_ABI::detail {

const persistent_id_entry* find_id(const any_object& owner, const id_space* space) noexcept {
    const side_block* const side = existing_side_block(owner);
    if (side == nullptr) {
        return nullptr;
    }
    const persistent_id_entry* id = side->ids.load(std::memory_order_acquire);
    while (id != nullptr && space != nullptr && id->space.get() != space) {
        id = next_id(*id);
    }
    return id;
}

void attach_id(side_block& side, persistent_id_entry* id) noexcept {
    // Release and acquire: a thread that finds the id sees all of it.
    shared_value<persistent_id_entry*>* link = &side.ids;
    for (persistent_id_entry* last = nullptr;
         !link->compare_exchange_strong(last, id, std::memory_order_acq_rel); last = nullptr) {
        link = &last->next;
    }
}

std::string spell_hash(std::uint64_t hash) {
    constexpr std::string_view letters = "0123456789abcdefghjkmnpqrstvwxyz"; // no i, l, o or u
    std::array<char, id_letters> text{};
    for (char& each : text) {
        each = letters[static_cast<std::size_t>(hash % letters.size())];
        hash /= letters.size();
    }
    return {text.data(), text.size()};
}

std::uint32_t generation_of(std::string_view id) noexcept {
    constexpr std::size_t most_digits = 8;
    const std::size_t dash = id.rfind('-');
    const std::string_view tail = dash == std::string_view::npos ? "" : id.substr(dash + 1);
    std::uint32_t generation = 0;
    for (std::size_t index = 0; index + id_letters < tail.size(); ++index) {
        if (tail[index] < '0' || tail[index] > '9' || index == most_digits) {
            return 0;
        }
        generation = (generation * 10) + static_cast<std::uint32_t>(tail[index] - '0');
    }
    return generation;
}

} // namespace keel::inline KEEL_ABI::detail
