// The part of the `value_merger` that merges lists and maps.

#include "objects.hpp"
#include "value_merger.hpp"

#include <keel/codec/numbers.hpp>
#include <keel/core/sort.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/patch/image.hpp>

#include <algorithm>
#include <compare>
#include <vector>

namespace tool::merging {
namespace {

/// The bytes of a container whose elements or entries are written one by one.
class series_writer {
public:
    /// An element that is left out is not added.
    void add(std::string_view element, std::string_view key = {}) {
        if (!element.empty()) {
            ++count_;
            put_chars(elements_, key);
            put_chars(elements_, element);
        }
    }

    [[nodiscard]] std::size_t size() const noexcept { return count_; }

    std::string_view finish(workspace& work) {
        binary_writer out;
        out.put_varint(count_);
        put_chars(out, chars_of(elements_));
        return work.keep(chars_of(out));
    }

private:
    binary_writer elements_;
    std::size_t count_ = 0;
};

bool are_distinct(const three<key_list>& lists, std::size_t count) {
    return std::ranges::all_of(lists, [&](const key_list& list) {
        const std::vector<std::size_t> positions = positions_in(list, count);
        return count - static_cast<std::size_t>(std::ranges::count(positions, no_partner)) ==
               list.size();
    });
}

bool are_ascending(const three<key_list>& lists, key_order precedes) {
    const auto is_out_of_order = [&](list_key one, list_key next) { return !precedes(one, next); };
    return std::ranges::all_of(lists, [&](const key_list& list) {
        return std::ranges::adjacent_find(list, is_out_of_order) == list.end();
    });
}

/// The order of two values that have no parts. Bools and NaNs have none.
std::partial_ordering compare_leaves(const workspace& work, type_code code, std::string_view one,
                                     std::string_view other) {
    detail::message_cursor left{detail::bytes_of(one)};
    detail::message_cursor right{detail::bytes_of(other)};
    if (detail::is_handle(code)) {
        return work.id_of(left.object_number()) <=> work.id_of(right.object_number());
    }
    if (detail::is_text(code)) {
        return left.string() <=> right.string();
    }
    if (code == type_code::enumeration) {
        return left.signed_varint() <=> right.signed_varint();
    }
    std::array<detail::any_number, 2> numbers;
    detail::binary_reader first{detail::input_of(one)};
    detail::binary_reader second{detail::input_of(other)};
    return detail::is_number(code) && detail::get_any_number(first, code, numbers[0]) &&
                   detail::get_any_number(second, code, numbers[1])
               ? numbers[0] <=> numbers[1]
               : std::partial_ordering::unordered;
}

} // namespace

std::string_view value_merger::merge_map(const saved_type& type, const part& versions) {
    const part_lists parts = split(type, versions);
    key_table names;
    three<key_list> keys;
    for (const side each : all_sides) {
        for (std::size_t index = 0; index + 1 < parts[each].size(); index += 2) {
            keys[each].push_back(names.key_of(parts[each][index]));
        }
    }
    if (!are_distinct(keys, names.size())) {
        key_table entries;
        for (const side each : all_sides) {
            for (std::size_t index = 0; index < keys[each].size(); ++index) {
                const std::string_view name = parts[each][2 * index];
                keys[each][index] = entries.key_of(
                    {name.data(), name.size() + parts[each][(2 * index) + 1].size()});
            }
        }
        saved_type entry = list_type_of(type);
        entry.code = type_code::tuple;
        return merge_plain(type, entry, versions, entries, keys);
    }
    const auto positions =
        for_each_side([&](side each) { return positions_in(keys[each], names.size()); });
    std::vector<std::string_view> values(names.size());
    std::vector<bool> kept(names.size());
    for (list_key name = 0; name < names.size(); ++name) {
        const part entry = for_each_side([&](side each) {
            const std::size_t at = positions[each][name];
            return at == no_partner ? std::string_view{} : parts[each][(2 * at) + 1];
        });
        values[name] = mentions_held({&type.parts[0], names[name]})
                           ? entry[state_.winner]
                           : merge_part(type, 1, names[name], type.parts[1], entry);
        kept[name] = !values[name].empty();
    }
    const auto by_key = [&](list_key one, list_key other) {
        return precedes(type.parts[0], names[one], names[other]);
    };
    // The order of a map means little, so it cannot clash.
    const side first = keys[ours] == keys[theirs] || std::ranges::lexicographical_compare(
                                                         keys[ours], keys[theirs], by_key)
                           ? ours
                           : theirs;
    key_list order = merge_orders(keys, kept, first, by_key).keys;
    if (are_ascending(keys, by_key)) {
        detail::sort(order, by_key);
    }
    series_writer out;
    for (const list_key name : order) {
        out.add(values[name], names[name]);
    }
    return out.finish(work_);
}

std::string_view value_merger::merge_list(const saved_type& type, const part& versions) {
    const part_lists parts = split(type, versions);
    const bool has_handles = detail::is_handle(type.parts[0].code);
    bool has_null = false;
    key_table elements;
    three<key_list> keys;
    for (const side each : all_sides) {
        for (std::size_t index = 0; index < parts[each].size(); ++index) {
            keys[each].push_back(elements.key_of(parts[each][index]));
            has_null = has_null || (has_handles && detail::number_in(parts[each][index]) == 0);
        }
    }
    // Empty handles often mark free places, as in an inventory, where positions matter.
    if (has_handles && !has_null && are_distinct(keys, elements.size())) {
        return merge_handles(type, elements, std::move(keys));
    }
    return versions[base].empty() ? settle(type, versions)
                                  : merge_plain(type, type.parts[0], versions, elements, keys);
}

std::string_view value_merger::merge_handles(const saved_type& type, const key_table& elements,
                                             three<key_list> keys) {
    const auto is_ignored = [&](list_key each) {
        return is_held(detail::number_in(elements[each]), type.parts[0].code == type_code::ref);
    };
    std::erase_if(keys[base], is_ignored);
    std::erase_if(keys[state_.loser], is_ignored);
    const auto by_id = [&](list_key one, list_key other) {
        return precedes(type.parts[0], elements[one], elements[other]);
    };
    const merged_order merged =
        merge_orders(keys, survivors_of(keys, elements.size()), state_.winner, by_id);
    if (!merged.disputed.empty()) {
        const list_key first = std::ranges::min(merged.disputed, by_id);
        state_.clashes.add(place_, concatenate({"ours and theirs put ",
                                                work_.id_of(detail::number_in(elements[first])),
                                                " at different positions"}));
    }
    series_writer out;
    for (const list_key each : merged.keys) {
        out.add(elements[each]);
    }
    return out.finish(work_);
}

std::string_view value_merger::merge_plain(const saved_type& type, const saved_type& element,
                                           const part& versions, const key_table& elements,
                                           const three<key_list>& keys) {
    const auto by_value = [&](list_key one, list_key other) {
        return precedes(element, elements[one], elements[other]);
    };
    const auto count_alike = [&](list_key one, list_key other) {
        return likeness(element, elements[one], elements[other]);
    };
    const bool is_ascending = detail::is_leaf(element.code) && !detail::is_handle(element.code) &&
                              are_ascending(keys, by_value);
    const auto plan = plan_list({keys, elements.size(), by_value, count_alike, is_ascending,
                                 detail::is_number(element.code) || is_untyped(element)});
    if (!plan) {
        return settle(type, versions, "it is not clear which elements each side has changed");
    }
    series_writer out;
    const saved_type list = list_type_of(type);
    std::size_t index = 0;
    for (const list_element& each : *plan) {
        const part values = for_each_side([&](side which) {
            return each[which] == no_key ? std::string_view{} : elements[each[which]];
        });
        out.add(merge_part(list, index, {}, element, values));
        index += each[base] == no_key ? 0U : 1U;
    }
    return out.finish(work_);
}

bool value_merger::precedes(const saved_type& type, std::string_view one, std::string_view other) {
    const detail::value_walker::level entered{work_.walker};
    if (one == other || !entered.fits()) {
        return false;
    }
    if (type.code == type_code::shared_array) {
        return precedes(list_type_of(type), work_.elements_of(one), work_.elements_of(other));
    }
    if (detail::is_leaf(type.code)) {
        const std::partial_ordering order = compare_leaves(work_, type.code, one, other);
        return std::is_lt(order) || (!std::is_gt(order) && one < other);
    }
    const detail::value_parts left = work_.walker.split(type, one);
    const detail::value_parts right = work_.walker.split(type, other);
    if (left.choice != right.choice) {
        return type.parts[left.choice].name != type.parts[right.choice].name
                   ? type.parts[left.choice].name < type.parts[right.choice].name
                   : left.choice < right.choice;
    }
    for (std::size_t index = 0; index < left.size() && index < right.size(); ++index) {
        if (left[index] != right[index]) {
            return precedes(detail::type_of_part(type, index, left.choice), left[index],
                            right[index]);
        }
    }
    return left.size() < right.size();
}

std::size_t value_merger::likeness(const saved_type& type, std::string_view one,
                                   std::string_view other) {
    const detail::value_walker::level entered{work_.walker};
    if (detail::is_leaf(type.code) || !entered.fits()) {
        return 0;
    }
    const detail::value_parts left = work_.walker.split(type, one);
    const detail::value_parts right = work_.walker.split(type, other);
    const std::size_t count = left.choice == right.choice ? std::min(left.size(), right.size()) : 0;
    if (count == 1 && left.size() == right.size()) {
        return likeness(detail::type_of_part(type, 0, left.choice), left[0], right[0]);
    }
    // A map's keys and values alternate, and equal keys say nothing.
    const std::size_t stride = type.code == type_code::map ? 2 : 1;
    std::size_t equal = 0;
    for (std::size_t index = stride - 1; index < count; index += stride) {
        equal += left[index] == right[index] ? 1U : 0U;
    }
    return equal;
}

} // namespace tool::merging
