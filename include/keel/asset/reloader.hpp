#pragma once

#include <keel/asset/entry.hpp>
#include <keel/asset/runner.hpp>
#include <keel/asset/task.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/tables.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Finds the assets that a changed file affects, and puts their new data in place. It keeps the old
/// data for as long as the program may still have a pointer to it.
class asset_reloader : public asset_runner {
public:
    using asset_runner::asset_runner;

    /// From `cache_options::reload`.
    bool reloads_in_place = false;

protected:
    /// Adds a task for the entry to a list.
    KEEL_API asset_task& add_task(task_list& list, asset_entry& entry);

    /// Adds a reload for each asset that a change to the file affects, in the order to run them.
    /// The key must be in its normal spelling.
    KEEL_API void list_reloads(std::string_view key, task_list& list);

    /// The first half of a task, which any thread may do: it runs the loader.
    KEEL_API void load_task(guard& held, asset_task& task) noexcept;

    /// The second half, for the owner thread: it runs the finish step, and publishes the data. It
    /// also loads whatever the first half of a request could not. After an exception, it may be
    /// called again.
    KEEL_API void apply_task(guard& held, asset_task& task);

    /// Frees replaced versions at the end of an update. One stays while a running loader may be
    /// reading it. A finished object also stays while it has a `ref`, because that `ref` could
    /// otherwise destroy it on another thread.
    KEEL_API void free_replaced(guard& held);

    /// Discards each replaced version, unless it `stays`.
    KEEL_API void discard_replaced(cleaner& here,
                                   function_ref<bool(const asset_version&)> stays) noexcept;

private:
    /// The second half of a reload that has read only its file. False if that file's root is
    /// another object, so that the asset needs new data after all.
    KEEL_API bool apply_file(guard& held, asset_task& task);

    /// Changes the entry's data to what the task's file has, while no loader can read that data.
    KEEL_API void change_data(guard& held, asset_task& task, bool& has_other_root);

    KEEL_API void replace(asset_entry& entry, version_ptr version) noexcept;

    /// The set of the hashes of all assets that running loaders can reach through their handles.
    [[nodiscard]] KEEL_API number_table reachable_by_loaders() const;

    /// A list of replaced versions, which holds one count of each.
    asset_version* replaced_ = nullptr;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/asset/reloader.ipp>
#endif
