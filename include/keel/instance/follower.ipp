#pragma once

#include <keel/instance/follower.hpp>

#include <keel/format/persistent_id.hpp>
#include <keel/instance/hook_writes.hpp>
#include <keel/instance/living_instances.hpp>
#include <keel/patch/outside_change.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

result<base_ptr> optional_bases::operator()(std::string_view key) const {
    return library != nullptr ? library->get(key, context).value_or(base_ptr{}) : base_ptr{};
}

/// One attempt, which changes all the instances or none.
inline result<void> follow_together(prefab_library& library, const vector<object_ptr>& roots,
                                    prefab_library::reload_cause cause) {
    const load_options options = library.options_with({});
    living_instances living{library.from.types, options};
    if (result<void> opened = living.open_with_members(roots); !opened) {
        return opened;
    }
    const prefab_base* last[2]{};
    for (instance_stub& each : living.graph.stubs) {
        if (each.base != last[0]) {
            result<base_ptr> base = library.get(each.base->key, options.context);
            if (!base) {
                return base.error();
            }
            last[0] = each.base;
            last[1] = &living.graph.keep(std::move(*base));
        }
        drop_outdated_writes(each, *last[1]);
        each.base = last[1];
        const graph_node& root = living.graph[each.root];
        if (const std::string_view wanted = each.base->graph[prefab_base::root].class_name();
            wanted != root.class_name()) {
            return make_error(errc::wrong_type,
                              {"the root of the prefab \"", each.base->key, "\" is now a ", wanted,
                               ", so the ", root.class_name(), " \"", root.id,
                               "\" cannot follow it in place; save and load its level"});
        }
    }
    const optional_bases others{&library, options.context};
    const auto write = [&] { return living.write(others); };
    if (cause == prefab_library::reload_cause::edit) {
        return write();
    }
    vector<object_ptr> members;
    for (object_id node = 1; node <= living.graph.living.get()->ids.size(); ++node) {
        members.push_back(living.object_at(node));
    }
    erase_if(members, [](const object_ptr& each) { return each.get() == nullptr; });
    return change_without_step(members, [&] {
        members.clear(); // those that leave the graph must be freed with the change
        return write();
    });
}

/// Instances in separate graphs may have one id, as when a level was loaded twice. One image of
/// both would rename them, so no group has an id twice.
inline vector<vector<object_ptr>> group_by_ids(const vector<object_ptr>& roots) {
    vector<vector<object_ptr>> groups;
    address_map seen;
    number_table counts;
    for (const object_ptr& each : roots) {
        if (seen[each.get()]++ == 0) {
            const id_record* const id = find_id(*each.get());
            const auto index = static_cast<std::size_t>(id != nullptr ? counts[hash_of(*id)]++ : 0);
            (index < groups.size() ? groups[index] : groups.emplace_back()).push_back(each);
        }
    }
    return groups;
}

result<void> follow_prefabs(prefab_library& library, const vector<object_ptr>& roots,
                            prefab_library::reload_cause cause) {
    result<void> status;
    for (const vector<object_ptr>& group : group_by_ids(roots)) {
        if (group.size() > 1 && follow_together(library, group, cause)) {
            continue;
        }
        for (const object_ptr& each : group) {
            const result<void> own = follow_together(library, {each}, cause);
            status = status ? own : status;
        }
    }
    return status;
}

result<void> reload_prefabs(prefab_library& library, std::string_view key,
                            prefab_library::reload_cause cause, vector<std::string>& changed) {
    const result<void> read = library.read_again(key, cause, {}, changed);
    const result<void> followed = changed.empty()
                                      ? result<void>{}
                                      : follow_prefabs(library, library.find_stale(changed), cause);
    return read ? followed : read;
}

} // namespace keel::inline KEEL_ABI::detail
