#pragma once

#include <keel/core/config.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/rename_history.hpp>
#include <keel/json/tape.hpp>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// An override's name, and what it becomes if some of its words are replaced by their later names.
KEEL_API vector<std::string> override_names_since(std::string_view name,
                                                  const rename_history& renames);

/// Finds an override again when a save has given it another name, so that its comments can follow:
///
/// - `lid: hp` is now `lid: health`, because the field was renamed;
/// - `position` was typed whole and is now `position.y`, or the reverse;
/// - `children[end]` is now `children[after lamp]`, and inserts the same object.
class override_matcher {
public:
    using node = json_tape::node;

    /// `instance` is a JSON object of the new text. The arguments must outlive the matcher.
    KEEL_API override_matcher(const json_tape& new_tape, node instance,
                              const rename_history& renames);

    /// Given the value of an override in the old text, gives that in the new text, or `none`.
    [[nodiscard]] KEEL_API node find(const json_tape& old_tape, node value) const;

private:
    const rename_history& renames_;
    // Each of these gives the node of an override's value.
    name_table by_name_;
    /// For each place that has overrides inside it, the first of those.
    name_table by_outer_place_;
    name_table by_inserted_id_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/override_matcher.ipp>
#endif
