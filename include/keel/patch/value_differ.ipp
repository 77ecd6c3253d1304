#pragma once

#include <keel/patch/value_differ.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/text_hash.hpp>
#include <keel/core/text_words.hpp>
#include <keel/patch/alignment.hpp>
#include <keel/patch/image_hasher.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

bool value_differ::are_parts_equal(const split_value (&lists)[2], std::size_t old_index,
                                   std::size_t new_index) {
    const auto& [olds, news] = lists;
    return olds.is_plain ? is_same_text(olds.parts[old_index], news.parts[new_index])
                         : comparer_.are_equal(olds[old_index], news[new_index]);
}

change* value_differ::compare(const image_value& before, const image_value& after,
                              vector<change>& changes) {
    const value_walker::level entered{walker_};
    if (!entered.fits() || comparer_.are_equal(before, after)) {
        return nullptr;
    }
    change& made = changes.emplace_back();
    made.sides[old_side].is_present = made.sides[new_side].is_present = true;
    if (comparer_.pinned_in(after.bytes).size() == after.bytes.size() ||
        !compare_parts(before, after, made)) {
        made.is_whole = true;
        made.is_marked = false;
        made.parts = {};
        made.sides[old_side] = {.is_present = true, .value = out_.copy(old_side, before)};
        made.sides[new_side] = {.is_present = true, .value = out_.copy(new_side, after)};
    } else if (made.parts.empty()) { // only the order of a map has changed
        changes.pop_back();
        return nullptr;
    }
    return &made;
}

change& value_differ::add_whole(std::size_t side, const image_value& value, std::size_t index,
                                vector<change>& changes) {
    change& made = changes.emplace_back();
    made.is_whole = true;
    made.sides[side] = {.is_present = true, .index = index, .value = out_.copy(side, value)};
    return made;
}

bool value_differ::compare_parts(const image_value& before, const image_value& after,
                                 change& made) {
    const type_code code = before.type->code;
    const auto has_form = [&](value_form form) {
        return before.image->has_form(bytes_of(before.bytes), form) ||
               after.image->has_form(bytes_of(after.bytes), form);
    };
    // These start with a byte of their own, so a form at their position is not that of a part.
    const bool has_head = code == type_code::optional || code == type_code::variant ||
                          code == type_code::list || code == type_code::map;
    if (code != after.type->code || is_leaf(code) || (has_head && has_form(value_form::whole))) {
        return false;
    }
    const bool is_plain = (code == type_code::list || code == type_code::array) &&
                          before.type->parts[0].plain_size != 0 &&
                          comparer_.pinned_in(after.bytes).empty() &&
                          comparer_.is_same_type(*before.type, *after.type);
    const split_value lists[2]{{before, walker_.split(*before.type, before.bytes), is_plain},
                               {after, walker_.split(*after.type, after.bytes), is_plain}};
    if (code == type_code::map || (code == type_code::list && has_form(value_form::set))) {
        made.is_marked = code == type_code::list;
        return compare_entries(lists, code == type_code::map ? 2 : 1, made);
    }
    const bool has_parts =
        code == type_code::list ? compare_lists(lists, made) : compare_in_place(lists, made);
    return has_parts && !are_too_many(lists, made.parts.size());
}

bool value_differ::are_too_many(const split_value (&lists)[2], std::size_t changes) noexcept {
    const auto is_partly_saved = [](const split_value& list) {
        return list.parts.size() != 0 &&
               list.whole.image->has_form(bytes_of(list.parts[0]), value_form::partly_saved);
    };
    const vector<saved_type>& types = lists[old_side].whole.type->parts;
    return changes > many_changes && 2 * changes > lists[new_side].parts.size() &&
           types.size() == 1 && types[0].plain_size != 0 && !is_partly_saved(lists[old_side]) &&
           !is_partly_saved(lists[new_side]);
}

bool value_differ::compare_in_place(const split_value (&lists)[2], change& made) {
    const auto& [olds, news] = lists;
    if (olds.parts.size() != news.parts.size()) {
        return false;
    }
    const auto next_from = [&lists](std::size_t index) {
        return lists[old_side].is_plain
                   ? lists[old_side].parts.next_difference(lists[new_side].parts, index)
                   : index;
    };
    for (std::size_t index = next_from(0); index < olds.parts.size();
         index = next_from(index + 1)) {
        if (olds[index].type->name != news[index].type->name) {
            return false;
        }
        if (change* const inner = compare(olds[index], news[index], made.parts)) {
            inner->sides[old_side].index = index + olds.parts.choice;
            inner->sides[new_side].index = index + news.parts.choice;
        }
    }
    return true;
}

bool value_differ::count_edits(const split_value (&lists)[2], std::size_t& edits) noexcept {
    const value_parts& olds = lists[old_side].parts;
    const value_parts& news = lists[new_side].parts;
    if (!lists[old_side].is_plain || olds.size() != news.size()) {
        return false;
    }
    const std::size_t first = olds.next_difference(news, 0);
    std::size_t end = first;
    for (std::size_t index = first; index < olds.size(); index = olds.next_difference(news, end)) {
        end = index + 1;
        ++edits;
    }
    return is_edited_in_place(end - first - edits, end - first);
}

