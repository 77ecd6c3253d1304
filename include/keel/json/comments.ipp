#pragma once

#include <keel/json/comments.hpp>

#include <keel/json/characters.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Whether a scan that has come to `offset` is in a string after that character. It moves `offset`
/// on to a character that is escaped. A string that lacks its closing quote ends with its line.
inline bool is_in_string_after(std::string_view text, std::size_t& offset,
                               bool is_in_string) noexcept {
    const char letter = text[offset];
    if (!is_in_string) {
        return letter == '"';
    }
    offset += letter == '\\' ? 1U : 0U;
    return letter != '"' && letter != '\n';
}

std::size_t find_comment_mark(std::string_view text, std::size_t start) noexcept {
    for (; (start = text.find('/', start)) != std::string_view::npos; ++start) {
        if (start + 1 != text.size() && (text[start + 1] == '/' || text[start + 1] == '*')) {
            break;
        }
    }
    return start;
}

bool may_have_comments(std::string_view text) noexcept {
    // Only the lines that have a mark are scanned, and no character twice.
    std::size_t offset = 0;
    bool is_in_string = false;
    for (std::size_t mark = 0;
         (mark = find_comment_mark(text, offset)) != std::string_view::npos;) {
        if (const std::size_t line_end = text.substr(offset, mark - offset).rfind('\n');
            line_end != std::string_view::npos) {
            offset += line_end + 1;
            is_in_string = false;
        }
        for (; offset < mark; ++offset) {
            is_in_string = is_in_string_after(text, offset, is_in_string);
        }
        if (!is_in_string) {
            return true;
        }
        offset = mark + 1;
    }
    return false;
}

std::string_view comment_at(std::string_view text, std::size_t offset) noexcept {
    const std::string_view rest = text.substr(offset);
    return rest.substr(0, rest[1] == '*' ? rest.find("*/", 2) + 2 : rest.find_first_of("\r\n"));
}

vector<std::string_view> scan_comments(std::string_view text) {
    vector<std::string_view> found;
    bool is_in_string = false;
    for (std::size_t offset = 0; offset < text.size(); ++offset) {
        const std::string_view rest = text.substr(offset);
        if (!is_in_string && (rest.starts_with("//") || rest.starts_with("/*"))) {
            const bool is_unclosed = rest[1] == '*' && rest.find("*/", 2) == std::string_view::npos;
            found.push_back(is_unclosed ? rest : comment_at(text, offset));
            offset += found.back().size() - 1;
        } else {
            is_in_string = is_in_string_after(text, offset, is_in_string);
        }
    }
    return found;
}

std::size_t column_of(std::string_view text, std::size_t offset) noexcept {
    const std::size_t start = text.substr(0, offset).find_last_of("\r\n") + 1;
    return count_characters(text.substr(start, offset - start));
}

} // namespace keel::inline KEEL_ABI::detail
