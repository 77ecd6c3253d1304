#pragma once

#include <keel/codec/lookup.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/core/config.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/number_printing.hpp>
#include <keel/json/string_printing.hpp>
#include <keel/json/text_buffer.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The type behind a printed array or object. It decides how a comment finds its item again: a
/// list's element by its contents, a handle by its id, and a map's entry by its key.
enum class container_kind { other, list, handles, map };

/// The kinds of a text's containers, by the offset of each opening bracket.
class container_kinds {
public:
    /// The offsets must ascend.
    void add(std::size_t offset, container_kind kind) { all_.push_back({offset, kind}); }

    /// It is `other` for one that was not added.
    [[nodiscard]] container_kind find(std::size_t offset) const noexcept {
        const entry* const found = find_by_number(all_, &entry::offset, offset);
        return found == nullptr ? container_kind::other : found->kind;
    }

private:
    struct entry {
        std::size_t offset;
        container_kind kind;
    };

    vector<entry> all_;
};

/// A key as it stands in a text, with its quotes, its colon and a space.
struct prepared_key {
    /// Copying this many characters takes only a few instructions.
    static constexpr std::size_t padded_size = 32;

    /// The key, and padding if it is shorter than that.
    std::string padded;
    std::size_t size;
};

/// A JSON text that is being printed. It writes the brackets, commas, line ends and indentation.
///
///     json_layout::group point{out, '{', json_layout::one_line};
///     point.key("x");
///     out.text += "1.0";
///     point.close();
class json_layout {
public:
    /// A level is two spaces, up to this many. Without a limit, the spaces of a deeply nested value
    /// would grow with the square of its depth.
    static constexpr std::size_t widest_indent = 80;

    /// The last argument of a `group`.
    static constexpr bool one_line = true;
    static constexpr bool many_lines = false;

    /// One array or object. The caller prints each value, and must call `close`.
    class group {
    public:
        /// `bracket` is `[` or `{`. A group inside a one-line group is on that line too.
        group(json_layout& out, char bracket, bool is_one_line)
            : out_(out), closing_bracket_(bracket == '[' ? ']' : '}'),
              is_one_line_(is_one_line || out.one_line_depth_ != 0) {
            out_.text += bracket;
            ++(is_one_line_ ? out_.one_line_depth_ : out_.level_);
        }

        group(const group&) = delete;
        group& operator=(const group&) = delete;

        /// Begins an array's next element.
        void item(bool starts_line = true) {
            char* next = out_.text.room(2 + widest_indent);
            const std::size_t separators = detail::exchange(is_empty_, false) ? 0 : 1;
            const bool is_on_new_line = starts_line && !is_one_line_;
            const std::size_t level = out_.level_;
            next[0] = ',';
            next[1] = ' ';
            out_.text.advance_to(is_on_new_line ? write_new_line(next + separators, level)
                                                : next + (2 * separators));
        }

        /// Begins an object's next value.
        void key(std::string_view name) {
            item();
            out_.key(name);
        }

        void key(const prepared_key& name) {
            item();
            out_.key(name);
        }

        void close() {
            --(is_one_line_ ? out_.one_line_depth_ : out_.level_);
            char* next = out_.text.room(2 + widest_indent);
            if (!is_one_line_ && !is_empty_) {
                next = write_new_line(next, out_.level_);
            }
            *next = closing_bracket_;
            out_.text.advance_to(next + 1);
        }

    private:
        json_layout& out_;
        char closing_bracket_;
        bool is_one_line_;
        bool is_empty_ = true;
    };

    text_buffer text;

    /// Where `note_kind` writes. It is null unless comments will be put into the text.
    container_kinds* kinds = nullptr;

    /// Set if `name` was given something that is not UTF-8. The text is then not valid JSON.
    bool has_bad_name = false;

    /// Prints a name or an id as a JSON string.
    void name(std::string_view letters) {
        has_bad_name = !append_quoted(text, letters) || has_bad_name;
    }

    /// Prints a key with its colon, but not what separates it from the item before.
    void key(std::string_view letters) {
        name(letters);
        text += ": ";
    }

    void key(const prepared_key& prepared) {
        const std::size_t size = prepared.size;
        if (size > prepared_key::padded_size) [[unlikely]] {
            text += prepared.padded;
            return;
        }
        char* const next = text.room(prepared_key::padded_size);
        std::memcpy(next, prepared.padded.data(), prepared_key::padded_size);
        text.advance_to(next + size);
    }

    /// For a key that will be printed many times. `text` does not change.
    prepared_key prepare_key(std::string_view letters) {
        const std::size_t start = text.size();
        key(letters);
        const std::size_t size = text.size() - start;
        prepared_key made{std::string((std::max)(size, prepared_key::padded_size), ' '), size};
        text.view().copy(made.padded.data(), size, start);
        text.shorten(start);
        return made;
    }

    void boolean(bool value) {
        char* const next = text.room(8);
        std::memcpy(next, value ? "true   " : "false  ", 8);
        text.advance_to(next + (value ? 4 : 5));
    }

    void integer(std::int64_t value) {
        text.advance_to(write_signed(text.room(number_room), value));
    }

    /// Prints one or more numbers, given as their saved bytes, with commas between them.
    void numbers(type_code code, const std::byte* bytes, std::size_t count) {
        text.advance_to(write_numbers(text.room(count * number_room), code, bytes, count));
    }

    /// Records the kind of the group that is opened next.
    void note_kind(container_kind kind) {
        if (kinds != nullptr) {
            kinds->add(text.size(), kind);
        }
    }

    /// Prints `["label", value]`, where `print` prints the value.
    template <class Print>
    void labelled(std::string_view label, Print print) {
        text += '[';
        name(label);
        text += ", ";
        print();
        text += ']';
    }

    /// Prints an array that has `name_of(each)` for each element of `all`.
    template <class Names, class NameOf>
    void names(const Names& all, bool is_one_line, NameOf name_of) {
        group array{*this, '[', is_one_line};
        for (const auto& each : all) {
            array.item();
            name(name_of(each));
        }
        array.close();
    }

    /// Calls `print`, and returns what it prints, indented for `level`. `text` does not change.
    template <class Print>
    std::string capture(std::size_t level, Print print) {
        text_buffer captured;
        std::size_t one_line_depth = 0;
        container_kinds* no_kinds = nullptr;
        const auto swap_state = [&] {
            std::swap(kinds, no_kinds);
            text.swap(captured);
            std::swap(level_, level);
            std::swap(one_line_depth_, one_line_depth);
        };
        swap_state();
        print();
        swap_state();
        return captured.take();
    }

private:
    /// Writes a line end and the indentation of that level. It needs room for the widest.
    static char* write_new_line(char* next, std::size_t level) noexcept {
        constexpr std::size_t usual = 16;
        *next++ = '\n';
        std::memset(next, ' ', usual);
        if (2 * level <= usual) [[likely]] {
            return next + (2 * level);
        }
        std::memset(next + usual, ' ', widest_indent - usual);
        return next + (std::min)(2 * level, widest_indent);
    }

    /// How many of the open groups have a line for each item, and how many are on one line.
    std::size_t level_ = 0;
    std::size_t one_line_depth_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail
