#pragma once

#include <keel/core/config.hpp>
#include <keel/core/memory.hpp>
#include <keel/core/module_links.hpp>
#include <keel/core/pages.hpp>
#include <keel/core/runtime.hpp>
#include <keel/core/spin_lock.hpp>
#include <keel/object/slab.hpp>

#include <atomic>
#include <cstddef>
#include <new>

namespace keel::inline KEEL_ABI::detail {

/// Owns the slabs, and stops a few surviving objects from keeping whole slabs in memory.
///
/// A slab is reviewed when it has lost half or more of its objects since the last time. Its free
/// pages then go back to the system, and it joins a ring of slabs whose gaps later objects fill. It
/// is freed with its last object. Any thread may call any function. The pool's lock is taken before
/// a slab's.
class slab_pool {
public:
    /// The pool of the calling code.
    KEEL_NOINLINE KEEL_API static slab_pool& shared();

    /// The whole of a new slab.
    slab_run take_new() {
        auto* const memory =
            static_cast<std::byte*>(allocate_memory(large_page_size, large_page_size));
        expect_to_fill(memory, large_page_size);
        ::new (memory) slab{*this};
        const spin_lock::guard held{lock_};
        ++slab_count_;
        set_credit(credit_ + capacity);
        return {memory + (large_page_size - capacity), capacity};
    }

    /// For a large load: a whole gap with room for this object. `has_more` tells whether a failed
    /// search left any slab to try.
    slab_run take_gap(std::size_t size, std::size_t alignment, bool& has_more) noexcept {
        spin_lock::guard held{lock_};
        const slab_run gap = search(size, alignment, true);
        set_credit(credit_ + gap.size);
        has_more = ring_ != nullptr;
        held.unlock();
        expect_to_fill(gap.begin, gap.size);
        return gap;
    }

    /// For `make`: room for one object in a gap, or an empty run if none is found at once.
    KEEL_COLD KEEL_API static slab_run take_one(std::size_t size, std::size_t alignment) noexcept;

    /// Why a run is given back.
    enum class cause {
        object_destroyed,
        gap_too_small,
        load_ended, ///< Its slab is reviewed, so that the pages which the load left are discarded.
    };

    /// Frees a run of any pool.
    static void give_back(slab_run run, cause why) noexcept {
        slab& home = *std::launder(reinterpret_cast<slab*>(slab_map::start_of(run.begin)));
        spin_lock::guard held{home.lock};
        home.has_lost_objects = home.has_lost_objects || why == cause::object_destroyed;
        if (home.used - run.size > home.review_at && why != cause::load_ended) [[likely]] {
            home.free(run);
        } else {
            held.unlock(); // the run keeps the slab alive meanwhile
            home.pool.review(home, run);
        }
    }

private:
    /// The head of a slab. Its objects follow it.
    struct alignas(64) slab {
        explicit slab(slab_pool& owner) noexcept : pool(owner) {}

        void free(slab_run run) noexcept {
            map.flip(run);
            used -= run.size;
        }

        void use(slab_run run) noexcept {
            map.flip(run);
            used += run.size;
            // A nearly empty slab keeps its threshold, or short-lived objects would cause many
            // reviews.
            if (used >= capacity / 8 && used / 2 > review_at) {
                review_at = used / 2;
            }
        }

        [[nodiscard]] bool is_nearly_full() const noexcept { return used > capacity / 4 * 3; }

        slab_pool& pool;
        // The pool's lock guards these two. They are null outside the ring.
        slab* next = nullptr;
        slab* previous = nullptr;

        spin_lock lock;
        /// If this is false, the only free space is the end that a load did not need.
        bool has_lost_objects = false;
        bool has_large_page = true;
        std::size_t used = capacity;
        /// The slab is reviewed when `used` falls to this.
        std::size_t review_at = capacity / 2;
        /// The offset where the search for gaps goes on.
        std::size_t cursor = 0;
        slab_map map;
    };

    static constexpr std::size_t capacity = large_page_size - sizeof(slab_map) - 64;

    /// Called when the plugin that made the pool is unloaded. Its slabs may outlive that plugin, so
    /// the pool is deleted with the last of them.
    KEEL_COLD KEEL_API static void retire(void* pool) noexcept;

    /// Frees a run, and reviews its slab.
    KEEL_COLD KEEL_NOINLINE KEEL_API void review(slab& home, slab_run run) noexcept;

    /// Looks at a few gaps only, so that an object which fits none is not slow to make.
    slab_run search(std::size_t size, std::size_t alignment, bool takes_all) noexcept {
        constexpr int most_tries = 8;
        const std::size_t enough = takes_all ? capacity : in_whole_grains(size + alignment);
        for (int tries = 0; tries < most_tries && ring_ != nullptr; ++tries) {
            slab& home = *ring_;
            const spin_lock::guard held{home.lock};
            const slab_run gap = home.map.next_free(home.cursor, enough);
            if (gap.size == 0) {
                home.cursor = 0;
                ring_ = home.next;
                if (home.is_nearly_full()) {
                    leave_ring(home);
                }
                continue;
            }
            const slab_run front = slab_run{gap}.cut(size, alignment);
            const slab_run passed = takes_all || front.size == 0 ? gap : front;
            home.cursor =
                static_cast<std::size_t>(passed.begin - slab_map::start_of(&home)) + passed.size;
            if (front.size != 0) {
                home.use(passed);
                return passed;
            }
        }
        ring_ = ring_ != nullptr ? ring_->next : nullptr;
        return {};
    }

    void join_ring(slab& home) noexcept {
        if (home.next == nullptr) {
            home.next = ring_ != nullptr ? ring_ : &home;
            home.previous = ring_ != nullptr ? ring_->previous : &home;
            home.next->previous = home.previous->next = &home;
            ring_ = home.next;
        }
    }

    void leave_ring(slab& home) noexcept {
        if (home.next != nullptr) {
            home.previous->next = home.next;
            home.next->previous = home.previous;
            if (ring_ == &home) {
                ring_ = home.next != &home ? home.next : nullptr;
            }
            home.next = home.previous = nullptr;
        }
    }

    void set_credit(std::size_t bytes) noexcept {
        credit_ = bytes < slab_count_ * capacity ? bytes : slab_count_ * capacity;
    }

    /// Tells `make` which pool to try. The flag is only a hint, so the two need not change
    /// together.
    static void offer(slab_pool* pool) noexcept {
        offering.store(pool, std::memory_order_release);
        runtime::local().set(make_flag::slabs_have_space, pool != nullptr);
    }

    /// Null until `shared` is called.
    static inline constinit std::atomic<slab_pool*> own{nullptr};
    /// `own` if that may have a gap for `take_one`, or else null.
    static inline constinit std::atomic<slab_pool*> offering{nullptr};

    module_links unloading_;
    spin_lock lock_;
    bool is_retired_ = false;
    /// The slab to search next.
    slab* ring_ = nullptr;
    std::size_t slab_count_ = 0;
    /// How many more bytes `take_one` may be asked for. It is slower than the heap, so it serves no
    /// more than large loads have taken: a game that makes and drops bullets soon stops using it.
    std::size_t credit_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/object/slab_pool.ipp>
#endif
