#pragma once

#include <keel/imgui/choice_rows.hpp>

#include <keel/imgui/controls.hpp>
#include <keel/imgui/line.hpp>
#include <keel/imgui/number_rows.hpp>
#include <keel/imgui/text.hpp>
#include <keel/imgui/text_rows.hpp>
#include <keel/inspect/type_details.hpp>

#include <imgui.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

inline void request_value(sheet& page, const row& shown, const value& next) {
    page.state.edits.request(shown, "Change", [next](transaction& changes, const cursor& each) {
        return changes.set(each, next);
    });
}

void draw_bool(sheet& page, const row& shown) {
    const auto is_set = [](const cursor& each) { return each.as<bool>().value_or(false); };
    draw_line(page, shown, arrow::none, [&](float) {
        const std::optional<bool> state =
            shown.agrees_on(is_set) ? std::optional{is_set(shown.targets[0])} : std::nullopt;
        if (const std::optional<bool> wanted = check_box("##bool", state)) {
            request_value(page, shown, *wanted);
        }
    });
}

inline std::uint64_t bits_of(const cursor& flags) {
    const result<std::int64_t> number = flags.as<std::int64_t>();
    return number ? static_cast<std::uint64_t>(*number) : flags.as<std::uint64_t>().value_or(0U);
}

/// Sets or clears some flags of each target, and leaves its others. No flags stands for clearing
/// all.
inline void request_flags(sheet& page, const row& shown, std::uint64_t mask, bool is_wanted) {
    page.state.edits.request(shown, "Change", [=](transaction& changes, const cursor& each) {
        const std::uint64_t bits = mask == 0   ? 0
                                   : is_wanted ? bits_of(each) | mask
                                               : bits_of(each) & ~mask;
        const value as_signed = static_cast<std::int64_t>(bits);
        return changes.set(each, convert_to(as_signed, each.type()) ? as_signed : value{bits});
    });
}

inline void draw_flag_boxes(sheet& page, const row& shown,
                            const std::vector<enumerator_info>& names) {
    for (const enumerator_info& name : names) {
        const auto mask = static_cast<std::uint64_t>(name.number);
        const auto has_flag = [mask](const cursor& each) {
            return mask == 0 ? bits_of(each) == 0 : (bits_of(each) & mask) == mask;
        };
        const id_scope scope{mask};
        ImGui::BeginGroup();
        const bool is_set = has_flag(shown.targets[0]);
        const std::optional<bool> state =
            shown.agrees_on(has_flag) ? std::optional{is_set} : std::nullopt;
        const bool is_clicked = check_box("##flag", state).has_value();
        same_line();
        ImGui::TextUnformatted(one_line(name.name).c_str());
        if (is_clicked || ImGui::IsItemClicked()) {
            request_flags(page, shown, mask, !state.value_or(false));
        }
        ImGui::EndGroup();
        if (wants_tooltip()) {
            show_tooltip(name.comment);
        }
    }
}

inline void draw_enumerators(sheet& page, const row& shown, std::string_view current,
                             const std::vector<enumerator_info>& all) {
    constexpr std::size_t most_without_filter = 12;
    std::vector<std::string> names;
    std::vector<std::string_view> comments;
    std::int64_t unnamed = 1;
    for (const enumerator_info& each : all) {
        names.emplace_back(each.name);
        comments.push_back(each.comment);
        unnamed += each.number == unnamed ? 1 : 0;
    }
    // A document does not know which values an enum takes, so there too any may be typed.
    const data_type type = shown.targets[0].type();
    const bool takes_text = !type || convert_to(unnamed, type);
    std::string& filter = page.state.filter;
    if (!takes_text && all.size() <= most_without_filter) {
        filter.clear();
    } else if (filter_box(filter, takes_text ? "Search, or type a value" : "Search")) {
        const auto found = std::ranges::find_if(
            names, [&](const std::string& each) { return matches(each, filter); });
        const bool is_whole =
            takes_text || found == names.end() || std::ranges::count(names, filter) != 0;
        if (!filter.empty()) {
            request_value(page, shown, is_whole ? filter : *found);
        }
        ImGui::CloseCurrentPopup();
    }
    if (const std::optional<std::size_t> chosen = choose_from(names, current, filter, comments)) {
        request_value(page, shown, names[*chosen]);
    }
}

void draw_enum(sheet& page, const row& shown) {
    const std::vector<enumerator_info> names = shown.targets[0].enumerators();
    if (names.empty()) {
        return draw_number(page, shown);
    }
    const std::optional<std::string> text = common_text(shown);
    draw_line(page, shown, arrow::none, [&](float width) {
        if (begin_combo("##enum", text.value_or(mixed_text), !text, width)) {
            if (shown.targets[0].has_flags()) {
                draw_flag_boxes(page, shown, names);
            } else {
                draw_enumerators(page, shown, text.value_or(""), names);
            }
            ImGui::EndCombo();
        }
    });
}

} // namespace keel::inline KEEL_ABI::imgui::detail
