#pragma once

#include <keel/imgui/prefab_row.hpp>

#include <keel/imgui/controls.hpp>
#include <keel/imgui/line.hpp>
#include <keel/imgui/override_controls.hpp>
#include <keel/imgui/text.hpp>

#include <imgui.h>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::imgui::detail {

void draw_prefab_row(sheet& page, const row& objects) {
    const override_cache& cache = page.state.overrides;
    if (!cache.has_instances()) {
        return;
    }
    const instance_facts* first = nullptr;
    std::string_view problem;
    bool is_mixed = false;
    bool has_root = false;
    for (const cursor& each : objects.targets) {
        const instance_facts* const facts = cache.find(each);
        first = first != nullptr ? first : facts;
        is_mixed = is_mixed || facts == nullptr || facts->key != first->key;
        if (facts != nullptr) {
            has_root = has_root || facts->is_root;
            problem = problem.empty() ? facts->problem : problem;
        }
    }
    if (first == nullptr || (objects.depth >= 0 && !has_root)) {
        return;
    }
    row shown =
        objects.child(key_inside(objects.key, "(prefab)"), has_root ? "Instance of" : "Part of");
    shown.targets = objects.targets;
    shown.is_read_only = is_any_read_only(shown.targets);
    draw_line(page, shown, arrow::none, [&](float width) {
        if (begin_combo("##prefab", is_mixed ? mixed_text : first->key, is_mixed, width)) {
            instance_menu(page, shown, has_root);
            ImGui::EndCombo();
        }
    });
    if (!problem.empty()) {
        message_text("Its overrides are not known: " + std::string{problem}, true, page.right);
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail
