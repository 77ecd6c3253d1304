#pragma once

#include <keel/imgui/record_rows.hpp>

#include <keel/imgui/controls.hpp>
#include <keel/imgui/custom_rows.hpp>
#include <keel/imgui/line.hpp>
#include <keel/imgui/number_rows.hpp>
#include <keel/imgui/text.hpp>

#include <imgui.h>

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

void draw_fields(sheet& page, const row& whole) {
    const bool is_one_type = whole.agrees_on([](const cursor& each) { return each.type_name(); });
    std::vector<cursor> fields;
    static_cast<void>(
        whole.targets[0].for_each_field([&](const cursor& field) { fields.push_back(field); }));
    for (const cursor& field : fields) {
        const std::string name{field.name()};
        row inner = whole.child(key_inside(whole.key, name), name);
        inner.field = field;
        inner.is_field = true;
        inner.targets.reserve(whole.targets.size());
        inner.targets.push_back(field);
        for (std::size_t index = 1; index < whole.targets.size(); ++index) {
            cursor other = whole.targets[index][name];
            if (!is_one_type &&
                (other.type() != field.type() || other.type_name() != field.type_name())) {
                break;
            }
            inner.targets.push_back(std::move(other));
        }
        if (inner.targets.size() == whole.targets.size()) {
            page.draw_row(page, std::move(inner));
        }
    }
}

/// Only a selected object's own structs are open at first.
inline arrow arrow_of_part(const row& shown) {
    return shown.depth == 0 && shown.is_field ? arrow::open : arrow::closed;
}

void draw_record(sheet& page, const row& shown) {
    const cursor& first = shown.targets[0];
    bool shows_fields = false;
    if (fits_one_line(first)) {
        shows_fields = draw_line(page, shown, arrow::closed,
                                 [&](float width) { draw_numbers_in_line(page, shown, width); });
    } else {
        const std::string name = shown.agrees_on(name_field_of) ? name_field_of(first) : mixed_text;
        shows_fields =
            draw_text_line(page, shown, first.size() != 0 ? arrow_of_part(shown) : arrow::none,
                           name.empty() ? first.type_name() : name);
    }
    if (shows_fields) {
        draw_fields(page, shown);
    }
}

inline void draw_alternatives(sheet& page, const row& shown, std::string_view current) {
    const std::vector<std::string_view> labels = shown.targets[0].alternatives();
    const std::vector<std::string> names(labels.begin(), labels.end());
    if (const std::optional<std::size_t> chosen = choose_from(names, current, {})) {
        page.state.edits.request(
            shown, "Change",
            [name = names[*chosen]](transaction& changes, const cursor& each) -> result<void> {
                if (each.name_at(0) == name) {
                    return {};
                }
                return changes.change(each, [&] { return status_of(each.choose(name)); });
            });
    }
}

void draw_variant(sheet& page, const row& shown) {
    const bool is_mixed = !shown.agrees_on([](const cursor& each) { return each.name_at(0); });
    const std::string name{is_mixed ? mixed_text : shown.targets[0].name_at(0)};
    row content = shown.child(key_inside(shown.key, name), name);
    content.field = shown.field;
    content.targets = parts_at(shown.targets, 0);
    const bool is_struct = content.targets[0].what() == cursor::kind::record &&
                           !content.targets[0].is_link() && find_widget(page, content) == nullptr;
    const bool is_empty = is_mixed || (is_struct && content.targets[0].size() == 0);
    const bool shows_content =
        draw_line(page, shown, is_empty ? arrow::none : arrow_of_part(shown), [&](float width) {
            if (begin_combo("##variant", name, is_mixed, width)) {
                draw_alternatives(page, shown, is_mixed ? "" : name);
                ImGui::EndCombo();
            }
        });
    if (shows_content && is_struct) {
        content.depth = shown.depth;
        draw_fields(page, content);
    } else if (shows_content) {
        page.draw_row(page, std::move(content));
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail
