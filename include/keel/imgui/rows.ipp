#pragma once

#include <keel/imgui/rows.hpp>

#include <keel/imgui/choice_rows.hpp>
#include <keel/imgui/container_rows.hpp>
#include <keel/imgui/controls.hpp>
#include <keel/imgui/custom_rows.hpp>
#include <keel/imgui/handle_rows.hpp>
#include <keel/imgui/line.hpp>
#include <keel/imgui/number_rows.hpp>
#include <keel/imgui/record_rows.hpp>
#include <keel/imgui/text.hpp>
#include <keel/imgui/text_rows.hpp>

#include <imgui.h>

#include <algorithm>
#include <string>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Moves the row's optionals to its check boxes. False if some optional has no value to show.
inline bool enter_optionals(const sheet& page, row& shown) {
    while (shown.targets[0].what() == cursor::kind::optional &&
           find_widget(page, shown) == nullptr) {
        shown.optionals.push_back(shown.targets);
        if (std::ranges::any_of(shown.targets,
                                [](const cursor& each) { return each.size() == 0; })) {
            return false;
        }
        shown.targets = parts_at(shown.targets, 0);
    }
    return true;
}

void draw_row(sheet& page, row shown) {
    using kind = cursor::kind;
    if (!enter_optionals(page, shown)) {
        const bool is_mixed = !shown.agrees_on([](const cursor& each) { return each.size(); });
        draw_text_line(page, shown, arrow::none, is_mixed ? mixed_text : "none");
        return;
    }
    shown.is_read_only = is_any_read_only(shown.targets);
    if (const widgets::draw_function* const custom = find_widget(page, shown)) {
        return draw_custom(page, shown, *custom);
    }
    const cursor& first = shown.targets[0];
    switch (first.what()) {
    case kind::boolean:
        return draw_bool(page, shown);
    case kind::integer:
    case kind::real:
        return draw_number(page, shown);
    case kind::string:
        return first.is_asset() ? draw_asset(page, shown) : draw_string(page, shown);
    case kind::enumerator:
        return draw_enum(page, shown);
    case kind::ref:
    case kind::weak:
        return draw_handle(page, shown);
    case kind::list:
    case kind::map:
    case kind::tuple:
        return draw_container(page, shown);
    case kind::variant:
        return draw_variant(page, shown);
    case kind::record:
        return first.is_link() ? draw_link(page, shown) : draw_record(page, shown);
    default:
        const result<void> status = first.status();
        draw_text_line(page, shown, arrow::none,
                       status ? first.type_name() : status.error().reason());
    }
}

void draw_selection(sheet& page, const row& top) {
    const cursor& first = top.targets[0];
    const cursor::kind what = first.what();
    const bool is_one_kind = top.agrees_on([](const cursor& each) { return each.what(); });
    if (is_one_kind && what == cursor::kind::object) {
        dim_text(top.targets.size() == 1 ? title_of(first, page.given)
                                         : count_of(top.targets.size(), "object"),
                 page.right - page.left);
        return draw_object(page, top);
    }
    row only = top.child(key_inside(top.key, first.name()),
                         first.name().empty() ? "value" : std::string{first.name()});
    only.targets = top.targets;
    only.field = first;
    only.is_field = !first.name().empty();
    if (is_one_kind && what == cursor::kind::record && !first.is_link() &&
        find_widget(page, only) == nullptr) {
        draw_fields(page, top);
    } else if (top.agrees_on([](const cursor& each) { return each.type_name(); })) {
        if (what == cursor::kind::list || what == cursor::kind::map || is_handle(what)) {
            page.state.is_open.try_emplace(only.key, true);
        }
        draw_row(page, std::move(only));
    } else {
        dim_text("These have nothing in common", page.right - page.left);
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail
