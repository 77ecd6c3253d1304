#pragma once

#include <keel/imgui/panel.hpp>

#include <keel/imgui/controls.hpp>
#include <keel/imgui/dragged_objects.hpp>
#include <keel/imgui/line.hpp>
#include <keel/imgui/rows.hpp>
#include <keel/imgui/sheet.hpp>

#include <imgui.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::imgui {

namespace detail {

/// Lets the border between labels and values be dragged. `top` is where the panel starts.
inline void draw_splitter(sheet& page, ImVec2 top) {
    const ImVec2 spacing = ImGui::GetStyle().ItemSpacing;
    const float bottom = ImGui::GetCursorScreenPos().y - spacing.y;
    if (bottom <= top.y || spacing.x < 1) {
        return;
    }
    ImGui::SetCursorScreenPos({page.values - spacing.x, top.y});
    ImGui::InvisibleButton("##splitter", {spacing.x, bottom - top.y});
    const float middle = page.values - (spacing.x / 2);
    if (ImGui::IsItemHovered() || ImGui::IsItemActive()) {
        ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
        ImGui::GetWindowDrawList()->AddLine({middle, top.y}, {middle, bottom},
                                            ImGui::GetColorU32(ImGuiCol_SeparatorHovered));
    }
    if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left)) {
        const float wanted = ImGui::GetMousePos().x + (spacing.x / 2) - page.left;
        page.state.label_share = std::clamp(wanted / (page.right - page.left), 0.1F, 0.8F);
    }
}

/// The panels of `inspect`. ImGui cannot own anything that has a destructor, so a window stores
/// only a panel's number. A new ImGui context therefore starts with new panels.
class panel_store {
public:
    static panel_store& shared() {
        static panel_store store;
        return store;
    }

    /// The panel for this call. Several calls in one scope of ImGui's ids each have their own.
    panel& next() {
        const std::lock_guard locked{lock_};
        drop_unused();
        for (int call = 0;; ++call) {
            ImGui::PushID(call);
            const ImGuiID id = ImGui::GetID("keel panel");
            ImGui::PopID();
            int& number = *ImGui::GetStateStorage()->GetIntRef(id);
            number = number != 0 ? number : ++last_number_;
            entry& found = entries_[number];
            if (found.context == nullptr || found.frame != ImGui::GetFrameCount()) {
                found.context = ImGui::GetCurrentContext();
                found.frame = ImGui::GetFrameCount();
                return found.shown;
            }
        }
    }

private:
    struct entry {
        panel shown;
        const ImGuiContext* context = nullptr;
        int frame = 0;
    };

    void drop_unused() {
        constexpr int frames_kept = 36000;
        const int now = ImGui::GetFrameCount();
        if (std::exchange(swept_, now) != now) {
            // A frame in the future was that of an earlier context at the same address.
            std::erase_if(entries_, [&](const auto& each) {
                return each.second.context == ImGui::GetCurrentContext() &&
                       (each.second.frame > now ||
                        (now - each.second.frame > frames_kept &&
                         !each.second.shown.state_->edits.has_unwritten_text()));
            });
        }
    }

    std::mutex lock_;
    std::map<int, entry> entries_;
    int last_number_ = 0;
    int swept_ = 0;
};

} // namespace detail

panel::panel() : state_(new detail::panel_state) {}

panel::~panel() {
    delete state_;
}

bool panel::draw(std::span<const cursor> targets, const options& given) {
    detail::panel_state& state = *state_;
    detail::row top;
    top.targets = detail::distinct({targets.begin(), targets.end()});

    // The selection is part of each widget's id, so no drag or text passes on to another object.
    auto selection = static_cast<detail::row_key>(reinterpret_cast<std::uintptr_t>(this));
    for (const cursor& each : top.targets) {
        selection =
            detail::key_inside(detail::key_inside(selection, each.identity()), each.type_name());
    }
    const bool is_new = std::exchange(state.selection, selection) != selection;
    const int last_frame = std::exchange(state.frame, ImGui::GetFrameCount());
    state.edits.begin_frame(is_new, state.frame != last_frame + 1);
    state.overrides.begin_frame(is_new || state.frame != last_frame + 1, given.history);
    if (is_new) {
        state.rows.clear();
    }
    if (!ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup)) {
        state.search = {};
    }
    detail::are_objects_dragged();
    if (detail::takes_items()) {
        const detail::id_scope scope{selection};
        const ImVec2 start = ImGui::GetCursorScreenPos();
        const float width = detail::available_size().x;
        detail::sheet page{state,
                           given,
                           &detail::draw_row,
                           start.x,
                           start.x + width,
                           start.x +
                               static_cast<float>(static_cast<int>(width * state.label_share))};
        ImGui::BeginGroup();
        detail::draw_message(page, 0, start.x);
        if (!top.targets.empty()) {
            top.key = 1;
            state.overrides.update(top.targets);
            detail::draw_selection(page, top);
            detail::draw_splitter(page, start);
        } else if (targets.size() == 1) {
            detail::dim_text(targets[0].status().error().reason(), width);
        }
        ImGui::EndGroup();
    }
    const bool has_changed = state.edits.end_frame(given);
    if (has_changed) {
        state.overrides.note_change();
    }
    return has_changed;
}

bool inspect(const cursor& target, const options& given) {
    return imgui::inspect(std::span{&target, 1}, given);
}

bool inspect(std::span<const cursor> targets, const options& given) {
    return detail::panel_store::shared().next().draw(targets, given);
}

} // namespace keel::inline KEEL_ABI::imgui
