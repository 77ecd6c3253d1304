#pragma once

#include <keel/imgui/element_window.hpp>

#include <keel/inspect/inspect.hpp>

#include <imgui.h>

#include <algorithm>

namespace keel::inline KEEL_ABI::imgui::detail {

bool element_window::find_keys(const cursor& container, std::size_t size, std::size_t first,
                               std::size_t count) {
    constexpr std::size_t margin = 256;
    // A key may have come and another gone, which leaves the size as it was.
    constexpr double seconds_kept = 1;
    if (first < 2 * margin || count > margin || can_own_ || !container.has_unique_keys()) {
        return false;
    }
    const auto has_all = [&] { return first >= first_ && first + count <= first_ + keys_.size(); };
    if (!has_all() || size != size_ || ImGui::GetTime() > time_ + seconds_kept) {
        first_ = first - margin;
        size_ = size;
        time_ = ImGui::GetTime();
        keys_ = container.keys(first_, count + (2 * margin)).value_or(compound{});
        can_own_ = !keys_.empty() && keel::inspect({}, keys_[0]).can_own();
        if (can_own_) {
            keys_.clear();
        }
    }
    return has_all();
}

void element_window::visit(const cursor& container, std::size_t size, std::size_t first,
                           std::size_t count, const visitor& use) {
    std::size_t next = first;
    if (count != 0 && find_keys(container, size, first, count)) {
        const auto start = keys_.begin() + static_cast<std::ptrdiff_t>(first - first_);
        const compound wanted(start, start + static_cast<std::ptrdiff_t>(count));
        static_cast<void>(
            container.for_each_element(wanted, [&](const cursor& element, const value& key) {
                if (!element) {
                    keys_.clear();
                } else if (!keys_.empty()) {
                    use(next++, element, key);
                }
            }));
    }
    // This does it all, or goes on from a key that has gone.
    if (next != first + count) {
        static_cast<void>(container.for_each_element(
            next, first + count - next,
            [&](const cursor& element, const value& key) { use(next++, element, key); }));
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail
