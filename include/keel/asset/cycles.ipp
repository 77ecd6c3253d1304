#pragma once

#include <keel/asset/cycles.hpp>

#include <keel/core/exchange.hpp>

#include <atomic>

namespace keel::inline KEEL_ABI::detail {

/// Walks depth first from `top` into each entry that `enter` accepts, and calls `leave` after an
/// entry's dependencies. It uses no recursion and no memory.
template <class Enter, class Leave>
void walk_dependencies(asset_entry& top, Enter enter, Leave leave) noexcept {
    asset_entry* deepest = nullptr;
    const auto visit = [&](asset_entry& entry) {
        if (enter(entry)) {
            entry.search.parent = detail::exchange(deepest, &entry);
            entry.search.next_dependency = first_dependency(entry);
        }
    };
    for (visit(top); deepest != nullptr;) {
        if (list_hook*& next = deepest->search.next_dependency; next == nullptr) {
            leave(*detail::exchange(deepest, deepest->search.parent));
        } else {
            visit(target_of(*detail::exchange(next, next->next_hook())));
        }
    }
}

void garbage_finder::suspect(asset_entry& entry) noexcept {
    if (!entry.outer.is_hooked()) {
        entry.outer.hook_into(suspects_);
    }
}

asset_entry* garbage_finder::find(search_effort effort, bool is_closed,
                                  entry_queue& borrowed) noexcept {
    if (!can_afford(effort)) {
        return nullptr;
    }
    steps_ = 0;
    asset_entry* visited = count_holders(is_closed, borrowed);
    // An entry with a holder outside is in use, and so are its dependencies. Unmark them.
    for (asset_entry* each = visited; each != nullptr; each = each->search.next_found) {
        if (each->search.outside_holders != 0) {
            const auto unmark = [this](asset_entry& used) {
                return detail::exchange(used.search.number, 0) == search_;
            };
            walk_dependencies(*each, unmark, [](const asset_entry&) {});
        }
    }
    spent_ += steps_ > short_search ? steps_ : 0;
    asset_entry* garbage = nullptr;
    asset_entry* borrowed_garbage = nullptr;
    while (visited != nullptr) {
        asset_entry& each = *detail::exchange(visited, visited->search.next_found);
        if (each.search.number == search_ && each.search.leads_to_cycle) {
            const bool is_borrowed = is_closed && each.current.get()->is_borrowed();
            each.search.next_found =
                detail::exchange(is_borrowed ? borrowed_garbage : garbage, &each);
        }
    }
    // A closed cache cannot load anything again, so the dependencies of a borrowed object must
    // stay. So evict only the borrowed entries: their `ref`s keep the objects and what they hold.
    return borrowed_garbage != nullptr ? borrowed_garbage : garbage;
}

bool garbage_finder::can_afford(search_effort effort) noexcept {
    if (effort == search_effort::update) {
        credit_ += short_search / 8;
        return spent_ <= 2 * credit_;
    }
    return effort == search_effort::thorough || spent_ <= credit_;
}

asset_entry* garbage_finder::count_holders(bool is_closed, entry_queue& borrowed) noexcept {
    asset_entry* visited = nullptr;
    const auto enter = [&](asset_entry& entry) {
        if (entry.search.number == search_ || first_dependency(entry) == nullptr ||
            entry.current_stage != asset_entry::stage::done ||
            entry.outer.handles.load(std::memory_order_relaxed) != 0) {
            return false;
        }
        if (!is_closed && entry.current.get()->is_borrowed()) {
            borrowed.push_back(entry.borrowed_place);
            return false;
        }
        entry.search.number = search_;
        entry.search.outside_holders = entry.holders;
        entry.search.leads_to_cycle = true; // reaching it again before `leave` means a cycle
        return true;
    };
    const auto leave = [&](asset_entry& entry) {
        bool leads_to_cycle = false;
        for (list_hook* each = first_dependency(entry); each != nullptr; each = each->next_hook()) {
            ++steps_;
            if (asset_entry& dependency = target_of(*each); dependency.search.number == search_) {
                --dependency.search.outside_holders;
                leads_to_cycle = leads_to_cycle || dependency.search.leads_to_cycle;
            }
        }
        entry.search.leads_to_cycle = leads_to_cycle;
        entry.search.next_found = detail::exchange(visited, &entry);
    };
    for (++search_; suspects_ != nullptr;) {
        asset_entry& next = target_of(*suspects_);
        clear(next);
        walk_dependencies(next, enter, leave);
    }
    return visited;
}

} // namespace keel::inline KEEL_ABI::detail
