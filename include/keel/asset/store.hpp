#pragma once

#include <keel/asset/cycles.hpp>
#include <keel/asset/entry.hpp>
#include <keel/asset/entry_table.hpp>
#include <keel/asset/eviction.hpp>
#include <keel/asset/handle.hpp>
#include <keel/asset/status.hpp>
#include <keel/core/attempt.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/vector.hpp>
#include <keel/signal/list_hook.hpp>

#include <cstddef>
#include <cstdint>
#include <thread>

namespace keel::inline KEEL_ABI::detail {

/// The entry of a handle that is not empty.
inline asset_entry& target_of(const asset_handle& handle) noexcept {
    return static_cast<asset_entry&>(*handle.entry());
}

/// The lowest of the five classes that make up the state of an `asset_cache`. It owns the entries,
/// counts their holders, and evicts to stay within the budget. Above it come `asset_builder`,
/// `asset_runner`, `asset_reloader` and `asset_requests`, each derived from the one before.
///
/// Each entry holds a count of the store, so the store lives as long as any handle, even after the
/// cache is destroyed. No user's code runs while its mutex is held, and nothing in this class fails
/// if memory runs out. Its protected and private functions need the mutex to be held.
class asset_store : public asset_store_base {
public:
    KEEL_API asset_link* hold(asset_entry& entry) noexcept final;

    KEEL_API void release_link(asset_link& link) noexcept final;

    KEEL_API void dispose(asset_version& version) noexcept final;

    /// Releases all the handles before it evicts, so that there is only one search for cycles.
    KEEL_API void release_all(vector<asset_handle> handles) noexcept;

    KEEL_API void set_budget(guard& held, std::uint64_t bytes) noexcept;

    /// Whether the budget holds so many bytes beside the assets that are in use.
    [[nodiscard]] bool has_room_for(std::uint64_t bytes) const noexcept {
        return statistics_.bytes_in_use + bytes <= whole_budget_;
    }

    /// Sets aside a part of the budget, for the cache's prefabs.
    KEEL_API void reserve(guard& held, std::uint64_t bytes) noexcept;

    /// Evicts until no more than `most` bytes are held, or all that is left is in use.
    KEEL_API void trim(guard& held, std::uint64_t most, search_effort effort) noexcept;

    [[nodiscard]] const cache_statistics& statistics() const noexcept { return statistics_; }

protected:
    /// Marks a thread that is inside `clean_up`. Destroying an asset releases its handles, which
    /// calls `clean_up` again. That inner call only adds to this list, and the outer call does the
    /// work in a loop. So a long chain of assets needs no recursion.
    struct cleaner : list_hook {
        std::thread::id thread = std::this_thread::get_id();
        asset_version* to_destroy = nullptr;
    };

    /// Loads an entry that was evicted with a cycle, but turns out to have handles still.
    virtual void load_again(guard& held, asset_entry& entry) noexcept = 0;

    /// Calls `action` with the mutex released.
    template <class Action>
    static void unlocked(guard& held, Action action) {
        const at_scope_end relock{[&] { held.lock(); }};
        held.unlock();
        action();
    }

    /// Calls `release`, destroys the versions that it discarded, and evicts down to `most` bytes.
    KEEL_API void clean_up(guard& held, std::uint64_t most, search_effort effort,
                           function_ref<void(cleaner&)> release) noexcept;

    /// The same, down to the budget.
    void clean_up(guard& held, function_ref<void(cleaner&)> release) noexcept {
        clean_up(held, budget_, search_effort::routine, release);
    }

    /// With `is_here`, this thread's cleaner; otherwise that of any other thread. It may be null.
    [[nodiscard]] KEEL_API cleaner* find_cleaner(bool is_here) const noexcept;

    /// Takes a count from a link. A link's last count is always taken here, under the mutex, so no
    /// other thread can find the entry meanwhile. This may destroy the link and the entry.
    KEEL_API void release_count(guard& held, asset_link& link) noexcept;

    /// Releases a version. If that was its last owner, the cleaner destroys it later.
    KEEL_API void discard(version_ptr version, cleaner& here) noexcept;

    /// Counts a link to the entry that has got its first handle.
    KEEL_API void add_holder(asset_entry& entry) noexcept;

