#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function.hpp>
#include <keel/core/result.hpp>
#include <keel/imgui/options.hpp>
#include <keel/imgui/row.hpp>
#include <keel/imgui/transaction.hpp>
#include <keel/signal/connection.hpp>
#include <keel/value/value.hpp>

#include <imgui.h>

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// An edit of one of a row's targets.
using edit_function = std::function<result<void>(transaction&, const cursor& target)>;

/// What an edit applies to. Unlike a row, it may outlast the frame.
struct subject {
    /// The row that shows any refusal.
    row_key shown_at = 0;
    std::string undo_label;
    std::vector<cursor> targets;
    bool is_draft = false;
};

/// One use of a widget that lasts for several frames: a drag, or the typing of one text. It makes
/// one undo step.
struct gesture {
    /// Gives a target's new value, from the one that it had when the gesture began.
    using change_function = std::function<result<value>(const value& original, const cursor&)>;

    ImGuiID widget = 0;
    subject edited;
    /// The widget sets this, and the editor then applies and clears it.
    change_function change;
    /// Whether `change` waits until the gesture ends, as for a typed number.
    bool waits_for_end = false;
    /// While it waits: the targets' values when the panel was last drawn.
    std::vector<saved_value> last_seen;
    bool is_typing = false;
    /// Whether the widget has been active in this frame.
    bool is_held = false;
    /// After Escape or an undo, the rest of a drag does nothing.
    bool is_stopped = false;

    /// Of a text box: its text, and whether that has escapes.
    std::string text;
    bool has_escapes = false;
    /// Of a drag: how far the mouse has moved, and the same with Shift and Alt counted.
    float distance = 0;
    double offset = 0;
    bool has_moved = false;

    /// Empty until the first change.
    std::vector<saved_value> originals;
    /// Whether the history has a step for it, which later changes join.
    bool is_recorded = false;
    bool must_restore = false;
    /// Whether the targets lie in a borrowed value, which may be gone once it is not selected.
    bool is_borrowed = false;
    scoped_connection undo_watch;
};

/// A refusal, or what a slot has returned.
struct message {
    std::string text;
    bool is_error = true;
};

/// Collects the edits that a panel's widgets ask for, and makes them once the panel is drawn. So no
/// value changes while rows are being read.
class editor {
public:
    /// Call it before drawing. `is_new` says that other targets are shown than in the last frame,
    /// and `was_hidden` that the panel was not drawn in that frame.
    KEEL_API void begin_frame(bool is_new, bool was_hidden);

    /// Makes the edits. True if it has changed anything but drafts.
    KEEL_API bool end_frame(const options& given);

    /// Asks for one edit of all the row's targets. `verb` starts the undo label.
    KEEL_API void request(const row& shown, std::string_view verb, edit_function edit);

    /// The gesture of the widget that has this id in ImGui's present scope, or null.
    [[nodiscard]] KEEL_API gesture* find(const char* widget) const;

    /// Call it in each frame in which the widget is active. It starts a gesture if there is none.
    KEEL_API gesture& hold(const char* widget, const row& shown);

    /// Whether a typed value has not reached its targets yet.
    [[nodiscard]] KEEL_API bool has_unwritten_text() const noexcept;

    /// The message under each row that has one. A gesture whose row is gone uses the key zero.
    std::unordered_map<row_key, message> messages;

private:
    struct pending_edit {
        subject edited;
        edit_function edit;
    };

    /// Edits every target or none, and leaves the message. It does not record the edit.
    KEEL_API bool apply(const subject& edited, const edit_function& edit, transaction& changes,
                        const options& given);

    /// Records the changes. True if there are any outside drafts.
    KEEL_API bool record(const subject& edited, const transaction& changes, const options& given,
                         bool merges);

    /// Applies what the gesture has asked for. True if that has changed anything.
    KEEL_API bool advance(gesture& current, const options& given);

    std::vector<pending_edit> pending_;
    /// With Tab, one gesture starts in the frame when another ends.
    std::vector<std::unique_ptr<gesture>> gestures_;
};

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/editor.ipp>
#endif
