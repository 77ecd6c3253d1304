#pragma once

#include <keel/archive/bytes.hpp>
#include <keel/archive/options.hpp>
#include <keel/asset/entry.hpp>
#include <keel/asset/environment.hpp>
#include <keel/asset/handle.hpp>
#include <keel/asset/loader.hpp>
#include <keel/asset/store.hpp>
#include <keel/asset/threads.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/core/box.hpp>
#include <keel/core/code_module.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/error.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/module_links.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Makes a store's entries, and runs one loader or one finish step at a time. Whatever goes wrong
/// in those becomes a failure of the asset and never an exception, because other threads may be
/// waiting for it.
class asset_builder : public asset_store {
public:
    /// `home` is the module that constructed the cache.
    KEEL_API asset_builder(const catalog& types, asset_cache& cache, load_options loading,
                           text_form text, code_module& home);

    asset_environment environment;

    /// A plugin's loader is removed again when the plugin is unloaded.
    KEEL_API virtual void add_loader(const counted_ptr<asset_loader>& loader);

protected:
    using stage = asset_entry::stage;

    /// Locks the mutex, finds or makes the entry of a key, and calls `action`. The handle that it
    /// returns has an inner link if a loader is running on this thread.
    KEEL_API asset_handle with_entry(std::string_view key, const asset_type& type,
                                     function_ref<void(guard&, asset_entry&)> action);

    /// The entry that a key has as this type, or null. The key is not normalised: an entry's key is
    /// either normal or invalid, so text that equals one needs no other spelling.
    [[nodiscard]] KEEL_API asset_entry* find_entry(std::string_view key, std::size_t hash,
                                                   const asset_type& type) const noexcept;

    /// The entries of every type for this key, and for the keys that stand for the same file.
    [[nodiscard]] KEEL_API vector<asset_entry*> entries_like(std::string_view key) const;

    void count_hit(asset_entry& entry) noexcept {
        ++statistics_.hits;
        policy_.touch(entry);
    }

    /// Runs the entry's loader and sets `made`, or else returns the failure. If `file` is not null,
    /// it only reads the entry's file into that, and the version has no data.
    KEEL_API std::optional<error> build(guard& held, const asset_entry& entry, version_ptr& made,
                                        byte_buffer* file = nullptr) noexcept;

    /// Runs a step as the loader of `version`, so that the handles which it gets belong to that.
    KEEL_API std::optional<error> run_loader(guard& held, const asset_entry& entry,
                                             asset_version& version,
                                             function_ref<result<void>()> step) noexcept;

    /// Runs the finish step, if there is one, and returns any failure. Only for the owner thread.
    KEEL_API std::optional<error> finish(guard& held, const asset_entry& entry,
                                         asset_version& version) noexcept;

    /// Makes the entry ready, so that handles show its current version.
    KEEL_API void publish(asset_entry& entry) noexcept;

    KEEL_API void fail(asset_entry& entry, error cause) noexcept;

    /// The text is so short that a std::string needs no memory for it.
    static error out_of_memory() noexcept { return {errc::limit_exceeded, "no memory"}; }

    /// The failure of an asset that was not loaded because the cache was destroyed.
    KEEL_COLD KEEL_API static error cancelled(const asset_entry& entry) noexcept;

    /// A loader that the user has added. It does not pin its plugin: only entries do.
    struct added_loader {
        asset_builder* builder;
        counted_ptr<asset_loader> loader;
        module_links unloading = {};

        ~added_loader() {
            const module_pin running = unloading.cancel_callback();
            loader = {};
        }
    };

    /// In the order that they were added.
    vector<box<added_loader>> loaders_;
    asset_threads threads_;
    /// The entry that `is_changing`, or null.
    const asset_entry* changing_ = nullptr;

private:
    /// The loader that was added last for the type, or null.
    [[nodiscard]] KEEL_API asset_loader* loader_for(const type_identity& type) const noexcept;

    /// The unload callback of an `added_loader`.
    KEEL_COLD KEEL_API static void remove_loader(void* added) noexcept;

    /// Whether entries and versions must pin a module. They never pin the cache's own, or a plugin
    /// with a static cache could not be unloaded.
    [[nodiscard]] bool needs_pin(const code_module& code) const noexcept { return &code != home_; }

    /// Runs a loader, and pins the plugins that its data needs. The mutex must not be held.
    KEEL_API result<void> call_loader(const asset_loader& loader, asset_job& job,
                                      asset_version& version) const;

    /// Counts a hit or a miss. The entry of an invalid key has failed from the start.
    KEEL_API asset_entry& find_or_add(std::string_view key, const asset_type& type);

    KEEL_API asset_entry& add_entry(std::string key, const asset_type& type);

    /// Records as inputs the assets that a loader got and kept no handle to. An asset that keeps
    /// its handle needs no reload, because the handle shows reloaded data by itself.
    KEEL_API void note_inputs(const asset_entry& entry, const load_frame& frame);

    /// Runs the user's code with the mutex released, and returns any failure.
    KEEL_API std::optional<error> run(guard& held, const asset_entry& entry, load_frame& frame,
                                      function_ref<result<void>()> step) noexcept;

    code_module* home_;
    /// Loads the keel files of all object classes.
    counted_ptr<asset_loader> object_loader_;
    std::uint64_t loads_begun_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/asset/builder.ipp>
#endif
