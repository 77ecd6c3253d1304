#pragma once

#include <keel/core/config.hpp>
#include <keel/flow/game_time.hpp>
#include <keel/flow/host.hpp>
#include <keel/flow/run_services.hpp>
#include <keel/flow/saved_run.hpp>
#include <keel/signal/list_hook.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

class running_task;

/// The clock of a graph and of all its subgraphs, with everything that waits for a time. A frame
/// looks only at the first entry, so nodes that are idle or waiting cost nothing. The graph's
/// runner owns it.
class timeline {
public:
    /// Sorts entries by their time, and those of one time by the order in which they were added.
    struct sort_key {
        ticks due = 0;
        std::uint64_t serial = 0;

        bool operator<(const sort_key& other) const noexcept {
            return due != other.due ? due < other.due : serial < other.serial;
        }
    };

    /// What to do when an entry is due: resume `task` if there is one, or else deliver `event`.
    struct action {
        flow_event event;
        running_task* task = nullptr;
    };

    /// An entry is also in a list that belongs to its node or its coroutine, which can so cancel it
    /// with `remove_all`.
    struct entry : list_hook, action {
        explicit entry(sort_key place) noexcept : key(place) {}
        ~entry() { unhook(); }

        sort_key key;
    };

    /// Marks the graph as busy while nodes are calling each other. That state is on the stack, so
    /// the graph can be neither saved nor updated meanwhile.
    class busy_scope {
    public:
        explicit busy_scope(timeline& schedule) noexcept : schedule_(schedule) {
            if (schedule_.busy_scopes_++ == 0) {
                schedule_.zero_waits_ = 0;
            }
        }
        busy_scope(const busy_scope&) = delete;
        busy_scope& operator=(const busy_scope&) = delete;
        ~busy_scope() { --schedule_.busy_scopes_; }

    private:
        timeline& schedule_;
    };

    timeline(any_object& outermost, const flow::host& first_host, ticks start)
        : graph(outermost), services(outermost, first_host), now_(start) {}
    timeline(const timeline&) = delete;
    timeline& operator=(const timeline&) = delete;

    /// The outermost graph.
    any_object& graph;
    run_services services;

    [[nodiscard]] const flow::host& host() const noexcept { return services.host(); }
    [[nodiscard]] ticks now() const noexcept { return now_; }
    [[nodiscard]] bool is_busy() const noexcept { return busy_scopes_ != 0; }
    [[nodiscard]] const std::map<sort_key, entry>& pending() const noexcept { return pending_; }

    /// Adds an entry at the time `event.due`, and puts it in `list`.
    KEEL_API entry& add(flow_event event, list_hook*& list);

    /// Adds an entry that is due after `wait`, and puts it in `list`. If too many have been added
    /// with no time passing, it reports a loop under `path` and returns null.
    KEEL_API entry* add_after(ticks wait, flow_event event, list_hook*& list,
                              std::string_view path);

    /// Cancels the entries in `list`.
    KEEL_API void remove_all(list_hook* const& list) noexcept;

    /// Cancels every entry that is not a coroutine's, and sets the clock, perhaps back.
    KEEL_API void restart_at(ticks time) noexcept;

    /// Raises the limit of `add_after`, for a node that joins. A large graph can have many events
    /// at one time without a loop.
    void allow_for_node() noexcept { most_zero_waits_ += 16; }

    /// Whether an entry is due at or before `end`.
    [[nodiscard]] bool has_due(ticks end) const noexcept {
        return !pending_.empty() && pending_.begin()->first.due <= end;
    }

    /// Removes the first entry, and moves the clock to its time.
    KEEL_API action take_first();

    void advance_to(ticks time) noexcept {
        if (time > now_) {
            now_ = time;
            zero_waits_ = 0;
        }
    }

private:
    ticks now_;
    std::map<sort_key, entry> pending_;
    std::uint64_t next_serial_ = 0;
    /// How many entries have been added for the current time, while the graph was busy.
    std::uint64_t zero_waits_ = 0;
    std::uint64_t most_zero_waits_ = 100'000;
    std::size_t busy_scopes_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/flow/timeline.ipp>
#endif
