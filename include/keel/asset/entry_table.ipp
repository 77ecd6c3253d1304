#pragma once

#include <keel/asset/entry_table.hpp>

#include <keel/core/exchange.hpp>

namespace keel::inline KEEL_ABI::detail {

inline void add_to_bucket(vector<asset_entry*>& buckets, asset_entry& entry) noexcept {
    entry.next_in_bucket = detail::exchange(buckets[entry.key_hash & (buckets.size() - 1)], &entry);
}

asset_entry* entry_table::find_next(const asset_entry& previous) noexcept {
    return find_in_bucket(previous.next_in_bucket, previous.key_hash, previous.key);
}

void entry_table::insert(asset_entry& entry) {
    if (4 * size_ == buckets_.size()) {
        vector<asset_entry*> larger(size_ == 0 ? 16 : 2 * buckets_.size());
        for (asset_entry* each : buckets_) {
            while (each != nullptr) {
                add_to_bucket(larger, *detail::exchange(each, each->next_in_bucket));
            }
        }
        buckets_.swap(larger);
    }
    entry.key_hash = hash_of(entry.key);
    add_to_bucket(buckets_, entry);
    ++size_;
}

void entry_table::erase(asset_entry& entry) noexcept {
    asset_entry** place = &buckets_[entry.key_hash & (buckets_.size() - 1)];
    while (*place != &entry) {
        place = &(*place)->next_in_bucket;
    }
    *place = entry.next_in_bucket;
    --size_;
}

} // namespace keel::inline KEEL_ABI::detail
