#pragma once

#include <keel/imgui/wire_rows.hpp>

#include <keel/catalog/class_info.hpp>
#include <keel/imgui/controls.hpp>
#include <keel/imgui/drafts.hpp>
#include <keel/imgui/dragged_objects.hpp>
#include <keel/imgui/line.hpp>
#include <keel/imgui/text.hpp>
#include <keel/inspect/inspect.hpp>
#include <keel/inspect/type_details.hpp>
#include <keel/inspect/wiring.hpp>
#include <keel/object/cast.hpp>
#include <keel/wire/from_signal.hpp>
#include <keel/wire/listing.hpp>

#include <imgui.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace keel::inline KEEL_ABI::imgui::detail {

std::vector<member_info> ports_of(const cursor& object) {
    const ref<any_object> alive = object.owner();
    const class_info* const info = alive ? object.types()->find(type_of(*alive)) : nullptr;
    std::vector<member_info> ports =
        info != nullptr ? members_of(*info) : std::vector<member_info>{};
    std::erase_if(ports, [](const member_info& each) { return each.kind == member_kind::field; });
    return ports;
}

std::string parameter_label(const member_info& port, std::size_t index) {
    return std::to_string(index + 1) + ": " + port.parameters[index].name();
}

inline std::string signature_of(const member_info& port) {
    std::string text;
    for (const data_type& each : port.parameters) {
        text += (text.empty() ? "" : ", ") + each.name();
    }
    return std::string{port.name} + "(" + text + ")";
}

/// The slot with its constants, and `_` for an argument that the signal gives.
inline std::string call_text(const wire_info& wire) {
    std::string text;
    for (const value& each : wire.constants) {
        const bool is_gap = each.type() == value{from_signal}.type();
        text += (text.empty() ? "" : ", ") + (is_gap ? "_" : each.text());
    }
    return std::string{wire.slot_name} + (text.empty() ? "" : "(" + text + ")") +
           (wire.link.blocked() ? ", blocked" : "");
}

inline void draw_wire(sheet& page, const row& parent, const wire_info& wire, std::size_t index,
                      bool is_outgoing) {
    const catalog& types = *parent.targets[0].types();
    const std::string other =
        name_of(keel::inspect(types, is_outgoing ? *wire.target : *wire.sender), page.given);
    row shown =
        parent.child(key_inside(parent.key, index),
                     is_outgoing ? "to " + other : other + "." + std::string{wire.signal_name});
    shown.is_read_only = is_any_read_only(parent.targets);
    draw_line(page, shown, arrow::none, [&](float width) {
        dim_text(call_text(wire), less_button(width));
        same_line();
        if (sign_button("x", "Remove the wire")) {
            shown.targets = {keel::inspect(types, *wire.sender)};
            page.state.edits.request(
                shown, "Remove the wire",
                [link = wire.link](transaction& changes, const cursor& sender) {
                    link.disconnect();
                    changes.add(sender, nullptr);
                    return result<void>{};
                });
        }
    });
}

inline void draw_wire_list(sheet& page, const row& parent, std::span<const wire_info> wires,
                           bool is_outgoing) {
    row_clipper& clipper = page.state.rows[parent.key].clipper;
    const row_clipper::window visible = clipper.begin(wires.size());
    for (std::size_t index = visible.first; index < visible.last; ++index) {
        draw_wire(page, parent, wires[index], index, is_outgoing);
        clipper.end_element(index, false);
    }
    clipper.end();
}

inline void request_wire(sheet& page, const row& signal_row, const row_memory& form) {
    const auto add_wire = [name = signal_row.label, target = form.wire_target.target(),
                           slot = form.wire_slot, drafts = form.drafts,
                           is_constant = form.is_constant](transaction& changes,
                                                           const cursor& sender) -> result<void> {
        compound constants;
        for (std::size_t index = 0; index < drafts.size(); ++index) {
            if (is_constant[index]) {
                const result<value> constant = value_of_draft(drafts[index]);
                if (!constant) {
                    return constant.error();
                }
                constants.resize(index, from_signal);
                constants.push_back(*constant);
            }
        }
        const ref<any_object> alive = target.owner();
        const result<connection> made =
            alive ? keel::wire(*sender.types(), *sender.owner(), name, *alive, slot, constants)
                  : target.status().error();
        if (!made) {
            return made.error();
        }
        changes.add(sender, [link = *made] {
            link.disconnect();
            return result<void>{};
        });
        return {};
    };
    page.state.edits.request(signal_row, "Wire", add_wire);
}

/// Takes the slot for a new wire. At first, the signal gives as many arguments as it has.
inline void choose_slot(row_memory& form, const member_info& slot, const member_info& source) {
    form.wire_slot = slot.name;
    form.drafts.clear();
    form.is_constant.clear();
    const std::size_t count = slot.parameters.size();
    for (std::size_t index = 0; index < count; ++index) {
        form.drafts.push_back(make_draft(*form.wire_target.types(), slot.parameters[index]));
        form.is_constant.push_back(index + source.parameters.size() < count);
    }
}

