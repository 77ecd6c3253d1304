#pragma once

#include <keel/core/config.hpp>
#include <keel/inspect/cursor.hpp>
#include <keel/value/value.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Tells a panel's rows and widgets apart. It follows from the names on the way to a row, so it is
/// the same for another object of the class.
using row_key = std::uint64_t;

KEEL_API row_key key_inside(row_key outer, std::uint64_t part);
KEEL_API row_key key_inside(row_key outer, std::string_view part);

/// One line of a panel, for one frame: the same place in each of the selected objects.
struct row {
    /// Where a row lies in the container that its parent shows.
    struct position {
        std::size_t index = 0;
        /// Empty unless the container has keys.
        value key;
        /// The size of the shortest of the containers.
        std::size_t count = 0;
        bool can_remove = false;
        bool can_move = false;
    };

    row_key key = 0;
    const row* parent = nullptr;
    /// The fields of the selected objects have zero.
    int depth = -1;
    std::string label;
    /// Its tooltip, if it is no field.
    std::string_view comment;

    /// A heading may have none.
    std::vector<cursor> targets;
    /// The optionals that hold the targets, the outermost first. Each has a check box on this row.
    std::vector<std::vector<cursor>> optionals;
    /// The nearest field around the first target, which has the attributes.
    cursor field;
    bool is_field = false;
    std::optional<position> element;
    /// Of a signal's row, whose targets are the objects.
    std::string_view signal_name;

    bool is_read_only = false;
    /// It shows a value of the panel's own, such as a slot's argument. Editing that is no change.
    bool is_draft = false;

    /// A row one level further in, with no targets yet.
    [[nodiscard]] KEEL_API row child(row_key child_key, std::string child_label) const;

    /// A row in the place of this one, which shows other targets.
    [[nodiscard]] KEEL_API row showing(std::vector<cursor> others) const;

    /// Whether `ask(target)` gives the same for every target.
    template <class Ask>
    [[nodiscard]] bool agrees_on(const Ask& ask) const {
        if (targets.size() > 1) {
            const auto first = ask(targets[0]);
            for (std::size_t index = 1; index < targets.size(); ++index) {
                if (ask(targets[index]) != first) {
                    return false;
                }
            }
        }
        return true;
    }
};

/// The part at `index` of each cursor.
KEEL_API std::vector<cursor> parts_at(const std::vector<cursor>& wholes, std::size_t index);

KEEL_API bool is_any_read_only(const std::vector<cursor>& places);

/// Drops the cursors that are empty, or equal to an earlier one.
KEEL_API std::vector<cursor> distinct(std::vector<cursor> places);

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/row.ipp>
#endif
