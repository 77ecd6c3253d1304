#pragma once

#include <keel/instance/place.hpp>

#include <keel/core/error.hpp>
#include <keel/core/text.hpp>
#include <keel/core/text_hash.hpp>
#include <keel/value/parse_number.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

inline constexpr std::string_view root_name = "$root";
inline constexpr std::string_view null_name = "$null";

constexpr bool is_bare_letter(char letter, bool is_id) noexcept {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_' ||
           (is_id && (letter == '-' || letter == '/'));
}

/// Appends a word, in quotes if it needs them.
inline void append_word(std::string& out, std::string_view word, bool is_id,
                        bool is_quoted = false) {
    is_quoted = is_quoted || word.empty();
    for (const char each : word) {
        is_quoted = is_quoted || !is_bare_letter(each, is_id);
    }
    if (!is_quoted) {
        out += word;
        return;
    }
    out += '"';
    for (const char each : word) {
        out += each == '"' || each == '\\' ? "\\" : "";
        out += each;
    }
    out += '"';
}

std::string handle_name(const std::string_view* member, std::size_t occurrence) {
    std::string out{member == nullptr ? null_name : member->empty() ? root_name : ""};
    if (out.empty()) {
        append_word(out, *member, true);
    }
    return occurrence != 0 ? concatenate({out, "#", occurrence}) : out;
}

std::string wire_name(std::string_view signal_name, std::string_view target,
                      std::string_view slot_name, std::size_t occurrence) {
    std::string out;
    append_word(out, signal_name, false);
    out += concatenate({", ", handle_name(&target, 0), ", "});
    append_word(out, slot_name, false);
    return occurrence != 0 ? concatenate({out, ", ", occurrence}) : out;
}

/// Appends the steps of a name. `sign` goes inside the brackets of the last one.
inline void append_steps(std::string& out, const override_name& name, std::string_view sign,
                         bool has_labels) {
    for (const place_step& each : name.steps) {
        if (each.what == place_step::kind::field) {
            out += &each != name.steps.begin() ? "." : "";
            append_word(out, each.text, false);
        } else if (each.what == place_step::kind::subscript) {
            const std::string_view own_sign = &each == &name.steps.back() ? sign : "";
            out += concatenate({"[", own_sign});
            if (each.is_quoted) {
                append_word(out, each.text, false, true);
            } else {
                out += each.text; // digits, or a `handle_name`
            }
            out += ']';
        } else if (has_labels) {
            out += '<';
            append_word(out, each.text, false);
            out += '>';
        }
    }
}

std::string override_name::path() const {
    std::string out;
    append_steps(out, *this, "", false);
    return out;
}

std::string override_name::text() const {
    std::string out;
    if (!member.empty()) {
        append_word(out, member, true);
        out += ": ";
    }
    append_steps(out, *this, what == action::erase ? "-" : what == action::add ? "+" : "", true);
    std::string listed;
    for (const std::string& each : arguments) {
        listed += concatenate({listed.empty() ? "" : ", ", each});
    }
    switch (what) {
    case action::append:
        return out + "[end]";
    case action::insert:
        return concatenate({out, listed.empty() ? "[first" : "[after ", listed, "]"});
    case action::remove:
        return out + "$removed";
    case action::move:
        return out + "$moved";
    case action::unwire:
        return concatenate({out, "$unwire(", listed, ")"});
    default:
        return out;
    }
}

/// Parses one name. Each function returns false if the text does not go on as it expects.
class override_name_parser {
public:
    explicit override_name_parser(std::string_view text) noexcept : rest_(text) {}

    bool parse(override_name& made) {
        const std::string_view whole = rest_;
        if (!word(made.member, true) || !take(":")) {
            made.member.clear();
            rest_ = whole;
        }
        using action = override_name::action;
        if (take("$removed") || take("$moved")) {
            made.what = last_ == "$moved" ? action::move : action::remove;
            return !made.member.empty() && at_end();
        }
        if (take("$unwire")) {
            made.what = action::unwire;
            return wire(made.arguments.emplace_back()) && at_end();
        }
        bool is_sound = word(made.steps.emplace_back().text, false);
        while (is_sound && made.what == action::set && !at_end()) {
            is_sound = step(made);
        }
        return is_sound && at_end();
    }

    [[nodiscard]] std::string_view rest() const noexcept { return rest_; }

private:
    bool at_end() noexcept { return trimmed(rest_).empty(); }

