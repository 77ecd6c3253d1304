#pragma once

#include <keel/format/schema.hpp>

#include <keel/codec/lookup.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/sort.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

bool may_hold_handles(const saved_type& type) {
    address_map seen;
    for (vector<const saved_type*> left{&type}; !left.empty();) {
        const saved_type& next = *left.back();
        left.pop_back();
        if (is_handle(next.code)) {
            return true;
        }
        if (next.definition == nullptr || detail::exchange(seen[next.definition], 1U) == 0) {
            for (const saved_type& part : inner_types(next)) {
                left.push_back(&part);
            }
        }
    }
    return false;
}

const saved_enumerator* find_saved_enumerator(const saved_type& type,
                                              std::int64_t number) noexcept {
    return find_by_number(type.definition->enumerators, &saved_enumerator::value, number);
}

void sort_names(name_list& names) {
    detail::sort(names, [](std::string_view left, std::string_view right) { return left < right; });
}

bool check_distinct(binary_reader& in, name_list names) {
    // Comparing every pair is faster for a short list. In a sorted one, neighbours are enough.
    constexpr std::size_t short_list = 32;
    const bool is_short = names.size() <= short_list;
    if (!is_short) {
        sort_names(names);
    }
    for (std::size_t index = 1; index < names.size(); ++index) {
        for (std::size_t other = is_short ? 0 : index - 1; other < index; ++other) {
            if (names[index] == names[other]) {
                return in.fail_damaged("a type has one name twice");
            }
        }
    }
    return true;
}

bool saved_lineage::gather(binary_reader& in, const saved_definition& type) {
    if (!add(in, type)) {
        return false;
    }
    name_list names;
    names.reserve(fields.size());
    for (const saved_type* const field : fields) {
        names.push_back(field->name);
    }
    return check_distinct(in, std::move(names));
}

bool saved_lineage::add(binary_reader& in, const saved_definition& level) {
    // The memory for each entry includes what is later built from it, such as a plan.
    constexpr std::size_t entry_size = 128;
    const std::size_t entries = 1 + level.bases.size() + level.fields.size();
    if (!in.work(entries) || !in.spend(entries, entry_size)) {
        return false;
    }
    for (const saved_definition* const base : level.bases) {
        if (numbers.find(base) == 0 && !add(in, *base)) {
            return false;
        }
    }
    levels.push_back(&level);
    numbers[&level] = static_cast<std::uint32_t>(levels.size());
    for (const saved_type& field : level.fields) {
        fields.push_back(&field);
    }
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
