#pragma once

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// One field name or subscript in a path. It points into the path's text.
struct path_step {
    /// A field's name, or the text between brackets without any quotes.
    std::string_view text;
    bool is_subscript = false;
    /// Whether `text` has backslashes that escape the characters after them.
    bool has_escapes = false;
    /// The offset in the path just after this step. An error shows the path up to there.
    std::size_t end = 0;
    /// If it is not null, it has `unescaped()` already.
    const std::string* kept = nullptr;

    [[nodiscard]] KEEL_API std::string unescaped() const;
};

/// Gives the steps of a path such as `items["sword"].stats[2]`, one at a time and without
/// allocating. Spaces around a step are ignored.
class path_steps {
public:
    /// `parsed` is null, or else has all the steps of the path, which is then not parsed again.
    explicit path_steps(std::string_view path, const path_step* parsed = nullptr) noexcept
        : path_(path), parsed_(parsed) {}

    [[nodiscard]] std::string_view path() const noexcept { return path_; }

    /// Whether the last step has been taken. A path has at least one.
    [[nodiscard]] bool at_end() const noexcept { return at_ != 0 && at_ == path_.size(); }

    /// Takes the next step, which is valid until the one after it. Null if the path is misspelt
    /// there.
    const path_step* next() noexcept {
        const path_step* const step = parsed_ != nullptr ? parsed_++ : parse();
        at_ = step != nullptr ? step->end : at_;
        return step;
    }

    /// Why `next` has given null.
    [[nodiscard]] KEEL_COLD KEEL_API error failure() const;

    /// Takes the remaining steps, to find out whether one of them is misspelt.
    KEEL_COLD KEEL_API result<void> check_rest();

private:
    KEEL_API const path_step* parse() noexcept;

    /// Notes what the path lacks at `place`, and gives null.
    inline const path_step* expected(const char* wanted, const char* place) noexcept;

    std::string_view path_;
    const path_step* parsed_;
    /// It is zero only before the first step, since no step is empty.
    std::size_t at_ = 0;
    path_step step_;
    const char* wanted_ = "";
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/inspect/path_steps.ipp>
#endif
