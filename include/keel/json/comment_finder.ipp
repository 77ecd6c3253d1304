#pragma once

#include <keel/json/comment_finder.hpp>

#include <keel/json/text_gaps.hpp>

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Assigns the comments of each gap to the item before it or to the item after it.
class comment_finder {
public:
    explicit comment_finder(std::string_view text) noexcept : text_(text) {}

    comment_map found;

    inline void read_gap(const text_gap& gap);

private:
    /// It counts LF and CRLF, or else CR.
    inline static std::size_t count_line_ends(std::string_view spaces) noexcept;

    /// Puts a gap's comments in `all`, and returns how many of them come before its comma. It sets
    /// `ends_line` if a line ends in the gap.
    inline std::size_t list_comments(const text_gap& gap, comment_list& all, bool& ends_line) const;

    [[nodiscard]] inline std::size_t column(const text_comment& comment) const noexcept;

    /// How many of a gap's comments are about the item before it. They are those on that item's
    /// line, and those directly below that begin in the same column.
    [[nodiscard]] inline std::size_t count_trailing(const text_gap& gap,
                                                    const comment_list& all) const;

    /// Where a comment of this gap belongs. A trailing one is about what comes before the gap.
    inline comment_list& list_for(const text_gap& gap, bool is_trailing);

    std::string_view text_;
};

std::size_t comment_finder::count_line_ends(std::string_view spaces) noexcept {
    const auto feeds = std::count(spaces.begin(), spaces.end(), '\n');
    return static_cast<std::size_t>(feeds != 0 ? feeds
                                               : std::count(spaces.begin(), spaces.end(), '\r'));
}

std::size_t comment_finder::list_comments(const text_gap& gap, comment_list& all,
                                          bool& ends_line) const {
    const std::string_view text = text_.substr(0, gap.end);
    std::size_t before_comma = 0;
    for (std::size_t start = gap.start;;) {
        const std::size_t end = (std::min)(text.find('/', start), gap.end);
        const std::string_view between = text.substr(start, end - start);
        const std::size_t lines = count_line_ends(between);
        ends_line = ends_line || lines != 0;
        before_comma = between.find(',') == std::string_view::npos ? before_comma : all.size();
        if (!all.empty()) {
            all.back().precedes_blank_line = lines > 1;
        }
        if (end == gap.end) {
            return before_comma;
        }
        all.push_back({comment_at(text, end), between.substr(between.find_last_not_of(" \t") + 1),
                       lines != 0, lines > 1});
        start = end + all.back().text.size();
    }
}

std::size_t comment_finder::column(const text_comment& comment) const noexcept {
    return column_of(text_, static_cast<std::size_t>(comment.text.data() - text_.data()));
}

std::size_t comment_finder::count_trailing(const text_gap& gap, const comment_list& all) const {
    std::size_t count = 0;
    while (count != all.size() && !all[count].starts_line) {
        ++count;
    }
    if (count != 0 && count != all.size() && gap.previous != json_tape::none) {
        const std::size_t first = column(all[0]);
        while (count != all.size() && (!all[count].starts_line || (!all[count].follows_blank_line &&
                                                                   column(all[count]) == first))) {
            ++count;
        }
    }
    return count;
}

void comment_finder::read_gap(const text_gap& gap) {
    if (text_.substr(gap.start, gap.end - gap.start).find('/') == std::string_view::npos) {
        return;
    }
    comment_list all;
    bool ends_line = false;
    std::size_t trailing = list_comments(gap, all, ends_line);
    if (gap.follows_key || gap.next == 0) {
        trailing = 0;
    } else if (ends_line || gap.next == json_tape::none) {
        trailing = count_trailing(gap, all);
    }
    for (std::size_t index = 0; index < all.size(); ++index) {
        list_for(gap, index < trailing).push_back(all[index]);
    }
}

comment_list& comment_finder::list_for(const text_gap& gap, bool is_trailing) {
    if (is_trailing) {
        return gap.previous != json_tape::none ? found[gap.previous].after
                                               : found[gap.container].opening;
    }
    return gap.next != json_tape::none ? found[gap.next].before : found[gap.container].closing;
}

comment_map find_comments(const json_tape& tape) {
    comment_finder finder{tape.text()};
    std::size_t next_mark = find_comment_mark(tape.text(), 0);
    const auto pass_over = [&](json_tape::node item, json_tape::node following) {
        if (next_mark < tape.offset(item)) {
            next_mark = find_comment_mark(tape.text(), tape.offset(item));
        }
        return next_mark > tape.offset(following) ? tape.offset(following) : std::string_view::npos;
    };
    for_each_gap(tape, [&](const text_gap& gap) { finder.read_gap(gap); }, pass_over);
    return std::move(finder.found);
}

} // namespace keel::inline KEEL_ABI::detail
