#pragma once

#include <keel/imgui/selection.hpp>

namespace keel::inline KEEL_ABI::imgui::detail {

bool selected_objects::contains(const cursor& object) const {
    // A new object may have the identity of a dead one.
    const auto found = by_identity_.find(object.identity());
    return found != by_identity_.end() && found->second.object;
}

held_object selected_objects::with_holder(const cursor& object) const {
    return contains(object) ? by_identity_.find(object.identity())->second
                            : held_object{object, {}};
}

void selected_objects::add(const held_object& found) {
    if (found.object.what() == cursor::kind::object) {
        if (!contains(found.object)) {
            objects_.push_back(found.object);
        }
        by_identity_[found.object.identity()] = found;
    }
}

void selected_objects::toggle(const held_object& found) {
    if (contains(found.object)) {
        by_identity_.erase(found.object.identity());
        std::erase(objects_, found.object);
    } else {
        add(found);
    }
}

void selected_objects::clear() noexcept {
    objects_.clear();
    by_identity_.clear();
}

void selected_objects::drop_dead() {
    if (std::erase_if(objects_, [](const cursor& each) { return !each; }) != 0) {
        std::erase_if(by_identity_, [](const auto& each) { return !each.second.object; });
    }
}

void selected_objects::forget_holders() {
    for (auto& [identity, each] : by_identity_) {
        each.holder = {};
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail
