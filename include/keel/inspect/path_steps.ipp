#pragma once

#include <keel/inspect/path_steps.hpp>

#include <keel/core/text.hpp>

namespace keel::inline KEEL_ABI::detail {

std::string path_step::unescaped() const {
    if (!has_escapes) {
        return std::string{text};
    }
    std::string plain;
    for (std::size_t at = 0; at < text.size(); ++at) {
        // A cursor's path spells a control character of a key as `\x0A`.
        if (text.size() - at >= 4 && text.substr(at).starts_with("\\x")) {
            constexpr std::string_view digits = "0123456789ABCDEF0123456789abcdef";
            const std::size_t high = digits.find(text[at + 2]);
            const std::size_t low = digits.find(text[at + 3]);
            if (high != std::string_view::npos && low != std::string_view::npos) {
                plain += static_cast<char>((high % 16 * 16) + (low % 16));
                at += 3;
                continue;
            }
        }
        at += text[at] == '\\' ? 1U : 0U;
        plain += text[at];
    }
    return plain;
}

/// The first character from `at` on that is no white space.
inline const char* skip_spaces(const char* at, const char* end) noexcept {
    while (at != end && *at <= ' ' && (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n')) {
        ++at;
    }
    return at;
}

/// The next closing bracket. A name also ends at a dot or an opening bracket.
inline const char* end_of_word(const char* at, const char* end, bool is_name) noexcept {
    // Small letters come after the bracket in ASCII, so most characters need one test.
    while (at != end && (*at > ']' || (*at != ']' && !(is_name && (*at == '.' || *at == '['))))) {
        ++at;
    }
    return at;
}

/// The quote that closes the one at `first`, or `end`. A backslash escapes the next character.
inline const char* closing_quote(const char* first, const char* end, bool& has_escapes) noexcept {
    const char* at = first + 1;
    for (; at != end && *at != *first; ++at) {
        if (*at == '\\' && at + 1 != end) {
            has_escapes = true;
            ++at;
        }
    }
    return at;
}

const path_step* path_steps::parse() noexcept {
    const char* const end = path_.data() + path_.size();
    const char* first = path_.data() + at_;
    bool is_subscript = false;
    if (at_ != 0) { // The step before has taken the spaces after it.
        is_subscript = *first == '[';
        if (!is_subscript && *first != '.') {
            return expected("a dot or a bracket", first);
        }
        ++first;
    }
    first = skip_spaces(first, end);
    const char* last = nullptr;
    const char* after = nullptr;
    step_.has_escapes = false;
    if (is_subscript && first != end && (*first == '"' || *first == '\'')) {
        last = closing_quote(first, end, step_.has_escapes);
        if (last == end) {
            return expected("a closing quote for the one", first);
        }
        ++first;
        after = skip_spaces(last + 1, end);
    } else {
        after = end_of_word(first, end, !is_subscript);
        last = after;
        while (last != first && skip_spaces(last - 1, last) == last) {
            --last;
        }
    }
    if (is_subscript) {
        if (after == end || *after != ']') {
            return expected("a closing bracket", after);
        }
        after = skip_spaces(after + 1, end);
    } else if (last == first) {
        return expected("a field's name", after);
    }
    step_.text = {first, static_cast<std::size_t>(last - first)};
    step_.is_subscript = is_subscript;
    step_.end = static_cast<std::size_t>(after - path_.data());
    return &step_;
}

const path_step* path_steps::expected(const char* wanted, const char* place) noexcept {
    wanted_ = wanted;
    step_.end = static_cast<std::size_t>(place - path_.data());
    return nullptr;
}

error path_steps::failure() const {
    return make_error(errc::bad_path,
                      {"the path \"", path_, "\" needs ", wanted_, " at column ", step_.end + 1});
}

result<void> path_steps::check_rest() {
    while (!at_end()) {
        if (next() == nullptr) {
            return failure();
        }
    }
    return {};
}

} // namespace keel::inline KEEL_ABI::detail
