#pragma once

#include <keel/imgui/dragged_objects.hpp>

#include <imgui.h>

#include <mutex>

namespace keel::inline KEEL_ABI::imgui {

namespace detail {

inline constexpr const char* objects_payload = "keel objects";

/// ImGui copies a payload's bytes, which a cursor does not allow. So the cursors wait here.
struct drag_store {
    std::mutex lock;
    const ImGuiContext* context = nullptr;
    std::vector<cursor> objects;

    static drag_store& shared() {
        static drag_store store;
        return store;
    }
};

bool are_objects_dragged() {
    if (const ImGuiPayload* const payload = ImGui::GetDragDropPayload();
        payload != nullptr && payload->IsDataType(objects_payload)) {
        return true;
    }
    drag_store& store = drag_store::shared();
    const std::lock_guard locked{store.lock};
    if (store.context == ImGui::GetCurrentContext()) {
        store.objects.clear();
    }
    return false;
}

std::vector<cursor> objects_dropped_on_item() {
    std::vector<cursor> objects;
    if (ImGui::BeginDragDropTarget()) {
        objects = accept_dragged_objects();
        ImGui::EndDragDropTarget();
    }
    return objects;
}

} // namespace detail

void set_dragged_objects(std::span<const cursor> objects) {
    ImGui::SetDragDropPayload(detail::objects_payload, nullptr, 0);
    detail::drag_store& store = detail::drag_store::shared();
    const std::lock_guard locked{store.lock};
    store.context = ImGui::GetCurrentContext();
    store.objects.clear();
    for (const cursor& each : objects) {
        store.objects.push_back(each.target());
    }
}

std::vector<cursor> accept_dragged_objects(int flags) {
    if (ImGui::AcceptDragDropPayload(detail::objects_payload, flags) == nullptr) {
        return {};
    }
    detail::drag_store& store = detail::drag_store::shared();
    const std::lock_guard locked{store.lock};
    std::vector<cursor> alive = store.objects;
    std::erase_if(alive, [](const cursor& each) { return !each; });
    return alive;
}

} // namespace keel::inline KEEL_ABI::imgui
