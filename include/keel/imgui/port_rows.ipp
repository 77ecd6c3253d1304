#pragma once

#include <keel/imgui/port_rows.hpp>

#include <keel/catalog/class_info.hpp>
#include <keel/imgui/controls.hpp>
#include <keel/imgui/drafts.hpp>
#include <keel/imgui/line.hpp>
#include <keel/imgui/text.hpp>
#include <keel/imgui/wire_rows.hpp>
#include <keel/inspect/calls.hpp>
#include <keel/object/cast.hpp>

#include <imgui.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// The signals and slots that all the objects have, with one name and the same parameters.
inline std::vector<member_info> common_ports(const row& objects) {
    std::vector<member_info> common = ports_of(objects.targets[0]);
    std::string last_class = objects.targets[0].type_name();
    for (const cursor& each : objects.targets) {
        if (common.empty() || each.type_name() == last_class) {
            continue;
        }
        last_class = each.type_name();
        std::erase_if(common, [theirs = ports_of(each)](const member_info& ours) {
            return std::ranges::none_of(theirs, [&](const member_info& other) {
                return other.kind == ours.kind && other.name == ours.name &&
                       other.parameters == ours.parameters;
            });
        });
    }
    return common;
}

inline void request_call(sheet& page, const row& shown, const std::vector<cursor>& drafts) {
    const auto call = [name = shown.label, drafts](transaction& changes,
                                                   const cursor& object) -> result<void> {
        compound arguments;
        for (const cursor& each : drafts) {
            const result<value> argument = value_of_draft(each);
            if (!argument) {
                return argument.error();
            }
            arguments.push_back(*argument);
        }
        changes.add_unknown_change();
        const result<value> returned = call_with(*object.types(), *object.owner(), name, arguments);
        if (returned && returned->has_value()) {
            changes.note += (changes.note.empty() ? "Returned " : ", ") + returned->text();
        }
        return returned ? result<void>{} : returned.error();
    };
    page.state.edits.request(shown, "Call", call);
}

inline void draw_slot(sheet& page, const row& heading, const member_info& slot) {
    row shown = heading.child(key_inside(heading.key, slot.name), std::string{slot.name});
    shown.targets = heading.targets;
    shown.comment = slot.comment;
    shown.is_read_only = !slot.is_const && is_any_read_only(shown.targets);

    std::vector<cursor>& drafts = page.state.rows[shown.key].drafts;
    for (std::size_t index = drafts.size(); index < slot.parameters.size(); ++index) {
        drafts.push_back(make_draft(*shown.targets[0].types(), slot.parameters[index]));
    }
    std::string text = "Call";
    arrow at_first = drafts.empty() ? arrow::none : arrow::closed;
    for (const cursor& each : drafts) {
        const result<value> argument = value_of_draft(each);
        const bool is_object = is_handle(each.what());
        text += &each == drafts.data() ? " with " : ", ";
        text += is_object  ? (each.target() ? name_of(each.target(), page.given) : "none")
                : argument ? argument->text()
                           : "?";
        // An object has no useful default, so its picker is shown at once.
        at_first = is_object ? arrow::open : at_first;
    }
    const bool shows_arguments = draw_line(page, shown, at_first, [&](float width) {
        if (text_button("##call", text, width)) {
            request_call(page, shown, drafts);
        }
    });
    for (std::size_t index = 0; shows_arguments && index < drafts.size(); ++index) {
        page.draw_row(page, draft_row(shown, key_inside(shown.key, index),
                                      parameter_label(slot, index), drafts[index]));
    }
}

void draw_ports(sheet& page, const row& objects) {
    const std::vector<member_info> ports = common_ports(objects);
    const auto count =
        static_cast<std::size_t>(std::ranges::count(ports, member_kind::slot, &member_info::kind));
    if (count != 0) {
        row heading = objects.child(key_inside(objects.key, "(slots)"), "Slots");
        heading.targets = objects.targets;
        if (draw_heading(page, heading, objects.depth < 0 ? arrow::open : arrow::closed)) {
            for (const member_info& each : ports) {
                if (each.kind == member_kind::slot) {
                    draw_slot(page, heading, each);
                }
            }
        }
    }
    if (!ports.empty()) {
        draw_wires(page, objects, ports);
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail
