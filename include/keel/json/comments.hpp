#pragma once

// The comments of a text. They never reach the loader or the saver. A save prints its text without
// them, and then the `comment_keeper` takes them from the old text in three steps: `find_comments`,
// `comment_mover::move` and `insert_comments`.

#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/tape.hpp>

#include <cstddef>
#include <map>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// One comment. It is a view into the text that it came from.
struct text_comment {
    /// With its `//`, or its `/*` and `*/`.
    std::string_view text;
    /// The spaces and tabs before it.
    std::string_view padding = {};
    bool starts_line = false;
    bool follows_blank_line = false;
    bool precedes_blank_line = false;
};

using comment_list = vector<text_comment>;

/// The comments of one item: an element of an array, or a key with its value.
///
///     // before
///     "prices": [ // opening
///       3
///       // closing
///     ], // after
struct item_comments {
    comment_list before;
    comment_list after;
    comment_list opening;
    comment_list closing;
};

/// The comments of a text, by the node of each item's value. Those at the end of the file are the
/// `closing` comments of `json_tape::none`.
using comment_map = std::map<json_tape::node, item_comments>;

/// The offset of the first `//` or `/*` from `start` on, or `npos`. It may be inside a string.
KEEL_API std::size_t find_comment_mark(std::string_view text, std::size_t start) noexcept;

/// A quick test that does not parse. It is exact for valid JSON, and for a piece of that which
/// starts outside a string.
KEEL_API bool may_have_comments(std::string_view text) noexcept;

/// The comment that begins at that offset. A `/*` there must have its `*/`.
KEEL_API std::string_view comment_at(std::string_view text, std::size_t offset) noexcept;

/// The comments of a text that may not be valid JSON. The last one may lack its `*/`.
KEEL_API vector<std::string_view> scan_comments(std::string_view text);

/// How many characters come before that offset on its line.
KEEL_API std::size_t column_of(std::string_view text, std::size_t offset) noexcept;

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/json/comments.ipp>
#endif
