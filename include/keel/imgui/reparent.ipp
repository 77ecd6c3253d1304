#pragma once

#include <keel/imgui/reparent.hpp>

#include <keel/imgui/text.hpp>
#include <keel/inspect/type_details.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Leaves out the objects that another of them owns. `under` gets all that they own.
inline std::vector<held_object> topmost(std::span<const held_object> objects,
                                        std::unordered_set<std::uint64_t>& under) {
    std::unordered_set<std::uint64_t> covered;
    for (const held_object& each : objects) {
        // In a ring each object is under every other, and the first one stays.
        if (const std::uint64_t own = each.object.identity(); !covered.contains(own)) {
            std::unordered_set<std::uint64_t> theirs = identities_under(each.object);
            under.insert(own);
            theirs.erase(own);
            covered.merge(theirs);
        }
    }
    std::vector<held_object> kept(objects.begin(), objects.end());
    std::erase_if(kept, [&](const held_object& each) {
        return !each.object || covered.contains(each.object.identity());
    });
    under.merge(covered);
    return kept;
}

/// Finds the handle that owns each object. It searches the tree only if a holder is out of date.
inline result<std::vector<child>>
find_handles(const cursor& root, std::span<const held_object> objects, const options& given) {
    std::vector<child> handles(objects.size());
    std::unordered_map<std::uint64_t, std::size_t> missing;
    for (std::size_t index = 0; index < objects.size(); ++index) {
        missing[objects[index].object.identity()] = index;
    }
    std::unordered_set<std::uint64_t> searched{0};
    const auto search = [&](const cursor& holder) {
        if (searched.insert(holder.identity()).second) {
            child_list children{holder};
            for (const child& each : children.read(0, children.size())) {
                if (const auto found = missing.find(each.node.identity()); found != missing.end()) {
                    handles[found->second] = each;
                    missing.erase(found);
                }
            }
        }
    };
    for (const held_object& each : objects) {
        search(each.holder);
    }
    for (object_walk walk{root}; !missing.empty();) {
        const std::optional<held_object> next = walk.next();
        if (!next) {
            return error{errc::bad_path, name_of(objects[missing.begin()->second].object, given) +
                                             " has no owner in this tree"};
        }
        if (missing.contains(next->object.identity())) {
            search(next->holder);
        }
    }
    return handles;
}

inline result<void> let_go(transaction& changes, std::vector<child> handles) {
    // Erasing the last first keeps the other indices right.
    std::ranges::sort(handles, std::ranges::greater{}, &child::index);
    for (const child& each : handles) {
        result<void> status =
            each.container.can_resize()
                ? changes.erase(each.container, each.index, each.key)
                : changes.change(each.handle, [&] { return each.handle.point_at({}); });
        if (!status) {
            return status;
        }
    }
    return {};
}

/// Whether a handle, or a container's elements, can hold the object.
inline bool can_hold(const child_list::run& place, const cursor& object) {
    if (place.is_container ? !place.place.can_resize()
                           : place.size != 0 || place.place.is_read_only()) {
        return false;
    }
    const data_type type = place.place.type();
    if (!type) {
        // A document does not know the class of a handle.
        return place.size == 0 || place.place[0].what() == cursor::kind::ref;
    }
    const data_type held = place.is_container ? details_of(type).saved_as.parts().back() : type;
    const result<value> handle = object.get();
    return details_of(held).what == cursor::kind::ref && handle && convert_to(*handle, held);
}

/// Puts the object in the field that has the name of its old one, or else in the first container
/// that fits, or else in the first empty handle.
inline result<void> give_to(transaction& changes, const cursor& owner, const child& old,
                            const options& given) {
    const child_list children{owner};
    const std::string old_path = (old.container ? old.container : old.handle).path();
    const child_list::run* best = nullptr;
    const auto rank = [&](const child_list::run& each) {
        return each.place.path() == old_path ? 3
               : !each.is_container          ? 0
               : each.place.has_keys()       ? 1
                                             : 2;
    };
    for (const child_list::run& each : children.runs()) {
        if (can_hold(each, old.node) && (best == nullptr || rank(each) > rank(*best))) {
            best = &each;
        }
    }
    if (best == nullptr) {
        return error{errc::wrong_type,
                     name_of(owner, given) + " has no place for " + title_of(old.node, given)};
    }
    if (!best->is_container) {
        return changes.change(best->place, [&] { return best->place.point_at(old.node); });
    }
    const bool has_key = old.container.what() == cursor::kind::map;
    return changes.insert_object(best->place, best->size,
                                 has_key ? old.key : value{name_of(old.node, given)}, old.node);
}

result<void> reparent(transaction& changes, const cursor& root,
                      std::span<const held_object> objects, const drop_place& to,
                      const options& given) {
    std::unordered_set<std::uint64_t> under;
    const std::vector<held_object> moved = topmost(objects, under);
    if (under.contains(to.owner.identity())) {
        return error{errc::bad_value,
                     "an object cannot be moved into itself, or into what it owns"};
    }
    const result<std::vector<child>> handles = find_handles(root, moved, given);
    if (!handles) {
        return handles.error();
    }
    std::size_t index = to.index;
    std::vector<ref<any_object>> alive;
    for (const child& each : *handles) {
        alive.push_back(each.node.owner());
        index -= to.list && each.container == to.list && each.index < to.index ? 1U : 0U;
    }
    result<void> status = let_go(changes, *handles);
    for (const child& each : *handles) {
        if (status) {
            status = to.list ? changes.insert_object(to.list, index++, {}, each.node)
                             : give_to(changes, to.owner, each, given);
        }
    }
    return status;
}

result<void> remove_objects(transaction& changes, const cursor& root,
                            std::span<const held_object> objects, const options& given) {
    std::unordered_set<std::uint64_t> under;
    const result<std::vector<child>> handles = find_handles(root, topmost(objects, under), given);
    return handles ? let_go(changes, *handles) : handles.error();
}

} // namespace keel::inline KEEL_ABI::imgui::detail
