// keel's text form. tools/single_header.cmake generates it from include/keel.

/*
MIT License

Copyright (c) 2026 The keel authors

Permission is hereby granted, free of charge, to any person obtaining a copy
of this software and associated documentation files (the "Software"), to deal
in the Software without restriction, including without limitation the rights
to use, copy, modify, merge, publish, distribute, sublicense, and/or sell
copies of the Software, and to permit persons to whom the Software is
furnished to do so, subject to the following conditions:

The above copyright notice and this permission notice shall be included in all
copies or substantial portions of the Software.

THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR
IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY,
FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE
AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER
LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE
SOFTWARE.
*/

#pragma once

#include <keel/keel.hpp>

// ---- keel/json.hpp

// Files as text, for git and for people. It needs RapidJSON, so keel.hpp leaves it out.

// ---- keel/json/tape.hpp

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Parsed JSON, as one flat list with eight bytes for each key and value. Strings and numbers stay
/// in the text, which must outlive it. `json_reader` makes one.
class json_tape {
public:
    enum class kind : std::uint8_t { null, boolean, number, string, array, object };

    /// A place in the list. An array's elements follow it, and an object's keys and values in turn.
    using node = std::size_t;
    static constexpr node none = ~node{0};

    /// Where a text begins, after any byte order mark.
    static constexpr std::size_t start_of(std::string_view text) noexcept {
        return text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    }

    [[nodiscard]] std::string_view text() const noexcept { return text_; }
    [[nodiscard]] std::size_t size() const noexcept { return cells_.size(); }

    [[nodiscard]] kind kind_of(node at) const noexcept {
        return static_cast<kind>(cells_[at] & kind_mask);
    }
    [[nodiscard]] bool is(node at, kind wanted) const noexcept {
        return at != none && kind_of(at) == wanted;
    }
    [[nodiscard]] bool is_number(node at) const noexcept { return kind_of(at) == kind::number; }
    [[nodiscard]] bool is_true(node at) const noexcept {
        return is(at, kind::boolean) && text_[place(at)] == 't';
    }

    /// Whether it is an array or an object.
    [[nodiscard]] bool has_items(node at) const noexcept { return kind_of(at) >= kind::array; }

    /// The offset of its first byte.
    [[nodiscard]] std::size_t place(node at) const noexcept {
        return static_cast<std::size_t>(cells_[at] >> place_shift);
    }

    /// A scalar as it was typed.
    [[nodiscard]] std::string_view spelling(node at) const noexcept {
        return {text_.data() + place(at), extent(at)};
    }

    [[nodiscard]] std::string_view string(node at) const noexcept {
        if ((cells_[at] & escape_flag) != 0) [[unlikely]] {
            return unescaped(place(at));
        }
        return {text_.data() + place(at) + 1, extent(at) - 2};
    }

    /// The node after this one and all that it holds.
    [[nodiscard]] node after(node at) const noexcept {
        return at + 1 + (has_items(at) ? extent(at) : 0);
    }

    /// Calls `visit` with each element of an array, or each key of an object, until it returns
    /// false. A key's value is the next node.
    template <class Visit>
    bool all_in(node whole, Visit visit) const {
        const std::size_t keys = kind_of(whole) == kind::object ? 1 : 0;
        for (node each = whole + 1, end = after(whole); each != end; each = after(each + keys)) {
            if (!visit(each)) {
                return false;
            }
        }
        return true;
    }

    [[nodiscard]] std::size_t count(node whole) const {
        std::size_t found = 0;
        all_in(whole, [&found](node) {
            ++found;
            return true;
        });
        return found;
    }

    /// The value of a key, if `whole` is an object that has it.
    [[nodiscard]] node find(node whole, std::string_view key) const {
        node found = none;
        if (is(whole, kind::object)) {
            all_in(whole, [&](node each) {
                if (string(each) != key) {
                    return true;
                }
                found = each + 1;
                return false;
            });
        }
        return found;
    }

    /// Takes an element out of its array, or a key and its value out of their object.
    void erase(node first, node end) {
        for (node each = 0; each != first; ++each) {
            if (after(each) >= end) {
                set_extent(each, extent(each) - (end - first));
            }
        }
        cells_.erase(cells_.begin() + static_cast<std::ptrdiff_t>(first),
                     cells_.begin() + static_cast<std::ptrdiff_t>(end));
    }

    /// Of a string.
    void make_null(node at) noexcept { cells_[at] &= ~kind_mask; }

    /// For messages.
    [[nodiscard]] std::string describe(node at) const {
        constexpr std::size_t longest = 40;
        switch (kind_of(at)) {
        case kind::null:
            return "null";
        case kind::string:
            return string(at).size() <= longest ? concatenate("\"", string(at), "\"") : "a string";
        case kind::array:
            return concatenate("an array of ", count(at));
        case kind::object:
            return "an object";
        default:
            return std::string{spelling(at).substr(0, longest)};
        }
    }

private:
    friend class json_reader;

    // From its low bits up, a cell has the kind, whether it is a string with an escape, the extent
    // and the place. The extent is a scalar's bytes, or the nodes inside an array or an object.
    static constexpr std::uint64_t kind_mask = 7;
    static constexpr std::uint64_t escape_flag = 8;
    static constexpr unsigned extent_shift = 4;
    static constexpr unsigned place_shift = 24;
    /// An extent of this or more is in `long_extents_`.
    static constexpr std::uint64_t long_extent = (1U << (place_shift - extent_shift)) - 1;

    /// Where a string with an escape is in the text, and where it ends among the `letters_`.
    struct escaped_string {
        std::size_t place;
        std::size_t end;
    };

    /// What keel writes has a key or a value for about every ten bytes.
    explicit json_tape(std::string_view text) : text_(text) { cells_.reserve(text.size() / 8); }

    static result<void> check_room(std::string_view text) {
        if ((std::uint64_t{text.size()} >> (64 - place_shift)) != 0) {
            return error{errc::limit_exceeded, "a text must be less than 1 TiB"};
        }
        return {};
    }

    void add(kind what, std::size_t first, std::size_t bytes) {
        cells_.push_back((std::uint64_t{first} << place_shift) | static_cast<std::uint8_t>(what));
        set_extent(cells_.size() - 1, bytes);
    }

    /// After the last item of an array or an object.
    void close(node whole) { set_extent(whole, cells_.size() - whole - 1); }

    /// Of the string that was added last.
    void set_unescaped(std::string_view letters) {
        cells_.back() |= escape_flag;
        letters_ += letters;
        escaped_.push_back({place(cells_.size() - 1), letters_.size()});
    }

    [[nodiscard]] KEEL_NOINLINE std::string_view unescaped(std::size_t first) const noexcept {
        const auto found = std::partition_point(
            escaped_.begin(), escaped_.end(),
            [first](const escaped_string& each) { return each.place < first; });
        const std::size_t start = found == escaped_.begin() ? 0 : found[-1].end;
        return {letters_.data() + start, found->end - start};
    }

    [[nodiscard]] std::size_t extent(node at) const noexcept {
        const std::uint64_t held = (cells_[at] >> extent_shift) & long_extent;
        if (held == long_extent) [[unlikely]] {
            return long_extents_.find(place(at))->second;
        }
        return static_cast<std::size_t>(held);
    }

    void set_extent(node at, std::size_t amount) {
        if (amount >= long_extent) [[unlikely]] {
            long_extents_[place(at)] = std::exchange(amount, long_extent);
        }
        cells_[at] &= ~(long_extent << extent_shift);
        cells_[at] |= std::uint64_t{amount} << extent_shift;
    }

    std::string_view text_;
    std::vector<std::uint64_t> cells_;
    /// By place.
    std::unordered_map<std::size_t, std::size_t> long_extents_;
    std::vector<escaped_string> escaped_;
    std::string letters_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/draft.hpp

#include <algorithm>
#include <cstddef>
#include <deque>
#include <list>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

// The types of a text that is being read. They start from its schema, if it has one, and grow by
// what its values turn out to need.

namespace keel::inline KEEL_ABI::detail {

struct draft_definition;

struct draft_type {
    type_code code{};
    std::size_t length = 0;
    draft_definition* definition = nullptr;
    std::vector<draft_type> parts = {};
    /// Of an alternative.
    std::string name = {};
    /// Of an extra one: how the text spells it.
    std::string_view key = {};
    /// Of an alternative that nothing has a type for. It is read as a list of the objects it names.
    bool is_untyped = false;
    /// The text's schema does not give it, so it came from the program.
    bool is_guessed = false;
    /// Of a list: whether it is written as a string.
    bool is_wide_string = false;

    /// The program's type for it, if there is one.
    const shape* current = nullptr;
    /// The alternatives that values have beyond `parts`. One may be added while another is read.
    std::list<draft_type> extras = {};
};

/// Structs and enums are left for the load to compare.
inline bool is_alike_draft(const draft_type& left, const draft_type& right) {
    return &left == &right || (left.code == right.code && left.length == right.length &&
                               std::equal(left.parts.begin(), left.parts.end(), right.parts.begin(),
                                          right.parts.end(), is_alike_draft));
}

struct draft_field {
    std::string name;
    draft_type type;
    /// Where it is first used, or else declared.
    json_tape::node place = 0;
    bool is_used = false;
    /// Some value leaves it out.
    bool is_omissible = false;
    /// The text does not give its type, so that came from the program.
    bool is_guessed = false;
    /// Nor has the program a type for it. It is read as a list of the objects that it names.
    bool is_untyped = false;
};

struct draft_definition {
    type_code code{};
    std::string name;
    json_tape::node place = 0;
    std::vector<draft_definition*> bases;
    std::deque<draft_field> fields;
    std::vector<saved_enumerator> enumerators;

    /// The program's type for it, last after its bases. Empty if there is none.
    std::vector<const shape*> owners;
    /// The fields that values have beyond those declared. A derived class does not inherit them.
    std::deque<draft_field> extras;
    /// In the order of a record, once it has been used.
    std::vector<draft_field*> all_fields;
    bool is_opened = false;
    /// The text's schema does not give it, so it came from the program.
    bool is_guessed = false;
    /// A class that only a `keel::retired` knows.
    bool is_retired = false;
    /// Places among those fields, or among the enumerators.
    std::unordered_map<std::string, std::size_t> places;
};

/// Whether a declared type is the same as one of the program's, as far as a few levels show.
inline bool has_same_structure(const draft_type& type, const shape& current,
                               std::size_t depth = 0) {
    constexpr std::size_t deepest = 4;
    if (type.code != current.code || depth == deepest) {
        return type.code == current.code;
    }
    if (type.definition != nullptr) {
        const std::deque<draft_field>& fields = type.definition->fields;
        return type.definition->enumerators.size() == current.enumerators.size() &&
               std::equal(fields.begin(), fields.end(), current.fields.begin(),
                          current.fields.end(),
                          [depth](const draft_field& field, const field_shape& other) {
                              return field.name == other.notes.name &&
                                     has_same_structure(field.type, other.type(), depth + 1);
                          });
    }
    return type.length == current.length &&
           std::equal(type.parts.begin(), type.parts.end(), current.parts.begin(),
                      current.parts.end(), [depth](const draft_type& part, shape_source other) {
                          return has_same_structure(part, other(), depth + 1);
                      });
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/characters.hpp

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The binary form has characters as numbers, and a wide string as a list of them. People type both
// as strings.

namespace keel::inline KEEL_ABI::detail {

/// The bytes of `char`, `char16_t` and the like; or zero for any other type.
inline std::size_t character_size(const shape& type) noexcept {
    if (!is_number(type.code) || type.actions == nullptr) {
        return 0;
    }
    const type_identity& it = *type.actions->identity;
    const bool is_character = it == identity_of<char> || it == identity_of<char8_t> ||
                              it == identity_of<char16_t> || it == identity_of<char32_t> ||
                              it == identity_of<wchar_t>;
    return is_character ? type.actions->size : 0;
}

inline bool is_wide_string(const shape& type) noexcept {
    return type.code == type_code::list && character_size(type.parts[0]()) > 1;
}

/// What a schema calls a wide string with these elements.
constexpr std::string_view wide_string_name(type_code element) noexcept {
    return element == type_code::u16 ? "u16string" : "u32string";
}

/// Sound UTF-8 as UTF-8, UTF-16 or UTF-32, by the bytes of a code unit.
inline std::vector<std::uint32_t> to_code_units(std::string_view text, std::size_t unit_size) {
    std::vector<std::uint32_t> units;
    while (!text.empty()) {
        if (unit_size == 1) {
            units.push_back(static_cast<unsigned char>(text[0]));
            text.remove_prefix(1);
        } else if (const std::uint32_t code = take_character(text);
                   unit_size == 2 && code > 0xFFFF) {
            units.push_back(0xD800 + ((code - 0x10000) >> 10U));
            units.push_back(0xDC00 + (code & 0x3FFU));
        } else {
            units.push_back(code);
        }
    }
    return units;
}

/// A wide string as UTF-8. Nothing if it is not Unicode.
inline std::optional<std::string> from_code_units(datum_view list) {
    const std::size_t unit_size = list.stride();
    const std::size_t count = list.size();
    std::size_t next = 0;
    const auto take_unit = [&]() -> std::uint32_t {
        const std::byte* const bytes = list.part(next++).bytes();
        return unit_size == 2 ? load_number<std::uint16_t>(bytes)
                              : load_number<std::uint32_t>(bytes);
    };
    std::string text;
    while (next != count) {
        std::uint32_t code = take_unit();
        if (unit_size == 2 && code >> 10U == 0xD800 >> 10U && next != count) {
            const std::uint32_t low = take_unit() - 0xDC00;
            code = low < 0x400 ? 0x10000 + ((code - 0xD800) << 10U) + low : code;
        }
        if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
            return std::nullopt;
        }
        const unsigned more = code < 0x80 ? 0 : (code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3));
        text += static_cast<char>(more == 0 ? code : (0xFF80U >> more) | (code >> (6 * more)));
        for (unsigned left = more; left-- > 0;) {
            text += static_cast<char>(0x80U | ((code >> (6 * left)) & 0x3FU));
        }
    }
    return text;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/spelling.hpp

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

// How strings, keys and types are spelt in the text form: see docs/text.md.

namespace keel::inline KEEL_ABI::detail {

inline constexpr int text_version = 1;

/// Levels of arrays and objects for each level of `limits::nesting`.
inline constexpr std::size_t json_levels = 4;

inline std::size_t json_depth_limit(std::size_t nesting) noexcept {
    constexpr std::size_t most = ~std::size_t{0} / (2 * json_levels);
    return (json_levels * (nesting < most ? nesting : most)) + (2 * schema_depth_limit);
}

inline constexpr std::string_view stack_is_full =
    "it is nested so deeply that it fills the stack; use a thread with a larger stack";

inline bool is_utf8(std::string_view text) noexcept {
    while (!text.empty()) {
        if (const char first = text[0]; take_character(text) == 0 && first != '\0') {
            return false;
        }
    }
    return true;
}

/// Appends a JSON string. False, with nothing appended, if the text is not UTF-8.
inline bool append_quoted(std::string& out, std::string_view text) {
    const auto is_plain = [](char letter) {
        return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
    };
    if (std::all_of(text.begin(), text.end(), is_plain)) {
        ((out += '"') += text) += '"';
        return true;
    }
    if (!is_utf8(text)) {
        return false;
    }
    // Not RapidJSON's writer, which leaves in some control characters that a terminal would obey.
    constexpr std::string_view special = "\"\\\b\f\n\r\t";
    constexpr std::string_view escapes = "\"\\bfnrt";
    out += '"';
    while (!text.empty()) {
        const std::string_view before = text;
        const char32_t code = take_character(text);
        if (const std::size_t which = special.find(before[0]); which != std::string_view::npos) {
            (out += '\\') += escapes[which];
        } else if (is_control(code)) {
            append_hex(out += "\\u00", static_cast<char>(code));
            // Files have always had \u001b, but \u007F.
            out.back() = code < ' ' ? static_cast<char>(out.back() | 0x20) : out.back();
        } else {
            out += before.substr(0, before.size() - text.size());
        }
    }
    out += '"';
    return true;
}

/// A field whose name begins with `$` gets another, to set it apart from keel's own keys.
inline std::string key_of_field(std::string_view name) {
    return concatenate(name.starts_with('$') ? "$" : "", name);
}

inline std::string_view field_of_key(std::string_view key) noexcept {
    return key.substr(key.starts_with("$$") ? 1 : 0);
}

/// The name, with `#2` and so on after it if `uses` has counted it before.
inline std::string numbered_key(std::string name,
                                std::unordered_map<std::string, std::size_t>& uses) {
    for (std::size_t use = ++uses[name]; use != 1; use = ++uses[name]) {
        name += concatenate("#", use);
    }
    return name;
}

/// The keys of a variant's alternatives, from their labels.
template <class Type>
std::vector<std::string> alternative_keys(const Type& variant) {
    std::unordered_map<std::string, std::size_t> uses;
    std::vector<std::string> keys;
    keys.reserve(variant.parts.size());
    for (const auto& part : variant.parts) {
        keys.push_back(numbered_key(part.name, uses));
    }
    return keys;
}

/// The code from `first` to `last` that has this name, or else `type_code{}`.
inline type_code code_named(std::string_view name, type_code first, type_code last) noexcept {
    for (auto code = static_cast<std::uint8_t>(first); code <= static_cast<std::uint8_t>(last);
         ++code) {
        if (name_of(type_code{code}) == name) {
            return type_code{code};
        }
    }
    return {};
}

/// Whether a schema gives its parts as an array.
constexpr bool has_listed_parts(type_code code) noexcept {
    return code == type_code::map || code == type_code::tuple || code == type_code::variant;
}

constexpr bool may_be_null(type_code code) noexcept {
    return is_handle(code) || code == type_code::optional;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/hints.hpp

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// A name in a text may be misspelt, so its error offers the nearest one that the program has.

namespace keel::inline KEEL_ABI::detail {

KEEL_COLD inline std::string class_hint(const catalog& types, std::string_view name) {
    nearest_name nearest{name};
    for (const class_info* const each : types.classes()) {
        if (!each->type().is_facet()) {
            nearest.offer(each->name());
        }
    }
    return nearest.hint();
}

KEEL_COLD inline std::string field_hint(const draft_definition& type, std::string_view name) {
    nearest_name nearest{name};
    for (const shape* const owner : type.owners) {
        for (const field_shape& field : owner->fields) {
            nearest.offer(field.notes.name);
        }
    }
    for (const draft_field* const field : type.all_fields) {
        if (type.owners.empty() && !field->is_untyped) {
            nearest.offer(field->name);
        }
    }
    if (type.code == type_code::object) {
        nearest.offer("$wires");
    }
    return nearest.hint();
}

/// How to type a struct, for an error that says what the file needs.
KEEL_COLD inline std::string struct_advice(const draft_definition& type) {
    constexpr std::size_t most = 8;
    if (type.fields.empty()) {
        return "an object";
    }
    std::string advice = concatenate("an object, such as {\"", type.fields[0].name,
                                     "\": ...}, or an array of ", type.fields.size(), ": ");
    for (std::size_t index = 0; index < type.fields.size() && index <= most; ++index) {
        advice +=
            concatenate(index == 0 ? "" : ", ", index == most ? "..." : type.fields[index].name);
    }
    return advice;
}

/// The same for a list, or for an array or a tuple of that length.
KEEL_COLD inline std::string series_advice(const draft_type& type, std::size_t length) {
    if (type.is_wide_string) {
        return "a string";
    }
    return is_list(type.code) ? "an array" : concatenate("an array of ", length);
}

/// For the first of the flags in `text` that the enum does not know.
KEEL_COLD inline std::string enumerator_hint(const shape& type, std::string_view text) {
    const shape* const owner = &type;
    const auto find = [&](std::string_view name) {
        const auto is_named = [&](const enumerator_entry& each) { return each.notes.name == name; };
        const bool is_known =
            name.empty() || std::any_of(type.enumerators.begin(), type.enumerators.end(), is_named);
        return is_known ? owner : nullptr;
    };
    std::string_view name;
    do {
        name = trimmed(text.substr(0, text.find('|')));
        text.remove_prefix((std::min)(text.find('|'), text.size() - 1) + 1);
    } while (!text.empty() && find_renamed(name, {&owner, 1}, find) != nullptr);
    nearest_name nearest{name};
    for (const enumerator_entry& each : type.enumerators) {
        nearest.offer(each.notes.name);
    }
    return nearest.hint();
}

KEEL_COLD inline std::string alternative_hint(const draft_type& type, std::string_view key) {
    std::vector<std::string> labels;
    if (type.current == nullptr) {
        labels = alternative_keys(type);
    } else {
        for (const label_source label : type.current->labels) {
            labels.push_back(label());
        }
    }
    nearest_name nearest{key};
    for (const std::string& each : labels) {
        nearest.offer(each);
    }
    return nearest.hint();
}

/// For the load's error about the enumerator or the alternative that is there.
KEEL_COLD inline std::string value_hint(const json_tape& tape, json_tape::node at,
                                        const draft_type& type) {
    if (type.code == type_code::enumeration && tape.is(at, json_tape::kind::string) &&
        !type.definition->owners.empty()) {
        return enumerator_hint(*type.definition->owners[0], tape.string(at));
    }
    if (type.code == type_code::variant && tape.is(at, json_tape::kind::object)) {
        return alternative_hint(type, tape.string(at + 1));
    }
    return {};
}

/// The hint goes after what was found, and before what to do.
KEEL_COLD inline error with_hint(const error& cause, std::string_view hint) {
    std::string reason = cause.reason();
    reason.insert((std::min)(reason.find("; "), reason.size()), hint);
    error hinted{cause.code(), std::move(reason)};
    hinted.set_path(cause.path());
    return hinted;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/numbers.hpp

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <clocale>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

// How numbers are printed and read in the text form: see docs/text.md.

namespace keel::inline KEEL_ABI::detail {

/// The fewest digits that read back the same. What JSON has no number for is a string.
template <class Real>
void append_real(std::string& out, const std::byte* bytes) {
    using layout = real_bits<Real>;
    const auto bits = load_number<typename layout::type>(bytes);
    const auto magnitude = bits & ~layout::sign;
    if (magnitude == 0) {
        out += bits == 0 ? "0.0" : "-0.0";
    } else if (magnitude < layout::infinity) {
        const std::size_t start = out.size();
        append(out, std::bit_cast<Real>(bits));
        if (std::none_of(out.data() + start, out.data() + out.size(),
                         [](char letter) { return letter == '.' || letter == 'e'; })) {
            out += ".0";
        }
    } else if (magnitude == layout::infinity) {
        out += bits == magnitude ? "\"Infinity\"" : "\"-Infinity\"";
    } else if (bits == layout::quiet_nan) {
        out += "\"NaN\"";
    } else {
        out += "\"NaN(";
        for (std::size_t index = sizeof(Real); index-- > 0;) {
            append_hex(out, static_cast<char>(bytes[index]));
        }
        out += ")\"";
    }
}

inline void append_number(std::string& out, type_code code, const std::byte* bytes,
                          std::size_t size) {
    if (code == type_code::f32 || code == type_code::f64) {
        return code == type_code::f32 ? append_real<float>(out, bytes)
                                      : append_real<double>(out, bytes);
    }
    const bool is_negative = code <= type_code::i64 && bytes[size - 1] >= std::byte{0x80};
    std::array<std::byte, 8> wide{};
    wide.fill(is_negative ? std::byte{0xFF} : std::byte{0});
    std::copy(bytes, bytes + size, wide.begin());
    const auto bits = load_number<std::uint64_t>(wide.data());
    std::array<char, 24> digits{'-'};
    char* const start = digits.data() + (is_negative ? 1 : 0);
    const std::uint64_t magnitude = is_negative ? 0 - bits : bits;
    out.append(digits.data(), std::to_chars(start, &digits.back(), magnitude).ptr);
}

inline std::optional<std::string> parse_hex(std::string_view digits) {
    std::string bytes;
    for (; digits.size() >= 2; digits.remove_prefix(2)) {
        unsigned char byte = 0;
        const char* const start = digits.data();
        if (std::from_chars(start, start + 2, byte, 16).ptr != start + 2) {
            break;
        }
        bytes += static_cast<char>(byte);
    }
    return digits.empty() ? std::optional{bytes} : std::nullopt;
}

/// False if the number does not fit.
template <class Number>
bool put_converted(binary_writer& out, const any_number& number) {
    Number converted{};
    if (!number.convert_to(converted)) {
        return false;
    }
    out.put(converted);
    return true;
}

template <class Real>
bool put_real_of_name(binary_writer& out, std::string_view name) {
    using layout = real_bits<Real>;
    if (name == "NaN" || name == "Infinity" || name == "-Infinity") {
        out.put(name == "NaN" ? layout::quiet_nan
                              : layout::infinity | (name[0] == '-' ? layout::sign : 0));
        return true;
    }
    const bool has_bits = name.starts_with("NaN(") && name.ends_with(')');
    const std::string bytes =
        has_bits ? parse_hex(name.substr(4, name.size() - 5)).value_or("") : "";
    std::for_each(bytes.rbegin(), bytes.rend(), [&out](char byte) { out.put(byte); });
    return bytes.size() == sizeof(Real);
}

/// By the C library, which also gives zero or infinity for a number that is out of range.
template <class Real>
KEEL_NOINLINE void parse_real_slowly(std::string digits, Real& number) {
    const auto parse = [&] {
        char* end = nullptr;
        if constexpr (sizeof(Real) == 4) {
            number = std::strtof(digits.c_str(), &end);
        } else {
            number = std::strtod(digits.c_str(), &end);
        }
        return static_cast<std::size_t>(end - digits.c_str());
    };
    if (const std::size_t stop = parse(); stop != digits.size()) {
        digits.replace(stop, 1, std::localeconv()->decimal_point);
        parse();
    }
}

/// The bits of the nearest float or double to a JSON number. False if it is too large.
template <class Real>
bool parse_real_bits(std::string_view digits, typename real_bits<Real>::type& bits) {
    Real number = 0;
    bool is_read = false;
#if defined(__cpp_lib_to_chars) // libc++ 19 lacks it
    const char* const start = digits.data();
    is_read = std::from_chars(start, start + digits.size(), number).ec == std::errc{};
#endif
    if (!is_read) {
        parse_real_slowly(std::string{digits}, number);
    }
    // The sign is set apart, since -ffast-math may drop that of a zero.
    using layout = real_bits<Real>;
    bits = layout::of(number) | (digits[0] == '-' ? layout::sign : 0);
    return (bits & ~layout::sign) < layout::infinity;
}

/// False if the node is no number, or is too large.
template <class Real>
bool put_real(binary_writer& out, const json_tape& tape, json_tape::node at) {
    if (!tape.is_number(at)) {
        return tape.is(at, json_tape::kind::string) && put_real_of_name<Real>(out, tape.string(at));
    }
    typename real_bits<Real>::type bits = 0;
    const bool is_read = parse_real_bits<Real>(tape.spelling(at), bits);
    out.put(bits);
    return is_read;
}

/// Nothing unless the digits are only those of an Integer.
template <class Integer>
std::optional<any_number> parse_integer(std::string_view digits) {
    Integer number = 0;
    const char* const start = digits.data();
    const auto [stop, trouble] = std::from_chars(start, start + digits.size(), number);
    return stop == start + digits.size() && trouble == std::errc{}
               ? std::optional{any_number{number}}
               : std::nullopt;
}

/// A whole number, however it was typed. Nothing if it is not one, or may have been rounded.
inline std::optional<any_number> whole_number(const json_tape& tape, json_tape::node at) {
    if (!tape.is_number(at)) {
        return std::nullopt;
    }
    std::string_view digits = tape.spelling(at);
    if (digits.ends_with('0')) {
        const std::size_t last = digits.find_last_not_of('0');
        digits =
            digits.substr(0, last < digits.size() && digits[last] == '.' ? last : digits.size());
    }
    if (const std::optional<any_number> exact = digits[0] == '-'
                                                    ? parse_integer<std::int64_t>(digits)
                                                    : parse_integer<std::uint64_t>(digits)) {
        return exact;
    }
    // As in 2e3. Beyond 2^53, a double may have rounded it.
    std::uint64_t bits = 0;
    if (parse_real_bits<double>(digits, bits) &&
        (bits & ~real_bits<double>::sign) < std::bit_cast<std::uint64_t>(0x1p53)) {
        return any_number{std::bit_cast<double>(bits)};
    }
    return std::nullopt;
}

/// False if the node is no whole number, or does not fit.
template <class Integer>
bool get_whole_number(const json_tape& tape, json_tape::node at, Integer& number) {
    const std::optional<any_number> given = whole_number(tape, at);
    return given && given->convert_to(number);
}

/// False if the number does not fit.
template <type_code Code = type_code::i8>
bool put_integer(binary_writer& out, type_code code, const any_number& number) {
    if constexpr (Code != type_code::u64) {
        if (code != Code) {
            return put_integer<static_cast<type_code>(static_cast<int>(Code) + 1)>(out, code,
                                                                                   number);
        }
    }
    return put_converted<number_of_code<Code>>(out, number);
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_errors.hpp

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The error, placed at a byte of the text.
KEEL_COLD inline error at_line(const error& cause, std::string_view text, std::size_t place) {
    const std::string_view before = text.substr(0, place);
    error placed = cause;
    placed.set_offset(before.size());
    placed.set_line(1 + static_cast<std::uint64_t>(std::count(before.begin(), before.end(), '\n')));
    return placed;
}

inline constexpr std::string_view lone_surrogate =
    "it is not JSON: a \\u escape is half of a surrogate pair; add the other half, or give a wide "
    "string as an array of numbers";

/// Whether it may be part of a number or of a word without quotes.
constexpr bool is_word_letter(char letter) noexcept {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_' || letter == '.' || letter == '+' ||
           letter == '-';
}

inline std::size_t start_of_word(std::string_view text, std::size_t place) noexcept {
    while (place != 0 && is_word_letter(text[place - 1])) {
        --place;
    }
    return place;
}

/// Names what the text has at a place where it should not.
KEEL_COLD inline std::string unexpected_at(std::string_view text, std::size_t place) {
    constexpr std::size_t longest = 40;
    const std::string_view rest = text.substr(place, longest);
    if (rest.empty() || rest[0] == '"') {
        return rest.empty() ? "unexpected end of the text" : "unexpected string";
    }
    if (is_word_letter(rest[0])) {
        const auto size = std::find_if_not(rest.begin(), rest.end(), is_word_letter) - rest.begin();
        return concatenate("unexpected ", rest.substr(0, static_cast<std::size_t>(size)));
    }
    std::string_view next = rest;
    const char32_t code = take_character(next);
    std::string named = concatenate("unexpected ", rest.substr(0, rest.size() - next.size()));
    if (code > '~') { // it may be invisible, or look like a space or a quote
        named += " (U+";
        for (unsigned shift = code > 0xFFFF ? 24 : 16; shift != 0; shift -= 8) {
            append_hex(named, static_cast<char>(code >> (shift - 8)));
        }
        named += ')';
    }
    return named;
}

/// What to do about a text that begins with something other than a value.
KEEL_COLD inline std::string_view value_advice(std::string_view text) {
    if (text.starts_with("NaN") || text.starts_with("Infinity") || text.starts_with("-Infinity")) {
        return R"(write "NaN", "Infinity" and "-Infinity" in quotes)";
    }
    if (text.find_first_of("+-.") == 0) {
        return "write a number as in 0.5 or -0.5";
    }
    return "put a value there: a number, a string in double quotes, true, false, null, [...] or "
           "{...}";
}

/// Says why the text is not JSON, and what to do. Some causes show in the file as a whole.
KEEL_COLD inline error not_json(std::string_view mistake, std::string_view fix,
                                std::string_view text, std::size_t place) {
    const std::size_t line_start = text.substr(0, place).rfind('\n') + 1;
    const std::string_view line = text.substr(line_start);
    const auto column = 1 + std::count_if(text.data() + line_start, text.data() + place,
                                          [](char byte) { return (byte & 0xC0) != 0x80; });
    std::string cause = concatenate("it is not JSON: ", mistake, " at column ", column, "; ", fix);
    if (text.starts_with("\x89KEEL")) {
        cause = "it is keel's binary form; load it with keel::load";
    } else if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
               text.substr(0, 2).find('\0') != std::string_view::npos) {
        cause = "it is UTF-16 or UTF-32; save it as UTF-8";
    } else if (text.substr(place).starts_with('\0')) {
        cause = concatenate("it is not JSON: it has a zero byte at column ", column, "; remove it");
    } else if (line.starts_with("<<<<<<<") || line.starts_with("=======") ||
               line.starts_with(">>>>>>>") || line.starts_with("|||||||")) {
        cause = "it has a merge conflict marker; resolve the conflict";
    } else if (trimmed(text.substr(json_tape::start_of(text))).empty()) {
        cause = "it is empty";
    }
    return at_line({errc::bad_text, cause}, text, place);
}

/// For a byte that a string may not have.
KEEL_COLD inline error string_error(std::string_view text, std::size_t place) {
    if (text[place] == '\\') {
        return not_json("a string has a wrong escape", R"(write a backslash as \\)", text, place);
    }
    if (static_cast<unsigned char>(text[place]) < ' ') {
        return not_json("a string has a line end or a control character",
                        R"(end the string with a double quote, or use an escape such as \n or \t)",
                        text, place);
    }
    return not_json("a string has a byte of another encoding", "save the file as UTF-8", text,
                    place);
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_input.hpp

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The text being read, and the first thing found wrong with it. Like a `binary_reader`, whose
/// limits and field paths it borrows, each function returns false once it has recorded why.
class text_input {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    text_input(const json_tape& parsed, std::size_t nesting_limit) noexcept
        : tape(parsed), stack_(nesting_limit <= default_nesting_limit) {}

    const json_tape& tape;
    binary_reader trouble;

    KEEL_COLD bool fail(node at, errc code, const std::string& reason) {
        place_ = tape.place(at);
        return trouble.fail(code, reason);
    }

    KEEL_COLD bool fail_type(node at, std::string_view wanted, errc code = errc::wrong_type) {
        return fail(at, code,
                    concatenate("the file holds ", tape.describe(at), " where it needs ", wanted));
    }

    /// For the layout of the file itself, and not of a value in it.
    [[nodiscard]] bool expect(node at, kind wanted, std::string_view name) {
        return tape.is(at, wanted) || fail_type(at, name, errc::bad_text);
    }

    /// Whether an object has no other keys than these.
    [[nodiscard]] bool expect_keys(node whole, std::initializer_list<std::string_view> known) {
        return expect(whole, kind::object, "an object") && tape.all_in(whole, [&](node key) {
            if (std::find(known.begin(), known.end(), tape.string(key)) != known.end()) {
                return true;
            }
            nearest_name nearest{tape.string(key)};
            for (const std::string_view each : known) {
                nearest.offer(each);
            }
            return fail(key, errc::bad_text,
                        concatenate("the key \"", tape.string(key), "\" means nothing here",
                                    nearest.hint()));
        });
    }

    /// The value of a key that an object must have.
    [[nodiscard]] bool require(node whole, std::string_view key, node& found) {
        found = tape.find(whole, key);
        return found != json_tape::none ||
               fail(whole, errc::bad_text, concatenate("\"", key, "\" is missing here"));
    }

    [[nodiscard]] bool require_string(node whole, std::string_view key, node& found) {
        return require(whole, key, found) &&
               expect(found, kind::string, concatenate("a string for \"", key, "\""));
    }

    [[nodiscard]] bool work(node at, std::size_t steps) {
        if (trouble.work(steps)) {
            return true;
        }
        place_ = tape.place(at);
        return false;
    }

    /// For each level of a recursion.
    [[nodiscard]] KEEL_NOINLINE bool has_stack_room(node at) {
        return stack_.has_room() || fail(at, errc::limit_exceeded, std::string{stack_is_full});
    }

    [[nodiscard]] error failure(std::string_view owner = {}) {
        return at_line(trouble.failure(owner), tape.text(), place_);
    }
    [[nodiscard]] error placed(const error& cause, node at) const {
        return at_line(cause, tape.text(), tape.place(at));
    }

private:
    stack_gauge stack_;
    std::size_t place_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/schema_parser.hpp

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Reads a text's schema, each definition when it is first named.
class schema_parser {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    schema_parser(text_input& in, std::deque<draft_definition>& drafts) noexcept
        : in_(in), tape_(in.tape), drafts_(drafts) {}

    [[nodiscard]] bool open(node schema) {
        return in_.expect_keys(schema, {"root", "classes", "facets", "structs", "enums"}) &&
               list(tape_.find(schema, "classes"), type_code::object) &&
               list(tape_.find(schema, "facets"), type_code::facet) &&
               list(tape_.find(schema, "structs"), type_code::record) &&
               list(tape_.find(schema, "enums"), type_code::enumeration);
    }

    /// `found` is null if the schema lacks the class.
    [[nodiscard]] bool find_class(std::string_view name, draft_definition*& found) {
        const auto entry = declared_.find(name);
        found = nullptr;
        return entry == declared_.end() || entry->second.code != type_code::object ||
               (draft(entry->second, found, 0) && read_waiting());
    }

    [[nodiscard]] bool read_lone_type(node at, draft_type& type) {
        return read_type(at, type, 0) && read_waiting();
    }

private:
    struct declaration {
        type_code code;
        node key;
        draft_definition* made = nullptr;
        bool has_bases = false;
        std::size_t depth = 0;
    };

    bool list(node section, type_code code) {
        return section == json_tape::none ||
               (in_.expect(section, kind::object, "an object") &&
                tape_.all_in(section, [&](node key) {
                    return in_.expect(key + 1, kind::object, "an object") &&
                           (declared_.emplace(tape_.string(key), declaration{code, key}).second ||
                            in_.fail(key, errc::bad_text,
                                     concatenate("the schema has ", tape_.string(key), " twice")));
                }));
    }

    bool fail_depth(node at) {
        return in_.fail(at, errc::limit_exceeded,
                        concatenate("the schema is nested more than ", schema_depth_limit,
                                    " deep, or a class derives from itself"));
    }

    KEEL_NOINLINE bool has_room(node at, std::size_t depth) {
        return depth == schema_depth_limit ? fail_depth(at) : in_.has_stack_room(at);
    }

    /// Its members wait, so that a chain of structs takes no stack.
    bool draft(declaration& entry, draft_definition*& found, std::size_t depth) {
        if (entry.made != nullptr) {
            found = entry.made;
            return entry.has_bases || fail_depth(entry.key);
        }
        found = entry.made = &drafts_.emplace_back();
        found->code = entry.code;
        found->place = entry.key;
        waiting_.push_back(found);
        const bool is_class = entry.code >= type_code::object;
        const node name = is_class ? tape_.find(entry.key + 1, "$name") : json_tape::none;
        const node bases = is_class ? tape_.find(entry.key + 1, "$bases") : json_tape::none;
        found->name = tape_.string(tape_.is(name, kind::string) ? name : entry.key);
        entry.has_bases =
            bases == json_tape::none ||
            (in_.expect(bases, kind::array, "an array") &&
             tape_.all_in(bases, [&](node each) { return read_base(entry, each, depth); }));
        return entry.has_bases;
    }

    bool read_base(declaration& entry, node at, std::size_t depth) {
        const auto base =
            tape_.is(at, kind::string) ? declared_.find(tape_.string(at)) : declared_.end();
        const bool may_be_parent = entry.code == type_code::object && entry.made->bases.empty();
        if (base == declared_.end() ||
            !(base->second.code == type_code::facet ||
              (base->second.code == type_code::object && may_be_parent))) {
            return in_.fail_type(at, "a facet of the schema, or first a class", errc::bad_text);
        }
        if (!has_room(at, depth)) {
            return false;
        }
        if (!draft(base->second, entry.made->bases.emplace_back(), depth + 1)) {
            return false;
        }
        entry.depth = (std::max)(entry.depth, base->second.depth + 1);
        return entry.depth < schema_depth_limit || fail_depth(at);
    }

    bool read_waiting() {
        while (!waiting_.empty()) {
            draft_definition& next = *waiting_.back();
            waiting_.pop_back();
            numbers_.clear();
            if (!tape_.all_in(next.place + 1, [&](node key) { return read_member(next, key); })) {
                return false;
            }
        }
        return true;
    }

    bool read_member(draft_definition& owner, node key) {
        const std::string_view name = tape_.string(key);
        if (owner.code == type_code::enumeration) {
            std::int64_t number = 0;
            if (!get_whole_number(tape_, key + 1, number) || !numbers_.insert(number).second) {
                return in_.fail_type(key + 1, "a number that no other enumerator has",
                                     errc::bad_text);
            }
            owner.enumerators.push_back({std::string{name}, number});
            return true;
        }
        if (owner.code >= type_code::object && (name == "$name" || name == "$bases")) {
            return true;
        }
        owner.fields.push_back({std::string{field_of_key(name)}, {}, key});
        return read_type(key + 1, owner.fields.back().type, 1);
    }

    bool read_type(node at, draft_type& type, std::size_t depth) {
        if (!has_room(at, depth)) {
            return false;
        }
        if (tape_.is(at, kind::string)) {
            type.code = code_named(tape_.string(at), type_code::boolean, type_code::asset);
            const auto entry = declared_.find(tape_.string(at));
            if (type.code == type_code{} && entry != declared_.end() &&
                entry->second.code < type_code::object) {
                type.code = entry->second.code;
                return draft(entry->second, type.definition, 0);
            }
            for (const type_code unit : {type_code::u16, type_code::u32}) {
                if (tape_.string(at) == wide_string_name(unit)) {
                    type.code = type_code::list;
                    type.parts = {{unit}};
                    type.is_wide_string = true;
                }
            }
            return type.code != type_code{} || in_.fail_type(at, "a type", errc::bad_text);
        }
        node inside = json_tape::none;
        if (tape_.is(at, kind::object)) {
            tape_.all_in(at, [&](node key) {
                type.code = code_named(tape_.string(key), type_code::list, type_code::shared_array);
                inside = key + 1;
                return type.code == type_code{};
            });
        }
        if (type.code == type_code{} ||
            tape_.count(at) != (type.code == type_code::array ? 2U : 1U)) {
            return in_.fail_type(at, "a type", errc::bad_text);
        }
        if (has_listed_parts(type.code)) {
            return read_parts(inside, type, depth + 1);
        }
        return (type.code != type_code::array || read_length(at, type)) &&
               read_type(inside, type.parts.emplace_back(), depth + 1);
    }

    bool read_length(node whole, draft_type& type) {
        node at = 0;
        return in_.require(whole, "length", at) && (get_whole_number(tape_, at, type.length) ||
                                                    in_.fail_type(at, "a length", errc::bad_text));
    }

    bool read_parts(node parts, draft_type& type, std::size_t depth) {
        if (!tape_.is(parts, kind::array) ||
            (type.code == type_code::map && tape_.count(parts) != 2)) {
            return in_.fail_type(parts, type.code == type_code::map ? "two types" : "an array",
                                 errc::bad_text);
        }
        return tape_.all_in(parts, [&](node each) {
            draft_type& part = type.parts.emplace_back();
            if (type.code != type_code::variant) {
                return read_type(each, part, depth);
            }
            if (!tape_.is(each, kind::array) || tape_.count(each) != 2 ||
                !tape_.is(each + 1, kind::string)) {
                return in_.fail_type(each, "a label and a type", errc::bad_text);
            }
            part.name = tape_.string(each + 1);
            return read_type(each + 2, part, depth);
        });
    }

    text_input& in_;
    const json_tape& tape_;
    std::deque<draft_definition>& drafts_;
    std::unordered_map<std::string_view, declaration> declared_;
    std::vector<draft_definition*> waiting_;
    std::unordered_set<std::int64_t> numbers_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/shape_drafter.hpp

#include <cstddef>
#include <deque>
#include <string>
#include <unordered_map>

namespace keel::inline KEEL_ABI::detail {

/// Drafts the program's own types, for what a text's schema lacks.
class shape_drafter {
public:
    explicit shape_drafter(std::deque<draft_definition>& drafts) noexcept : drafts_(drafts) {}

    draft_type from_shape(const shape& type, std::size_t depth = 0) {
        draft_type made{type.code, type.length};
        made.current = &type;
        made.is_guessed = true;
        made.is_wide_string = is_wide_string(type);
        if (type.code >= type_code::record) {
            made.definition = &definition_of(type);
        } else if (depth + 2 == schema_depth_limit) { // a codec that contains itself
            return {type_code::tuple};
        }
        for (std::size_t index = 0; made.definition == nullptr && index < type.parts.size();
             ++index) {
            made.parts.push_back(from_shape(type.parts[index](), depth + 1));
            made.parts.back().name = type.labels.empty() ? "" : type.labels[index]();
        }
        return made;
    }

    /// Every field is there, used or not, so that the load does not take the text for an old file.
    draft_definition& definition_of(const shape& type) {
        draft_definition*& known = known_[&type];
        if (known != nullptr) {
            return *known;
        }
        draft_definition& made = drafts_.emplace_back();
        known = &made;
        made.code = type.code;
        made.name = type.name;
        made.owners = {&type};
        made.is_guessed = true;
        for (const shape_source base : type.parts) {
            made.bases.push_back(&definition_of(base()));
        }
        for (const enumerator_entry& each : type.enumerators) {
            made.enumerators.push_back({std::string{each.notes.name}, each.value});
        }
        for (const field_shape& field : type.fields) {
            made.fields.push_back({std::string{field.notes.name}, from_shape(field.type())});
            made.fields.back().is_guessed = true;
        }
        return made;
    }

private:
    std::deque<draft_definition>& drafts_;
    std::unordered_map<const shape*, draft_definition*> known_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/drafter.hpp

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <iterator>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Finds the type of everything in a text: in its schema, or else in the program. What neither has
/// still gets a place in the draft, so that the load refuses, retires or skips it by its usual
/// rules.
class drafter {
    std::deque<draft_definition> drafts_;

public:
    using node = json_tape::node;

    /// With `unknown::keep`, nothing may be read without a type, as it could not be written back.
    drafter(text_input& in, const catalog& types, unknown policy)
        : schema(in, drafts_), program(drafts_), in_(in), types_(types), policy_(policy) {}

    schema_parser schema;
    shape_drafter program;
    /// Set when the draft changes in a way that makes the bytes written so far wrong.
    bool has_changed = false;
    /// No class of the program's will read the values, and so none will refuse them.
    bool is_for_document = false;

    /// A type that the text spells out. `current` is the program's for the same value, or null.
    [[nodiscard]] bool read_declared(node at, draft_type& type, const shape* current) {
        if (!schema.read_lone_type(at, type)) {
            return false;
        }
        if (current != nullptr) {
            pair(type, *current);
        }
        return true;
    }

    [[nodiscard]] bool find_class(node at, draft_definition*& found) {
        const std::string_view key = in_.tape.string(at);
        draft_definition*& known = classes_[key];
        if (known == nullptr && !(schema.find_class(key, known) && complete_class(at, known))) {
            return false;
        }
        found = known;
        return true;
    }

    /// Lists its fields, before its first value is read.
    [[nodiscard]] bool open(draft_definition& type, node at) {
        if (std::exchange(type.is_opened, true)) {
            return true;
        }
        std::unordered_set<const draft_definition*> met;
        return gather(type, type, met, at);
    }

    /// The place among an opened type's fields for a name that one of its values gives at `key`.
    [[nodiscard]] bool find_field(draft_definition& type, std::string_view given, node key,
                                  std::size_t& place) {
        const std::string name{given};
        if (const auto known = type.places.find(name); known != type.places.end()) {
            place = known->second;
            return true;
        }
        const field_shape* const current = find_current(type, name);
        const std::vector<const field_conversion*> conversions =
            find_conversions_of(name, current, {}, span_of(type.owners));
        const bool is_old =
            !conversions.empty() && (current == nullptr || current->notes.name != name);
        if (current != nullptr && !is_old) {
            // Under another of its names, the field may be there already.
            for (place = 0; place < type.all_fields.size(); ++place) {
                if (find_current(type, type.all_fields[place]->name) == current) {
                    return type.places.emplace(name, place).second && in_.work(key, place);
                }
            }
        }
        draft_field& added = type.extras.emplace_back(draft_field{name, {}, key});
        added.is_omissible = true;
        added.is_guessed = current != nullptr || is_old;
        added.is_untyped = !added.is_guessed;
        added.type = added.is_untyped ? mentions()
                                      : program.from_shape(is_old ? conversions[0]->old_type()
                                                                  : current->type());
        place = type.places[name] = type.all_fields.size();
        type.all_fields.push_back(&added);
        has_changed = true;
        return !added.is_untyped || policy_ != unknown::keep ||
               (!is_for_document && (type.is_retired || is_retired(name, span_of(type.owners)))) ||
               fail_untyped(key, "the field", name, errc::unknown_name, field_hint(type, name));
    }

    /// The place among a variant's parts, and then its extras, for a key that no part has.
    [[nodiscard]] bool find_alternative(draft_type& type, node key, std::size_t& place) {
        const std::string_view name = in_.tape.string(key);
        place = type.parts.size();
        for (const draft_type& each : type.extras) {
            if (each.key == name) {
                return true;
            }
            ++place;
        }
        if (!in_.work(key, place)) {
            return false;
        }
        draft_type added = mentions();
        added.name = name;
        added.is_untyped = true;
        if (type.current != nullptr) {
            const draft_type whole = program.from_shape(*type.current);
            const std::vector<std::string> keys = alternative_keys(whole);
            const auto found =
                std::find(keys.begin(), keys.end(), updated_label(name, *type.current, types_));
            if (found != keys.end()) {
                added = whole.parts[static_cast<std::size_t>(found - keys.begin())];
                // Under another of its names, the alternative may be there already.
                place = place_of_label(type, *found);
                if (place != type.parts.size() + type.extras.size()) {
                    return true;
                }
            }
        }
        // An open variant would take an untyped alternative for a list of objects.
        const bool is_open = type.current != nullptr && type.current->is_open();
        if (const shape* const labelled =
                is_open && added.is_untyped ? labelled_types{types_}.find(name) : nullptr) {
            added = program.from_shape(*labelled);
            added.name = name;
        }
        if (added.is_untyped && (type.current == nullptr || is_for_document || is_open)) {
            return in_.fail(
                key, errc::unknown_name,
                concatenate("the variant has no alternative ", name, alternative_hint(type, name)));
        }
        place = type.parts.size() + type.extras.size();
        added.key = name;
        type.extras.push_back(std::move(added));
        return true;
    }

    /// For the load's error about the field or the class that is named there.
    [[nodiscard]] KEEL_COLD std::string hint_at(node at, errc code) const {
        for (const draft_definition& type : drafts_) {
            if (code == errc::unregistered_class && type.place == at) {
                return class_hint(types_, type.name);
            }
            for (const draft_field* const field : type.all_fields) {
                if (code == errc::unknown_name && field->place == at && !field->is_guessed) {
                    return field_hint(type, field->name);
                }
            }
        }
        return {};
    }

    /// A field that has had other types takes the first of them that its first value could be.
    void choose_type(const draft_definition& type, draft_field& field, node value) {
        for (const field_conversion* const each : find_conversions_of(
                 field.name, find_current(type, field.name), {}, span_of(type.owners))) {
            if (!could_be(value, field.type.code) && could_be(value, each->old_type().code)) {
                field.type = program.from_shape(each->old_type());
            }
        }
    }

    /// The number for a name. One that the draft lacks gets a new number, which the load then maps
    /// by that name or refuses.
    [[nodiscard]] bool find_enumerator(draft_definition& type, std::string_view name, node at,
                                       std::int64_t& number) {
        if (const auto known = type.places.find(std::string{name}); known != type.places.end()) {
            number = type.enumerators[known->second].value;
            return true;
        }
        if (type.owners.empty()) {
            nearest_name nearest{name};
            for (const saved_enumerator& each : type.enumerators) {
                nearest.offer(each.name);
            }
            return in_.fail(
                at, errc::unknown_name,
                concatenate("the schema's enum has no enumerator ", name, nearest.hint()));
        }
        // A bit of its own, so that it may stand among flags. No bare number has so high a one.
        const auto is_taken = [&](const saved_enumerator& each) { return each.value == number; };
        number = std::int64_t{1} << 62U;
        while (std::any_of(type.enumerators.begin(), type.enumerators.end(), is_taken)) {
            if (!in_.work(at, type.enumerators.size())) {
                return false;
            }
            number = number > (std::int64_t{1} << 32U) ? number / 2 : number - 1;
        }
        type.places.emplace(name, type.enumerators.size());
        type.enumerators.push_back({std::string{name}, number});
        return true;
    }

private:
    /// What stands for a value of no known type.
    static draft_type mentions() { return {type_code::list, 0, nullptr, {{type_code::ref}}}; }

    /// Tells the parts of a declared type which of the program's they stand for.
    void pair(draft_type& type, const shape& current) {
        // The load takes an array for a list, and one type of number for another.
        const auto has_elements = [](type_code code) {
            return is_list(code) || code == type_code::array;
        };
        if (type.code != current.code && !(has_elements(type.code) && has_elements(current.code)) &&
            !(is_number(type.code) && is_number(current.code))) {
            return;
        }
        type.current = &current;
        if (type.is_wide_string && is_wide_string(current)) {
            type.parts[0].code = current.parts[0]().code; // so that the string is encoded for it
        }
        if (type.definition != nullptr && type.definition->owners.empty()) {
            type.definition->owners = {&current};
        }
        for (std::size_t index = 0; index < type.parts.size(); ++index) {
            const std::string label = updated_label(type.parts[index].name, current, types_);
            const auto is_it = [&](label_source each) { return each() == label; };
            const bool is_repeated =
                std::count_if(current.labels.begin(), current.labels.end(), is_it) > 1;
            for (std::size_t other = 0; other < current.parts.size(); ++other) {
                if ((current.labels.empty() ? other == index : is_it(current.labels[other])) &&
                    (!is_repeated ||
                     has_same_structure(type.parts[index], current.parts[other]()))) {
                    pair(type.parts[index], current.parts[other]());
                }
            }
        }
    }

    static const field_shape* find_current(const draft_definition& type, std::string_view name) {
        const auto find = [&](std::string_view later) -> const field_shape* {
            for (const shape* const owner : type.owners) {
                for (const field_shape& field : owner->fields) {
                    if (field.notes.name == later) {
                        return &field;
                    }
                }
            }
            return nullptr;
        };
        return find_renamed(name, span_of(type.owners), find);
    }

    /// Among a variant's parts and then its extras, the first that the program now labels so; or
    /// else the end.
    [[nodiscard]] std::size_t place_of_label(const draft_type& type,
                                             const std::string& label) const {
        const auto is_it = [&](const draft_type& each) {
            return updated_label(each.name, *type.current, types_) == label;
        };
        const auto declared = std::find_if(type.parts.begin(), type.parts.end(), is_it);
        if (declared != type.parts.end()) {
            return static_cast<std::size_t>(declared - type.parts.begin());
        }
        const auto extra = std::find_if(type.extras.begin(), type.extras.end(), is_it);
        return type.parts.size() +
               static_cast<std::size_t>(std::distance(type.extras.begin(), extra));
    }

    [[nodiscard]] bool could_be(node value, type_code code) const noexcept {
        switch (in_.tape.kind_of(value)) {
        case json_tape::kind::null:
            return may_be_null(code);
        case json_tape::kind::boolean:
            return code == type_code::boolean || code == type_code::optional;
        case json_tape::kind::string:
            return is_text(code) || code == type_code::enumeration || may_be_null(code);
        case json_tape::kind::array:
            return code >= type_code::list && code < type_code::record &&
                   code != type_code::variant;
        case json_tape::kind::object:
            return code >= type_code::list && code <= type_code::record;
        default:
            return is_number(code) || code == type_code::optional;
        }
    }

    bool fail_untyped(node at, std::string_view what, std::string_view name, errc code,
                      std::string_view hint) {
        return in_.fail(at, code,
                        concatenate(what, " ", name,
                                    " is neither in the file's schema nor in this program, so "
                                    "nothing says how to read it",
                                    hint));
    }

    bool complete_class(node at, draft_definition*& type) {
        const std::string_view name = type != nullptr ? type->name : in_.tape.string(at);
        const class_info* const info = types_.find_saved(name);
        if (type == nullptr && info != nullptr && !info->type().is_facet()) {
            type = &program.definition_of(keel_codec(*info).form());
        } else if (type == nullptr) {
            type = &drafts_.emplace_back();
            type->code = type_code::object;
            type->name = name;
            // Its ancestry is not known, so any class may have retired it.
            const std::vector<const class_info*> all = types_.classes();
            const auto retiring = std::find_if(all.begin(), all.end(), [&](const class_info* each) {
                return is_retired(name, std::array{&keel_codec(*each).form()});
            });
            if (retiring != all.end()) {
                type->bases.push_back(&program.definition_of(keel_codec(**retiring).form()));
                type->is_retired = true;
            } else if (policy_ == unknown::keep) {
                return fail_untyped(at, "the class", name, errc::unregistered_class,
                                    class_hint(types_, name));
            }
        }
        type->place = at;
        // An unknown class may be loaded as an ancestor.
        const class_info* nearest = info;
        for (const draft_definition* level = type; nearest == nullptr && !level->bases.empty();) {
            level = level->bases[0];
            nearest = types_.find_saved(level->name);
        }
        type->owners = nearest != nullptr ? lineage_shapes(*nearest) : std::vector<const shape*>{};
        return true;
    }

    bool gather(draft_definition& whole, draft_definition& level,
                std::unordered_set<const draft_definition*>& met, node at) {
        if (!in_.work(at, 1 + level.bases.size() + level.fields.size()) ||
            !in_.has_stack_room(at)) {
            return false;
        }
        for (draft_definition* const base : level.bases) {
            if (met.insert(base).second && !gather(whole, *base, met, at)) {
                return false;
            }
        }
        for (const saved_enumerator& each : level.enumerators) {
            whole.places.emplace(each.name, whole.places.size());
        }
        for (draft_field& field : level.fields) {
            if (!whole.places.emplace(field.name, whole.all_fields.size()).second) {
                return in_.fail(field.place, errc::bad_text,
                                concatenate(whole.name, " has the field ", field.name, " twice"));
            }
            whole.all_fields.push_back(&field);
            if (const field_shape* const current =
                    field.is_guessed ? nullptr : find_current(whole, field.name)) {
                pair(field.type, current->type());
            }
        }
        return true;
    }

    text_input& in_;
    const catalog& types_;
    unknown policy_;
    std::unordered_map<std::string_view, draft_definition*> classes_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/alternatives.hpp

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>
#include <utility>

// Which of a variant's alternatives a value in a text is.

namespace keel::inline KEEL_ABI::detail {

/// A bool, a number or a string may stand for the first alternative of its kind. Gives its place,
/// or else the number of parts.
inline std::size_t bare_alternative(const json_tape& tape, json_tape::node at,
                                    const draft_type& type) {
    const std::size_t none = type.parts.size();
    const auto first = [&](type_code lowest, type_code highest) {
        const auto is_it = [=](const draft_type& each) {
            return each.code >= lowest && each.code <= highest;
        };
        return static_cast<std::size_t>(std::find_if(type.parts.begin(), type.parts.end(), is_it) -
                                        type.parts.begin());
    };
    if (tape.is(at, json_tape::kind::boolean)) {
        return first(type_code::boolean, type_code::boolean);
    }
    if (tape.is(at, json_tape::kind::string)) {
        const auto wide = std::find_if(type.parts.begin(), type.parts.end(),
                                       [](const draft_type& each) { return each.is_wide_string; });
        const std::size_t narrow = first(type_code::string, type_code::string);
        return narrow != none ? narrow : static_cast<std::size_t>(wide - type.parts.begin());
    }
    if (!tape.is_number(at)) {
        return none;
    }
    const std::size_t whole = first(type_code::i8, type_code::u64);
    const std::size_t real = first(type_code::f32, type_code::f64);
    std::int64_t with_sign = 0;
    std::uint64_t without_sign = 0;
    const bool is_whole =
        get_whole_number(tape, at, with_sign) || get_whole_number(tape, at, without_sign);
    return real == none || (is_whole && whole != none) ? whole : real;
}

/// Whether a value has just the fields or the length of a type, as far as a few levels show.
inline bool fills(const json_tape& tape, json_tape::node at, const draft_type& type,
                  std::size_t depth = 0) {
    constexpr std::size_t deepest = 4;
    if (depth == deepest || (type.code != type_code::record && type.code != type_code::array)) {
        return true;
    }
    const std::size_t size =
        type.code == type_code::record ? type.definition->fields.size() : type.length;
    if (!tape.has_items(at) || tape.count(at) != size) {
        return false;
    }
    if (type.code == type_code::array || tape.is(at, json_tape::kind::array)) {
        return tape.is(at, json_tape::kind::array);
    }
    const std::deque<draft_field>& fields = type.definition->fields;
    return std::all_of(fields.begin(), fields.end(), [&](const draft_field& field) {
        const json_tape::node value = tape.find(at, key_of_field(field.name));
        return value != json_tape::none && fills(tape, value, field.type, depth + 1);
    });
}

/// Without a schema, `#2` goes by the program's order, which may have changed. So of alternatives
/// with one label, a value is the only one that it fills, if there is such a one.
KEEL_NOINLINE inline std::size_t best_namesake(const json_tape& tape, json_tape::node value,
                                               const draft_type& variant, std::size_t place) {
    std::size_t best = place;
    std::size_t count = 0;
    for (std::size_t other = 0; other < variant.parts.size(); ++other) {
        if (other != place && variant.parts[other].name == variant.parts[place].name &&
            fills(tape, value, variant.parts[other])) {
            best = other;
            ++count;
        }
    }
    return count == 1 && !fills(tape, value, variant.parts[place]) ? best : place;
}

/// The keys of each variant that has been met, with their places among its parts and then its
/// extras.
class alternative_index {
public:
    [[nodiscard]] bool find(drafter& drafts, draft_type& type, const json_tape& tape,
                            json_tape::node key, std::size_t& place) {
        std::unordered_map<std::string, std::size_t>& places = places_[&type];
        if (places.empty()) {
            for (std::string& each : alternative_keys(type)) {
                places.emplace(std::move(each), places.size());
            }
        }
        const std::string name{tape.string(key)};
        if (const auto known = places.find(name); known != places.end()) {
            place = type.is_guessed && known->second < type.parts.size()
                        ? best_namesake(tape, key + 1, type, known->second)
                        : known->second;
            return true;
        }
        if (!drafts.find_alternative(type, key, place)) {
            return false;
        }
        places.emplace(name, place);
        return true;
    }

private:
    std::unordered_map<const draft_type*, std::unordered_map<std::string, std::size_t>> places_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/layout.hpp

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

// ---- keel/json/shape_printer.hpp

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Spells the program's types for editors, and gives each struct and enum a name of its own.
class shape_printer {
public:
    shape_printer(json_layout& out, const catalog& types) noexcept : out_(out), types_(types) {}

    /// The structs and enums met so far.
    std::vector<std::pair<const shape*, std::string>> named;

    void print(const shape& type, std::size_t depth = 0) {
        const bool is_opaque = type.code == type_code::opaque || depth == schema_depth_limit;
        if (type.code >= type_code::record) {
            out_.name(name_for(type));
            return;
        }
        if (is_wide_string(type)) {
            out_.name(wide_string_name(type.parts[0]().code));
            return;
        }
        if (!is_opaque && (type.code <= type_code::string || type.code == type_code::dynamic ||
                           type.code == type_code::compound)) {
            out_.name(type.code <= type_code::string ? name_of(type.code) : type.name);
            return;
        }
        json_layout::group whole{out_, '{', true};
        whole.key(is_opaque ? "opaque" : name_of(type.code));
        if (is_opaque || type.code == type_code::asset) {
            out_.name(type.name);
        } else if (is_handle(type.code)) {
            out_.name(class_name(*type.target));
        } else if (has_listed_parts(type.code)) {
            print_parts(type, depth + 1);
        } else {
            print(type.parts[0](), depth + 1);
        }
        if (type.code == type_code::array) {
            whole.key("length");
            append(out_.text, type.length);
        }
        whole.close();
    }

    /// Of a type that may not be in the catalog.
    [[nodiscard]] std::string_view class_name(const type_info& type) const noexcept {
        const class_info* const info = types_.find(type);
        return info != nullptr ? info->name() : type.name();
    }

private:
    void print_parts(const shape& type, std::size_t depth) {
        json_layout::group parts{out_, '[', true};
        for (std::size_t index = 0; index < type.parts.size(); ++index) {
            parts.item();
            if (!type.labels.empty()) {
                out_.text += '[';
                out_.name(type.labels[index]());
                out_.text += ", ";
            }
            print(type.parts[index](), depth);
            out_.text += type.labels.empty() ? "" : "]";
        }
        parts.close();
    }

    /// Two types of one name are told apart by `#2` and so on.
    std::string name_for(const shape& type) {
        const bool is_reserved =
            type.name == "value" || type.name == "compound" || type.name == "u16string" ||
            type.name == "u32string" ||
            code_named(type.name, type_code::boolean, type_code::weak) != type_code{};
        std::size_t namesakes = is_reserved ? 1 : 0;
        for (const auto& [known, name] : named) {
            if (*known->identity == *type.identity && known->name == type.name) {
                return name;
            }
            namesakes += known->name == type.name ? 1U : 0U;
        }
        named.emplace_back(&type, namesakes == 0 ? std::string{type.name}
                                                 : concatenate(type.name, "#", namesakes + 1));
        return named.back().second;
    }

    json_layout& out_;
    const catalog& types_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/value_printer.hpp

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Prints the values of a document. How a value is laid out follows from its type and its length
/// alone, so that changing it changes no other line.
class value_printer {
public:
    value_printer(json_layout& out, const limits& most)
        : out_(out), limits_(most), stack_(most.nesting <= default_nesting_limit) {}

    /// Of each object in the text.
    std::unordered_map<const any_object*, std::string_view> ids;
    /// The shared arrays that several fields mention, by id.
    std::map<std::string, std::string> arrays;
    std::optional<error> failure;

    /// Each value that is to be printed must pass through here first.
    void count_arrays(datum_view value, std::size_t depth = 0) {
        if (value.type->plain_size != 0 || value.size() == 0 ||
            depth == json_depth_limit(limits_.nesting) || !has_stack_room(depth) ||
            (value.type->code == type_code::shared_array &&
             ++shared_[value.contents()].mentions != 1)) {
            return;
        }
        for (std::size_t index = 0; value.stride() == 0 && index < value.size(); ++index) {
            count_arrays(value.part(index), depth + 1);
        }
    }

    void print(datum_view value) {
        if (!go_deeper()) {
            return;
        }
        switch (value.type->code) {
        case type_code::boolean:
            out_.text += value.holder->number() != 0 ? "true" : "false";
            break;
        case type_code::string:
        case type_code::asset:
            print_string(value.holder->bytes());
            break;
        case type_code::enumeration:
            print_enumerator(*value.type, value.holder->number());
            break;
        case type_code::ref:
            print_handle(value.holder->target().get());
            break;
        case type_code::weak:
            print_weak(value.holder->observed().get());
            break;
        case type_code::shared_array:
            print_shared(value);
            break;
        case type_code::list:
        case type_code::array:
        case type_code::tuple:
            print_series(value);
            break;
        case type_code::map:
            print_map(value);
            break;
        case type_code::optional:
            print_optional(value);
            break;
        case type_code::variant:
            print_variant(value);
            break;
        case type_code::record:
            print_struct(value);
            break;
        default:
            print_number(value);
        }
        --depth_;
    }

    void print_field(json_layout::group& fields, datum_view field) {
        const bool is_omissible = field.type->code == type_code::omissible;
        if (!is_omissible || field.size() != 0) {
            const std::string& name = field.type->name;
            name.starts_with('$') ? fields.key(key_of_field(name)) : fields.key(name);
            print(is_omissible ? field.part(0) : field);
        }
    }

    void print_handle(const any_object* target) {
        if (const auto found = ids.find(target); found != ids.end()) {
            out_.name(found->second);
        } else {
            out_.text += "null";
        }
    }

    /// So that even a struct of a few numbers gets a line for each.
    void print_root(datum_view value) {
        root_ = value.type;
        print(value);
    }

private:
    /// So many numbers go on a line.
    static constexpr std::size_t row_length = 16;

    struct shared_entry {
        std::size_t mentions = 0;
        std::string id;
    };

    /// The first few levels, where most values are, need no look at the stack.
    bool has_stack_room(std::size_t depth) {
        constexpr std::size_t shallow = 4;
        if (depth > shallow && !failure && !stack_.has_room()) {
            failure.emplace(errc::limit_exceeded, std::string{stack_is_full});
        }
        return !failure;
    }

    bool go_deeper() {
        // What lies around a value takes a few levels, and one value may take two.
        constexpr std::size_t spare_levels = 32;
        if (!has_stack_room(depth_)) {
            return false;
        }
        if (out_.text.size() > limits_.size) {
            failure.emplace(errc::limit_exceeded,
                            "the text takes more bytes than limits.size allows");
        } else if (depth_ >= json_depth_limit(limits_.nesting) - spare_levels) {
            failure.emplace(errc::limit_exceeded,
                            "the text would be nested too deeply; raise limits.nesting");
        } else {
            ++depth_;
        }
        return !failure;
    }

    /// A vector, a colour and the like, which go on one line.
    static bool is_small(const saved_type& type) noexcept {
        constexpr std::size_t most = 4;
        const std::vector<saved_type>& parts =
            type.code == type_code::record ? type.definition->fields : type.parts;
        const auto is_simple = [&](const saved_type& part) {
            const type_code code = value_type_of(part).code;
            return is_number(code) || (type.code == type_code::tuple &&
                                       (code < type_code::list || code == type_code::enumeration));
        };
        return parts.size() <= most && std::all_of(parts.begin(), parts.end(), is_simple);
    }

    void print_weak(side_block* observed) {
        print_handle(observed == nullptr || observed->expired() ? nullptr : observed->target());
    }

    void print_number(datum_view value) {
        if (column_) {
            append(out_.text, (*column_)++);
        } else {
            append_number(out_.text, value.type->code, value.bytes(), value.type->plain_size);
        }
    }

    void print_string(std::string_view text) {
        if (!append_quoted(out_.text, text)) {
            out_.text += "{\"$bytes\": \"";
            for (const char byte : text) {
                append_hex(out_.text, byte);
            }
            out_.text += "\"}";
        }
    }

    /// False, with nothing printed, if it is not Unicode.
    KEEL_NOINLINE bool print_wide_string(datum_view value) {
        const std::optional<std::string> text = from_code_units(value);
        return text && append_quoted(out_.text, *text);
    }

    KEEL_NOINLINE void print_enumerator(const saved_type& type, std::int64_t number) {
        if (const saved_enumerator* const named = find_saved_enumerator(type, number)) {
            out_.name(named->name);
            return;
        }
        std::string flags;
        bool has_names = number != 0 && has_plain_names(*type.definition);
        for (auto bits = static_cast<std::uint64_t>(number); has_names && bits != 0;
             bits &= bits - 1) {
            const auto* const flag =
                find_saved_enumerator(type, static_cast<std::int64_t>(bits & (0 - bits)));
            has_names = flag != nullptr;
            flags += has_names ? concatenate(flags.empty() ? "" : " | ", flag->name) : "";
        }
        if (has_names) {
            out_.name(flags);
        } else {
            append(out_.text, number);
        }
    }

    /// Whether flags that are joined by bars can be taken apart again.
    bool has_plain_names(const saved_definition& type) {
        const auto [known, is_new] = plain_enums_.try_emplace(&type);
        if (is_new) {
            known->second = std::all_of(
                type.enumerators.begin(), type.enumerators.end(), [](const saved_enumerator& each) {
                    return !each.name.empty() &&
                           each.name.find_first_of("| \t\r\n") == std::string::npos;
                });
        }
        return known->second;
    }

    /// Its id follows from its contents, so that two branches that share it give it the same.
    KEEL_NOINLINE void print_shared(datum_view value) {
        shared_entry* const entry = value.size() == 0 ? nullptr : &shared_[value.contents()];
        if (entry == nullptr || entry->mentions < 2) {
            print_series(value);
            return;
        }
        if (entry->id.empty()) {
            std::string text = out_.apart(2, [&] { print_series(value); });
            entry->id = "array-" + spell_hash(hash_name(text));
            const std::size_t use = ++array_uses_[entry->id];
            entry->id += use == 1 ? "" : concatenate("-", use);
            arrays.emplace(entry->id, std::move(text));
        }
        out_.name(entry->id);
    }

    KEEL_NOINLINE void print_series(datum_view value) {
        constexpr std::size_t widest_row = 512;
        const saved_type& type = *value.type;
        if (type.is_wide_string && print_wide_string(value)) {
            return;
        }
        if (is_list(type.code)) {
            out_.note_kind(is_handle(type.parts[0].code) ? container_kind::handles
                                                         : container_kind::list);
        }
        const std::size_t count = value.size();
        const bool is_tuple = type.code == type_code::tuple;
        const saved_type* const element = is_tuple || count == 0 ? nullptr : type.parts.data();
        const bool is_dense =
            element != nullptr && (is_number(element->code) || element->code == type_code::boolean);
        if (element != nullptr && !is_dense && element->plain_size != 0 &&
            element->plain_size <= widest_row && count > row_length && !column_) {
            print_table(value);
            return;
        }
        json_layout::group items{out_, '[',
                                 is_tuple ? is_small(type) : is_dense && count <= row_length};
        const bool is_real =
            is_dense && (element->code == type_code::f32 || element->code == type_code::f64);
        for (std::size_t index = 0; index < count; ++index) {
            items.item(!is_dense || index % (is_real ? row_length / 2 : row_length) == 0);
            print(value.part(index));
        }
        items.close();
    }

    /// Many vertices, say: one element, with a column's number for each value, and then the rows.
    KEEL_NOINLINE void print_table(datum_view value) {
        json_layout::group table{out_, '{', false};
        table.key("$columns");
        column_ = 0;
        out_.on_one_line([&] { print(value.part(0)); });
        column_.reset();
        table.key("$rows");
        json_layout::group rows{out_, '[', false};
        for (std::size_t index = 0; index < value.size(); ++index) {
            rows.item();
            json_layout::group row{out_, '[', true};
            print_row(row, value.part(index));
            row.close();
        }
        rows.close();
        table.close();
    }

    void print_row(json_layout::group& row, datum_view value) {
        if (is_number(value.type->code)) {
            row.item();
            print_number(value);
        }
        for (std::size_t index = 0; index < value.size(); ++index) {
            print_row(row, value.part(index));
        }
    }

    KEEL_NOINLINE void print_map(datum_view value) {
        const bool has_names =
            value.type->parts[0].code == type_code::string && has_plain_keys(value);
        out_.note_kind(container_kind::map);
        json_layout::group entries{out_, has_names ? '{' : '[', false};
        ++depth_;
        for (std::size_t index = 0; index < value.size(); index += 2) {
            if (has_names) {
                entries.key(value.part(index).holder->bytes());
            } else {
                entries.item();
                out_.text += '[';
                print(value.part(index));
                out_.text += ", ";
            }
            print(value.part(index + 1));
            out_.text += has_names ? "" : "]";
        }
        --depth_;
        entries.close();
    }

    KEEL_NOINLINE static bool has_plain_keys(datum_view map) {
        std::unordered_set<std::string_view> keys;
        for (std::size_t index = 0; index < map.size(); index += 2) {
            const std::string& key = map.part(index).holder->bytes();
            if (std::string quoted; !keys.insert(key).second || !append_quoted(quoted, key)) {
                return false;
            }
        }
        return true;
    }

    /// A value that may itself be null is put in brackets.
    KEEL_NOINLINE void print_optional(datum_view value) {
        if (value.size() == 0) {
            out_.text += "null";
            return;
        }
        const bool is_bracketed = may_be_null(value.type->parts[0].code);
        out_.text += is_bracketed ? "[" : "";
        print(value.part(0));
        out_.text += is_bracketed ? "]" : "";
    }

    KEEL_NOINLINE void print_variant(datum_view value) {
        std::vector<std::string>& keys = alternatives_[value.type];
        if (keys.empty()) {
            keys = alternative_keys(*value.type);
        }
        out_.text += '{';
        out_.name(keys[value.holder->choice()]);
        out_.text += ": ";
        print(value.part(0));
        out_.text += '}';
    }

    KEEL_NOINLINE void print_struct(datum_view value) {
        json_layout::group fields{out_, '{', value.type != root_ && is_small(*value.type)};
        for (std::size_t index = 0; index < value.size(); ++index) {
            print_field(fields, value.part(index));
        }
        fields.close();
    }

    json_layout& out_;
    const limits& limits_;
    stack_gauge stack_;
    std::size_t depth_ = 0;
    const saved_type* root_ = nullptr;
    /// Set while a table's columns are being numbered.
    std::optional<std::size_t> column_;
    std::unordered_map<const datum*, shared_entry> shared_;
    std::unordered_map<std::string, std::size_t> array_uses_;
    std::unordered_map<const saved_type*, std::vector<std::string>> alternatives_;
    std::unordered_map<const saved_definition*, bool> plain_enums_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/wide_string_marker.hpp

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Sets `is_wide_string` throughout a document that was just saved from the program's own types.
class wide_string_marker {
public:
    static void mark(const catalog& types, kept_value& root, const shape& root_type) {
        wide_string_marker self{*root.source.get()};
        self.mark_type(root.type, root_type);
        for (const auto& each : self.schema_.definitions) {
            if (const class_info* const info =
                    each->code == type_code::object ? types.find(each->name) : nullptr) {
                self.meet(*each, keel_codec(*info).form());
            }
        }
        while (!self.waiting_.empty()) {
            const auto [saved, current] = self.waiting_.back();
            self.waiting_.pop_back();
            self.mark_definition(*saved, *current);
        }
    }

private:
    explicit wide_string_marker(schema& all) : schema_(all), is_met_(all.definitions.size()) {}

    void meet(const saved_definition& saved, const shape& current) {
        if (!is_met_[saved.index]) {
            is_met_[saved.index] = true;
            waiting_.emplace_back(schema_.definitions[saved.index].get(), &current);
        }
    }

    /// Kept data may be mixed with the program's own, so names decide where places differ.
    void mark_definition(saved_definition& saved, const shape& current) {
        for (const saved_definition* const base : saved.bases) {
            for (const shape_source each : current.parts) {
                if (each().name == base->name) {
                    meet(*base, each());
                }
            }
        }
        for (std::size_t index = 0; index < saved.fields.size(); ++index) {
            saved_type& field = saved.fields[index];
            const auto is_it = [&](const field_shape& each) {
                return each.notes.name == field.name;
            };
            const auto found =
                index < current.fields.size() && is_it(current.fields[index])
                    ? current.fields.begin() + static_cast<std::ptrdiff_t>(index)
                    : std::find_if(current.fields.begin(), current.fields.end(), is_it);
            if (found != current.fields.end()) {
                mark_type(field.code == type_code::omissible ? field.parts[0] : field,
                          found->type());
            }
        }
    }

    void mark_type(saved_type& saved, const shape& current) {
        if (saved.code != current.code) {
            return;
        }
        if (saved.definition != nullptr) {
            meet(*saved.definition, current);
            return;
        }
        saved.is_wide_string =
            is_wide_string(current) && saved.parts[0].code == current.parts[0]().code;
        for (std::size_t index = 0; index < saved.parts.size() && index < current.parts.size();
             ++index) {
            mark_type(saved.parts[index], current.parts[index]());
        }
    }

    schema& schema_;
    std::vector<bool> is_met_;
    std::vector<std::pair<saved_definition*, const shape*>> waiting_;
};

/// The same for the fields that `unknown::keep` held on to, which a text's schema had marked.
inline void mark_kept_wide_strings(schema& all, const std::set<const kept_class*>& layouts) {
    if (layouts.empty()) {
        return;
    }
    // By the names of the class and the field.
    std::map<std::pair<std::string_view, std::string_view>, const saved_type*> kept;
    for (const kept_class* const layout : layouts) {
        for (const kept_class::level& level : layout->levels) {
            for (std::size_t index = level.first_field; index < level.end_field; ++index) {
                if (const saved_type* const field = layout->fields[index].saved) {
                    kept.emplace(std::pair{level.name, std::string_view{field->name}}, field);
                }
            }
        }
    }
    std::vector<std::pair<saved_type*, const saved_type*>> left;
    for (const auto& definition : all.definitions) {
        for (saved_type& field : definition->fields) {
            if (const auto found = kept.find({definition->name, field.name}); found != kept.end()) {
                left.emplace_back(&field, found->second);
            }
        }
    }
    for (std::vector<bool> is_met(all.definitions.size()); !left.empty();) {
        saved_type& to = left.back().first->code == type_code::omissible
                             ? left.back().first->parts[0]
                             : *left.back().first;
        const saved_type& from = value_type_of(*left.back().second);
        left.pop_back();
        if (to.code != from.code || (to.definition != nullptr && is_met[to.definition->index])) {
            continue;
        }
        to.is_wide_string =
            to.is_wide_string || (from.is_wide_string && to.parts[0].code == from.parts[0].code);
        std::vector<saved_type>* parts = &to.parts;
        const std::vector<saved_type>* others = &from.parts;
        if (to.definition != nullptr) {
            is_met[to.definition->index] = true;
            parts = &all.definitions[to.definition->index]->fields;
            others = &from.definition->fields;
        }
        for (std::size_t index = 0; index < parts->size() && index < others->size(); ++index) {
            left.emplace_back(&(*parts)[index], &(*others)[index]);
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/catalog_export.hpp

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace keel::inline KEEL_ABI {
namespace detail {

/// Describes a catalog for editors: see docs/text.md.
class catalog_printer {
public:
    catalog_printer(const catalog& types, const load_context& context) noexcept
        : types_(types), context_(context) {}

    result<std::string> print() {
        json_layout::group file{out_, '{', false};
        file.key("keel_catalog");
        append(out_.text, 1);
        file.key("classes");
        json_layout::group classes{out_, '{', false};
        for (const class_info* const each : types_.classes()) {
            classes.key(each->name());
            print_class(*each);
        }
        classes.close();
        print_conversions(file);
        file.key("types");
        json_layout::group named{out_, '{', false};
        // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
        for (std::size_t index = 0; index < shapes_.named.size(); ++index) {
            named.key(shapes_.named[index].second);
            print_definition(*shapes_.named[index].first);
        }
        named.close();
        file.close();
        if (out_.has_bad_name) {
            return error{errc::bad_value, "a name or a comment is not UTF-8"};
        }
        return out_.text + '\n';
    }

private:
    void print_flag(json_layout::group& owner, std::string_view key, bool is_set) {
        owner.key(key);
        out_.text += is_set ? "true" : "false";
    }

    void print_text(json_layout::group& owner, std::string_view key, std::string_view text) {
        if (!text.empty()) {
            owner.key(key);
            out_.name(text);
        }
    }

    /// Those between the types that signals and slots take, or that lie inside them.
    void print_conversions(json_layout::group& file) {
        std::vector<const shape*> taken;
        const auto meet = [&taken](const shape& type) {
            if (std::find(taken.begin(), taken.end(), &type) == taken.end()) {
                taken.push_back(&type);
            }
            return false;
        };
        for (const class_info* const info : types_.classes()) {
            for (const port* const each : keel_layers(*info).back()->ports) {
                for (const parameter& wanted : each->parameters) {
                    any_shape_in(wanted.type(), meet);
                }
            }
        }
        file.key("conversions");
        json_layout::group all{out_, '[', false};
        for (const shape* const from : taken) {
            for (const shape* const to : taken) {
                if (find_conversion(*from, *to) != nullptr) {
                    all.item();
                    json_layout::group pair{out_, '[', true};
                    for (const shape* const end : {from, to}) {
                        pair.item();
                        shapes_.print(*end);
                    }
                    pair.close();
                }
            }
        }
        all.close();
    }

    void print_references(json_layout::group& member, std::span<const std::size_t> places) {
        if (!places.empty()) {
            member.key("by_reference");
            json_layout::group all{out_, '[', true};
            for (const std::size_t place : places) {
                all.item();
                append(out_.text, place);
            }
            all.close();
        }
    }

    void print_class(const class_info& info) {
        json_layout::group whole{out_, '{', false};
        whole.key("bases");
        json_layout::group bases{out_, '[', true};
        for (const shape_source base : keel_codec(info).form().parts) {
            bases.item();
            out_.name(base().name);
        }
        bases.close();
        print_flag(whole, "is_facet", info.type().is_facet());
        print_flag(whole, "can_create", info.can_create());
        print_text(whole, "comment", info.comment());
        const std::vector<member_info> members = info.members(context_);
        print_members(whole, "fields", members, member_kind::field);
        print_members(whole, "signals", members, member_kind::signal);
        print_members(whole, "slots", members, member_kind::slot);
        whole.close();
    }

    void print_members(json_layout::group& owner, std::string_view key,
                       const std::vector<member_info>& members, member_kind kind) {
        owner.key(key);
        json_layout::group all{out_, '[', false};
        for (const member_info& each : members) {
            if (each.kind == kind) {
                all.item();
                print_member(each);
            }
        }
        all.close();
    }

    void print_member(const member_info& member) {
        json_layout::group whole{out_, '{', true};
        print_text(whole, "name", member.name);
        if (member.type) {
            whole.key(member.kind == member_kind::field ? "type" : "returns");
            shapes_.print(*keel_shape(member.type));
        }
        if (member.kind != member_kind::field) {
            whole.key("parameters");
            json_layout::group parameters{out_, '[', true};
            for (const data_type& each : member.parameters) {
                parameters.item();
                shapes_.print(*keel_shape(each));
            }
            parameters.close();
            print_references(whole, span_of(member.by_reference));
        }
        print_default(whole, keel_view(member.default_value));
        if (member.range) {
            whole.key("range");
            json_layout::group ends{out_, '[', true};
            for (const double end : {member.range->lowest, member.range->highest}) {
                std::array<std::byte, sizeof(end)> bytes{};
                store_number(bytes.data(), end);
                ends.item();
                append_real<double>(out_.text, bytes.data());
            }
            ends.close();
        }
        if (member.is_transient) {
            print_flag(whole, "is_transient", true);
        }
        print_text(whole, "comment", member.comment);
        print_text(whole, "owner",
                   member.owner == nullptr ? "" : shapes_.class_name(*member.owner));
        whole.close();
    }

    /// As a level would spell it. One that owns objects has no spelling outside a level.
    void print_default(json_layout::group& member, part given) {
        const save_options options{.ids = ids::none};
        if (given.type == nullptr || given.type->actions->write == nullptr) {
            return;
        }
        const result<document> whole =
            saver{types_, options}
                .save({given.type, given.address})
                .and_then([](const byte_buffer& bytes) { return document::from_bytes(bytes); });
        if (whole && whole->objects().empty()) {
            wide_string_marker::mark(types_, keel_root(*whole), *given.type);
            member.key("default");
            value_printer{out_, options.limits}.print(
                {&keel_root(*whole).type, &keel_root(*whole).value});
        }
    }

    void print_definition(const shape& type) {
        json_layout::group whole{out_, '{', false};
        if (type.code == type_code::record) {
            print_members(whole, "fields", struct_members(type), member_kind::field);
        } else {
            if (type.enum_values != enum_kind::names) {
                print_text(whole, "values",
                           type.enum_values == enum_kind::numbers ? "numbers" : "flags");
            }
            whole.key("enumerators");
            json_layout::group all{out_, '[', false};
            for (const enumerator_entry& each : type.enumerators) {
                all.item();
                json_layout::group one{out_, '{', true};
                print_text(one, "name", each.notes.name);
                one.key("value");
                append(out_.text, each.value);
                print_text(one, "comment", each.notes.comment);
                one.close();
            }
            all.close();
        }
        whole.close();
    }

    /// With the defaults of a new struct, which is one that is read without any of its fields.
    [[nodiscard]] std::vector<member_info> struct_members(const shape& type) const {
        const std::array<std::byte, 1> nothing{};
        const plan no_fields;
        decoder in{context_, nesting{default_nesting_limit}};
        in.begin({nothing});
        held sample;
        const bool is_made = type.actions->stand_in == nullptr && sample.read(type, in, &no_fields);
        std::vector<member_info> listed;
        list_fields(type, is_made ? sample.view().address : nullptr, listed);
        return listed;
    }

    const catalog& types_;
    const load_context& context_;
    json_layout out_;
    shape_printer shapes_{out_, types_};
};

} // namespace detail

/// A catalog's classes for editors, with their fields, signals and slots. To learn the defaults it
/// creates one object of each, with `context`.
[[nodiscard]] inline result<std::string> catalog_to_json(const catalog& types,
                                                         const load_context& context = {}) {
    return detail::catalog_printer{types, context}.print();
}

} // namespace keel::inline KEEL_ABI

// ---- keel/json/columns.hpp

#include <algorithm>
#include <cstddef>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Counts the columns of a table. Each must be numbered once, or some of every row would be lost.
/// `by_node` gets the number at each node, counted from `columns`.
[[nodiscard]] inline bool count_columns(text_input& in, json_tape::node columns, std::size_t& width,
                                        std::vector<std::size_t>& by_node) {
    using node = json_tape::node;
    using kind = json_tape::kind;
    std::vector<node> numbers;
    for (std::vector<node> left{columns}; !left.empty();) {
        const node next = left.back();
        left.pop_back();
        if (!in.tape.has_items(next)) {
            numbers.push_back(next);
            continue;
        }
        const std::size_t keys = in.tape.is(next, kind::object) ? 1 : 0;
        in.tape.all_in(next, [&](node each) {
            left.push_back(each + keys);
            return true;
        });
    }
    width = numbers.size();
    by_node.assign(in.tape.after(columns) - columns, 0);
    std::vector<bool> is_taken(width);
    return std::all_of(numbers.rbegin(), numbers.rend(), [&](node each) {
        std::size_t& number = by_node[each - columns];
        if (!get_whole_number(in.tape, each, number) || number >= width || is_taken[number]) {
            return in.fail_type(each, concatenate("a column's own number, from 0 to ", width - 1),
                                errc::bad_text);
        }
        is_taken[number] = true;
        return true;
    });
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/comments.hpp

#include <algorithm>
#include <cstddef>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

// Finds the comments of a text, which lie in the gaps between the values of its tape.

namespace keel::inline KEEL_ABI::detail {

/// One comment, as a view of the text that it came from.
struct text_comment {
    std::string_view text;
    /// The spaces before it, if it does not begin its line.
    std::string_view padding = {};
    bool starts_line = false;
    bool follows_blank_line = false;
    bool precedes_blank_line = false;
};

using comment_list = std::vector<text_comment>;

/// The comments of one element of an array, or of one key with its value.
struct item_comments {
    /// On the lines above it.
    comment_list before;
    /// At the end of its last line.
    comment_list after;
    /// On the line of its opening bracket.
    comment_list opening;
    /// On the lines above its closing bracket.
    comment_list closing;
};

/// By the node of each item's value. The comments that end the file are `closing`, under `none`.
using comment_map = std::map<json_tape::node, item_comments>;

/// A quick test, which a string such as "http://" passes too.
inline bool may_have_comments(std::string_view text) noexcept {
    for (std::size_t at = 0; (at = text.find('/', at)) != std::string_view::npos; ++at) {
        if (at + 1 != text.size() && (text[at + 1] == '/' || text[at + 1] == '*')) {
            return true;
        }
    }
    return false;
}

/// The comment that begins there.
inline std::string_view comment_at(std::string_view text, std::size_t place) noexcept {
    const std::string_view rest = text.substr(place);
    return rest.substr(0, rest[1] == '*' ? rest.find("*/", 2) + 2 : rest.find_first_of("\r\n"));
}

/// The comments of a text that need not be JSON. The last may lack its `*/`.
inline std::vector<std::string_view> loose_comments(std::string_view text) {
    std::vector<std::string_view> found;
    bool is_in_string = false;
    for (std::size_t place = 0; place < text.size(); ++place) {
        const std::string_view rest = text.substr(place);
        if (is_in_string) {
            is_in_string = rest[0] != '"' && rest[0] != '\n';
            place += rest[0] == '\\' ? 1U : 0U;
        } else if (rest.starts_with("//") || rest.starts_with("/*")) {
            const bool is_open = rest[1] == '*' && rest.find("*/", 2) == std::string_view::npos;
            found.push_back(is_open ? rest : comment_at(text, place));
            place += found.back().size() - 1;
        } else {
            is_in_string = rest[0] == '"';
        }
    }
    return found;
}

/// How many characters come before a place on its line.
inline std::size_t column_of(std::string_view text, std::size_t place) noexcept {
    const std::size_t start = text.substr(0, place).find_last_of("\r\n") + 1;
    return static_cast<std::size_t>(std::count_if(text.data() + start, text.data() + place,
                                                  [](char byte) { return (byte & 0xC0) != 0x80; }));
}

/// The spaces, comments and comma between two items, or between an item and a bracket. Items are
/// known by their values' nodes.
struct text_gap {
    std::size_t start;
    std::size_t end;
    /// The array or object. It is `none` before and after the file's one value.
    json_tape::node whole;
    /// Each is `none` at a bracket.
    json_tape::node previous;
    json_tape::node next;
    /// It has the colon between the key of `next` and its value.
    bool follows_key = false;
};

/// Calls `visit` with each gap, in the text's order. Nothing may have been erased from the tape.
template <class Visit>
void for_each_gap(const json_tape& tape, Visit visit) {
    using node = json_tape::node;
    struct level {
        node whole;
        node last = json_tape::none;
    };
    const std::string_view text = tape.text();
    const auto end_of = [&](node scalar) {
        return tape.place(scalar) + tape.spelling(scalar).size();
    };
    std::size_t start = json_tape::start_of(text);
    node next = 0;
    for (std::vector<level> open{{json_tape::none}}; !open.empty();) {
        const auto [whole, last] = open.back();
        if (next == (whole == json_tape::none ? tape.size() : tape.after(whole))) {
            std::size_t end = start;
            while (end != text.size() && text[end] != ']' && text[end] != '}') {
                end += text[end] == '/' ? comment_at(text, end).size() : 1;
            }
            visit(text_gap{start, end, whole, last, json_tape::none});
            start = end + 1;
            open.pop_back();
            continue;
        }
        const node value = tape.is(whole, json_tape::kind::object) ? next + 1 : next;
        visit(text_gap{start, tape.place(next), whole, last, value});
        if (value != next) {
            visit(text_gap{end_of(next), tape.place(value), whole, last, value, true});
        }
        open.back().last = value;
        start = tape.has_items(value) ? tape.place(value) + 1 : end_of(value);
        next = value + 1;
        if (tape.has_items(value)) {
            open.push_back({value});
        }
    }
}

/// Decides which item each comment is about.
class comment_finder {
public:
    static comment_map find(const json_tape& tape) {
        comment_finder self{tape.text()};
        for_each_gap(tape, [&](const text_gap& gap) { self.read_gap(gap); });
        return std::move(self.found_);
    }

private:
    explicit comment_finder(std::string_view text) noexcept : text_(text) {}

    /// Whichever way they are spelt.
    static std::size_t count_line_ends(std::string_view spaces) noexcept {
        const auto feeds = std::count(spaces.begin(), spaces.end(), '\n');
        return static_cast<std::size_t>(
            feeds != 0 ? feeds : std::count(spaces.begin(), spaces.end(), '\r'));
    }

    /// Lists a gap's comments. Gives how many of them come before its comma, and sets whether a
    /// line ends in it.
    std::size_t list_comments(const text_gap& gap, comment_list& all, bool& ends_line) const {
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
            all.push_back({comment_at(text, end),
                           between.substr(between.find_last_not_of(" \t") + 1), lines != 0,
                           lines > 1});
            start = end + all.back().text.size();
        }
    }

    [[nodiscard]] std::size_t column(const text_comment& comment) const noexcept {
        return column_of(text_, static_cast<std::size_t>(comment.text.data() - text_.data()));
    }

    /// How many of a gap's comments are about what comes before it: those on the same line, and
    /// any that go on below them, as far to the right.
    [[nodiscard]] std::size_t count_trailing(const text_gap& gap, const comment_list& all) const {
        std::size_t count = 0;
        while (count != all.size() && !all[count].starts_line) {
            ++count;
        }
        if (count != 0 && count != all.size() && gap.previous != json_tape::none) {
            const std::size_t first = column(all[0]);
            while (count != all.size() &&
                   (!all[count].starts_line ||
                    (!all[count].follows_blank_line && column(all[count]) == first))) {
                ++count;
            }
        }
        return count;
    }

    void read_gap(const text_gap& gap) {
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

    comment_list& list_for(const text_gap& gap, bool is_trailing) {
        if (is_trailing) {
            return gap.previous != json_tape::none ? found_[gap.previous].after
                                                   : found_[gap.whole].opening;
        }
        return gap.next != json_tape::none ? found_[gap.next].before : found_[gap.whole].closing;
    }

    std::string_view text_;
    comment_map found_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/later_names.hpp

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Every `renamed` and `formerly` of a program, so that a comment can follow what was renamed.
class later_names {
public:
    /// `root` may be null.
    later_names(const catalog& types, const shape* root) {
        std::vector<const shape*> left{root};
        for (const class_info* const each : types.classes()) {
            left.push_back(&keel_codec(*each).form());
        }
        for (std::unordered_set<const shape*> met{nullptr}; !left.empty();) {
            const shape* const next = left.back();
            left.pop_back();
            if (met.insert(next).second) {
                add(*next, left);
            }
        }
    }

    /// The name itself, and then each name that something so called has had since.
    [[nodiscard]] std::vector<std::string_view> of(std::string_view name) const {
        std::vector<std::string_view> all{name};
        // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
        for (std::size_t index = 0; index < all.size(); ++index) {
            for (auto [each, end] = names_.equal_range(all[index]); each != end; ++each) {
                if (std::find(all.begin(), all.end(), each->second) == all.end()) {
                    all.push_back(each->second);
                }
            }
        }
        return all;
    }

private:
    void add(const shape& type, std::vector<const shape*>& left) {
        for (const renaming& each : type.renamings) {
            if (!each.new_name.empty()) {
                names_.emplace(each.old_name, each.new_name);
            }
        }
        for (const former_name& each : type.former_names) {
            names_.emplace(each.name, type.name);
        }
        for (const shape_source part : type.parts) {
            left.push_back(&part());
        }
        for (const field_shape& field : type.fields) {
            left.push_back(&field.type());
        }
    }

    std::unordered_multimap<std::string_view, std::string_view> names_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/value_digest.hpp

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// What a JSON value holds, reduced to hashes that do not depend on how it was typed.
struct value_digest {
    /// One of its scalars, with the key that it has and with its position. So `[1, 2]` and
    /// `{"x": 1, "y": 2}` can be compared. In an array, the two are the same.
    struct scalar {
        std::uint64_t by_key;
        std::uint64_t by_position;
        bool is_string;
    };

    value_digest(const json_tape& tape, json_tape::node at) : is_scalar(!tape.has_items(at)) {
        add(tape, at, {}, 0);
    }

    /// The first few.
    std::vector<scalar> scalars;
    /// Of those with their keys, in any order.
    std::uint64_t keyed = 0;
    /// Of their values alone, in order.
    std::uint64_t ordered = 0;
    bool is_scalar;

private:
    static constexpr std::size_t most_values = 96;
    static constexpr std::size_t deepest = 8;

    /// The finaliser of SplitMix64.
    static constexpr std::uint64_t mix(std::uint64_t bits) noexcept {
        bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
        bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
        return bits ^ (bits >> 31U);
    }

    /// The same for `1`, `1.0` and the key `"1"`, and for any digits that give one float.
    static std::uint64_t hash_scalar(const json_tape& tape, json_tape::node at) {
        if (!tape.is_number(at)) {
            return hash_name(tape.is(at, json_tape::kind::string) ? tape.string(at)
                                                                  : tape.spelling(at));
        }
        const std::optional<any_number> number = whole_number(tape, at);
        if (std::int64_t whole = 0; number && number->convert_to(whole)) {
            return hash_name(concatenate(whole));
        }
        std::uint32_t bits = 0;
        return parse_real_bits<float>(tape.spelling(at), bits) ? bits
                                                               : hash_name(tape.spelling(at));
    }

    void add(const json_tape& tape, json_tape::node at, scalar label, std::size_t depth) {
        ++values_;
        if (!tape.has_items(at)) {
            const std::uint64_t hash = mix(hash_scalar(tape, at));
            scalars.push_back({mix(hash + label.by_key), mix(hash + label.by_position),
                               tape.is(at, json_tape::kind::string)});
            keyed += scalars.back().by_key;
            ordered = mix(ordered + hash + 1);
            return;
        }
        std::uint64_t position = 0;
        tape.all_in(at, [&](json_tape::node each) {
            if (depth == deepest || values_ >= most_values) {
                return false;
            }
            ++position;
            if (tape.is(at, json_tape::kind::array)) {
                add(tape, each, {position, position, false}, depth + 1);
            } else if (const std::string_view key = tape.string(each); key == "$value") {
                add(tape, each + 1, label, depth + 1); // a constant may be typed bare
            } else if (key != "$type") {
                add(tape, each + 1, {hash_name(key), position, false}, depth + 1);
            }
            return true;
        });
    }

    std::size_t values_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/list_matcher.hpp

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

using json_nodes = std::vector<json_tape::node>;

/// Finds what has become of each element of an old list, in a new one. Elements have no ids, so
/// they are known by what they hold, and failing that by their neighbours. The old ones may have
/// been typed by hand, and so may lack fields. Where there is no telling, an element has no
/// partner.
class list_matcher {
public:
    static constexpr std::size_t nobody = ~std::size_t{0};

    /// For each old element, the place of its partner, or `nobody`. An element that is a name, such
    /// as an id or a map's key, is not `editable`: if it differs, it stands for something else.
    static std::vector<std::size_t> match(const json_tape& old_tape, const json_nodes& olds,
                                          const json_tape& new_tape, const json_nodes& news,
                                          bool editable) {
        list_matcher self{digests(old_tape, olds), digests(new_tape, news)};
        self.match_equal(&value_digest::keyed);
        self.match_equal(&value_digest::ordered);
        if (editable) {
            self.match_similar();
            self.match_by_neighbours();
        }
        return std::move(self.partners_);
    }

private:
    /// Places in the new list, by some hash.
    using index = std::unordered_map<std::uint64_t, std::vector<std::size_t>>;

    /// A new element that has some of an old one's scalars.
    struct candidate {
        std::size_t old_place;
        std::size_t new_place;
        std::size_t shared = 0;
        std::size_t shared_strings = 0;
    };

    list_matcher(std::vector<value_digest> olds, std::vector<value_digest> news)
        : olds_(std::move(olds)), news_(std::move(news)), partners_(olds_.size(), nobody),
          is_taken_(news_.size()) {}

    static std::vector<value_digest> digests(const json_tape& tape, const json_nodes& all) {
        std::vector<value_digest> made;
        made.reserve(all.size());
        for (const json_tape::node each : all) {
            made.emplace_back(tape, each);
        }
        return made;
    }

    [[nodiscard]] bool are_free(std::size_t old_place, std::size_t new_place) const {
        return partners_[old_place] == nobody && !is_taken_[new_place];
    }

    void join(std::size_t old_place, std::size_t new_place) {
        if (are_free(old_place, new_place)) {
            partners_[old_place] = new_place;
            is_taken_[new_place] = true;
        }
    }

    /// Those that have not moved go first, so that each of several equal elements stays itself.
    void match_equal(std::uint64_t value_digest::* hash) {
        const auto join_if_equal = [&](std::size_t old_place, std::size_t new_place) {
            const bool are_equal = olds_[old_place].*hash == news_[new_place].*hash;
            if (are_equal) {
                join(old_place, new_place);
            }
            return are_equal;
        };
        const std::size_t shorter = (std::min)(olds_.size(), news_.size());
        for (std::size_t place = 0; place < shorter; ++place) {
            if (!join_if_equal(place, place) && olds_.size() != news_.size()) {
                break;
            }
        }
        for (std::size_t back = 1;
             back <= shorter && join_if_equal(olds_.size() - back, news_.size() - back);) {
            ++back;
        }
        index waiting;
        for (std::size_t place = news_.size(); place-- > 0;) {
            if (!is_taken_[place]) {
                waiting[news_[place].*hash].push_back(place);
            }
        }
        for (std::size_t place = 0; place < olds_.size(); ++place) {
            const auto equal = waiting.find(olds_[place].*hash);
            if (partners_[place] == nobody && equal != waiting.end() && !equal->second.empty()) {
                join(place, equal->second.back());
                equal->second.pop_back();
            }
        }
    }

    [[nodiscard]] index index_scalars() const {
        index holders;
        for (std::size_t place = 0; place < news_.size(); ++place) {
            for (const value_digest::scalar& each : news_[place].scalars) {
                for (const std::uint64_t hash : {each.by_key, each.by_position}) {
                    if (!is_taken_[place] &&
                        (holders[hash].empty() || holders[hash].back() != place)) {
                        holders[hash].push_back(place);
                    }
                }
            }
        }
        return holders;
    }

    /// Adds the new elements that have all of an old one's scalars to `whole`, and those that have
    /// only all its strings to `named`. A scalar that very many have tells nothing, and is left
    /// out.
    void find_candidates(std::size_t place, index& holders, std::vector<candidate>& whole,
                         std::vector<candidate>& named) const {
        constexpr std::size_t most_holders = 32;
        std::unordered_map<std::size_t, candidate> found;
        candidate best{place, nobody};
        for (const value_digest::scalar& each : olds_[place].scalars) {
            const auto count = [&each](candidate& tally) {
                ++tally.shared;
                tally.shared_strings += each.is_string ? 1U : 0U;
            };
            if (const std::vector<std::size_t>& all = holders[each.by_key];
                all.size() <= most_holders) {
                count(best);
                for (const std::size_t holder : all) {
                    count(found.try_emplace(holder, candidate{place, holder}).first->second);
                }
            }
        }
        for (const auto& [holder, each] : found) {
            if (each.shared == best.shared) {
                whole.push_back(each);
            } else if (each.shared_strings != 0 && each.shared_strings == best.shared_strings) {
                named.push_back(each);
            }
        }
    }

    void match_similar() {
        index holders = index_scalars();
        std::vector<candidate> whole;
        std::vector<candidate> named;
        for (std::size_t place = 0; place < olds_.size(); ++place) {
            if (partners_[place] == nobody) {
                find_candidates(place, holders, whole, named);
            }
        }
        const auto rank = [](const candidate& each) {
            const auto [low, high] = std::minmax(each.old_place, each.new_place);
            return std::tuple{~each.shared, high - low, each.old_place, each.new_place};
        };
        std::sort(whole.begin(), whole.end(), [&](const candidate& one, const candidate& other) {
            return rank(one) < rank(other);
        });
        for (const candidate& each : whole) {
            join(each.old_place, each.new_place);
        }
        // Strings alone decide only where neither side has another choice.
        std::erase_if(named, [&](const candidate& each) {
            return !are_free(each.old_place, each.new_place);
        });
        std::vector<std::size_t> old_choices(olds_.size());
        std::vector<std::size_t> new_choices(news_.size());
        for (const candidate& each : named) {
            ++old_choices[each.old_place];
            ++new_choices[each.new_place];
        }
        for (const candidate& each : named) {
            if (old_choices[each.old_place] == 1 && new_choices[each.new_place] == 1) {
                join(each.old_place, each.new_place);
            }
        }
    }

    /// Whether one may be an edit of the other. It is not if all its strings have changed, and
    /// more.
    static bool may_be_edit(const value_digest& before, const value_digest& now) {
        std::size_t changed = 0;
        bool has_strings = false;
        for (const value_digest::scalar& each : before.scalars) {
            const bool is_kept = std::any_of(
                now.scalars.begin(), now.scalars.end(), [&](const value_digest::scalar& other) {
                    return other.by_key == each.by_key || other.by_position == each.by_key;
                });
            if (is_kept && each.is_string) {
                return true;
            }
            changed += is_kept ? 0U : 1U;
            has_strings = has_strings || each.is_string;
        }
        return !has_strings || changed <= 1;
    }

    /// What is left was edited in place if just as many are left between the same neighbours. More
    /// may have been appended to the list.
    void match_by_neighbours() {
        for (std::size_t first = 0, end = 0; first < olds_.size(); first = end + 1) {
            for (end = first; end < olds_.size() && partners_[end] == nobody;) {
                ++end;
            }
            const std::size_t start = first == 0 ? 0 : partners_[first - 1] + 1;
            std::size_t stop = start;
            while (stop < news_.size() && !is_taken_[stop] && stop - start <= end - first) {
                ++stop;
            }
            const bool has_grown = stop - start > end - first;
            if (stop - start < end - first || (has_grown && end != olds_.size())) {
                continue;
            }
            for (std::size_t place = first; place != end; ++place) {
                const value_digest& before = olds_[place];
                const bool is_string = before.is_scalar && before.scalars[0].is_string;
                if (!(has_grown && is_string) &&
                    may_be_edit(before, news_[start + place - first])) {
                    join(place, start + place - first);
                }
            }
        }
    }

    std::vector<value_digest> olds_;
    std::vector<value_digest> news_;
    std::vector<std::size_t> partners_;
    std::vector<bool> is_taken_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_names.hpp

#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// An entry of the text's list of objects.
struct text_object {
    json_tape::node place;
    json_tape::node id;
    draft_definition* type = nullptr;
    /// In the binary form. Zero if it is left out.
    object_id number = 0;
    bool is_owned = false;
};

/// An entry of the text's shared arrays.
struct text_array {
    json_tape::node key;
    /// What mentions it in the binary form, once its elements are written.
    std::size_t mark = 0;
    /// Set once they are begun.
    const draft_type* type = nullptr;
    bool is_used = false;
};

/// What the text's ids stand for.
class text_names {
public:
    using node = json_tape::node;

    std::vector<text_object> objects;
    /// Among `objects`, by id.
    std::unordered_map<std::string_view, std::size_t> places;
    std::unordered_map<std::string_view, text_array> arrays;

    [[nodiscard]] bool find_object(text_input& in, node id, text_object*& found) {
        if (!in.tape.is(id, json_tape::kind::string)) {
            return in.fail_type(id, "an object's id");
        }
        const auto known = places.find(in.tape.string(id));
        found = known == places.end() ? nullptr : &objects[known->second];
        return found != nullptr || fail_id(in, id);
    }

    /// Finds the array that a string names, for a field of that type.
    [[nodiscard]] KEEL_NOINLINE bool use_array(text_input& in, node id, const draft_type& type,
                                               text_array*& found) {
        const std::string_view name = in.tape.string(id);
        const auto known = arrays.find(name);
        if (known == arrays.end()) {
            return in.fail(id, errc::bad_text, concatenate("no array has the id \"", name, "\""));
        }
        found = &known->second;
        if (found->type != nullptr && found->mark == 0) {
            return in.fail(id, errc::bad_text,
                           concatenate("an array contains itself: \"", name, "\""));
        }
        if (found->type != nullptr && !is_alike_draft(*found->type, type)) {
            return in.fail(
                id, errc::wrong_type,
                concatenate("the array \"", name, "\" is shared with a field of another type"));
        }
        found->is_used = true;
        return true;
    }

private:
    KEEL_COLD bool fail_id(text_input& in, node id) const {
        nearest_name nearest{in.tape.string(id)};
        for (const text_object& each : objects) {
            nearest.offer(in.tape.string(each.id));
        }
        return in.fail(
            id, errc::bad_text,
            concatenate("no object has the id \"", in.tape.string(id), "\"", nearest.hint()));
    }
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/draft_writer.hpp

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <unordered_map>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Where in the text the bytes from some offset on came from.
struct text_mark {
    std::size_t offset;
    json_tape::node place;
};

/// Writes drafts as the binary form's definitions and types, numbering them as they are mentioned.
class draft_writer {
public:
    /// A class with extra fields has a definition for its objects, apart from the one it has as a
    /// base.
    std::size_t define(const draft_definition& type, bool is_whole) {
        is_whole = is_whole && !type.extras.empty();
        auto& indices = is_whole ? whole_indices_ : indices_;
        if (const auto known = indices.find(&type); known != indices.end()) {
            return known->second;
        }
        for (const draft_definition* const base : type.bases) {
            define(*base, false);
        }
        defined_.emplace_back(&type, is_whole);
        return indices[&type] = defined_.size() - 1;
    }

    void write_type(binary_writer& out, const draft_type& type) {
        out.put(static_cast<std::uint8_t>(type.code));
        if (type.definition != nullptr) {
            out.put_varint(define(*type.definition, true));
        } else if (type.code == type_code::array) {
            out.put_varint(type.length);
        } else if (type.code == type_code::tuple || type.code == type_code::variant) {
            out.put_varint(type.parts.size() + type.extras.size());
        }
        const auto write_part = [&](const draft_type& part) {
            if (type.code == type_code::variant) {
                out.put_string(part.name);
            }
            write_type(out, part);
        };
        std::for_each(type.parts.begin(), type.parts.end(), write_part);
        std::for_each(type.extras.begin(), type.extras.end(), write_part);
    }

    void write_definitions(binary_writer& out, std::vector<text_mark>& marks) {
        // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
        for (std::size_t index = 0; index < defined_.size(); ++index) {
            const auto [type, is_whole] = defined_[index];
            marks.push_back({out.buffer().size(), type->place});
            out.put(static_cast<std::uint8_t>(type->code));
            if (type->code >= type_code::object) {
                out.put_string(type->name);
                out.put_varint(type->bases.size());
                for (const draft_definition* const base : type->bases) {
                    out.put_varint(define(*base, false));
                }
            }
            out.put_varint(type->enumerators.size() + type->fields.size() +
                           (is_whole ? type->extras.size() : 0));
            write_enumerators(out, type->enumerators);
            write_fields(out, type->fields, marks);
            if (is_whole) {
                write_fields(out, type->extras, marks);
            }
        }
    }

    /// Tells the definitions that were loaded from what this wrote which lists are wide strings.
    void mark_wide_strings(schema& loaded) const {
        for (std::size_t index = 0; index < defined_.size() && index < loaded.definitions.size();
             ++index) {
            const draft_definition& type = *defined_[index].first;
            std::vector<saved_type>& fields = loaded.definitions[index]->fields;
            for (std::size_t place = 0;
                 place < fields.size() && place < type.fields.size() + type.extras.size();
                 ++place) {
                const draft_field& field = place < type.fields.size()
                                               ? type.fields[place]
                                               : type.extras[place - type.fields.size()];
                saved_type& saved = fields[place];
                mark(saved.code == type_code::omissible ? saved.parts[0] : saved, field.type);
            }
        }
    }

    /// The same for one type.
    static void mark(saved_type& saved, const draft_type& type) {
        if (saved.code != type.code ||
            saved.parts.size() != type.parts.size() + type.extras.size()) {
            return;
        }
        saved.is_wide_string = type.is_wide_string && saved.parts[0].code == type.parts[0].code;
        auto extra = type.extras.begin();
        for (std::size_t index = 0; index < saved.parts.size(); ++index) {
            mark(saved.parts[index], index < type.parts.size() ? type.parts[index] : *extra++);
        }
    }

private:
    static void write_enumerators(binary_writer& out, std::vector<saved_enumerator> all) {
        std::sort(all.begin(), all.end(),
                  [](const auto& left, const auto& right) { return left.value < right.value; });
        for (const saved_enumerator& each : all) {
            out.put_string(each.name);
            out.put_signed_varint(each.value);
        }
    }

    void write_fields(binary_writer& out, const std::deque<draft_field>& fields,
                      std::vector<text_mark>& marks) {
        for (const draft_field& field : fields) {
            marks.push_back({out.buffer().size(), field.place});
            out.put_string(field.name);
            if (field.is_omissible) {
                out.put(static_cast<std::uint8_t>(type_code::omissible));
            }
            write_type(out, field.type);
        }
    }

    std::vector<std::pair<const draft_definition*, bool>> defined_;
    std::unordered_map<const draft_definition*, std::size_t> indices_;
    std::unordered_map<const draft_definition*, std::size_t> whole_indices_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/scalar_parser.hpp

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Turns the values that have no parts into bytes. None is inlined into the `value_parser`, whose
// frames are on the stack once for each level of nesting.

namespace keel::inline KEEL_ABI::detail {

KEEL_NOINLINE inline bool read_text_number(text_input& in, json_tape::node at, type_code code,
                                           binary_writer& out) {
    bool is_read = false;
    if (code == type_code::f32) {
        is_read = put_real<float>(out, in.tape, at);
    } else if (code == type_code::f64) {
        is_read = put_real<double>(out, in.tape, at);
    } else if (const std::optional<any_number> number = whole_number(in.tape, at)) {
        is_read = put_integer(out, code, *number);
    }
    if (is_read) {
        return true;
    }
    if (!in.tape.is_number(at)) {
        return in.fail_type(at, concatenate("a number (", name_of(code), ")"));
    }
    return in.fail(at, errc::bad_value,
                   concatenate(in.tape.describe(at), " does not fit in ", name_of(code)));
}

/// One that is not UTF-8 is given in hex, under `$bytes`.
KEEL_NOINLINE inline bool read_text_string(text_input& in, json_tape::node at, binary_writer& out) {
    if (in.tape.is(at, json_tape::kind::string)) {
        out.put_string(in.tape.string(at));
        return true;
    }
    const json_tape::node digits = in.tape.find(at, "$bytes");
    if (in.tape.is(digits, json_tape::kind::string) && in.tape.count(at) == 1) {
        if (const std::optional<std::string> bytes = parse_hex(in.tape.string(digits))) {
            out.put_string(*bytes);
            return true;
        }
    }
    return in.fail_type(at, "a string");
}

/// The bytes of each character, if a string may stand for this type: a character, or a list or an
/// array of them. Otherwise zero.
inline std::size_t character_size_in(const draft_type& type) noexcept {
    if (type.current != nullptr && type.code != type_code::tuple) {
        return character_size(type.parts.empty() ? *type.current : type.current->parts[0]());
    }
    return !type.is_wide_string ? 0 : (type.parts[0].code == type_code::u16 ? 2 : 4);
}

/// A string, for a type that has a `character_size_in`. The rest of an array is filled with zeros.
KEEL_NOINLINE inline bool read_text_characters(text_input& in, json_tape::node at,
                                               const draft_type& type, binary_writer& out) {
    const std::size_t size = character_size_in(type);
    std::vector<std::uint32_t> units = to_code_units(in.tape.string(at), size);
    const type_code code = type.parts.empty() ? type.code : type.parts[0].code;
    const std::size_t room = type.code == type_code::array ? type.length : 1;
    if (!is_list(type.code) && (units.size() > room || (units.empty() && type.parts.empty()))) {
        return in.fail(at, errc::bad_value,
                       concatenate(in.tape.describe(at), " is ", units.size(), " long as UTF-",
                                   8 * size, ", where there is room for ", room));
    }
    if (type.code == type_code::array) {
        if (!in.work(at, room)) {
            return false;
        }
        units.resize(room);
    }
    if (is_list(type.code) || units.empty()) {
        out.put_varint(units.size());
    }
    return std::all_of(units.begin(), units.end(), [&](std::uint32_t unit) {
        const any_number number = code == type_code::i8 && size == 1
                                      ? any_number{static_cast<std::int8_t>(unit)}
                                      : any_number{unit};
        return (is_number(code) && code < type_code::f32 && put_integer(out, code, number)) ||
               in.fail(at, errc::bad_value,
                       concatenate(in.tape.describe(at), " does not fit in ", name_of(code)));
    });
}

KEEL_COLD inline bool fail_enum_value(text_input& in, json_tape::node at, const shape& type) {
    constexpr std::size_t most = 12;
    std::string names;
    for (std::size_t index = 0; index < type.enumerators.size() && index <= most; ++index) {
        names += concatenate(index == 0 ? "" : ", ",
                             index == most ? "..." : type.enumerators[index].notes.name);
    }
    return in.fail(at, errc::bad_value,
                   concatenate(in.tape.describe(at), " is not a value of ", type.name, "; type ",
                               type.enum_values == enum_kind::names ? "one of " : "any of ",
                               names));
}

/// A number, a name, or the names of flags with bars between them.
KEEL_NOINLINE inline bool read_text_enumerator(text_input& in, json_tape::node at, drafter& drafts,
                                               draft_definition& type, binary_writer& out) {
    std::int64_t number = 0;
    if (!in.tape.is(at, json_tape::kind::string)) {
        if (!get_whole_number(in.tape, at, number)) {
            return in.fail_type(at, "an enumerator");
        }
        // An older keel may have written any number, but only with a schema.
        if (type.is_guessed && !is_enum_value(*type.owners[0], number)) {
            return fail_enum_value(in, at, *type.owners[0]);
        }
        out.put_signed_varint(number);
        return true;
    }
    if (!drafts.open(type, at)) {
        return false;
    }
    const std::string_view text = in.tape.string(at);
    const bool is_one =
        text.find('|') == std::string_view::npos || type.places.contains(std::string{text});
    const shape* const current = type.owners.empty() ? nullptr : type.owners[0];
    // A misspelt name is left for the load, which has the better error for it.
    bool are_known = !is_one && current != nullptr && current->enum_values == enum_kind::names;
    bool are_bits = !type.is_guessed;
    for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
        end = is_one ? text.size() : (std::min)(text.find('|', start), text.size());
        const std::string_view name = is_one ? text : trimmed(text.substr(start, end - start));
        std::int64_t flag = 0;
        if (!drafts.find_enumerator(type, name, at, flag)) {
            return false;
        }
        number |= flag;
        are_bits = are_bits && std::has_single_bit(static_cast<std::uint64_t>(flag));
        are_known =
            are_known &&
            std::any_of(current->enumerators.begin(), current->enumerators.end(),
                        [name](const enumerator_entry& each) { return each.notes.name == name; });
    }
    // An older keel joined the names of any enum's bits.
    if (are_known && !are_bits) {
        return fail_enum_value(in, at, *current);
    }
    out.put_signed_varint(number);
    return true;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/value_parser.hpp

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Turns the text's values into the body of a binary file.
class value_parser {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    value_parser(text_input& in, drafter& drafts, text_names& names,
                 std::size_t depth_limit) noexcept
        : in_(in), tape_(in.tape), drafts_(drafts), names_(names), depth_limit_(depth_limit) {}

    binary_writer out;
    /// The places of the objects that are owned, and whose records are yet to come.
    std::vector<std::size_t> pending;
    /// The last value to begin at or before this offset in `out` is left in `watched`.
    std::size_t watch = 0;
    node watched = 0;
    const draft_type* watched_type = nullptr;

    [[nodiscard]] bool read(draft_type& type, node at) {
        if (!row_.empty() && is_in_columns(at) && tape_.is_number(at)) {
            at = cell_of_column(at);
        }
        note_start(type, at);
        if (++depth_ > depth_limit_) { // through named arrays
            return in_.fail(at, errc::limit_exceeded,
                            "it is nested too deeply; raise limits.nesting");
        }
        const bool is_read = (type.code < type_code::list || in_.has_stack_room(at)) &&
                             in_.work(at, 1) && read_by_type(type, at);
        --depth_;
        return is_read;
    }

    /// Of a struct or an object.
    [[nodiscard]] KEEL_NOINLINE bool read_fields(draft_definition& type, node whole) {
        if (!drafts_.open(type, whole) || !in_.work(whole, type.all_fields.size())) {
            return false;
        }
        const std::size_t first = found_.size();
        found_.resize(first + type.all_fields.size(), json_tape::none);
        std::size_t next = 0;
        if (tape_.is(whole, kind::object)
                ? !tape_.all_in(whole, [&](node key) { return find_value(type, key, first, next); })
                : !find_values_in_order(type, whole, first)) {
            return false;
        }
        const std::size_t count = found_.size() - first;
        for (std::size_t index = 0; index < count; ++index) {
            if (!read_field(type, *type.all_fields[index], found_[first + index],
                            tape_.is(whole, kind::object))) {
                return in_.trouble.blame_field(type.all_fields[index]->name);
            }
        }
        found_.resize(first);
        if (count == 0 && type.code == type_code::record) {
            out.put(std::uint8_t{0});
        }
        return true;
    }

private:
    void note_start(const draft_type& type, node at) {
        if (out.buffer().size() <= watch) {
            watched = at;
            watched_type = &type;
        }
    }

    [[nodiscard]] bool is_in_columns(node at) const noexcept {
        return at >= columns_ && at < tape_.after(columns_);
    }

    /// The current row's value for a number in `$columns`.
    [[nodiscard]] node cell_of_column(node column) const noexcept {
        return row_[column_numbers_[column - columns_]];
    }

    /// A key in `$columns` is read once for each row, so a long one must be paid for.
    bool pay_for_key(node key) {
        return row_.empty() || in_.work(key, tape_.string(key).size() / 4);
    }

    bool read_by_type(draft_type& type, node at) {
        switch (type.code) {
        case type_code::boolean:
            out.put(static_cast<std::uint8_t>(tape_.is_true(at)));
            return tape_.is(at, kind::boolean) || in_.fail_type(at, "true or false");
        case type_code::asset:
            if (tape_.is(at, kind::null)) {
                out.put_string({});
                return true;
            }
            [[fallthrough]];
        case type_code::string:
            return read_text_string(in_, at, out);
        case type_code::enumeration:
            return read_text_enumerator(in_, at, drafts_, *type.definition, out);
        case type_code::ref:
        case type_code::weak:
            return read_handle(at, type.code == type_code::ref);
        case type_code::list:
        case type_code::array:
        case type_code::tuple:
            return is_characters(type, at) ? read_text_characters(in_, at, type, out)
                                           : read_series(type, at);
        case type_code::shared_array:
            return read_shared(type, at);
        case type_code::map:
            return read_map(type, at);
        case type_code::optional:
            return read_optional(type.parts[0], at);
        case type_code::variant:
            return read_variant(type, at);
        case type_code::record:
            return read_fields(*type.definition, at);
        default:
            return is_characters(type, at) ? read_text_characters(in_, at, type, out)
                                           : read_text_number(in_, at, type.code, out);
        }
    }

    [[nodiscard]] bool is_characters(const draft_type& type, node at) const noexcept {
        return tape_.is(at, kind::string) && character_size_in(type) != 0;
    }

    /// As `find_value`, for a struct that is typed as an array of all its fields: those of the
    /// schema, or else the program's.
    KEEL_NOINLINE bool find_values_in_order(draft_definition& type, node whole, std::size_t first) {
        const std::span<const field_shape> current =
            type.owners.empty() ? std::span<const field_shape>{} : type.owners[0]->fields;
        const std::size_t count = tape_.is(whole, kind::array) ? tape_.count(whole) : 0;
        const bool is_declared = count == type.fields.size();
        if (!tape_.is(whole, kind::array) ||
            (!is_declared && (count == 0 || count != current.size()))) {
            return in_.fail_type(whole, struct_advice(type));
        }
        std::size_t index = 0;
        return tape_.all_in(whole, [&](node each) {
            std::size_t place = index++;
            if (!is_declared && !drafts_.find_field(type, current[place].notes.name, each, place)) {
                return false;
            }
            found_.resize(first + type.all_fields.size(), json_tape::none);
            found_[first + place] = each;
            return true;
        });
    }

    /// Notes a key's value in `found_`, from `first` on. Keys mostly come in order, at `next`.
    KEEL_NOINLINE bool find_value(draft_definition& type, node key, std::size_t first,
                                  std::size_t& next) {
        const std::string_view name = tape_.string(key);
        if (type.code == type_code::object &&
            (name == "$id" || name == "$class" || name == "$wires")) {
            return true;
        }
        std::size_t place = next;
        const bool is_next =
            next < type.all_fields.size() && type.all_fields[next]->name == field_of_key(name);
        if (!pay_for_key(key) ||
            (!is_next && !drafts_.find_field(type, field_of_key(name), key, place))) {
            return in_.trouble.blame_field(name);
        }
        next = place + 1;
        found_.resize(first + type.all_fields.size(), json_tape::none);
        return std::exchange(found_[first + place], key + 1) == json_tape::none ||
               in_.fail(
                   key, errc::bad_text,
                   concatenate("\"", name, "\" is another name for a field that is given already"));
    }

    bool read_field(const draft_definition& type, draft_field& field, node value, bool has_keys) {
        if (value == json_tape::none) {
            drafts_.has_changed = !std::exchange(field.is_omissible, true) || drafts_.has_changed;
            out.put(std::uint8_t{0});
            return true;
        }
        if (!std::exchange(field.is_used, true)) {
            field.place = has_keys ? value - 1 : value;
            if (field.is_guessed) {
                drafts_.choose_type(type, field, value);
            }
        }
        if (field.is_omissible) {
            out.put(std::uint8_t{1});
        }
        return field.is_untyped ? read_mentions(value) : read(field.type, value);
    }

    /// A value of no known type is dropped, and so are the objects that only it may own.
    KEEL_NOINLINE bool read_mentions(node value) {
        std::vector<node> ids;
        for (std::vector<node> left{value}; !left.empty();) {
            const node next = left.back();
            left.pop_back();
            if (!in_.work(next, tape_.after(next) - next)) {
                return false;
            }
            for (node each = next; each != tape_.after(next); ++each) {
                if (!tape_.is(each, kind::string)) {
                    continue;
                }
                if (!pay_for_key(each)) {
                    return false;
                }
                if (names_.places.contains(tape_.string(each))) {
                    ids.push_back(each);
                }
                if (const auto array = names_.arrays.find(tape_.string(each));
                    array != names_.arrays.end() && !std::exchange(array->second.is_used, true)) {
                    left.push_back(array->second.key + 1);
                }
            }
        }
        out.put_varint(ids.size());
        return std::all_of(ids.begin(), ids.end(),
                           [this](node id) { return read_handle(id, true); });
    }

    KEEL_NOINLINE bool read_handle(node at, bool is_strong) {
        text_object* target = nullptr;
        if (!tape_.is(at, kind::null) && !names_.find_object(in_, at, target)) {
            return false;
        }
        out.put(target == nullptr ? object_id{0} : target->number);
        if (target != nullptr && is_strong && !std::exchange(target->is_owned, true)) {
            pending.push_back(static_cast<std::size_t>(target - names_.objects.data()));
        }
        return true;
    }

    KEEL_NOINLINE bool read_series(draft_type& type, node at) {
        const node columns = type.code == type_code::tuple || !row_.empty()
                                 ? json_tape::none
                                 : tape_.find(at, "$columns");
        node items = at;
        if (columns != json_tape::none &&
            !(in_.expect_keys(at, {"$columns", "$rows"}) && in_.require(at, "$rows", items))) {
            return false;
        }
        const std::size_t count = tape_.is(items, kind::array) ? tape_.count(items) : 0;
        const std::size_t length = type.code == type_code::tuple ? type.parts.size() : type.length;
        std::size_t width = 0;
        if (columns != json_tape::none && !count_columns(in_, columns, width, column_numbers_)) {
            return false;
        }
        if (!tape_.is(items, kind::array) || (!is_list(type.code) && count != length)) {
            return in_.fail_type(items, series_advice(type, length));
        }
        if (is_list(type.code) || count == 0) {
            out.put_varint(count);
        }
        std::size_t index = 0;
        return tape_.all_in(items, [&](node each) {
            draft_type& part = type.parts[type.code == type_code::tuple ? index : 0];
            const bool is_read = columns == json_tape::none ? read(part, each)
                                                            : read_row(part, columns, width, each);
            ++index;
            return is_read || in_.trouble.blame_element(index - 1);
        });
    }

    KEEL_NOINLINE bool read_row(draft_type& type, node columns, std::size_t width, node row) {
        if (!tape_.is(row, kind::array) || tape_.count(row) != width) {
            return in_.fail_type(row, concatenate("a row of ", width));
        }
        tape_.all_in(row, [this](node each) {
            row_.push_back(each);
            return true;
        });
        columns_ = columns;
        const bool is_read =
            width != 0 ? read(type, columns) : in_.fail_type(columns, "columns", errc::bad_text);
        row_.clear();
        // An error about the whole element belongs to its row.
        if (is_in_columns(watched)) {
            watched = row;
        }
        return is_read;
    }

    KEEL_NOINLINE bool read_shared(draft_type& type, node at) {
        text_array* named = nullptr;
        if (tape_.is(at, kind::string)) {
            if (!names_.use_array(in_, at, type, named)) {
                return false;
            }
            at = named->key + 1;
        }
        const node rows = tape_.find(at, "$rows");
        const node items = rows == json_tape::none ? at : rows;
        if ((tape_.is(items, kind::array) && tape_.after(items) == items + 1) ||
            (named != nullptr && named->mark != 0)) {
            out.put_varint(named != nullptr ? named->mark : empty_array_mark);
            return true;
        }
        if (named != nullptr) {
            named->type = &type;
        }
        out.put_varint(new_array_mark);
        if (!read_series(type, at)) {
            return false;
        }
        ++arrays_;
        if (named != nullptr) {
            named->mark = new_array_mark + arrays_;
        }
        return true;
    }

    KEEL_NOINLINE bool read_map(draft_type& type, node at) {
        if (!tape_.has_items(at)) {
            return in_.fail_type(at, "an object, or an array of keys with their values");
        }
        out.put_varint(tape_.count(at));
        std::size_t index = 0;
        return tape_.all_in(at, [&](node each) {
            if (tape_.is(at, kind::object)) {
                return (pay_for_key(each) && read_key(type.parts[0], each) &&
                        read(type.parts[1], each + 1)) ||
                       in_.trouble.blame_field(tape_.string(each));
            }
            const bool is_read =
                tape_.is(each, kind::array) && tape_.count(each) == 2
                    ? read(type.parts[0], each + 1) && read(type.parts[1], tape_.after(each + 1))
                    : in_.fail_type(each, "a key and its value");
            ++index;
            return is_read || in_.trouble.blame_element(index - 1);
        });
    }

    /// JSON's keys are strings, so a whole number is typed as one.
    bool read_key(draft_type& type, node key) {
        note_start(type, key);
        const std::optional<any_number> number = is_number(type.code) && type.code < type_code::f32
                                                     ? parse_number(tape_.string(key))
                                                     : std::nullopt;
        return (number && put_integer(out, type.code, *number)) || read(type, key);
    }

    KEEL_NOINLINE bool read_optional(draft_type& inner, node at) {
        out.put(static_cast<std::uint8_t>(tape_.is(at, kind::null) ? 0 : 1));
        const bool is_bracketed =
            may_be_null(inner.code) && tape_.is(at, kind::array) && tape_.count(at) == 1;
        return tape_.is(at, kind::null) || read(inner, is_bracketed ? at + 1 : at);
    }

    KEEL_NOINLINE bool read_variant(draft_type& type, node at) {
        if (const std::size_t bare = bare_alternative(tape_, at, type); bare != type.parts.size()) {
            out.put_varint(bare);
            return read(type.parts[bare], at);
        }
        if (!tape_.is(at, kind::object) || tape_.count(at) != 1) {
            return in_.fail_type(at, concatenate("an object with one alternative, such as {\"",
                                                 type.parts.empty() ? "" : type.parts[0].name,
                                                 "\": ...}"));
        }
        std::size_t place = 0;
        if (!alternatives_.find(drafts_, type, tape_, at + 1, place)) {
            return false;
        }
        out.put_varint(place);
        const std::size_t extra = place - (std::min)(place, type.parts.size());
        if (!pay_for_key(at + 1) || !in_.work(at, extra)) {
            return false;
        }
        draft_type& chosen =
            place < type.parts.size()
                ? type.parts[place]
                : *std::next(type.extras.begin(), static_cast<std::ptrdiff_t>(extra));
        return chosen.is_untyped ? read_mentions(at + 2) : read(chosen, at + 2);
    }

    text_input& in_;
    const json_tape& tape_;
    drafter& drafts_;
    text_names& names_;
    std::size_t depth_limit_;
    std::size_t depth_ = 0;
    /// The value of each field, for each struct that is being read.
    std::vector<node> found_;
    /// The values of a table's current row, and the `$columns` that number them.
    std::vector<node> row_;
    node columns_ = 0;
    std::vector<std::size_t> column_numbers_;
    std::size_t arrays_ = 0;
    alternative_index alternatives_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/wire_parser.hpp

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Turns the text's wires into the binary form's section, and their constants into its body.
class wire_parser {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    wire_parser(text_input& in, drafter& drafts, const catalog& types) noexcept
        : in_(in), tape_(in.tape), drafts_(drafts), types_(types) {}

    /// Those that `home` lists, or without one, those of the whole file. An end that a wire leaves
    /// out is the object that lists it.
    [[nodiscard]] bool gather(node list, text_object* home, text_names& names) {
        return list == json_tape::none ||
               (in_.expect(list, kind::array, "an array of wires") &&
                tape_.all_in(list, [&](node each) { return read_wire(each, home, names); }));
    }

    /// After the last `gather`.
    void sort() {
        std::sort(wires_.begin(), wires_.end(), [](const text_wire& left, const text_wire& right) {
            return std::tie(left.sender, left.order, left.is_away, left.place) <
                   std::tie(right.sender, right.order, right.is_away, right.place);
        });
    }

    [[nodiscard]] bool write(binary_writer& listed, std::vector<text_mark>& marks,
                             value_parser& values, draft_writer& schema) {
        for (text_wire& wire : wires_) {
            if (wire.sender->number == 0 || wire.target->number == 0) {
                continue;
            }
            marks.push_back({listed.buffer().size(), wire.place});
            listed.put(wire.sender->number);
            listed.put_string(tape_.string(wire.signal_name));
            listed.put(wire.target->number);
            listed.put_string(tape_.string(wire.slot_name));
            listed.put_varint(wire.flags);
            listed.put_varint(wire.constants.size());
            for (constant& each : wire.constants) {
                listed.put(static_cast<std::uint8_t>(each.value == json_tape::none ? 0 : 1));
                if (each.value != json_tape::none) {
                    if (!values.read(each.type, each.value)) {
                        return false;
                    }
                    schema.write_type(listed, each.type);
                }
            }
        }
        return true;
    }

private:
    struct constant {
        node value = json_tape::none;
        draft_type type = {};
    };

    struct text_wire {
        node place;
        text_object* sender;
        text_object* target;
        node signal_name = 0;
        node slot_name = 0;
        std::size_t flags = 0;
        std::int64_t order = 0;
        /// It is not listed with its sender, whose own come first.
        bool is_away = false;
        std::vector<constant> constants = {};
    };

    bool read_wire(node at, text_object* home, text_names& names) {
        text_wire wire{at, home, home};
        const auto read_end = [&](std::string_view key, text_object*& end) {
            node id = tape_.find(at, key);
            return (id == json_tape::none && home != nullptr) ||
                   (in_.require(at, key, id) && names.find_object(in_, id, end));
        };
        const bool is_read =
            in_.expect_keys(at,
                            {"from", "signal", "to", "slot", "with", "blocked", "once", "order"}) &&
            read_end("from", wire.sender) && read_end("to", wire.target) &&
            in_.require_string(at, "signal", wire.signal_name) &&
            in_.require_string(at, "slot", wire.slot_name) &&
            read_flag(wire, "blocked", wire_is_blocked) && read_flag(wire, "once", wire_is_once) &&
            read_order(wire) && read_constants(wire);
        if (!is_read) {
            return false;
        }
        wire.is_away = wire.sender != home;
        wires_.push_back(std::move(wire));
        return true;
    }

    bool read_flag(text_wire& wire, std::string_view key, std::size_t flag) {
        const node given = tape_.find(wire.place, key);
        if (tape_.is_true(given)) {
            wire.flags |= flag;
        }
        return given == json_tape::none || in_.expect(given, kind::boolean, "true or false");
    }

    bool read_order(text_wire& wire) {
        const node order = tape_.find(wire.place, "order");
        return order == json_tape::none || get_whole_number(tape_, order, wire.order) ||
               in_.fail_type(order, "a whole number", errc::bad_text);
    }

    bool read_constants(text_wire& wire) {
        const node with = tape_.find(wire.place, "with");
        return with == json_tape::none ||
               (in_.expect(with, kind::array, "an array of constants") &&
                tape_.all_in(with, [&](node each) { return read_constant(wire, each); }));
    }

    /// The program's type for the wire's next constant, or null.
    [[nodiscard]] const shape* parameter_of(const text_wire& wire) const {
        const draft_definition& type = *wire.target->type;
        const class_info* const info =
            type.owners.empty() ? nullptr : types_.find(type.owners.back()->name);
        const port* const slot = find_renamed(
            tape_.string(wire.slot_name), span_of(type.owners), [&](std::string_view name) {
                return info == nullptr
                           ? nullptr
                           : find_port(*info, name, member_kind::slot).value_or(nullptr);
            });
        const shape* const wanted =
            slot != nullptr && wire.constants.size() < slot->parameters.size()
                ? &slot->parameters[wire.constants.size()].type()
                : nullptr;
        return wanted != nullptr && wanted->actions->write != nullptr ? wanted : nullptr;
    }

    bool read_constant(text_wire& wire, node at) {
        const shape* const wanted = parameter_of(wire);
        constant& made = wire.constants.emplace_back();
        if (const node type = tape_.find(at, "$type"); type != json_tape::none) {
            return in_.expect_keys(at, {"$type", "$value"}) &&
                   in_.require(at, "$value", made.value) &&
                   drafts_.read_declared(type, made.type, wanted);
        }
        if (tape_.is(at, kind::null)) {
            return true;
        }
        made.value = at;
        if (wanted != nullptr) {
            made.type = is_object_constant(*wanted) ? draft_type{type_code::weak}
                                                    : drafts_.program.from_shape(*wanted);
            return true;
        }
        // By the kind of JSON, as for a slot that takes any value.
        if (tape_.has_items(at)) {
            return in_.fail(at, errc::unknown_name,
                            "this program has no such parameter of the slot; correct the wire, "
                            "or give the constant as {\"$type\": ..., \"$value\": ...}");
        }
        if (!tape_.is_number(at)) {
            made.type.code = tape_.is(at, kind::string) ? type_code::string : type_code::boolean;
        } else if (const std::string_view digits = tape_.spelling(at);
                   parse_integer<std::int64_t>(digits) || parse_integer<std::uint64_t>(digits)) {
            made.type.code = parse_integer<std::int64_t>(digits) ? type_code::i64 : type_code::u64;
        } else {
            made.type.code = type_code::f64;
        }
        return true;
    }

    text_input& in_;
    const json_tape& tape_;
    drafter& drafts_;
    const catalog& types_;
    std::vector<text_wire> wires_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_outline.hpp

namespace keel::inline KEEL_ABI::detail {

/// The string that a text gives for `"$schema"`, if it has one: the address of a JSON Schema.
inline json_tape::node find_schema_address(const json_tape& tape) {
    const json_tape::node address = tape.find(0, "$schema");
    return tape.is(address, json_tape::kind::string) ? address : json_tape::none;
}

/// Whether a text has keel's own keys around its value. If not, the value stands alone.
inline bool has_outline(const json_tape& tape) {
    const auto has = [&](json_tape::node whole, std::string_view key) {
        return tape.find(whole, key) != json_tape::none;
    };
    const json_tape::node all = tape.find(0, "objects");
    return has(0, "keel") || has(0, "root") || has(0, "schema") ||
           (tape.is(all, json_tape::kind::array) && tape.after(all) != all + 1 &&
            has(all + 1, "$class"));
}

/// All of a text but its values: where its root is, and which objects, arrays and wires it lists.
class text_outline {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    text_outline(text_input& in, drafter& drafts, const catalog& types)
        : wires(in, drafts, types), in_(in), tape_(in.tape), drafts_(drafts) {}

    node root = 0;
    draft_type root_type;
    text_names names;
    wire_parser wires;
    /// As the binary form's section.
    binary_writer ports;

    /// `wanted` is the program's type for the root value, if it has one.
    [[nodiscard]] bool read(const shape* wanted) {
        const node schema = tape_.find(0, "schema");
        const node version = tape_.find(0, "keel");
        const bool is_ours = has_outline(tape_);
        // A plain struct, typed by hand, may stand alone.
        if (!is_ours && wanted != nullptr &&
            (!is_handle(wanted->code) || tape_.is(0, kind::null))) {
            root_type = drafts_.program.from_shape(*wanted);
            return true;
        }
        if (version != json_tape::none && !tape_.is_number(version)) {
            return in_.fail_type(version, "the text's version, as a number", errc::bad_text);
        }
        if (version != json_tape::none &&
            whole_number(tape_, version) != any_number{text_version}) {
            return in_.fail(version, errc::newer_format,
                            concatenate("the file has text version ", tape_.describe(version),
                                        " and this keel reads ", text_version,
                                        "; update the program"));
        }
        if (!is_ours) {
            return in_.fail(0, errc::foreign_file,
                            "this is JSON, but not a keel file: it has no \"root\"");
        }
        return in_.expect_keys(0,
                               {"keel", "root", "objects", "wires", "arrays", "ports", "schema"}) &&
               in_.require(0, "root", root) &&
               (schema == json_tape::none || drafts_.schema.open(schema)) &&
               read_root_type(tape_.find(schema, "root"), wanted) &&
               list_arrays(tape_.find(0, "arrays")) && list_objects(tape_.find(0, "objects")) &&
               list_wires() && list_ports(tape_.find(0, "ports"));
    }

private:
    bool read_root_type(node declared, const shape* wanted) {
        if (declared != json_tape::none) {
            return drafts_.read_declared(declared, root_type, wanted);
        }
        if (wanted != nullptr) {
            root_type = drafts_.program.from_shape(*wanted);
            return true;
        }
        if (tape_.is(root, kind::string)) {
            const bool is_id = tape_.find(0, "objects") != json_tape::none;
            root_type = draft_type{is_id ? type_code::ref : type_code::string};
            return true;
        }
        return in_.fail(root, errc::wrong_type,
                        "the file's schema does not give the root's type, so only a program that "
                        "knows it can read the file");
    }

    bool list_arrays(node all) {
        return all == json_tape::none ||
               (in_.expect(all, kind::object, "an object") && tape_.all_in(all, [&](node key) {
                   return names.arrays.emplace(tape_.string(key), text_array{key}).second;
               }));
    }

    bool list_objects(node all) {
        if (all == json_tape::none || !in_.expect(all, kind::array, "an array of objects")) {
            return all == json_tape::none;
        }
        names.objects.reserve(tape_.count(all));
        names.places.reserve(names.objects.capacity());
        return tape_.all_in(all, [&](node each) {
            text_object made{each, 0};
            node type = 0;
            if (!in_.expect(each, kind::object, "an object") ||
                !in_.require_string(each, "$id", made.id) ||
                !in_.require_string(each, "$class", type) || !drafts_.find_class(type, made.type)) {
                return false;
            }
            const auto [first, is_new] =
                names.places.emplace(tape_.string(made.id), names.objects.size());
            if (!is_new) {
                const error earlier =
                    in_.placed({errc::bad_text, ""}, names.objects[first->second].id);
                return in_.fail(made.id, errc::bad_text,
                                concatenate("the id \"", first->first,
                                            "\" is already that of the object on line ",
                                            earlier.line().value_or(0)));
            }
            made.number = static_cast<object_id>(names.objects.size() + 1);
            names.objects.push_back(made);
            return true;
        });
    }

    bool list_ports(node all) {
        return all == json_tape::none ||
               (in_.expect(all, kind::array, "an array") && tape_.all_in(all, [&](node each) {
                   if (!in_.expect(each, kind::string, "a signal or a slot, as in \"Door.open\"")) {
                       return false;
                   }
                   ports.put_string(tape_.string(each));
                   return true;
               }));
    }

    bool list_wires() {
        for (text_object& each : names.objects) {
            if (!wires.gather(tape_.find(each.place, "$wires"), &each, names)) {
                return false;
            }
        }
        if (!wires.gather(tape_.find(0, "wires"), nullptr, names)) {
            return false;
        }
        wires.sort();
        return true;
    }

    text_input& in_;
    const json_tape& tape_;
    drafter& drafts_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/comment_mover.hpp

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// The values in an array or an object. None if it is neither.
inline json_nodes items_of(const json_tape& tape, json_tape::node whole) {
    json_nodes items;
    if (whole != json_tape::none && tape.has_items(whole)) {
        tape.all_in(whole, [&](json_tape::node each) {
            items.push_back(tape.is(whole, json_tape::kind::object) ? each + 1 : each);
            return true;
        });
    }
    return items;
}

/// The string under a key, or else `otherwise`.
inline std::string_view string_in(const json_tape& tape, json_tape::node whole,
                                  std::string_view key, std::string_view otherwise = {}) {
    const json_tape::node found = tape.find(whole, key);
    return tape.is(found, json_tape::kind::string) ? tape.string(found) : otherwise;
}

/// Moves the comments of an old text to the same items of a new one, which keel has just printed.
/// Objects are known by id, wires by their ends, fields and a map's entries by key, and a list's
/// elements by what they hold. The comments of an item that is gone are dropped. Those of one that
/// is only spelt another way now, or may have been edited past telling, go to the end of what holds
/// it.
class comment_mover {
public:
    static comment_map move(const json_tape& old_tape, comment_map comments,
                            const json_tape& new_tape, const container_kinds& kinds,
                            const later_names& names) {
        comment_mover self{old_tape, std::move(comments), new_tape, kinds, names};
        self.move_all();
        return std::move(self.moved_);
    }

private:
    using node = json_tape::node;
    using kind = json_tape::kind;
    static constexpr node none = json_tape::none;

    /// What an array or an object is, where its type does not say.
    enum class role { value, list, outline, wire, schema, definitions, arrays, shared_array };

    struct match {
        node from;
        node to;
        role what;
    };

    /// The sender, the signal, the target and the slot.
    using wire_ends = std::array<std::string_view, 4>;

    comment_mover(const json_tape& old_tape, comment_map comments, const json_tape& new_tape,
                  const container_kinds& kinds, const later_names& names)
        : old_(old_tape), new_(new_tape), kinds_(kinds), names_(names), left_(std::move(comments)) {
    }

    void move_all() {
        if (const auto tail = left_.find(none); tail != left_.end()) {
            moved_.insert(left_.extract(tail));
        }
        if (has_outline(old_)) {
            // A wire may now be listed with another object, so wires are moved first.
            match_wires();
            finish();
            match_objects();
            finish();
            follow(0, 0, role::outline);
        } else {
            link(0, 0);
            if (const node address = find_schema_address(new_); address != none) {
                link(find_schema_address(old_), address);
            }
            follow(0, new_.find(0, "root"));
        }
        finish();
    }

    [[nodiscard]] bool has_comments(node item) const {
        const auto first = left_.lower_bound(item);
        return item != none && first != left_.end() && first->first < old_.after(item);
    }

    void drop(node item) {
        left_.erase(left_.lower_bound(item), left_.lower_bound(old_.after(item)));
    }

    static void take(comment_list& from, comment_list& to) {
        to.insert(to.end(), from.begin(), from.end());
        from.clear();
    }

    /// Moves the comments around an item.
    void link(node from, node to) {
        if (!has_comments(from)) {
            return;
        }
        linked_.emplace_back(from, to);
        if (const auto own = left_.find(from); own != left_.end()) {
            take(own->second.before, moved_[to].before);
            take(own->second.after, moved_[to].after);
        }
    }

    /// Moves those around it, and later those inside it.
    void follow(node from, node to, role what = role::value) {
        link(from, to);
        if (has_comments(from) && old_.has_items(from)) {
            waiting_.push_back({from, to, what});
        }
    }

    void finish() {
        while (!waiting_.empty()) {
            const match next = waiting_.back();
            waiting_.pop_back();
            go_inside(next);
        }
        // Inner items come first.
        for (; !linked_.empty(); linked_.pop_back()) {
            const auto [from, to] = linked_.back();
            while (has_comments(from)) {
                item_comments rest = std::move(left_.extract(left_.lower_bound(from)).mapped());
                for (comment_list* const each :
                     {&rest.before, &rest.opening, &rest.closing, &rest.after}) {
                    take(*each, new_.has_items(to) ? moved_[to].closing : moved_[to].before);
                }
            }
        }
    }

    void go_inside(match both) {
        auto& [from, to, what] = both;
        const auto known = kinds_.find(new_.place(to));
        const container_kind type = known == kinds_.end() ? container_kind::other : known->second;
        if (new_.is(to, kind::null)) {
            drop(from);
        }
        if (!new_.has_items(to)) {
            return;
        }
        if (const auto own = left_.find(from); own != left_.end()) {
            take(own->second.opening, moved_[to].opening);
            take(own->second.closing, moved_[to].closing);
        }
        const node old_rows = old_.find(from, "$rows");
        const node new_rows = new_.find(to, "$rows");
        const node constant = new_.find(to, "$value");
        if (type == container_kind::map) {
            match_entries(from, to);
        } else if (constant != none && old_.find(from, "$value") == none) {
            waiting_.push_back({from, constant, role::value});
        } else if ((old_rows == none) != (new_rows == none)) {
            match_lists(items_of(old_, old_rows == none ? from : old_rows),
                        items_of(new_, new_rows == none ? to : new_rows));
        } else if (old_.is(from, kind::object) && new_.is(to, kind::object)) {
            match_members(both);
        } else if (what == role::list || what == role::shared_array ||
                   type != container_kind::other) {
            match_lists(items_of(old_, from), items_of(new_, to), type != container_kind::handles);
        } else if (old_.is(from, kind::array)) {
            match_by_position(from, to);
        }
    }

    void match_lists(const json_nodes& olds, const json_nodes& news, bool editable = true,
                     role what = role::value) {
        const std::vector<std::size_t> partners =
            list_matcher::match(old_, olds, new_, news, editable);
        const auto lost = static_cast<std::size_t>(
            std::count(partners.begin(), partners.end(), list_matcher::nobody));
        // An element may have become one that has no partner, and a shared array may be written in
        // its one field now.
        const bool may_remain =
            (editable && olds.size() - lost < news.size()) || what == role::shared_array;
        for (std::size_t place = 0; place < olds.size(); ++place) {
            if (partners[place] != list_matcher::nobody) {
                follow(olds[place], news[partners[place]], what);
            } else if (!may_remain) {
                drop(olds[place]);
            }
        }
    }

    /// For arrays of a fixed length, tuples, and a struct that was typed as an array.
    void match_by_position(node from, node to) {
        const json_nodes olds = items_of(old_, from);
        const json_nodes news = items_of(new_, to);
        if (new_.is(to, kind::object) && olds.size() != news.size()) {
            return;
        }
        for (std::size_t place = 0; place < olds.size(); ++place) {
            place < news.size() ? follow(olds[place], news[place]) : drop(olds[place]);
        }
    }

    static role role_of(std::string_view key, role whole) noexcept {
        if (whole == role::outline) {
            return key == "schema" ? role::schema : (key == "arrays" ? role::arrays : role::value);
        }
        if (whole == role::schema && (key == "structs" || key == "enums")) {
            return role::definitions;
        }
        if (whole == role::arrays) {
            return role::shared_array;
        }
        return key == "$rows" ? role::list : role::value;
    }

    void match_members(const match& both) {
        std::unordered_map<std::string_view, node> keys;
        for (const node each : items_of(new_, both.to)) {
            keys.emplace(new_.string(each - 1), each);
        }
        const auto find = [&](node item, std::string_view key) {
            const auto found = keys.find(key);
            if (found == keys.end()) {
                return false;
            }
            follow(item, found->second, role_of(key, both.what));
            keys.erase(found);
            return true;
        };
        json_nodes olds = items_of(old_, both.from);
        std::erase_if(olds, [&](node each) { return find(each, old_.string(each - 1)); });
        // keel makes up the keys of these from their contents.
        if (both.what == role::definitions || both.what == role::arrays) {
            json_nodes news = items_of(new_, both.to);
            std::erase_if(news, [&](node each) { return !keys.contains(new_.string(each - 1)); });
            match_lists(olds, news, true, role_of({}, both.what));
            return;
        }
        for (const node each : olds) {
            const std::string_view key = old_.string(each - 1);
            // keel leaves out those of its own keys that say nothing.
            const bool is_keels = both.what == role::outline || both.what == role::wire ||
                                  (key.starts_with('$') && !key.starts_with("$$"));
            const std::vector<std::string_view> names = names_.of(key);
            if (!is_keels && std::none_of(names.begin(), names.end(), [&](std::string_view name) {
                    return find(each, name);
                })) {
                drop(each);
            }
        }
    }

    /// Each map may be an object, or an array of keys with their values.
    void match_entries(node from, node to) {
        const auto keys_of = [](const json_tape& tape, node whole, json_nodes& items) {
            const bool has_pairs = tape.is(whole, kind::array);
            std::erase_if(items, [&](node each) {
                return has_pairs && !(tape.is(each, kind::array) && tape.count(each) == 2);
            });
            json_nodes keys = items;
            for (node& each : keys) {
                each = has_pairs ? each + 1 : each - 1;
            }
            return keys;
        };
        json_nodes olds = items_of(old_, from);
        json_nodes news = items_of(new_, to);
        const json_nodes old_keys = keys_of(old_, from, olds);
        const json_nodes new_keys = keys_of(new_, to, news);
        const std::vector<std::size_t> partners =
            list_matcher::match(old_, old_keys, new_, new_keys, false);
        for (std::size_t place = 0; place < olds.size(); ++place) {
            if (partners[place] == list_matcher::nobody) {
                drop(olds[place]);
            } else if (old_.kind_of(from) == new_.kind_of(to)) {
                follow(olds[place], news[partners[place]]);
            } else {
                link(olds[place], news[partners[place]]);
                follow(old_.after(old_keys[place]), new_.after(new_keys[partners[place]]));
            }
        }
    }

    void match_objects() {
        std::unordered_map<std::string_view, node> by_id;
        for (const node each : items_of(new_, new_.find(0, "objects"))) {
            by_id.emplace(string_in(new_, each, "$id"), each);
        }
        for (const node each : items_of(old_, old_.find(0, "objects"))) {
            const auto found = by_id.find(string_in(old_, each, "$id"));
            found == by_id.end() ? drop(each) : follow(each, found->second);
        }
    }

    static std::map<wire_ends, json_nodes> wires_of(const json_tape& tape) {
        std::map<wire_ends, json_nodes> all;
        const auto add = [&](node list, std::string_view home) {
            for (const node each : items_of(tape, list)) {
                all[{string_in(tape, each, "from", home), string_in(tape, each, "signal"),
                     string_in(tape, each, "to", home), string_in(tape, each, "slot")}]
                    .push_back(each);
            }
        };
        for (const node each : items_of(tape, tape.find(0, "objects"))) {
            add(tape.find(each, "$wires"), string_in(tape, each, "$id"));
        }
        add(tape.find(0, "wires"), {});
        return all;
    }

    void match_wires() {
        std::map<wire_ends, json_nodes> news = wires_of(new_);
        for (const auto& [ends, olds] : wires_of(old_)) {
            json_nodes same;
            for (const std::string_view signal : names_.of(ends[1])) {
                for (const std::string_view slot : names_.of(ends[3])) {
                    if (same.empty()) {
                        same.swap(news[{ends[0], signal, ends[2], slot}]);
                    }
                }
            }
            if (olds.size() == 1 && same.size() == 1) {
                follow(olds[0], same[0], role::wire);
            } else {
                match_lists(olds, same, true, role::wire);
            }
        }
    }

    const json_tape& old_;
    const json_tape& new_;
    const container_kinds& kinds_;
    const later_names& names_;
    /// Those of the old text that are neither moved nor dropped yet.
    comment_map left_;
    comment_map moved_;
    std::vector<match> waiting_;
    /// The old items with comments, each with its new one, outer ones first.
    std::vector<std::pair<node, node>> linked_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/comment_writer.hpp

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Puts comments into a text that keel has just printed, so that a `comment_finder` finds each with
/// the same item again. A one-line array or object that gets one is given a line for each item.
class comment_writer {
public:
    static std::string write(const json_tape& tape, const comment_map& comments) {
        comment_writer self{tape, comments};
        self.out_.reserve(tape.text().size());
        for_each_gap(tape, [&](const text_gap& gap) { self.write_gap(gap); });
        return std::move(self.out_);
    }

private:
    using node = json_tape::node;

    /// An array or an object that is being written.
    struct level {
        /// Of the line on which it opens.
        std::size_t indent;
        /// Whether it was on one line, and is now to have one for each item.
        bool is_spread;
    };

    comment_writer(const json_tape& tape, const comment_map& comments) noexcept
        : tape_(tape), comments_(comments) {}

    [[nodiscard]] const item_comments& comments_of(node item) const {
        const auto found = comments_.find(item);
        return found == comments_.end() ? nothing_ : found->second;
    }

    [[nodiscard]] bool has_comments_inside(node whole) const {
        const node keys = tape_.is(whole, json_tape::kind::object) ? 1 : 0;
        return !comments_of(whole).opening.empty() || !comments_of(whole).closing.empty() ||
               !tape_.all_in(whole, [&](node each) {
                   const item_comments& item = comments_of(each + keys);
                   return item.before.empty() && item.after.empty();
               });
    }

    void write_gap(const text_gap& gap) {
        out_ += tape_.text().substr(copied_, gap.start - copied_);
        copied_ = gap.end;
        const std::string_view printed = tape_.text().substr(gap.start, gap.end - gap.start);
        if (gap.follows_key) {
            out_ += printed;
        } else if (gap.whole == json_tape::none) {
            write_margin(gap.next == 0);
        } else {
            write_between(gap, printed);
        }
    }

    /// What comes before or after the file's one value.
    void write_margin(bool is_head) {
        if (is_head) {
            write_lines(comments_of(0).before, 0, true);
            out_ += out_.empty() ? "" : "\n";
            out_.erase(0, out_.find_first_not_of('\n'));
        } else {
            write_trailing(comments_of(0).after);
            write_lines(comments_of(json_tape::none).closing, 0, false);
            out_ += '\n';
        }
    }

    void write_between(const text_gap& gap, std::string_view printed) {
        const bool is_first = gap.previous == json_tape::none;
        const bool is_last = gap.next == json_tape::none;
        const std::size_t line_end = printed.find('\n');
        if (is_first) {
            open_.push_back(
                {indent_, line_end == std::string_view::npos && has_comments_inside(gap.whole)});
        }
        const level whole = open_.back();
        if (is_last) {
            open_.pop_back();
        }
        const comment_list& trailing =
            is_first ? comments_of(gap.whole).opening : comments_of(gap.previous).after;
        const comment_list& lines =
            is_last ? comments_of(gap.whole).closing : comments_of(gap.next).before;
        if (trailing.empty() && lines.empty() && !whole.is_spread) {
            out_ += printed;
            indent_ = line_end == std::string_view::npos ? indent_ : printed.size() - line_end - 1;
            return;
        }
        const std::size_t inner = (std::min)(whole.indent + 2, json_layout::widest_indent);
        out_ += is_first || is_last ? "" : ",";
        write_trailing(trailing);
        write_lines(lines, inner, !is_last);
        indent_ = is_last ? whole.indent : inner;
        (out_ += '\n').append(indent_, ' ');
    }

    /// At the end of this line. Those that do not fit there go right below the first.
    void write_trailing(const comment_list& all) {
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

    /// Each on a new line.
    void write_lines(const comment_list& all, std::size_t indent, bool has_item_below) {
        bool is_blank_due = false;
        for (const text_comment& each : all) {
            out_ += is_blank_due || each.follows_blank_line ? "\n\n" : "\n";
            out_.append(indent, ' ');
            write_comment(each.text);
            is_blank_due = each.precedes_blank_line;
        }
        out_ += is_blank_due && has_item_below ? "\n" : "";
    }

    /// With line feeds alone, like the rest of the text.
    void write_comment(std::string_view text) {
        for (std::size_t index = 0; index < text.size(); ++index) {
            if (!text.substr(index).starts_with("\r\n")) {
                out_ += text[index] == '\r' ? '\n' : text[index];
            }
        }
    }

    const json_tape& tape_;
    const comment_map& comments_;
    item_comments nothing_;
    std::string out_;
    std::size_t copied_ = 0;
    /// Of the line that is being written.
    std::size_t indent_ = 0;
    std::vector<level> open_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/json_reader.hpp

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// RapidJSON 1.1.0 adds to a null pointer to learn that its stack is full, which would stop a
// program that is built with Clang's UBSan. Clang warns if the pragma covers nothing.
#if !defined(RAPIDJSON_READER_H_)
#if defined(__clang__)
#pragma clang attribute push(__attribute__((no_sanitize("pointer-overflow"))), apply_to = function)
#endif
#include <rapidjson/reader.h>
#if defined(__clang__)
#pragma clang attribute pop
#endif
#endif

namespace keel::inline KEEL_ABI::detail {

/// What RapidJSON reads from. It is told to parse in place, so that it copies nothing itself, and
/// writes each string back through `Put`. The text is never changed: a string is only stored from
/// its first escape on, and otherwise stays where it is.
class json_stream {
public:
    using Ch = char;

    json_stream(std::string_view text, std::size_t first) noexcept
        : start_(text.data()), next_(start_ + first), end_(start_ + text.size()) {}

    /// The last string with a zero after it, if it had an escape; or else empty.
    std::string unescaped;

    /// Where the last string's opening quote is.
    [[nodiscard]] std::size_t string_place() const noexcept {
        return static_cast<std::size_t>(string_ - start_) - 1;
    }

    [[nodiscard]] char Peek() const noexcept { return next_ == end_ ? '\0' : *next_; }

    /// RapidJSON ends a `//` comment only at a line feed, so a carriage return is given as one.
    char Take() noexcept {
        const char letter = next_ == end_ ? '\0' : *next_++;
        return letter == '\r' ? '\n' : letter;
    }

    [[nodiscard]] std::size_t Tell() const noexcept {
        return static_cast<std::size_t>(next_ - start_);
    }

    char* PutBegin() noexcept {
        string_ = next_;
        written_ = 0;
        unescaped.clear();
        return unescaped.data();
    }

    /// An escape is longer than what it stands for, so from there on the writing lags the reading.
    void Put(char letter) {
        if (++written_ != next_ - string_) [[unlikely]] {
            store(letter);
        }
    }

    /// The length that RapidJSON passes on, with the zero. It has only 32 bits, so it is not used.
    static std::size_t PutEnd(const char*) noexcept { return 1; }

private:
    KEEL_NOINLINE void store(char letter) {
        if (unescaped.empty()) {
            unescaped.append(string_, static_cast<std::size_t>(written_ - 1));
        }
        unescaped += letter;
    }

    const char* start_;
    const char* next_;
    const char* end_;
    const char* string_ = nullptr;
    std::ptrdiff_t written_ = 0;
};

/// Makes a `json_tape` from the events of RapidJSON's reader, which uses no recursion.
class json_reader : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, json_reader> {
public:
    /// The text must outlive the tape.
    KEEL_NOINLINE static result<json_tape> read(std::string_view text, std::size_t depth_limit) {
        constexpr unsigned flags =
            rapidjson::kParseIterativeFlag | rapidjson::kParseInsituFlag |
            rapidjson::kParseValidateEncodingFlag | rapidjson::kParseNumbersAsStringsFlag |
            rapidjson::kParseCommentsFlag | rapidjson::kParseTrailingCommasFlag;
        if (const result<void> fits = json_tape::check_room(text); !fits) {
            return fits.error();
        }
        json_reader self{text, depth_limit};
        const rapidjson::ParseResult parsed = rapidjson::Reader{}.Parse<flags>(self.in_, self);
        if (self.failure_) {
            return *self.failure_;
        }
        // The reader takes a zero byte for the end.
        if (parsed.IsError() || self.in_.Tell() != text.size()) {
            return self.syntax_error(parsed);
        }
        return std::move(self.tape_);
    }

    // RapidJSON calls these after a scalar, and before a bracket.
    // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): as its handlers do

    bool Null() { return add(kind::null, 4); }
    bool Bool(bool value) { return add(kind::boolean, value ? 4 : 5); }
    bool RawNumber(const char*, rapidjson::SizeType size, bool) { return add(kind::number, size); }
    bool StartArray() { return start(kind::array); }
    bool StartObject() { return start(kind::object); }

    bool String(const char*, rapidjson::SizeType, bool) {
        add(kind::string, in_.Tell() - in_.string_place());
        return in_.unescaped.empty() || store_unescaped();
    }

    bool EndArray(rapidjson::SizeType) {
        tape_.close(open_.back());
        open_.pop_back();
        return true;
    }

    bool EndObject(rapidjson::SizeType count) {
        const node whole = open_.back();
        return EndArray(count) && check_keys(whole);
    }
    // NOLINTEND(bugprone-derived-method-shadowing-base-method)

private:
    using node = json_tape::node;
    using kind = json_tape::kind;

    json_reader(std::string_view text, std::size_t depth_limit)
        : tape_(text), in_(text, json_tape::start_of(text)), depth_limit_(depth_limit) {}

    bool add(kind what, std::size_t size) {
        tape_.add(what, in_.Tell() - size, size);
        return true;
    }

    bool start(kind what) {
        if (open_.size() == depth_limit_) {
            return fail(errc::limit_exceeded, in_.Tell(),
                        concatenate("it is nested more than ", depth_limit_,
                                    " deep; raise limits.nesting"));
        }
        open_.push_back(tape_.size());
        return add(what, 0);
    }

    bool store_unescaped() {
        const std::string_view letters{in_.unescaped.data(), in_.unescaped.size() - 1};
        tape_.set_unescaped(letters);
        // RapidJSON 1.1.0 lets the second half of a surrogate pair stand alone.
        return is_utf8(letters) ||
               fail(errc::bad_text, in_.string_place(), std::string{lone_surrogate});
    }

    bool check_keys(node whole) {
        keys_.clear();
        tape_.all_in(whole, [this](node each) {
            keys_.emplace_back(tape_.string(each), each);
            return true;
        });
        // Most keys differ in length, which is quicker to compare.
        std::sort(keys_.begin(), keys_.end(), [](const auto& one, const auto& other) {
            return one.first.size() != other.first.size() ? one.first.size() < other.first.size()
                                                          : one < other;
        });
        const auto twice =
            std::adjacent_find(keys_.begin(), keys_.end(), [](const auto& one, const auto& other) {
                return one.first == other.first;
            });
        return twice == keys_.end() ||
               fail(errc::bad_text, tape_.place(twice[1].second),
                    concatenate("the key \"", twice->first, "\" is there twice"));
    }

    KEEL_COLD bool fail(errc code, std::size_t place, std::string reason) {
        failure_ = at_line({code, std::move(reason)}, tape_.text(), place);
        return false;
    }

    [[nodiscard]] KEEL_COLD error syntax_error(const rapidjson::ParseResult& parsed) const {
        const std::string_view text = tape_.text();
        const std::size_t place = parsed.IsError() ? parsed.Offset() : in_.Tell();
        const auto unexpected = [&](std::string_view fix) {
            return not_json(unexpected_at(text, place), fix, text, place);
        };
        const auto mistake = [&](std::string_view cause, std::string_view fix) {
            return not_json(cause, fix, text, place);
        };
        switch (parsed.Code()) {
        case rapidjson::kParseErrorObjectMissName:
            return unexpected("put a key in double quotes there, or a }");
        case rapidjson::kParseErrorObjectMissColon:
            return unexpected("put a colon after the key");
        case rapidjson::kParseErrorObjectMissCommaOrCurlyBracket:
            return unexpected("put a comma or a } before it");
        case rapidjson::kParseErrorArrayMissCommaOrSquareBracket:
            return unexpected("put a comma or a ] before it");
        case rapidjson::kParseErrorNone:
        case rapidjson::kParseErrorDocumentRootNotSingular:
            return unexpected("only comments may follow the file's one value");
        case rapidjson::kParseErrorNumberTooBig:
            return mistake("a number is too large", R"(write "Infinity" if you mean that)");
        case rapidjson::kParseErrorNumberMissFraction:
        case rapidjson::kParseErrorNumberMissExponent:
            return mistake("a number lacks a digit", "write it as in 1.0 or 1e3");
        case rapidjson::kParseErrorStringMissQuotationMark:
            return unexpected("end the string with a double quote");
        case rapidjson::kParseErrorStringUnicodeSurrogateInvalid:
            return at_line({errc::bad_text, std::string{lone_surrogate}}, text, place);
        case rapidjson::kParseErrorStringUnicodeEscapeInvalidHex:
        case rapidjson::kParseErrorStringEscapeInvalid:
        case rapidjson::kParseErrorStringInvalidEncoding:
            // RapidJSON's versions differ in which of these a control character gives.
            return string_error(text, place);
        case rapidjson::kParseErrorUnspecificSyntaxError:
            return unexpected("a comment is // to the end of the line, or is between /* and */");
        default:
            // RapidJSON may have read the first letters of a wrong word.
            const std::size_t word = start_of_word(text, place);
            return not_json(unexpected_at(text, word), value_advice(text.substr(word)), text, word);
        }
    }

    json_tape tape_;
    json_stream in_;
    std::size_t depth_limit_;
    std::vector<node> open_;
    std::vector<std::pair<std::string_view, node>> keys_;
    std::optional<error> failure_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/comment_keeper.hpp

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <unordered_set>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Whether a text may have something that a save should write again.
inline bool may_have_notes(std::string_view text) noexcept {
    return may_have_comments(text) || text.find("$schema") != std::string_view::npos;
}

/// What a graph keeps of the text that it was read from. `path` is empty unless that was a file.
KEEL_NOINLINE inline text_origin origin_of(const json_tape& tape,
                                           const std::filesystem::path& path) {
    const std::string_view text = tape.text();
    if (!may_have_notes(text)) {
        return {};
    }
    std::error_code ignored;
    text_origin made{{}, path.empty() ? std::u8string{} : absolute(path, ignored).u8string()};
    // An object can go if there is no comment from the start of the one before to that of the next.
    const json_nodes objects =
        items_of(tape, has_outline(tape) ? tape.find(0, "objects") : json_tape::none);
    std::size_t copied = 0;
    bool was_plain = false;
    for (std::size_t index = 0; index + 1 < objects.size(); ++index) {
        const std::size_t start = tape.place(objects[index]);
        const std::size_t end = tape.place(objects[index + 1]);
        const bool is_plain = !may_have_comments(text.substr(start, end - start));
        if (std::exchange(was_plain, is_plain) && is_plain) {
            made.text += text.substr(copied, start - copied);
            copied = end;
        }
    }
    made.text += text.substr(copied);
    return made;
}

/// Gives a text that is being saved the comments and the `"$schema"` that it should have. They come
/// from the file that it replaces, and from the text that its graph was read from.
///
/// Comments belong to a file. So if the replaced one has any, or is the one that was read, it
/// decides for all that it lists, and the graph brings only the comments of other objects.
class comment_keeper {
public:
    /// `path` is empty unless the text goes to a file. `root` is null for a document.
    KEEL_NOINLINE comment_keeper(const catalog& types, const shape* root, const text_origin& origin,
                                 const std::filesystem::path& path)
        : types_(types), root_(root), carried_(origin.text) {
        if (path.empty()) {
            return;
        }
        const auto is_text = [](std::span<const std::byte> start, std::uint64_t) -> result<void> {
            if (start.empty() || check_signature(start)) {
                return error{errc::bad_text, "it is not text"};
            }
            return {};
        };
        result<byte_buffer> bytes = read_file(path, {}, is_text);
        if (!bytes) {
            return;
        }
        file_ = std::move(*bytes);
        const std::string_view text{reinterpret_cast<const char*>(file_.data()), file_.size()};
        std::error_code ignored;
        const bool is_origin = !origin.path.empty() && equivalent(path, origin.path, ignored);
        if (!is_origin && !may_have_notes(text)) {
            file_ = {};
            return;
        }
        replaced_ = old_text{text};
        if (!replaced_.tape) {
            rescue_comments(text, origin.text);
            return;
        }
        if (is_origin || !replaced_.comments.empty()) {
            keep_only_unlisted();
        }
        if (is_origin || !replaced_.schema_address.empty()) {
            carried_.schema_address = replaced_.schema_address;
        }
    }

    comment_keeper(const comment_keeper&) = delete;
    comment_keeper& operator=(const comment_keeper&) = delete;

    /// As it was typed, with its quotes; or empty.
    [[nodiscard]] std::string_view schema_address() const noexcept {
        return carried_.schema_address;
    }

    [[nodiscard]] bool has_comments() const noexcept {
        return !replaced_.comments.empty() || !carried_.comments.empty() || !rescued_.empty();
    }

    /// Call it once.
    KEEL_NOINLINE result<std::string> add_comments(std::string_view printed,
                                                   const container_kinds& kinds) {
        return json_reader::read(printed, any_depth).transform([&](const json_tape& tape) {
            const later_names names{types_, root_};
            comment_map all;
            for (old_text* const each : {&replaced_, &carried_}) {
                if (!each->comments.empty()) {
                    all.merge(comment_mover::move(*each->tape, std::move(each->comments), tape,
                                                  kinds, names));
                }
            }
            return comment_writer::write(tape, all) + rescued_;
        });
    }

private:
    /// Nothing here uses recursion.
    static constexpr std::size_t any_depth = ~std::size_t{0};

    /// It has nothing if the text is not JSON.
    struct old_text {
        explicit old_text(std::string_view text = {}) {
            if (text.empty()) {
                return;
            }
            if (result<json_tape> parsed = json_reader::read(text, any_depth)) {
                tape.emplace(std::move(*parsed));
                comments = comment_finder::find(*tape);
                const json_tape::node address = find_schema_address(*tape);
                schema_address = address == json_tape::none ? "" : tape->spelling(address);
            }
        }

        std::optional<json_tape> tape;
        comment_map comments;
        std::string_view schema_address;
    };

    /// A file with a mistake in it does not say what its comments are about. Those that the graph
    /// does not bring go to the end.
    void rescue_comments(std::string_view spoilt, std::string_view carried) {
        if (spoilt.find('\0') != std::string_view::npos) {
            return; // it is not text
        }
        const std::vector<std::string_view> brought = loose_comments(carried);
        const std::unordered_set<std::string_view> known{brought.begin(), brought.end()};
        for (const std::string_view each : loose_comments(spoilt)) {
            if (!known.contains(each)) {
                const bool is_open = each[1] == '*' && !each.substr(2).ends_with("*/");
                (rescued_ += each) += is_open ? " */\n" : "\n";
            }
        }
        std::erase(rescued_, '\r');
    }

    void keep_only_unlisted() {
        if (carried_.comments.empty()) {
            return;
        }
        const json_tape& file = *replaced_.tape;
        std::unordered_set<std::string_view> listed;
        for (const json_tape::node each : items_of(file, file.find(0, "objects"))) {
            listed.insert(string_in(file, each, "$id"));
        }
        const json_tape& tape = *carried_.tape;
        comment_map& all = carried_.comments;
        comment_map kept;
        for (const json_tape::node each : items_of(tape, tape.find(0, "objects"))) {
            if (!listed.contains(string_in(tape, each, "$id"))) {
                kept.insert(all.lower_bound(each), all.lower_bound(tape.after(each)));
            }
        }
        all = std::move(kept);
    }

    const catalog& types_;
    const shape* root_;
    byte_buffer file_;
    old_text carried_;
    old_text replaced_;
    std::string rescued_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_parser.hpp

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Turns a text into a binary message, which the loader then reads as it would any other. So the
/// two forms cannot differ in how they treat a changed class.
class text_parser {
public:
    using node = json_tape::node;

    /// Without the file's `"$schema"`, which is for text editors alone.
    static result<json_tape> parse(std::string_view text, const limits& most) {
        result<json_tape> tape = check_size(text.size(), most.size).and_then([&] {
            return json_reader::read(text, json_depth_limit(most.nesting));
        });
        if (const node address = tape ? find_schema_address(*tape) : json_tape::none;
            address != json_tape::none) {
            tape->erase(address - 1, address + 1);
        }
        return tape;
    }

    /// `root` is the program's type for the root value. `load` takes the message, and the
    /// `draft_writer` of its types.
    template <class Load>
    static result<void> read(const catalog& types, const json_tape& tape,
                             const load_options& options, const shape* root, Load load) {
        return text_parser{types, tape, options}.give_to(root, load);
    }

    static result<document> open(const catalog& types, const json_tape& tape,
                                 const load_options& options) {
        // A document holds all that it reads, so all of that needs a type.
        const load_options keeping{
            .unknown = unknown::keep, .limits = options.limits, .progress = options.progress};
        text_parser self{types, tape, keeping};
        std::optional<document> made;
        const result<void> opened =
            self.give_to(nullptr, [&](const frame& message, const draft_writer& schema) {
                return keel_open(tag<document>{}, message, keeping).transform([&](document whole) {
                    schema.mark_wide_strings(*keel_root(whole).source.get());
                    draft_writer::mark(keel_root(whole).type, self.outline_.root_type);
                    made.emplace(std::move(whole));
                });
            });
        return opened && made ? result<document>{std::move(*made)} : opened.error();
    }

private:
    text_parser(const catalog& types, const json_tape& tape, const load_options& options)
        : options_(options), tape_(tape), in_(tape, options.limits.nesting),
          drafts_(in_, types, options.unknown), outline_(in_, drafts_, types) {
        in_.trouble.budget.effort =
            (std::uint64_t{1} << 24U) + (std::uint64_t{64} * tape.text().size());
    }

    template <class Load>
    result<void> give_to(const shape* root, Load load) {
        return convert(root).and_then([&] {
            return load(message(), schema_)
                .transform([&] { report_unowned(); })
                .or_else([&](const error& cause) { return placed(cause); });
        });
    }

    result<void> convert(const shape* root) {
        drafts_.is_for_document = root == nullptr;
        if (!outline_.read(root)) {
            return in_.failure();
        }
        // Until it has met every value, the draft may not know which fields there are.
        result<void> written;
        do {
            written = write_message();
        } while (written && drafts_.has_changed);
        return written;
    }

    result<void> write_message() {
        drafts_.has_changed = false;
        for (text_object& each : outline_.names.objects) {
            each.is_owned = false;
        }
        for (auto& each : outline_.names.arrays) {
            each.second = {each.second.key};
        }
        value_parser values{in_, drafts_, outline_.names,
                            json_depth_limit(options_.limits.nesting)};
        values.watch = watch_.value_or(0);
        if (!values.read(outline_.root_type, outline_.root)) {
            const draft_definition* const type = outline_.root_type.definition;
            return in_.failure(type != nullptr && !type->owners.empty() ? type->owners[0]->name
                                                                        : "");
        }
        while (!values.pending.empty()) {
            const text_object& next = outline_.names.objects[values.pending.back()];
            values.pending.pop_back();
            values.out.put(next.number);
            if (!values.read_fields(*next.type, next.place)) {
                return in_.failure(next.type->name);
            }
        }
        schema_ = {};
        binary_writer wires;
        std::vector<text_mark> wire_marks;
        if (!find_unowned_objects() || !outline_.wires.write(wires, wire_marks, values, schema_) ||
            !find_unused_arrays()) {
            return in_.failure();
        }
        watched_ = values.watched;
        hint_ = watch_ && values.watched_type != nullptr
                    ? value_hint(tape_, watched_, *values.watched_type)
                    : "";
        body_ = std::move(values.out.buffer());
        if (!drafts_.has_changed) {
            write_tables(wires, wire_marks);
        }
        return {};
    }

    bool fail_unowned(node id, std::string_view what) {
        return in_.fail(
            id, errc::bad_text,
            concatenate("nothing owns the ", what, " \"", tape_.string(id),
                        "\"; name it in a field that does, remove it, or load with unknown::skip"));
    }

    bool find_unowned_objects() {
        object_id count = 0;
        for (text_object& each : outline_.names.objects) {
            if (!each.is_owned && options_.unknown != unknown::skip) {
                return fail_unowned(each.id, "object");
            }
            const object_id number = each.is_owned ? ++count : 0;
            drafts_.has_changed =
                std::exchange(each.number, number) != number || drafts_.has_changed;
        }
        return true;
    }

    bool find_unused_arrays() {
        node first = json_tape::none;
        for (const auto& each : outline_.names.arrays) {
            first = each.second.is_used ? first : (std::min)(first, each.second.key);
        }
        return first == json_tape::none || options_.unknown == unknown::skip ||
               fail_unowned(first, "array");
    }

    void report_unowned() const {
        if (options_.report == nullptr) {
            return;
        }
        std::vector<std::string_view> ids;
        for (const text_object& each : outline_.names.objects) {
            if (each.number == 0) {
                ids.push_back(tape_.string(each.id));
            }
        }
        std::sort(ids.begin(), ids.end());
        for (const std::string_view id : ids) {
            options_.report->entries.push_back({load_report::kind::object, std::string{id}, 1});
        }
    }

    void write_tables(binary_writer& wires, const std::vector<text_mark>& wire_marks) {
        binary_writer root;
        schema_.write_type(root, outline_.root_type);
        binary_writer objects;
        binary_writer ids;
        for (const text_object& each : outline_.names.objects) {
            if (each.number != 0) {
                objects.put_varint(schema_.define(*each.type, true));
                ids.put_varint(each.number);
                ids.put_string(tape_.string(each.id));
            }
        }
        binary_writer definitions;
        std::vector<text_mark> definition_marks;
        schema_.write_definitions(definitions, definition_marks);
        tables_ = {};
        marks_.clear();
        add_section(section::definitions, definitions, definition_marks);
        add_section(section::root, root, {{0, outline_.root}});
        add_section(section::objects, objects, {});
        add_section(section::wires, wires, wire_marks);
        add_section(section::ids, ids, {});
        add_section(section::ports, outline_.ports, {});
    }

    void add_section(section which, binary_writer& contents, const std::vector<text_mark>& marks) {
        write_section(tables_, which, contents);
        const std::size_t start = body_.size() + tables_.buffer().size() - contents.buffer().size();
        for (const text_mark& each : marks) {
            marks_.push_back({start + each.offset, each.place});
        }
    }

    frame message() noexcept { return {span_of(body_), span_of(tables_.buffer())}; }

    /// Gives an error of the load the line that its offset came from. For the body that takes
    /// another pass, which spares every load that succeeds a table of lines.
    error placed(const error& cause) {
        if (cause.code() == errc::cancelled) {
            return cause;
        }
        node place = outline_.root;
        if (cause.offset() && *cause.offset() < body_.size()) {
            watch_ = static_cast<std::size_t>(*cause.offset());
            place = write_message() ? watched_ : outline_.root;
        } else if (cause.offset()) {
            for (const text_mark& each : marks_) {
                place = each.offset <= *cause.offset() ? each.place : place;
            }
            hint_ = drafts_.hint_at(place, cause.code());
        }
        const bool is_misnamed =
            cause.code() == errc::unknown_name || cause.code() == errc::unregistered_class;
        return in_.placed(is_misnamed ? with_hint(cause, hint_) : cause, place);
    }

    const load_options& options_;
    const json_tape& tape_;
    text_input in_;
    drafter drafts_;
    text_outline outline_;

    draft_writer schema_;
    byte_buffer body_;
    binary_writer tables_;
    std::vector<text_mark> marks_;
    std::optional<std::size_t> watch_;
    node watched_ = 0;
    std::string hint_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/problem_finder.hpp

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Lists every error that a load of a text would give, and not only the first. After each one it
/// takes the field, the wire or the object at fault out of the parsed text, and loads what is left.
class problem_finder {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    static constexpr std::size_t most_problems = 1000;

    /// Each problem costs a load, as does each thing that follows from one. So that the time does
    /// not grow with the square of the size, they may come to this many bytes, or else this many
    /// loads.
    static constexpr std::size_t most_bytes_loaded = std::size_t{256} << 20U;
    static constexpr std::size_t loads_of_any_size = 16;

    /// Gives what could be loaded, if anything. `problems` gets the errors, in the text's order.
    template <class T>
    static std::optional<T> load(const catalog& types, std::string_view text,
                                 const load_options& options, std::vector<error>& problems) {
        result<json_tape> tape = text_parser::parse(text, options.limits);
        if (!tape) {
            problems.push_back(tape.error());
            return std::nullopt;
        }
        problem_finder self{*tape};
        const auto attempt = [&](const root_target& root) {
            return text_parser::read(
                types, *tape, options, root.type, [&](const frame& message, const draft_writer&) {
                    return loader{types, options, loader::scope::file}.read(message, root);
                });
        };
        result<T> loaded = loaded_value<T>(attempt);
        std::size_t loads_left = (std::max)(most_bytes_loaded / text.size(), loads_of_any_size);
        bool is_cut_short = false;
        while (!loaded && self.note(loaded.error())) {
            is_cut_short = self.found_.size() == most_problems || --loads_left == 0;
            if (is_cut_short) {
                break;
            }
            loaded = loaded_value<T>(attempt);
        }
        std::sort(
            self.found_.begin(), self.found_.end(),
            [](const error& left, const error& right) { return left.offset() < right.offset(); });
        problems.insert(problems.end(), self.found_.begin(), self.found_.end());
        if (is_cut_short) {
            problems.emplace_back(errc::limit_exceeded,
                                  "there may be more problems; mend these, and validate again");
        }
        return loaded ? std::optional<T>{std::move(*loaded)} : std::nullopt;
    }

private:
    explicit problem_finder(json_tape& tape) noexcept : tape_(tape) {}

    /// The keys and elements that lead to a place in the text, outermost first.
    [[nodiscard]] std::vector<node> trail_to(std::size_t place) const {
        std::vector<node> trail;
        for (node whole = 0; tape_.has_items(whole) && tape_.place(whole) < place;) {
            node last = json_tape::none;
            tape_.all_in(whole, [&](node each) {
                if (tape_.place(each) > place) {
                    return false;
                }
                last = each;
                return true;
            });
            if (last == json_tape::none) {
                break;
            }
            trail.push_back(last);
            whole = tape_.is(whole, kind::object) ? last + 1 : last;
        }
        return trail;
    }

    /// Whether the text has changed, so that another load can find more. It only ever shrinks.
    bool note(const error& cause) {
        const auto place = static_cast<std::size_t>(cause.offset().value_or(0));
        const std::vector<node> trail = trail_to(place);
        const std::string_view section =
            trail.empty() || !tape_.is(0, kind::object) ? "" : tape_.string(trail[0]);
        const node dangling = cause.reason().starts_with("no object has the id")
                                  ? string_at(trail, place)
                                  : json_tape::none;
        const auto is_repeated = [&](const error& each) { return each.reason() == cause.reason(); };
        // It may only follow from what was taken out before.
        const bool is_echo =
            (has_cut_ && cause.reason().starts_with("nothing owns the object")) ||
            (dangling != json_tape::none && removed_.contains(tape_.string(dangling))) ||
            (section == "schema" && std::any_of(found_.begin(), found_.end(), is_repeated));
        if (!is_echo) {
            found_.push_back(cause);
        }
        if (section == "wires" && trail.size() > 1 && tape_.is(trail[0] + 1, kind::array)) {
            erase_element(trail[1]);
        } else if (section == "schema" && trail.size() > 3 && is_key_path(trail, 4)) {
            erase_key(trail[3]);
        } else if (section == "objects" && trail.size() > 1 &&
                   tape_.is(trail[0] + 1, kind::array)) {
            cut_object(trail, dangling);
        } else {
            return false;
        }
        return true;
    }

    /// Whether the first `count` steps are all keys.
    [[nodiscard]] bool is_key_path(const std::vector<node>& trail, std::size_t count) const {
        return std::all_of(trail.data(), trail.data() + count - 1,
                           [this](node key) { return tape_.is(key + 1, kind::object); });
    }

    /// The string at that place, if it is an element or a key's value, and not the key itself.
    [[nodiscard]] node string_at(const std::vector<node>& trail, std::size_t place) const {
        node whole = 0;
        for (const node step : trail) {
            whole = tape_.is(whole, kind::object) ? step + 1 : step;
        }
        return tape_.is(whole, kind::string) && tape_.place(whole) <= place ? whole
                                                                            : json_tape::none;
    }

    void cut_object(const std::vector<node>& trail, node dangling) {
        const std::string_view key =
            trail.size() > 2 && tape_.is(trail[1], kind::object) ? tape_.string(trail[2]) : "$id";
        if (key == "$wires" && trail.size() > 3 && tape_.is(trail[2] + 1, kind::array)) {
            erase_element(trail[3]);
            return;
        }
        has_cut_ = true;
        if (key == "$id" || key == "$class") {
            if (const node id = tape_.find(trail[1], "$id"); tape_.is(id, kind::string)) {
                removed_.insert(tape_.string(id));
            }
            erase_element(trail[1]);
        } else if (dangling != json_tape::none) {
            tape_.make_null(dangling);
        } else if (trail.size() > 3 && tape_.is(trail[2] + 1, kind::object) &&
                   tape_.count(trail[2] + 1) > 1) {
            erase_key(trail[3]); // the rest of a map may own objects with problems of their own
        } else {
            erase_key(trail[2]);
        }
    }

    void erase_element(node element) { tape_.erase(element, tape_.after(element)); }
    void erase_key(node key) { tape_.erase(key, tape_.after(key + 1)); }

    json_tape& tape_;
    std::vector<error> found_;
    std::unordered_set<std::string_view> removed_;
    bool has_cut_ = false;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/schema_printer.hpp

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Names the definitions that a text uses, and prints its schema. Neither depends on the order of
/// the binary form, so that adding an object changes no other line.
class schema_printer {
public:
    void use(const saved_type& type) {
        if (type.definition != nullptr) {
            use(*type.definition);
        }
        for (const saved_type& part : type.parts) {
            use(part);
        }
    }

    void use(const saved_definition& definition) {
        if (places_.emplace(&definition, used_.size()).second) {
            used_.push_back({&definition});
        }
    }

    /// After the last `use`.
    void name_all() {
        // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
        for (std::size_t index = 0; index < used_.size(); ++index) {
            const saved_definition& next = *used_[index].definition;
            for (const saved_definition* const base : next.bases) {
                use(*base);
            }
            for (const saved_type& field : next.fields) {
                use(field);
            }
        }
        find_equals();
        // Of two classes with one name, the one that has kept more fields is the older.
        std::vector<entry*> order;
        order.reserve(used_.size());
        for (entry& each : used_) {
            order.push_back(&each);
        }
        std::sort(order.begin(), order.end(), [](const entry* left, const entry* right) {
            return std::pair{right->definition->fields.size(), left->group} <
                   std::pair{left->definition->fields.size(), right->group};
        });
        std::unordered_map<std::string, std::size_t> uses;
        std::unordered_map<std::size_t, const std::string*> names;
        for (entry* const each : order) {
            const std::string*& name = names[each->group];
            if (name == nullptr) {
                std::string key = numbered_key(plain_name(*each->definition), uses);
                name = &listed_.emplace(std::move(key), each->definition).first->first;
            }
            each->name = name;
        }
    }

    [[nodiscard]] const std::string& name_of(const saved_definition& definition) const {
        return *entry_of(definition).name;
    }

    void print_type(json_layout& out, const saved_type& field) const {
        const saved_type& type = value_type_of(field);
        if (type.is_wide_string) {
            out.name(wide_string_name(type.parts[0].code));
            return;
        }
        if (type.definition != nullptr || type.code < type_code::list) {
            out.name(type.definition != nullptr ? std::string_view{name_of(*type.definition)}
                                                : detail::name_of(type.code));
            return;
        }
        json_layout::group whole{out, '{', true};
        whole.key(detail::name_of(type.code));
        if (has_listed_parts(type.code)) {
            print_parts(out, type);
        } else {
            print_type(out, type.parts[0]);
        }
        if (type.code == type_code::array) {
            whole.key("length");
            append(out.text, type.length);
        }
        whole.close();
    }

    void print(json_layout& out, const saved_type& root) const {
        json_layout::group whole{out, '{', false};
        whole.key("root");
        print_type(out, root);
        print_section(out, whole, "classes", type_code::object);
        print_section(out, whole, "facets", type_code::facet);
        print_section(out, whole, "structs", type_code::record);
        print_section(out, whole, "enums", type_code::enumeration);
        whole.close();
    }

private:
    struct entry {
        const saved_definition* definition;
        /// The same for definitions that are equal at every depth.
        std::size_t group = 0;
        const std::string* name = nullptr;
    };

    [[nodiscard]] const entry& entry_of(const saved_definition& definition) const {
        return used_[places_.find(&definition)->second];
    }

    /// Structs and enums have no names in a file, so they go by their first few members.
    static std::string plain_name(const saved_definition& definition) {
        constexpr std::size_t most = 4;
        if (definition.code >= type_code::object) {
            return definition.name;
        }
        const bool is_enum = definition.code == type_code::enumeration;
        const name_list members =
            is_enum ? names_of(definition.enumerators) : names_of(definition.fields);
        std::string name = is_enum ? "(" : "{";
        for (std::size_t index = 0; index < members.size() && index <= most; ++index) {
            name += concatenate(index == 0 ? "" : ", ", index == most ? "..." : members[index]);
        }
        return name + (is_enum ? ")" : "}");
    }

    /// So that groups sort as their numbers do. Otherwise one more group, or one more round, could
    /// make two namesakes trade names.
    static std::string spell_group(const entry& each) {
        const std::string digits = concatenate(each.group);
        return static_cast<char>('a' + digits.size()) + digits;
    }

    void spell(std::string& text, const saved_type& field) const {
        const saved_type& type = value_type_of(field);
        text += concatenate(
            field.name.size(), ":", field.name, static_cast<int>(type.code), ",", type.length, ",",
            type.definition == nullptr ? "" : spell_group(entry_of(*type.definition)), "(");
        for (const saved_type& part : type.parts) {
            spell(text, part);
        }
        text += type.is_wide_string ? ")w" : ")";
    }

    [[nodiscard]] std::string spell(const entry& each) const {
        const saved_definition& definition = *each.definition;
        std::string text = concatenate(spell_group(each), ",", static_cast<int>(definition.code),
                                       ",", definition.name.size(), ":", definition.name);
        for (const saved_definition* const base : definition.bases) {
            text += concatenate("b", spell_group(entry_of(*base)));
        }
        for (const saved_enumerator& enumerator : definition.enumerators) {
            text +=
                concatenate("e", enumerator.name.size(), ":", enumerator.name, enumerator.value);
        }
        for (const saved_type& field : definition.fields) {
            spell(text += "f", field);
        }
        return text;
    }

    /// Splits the definitions into groups until none splits further. A file has one twice where
    /// data was kept beside the program's own.
    void find_equals() {
        for (std::size_t round = 0, before = 0; round < schema_depth_limit; ++round) {
            std::map<std::string, std::vector<entry*>> groups;
            for (entry& each : used_) {
                groups[spell(each)].push_back(&each);
            }
            std::size_t number = 0;
            for (const auto& group : groups) {
                for (entry* const each : group.second) {
                    each->group = number;
                }
                ++number;
            }
            if (std::exchange(before, number) == number || number == used_.size()) {
                return;
            }
        }
        for (std::size_t index = 0; index < used_.size(); ++index) {
            used_[index].group = index; // they may differ deeper still
        }
    }

    void print_parts(json_layout& out, const saved_type& type) const {
        json_layout::group parts{out, '[', true};
        for (const saved_type& part : type.parts) {
            parts.item();
            if (type.code == type_code::variant) {
                out.text += '[';
                out.name(part.name);
                out.text += ", ";
            }
            print_type(out, part);
            out.text += type.code == type_code::variant ? "]" : "";
        }
        parts.close();
    }

    void print_members(json_layout& out, const saved_definition& definition) const {
        json_layout::group members{out, '{', false};
        if (definition.code >= type_code::object && definition.name != name_of(definition)) {
            members.key("$name");
            out.name(definition.name);
        }
        if (!definition.bases.empty()) {
            members.key("$bases");
            json_layout::group bases{out, '[', true};
            for (const saved_definition* const base : definition.bases) {
                bases.item();
                out.name(name_of(*base));
            }
            bases.close();
        }
        for (const saved_type& field : definition.fields) {
            members.key(key_of_field(field.name));
            print_type(out, field);
        }
        for (const saved_enumerator& each : definition.enumerators) {
            members.key(each.name);
            append(out.text, each.value);
        }
        members.close();
    }

    void print_section(json_layout& out, json_layout::group& schema, std::string_view title,
                       type_code code) const {
        const auto is_here = [code](const auto& each) { return each.second->code == code; };
        if (std::none_of(listed_.begin(), listed_.end(), is_here)) {
            return;
        }
        schema.key(title);
        json_layout::group section{out, '{', false};
        for (const auto& each : listed_) {
            if (is_here(each)) {
                section.key(each.first);
                print_members(out, *each.second);
            }
        }
        section.close();
    }

    std::vector<entry> used_;
    std::unordered_map<const saved_definition*, std::size_t> places_;
    /// One of each group, by name.
    std::map<std::string, const saved_definition*> listed_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_printer.hpp

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Prints a whole document: see docs/text.md.
class text_printer {
public:
    /// `old` has the comments to put in, if there are any.
    static result<std::string> print(const document& whole, const save_options& options,
                                     comment_keeper* old = nullptr) {
        // A save finds the objects that are owned, gives them ids and puts them in order.
        const catalog none;
        const save_options naming{.ids = ids::all, .limits = options.limits};
        saver walk{none, naming};
        if (const result<byte_buffer> saved = walk.save({.kept = &keel_root(whole)}); !saved) {
            return saved.error();
        }
        return text_printer{span_of(walk.named()), options}.print(keel_root(whole), old);
    }

private:
    using named_object = id_saver::named_object;

    struct listed_wire {
        const any_object* sender;
        kept_wire* wire;
        std::size_t order;
    };

    text_printer(std::span<const named_object> objects, const save_options& options)
        : objects_(objects), size_limit_(options.limits.size), listener_(&options.progress),
          values_(out_, options.limits) {}

    result<std::string> print(kept_value& root, comment_keeper* old) {
        container_kinds kinds;
        out_.kinds = old != nullptr && old->has_comments() ? &kinds : nullptr;
        survey(root);
        json_layout::group file{out_, '{', false};
        if (old != nullptr && !old->schema_address().empty()) {
            file.key("$schema");
            out_.text += old->schema_address();
        }
        file.key("keel");
        append(out_.text, text_version);
        file.key("root");
        values_.print_root({&root.type, &root.value});
        if (!objects_.empty()) {
            file.key("objects");
            print_objects();
        }
        if (!values_.arrays.empty()) {
            file.key("arrays");
            json_layout::group arrays{out_, '{', false};
            for (auto& [id, text] : values_.arrays) {
                arrays.key(id);
                out_.text += std::exchange(text, {});
            }
            arrays.close();
        }
        print_ports(file, root.source.get()->ports);
        file.key("schema");
        schema_.print(out_, root.type);
        file.close();
        out_.text += '\n';
        const bool has_comments = std::exchange(out_.kinds, nullptr) != nullptr;
        if (values_.failure || out_.has_bad_name) {
            return values_.failure.value_or(error{
                errc::bad_value, "a name or an id is not UTF-8, and so cannot be written as text"});
        }
        if (has_comments) {
            result<std::string> commented = old->add_comments(out_.text, kinds);
            if (!commented) {
                return commented;
            }
            out_.text = std::move(*commented);
        }
        const std::uint64_t size = out_.text.size();
        return check_size(size, size_limit_).and_then([&]() -> result<std::string> {
            if (!listener_.tell({progress::stage::encoding, size, size})) {
                return cancellation();
            }
            return std::move(out_.text);
        });
    }

    static datum_view field_at(const any_object& owner, std::size_t index) noexcept {
        kept_data& kept = *kept_of(owner);
        return {kept.layout.get()->fields[index].saved, &kept.values[index]};
    }

    static const saved_definition& class_of(const any_object& owner) noexcept {
        return *kept_of(owner)->layout.get()->levels.back().saved;
    }

    void survey(kept_value& root) {
        schema_.use(root.type);
        values_.count_arrays({&root.type, &root.value});
        values_.ids.reserve(objects_.size());
        for (const named_object& each : objects_) {
            values_.ids.emplace(each.source, each.id->text);
            schema_.use(class_of(*each.source));
            for (std::size_t index = 0; index < kept_of(*each.source)->values.size(); ++index) {
                values_.count_arrays(field_at(*each.source, index));
            }
        }
        for (const named_object& each : objects_) {
            place_wires(each);
        }
        schema_.name_all();
    }

    /// A wire is listed with the newer of its ends. So a branch that adds an object and wires it to
    /// old ones changes none of their lines. An order is given only where the text's is wrong.
    void place_wires(const named_object& sender) {
        std::size_t order = 0;
        std::pair<std::uint64_t, std::uint32_t> last{};
        for (kept_wire& wire : kept_of(*sender.source)->wires) {
            const any_object* const target = wire.target.get()->target();
            if (wire.target.get()->expired() || !values_.ids.contains(target)) {
                continue;
            }
            const lasting_id& other = *find_id(*target, sender.id->space.get());
            const bool is_away = generation_of(other.text) > generation_of(sender.id->text);
            const auto place = is_away ? std::pair{std::uint64_t{other.rank} + 1, other.addition}
                                       : decltype(last){};
            order += place < std::exchange(last, place) ? 1U : 0U;
            wires_[is_away ? target : sender.source].push_back({sender.source, &wire, order});
            for (std::optional<kept_value>& constant : wire.constants) {
                if (constant) {
                    schema_.use(constant->type);
                    values_.count_arrays({&constant->type, &constant->value});
                }
            }
        }
    }

    void print_ports(json_layout::group& file, const std::vector<std::string>& ports) {
        if (!ports.empty()) {
            file.key("ports");
            json_layout::group all{out_, '[', false};
            for (const std::string& each : ports) {
                all.item();
                out_.name(each);
            }
            all.close();
        }
    }

    void print_objects() {
        json_layout::group all{out_, '[', false};
        std::size_t quiet_until = 0;
        for (std::size_t place = 0; place < objects_.size() && !values_.failure; ++place) {
            all.item();
            print_object(objects_[place]);
            if (out_.text.size() >= quiet_until) {
                quiet_until = out_.text.size() + progress_listener::interval;
                if (!listener_.tell({progress::stage::encoding, out_.text.size(), 0})) {
                    values_.failure = cancellation();
                }
            }
        }
        all.close();
    }

    void print_object(const named_object& object) {
        json_layout::group fields{out_, '{', false};
        fields.key("$id");
        out_.name(object.id->text);
        fields.key("$class");
        out_.name(schema_.name_of(class_of(*object.source)));
        for (std::size_t index = 0; index < kept_of(*object.source)->values.size(); ++index) {
            values_.print_field(fields, field_at(*object.source, index));
        }
        if (const auto found = wires_.find(object.source); found != wires_.end()) {
            fields.key("$wires");
            json_layout::group wires{out_, '[', false};
            for (const listed_wire& each : found->second) {
                wires.item();
                print_wire(each, object.source);
            }
            wires.close();
        }
        fields.close();
    }

    void print_wire(const listed_wire& listed, const any_object* home) {
        kept_wire& wire = *listed.wire;
        json_layout::group parts{out_, '{', true};
        if (listed.sender != home) {
            parts.key("from");
            values_.print_handle(listed.sender);
        }
        parts.key("signal");
        out_.name(wire.signal_name);
        if (listed.sender == home) {
            parts.key("to");
            values_.print_handle(wire.target.get()->target());
        }
        parts.key("slot");
        out_.name(wire.slot_name);
        if (!wire.constants.empty()) {
            parts.key("with");
            print_constants(wire);
        }
        for (const auto& [flag, name] :
             {std::pair{wire_is_blocked, "blocked"}, std::pair{wire_is_once, "once"}}) {
            if ((wire.flags & flag) != 0) {
                parts.key(name);
                out_.text += "true";
            }
        }
        if (listed.order != 0) {
            parts.key("order");
            append(out_.text, listed.order);
        }
        parts.close();
    }

    void print_constants(kept_wire& wire) {
        json_layout::group constants{out_, '[', true};
        for (std::optional<kept_value>& each : wire.constants) {
            constants.item();
            if (!each) {
                out_.text += "null";
                continue;
            }
            json_layout::group typed{out_, '{', true};
            typed.key("$type");
            schema_.print_type(out_, each->type);
            typed.key("$value");
            values_.print({&each->type, &each->value});
            typed.close();
        }
        constants.close();
    }

    std::span<const named_object> objects_;
    std::uint64_t size_limit_;
    progress_listener listener_;
    json_layout out_;
    schema_printer schema_;
    value_printer values_;
    /// By the object that lists them.
    std::unordered_map<const any_object*, std::vector<listed_wire>> wires_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text.hpp

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

// In each of these, `path` is the file that the text is for or from. It is empty if there is none.

KEEL_NOINLINE inline result<std::string> print_text(const catalog& types, const root_source& root,
                                                    const save_options& options,
                                                    const std::filesystem::path& path) {
    const save_options naming{.ids = ids::all, .limits = options.limits};
    const load_options opening{
        .limits = {options.limits.nesting, options.limits.size, ~std::uint64_t{0}}};
    counted_ptr<id_space> space;
    std::set<const kept_class*> layouts;
    const result<document> whole = [&] {
        saver out{types, naming};
        return out.save(root).and_then([&](const byte_buffer& bytes) {
            space = out.named().empty() ? space : out.named()[0].id->space;
            for (const id_saver::named_object& each : out.named()) {
                if (const kept_data* const kept = kept_of(*each.source);
                    kept != nullptr && kept->layout.get() != nullptr) {
                    layouts.insert(kept->layout.get());
                }
            }
            return document::from_bytes(bytes, opening);
        });
    }();
    if (!whole) {
        return whole.error();
    }
    wide_string_marker::mark(types, keel_root(*whole), *root.type);
    mark_kept_wide_strings(*keel_root(*whole).source.get(), layouts);
    const text_origin none;
    comment_keeper old{types, root.type, space.get() != nullptr ? space.get()->origin : none, path};
    return text_printer::print(*whole, options, &old);
}

template <class T>
result<std::string> text_of(const catalog& types, const T& value, const save_options& options,
                            const std::filesystem::path& path) {
    if constexpr (std::is_same_v<T, document>) {
        comment_keeper old{types, nullptr, keel_origin(value), path};
        return text_printer::print(value, options, &old);
    } else {
        return detail::print_text(types, root_source::of(value), options, path);
    }
}

/// Leaves a text's comments with the ids that a load has just given its objects.
inline void remember_origin(const loader& done, const json_tape& tape,
                            const std::filesystem::path& path) {
    for (const decoder::entry& each : done.objects()) {
        const lasting_id* id = each.target.get() == nullptr ? nullptr : find_id(*each.target.get());
        while (id != nullptr && next_id(*id) != nullptr) {
            id = next_id(*id);
        }
        if (id != nullptr) {
            id->space.get()->origin = origin_of(tape, path);
            return;
        }
    }
}

/// So that those which `unknown::keep` holds on to are written as strings again.
inline void remember_wide_strings(const loader& done, const draft_writer& schema) {
    for (const decoder::entry& each : done.objects()) {
        const kept_data* const kept =
            each.target.get() == nullptr ? nullptr : kept_of(*each.target.get());
        if (kept != nullptr && kept->layout.get() != nullptr) {
            schema.mark_wide_strings(*kept->layout.get()->source.get());
            return;
        }
    }
}

KEEL_NOINLINE inline result<void> load_text_of(const std::filesystem::path& path,
                                               const catalog& types, std::string_view text,
                                               const load_options& options,
                                               const root_target& root) {
    clear_report(options);
    return text_parser::parse(text, options.limits).and_then([&](const json_tape& tape) {
        return text_parser::read(types, tape, options, root.type,
                                 [&](const frame& message, const draft_writer& schema) {
                                     loader in{types, options, loader::scope::file};
                                     return in.read(message, root).transform([&] {
                                         remember_origin(in, tape, path);
                                         if (options.unknown == unknown::keep) {
                                             remember_wide_strings(in, schema);
                                         }
                                     });
                                 });
    });
}

inline result<void> load_text(const catalog& types, std::string_view text,
                              const load_options& options, const root_target& root) {
    return load_text_of({}, types, text, options, root);
}

inline result<document> open_text(const std::filesystem::path& path, const catalog& types,
                                  std::string_view text, const load_options& options) {
    return text_parser::parse(text, options.limits).and_then([&](const json_tape& tape) {
        return text_parser::open(types, tape, options).transform([&](document whole) {
            keel_origin(whole) = origin_of(tape, path);
            return whole;
        });
    });
}

inline result<byte_buffer> read_text_file(const std::filesystem::path& path,
                                          const load_options& options) {
    clear_report(options);
    return read_file(path, options.progress, [&](std::span<const std::byte>, std::uint64_t size) {
        return check_size(size, options.limits.size);
    });
}

} // namespace detail

/// Lets an `asset_cache` load text files too: `{.text = keel::json_form}`.
inline constexpr text_form json_form{&detail::load_text};

/// The text of a file that holds `value`, which is anything that `to_bytes` takes, or a `document`.
/// It gives each object that lacks one a persistent id. Objects and documents that were read from a
/// text bring its comments.
template <class T>
[[nodiscard]] result<std::string> to_json(const catalog& types, const T& value,
                                          const save_options& options = {}) {
    return detail::text_of(types, value, options, {});
}

/// The value in a text, by the same rules as `from_bytes`. T may be `document`, and the catalog is
/// then needed only for what the text's schema lacks.
template <class T>
[[nodiscard]] result<T> from_json(const catalog& types, std::string_view text,
                                  const load_options& options = {}) {
    if constexpr (std::is_same_v<T, document>) {
        return detail::open_text({}, types, text, options);
    } else {
        return detail::loaded_value<T>([&](const detail::root_target& root) {
            return detail::load_text(types, text, options, root);
        });
    }
}

/// Writes what `to_json` gives to a file, as safely as `save` does. If it replaces a text, it keeps
/// that one's comments.
template <class T>
result<void> save_json(const catalog& types, const T& value, const std::filesystem::path& path,
                       const save_options& options = {}) {
    const auto write = [&](const std::string& text) {
        return detail::write_file(path, std::as_bytes(detail::span_of(text)), options.progress);
    };
    return detail::naming_file(detail::text_of(types, value, options, path).and_then(write), path);
}

/// `from_json` on a file.
template <class T>
result<T> load_json(const catalog& types, const std::filesystem::path& path,
                    const load_options& options = {}) {
    const auto with_text = [&](auto use) {
        const auto read = [&](const byte_buffer& bytes) {
            return use(std::string_view{reinterpret_cast<const char*>(bytes.data()), bytes.size()});
        };
        return detail::naming_file(detail::read_text_file(path, options).and_then(read), path);
    };
    if constexpr (std::is_same_v<T, document>) {
        return with_text(
            [&](std::string_view text) { return detail::open_text(path, types, text, options); });
    } else {
        return detail::loaded_value<T>([&](const detail::root_target& root) {
            return with_text([&](std::string_view text) {
                return detail::load_text_of(path, types, text, options, root);
            });
        });
    }
}

} // namespace keel::inline KEEL_ABI

// ---- keel/json/flow_files.hpp

#include <cstddef>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI {
namespace detail {

/// Validates graph files, in either form, and then those of their subgraphs that did not load.
class graph_file_validator {
public:
    explicit graph_file_validator(const flow::host& services) noexcept : host_(services) {}

    std::vector<error> problems;

    void validate(const result<byte_buffer>& bytes, const std::string& name) {
        validate_file(bytes, name);
        asset_cache* const cache = host_.context().find<asset_cache>();
        std::set<std::string> met;
        // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
        for (std::size_t index = 0; cache != nullptr && index < unloaded_.size(); ++index) {
            const std::string key = unloaded_[index];
            if (met.insert(key).second) {
                if (const result<byte_buffer> inner = cache->sources().read(key)) {
                    validate_file(inner, key);
                }
            }
        }
    }

private:
    void validate_file(const result<byte_buffer>& bytes, const std::string& name) {
        std::vector<error> found;
        validate_graph(bytes, found);
        for (error& each : found) {
            each.set_file(name);
            problems.push_back(std::move(each));
        }
    }

    void validate_graph(const result<byte_buffer>& bytes, std::vector<error>& found) {
        if (!bytes) {
            found.push_back(bytes.error());
            return;
        }
        const std::optional<ref<flow::graph>> whole = load(*bytes, found);
        if (whole && !*whole && found.empty()) {
            found.emplace_back(errc::wrong_type, "the file holds no graph");
        }
        if (!whole || !*whole) {
            return;
        }
        // An object that did not load has had its error.
        for (const auto& [name, member] :
             found.empty() ? flow::graph::node_map{} : (*whole)->nodes()) {
            if (!member) {
                (*whole)->remove(name);
            }
        }
        graph_validator validator{host_};
        validator.validate_whole(**whole);
        found.insert(found.end(), validator.problems.begin(), validator.problems.end());
        unloaded_.insert(unloaded_.end(), validator.unloaded.begin(), validator.unloaded.end());
    }

    std::optional<ref<flow::graph>> load(const byte_buffer& bytes,
                                         std::vector<error>& found) const {
        const load_options options{.context = host_.context()};
        const std::string_view text{reinterpret_cast<const char*>(bytes.data()), bytes.size()};
        if (!text.starts_with(file_signature.front())) {
            return problem_finder::load<ref<flow::graph>>(host_.types(), text, options, found);
        }
        const result<std::string> printed = document::from_bytes(bytes).and_then(
            [](const document& whole) { return text_printer::print(whole, {}); });
        if (!printed) {
            found.push_back(printed.error());
            return std::nullopt;
        }
        auto loaded =
            problem_finder::load<ref<flow::graph>>(host_.types(), *printed, options, found);
        for (error& each : found) { // the lines are those of a text that nobody has seen
            error unplaced{each.code(), each.reason()};
            unplaced.set_path(each.path());
            each = std::move(unplaced);
        }
        return loaded;
    }

    const flow::host& host_;
    std::vector<std::string> unloaded_;
};

} // namespace detail

namespace flow {

/// Every problem of a graph's file, binary or text: each unknown class, field or port and each
/// mismatched type, where a load would give only the first; and then all that `validate` finds in
/// the rest. A subgraph's file that does not load is gone through in the same way.
[[nodiscard]] inline std::vector<error> validate_file(const host& services,
                                                      const std::filesystem::path& path) {
    detail::graph_file_validator validator{services};
    validator.validate(detail::read_text_file(path, {}), detail::path_text(path));
    return std::move(validator.problems);
}

} // namespace flow

} // namespace keel::inline KEEL_ABI
