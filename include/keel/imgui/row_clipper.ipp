#pragma once

#include <keel/imgui/row_clipper.hpp>

#include <imgui.h>

#include <algorithm>
#include <cmath>

namespace keel::inline KEEL_ABI::imgui::detail {

inline void skip_height(double height) {
    if (height > 0) {
        ImGui::Dummy({0, static_cast<float>(height) - ImGui::GetStyle().ItemSpacing.y});
    }
}

double row_clipper::offset_of(std::size_t index) const {
    double offset = static_cast<double>(index) * usual_;
    for (auto each = heights_.begin(); each != heights_.end() && each->first < index; ++each) {
        offset += each->second - usual_;
    }
    return offset;
}

std::size_t row_clipper::index_at(double offset) const {
    for (const auto& [index, height] : heights_) {
        const double top = static_cast<double>(index) * usual_;
        if (offset < top) {
            break;
        }
        if (offset < top + height) {
            return index;
        }
        offset -= height - usual_;
    }
    return static_cast<std::size_t>(std::clamp(offset / usual_, 0.0, static_cast<double>(count_)));
}

row_clipper::window row_clipper::begin(std::size_t count) {
    if (line_ != ImGui::GetFrameHeightWithSpacing()) {
        *this = {};
        line_ = usual_ = ImGui::GetFrameHeightWithSpacing();
    }
    count_ = count;
    heights_.erase(heights_.lower_bound(count), heights_.end());

    // One more row at each end lets Tab and the arrow keys leave the visible ones.
    const ImDrawList& list = *ImGui::GetWindowDrawList();
    const double top = ImGui::GetCursorScreenPos().y;
    const double bottom = list.GetClipRectMax().y + line_ - top;
    const window visible{index_at(list.GetClipRectMin().y - line_ - top),
                         bottom < 0 ? 0 : (std::min)(index_at(bottom) + 1, count)};
    skip_height(offset_of(visible.first));
    next_ = visible.first;
    next_top_ = ImGui::GetCursorScreenPos().y;
    return visible;
}

void row_clipper::end_element(std::size_t index, bool is_open) {
    const float height = ImGui::GetCursorScreenPos().y - next_top_;
    if (!is_open && !is_measured_ && height >= 1) {
        usual_ = height;
        is_measured_ = true;
    }
    if (std::abs(height - usual_) < 0.5F) {
        heights_.erase(index);
    } else {
        heights_[index] = height;
    }
    next_ = index + 1;
    next_top_ += height;
}

void row_clipper::end() {
    skip_height(offset_of(count_) - offset_of(next_));
}

} // namespace keel::inline KEEL_ABI::imgui::detail
