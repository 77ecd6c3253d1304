#pragma once

#include <keel/imgui/container_rows.hpp>

#include <keel/imgui/controls.hpp>
#include <keel/imgui/drafts.hpp>
#include <keel/imgui/dragged_objects.hpp>
#include <keel/imgui/handle_rows.hpp>
#include <keel/imgui/line.hpp>
#include <keel/imgui/number_rows.hpp>
#include <keel/imgui/text.hpp>
#include <keel/inspect/inspect.hpp>
#include <keel/inspect/type_details.hpp>

#include <imgui.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

inline std::string key_label(const sheet& page, const cursor& map, const value& key) {
    if (map.types() != nullptr) {
        if (const cursor place = keel::inspect(*map.types(), key);
            is_handle(place.what()) && place.target()) {
            return name_of(place.target(), page.given);
        }
    }
    const std::string text = plain_text(key);
    return text.empty() ? "\"\"" : text;
}

/// Fills in the same element of each container but the first. False if one of them lacks it.
inline bool find_in_others(const row& whole, row& inner) {
    const row::position& place = *inner.element;
    for (std::size_t index = 1; index < whole.targets.size(); ++index) {
        const cursor& other = whole.targets[index];
        const bool is_unique = other.has_unique_keys();
        const bool has_other_key =
            !is_unique && other.has_keys() &&
            other.keys(place.index, 1).value_or(compound{}) != compound{place.key};
        if (!inner.targets.emplace_back(is_unique ? other.at_key(place.key) : other[place.index]) ||
            has_other_key) {
            return false;
        }
    }
    return true;
}

/// `count` is the size of the first container if it has keys, and otherwise of the shortest.
inline void draw_elements(sheet& page, const row& whole, std::size_t count,
                          std::size_t first_size) {
    const cursor& first = whole.targets[0];
    const bool is_map = first.what() == cursor::kind::map;
    const bool is_unique = first.has_unique_keys();
    const bool can_remove = !whole.is_read_only && first.can_resize();
    const bool can_move = can_remove && !first.has_keys();

    row_memory& memory = page.state.rows[whole.key];
    const row_clipper::window visible = memory.clipper.begin(count);
    const auto draw_one = [&](std::size_t index, const cursor& element, const value& key) {
        // An entry stays open, and keeps the focus, when others are added before it. Keys that are
        // not plain text may print alike, as two handles do.
        const result<std::string> name = is_unique ? key.as<std::string>() : std::string{};
        row inner = whole.child(
            is_unique && name ? key_inside(whole.key, *name) : key_inside(whole.key, index),
            is_map ? key_label(page, first, key) : "[" + std::to_string(index) + "]");
        inner.field = whole.field;
        inner.targets = {element};
        inner.element = {index, key, count, can_remove, can_move};
        const bool was_open = is_open(page, inner);
        if (find_in_others(whole, inner)) {
            page.draw_row(page, std::move(inner));
        } else {
            inner.targets.clear();
            inner.element.reset();
            draw_text_line(page, inner, arrow::none, "not in all of them");
        }
        memory.clipper.end_element(index, was_open);
    };
    memory.window.visit(first, first_size, visible.first, visible.last - visible.first, draw_one);
    memory.clipper.end();
}

/// A draft of a key for the container.
inline cursor make_key_draft(const cursor& container) {
    const data_type type = container.type();
    // A document reads a key of any simple type from text.
    return type ? make_draft(*container.types(), details_of(type).saved_as.parts()[0])
                : make_draft({}, data_type_of<std::string>());
}

inline void draw_key_form(sheet& page, const row& shown, const cursor& draft) {
    page.draw_row(page, draft_row(shown, key_inside(shown.key, "(new key)"), "new key", draft));
    const row last = shown.child(key_inside(shown.key, "(add)"), {});
    draw_line(page, last, arrow::none, [&](float width) {
        if (text_button("##add", "Add the key", width)) {
            page.state.edits.request(shown, "Add to",
                                     [draft](transaction& changes, const cursor& each) {
                                         const result<value> key = value_of_draft(draft);
                                         return key ? changes.insert_key(each, *key) : key.error();
                                     });
        }
    });
}

/// The button that appends an element, or opens and closes the form for a new key.
inline void draw_add_button(sheet& page, const row& shown) {
    std::vector<cursor>& drafts = page.state.rows[shown.key].drafts;
    if (!drafts.empty()) {
        if (sign_button("-", "Close the form")) {
            drafts.clear();
        }
    } else if (sign_button("+", "Add")) {
        page.state.is_open[shown.key] = true;
        if (shown.targets[0].has_keys()) {
            drafts = {make_key_draft(shown.targets[0])};
        } else {
            page.state.edits.request(shown, "Add to", [](transaction& changes, const cursor& each) {
                return changes.insert(each, each.size());
            });
        }
    }
}

/// Lets the last item take objects, if the row is a list or a set of handles.
inline void accept_objects(sheet& page, const row& shown) {
    const cursor& first = shown.targets[0];
    if (!are_objects_dragged() || first.what() != cursor::kind::list || !first.type()) {
        return;
    }
    const cursor::kind held = details_of(details_of(first.type()).saved_as.parts()[0]).what;
    const std::vector<cursor> dropped =
        is_handle(held) ? objects_dropped_on_item() : std::vector<cursor>{};
    if (dropped.empty()) {
        return;
    }
    result<void> allowed;
    for (const auto test = ring_test(shown); const cursor& object : dropped) {
        allowed = allowed && held == cursor::kind::ref ? test(object) : allowed;
    }
    page.state.edits.request(shown, "Add to", [=](transaction& changes, const cursor& each) {
        changes.expect_several_edits();
        result<void> status = allowed;
        for (const cursor& object : dropped) {
            status = status ? changes.insert_object(each, each.size(), {}, object) : status;
        }
        return status;
    });
}

void draw_container(sheet& page, const row& shown) {
    const cursor& first = shown.targets[0];
    const std::size_t first_size = first.size();
    std::size_t least = first_size;
    std::size_t most = first_size;
    for (std::size_t index = 1; index < shown.targets.size(); ++index) {
        const std::size_t size = shown.targets[index].size();
        least = (std::min)(least, size);
        most = (std::max)(most, size);
    }
    const std::size_t count = first.has_keys() ? first_size : least;
    const std::vector<cursor>& drafts = page.state.rows[shown.key].drafts;
    const arrow at_first = count != 0 || !drafts.empty() ? arrow::closed : arrow::none;
    const bool shows_inside = draw_line(page, shown, at_first, [&](float width) {
        if (least == most && fits_one_line(first)) {
            return draw_numbers_in_line(page, shown, width);
        }
        const bool can_add = first.can_resize();
        dim_text((least == most ? "" : "mixed: " + std::to_string(least) + " to ") +
                     count_of(most, "item"),
                 can_add ? less_button(width) : width);
        if (can_add) {
            accept_objects(page, shown);
            same_line();
            draw_add_button(page, shown);
        }
    });
    if (shows_inside) {
        if (!drafts.empty()) {
            draw_key_form(page, shown, drafts[0]);
        }
        draw_elements(page, shown, count, first_size);
    }
}

} // namespace keel::inline KEEL_ABI::imgui::detail
