#pragma once

#include "sides.hpp"

#include <keel/core/result.hpp>
#include <keel/json/comments.hpp>
#include <keel/json/layout.hpp>
#include <keel/json/tape.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace tool::merging {

/// Merges the comments and the `"$schema"` of three texts. Comments never clash: where both
/// branches have reworded one, both wordings stay.
class comment_merger {
public:
    /// A branch that has no text, because it is binary, counts as having the base's. The texts must
    /// outlive the merger.
    explicit comment_merger(const three<std::optional<std::string_view>>& texts);

    [[nodiscard]] bool has_comments() const noexcept;

    /// With its quotes. It is empty if there is none.
    [[nodiscard]] std::string_view schema_address() const noexcept;

    /// The comments for the items of a merged text. One that a branch has added to something that
    /// the other has deleted goes to the end of the file.
    [[nodiscard]] detail::comment_map place(const detail::json_tape& merged,
                                            const detail::container_kinds& kinds) const;

private:
    struct old_text {
        std::optional<detail::json_tape> tape;
        detail::comment_map comments;
        std::string_view schema_address;
    };

    void rescue(detail::comment_map& placed) const;

    three<old_text> texts_;
};

} // namespace tool::merging