    /// Gives an entry new data, and returns the version that it had. The entry must have a holder.
    [[nodiscard]] KEEL_API version_ptr set_version(asset_entry& entry,
                                                   version_ptr version) noexcept;

    /// Takes away an entry's data, and makes the entry idle and pending.
    [[nodiscard]] KEEL_API version_ptr take_version(asset_entry& entry) noexcept;

    /// Adds an entry to a queue that holds a count of it, unless it is there already.
    KEEL_API void enqueue(entry_queue& queue, asset_entry& entry,
                          entry_queue::place& place) noexcept;

    /// Undoes `enqueue`, if the entry is in the queue.
    KEEL_API void dequeue(guard& held, asset_entry& entry, entry_queue::place& place) noexcept;

    /// Makes links search again, if they may lead into the entry's data.
    void tell_links(const asset_entry& entry) const noexcept {
        if (entry.current.get() != nullptr && entry.current.get()->may_have_objects()) {
            links.get()->note_change();
        }
    }

    [[nodiscard]] bool is_owner() const noexcept { return owner_ == std::this_thread::get_id(); }

    entry_table entries_;
    eviction_policy policy_;
    cache_statistics statistics_;
    /// What is left for assets: the whole budget, less the part that is reserved.
    std::uint64_t budget_ = 0;
    /// The owner thread. There is none after the cache is destroyed.
    std::thread::id owner_ = std::this_thread::get_id();
    /// Whether any finish step has ever run.
    bool has_run_finish_ = false;
    /// The cache's destructor has begun, so nothing more is loaded and nothing unused is kept.
    bool is_closed_ = false;

private:
    /// If this is inlined, GCC warns that an outer link might be deleted.
    KEEL_NOINLINE KEEL_API static void destroy_inner(asset_link& link) noexcept;

    /// Whether this thread may destroy a version whose finish step has run.
    [[nodiscard]] bool may_destroy_finished() const noexcept {
        return is_owner() || owner_ == std::thread::id{};
    }

    /// Whether `clean_up` would find nothing to destroy, to evict or to record.
    [[nodiscard]] bool is_clean() const noexcept {
        return statistics_.bytes <= budget_ && statistics_.bytes <= statistics_.peak_bytes &&
               for_owner_ == nullptr && !owner_must_search_ && !is_closed_;
    }

    KEEL_API void schedule_destruction(asset_version& version, cleaner& here) noexcept;

    /// The loop of the outermost `clean_up`. It destroys each asset before it chooses the next to
    /// evict, because that may make the asset's dependencies unused.
    KEEL_API void finish_cleaning(guard& held, cleaner& here, std::uint64_t most,
                                  search_effort effort) noexcept;

    /// Destroys one scheduled version. Returns false if there is none that this thread may destroy.
    KEEL_API bool destroy_one(guard& held, cleaner& here) noexcept;

    /// Deletes an entry that has no version. The mutex is released for that, because the entry may
    /// be the last owner of a user's loader.
    KEEL_API void erase(guard& held, asset_entry& entry) noexcept;

    /// Looks for borrowed entries whose `ref`s are gone, since nothing tells the store of that. A
    /// routine check stops after a few, or each load would take time for every borrowed entry.
    KEEL_API void recheck_borrowed(search_effort effort) noexcept;

    /// These two return false if they evicted nothing.
    KEEL_API bool evict_one(guard& held, cleaner& here) noexcept;
    KEEL_API bool evict_cycles(guard& held, cleaner& here, search_effort effort) noexcept;

    std::uint64_t whole_budget_ = 0;
    std::uint64_t reserved_ = 0;
    list_hook* cleaners_ = nullptr;
    /// Versions that wait to be destroyed by the owner thread.
    asset_version* for_owner_ = nullptr;
    /// Entries that would have been evicted, if the program did not hold a `ref` to their objects.
    entry_queue borrowed_;
    /// How many entries have handles on their outer links.
    std::size_t held_by_program_ = 0;
    bool may_have_cycles_ = false;
    /// Another thread wanted a thorough search for cycles, but may not destroy what it would find.
    bool owner_must_search_ = false;
    garbage_finder cycles_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/asset/store.ipp>
#endif
