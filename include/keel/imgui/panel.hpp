#pragma once

#include <keel/core/config.hpp>
#include <keel/imgui/options.hpp>
#include <keel/inspect/cursor.hpp>

#include <initializer_list>
#include <span>

namespace keel::inline KEEL_ABI::imgui {

namespace detail {
struct panel_state;
class panel_store;
} // namespace detail

/// Draws a property panel in ImGui's present window, and returns true if it has changed something
/// in this frame. See docs/imgui.md.
///
///     keel::imgui::inspect(keel::inspect(types, *door), {.history = &edits});
///
/// The target may be an object, a plain value, or a part of either or of a document.
KEEL_API bool inspect(const cursor& target, const options& given = {});

/// The same for several targets, which are edited together. Empty cursors are left out. Call it
/// also when there is none, so that a number which was being typed reaches its objects.
KEEL_API bool inspect(std::span<const cursor> targets, const options& given = {});

inline bool inspect(std::initializer_list<cursor> targets, const options& given = {}) {
    return imgui::inspect(std::span{targets.begin(), targets.size()}, given);
}

/// What `inspect` keeps for each place where it is called: the open rows, the refusals and the edit
/// under way. Own one to decide how long that lasts, as a plugin must.
class panel {
public:
    /// A panel that has drawn nothing yet.
    KEEL_API panel();
    panel(const panel&) = delete;
    panel& operator=(const panel&) = delete;
    KEEL_API ~panel();

    /// These do what `inspect` does.
    KEEL_API bool draw(std::span<const cursor> targets, const options& given = {});
    bool draw(const cursor& target, const options& given = {}) { return draw({&target, 1}, given); }

private:
    friend detail::panel_store;

    detail::panel_state* state_;
};

} // namespace keel::inline KEEL_ABI::imgui

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/panel.ipp>
#endif
