#pragma once

#include <keel/patch/cycle_releaser.hpp>

#include <keel/archive/owned_objects.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/core/exchange.hpp>
#include <keel/format/attachments.hpp>
#include <keel/format/persistent_id.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// An object that has left a graph, and still lives.
struct leftover_object {
    object_ptr target;
    /// The indices of the leftovers that it owns.
    vector<std::size_t> owned = {};
    /// How many of its handles are this one, or are sure to belong to leftovers alone.
    std::size_t known_owners = 1;
    bool is_held = false;
};

/// Fills in `owned` and `known_owners`.
inline void link_leftovers(const catalog& types, vector<leftover_object>& all) {
    address_map numbers;
    for (std::size_t index = 0; index < all.size(); ++index) {
        numbers[all[index].target.get()] = static_cast<std::uint32_t>(index + 1);
    }
    owned_finder finder{types, owned_finder::for_counting{}};
    for (leftover_object& each : all) {
        // Anyone may have a copy of a shared array. In a second search, its handles are repeats.
        finder.find(*each.target.get());
        for (const owning_edge& edge : finder.find(*each.target.get())) {
            if (const std::uint32_t number = numbers.find(edge.target.get());
                number != 0 && !edge.is_weak) {
                each.owned.push_back(number - 1);
                all[number - 1].known_owners +=
                    edge.is_computed || edge.is_repeat || edge.is_transient ? 0 : 1;
            }
        }
    }
}

void release_cycles(const catalog& types, const vector<id_handle>& ids) {
    vector<leftover_object> all;
    for (const id_handle& each : ids) {
        if (object_ptr target = lock_owner(*each.get()); target.get() != nullptr) {
            all.push_back({std::move(target)});
        }
    }
    if (all.empty()) [[likely]] {
        return;
    }
    link_leftovers(types, all);
    vector<std::size_t> waiting;
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (keel_state(*all[index].target.get()).count.owners() != all[index].known_owners) {
            waiting.push_back(index);
        }
    }
    while (!waiting.empty()) {
        leftover_object& next = all[waiting.back()];
        waiting.pop_back();
        if (!detail::exchange(next.is_held, true)) {
            waiting.append(next.owned.begin(), next.owned.end());
        }
    }
    // All are emptied before any is freed, so that no destructor runs inside another.
    for (const leftover_object& each : all) {
        any_object& target = *each.target.get();
        if (const class_info* const info = each.is_held ? nullptr : types.find(type_of(target))) {
            discard_kept_of(target);
            if (const auto unlink = keel_codec(*info).unlink) {
                unlink(target);
            }
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