    bool take(std::string_view wanted) noexcept {
        rest_ = trimmed(rest_);
        const bool is_next = rest_.starts_with(wanted);
        rest_.remove_prefix(is_next ? wanted.size() : 0);
        last_ = is_next ? wanted : last_;
        return is_next;
    }

    bool word(std::string& made, bool is_id) {
        made.clear();
        was_quoted_ = take("\"");
        std::size_t size = 0;
        for (; size < rest_.size() &&
               (was_quoted_ ? rest_[size] != '"' : is_bare_letter(rest_[size], is_id));
             ++size) {
            size += rest_[size] == '\\' && size + 1 < rest_.size() ? 1U : 0U;
            made += rest_[size];
        }
        rest_.remove_prefix(size);
        return was_quoted_ ? take("\"") : size != 0;
    }

    bool count(std::size_t& made) {
        std::string digits;
        std::uint32_t number = 0;
        const bool is_read = word(digits, false) && parse_digits(digits, number);
        made = number;
        return is_read;
    }

    bool handle(std::string& made) {
        std::string member;
        std::size_t occurrence = 0;
        const bool is_null = take(null_name);
        if (!(is_null || take(root_name) || word(member, true)) ||
            (take("#") && !count(occurrence))) {
            return false;
        }
        const std::string_view id = member;
        made = handle_name(is_null ? nullptr : &id, occurrence);
        return true;
    }

    bool wire(std::string& made) {
        std::string names[3];
        std::size_t occurrence = 0;
        if (!(take("(") && word(names[0], false) && take(",") &&
              (take(root_name) || word(names[1], true)) && take(",") && word(names[2], false) &&
              (!take(",") || count(occurrence)) && take(")"))) {
            return false;
        }
        made = wire_name(names[0], names[1], names[2], occurrence);
        return true;
    }

    bool step(override_name& made) {
        using action = override_name::action;
        if (take(".")) {
            return word(made.steps.emplace_back().text, false);
        }
        if (take("<")) {
            return word(made.steps.push_back({place_step::kind::alternative, {}}).text, false) &&
                   take(">");
        }
        if (!take("[")) {
            return false;
        }
        if (take("end]") || take("first]")) {
            made.what = last_ == "end]" ? action::append : action::insert;
            return true;
        }
        if (take("after ")) {
            made.what = action::insert;
            while (handle(made.arguments.emplace_back()) && take(",")) {
            }
            return !made.arguments.back().empty() && take("]");
        }
        made.what = take("-") ? action::erase : take("+") ? action::add : action::set;
        place_step& added = made.steps.push_back({place_step::kind::subscript, {}});
        // Whether an erased element is a key or a handle shows only in the prefab.
        const std::string_view start = rest_;
        if (word(added.text, true) && take("]")) {
            added.is_quoted = was_quoted_;
            return true;
        }
        rest_ = start;
        return made.what == action::erase && handle(added.text) && take("]");
    }

    std::string_view rest_;
    std::string_view last_;
    bool was_quoted_ = false;
};

result<override_name> parse_override_name(std::string_view text) {
    override_name made;
    if (override_name_parser parser{text}; !parser.parse(made)) {
        return make_error(errc::bad_path,
                          {"this is not the name of an override: it goes wrong ",
                           parser.rest().empty() ? "at its end" : "before ", parser.rest(),
                           "; write a place such as health, position.x or lid: color"});
    }
    return made;
}

/// The hash of each place on the way to a name's own, which comes last.
inline vector<std::uint64_t> hashes_along(const override_name& name) {
    vector<std::uint64_t> hashes;
    std::uint64_t hash = hash_text(name.member);
    for (const place_step& each : name.steps) {
        hash = hashes.push_back(hash_text(each.text, hash));
    }
    if (name.what >= override_name::action::append) {
        hashes.push_back(hash_text(name.text(), hash));
    }
    return hashes;
}

void place_set::add(const override_name& name) {
    const vector<std::uint64_t> hashes = hashes_along(name);
    for (const std::uint64_t& each : hashes) {
        places_[each] |= &each == &hashes.back() ? 1U : 0U;
    }
}

bool place_set::covers(const override_name& name) const {
    bool is_covered = false;
    for (const std::uint64_t each : hashes_along(name)) {
        const auto found = places_.find(each);
        is_covered = is_covered || (found != places_.end() && found->second != 0);
    }
    return is_covered;
}

bool place_set::overlaps(const override_name& name) const {
    return covers(name) || places_.contains(hashes_along(name).back());
}

} // namespace keel::inline KEEL_ABI::detail
