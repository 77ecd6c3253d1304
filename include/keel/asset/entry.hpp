#pragma once

// What a cache keeps for each asset.

#include <keel/asset/eviction.hpp>
#include <keel/asset/intrusive_queue.hpp>
#include <keel/asset/link.hpp>
#include <keel/asset/loader.hpp>
#include <keel/asset/monitor.hpp>
#include <keel/asset/object_listing.hpp>
#include <keel/core/code_module.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/module_links.hpp>
#include <keel/object/link_state.hpp>
#include <keel/signal/list_hook.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <thread>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

class asset_handle;
struct asset_entry;
struct asset_version;

/// The part of an `asset_store` that entries and handles call.
class asset_store_base : public counted<asset_store_base> {
public:
    /// A function that takes a `guard&` is called with the mutex held, and may release it for a
    /// while.
    using guard = monitor::guard;

    virtual ~asset_store_base() = default;

    [[nodiscard]] guard lock() const { return guard{mutex_}; }

    /// Adds a count to the entry's outer link, and returns that link. The mutex must be held.
    virtual asset_link* hold(asset_entry& entry) noexcept = 0;

    /// Takes away a count that may be the link's last. The mutex must not be held.
    virtual void release_link(asset_link& link) noexcept = 0;

    /// Destroys a version that has lost its last owner. The mutex must not be held.
    virtual void dispose(asset_version& version) noexcept = 0;

    /// Pins the plugin that constructed the cache. The store's destructor is that plugin's code, so
    /// whoever may release the store's last count holds a copy meanwhile.
    module_pin home_pin;
    /// That module's `asset_handle::share_here`.
    std::shared_ptr<void> (*share)(const asset_handle& handle) = nullptr;
    /// The cache's `placed_files`. It is told when an asset with objects comes, changes or goes.
    directory_ptr links;

protected:
    /// It is notified of every change that some thread may be waiting for.
    mutable monitor mutex_;
};

/// The link of a handle that a loader got. Its last handle deletes it.
struct inner_asset_link final : asset_link {
    std::thread::id loader_thread = std::this_thread::get_id();
};

/// How far an asset and all of its dependencies, direct or not, are known to have come.
enum class readiness : std::uint8_t {
    unknown,
    /// Only finish steps are left, so only the owner thread has work to do.
    loaded,
    finished,
};

constexpr readiness lower_of(readiness left, readiness right) noexcept {
    return left < right ? left : right;
}

/// The result of one load. A reload gives an entry a new version, and `asset::share` may keep the
/// old one alive.
struct asset_version final : loaded_asset {
    friend void keel_retain(asset_version& version) noexcept { version.count.retain(); }

    /// The store destroys it, on a thread that is allowed to. The last count must not be released
    /// while the store's mutex is held.
    friend void keel_release(asset_version& version) noexcept {
        if (version.count.release()) {
            version.store.get()->dispose(version);
        }
    }

    /// Whether the program holds a `ref` to the loaded object.
    [[nodiscard]] bool is_borrowed() const noexcept {
        return owners != nullptr && owners->owners() > owners_at_load;
    }

    /// Whether a link may lead into it.
    [[nodiscard]] bool may_have_objects() const noexcept {
        return object_type != nullptr || file_root.type != nullptr;
    }

    counter count;
    counted_ptr<asset_store_base> store;
    /// Pins the plugins that its data needs. The store releases them after it destroys the data.
    module_links code;
    /// The `hash` of its entry.
    std::uint64_t asset = 0;
    /// Numbers the cache's loads in the order that they began.
    std::uint64_t serial = 0;
    /// The object's reference count when its loader returned.
    std::uint32_t owners_at_load = 0;
    /// The list of inner links that its loader made. Their targets are its dependencies.
    list_hook* links = nullptr;
    readiness dependencies = readiness::finished;
    /// The owner thread has begun to run the finish steps of its dependencies.
    bool is_finishing_dependencies = false;
    /// Its own finish step has begun, so only the owner thread may destroy it.
    bool needs_owner_thread = false;
    /// Its objects, once a link has looked for one. The lock of `links` guards it.
    listing_ptr listing;
    /// Links the list of replaced versions, or a list of versions to destroy.
    asset_version* next = nullptr;
};

using version_ptr = counted_ptr<asset_version>;
using entry_queue = intrusive_queue<asset_entry>;

/// One key, loaded as one type. Its store owns it, and the store's mutex guards every member that
/// is not atomic or const. An unresolved entry has no store, and belongs to its handles.
struct asset_entry : asset_entry_base, eviction_policy::node {
    /// How far its load has come.
    enum class stage : std::uint8_t {
        idle,    ///< Any thread that wants it may load it.
        loading, ///< Its loader or its finish step is running.
        built,   ///< Its loader has returned, but handles do not show the data yet.
        done,    ///< It is ready, or has failed.
    };

    explicit asset_entry(std::string name) : asset_entry_base{.key = std::move(name)} {
        outer.target = this;
    }

    /// For the `entry_table`.
    std::size_t key_hash = 0;
    asset_entry* next_in_bucket = nullptr;

    counted_ptr<asset_store_base> store;
    /// Pins the loader's plugin. It is declared first, so that it is released after the loader.
    module_pin loader_code;
    counted_ptr<asset_loader> loader;
    /// Null until a load succeeds, and after eviction.
    version_ptr current;
    /// How many of the links to this entry have handles.
    std::size_t holders = 0;

    stage current_stage = stage::idle;
    /// A request for it has not ended yet.
    bool is_requested = false;
    /// A reload is changing its data in place.
    bool is_changing = false;
    /// The thread that is running its loader or its finish step, or is changing it.
    std::thread::id builder;

    entry_queue::place borrowed_place{this};
    entry_queue::place built_place{this};
    entry_queue::place postponed_place{this};
    entry_queue::place pinned_place{this};

    /// The working state of the `garbage_finder`. It is kept here so that a search needs no memory.
    struct {
        /// The number of the last search that visited the entry.
        std::uint64_t number = 0;
        /// How many of its holders are not among the visited entries.
        std::size_t outside_holders = 0;
        bool leads_to_cycle = false;
        /// Where a depth-first walk came from, and where it goes next.
        asset_entry* parent = nullptr;
        list_hook* next_dependency = nullptr;
        /// Links the list that the search returns.
        asset_entry* next_found = nullptr;
    } search;
};

/// The first of the inner links that the entry's data holds, or null.
inline list_hook* first_dependency(const asset_entry& entry) noexcept {
    return entry.current.get() == nullptr ? nullptr : entry.current.get()->links;
}

/// The entry that an `asset_link` leads to.
inline asset_entry& target_of(list_hook& link) noexcept {
    return static_cast<asset_entry&>(*static_cast<asset_link&>(link).target);
}

} // namespace keel::inline KEEL_ABI::detail