value_differ::middle value_differ::find_middle(const split_value (&lists)[2]) {
    const auto& [olds, news] = lists;
    middle found{0, {olds.parts.size(), news.parts.size()}};
    auto& [old_end, new_end] = found.ends;
    // A map's keys and values alternate, and their numbers are even, so each meets its own kind.
    while (found.first < old_end && found.first < new_end &&
           are_parts_equal(lists, found.first, found.first)) {
        ++found.first;
    }
    while (found.first < old_end && found.first < new_end &&
           are_parts_equal(lists, old_end - 1, new_end - 1)) {
        --old_end;
        --new_end;
    }
    return found;
}

vector<std::size_t> value_differ::find_partners(const split_value (&lists)[2],
                                                const middle& between) {
    const bool has_handles = is_handle(lists[old_side].whole.type->parts[0].code);
    const std::size_t count = between.ends[new_side] - between.first;
    if (!has_handles && !lists[old_side].is_plain &&
        between.ends[old_side] == between.ends[new_side]) {
        vector<std::size_t> partners;
        std::size_t equal = 0;
        for (std::size_t index = between.first; index < between.ends[new_side]; ++index) {
            equal += are_parts_equal(lists, index, index) ? 1U : 0U;
            partners.push_back(index - between.first);
        }
        if (is_edited_in_place(equal, count)) {
            return partners;
        }
    }
    vector<std::uint64_t> hashes[2];
    for (const std::size_t side : {old_side, new_side}) {
        const graph_image& image = *lists[side].whole.image;
        image_hasher hasher{image, walker_};
        hashes[side].reserve_to_fill(between.ends[side] - between.first);
        for (std::size_t index = between.first; index < between.ends[side]; ++index) {
            if (lists[side].is_plain) {
                hashes[side].push_back(hash_text(lists[side].parts[index]));
                continue;
            }
            const image_value each = lists[side][index];
            // Objects outside the graph have no ids, and must not be taken for one another.
            const void* const outside =
                has_handles ? image.outside_of(number_in(each.bytes)) : nullptr;
            hashes[side].push_back(outside != nullptr && !comparer_.ignores_outside
                                       ? key_of_address(outside)
                                       : hasher.of_value(*each.type, each.bytes));
        }
    }
    vector<std::size_t> partners = align(hashes[old_side], hashes[new_side]);
    if (!has_handles) {
        pair_the_rest(partners, count);
    }
    return partners;
}

bool value_differ::compare_lists(const split_value (&lists)[2], change& made) {
    const auto& [olds, news] = lists;
    const bool has_handles = is_handle(olds.whole.type->parts[0].code);
    // A handle that leads out of the graph may expire before the patch is applied. It could then
    // not be told from the empty ones, by which an exact patch must find its places.
    const auto leads_outside = [](const split_value& list) {
        for (std::size_t index = 0; index < list.parts.size(); ++index) {
            if (const object_id number = number_in(list.parts[index]);
                number != 0 && list.whole.image->id_of(number) == nullptr) {
                return true;
            }
        }
        return false;
    };
    if (has_handles && comparer_.goes_by_address && (leads_outside(olds) || leads_outside(news))) {
        return false;
    }
    made.sides[old_side].number = olds.parts.size();
    made.sides[new_side].number = news.parts.size();
    if (std::size_t edits = 0; count_edits(lists, edits)) {
        return !are_too_many(lists, edits) && compare_in_place(lists, made);
    }
    const middle between = find_middle(lists);
    const vector<std::size_t> partners = find_partners(lists, between);
    if (olds.is_plain) {
        // A change is many times as large as a number, so they are counted before they are made.
        std::size_t changes = partners.size() + between.ends[new_side] - between.first;
        for (std::size_t index = 0; index < partners.size(); ++index) {
            if (partners[index] != no_partner) {
                changes -=
                    are_parts_equal(lists, between.first + index, between.first + partners[index])
                        ? 2U
                        : 1U;
            }
        }
        if (are_too_many(lists, changes)) {
            return false;
        }
        made.parts.reserve(changes);
    }
    std::size_t next_new = between.first;
    const auto insert_up_to = [&](std::size_t end) {
        for (; next_new < end; ++next_new) {
            add_whole(new_side, news[next_new], next_new, made.parts);
        }
    };
    for (std::size_t index = between.first; index < between.ends[old_side]; ++index) {
        const std::size_t partner = partners[index - between.first];
        // Handles with one id differ if the object has changed its class.
        if (partner == no_partner ||
            (has_handles && !are_parts_equal(lists, index, between.first + partner))) {
            add_whole(old_side, olds[index], index, made.parts);
            continue;
        }
        insert_up_to(between.first + partner);
        const bool is_equal =
            has_handles || (olds.is_plain && are_parts_equal(lists, index, next_new));
        if (change* const inner =
                is_equal ? nullptr : compare(olds[index], news[next_new], made.parts)) {
            inner->sides[old_side].index = index;
            inner->sides[new_side].index = next_new;
        }
        ++next_new;
    }
    insert_up_to(between.ends[new_side]);
    if (has_handles) {
        anchor_handles(lists, made);
    }
    return true;
}

