#pragma once

#include <keel/imgui/widgets.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::imgui {

widgets& widgets::add(bool is_for_attribute, test applies, draw_function draw) {
    entries_.push_back({is_for_attribute, applies, std::move(draw)});
    return *this;
}

const widgets::draw_function* widgets::find(const cursor& place, const cursor& field) const {
    for (const bool wants_attribute : {true, false}) {
        for (auto each = entries_.rbegin(); each != entries_.rend(); ++each) {
            if (each->is_for_attribute == wants_attribute && each->applies(place, field)) {
                return &each->draw;
            }
        }
    }
    return nullptr;
}

} // namespace keel::inline KEEL_ABI::imgui
