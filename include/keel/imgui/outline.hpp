#pragma once

#include <keel/core/config.hpp>
#include <keel/imgui/object_walk.hpp>
#include <keel/imgui/options.hpp>
#include <keel/imgui/reparent.hpp>
#include <keel/imgui/selection.hpp>
#include <keel/imgui/tree.hpp>
#include <keel/inspect/cursor.hpp>

#include <imgui.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// The state of a `keel::imgui::outliner`, and the code that draws it.
class outline {
public:
    KEEL_API bool draw(const cursor& root, const options& given, float height);

    /// Opens the branches above the object in the next frames, and scrolls to it.
    KEEL_API void reveal(const cursor& object);

    selected_objects selection;

private:
    /// One row on the screen, of the tree or of the search's results.
    struct line {
        held_object found;
        std::size_t number = 0;
        /// Null for a result of the search.
        const tree::entry* place = nullptr;
        float indent = 0;
    };

    /// A move, or without a destination a removal. It is made once the rows are drawn.
    struct pending_move {
        std::vector<held_object> objects;
        std::optional<drop_place> to;
    };

    KEEL_API void draw_rows(const options& given);
    KEEL_API void draw_tree_rows(std::size_t first, std::size_t count, const options& given);
    KEEL_API void draw_line(const line& shown, const options& given);
    KEEL_API void click(const line& shown);
    KEEL_API void drag(const line& shown, const options& given);
    KEEL_API void accept_drop(const line& shown);
    KEEL_API void continue_reveal(const cursor& root);
    KEEL_API bool make_move(const pending_move& wanted, const cursor& root, const options& given);

    /// The selection if the row is part of it, and otherwise that row's object.
    [[nodiscard]] KEEL_API std::vector<held_object> objects_for(const line& shown) const;

    std::uint64_t root_ = 0;
    tree tree_;
    std::string filter_;
    object_search search_;
    std::string refusal_;

    /// The row that a click with Shift selects from.
    std::size_t first_clicked_ = 0;
    /// The row that a drag began on, whose holder the payload does not carry.
    held_object dragged_;
    /// The closed row that objects were last dragged over, in which frame, and from what time on.
    std::size_t held_over_ = 0;
    int held_frame_ = 0;
    double held_since_ = 0;

    cursor to_reveal_;
    std::optional<object_walk> reveal_walk_;
    std::optional<std::size_t> scroll_to_;

    /// How many of this frame's rows show each identity, since an object may have several owners.
    std::unordered_map<std::uint64_t, std::size_t> times_shown_;

    // What a frame's rows have asked for.
    std::optional<tree::entry> toggled_;
    std::optional<std::size_t> range_end_;
    std::optional<pending_move> move_;
};

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/outline.ipp>
#endif
