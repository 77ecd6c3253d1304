#pragma once

#include <keel/flow/timeline.hpp>

#include <keel/core/error.hpp>
#include <keel/flow/errors.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

timeline::entry& timeline::add(flow_event event, list_hook*& list) {
    const sort_key key{event.due, next_serial_++};
    // A new entry is often the last to be due.
    entry& added = pending_.emplace_hint(pending_.end(), key, key)->second;
    added.event = std::move(event);
    added.hook_into(list);
    return added;
}

timeline::entry* timeline::add_after(ticks wait, flow_event event, list_hook*& list,
                                     std::string_view path) {
    wait = wait < shortest_wait ? 0 : wait;
    if (wait == 0 && is_busy() && ++zero_waits_ > most_zero_waits_) {
        if (zero_waits_ == most_zero_waits_ + 1) {
            report_for_node(path,
                            make_error(errc::wire_loop,
                                       {"a loop that takes no time was stopped after ",
                                        most_zero_waits_, " events; put a longer delay in it"}));
        }
        return nullptr;
    }
    event.due = now_ + wait < end_of_time ? now_ + wait : end_of_time;
    return &add(std::move(event), list);
}

void timeline::remove_all(list_hook* const& list) noexcept {
    while (list != nullptr) {
        auto& first = static_cast<entry&>(*list);
        // The value's destructor may use the graph, so it runs after the map has been changed.
        const flow::saved_value destroyed_last = std::move(first.event.data);
        pending_.erase(pending_.find(first.key));
    }
}

void timeline::restart_at(ticks time) noexcept {
    list_hook* cancelled = nullptr;
    for (auto& each : pending_) {
        if (each.second.task == nullptr) {
            each.second.unhook();
            each.second.hook_into(cancelled);
        }
    }
    remove_all(cancelled);
    now_ = time;
}

timeline::action timeline::take_first() {
    const auto first = pending_.begin();
    action taken = static_cast<action&&>(first->second);
    pending_.erase(first);
    advance_to(taken.event.due);
    return taken;
}

} // namespace keel::inline KEEL_ABI::detail
