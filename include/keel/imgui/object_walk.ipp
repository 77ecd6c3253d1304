#pragma once

#include <keel/imgui/object_walk.hpp>

#include <imgui.h>

#include <algorithm>
#include <chrono>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

object_walk::object_walk(const cursor& root) {
    levels_.push_back({root.target() ? cursor{} : root, {}});
    levels_.back().children.refresh_as_top(root);
}

std::optional<held_object> object_walk::next() {
    constexpr std::size_t batch_size = 512;
    while (!levels_.empty()) {
        level& top = levels_.back();
        if (top.batch.empty()) {
            top.batch = top.children.read(top.next, batch_size);
            std::ranges::reverse(top.batch);
        }
        if (top.batch.empty()) {
            levels_.pop_back();
            continue;
        }
        held_object found{top.batch.back().node, top.node, top.batch.back().role()};
        top.batch.pop_back();
        path_.resize(levels_.size());
        path_.back() = top.next++;
        if (const std::uint64_t identity = found.object.identity();
            identity != 0 && seen_.insert(identity).second) {
            levels_.push_back({found.object, child_list{found.object}});
            return found;
        }
    }
    return std::nullopt;
}

bool object_walk::run_briefly(const std::function<bool(const held_object&)>& visit) {
    // A small graph is always done in one frame, however slow the build.
    constexpr int least_steps = 200;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds{3};
    for (int steps = 0; steps < least_steps || std::chrono::steady_clock::now() < deadline;
         ++steps) {
        if (const std::optional<held_object> found = next(); !found || !visit(*found)) {
            return true;
        }
    }
    return false;
}

std::unordered_set<std::uint64_t> identities_under(const cursor& object) {
    std::unordered_set<std::uint64_t> identities;
    object_walk walk{object};
    while (const std::optional<held_object> found = walk.next()) {
        identities.insert(found->object.identity());
    }
    return identities;
}

void object_search::update(const cursor& root, std::string_view filter,
                           const std::function<bool(const held_object&)>& is_wanted) {
    constexpr double seconds_between = 1;
    if (root.identity() != root_ || filter != filter_) {
        *this = {};
        root_ = root.identity();
        filter_ = filter;
    }
    if (!walk_ && ImGui::GetTime() >= next_start_) {
        walk_.emplace(root);
    }
    const auto keep_if_wanted = [&](const held_object& each) {
        if (each.object.what() == cursor::kind::object && is_wanted(each)) {
            partial_.push_back(each);
        }
        return true;
    };
    if (walk_ && walk_->run_briefly(keep_if_wanted)) {
        walk_.reset();
        complete_ = std::exchange(partial_, {});
        is_complete_ = true;
        next_start_ = ImGui::GetTime() + seconds_between;
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail
