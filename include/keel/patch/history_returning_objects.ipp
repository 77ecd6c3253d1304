#pragma once

#include <keel/patch/history_returning_objects.hpp>

#include <keel/core/slice.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/patch/image_writer.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

address_map changed_while_away(const tracked_graph& graph, const history_baseline& baseline,
                               const patch_data& patch, const vector<object_change>& changes,
                               const address_map& unsure) {
    address_map returning;
    vector<const patch_object*> listed;
    vector<object_ptr> held;
    vector<any_object*> objects;
    for (const object_change& each : changes) {
        if (!each.fields.is_insertion()) {
            continue;
        }
        const patch_object& named = patch.objects[each.number - 1];
        if (any_object* const living = held.push_back(lock_owner(*named.id.get())).get()) {
            returning[named.id.get()] = 1;
            listed.push_back(&named);
            objects.push_back(living);
        }
    }
    address_map changed;
    if (objects.empty()) {
        return changed;
    }
    const auto is_known = [&](const any_object& each) {
        const id_record* const id = find_id(each);
        return id != nullptr && (baseline.has(id) || returning.find(id) != 0);
    };
    const result<image_ptr> now =
        take_partial_image(graph.types, nullptr, slice_of(objects), is_known, graph.most);
    value_walker walker;
    for (std::size_t index = 0; index < listed.size(); ++index) {
        // If they can no longer be saved, any of them may be the one that has changed.
        if (!now || unsure.find(listed[index]->id.get()) != 0 ||
            short_hash_of({*now, static_cast<object_id>(index + 1)}, walker) !=
                listed[index]->hash) {
            changed[listed[index]->id.get()] = 1;
        }
    }
    return changed;
}

} // namespace keel::inline KEEL_ABI::detail
