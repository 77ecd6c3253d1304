#pragma once

#include <keel/imgui/tree.hpp>

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

/// How many rows of the branch come before that of its child at `index`.
inline std::size_t rows_before(const tree::branch& open, std::size_t index) {
    std::size_t rows = index;
    for (auto each = open.inner.begin(); each != open.inner.end() && each->first < index; ++each) {
        rows += each->second->rows;
    }
    return rows;
}

inline std::size_t count_rows(const tree::branch& open) {
    return open.is_open ? rows_before(open, open.children.size()) : 0;
}

void tree::recount(branch& changed) {
    // The difference wraps round if rows have gone, and adding it wraps back.
    const std::size_t difference = count_rows(changed) - changed.rows;
    for (branch* each = &changed; difference != 0 && each != nullptr; each = each->parent) {
        if (each != &changed && !each->is_open) {
            break;
        }
        each->rows += difference;
        anchor_ = nullptr;
    }
}

tree::branch& tree::add(branch& parent, std::size_t index, const cursor& node) {
    branch& made = *branches_.emplace_back(std::make_unique<branch>());
    made.node = node;
    made.parent = &parent;
    made.index = index;
    made.depth = parent.depth + 1;
    made.place = branches_.size() - 1;
    parent.inner[index] = &made;
    return made;
}

void tree::remove(branch& first) {
    anchor_ = nullptr;
    for (std::vector<branch*> waiting{&first}; !waiting.empty();) {
        const branch* const gone = waiting.back();
        waiting.pop_back();
        for (const auto& [index, inside] : gone->inner) {
            waiting.push_back(inside);
        }
        const std::size_t place = gone->place;
        std::swap(branches_[place], branches_.back());
        branches_[place]->place = place;
        branches_.pop_back();
    }
}

void tree::find_moved(branch& open) {
    std::unordered_multimap<std::uint64_t, branch*> lost;
    std::erase_if(open.inner, [&](const auto& each) {
        const std::vector<child> there = open.children.read(each.first, 1);
        const std::uint64_t identity = each.second->node.identity();
        if (identity == 0) {
            remove(*each.second);
        } else if (there.empty() || there[0].node.identity() != identity) {
            lost.emplace(identity, each.second);
        } else {
            return false;
        }
        return true;
    });
    const auto search = [&](std::size_t first, std::size_t count) {
        for (const child& each : open.children.read(first, count)) {
            if (const auto found = lost.find(each.node.identity());
                found != lost.end() && open.inner.try_emplace(first, found->second).second) {
                found->second->index = first;
                lost.erase(found);
                anchor_ = nullptr;
            }
            ++first;
        }
    };
    // Most have only been shifted a little, by children that came or went before them.
    constexpr std::size_t reach = 32;
    std::vector<std::size_t> old_indices;
    for (const auto& [identity, each] : lost) {
        old_indices.push_back(each->index);
    }
    for (const std::size_t index : old_indices) {
        search(index - (std::min)(index, reach), lost.empty() ? 0 : 2 * reach);
    }
    search(0, lost.empty() ? 0 : open.children.size());
    for (const auto& [identity, each] : lost) {
        remove(*each);
    }
}

void tree::refresh(branch& open) {
    if (open.is_open) {
        if (open.parent != nullptr) {
            open.children.refresh(open.node);
        } else {
            open.children.refresh_as_top(open.node);
        }
        find_moved(open);
    }
    recount(open);
}

void tree::refresh(const cursor& root) {
    const cursor start = root.target() ? root.target() : root;
    const bool is_new = branches_.empty() || start.identity() != root_;
    if (is_new) {
        *this = {};
        root_ = start.identity();
        branches_.push_back(std::make_unique<branch>());
    }
    branches_[0]->node = start;
    refresh(*branches_[0]);
    if (is_new && start.what() == cursor::kind::object) {
        set_open(rows(0, 1)[0], true);
    }
    // Branches that are off the screen only affect the scroll bar, so a few of them take turns.
    constexpr std::size_t turns = 16;
    std::vector<std::size_t> places = std::exchange(shown_, {});
    for (std::size_t turn = 0; turn < (std::min)(turns, branches_.size()); ++turn) {
        places.push_back(next_++ % branches_.size());
    }
    std::ranges::sort(places);
    places.erase(std::unique(places.begin(), places.end()), places.end());
    for (const std::size_t place : places) {
        if (place != 0 && place < branches_.size()) {
            refresh(*branches_[place]);
        }
    }
}

std::vector<tree::entry> tree::rows(std::size_t first, std::size_t count) {
    std::vector<entry> found;
    count = (std::min)(count, size() - (std::min)(first, size()));
    if (count == 0) {
        return found;
    }
    // Go up from the anchor to a branch that has the row, and then down to the innermost one.
    branch* open = anchor_ != nullptr ? anchor_ : branches_[0].get();
    std::size_t start = anchor_ != nullptr ? anchor_row_ : 0;
    while (first < start || first >= start + open->rows) {
        start -= 1 + rows_before(*open->parent, open->index);
        open = open->parent;
    }
    std::size_t index = first - start;
    for (auto each = open->inner.begin(); each != open->inner.end() && each->first < index;) {
        if (index > each->first + each->second->rows) {
            index -= (each++)->second->rows;
        } else {
            index -= each->first + 1;
            start = first - index;
            open = each->second;
            each = open->inner.begin();
        }
    }
    anchor_ = open;
    anchor_row_ = start;

    while (found.size() < count && open != nullptr) {
        shown_.push_back(open->place);
        const auto next = open->inner.lower_bound(index);
        const std::size_t end = next != open->inner.end() ? next->first + 1 : open->children.size();
        branch* const inside = next != open->inner.end() ? next->second : nullptr;
        const std::size_t wanted = (std::min)(end - (std::min)(index, end), count - found.size());
        for (child& each : open->children.read(index, wanted, true)) {
            const bool is_open = inside != nullptr && index == inside->index && inside->is_open;
            found.push_back({std::move(each), open, index++, is_open});
        }
        if (inside != nullptr && inside->is_open) {
            open = inside;
            index = 0;
        } else if (inside == nullptr) {
            index = open->index + 1;
            open = open->parent;
        }
    }
    if (open != nullptr) {
        shown_.push_back(open->place);
    }
    return found;
}

void tree::set_open(const entry& row, bool is_open) {
    const auto known = row.parent->inner.find(row.index);
    branch& changed = known != row.parent->inner.end() ? *known->second
                                                       : add(*row.parent, row.index, row.item.node);
    changed.is_open = is_open;
    refresh(changed);
    if (!is_open && changed.inner.empty()) {
        row.parent->inner.erase(row.index);
        remove(changed);
    }
}

std::size_t tree::reveal(std::span<const std::size_t> path) {
    // Counting after each step would take the square of the depth, so it is done on the way back.
    branch* open = branches_[0].get();
    std::size_t row = 0;
    for (std::size_t step = 0; step < path.size(); ++step) {
        const std::vector<child> next = open->children.read(path[step], 1);
        if (next.empty()) {
            break;
        }
        row += rows_before(*open, path[step]);
        if (step + 1 != path.size()) {
            ++row;
            const auto known = open->inner.find(path[step]);
            open =
                known != open->inner.end() ? known->second : &add(*open, path[step], next[0].node);
            open->is_open = true;
            open->children.refresh(open->node);
            find_moved(*open);
        }
    }
    for (; open != nullptr; open = open->parent) {
        open->rows = count_rows(*open);
    }
    anchor_ = nullptr;
    return row;
}

} // namespace keel::inline KEEL_ABI::imgui::detail
