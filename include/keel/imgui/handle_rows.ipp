#pragma once

#include <keel/imgui/handle_rows.hpp>

#include <keel/imgui/controls.hpp>
#include <keel/imgui/dragged_objects.hpp>
#include <keel/imgui/line.hpp>
#include <keel/imgui/object_walk.hpp>
#include <keel/imgui/port_rows.hpp>
#include <keel/imgui/prefab_row.hpp>
#include <keel/imgui/record_rows.hpp>
#include <keel/imgui/text.hpp>
#include <keel/inspect/inspect.hpp>
#include <keel/inspect/type_details.hpp>
#include <keel/object/cast.hpp>

#include <imgui.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

void draw_object(sheet& page, const row& objects) {
    draw_prefab_row(page, objects);
    draw_fields(page, objects);
    draw_ports(page, objects);
}

std::function<result<void>(const cursor&)> ring_test(const row& shown) {
    std::vector<cursor> owners;
    for (const cursor& each : shown.targets) {
        if (const ref<any_object> owner = each.owner()) {
            owners.push_back(keel::inspect(*each.types(), *owner));
        }
    }
    // A document's cursor has no `owner`, but a row above shows that object.
    for (const row* above = shown.parent; above != nullptr && owners.empty() && !shown.is_draft;
         above = above->parent) {
        if (!above->targets.empty() && above->targets[0].what() == cursor::kind::object) {
            owners = above->targets;
        }
    }
    return [owners](const cursor& object) -> result<void> {
        const auto under = identities_under(object);
        if (std::ranges::any_of(
                owners, [&](const cursor& each) { return under.contains(each.identity()); })) {
            return error{errc::bad_value, "the object would own itself, and never be freed"};
        }
        return {};
    };
}

/// An empty `object` empties the handles.
inline void request_target(sheet& page, const row& shown, const cursor& object) {
    const result<void> allowed = object && shown.targets[0].what() == cursor::kind::ref
                                     ? ring_test(shown)(object)
                                     : result<void>{};
    page.state.edits.request(shown, "Change", [=](transaction& changes, const cursor& each) {
        return allowed ? changes.change(each, [&] { return each.point_at(object); }) : allowed;
    });
}

inline void draw_class_choices(sheet& page, const row& shown) {
    const std::vector<std::string_view> classes = shown.targets[0].classes();
    const catalog* const types = shown.targets[0].types();
    std::vector<std::string> names;
    std::vector<std::string_view> comments;
    for (const std::string_view each : classes) {
        names.push_back("New " + std::string{each});
        comments.push_back(types != nullptr ? types->find(each)->comment() : "");
    }
    if (const auto chosen = choose_from(names, {}, page.state.filter, comments)) {
        page.state.edits.request(
            shown, "Change",
            [name = std::string{classes[*chosen]}](transaction& changes, const cursor& each) {
                return changes.change(each, [&] { return status_of(each.create(name)); });
            });
    }
}

inline void draw_object_choices(sheet& page, const row& shown) {
    const type_info* const wanted = details_of(shown.targets[0].type()).target;
    object_search& search = page.state.search;
    if (ImGui::IsWindowAppearing()) {
        search = {};
    }
    search.update(page.given.root, page.state.filter, [&](const held_object& each) {
        const ref<any_object> alive = each.object.owner();
        return (wanted == nullptr || (alive && type_of(*alive).is_a(*wanted))) &&
               matches(title_of(each.object, page.given, each.role), page.state.filter);
    });
    const std::span<const held_object> found = search.found();
    const cursor current = shown.targets[0].target();
    const id_scope scope{key_inside(0, "objects")};
    ImGui::Separator();
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(found.size()), ImGui::GetTextLineHeightWithSpacing());
    while (clipper.Step()) {
        for (int line = clipper.DisplayStart; line < clipper.DisplayEnd; ++line) {
            const auto index = static_cast<std::size_t>(line);
            const cursor& object = found[index].object;
            if (choice(index, object ? title_of(object, page.given, found[index].role) : "",
                       object && object == current) &&
                object) {
                request_target(page, shown, object);
            }
        }
    }
    if (!search.is_complete()) {
        ImGui::TextDisabled("Searching...");
    }
}

inline void draw_picker(sheet& page, const row& shown) {
    filter_box(page.state.filter, "Search");
    if (ImGui::Selectable("None")) {
        request_target(page, shown, {});
    }
    if (shown.targets[0].what() == cursor::kind::ref) {
        draw_class_choices(page, shown);
    }
    if (page.given.root) {
        draw_object_choices(page, shown);
    } else if (shown.targets[0].what() == cursor::kind::weak) {
        ImGui::TextDisabled("Drag an object here");
    }
}

/// Whether the rows above already show the object, so that opening it would go round a ring.
inline bool is_shown_above(const row& shown, const cursor& object) {
    for (const row* above = shown.parent; above != nullptr; above = above->parent) {
        if (!above->targets.empty() && above->targets[0] == object) {
            return true;
        }
    }
    return false;
}

void draw_handle(sheet& page, const row& shown) {
    std::vector<cursor> targets;
    bool has_null = false;
    for (const cursor& each : shown.targets) {
        has_null = !targets.emplace_back(each.target()) || has_null;
    }
    const row objects = shown.showing(distinct(std::move(targets)));
    const std::size_t count = objects.targets.size();
    const bool is_one = count == 1 && !has_null;
    const bool is_one_class = count > 1 && !has_null && objects.agrees_on([](const cursor& each) {
        return each.type_name();
    });
    const std::string text = is_one         ? title_of(objects.targets[0], page.given)
                             : is_one_class ? "mixed (" + objects.targets[0].type_name() + ")"
                             : count == 0   ? "none"
                                            : mixed_text;
    const bool has_inside =
        !has_null && !shown.is_draft && !is_shown_above(shown, objects.targets[0]);
    const bool shows_inside =
        draw_line(page, shown, has_inside ? arrow::closed : arrow::none, [&](float width) {
            if (begin_combo("##handle", text, !is_one, width)) {
                draw_picker(page, shown);
                ImGui::EndCombo();
            } else if (!shown.is_read_only) {
                if (const std::vector<cursor> dropped = objects_dropped_on_item();
                    !dropped.empty()) {
                    request_target(page, shown, dropped[0]);
                }
            }
        });
    if (shows_inside) {
        // Another object's rows are other widgets, so a drag does not pass from one to the next.
        const id_scope scope{objects.targets[0].identity()};
        page.state.overrides.update(objects.targets);
        draw_object(page, objects);
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail
