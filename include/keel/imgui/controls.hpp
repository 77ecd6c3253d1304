#pragma once

// Small widgets that take any text. ImGui reads `##` in a label as the start of an id, and `%` in
// a format as a place for an argument, so no text of a user's is ever passed as either.

#include <keel/core/config.hpp>

#include <imgui.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Makes a `Selectable` leave its popup open.
#if IMGUI_VERSION_NUM >= 19100
inline constexpr ImGuiSelectableFlags keeps_popup = ImGuiSelectableFlags_NoAutoClosePopups;
#else
inline constexpr ImGuiSelectableFlags keeps_popup = ImGuiSelectableFlags_DontClosePopups;
#endif

/// Pushes a 64-bit number on ImGui's stack of ids, for a scope.
class id_scope {
public:
    KEEL_API explicit id_scope(std::uint64_t id);
    id_scope(const id_scope&) = delete;
    id_scope& operator=(const id_scope&) = delete;
    KEEL_API ~id_scope();
};

/// False in a window that is collapsed or hidden. ImGui adds no items there, so its questions about
/// the last item would be answered for the title bar.
KEEL_API bool takes_items();

/// The room that is left in the window. A new window that fits itself to its contents has none, and
/// gets a usual size.
KEEL_API ImVec2 available_size();

/// Draws one line, which ends in "..." if it would pass `right`. It returns where the whole would
/// end, and adds no item.
KEEL_API float paint_text(ImVec2 start, float right, std::string_view text,
                          ImGuiCol colour = ImGuiCol_Text);

/// Draws a tree's triangle in the square of one character. It adds no item.
KEEL_API void paint_arrow(ImVec2 start, bool is_open);

/// Dim text, as high as a widget.
KEEL_API void dim_text(std::string_view text, float width);

/// Text that wraps at `right`, and is red if it is an error. True if it is clicked.
KEEL_API bool message_text(std::string_view text, bool is_error, float right);

/// Whether the last item should show its tooltip, even if it is disabled.
KEEL_API bool wants_tooltip();

/// Shows a tooltip now, unless the text is empty.
KEEL_API void show_tooltip(std::string_view text);

KEEL_API bool text_button(const char* id, std::string_view text, float width);

/// A square button with a sign such as "+".
KEEL_API bool sign_button(const char* sign, std::string_view tooltip);

/// The new state, if it is clicked. No state stands for a mixed one.
KEEL_API std::optional<bool> check_box(const char* id, std::optional<bool> state);

/// Edits a string of any length. True if it has changed.
KEEL_API bool text_box(const char* id, std::string& text, const char* hint, float width,
                       ImGuiInputTextFlags flags = 0, int lines = 1);

/// `ImGui::BeginCombo`. A dim preview stands for no value, or a mixed one.
KEEL_API bool begin_combo(const char* id, std::string_view preview, bool is_dim, float width);

/// The text box at the top of a list, which has the focus when that opens. True on Enter.
KEEL_API bool filter_box(std::string& filter, const char* hint);

/// One line of an open list. True if it is clicked.
KEEL_API bool choice(std::size_t id, std::string_view text, bool is_current);

/// The lines of an open list that match the filter, and the index of one that is clicked.
/// `comments` is empty, or has a tooltip for each.
KEEL_API std::optional<std::size_t> choose_from(std::span<const std::string> names,
                                                std::string_view current, std::string_view filter,
                                                std::span<const std::string_view> comments = {});

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/controls.ipp>
#endif
