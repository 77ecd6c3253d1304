#pragma once

#include <keel/asset/group.hpp>

#include <keel/asset/requests.hpp>
#include <keel/core/exchange.hpp>

#include <utility>

namespace keel::inline KEEL_ABI {

asset_group::asset_group(asset_cache& cache) noexcept : cache_(keel_cache_ref(cache)) {}

asset_group::asset_group(const asset_group& other) = default;

asset_group::asset_group(asset_group&& other) noexcept
    : cache_(other.cache_), held_(std::move(other.held_)) {}

asset_group& asset_group::operator=(asset_group other) noexcept {
    detail::swap_values(cache_, other.cache_);
    held_.swap(other.held_);
    return *this;
}

asset_group::~asset_group() {
    release();
}

asset_progress asset_group::progress() const noexcept {
    asset_progress counted{0, held_.size()};
    for (const detail::asset_handle& each : held_) {
        counted.done += each.state() == asset_state::pending ? 0U : 1U;
    }
    return counted;
}

void asset_group::release() noexcept {
    if (!held_.empty()) {
        cache_->release_all(std::move(held_));
    }
}

void asset_group::hold(const detail::asset_handle& handle) {
    if (handle.entry() != nullptr) {
        held_.push_back(handle);
    }
}

} // namespace keel::inline KEEL_ABI
