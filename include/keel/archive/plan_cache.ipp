#pragma once

#include <keel/archive/plan_cache.hpp>

namespace keel::inline KEEL_ABI::detail {

void plan_cache::shrink_to(std::size_t most) noexcept {
    while (size_ > most) {
        for (cached_plans*& first = buckets_[next_victim_++ % bucket_count]; first != nullptr;) {
            remove(first);
        }
    }
}

void plan_cache::remove(cached_plans*& link) noexcept {
    const cached_plans* const removed = link;
    link = removed->next_;
    size_ -= removed->size_;
    delete removed;
}

void plan_lease::add(cached_plans* made) noexcept {
    made->key_ = key_;
    made->next_ = *bucket_;
    *bucket_ = made;
    for (std::size_t length = 1; made->next_ != nullptr; made = made->next_) {
        if (++length > plan_cache::longest_bucket) {
            cache_->remove(made->next_);
            break;
        }
    }
}

void plan_lease::resize(std::uint64_t size) noexcept {
    if (cache_ == nullptr) {
        delete unkept_;
    } else if (size > plan_cache::largest_entry) {
        cache_->remove(*bucket_);
    } else {
        cache_->size_ += static_cast<std::size_t>(size) - (*bucket_)->size_;
        (*bucket_)->size_ = static_cast<std::size_t>(size);
        cache_->shrink_to(plan_cache::capacity);
    }
}

} // namespace keel::inline KEEL_ABI::detail
