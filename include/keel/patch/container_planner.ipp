#pragma once

#include <keel/patch/container_planner.hpp>

#include <keel/patch/element_index.hpp>
#include <keel/patch/handle_list.hpp>
#include <keel/value/containers.hpp>
#include <keel/value/inspector.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

result<void> container_planner::plan_part(const part& place, const saved_types& types,
                                          const change& wanted, place_edit inner,
                                          place_edit& parent) {
    const result<bool> changes = plan(place, types, wanted, inner);
    if (changes && *changes) {
        parent.parts.push_back(std::move(inner));
    }
    return changes ? result<void>{} : changes.error();
}

result<void> container_planner::plan_elements(const part& place, const saved_types& types,
                                              const change& wanted, place_edit& made) {
    const std::size_t count = element_count(place);
    const element_index elements{place, wanted.parts.size()};
    const bool is_list =
        types.sides[wanted.is_erasure() ? old_side : new_side]->code == type_code::list;
    result<void> status = is_list && count != wanted.sides[old_side].number
                              ? differ("its length has changed")
                              : result<void>{};
    for (std::size_t index = 0; status && index < wanted.parts.size(); ++index) {
        const change& each = wanted.parts[index];
        const saved_types element = types_of_part(types, each);
        const std::size_t at = each.sides[each.is_insertion() ? new_side : old_side].index;
        const bool is_in_place = !is_list || (!each.is_insertion() && !each.is_erasure());
        const place_path::step step{path_, at};
        if (!is_in_place && place.type->code != type_code::list) {
            return fail_type(*types.sides[new_side], *place.type);
        }
        if (!is_in_place && each.is_insertion()) {
            place_edit::entry added{at};
            status = read_new(*element.sides[new_side], each.sides[new_side].value,
                              place.type->parts[0](), added.value);
            if (added.value.type() != nullptr) {
                made.inserted.push_back(std::move(added));
            }
        } else if (at >= count) {
            status = miss({"there are only ", count, " elements"});
        } else if (!is_in_place && with_.pinned.are_in(elements[at])) {
            status = miss_pinned();
        } else if (!is_in_place) {
            status = check_old_value(elements[at], element.sides[old_side], each);
            made.erased.push_back({at});
        } else {
            place_edit inner;
            inner.index = at;
            status = plan_part(elements[at], element, each, std::move(inner), made);
        }
    }
    // In a list of another length, what was appended is appended, and nothing goes past the end.
    const std::uint64_t expected = wanted.sides[new_side].number;
    const std::size_t size = count - made.erased.size() + made.inserted.size();
    for (std::size_t left = made.inserted.size(), after = 0; left != 0; --left, ++after) {
        std::size_t& at = made.inserted[left - 1].index;
        at = at + after + 1 == expected || at + after >= size ? size - 1 - after : at;
    }
    return status;
}

result<void> container_planner::plan_handles(const part& place, const saved_types& types,
                                             const change& wanted, place_edit& made) {
    inspector look;
    vector<const any_object*> present;
    for (const part& each : look.children(place)) {
        const part handle = each.type->actions->stand_in != nullptr ? look.plain(each) : each;
        if (handle.type == nullptr || !is_handle(handle.type->code)) {
            return fail_type(*types.sides[new_side], *place.type);
        }
        present.push_back(handle.type->code == type_code::ref
                              ? static_cast<const object_ptr*>(handle.address)->get()
                              : peek(handle).target.get());
    }
    const bool owns = types.sides[new_side]->parts[0].code == type_code::ref;
    const handle_places places = place_handles(
        present, wanted,
        [&](object_id number) {
            const any_object* const target = with_.values.object_at(number);
            return found_object{target, with_.values.is_missing(number),
                                owns && with_.pinned.has(target)};
        },
        owns);
    result<void> status =
        places.is_as_expected ? result<void>{} : differ("its elements have changed");
    for (const change& each : wanted.parts) {
        if (const object_id number =
                each.is_insertion() ? number_in(each.sides[new_side].value) : 0;
            status && with_.values.is_missing(number)) {
            status = miss_object(number);
        }
    }
    for (const std::size_t index : places.erased) {
        made.erased.push_back({index});
    }
    for (std::size_t index = 0; status && index < places.inserted.size(); ++index) {
        const handle_places::insertion& each = places.inserted[index];
        status = read_new(types.sides[new_side]->parts[0], each.wanted->sides[new_side].value,
                          place.type->parts[0](), made.inserted.push_back({each.index}).value);
    }
    return status;
}

result<void> container_planner::plan_entries(const part& place, const saved_types& types,
                                             const change& wanted, place_edit& made) {
    address_map erased;
    result<void> status;
    for (const bool erases : {true, false}) {
        for (std::size_t index = 0; status && index < wanted.parts.size(); ++index) {
            if (wanted.parts[index].is_erasure() == erases) {
                status = plan_entry(place, types, wanted.parts[index], made, erased);
            }
        }
    }
    return status;
}

result<void> container_planner::plan_entry(const part& place, const saved_types& types,
                                           const change& wanted, place_edit& made,
                                           address_map& erased) {
    const bool is_map = place.type->code == type_code::map;
    const std::size_t side = wanted.is_insertion() ? new_side : old_side;
    const saved_type& key_type = types.sides[side]->parts[0];
    held key;
    result<void> status =
        wanted.is_erasure()
            ? read_old(key_type, wanted.sides[side].key, place.type->parts[0](), key)
            : read_key(key_type, wanted.sides[side].key, place.type->parts[0](), key);
    if (!status || key.type() == nullptr) {
        return status && wanted.is_erasure() ? differ("a key is no longer there") : status;
    }
    const place_path::step at{path_, key};
    part found = find_entry(place, key.view());
    // A key may be erased, and inserted again in a spelling that the map takes for the same.
    if (found.type != nullptr && erased.find(found.address) != 0) {
        found = {};
    }
    const saved_types mapped = is_map ? types_of_part(types, wanted) : saved_types{};
    if (found.type == nullptr && !wanted.is_insertion()) {
        return wanted.is_erasure() ? differ("it is no longer there")
                                   : miss({"there is no such key"});
    }
    if ((wanted.is_erasure() || found.type == nullptr) &&
        (with_.pinned.are_in(key.view()) || with_.pinned.are_in(found))) {
        status = miss_pinned();
    } else if (wanted.is_erasure()) {
        status = is_map ? check_old_value(found, mapped.sides[old_side], wanted) : status;
        made.erased.push_back({.key = key});
        erased[found.address] = 1;
    } else if (found.type == nullptr) {
        place_edit::entry added{.key = key};
        status = is_map ? read_new(*mapped.sides[new_side], wanted.sides[new_side].value,
                                   place.type->parts[1](), added.value)
                        : status;
        if (!is_map || added.value.type() != nullptr) {
            made.inserted.push_back(std::move(added));
        }
    } else {
        status = wanted.is_insertion() ? differ("it is there already") : status;
        place_edit inner;
        inner.key = key;
        status =
            status && is_map ? plan_part(found, mapped, wanted, std::move(inner), made) : status;
    }
    return status;
}

} // namespace keel::inline KEEL_ABI::detail
