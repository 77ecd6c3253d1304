#pragma once

#include <keel/core/config.hpp>
#include <keel/json/spelling.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// What a printed array or object stands for, where that decides how its items are told apart.
enum class container_kind { other, list, handles, map };

/// By the offset of each opening bracket. Those of the kind `other` are left out.
using container_kinds = std::unordered_map<std::size_t, container_kind>;

/// Text that is being laid out, two spaces to a level.
class json_layout {
public:
    /// Past some depth lines are indented no further, or the spaces would outgrow the data.
    static constexpr std::size_t widest_indent = 80;

    std::string text;
    /// Null unless comments will be put into the text.
    container_kinds* kinds = nullptr;
    /// Whether a name was met that is not UTF-8, and so cannot be written.
    bool has_bad_name = false;

    /// One array or object: on one line, or with each item on its own.
    class group {
    public:
        group(json_layout& out, char open, bool is_one_line)
            : out_(out), close_(open == '[' ? ']' : '}'),
              is_one_line_(is_one_line || out.one_line_ != 0) {
            out_.text += open;
            ++(is_one_line_ ? out_.one_line_ : out_.level_);
        }

        group(const group&) = delete;
        group& operator=(const group&) = delete;

        /// Before each element. Several may share a line.
        void item(bool starts_line = true) {
            if (!is_empty_) {
                out_.text += ',';
            }
            if (!is_one_line_ && starts_line) {
                out_.new_line();
            } else if (!is_empty_) {
                out_.text += ' ';
            }
            is_empty_ = false;
        }

        void key(std::string_view name) {
            item();
            out_.name(name);
            (out_.text += ':') += ' ';
        }

        void close() {
            --(is_one_line_ ? out_.one_line_ : out_.level_);
            if (!is_one_line_ && !is_empty_) {
                out_.new_line();
            }
            out_.text += close_;
        }

    private:
        json_layout& out_;
        char close_;
        bool is_one_line_;
        bool is_empty_ = true;
    };

    void name(std::string_view letters) {
        has_bad_name = !append_quoted(text, letters) || has_bad_name;
    }

    /// Before an array or an object.
    void note_kind(container_kind kind) {
        if (kinds != nullptr) {
            kinds->emplace(text.size(), kind);
        }
    }

    template <class Write>
    void on_one_line(Write write) {
        ++one_line_;
        write();
        --one_line_;
    }

    /// Lays something out apart, at this level, and gives its text.
    template <class Write>
    std::string apart(std::size_t level, Write write) {
        std::string other;
        std::size_t one_line = 0;
        container_kinds* no_kinds = nullptr;
        const auto trade = [&] {
            std::swap(kinds, no_kinds);
            text.swap(other);
            std::swap(level_, level);
            std::swap(one_line_, one_line);
        };
        trade();
        write();
        trade();
        return other;
    }

private:
    void new_line() { (text += '\n').append((std::min)(2 * level_, widest_indent), ' '); }

    std::size_t level_ = 0;
    std::size_t one_line_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail
