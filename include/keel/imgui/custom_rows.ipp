#pragma once

#include <keel/imgui/custom_rows.hpp>

#include <keel/imgui/controls.hpp>
#include <keel/imgui/line.hpp>
#include <keel/imgui/text.hpp>
#include <keel/inspect/inspect.hpp>

#include <imgui.h>

#include <algorithm>
#include <cstddef>

namespace keel::inline KEEL_ABI::imgui::detail {

const widgets::draw_function* find_widget(const sheet& page, const row& shown) {
    return page.given.widgets != nullptr ? page.given.widgets->find(shown.targets[0], shown.field)
                                         : nullptr;
}

/// Sets those leaves of `copy` in which `after` differs from `before`.
inline result<void> copy_changed_leaves(const cursor& before, const cursor& after,
                                        const cursor& copy) {
    using kind = cursor::kind;
    const kind what = after.what();
    const std::size_t size = after.size();
    const bool has_parts = what == kind::record || what == kind::tuple ||
                           ((what == kind::list || what == kind::optional) && !after.has_keys());
    if (!has_parts || before.size() != size || copy.size() != size ||
        (size != 0 && copy[0].is_read_only())) {
        const saved_value next{after};
        return next.differs_from(before) ? next.write_to(copy) : result<void>{};
    }
    result<void> status;
    for (std::size_t index = 0; index < size && status; ++index) {
        status = copy_changed_leaves(before[index], after[index], copy[index]);
    }
    return status;
}

/// The target's value, with what a widget has changed from `before` to `after`.
inline result<value> with_changes(const cursor& target, const value& before, const value& after) {
    const catalog& types = *target.types();
    const cursor copy = inspect_new(types, target.type());
    if (!copy || after.type() != before.type()) {
        return after;
    }
    result<void> status = saved_value{target}.write_to(copy);
    if (status) {
        status =
            copy_changed_leaves(keel::inspect(types, before), keel::inspect(types, after), copy);
    }
    return status ? copy.get() : status.error();
}

/// Draws the widget, and passes what it does on to the editor.
inline void run_widget(sheet& page, const row& shown, const widgets::draw_function& draw,
                       const value& before, float width) {
    constexpr const char* id = "##custom";
    value after = before;
    ImGui::PushItemWidth(width);
    ImGui::BeginGroup();
    const bool has_changed = draw(after, shown.targets[0], shown.field);
    ImGui::EndGroup();
    ImGui::PopItemWidth();
    const bool is_active = ImGui::IsItemActive();
    if (!is_active && !has_changed) {
        return;
    }
    gesture& current = page.state.edits.hold(id, shown);
    current.is_held = is_active;
    if (has_changed) {
        current.change = [before, after, first = shown.targets[0]](
                             const value&, const cursor& target) -> result<value> {
            return target == first ? after : with_changes(target, before, after);
        };
    }
}

void draw_custom(sheet& page, const row& shown, const widgets::draw_function& draw) {
    const result<value> before = shown.targets[0].get();
    if (!before) {
        draw_text_line(page, shown, arrow::none, before.error().reason());
        return;
    }
    const bool is_mixed =
        shown.targets.size() > 1 &&
        std::ranges::any_of(shown.targets,
                            [first = saved_value{shown.targets[0]}](const cursor& each) {
                                return first.differs_from(each);
                            });
    draw_line(page, shown, arrow::none, [&](float width) {
        // With several targets the mark always has room, so the widget keeps its size in a drag.
        const float mark = shown.targets.size() > 1 ? ImGui::CalcTextSize(mixed_text).x +
                                                          (2 * ImGui::GetStyle().FramePadding.x) + 1
                                                    : 0;
        run_widget(page, shown, draw, *before, (std::max)(width - mark, 1.0F));
        if (is_mixed) {
            ImGui::SameLine(0, 0);
            dim_text(mixed_text, mark);
        }
    });
}

} // namespace keel::inline KEEL_ABI::imgui::detail
