#pragma once

#include <keel/object/slab_pool.hpp>

namespace keel::inline KEEL_ABI::detail {

slab_pool& slab_pool::shared() {
    slab_pool* existing = own.load(std::memory_order_acquire);
    if (existing != nullptr) {
        return *existing;
    }
    auto* const made = new slab_pool;
    if (!own.compare_exchange_strong(existing, made, std::memory_order_acq_rel)) {
        delete made;
        return *existing;
    }
    made->unloading_.on_unload(runtime::local().home(), &retire, made);
    return *made;
}

void slab_pool::retire(void* pool) noexcept {
    auto& self = *static_cast<slab_pool*>(pool);
    self.unloading_.clear();
    spin_lock::guard held{self.lock_};
    own.store(nullptr, std::memory_order_release);
    offer(nullptr);
    self.is_retired_ = true;
    if (self.slab_count_ == 0) {
        held.unlock();
        delete &self;
    }
}

slab_run slab_pool::take_one(std::size_t size, std::size_t alignment) noexcept {
    slab_pool* const pool = offering.load(std::memory_order_acquire);
    if (pool == nullptr || !pool->lock_.try_lock()) {
        return {};
    }
    const slab_run found = pool->search(size, alignment, false);
    pool->credit_ -= size < pool->credit_ ? size : pool->credit_;
    if (pool->ring_ == nullptr || pool->credit_ == 0) {
        offer(nullptr);
    }
    pool->lock_.unlock();
    return found;
}

void slab_pool::review(slab& home, slab_run run) noexcept {
    static_assert(sizeof(slab) + capacity == large_page_size);
    spin_lock::guard pool_held{lock_};
    spin_lock::guard slab_held{home.lock};
    home.free(run);
    // Few objects are left in scattered pages, where each review costs many system calls.
    home.review_at = home.used / (home.used > capacity / 16 ? 2 : 8);
    if (home.used == 0) {
        leave_ring(home);
        --slab_count_;
        set_credit(credit_);
        const bool is_finished = is_retired_ && slab_count_ == 0;
        slab_held.unlock();
        pool_held.unlock();
        free_memory(&home, large_page_size);
        if (is_finished) {
            delete this;
        }
        return;
    }
    if (home.has_lost_objects && !home.is_nearly_full()) {
        join_ring(home);
        if (this == own.load(std::memory_order_relaxed)) { // another module's may be deleted
            offer(credit_ != 0 ? this : nullptr);
        }
    }
    pool_held.unlock();
    if (home.has_lost_objects && home.has_large_page) {
        home.has_large_page = false;
        keep_small_pages(&home, large_page_size);
    }
    home.map.discard_free_pages();
}

} // namespace keel::inline KEEL_ABI::detail
