#pragma once

#include <keel/asset/cache_ref.hpp>

#include <keel/asset/requests.hpp>
#include <keel/core/exchange.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

cache_ref::cache_ref(const cache_ref& other) noexcept : store_(other.store_) {
    if (store_ != nullptr) {
        keel_retain(*store_);
    }
}

cache_ref& cache_ref::operator=(cache_ref other) noexcept {
    detail::swap_values(store_, other.store_);
    return *this;
}

cache_ref::~cache_ref() {
    if (store_ != nullptr) {
        const module_pin running = store_->home_pin;
        keel_release(*store_);
    }
}

bool cache_ref::is_closed() const {
    return store_ != nullptr && store_->is_closed();
}

asset_handle cache_ref::get(std::string_view key, const asset_type& type) const {
    return store_->get(key, type);
}

asset_handle cache_ref::request(std::string_view key, const asset_type& type) const {
    return store_->request(key, type);
}

} // namespace keel::inline KEEL_ABI::detail
