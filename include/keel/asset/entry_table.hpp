#pragma once

#include <keel/asset/entry.hpp>
#include <keel/core/config.hpp>
#include <keel/core/text_hash.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Finds a cache's entries by key. A key has one entry for each type that it was loaded as. This is
/// a hash table that is chained through the entries, and does not own them.
class entry_table {
public:
    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    /// The first entry with this key, or null.
    [[nodiscard]] asset_entry* find(std::string_view key) const noexcept {
        return find(key, hash_of(key));
    }

    /// The same with the key's `hash_of`, which a caller can work out before it takes the mutex.
    [[nodiscard]] asset_entry* find(std::string_view key, std::size_t hash) const noexcept {
        return size_ == 0 ? nullptr
                          : find_in_bucket(buckets_[hash & (buckets_.size() - 1)], hash, key);
    }

    static std::size_t hash_of(std::string_view key) noexcept {
        return static_cast<std::size_t>(hash_text(key));
    }

    /// The next entry with the same key, or null.
    [[nodiscard]] KEEL_API static asset_entry* find_next(const asset_entry& previous) noexcept;

    /// If memory runs out, nothing has changed.
    KEEL_API void insert(asset_entry& entry);

    KEEL_API void erase(asset_entry& entry) noexcept;

    /// Calls `visit(entry)` for every entry. It must not insert or erase any.
    template <class Visit>
    void for_each(Visit visit) const {
        for (asset_entry* const first : buckets_) {
            for (asset_entry* each = first; each != nullptr; each = each->next_in_bucket) {
                visit(*each);
            }
        }
    }

private:
    /// The first entry with the key in the chain that starts at `entry`, or null.
    static asset_entry* find_in_bucket(asset_entry* entry, std::size_t hash,
                                       std::string_view key) noexcept {
        while (entry != nullptr && (entry->key_hash != hash || entry->key != key)) {
            entry = entry->next_in_bucket;
        }
        return entry;
    }

    /// Their number is zero or a power of two. There are at least four for each entry, because an
    /// entry is large and a step along a chain is likely to miss the processor's cache.
    vector<asset_entry*> buckets_;
    std::size_t size_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/asset/entry_table.ipp>
#endif
