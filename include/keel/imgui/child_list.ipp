#pragma once

#include <keel/imgui/child_list.hpp>

#include <algorithm>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

std::string child::role() const {
    if (!container) {
        return std::string{handle.name()};
    }
    return key.has_value() && container.what() == cursor::kind::map
               ? key.as<std::string>().value_or("")
               : "";
}

void child_list::refresh_as_top(const cursor& root) {
    if (const cursor object = root.target()) {
        *this = {};
        add(object, 1, false);
    } else {
        refresh(root);
    }
}

void child_list::refresh(const cursor& node) {
    std::vector<run> old = std::exchange(runs_, {});
    size_ = 0;
    collect(node, 0);
    for (std::size_t index = 0; index < (std::min)(old.size(), runs_.size()); ++index) {
        if (old[index].is_container && old[index].size == runs_[index].size) {
            runs_[index].window = std::move(old[index].window);
        }
    }
}

void child_list::add(const cursor& place, std::size_t size, bool is_container) {
    runs_.push_back({place, size, is_container});
    size_ += size;
}

void child_list::collect(const cursor& place, int depth) {
    using kind = cursor::kind;
    constexpr int deepest = 6;
    constexpr std::size_t few = 8;
    const kind what = place.what();
    if (what == kind::ref) {
        return add(place, place.target() ? 1 : 0, false);
    }
    // The kinds before `list` have nothing inside, and that is the quicker test.
    if (what < kind::list || !place.can_own()) {
        return;
    }
    if (depth == deepest) {
        return add(place, 1, false);
    }
    if (what == kind::object || what == kind::record) {
        static_cast<void>(
            place.for_each_field([&](const cursor& field) { collect(field, depth + 1); }));
        return;
    }
    const std::size_t size = place.size();
    if (what == kind::list || what == kind::map) {
        if (size == 0 || place[0].what() == kind::ref) {
            return add(place, size, true);
        }
        if (size > few) {
            // Only the keys of a map may be able to own.
            return place[0].can_own() ? add(place, size, true) : void();
        }
    }
    for (std::size_t index = 0; index < size; ++index) {
        collect(place[index], depth + 1);
    }
}

inline child child_at(const cursor& place) {
    const bool is_ref = place.what() == cursor::kind::ref;
    return {is_ref ? place.target() : place, is_ref ? place : cursor{}, {}, 0, {}};
}

std::vector<child> child_list::read(std::size_t first, std::size_t count, bool is_shown) {
    std::vector<child> found;
    for (run& each : runs_) {
        if (first >= each.size) {
            first -= each.size;
            continue;
        }
        const std::size_t taken = (std::min)(count - found.size(), each.size - first);
        const std::size_t end = found.size() + taken;
        if (taken != 0 && !each.is_container) {
            found.push_back(child_at(each.place));
        } else if (taken != 0) {
            const auto keep = [&](std::size_t index, const cursor& element, const value& key) {
                child& made = found.emplace_back(child_at(element));
                made.container = each.place;
                made.index = index;
                made.key = key;
            };
            std::size_t next = first;
            if (is_shown) {
                each.window.visit(each.place, each.size, first, taken, keep);
            } else {
                static_cast<void>(each.place.for_each_element(
                    first, taken,
                    [&](const cursor& element, const value& key) { keep(next++, element, key); }));
            }
        }
        // The container may have shrunk since it was counted.
        found.resize(end);
        first = 0;
    }
    return found;
}

} // namespace keel::inline KEEL_ABI::imgui::detail
