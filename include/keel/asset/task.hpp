#pragma once

#include <keel/asset/entry.hpp>
#include <keel/asset/handle.hpp>
#include <keel/asset/intrusive_queue.hpp>
#include <keel/asset/store.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/inline_optional.hpp>

#include <cstddef>
#include <optional>

namespace keel::inline KEEL_ABI::detail {

/// A request for one asset, or a reload of it. It holds a handle, so it must not be destroyed while
/// the store's mutex is held.
struct asset_task {
    [[nodiscard]] asset_entry& entry() const noexcept { return target_of(handle); }

    asset_handle handle;
    bool is_reload = false;
    /// This reload uses the results of the reloads before it, so it must wait for them.
    bool must_wait = false;
    std::optional<error> failure;
    /// What a reload has loaded, until that replaces the entry's version.
    version_ptr version;
    /// For a reload in place: the file that it has read. Its `version` then has no data.
    inline_optional<byte_buffer> file;
    /// The reload has replaced the entry's version, or changed it.
    bool has_new_data = false;
    /// While the executor has the task: setting this makes its function do nothing.
    bool* has_run = nullptr;
    intrusive_queue<asset_task>::place place{this};
};

/// A queue that owns its tasks. Moving a task from one list to another needs no memory, so no task
/// is ever lost.
class task_list {
public:
    task_list() = default;
    task_list(const task_list&) = delete;
    task_list& operator=(const task_list&) = delete;

    ~task_list() { clear(); }

    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    /// Null if the list is empty.
    [[nodiscard]] asset_task* front() const noexcept { return tasks_.front(); }

    asset_task& push_back(box<asset_task> task) noexcept {
        ++size_;
        tasks_.push_back(task->place);
        return *task.release();
    }

    void push_front(box<asset_task> task) noexcept {
        ++size_;
        tasks_.push_front(task.release()->place);
    }

    /// The task must be in this list.
    [[nodiscard]] box<asset_task> remove(asset_task& task) noexcept {
        --size_;
        task.place.leave();
        return box<asset_task>{&task};
    }

    void clear() noexcept {
        while (!empty()) {
            remove(*front()).reset();
        }
    }

private:
    intrusive_queue<asset_task> tasks_;
    std::size_t size_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail
