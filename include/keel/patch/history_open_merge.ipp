#pragma once

#include <keel/patch/history_open_merge.hpp>

#include <keel/patch/change.hpp>
#include <keel/patch/differ.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

vector<record_change> join_merged(const history_baseline& baseline,
                                  const vector<record_change>& merged, const graph_update& update) {
    vector<record_change> joined;
    address_map numbers;
    for (const record_change& each : merged) {
        joined.push_back({each.key, {each.sides[old_side], baseline.find(each.key).record}});
        numbers[each.key] = static_cast<std::uint32_t>(joined.size());
    }
    for (const record_change& each : update.changes) {
        if (const std::uint32_t number = numbers.find(each.key); number != 0) {
            joined[number - 1].sides[new_side] = each.sides[new_side];
        } else {
            joined.push_back(each);
        }
    }
    erase_if(joined, [](const record_change& each) {
        return !each.sides[old_side] && !each.sides[new_side];
    });
    return joined;
}

bool can_extend_merged(const history_baseline& baseline, const vector<record_change>& merged,
                       const graph_update& update) {
    constexpr std::size_t long_merge = 16;
    if (merged.size() < long_merge + update.changes.size()) {
        return false;
    }
    address_map updated;
    for (const record_change& each : update.changes) {
        if (!each.sides[old_side] || !each.sides[new_side]) {
            return false;
        }
        updated[each.key] = 1;
    }
    differ check;
    for (const record_change& each : merged) {
        const image_record& last = baseline.find(each.key).record;
        if (updated.find(each.key) == 0 && each.sides[old_side] && last &&
            compare_records(check, each.sides[old_side], last)) {
            return true;
        }
    }
    return false;
}

void extend_merged(vector<record_change>& merged, address_map& keys, const graph_update& update) {
    if (keys.empty()) {
        address_map all;
        for (const record_change& each : merged) {
            all[each.key] = 1;
        }
        keys = std::move(all);
    }
    merged.reserve(merged.size() + update.changes.size());
    for (const record_change& each : update.changes) {
        if (keys[each.key]++ == 0) {
            merged.push_back({each.key, {each.sides[old_side], {}}});
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
