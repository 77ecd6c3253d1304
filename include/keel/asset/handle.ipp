#pragma once

#include <keel/asset/handle.hpp>

#include <keel/asset/entry.hpp>
#include <keel/core/assertion.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/text.hpp>
#include <keel/object/type_info.hpp>
#include <keel/pack/key.hpp>

#include <thread>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Whether this is an inner link whose loader is running on this thread. The load may be relaxed,
/// because the answer can be true only on the thread that set the flag.
inline bool is_open_here(const asset_link& link) noexcept {
    return link.is_open.load(std::memory_order_relaxed) &&
           static_cast<const inner_asset_link&>(link).loader_thread == std::this_thread::get_id();
}

asset_handle asset_handle::unresolved(std::string_view key) {
    if (key.empty()) {
        return {};
    }
    auto* const made = new asset_entry{normal_key_or_given(key)};
    made->state.store(asset_state::unresolved, std::memory_order_relaxed);
    made->outer.handles.store(1, std::memory_order_relaxed);
    return asset_handle{&made->outer};
}

std::shared_ptr<void> asset_handle::share_data() const {
    // A deleter cannot release a pin of its own module, so a plugin has the cache's module make it.
    return this_module.may_unload() ? target_of(*link_).store.get()->share(*this)
                                    : share_here(*this);
}

std::shared_ptr<void> asset_handle::share_here(const asset_handle& handle) {
    /// The handle is released last, because it keeps the store's module loaded.
    struct keeper {
        asset_handle kept;
        version_ptr version = {};
        void operator()(void*) const noexcept {}
    } deleter{handle};
    const asset_entry& held_entry = target_of(*handle.link_);
    asset_store_base::guard held = held_entry.store.get()->lock();
    asset_version* const version = held_entry.current.get();
    void* const data = version == nullptr ? nullptr : version->address;
    deleter.version = version_ptr{version};
    held.unlock();
    return {data, std::move(deleter)};
}

error asset_handle::why_not_ready(const type_info* wanted) const {
    if (link_ == nullptr) {
        return {errc::file_not_found, "the asset has no key"};
    }
    const asset_entry& held_entry = target_of(*link_);
    error cause{errc::cannot_create, "no cache was asked for the asset; pass one in the "
                                     "load's context, or to cache.resolve"};
    if (const asset_store_base* const store = held_entry.store.get()) {
        const asset_store_base::guard held = store->lock();
        const type_info* const found = held_entry.object_type.load(std::memory_order_acquire);
        if (held_entry.failure) {
            return *held_entry.failure;
        }
        if (address() == nullptr) {
            cause = {errc::pending, "the asset is still being loaded"};
        } else if (wanted != nullptr && !found->is_a(*wanted)) {
            cause = make_error(errc::wrong_type, {"the file holds a ", found->name(),
                                                  " where the program wants a ", wanted->name()});
        } else {
            cause = {errc::pending, "the asset is ready"};
        }
    }
    cause.set_file(held_entry.key);
    return cause;
}

void asset_handle::fail_not_ready(const type_info* wanted) const {
    fail_assertion(
        concatenate({"keel: this asset is not ready: ", why_not_ready(wanted).message()}).c_str());
}

asset_link* asset_handle::share_inner(asset_link& link) noexcept {
    asset_link& shared = is_open_here(link) ? link : link.target->outer;
    if (try_retain(shared)) {
        return &shared;
    }
    // A link's first handle changes the store's own counts, so it needs the mutex.
    asset_store_base& store = *target_of(link).store.get();
    const asset_store_base::guard held = store.lock();
    return store.hold(target_of(link));
}

void asset_handle::release_last(asset_link& link) noexcept {
    if (asset_store_base* const store = target_of(link).store.get()) {
        const module_pin running = store->home_pin;
        store->release_link(link);
    } else if (link.handles.fetch_sub(1, std::memory_order_acq_rel) == 1) {
        delete &target_of(link); // an unresolved entry belongs to its handles
    }
}

void asset_handle::move_inner() noexcept {
    if (!is_open_here(*link_)) {
        release(*detail::exchange(link_, share_inner(*link_)));
    }
}

} // namespace keel::inline KEEL_ABI::detail
