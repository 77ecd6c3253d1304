#pragma once

#include <keel/json/comment_writer.hpp>

#include <keel/core/pages.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/layout.hpp>
#include <keel/json/text_gaps.hpp>

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Copies a printed text gap by gap, and writes the comments into the gaps.
class comment_writer {
public:
    comment_writer(const json_tape& tape, const comment_map& comments) noexcept
        : tape_(tape), comments_(comments) {}

    /// Call it once.
    std::string write() {
        const std::size_t size = tape_.text().size();
        const std::size_t for_comments = size / 4;
        reserve_to_fill(out_, size + for_comments);
        for_each_gap(
            tape_, [this](const text_gap& gap) { write_gap(gap); },
            [this](node item, node following) { return pass_over(item, following); });
        return std::move(out_);
    }

private:
    using node = json_tape::node;

    /// An array or an object whose closing bracket has not come yet.
    struct level {
        /// The indentation of the line with its opening bracket.
        std::size_t indent;
        /// Set if it was printed on one line, but needs a line for each item because of a comment.
        bool is_spread;
    };

    [[nodiscard]] inline const item_comments& comments_of(node item) const;

    /// Whether there are comments between its brackets, other than inside its items.
    [[nodiscard]] inline bool has_comments_inside(node container) const;

    /// For `for_each_gap`. An item can be copied whole if it has no comments and ends its line.
    [[nodiscard]] inline std::size_t pass_over(node item, node following) const;

    inline void write_gap(const text_gap& gap);

    /// Writes the gap at the start or at the end of the file.
    inline void write_margin(bool is_start);

    /// Writes a gap inside a container. `printed` is that gap without comments.
    inline void write_between(const text_gap& gap, std::string_view printed);

    /// Writes comments at the end of the current line. Any that need a line of their own begin in
    /// the same column as the first.
    inline void write_trailing(const comment_list& all);

    /// Writes each comment on a new line.
    inline void write_lines(const comment_list& all, std::size_t indent, bool has_item_below);

    /// It changes CRLF and CR to LF, which the rest of the text uses.
    inline void write_comment(std::string_view text);

    const json_tape& tape_;
    const comment_map& comments_;
    item_comments no_comments_;
    std::string out_;
    /// The offset in the printed text up to which it has been copied.
    std::size_t copied_ = 0;
    /// The indentation of the current line.
    std::size_t indent_ = 0;
    vector<level> open_;
};

const item_comments& comment_writer::comments_of(node item) const {
    const auto found = comments_.find(item);
    return found == comments_.end() ? no_comments_ : found->second;
}

bool comment_writer::has_comments_inside(node container) const {
    const node keys = tape_.is(container, json_tape::kind::object) ? 1 : 0;
    return !comments_of(container).opening.empty() || !comments_of(container).closing.empty() ||
           !tape_.for_each_item(container, [&](node each) {
               const item_comments& item = comments_of(each + keys);
               return item.before.empty() && item.after.empty();
           });
}

std::size_t comment_writer::pass_over(node item, node following) const {
    const std::string_view before = tape_.text().substr(0, tape_.offset(following));
    const std::size_t comma = before.rfind(',');
    const auto first = comments_.lower_bound(item);
    const bool has_comments = first != comments_.end() && first->first < following;
    return !has_comments && before[comma + 1] == '\n' ? comma : std::string_view::npos;
}

void comment_writer::write_gap(const text_gap& gap) {
    out_ += tape_.text().substr(copied_, gap.start - copied_);
    copied_ = gap.end;
    const std::string_view printed = tape_.text().substr(gap.start, gap.end - gap.start);
    if (gap.follows_key) {
        out_ += printed;
    } else if (gap.container == json_tape::none) {
        write_margin(gap.next == 0);
    } else {
        write_between(gap, printed);
    }
}

void comment_writer::write_margin(bool is_start) {
    if (is_start) {
        write_lines(comments_of(0).before, 0, true);
        out_ += out_.empty() ? "" : "\n";
        out_.erase(0, out_.find_first_not_of('\n'));
    } else {
        write_trailing(comments_of(0).after);
        write_lines(comments_of(json_tape::none).closing, 0, false);
        out_ += '\n';
    }
}

void comment_writer::write_between(const text_gap& gap, std::string_view printed) {
    const bool is_first = gap.previous == json_tape::none;
    const bool is_last = gap.next == json_tape::none;
    const std::size_t line_end = printed.find('\n');
    if (is_first) {
        open_.push_back(
            {indent_, line_end == std::string_view::npos && has_comments_inside(gap.container)});
    }
    const level container = open_.back();
    if (is_last) {
        open_.pop_back();
    }
    const comment_list& trailing =
        is_first ? comments_of(gap.container).opening : comments_of(gap.previous).after;
    const comment_list& lines =
        is_last ? comments_of(gap.container).closing : comments_of(gap.next).before;
    if (trailing.empty() && lines.empty() && !container.is_spread) {
        out_ += printed;
        indent_ = line_end == std::string_view::npos ? indent_ : printed.size() - line_end - 1;
        return;
    }
    const std::size_t inner = (std::min)(container.indent + 2, json_layout::widest_indent);
    out_ += is_first || is_last ? "" : ",";
    write_trailing(trailing);
    write_lines(lines, inner, !is_last);
    indent_ = is_last ? container.indent : inner;
    (out_ += '\n').append(indent_, ' ');
}

void comment_writer::write_trailing(const comment_list& all) {
    std::size_t first = 0;
    std::size_t column = 0;
    for (std::size_t index = 0; index < all.size(); ++index) {
        const text_comment& each = all[index];
        if (index != 0 && (each.starts_line || all[index - 1].text.starts_with("//"))) {
            column = column != 0 ? column : column_of(out_, first);
            (out_ += '\n').append(column, ' ');
        } else {
            out_ += each.padding.empty() ? " " : each.padding;
        }
        first = index == 0 ? out_.size() : first;
        write_comment(each.text);
    }
}

void comment_writer::write_lines(const comment_list& all, std::size_t indent, bool has_item_below) {
    bool is_blank_due = false;
    for (const text_comment& each : all) {
        out_ += is_blank_due || each.follows_blank_line ? "\n\n" : "\n";
        out_.append(indent, ' ');
        write_comment(each.text);
        is_blank_due = each.precedes_blank_line;
    }
    out_ += is_blank_due && has_item_below ? "\n" : "";
}

void comment_writer::write_comment(std::string_view text) {
    for (std::size_t index = 0; index < text.size(); ++index) {
        if (!text.substr(index).starts_with("\r\n")) {
            out_ += text[index] == '\r' ? '\n' : text[index];
        }
    }
}

std::string insert_comments(const json_tape& printed, const comment_map& comments) {
    return comment_writer{printed, comments}.write();
}

} // namespace keel::inline KEEL_ABI::detail