void value_differ::anchor_handles(const split_value (&lists)[2], change& made) {
    // For each side: each handle's occurrence, and the indices of those that both sides have.
    const auto key_at = [&](std::size_t side, std::size_t index) -> const void* {
        const graph_image& image = *lists[side].whole.image;
        const object_id number = number_in(lists[side].parts[index]);
        const void* const known = image.id_of(number) != nullptr
                                      ? static_cast<const void*>(image.id_of(number))
                                      : image.outside_of(number);
        return known != nullptr ? known : this;
    };
    address_map counts[2];
    vector<std::uint32_t> occurrences[2];
    vector<std::size_t> common[2];
    for (const std::size_t side : {old_side, new_side}) {
        const change* next = made.parts.begin();
        for (std::size_t index = 0; index < lists[side].parts.size(); ++index) {
            occurrences[side].push_back(counts[side][key_at(side, index)]++);
            while (next != made.parts.end() &&
                   (!next->sides[side].is_present || next->sides[side].index < index)) {
                ++next;
            }
            if (next == made.parts.end() || next->sides[side].index != index) {
                common[side].push_back(index);
            }
        }
    }
    for (const std::size_t side : {old_side, new_side}) {
        std::size_t done = 0;
        std::size_t last = no_partner - 1;
        for (change& each : made.parts) {
            change::side& own = each.sides[side];
            if (!own.is_present) {
                continue;
            }
            own.number = occurrences[side][own.index] +
                         (counts[side].find(key_at(side, own.index)) * occurrence_limit);
            const std::size_t common_before = own.index - done++;
            if (detail::exchange(last, own.index) + 1 == own.index) {
                continue;
            }
            list_anchors anchors{.is_at_end = common_before == common[side].size(), .before = {}};
            for (std::size_t left = common_before;
                 !anchors.is_at_end && left != 0 && anchors.before.size() < list_anchors::most;
                 --left) {
                const object_id number = number_in(lists[side].parts[common[side][left - 1]]);
                anchors.before.push_back({out_.number_of(*lists[side].whole.image, number),
                                          occurrences[1 - side][common[1 - side][left - 1]]});
            }
            own.key = anchors.to_key();
        }
    }
}

bool value_differ::compare_entries(const split_value (&lists)[2], std::size_t width, change& made) {
    // A weak handle that has expired is saved as empty, and so could not be found by its key.
    const saved_type& key_type = lists[old_side].whole.type->parts[0];
    if (key_type.code != type_code::ref && !is_scalar(key_type.code) &&
        may_hold_handles(key_type)) {
        return false;
    }
    // Equal keys stand together, so one more entry at each end shows whether a key is repeated.
    const middle between = find_middle(lists);
    const std::size_t first = between.first < width ? 0 : (between.first / width * width) - width;
    number_table indices[2];
    vector<std::uint64_t> hashes[2];
    for (const std::size_t side : {old_side, new_side}) {
        image_hasher hasher{*lists[side].whole.image, walker_};
        const std::size_t end = ((between.ends[side] + width - 1) / width * width) + width;
        for (std::size_t index = first; index < end && index < lists[side].parts.size();
             index += width) {
            const image_value key = lists[side][index];
            if (!indices[side]
                     .insert({hashes[side].push_back(hasher.of_value(*key.type, key.bytes)), index})
                     .second) {
                return false;
            }
        }
    }
    for (const std::size_t side : {old_side, new_side}) {
        for (std::size_t count = 0; count < hashes[side].size(); ++count) {
            std::size_t at[2]{};
            at[side] = first + (count * width);
            const auto other = indices[1 - side].find(hashes[side][count]);
            at[1 - side] = other != indices[1 - side].end()
                               ? static_cast<std::size_t>(other->second)
                               : no_partner;
            change* inner = nullptr;
            if (at[1 - side] == no_partner || !comparer_.are_equal(lists[old_side][at[old_side]],
                                                                   lists[new_side][at[new_side]])) {
                inner = &made.parts.emplace_back();
                inner->is_whole = inner->sides[side].is_present = true;
                inner->sides[side].value =
                    width == 2 ? out_.copy(side, lists[side][at[side] + 1]) : "";
            } else if (side == old_side && width == 2) {
                inner = compare(lists[old_side][at[old_side] + 1],
                                lists[new_side][at[new_side] + 1], made.parts);
            }
            for (const std::size_t each : {old_side, new_side}) {
                if (inner != nullptr && inner->sides[each].is_present) {
                    inner->sides[each].key = out_.copy(each, lists[each][at[each]]);
                }
            }
        }
    }
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
