#pragma once

#include <keel/asset/entry.hpp>
#include <keel/asset/executor.hpp>
#include <keel/asset/handle.hpp>
#include <keel/asset/loader.hpp>
#include <keel/asset/reloader.hpp>
#include <keel/asset/status.hpp>
#include <keel/asset/task.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The complete store of an `asset_cache`. This last class adds what happens later: tasks for the
/// executor, the steps of `update`, pins, and closing. Its public functions lock the mutex.
///
/// The functions that may load are virtual so that they run the code of the module that constructed
/// the cache. If a plugin ran its own copy, the cache would be left with pointers into the plugin.
///
/// A task goes from `queued_` to `running_` to `ended_`, where `update` takes it.
class asset_requests : public asset_reloader {
public:
    using asset_reloader::asset_reloader;

    executor run_later;

    KEEL_API virtual asset_handle request(std::string_view key, const asset_type& type);

    KEEL_API virtual void request_reload(std::string_view key);

    /// Fills `tasks` with the reloads that a changed file calls for. Pass each to `reload_now`.
    KEEL_API virtual void plan_reload(std::string_view key, task_list& tasks);

    KEEL_API virtual void reload_now(asset_task& task);

    /// How many tasks an update that starts now may end.
    [[nodiscard]] KEEL_API std::size_t backlog() const;

    /// One step of an update: applies and returns the next task that has been loaded, if there is
    /// one. Without an executor, this is also where tasks are loaded.
    KEEL_API virtual box<asset_task> end_next();

    /// The last step of an update.
    KEEL_API virtual void end_update();

    /// Blocks until an update would have work to do. Returns false if no request is left.
    KEEL_API bool wait_for_one();

    [[nodiscard]] KEEL_API asset_progress progress() const;

    KEEL_API void pin(const asset_handle& handle);

    KEEL_API void unpin(std::string_view key);

    [[nodiscard]] KEEL_API bool contains(std::string_view key) const;

    [[nodiscard]] KEEL_API bool is_closed() const;

    [[nodiscard]] KEEL_API bool is_owner_thread() const;

    /// The data of an asset that links may lead into, as it was at one moment.
    struct loaded_graph {
        version_ptr version = {};
        std::uint64_t serial = 0;
        /// A reload is changing it in place.
        bool is_changing = false;
    };

    /// It has no version unless such an asset is ready. This does not count as a use.
    [[nodiscard]] KEEL_API loaded_graph graph_of(std::string_view key) const;

    /// The work of the cache's destructor. It waits for the loaders that are running, and cancels
    /// all other loads.
    KEEL_API void close() noexcept;

private:
    class ticket;

    /// Destroys the tasks, the pins, and the user's loaders, sources and options. Any of them may
    /// hold a handle, which would keep this store alive for ever.
    KEEL_API void release_user_data(guard& held) noexcept;

    /// The present key of a file that has changed. The mutex must not be held.
    KEEL_API std::string changed_key(std::string_view key);

    /// Makes this thread the owner thread. It must not be inside a loader or a finish step.
    KEEL_API void become_owner();

    /// Adds a task to `progress_`.
    KEEL_API void count_request() noexcept;

    /// Makes a reload a background task. It starts now, unless it must wait.
    KEEL_API void begin_reload(guard& held, box<asset_task> task);

    /// Starts the first waiting reload, if no other reload is under way.
    KEEL_API void begin_waiting_reload(guard& held);

    KEEL_API void start_reload(guard& held, box<asset_task> task);

    /// Passes a task in `queued_` to the executor, if there is one.
    KEEL_API void submit(guard& held, asset_task& task);

    /// Loads a task in `running_`, and moves it to `ended_`.
    KEEL_API void run_task(guard& held, asset_task& task) noexcept;

    /// Reloads that use the results of other reloads. They start one at a time.
    task_list waiting_reloads_;
    /// Tasks that `update` is to load.
    task_list queued_;
    /// Tasks that are being loaded, or that the executor has.
    task_list running_;
    task_list ended_;
    /// How many threads are in `run_task`.
    std::size_t workers_ = 0;
    /// How many background reloads have started and not yet been applied.
    std::size_t reloads_begun_ = 0;
    asset_progress progress_;
    entry_queue pinned_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/asset/requests.ipp>
#endif
