#pragma once

#include <keel/imgui/tree_rows.hpp>

#include <keel/imgui/controls.hpp>
#include <keel/imgui/text.hpp>
#include <keel/prefab/prefab.hpp>

#include <cstdint>
#include <string>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

bool has_children(const tree::entry& row) {
    constexpr int farthest = 32;
    const std::uint64_t identity = row.item.node.identity();
    const tree::branch* above = row.parent;
    for (int steps = 0; steps < farthest && !row.is_open && above->parent != nullptr; ++steps) {
        if (std::exchange(above, above->parent)->node.identity() == identity) {
            return false;
        }
    }
    return child_list{row.item.node}.size() != 0;
}

float draw_prefab_tag(ImVec2 start, float right, const cursor& node) {
    const ref<any_object> object = node.what() == cursor::kind::object ? node.owner() : nullptr;
    const std::string key = object ? prefab_of(*object) : "";
    if (key.empty()) {
        return right;
    }
    if (wants_tooltip()) {
        show_tooltip("Instance of " + one_line(key));
    }
    constexpr const char* tag = "prefab";
    const float gap = ImGui::GetStyle().ItemSpacing.x;
    const float left = right - ImGui::CalcTextSize(tag).x - gap;
    paint_text({left, start.y}, right, tag, ImGuiCol_CheckMark);
    return left - gap;
}

void paint_names(ImVec2 start, float right, const held_object& found, const options& given) {
    const cursor& node = found.object;
    if (node.what() != cursor::kind::object) {
        paint_text(start, right, node ? node.path() : "none", ImGuiCol_TextDisabled);
        return;
    }
    const std::string name = name_of(node, given, found.role);
    const float end = paint_text(start, right, name);
    if (const std::string class_name = node.type_name(); class_name != name) {
        paint_text({end + ImGui::GetStyle().ItemSpacing.x, start.y}, right, class_name,
                   ImGuiCol_TextDisabled);
    }
}

held_object held_object_of(const tree::entry& row) {
    // The top branch has the root itself as its child, if that is an object.
    const bool is_root = row.parent->parent == nullptr && row.parent->node == row.item.node;
    return {row.item.node, is_root ? cursor{} : row.parent->node, row.item.role()};
}

} // namespace keel::inline KEEL_ABI::imgui::detail