inline void draw_constant(sheet& page, const row& parent, row_memory& form, const member_info& slot,
                          std::size_t index) {
    const row shown = parent.child(key_inside(key_inside(parent.key, "(argument)"), index),
                                   parameter_label(slot, index));
    draw_line(page, shown, arrow::none, [&](float width) {
        const std::vector<std::string> names{"from the signal", "a constant"};
        const std::string& current = names[form.is_constant[index] ? 1 : 0];
        if (begin_combo("##source", current, false, width)) {
            if (const std::optional<std::size_t> chosen = choose_from(names, current, {})) {
                form.is_constant[index] = *chosen == 1;
            }
            ImGui::EndCombo();
        }
    });
    if (form.is_constant[index]) {
        page.draw_row(
            page, draft_row(shown, key_inside(shown.key, slot.name), "value", form.drafts[index]));
    }
}

inline void draw_wire_form(sheet& page, const row& signal_row, const member_info& source,
                           row_memory& form) {
    const auto key = [&](std::string_view part) { return key_inside(signal_row.key, part); };
    page.draw_row(page, draft_row(signal_row, key("(target)"), "target", form.wire_target));

    const std::vector<member_info> ports = ports_of(form.wire_target.target());
    const auto slot = std::ranges::find(ports, form.wire_slot, &member_info::name);
    const bool has_slot = slot != ports.end() && slot->parameters.size() == form.drafts.size();
    std::optional<std::size_t> chosen;
    draw_line(page, signal_row.child(key("(slot)"), "slot"), arrow::none, [&](float width) {
        const std::string current = has_slot ? signature_of(*slot) : "none";
        if (begin_combo("##slot", current, !has_slot, width)) {
            std::vector<std::string> names;
            std::vector<std::string_view> comments;
            for (const member_info& each : ports) {
                names.push_back(signature_of(each));
                comments.push_back(each.comment);
            }
            chosen = choose_from(names, current, {}, comments);
            ImGui::EndCombo();
        }
    });
    for (std::size_t index = 0; has_slot && index < form.drafts.size(); ++index) {
        draw_constant(page, signal_row, form, *slot, index);
    }
    row last = signal_row.child(key("(add)"), {});
    last.is_read_only = !has_slot;
    draw_line(page, last, arrow::none, [&](float width) {
        if (text_button("##add", "Add the wire", width)) {
            request_wire(page, signal_row, form);
        }
    });
    if (chosen) {
        choose_slot(form, ports[*chosen], source);
    }
}

inline void draw_signal(sheet& page, const row& heading, const member_info& source) {
    row shown = heading.child(key_inside(heading.key, source.name), std::string{source.name});
    shown.targets = heading.targets;
    shown.comment = source.comment;
    shown.signal_name = source.name;
    shown.is_read_only = is_any_read_only(shown.targets);
    const auto wires_of = [&](const cursor& sender) {
        std::vector<wire_info> wires = wires_from(*sender.owner());
        std::erase_if(wires,
                      [&](const wire_info& each) { return each.signal_name != source.name; });
        return wires;
    };
    const std::vector<wire_info> wires = wires_of(shown.targets[0]);
    const bool is_mixed =
        !shown.agrees_on([&](const cursor& each) { return wires_of(each).size(); });

    row_memory& form = page.state.rows[shown.key];
    const auto open_form = [&](const cursor& target) {
        form.wire_target = make_draft(*shown.targets[0].types(), data_type_of<weak<any_object>>());
        static_cast<void>(form.wire_target.point_at(target));
        page.state.is_open[shown.key] = true;
    };
    const bool lists_wires = shown.targets.size() == 1 && !wires.empty();
    const bool has_inside = lists_wires || form.wire_target;
    const bool shows_inside =
        draw_line(page, shown, has_inside ? arrow::open : arrow::none, [&](float width) {
            dim_text(is_mixed ? mixed_text : count_of(wires.size(), "wire"), less_button(width));
            if (const std::vector<cursor> dropped = objects_dropped_on_item(); !dropped.empty()) {
                open_form(dropped[0]);
            }
            same_line();
            if (form.wire_target) {
                if (sign_button("-", "Close the form")) {
                    form.wire_target = {};
                }
            } else if (sign_button("+", "Add a wire")) {
                open_form(shown.targets[0]);
            }
        });
    if (shows_inside && lists_wires) {
        draw_wire_list(page, shown, wires, true);
    }
    if (shows_inside && form.wire_target) {
        draw_wire_form(page, shown, source, form);
    }
}

void draw_wires(sheet& page, const row& objects, std::span<const member_info> ports) {
    const arrow at_first = objects.depth < 0 ? arrow::open : arrow::closed;
    row heading = objects.child(key_inside(objects.key, "(signals)"), "Signals");
    heading.targets = objects.targets;
    const auto is_signal = [](const member_info& each) { return each.kind == member_kind::signal; };
    if (std::ranges::any_of(ports, is_signal) && draw_heading(page, heading, at_first)) {
        for (const member_info& each : ports) {
            if (is_signal(each)) {
                draw_signal(page, heading, each);
            }
        }
    }
    row incoming = objects.child(key_inside(objects.key, "(incoming)"), "Wired from");
    incoming.targets = objects.targets;
    const std::vector<wire_info> wires = objects.targets.size() == 1
                                             ? wires_to(*objects.targets[0].owner())
                                             : std::vector<wire_info>{};
    if (!wires.empty() &&
        draw_heading(page, incoming, arrow::closed, count_of(wires.size(), "wire"))) {
        draw_wire_list(page, incoming, wires, false);
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail
