#pragma once

#include <keel/asset/cache.hpp>

#include <keel/asset/placed_files.hpp>
#include <keel/asset/requests.hpp>
#include <keel/asset/task.hpp>
#include <keel/core/box.hpp>
#include <keel/instance/follower.hpp>
#include <keel/instance/library.hpp>
#include <keel/instance/services.hpp>

#include <string>

namespace keel::inline KEEL_ABI {
namespace detail {

/// Fires the signals for a task that has ended. Returns false if a slot has destroyed the cache, in
/// which case only `store` may still be used.
inline bool announce(asset_cache& cache, const cache_ref& store, const asset_task& task,
                     bool was_requested) {
    const std::string& key = task.entry().key;
    if (task.has_new_data) {
        cache.reloaded(std::string_view{key});
    }
    if (was_requested && !store.is_closed()) {
        cache.finished(asset_notice{key, task.failure});
    }
    return !store.is_closed();
}

/// Counts the prefabs in the budget. Those without an instance go if the assets in use need the
/// room. The library's lock is never taken under the store's mutex.
inline void fit_prefabs(prefab_library& prefabs, const cache_ref& store) {
    std::uint64_t bytes = prefabs.memory();
    asset_store::guard held = store->lock();
    if (bytes != 0 && !store->has_room_for(bytes)) {
        held.unlock();
        prefabs.evict_unused();
        bytes = prefabs.memory();
        held.lock();
    }
    store->reserve(held, bytes);
}

} // namespace detail

asset_cache::asset_cache(const catalog& types, detail::code_module& home)
    : asset_cache(types, home, {}) {}

asset_cache::asset_cache(const catalog& types, detail::code_module& home, cache_options&& options)
    : store_(new detail::asset_requests{types, *this, std::move(options.loading), options.text,
                                        home}) {
    if (!store_->environment.is_static_in_plugin) {
        store_->home_pin = detail::module_pin{home};
    }
    store_->share = &detail::asset_handle::share_here;
    store_->run_later = std::move(options.executor);
    store_->reloads_in_place = options.reload == keel::reload::in_place;
    store_->links = detail::directory_ptr::adopt(new detail::placed_files{types, store_, home});
    detail::asset_environment& from = store_->environment;
    prefabs_.reset(
        new detail::prefab_library{detail::provide_instance_registry(),
                                   {*this, *from.types, from.loading, from.text, from.sources}});
    set_budget(options.budget);
}

asset_cache::~asset_cache() {
    store_->close();
    detail::placed_files::of(store_).close();
}

mounts& asset_cache::sources() noexcept {
    store_->links.get()->note_change(); // a source that is mounted may rename a link's file
    return store_->environment.sources;
}

std::size_t asset_cache::update() {
    const detail::cache_ref store = store_; // a slot may destroy the cache
    std::size_t count = 0;
    for (const std::string& key : prefabs_->take_requests()) {
        // An asset of that key has a notice of its own.
        const bool is_asset = store->contains(key);
        result<void> status;
        if (!reload_prefabs(key, is_asset, status)) {
            return count;
        }
        if (!status && !is_asset) {
            finished(asset_notice{key, status.error()});
        }
        if (store.is_closed()) {
            return count;
        }
    }
    // Requests that slots make meanwhile wait for the next update.
    for (const std::size_t most = store->backlog(); count == 0 || count < most; ++count) {
        const detail::box<detail::asset_task> ended = store->end_next();
        if (!ended) {
            break;
        }
        if (!detail::announce(*this, store, *ended, true)) {
            return count + 1;
        }
    }
    store->end_update();
    if (!store.is_closed()) {
        detail::fit_prefabs(*prefabs_, store);
    }
    return count;
}

void asset_cache::wait() {
    const detail::cache_ref store = store_; // a slot may destroy the cache
    update();
    while (store->wait_for_one()) {
        update();
    }
}

asset_progress asset_cache::progress() const {
    return store_->progress();
}

result<void> asset_cache::reload(std::string_view key) {
    const detail::cache_ref store = store_; // a slot may destroy the cache
    detail::task_list tasks;
    store->plan_reload(key, tasks);
    result<void> status;
    if (!reload_prefabs(key, !tasks.empty() && store->contains(key), status)) {
        return status;
    }
    for (detail::asset_task* task = tasks.front(); task != nullptr; task = task->place.next()) {
        store->reload_now(*task);
        if (task->failure && status) { // the first failure is the result
            status = *task->failure;
        }
        if (!detail::announce(*this, store, *task, false)) {
            break;
        }
    }
    return status;
}

bool asset_cache::reload_prefabs(std::string_view key, bool is_announced, result<void>& status) {
    const detail::cache_ref store = store_;
    const std::string own = is_announced ? store->environment.sources.resolve(key) : "";
    detail::vector<std::string> changed;
    status =
        detail::reload_prefabs(*prefabs_, key, detail::prefab_library::reload_cause::file, changed);
    for (std::size_t index = 0; index < changed.size() && !store.is_closed(); ++index) {
        if (changed[index] != own) {
            reloaded(std::string_view{changed[index]});
        }
    }
    return !store.is_closed();
}

void asset_cache::request_reload(std::string_view key) {
    prefabs_->request_reload(key);
    store_->request_reload(key);
}

void asset_cache::unpin(std::string_view key) {
    store_->unpin(key);
}

bool asset_cache::contains(std::string_view key) const {
    return store_->contains(key);
}

void asset_cache::set_budget(std::uint64_t bytes) {
    detail::asset_store::guard held = store_->lock();
    store_->set_budget(held, bytes);
    held.unlock();
    detail::fit_prefabs(*prefabs_, store_);
}

void asset_cache::evict_unused() {
    prefabs_->evict_unused();
    detail::fit_prefabs(*prefabs_, store_);
    detail::asset_store::guard held = store_->lock();
    store_->trim(held, 0, detail::search_effort::thorough);
}

cache_statistics asset_cache::statistics() const {
    const detail::asset_store::guard held = store_->lock();
    return store_->statistics();
}

void asset_cache::adopt_loader(detail::asset_loader* loader) {
    store_->add_loader(detail::counted_ptr<detail::asset_loader>::adopt(loader));
}

placement_result asset_cache::place_object(std::string_view key, any_object* root) {
    return {detail::placed_files::of(store_).place(key, root)};
}

void asset_cache::pin_handle(const detail::asset_handle& handle) {
    store_->pin(handle);
}

} // namespace keel::inline KEEL_ABI
