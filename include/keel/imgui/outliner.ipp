#pragma once

#include <keel/imgui/outliner.hpp>

#include <keel/imgui/outline.hpp>

namespace keel::inline KEEL_ABI::imgui {

outliner::outliner() : state_(new detail::outline) {}

outliner::~outliner() {
    delete state_;
}

bool outliner::draw(const cursor& root, const options& given, float height) {
    return state_->draw(root, given, height);
}

std::span<const cursor> outliner::selection() const noexcept {
    return state_->selection.objects();
}

bool outliner::is_selected(const cursor& object) const {
    return state_->selection.contains(object.target());
}

void outliner::select(const cursor& object) {
    // `object` may be one of the selection's own cursors.
    const cursor kept = object.target();
    clear_selection();
    toggle(kept);
}

void outliner::toggle(const cursor& object) {
    const cursor kept = object.target();
    state_->selection.toggle({kept, {}});
    state_->reveal(is_selected(kept) ? kept : cursor{});
}

void outliner::clear_selection() noexcept {
    state_->selection.clear();
}

} // namespace keel::inline KEEL_ABI::imgui
