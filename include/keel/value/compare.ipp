#pragma once

#include <keel/value/compare.hpp>

#include <keel/codec/parts.hpp>
#include <keel/core/hash.hpp>
#include <keel/core/sort.hpp>
#include <keel/value/converter.hpp>
#include <keel/value/held.hpp>
#include <keel/value/print.hpp>

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

std::partial_ordering comparer::compare(part left, part right) {
    vector<level> levels;
    order found = begin(left, right, levels);
    while (!levels.empty()) {
        level& top = levels.back();
        const std::size_t index = top.next++;
        if (std::is_eq(found) && index < top.left.size() && index < top.right.size()) {
            found = begin(top.left[index], top.right[index], levels);
            continue;
        }
        found = std::is_eq(found) ? top.left.size() <=> top.right.size() : found;
        if (top.pair != 0) {
            pairs_[top.pair - 1].found = found;
        }
        levels.pop_back();
    }
    return inspector_.failure ? order::unordered : found;
}

comparer::order comparer::begin(part first, part second, vector<level>& levels) {
    const std::size_t pointers_before = inspector_.shared_pointers_met;
    side left{inspector_, first};
    side right{inspector_, second};
    if (left.item.type == nullptr || right.item.type == nullptr) {
        return (left.item.type != nullptr) <=> (right.item.type != nullptr);
    }
    if (!take_type(left, right)) {
        take_type(right, left);
    }
    if (left.untyped != nullptr || right.untyped != nullptr) {
        return begin_untyped(left, right, levels);
    }
    if (!are_comparable(*left.item.type, *right.item.type)) {
        return order::unordered;
    }
    if (is_scalar(left.code()) || is_handle(left.code())) {
        return compare_leaves(left.item, right.item);
    }
    if (left.code() == type_code::opaque) {
        return is_same_opaque(left.item, right.item) ? order::equivalent : order::unordered;
    }
    if (inspector_.shared_pointers_met != pointers_before) {
        return begin_shared(left.item, right.item, levels);
    }
    levels.push_back({ordered_children(left.item), ordered_children(right.item)});
    return order::equivalent;
}

comparer::order comparer::begin_shared(part left, part right, vector<level>& levels) {
    const auto is_same = [](part one, part other) {
        return one.address == other.address && one.type == other.type;
    };
    for (auto key =
             static_cast<std::uintptr_t>(mix_bits(reinterpret_cast<std::uintptr_t>(left.address)) ^
                                         reinterpret_cast<std::uintptr_t>(right.address));
         ; key += 2) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        std::uint32_t& number = pair_numbers_[reinterpret_cast<const void*>(key | 1U)];
        if (number == 0) {
            pairs_.push_back({left, right});
            const std::uint32_t added = number = static_cast<std::uint32_t>(pairs_.size());
            levels.push_back({ordered_children(left), ordered_children(right), added});
            return order::equivalent;
        }
        if (const shared_pair& known = pairs_[number - 1];
            is_same(known.left, left) && is_same(known.right, right)) {
            return known.found;
        }
    }
}

std::partial_ordering comparer::compare_simple(part left, part right) {
    if (!are_comparable(*left.type, *right.type)) {
        return order::unordered;
    }
    if (left.type->actions->peek != nullptr) {
        return compare_leaves(left, right);
    }
    if (left.type->code != type_code::record) {
        return comparer{}.compare(left, right);
    }
    for (const field_shape& member : left.type->fields) {
        const shape& type = member.type();
        const order found = compare_simple({&type, member.locate(left.address)},
                                           {&type, member.locate(right.address)});
        if (!std::is_eq(found)) {
            return found;
        }
    }
    return order::equivalent;
}

bool comparer::are_comparable(const shape& left, const shape& right) noexcept {
    const type_code kind = kind_of(left.code);
    const bool is_nominal = kind >= type_code::record || kind == type_code::opaque;
    return kind == kind_of(right.code) && (!is_nominal || is_same_type(left, right));
}

comparer::order comparer::compare_leaves(part left, part right) {
    const leaf first = peek(left);
    const leaf second = peek(right);
    if (is_handle(left.type->code)) {
        return std::compare_three_way{}(first.target.get(), second.target.get());
    }
    return left.type->code == type_code::string ? order{first.text <=> second.text}
                                                : first.number <=> second.number;
}

