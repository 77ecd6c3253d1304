#pragma once

#include <keel/asset/far_weak_finder.hpp>

#include <keel/archive/owned_objects.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/core/text.hpp>
#include <keel/format/persistent_id.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

void drop_far_weak_handles(const catalog& types, const root_source& root, const encoder& out,
                           far_targets& others) {
    vector<side_block*> handles = out.outside_weak_handles();
    erase_if(handles, [&others](side_block* each) { return others.address_of(*each).empty(); });
    if (handles.empty()) {
        return;
    }
    // For each target, how many of the handles to it have not been named yet.
    address_map unnamed;
    for (const side_block* const each : handles) {
        ++unnamed[each];
    }
    const auto name_all = [&](std::string_view owner, const vector<owning_edge>& edges) {
        for (const owning_edge& each : edges) {
            side_block* const target = existing_side_block(*each.target.get());
            if (each.is_weak && unnamed.find(target) != 0) {
                --unnamed[target];
                others.drop(concatenate({owner, each.path}), *target);
            }
        }
    };
    owned_finder finder{types, owned_finder::for_weak_handles{}};
    name_all("root", finder.find(part{root.type, root.address}));
    for (const any_object* const each : out.objects()) {
        name_all(object_text(type_of(*each).name(), find_id(*each)), finder.find(*each));
    }
    for (side_block* const each : handles) {
        if (unnamed.find(each) != 0) {
            --unnamed[each];
            others.drop("a wire's constant or a kept field", *each);
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
