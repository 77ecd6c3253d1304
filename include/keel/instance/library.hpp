#pragma once

#include <keel/archive/bytes.hpp>
#include <keel/archive/options.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/history.hpp>
#include <keel/core/box.hpp>
#include <keel/core/code_module.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/instance/prefab_base.hpp>
#include <keel/instance/registry.hpp>
#include <keel/pack/mounts.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI {

class asset_cache;

namespace detail {

/// In the context of a load, it is told the key of each prefab that cannot be read.
struct failed_prefab_listener {
    function_ref<void(std::string_view key)> note;
};

/// The prefabs of one `asset_cache`. Any thread may get one. The cache's owner reloads them.
class prefab_library {
public:
    /// What it works from. All of that outlives it.
    struct environment {
        asset_cache& cache;
        const catalog& types;
        /// Its context has the cache in it.
        const load_options& loading;
        text_form text;
        mounts& sources;
    };

    /// Whether the changes of a reload are the user's own, and so may be undone.
    enum class reload_cause { file, edit };

    KEEL_API prefab_library(instance_registry& registry, const environment& given);
    prefab_library(const prefab_library&) = delete;
    prefab_library& operator=(const prefab_library&) = delete;
    KEEL_API ~prefab_library();

    /// That of the cache in a context, or null.
    KEEL_API static prefab_library* of(const load_context& context);

    /// The one that an instance has its prefab from, or null.
    KEEL_API static prefab_library* of(const instance_state& state);

    /// Reads the prefab, unless it has it. Its objects are made once, with the `context`, to bring
    /// them to the program's classes. They get no hooks.
    KEEL_API result<base_ptr> get(std::string_view key, const load_context& context);

    /// Reads again each prefab that is made from this file, and appends the keys of those that have
    /// changed. Their instances do not follow yet. One that fails stays as it was.
    KEEL_API result<void> read_again(std::string_view key, reload_cause cause,
                                     const load_context& context, vector<std::string>& changed);

    /// The living instances of these prefabs that were made from earlier versions.
    KEEL_API vector<object_ptr> find_stale(const vector<std::string>& keys);

    /// Whether the instance was made from a version that a changed file has replaced.
    [[nodiscard]] KEEL_API bool is_reloaded(const instance_state& state);

    /// Drops the prefabs that have no instance.
    KEEL_API void evict_unused();

    /// About how many bytes of memory the prefabs that it holds take.
    [[nodiscard]] KEEL_API std::uint64_t memory() const noexcept;

    /// Keys wait here for the owner thread.
    KEEL_API void request_reload(std::string_view key);
    KEEL_API vector<std::string> take_requests();

    /// The base with these bytes, or null. The caller holds the registry's lock.
    [[nodiscard]] KEEL_API base_ptr find_known(std::string_view bytes) const noexcept;

    /// The options for making a prefab's objects, with the cache in their context.
    [[nodiscard]] KEEL_API load_options options_with(const load_context& given) const;

    const environment from;
    prefab_library* next = nullptr;

private:
    struct entry {
        std::string key;
        /// The key of the file itself, if `key` is a link to that.
        std::string file = {};
        /// Null once it has been evicted.
        base_ptr base = {};
        catalog_version version = {};
        /// The keys of the prefabs that it contains. They stay after an eviction.
        vector<std::string> uses = {};
        bool is_stale = false;
    };

    /// A base that has been given out.
    struct version {
        /// Empty once its last instance has gone.
        weak_array bytes;
        std::uint64_t hash;
        std::size_t entry;
        bool is_reloaded = false;
    };

    /// A prefab that is being read. It is in the context of that load.
    struct reading;

    inline result<base_ptr> read(const std::string& key, const load_context& context,
                                 std::string& file);

    // The caller of these holds the lock.
    inline base_ptr keep(const std::string& key, std::string file, base_ptr base);
    [[nodiscard]] inline const version* version_of(const array_block* bytes,
                                                   std::uint64_t hash) const noexcept;

    instance_registry& registry_;
    /// Keeps the registry's module loaded.
    module_pin registry_pin_;
    vector<box<entry>> entries_;
    name_table by_key_;
    vector<version> versions_;
    /// For the bytes and for the hash of each version, its index plus one.
    address_map by_bytes_;
    number_table by_hash_;
    vector<std::string> requests_;
    std::uint64_t memory_ = 0;
};

} // namespace detail

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/instance/library.ipp>
#endif
