#pragma once

#include <keel/asset/handle.hpp>
#include <keel/asset/loader.hpp>
#include <keel/core/config.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

class asset_requests;

/// Shares the store of an `asset_cache`, which stays alive after the cache is destroyed. Classes
/// that may outlive their cache keep one of these. Make it with `keel_cache_ref(cache)`.
class cache_ref {
public:
    cache_ref() = default;

    /// Takes over a count that the caller holds.
    explicit cache_ref(asset_requests* store) noexcept : store_(store) {}

    KEEL_API cache_ref(const cache_ref& other) noexcept;
    KEEL_API cache_ref& operator=(cache_ref other) noexcept;
    KEEL_API ~cache_ref();

    /// Whether the cache has been destroyed. False for a ref to no cache.
    [[nodiscard]] KEEL_API bool is_closed() const;

    /// `asset_cache::get` and `request` without a type. In a closed cache, a new asset fails.
    [[nodiscard]] KEEL_API asset_handle get(std::string_view key, const asset_type& type) const;
    [[nodiscard]] KEEL_API asset_handle request(std::string_view key, const asset_type& type) const;

    explicit operator bool() const noexcept { return store_ != nullptr; }
    asset_requests& operator*() const noexcept { return *store_; }
    asset_requests* operator->() const noexcept { return store_; }

private:
    asset_requests* store_ = nullptr;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/asset/cache_ref.ipp>
#endif
