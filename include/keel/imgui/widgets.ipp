#pragma once

#include <keel/imgui/widgets.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::imgui {

widgets& widgets::add(bool is_for_attribute, test applies, draw_function draw) {
    entries_.push_back({is_for_attribute, applies, std::move(draw)});
    return *this;
}

const widgets::draw_function* widgets::find(const cursor& place, const cursor& field) const {
    const entry* best = nullptr;
    for (const entry& each : entries_) {
        if ((best == nullptr || each.is_for_attribute || !best->is_for_attribute) &&
            each.applies(place, field)) {
            best = &each;
        }
    }
    return best != nullptr ? &best->draw : nullptr;
}

} // namespace keel::inline KEEL_ABI::imgui
