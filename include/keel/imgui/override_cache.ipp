#pragma once

#include <keel/imgui/override_cache.hpp>

#include <keel/inspect/inspect.hpp>
#include <keel/prefab/prefab.hpp>

#include <imgui.h>

#include <algorithm>
#include <chrono>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

void instance_facts::read(const catalog& types, any_object& object) {
    result<std::vector<std::string>> found = overridden_paths(types, object);
    problem = found ? "" : found.error().message();
    paths = found ? std::move(*found) : std::vector<std::string>{};
    for (std::string& each : paths) {
        // A cursor may spell a map's key in another way. A signal has no cursor.
        if (const cursor place = keel::inspect(types, object).at_path(each)) {
            each = place.path();
        }
    }
    std::ranges::sort(paths);

    // Finding the root costs as much again. An object with overrides still has its old one.
    ref<any_object> top = root.lock();
    if (paths.empty() || !top || prefab_of(*top).empty() || !prefab_of(object).empty()) {
        top = instance_root(types, object).value_or(top);
    }
    key = top ? prefab_of(*top) : "";
    root = key.empty() ? nullptr : top;
    is_root = !key.empty() && top.get() == &object;
}

override_mark instance_facts::mark_of(std::string_view path) const {
    if (std::ranges::binary_search(paths, path, std::less<>{})) {
        return override_mark::own;
    }
    for (const char separator : {'.', '['}) {
        const std::string start = std::string{path} + separator;
        const auto next = std::ranges::lower_bound(paths, start);
        if (next != paths.end() && next->starts_with(start)) {
            return override_mark::inside;
        }
    }
    return override_mark::none;
}

/// The seconds of a frame after which no further object is read.
inline constexpr double reading_budget = 0.002;

void override_cache::start_round() {
    if (!is_unfinished_) {
        std::erase_if(entries_, [&](const auto& each) { return each.second.round != round_; });
    }
    ++round_;
    round_cost_ = paused_until_ = 0;
    is_stale_ = false;
}

void override_cache::begin_frame(bool is_new, const history* edits) {
    constexpr double cheap_round = 0.0005;
    constexpr double shortest_rest = 0.5;
    constexpr double rest_by_cost = 200;
    constexpr double pause_by_cost = 4;

    const double now = ImGui::GetTime();
    if (frame_cost_ > 2 * reading_budget) {
        paused_until_ = now + (pause_by_cost * frame_cost_);
    }
    const auto steps = edits != nullptr ? std::pair{edits->position(), edits->size()} : steps_;
    const bool has_moved = std::exchange(steps_, steps) != steps;
    const bool has_changed = std::exchange(has_new_change_, false) || has_moved;
    is_stale_ = is_stale_ || has_changed;

    // A costly round waits for the end of a drag, or of any other run of changes.
    const bool is_busy = has_changed || ImGui::IsAnyItemActive();
    const bool may_start = round_cost_ < cheap_round || !is_busy;
    const bool has_rested =
        !is_unfinished_ && now > read_at_ + (std::max)(shortest_rest, rest_by_cost * round_cost_);
    if (is_new || (may_start && (is_stale_ || has_rested))) {
        start_round();
    }
    frame_cost_ = 0;
    has_instances_ = is_unfinished_ = false;
}

void override_cache::update(const std::vector<cursor>& places) {
    using clock = std::chrono::steady_clock;
    const double now = ImGui::GetTime();
    for (const cursor& place : places) {
        const ref<any_object> object = place.owner();
        if (!object) {
            continue;
        }
        entry& known = entries_[object.get()];
        if (known.object.expired()) {
            known = {object, {}, 0};
        }
        if (known.round != round_ && (frame_cost_ > reading_budget || now < paused_until_)) {
            is_unfinished_ = true;
        } else if (std::exchange(known.round, round_) != round_) {
            const clock::time_point start = clock::now();
            known.facts.read(*place.types(), *object);
            const std::chrono::duration<double> cost = clock::now() - start;
            frame_cost_ += cost.count();
            round_cost_ += cost.count();
            read_at_ = now;
        }
        has_instances_ = has_instances_ || !known.facts.key.empty();
    }
}

const instance_facts* override_cache::find(const cursor& place) const {
    const auto found = has_instances_ ? entries_.find(place.owner().get()) : entries_.end();
    return found != entries_.end() && !found->second.facts.key.empty() ? &found->second.facts
                                                                       : nullptr;
}

} // namespace keel::inline KEEL_ABI::imgui::detail
