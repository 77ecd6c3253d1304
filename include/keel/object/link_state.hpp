#pragma once

// What the lower layers know of links between files. The cache's `placed_files` does the work.
//
// A link's "address" is the key of a file, a colon and the id of an object in that file, as in
// `cellar.keel:door`. No key has a colon, so an id may.

#include <keel/core/code_module.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/error.hpp>
#include <keel/core/runtime.hpp>
#include <keel/core/spin_lock.hpp>
#include <keel/core/vector.hpp>
#include <keel/fwd.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/ref.hpp>
#include <keel/object/weak.hpp>

#include <atomic>
#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

class encoder;
class far_targets;
struct file_search;
struct root_source;

/// A link is saved as a struct whose only field has this name, and holds its address. No C++ member
/// can have that name, so tools know a link without the program's classes.
inline constexpr std::string_view link_field = "@link";

/// Finds objects in the files of one `asset_cache`. It outlives the cache for as long as a link
/// refers to it, and then finds nothing. Saves and destructors have no context, so they reach the
/// directories of all caches through the runtime's list.
class link_directory : public handler_service, public counted<link_directory> {
public:
    virtual ~link_directory() = default;

    /// The answer to one search.
    struct finding {
        object_ptr target = {};
        /// Whether it holds until the `version` changes.
        bool is_lasting = true;
    };

    /// If it finds nothing, it fills `cause`, unless that is null.
    virtual finding find(std::string_view key, std::string_view id, error* cause) = 0;

    /// The key in its normal spelling, after any renames.
    [[nodiscard]] virtual std::string present_key(std::string_view key) const = 0;

    [[nodiscard]] virtual bool is_loaded(std::string_view key) = 0;

    /// The object's address, if it is in a placed file that is not the save's own. Otherwise empty.
    virtual std::string address_of(const any_object& target, file_search& search) = 0;

    /// The name of the `far_slot` for one of the target's slots.
    [[nodiscard]] virtual std::string far_name(const any_object& target, std::string_view slot_name,
                                               std::string_view address) const = 0;

    /// The same for an object whose file was unloaded while a wire from outside led to that slot.
    /// With `only_moved`, it is empty for as long as the wire still leads to the object itself.
    virtual std::string former_name(const side_block& target, std::string_view slot_name,
                                    bool only_moved) = 0;

    /// Calls `drop_far_weak_handles`, whose code a program without a cache so does not contain.
    virtual void name_weak_handles(const catalog& types, const root_source& root,
                                   const encoder& out, far_targets& others) const = 0;

    /// An object whose side block `is_watched` is about to be destroyed.
    virtual void note_end(any_object& target) noexcept = 0;

    /// An object has got or lost this id. The runtime's lock is held.
    virtual void note_id(const id_record& id) noexcept = 0;

    /// Makes every link search again.
    void note_change() noexcept { version.fetch_add(1, std::memory_order_release); }

    /// The `asset_cache`. It is only compared.
    const void* cache = nullptr;
    /// Never zero.
    std::atomic<std::size_t> version{1};
    /// Counts the batches of ids that the process has made.
    std::atomic<std::size_t> id_batches{0};
    /// Whether the cache has had a link or a placed file.
    std::atomic<bool> is_used{false};
    std::atomic<bool> is_closed{false};
    /// Whoever may release the last count holds a copy meanwhile. See `asset_store_base`.
    module_pin home_pin;
};

using directory_ptr = counted_ptr<link_directory>;

/// What the copies of a link share: its address, its cache, and what the last search found. Any
/// thread may use it.
class link_state : public counted<link_state> {
public:
    /// `directory` may be null.
    KEEL_API link_state(std::string_view key, std::string_view id, link_directory* directory);
    KEEL_API ~link_state();

    [[nodiscard]] std::string_view address() const noexcept { return address_; }
    [[nodiscard]] std::string_view key() const noexcept { return address().substr(0, key_size_); }
    [[nodiscard]] std::string_view id() const noexcept { return address().substr(key_size_ + 1); }

    /// The object, or null. It searches only if the cache's files have changed.
    [[nodiscard]] KEEL_API object_ptr lock();

    /// Why `lock` gives null.
    [[nodiscard]] KEEL_COLD KEEL_API error why_empty();

    /// Null if it has no cache, or if that has been destroyed.
    [[nodiscard]] KEEL_API directory_ptr directory();

    /// Gives it a cache, unless it has one.
    KEEL_API void bind(link_directory& given) noexcept;

private:
    KEEL_NOINLINE inline object_ptr search();

    std::string address_;
    std::size_t key_size_;
    /// Guards the members below.
    spin_lock lock_;
    directory_ptr directory_;
    /// The directory's version when `target_` was found, or zero.
    std::size_t version_ = 0;
    weak_ptr target_;
};

using link_ptr = counted_ptr<link_state>;

/// The two parts of an address.
struct address_parts {
    std::string_view key;
    std::string_view id;

    [[nodiscard]] bool is_whole() const noexcept { return !key.empty() && !id.empty(); }
};

KEEL_API address_parts split_address(std::string_view address) noexcept;

/// A quick test: whether the process has any cache.
inline bool has_directories() noexcept {
    return runtime::local().peek(service_kind::link_directory) != nullptr;
}

/// The directories that are in use.
KEEL_API vector<directory_ptr> used_directories();

/// The directory of an `asset_cache`, which may be null.
KEEL_API directory_ptr directory_of(const void* cache) noexcept;

/// For an edit that has no context, such as an undo: the only directory in use, or else the only
/// one that has this file loaded. It is null if that leaves a choice.
KEEL_API directory_ptr likely_directory(std::string_view key);

/// `link_directory::former_name`, of whichever directory has one.
KEEL_API std::string former_slot_name(const side_block& target, std::string_view slot_name,
                                      bool only_moved);

/// Tells the directories that an object has got or lost this id. Null stands for a new batch of
/// ids.
KEEL_API void note_id_given(const id_record* id) noexcept;

/// Calls `note_end` of each directory.
KEEL_COLD KEEL_API void note_watched_end(any_object& target) noexcept;

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/object/link_state.ipp>
#endif
