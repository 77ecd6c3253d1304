#pragma once

#include <keel/instance/listing_index.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/text_hash.hpp>

namespace keel::inline KEEL_ABI::detail {

void listing_index::add(listed_ids& listing) {
    const std::size_t slot = slots_.size();
    slots_.push_back(nullptr);
    const auto add_key = [&](std::uint64_t key) {
        std::uint64_t& first = first_entries_[key];
        entries_.push_back({slot, first});
        first = entries_.size();
    };
    for (const id_handle& each : listing.members) {
        add_key(key_of_address(each.get()));
    }
    if (listing.prefix_size != 0 || listing.members.empty()) {
        add_key(listing.prefix_hash);
        erase(prefix_sizes_, listing.prefix_size);
        prefix_sizes_.push_back(listing.prefix_size);
    }
    slots_[slot] = &listing;
    listing.slot = slot + 1;
}

void listing_index::remove(listed_ids& listing) noexcept {
    if (listing.slot != 0) {
        slots_[detail::exchange(listing.slot, 0U) - 1] = nullptr;
        unused_ += listing.members.size() + 1;
    }
}

void listing_index::visit_key(std::uint64_t key, visitor visit) const {
    const auto first = first_entries_.find(key);
    for (std::uint64_t next = first != first_entries_.end() ? first->second : 0; next != 0;) {
        const entry& each = entries_[static_cast<std::size_t>(next - 1)];
        if (slots_[each.slot] != nullptr) {
            visit(*slots_[each.slot]);
        }
        next = each.next;
    }
}

void listing_index::visit_with_member(const id_record* id, visitor visit) const {
    visit_key(key_of_address(id), visit);
}

void listing_index::visit_with_prefix_of(std::string_view id, visitor visit) const {
    for (const std::size_t size : prefix_sizes_) {
        if (size <= id.size()) {
            visit_key(hash_text(id.substr(0, size)), visit);
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