bool comparer::take_type(side& loose, const side& model) {
    const type_code given = loose.code();
    const type_code wanted = model.code();
    if (model.untyped != nullptr || is_same_type(*loose.item.type, *model.item.type)) {
        return false;
    }
    bool stands_for = false;
    if (loose.untyped != nullptr && kind_of(given) == kind_of(wanted)) {
        const std::string_view label = loose.untyped->label();
        stands_for = given == type_code::record
                         ? label.empty() || is_label_of(label, *model.named)
                         : given != type_code::list || model.item.type->is_unordered;
    } else if (reads_constants) {
        stands_for = wanted == type_code::enumeration
                         ? given == type_code::string || given == wanted
                         : given == type_code::compound &&
                               (wanted == type_code::record || wanted == type_code::map ||
                                model.item.type->is_unordered);
    }
    result<held> made = stands_for ? converted(loose.item, *model.item.type) : held{};
    if (!made || made->type() == nullptr) {
        return false;
    }
    loose.item = inspector_.keep(std::move(made), true);
    loose.untyped = nullptr;
    return true;
}

comparer::order comparer::begin_untyped(const side& left, const side& right,
                                        vector<level>& levels) {
    if (left.code() == type_code::enumeration || right.code() == type_code::enumeration) {
        const bool is_left = left.untyped != nullptr && left.code() == type_code::enumeration;
        const order found = is_left ? compare_enum(left, right) : compare_enum(right, left);
        return is_left ? found : 0 <=> found;
    }
    const bool has_constant = reads_constants && (left.code() == type_code::compound ||
                                                  right.code() == type_code::compound);
    const bool are_of_one_kind =
        kind_of(left.code()) == kind_of(right.code()) &&
        (kind_of(left.code()) == type_code::list ||
         (left.untyped != nullptr && right.untyped != nullptr &&
          (left.code() == type_code::map || is_same_struct(*left.untyped, *right.untyped))));
    const part first = inspector_.plain(left.item);
    const part second = inspector_.plain(right.item);
    if (inspector_.failure || !(are_of_one_kind || (has_constant && is_series(first.type->code) &&
                                                    is_series(second.type->code)))) {
        return order::unordered;
    }
    levels.push_back({ordered_children(first), ordered_children(second)});
    return order::equivalent;
}

comparer::order comparer::compare_enum(const side& saved, const side& other) {
    if (saved.untyped == nullptr || saved.code() != type_code::enumeration) {
        return order::unordered;
    }
    std::string name;
    if (other.untyped != nullptr && other.code() == type_code::enumeration) {
        name = other.untyped->enum_text();
    } else if (reads_constants && other.code() == type_code::string) {
        name = peek(other.item).text;
    }
    const std::optional<any_number> number = saved.untyped->number_of(name);
    return number ? peek(inspector_.open(saved.item)).number <=> *number : order::unordered;
}

bool comparer::is_same_struct(const untyped_value& left, const untyped_value& right) {
    std::size_t index = 0;
    while (!left.name_at(index).empty() && left.name_at(index) == right.name_at(index)) {
        ++index;
    }
    return left.label() == right.label() && left.name_at(index) == right.name_at(index);
}

bool comparer::is_same_opaque(part left, part right) noexcept {
    const operations& actions = *left.type->actions;
    return left.address == right.address ||
           (actions.storage == nullptr &&
            std::memcmp(left.address, right.address, actions.size) == 0);
}

vector<part> comparer::ordered_children(part whole) {
    // Sorting compares keys, so it recurses where a key is itself an unordered container.
    constexpr int most_sorts = 16;
    vector<part> children = inspector_.children(whole);
    // Keys whose objects are gone stand in an order that no other container repeats.
    const bool has_weak_keys = whole.type->actions->find != nullptr &&
                               any_shape_in(whole.type->parts[0](), [](const shape& each) {
                                   return each.code == type_code::weak;
                               });
    if (!whole.type->is_unordered && !has_weak_keys) {
        return children;
    }
    if (sorts_ == most_sorts) {
        inspector_.failure = make_error(errc::limit_exceeded, {"the keys are nested too deeply"});
        return {};
    }
    const std::size_t width = whole.type->parts.size(); // 1 for a set, 2 for a map
    const auto is_before = [&](std::size_t left_entry, std::size_t right_entry) {
        const part* const left = &children[left_entry * width];
        const part* const right = &children[right_entry * width];
        const order keys = compare(left[0], right[0]);
        return std::is_lt(std::is_eq(keys) && width == 2 ? compare(left[1], right[1]) : keys);
    };
    // This is a merge sort, so it stays in bounds even if some elements are unordered.
    ++sorts_;
    const vector<std::size_t> entries = sorted_indices(children.size() / width, is_before);
    --sorts_;
    vector<part> sorted;
    for (const std::size_t entry : entries) {
        for (std::size_t index = 0; index < width; ++index) {
            sorted.push_back(children[(entry * width) + index]);
        }
    }
    return sorted;
}

bool are_alike(part left, part right) {
    const std::partial_ordering order = comparer::are_simple(left, right)
                                            ? comparer::compare_simple(left, right)
                                            : comparer{}.compare(left, right);
    return order == std::partial_ordering::unordered ? printed(left) == printed(right)
                                                     : std::is_eq(order);
}

} // namespace keel::inline KEEL_ABI::detail
