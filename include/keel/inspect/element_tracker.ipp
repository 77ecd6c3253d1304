#pragma once

#include <keel/inspect/element_tracker.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/sort.hpp>
#include <keel/inspect/cursor_calls.hpp>
#include <keel/inspect/cursor_view.hpp>
#include <keel/value/compare.hpp>
#include <keel/value/inspector.hpp>

#include <compare>
#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

inline constexpr std::size_t no_element = ~std::size_t{0};

/// The indices of the elements of `after` that are left once each of `others` has taken an equal
/// one.
inline vector<std::size_t> unmatched_elements(const vector<part>& others,
                                              const vector<part>& after) {
    // Most elements are where they were, counted from one end, and need no sorting.
    std::size_t first = 0;
    std::size_t old_end = others.size();
    std::size_t new_end = after.size();
    while (first < old_end && first < new_end && are_alike(others[first], after[first])) {
        ++first;
    }
    while (first < old_end && first < new_end &&
           are_alike(others[old_end - 1], after[new_end - 1])) {
        --old_end;
        --new_end;
    }
    const auto is_less = [](part left, part right) {
        return std::is_lt(comparer{}.compare(left, right));
    };
    const auto sorted = [&](const vector<part>& items, std::size_t end) {
        return sorted_indices(end - first, [&](std::size_t left, std::size_t right) {
            return is_less(items[first + left], items[first + right]);
        });
    };
    const vector<std::size_t> olds = sorted(others, old_end);
    const std::size_t* old = olds.begin();
    vector<std::size_t> left;
    for (const std::size_t each : sorted(after, new_end)) {
        while (old != olds.end() && is_less(others[first + *old], after[first + each])) {
            ++old;
        }
        if (old != olds.end() && are_alike(others[first + *old], after[first + each])) {
            ++old;
        } else {
            left.push_back(first + each);
        }
    }
    return left;
}

/// Where the element is now that the edit left at `index`. `others` are the rest of the old list.
inline std::size_t find_element(const vector<part>& others, const vector<part>& after,
                                std::size_t index) {
    const vector<std::size_t> changed = unmatched_elements(others, after);
    for (const std::size_t each : changed) {
        if (index < after.size() && are_alike(after[each], after[index])) {
            return index;
        }
    }
    return changed.size() == 1 ? changed[0] : no_element;
}

value element_tracker::copy_list(const cursor_path& list) const {
    value copy;
    static_cast<void>(follow_path(list, cursor_use::query, &options_, [&](cursor_view& found) {
        const bool has_order = (found.code() == type_code::list && !found.has_keys()) ||
                               found.code() == type_code::array;
        // Asking for the size also opens a getter's or a codec's value.
        if (has_order && found.size() && found.is_behind_setter()) {
            copy = found.get(nullptr).value_or(value{});
        }
        return result<void>{};
    }));
    return copy;
}

void element_tracker::watch(const cursor_path& list, const cursor_path& element) {
    if (value before = copy_list(list); before.has_value()) {
        watched_.push_back({list, element, std::move(before)});
    }
}

void element_tracker::watch_steps(const cursor_path& path, const value* given) {
    edited_ = path;
    given_ = given;
    vector<step_node*> elements;
    for (cursor_node* node = path.get(); node->depth != 0;) {
        auto* const last = static_cast<step_node*>(node);
        if (last->step.what == cursor_step::to::element) {
            elements.push_back(last);
        }
        node = last->parent.get();
    }
    for (; !elements.empty(); elements.pop_back()) {
        watch(elements.back()->parent, cursor_path{elements.back()});
    }
}

void element_tracker::watch_insertion(const cursor_path& list) {
    watch(list, {});
}

bool element_tracker::leads_to_given() const {
    return given_ != nullptr && ask_view<bool>(edited_, [&](cursor_view& found) {
               const result<value> now = found.get(nullptr);
               const result<value> wanted = now ? convert(keel_view(*given_), *found.type()) : now;
               return wanted && are_alike(keel_view(*now), keel_view(*wanted));
           });
}

bool element_tracker::follow(const cursor_path& added) {
    for (const watched_list& each : watched_) {
        const bool is_new = each.element.get() == nullptr;
        std::size_t& index =
            static_cast<step_node*>((is_new ? added : each.element).get())->step.index;
        const value now = copy_list(each.list);
        inspector look;
        const part before = look.plain(keel_view(each.before));
        const part after = look.plain(keel_view(now));
        if (before.type == nullptr || after.type == nullptr) {
            continue;
        }
        vector<part> others;
        std::size_t position = 0;
        for (const part element : look.children(before)) {
            if (position++ != index || is_new) {
                others.push_back(element);
            }
        }
        const std::size_t found = find_element(others, look.children(after), index);
        // A setter may push the others along, and so make [2, 3, 4] of [2, 2, 3]. That is no move.
        const bool may_have_stayed = found != index && leads_to_given();
        const std::size_t old = detail::exchange(index, found);
        index = may_have_stayed && !leads_to_given() ? old : found;
        if (index == no_element) {
            return false;
        }
    }
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
