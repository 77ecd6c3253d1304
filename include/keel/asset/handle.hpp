#pragma once

#include <keel/asset/link.hpp>
#include <keel/asset/status.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/error.hpp>

#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// An `asset` without its type. It owns one count of an `asset_link`.
///
/// Copying, moving or destroying a handle may lock the store's mutex, so none of these may happen
/// while that is held. The exception is moving a handle to an outer link.
class asset_handle {
public:
    asset_handle() = default;

    /// Takes over a count that the caller holds.
    explicit asset_handle(asset_link* link) noexcept : link_(link) {}

    asset_handle(const asset_handle& other) noexcept
        : link_(other.link_ == nullptr ? nullptr : share(*other.link_)) {}

    asset_handle(asset_handle&& other) noexcept : link_(other.link_) {
        other.link_ = nullptr;
        if (link_ != nullptr && link_ != &link_->target->outer) {
            move_inner();
        }
    }

    asset_handle& operator=(asset_handle other) noexcept {
        asset_link* const old = link_;
        link_ = other.link_;
        other.link_ = old;
        return *this;
    }

    ~asset_handle() {
        if (link_ != nullptr) {
            release(*link_);
        }
    }

    /// A handle with only a key, and no cache. It is empty if the key is.
    KEEL_API static asset_handle unresolved(std::string_view key);

    /// Null if the handle is empty.
    [[nodiscard]] asset_entry_base* entry() const noexcept {
        return link_ == nullptr ? nullptr : link_->target;
    }

    [[nodiscard]] asset_state state() const noexcept {
        return link_ == nullptr ? asset_state::empty
                                : link_->target->state.load(std::memory_order_acquire);
    }

    /// Null unless the asset is ready.
    [[nodiscard]] void* address() const noexcept {
        return link_ == nullptr ? nullptr : link_->target->address.load(std::memory_order_acquire);
    }

    /// Whether it came from a cache.
    [[nodiscard]] bool is_resolved() const noexcept {
        const asset_state now = state();
        return now != asset_state::empty && now != asset_state::unresolved;
    }

    /// Shares the asset's present data, which may be null. The handle must be resolved.
    [[nodiscard]] KEEL_API std::shared_ptr<void> share_data() const;

    /// `share_data`, with a deleter that is in the module of this function.
    KEEL_API static std::shared_ptr<void> share_here(const asset_handle& handle);

    /// The result of `asset::error`. `wanted` is the class asked for, or null for any other type.
    [[nodiscard]] KEEL_COLD KEEL_API error why_not_ready(const type_info* wanted) const;

    /// Goes to the assertion handler, for an asset that was used when it was not ready.
    [[noreturn]] KEEL_COLD KEEL_API void fail_not_ready(const type_info* wanted) const;

private:
    /// Adds a count to a link that has handles already. Returns false if it has none. Relaxed is
    /// enough, because the caller's handle keeps the entry alive.
    static bool try_retain(asset_link& link) noexcept {
        std::uint32_t count = link.handles.load(std::memory_order_relaxed);
        while (count != 0 &&
               !link.handles.compare_exchange_weak(count, count + 1, std::memory_order_relaxed)) {
        }
        return count != 0;
    }

    /// Adds a count for a copy of a handle, and returns the link that the copy must use.
    static asset_link* share(asset_link& link) noexcept {
        return &link == &link.target->outer && try_retain(link) ? &link : share_inner(link);
    }

    /// The release order makes this holder's use of the data visible to the thread that evicts it.
    static void release(asset_link& link) noexcept {
        for (std::uint32_t count = link.handles.load(std::memory_order_relaxed); count > 1;) {
            if (link.handles.compare_exchange_weak(count, count - 1, std::memory_order_release,
                                                   std::memory_order_relaxed)) {
                return;
            }
        }
        release_last(link);
    }

    KEEL_NOINLINE KEEL_API static asset_link* share_inner(asset_link& link) noexcept;

    /// Releases a count that may be the link's last.
    KEEL_NOINLINE KEEL_API static void release_last(asset_link& link) noexcept;

    /// A handle that is moved out of another asset's data becomes the program's own.
    KEEL_API void move_inner() noexcept;

    asset_link* link_ = nullptr;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/asset/handle.ipp>
#endif
