#pragma once

// Keeps savers and loaders from one call to the next, so that a call neither works out a schema
// again nor allocates its lists again. See "Kept plans" in docs/architecture.md.

#include <keel/catalog/borrowed_catalog.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/hash.hpp>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// The class of a `cached_plans`, and its use. A saver of copies keeps its buffer, which must not
/// become that of a small file.
enum class plan_kind : std::uint8_t {
    file_saver,
    copy_saver,
    file_loader,
    copy_loader,
    image_schema,
    patch_loader
};

/// What an entry of a `plan_cache` is for, besides its catalog.
struct plan_key {
    /// The type of the root value. Null for a document's.
    const shape* root = nullptr;
    plan_kind kind = {};
    /// A number for each choice of the options that shape the plans.
    std::uint8_t options = 0;

    bool operator==(const plan_key&) const = default;
};

/// What a `plan_cache` holds: a saver or a loader between two calls, with the plans that it has
/// made. It holds no object and pins no plugin. Its destructor must not follow any pointer into the
/// catalog or into a shape, because those may be gone.
class cached_plans {
public:
    cached_plans(const cached_plans&) = delete;
    cached_plans& operator=(const cached_plans&) = delete;
    virtual ~cached_plans() = default;

    const borrowed_catalog types;

protected:
    explicit cached_plans(const catalog& classes) noexcept : types(classes) {}

private:
    friend class plan_cache;
    friend class plan_lease;

    plan_key key_;
    /// An estimate of its memory, in bytes.
    std::size_t size_ = 0;
    cached_plans* next_ = nullptr;
};

/// A hash table of `cached_plans` with a bounded size. One call at a time has all of it. The
/// alignment keeps two caches off one cache line.
class alignas(64) plan_cache {
public:
    /// The most bytes that one cache holds, and that one entry may take.
    static constexpr std::size_t capacity = std::size_t{4} << 20U;
    static constexpr std::size_t largest_entry = capacity / 4;

    /// An entry's lists grow with its messages, and keep their memory. This is how many bytes are
    /// counted for each byte of a message.
    static constexpr std::size_t work_factor = 8;

    [[nodiscard]] bool try_lock() noexcept {
        return !is_locked_.exchange(true, std::memory_order_acquire);
    }

    void unlock() noexcept { is_locked_.store(false, std::memory_order_release); }

    /// Destroys entries, a bucket at a time, until they take no more than `most` bytes.
    KEEL_COLD KEEL_API void shrink_to(std::size_t most) noexcept;

private:
    friend class plan_lease;

    static constexpr std::size_t bucket_count = 32;
    static constexpr std::size_t longest_bucket = 16;

    /// Destroys the entry that `link` points to.
    KEEL_COLD KEEL_API void remove(cached_plans*& link) noexcept;

    std::atomic<bool> is_locked_{false};
    std::size_t size_ = 0;
    std::size_t next_victim_ = 0;
    /// Each is a list, with the entry that was used last at its head.
    std::array<cached_plans*, bucket_count> buckets_{};
};

/// Each module has its own caches, so an entry never outlives the code of its destructor. Calls
/// that overlap use different ones, whether they are on two threads or one is inside the other.
KEEL_PER_MODULE inline constinit std::array<plan_cache, 64> plan_caches;

/// The cache that this thread used last, and tries first. So each thread soon has one to itself.
KEEL_PER_MODULE inline constinit thread_local plan_cache* last_plan_cache = nullptr;

/// Locks the first free cache after `last_plan_cache`. Null if there is none.
KEEL_PER_MODULE KEEL_COLD inline plan_cache* lock_any_plan_cache() noexcept {
    /// Empties the caches when the module ends. They stay locked, so later calls keep nothing.
    static const struct closer {
        ~closer() {
            for (plan_cache& each : plan_caches) {
                if (each.try_lock()) {
                    each.shrink_to(0);
                }
            }
        }
    } at_end;

    const auto first = static_cast<std::size_t>(
        last_plan_cache != nullptr ? last_plan_cache - plan_caches.data() + 1 : 0);
    for (std::size_t step = 0; step < plan_caches.size(); ++step) {
        if (plan_cache& next = plan_caches[(first + step) % plan_caches.size()]; next.try_lock()) {
            return &next;
        }
    }
    return nullptr;
}

/// Gives one call the sole use of one `cached_plans`. It never waits: if no cache is free, the
/// call works with an entry that is destroyed afterwards.
class plan_lease {
public:
    /// `hash` spreads the entries that have one key. If `is_wanted` is false, nothing is kept.
    KEEL_PER_MODULE plan_lease(plan_key wanted, std::size_t hash, bool is_wanted = true) noexcept
        : key_(wanted) {
        if (is_wanted) [[likely]] {
            plan_cache* const last = last_plan_cache;
            cache_ = last != nullptr && last->try_lock() ? last : lock_any_plan_cache();
        }
        if (cache_ != nullptr) [[likely]] {
            hash += reinterpret_cast<std::uintptr_t>(wanted.root) +
                    static_cast<std::size_t>(wanted.kind) + wanted.options;
            bucket_ = &cache_->buckets_[((std::uint64_t{hash} * golden_ratio) >> 32U) %
                                        plan_cache::bucket_count];
        }
    }

    plan_lease(const plan_lease&) = delete;
    plan_lease& operator=(const plan_lease&) = delete;

    KEEL_PER_MODULE ~plan_lease() {
        if (cache_ != nullptr) [[likely]] {
            // A call inside this one has stored another cache here. This undoes that, so that the
            // thread's next call finds the plans that this one used.
            last_plan_cache = cache_;
            cache_->unlock();
        }
    }

    /// Finds the Entry that has the key and the catalog's version, and for which `fits` is true,
    /// and makes it the entry in use. It gives null if there is none.
    template <class Entry, class Fits>
    Entry* find(const catalog& types, Fits fits) {
        const catalog_version version = borrowed_catalog::version_of(types);
        for (cached_plans** link = bucket_; *link != nullptr; link = &(*link)->next_) {
            cached_plans* const each = *link;
            if (each->key_ == key_ && each->types.version() == version &&
                fits(static_cast<Entry&>(*each))) {
                if (link != bucket_) {
                    *link = each->next_;
                    each->next_ = *bucket_;
                    *bucket_ = each;
                }
                return static_cast<Entry*>(each);
            }
        }
        return nullptr;
    }

    /// Takes over a new entry, when `find` has given none.
    KEEL_COLD KEEL_API void add(cached_plans* made) noexcept;

    /// Ends the use of the entry, which has needed `size` bytes in this call. Call it once after
    /// `find` or `add`. It destroys the entry if `size` is too large or is `not_reusable`, and may
    /// evict any entry.
    void end(std::uint64_t size) noexcept {
        if (size > (*bucket_)->size_) [[unlikely]] {
            resize(size);
        }
    }

    static constexpr std::uint64_t not_reusable = ~std::uint64_t{0};

private:
    KEEL_COLD KEEL_API void resize(std::uint64_t size) noexcept;

    plan_key key_;
    plan_cache* cache_ = nullptr;
    /// The entry in use is the head of this list. Without a cache, the list is `unkept_`.
    cached_plans** bucket_ = &unkept_;
    cached_plans* unkept_ = nullptr;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/plan_cache.ipp>
#endif
