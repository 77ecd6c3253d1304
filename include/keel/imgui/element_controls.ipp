#pragma once

#include <keel/imgui/element_controls.hpp>

#include <keel/imgui/controls.hpp>

#include <imgui.h>

#include <cstddef>
#include <cstring>

namespace keel::inline KEEL_ABI::imgui::detail {

inline void request_move(sheet& page, const row& list, std::size_t from, std::size_t to) {
    page.state.edits.request(list, "Reorder", [from, to](transaction& changes, const cursor& each) {
        return changes.move(each, from, to);
    });
}

inline void request_removal(sheet& page, const row& shown) {
    const row container = shown.showing(shown.parent->targets);
    page.state.edits.request(container, "Remove from",
                             [place = *shown.element](transaction& changes, const cursor& each) {
                                 return changes.erase(each, place.index, place.key);
                             });
}

void drag_element(sheet& page, const row& shown) {
    constexpr const char* payload_type = "keel element";
    struct dragged_element {
        row_key list;
        std::size_t index;
    };
    dragged_element own{key_inside(page.state.selection, shown.parent->key), shown.element->index};
    if (ImGui::BeginDragDropSource()) {
        ImGui::SetDragDropPayload(payload_type, &own, sizeof own);
        ImGui::Text("Move [%llu]", static_cast<unsigned long long>(own.index));
        ImGui::EndDragDropSource();
    }
    const ImGuiPayload* const payload = ImGui::GetDragDropPayload();
    if (payload == nullptr || !payload->IsDataType(payload_type)) {
        return;
    }
    dragged_element dragged{};
    std::memcpy(&dragged, payload->Data, sizeof dragged);
    if (dragged.list == own.list && ImGui::BeginDragDropTarget()) {
        if (ImGui::AcceptDragDropPayload(payload_type) != nullptr) {
            request_move(page, *shown.parent, dragged.index, own.index);
        }
        ImGui::EndDragDropTarget();
    }
}

void element_menu(sheet& page, const row& shown) {
    const std::size_t index = shown.element->index;
    if (shown.element->can_move) {
        if (ImGui::MenuItem("Insert above")) {
            page.state.edits.request(*shown.parent, "Add to",
                                     [index](transaction& changes, const cursor& each) {
                                         return changes.insert(each, index);
                                     });
        }
        const std::size_t last = shown.element->count - 1;
        const auto move_item = [&](const char* label, std::size_t to) {
            if (ImGui::MenuItem(label, nullptr, false, to != index && to <= last)) {
                request_move(page, *shown.parent, index, to);
            }
        };
        move_item("Move to top", 0);
        move_item("Move up", index - 1);
        move_item("Move down", index + 1);
        move_item("Move to bottom", last);
    }
    if (ImGui::MenuItem("Remove")) {
        request_removal(page, shown);
    }
}

void remove_button(sheet& page, const row& shown) {
    if (sign_button("x", "Remove")) {
        request_removal(page, shown);
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail
