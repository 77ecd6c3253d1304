#pragma once

#include <keel/json/string_printing.hpp>

#include <keel/core/text.hpp>
#include <keel/core/text_words.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

namespace keel::inline KEEL_ABI::detail {

/// Copies as many characters as a Word has bytes. It returns whether they are all plain: printable
/// ASCII, and neither a quote nor a backslash.
template <class Word>
bool copy_if_plain(char* to, const char* from) noexcept {
    const text_word word = load_word<Word>(from);
    std::memcpy(to, from, sizeof(Word));
    // Each term sets the top bit of some byte if there is a character of its kind.
    constexpr std::uint64_t ones = static_cast<Word>(each_byte(1));
    const std::uint64_t controls = word - (ones * ' ');
    const std::uint64_t beyond_ascii = word | (word + ones);
    const std::uint64_t quotes = (word ^ (ones * '"')) - ones;
    const std::uint64_t backslashes = (word ^ (ones * '\\')) - ones;
    return ((controls | beyond_ascii | quotes | backslashes) & (ones * 0x80)) == 0;
}

/// Copies the plain characters at the start of the text, and returns their number. It may copy
/// more.
inline std::size_t copy_plain_start(char* to, std::string_view text) noexcept {
    const char* const from = text.data();
    const std::size_t size = text.size();
    std::size_t done = 0;
    // The last word of the text may overlap the one before it.
    if (size >= 8) {
        while (done + 8 < size && copy_if_plain<std::uint64_t>(to + done, from + done)) {
            done += 8;
        }
        if (done + 8 >= size && copy_if_plain<std::uint64_t>(to + size - 8, from + size - 8)) {
            return size;
        }
    } else if (size >= 4 && copy_if_plain<std::uint32_t>(to, from) &&
               copy_if_plain<std::uint32_t>(to + size - 4, from + size - 4)) {
        return size;
    }
    while (done != size && copy_if_plain<std::uint8_t>(to + done, from + done)) {
        ++done;
    }
    return done;
}

/// Appends the escape of a quote, a backslash or a control character. JSON does not ask for one for
/// every control character, but terminals would obey the others.
inline void append_escape(text_buffer& out, char32_t code) {
    constexpr std::string_view special = "\"\\\b\f\n\r\t";
    constexpr std::string_view escapes = "\"\\bfnrt";
    out += '\\';
    for (std::size_t index = 0; index < special.size(); ++index) {
        if (special[index] == static_cast<char>(code)) {
            out += escapes[index];
            return;
        }
    }
    std::string escape = "u00";
    append_hex(escape, static_cast<char>(code));
    // Existing files have a small letter in \u001b, but a capital in \u007F.
    escape.back() = code < ' ' ? static_cast<char>(escape.back() | 0x20) : escape.back();
    out += escape;
}

/// Appends the rest of a string, which starts with a character that is not plain, and the closing
/// quote. False if it is not UTF-8.
KEEL_NOINLINE inline bool append_escaped(text_buffer& out, std::string_view text) {
    while (!text.empty()) {
        // Characters beyond ASCII often come in runs, and need only be checked.
        std::string_view rest = text;
        std::size_t unescaped = 0;
        char32_t code = take_character(rest);
        for (; code > 0x7F && !is_control(code); code = take_character(rest)) {
            unescaped = text.size() - rest.size();
            if (rest.empty()) {
                break;
            }
        }
        if (unescaped != 0) {
            out += text.substr(0, unescaped);
            text.remove_prefix(unescaped);
        } else if (code == 0 && text[0] != '\0') {
            return false;
        } else {
            append_escape(out, code);
            text = rest;
        }
        char* const next = out.room(text.size());
        const std::size_t plain = copy_plain_start(next, text);
        out.advance_to(next + plain);
        text.remove_prefix(plain);
    }
    out += '"';
    return true;
}

bool append_quoted(text_buffer& out, std::string_view text) {
    char* const start = out.room(text.size() + 2);
    *start = '"';
    const std::size_t plain = copy_plain_start(start + 1, text);
    if (plain == text.size()) [[likely]] {
        start[plain + 1] = '"';
        out.advance_to(start + plain + 2);
        return true;
    }
    const std::size_t old_size = out.size();
    out.advance_to(start + plain + 1);
    if (!append_escaped(out, text.substr(plain))) {
        out.shorten(old_size);
        return false;
    }
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
