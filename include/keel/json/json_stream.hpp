#pragma once

#include <keel/core/config.hpp>
#include <keel/core/text_words.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The stream that RapidJSON reads from. The functions with capital letters are those that it
/// calls.
///
/// RapidJSON is told to parse in place, so that it copies no strings: it writes each one back
/// through `Put`. This class never changes the text. It ignores those writes for a string without
/// escapes, and collects them in `unescaped` for a string with escapes.
class json_stream {
public:
    using Ch = char;

    json_stream(std::string_view text, std::size_t first) noexcept
        : start_(text.data()), end_(start_ + text.size()), last_(text.empty() ? end_ : end_ - 1) {
        move_to(start_ + first);
    }

    /// The last string and a zero byte, if that string had an escape. Otherwise it is empty.
    std::string unescaped;

    /// Set once a `/` has been found between two tokens.
    bool has_met_comment = false;

    /// The offset of the last string's opening quote.
    [[nodiscard]] std::size_t string_offset() const noexcept {
        return static_cast<std::size_t>(string_ - start_) - 1;
    }

    /// RapidJSON calls this before and after each token, through its `SkipWhitespace`.
    KEEL_ALWAYS_INLINE void skip_spaces() noexcept {
        if (letter_ == ' ') {
            advance();
        }
        if (letter_ <= ' ' || letter_ == '/') {
            skip_more_spaces();
        }
    }

    [[nodiscard]] char Peek() const noexcept { return static_cast<char>(letter_); }

    /// RapidJSON ends a `//` comment only at a line feed, so a carriage return is given as one.
    KEEL_ALWAYS_INLINE char Take() noexcept {
        const char taken = Peek();
        advance();
        return taken == '\r' ? '\n' : taken;
    }

    [[nodiscard]] std::size_t Tell() const noexcept {
        return static_cast<std::size_t>(next_ - start_);
    }

    /// RapidJSON calls this after a string's opening quote, and after a number. In a string, this
    /// passes over the ASCII characters that RapidJSON would only write back as they are.
    KEEL_ALWAYS_INLINE char* PutBegin() noexcept {
        if (next_[-1] == '"') {
            string_ = next_;
            move_to(end_of_plain_characters());
            written_ = next_;
        }
        return unescaped.data();
    }

    /// An escape is longer than its character. So a string has had one if fewer bytes were written
    /// than were read.
    KEEL_ALWAYS_INLINE void Put(char letter) {
        if (next_ - written_ == 1) [[likely]] {
            written_ = next_;
        } else {
            store(letter);
        }
    }

    /// RapidJSON passes this length on in 32 bits, which may be too few. So keel does not use it.
    static std::size_t PutEnd(const char*) noexcept { return 1; }

private:
    KEEL_ALWAYS_INLINE void move_to(const char* place) noexcept {
        next_ = place;
        letter_ = place == end_ ? 0 : static_cast<unsigned char>(*place);
    }

    KEEL_ALWAYS_INLINE void advance() noexcept {
        if (next_ < last_) [[likely]] {
            letter_ = static_cast<unsigned char>(*++next_);
        } else {
            move_to(end_);
        }
    }

    [[nodiscard]] bool has_word_at(const char* place) const noexcept {
        return static_cast<std::size_t>(end_ - place) >= word_size;
    }

    /// Finds the next quote, backslash, control character or byte that is not ASCII. It may stop
    /// earlier near the end of the text.
    [[nodiscard]] const char* end_of_plain_characters() const noexcept {
        const char* place = next_;
        for (; has_word_at(place); place += word_size) {
            // A subtraction sets a byte's top bit if the byte was too small. It may spoil the later
            // bytes, but only the first such byte matters.
            const text_word word = load_word(place);
            const text_word marks = word | (word - each_byte(' ')) |
                                    ((word ^ each_byte('"')) - each_byte(1)) |
                                    ((word ^ each_byte('\\')) - each_byte(1));
            if ((marks & each_byte(0x80)) != 0) {
                return place + leading_zero_bytes(marks & each_byte(0x80));
            }
        }
        return place;
    }

    KEEL_ALWAYS_INLINE void skip_more_spaces() noexcept {
        while (letter_ == '\n' || letter_ == ' ' || letter_ == '\r' || letter_ == '\t') {
            // Spaces mostly follow, to indent the next line.
            const char* const place = next_ + 1;
            move_to(place + (has_word_at(place)
                                 ? leading_zero_bytes(load_word(place) ^ each_byte(' '))
                                 : 0));
        }
        if (letter_ == '/') {
            has_met_comment = true;
        }
    }

    KEEL_NOINLINE void store(char letter) {
        if (unescaped.empty()) {
            unescaped.append(string_, written_);
        }
        unescaped += letter;
    }

    const char* start_;
    const char* end_;
    /// The last byte, or `end_` if there is none.
    const char* last_;
    const char* next_ = nullptr;
    /// The byte at `next_`, or zero at the end. RapidJSON asks for each byte several times.
    unsigned letter_ = 0;
    /// The start of the last string's contents, and the end of their part before any escape.
    const char* string_ = nullptr;
    const char* written_ = nullptr;
};

} // namespace keel::inline KEEL_ABI::detail
