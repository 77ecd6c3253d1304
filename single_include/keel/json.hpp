// keel's text form. Version 0.3.0.
// tools/single_header.cmake generates it from include/keel.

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

#include <keel/keel.hpp>

#if !defined(KEEL_JSON_SINGLE_HEADER)
#define KEEL_JSON_SINGLE_HEADER

// ---- keel/json/host_printer.hpp

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

class json_layout;

/// What an export says of a `flow::host`. See `editor_facts`.
struct host_names {
    slice<const std::string_view> scripts;
    slice<const std::string_view> own_checks;
};

/// Prints the value of the key `host` in an exported catalog.
KEEL_API void print_host(json_layout& out, const host_names& host);

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/catalog_export.hpp

#include <string>

namespace keel::inline KEEL_ABI {
namespace detail {

/// `host` may be null.
KEEL_API result<std::string> export_catalog(const catalog& types, const load_context& context,
                                            const host_names* host);

} // namespace detail

/// Describes a catalog's classes for an editor, as JSON: their fields, signals and slots, with
/// types, defaults, comments and attributes. docs/text.md lists the keys.
///
/// To learn the defaults it creates one object of each class, and passes `context` to it.
[[nodiscard]] KEEL_API result<std::string> catalog_to_json(const catalog& types,
                                                           const load_context& context = {});

/// The same for the catalog and the context of a `flow::host`. It adds what the flow editor needs
/// to check graphs for that host, such as the names of its scripts.
template <class Host>
    requires requires(const Host& host) { keel_editor_facts(host); }
[[nodiscard]] result<std::string> catalog_to_json(const Host& host) {
    const auto facts = keel_editor_facts(host);
    const detail::host_names names{{facts.scripts.data(), facts.scripts.size()},
                                   {facts.own_checks.data(), facts.own_checks.size()}};
    return detail::export_catalog(host.types(), host.context(), &names);
}

} // namespace keel::inline KEEL_ABI

// ---- keel/json/file_checker.hpp

#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Lists all the problems of a file for `flow::validate_file`. A load would stop at the first.
///
/// flow only declares this struct, and names it in a template. So a program needs the text form and
/// RapidJSON only if it makes that call.
struct file_checker {
    /// Reads a whole file, within the default limits.
    KEEL_API static result<byte_buffer> read(const file_path& path);

    /// Loads a binary or a text file, and leaves out whatever is wrong in it. It adds an error to
    /// `problems` for each such part. It gives nothing if the rest cannot be loaded either.
    template <class T>
    static std::optional<T> load(const catalog& types, std::span<const std::byte> bytes,
                                 const load_options& options, std::vector<error>& problems) {
        std::optional<T> value;
        find_problems(types, bytes, options, problems, [&](root_reader read_root) -> result<void> {
            result<T> loaded = detail::loaded_value<T>(read_root);
            if (!loaded) {
                return loaded.error();
            }
            value.emplace(std::move(*loaded));
            return {};
        });
        return value;
    }

private:
    /// Loads what is left of the file into a root value.
    using root_reader = function_ref<result<void>(const root_target& root)>;

    /// Each load needs a new root value. `with_new_root` makes one and passes it to the reader.
    KEEL_API static void find_problems(const catalog& types, std::span<const std::byte> bytes,
                                       const load_options& options, std::vector<error>& problems,
                                       function_ref<result<void>(root_reader)> with_new_root);
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/live_text.hpp

// Text for graphs that are in use: loading into one, and saving a snapshot of one.

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI {
namespace detail {

KEEL_API result<void> load_text_into(const catalog& types, const root_source& root, bool is_const,
                                     std::string_view text, const load_options& options);
KEEL_API result<void> load_text_file_into(const catalog& types, const root_source& root,
                                          bool is_const, const file_path& path,
                                          const load_options& options);

} // namespace detail

/// Brings a graph to the state of a text file, in place, as `load_into` does for a binary one. On
/// an error nothing has changed.
///
///     keel::load_json_into(types, level, "level.json").value();
template <class T>
result<void> load_json_into(const catalog& types, T& root, const file_path& path,
                            const load_options& options = {}) {
    static_assert(detail::edited_root<T>::require_changeable());
    return detail::load_text_file_into(types, detail::edited_root<T>{root}.source(),
                                       detail::edited_root<T>::is_const, path, options);
}

/// The same for a text in memory.
template <class T>
result<void> from_json_into(const catalog& types, T& root, std::string_view text,
                            const load_options& options = {}) {
    static_assert(detail::edited_root<T>::require_changeable());
    return detail::load_text_into(types, detail::edited_root<T>{root}.source(),
                                  detail::edited_root<T>::is_const, text, options);
}

/// The text that `to_json` would have given for the graph when the snapshot was taken. It uses no
/// object, so it may run on any thread.
[[nodiscard]] KEEL_API result<std::string> to_json(const catalog& types, const snapshot& state,
                                                   const save_options& options = {});

/// Writes that text to a file, as `save_json` does for a graph.
KEEL_API result<void> save_json(const catalog& types, const snapshot& state, const file_path& path,
                                const save_options& options = {});

} // namespace keel::inline KEEL_ABI

// ---- keel/json/text.hpp

// Saving and loading as text. The calls mirror `to_bytes`, `from_bytes`, `save` and `load`.

#include <string>
#include <string_view>
#include <type_traits>

namespace keel::inline KEEL_ABI {
namespace detail {

// The work of the templates below. In each pair, the second is for a document.

KEEL_API result<std::string> print_text(const catalog& types, const root_source& root,
                                        const save_options& options);
KEEL_API result<std::string> print_text(const catalog& types, const document& root,
                                        const save_options& options);

KEEL_API result<void> save_text(const catalog& types, const root_source& root,
                                const file_path& path, const save_options& options);
KEEL_API result<void> save_text(const catalog& types, const document& root, const file_path& path,
                                const save_options& options);

KEEL_API result<void> load_text(const catalog& types, std::string_view text,
                                const load_options& options, const root_target& root);
KEEL_API result<document> open_text(const catalog& types, std::string_view text,
                                    const load_options& options);

KEEL_API result<void> load_text_file(const catalog& types, const file_path& path,
                                     const load_options& options, const root_target& root);
KEEL_API result<document> open_text_file(const catalog& types, const file_path& path,
                                         const load_options& options);

/// Reads a whole file into memory, unless it is larger than the limit.
KEEL_API result<byte_buffer> read_text_file(const file_path& path, const load_options& options);

} // namespace detail

/// The text of a file that holds `value`, which is anything that `to_bytes` takes, or a `document`.
///
/// Each object that has no persistent id gets one. If the objects or the document were read from a
/// text, its comments are written again.
template <class T>
[[nodiscard]] result<std::string> to_json(const catalog& types, const T& value,
                                          const save_options& options = {}) {
    if constexpr (std::is_same_v<T, document>) {
        return detail::print_text(types, value, options);
    } else {
        return detail::print_text(types, detail::root_source::of(value), options);
    }
}

/// Reads the value in a text, by the same rules as `from_bytes`.
///
/// T may be `document`. The catalog is then needed only for types that the text's schema lacks.
template <class T>
[[nodiscard]] result<T> from_json(const catalog& types, std::string_view text,
                                  const load_options& options = {}) {
    if constexpr (std::is_same_v<T, document>) {
        return detail::open_text(types, text, options);
    } else {
        return detail::loaded_value<T>([&](const detail::root_target& root) {
            return detail::load_text(types, text, options, root);
        });
    }
}

/// Writes what `to_json` gives to a file. If it replaces a text, it keeps that text's comments. If
/// it fails, a file that was there is unchanged.
template <class T>
result<void> save_json(const catalog& types, const T& value, const file_path& path,
                       const save_options& options = {}) {
    if constexpr (std::is_same_v<T, document>) {
        return detail::save_text(types, value, path, options);
    } else {
        return detail::save_text(types, detail::root_source::of(value), path, options);
    }
}

/// Reads a file as `from_json` reads a string.
///
///     keel::result<keel::ref<Node>> level = keel::load_json<keel::ref<Node>>(types, "level.json");
template <class T>
result<T> load_json(const catalog& types, const file_path& path, const load_options& options = {}) {
    if constexpr (std::is_same_v<T, document>) {
        return detail::open_text_file(types, path, options);
    } else {
        return detail::loaded_value<T>([&](const detail::root_target& root) {
            return detail::load_text_file(types, path, options, root);
        });
    }
}

/// Lets an `asset_cache` load text files too: `{.text = keel::json_form}`.
inline constexpr text_form json_form{&detail::load_text, &detail::save_text};

} // namespace keel::inline KEEL_ABI

// ---- keel/json.hpp

// Files as text, for git and for people: see docs/text.md. keel.hpp leaves this out, because its
// bodies need RapidJSON.
//
// The other files of json/ are internal. To read them, start from these:
//
//   text_saver       From a value to its text, through `saved_message`, `text_printer` and
//                    `value_printer`.
//   text_loader      From a text to its value, through `text_parser` and `value_parser`.
//   tape             Parsed JSON.
//   draft            The types of a text that is being read.
//   instance_parser  Instances of prefabs, with `instance_printer` for the other direction.
//   comment_keeper   How comments last through a load and a save.

#endif // KEEL_JSON_SINGLE_HEADER

#if !defined(KEEL_JSON_SINGLE_HEADER_INTERNALS) && \
    (!defined(KEEL_COMPILED) || defined(KEEL_IMPLEMENTATION) || defined(KEEL_JSON_IMPLEMENTATION))
#define KEEL_JSON_SINGLE_HEADER_INTERNALS

// ---- keel/json/number_printing.hpp

// Prints numbers for the text form.

#include <cstddef>
#include <cstdint>
#include <string>

namespace keel::inline KEEL_ABI::detail {

/// The room that `write_numbers` needs for each number.
inline constexpr std::size_t number_room = 48;

/// Writes `count` numbers of one type, with a comma and a space between them, and returns the end.
/// They are given as their saved bytes, and there must be at least one.
///
/// A real number gets the fewest digits that read back the same. JSON has no numbers for infinity
/// and NaN, so those become strings.
KEEL_API char* write_numbers(char* out, type_code code, const std::byte* bytes, std::size_t count);

/// Writes one integer, and returns the end. It needs `number_room` too.
KEEL_API char* write_signed(char* out, std::int64_t number) noexcept;

/// One number, as `write_numbers` spells it.
KEEL_API std::string number_text(type_code code, const std::byte* bytes);

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_buffer.hpp

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The characters of a text that is being printed. They lie in the std::string that the user gets.
/// A printer asks for room once, and then writes through a plain pointer:
///
///     char* next = text.room(2);
///     *next++ = '[';
///     text.advance_to(next);
class text_buffer {
public:
    /// Says how many characters to reserve for the whole text, given how many it has so far.
    using size_forecast = function_ref<std::uint64_t(std::size_t size)>;

    text_buffer() = default;
    text_buffer(const text_buffer&) = delete;
    text_buffer& operator=(const text_buffer&) = delete;

    /// If this is set, a large text is usually allocated only once. Otherwise its room doubles.
    const size_forecast* forecast = nullptr;

    [[nodiscard]] std::size_t size() const noexcept {
        return static_cast<std::size_t>(next_ - begin_);
    }

    [[nodiscard]] std::string_view view() const noexcept { return {begin_, size()}; }

    /// The end of the text, where the caller may write up to `count` characters.
    [[nodiscard]] char* room(std::size_t count) {
        if (count > static_cast<std::size_t>(limit_ - next_)) [[unlikely]] {
            grow(count);
        }
        return next_;
    }

    /// Makes the text end at `end`, which is within the last `room`.
    void advance_to(char* end) noexcept { next_ = end; }

    /// Keeps the first `count` characters.
    void shorten(std::size_t count) noexcept { next_ = begin_ + count; }

    void operator+=(char letter) {
        char* const next = room(1);
        *next = letter;
        next_ = next + 1;
    }

    void operator+=(std::string_view letters) {
        if (!letters.empty()) {
            char* const next = room(letters.size());
            std::memcpy(next, letters.data(), letters.size());
            next_ = next + letters.size();
        }
    }

    /// Gives the text away, and leaves the buffer empty.
    KEEL_API std::string take();

    KEEL_API void swap(text_buffer& other) noexcept;

private:
    KEEL_NOINLINE KEEL_API void grow(std::size_t count);

    /// Moves the text to a new string, which has room for at least `needed` characters in all.
    inline void reallocate(std::size_t needed);

    /// Its size is a little ahead of the text's. Once it has any, its characters are on the heap.
    std::string storage_;
    char* begin_ = nullptr;
    char* next_ = nullptr;
    char* limit_ = nullptr;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/string_printing.hpp

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Appends `text` as a JSON string. If it is not UTF-8, this appends nothing and returns false.
KEEL_API bool append_quoted(text_buffer& out, std::string_view text);

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/layout.hpp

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

// ---- keel/json/spelling.hpp

// The rules for strings, keys and type names that printing and reading share. See docs/text.md.

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>

namespace keel::inline KEEL_ABI::detail {

/// The values of the key `"keel"`. A text has the lowest version that can hold it, so that an older
/// keel reads all that it can, and refuses the rest.
inline constexpr int first_text_version = 1;
inline constexpr int text_version_with_instances = 2;
inline constexpr int newest_text_version = text_version_with_instances;

/// How deeply arrays and objects may nest, for a `limits::nesting`. One level of that may take four
/// in JSON, and the schema needs levels of its own.
constexpr std::size_t json_depth_limit(std::size_t nesting) noexcept {
    constexpr std::size_t factor = 4;
    constexpr std::size_t most = ~std::size_t{0} / (2 * factor);
    return (factor * (nesting < most ? nesting : most)) + (2 * schema_depth_limit);
}

/// A field's key in the text. A name that begins with `$` gets a second one, so that it differs
/// from keel's own keys, such as `$id`.
KEEL_API std::string key_of_field(std::string_view name);

/// The reverse of `key_of_field`.
inline std::string_view field_of_key(std::string_view key) noexcept {
    return key.substr(key.starts_with("$$") ? 1 : 0);
}

/// Whether a key of an instance is an override. The others begin with `$`, as `$prefab` does.
inline bool is_override_name(std::string_view key) noexcept {
    return !key.starts_with('$') || key.starts_with("$unwire(") || key == "$removed" ||
           key == "$moved";
}

/// Whether an override inserts into a list, as `children[end]` does.
KEEL_API bool is_insertion(std::string_view name) noexcept;

/// The characters that begin a later step of an override's place: a field, an element or an
/// alternative.
inline constexpr std::string_view place_separators = ".[<";

/// Whether a place is `outer` or a part of it, as `position.x` is of `position`.
inline bool is_within(std::string_view place, std::string_view outer) noexcept {
    return place.starts_with(outer) &&
           (place.size() == outer.size() ||
            place_separators.find(place[outer.size()]) != std::string_view::npos);
}

/// The key that gives an override's type in short, as in `{"$weak": "gate"}`. The code is that of a
/// handle or an asset.
constexpr std::string_view short_form_key(type_code code) noexcept {
    if (code == type_code::asset) {
        return "$asset";
    }
    return code == type_code::ref ? "$ref" : "$weak";
}

/// How often each name has been used.
using name_counts = std::unordered_map<std::string, std::size_t>;

/// Makes a name unique: the first use gives `name`, the second `name#2`, and so on.
KEEL_API std::string numbered_key(std::string name, name_counts& uses);

/// The key of each of a variant's alternatives. Type is `saved_type` or `draft_type`.
template <class Type>
vector<std::string> alternative_keys(const Type& variant) {
    name_counts uses;
    vector<std::string> keys;
    keys.reserve(variant.parts.size());
    for (const auto& part : variant.parts) {
        keys.push_back(numbered_key(part.name, uses));
    }
    return keys;
}

/// Joins the first `most` of `count` names, as in `x, y, z, ...`.
KEEL_API std::string join_first_names(std::size_t count, std::size_t most,
                                      function_ref<std::string_view(std::size_t index)> name_at);

/// The type code from `first` to `last` that has this name, or else `type_code{}`.
KEEL_API type_code code_named(std::string_view name, type_code first, type_code last) noexcept;

/// Whether a schema gives the parts of such a type as an array, as in `{"map": [key, value]}`.
constexpr bool has_listed_parts(type_code code) noexcept {
    return code == type_code::map || code == type_code::tuple || code == type_code::variant;
}

/// Whether a value of such a type may be written as `null`.
constexpr bool may_be_null(type_code code) noexcept {
    return is_handle(code) || code == type_code::optional;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/depth_guard.hpp

#include <cstddef>
#include <optional>

namespace keel::inline KEEL_ABI::detail {

/// Stops a recursion over the values of a text that is being printed, before it fills the stack or
/// goes deeper than a load accepts.
class depth_guard {
public:
    /// `nesting` is that of the `limits`.
    explicit depth_guard(std::size_t nesting) noexcept
        : limit_(json_depth_limit(nesting) - spare_levels),
          stack_(nesting <= default_nesting_limit) {}

    /// Whether a value may lie inside so many others. If not, it sets `failure`.
    [[nodiscard]] bool allows(std::size_t depth, std::optional<error>& failure) {
        return depth <= shallow || allows_deep(depth, failure);
    }

private:
    /// Most values are no deeper than this, so the stack is not measured for them.
    static constexpr std::size_t shallow = 8;

    /// The file, its objects and their wires add a few levels of JSON around a value, and one value
    /// may take two.
    static constexpr std::size_t spare_levels = 32;

    KEEL_NOINLINE bool allows_deep(std::size_t depth, std::optional<error>& failure) {
        if (!stack_.has_room()) {
            failure = make_error(errc::limit_exceeded, {stack_is_full});
        } else if (depth >= limit_) {
            failure = make_error(errc::limit_exceeded,
                                 {"the text would be nested too deeply; raise limits.nesting"});
        }
        return !failure;
    }

    std::size_t limit_;
    stack_gauge stack_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/saved_message.hpp

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The tables of a file that the saver has just made, which say how to print its body. It points
/// into the file's bytes. An object is known by its number in the file, from 1.
class saved_message {
public:
    /// Call it once. It fails only if a load would refuse the types.
    KEEL_API result<void> open(std::span<const std::byte> file);

    schema_ptr types = make_counted<schema>();
    saved_type root_type;
    file_bytes body;
    /// The objects in the order of the text. It is empty if they were saved without ids.
    vector<object_id> order;
    vector<saved_wire> wires;
    /// Whether some object is of the class `keel.instance`.
    bool has_instances = false;

    [[nodiscard]] std::size_t object_count() const noexcept { return classes_.size(); }

    /// The object's persistent id.
    [[nodiscard]] std::string_view id_of(object_id object) const noexcept {
        return message_cursor{ids_[object - 1]}.string();
    }

    [[nodiscard]] const saved_definition& class_of(object_id object) const noexcept {
        return *types.get()->definitions[classes_[object - 1]];
    }

    /// The object's class and its bases, in the order that its record has their fields.
    [[nodiscard]] const saved_lineage& lineage_of(object_id object) const noexcept {
        return lineages_[classes_[object - 1]];
    }

private:
    inline bool read_types(binary_reader& in, const section_table& sections);
    inline bool read_objects(binary_reader& in, const section_table& sections);
    inline void read_ids(const file_bytes& listed);

    /// For each object, the index of its class's definition, and where its id is.
    vector<std::uint32_t> classes_;
    vector<const std::byte*> ids_;
    /// For each definition. It is empty unless some object has that class.
    vector<saved_lineage> lineages_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/body_index.hpp

#include <cstddef>
#include <optional>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// What a printer must know of a message's body before it starts. A text has its objects in another
/// order than the body, and it spells a shared array or a map by what comes later. One quick pass
/// over the body finds all of that.
class body_index {
public:
    /// A shared array. Its bytes begin with the count of its elements.
    struct shared_array {
        const std::byte* begin;
        const std::byte* end;
    };

    /// `nesting` is that of the `limits`.
    explicit body_index(std::size_t nesting) noexcept : depth_(nesting) {}

    /// Call it once. It fails if a value is too deep to be printed.
    KEEL_API result<void> build(const saved_message& message);

    /// Where an object's fields begin.
    [[nodiscard]] const std::byte* fields_of(object_id object) const noexcept {
        return records_[object - 1];
    }

    /// Only for an object of the class `keel.instance`: where each of its fields begins, and then
    /// where the last one ends.
    [[nodiscard]] const std::byte* const* field_bounds_of(object_id object) const noexcept {
        return &field_bounds_[first_bounds_[object - 1]];
    }

    /// Where the constants of the message's wire with this index begin.
    [[nodiscard]] const std::byte* constants_of(std::size_t wire) const noexcept {
        return constants_[wire];
    }

    /// The array that a mark names, which is not that of an empty one. The mark ends at `after`. It
    /// gives null for a new array that is never mentioned again.
    [[nodiscard]] KEEL_API const shared_array* find_array(std::size_t mark,
                                                          const std::byte* after) const noexcept;

    /// Whether the string keys of the map that begins there can be those of a JSON object: all
    /// UTF-8, and all different.
    [[nodiscard]] bool has_plain_keys(const std::byte* map) const noexcept {
        return maps_as_pairs_.empty() || maps_as_pairs_.find(map) == 0;
    }

private:
    /// Whether the type has a shared array or a map with string keys, outside any definition.
    inline static bool needs_index(const saved_type& type) noexcept;
    inline static bool needs_index(const saved_message& message) noexcept;

    inline bool pass_records(const saved_message& message);
    KEEL_NOINLINE inline bool pass_instance(const saved_message& message, object_id object);
    inline bool pass_constants(const saved_message& message);

    // Each of these passes over one value, and returns false after a failure.

    inline bool pass(const saved_type& type, std::size_t depth);
    KEEL_NOINLINE inline bool pass_container(const saved_type& type, std::size_t depth);
    inline bool pass_elements(const saved_type& element, std::size_t count, std::size_t depth);
    KEEL_NOINLINE inline bool pass_shared(const saved_type& type, std::size_t depth);
    KEEL_NOINLINE inline bool pass_map(const saved_type& type, std::size_t depth);

    /// Whether `keys_` are plain, from that index on.
    [[nodiscard]] KEEL_NOINLINE inline bool are_keys_plain(std::size_t first) const;

    message_cursor in_;
    depth_guard depth_;
    std::optional<error> failure_;
    vector<const std::byte*> records_;
    vector<const std::byte*> constants_;
    vector<const std::byte*> field_bounds_;
    /// For each object, an index into `field_bounds_`. Empty if the message has no instance.
    vector<std::size_t> first_bounds_;
    /// By their numbers in the message.
    vector<shared_array> arrays_;
    /// For the `begin` of each array with several mentions, its number plus one.
    address_map array_numbers_;
    /// The maps whose keys are strings that are not plain.
    address_map maps_as_pairs_;
    /// The string keys of the maps that are being passed.
    vector<std::string_view> keys_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/characters.hpp

// Unicode, and the types that hold characters. The binary form stores a character as a number, and
// a wide string such as std::u16string as a list of numbers. In a text, both may be JSON strings.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The bytes of a file as text, without a copy.
inline std::string_view as_text(std::span<const std::byte> bytes) noexcept {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

KEEL_API bool is_utf8(std::string_view text) noexcept;

/// The number of characters in UTF-8 text.
KEEL_API std::size_t count_characters(std::string_view text) noexcept;

/// The size of `char`, `char16_t` or another character type. It is zero for any other type.
KEEL_API std::size_t character_size(const shape& type) noexcept;

/// Whether the type is a list of characters that have more than one byte each.
inline bool is_wide_string(const shape& type) noexcept {
    return type.code == type_code::list && character_size(type.parts[0]()) > 1;
}

/// What a schema calls a wide string with these elements.
constexpr std::string_view wide_string_name(type_code element) noexcept {
    return element == type_code::u16 ? "u16string" : "u32string";
}

/// Encodes valid UTF-8 as UTF-8, UTF-16 or UTF-32, for a `unit_size` of 1, 2 or 4.
KEEL_API vector<std::uint32_t> to_code_units(std::string_view text, std::size_t unit_size);

/// A wide string as UTF-8, given the saved bytes of its `count` code units. Gives nothing if those
/// are not valid Unicode.
KEEL_API std::optional<std::string> from_code_units(const std::byte* units, std::size_t count,
                                                    std::size_t unit_size);

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/shape_printer.hpp

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Prints the program's types for `catalog_to_json`, and gives each struct and enum a unique name.
class shape_printer {
public:
    /// A struct or an enum, with its key in the export's `"types"`.
    struct named_type {
        const shape* type;
        std::string name;
    };

    shape_printer(json_layout& out, const catalog& types) noexcept : out_(out), types_(types) {}

    /// The structs and enums that `print` has mentioned so far. The caller prints their members.
    vector<named_type> named;

    KEEL_API void print(const shape& type, std::size_t depth = 0);

    /// The class's name in the catalog, or its C++ name if the catalog lacks it.
    [[nodiscard]] KEEL_API std::string_view class_name(const type_info& type) const noexcept;

private:
    inline void print_parts(const shape& type, std::size_t depth);

    /// The type's C++ name. It ends in `#2` and so on if another type or keel itself has that name.
    inline std::string name_for(const shape& type);

    json_layout& out_;
    const catalog& types_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/old_names_printer.hpp

namespace keel::inline KEEL_ABI::detail {

/// Prints two keys of a type in an exported catalog, where they apply. `formerly` has the old names
/// of the last of `owners`. `changes` has the `renamed`, `retired` and `converted` entries of all.
KEEL_API void print_old_names(json_layout& out, shape_printer& shapes, json_layout::group& owner,
                              slice<const shape* const> owners);

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/array_section.hpp

#include <cstddef>
#include <string>

namespace keel::inline KEEL_ABI::detail {

/// Collects the `"arrays"` of a text that is being printed: the shared arrays that several fields
/// mention. Those fields hold an id. An array with only one mention is printed in its field.
class array_section {
public:
    /// Prints the id of the array that `key` stands for. The first call for an array keeps what
    /// `print` prints. The id is a hash of that text, so two branches that share the same array
    /// give it the same id.
    KEEL_API void print_id(json_layout& out, const void* key, function_ref<void()> print);

    /// How many characters the arrays have so far.
    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    /// Prints the section as a key of the `file`, unless it is empty. Call it once.
    KEEL_API void print_section(json_layout& out, json_layout::group& file);

private:
    /// One shared array.
    struct entry {
        std::string id;
        std::string text;
    };

    vector<entry> entries_;
    /// For each key, the index of its entry plus one.
    address_map numbers_;
    /// Two arrays may have equal elements. The second one's id then ends in `-2`.
    name_counts id_uses_;
    std::size_t size_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/scalar_printer.hpp

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>

namespace keel::inline KEEL_ABI::detail {

/// Prints strings and enums. Numbers are in number_printing.hpp.
class scalar_printer {
public:
    explicit scalar_printer(json_layout& out) noexcept : out_(out) {}

    /// Prints a JSON string, or `{"$bytes": "61FF"}` if the text is not UTF-8.
    void print_string(std::string_view text) {
        if (!append_quoted(out_.text, text)) {
            print_bytes(text);
        }
    }

    /// Prints a list of code units as a JSON string. If they are not valid Unicode, this prints
    /// nothing and returns false.
    KEEL_NOINLINE KEEL_API bool print_wide_string(const std::byte* units, std::size_t count,
                                                  std::size_t unit_size);

    /// Prints the number's name, or the names of its flags, or else the number.
    KEEL_NOINLINE KEEL_API void print_enum(const saved_type& type, std::int64_t number);

private:
    KEEL_API void print_bytes(std::string_view bytes);

    /// Whether the enum's names can be joined by bars and split again. They cannot if one is empty,
    /// or has a bar or a space in it.
    inline bool can_join_names(const saved_definition& type);

    json_layout& out_;
    /// The answers of `can_join_names`.
    std::unordered_map<const saved_definition*, bool> joinable_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/type_keys.hpp

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Whether a struct or a tuple with these parts goes on one line, as a position or a colour does.
KEEL_API bool fits_one_line(type_code code, const vector<saved_type>& parts) noexcept;

/// The keys of the fields and alternatives of a message's types. Each is quoted and escaped once,
/// when its type is first printed.
class type_keys {
public:
    /// Those of a struct, a class or a facet.
    struct field_keys {
        /// One for each of its own fields.
        vector<prepared_key> keys;
        bool fits_one_line = false;
        bool is_prepared = false;
    };

    type_keys(json_layout& out, const schema& types)
        : out_(out), definitions_(types.definitions.size()) {}

    /// The result is valid as long as this object.
    const field_keys& of(const saved_definition& definition) {
        field_keys& found = definitions_[definition.index];
        if (!found.is_prepared) [[unlikely]] {
            prepare(definition, found);
        }
        return found;
    }

    /// The result is valid until the next call.
    KEEL_API const prepared_key& of_alternative(const saved_type& variant, std::size_t choice);

private:
    KEEL_NOINLINE KEEL_API void prepare(const saved_definition& definition, field_keys& made);

    json_layout& out_;
    /// By the index of the definition.
    vector<field_keys> definitions_;
    /// The keys of one variant after another.
    vector<prepared_key> alternatives_;
    /// For each variant, the index of its first key plus one.
    address_map first_alternatives_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/value_printer.hpp

#include <cstddef>
#include <cstdint>
#include <optional>

namespace keel::inline KEEL_ABI::detail {

/// Prints the values of a saved message, straight from their bytes. A value's layout depends only
/// on its type and its length, so that changing one value changes no other line of the file.
///
/// Each function that prints reads the next value, and returns false if it has set `failure`. No
/// more values may be printed then. A `depth` is the number of values around this one.
class value_printer {
public:
    /// The arguments must outlive the printer. It starts at the root value. Without `arrays`, a
    /// shared array is printed in full wherever it is mentioned.
    value_printer(json_layout& out, const saved_message& message, const body_index& index,
                  const limits& most, array_section* arrays)
        : out_(out), message_(message), index_(index), arrays_(arrays), size_limit_(most.size),
          depth_(most.nesting), scalars_(out), keys_(out, *message.types.get()),
          in_{message.body.bytes.data()}, resumed_at_(in_.next) {}

    std::optional<error> failure;

    /// Goes on with the value that begins there.
    void move_to(const std::byte* value) noexcept {
        read_before_ = bytes_read();
        resumed_at_ = in_.next = value;
    }

    /// How many bytes of the body have been printed.
    [[nodiscard]] std::size_t bytes_read() const noexcept {
        return read_before_ + static_cast<std::size_t>(in_.next - resumed_at_);
    }

    KEEL_API bool print(const saved_type& type, std::size_t depth = 0);

    /// Prints the file's root value. Even a small struct gets a line for each field there.
    KEEL_API bool print_root();

    /// Prints the keys and values of a struct's fields, or of a class's own. It prints nothing for
    /// a field that a text left out.
    KEEL_API bool print_fields(json_layout::group& fields, const saved_definition& owner,
                               std::size_t depth = 0);

    /// Prints an object's id, or `null` for zero.
    KEEL_API void print_handle(object_id target);

private:
    /// This many integers share a line, and half as many real numbers. A longer list of structs
    /// that hold only numbers becomes a table.
    static constexpr std::size_t row_length = 16;

    /// Checks the limits before a value.
    inline bool may_print(std::size_t depth);
    KEEL_COLD inline bool fail_size();

    // The NOINLINE functions keep their locals out of the frame of `print`, which is on the stack
    // once for each level of nesting.

    KEEL_NOINLINE inline bool print_shared(const saved_type& type, std::size_t depth);

    /// Prints the `count` elements of a list, an array or a shared array.
    KEEL_NOINLINE inline bool print_elements(const saved_type& type, std::size_t count,
                                             std::size_t depth);
    inline bool print_numbers(const saved_type& element, std::size_t count, std::size_t depth);
    KEEL_NOINLINE inline bool print_table(const saved_type& element, std::size_t count,
                                          std::size_t depth);

    KEEL_NOINLINE inline bool print_tuple(const saved_type& type, std::size_t depth);
    KEEL_NOINLINE inline bool print_map(const saved_type& type, std::size_t depth);

    /// A value that could itself be `null` is put in brackets, so `[null]` differs from `null`.
    KEEL_NOINLINE inline bool print_optional(const saved_type& type, std::size_t depth);

    KEEL_NOINLINE inline bool print_variant(const saved_type& type, std::size_t depth);
    KEEL_NOINLINE inline bool print_struct(const saved_definition& type, bool is_one_line,
                                           std::size_t depth);

    /// Passes over the zero byte that stands for a struct, a tuple or an array without parts.
    void pass_filler(std::size_t part_count) noexcept { in_.take(part_count == 0 ? 1 : 0); }

    json_layout& out_;
    const saved_message& message_;
    const body_index& index_;
    array_section* arrays_;
    std::uint64_t size_limit_;
    depth_guard depth_;
    scalar_printer scalars_;
    type_keys keys_;
    message_cursor in_;
    /// Where the last `move_to` went, and how many bytes had been read by then.
    const std::byte* resumed_at_;
    std::size_t read_before_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/wide_string_marker.hpp

// The binary form stores a std::u16string as a list of numbers, so a message does not say that it
// is a string. These set `saved_type::is_wide_string`, so that the text form prints it as one.

#include <span>

namespace keel::inline KEEL_ABI::detail {

/// The objects that a message was just saved from, in the order of their numbers.
using objects_by_number = slice<const any_object* const>;

/// Marks each list that the program has as a wide string. The root value has the type `root_type`,
/// which is null if its plugin has been unloaded.
KEEL_API void mark_wide_strings(const catalog& types, saved_message& message,
                                const shape* root_type);

/// Marks the fields that `unknown::keep` has kept from a text, as that text had them.
KEEL_API void mark_kept_wide_strings(saved_message& message, objects_by_number objects);

/// The same, from the layouts of those fields. They are by the index of their class.
KEEL_API void mark_kept_wide_strings(saved_message& message,
                                     std::span<const counted_ptr<kept_class>> layouts);

/// Marks a message as the document that it was saved from is marked.
KEEL_API void copy_wide_strings(saved_message& message, const kept_value& root,
                                objects_by_number objects);

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/tape.hpp

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Parsed JSON. It is a "tape", as in simdjson: not a tree, but one flat list with a cell of eight
/// bytes for each key and value, in the order of the text. `{"a": [1, 2]}` has five cells: the
/// object, "a", the array, 1 and 2.
///
/// Strings and numbers are not copied, so the text must outlive the tape. `parse_json` makes one.
class json_tape {
public:
    /// The types of JSON value. An object's key is a `string`.
    enum class kind : std::uint8_t { null, boolean, number, string, array, object };

    /// The index of a cell. The file's outermost value is node 0. A key's value is at `key + 1`.
    using node = std::size_t;
    static constexpr node none = ~node{0};

    /// A cell has 40 bits for an offset.
    static constexpr std::uint64_t text_size_limit = std::uint64_t{1} << 40U;

    /// Whether the text has a comment, or a `"$schema"` that `text_parser::parse` has erased. A
    /// save writes those again.
    bool has_annotations = false;

    /// The offset at which the JSON begins, after any byte order mark.
    static constexpr std::size_t start_of(std::string_view text) noexcept {
        return text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    }

    [[nodiscard]] std::string_view text() const noexcept { return text_; }

    /// The number of nodes.
    [[nodiscard]] std::size_t size() const noexcept {
        return cells_.size() / sizeof(std::uint64_t);
    }

    [[nodiscard]] kind kind_of(node at) const noexcept {
        return static_cast<kind>(cell(at) & kind_mask);
    }

    /// False for `none`, so the result of `find` can be tested directly.
    [[nodiscard]] bool is(node at, kind wanted) const noexcept {
        return at != none && kind_of(at) == wanted;
    }

    [[nodiscard]] bool is_number(node at) const noexcept { return kind_of(at) == kind::number; }

    [[nodiscard]] bool is_true(node at) const noexcept {
        return is(at, kind::boolean) && text_[offset(at)] == 't';
    }

    /// Whether the node is an array or an object.
    [[nodiscard]] bool is_container(node at) const noexcept { return kind_of(at) >= kind::array; }

    /// Whether the node is an array of exactly two elements.
    [[nodiscard]] bool is_pair(node at) const { return is(at, kind::array) && count(at) == 2; }

    /// Where the node's first byte is in the text.
    [[nodiscard]] std::size_t offset(node at) const noexcept {
        return static_cast<std::size_t>(cell(at) >> offset_shift);
    }

    /// A scalar exactly as the text has it. For a string, that includes quotes and escapes.
    [[nodiscard]] std::string_view spelling(node at) const noexcept {
        return {text_.data() + offset(at), extent(at)};
    }

    /// The contents of a string or a key, with its escapes resolved.
    [[nodiscard]] std::string_view string(node at) const noexcept {
        if ((cell(at) & escape_flag) != 0) [[unlikely]] {
            return unescaped(offset(at));
        }
        return {text_.data() + offset(at) + 1, extent(at) - 2};
    }

    /// The first node after this one and everything inside it.
    [[nodiscard]] node end_of(node at) const noexcept {
        return at + 1 + (is_container(at) ? extent(at) : 0);
    }

    /// Calls `visit` with each element of an array, or each key of an object. It stops and returns
    /// false as soon as `visit` returns false.
    template <class Visit>
    bool for_each_item(node container, Visit visit) const {
        const std::size_t key_size = kind_of(container) == kind::object ? 1 : 0;
        const node end = end_of(container);
        for (node each = container + 1; each != end; each = end_of(each + key_size)) {
            if (!visit(each)) {
                return false;
            }
        }
        return true;
    }

    /// The number of an array's elements, or of an object's keys. It may walk over them.
    [[nodiscard]] std::size_t count(node container) const {
        return is_flat(container) ? extent(container) : count_by_walking(container);
    }

    /// Whether each element of an array is one node, so that element `n` is node `array + 1 + n`.
    [[nodiscard]] bool is_flat(node array) const noexcept { return (cell(array) & flat_flag) != 0; }

    /// The value of a key. It is `none` if `object` is not an object or lacks the key.
    [[nodiscard]] node find(node object, std::string_view key) const {
        node found = none;
        if (is(object, kind::object)) {
            for_each_item(object, [&](node each) {
                if (!is_same_text(string(each), key)) {
                    return true;
                }
                found = each + 1;
                return false;
            });
        }
        return found;
    }

    /// The value of a key if that is a string, or else `otherwise`.
    [[nodiscard]] KEEL_API std::string_view find_string(node object, std::string_view key,
                                                        std::string_view otherwise = {}) const;

    /// An array's elements, or an object's values. It is empty for any other node, and for `none`.
    [[nodiscard]] KEEL_API vector<node> values_in(node container) const;

    /// A few words about the node for an error message, such as `an array of 3`.
    [[nodiscard]] KEEL_COLD KEEL_API std::string describe(node at) const;

    /// Starts to bring a node and those after it into the cache.
    void prefetch_nodes(node at) const noexcept {
        prefetch(cells_.data() + (at * sizeof(std::uint64_t)));
    }

    /// The same for the first few hundred bytes of a node's text.
    void prefetch_text(node at) const noexcept {
        constexpr std::size_t step = 192; // what one `prefetch` brings
        prefetch(text_.data() + offset(at));
        prefetch(text_.data() + offset(at) + (text_.size() - offset(at) > step ? step : 0));
    }

    /// For a walk through a long array that is at this node: fetches what it will need later.
    void prefetch_beyond(node at) const noexcept {
        constexpr std::size_t distance = 128;
        if (size() - at > 3 * distance) {
            prefetch_nodes(at + (3 * distance));
            prefetch_text(at + distance);
        }
    }

    // These edit the tape, and not the text. Erasing changes the numbers of all later nodes.

    void erase_element(node element) { erase(element, end_of(element)); }
    void erase_key_and_value(node key) { erase(key, end_of(key + 1)); }
    void replace_string_with_null(node at) noexcept { cell(at) &= ~kind_mask; }

    /// Frees the memory of all nodes. The views that `string` has given stay valid.
    void release_nodes() noexcept { cells_ = {}; }

private:
    friend class tape_builder;

    // From its low bits up, a cell has the kind, a flag, the extent and the offset. The flag marks
    // a string with an escape, or a flat array. The extent is the length of a scalar, or the number
    // of nodes inside a container.
    static constexpr std::uint64_t kind_mask = 7;
    static constexpr std::uint64_t escape_flag = 8;
    static constexpr std::uint64_t flat_flag = 8;
    static constexpr unsigned extent_shift = 4;
    static constexpr unsigned offset_shift = 24;

    /// An extent of this or more does not fit in a cell, and is in `long_extents_`.
    static constexpr std::uint64_t long_extent = (1U << (offset_shift - extent_shift)) - 1;

    /// A string with an escape: its offset in the text, and where its contents end in `unescaped_`.
    struct escaped_string {
        std::size_t offset;
        std::size_t end;
    };

    /// A container with this many items or more has their number in `counts_`.
    static constexpr std::size_t many_items = 256;

    KEEL_API explicit json_tape(std::string_view text);

    [[nodiscard]] std::uint64_t cell(node at) const noexcept {
        return reinterpret_cast<const std::uint64_t*>(cells_.data())[at];
    }

    [[nodiscard]] std::uint64_t& cell(node at) noexcept {
        return reinterpret_cast<std::uint64_t*>(cells_.data())[at];
    }

    void add(kind what, std::size_t start, std::size_t length) {
        const std::uint64_t stored = to_stored_extent(start, length);
        *reinterpret_cast<std::uint64_t*>(cells_.extend(sizeof(std::uint64_t))) =
            (std::uint64_t{start} << offset_shift) | stored | static_cast<std::uint8_t>(what);
    }

    /// Ends a container, after the last of its `count` items was added.
    void close(node container, std::size_t count) {
        const std::size_t inside = size() - container - 1;
        cell(container) |=
            to_stored_extent(offset(container), inside) | (count == inside ? flat_flag : 0);
        if (count >= many_items) [[unlikely]] {
            store_count(container, count);
        }
    }

    KEEL_NOINLINE KEEL_API void store_count(node container, std::size_t count);
    [[nodiscard]] KEEL_API std::size_t count_by_walking(node container) const;

    /// Stores the contents of the string that was added last, which has an escape.
    KEEL_API void set_unescaped(std::string_view contents);

    [[nodiscard]] KEEL_NOINLINE KEEL_API std::string_view
    unescaped(std::size_t start) const noexcept;

    KEEL_API void erase(node first, node end);

    [[nodiscard]] std::size_t extent(node at) const noexcept {
        const std::uint64_t stored = (cell(at) >> extent_shift) & long_extent;
        if (stored == long_extent) [[unlikely]] {
            return find_long_extent(at);
        }
        return static_cast<std::size_t>(stored);
    }

    /// The extent's bits in the cell of the node that begins at `start`.
    std::uint64_t to_stored_extent(std::size_t start, std::size_t amount) {
        if (amount >= long_extent) [[unlikely]] {
            store_long_extent(start, amount);
            return long_extent << extent_shift;
        }
        return std::uint64_t{amount} << extent_shift;
    }

    [[nodiscard]] KEEL_NOINLINE KEEL_API std::size_t find_long_extent(node at) const noexcept;
    KEEL_NOINLINE KEEL_API void store_long_extent(std::size_t start, std::size_t amount);

    std::string_view text_;
    /// Unlike a vector, a large buffer grows without a copy.
    byte_buffer cells_;
    /// These two go by the node's offset, which does not change when other nodes are erased.
    number_table long_extents_;
    number_table counts_;
    /// In the order of their offsets.
    vector<escaped_string> escaped_;
    std::string unescaped_;
};

using json_nodes = vector<json_tape::node>;

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/draft.hpp

// The types of a text that is being read.
//
// A binary file declares the type of everything in it, but a text may have half a schema or none.
// So keel builds a schema while it reads. That unfinished schema is the "draft". It starts from the
// text's own schema, takes missing types from the program, and grows when a value has a field or an
// alternative that it lacks. At the end, `draft_writer` writes it as a binary schema.
//
// A name that is a view points into the text, the tape's strings or the program's tables.

#include <cstddef>
#include <cstdint>
#include <list>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

struct draft_definition;

/// The type of a value. It is the draft's counterpart of a `saved_type`.
struct draft_type {
    type_code code{};
    /// The number of an array's elements.
    std::size_t length = 0;
    /// Null unless it is a struct or an enum.
    draft_definition* definition = nullptr;
    /// The types inside it: a list's element, a map's key and value, a variant's alternatives.
    vector<draft_type> parts = {};
    /// The label, if this is an alternative of a variant.
    std::string name = {};
    /// How the text spells the label, if this is one of a variant's `extras`.
    std::string_view key = {};
    /// Set for an alternative that neither the text nor the program knows. See `untyped_stand_in`.
    bool is_untyped = false;
    /// Set if the type came from the program, because the text's schema does not give it.
    bool is_from_program = false;
    /// Set for a list of characters that the text writes as a string.
    bool is_wide_string = false;
    /// The program's type for the same value, or null.
    const shape* program_type = nullptr;
    /// The alternatives that a variant's values use but `parts` lacks. Their indices follow those
    /// of `parts`. They must not move, because one may be added while another is being read.
    std::list<draft_type> extras = {};
    /// Which of the `alternative_finder`'s tables is this variant's, counted from 1. Zero if none
    /// is.
    std::size_t key_table = 0;
};

/// The type that is used for a value of unknown type: a list of `ref`s to the objects whose ids
/// occur in the value. The load can then drop the value together with the objects that it owns.
inline draft_type untyped_stand_in() {
    return {type_code::list, 0, nullptr, {{type_code::ref}}};
}

/// A field of a struct or a class.
struct draft_field {
    std::string_view name;
    draft_type type;
    /// The node that an error about the field points to: its first use, or else its declaration.
    json_tape::node source = 0;
    /// Set once some value has the field.
    bool is_used = false;
    /// Set once some value leaves the field out.
    bool is_omissible = false;
    /// Set if the type came from the program, because the text's schema does not give it.
    bool is_from_program = false;
    /// Set if neither the text nor the program has a type for it. See `untyped_stand_in`.
    bool is_untyped = false;
    /// The index in `all_fields` of the field whose key last followed this one's. It is only a
    /// guess.
    std::size_t next_field = 0;
};

/// A name of an enum, with its number in the binary message.
struct draft_enumerator {
    std::string_view name;
    std::int64_t value;
};

/// A struct, an enum, a class or a facet.
struct draft_definition {
    /// Its index in the `draft_definitions`.
    std::size_t number = 0;
    type_code code{};
    std::string name;
    /// The node that an error about the type points to.
    json_tape::node source = 0;
    vector<draft_definition*> bases;
    /// The declared fields, without those of the bases. None is added once a value has been read.
    vector<draft_field> fields;
    vector<draft_enumerator> enumerators;
    /// The program's type for it. For a class, the bases come first. Empty if there is none.
    vector<const shape*> program_types;
    /// The next copy of a struct, for another of the program's types. See `program_drafter::link`.
    draft_definition* next_copy = nullptr;
    /// The fields that values use but the type does not declare. Derived classes do not get them.
    std::list<draft_field> extras;
    /// Every field in the order of a binary record: inherited, declared, and then extra.
    vector<draft_field*> all_fields;
    /// For each name, its index in `all_fields` or in `enumerators`.
    name_table indices;
    /// The index in `all_fields` of the field whose key last came first. It is only a guess.
    std::size_t first_field = 0;
    /// Set once a value of it has been read.
    bool is_used = false;
    /// Set once `type_resolver::index_members` has filled `all_fields` and `indices`.
    bool is_indexed = false;
    /// Set if the type came from the program, because the text's schema does not give it.
    bool is_from_program = false;
    /// Set for a class that the program knows only from a `keel::retired`.
    bool is_retired = false;
};

/// All the definitions of one draft. The `type_resolver` owns them.
using draft_definitions = vector<box<draft_definition>>;

inline draft_definition& add_definition(draft_definitions& all) {
    draft_definition& added = *all.push_back(make_box<draft_definition>());
    added.number = all.size() - 1;
    return added;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/draft_writer.hpp

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Records that the binary bytes from `offset` on were made from the node `source`. It lets an
/// error that the loader finds in those bytes name a line of the text.
struct source_mark {
    std::size_t offset;
    json_tape::node source;
};

/// Writes a draft as the schema of a binary message. A definition gets its index when it is first
/// mentioned, so those that nothing uses are left out.
class draft_writer {
public:
    /// Gives the index of a definition. A class that has `extras` gets two: one with them for its
    /// own objects, and one without them for use as a base.
    KEEL_API std::size_t define(const draft_definition& type, bool with_extras);

    KEEL_API void write_type(binary_writer& out, const draft_type& type);

    /// Whether a class of this name has been mentioned.
    [[nodiscard]] KEEL_API bool has_class(std::string_view name) const noexcept;

    /// Writes every definition that was mentioned, and adds a mark for each, and for each field.
    KEEL_API void write_definitions(binary_writer& out, vector<source_mark>& marks);

    /// The binary schema cannot say that a list is a wide string. This sets `is_wide_string` in the
    /// definitions that the loader has read from this writer's output.
    KEEL_API void mark_wide_strings(schema& loaded) const;

    /// The same for one type, such as that of the root value.
    KEEL_API static void mark_wide_strings(saved_type& loaded, const draft_type& type);

private:
    /// One definition of the binary schema.
    struct entry {
        const draft_definition* type;
        bool with_extras;
    };

    inline static void write_enumerators(binary_writer& out, vector<draft_enumerator> all);
    inline void write_field(binary_writer& out, const draft_field& field,
                            vector<source_mark>& marks);

    vector<entry> defined_;
    /// For each definition by its `number`, its index plus one: first without extras, then with
    /// them.
    vector<std::size_t> indices_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_input.hpp

#include <cstddef>
#include <initializer_list>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The mistakes that `problem_finder` must tell from others. All have the code `errc::bad_text`.
enum class text_mistake { other, unknown_id, unowned_object };

/// A parsed text that is being read, and the first error that was found in it. All the parsers of
/// one text share one of these.
///
/// As with a `binary_reader`, a function that fails records why and returns false. Its callers add
/// their fields to the path in `errors`, and the outermost one asks for the `failure`.
class text_input {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    text_input(const json_tape& parsed, std::size_t nesting_limit) noexcept
        : tape(parsed), stack_(nesting_limit <= default_nesting_limit) {}

    const json_tape& tape;

    /// It reads no bytes. It holds the error, the error's path and the limit on effort.
    binary_reader errors;

    /// Set together with the error, if that is one of these mistakes.
    text_mistake mistake = text_mistake::other;

    /// If it is set, it receives each value that is read as an asset, perhaps more than once.
    json_nodes* assets = nullptr;

    /// Records an error at a node, and returns false.
    KEEL_COLD KEEL_API bool fail(node at, errc code, text_parts reason);

    /// Fails with "the file holds ... where it needs `wanted`".
    KEEL_COLD KEEL_API bool fail_type(node at, std::string_view wanted,
                                      errc code = errc::wrong_type);

    // These four check the layout of the file itself, and so fail with `errc::bad_text`.

    /// Fails unless the node is of that kind. `description` names the kind in the error.
    [[nodiscard]] bool expect(node at, kind wanted, std::string_view description) {
        return tape.is(at, wanted) || fail_type(at, description, errc::bad_text);
    }

    /// Fails unless the node is an object whose keys are all `known`.
    [[nodiscard]] KEEL_API bool expect_keys(node object,
                                            std::initializer_list<std::string_view> known);

    /// Finds the value of a key that the object must have.
    [[nodiscard]] KEEL_API bool require(node object, std::string_view key, node& found);

    /// The same, for a value that must be a string.
    [[nodiscard]] KEEL_API bool require_string(node object, std::string_view key, node& found);

    /// Counts `steps` of work, and fails when the limit is reached. The limit is proportional to
    /// the size of the text, so that a small file cannot take a long time.
    [[nodiscard]] bool spend_effort(node at, std::size_t steps) {
        if (errors.work(steps)) {
            return true;
        }
        error_offset_ = tape.offset(at);
        return false;
    }

    /// Counts the work of looking up a string that has been looked up before.
    [[nodiscard]] bool spend_effort_on_string(node at) {
        return spend_effort(at, tape.string(at).size() / 4);
    }

    /// Fails if the thread's stack is nearly full. Each level of a recursion calls it.
    [[nodiscard]] KEEL_NOINLINE KEEL_API bool has_stack_room(node at);

    /// The recorded error, with its line. Its path begins with `owner`, the name of a class.
    [[nodiscard]] KEEL_COLD KEEL_API error failure(std::string_view owner = {});

    /// A copy of an error, with the offset and the line of a node.
    [[nodiscard]] KEEL_COLD KEEL_API error locate(const error& cause, node at) const;

private:
    stack_gauge stack_;
    std::size_t error_offset_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/problem_finder.hpp

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Lists every error that loading a text would give, and not only the first. After each error it
/// removes the field, wire or object at fault from the tape, and loads what is left.
class problem_finder {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    /// Loads the tape once. If that fails, it also says what kind of mistake the error is about.
    using attempt = function_ref<result<void>(text_mistake& mistake)>;

    /// It edits the tape.
    explicit problem_finder(json_tape& tape) noexcept : tape_(tape) {}

    /// Calls `load` until it succeeds, until nothing more can be removed, or until a limit is
    /// reached. Gives the errors in the order of the text.
    KEEL_API std::vector<error> find_all(attempt load);

private:
    static constexpr std::size_t most_problems = 1000;

    /// Each problem costs a load, so a large file with many would take quadratic time. The loads
    /// stop after this many bytes in all, but not before `fewest_loads`.
    static constexpr std::size_t most_bytes_loaded = std::size_t{256} << 20U;
    static constexpr std::size_t fewest_loads = 16;

    /// Records an error and removes its cause. False if nothing can be removed.
    inline bool record_and_remove(const error& cause, text_mistake mistake);

    /// Removes as little as it can of the object that `path` leads into. `unknown_id` is the string
    /// that names no object, if that was the error, or else `none`.
    inline void remove_from_object(const json_nodes& path, node unknown_id);

    /// The keys and elements that lead to an offset in the text, outermost first.
    [[nodiscard]] inline json_nodes path_to(std::size_t offset) const;

    /// Whether the first `count` steps of the path are all keys.
    [[nodiscard]] inline bool starts_with_keys(const json_nodes& path, std::size_t count) const;

    /// The string value at the end of the path. It is `none` if the offset is in that value's key.
    [[nodiscard]] inline node string_at(const json_nodes& path, std::size_t offset) const;

    /// Remembers the ids that lead nowhere once this element of `"objects"` is removed.
    inline void note_removal(node object);

    /// Whether the id is that of an object that was removed, or of one inside such an instance.
    [[nodiscard]] inline bool was_removed(std::string_view id) const;

    /// Whether an error with the same message has been recorded. One mistake in the schema can give
    /// the same error for several definitions, and the user should see it once.
    [[nodiscard]] inline bool is_repeated(const error& cause) const;

    json_tape& tape_;
    std::vector<error> found_;
    /// The ids of the objects that were removed.
    std::unordered_set<std::string_view> removed_ids_;
    /// The prefixes of those that were instances, unless they were empty.
    std::vector<std::string> removed_prefixes_;
    /// Set once an object or a field was removed, since that may have owned other objects.
    bool has_removed_owner_ = false;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/implied_definitions.hpp

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>

namespace keel::inline KEEL_ABI::detail {

/// The definitions that follow from a text's values, and are not in its schema: those of instances,
/// of member stubs and of bare structs. Equal ones are made only once.
class implied_definitions {
public:
    /// New definitions are added to `definitions`, which owns them.
    explicit implied_definitions(draft_definitions& definitions) noexcept
        : definitions_(definitions) {}

    /// The class with this name, base and fields. `base` may be null. If the class is new, errors
    /// about it will point to `source`.
    KEEL_API draft_definition& class_with(std::string_view name, draft_definition* base,
                                          const vector<draft_field>& fields,
                                          json_tape::node source);

    /// The same for a struct.
    draft_definition& struct_with(const vector<draft_field>& fields, json_tape::node source) {
        return find_or_add(type_code::record, {}, nullptr, fields, source);
    }

private:
    KEEL_API draft_definition& find_or_add(type_code code, std::string_view name,
                                           draft_definition* base,
                                           const vector<draft_field>& fields,
                                           json_tape::node source);

    // These append to `signature_`.
    inline void add_number(std::size_t number);
    inline void add_name(std::string_view name);
    inline void add_type(const draft_type& type);

    draft_definitions& definitions_;
    /// Bytes that are equal only for equal definitions. It is a member so that it keeps its memory.
    std::string signature_;
    std::unordered_map<std::string, draft_definition*> by_signature_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/program_drafter.hpp

// Connects a draft with the program's own types.

#include <cstddef>
#include <string_view>
#include <unordered_map>

namespace keel::inline KEEL_ABI::detail {

/// Makes drafts of the program's types, for whatever a text's schema lacks.
class program_drafter {
public:
    /// New definitions are added to `definitions`, which owns them.
    explicit program_drafter(draft_definitions& definitions) noexcept : definitions_(definitions) {}

    KEEL_API draft_type from_shape(const shape& type, std::size_t depth = 0);

    /// The one definition for a struct, an enum or a class. It declares every field, even if the
    /// text uses none. Otherwise the load would take the text for a file from an older program.
    KEEL_API draft_definition& definition_of(const shape& type);

    /// For a type that the text declares, sets `program_type` in it and in its parts. It skips any
    /// part that the load could not read as the program's.
    KEEL_API void link(draft_type& type, const shape& current, const catalog& types);

private:
    /// Structs that had the same fields share one entry of a schema. This gives the copy of such an
    /// entry for one of them, so that each can have the fields that the program has added since.
    inline draft_definition& copy_for(draft_definition& shared, const shape& current);

    draft_definitions& definitions_;
    std::unordered_map<const shape*, draft_definition*> known_;
};

/// The program's field that has this name, or had it before a `keel::renamed`. Null if none has.
KEEL_API const field_shape* find_program_field(const draft_definition& type, std::string_view name);

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/schema_parser.hpp

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace keel::inline KEEL_ABI::detail {

/// Reads a text's `"schema"` into drafts. It reads a definition only when something names it.
class schema_parser {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    /// New definitions are added to `definitions`, which owns them.
    schema_parser(text_input& in, draft_definitions& definitions) noexcept
        : in_(in), tape_(in.tape), definitions_(definitions) {}

    /// Lists the names that the schema declares. It is not called for a text without a schema.
    [[nodiscard]] KEEL_API bool open(node schema);

    /// Reads a class and all that it needs. If the schema lacks it, this succeeds with null.
    [[nodiscard]] KEEL_API bool find_class(std::string_view name, draft_definition*& found);

    /// Reads a type that is not part of a definition: that of the root, or of a wire's constant.
    [[nodiscard]] KEEL_API bool read_lone_type(node at, draft_type& type);

private:
    /// One key of `classes`, `facets`, `structs` or `enums`.
    struct declaration {
        type_code code;
        node key;
        /// Null until something names it.
        draft_definition* definition = nullptr;
        /// False while its bases are being read. Meeting it then means that it derives from itself.
        bool has_read_bases = false;
        /// The length of its longest chain of bases.
        std::size_t depth = 0;
    };

    inline bool list_declarations(node section, type_code code);

    /// Makes the definition and reads its bases. Its members are left for `read_pending_members`,
    /// so that a long chain of structs needs no recursion.
    inline bool begin_definition(declaration& entry, draft_definition*& found, std::size_t depth);

    inline bool read_base(declaration& entry, node at, std::size_t depth);
    inline bool read_pending_members();
    inline bool read_member(draft_definition& owner, node key);
    inline bool read_type(node at, draft_type& type, std::size_t depth);
    inline bool read_length(node array_type, draft_type& type);
    inline bool read_parts(node parts, draft_type& type, std::size_t depth);
    KEEL_NOINLINE inline bool check_depth(node at, std::size_t depth);
    KEEL_COLD inline bool fail_depth(node at);

    text_input& in_;
    const json_tape& tape_;
    draft_definitions& definitions_;
    std::unordered_map<std::string_view, declaration> declared_;
    /// The definitions whose members are not read yet.
    vector<draft_definition*> pending_;
    /// The numbers so far of the enum that is being read.
    std::unordered_set<std::int64_t> numbers_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/type_resolver.hpp

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_set>

namespace keel::inline KEEL_ABI::detail {

/// What to do about a type that a document needs and its text's schema lacks.
inline constexpr std::string_view missing_type_advice =
    "add it there, or load and save the file in a program that has its classes";

/// Owns the draft of a text's types, and finds the type of each class and field that the text
/// names: in the text's schema, or else in the program.
///
/// A name that neither has is still added to the draft. The loader then refuses, retires or skips
/// it by the same rules as in a binary file. Only `unknown::keep` fails here, because a value
/// without a type could not be written again.
class type_resolver {
    /// It comes first because `schema`, `program` and `implied` refer to it.
    draft_definitions definitions_;

public:
    using node = json_tape::node;

    type_resolver(text_input& in, const catalog& classes, unknown policy)
        : types(classes), schema(in, definitions_), program(definitions_), implied(definitions_),
          in_(in), policy_(policy) {}

    const catalog& types;
    schema_parser schema;
    program_drafter program;
    implied_definitions implied;

    /// Set when the draft changes so that the bytes written so far no longer fit it. The
    /// `text_parser` then starts again.
    bool has_changed = false;

    /// Set if the text is read as a `document`. Its load has no classes, and so refuses no name.
    bool is_for_document = false;

    /// Whether the text's schema is the only source of types, as for a document with no catalog.
    [[nodiscard]] bool has_only_schema() const {
        return is_for_document && types.classes().empty();
    }

    /// Reads a type that the text spells out. `current` is the program's type for it, or null.
    [[nodiscard]] KEEL_API bool read_declared(node at, draft_type& type, const shape* current);

    /// Finds the class that the string at `name` names.
    [[nodiscard]] KEEL_API bool find_class(node name, draft_definition*& found);

    /// Fills the type's `all_fields` and `indices`, unless that is done. `at` is a value of it.
    [[nodiscard]] bool index_members(draft_definition& type, node at) {
        return type.is_indexed || index_members_once(type, at);
    }

    /// Gives the index in `all_fields` for a name that a value has at `key`. If the type lacks the
    /// field, this adds it to its `extras`.
    [[nodiscard]] KEEL_API bool find_field(draft_definition& type, std::string_view name, node key,
                                           std::size_t& index);

    /// For a field whose type came from the program. If its first value cannot be of that type,
    /// this switches to the first of the field's former types that the value can be.
    KEEL_API void choose_type(const draft_definition& type, draft_field& field, node value);

    /// The nearest name, for the loader's error about the field or the class that is named there.
    [[nodiscard]] KEEL_COLD KEEL_API std::string suggest_name(node at, errc code) const;

private:
    using definition_set = std::unordered_set<const draft_definition*>;

    KEEL_API bool index_members_once(draft_definition& type, node at);

    /// Adds the members of `level` and of its bases to the index of `type`.
    inline bool add_members(draft_definition& type, draft_definition& level, definition_set& seen,
                            node at);

    /// Links a class with the program's. If the schema lacks it, `type` is null, and this makes it.
    inline bool complete_class(node at, draft_definition*& type);

    /// Whether a JSON value of this kind can stand for a type with this code.
    [[nodiscard]] inline bool could_be(node value, type_code code) const noexcept;

    KEEL_COLD inline bool fail_untyped(node at, std::string_view what, std::string_view name,
                                       errc code, std::string_view suggestion);

    text_input& in_;
    unknown policy_;
    /// For each value of `"$class"`, the index in `classes_`.
    name_table class_indices_;
    vector<draft_definition*> classes_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/alternative_finder.hpp

// Decides which alternative of a variant a value in a text is.

#include <cstddef>
#include <string>

namespace keel::inline KEEL_ABI::detail {

/// A bare bool, number or string stands for the variant's first alternative of that kind. Gives its
/// index, or `type.parts.size()` if there is none.
KEEL_API std::size_t bare_alternative(const json_tape& tape, json_tape::node at,
                                      const draft_type& type);

/// Finds the alternative for the label in `{"label": value}`, and remembers each answer.
class alternative_finder {
public:
    using node = json_tape::node;

    alternative_finder(text_input& in, type_resolver& resolver) noexcept
        : in_(in), resolver_(resolver) {}

    /// Gives the index among the variant's `parts` and then its `extras`. `at` is the whole value.
    /// If the variant lacks the label, this adds an alternative to its `extras`.
    [[nodiscard]] KEEL_API bool find(draft_type& variant, node at, std::size_t& index);

    /// The alternative that has this index. Null if the limit on effort is reached.
    [[nodiscard]] KEEL_API draft_type* type_at(draft_type& variant, std::size_t index, node at);

private:
    /// For one variant, the index of each key.
    struct key_table {
        /// The keys of the `parts`. The other names in `indices` point into the text.
        vector<std::string> keys;
        name_table indices;
    };

    /// Does the work of `find` for a label that none of the `parts` has.
    inline bool find_undeclared(draft_type& variant, node key, std::size_t& index);

    /// The index of the first alternative whose label, after any renaming, is `label`. Gives the
    /// number of all alternatives if there is none.
    [[nodiscard]] inline std::size_t index_of_label(const draft_type& variant,
                                                    const std::string& label) const;

    text_input& in_;
    type_resolver& resolver_;
    vector<key_table> tables_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_object.hpp

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// One element of the text's `"objects"`, or a member stub that an instance there lists.
struct text_object {
    enum class role : std::uint8_t { ordinary, instance, member };

    /// The JSON object. A member stub has that of its instance.
    json_tape::node source;
    /// Where its id ends in the copies that `text_ids` keeps. Not used for a member stub.
    std::size_t id_end;
    /// Until its record is read, an instance has the type of a member stub with its `"$class"`.
    draft_definition* type = nullptr;
    /// Its id in the binary message. It is zero if the object is left out, because nothing owns it.
    object_id number = 0;
    /// Set when a `ref` to it is read. It is always set for a member stub.
    bool is_owned = false;
    role what = role::ordinary;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_instances.hpp

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// An object inside an instance that the text mentions.
struct text_member {
    text_object object;
    /// The string that first gives its id.
    json_tape::node id;
};

/// An element of the text's `"objects"` that has `"$prefab"`.
struct text_instance {
    json_tape::node source;
    /// Its index in `text_ids::objects`.
    std::size_t object;
    /// What the ids of the objects inside it begin with.
    std::string prefix;
    /// Those that `"$members"` lists, and then those that were found by their ids.
    vector<text_member*> members = {};
};

/// The `"$prefix"` of the instance at that node, or else its id and a slash.
KEEL_API std::string prefix_of_instance(const json_tape& tape, json_tape::node instance);

/// The instances of a text, and their member stubs. The `instance_parser` fills it.
class text_instances {
public:
    using node = json_tape::node;

    /// In the order of the text.
    vector<text_instance> all;
    /// It may grow while values are read.
    vector<box<text_member>> members;
    /// The type of a member stub whose class is not given.
    draft_definition* type_without_class = nullptr;
    /// How many elements `"objects"` has. The stubs are numbered after those.
    std::size_t object_count = 0;

    /// The instance that the object is, or is a member stub of.
    [[nodiscard]] KEEL_API text_instance& of(const text_object& object) noexcept;

    /// Null if no stub has the id.
    [[nodiscard]] KEEL_API text_member* find_member(std::string_view id) const noexcept;

    /// Adds a stub. No object may have its id yet.
    KEEL_API text_member& add_member(const json_tape& tape, text_instance& owner, node id,
                                     draft_definition& type);

    /// Finds the stub that the string at `id` names. If there is none, but the id is that of an
    /// object inside some instance, this adds one. Otherwise it succeeds with null.
    [[nodiscard]] KEEL_API bool find_or_add_member(text_input& in, node id, text_object*& found);

private:
    /// Fills the three tables below. A text that keel wrote does not need them.
    inline void index_owners(const json_tape& tape);

    /// For each id in an instance's `"$ids"`, and for each prefix: the index in `all`.
    name_table by_inner_id_;
    name_table by_prefix_;
    /// Each length of a prefix once, the longest first.
    vector<std::size_t> prefix_lengths_;
    bool has_indexed_owners_ = false;
    /// For each stub's id, its index in `members`.
    name_table member_indices_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_ids.hpp

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>

namespace keel::inline KEEL_ABI::detail {

/// One entry of the text's `"arrays"`: a shared array that several fields mention by id.
struct text_array {
    json_tape::node key;
    /// The number by which the binary message mentions it again. Zero until it is fully written.
    std::size_t mark = 0;
    /// Its type where it was first mentioned. Null until then.
    const draft_type* type = nullptr;
    bool is_used = false;
};

/// Fails because the strings at `id` and `earlier` give one id to two objects.
KEEL_COLD KEEL_API bool fail_repeated_id(text_input& in, json_tape::node id,
                                         json_tape::node earlier);

/// Finds the objects and the shared arrays of a text by their ids. The `text_outline` fills it.
class text_ids {
public:
    using node = json_tape::node;

    /// In the order of the text.
    vector<text_object> objects;
    std::unordered_map<std::string_view, text_array> arrays;
    text_instances instances;

    /// Makes room for all the objects. Call it once, before `add`.
    KEEL_API void reserve(std::size_t count);

    /// Adds an object. It cannot be found until `make_index` is called.
    KEEL_API void add(node source, std::string_view id, draft_definition& type);

    /// Call it after the last `add`. Returns the first object whose id is that of an earlier one,
    /// or null.
    [[nodiscard]] KEEL_API const text_object* make_index() noexcept;

    /// `object` must be an element of `objects`.
    [[nodiscard]] std::string_view id_of(const text_object& object) const noexcept {
        const std::size_t start = &object == objects.data() ? 0 : (&object)[-1].id_end;
        return {reinterpret_cast<const char*>(id_bytes_.data()) + start, object.id_end - start};
    }

    /// Null if no element of `objects` has the id.
    [[nodiscard]] KEEL_API text_object* find(std::string_view id) noexcept;

    /// Says that the object after this one is likely to be looked for soon. keel lists the objects
    /// that a field owns after their owner, and in their order.
    void expect_after(const text_object& object) noexcept {
        expected_ = static_cast<std::size_t>(&object - objects.data()) + 1;
    }

    /// Finds the object that the string at `id` names. It may be a member stub, and a new one.
    [[nodiscard]] bool find_object(text_input& in, node id, text_object*& found) {
        if (!in.tape.is(id, json_tape::kind::string)) {
            return in.fail_type(id, "an object's id");
        }
        found = find(in.tape.string(id));
        return found != nullptr || find_member(in, id, found);
    }

    /// Frees the memory of the objects.
    KEEL_API void release() noexcept;

    /// Finds the array that the string at `id` names, for a field of that type, and marks it used.
    [[nodiscard]] KEEL_NOINLINE KEEL_API bool use_array(text_input& in, node id,
                                                        const draft_type& type, text_array*& found);

    /// For a value of unknown type: adds to `ids` each string in it that is an object's id. It also
    /// searches the arrays that the value names. `is_in_table` says that the value will be searched
    /// again for each row, so that its strings count as effort.
    [[nodiscard]] KEEL_API bool find_mentions(text_input& in, node value, bool is_in_table,
                                              json_nodes& ids);

private:
    [[nodiscard]] inline std::uint64_t hash_of_id(std::string_view id) const noexcept;

    /// The place that has the id, or else the free place for it.
    [[nodiscard]] inline std::uint64_t& place_of(std::string_view id, std::uint64_t hash) noexcept;

    [[nodiscard]] inline text_object& object_in(std::uint64_t place) noexcept;

    KEEL_NOINLINE KEEL_API bool find_member(text_input& in, node id, text_object*& found);
    KEEL_COLD inline bool fail_unknown_id(text_input& in, node id) const;

    /// A copy of each id. In the text they are far apart, so comparing them there would be slow.
    byte_buffer id_bytes_;
    /// The index of the object that `find` tries first.
    std::size_t expected_ = 0;
    /// A hash table with open addressing. It takes a quarter of the memory of a `name_table`, which
    /// matters for a large level. A place is zero if it is free. Otherwise its low bits are an
    /// index into `objects` plus one, and the others are from the hash of the id.
    vector<std::uint64_t> places_;
    /// The number of those low bits. The table has two to that power places.
    unsigned index_bits_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/field_finder.hpp

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Finds the value that a text gives for each field of a struct or an object. The text may have its
/// keys in any order, but a binary record has the fields in the order of its type.
class field_finder {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    field_finder(text_input& in, type_resolver& resolver) noexcept
        : in_(in), tape_(in.tape), resolver_(resolver) {}

    /// A stack. For each struct that is being read, it has the value of each field, or `none`.
    json_nodes values;

    /// Adds an entry to `values` for each of the type's `all_fields`. `at` is an object, or an
    /// array of all the fields. `is_in_table` says that it will be read again for each row, so that
    /// its keys count as effort.
    [[nodiscard]] KEEL_NOINLINE KEEL_API bool push(draft_definition& type, node at,
                                                   bool is_in_table);

private:
    // In these, the struct's entries in `values` begin at `first`.

    inline bool match_keys(draft_definition& type, node object, std::size_t first,
                           bool is_in_table);

    /// An array has the schema's fields if their number fits, and otherwise the program's.
    KEEL_NOINLINE inline bool match_positions(draft_definition& type, node array,
                                              std::size_t first);

    /// Gives the index of the field with this name. The type may gain a field for it.
    KEEL_NOINLINE inline bool look_up(draft_definition& type, std::string_view name, node at,
                                      std::size_t first, std::size_t& index);

    text_input& in_;
    const json_tape& tape_;
    type_resolver& resolver_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/number_runs.hpp

#include <cstddef>

// Converts a text's numbers to their binary form.

namespace keel::inline KEEL_ABI::detail {

/// Stores up to `count` nodes, from `first` on, as numbers of the type with this `code`, one after
/// another at `place`. It stops at a node that is not a number or does not fit in that type, and
/// returns how many it stored.
[[nodiscard]] KEEL_API std::size_t store_numbers(const json_tape& tape, json_tape::node first,
                                                 std::size_t count, type_code code,
                                                 std::byte* place);

/// Stores a number as the integer type with this `code`. False if it does not fit.
[[nodiscard]] KEEL_API bool store_integer(const any_number& number, type_code code,
                                          std::byte* place) noexcept;

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/scalar_parser.hpp

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Writes the binary form of a text's numbers, strings and enums. Each function reads the node `at`
/// and appends to `out`.
///
/// They are not inlined, so that their locals are not in the frames of the `value_parser`. Those
/// are on the stack once for each level of nesting.
class scalar_parser {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    scalar_parser(text_input& in, type_resolver& resolver, binary_writer& out) noexcept
        : in_(in), tape_(in.tape), resolver_(resolver), out_(out) {}

    KEEL_NOINLINE KEEL_API bool read_number(type_code code, node at);

    /// Reads up to `count` numbers from `first` on, and returns how many. It stops without an error
    /// at the first node that is not a number of this type.
    [[nodiscard]] std::size_t read_numbers(type_code code, node first, std::size_t count) {
        byte_buffer& bytes = out_.buffer();
        const std::size_t start = bytes.size();
        const std::size_t size = size_of_number(code);
        const std::size_t stored =
            store_numbers(tape_, first, count, code, bytes.extend(count * size));
        bytes.shorten(start + (stored * size));
        return stored;
    }

    /// Reads a key of a JSON object as a whole number, which is in quotes there. If the type or the
    /// key is anything else, this writes nothing and returns false, without an error.
    [[nodiscard]] KEEL_NOINLINE KEEL_API bool read_integer_key(type_code code, node key);

    /// Reads a JSON string, or `{"$bytes": "61FF"}` for a string that is not UTF-8.
    KEEL_NOINLINE KEEL_API bool read_string(node at);

    /// Whether the node is a string that stands for a character, or a list or an array of them.
    [[nodiscard]] bool is_characters(const draft_type& type, node at) const noexcept {
        return tape_.is(at, kind::string) && character_size_in(type) != 0;
    }

    /// Reads a node for which `is_characters` is true. The rest of an array is filled with zeros.
    KEEL_NOINLINE KEEL_API bool read_characters(const draft_type& type, node at);

    /// Reads a number, a name, or the names of flags with bars between them.
    KEEL_NOINLINE KEEL_API bool read_enum(draft_definition& type, node at);

private:
    static constexpr bool is_integer(type_code code) noexcept {
        return is_number(code) && code < type_code::f32;
    }

    /// The size of the type's characters, or zero if it does not consist of characters.
    KEEL_API static std::size_t character_size_in(const draft_type& type) noexcept;

    /// Writes nothing and returns false unless `code` is an integer type that the number fits in.
    inline bool put_integer(type_code code, const any_number& number);

    /// Reads `{"$bytes": "61FF"}`.
    KEEL_NOINLINE inline bool read_bytes(node at);

    /// Reads a node that `read_numbers` has stopped at. It may be a name, such as "NaN".
    KEEL_NOINLINE inline bool read_number_name(type_code code, node at);

    /// Reads a string such as "read | write".
    inline bool read_flags(draft_definition& type, node at, std::int64_t& number);

    /// Gives the number for a name. A name that the draft lacks is added with an unused number. The
    /// loader then finds the program's enumerator by that name, or refuses it.
    inline bool find_enumerator(draft_definition& type, std::string_view name, node at,
                                std::int64_t& number);

    KEEL_COLD inline bool fail_too_large(node at, type_code code);
    KEEL_COLD inline bool fail_enum_value(node at, const shape& type);

    text_input& in_;
    const json_tape& tape_;
    type_resolver& resolver_;
    binary_writer& out_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/row_pattern.hpp

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// The binary form of one row of a table, and the place of each column's number in it.
///
/// The rows of a table differ only in their numbers. So the `value_parser` records what it writes
/// for one row, and need not match the keys of `$columns` to fields again for the others.
class row_pattern {
public:
    using node = json_tape::node;

    /// Whether a whole row has been recorded.
    [[nodiscard]] bool is_ready() const noexcept { return state_ == state::ready; }

    /// The effort that reading the recorded row took.
    [[nodiscard]] std::uint64_t effort() const noexcept { return effort_; }

    /// Starts to record a row, whose bytes begin at the offset `start` of the output.
    KEEL_API void begin(node row, std::size_t start) noexcept;

    /// Says that the node is being written as a number, at that offset of the output.
    void note_number(node at, type_code code, std::size_t offset) {
        if (state_ == state::recording) {
            add_number(at, code, offset);
        }
    }

    /// Ends the recording. It is of use only if each of the row's values was written as a number.
    KEEL_API void end(const json_tape& tape, const byte_buffer& out, std::uint64_t effort);

    /// Drops the pattern, or the recording.
    void forget() noexcept { state_ = state::empty; }

    /// Appends another row. If that is not an array of numbers that all fit, this appends nothing
    /// and returns false.
    [[nodiscard]] KEEL_API bool write(const json_tape& tape, node row, byte_buffer& out) const;

private:
    enum class state { empty, recording, ready };

    /// Neighbouring columns of one type, whose numbers are neighbours in the output too.
    struct run {
        std::size_t first_column;
        std::size_t count;
        type_code code;
        /// From the start of the row's bytes.
        std::size_t offset;
    };

    KEEL_NOINLINE KEEL_API void add_number(node at, type_code code, std::size_t offset);

    state state_ = state::empty;
    /// The recorded row, and where its bytes begin in the output.
    node row_ = 0;
    std::size_t start_ = 0;
    /// The number of columns in `runs_`.
    std::size_t width_ = 0;
    vector<run> runs_;
    byte_buffer bytes_;
    std::uint64_t effort_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/table_columns.hpp

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Reads a table, which is the short form of a long list of vertices or the like:
///
///     {"$columns": {"x": 0, "uv": [1, 2]}, "$rows": [[0.5, 0.0, 1.0], [1.5, 1.0, 1.0]]}
///
/// The `value_parser` reads `$columns` as an ordinary element, for a row. This class
/// replaces each column number in it by that row's value.
class table_columns {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    explicit table_columns(text_input& in) noexcept : in_(in), tape_(in.tape) {}

    /// Starts a table. It fails unless the columns are numbered from 0 with no gap and no repeat,
    /// because otherwise a part of every row would be lost.
    [[nodiscard]] KEEL_API bool begin_table(node columns);

    /// Set by `read_rows`. The `value_parser` tells it of each number that it writes.
    row_pattern pattern;

    /// Appends each row to `out`, by the `pattern` where it can, or else by calling `read_row`. It
    /// always does the latter for a row that begins at or before `searched_offset`.
    [[nodiscard]] KEEL_API bool read_rows(node rows, byte_buffer& out, std::size_t searched_offset,
                                          function_ref<bool(node row)> read_row);

    /// Makes `row` the current row. It fails unless that is an array with a value for each column.
    [[nodiscard]] bool begin_row(node row) {
        if (!tape_.is(row, kind::array) || tape_.count(row) != width_) {
            return in_.fail_type(row, concatenate({"a row of ", width_}));
        }
        tape_.for_each_item(row, [this](node each) {
            row_.push_back(each);
            return true;
        });
        return width_ != 0 || in_.fail_type(columns_, "columns", errc::bad_text);
    }

    void end_row() noexcept { row_.clear(); }

    [[nodiscard]] bool is_in_row() const noexcept { return !row_.empty(); }

    /// Whether the node is `$columns` of the current table, or is inside it.
    [[nodiscard]] bool contains(node at) const noexcept {
        return at >= columns_ && at < tape_.end_of(columns_);
    }

    /// For a column's number, gives the current row's value. For any other node, gives that node.
    [[nodiscard]] node resolve(node at) const noexcept {
        return is_in_row() && contains(at) && tape_.is_number(at) ? row_[numbers_[at - columns_]]
                                                                  : at;
    }

private:
    text_input& in_;
    const json_tape& tape_;
    node columns_ = 0;
    std::size_t width_ = 0;
    /// The column's number at each node of `$columns`, by its distance from `columns_`.
    vector<std::size_t> numbers_;
    json_nodes row_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/value_parser.hpp

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Writes a text's values as the body of a binary message, each by its `draft_type`. It recurses
/// through structs and containers, but not through handles: it queues their objects in `pending`.
class value_parser {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    /// A search for the value that some byte of the body came from.
    struct value_search {
        /// The byte's offset in `out`.
        std::size_t offset = 0;
        /// The last value that began at or before the offset, and its type.
        node found = 0;
        const draft_type* type = nullptr;
    };

    value_parser(text_input& in, type_resolver& resolver, text_ids& ids,
                 alternative_finder& alternatives, std::size_t depth_limit) noexcept
        : in_(in), tape_(in.tape), resolver_(resolver), ids_(ids), alternatives_(alternatives),
          depth_limit_(depth_limit), scalars_(in, resolver, out), fields_(in, resolver),
          table_(in) {}

    binary_writer out;

    /// The objects that a `ref` owns and that are not written yet, as indices into `ids.objects`.
    vector<std::size_t> pending;

    /// Set its offset before reading. It is used to find the line of an error of the loader.
    value_search search;

    static constexpr std::uint64_t never = ~std::uint64_t{0};

    /// If the draft changes while more effort than this is left, reading stops: it sets
    /// `is_abandoned` and returns false, without an error.
    std::uint64_t restart_above = never;
    bool is_abandoned = false;

    /// Reads one value of any type.
    [[nodiscard]] KEEL_API bool read(draft_type& type, node at);

    /// Reads the fields of a struct or of an object.
    [[nodiscard]] KEEL_NOINLINE KEEL_API bool read_fields(draft_definition& type, node at);

private:
    // The NOINLINE functions keep their locals out of the frame of `read`, which is on the stack
    // once for each level of nesting.

    /// Does the work of `read`. The functions below call it, so that it can be inlined into them.
    inline bool read_value(draft_type& type, node at);
    inline bool read_by_type(draft_type& type, node at);

    /// Updates `search` at the start of a value.
    inline void note_start(const draft_type& type, node at);

    /// A key in `$columns` is read again for each row, so its length counts as effort.
    inline bool spend_on_key(node key);

    /// `value` is `none` if the text leaves the field out.
    inline bool read_field(const draft_definition& type, draft_field& field, node value,
                           bool has_keys);

    /// Writes a value of unknown type as an `untyped_stand_in`.
    KEEL_NOINLINE inline bool read_untyped(node value);

    KEEL_NOINLINE inline bool read_handle(node at, bool is_strong);

    /// Reads a list, an array or a tuple. The first two may be given as a table.
    KEEL_NOINLINE inline bool read_sequence(draft_type& type, node at);

    /// Whether `effort` steps of values may be written without `read_value`: it would neither fail
    /// for a limit, nor find what `search` is for.
    [[nodiscard]] inline bool may_skip_checks(std::uint64_t effort) noexcept;

    KEEL_NOINLINE inline bool read_row(draft_type& type, node columns, node row);

    /// Reads a shared array: its elements, or the id of an entry of `"arrays"`.
    KEEL_NOINLINE inline bool read_shared(draft_type& type, node at);
    /// Whether the value of a `std::shared_ptr` is typed without its brackets. A string is an id.
    [[nodiscard]] inline bool is_bare_shared_value(const draft_type& type, node at) const;

    KEEL_NOINLINE inline bool read_map(draft_type& type, node at);

    /// Reads a key of a JSON object as a map's key. A whole number is in quotes there.
    inline bool read_key(draft_type& type, node key);

    KEEL_NOINLINE inline bool read_optional(draft_type& inner, node at);
    KEEL_NOINLINE inline bool read_variant(draft_type& type, node at);

    text_input& in_;
    const json_tape& tape_;
    type_resolver& resolver_;
    text_ids& ids_;
    alternative_finder& alternatives_;
    std::size_t depth_limit_;
    std::size_t depth_ = 0;
    scalar_parser scalars_;
    field_finder fields_;
    table_columns table_;
    /// How many shared arrays have been written.
    std::size_t array_count_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/instance_parser.hpp

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Reads a text's instances of prefabs, and writes each as an object of the class `keel.instance`.
/// It does not look at the prefab, and so leaves the names of the overrides for the loader to
/// check.
class instance_parser {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    instance_parser(text_input& in, type_resolver& resolver, text_ids& ids) noexcept
        : in_(in), tape_(in.tape), resolver_(resolver), ids_(ids) {}

    /// Adds the JSON object to the `text_ids`. `id` is its `"$id"`.
    [[nodiscard]] KEEL_API bool list(node at, node id);

    /// Adds the stubs that the instances list. Call it once all objects can be found by their ids.
    [[nodiscard]] KEEL_API bool list_members();

    /// Writes the instance's fields, and sets its type.
    [[nodiscard]] KEEL_API bool read(text_object& object, value_parser& values);

    /// The node that an error is about, if its path is the id of an instance or of a member stub,
    /// or an instance's id, a dot and the name of an override. Otherwise it is `none`.
    [[nodiscard]] KEEL_COLD KEEL_API node find_path(std::string_view path);

private:
    /// The type of a member stub of the class that the string at `name` names. Any other node, and
    /// `none`, gives that of a stub without a class.
    inline draft_definition& member_type(node name);

    inline bool list_member(text_instance& owner, node key);

    // These append to `fields_` and `values_`.
    inline void add_own_fields(const text_instance& instance);
    inline bool add_override(node key);

    /// Whether the node is an array that has nothing but strings and nulls.
    [[nodiscard]] inline bool is_array_of_ids(node at) const;

    /// The key of the instance's longest override that is `place` or contains it, or `none`.
    [[nodiscard]] inline node find_override(node instance, std::string_view place) const;

    KEEL_COLD inline bool fail_reserved_key(node key);

    text_input& in_;
    const json_tape& tape_;
    type_resolver& resolver_;
    text_ids& ids_;
    /// The fields of the instance that is being read, and the value of each.
    vector<draft_field> fields_;
    json_nodes values_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/wire_parser.hpp

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>

namespace keel::inline KEEL_ABI::detail {

/// Reads a text's wires, and writes them in the binary form.
class wire_parser {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    wire_parser(text_input& in, type_resolver& resolver) noexcept
        : in_(in), tape_(in.tape), resolver_(resolver) {}

    /// Reads an array of wires, which may be `none`. `listed_by` is the object whose `"$wires"` it
    /// is, or null for the file's own `"wires"`. That object is the default for `from` and `to`.
    [[nodiscard]] KEEL_API bool read_list(node list, text_object* listed_by, text_ids& ids);

    /// Sorts the wires by sender, and then in the order that they run. Call it after the last list.
    KEEL_API void sort();

    /// Writes the Wires section to `out`, and the wires' constants to the body through `values`. It
    /// leaves out a wire if one of its ends is left out.
    [[nodiscard]] KEEL_API bool write(binary_writer& out, vector<source_mark>& marks,
                                      value_parser& values, draft_writer& schema);

private:
    /// One element of `"with"`. The value is `none` where the signal gives the argument.
    struct constant {
        node value = json_tape::none;
        draft_type type = {};
    };

    /// One wire of the text. `source` is its JSON object.
    struct text_wire {
        node source;
        text_object* sender;
        text_object* target;
        node signal_name = 0;
        node slot_name = 0;
        std::size_t flags = 0;
        std::int64_t order = 0;
        /// Set unless its sender, or the instance that this is inside, lists it. Of wires with one
        /// `order`, the sender's own run first.
        bool is_listed_elsewhere = false;
        vector<constant> constants = {};
    };

    inline bool read_wire(node at, text_object* listed_by, text_ids& ids);
    inline bool read_flag(text_wire& wire, std::string_view key, std::size_t flag);
    inline bool read_order(text_wire& wire);
    inline bool read_constants(text_wire& wire);
    inline bool read_constant(text_wire& wire, node at);

    /// The type of the slot's parameter that gets the wire's next constant. Null if it is unknown.
    [[nodiscard]] inline const shape* next_parameter(const text_wire& wire);

    /// The slots that the wire may lead to. That is every slot of its name, if its target is in an
    /// instance and the text does not give the class.
    [[nodiscard]] inline vector<const port*> possible_slots(const text_wire& wire);

    text_input& in_;
    const json_tape& tape_;
    type_resolver& resolver_;
    vector<text_wire> wires_;
    /// The slots of all classes, for the names that `possible_slots` has looked up.
    std::unordered_map<std::string_view, vector<const port*>> slots_by_name_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_outline.hpp

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// The string that a text gives for `"$schema"`, or `none`. It is the address of a JSON Schema for
/// text editors, and has nothing to do with keel's `"schema"`.
KEEL_API json_tape::node find_schema_address(const json_tape& tape);

/// Whether a text has keel's own keys, such as `"root"`. If not, the whole text is the root value.
KEEL_API bool has_outline(const json_tape& tape);

/// Everything in a text except its values: where the root is and what type it has, and which
/// objects, arrays, wires and ports there are. It is read once, before any value.
class text_outline {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    text_outline(text_input& in, type_resolver& resolver)
        : instances(in, resolver, ids), wires(in, resolver), in_(in), tape_(in.tape),
          resolver_(resolver) {}

    /// Fills the members below. `wanted` is the program's type for the root value, or null.
    [[nodiscard]] KEEL_API bool read(const shape* wanted);

    node root = 0;
    draft_type root_type;
    text_ids ids;
    instance_parser instances;
    wire_parser wires;
    /// The contents of the binary message's Ports section.
    binary_writer ports;

private:
    /// The `"$wires"` of the object that has this index in `ids.objects`.
    struct wire_list {
        std::size_t object;
        node wires;
    };

    // Each of these accepts `none`, for a key that the text leaves out.
    inline bool check_version(node version);
    inline bool read_root_type(node declared, const shape* wanted);
    inline bool list_arrays(node all);
    inline bool list_objects(node all);
    inline bool list_ports(node all);

    inline bool list_object(node at);
    inline bool list_wires();

    text_input& in_;
    const json_tape& tape_;
    type_resolver& resolver_;
    vector<wire_list> wire_lists_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_parser.hpp

#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Converts a text to a binary message, which the loader then reads like any other. So the two
/// forms cannot differ in how they treat a changed class.
///
/// One parser serves one load. Everything that its constructor is given must outlive it.
class text_parser {
public:
    using node = json_tape::node;

    /// Loads the message. `types` is the writer of the message's schema.
    using message_loader =
        function_ref<result<void>(const frame& message, const draft_writer& types)>;

    /// Parses the JSON within the limits, and removes any `"$schema"` from the tape.
    KEEL_API static result<json_tape> parse(std::string_view text, const limits& most);

    KEEL_API text_parser(const catalog& types, const json_tape& tape, const load_options& options);

    /// Makes the message and calls `load` with it. An error from either step has a line of the
    /// text. `root` is the program's type for the root value, or null for a document.
    KEEL_API result<void> read(const shape* root, message_loader load);

    // The steps of `read`, for a caller that frees the tape's nodes before it loads.

    /// Has `convert` add to `found` the strings that are assets' keys, for a tool that edits them.
    void list_assets(json_nodes& found) noexcept { in_.assets = &found; }

    /// Makes the `message`.
    KEEL_API result<void> convert(const shape* root);

    [[nodiscard]] KEEL_API frame message() noexcept;

    /// The writer of the message's schema.
    [[nodiscard]] const draft_writer& schema() const noexcept { return schema_; }

    /// Frees what only `locate` needs.
    void release_objects() noexcept { outline_.ids.release(); }

    /// Gives an error of the loader the line that its offset came from, and the nearest name to a
    /// misspelt one. For an offset in the body that takes another pass, so that a load which
    /// succeeds need not record where each value came from.
    KEEL_COLD KEEL_API error locate(const error& cause);

    /// After the load, adds the objects that were left out to its report.
    KEEL_API void report_unowned();

    /// The type that `read` has found for the root value.
    [[nodiscard]] const draft_type& root_type() const noexcept { return outline_.root_type; }

    /// After `read` has failed, this says more about the error than its code does.
    [[nodiscard]] text_mistake mistake() const noexcept { return in_.mistake; }

private:
    /// One pass over all values. It writes `body_`, and `tables_` too if the draft did not change.
    inline result<void> write_message();

    /// Reads the root value, and the objects that it owns.
    inline result<void> read_values(value_parser& values);

    /// Writes the record of each member stub, which has no fields.
    inline void write_members(binary_writer& out);

    /// Gives each owned object its number. One that nothing owns is an error, or is left out.
    inline bool number_owned_objects();

    /// Gives the object the next number after `count`, or none if it is left out.
    inline void number_object(text_object& object, bool is_kept, object_id& count);

    inline bool check_arrays_are_used();
    KEEL_COLD inline bool fail_unowned(node id, std::string_view what);

    /// Writes the contents of the Objects and the Ids section.
    inline void list_objects(binary_writer& objects, binary_writer& ids);

    inline void write_tables(binary_writer& wires, const vector<source_mark>& wire_marks);
    inline void add_section(section which, binary_writer& contents,
                            const vector<source_mark>& marks);

    const load_options& options_;
    const json_tape& tape_;
    text_input in_;
    type_resolver resolver_;
    text_outline outline_;
    alternative_finder alternatives_;
    /// The ids of the objects that are left out.
    vector<std::string> unowned_;
    draft_writer schema_;
    byte_buffer body_;
    binary_writer tables_;
    /// Where the parts of `tables_` came from. The offsets count from the start of the body.
    vector<source_mark> marks_;
    /// See `value_parser::restart_above`.
    std::uint64_t restart_above_ = 0;
    /// What the next pass looks for, and what the last one found.
    value_parser::value_search search_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_saver.hpp

// The steps from a value to its text. If `path` is not null, the text also replaces the file there,
// and keeps that file's comments.

#include <string>

namespace keel::inline KEEL_ABI::detail {

/// Saves the value in the binary form, and prints those bytes by their schema. So no codec needs to
/// know about text. It gives each object that lacks one a persistent id.
KEEL_API result<std::string> text_of_value(const catalog& types, const root_source& root,
                                           const save_options& options, const file_path* path);

/// The text of the graph that a whole image was taken of. It uses no object.
KEEL_API result<std::string> text_of_image(const catalog& types, const graph_image& image,
                                           const save_options& options, const file_path* path);

/// The catalog is used only to let comments follow renamed fields.
KEEL_API result<std::string> text_of_document(const catalog& types, document_graph& graph,
                                              const save_options& options, const file_path* path);

/// A document's text without its comments.
KEEL_API result<std::string> print_document(document_graph& graph, const save_options& options);

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_loader.hpp

// The steps from a text to its value: parse the JSON, convert it to a binary message, load that,
// and keep what a later save needs. In both functions, `path` is the file that the text came from.
// It is null if there is none.

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

KEEL_API result<void> value_of_text(const catalog& types, std::string_view text,
                                    const load_options& options, const root_target& root,
                                    const file_path* path);

KEEL_API result<document> document_of_text(const catalog& types, std::string_view text,
                                           const load_options& options, const file_path* path);

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/table_printer.hpp

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Prints one list as `$columns` and `$rows`. See `table_columns` for an example.
class table_printer {
public:
    /// Checks the limits before a part of `$columns`, given how deep that is in the element.
    using limit_check = function_ref<bool(std::size_t depth)>;

    table_printer(json_layout& out, type_keys& keys, limit_check may_enter) noexcept
        : out_(out), keys_(keys), may_enter_(may_enter) {}

    /// Prints the next `count` elements of `in`, whose type is plain. False if a check has failed.
    KEEL_API bool print(const saved_type& element, std::size_t count, message_cursor& in);

private:
    /// Neighbouring columns that have one type.
    struct column_run {
        type_code code;
        std::size_t count;
    };

    /// Prints a value of the type with a column's number in place of each of its own numbers, and
    /// adds those columns to `runs_`.
    inline bool print_columns(const saved_type& type, std::size_t depth);

    json_layout& out_;
    type_keys& keys_;
    limit_check may_enter_;
    vector<column_run> runs_;
    std::size_t width_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/syntax_errors.hpp

// Words the errors about a text that is not JSON. Each says what was found, where, and what to do.

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// A copy of the error with the offset and the line of a byte of the text.
KEEL_COLD KEEL_API error with_line(const error& cause, std::string_view text, std::size_t offset);

/// The error for a `mistake` at that offset, with its `fix`. If the text has a more likely cause,
/// such as a merge conflict or another encoding, the error gives that instead.
KEEL_COLD KEEL_API error not_json(std::string_view mistake, std::string_view fix,
                                  std::string_view text, std::size_t offset);

/// The error for a word or a character that does not belong at that offset.
KEEL_COLD KEEL_API error unexpected_token_error(std::string_view fix, std::string_view text,
                                                std::size_t offset);

/// The error for something that is not a value. The offset may be in the middle of the wrong word.
KEEL_COLD KEEL_API error missing_value_error(std::string_view text, std::size_t offset);

/// The error for a byte that a string may not have.
KEEL_COLD KEEL_API error string_error(std::string_view text, std::size_t offset);

/// The error for a `\u` escape that is only half of a UTF-16 surrogate pair.
KEEL_COLD KEEL_API error lone_surrogate_error(std::string_view text, std::size_t offset);

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/number_parsing.hpp

// Reads the numbers of the text form. A number stays text until its type is known, so that it is
// rounded only once.

#include <algorithm>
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

namespace keel::inline KEEL_ABI::detail {

/// The bytes that pairs of hex digits stand for. Gives nothing if there is any other character.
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

/// Parses with the C library, which gives zero or infinity for a number that is out of range. If
/// it stops at the point, the locale has another decimal separator, so this tries again with that.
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

/// Gives the bits of the Real that is nearest to a JSON number. False if the number is too large.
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
    // The sign comes from the text, because -ffast-math may drop the sign of a zero.
    using layout = real_bits<Real>;
    bits = layout::of(number) | (digits[0] == '-' ? layout::sign : 0);
    return (bits & ~layout::sign) < layout::infinity;
}

/// Gives nothing unless all of `digits` is an integer that fits in an Integer.
template <class Integer>
std::optional<any_number> parse_integer(std::string_view digits) {
    Integer number = 0;
    const char* const start = digits.data();
    const auto [stop, status] = std::from_chars(start, start + digits.size(), number);
    return stop == start + digits.size() && status == std::errc{}
               ? std::optional{any_number{number}}
               : std::nullopt;
}

/// The node as a whole number, whether it is spelt `2000`, `2000.0` or `2e3`. Gives nothing if it
/// is not a number, or if parsing may have rounded it. A fraction is refused by `convert_to`.
inline std::optional<any_number> whole_number(const json_tape& tape, json_tape::node at) {
    if (!tape.is_number(at)) {
        return std::nullopt;
    }
    std::string_view digits = tape.spelling(at);
    if (digits.ends_with('0')) { // drop a fraction that is all zeros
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

/// False if the node is not a whole number, or does not fit in an Integer.
template <class Integer>
bool get_whole_number(const json_tape& tape, json_tape::node at, Integer& number) {
    const std::optional<any_number> given = whole_number(tape, at);
    return given && given->convert_to(number);
}

/// Writes the Real that `"NaN"`, `"Infinity"`, `"-Infinity"` or `"NaN(FFC00000)"` stands for. False
/// for any other name.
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

/// Stores the Real that is nearest to a JSON number. False if the number is too large.
template <class Real>
bool store_real(std::string_view digits, std::byte* place) {
    typename real_bits<Real>::type bits = 0;
    const bool is_read = parse_real_bits<Real>(digits, bits);
    store_number(place, bits);
    return is_read;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/suggestions.hpp

// Help for a person who has typed a text wrongly, as parts of error messages.
//
// Each `suggest_` function gives "; the nearest is NAME" for a misspelt name, or else an empty
// string.

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

KEEL_COLD KEEL_API std::string suggest_class(const catalog& types, std::string_view name);
KEEL_COLD KEEL_API std::string suggest_field(const draft_definition& type, std::string_view name);
KEEL_COLD KEEL_API std::string suggest_alternative(const draft_type& type, std::string_view key);

/// For the enumerator or the alternative at a node. It is empty for a value of any other type.
KEEL_COLD KEEL_API std::string suggest_value(const json_tape& tape, json_tape::node at,
                                             const draft_type& type);

/// Adds a suggestion to an error of the loader. Every reason has the form "what was found; what to
/// do", and the suggestion goes between the two.
KEEL_COLD KEEL_API error with_suggestion(const error& cause, std::string_view suggestion);

/// How a struct is typed: `an object, such as {"x": ...}, or an array of 2: x, y`.
KEEL_COLD KEEL_API std::string struct_advice(const draft_definition& type);

/// How a list is typed, or an array or a tuple of that length.
KEEL_COLD KEEL_API std::string sequence_advice(const draft_type& type, std::size_t length);

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/rename_history.hpp

#include <string_view>
#include <unordered_map>

namespace keel::inline KEEL_ABI::detail {

/// Every `keel::renamed` and `keel::formerly` of a program, so that a comment can follow a field, a
/// signal or a slot to its new name. It does not record which class a name belongs to.
class rename_history {
public:
    /// Collects them from the catalog's classes, from `root` unless that is null, and from all the
    /// types inside those.
    KEEL_API rename_history(const catalog& types, const shape* root);

    /// The name itself, and then every name that it was renamed to, directly or in several steps.
    [[nodiscard]] KEEL_API vector<std::string_view> names_since(std::string_view name) const;

private:
    /// Records one type's renamings, and adds the types inside it to `pending`.
    inline void add(const shape& type, vector<const shape*>& pending);

    /// From an old name to a newer one.
    std::unordered_multimap<std::string_view, std::string_view> names_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/override_matcher.hpp

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// An override's name, and what it becomes if some of its words are replaced by their later names.
KEEL_API vector<std::string> override_names_since(std::string_view name,
                                                  const rename_history& renames);

/// Finds an override again when a save has given it another name, so that its comments can follow:
///
/// - `lid: hp` is now `lid: health`, because the field was renamed;
/// - `position` was typed whole and is now `position.y`, or the reverse;
/// - `children[end]` is now `children[after lamp]`, and inserts the same object.
class override_matcher {
public:
    using node = json_tape::node;

    /// `instance` is a JSON object of the new text. The arguments must outlive the matcher.
    KEEL_API override_matcher(const json_tape& new_tape, node instance,
                              const rename_history& renames);

    /// Given the value of an override in the old text, gives that in the new text, or `none`.
    [[nodiscard]] KEEL_API node find(const json_tape& old_tape, node value) const;

private:
    const rename_history& renames_;
    // Each of these gives the node of an override's value.
    name_table by_name_;
    /// For each place that has overrides inside it, the first of those.
    name_table by_outer_place_;
    name_table by_inserted_id_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/value_typer.hpp

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Finds the type of a value that no field declares: an override, or a wire's constant.
///
/// The value may give its type, as `{"$type": "f32", "$value": 1}` and `{"$weak": "gate"}` do.
/// Otherwise it is "bare", and its type follows from its JSON: `[1, 2.5]` is a list of `f64`. The
/// loader converts that to the type that the program has.
class value_typer {
public:
    using node = json_tape::node;
    using kind = json_tape::kind;

    value_typer(text_input& in, type_resolver& resolver) noexcept
        : in_(in), tape_(in.tape), resolver_(resolver) {}

    /// Whether the value gives its type.
    [[nodiscard]] KEEL_API static bool has_type(const json_tape& tape, node at);

    /// Sets `type`, and `value` to the node that is to be read as that type. `current` is the
    /// program's type for the value, or null. It has no effect on a bare value.
    [[nodiscard]] KEEL_API bool find_type(node at, const shape* current, draft_type& type,
                                          node& value);

private:
    /// Reads the type of `{"$ref": ...}`, `{"$weak": ...}` or `{"$asset": ...}`.
    inline bool read_short_form(node at, type_code code, draft_type& type, node& value);

    // Each of these finds one type for all the bare `values`.

    inline bool infer(json_nodes values, draft_type& type, std::size_t depth);
    inline bool infer_sequence(const json_nodes& arrays, draft_type& type, std::size_t depth);
    inline bool infer_struct(const json_nodes& objects, draft_type& type, std::size_t depth);
    [[nodiscard]] inline type_code infer_number(const json_nodes& numbers) const;

    /// The kind of a node, where `{"$bytes": ...}` counts as a string.
    [[nodiscard]] inline kind kind_of(node at) const;

    /// The first value that is not null and differs in kind from one before it, or `none`.
    [[nodiscard]] inline node find_odd_one(const json_nodes& values) const;

    KEEL_COLD inline bool fail_reserved_key(node key, std::size_t depth);

    text_input& in_;
    const json_tape& tape_;
    type_resolver& resolver_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/json_reader.hpp

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Parses JSON, which may have comments and trailing commas. The text must outlive the tape.
///
/// It needs little stack at any depth. `depth_limit` protects the code that walks the tape
/// afterwards.
[[nodiscard]] KEEL_API result<json_tape> parse_json(std::string_view text, std::size_t depth_limit);

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/comments.hpp

// The comments of a text. They never reach the loader or the saver. A save prints its text without
// them, and then the `comment_keeper` takes them from the old text in three steps: `find_comments`,
// `comment_mover::move` and `insert_comments`.

#include <cstddef>
#include <map>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// One comment. It is a view into the text that it came from.
struct text_comment {
    /// With its `//`, or its `/*` and `*/`.
    std::string_view text;
    /// The spaces and tabs before it.
    std::string_view padding = {};
    bool starts_line = false;
    bool follows_blank_line = false;
    bool precedes_blank_line = false;
};

using comment_list = vector<text_comment>;

/// The comments of one item: an element of an array, or a key with its value.
///
///     // before
///     "prices": [ // opening
///       3
///       // closing
///     ], // after
struct item_comments {
    comment_list before;
    comment_list after;
    comment_list opening;
    comment_list closing;
};

/// The comments of a text, by the node of each item's value. Those at the end of the file are the
/// `closing` comments of `json_tape::none`.
using comment_map = std::map<json_tape::node, item_comments>;

/// The offset of the first `//` or `/*` from `start` on, or `npos`. It may be inside a string.
KEEL_API std::size_t find_comment_mark(std::string_view text, std::size_t start) noexcept;

/// A quick test that does not parse. It is exact for valid JSON, and for a piece of that which
/// starts outside a string.
KEEL_API bool may_have_comments(std::string_view text) noexcept;

/// The comment that begins at that offset. A `/*` there must have its `*/`.
KEEL_API std::string_view comment_at(std::string_view text, std::size_t offset) noexcept;

/// The comments of a text that may not be valid JSON. The last one may lack its `*/`.
KEEL_API vector<std::string_view> scan_comments(std::string_view text);

/// How many characters come before that offset on its line.
KEEL_API std::size_t column_of(std::string_view text, std::size_t offset) noexcept;

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/comment_keeper.hpp

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// What a loaded graph keeps of its text, so that a later save can write the comments again. `path`
/// is null unless the text came from a file.
KEEL_API text_origin origin_of(const json_tape& tape, const file_path* path);

/// Collects the comments and the `"$schema"` for a text that is being saved. They have two sources:
/// the file that the save replaces, and the text that the graph was loaded from (its origin).
///
/// Comments belong to a file. So if the replaced file has comments, or is the origin, it alone
/// decides about everything that it lists. The origin then adds only the comments of other objects.
class comment_keeper {
public:
    /// Reads the file at `path`, unless that is null. `root` is the type of the root value, or null
    /// for a document. `types` and `origin` must outlive the keeper.
    KEEL_NOINLINE KEEL_API comment_keeper(const catalog& types, const shape* root,
                                          const text_origin& origin, const file_path* path);
    comment_keeper(const comment_keeper&) = delete;
    comment_keeper& operator=(const comment_keeper&) = delete;

    /// The value for `"$schema"` as it was typed, with its quotes. It is empty if there is none.
    [[nodiscard]] std::string_view schema_address() const noexcept { return schema_address_; }

    [[nodiscard]] KEEL_API bool has_comments() const noexcept;

    /// Gives the newly printed text with the comments in it. Call it only once.
    KEEL_NOINLINE KEEL_API result<std::string> add_comments(std::string_view printed,
                                                            const container_kinds& kinds);

private:
    /// The code for comments does not recurse, so it needs no limit on nesting.
    static constexpr std::size_t any_depth = ~std::size_t{0};

    /// One source of comments. All its members are empty if the text is not JSON.
    struct old_text {
        inline explicit old_text(std::string_view text = {});

        std::optional<json_tape> tape;
        comment_map comments;
        std::string_view schema_address;
    };

    /// For a replaced file that is not valid JSON, so that nothing says what its comments are
    /// about. Those that the origin lacks are kept for the end of the new text.
    inline void rescue_comments(std::string_view invalid, std::string_view origin);

    /// Reduces the origin's comments to those of the objects that the replaced file does not list.
    inline void keep_only_unlisted();

    const catalog& types_;
    const shape* root_;
    /// The bytes that `replaced_` points into.
    byte_buffer file_;
    old_text origin_;
    old_text replaced_;
    std::string_view schema_address_;
    std::string rescued_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_printer.hpp

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Prints a message that has ids as the text that docs/text.md describes, without comments.
/// `schema_address` is the value for `"$schema"` with its quotes, or is empty. If `kinds` is not
/// null, it receives the kinds of the text's containers.
KEEL_API result<std::string> print_message(const saved_message& message,
                                           const save_options& options,
                                           std::string_view schema_address, container_kinds* kinds);

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/json_stream.hpp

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

// ---- keel/json/tape_builder.hpp

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Fills a `json_tape` from the events of RapidJSON's reader. It refuses what RapidJSON does not: a
/// text that is nested too deeply, and an object that has a key twice.
class tape_builder {
public:
    /// RapidJSON's iterative reader reports a bracket before it takes it from the stream, and its
    /// recursive reader after.
    tape_builder(std::string_view text, std::size_t depth_limit, bool is_iterative)
        : tape(text), in(text, json_tape::start_of(text)), depth_limit_(depth_limit),
          bracket_length_(is_iterative ? 0 : 1) {}

    json_tape tape;
    json_stream in;
    /// Set if an event was refused.
    std::optional<error> failure;

    // The events, by RapidJSON's names. Those of a scalar come after it has been read.

    bool Null() { return add(kind::null, 4); }
    bool Bool(bool value) { return add(kind::boolean, value ? 4 : 5); }
    KEEL_ALWAYS_INLINE bool RawNumber(const char*, std::size_t size, bool) {
        return add(kind::number, size);
    }
    bool StartArray() { return start(kind::array); }
    bool StartObject() { return start(kind::object); }

    KEEL_ALWAYS_INLINE bool String(const char*, std::size_t, bool) {
        add(kind::string, in.Tell() - in.string_offset());
        return in.unescaped.empty() || store_unescaped();
    }

    KEEL_ALWAYS_INLINE bool Key(const char*, std::size_t, bool) {
        if (!String(nullptr, 0, false)) {
            return false;
        }
        key_hashes_.push_back(hash_text(tape.string(tape.size() - 1)));
        return true;
    }

    bool EndArray(std::size_t count) {
        tape.close(open_.back().container, count);
        open_.pop_back();
        return true;
    }

    bool EndObject(std::size_t count) {
        const auto [object, first_key] = open_.back();
        EndArray(count);
        const bool is_accepted = !has_equal_hashes(first_key) || refuse_repeated_keys(object);
        key_hashes_.shorten(first_key);
        return is_accepted;
    }

    // RapidJSON needs these, but gives every number to `RawNumber`.
    static bool Int(int) { return false; }
    static bool Uint(unsigned) { return false; }
    static bool Int64(std::int64_t) { return false; }
    static bool Uint64(std::uint64_t) { return false; }
    static bool Double(double) { return false; }

private:
    using node = json_tape::node;
    using kind = json_tape::kind;

    /// A container whose closing bracket has not come yet.
    struct level {
        node container;
        /// Where its keys begin in `key_hashes_`.
        std::size_t first_key;
    };

    /// Adds a node for the last `length` bytes that were read.
    KEEL_ALWAYS_INLINE bool add(kind what, std::size_t length) {
        tape.add(what, in.Tell() - length, length);
        return true;
    }

    bool start(kind what) {
        if (open_.size() == depth_limit_) [[unlikely]] {
            return fail_depth();
        }
        open_.push_back({tape.size(), key_hashes_.size()});
        tape.add(what, in.Tell() - bracket_length_, 0);
        return true;
    }

    KEEL_NOINLINE KEEL_API bool store_unescaped();

    /// Whether two of `key_hashes_`, from `first` on, are equal. If not, no key is repeated.
    KEEL_NOINLINE KEEL_API bool has_equal_hashes(std::size_t first);

    /// Compares the keys themselves.
    KEEL_NOINLINE KEEL_API bool refuse_repeated_keys(node object);

    KEEL_COLD KEEL_API bool fail_depth();
    KEEL_COLD inline bool fail(errc code, std::size_t offset, text_parts reason);

    std::size_t depth_limit_;
    std::size_t bracket_length_;
    vector<level> open_;
    /// For each key of the open objects.
    vector<std::uint64_t> key_hashes_;
    /// The table of `has_equal_hashes`. It is a member so that its memory is used again.
    vector<std::uint64_t> seen_hashes_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/comment_finder.hpp

namespace keel::inline KEEL_ABI::detail {

/// Finds the comments of a parsed text, and decides which item each one is about. The rules are in
/// docs/text.md.
KEEL_API comment_map find_comments(const json_tape& tape);

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/comment_transfer.hpp

#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Holds the comments while they move from an old text to a new one. The `comment_mover` decides
/// which items correspond. This class makes sure that a comment is lost only by a call of `drop`.
///
/// In each function, `from` is a node of the old text and `to` is a node of the new one.
class comment_transfer {
public:
    using node = json_tape::node;

    /// The comments at the end of the old file move at once.
    KEEL_API comment_transfer(const json_tape& old_tape, comment_map comments,
                              const json_tape& new_tape);

    /// The comments of the new text.
    comment_map moved;

    /// Whether an item, or anything inside it, has comments that have not been moved or dropped.
    [[nodiscard]] KEEL_API bool has_comments(node from) const;

    /// Discards the comments of an item that is gone, and of everything inside it.
    KEEL_API void drop(node from);

    /// Moves the comments before and after an item, and notes the pair for `move_leftovers`.
    KEEL_API void move_outer(node from, node to);

    /// Moves the comments after a container's opening bracket and before its closing one.
    KEEL_API void move_inner(node from, node to);

    /// Moves each remaining comment to the end of the innermost noted item around it. If that is a
    /// scalar in the new text, the comment goes before it.
    KEEL_API void move_leftovers();

private:
    inline static void take(comment_list& from, comment_list& to);

    const json_tape& old_;
    const json_tape& new_;
    comment_map remaining_;
    /// The pairs that `move_outer` has noted. An item comes before the items inside it.
    vector<std::pair<node, node>> noted_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/comment_mover.hpp

#include <array>
#include <map>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Moves the comments of an old text to the same items of a new text, which keel has just printed.
///
/// It finds an object again by its id, a wire by its ends, a field or a map's entry by its key, and
/// a list's element by its contents. The comments of an item that is gone are dropped. If an item
/// may still be there in a form that cannot be recognised, its comments go to the end of its
/// container.
class comment_mover {
public:
    /// `kinds` describes the containers of the new text.
    KEEL_API static comment_map move(const json_tape& old_tape, comment_map comments,
                                     const json_tape& new_tape, const container_kinds& kinds,
                                     const rename_history& renames);

private:
    using node = json_tape::node;
    using kind = json_tape::kind;
    static constexpr node none = json_tape::none;

    /// Which part of the file a container is. Each part has its own way to match items.
    enum class role {
        value,        ///< Any saved value. Its `container_kind` says more.
        list,         ///< A table's `"$rows"`.
        outline,      ///< The outermost object, with keel's own keys.
        instance,     ///< An instance of a prefab.
        wire,         ///< One wire.
        schema,       ///< The `"schema"`.
        definitions,  ///< The schema's `"structs"` or `"enums"`.
        arrays,       ///< The `"arrays"`.
        shared_array, ///< One of those arrays.
    };

    /// A container of the old text, and the same one in the new text.
    struct match {
        node from;
        node to;
        role what;
    };

    /// The sender, the signal, the target and the slot.
    using wire_ends = std::array<std::string_view, 4>;

    comment_mover(const json_tape& old_tape, comment_map comments, const json_tape& new_tape,
                  const container_kinds& kinds, const rename_history& renames)
        : old_(old_tape), new_(new_tape), kinds_(kinds), renames_(renames),
          transfer_(old_tape, std::move(comments), new_tape) {}

    inline void move_all();

    /// Moves the comments around an item, and queues it if there are more inside it.
    inline void follow(node from, node to, role what = role::value);

    /// Matches the items of all queued containers, and then moves the comments that are left.
    inline void finish();

    /// Chooses how to match the items of one container.
    inline void match_items(match both);

    inline void match_lists(const json_nodes& olds, const json_nodes& news,
                            bool may_be_edited = true, role what = role::value);

    /// For a fixed array, a tuple, or a struct that was typed as an array.
    inline void match_by_position(node from, node to);

    inline void match_by_key(const match& both);

    /// `olds` are the values of an instance whose keys the new text lacks.
    inline void match_overrides(const json_nodes& olds, node to);

    /// For a map. Either text may have it as an object, or as an array of `[key, value]`.
    inline void match_entries(node from, node to);

    /// `olds` are the objects of the old text that have comments.
    inline void match_objects(const json_nodes& olds);

    inline void match_wires();

    /// The role of the value of a key, in a container that has the role `outer`.
    inline static role role_of(std::string_view key, role outer) noexcept;

    /// All wires of a text. Several may have the same ends.
    inline static std::map<wire_ends, json_nodes> wires_of(const json_tape& tape);

    const json_tape& old_;
    const json_tape& new_;
    const container_kinds& kinds_;
    const rename_history& renames_;
    comment_transfer transfer_;
    vector<match> pending_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/comment_writer.hpp

#include <string>

namespace keel::inline KEEL_ABI::detail {

/// Gives a text that keel has just printed with the `comments` in it. Each is placed so that
/// `find_comments` finds it with the same item again. An array or an object on one line gets a line
/// for each item if it gets a comment.
KEEL_API std::string insert_comments(const json_tape& printed, const comment_map& comments);

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/instance_index.hpp

#include <cstddef>
#include <span>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// A field that an instance's record has: an override, or one of keel's own, such as `$prefab`.
struct instance_field {
    std::string_view name;
    const saved_type* type;
    std::span<const std::byte> bytes;
};

/// Finds a message's instances, and the member stubs that the text lists with each.
///
/// An object of the class `keel.instance` that is not laid out as docs/format.md says does not
/// count as an instance here. It is printed like any other object, so nothing of it is lost.
class instance_index {
public:
    /// The arguments must outlive it.
    KEEL_API instance_index(const saved_message& message, const body_index& index);

    [[nodiscard]] bool is_instance(object_id object) const noexcept {
        return !entries_.empty() && entries_[object] == object;
    }

    /// The object whose entry in `"objects"` stands for this one. That is the instance of a member
    /// stub, and any other object itself.
    [[nodiscard]] object_id entry_of(object_id object) const noexcept {
        return entries_.empty() || entries_[object] == 0 ? object : entries_[object];
    }

    /// In the order of its record.
    [[nodiscard]] KEEL_API vector<instance_field> fields_of(object_id instance) const;

private:
    inline void add_if_regular(object_id object);

    /// Whether the class has the name, the base and the fields of an instance.
    [[nodiscard]] inline static bool has_instance_layout(const saved_definition& type);

    /// Whether the text can spell the object as a key of `"$members"`.
    [[nodiscard]] inline bool is_unlisted_stub(object_id object) const;

    /// Gives the stubs to the instance. If that fails for one, it gets none.
    inline bool add_members(object_id instance, const instance_field& members);

    const saved_message& message_;
    const body_index& index_;
    /// By the number of an instance or of one of its stubs: the instance. Zero for other objects,
    /// and empty if the message has no instance.
    vector<object_id> entries_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/schema_printer.hpp

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Prints a text's `"schema"`, and chooses the name of each definition in it. Neither depends on
/// the order of the binary form's definitions, so adding an object changes no other line.
///
/// Call `use` for every type in the text, which are all of one schema, then `choose_names`, and
/// then the rest.
class schema_printer {
public:
    KEEL_API void use(const saved_type& type);

    void use(const saved_definition& definition) {
        if (definition.index >= numbers_.size() || numbers_[definition.index] == 0) {
            add(definition);
        }
    }

    KEEL_API void choose_names();

    /// The definition's key in the schema.
    [[nodiscard]] const std::string& name_of(const saved_definition& definition) const {
        return entry_of(definition).name;
    }

    /// Prints one type, such as `"f32"` or `{"list": "ref"}`.
    KEEL_API void print_type(json_layout& out, const saved_type& field) const;

    /// Prints the whole schema.
    KEEL_API void print(json_layout& out, const saved_type& root) const;

private:
    /// A definition that the text uses.
    struct entry {
        const saved_definition* definition;
        /// Its `base_name`, until `choose_names` makes that unique.
        std::string name;
        /// Definitions that are equal at every depth have the same group, and share one name.
        std::size_t group = 0;
    };

    [[nodiscard]] const entry& entry_of(const saved_definition& definition) const {
        return used_[numbers_[definition.index] - 1];
    }

    KEEL_API void add(const saved_definition& definition);

    /// For when some definitions have one base name. Equal ones share it, and others get numbers.
    inline void number_namesakes();

    /// A class's name. A struct or an enum has none in a file, so it is named after its first few
    /// members: `{x, y, z}` or `(red, green)`.
    inline static std::string base_name(const saved_definition& definition);

    /// Finds the equal definitions, of which a file has some if data was kept beside the program's
    /// own. All begin in one group. Each round splits the groups by signature, until none splits.
    inline void group_equal_definitions();

    /// A text that is the same for two definitions if they have the same members, and the
    /// definitions that those mention are in the same groups so far.
    [[nodiscard]] inline std::string signature_of(const entry& each) const;
    inline void append_signature(std::string& text, const saved_type& field) const;

    /// The group's number after a letter for its length, so that the texts sort as the numbers do.
    /// Otherwise adding an unrelated type could make `{x, y}` and `{x, y}#2` exchange their names.
    inline static std::string sortable_group(const entry& each);

    inline void print_parts(json_layout& out, const saved_type& type) const;
    inline void print_members(json_layout& out, const saved_definition& definition) const;
    inline void print_section(json_layout& out, json_layout::group& schema, std::string_view title,
                              type_code code) const;

    vector<entry> used_;
    /// By the index of a definition in its schema: its index in `used_` plus one, or zero.
    vector<std::size_t> numbers_;
    /// One definition of each group, in the order of their names.
    vector<const entry*> printed_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/instance_printer.hpp

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Prints an instance of a prefab, with a line for each override. Its class is not in the schema,
/// so each value shows its own type. `value_typer` reads these spellings.
class instance_printer {
public:
    /// The arguments must outlive the printer.
    instance_printer(json_layout& out, const saved_message& message,
                     const instance_index& instances, const schema_printer& schema,
                     value_printer& values) noexcept
        : out_(out), message_(message), instances_(instances), schema_(schema), values_(values) {}

    /// Prints all of an instance but its id and its wires. False if the `value_printer` has failed.
    KEEL_API bool print(json_layout::group& fields, object_id instance);

private:
    /// A typed value with more bytes than this in the binary form takes several lines.
    static constexpr std::size_t most_bytes_in_line = 256;
    /// So does a list with more handles than this.
    static constexpr std::size_t most_handles_in_line = 16;

    inline void print_members(const instance_field& members);
    inline bool print_override(const instance_field& field);

    /// Whether the value alone tells a reader its type.
    [[nodiscard]] inline static bool is_bare(const instance_field& field) noexcept;

    /// Prints a handle or a list of them.
    inline bool print_handles(const instance_field& field);

    /// Prints `{"$type": ..., "$value": ...}`.
    inline bool print_typed(const instance_field& field);

    json_layout& out_;
    const saved_message& message_;
    const instance_index& instances_;
    const schema_printer& schema_;
    value_printer& values_;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/wire_printer.hpp

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Prints the `"$wires"` of a text's objects. Each wire is listed by the newer of its two ends. So
/// a branch that adds an object and wires it to old ones changes none of their lines. An instance
/// stands for the objects inside it.
class wire_printer {
public:
    /// The arguments must outlive the printer.
    KEEL_API wire_printer(json_layout& out, const saved_message& message, const body_index& index,
                          const instance_index& instances, const schema_printer& schema,
                          value_printer& values);

    /// Adds the key and the wires to an object's fields, if it lists any. Call it for each object
    /// in the order of the text. False if the `value_printer` has failed.
    bool print(json_layout::group& fields, object_id object) {
        return !is_next_in(object) || print_listed(fields, object);
    }

private:
    /// A wire, and the object that lists it.
    struct listed_wire {
        /// In the message's wires.
        std::size_t index;
        object_id listed_by;
        /// The value of `"order"`. It is zero, and left out, unless a load would otherwise connect
        /// the wire too early.
        std::size_t order;
    };

    [[nodiscard]] bool is_next_in(object_id object) const noexcept {
        return next_ != listed_.size() && listed_[next_].listed_by == object;
    }

    inline void assign_wires(const instance_index& instances);
    KEEL_API bool print_listed(json_layout::group& fields, object_id object);
    inline bool print_wire(const listed_wire& listed);
    inline bool print_constants(const saved_wire& wire);

    json_layout& out_;
    const saved_message& message_;
    const body_index& index_;
    const schema_printer& schema_;
    value_printer& values_;
    /// In the order of the text.
    vector<listed_wire> listed_;
    /// How many of them have been printed.
    std::size_t next_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_gaps.hpp

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The text between two items, or between an item and a bracket: spaces, comments and perhaps a
/// comma. Every comment is in a gap. An item is given as the node of its value.
struct text_gap {
    /// Offsets in the text.
    std::size_t start;
    std::size_t end;
    /// The array or object that it is in. It is `none` before and after the outermost value.
    json_tape::node container;
    /// The items on both sides. Each is `none` where there is a bracket.
    json_tape::node previous;
    json_tape::node next;
    /// Set for the gap with the colon, between the key of `next` and its value.
    bool follows_key = false;
};

/// Calls `visit` with each gap, in the order of the text. No node may have been erased.
///
/// Most of a large text has no comments. So for an array or an object that has another item after
/// it, this first calls `pass_over(item, following)`, where `following` is that other item's first
/// node. If that returns an offset and not `npos`, the gaps inside `item` are left out, and the gap
/// after it starts at that offset.
template <class Visit, class PassOver>
void for_each_gap(const json_tape& tape, Visit visit, PassOver pass_over) {
    using node = json_tape::node;
    /// An open container, and the last of its items that has been passed.
    struct level {
        node container;
        node last = json_tape::none;
    };
    const std::string_view text = tape.text();
    const auto end_offset = [&](node scalar) {
        return tape.offset(scalar) + tape.spelling(scalar).size();
    };
    std::size_t start = json_tape::start_of(text);
    node next = 0;
    for (vector<level> open{{json_tape::none}}; !open.empty();) {
        const auto [container, last] = open.back();
        const node end_node = container == json_tape::none ? tape.size() : tape.end_of(container);
        if (next == end_node) {
            // The tape does not record where a closing bracket is, so look for it.
            std::size_t end = start;
            while (end != text.size() && text[end] != ']' && text[end] != '}') {
                end += text[end] == '/' ? comment_at(text, end).size() : 1;
            }
            visit(text_gap{start, end, container, last, json_tape::none});
            start = end + 1;
            open.pop_back();
            continue;
        }
        const node value = tape.is(container, json_tape::kind::object) ? next + 1 : next;
        visit(text_gap{start, tape.offset(next), container, last, value});
        if (value != next) {
            visit(text_gap{end_offset(next), tape.offset(value), container, last, value, true});
        }
        open.back().last = value;
        next = tape.end_of(value);
        if (!tape.is_container(value)) {
            start = end_offset(value);
            continue;
        }
        start = next == end_node ? std::string_view::npos : pass_over(value, next);
        if (start == std::string_view::npos) {
            start = tape.offset(value) + 1;
            next = value + 1;
            open.push_back({value});
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/list_matcher.hpp

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// In the result of `match_elements`: the element was removed, or cannot be recognised.
inline constexpr std::size_t no_match = ~std::size_t{0};

/// For each element of a list in an old text, gives its index in the new text's list, or
/// `no_match`.
///
/// Elements have no ids, so this compares their contents. If `may_be_edited`, it also matches an
/// element with a similar one, or with one between the same neighbours. Pass false for ids and for
/// a map's keys, since one that differs at all stands for something else.
KEEL_API vector<std::size_t> match_elements(const json_tape& old_tape, const json_nodes& olds,
                                            const json_tape& new_tape, const json_nodes& news,
                                            bool may_be_edited);

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/value_hashes.hpp

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Hashes of a JSON value, by which `match_elements` recognises a list's element in a later text.
/// They do not depend on spacing, or on how a number is spelt. Only the start of a large value
/// counts.
struct value_hashes {
    /// One number, string, bool or null inside the value. It is hashed once with its key and once
    /// with its position, so that `[1, 2]` can be compared with `{"x": 1, "y": 2}`. In an array the
    /// two hashes are equal.
    struct scalar {
        std::uint64_t by_key;
        std::uint64_t by_position;
        bool is_string;
    };

    KEEL_API value_hashes(const json_tape& tape, json_tape::node at);

    vector<scalar> scalars;
    /// A hash of all the scalars with their keys. Their order does not matter.
    std::uint64_t keyed = 0;
    /// A hash of all the scalars in order. Their keys do not matter.
    std::uint64_t ordered = 0;
    /// Whether the whole value is one scalar.
    bool is_scalar;

private:
    static constexpr std::size_t most_values = 96;
    static constexpr std::size_t deepest = 8;

    /// Spreads each bit over the whole number. It is the last step of SplitMix64.
    static constexpr std::uint64_t mix(std::uint64_t bits) noexcept {
        bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
        bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
        return bits ^ (bits >> 31U);
    }

    /// It is the same for `1`, `1.0` and the key `"1"`, and for all spellings of one float.
    inline static std::uint64_t hash_scalar(const json_tape& tape, json_tape::node at);

    /// Adds a value. `label` has the hash of its key, and its position.
    inline void add(const json_tape& tape, json_tape::node at, scalar label, std::size_t depth);

    std::size_t values_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#endif // KEEL_JSON_SINGLE_HEADER_INTERNALS

#if !defined(KEEL_JSON_SINGLE_HEADER_BODIES) && \
    (!defined(KEEL_COMPILED) || defined(KEEL_IMPLEMENTATION) || defined(KEEL_JSON_IMPLEMENTATION))
#define KEEL_JSON_SINGLE_HEADER_BODIES

// ---- keel/json/host_printer.ipp

namespace keel::inline KEEL_ABI::detail {

void print_host(json_layout& out, const host_names& host) {
    const auto as_it_is = [](std::string_view name) { return name; };
    json_layout::group whole{out, '{', json_layout::many_lines};
    whole.key("scripts");
    out.names(host.scripts, json_layout::many_lines, as_it_is);
    whole.key("own_checks");
    out.names(host.own_checks, json_layout::many_lines, as_it_is);
    whole.close();
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/catalog_export.ipp

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// The type under an enum, such as `u8`.
inline std::string number_type_of(const shape& type) {
    return concatenate({type.is_signed_enum ? "i" : "u", 8 * type.actions->size});
}

/// Does the work of `catalog_to_json`.
class catalog_printer {
public:
    catalog_printer(const catalog& types, const load_context& context) noexcept
        : types_(types), context_(context) {}

    /// `host` may be null.
    inline result<std::string> print(const host_names* host);

private:
    inline void print_flag(json_layout::group& owner, std::string_view key, bool is_set);

    /// Prints a key and a string, unless the string is empty.
    inline void print_text(json_layout::group& owner, std::string_view key, std::string_view text);

    /// Prints the conversions between the types that signals and slots take, and types inside them.
    inline void print_conversions(json_layout::group& file);

    /// Prints the types that an open variant may hold, by their labels, if there is such a variant.
    inline void print_labels(json_layout::group& file);

    /// Prints the indices of the parameters that a slot may change.
    inline void print_references(json_layout::group& member, slice<const std::size_t> indices);

    inline void print_class(const class_info& info);
    inline void print_members(json_layout::group& owner, std::string_view key,
                              const std::vector<member_info>& members, member_kind kind);
    inline void print_member(const member_info& member);

    /// Prints the attributes that can be saved. `keel::read_only` has a key of its own.
    inline void print_attributes(json_layout::group& member,
                                 std::span<const attribute_info> attributes);

    /// Prints a key, and a value as a level would have it. It leaves out one that owns objects,
    /// because only a whole file can list those.
    inline void print_value(json_layout::group& owner, std::string_view key, part given);

    /// Prints a struct's fields, or an enum's enumerators.
    inline void print_definition(const shape& type);

    /// A struct's fields with their defaults. It gets those by loading a struct with no fields.
    [[nodiscard]] inline std::vector<member_info> struct_members(const shape& type) const;

    const catalog& types_;
    const load_context& context_;
    json_layout out_;
    shape_printer shapes_{out_, types_};
};

result<std::string> catalog_printer::print(const host_names* host) {
    json_layout::group file{out_, '{', json_layout::many_lines};
    file.key("keel_catalog");
    out_.integer(1);
    file.key("classes");
    json_layout::group classes{out_, '{', json_layout::many_lines};
    for (const class_info* const each : types_.classes()) {
        classes.key(each->name());
        print_class(*each);
    }
    classes.close();
    if (host != nullptr) {
        file.key("host");
        print_host(out_, *host);
    }
    print_conversions(file);
    print_labels(file);
    file.key("types");
    json_layout::group named{out_, '{', json_layout::many_lines};
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
    for (std::size_t index = 0; index < shapes_.named.size(); ++index) {
        named.key(shapes_.named[index].name);
        print_definition(*shapes_.named[index].type);
    }
    named.close();
    file.close();
    if (out_.has_bad_name) {
        return error{errc::bad_value, "a name or a comment is not UTF-8"};
    }
    out_.text += '\n';
    return out_.text.take();
}

void catalog_printer::print_flag(json_layout::group& owner, std::string_view key, bool is_set) {
    owner.key(key);
    out_.boolean(is_set);
}

void catalog_printer::print_text(json_layout::group& owner, std::string_view key,
                                 std::string_view text) {
    if (!text.empty()) {
        owner.key(key);
        out_.name(text);
    }
}

void catalog_printer::print_conversions(json_layout::group& file) {
    vector<const shape*> port_types;
    const auto add_type = [&port_types](const shape& type) {
        if (std::find(port_types.begin(), port_types.end(), &type) == port_types.end()) {
            port_types.push_back(&type);
        }
        return false;
    };
    for (const class_info* const info : types_.classes()) {
        for (const port* const each : keel_layers(*info).back()->ports) {
            for (const parameter& wanted : each->parameters) {
                any_shape_in(wanted.type(), add_type);
            }
        }
    }
    file.key("conversions");
    json_layout::group all{out_, '[', json_layout::many_lines};
    for (const shape* const from : port_types) {
        for (const shape* const to : port_types) {
            if (find_conversion(*from, *to) != nullptr) {
                all.item();
                json_layout::group pair{out_, '[', json_layout::one_line};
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

void catalog_printer::print_labels(json_layout::group& file) {
    const labelled_types labelled{types_};
    bool has_open_variant = false;
    labelled.for_each([&has_open_variant](std::string_view, const shape& type) {
        has_open_variant = has_open_variant || type.is_open();
    });
    if (!has_open_variant) {
        return;
    }
    file.key("labels");
    json_layout::group all{out_, '{', json_layout::many_lines};
    labelled.for_each([&](std::string_view label, const shape& type) {
        all.key(label);
        shapes_.print(type);
    });
    all.close();
}

void catalog_printer::print_references(json_layout::group& member,
                                       slice<const std::size_t> indices) {
    if (!indices.empty()) {
        member.key("by_reference");
        json_layout::group all{out_, '[', json_layout::one_line};
        for (const std::size_t index : indices) {
            all.item();
            out_.integer(static_cast<std::int64_t>(index));
        }
        all.close();
    }
}

void catalog_printer::print_class(const class_info& info) {
    json_layout::group whole{out_, '{', json_layout::many_lines};
    whole.key("bases");
    out_.names(keel_codec(info).form().parts, json_layout::one_line,
               [](shape_source base) { return base().name; });
    print_flag(whole, "is_facet", info.type().is_facet());
    print_flag(whole, "can_create", info.can_create());
    print_text(whole, "comment", info.comment());
    const std::vector<member_info> members = info.members(context_);
    print_members(whole, "fields", members, member_kind::field);
    print_members(whole, "signals", members, member_kind::signal);
    print_members(whole, "slots", members, member_kind::slot);
    const vector<const shape*> lineage = lineage_shapes(info);
    print_old_names(out_, shapes_, whole, slice_of(lineage));
    whole.close();
}

void catalog_printer::print_members(json_layout::group& owner, std::string_view key,
                                    const std::vector<member_info>& members, member_kind kind) {
    owner.key(key);
    json_layout::group all{out_, '[', json_layout::many_lines};
    for (const member_info& each : members) {
        if (each.kind == kind) {
            all.item();
            print_member(each);
        }
    }
    all.close();
}

void catalog_printer::print_member(const member_info& member) {
    json_layout::group whole{out_, '{', json_layout::one_line};
    print_text(whole, "name", member.name);
    if (member.type) {
        whole.key(member.kind == member_kind::field ? "type" : "returns");
        shapes_.print(*keel_shape(member.type));
    }
    if (member.kind != member_kind::field) {
        whole.key("parameters");
        json_layout::group parameters{out_, '[', json_layout::one_line};
        for (const data_type& each : member.parameters) {
            parameters.item();
            shapes_.print(*keel_shape(each));
        }
        parameters.close();
        print_references(whole, span_of(member.by_reference));
    }
    print_value(whole, "default", keel_view(member.default_value));
    if (member.range) {
        whole.key("range");
        json_layout::group ends{out_, '[', json_layout::one_line};
        for (const double end : {member.range->lowest, member.range->highest}) {
            std::array<std::byte, sizeof(end)> bytes{};
            store_number(bytes.data(), end);
            ends.item();
            out_.numbers(type_code::f64, bytes.data(), 1);
        }
        ends.close();
    }
    if (member.kind == member_kind::field && member.type &&
        character_size(*keel_shape(member.type)) != 0) {
        print_flag(whole, "is_character", true);
    }
    if (member.is_transient) {
        print_flag(whole, "is_transient", true);
    }
    if (member.is_read_only) {
        print_flag(whole, "is_read_only", true);
    }
    print_attributes(whole, span_of(member.attributes));
    print_text(whole, "comment", member.comment);
    print_text(whole, "owner", member.owner == nullptr ? "" : shapes_.class_name(*member.owner));
    whole.close();
}

void catalog_printer::print_attributes(json_layout::group& member,
                                       std::span<const attribute_info> attributes) {
    const auto is_printed = [](const attribute_info& each) {
        return each.value.has_value() && !each.type.is<read_only_t>();
    };
    if (std::none_of(attributes.begin(), attributes.end(), is_printed)) {
        return;
    }
    member.key("attributes");
    json_layout::group all{out_, '[', json_layout::one_line};
    for (const attribute_info& each : attributes) {
        if (is_printed(each)) {
            all.item();
            json_layout::group one{out_, '{', json_layout::one_line};
            one.key("type");
            shapes_.print(*keel_view(each.value).type);
            print_value(one, "value", keel_view(each.value));
            one.close();
        }
    }
    all.close();
}

void catalog_printer::print_value(json_layout::group& owner, std::string_view key, part given) {
    const save_options options{.ids = ids::none};
    if (given.type == nullptr || given.type->actions->write == nullptr) {
        return;
    }
    const result<byte_buffer> bytes = save_bytes(types_, {given.type, given.address}, options);
    saved_message saved;
    body_index index{options.limits.nesting};
    if (bytes && saved.open(*bytes) && saved.object_count() == 0 && index.build(saved)) {
        mark_wide_strings(types_, saved, given.type);
        owner.key(key);
        value_printer{out_, saved, index, options.limits, nullptr}.print(saved.root_type);
    }
}

void catalog_printer::print_definition(const shape& type) {
    json_layout::group whole{out_, '{', json_layout::many_lines};
    if (type.code == type_code::record) {
        print_members(whole, "fields", struct_members(type), member_kind::field);
    } else {
        if (type.enum_values != enum_kind::names) {
            print_text(whole, "values",
                       type.enum_values == enum_kind::numbers ? "numbers" : "flags");
        }
        print_text(whole, "number_type", number_type_of(type));
        whole.key("enumerators");
        json_layout::group all{out_, '[', json_layout::many_lines};
        for (const enumerator_entry& each : type.enumerators) {
            all.item();
            json_layout::group one{out_, '{', json_layout::one_line};
            print_text(one, "name", each.notes.name);
            one.key("value");
            out_.integer(each.value);
            print_text(one, "comment", each.notes.comment());
            one.close();
        }
        all.close();
    }
    const shape* const owner = &type;
    print_old_names(out_, shapes_, whole, {&owner, 1});
    whole.close();
}

std::vector<member_info> catalog_printer::struct_members(const shape& type) const {
    const std::array<std::byte, 1> nothing{};
    const plan no_fields;
    decoder in{context_, nesting{default_nesting_limit}};
    in.begin({nothing});
    held sample;
    const bool is_made = type.actions->stand_in == nullptr && sample.read(type, in, &no_fields);
    return struct_members_of(type, is_made ? sample.view().address : nullptr);
}

result<std::string> export_catalog(const catalog& types, const load_context& context,
                                   const host_names* host) {
    return catalog_printer{types, context}.print(host);
}

} // namespace keel::inline KEEL_ABI::detail

namespace keel::inline KEEL_ABI {

result<std::string> catalog_to_json(const catalog& types, const load_context& context) {
    return detail::export_catalog(types, context, nullptr);
}

} // namespace keel::inline KEEL_ABI

// ---- keel/json/file_checker.ipp

#include <string>

namespace keel::inline KEEL_ABI::detail {

/// A binary file in the text form, which is the only one that parts can be removed from.
inline result<std::string> binary_file_as_text(std::span<const std::byte> bytes) {
    document_graph graph;
    if (const result<void> loaded = graph.load(bytes, {}); !loaded) {
        return loaded.error();
    }
    return print_document(graph, {});
}

/// A copy of the error without its line and offset.
inline error without_position(const error& cause) {
    error copy{cause.code(), cause.reason()};
    copy.set_path(cause.path());
    return copy;
}

result<byte_buffer> file_checker::read(const file_path& path) {
    return read_text_file(path, {});
}

void file_checker::find_problems(const catalog& types, std::span<const std::byte> bytes,
                                 const load_options& options, std::vector<error>& problems,
                                 function_ref<result<void>(root_reader)> with_new_root) {
    const bool is_binary = as_text(bytes).starts_with(file_signature.front());
    const result<std::string> converted = is_binary ? binary_file_as_text(bytes) : std::string{};
    if (!converted) {
        problems.push_back(converted.error());
        return;
    }
    // The user has never seen the text of a binary file, so its lines would mean nothing.
    const auto add = [&](const error& problem) {
        problems.push_back(is_binary ? without_position(problem) : problem);
    };
    result<json_tape> tape =
        text_parser::parse(is_binary ? *converted : as_text(bytes), options.limits);
    if (!tape) {
        add(tape.error());
        return;
    }
    const auto attempt = [&](text_mistake& mistake) {
        text_parser parser{types, *tape, options};
        result<void> loaded = with_new_root([&](const root_target& root) {
            return parser.read(root.type, [&](const frame& message, const draft_writer&) {
                return load_message(types, message, options, root,
                                    [&](const frame& whole, const root_target& into) {
                                        return loader{types, options, loader::scope::file}.read(
                                            whole, into);
                                    });
            });
        });
        mistake = parser.mistake();
        return loaded;
    };
    for (const error& each : problem_finder{*tape}.find_all(attempt)) {
        add(each);
    }
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/live_text.ipp

namespace keel::inline KEEL_ABI {
namespace detail {

result<void> load_text_into(const catalog& types, const root_source& root, bool is_const,
                            std::string_view text, const load_options& options) {
    const auto load = [&](const root_target& into) {
        return load_text(types, text, options, into);
    };
    return reload_graph(types, load, root, is_const, options);
}

result<void> load_text_file_into(const catalog& types, const root_source& root, bool is_const,
                                 const file_path& path, const load_options& options) {
    const auto load = [&](const root_target& into) {
        return load_text_file(types, path, options, into);
    };
    return naming_file(reload_graph(types, load, root, is_const, options), path);
}

/// `path` is the file to replace, or null.
inline result<std::string> text_of_snapshot(const snapshot& state, const save_options& options,
                                            const file_path* path) {
    const result<const graph_image*> image = image_of(state);
    return image ? text_of_image(catalog_of(state), **image, options, path) : image.error();
}

} // namespace detail

result<std::string> to_json(const catalog&, const snapshot& state, const save_options& options) {
    return detail::text_of_snapshot(state, options, nullptr);
}

result<void> save_json(const catalog&, const snapshot& state, const file_path& path,
                       const save_options& options) {
    const result<std::string> text = detail::text_of_snapshot(state, options, &path);
    return detail::naming_file<void>(text ? result<void>{} : text.error(), path);
}

} // namespace keel::inline KEEL_ABI

// ---- keel/json/text.ipp

#include <cstddef>
#include <cstdint>
#include <span>

namespace keel::inline KEEL_ABI::detail {

/// The outcome of saving a text to that file.
inline result<void> outcome_of_saving(const result<std::string>& text, const file_path& path) {
    if (!text) {
        return with_file(text.error(), path);
    }
    return {};
}

result<std::string> print_text(const catalog& types, const root_source& root,
                               const save_options& options) {
    return text_of_value(types, root, options, nullptr);
}

result<std::string> print_text(const catalog& types, const document& root,
                               const save_options& options) {
    return text_of_document(types, document_access::graph_of(root), options, nullptr);
}

result<void> save_text(const catalog& types, const root_source& root, const file_path& path,
                       const save_options& options) {
    return outcome_of_saving(text_of_value(types, root, options, &path), path);
}

result<void> save_text(const catalog& types, const document& root, const file_path& path,
                       const save_options& options) {
    return outcome_of_saving(
        text_of_document(types, document_access::graph_of(root), options, &path), path);
}

result<void> load_text(const catalog& types, std::string_view text, const load_options& options,
                       const root_target& root) {
    return value_of_text(types, text, options, root, nullptr);
}

result<document> open_text(const catalog& types, std::string_view text,
                           const load_options& options) {
    return document_of_text(types, text, options, nullptr);
}

result<void> load_text_file(const catalog& types, const file_path& path,
                            const load_options& options, const root_target& root) {
    const result<byte_buffer> bytes = read_text_file(path, options);
    if (!bytes) {
        return with_file(bytes.error(), path);
    }
    return naming_file(value_of_text(types, as_text(*bytes), options, root, &path), path);
}

result<document> open_text_file(const catalog& types, const file_path& path,
                                const load_options& options) {
    const result<byte_buffer> bytes = read_text_file(path, options);
    if (!bytes) {
        return with_file(bytes.error(), path);
    }
    return naming_file(document_of_text(types, as_text(*bytes), options, &path), path);
}

result<byte_buffer> read_text_file(const file_path& path, const load_options& options) {
    clear_report(options);
    const auto check_start = [&](std::span<const std::byte>, std::uint64_t size) {
        return check_size(size, options.limits.size);
    };
    return hide_cold_calls<byte_buffer>(
        [&] { return read_file(path, options.progress, check_start); });
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/number_printing.ipp

#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace keel::inline KEEL_ABI::detail {

/// The text of infinity, of a NaN, or of a number so tiny that -ffast-math would take it for zero.
template <class Real>
std::string special_real_text(typename real_bits<Real>::type bits) {
    using layout = real_bits<Real>;
    const auto magnitude = bits & ~layout::sign;
    if (magnitude < layout::infinity) {
        return concatenate({std::bit_cast<Real>(bits)});
    }
    if (magnitude == layout::infinity) {
        return bits == magnitude ? "\"Infinity\"" : "\"-Infinity\"";
    }
    if (bits == layout::quiet_nan) {
        return "\"NaN\"";
    }
    std::string text = "\"NaN(";
    for (std::size_t index = sizeof(Real); index-- > 0;) {
        append_hex(text, static_cast<char>(bits >> (8 * index)));
    }
    return text + ")\"";
}

/// Every integer is written as this type, whose tables core/unique_symbols.hpp hides.
inline char* write_unsigned(char* out, std::uint64_t number) noexcept {
    constexpr std::size_t most_digits = 20;
    return std::to_chars(out, out + most_digits, number).ptr;
}

/// Writes the number so that it reads as a real one: `2.0`, and not `2`. It compares only bits,
/// because -ffast-math makes comparisons with NaN and with tiny numbers unreliable.
template <class Real>
char* write_real(char* out, typename real_bits<Real>::type bits) {
    using layout = real_bits<Real>;
    using word = typename layout::type;
    // From here on, an exponent may be the shorter spelling of a whole number.
    constexpr word least_with_exponent = std::bit_cast<word>(Real{100'000});
    const word magnitude = bits & ~layout::sign;
    const auto whole = static_cast<std::int32_t>(
        std::bit_cast<Real>(magnitude < least_with_exponent ? magnitude : word{0}));
    char* end = nullptr;
    if (std::bit_cast<word>(static_cast<Real>(whole)) == magnitude) {
        *out = '-';
        end = write_unsigned(out + (bits != magnitude ? 1 : 0), static_cast<std::uint64_t>(whole));
    } else if (magnitude < layout::least_normal || magnitude >= layout::infinity) [[unlikely]] {
        return out + special_real_text<Real>(bits).copy(out, number_room);
    } else {
        end = std::to_chars(out, out + number_room, std::bit_cast<Real>(bits)).ptr;
        if (magnitude < least_with_exponent ||
            std::string_view{out, end}.find_first_of(".e") != std::string_view::npos) {
            return end;
        }
    }
    *end++ = '.';
    *end++ = '0';
    return end;
}

char* write_signed(char* out, std::int64_t number) noexcept {
    const auto bits = static_cast<std::uint64_t>(number);
    *out = '-';
    return write_unsigned(out + (number < 0 ? 1 : 0), number < 0 ? 0 - bits : bits);
}

template <class Number>
char* write_series(char* out, const std::byte* bytes, std::size_t count) {
    for (const std::byte* const end = bytes + (count * sizeof(Number)); bytes != end;
         bytes += sizeof(Number)) {
        if constexpr (std::is_floating_point_v<Number>) {
            out = write_real<Number>(out, load_number<typename real_bits<Number>::type>(bytes));
        } else if constexpr (std::is_signed_v<Number>) {
            out = write_signed(out, load_number<Number>(bytes));
        } else {
            out = write_unsigned(out, load_number<Number>(bytes));
        }
        *out++ = ',';
        *out++ = ' ';
    }
    return out - 2;
}

char* write_numbers(char* out, type_code code, const std::byte* bytes, std::size_t count) {
    switch (code) {
    case type_code::i8:
        return write_series<std::int8_t>(out, bytes, count);
    case type_code::i16:
        return write_series<std::int16_t>(out, bytes, count);
    case type_code::i32:
        return write_series<std::int32_t>(out, bytes, count);
    case type_code::i64:
        return write_series<std::int64_t>(out, bytes, count);
    case type_code::u8:
        return write_series<std::uint8_t>(out, bytes, count);
    case type_code::u16:
        return write_series<std::uint16_t>(out, bytes, count);
    case type_code::u32:
        return write_series<std::uint32_t>(out, bytes, count);
    case type_code::u64:
        return write_series<std::uint64_t>(out, bytes, count);
    case type_code::f32:
        return write_series<float>(out, bytes, count);
    default:
        return write_series<double>(out, bytes, count);
    }
}

std::string number_text(type_code code, const std::byte* bytes) {
    std::array<char, number_room> text{};
    return {text.data(), write_numbers(text.data(), code, bytes, 1)};
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_buffer.ipp

#include <algorithm>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Gives the system back the whole pages among some characters that are no longer needed.
inline void discard_characters(char* first, std::size_t count) noexcept {
    const std::size_t page = small_page_size();
    const std::size_t lead = (page - (reinterpret_cast<std::uintptr_t>(first) % page)) % page;
    if (count > lead) {
        discard_pages(first + lead, (count - lead) / page * page);
    }
}

std::string text_buffer::take() {
    storage_.resize(size());
    begin_ = next_ = limit_ = nullptr;
    if (storage_.capacity() / 4 > storage_.size()) {
        storage_.shrink_to_fit();
    }
    return detail::exchange(storage_, {});
}

void text_buffer::swap(text_buffer& other) noexcept {
    storage_.swap(other.storage_);
    std::swap(forecast, other.forecast);
    std::swap(begin_, other.begin_);
    std::swap(next_, other.next_);
    std::swap(limit_, other.limit_);
}

void text_buffer::grow(std::size_t count) {
    // A string fills its new characters with zeros. In small steps that costs little, because they
    // are still in the processor's cache when the text replaces them.
    constexpr std::size_t step = std::size_t{8} << 10U;
    const std::size_t used = size();
    if (begin_ == nullptr || count > storage_.capacity() - used) {
        reallocate(used + count);
    }
    storage_.resize((std::min)(used + count + step, storage_.capacity()));
    begin_ = storage_.data();
    next_ = begin_ + used;
    limit_ = begin_ + storage_.size();
}

void text_buffer::reallocate(std::size_t needed) {
    constexpr std::size_t least = 1000;
    constexpr std::size_t enough_to_forecast = std::size_t{16} << 10U;
    const std::size_t used = size();
    std::uint64_t wanted = std::uint64_t{needed} + (std::max)(used, least);
    if (forecast != nullptr && used >= enough_to_forecast) {
        wanted = (std::max)(wanted, (*forecast)(used));
    }
    const std::uint64_t most = (std::max)(storage_.max_size() / 2, needed);
    std::string larger;
    larger.reserve(static_cast<std::size_t>((std::min)(wanted, most)));
    expect_to_fill(larger.data(), larger.capacity());
    // A large text moves in pieces, so that it is never in memory twice.
    for (std::size_t start = 0; start < used; start += large_page_size) {
        const std::size_t count = (std::min)(used - start, large_page_size);
        larger.append(begin_ + start, count);
        if (count == large_page_size) {
            discard_characters(begin_ + start, count);
        }
    }
    storage_.swap(larger);
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/string_printing.ipp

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

// ---- keel/json/spelling.ipp

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

std::string key_of_field(std::string_view name) {
    return name.starts_with('$') ? concatenate({"$", name}) : std::string{name};
}

bool is_insertion(std::string_view name) noexcept {
    if (!name.ends_with(']')) {
        return false;
    }
    std::size_t bracket = 0;
    bool is_quoted = false;
    for (std::size_t index = 0; index < name.size(); ++index) {
        if (is_quoted && name[index] == '\\') {
            ++index;
        } else if (name[index] == '"') {
            is_quoted = !is_quoted;
        } else if (!is_quoted && name[index] == '[') {
            bracket = index;
        }
    }
    const std::string_view last = name.substr(bracket);
    return last == "[end]" || last == "[first]" || last.starts_with("[after ");
}

std::string numbered_key(std::string name, name_counts& uses) {
    for (std::size_t use = ++uses[name]; use != 1; use = ++uses[name]) {
        name += concatenate({"#", use});
    }
    return name;
}

std::string join_first_names(std::size_t count, std::size_t most,
                             function_ref<std::string_view(std::size_t index)> name_at) {
    std::string joined;
    for (std::size_t index = 0; index < count && index <= most; ++index) {
        joined += index == 0 ? "" : ", ";
        joined += index == most ? "..." : name_at(index);
    }
    return joined;
}

type_code code_named(std::string_view name, type_code first, type_code last) noexcept {
    for (auto code = static_cast<std::uint8_t>(first); code <= static_cast<std::uint8_t>(last);
         ++code) {
        if (name_of(type_code{code}) == name) {
            return type_code{code};
        }
    }
    return {};
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/saved_message.ipp

#include <string>

namespace keel::inline KEEL_ABI::detail {

result<void> saved_message::open(std::span<const std::byte> file) {
    // Not `open_frame`, which would compute the checksum of the whole file again.
    const result<frame_header> header = read_header(file, {});
    if (!header) {
        return header.error();
    }
    const std::size_t body_end = header_size + static_cast<std::size_t>(header->body_size);
    body = {file.subspan(header_size, body_end - header_size), header_size};
    binary_reader in{{file.subspan(body_end, file.size() - body_end - checksum_size), body_end}};
    section_table sections;
    if (!sections.read(in) || !read_types(in, sections) || !read_objects(in, sections)) {
        return in.failure();
    }
    read_ids(sections[section::ids]);
    in.look_at(sections[section::wires]);
    if (in.remaining() != 0 &&
        !read_wire_section(in, *types.get(), wires, [](object_id) { return true; })) {
        return in.failure();
    }
    in.look_at(sections[section::ports]);
    while (in.remaining() != 0) {
        if (!in.get_string(types.get()->ports.emplace_back())) {
            return in.failure();
        }
    }
    return {};
}

bool saved_message::read_types(binary_reader& in, const section_table& sections) {
    schema_reader reader{in, *types.get()};
    in.look_at(sections[section::definitions]);
    if (in.remaining() != 0 && !reader.read_definitions()) {
        return false;
    }
    in.look_at(sections[section::root]);
    return reader.read_lone_type(root_type);
}

bool saved_message::read_objects(binary_reader& in, const section_table& sections) {
    const std::span<const std::byte> listed = sections[section::objects].bytes;
    if (listed.empty()) {
        return true;
    }
    lineages_.resize(types.get()->definitions.size());
    reserve_to_fill(classes_, listed.size());
    for (message_cursor each{listed.data()}; each.next != listed.data() + listed.size();) {
        const std::uint32_t index = classes_.push_back(static_cast<std::uint32_t>(each.count()));
        if (saved_lineage& lineage = lineages_[index]; lineage.levels.empty()) {
            const saved_definition& type = *types.get()->definitions[index];
            has_instances = has_instances || type.name == instance_class;
            if (!lineage.gather(in, type)) {
                return false;
            }
        }
    }
    return true;
}

void saved_message::read_ids(const file_bytes& listed) {
    if (listed.bytes.empty()) {
        return;
    }
    reserve_to_fill(ids_, object_count());
    ids_.resize(object_count());
    reserve_to_fill(order, object_count());
    for (message_cursor each{listed.bytes.data()}; order.size() != object_count(); each.string()) {
        const object_id object = order.push_back(static_cast<object_id>(each.count()));
        ids_[object - 1] = each.next;
    }
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/body_index.ipp

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

result<void> body_index::build(const saved_message& message) {
    in_.next = message.body.bytes.data();
    if (needs_index(message) &&
        !(pass(message.root_type, 0) && pass_records(message) && pass_constants(message))) {
        return *failure_;
    }
    return {};
}

const body_index::shared_array* body_index::find_array(std::size_t mark,
                                                       const std::byte* after) const noexcept {
    const std::size_t number =
        mark == new_array_mark ? array_numbers_.find(after) : mark - new_array_mark;
    return number == 0 ? nullptr : &arrays_[number - 1];
}

bool body_index::needs_index(const saved_type& type) noexcept {
    bool is_needed = type.code == type_code::shared_array ||
                     (type.code == type_code::map && type.parts[0].code == type_code::string);
    for (const saved_type& part : type.parts) {
        is_needed = is_needed || needs_index(part);
    }
    return is_needed;
}

bool body_index::needs_index(const saved_message& message) noexcept {
    bool is_needed = message.object_count() != 0 || needs_index(message.root_type);
    for (const auto& definition : message.types.get()->definitions) {
        for (const saved_type& field : definition->fields) {
            is_needed = is_needed || needs_index(field);
        }
    }
    return is_needed;
}

bool body_index::pass_records(const saved_message& message) {
    reserve_to_fill(records_, message.object_count());
    records_.resize(message.object_count());
    first_bounds_.resize(message.has_instances ? message.object_count() : 0);
    for (std::size_t left = records_.size(); left != 0; --left) {
        const object_id object = in_.object_number();
        records_[object - 1] = in_.next;
        if (message.has_instances && message.class_of(object).name == instance_class) {
            if (!pass_instance(message, object)) {
                return false;
            }
            continue;
        }
        for (const saved_type* const field : message.lineage_of(object).fields) {
            if (!pass(*field, 0)) {
                return false;
            }
        }
    }
    return true;
}

bool body_index::pass_instance(const saved_message& message, object_id object) {
    first_bounds_[object - 1] = field_bounds_.size();
    field_bounds_.push_back(in_.next);
    for (const saved_type* const field : message.lineage_of(object).fields) {
        if (!pass(*field, 0)) {
            return false;
        }
        field_bounds_.push_back(in_.next);
    }
    return true;
}

bool body_index::pass_constants(const saved_message& message) {
    for (const saved_wire& wire : message.wires) {
        constants_.push_back(in_.next);
        for (const saved_wire::argument& each : wire.arguments) {
            if (each.is_constant && !pass(each.type, 0)) {
                return false;
            }
        }
    }
    return true;
}

bool body_index::pass(const saved_type& type, std::size_t depth) {
    if (type.plain_size != 0) {
        in_.take(type.plain_size);
    } else if (is_handle(type.code)) {
        in_.object_number();
    } else if (is_text(type.code)) {
        in_.string();
    } else if (type.code == type_code::boolean) {
        in_.flag();
    } else if (type.code == type_code::enumeration) {
        in_.varint();
    } else {
        return pass_container(type, depth);
    }
    return true;
}

bool body_index::pass_container(const saved_type& type, std::size_t depth) {
    if (!depth_.allows(depth, failure_)) {
        return false;
    }
    switch (type.code) {
    case type_code::list:
        return pass_elements(type.parts[0], in_.count(), depth + 1);
    case type_code::shared_array:
        return pass_shared(type, depth);
    case type_code::map:
        return pass_map(type, depth);
    case type_code::optional:
        return !in_.flag() || pass(type.parts[0], depth + 1);
    case type_code::omissible:
        return !in_.flag() || pass(type.parts[0], depth);
    case type_code::variant:
        return pass(type.parts[in_.count()], depth + 1);
    default:
        break;
    }
    if (fixed_count(type) == 0) {
        in_.take(1);
    }
    if (type.code == type_code::array) {
        return pass_elements(type.parts[0], type.length, depth + 1);
    }
    // NOLINTNEXTLINE(readability-use-anyofallof): that would take more stack for each level
    for (const saved_type& part : inner_types(type)) {
        if (!pass(part, depth + 1)) {
            return false;
        }
    }
    return true;
}

bool body_index::pass_elements(const saved_type& element, std::size_t count, std::size_t depth) {
    if (element.plain_size != 0) {
        in_.take(count * element.plain_size);
        return true;
    }
    while (count != 0 && pass(element, depth)) {
        --count;
    }
    return count == 0;
}

bool body_index::pass_shared(const saved_type& type, std::size_t depth) {
    const std::size_t mark = in_.count();
    if (mark == new_array_mark) {
        const std::byte* const begin = in_.next;
        if (!pass_elements(type.parts[0], in_.count(), depth + 1)) {
            return false;
        }
        arrays_.push_back({begin, in_.next});
    } else if (mark != empty_array_mark) {
        const std::size_t number = mark - new_array_mark;
        array_numbers_[arrays_[number - 1].begin] = static_cast<std::uint32_t>(number);
    }
    return true;
}

bool body_index::pass_map(const saved_type& type, std::size_t depth) {
    const std::byte* const begin = in_.next;
    const std::size_t first_key = keys_.size();
    for (std::size_t left = in_.count(); left != 0; --left) {
        if (type.parts[0].code == type_code::string) {
            keys_.push_back(in_.string());
        } else if (!pass(type.parts[0], depth + 1)) {
            return false;
        }
        if (!pass(type.parts[1], depth + 1)) {
            return false;
        }
    }
    if (!are_keys_plain(first_key)) {
        maps_as_pairs_[begin] = 1;
    }
    keys_.shorten(first_key);
    return true;
}

bool body_index::are_keys_plain(std::size_t first) const {
    // Most maps are saved in ascending order, which shows that no key is there twice.
    bool is_ascending = true;
    for (std::size_t index = first; index < keys_.size(); ++index) {
        if (!is_utf8(keys_[index])) {
            return false;
        }
        is_ascending = is_ascending && (index == first || keys_[index - 1] < keys_[index]);
    }
    name_table seen;
    for (std::size_t index = first; !is_ascending && index < keys_.size(); ++index) {
        if (!seen.insert({keys_[index], 0}).second) {
            return false;
        }
    }
    return true;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/characters.ipp

namespace keel::inline KEEL_ABI::detail {

bool is_utf8(std::string_view text) noexcept {
    while (!text.empty()) {
        if (static_cast<unsigned char>(text[0]) < 0x80) {
            text.remove_prefix(1);
        } else if (take_character(text) == 0) {
            return false;
        }
    }
    return true;
}

std::size_t count_characters(std::string_view text) noexcept {
    std::size_t count = 0;
    for (const char byte : text) {
        const bool continues_character = (byte & 0xC0) == 0x80;
        count += continues_character ? 0U : 1U;
    }
    return count;
}

std::size_t character_size(const shape& type) noexcept {
    if (!is_number(type.code) || type.actions == nullptr) {
        return 0;
    }
    const type_identity& identity = *type.actions->identity;
    const bool is_character = identity == identity_of<char> || identity == identity_of<char8_t> ||
                              identity == identity_of<char16_t> ||
                              identity == identity_of<char32_t> || identity == identity_of<wchar_t>;
    return is_character ? type.actions->size : 0;
}

vector<std::uint32_t> to_code_units(std::string_view text, std::size_t unit_size) {
    vector<std::uint32_t> units;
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

std::optional<std::string> from_code_units(const std::byte* units, std::size_t count,
                                           std::size_t unit_size) {
    std::size_t next = 0;
    const auto take_unit = [&]() -> std::uint32_t {
        const std::byte* const bytes = units + (unit_size * next++);
        return unit_size == 2 ? load_number<std::uint16_t>(bytes)
                              : load_number<std::uint32_t>(bytes);
    };
    std::string text;
    while (next != count) {
        std::uint32_t code = take_unit();
        if (unit_size == 2 && code >> 10U == 0xD800 >> 10U && next != count) {
            const std::uint32_t pair = join_surrogates(code, take_unit());
            code = pair != 0 ? pair : code;
        }
        if (code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
            return std::nullopt;
        }
        append_character(text, static_cast<char32_t>(code));
    }
    return text;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/shape_printer.ipp

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

void shape_printer::print(const shape& type, std::size_t depth) {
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
    json_layout::group whole{out_, '{', json_layout::one_line};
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
        out_.integer(static_cast<std::int64_t>(type.length));
    }
    const auto print_flag = [&](std::string_view key, bool is_set) {
        if (is_set && !is_opaque) {
            whole.key(key);
            out_.boolean(true);
        }
    };
    const bool is_sequence = is_list(type.code) || type.code == type_code::array;
    print_flag("is_const", type.is_const_target);
    print_flag("is_open", type.is_open());
    print_flag("is_pointer", is_shared_pointer(type));
    print_flag("is_set", is_sequence && type.actions->has_unique_keys);
    print_flag("is_text", is_sequence && character_size(type.parts[0]()) != 0);
    print_flag("repeats_keys", type.code == type_code::map && !type.actions->has_unique_keys &&
                                   type.actions->stand_in == nullptr);
    whole.close();
}

std::string_view shape_printer::class_name(const type_info& type) const noexcept {
    const class_info* const info = types_.find(type);
    return info != nullptr ? info->name() : type.name();
}

void shape_printer::print_parts(const shape& type, std::size_t depth) {
    json_layout::group parts{out_, '[', json_layout::one_line};
    for (std::size_t index = 0; index < type.parts.size(); ++index) {
        parts.item();
        const auto print_part = [&] { print(type.parts[index](), depth); };
        if (type.labels.empty()) {
            print_part();
        } else {
            out_.labelled(type.labels[index](), print_part);
        }
    }
    parts.close();
}

std::string shape_printer::name_for(const shape& type) {
    const bool is_reserved =
        type.name == "value" || type.name == "compound" || type.name == "u16string" ||
        type.name == "u32string" ||
        code_named(type.name, type_code::boolean, type_code::weak) != type_code{};
    std::size_t uses = is_reserved ? 1 : 0;
    for (const auto& [known, name] : named) {
        if (*known->identity == *type.identity && known->name == type.name) {
            return name;
        }
        uses += known->name == type.name ? 1U : 0U;
    }
    named.push_back(
        {&type, uses == 0 ? std::string{type.name} : concatenate({type.name, "#", uses + 1})});
    return named.back().name;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/old_names_printer.ipp

#include <algorithm>

namespace keel::inline KEEL_ABI::detail {

void print_old_names(json_layout& out, shape_printer& shapes, json_layout::group& owner,
                     slice<const shape* const> owners) {
    if (const slice<const former_name> former = owners.back()->former_names; !former.empty()) {
        owner.key("formerly");
        out.names(former, json_layout::one_line, [](const former_name& each) { return each.name; });
    }
    const auto has_changes = [](const shape* each) {
        return !each->renamings.empty() || !each->conversions.empty();
    };
    if (std::none_of(owners.begin(), owners.end(), has_changes)) {
        return;
    }
    owner.key("changes");
    json_layout::group all{out, '[', json_layout::many_lines};
    for (const shape* const type : owners) {
        for (const renaming& each : type->renamings) {
            all.item();
            json_layout::group one{out, '{', json_layout::one_line};
            one.key(each.new_name.empty() ? "retired" : "renamed");
            out.name(each.old_name);
            if (!each.new_name.empty()) {
                one.key("to");
                out.name(each.new_name);
            }
            one.close();
        }
        for (const field_conversion& each : type->conversions) {
            all.item();
            json_layout::group one{out, '{', json_layout::one_line};
            if (!each.name.empty()) {
                one.key("converted");
                out.name(each.name);
            }
            one.key("type");
            shapes.print(each.old_type());
            one.close();
        }
    }
    all.close();
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/array_section.ipp

#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

void array_section::print_id(json_layout& out, const void* key, function_ref<void()> print) {
    constexpr std::size_t level_in_section = 2;
    std::size_t number = numbers_.find(key);
    if (number == 0) {
        std::string text = out.capture(level_in_section, print);
        std::string id = "array-" + spell_hash(hash_name(text));
        const std::size_t use = ++id_uses_[id];
        id += use == 1 ? "" : concatenate({"-", use});
        size_ += text.size();
        entries_.push_back({std::move(id), std::move(text)});
        number = entries_.size();
        numbers_[key] = static_cast<std::uint32_t>(number);
    }
    out.name(entries_[number - 1].id);
}

void array_section::print_section(json_layout& out, json_layout::group& file) {
    if (entries_.empty()) {
        return;
    }
    detail::sort(entries_,
                 [](const entry& left, const entry& right) { return left.id < right.id; });
    file.key("arrays");
    json_layout::group section{out, '{', json_layout::many_lines};
    for (entry& each : entries_) {
        section.key(each.id);
        out.text += each.text;
        size_ -= detail::exchange(each.text, {}).size();
    }
    section.close();
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/scalar_printer.ipp

#include <algorithm>
#include <optional>
#include <string>

namespace keel::inline KEEL_ABI::detail {

bool scalar_printer::print_wide_string(const std::byte* units, std::size_t count,
                                       std::size_t unit_size) {
    const std::optional<std::string> text = from_code_units(units, count, unit_size);
    return text && append_quoted(out_.text, *text);
}

void scalar_printer::print_enum(const saved_type& type, std::int64_t number) {
    if (const saved_enumerator* const named = find_saved_enumerator(type, number)) {
        out_.name(named->name);
        return;
    }
    const vector<saved_enumerator>& enumerators = type.definition->enumerators;
    enum_names names{enumerators.data(), enumerators.size()};
    names.joins_negative_flag = false;
    const std::string flags = can_join_names(*type.definition) ? names.names_of(number) : "";
    if (flags.empty()) {
        out_.integer(number);
    } else {
        out_.name(flags);
    }
}

void scalar_printer::print_bytes(std::string_view bytes) {
    out_.text += "{\"$bytes\": \"";
    std::string digits;
    for (const char byte : bytes) {
        digits.clear();
        append_hex(digits, byte);
        out_.text += digits;
    }
    out_.text += "\"}";
}

bool scalar_printer::can_join_names(const saved_definition& type) {
    const auto is_one_word = [](const saved_enumerator& each) {
        return !each.name.empty() && each.name.find_first_of("| \t\r\n") == std::string::npos;
    };
    const auto [known, is_new] = joinable_.try_emplace(&type);
    if (is_new) {
        known->second = std::all_of(type.enumerators.begin(), type.enumerators.end(), is_one_word);
    }
    return known->second;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/type_keys.ipp

#include <algorithm>
#include <cstdint>
#include <string>

namespace keel::inline KEEL_ABI::detail {

bool fits_one_line(type_code code, const vector<saved_type>& parts) noexcept {
    constexpr std::size_t most = 4;
    const auto is_simple = [is_tuple = code == type_code::tuple](const saved_type& part) {
        const type_code inner = value_type_of(part).code;
        return is_number(inner) || part.name == link_field ||
               (is_tuple && (inner < type_code::list || inner == type_code::enumeration));
    };
    return parts.size() <= most && std::all_of(parts.begin(), parts.end(), is_simple);
}

const prepared_key& type_keys::of_alternative(const saved_type& variant, std::size_t choice) {
    std::size_t first = first_alternatives_.find(&variant);
    if (first == 0) [[unlikely]] {
        first = alternatives_.size() + 1;
        for (const std::string& key : alternative_keys(variant)) {
            alternatives_.push_back(out_.prepare_key(key));
        }
        first_alternatives_[&variant] = static_cast<std::uint32_t>(first);
    }
    return alternatives_[first - 1 + choice];
}

void type_keys::prepare(const saved_definition& definition, field_keys& made) {
    made.keys.reserve(definition.fields.size());
    for (const saved_type& field : definition.fields) {
        made.keys.push_back(out_.prepare_key(key_of_field(field.name)));
    }
    made.fits_one_line = fits_one_line(definition.code, definition.fields);
    made.is_prepared = true;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/value_printer.ipp

#include <algorithm>

namespace keel::inline KEEL_ABI::detail {

bool value_printer::print(const saved_type& type, std::size_t depth) {
    if (!may_print(depth)) {
        return false;
    }
    switch (type.code) {
    case type_code::boolean:
        out_.boolean(in_.flag());
        return true;
    case type_code::string:
    case type_code::asset:
        scalars_.print_string(in_.string());
        return true;
    case type_code::enumeration:
        scalars_.print_enum(type, in_.signed_varint());
        return true;
    case type_code::ref:
    case type_code::weak:
        print_handle(in_.object_number());
        return true;
    case type_code::shared_array:
        return print_shared(type, depth);
    case type_code::list:
        return print_elements(type, in_.count(), depth);
    case type_code::array:
        pass_filler(type.length);
        return print_elements(type, type.length, depth);
    case type_code::tuple:
        return print_tuple(type, depth);
    case type_code::map:
        return print_map(type, depth);
    case type_code::optional:
        return print_optional(type, depth);
    case type_code::variant:
        return print_variant(type, depth);
    case type_code::record:
        return print_struct(*type.definition, keys_.of(*type.definition).fits_one_line, depth);
    default:
        out_.numbers(type.code, in_.take(type.plain_size), 1);
        return true;
    }
}

bool value_printer::print_root() {
    const saved_type& type = message_.root_type;
    if (type.code != type_code::record) {
        return print(type);
    }
    return may_print(0) && print_struct(*type.definition, json_layout::many_lines, 0);
}

bool value_printer::print_fields(json_layout::group& fields, const saved_definition& owner,
                                 std::size_t depth) {
    const prepared_key* next_key = keys_.of(owner).keys.data();
    for (const saved_type& field : owner.fields) {
        const prepared_key& key = *next_key++;
        if (field.code == type_code::omissible && !in_.flag()) {
            continue;
        }
        fields.key(key);
        if (!print(value_type_of(field), depth)) {
            return false;
        }
    }
    return true;
}

void value_printer::print_handle(object_id target) {
    if (target != 0) {
        out_.name(message_.id_of(target));
    } else {
        out_.text += "null";
    }
}

bool value_printer::may_print(std::size_t depth) {
    return (out_.text.size() <= size_limit_ || fail_size()) && depth_.allows(depth, failure);
}

bool value_printer::fail_size() {
    failure =
        make_error(errc::limit_exceeded, {"the text takes more bytes than limits.size allows"});
    return false;
}

bool value_printer::print_shared(const saved_type& type, std::size_t depth) {
    const std::size_t mark = in_.count();
    if (mark == empty_array_mark) {
        return print_elements(type, 0, depth);
    }
    const body_index::shared_array* const array = index_.find_array(mark, in_.next);
    if (array == nullptr) {
        return print_elements(type, in_.count(), depth);
    }
    const std::byte* const after = mark == new_array_mark ? array->end : in_.next;
    const auto print_array = [&] {
        move_to(array->begin);
        print_elements(type, in_.count(), depth);
    };
    if (arrays_ == nullptr) {
        print_array();
    } else {
        arrays_->print_id(out_, array, print_array);
    }
    move_to(after);
    return !failure;
}

bool value_printer::print_elements(const saved_type& type, std::size_t count, std::size_t depth) {
    constexpr std::size_t widest_row = 512; // in bytes of the binary form
    const saved_type& element = type.parts[0];
    if (type.is_wide_string && scalars_.print_wide_string(in_.next, count, element.plain_size)) {
        in_.take(count * element.plain_size);
        return true;
    }
    if (out_.kinds != nullptr && is_list(type.code)) {
        out_.note_kind(is_handle(element.code) ? container_kind::handles : container_kind::list);
    }
    if (is_number(element.code)) {
        return print_numbers(element, count, depth + 1);
    }
    if (count > row_length && element.plain_size != 0 && element.plain_size <= widest_row) {
        return print_table(element, count, depth + 1);
    }
    const bool shares_lines = element.code == type_code::boolean;
    json_layout::group items{out_, '[', shares_lines && count <= row_length};
    for (std::size_t index = 0; index < count; ++index) {
        items.item(!shares_lines || index % row_length == 0);
        if (!print(element, depth + 1)) {
            return false;
        }
    }
    items.close();
    return true;
}

bool value_printer::print_numbers(const saved_type& element, std::size_t count, std::size_t depth) {
    const bool is_one_line = count <= row_length;
    const bool is_real = element.code == type_code::f32 || element.code == type_code::f64;
    const std::size_t per_line = is_real && !is_one_line ? row_length / 2 : row_length;
    json_layout::group lines{out_, '[', is_one_line};
    while (count != 0) {
        const std::size_t in_line = (std::min)(count, per_line);
        lines.item();
        if (!may_print(depth)) {
            return false;
        }
        out_.numbers(element.code, in_.take(in_line * element.plain_size), in_line);
        count -= in_line;
    }
    lines.close();
    return true;
}

bool value_printer::print_table(const saved_type& element, std::size_t count, std::size_t depth) {
    const auto may_enter = [&](std::size_t level) { return may_print(depth + level); };
    return table_printer{out_, keys_, may_enter}.print(element, count, in_);
}

bool value_printer::print_tuple(const saved_type& type, std::size_t depth) {
    pass_filler(type.parts.size());
    json_layout::group items{out_, '[', fits_one_line(type.code, type.parts)};
    for (const saved_type& part : type.parts) {
        items.item();
        if (!print(part, depth + 1)) {
            return false;
        }
    }
    items.close();
    return true;
}

bool value_printer::print_map(const saved_type& type, std::size_t depth) {
    const bool is_object =
        type.parts[0].code == type_code::string && index_.has_plain_keys(in_.next);
    out_.note_kind(container_kind::map);
    json_layout::group entries{out_, is_object ? '{' : '[', json_layout::many_lines};
    for (std::size_t left = in_.count(); left != 0; --left) {
        if (is_object) {
            entries.key(in_.string());
        } else {
            entries.item();
            out_.text += '[';
            if (!print(type.parts[0], depth + 2)) {
                return false;
            }
            out_.text += ", ";
        }
        if (!print(type.parts[1], depth + 2)) {
            return false;
        }
        if (!is_object) {
            out_.text += ']';
        }
    }
    entries.close();
    return true;
}

bool value_printer::print_optional(const saved_type& type, std::size_t depth) {
    if (!in_.flag()) {
        out_.text += "null";
        return true;
    }
    if (!may_be_null(type.parts[0].code)) {
        return print(type.parts[0], depth + 1);
    }
    out_.text += '[';
    const bool is_printed = print(type.parts[0], depth + 1);
    out_.text += ']';
    return is_printed;
}

bool value_printer::print_variant(const saved_type& type, std::size_t depth) {
    const std::size_t choice = in_.count();
    out_.text += '{';
    out_.key(keys_.of_alternative(type, choice));
    const bool is_printed = print(type.parts[choice], depth + 1);
    out_.text += '}';
    return is_printed;
}

bool value_printer::print_struct(const saved_definition& type, bool is_one_line,
                                 std::size_t depth) {
    pass_filler(type.fields.size());
    json_layout::group fields{out_, '{', is_one_line};
    if (!print_fields(fields, type, depth + 1)) {
        return false;
    }
    fields.close();
    return true;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/wide_string_marker.ipp

#include <cstddef>
#include <optional>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The type of a field's value, without the wrapper of a field that a text may leave out.
inline saved_type& without_omissible(saved_type& field) noexcept {
    return field.code == type_code::omissible ? field.parts[0] : field;
}

/// Walks a schema and the program's types side by side, and visits each definition once.
class wide_string_marker {
public:
    explicit wide_string_marker(schema& all) : schema_(all), is_seen_(all.definitions.size()) {}

    /// Marks a type. The definitions that it mentions are left for `mark_pending`.
    inline void mark_type(saved_type& saved, const shape& current);

    inline void enqueue(const saved_definition& saved, const shape& current);

    void mark_pending() {
        while (!pending_.empty()) {
            const auto [saved, current] = pending_.back();
            pending_.pop_back();
            mark_definition(*saved, *current);
        }
    }

private:
    /// It matches fields by name, because kept fields may lie between the program's own.
    inline void mark_definition(saved_definition& saved, const shape& current);

    schema& schema_;
    vector<bool> is_seen_;
    vector<std::pair<saved_definition*, const shape*>> pending_;
};

void wide_string_marker::enqueue(const saved_definition& saved, const shape& current) {
    if (!is_seen_[saved.index]) {
        is_seen_[saved.index] = true;
        pending_.emplace_back(schema_.definitions[saved.index].get(), &current);
    }
}

void wide_string_marker::mark_definition(saved_definition& saved, const shape& current) {
    for (const saved_definition* const base : saved.bases) {
        for (const shape_source each : current.parts) {
            if (each().name == base->name) {
                enqueue(*base, each());
            }
        }
    }
    for (std::size_t index = 0; index < saved.fields.size(); ++index) {
        saved_type& field = saved.fields[index];
        const bool is_in_order =
            index < current.fields.size() && current.fields[index].notes.name == field.name;
        if (const field_shape* const found =
                is_in_order ? &current.fields[index] : field_named(current.fields, field.name)) {
            mark_type(without_omissible(field), found->type());
        }
    }
}

void wide_string_marker::mark_type(saved_type& saved, const shape& current) {
    if (saved.code != current.code) {
        return;
    }
    if (saved.definition != nullptr) {
        enqueue(*saved.definition, current);
        return;
    }
    saved.is_wide_string =
        is_wide_string(current) && saved.parts[0].code == current.parts[0]().code;
    for (std::size_t index = 0; index < saved.parts.size() && index < current.parts.size();
         ++index) {
        mark_type(saved.parts[index], current.parts[index]());
    }
}

void mark_wide_strings(const catalog& types, saved_message& message, const shape* root_type) {
    schema& all = *message.types.get();
    wide_string_marker marker{all};
    if (root_type != nullptr) {
        marker.mark_type(message.root_type, *root_type);
    }
    for (const auto& each : all.definitions) {
        if (const class_info* const info =
                each->code == type_code::object ? types.find(each->name) : nullptr) {
            marker.enqueue(*each, keel_codec(*info).form());
        }
    }
    marker.mark_pending();
}

/// Copies the marks from the types that kept data has to those that it was just saved with.
class wide_string_copier {
public:
    explicit wide_string_copier(saved_message& message)
        : message_(message), schema_(*message.types.get()), is_seen_(schema_.definitions.size()) {}

    /// Copies those of one type, and of the structs that it mentions.
    inline void copy(saved_type& whole_to, const saved_type& whole_from);

    /// Copies those of the kept fields of an object. `layout` is null if it has none.
    inline void copy_fields(object_id object, const kept_class* layout);

    /// Whether no object of this one's class has been given to `copy_fields`.
    [[nodiscard]] bool is_of_new_class(object_id object) const noexcept {
        return !is_seen_[message_.class_of(object).index];
    }

private:
    const saved_message& message_;
    schema& schema_;
    vector<bool> is_seen_;
    vector<std::pair<saved_type*, const saved_type*>> pending_;
};

void wide_string_copier::copy(saved_type& whole_to, const saved_type& whole_from) {
    pending_.emplace_back(&whole_to, &whole_from);
    while (!pending_.empty()) {
        saved_type& to = without_omissible(*pending_.back().first);
        const saved_type& from = value_type_of(*pending_.back().second);
        pending_.pop_back();
        to.is_wide_string = to.is_wide_string || from.is_wide_string;
        if (to.definition != nullptr && detail::exchange(is_seen_[to.definition->index], true)) {
            continue;
        }
        vector<saved_type>& parts =
            to.definition != nullptr ? schema_.definitions[to.definition->index]->fields : to.parts;
        for (std::size_t index = 0; index < parts.size(); ++index) {
            pending_.emplace_back(&parts[index], &inner_types(from)[index]);
        }
    }
}

void wide_string_copier::copy_fields(object_id object, const kept_class* layout) {
    is_seen_[message_.class_of(object).index] = true;
    if (layout == nullptr) {
        return;
    }
    // The layout has the fields in the order of the object's record.
    const kept_class::field* next = layout->fields.data();
    for (const saved_definition* const level : message_.lineage_of(object).levels) {
        for (saved_type& field : schema_.definitions[level->index]->fields) {
            if (const saved_type* const from = (next++)->saved) {
                copy(field, *from);
            }
        }
    }
}

void mark_kept_wide_strings(saved_message& message, objects_by_number objects) {
    wide_string_copier copier{message};
    for (object_id each = 1; each <= objects.size(); ++each) {
        if (copier.is_of_new_class(each)) {
            const kept_data* const kept = kept_of(*objects[each - 1]);
            copier.copy_fields(each, kept != nullptr ? kept->layout.get() : nullptr);
        }
    }
}

void mark_kept_wide_strings(saved_message& message,
                            std::span<const counted_ptr<kept_class>> layouts) {
    wide_string_copier copier{message};
    for (object_id each = 1; each <= message.object_count() && !layouts.empty(); ++each) {
        if (const std::size_t index = message.class_of(each).index;
            index < layouts.size() && copier.is_of_new_class(each)) {
            copier.copy_fields(each, layouts[index].get());
        }
    }
}

void copy_wide_strings(saved_message& message, const kept_value& root, objects_by_number objects) {
    mark_kept_wide_strings(message, objects);
    wide_string_copier copier{message};
    copier.copy(message.root_type, root.type);
    // The message has each sender's wires in order, without those whose targets are not in it.
    object_id sender = 0;
    const kept_wire* kept = nullptr;
    for (saved_wire& wire : message.wires) {
        if (detail::exchange(sender, wire.sender.id) != wire.sender.id) {
            kept = kept_of(*objects[sender - 1])->wires.data();
        }
        while (kept->target.get()->expired() ||
               kept->target.get()->target() != objects[wire.target.id - 1]) {
            ++kept;
        }
        for (std::size_t index = 0; index < wire.arguments.size(); ++index) {
            if (const std::optional<kept_value>& constant = kept->constants[index]) {
                copier.copy(wire.arguments[index].type, constant->type);
            }
        }
        ++kept;
    }
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/tape.ipp

#include <algorithm>
#include <cstring>

namespace keel::inline KEEL_ABI::detail {

json_tape::json_tape(std::string_view text) : text_(text) {
    // A text that keel wrote has a key or a value for about every ten bytes. This is only a guess,
    // so it does not matter if there is no memory for it.
    static_cast<void>(cells_.try_reserve(in_large_pages(text.size())));
}

std::string_view json_tape::find_string(node object, std::string_view key,
                                        std::string_view otherwise) const {
    const node found = find(object, key);
    return is(found, kind::string) ? string(found) : otherwise;
}

json_nodes json_tape::values_in(node container) const {
    json_nodes values;
    if (container != none && is_container(container)) {
        for_each_item(container, [&](node each) {
            values.push_back(is(container, kind::object) ? each + 1 : each);
            return true;
        });
    }
    return values;
}

std::string json_tape::describe(node at) const {
    constexpr std::size_t longest = 40;
    switch (kind_of(at)) {
    case kind::null:
        return "null";
    case kind::string:
        return string(at).size() <= longest ? concatenate({"\"", string(at), "\""}) : "a string";
    case kind::array:
        return concatenate({"an array of ", count(at)});
    case kind::object:
        return "an object";
    default:
        return std::string{spelling(at).substr(0, longest)};
    }
}

void json_tape::store_count(node container, std::size_t count) {
    // RapidJSON counts in 32 bits.
    if (std::uint64_t{extent(container)} >> 32U == 0) {
        counts_[offset(container)] = count;
    }
}

std::size_t json_tape::count_by_walking(node container) const {
    if (extent(container) >= many_items) {
        if (const auto known = counts_.find(offset(container)); known != counts_.end()) {
            return static_cast<std::size_t>(known->second);
        }
    }
    std::size_t found = 0;
    for_each_item(container, [&found](node) {
        ++found;
        return true;
    });
    return found;
}

std::size_t json_tape::find_long_extent(node at) const noexcept {
    return static_cast<std::size_t>(long_extents_.find(offset(at))->second);
}

void json_tape::store_long_extent(std::size_t start, std::size_t amount) {
    long_extents_[start] = amount;
}

void json_tape::set_unescaped(std::string_view contents) {
    cell(size() - 1) |= escape_flag;
    unescaped_ += contents;
    escaped_.push_back({offset(size() - 1), unescaped_.size()});
}

std::string_view json_tape::unescaped(std::size_t start) const noexcept {
    const escaped_string* const found =
        std::partition_point(escaped_.begin(), escaped_.end(),
                             [start](const escaped_string& each) { return each.offset < start; });
    const std::size_t first = found == escaped_.begin() ? 0 : found[-1].end;
    return {unescaped_.data() + first, found->end - first};
}

void json_tape::erase(node first, node end) {
    // Each container around the erased nodes gets smaller.
    for (node each = 0; each != first; ++each) {
        if (end_of(each) >= end) {
            const std::uint64_t stored =
                to_stored_extent(offset(each), extent(each) - (end - first));
            cell(each) = (cell(each) & ~(long_extent << extent_shift)) | stored;
            counts_.erase(offset(each));
        }
    }
    constexpr std::size_t cell_size = sizeof(std::uint64_t);
    std::memmove(cells_.data() + (first * cell_size), cells_.data() + (end * cell_size),
                 (size() - end) * cell_size);
    cells_.shorten(cells_.size() - ((end - first) * cell_size));
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/draft_writer.ipp

#include <algorithm>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

std::size_t draft_writer::define(const draft_definition& type, bool with_extras) {
    with_extras = with_extras && !type.extras.empty();
    const std::size_t place = (2 * type.number) + (with_extras ? 1 : 0);
    if (place >= indices_.size()) {
        indices_.resize(place + 1);
    }
    if (indices_[place] != 0) {
        return indices_[place] - 1;
    }
    for (const draft_definition* const base : type.bases) {
        define(*base, false);
    }
    defined_.push_back({&type, with_extras});
    indices_[place] = defined_.size();
    return defined_.size() - 1;
}

void draft_writer::write_type(binary_writer& out, const draft_type& type) {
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

bool draft_writer::has_class(std::string_view name) const noexcept {
    return std::any_of(defined_.begin(), defined_.end(), [name](const entry& each) {
        return each.type->code == type_code::object && each.type->name == name;
    });
}

void draft_writer::write_definitions(binary_writer& out, vector<source_mark>& marks) {
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
    for (std::size_t index = 0; index < defined_.size(); ++index) {
        const auto [type, with_extras] = defined_[index];
        marks.push_back({out.buffer().size(), type->source});
        out.put(static_cast<std::uint8_t>(type->code));
        if (type->code >= type_code::object) {
            out.put_string(type->name);
            out.put_varint(type->bases.size());
            for (const draft_definition* const base : type->bases) {
                out.put_varint(define(*base, false));
            }
        }
        out.put_varint(type->enumerators.size() + type->fields.size() +
                       (with_extras ? type->extras.size() : 0));
        write_enumerators(out, type->enumerators);
        const auto write = [&](const draft_field& field) { write_field(out, field, marks); };
        std::for_each(type->fields.begin(), type->fields.end(), write);
        if (with_extras) {
            std::for_each(type->extras.begin(), type->extras.end(), write);
        }
    }
}

void draft_writer::mark_wide_strings(schema& loaded) const {
    for (std::size_t index = 0; index < defined_.size() && index < loaded.definitions.size();
         ++index) {
        const draft_definition& type = *defined_[index].type;
        vector<saved_type>& fields = loaded.definitions[index]->fields;
        auto extra = type.extras.begin();
        for (std::size_t field_index = 0;
             field_index < fields.size() && field_index < type.fields.size() + type.extras.size();
             ++field_index) {
            const draft_field& field =
                field_index < type.fields.size() ? type.fields[field_index] : *extra++;
            saved_type& saved = fields[field_index];
            mark_wide_strings(saved.code == type_code::omissible ? saved.parts[0] : saved,
                              field.type);
        }
    }
}

void draft_writer::mark_wide_strings(saved_type& loaded, const draft_type& type) {
    if (loaded.code != type.code || loaded.parts.size() != type.parts.size() + type.extras.size()) {
        return;
    }
    loaded.is_wide_string = type.is_wide_string && loaded.parts[0].code == type.parts[0].code;
    auto extra = type.extras.begin();
    for (std::size_t index = 0; index < loaded.parts.size(); ++index) {
        mark_wide_strings(loaded.parts[index],
                          index < type.parts.size() ? type.parts[index] : *extra++);
    }
}

void draft_writer::write_enumerators(binary_writer& out, vector<draft_enumerator> all) {
    detail::sort(all, [](const draft_enumerator& left, const draft_enumerator& right) {
        return left.value < right.value;
    });
    for (const draft_enumerator& each : all) {
        out.put_string(each.name);
        out.put_signed_varint(each.value);
    }
}

void draft_writer::write_field(binary_writer& out, const draft_field& field,
                               vector<source_mark>& marks) {
    marks.push_back({out.buffer().size(), field.source});
    out.put_string(field.name);
    if (field.is_omissible) {
        out.put(static_cast<std::uint8_t>(type_code::omissible));
    }
    write_type(out, field.type);
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_input.ipp

#include <algorithm>

namespace keel::inline KEEL_ABI::detail {

bool text_input::fail(node at, errc code, text_parts reason) {
    error_offset_ = tape.offset(at);
    return errors.fail(code, concatenate(reason));
}

bool text_input::fail_type(node at, std::string_view wanted, errc code) {
    return fail(at, code, {"the file holds ", tape.describe(at), " where it needs ", wanted});
}

bool text_input::expect_keys(node object, std::initializer_list<std::string_view> known) {
    return expect(object, kind::object, "an object") && tape.for_each_item(object, [&](node key) {
        if (std::find(known.begin(), known.end(), tape.string(key)) != known.end()) {
            return true;
        }
        nearest_name nearest{tape.string(key)};
        for (const std::string_view each : known) {
            nearest.offer(each);
        }
        return fail(key, errc::bad_text,
                    {"the key \"", tape.string(key), "\" means nothing here", nearest.hint()});
    });
}

bool text_input::require(node object, std::string_view key, node& found) {
    found = tape.find(object, key);
    return found != json_tape::none ||
           fail(object, errc::bad_text, {"\"", key, "\" is missing here"});
}

bool text_input::require_string(node object, std::string_view key, node& found) {
    return require(object, key, found) &&
           (tape.is(found, kind::string) ||
            fail_type(found, concatenate({"a string for \"", key, "\""}), errc::bad_text));
}

bool text_input::has_stack_room(node at) {
    return stack_.has_room() || fail(at, errc::limit_exceeded, {stack_is_full});
}

error text_input::failure(std::string_view owner) {
    return with_line(errors.failure(owner), tape.text(), error_offset_);
}

error text_input::locate(const error& cause, node at) const {
    return with_line(cause, tape.text(), tape.offset(at));
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/problem_finder.ipp

#include <algorithm>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

std::vector<error> problem_finder::find_all(attempt load) {
    std::size_t loads_left = (std::max)(most_bytes_loaded / tape_.text().size(), fewest_loads);
    bool is_cut_short = false;
    while (!is_cut_short) {
        text_mistake mistake = text_mistake::other;
        const result<void> loaded = load(mistake);
        if (loaded || !record_and_remove(loaded.error(), mistake)) {
            break;
        }
        is_cut_short = found_.size() == most_problems || --loads_left == 0;
    }
    detail::sort(found_, [](const error& left, const error& right) {
        return left.offset() < right.offset();
    });
    if (is_cut_short) {
        found_.push_back(make_error(
            errc::limit_exceeded, {"there may be more problems; mend these, and validate again"}));
    }
    return std::move(found_);
}

json_nodes problem_finder::path_to(std::size_t offset) const {
    json_nodes path;
    for (node current = 0; tape_.is_container(current) && tape_.offset(current) < offset;) {
        node last = json_tape::none;
        tape_.for_each_item(current, [&](node each) {
            if (tape_.offset(each) > offset) {
                return false;
            }
            last = each;
            return true;
        });
        if (last == json_tape::none) {
            break;
        }
        path.push_back(last);
        current = tape_.is(current, kind::object) ? last + 1 : last;
    }
    return path;
}

bool problem_finder::record_and_remove(const error& cause, text_mistake mistake) {
    const auto offset = static_cast<std::size_t>(cause.offset().value_or(0));
    const json_nodes path = path_to(offset);
    const std::string_view section =
        path.empty() || !tape_.is(0, kind::object) ? "" : tape_.string(path[0]);
    const node unknown_id =
        mistake == text_mistake::unknown_id ? string_at(path, offset) : json_tape::none;
    // An error is not the file's fault if an earlier removal has caused it.
    const bool is_caused_by_removal =
        (mistake == text_mistake::unowned_object && has_removed_owner_) ||
        (unknown_id != json_tape::none && was_removed(tape_.string(unknown_id)));
    if (!is_caused_by_removal && !(section == "schema" && is_repeated(cause))) {
        found_.push_back(cause);
    }
    if (section == "wires" && path.size() > 1 && tape_.is(path[0] + 1, kind::array)) {
        tape_.erase_element(path[1]);
    } else if (section == "schema" && path.size() > 3 && starts_with_keys(path, 4)) {
        tape_.erase_key_and_value(path[3]);
    } else if (section == "objects" && path.size() > 1 && tape_.is(path[0] + 1, kind::array)) {
        remove_from_object(path, unknown_id);
    } else {
        return false;
    }
    return true;
}

bool problem_finder::starts_with_keys(const json_nodes& path, std::size_t count) const {
    return std::all_of(path.data(), path.data() + count - 1,
                       [this](node key) { return tape_.is(key + 1, kind::object); });
}

problem_finder::node problem_finder::string_at(const json_nodes& path, std::size_t offset) const {
    node current = 0;
    for (const node step : path) {
        current = tape_.is(current, kind::object) ? step + 1 : step;
    }
    return tape_.is(current, kind::string) && tape_.offset(current) <= offset ? current
                                                                              : json_tape::none;
}

void problem_finder::remove_from_object(const json_nodes& path, node unknown_id) {
    const std::string_view key =
        path.size() > 2 && tape_.is(path[1], kind::object) ? tape_.string(path[2]) : "$id";
    if (key == "$wires" && path.size() > 3 && tape_.is(path[2] + 1, kind::array)) {
        tape_.erase_element(path[3]);
        return;
    }
    has_removed_owner_ = true;
    if (key == "$id" || key == "$class" || key == prefab_field) {
        note_removal(path[1]);
        tape_.erase_element(path[1]);
    } else if (unknown_id != json_tape::none) {
        tape_.replace_string_with_null(unknown_id);
    } else if (path.size() > 3 && tape_.is(path[2] + 1, kind::object) &&
               tape_.count(path[2] + 1) > 1) {
        // Only one entry of a map goes. The others may own objects that have problems too.
        tape_.erase_key_and_value(path[3]);
    } else {
        tape_.erase_key_and_value(path[2]);
    }
}

void problem_finder::note_removal(node object) {
    const node id = tape_.find(object, "$id");
    if (!tape_.is(id, kind::string)) {
        return;
    }
    removed_ids_.insert(tape_.string(id));
    if (tape_.find(object, prefab_field) == json_tape::none) {
        return;
    }
    if (std::string prefix = prefix_of_instance(tape_, object); !prefix.empty()) {
        removed_prefixes_.push_back(std::move(prefix));
    }
    if (const node members = tape_.find(object, members_field); tape_.is(members, kind::object)) {
        for (const node each : tape_.values_in(members)) {
            removed_ids_.insert(tape_.string(each - 1));
        }
    }
}

bool problem_finder::was_removed(std::string_view id) const {
    return removed_ids_.contains(id) ||
           std::any_of(removed_prefixes_.begin(), removed_prefixes_.end(),
                       [id](const std::string& prefix) { return id.starts_with(prefix); });
}

bool problem_finder::is_repeated(const error& cause) const {
    return std::any_of(found_.begin(), found_.end(), [&](const error& each) {
        return each.code() == cause.code() && each.reason() == cause.reason();
    });
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/implied_definitions.ipp

namespace keel::inline KEEL_ABI::detail {

draft_definition& implied_definitions::class_with(std::string_view name, draft_definition* base,
                                                  const vector<draft_field>& fields,
                                                  json_tape::node source) {
    return find_or_add(type_code::object, name, base, fields, source);
}

draft_definition& implied_definitions::find_or_add(type_code code, std::string_view name,
                                                   draft_definition* base,
                                                   const vector<draft_field>& fields,
                                                   json_tape::node source) {
    signature_.clear();
    add_number(static_cast<std::size_t>(code));
    add_name(name);
    add_number(base == nullptr ? 0 : base->number + 1);
    for (const draft_field& each : fields) {
        add_name(each.name);
        add_number(each.is_omissible ? 1 : 0);
        add_type(each.type);
    }
    draft_definition*& known = by_signature_[signature_];
    if (known == nullptr) {
        known = &add_definition(definitions_);
        known->code = code;
        known->name = name;
        known->source = source;
        known->fields = fields;
        if (base != nullptr) {
            known->bases.push_back(base);
        }
    }
    return *known;
}

void implied_definitions::add_number(std::size_t number) {
    for (; number >= 0x80; number >>= 7U) {
        signature_ += static_cast<char>(number | 0x80U);
    }
    signature_ += static_cast<char>(number);
}

void implied_definitions::add_name(std::string_view name) {
    add_number(name.size());
    signature_ += name;
}

void implied_definitions::add_type(const draft_type& type) {
    add_number(static_cast<std::size_t>(type.code));
    if (type.definition != nullptr) {
        add_number(type.definition->number);
    } else if (type.code >= type_code::list) {
        add_number(type.is_wide_string ? 1 : 0);
        add_number(type.length);
        add_number(type.parts.size());
        for (const draft_type& part : type.parts) {
            add_name(part.name);
            add_type(part);
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/program_drafter.ipp

#include <algorithm>
#include <string>

namespace keel::inline KEEL_ABI::detail {

draft_type program_drafter::from_shape(const shape& type, std::size_t depth) {
    // A bitset may be typed with any number of bits.
    const bool has_bits = type.code == type_code::array && type.actions->bits != nullptr;
    draft_type made{has_bits ? type_code::list : type.code, has_bits ? 0 : type.length};
    made.program_type = &type;
    made.is_from_program = true;
    made.is_wide_string = is_wide_string(type);
    if (type.code >= type_code::record) {
        made.definition = &definition_of(type);
    } else if (depth + 2 == schema_depth_limit) { // a codec that contains itself
        return {type_code::tuple};
    }
    for (std::size_t index = 0; made.definition == nullptr && index < type.parts.size(); ++index) {
        made.parts.push_back(from_shape(type.parts[index](), depth + 1));
        made.parts.back().name = type.labels.empty() ? "" : type.labels[index]();
    }
    return made;
}

draft_definition& program_drafter::definition_of(const shape& type) {
    draft_definition*& known = known_[&type];
    if (known != nullptr) {
        return *known;
    }
    draft_definition& made = add_definition(definitions_);
    known = &made;
    made.code = type.code;
    made.name = type.name;
    made.program_types = {&type};
    made.is_from_program = true;
    for (const shape_source base : type.parts) {
        made.bases.push_back(&definition_of(base()));
    }
    for (const enumerator_entry& each : type.enumerators) {
        made.enumerators.push_back({each.notes.name, each.value});
    }
    made.fields.reserve(type.fields.size());
    for (const field_shape& field : type.fields) {
        made.fields.push_back({field.notes.name, from_shape(field.type())});
        made.fields.back().is_from_program = true;
    }
    return made;
}

/// Whether a declared type equals one of the program's, as far as its first few levels show.
inline bool has_same_structure(const draft_type& type, const shape& current,
                               std::size_t depth = 0) {
    constexpr std::size_t deepest = 4;
    if (type.code != current.code || depth == deepest) {
        return type.code == current.code;
    }
    if (type.definition != nullptr) {
        const vector<draft_field>& fields = type.definition->fields;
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

/// A type as the schema declares it, without what its values and the program have added.
inline draft_type as_declared(const draft_type& type) {
    draft_type made{type.code, type.length, type.definition, {}, type.name};
    made.is_wide_string = type.is_wide_string;
    for (const draft_type& each : type.parts) {
        made.parts.push_back(as_declared(each));
    }
    return made;
}

draft_definition& program_drafter::copy_for(draft_definition& shared, const shape& current) {
    draft_definition* last = &shared;
    for (draft_definition* each = &shared; each != nullptr; each = each->next_copy) {
        if (each->program_types[0] == &current) {
            return *each;
        }
        last = each;
    }
    draft_definition& made = add_definition(definitions_);
    last->next_copy = &made;
    made.code = shared.code;
    made.name = shared.name;
    made.source = shared.source;
    made.program_types = {&current};
    for (const draft_field& each : shared.fields) {
        made.fields.push_back({each.name, as_declared(each.type), each.source});
        made.fields.back().is_omissible = each.is_omissible;
    }
    return made;
}

void program_drafter::link(draft_type& type, const shape& current, const catalog& types) {
    // The loader converts between arrays and lists, and between types of numbers.
    const auto has_elements = [](type_code code) {
        return is_list(code) || code == type_code::array;
    };
    if (type.code != current.code && !(has_elements(type.code) && has_elements(current.code)) &&
        !(is_number(type.code) && is_number(current.code))) {
        return;
    }
    // Once a type is linked, values may have been read with its definition.
    if (type.code == type_code::record && type.program_type == nullptr &&
        !type.definition->program_types.empty()) {
        const shape& first = *type.definition->program_types[0];
        if (&first != &current &&
            !(has_same_structure(type, first) && has_same_structure(type, current))) {
            type.definition = &copy_for(*type.definition, current);
        }
    }
    type.program_type = &current;
    if (type.is_wide_string && is_wide_string(current)) {
        type.parts[0].code = current.parts[0]().code; // so that the string is encoded for it
    }
    if (type.definition != nullptr && type.definition->program_types.empty()) {
        type.definition->program_types = {&current};
    }
    // Alternatives are matched by label, and by structure too if several have that label. The parts
    // of other types are matched by position.
    for (std::size_t index = 0; index < type.parts.size(); ++index) {
        if (current.labels.empty()) {
            if (index < current.parts.size()) {
                link(type.parts[index], current.parts[index](), types);
            }
            continue;
        }
        const std::string label = updated_label(type.parts[index].name, current, types);
        const auto has_label = [&](label_source each) { return each() == label; };
        const bool is_repeated =
            std::count_if(current.labels.begin(), current.labels.end(), has_label) > 1;
        for (std::size_t other = 0; other < current.parts.size(); ++other) {
            if (has_label(current.labels[other]) &&
                (!is_repeated || has_same_structure(type.parts[index], current.parts[other]()))) {
                link(type.parts[index], current.parts[other](), types);
            }
        }
    }
}

const field_shape* find_program_field(const draft_definition& type, std::string_view name) {
    const auto find = [&](std::string_view later) -> const field_shape* {
        for (const shape* const owner : type.program_types) {
            for (const field_shape& field : owner->fields) {
                if (field.notes.name == later) {
                    return &field;
                }
            }
        }
        return nullptr;
    };
    return find_renamed(name, slice_of(type.program_types), find);
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/schema_parser.ipp

#include <algorithm>

namespace keel::inline KEEL_ABI::detail {

bool schema_parser::open(node schema) {
    return in_.expect_keys(schema, {"root", "classes", "facets", "structs", "enums"}) &&
           list_declarations(tape_.find(schema, "classes"), type_code::object) &&
           list_declarations(tape_.find(schema, "facets"), type_code::facet) &&
           list_declarations(tape_.find(schema, "structs"), type_code::record) &&
           list_declarations(tape_.find(schema, "enums"), type_code::enumeration);
}

bool schema_parser::find_class(std::string_view name, draft_definition*& found) {
    const auto entry = declared_.find(name);
    found = nullptr;
    return entry == declared_.end() || entry->second.code != type_code::object ||
           (begin_definition(entry->second, found, 0) && read_pending_members());
}

bool schema_parser::read_lone_type(node at, draft_type& type) {
    return read_type(at, type, 0) && read_pending_members();
}

bool schema_parser::list_declarations(node section, type_code code) {
    return section == json_tape::none ||
           (in_.expect(section, kind::object, "an object") &&
            tape_.for_each_item(section, [&](node key) {
                return in_.expect(key + 1, kind::object, "an object") &&
                       (declared_.emplace(tape_.string(key), declaration{code, key}).second ||
                        in_.fail(key, errc::bad_text,
                                 {"the schema has ", tape_.string(key), " twice"}));
            }));
}

bool schema_parser::fail_depth(node at) {
    return in_.fail(at, errc::limit_exceeded,
                    {"the schema is nested more than ", schema_depth_limit,
                     " deep, or a class derives from itself"});
}

bool schema_parser::check_depth(node at, std::size_t depth) {
    return depth == schema_depth_limit ? fail_depth(at) : in_.has_stack_room(at);
}

bool schema_parser::begin_definition(declaration& entry, draft_definition*& found,
                                     std::size_t depth) {
    if (entry.definition != nullptr) {
        found = entry.definition;
        return entry.has_read_bases || fail_depth(entry.key);
    }
    found = entry.definition = &add_definition(definitions_);
    found->code = entry.code;
    found->source = entry.key;
    pending_.push_back(found);
    const bool is_class = entry.code >= type_code::object;
    const node name = is_class ? tape_.find(entry.key + 1, "$name") : json_tape::none;
    const node bases = is_class ? tape_.find(entry.key + 1, "$bases") : json_tape::none;
    found->name = tape_.string(tape_.is(name, kind::string) ? name : entry.key);
    entry.has_read_bases =
        bases == json_tape::none ||
        (in_.expect(bases, kind::array, "an array") &&
         tape_.for_each_item(bases, [&](node each) { return read_base(entry, each, depth); }));
    return entry.has_read_bases;
}

bool schema_parser::read_base(declaration& entry, node at, std::size_t depth) {
    const auto base =
        tape_.is(at, kind::string) ? declared_.find(tape_.string(at)) : declared_.end();
    const bool may_be_parent = entry.code == type_code::object && entry.definition->bases.empty();
    if (base == declared_.end() || !(base->second.code == type_code::facet ||
                                     (base->second.code == type_code::object && may_be_parent))) {
        return in_.fail_type(at, "a facet of the schema, or first a class", errc::bad_text);
    }
    if (!check_depth(at, depth)) {
        return false;
    }
    if (!begin_definition(base->second, entry.definition->bases.emplace_back(), depth + 1)) {
        return false;
    }
    entry.depth = (std::max)(entry.depth, base->second.depth + 1);
    return entry.depth < schema_depth_limit || fail_depth(at);
}

bool schema_parser::read_pending_members() {
    while (!pending_.empty()) {
        draft_definition& next = *pending_.back();
        pending_.pop_back();
        numbers_.clear();
        next.fields.reserve(next.code == type_code::enumeration ? 0 : tape_.count(next.source + 1));
        if (!tape_.for_each_item(next.source + 1,
                                 [&](node key) { return read_member(next, key); })) {
            return false;
        }
    }
    return true;
}

bool schema_parser::read_member(draft_definition& owner, node key) {
    const std::string_view name = tape_.string(key);
    if (owner.code == type_code::enumeration) {
        std::int64_t number = 0;
        if (!get_whole_number(tape_, key + 1, number) || !numbers_.insert(number).second) {
            return in_.fail_type(key + 1, "a number that no other enumerator has", errc::bad_text);
        }
        owner.enumerators.push_back({name, number});
        return true;
    }
    if (owner.code >= type_code::object && (name == "$name" || name == "$bases")) {
        return true;
    }
    owner.fields.push_back({field_of_key(name), {}, key});
    return read_type(key + 1, owner.fields.back().type, 1);
}

bool schema_parser::read_type(node at, draft_type& type, std::size_t depth) {
    if (!check_depth(at, depth)) {
        return false;
    }
    if (tape_.is(at, kind::string)) {
        type.code = code_named(tape_.string(at), type_code::boolean, type_code::asset);
        const auto entry = declared_.find(tape_.string(at));
        if (type.code == type_code{} && entry != declared_.end() &&
            entry->second.code < type_code::object) {
            type.code = entry->second.code;
            return begin_definition(entry->second, type.definition, 0);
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
    // Any other type is an object with one key, as in {"list": "f32"}. An array also has "length".
    node inside = json_tape::none;
    if (tape_.is(at, kind::object)) {
        tape_.for_each_item(at, [&](node key) {
            type.code = code_named(tape_.string(key), type_code::list, type_code::shared_array);
            inside = key + 1;
            return type.code == type_code{};
        });
    }
    if (type.code == type_code{} || tape_.count(at) != (type.code == type_code::array ? 2U : 1U)) {
        return in_.fail_type(at, "a type", errc::bad_text);
    }
    if (has_listed_parts(type.code)) {
        return read_parts(inside, type, depth + 1);
    }
    return (type.code != type_code::array || read_length(at, type)) &&
           read_type(inside, type.parts.emplace_back(), depth + 1);
}

bool schema_parser::read_length(node array_type, draft_type& type) {
    node at = 0;
    return in_.require(array_type, "length", at) && (get_whole_number(tape_, at, type.length) ||
                                                     in_.fail_type(at, "a length", errc::bad_text));
}

bool schema_parser::read_parts(node parts, draft_type& type, std::size_t depth) {
    if (!tape_.is(parts, kind::array) || (type.code == type_code::map && tape_.count(parts) != 2)) {
        return in_.fail_type(parts, type.code == type_code::map ? "two types" : "an array",
                             errc::bad_text);
    }
    return tape_.for_each_item(parts, [&](node each) {
        draft_type& part = type.parts.emplace_back();
        if (type.code != type_code::variant) {
            return read_type(each, part, depth);
        }
        if (!tape_.is_pair(each) || !tape_.is(each + 1, kind::string)) {
            return in_.fail_type(each, "a label and a type", errc::bad_text);
        }
        part.name = tape_.string(each + 1);
        return read_type(each + 2, part, depth);
    });
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/type_resolver.ipp

#include <algorithm>
#include <array>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

bool type_resolver::read_declared(node at, draft_type& type, const shape* current) {
    if (!schema.read_lone_type(at, type)) {
        return false;
    }
    if (current != nullptr) {
        program.link(type, *current, types);
    }
    return true;
}

bool type_resolver::find_class(node name, draft_definition*& found) {
    const std::string_view key = in_.tape.string(name);
    if (const name_table::entry* const known = class_indices_.find(key)) {
        found = classes_[known->second];
        return true;
    }
    if (!schema.find_class(key, found) || !complete_class(name, found)) {
        return false;
    }
    class_indices_[key] = classes_.size();
    classes_.push_back(found);
    return true;
}

bool type_resolver::index_members_once(draft_definition& type, node at) {
    type.is_indexed = true;
    definition_set seen;
    return add_members(type, type, seen, at);
}

bool type_resolver::find_field(draft_definition& type, std::string_view name, node key,
                               std::size_t& index) {
    if (const auto known = type.indices.find(name); known != type.indices.end()) {
        index = known->second;
        return true;
    }
    const field_shape* const current = find_program_field(type, name);
    const vector<const field_conversion*> conversions =
        find_conversions_of(name, current, {}, slice_of(type.program_types));
    const bool is_former_name =
        !conversions.empty() && (current == nullptr || current->notes.name != name);
    if (current != nullptr && !is_former_name) {
        // A renamed field may be in the draft already, under another of its names.
        for (index = 0; index < type.all_fields.size(); ++index) {
            if (find_program_field(type, type.all_fields[index]->name) == current) {
                return type.indices.insert({name, index}).second && in_.spend_effort(key, index);
            }
        }
    }
    draft_field& added = type.extras.emplace_back(draft_field{name, {}, key});
    added.is_omissible = true;
    added.is_from_program = current != nullptr || is_former_name;
    added.is_untyped = !added.is_from_program;
    added.type = added.is_untyped ? untyped_stand_in()
                                  : program.from_shape(is_former_name ? conversions[0]->old_type()
                                                                      : current->type());
    index = type.indices[name] = type.all_fields.size();
    type.all_fields.push_back(&added);
    has_changed = has_changed || type.is_used;
    if (!added.is_untyped || policy_ != unknown::keep) {
        return true;
    }
    // The loader drops a retired field even with unknown::keep, so that one needs no type.
    const bool is_dropped =
        !is_for_document && (type.is_retired || is_retired(name, slice_of(type.program_types)));
    return is_dropped ||
           fail_untyped(key, "the field", name, errc::unknown_name, suggest_field(type, name));
}

std::string type_resolver::suggest_name(node at, errc code) const {
    for (const box<draft_definition>& each : definitions_) {
        const draft_definition& type = *each;
        if (code == errc::unregistered_class && type.source == at) {
            return suggest_class(types, type.name);
        }
        for (const draft_field* const field : type.all_fields) {
            if (code == errc::unknown_name && field->source == at && !field->is_from_program) {
                return suggest_field(type, field->name);
            }
        }
    }
    return {};
}

void type_resolver::choose_type(const draft_definition& type, draft_field& field, node value) {
    for (const field_conversion* const each : find_conversions_of(
             field.name, find_program_field(type, field.name), {}, slice_of(type.program_types))) {
        if (!could_be(value, field.type.code) && could_be(value, each->old_type().code)) {
            field.type = program.from_shape(each->old_type());
        }
    }
}

bool type_resolver::could_be(node value, type_code code) const noexcept {
    switch (in_.tape.kind_of(value)) {
    case json_tape::kind::null:
        return may_be_null(code);
    case json_tape::kind::boolean:
        return code == type_code::boolean || code == type_code::optional;
    case json_tape::kind::string:
        return is_text(code) || code == type_code::enumeration || may_be_null(code);
    case json_tape::kind::array:
        return code >= type_code::list && code < type_code::record && code != type_code::variant;
    case json_tape::kind::object:
        return code >= type_code::list && code <= type_code::record;
    default:
        return is_number(code) || code == type_code::optional;
    }
}

bool type_resolver::fail_untyped(node at, std::string_view what, std::string_view name, errc code,
                                 std::string_view suggestion) {
    if (has_only_schema()) {
        return in_.fail(
            at, code,
            {what, " ", name, " is not in the file's schema; ", missing_type_advice, suggestion});
    }
    return in_.fail(at, code,
                    {what, " ", name,
                     " is neither in the file's schema nor in this program, so "
                     "nothing says how to read it",
                     suggestion});
}

bool type_resolver::complete_class(node at, draft_definition*& type) {
    const std::string_view name = type != nullptr ? type->name : in_.tape.string(at);
    const class_info* const info = types.find_saved(name);
    if (type == nullptr && info != nullptr && !info->type().is_facet()) {
        type = &program.definition_of(keel_codec(*info).form());
    } else if (type == nullptr) {
        type = &add_definition(definitions_);
        type->code = type_code::object;
        type->name = name;
        // The text does not give its bases, so any class of the program may have retired it.
        const std::vector<const class_info*> all = types.classes();
        const auto retiring = std::find_if(all.begin(), all.end(), [&](const class_info* each) {
            return is_retired(name, std::array{&keel_codec(*each).form()});
        });
        if (retiring != all.end()) {
            type->bases.push_back(&program.definition_of(keel_codec(**retiring).form()));
            type->is_retired = true;
        } else if (policy_ == unknown::keep) {
            return fail_untyped(at, "the class", name, errc::unregistered_class,
                                suggest_class(types, name));
        }
    }
    type->source = at;
    // The loader may load an unknown class as its nearest base that the program has.
    const class_info* nearest = info;
    for (const draft_definition* level = type; nearest == nullptr && !level->bases.empty();) {
        level = level->bases[0];
        nearest = types.find_saved(level->name);
    }
    type->program_types = nearest != nullptr ? lineage_shapes(*nearest) : vector<const shape*>{};
    return true;
}

bool type_resolver::add_members(draft_definition& type, draft_definition& level,
                                definition_set& seen, node at) {
    if (!in_.spend_effort(at, 1 + level.bases.size() + level.fields.size()) ||
        !in_.has_stack_room(at)) {
        return false;
    }
    for (draft_definition* const base : level.bases) {
        if (seen.insert(base).second && !add_members(type, *base, seen, at)) {
            return false;
        }
    }
    for (std::size_t index = 0; index < level.enumerators.size(); ++index) {
        type.indices.insert({level.enumerators[index].name, index});
    }
    for (draft_field& field : level.fields) {
        if (!type.indices.insert({field.name, type.all_fields.size()}).second) {
            return in_.fail(field.source, errc::bad_text,
                            {type.name, " has the field ", field.name, " twice"});
        }
        type.all_fields.push_back(&field);
        field.next_field = type.all_fields.size();
        if (const field_shape* const current =
                field.is_from_program ? nullptr : find_program_field(type, field.name)) {
            program.link(field.type, current->type(), types);
        }
    }
    return true;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/alternative_finder.ipp

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

std::size_t bare_alternative(const json_tape& tape, json_tape::node at, const draft_type& type) {
    const std::size_t none = type.parts.size();
    const auto first = [&](type_code lowest, type_code highest) {
        const auto is_wanted = [=](const draft_type& each) {
            return each.code >= lowest && each.code <= highest;
        };
        return static_cast<std::size_t>(
            std::find_if(type.parts.begin(), type.parts.end(), is_wanted) - type.parts.begin());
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
    const std::size_t integer = first(type_code::i8, type_code::u64);
    const std::size_t real = first(type_code::f32, type_code::f64);
    std::int64_t with_sign = 0;
    std::uint64_t without_sign = 0;
    const bool is_whole =
        get_whole_number(tape, at, with_sign) || get_whole_number(tape, at, without_sign);
    return real == none || (is_whole && integer != none) ? integer : real;
}

/// Whether a value has exactly the fields or the length of a type, in its first few levels.
inline bool matches_layout(const json_tape& tape, json_tape::node at, const draft_type& type,
                           std::size_t depth = 0) {
    constexpr std::size_t deepest = 4;
    if (depth == deepest || (type.code != type_code::record && type.code != type_code::array)) {
        return true;
    }
    const std::size_t size =
        type.code == type_code::record ? type.definition->fields.size() : type.length;
    if (!tape.is_container(at) || tape.count(at) != size) {
        return false;
    }
    if (type.code == type_code::array || tape.is(at, json_tape::kind::array)) {
        return tape.is(at, json_tape::kind::array);
    }
    const vector<draft_field>& fields = type.definition->fields;
    return std::all_of(fields.begin(), fields.end(), [&](const draft_field& field) {
        const json_tape::node value = tape.find(at, key_of_field(field.name));
        return value != json_tape::none && matches_layout(tape, value, field.type, depth + 1);
    });
}

/// Chooses among alternatives that have the same label. Without a schema, the `#2` in a key refers
/// to the program's order, which may have changed since the text was written. So if the value does
/// not fit the alternative at `index`, but fits exactly one other, this gives that other.
KEEL_NOINLINE inline std::size_t choose_by_layout(const json_tape& tape, json_tape::node value,
                                                  const draft_type& variant, std::size_t index) {
    std::size_t best = index;
    std::size_t count = 0;
    for (std::size_t other = 0; other < variant.parts.size(); ++other) {
        if (other != index && variant.parts[other].name == variant.parts[index].name &&
            matches_layout(tape, value, variant.parts[other])) {
            best = other;
            ++count;
        }
    }
    return count == 1 && !matches_layout(tape, value, variant.parts[index]) ? best : index;
}

bool alternative_finder::find(draft_type& variant, node at, std::size_t& index) {
    if (!in_.tape.is(at, json_tape::kind::object) || in_.tape.count(at) != 1) {
        return in_.fail_type(
            at, concatenate({"an object with one alternative, such as {\"",
                             variant.parts.empty() ? "" : variant.parts[0].name, "\": ...}"}));
    }
    const node key = at + 1;
    if (variant.key_table == 0) {
        key_table& added = tables_.emplace_back();
        added.keys = alternative_keys(variant);
        for (std::size_t each = 0; each < added.keys.size(); ++each) {
            added.indices.insert({added.keys[each], each});
        }
        variant.key_table = tables_.size();
    }
    name_table& indices = tables_[variant.key_table - 1].indices;
    const std::string_view name = in_.tape.string(key);
    if (const name_table::entry* const known = indices.find(name)) {
        index = variant.is_from_program && known->second < variant.parts.size()
                    ? choose_by_layout(in_.tape, key + 1, variant, known->second)
                    : known->second;
        return true;
    }
    if (!find_undeclared(variant, key, index)) {
        return false;
    }
    indices[name] = index;
    return true;
}

draft_type* alternative_finder::type_at(draft_type& variant, std::size_t index, node at) {
    if (index < variant.parts.size()) {
        return &variant.parts[index];
    }
    const std::size_t extra = index - variant.parts.size();
    return in_.spend_effort(at, extra)
               ? &*std::next(variant.extras.begin(), static_cast<std::ptrdiff_t>(extra))
               : nullptr;
}

bool alternative_finder::find_undeclared(draft_type& variant, node key, std::size_t& index) {
    const std::string_view name = in_.tape.string(key);
    index = variant.parts.size();
    for (const draft_type& each : variant.extras) {
        if (each.key == name) {
            return true;
        }
        ++index;
    }
    if (!in_.spend_effort(key, index)) {
        return false;
    }
    draft_type added = untyped_stand_in();
    added.name = name;
    added.is_untyped = true;
    if (variant.program_type != nullptr) {
        const draft_type current = resolver_.program.from_shape(*variant.program_type);
        const vector<std::string> keys = alternative_keys(current);
        const auto found = std::find(keys.begin(), keys.end(),
                                     updated_label(name, *variant.program_type, resolver_.types));
        if (found != keys.end()) {
            added = current.parts[static_cast<std::size_t>(found - keys.begin())];
            // A renamed alternative may be in the draft already, under another of its labels.
            index = index_of_label(variant, *found);
            if (index != variant.parts.size() + variant.extras.size()) {
                return true;
            }
        }
    }
    // An open variant accepts any type, so it would load the stand-in as a real list of objects.
    // Its labels are the names of types in the catalog.
    const bool is_open = variant.program_type != nullptr && variant.program_type->is_open();
    if (const shape* const labelled =
            is_open && added.is_untyped ? labelled_types{resolver_.types}.find(name) : nullptr) {
        added = resolver_.program.from_shape(*labelled);
        added.name = name;
    }
    if (added.is_untyped &&
        (variant.program_type == nullptr || resolver_.is_for_document || is_open)) {
        return in_.fail(
            key, errc::unknown_name,
            {"the variant has no alternative ", name, suggest_alternative(variant, name)});
    }
    index = variant.parts.size() + variant.extras.size();
    added.key = name;
    variant.extras.push_back(std::move(added));
    return true;
}

std::size_t alternative_finder::index_of_label(const draft_type& variant,
                                               const std::string& label) const {
    const auto is_wanted = [&](const draft_type& each) {
        return updated_label(each.name, *variant.program_type, resolver_.types) == label;
    };
    const auto declared = std::find_if(variant.parts.begin(), variant.parts.end(), is_wanted);
    if (declared != variant.parts.end()) {
        return static_cast<std::size_t>(declared - variant.parts.begin());
    }
    const auto extra = std::find_if(variant.extras.begin(), variant.extras.end(), is_wanted);
    return variant.parts.size() +
           static_cast<std::size_t>(std::distance(variant.extras.begin(), extra));
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_instances.ipp

#include <algorithm>

namespace keel::inline KEEL_ABI::detail {

std::string prefix_of_instance(const json_tape& tape, json_tape::node instance) {
    const json_tape::node given = tape.find(instance, prefix_field);
    return tape.is(given, json_tape::kind::string)
               ? std::string{tape.string(given)}
               : concatenate({tape.find_string(instance, "$id"), "/"});
}

text_instance& text_instances::of(const text_object& object) noexcept {
    return *std::partition_point(all.begin(), all.end(), [&](const text_instance& each) {
        return each.source < object.source;
    });
}

text_member* text_instances::find_member(std::string_view id) const noexcept {
    const name_table::entry* const known = member_indices_.find(id);
    return known == nullptr ? nullptr : members[known->second].get();
}

text_member& text_instances::add_member(const json_tape& tape, text_instance& owner, node id,
                                        draft_definition& type) {
    const std::size_t index = members.size();
    const auto number = static_cast<object_id>(object_count + index + 1);
    text_member& added = *members.push_back(make_box<text_member>());
    added = {{owner.source, 0, &type, number, true, text_object::role::member}, id};
    member_indices_[tape.string(id)] = index;
    owner.members.push_back(&added);
    return added;
}

bool text_instances::find_or_add_member(text_input& in, node id, text_object*& found) {
    const std::string_view text = in.tape.string(id);
    if (text_member* const known = find_member(text)) {
        found = &known->object;
        return true;
    }
    if (!detail::exchange(has_indexed_owners_, true)) {
        index_owners(in.tape);
    }
    const name_table::entry* owner = by_inner_id_.find(text);
    for (std::size_t index = 0; owner == nullptr && index < prefix_lengths_.size(); ++index) {
        const std::size_t length = prefix_lengths_[index];
        if (!in.spend_effort(id, length < text.size() ? 1 + (length / 16) : 1)) {
            return false;
        }
        owner = length < text.size() ? by_prefix_.find(text.substr(0, length)) : nullptr;
    }
    found = owner == nullptr
                ? nullptr
                : &add_member(in.tape, all[owner->second], id, *type_without_class).object;
    return true;
}

void text_instances::index_owners(const json_tape& tape) {
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (const std::string& prefix = all[index].prefix; !prefix.empty()) {
            by_prefix_.insert({prefix, index});
            prefix_lengths_.push_back(prefix.size());
        }
        for (const node id : tape.values_in(tape.find(all[index].source, ids_field))) {
            if (tape.is(id, json_tape::kind::string)) {
                by_inner_id_.insert({tape.string(id), index});
            }
        }
    }
    detail::sort(prefix_lengths_, [](std::size_t left, std::size_t right) { return left > right; });
    prefix_lengths_.shorten(static_cast<std::size_t>(
        std::unique(prefix_lengths_.begin(), prefix_lengths_.end()) - prefix_lengths_.begin()));
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_ids.ipp

#include <algorithm>
#include <array>
#include <bit>

namespace keel::inline KEEL_ABI::detail {

/// Whether two fields can share an array. Structs and enums are left for the loader to compare.
inline bool have_same_layout(const draft_type& left, const draft_type& right) {
    return &left == &right || (left.code == right.code && left.length == right.length &&
                               std::equal(left.parts.begin(), left.parts.end(), right.parts.begin(),
                                          right.parts.end(), have_same_layout));
}

bool fail_repeated_id(text_input& in, json_tape::node id, json_tape::node earlier) {
    return in.fail(id, errc::bad_text,
                   {"the id \"", in.tape.string(id), "\" is already that of the object on line ",
                    in.locate({errc::bad_text, ""}, earlier).line().value_or(0)});
}

void text_ids::reserve(std::size_t count) {
    index_bits_ = static_cast<unsigned>(std::bit_width(count + (count / 2) + 1));
    reserve_to_fill(objects, count);
    reserve_to_fill(places_, std::size_t{1} << index_bits_);
    places_.resize(std::size_t{1} << index_bits_);
}

void text_ids::add(node source, std::string_view id, draft_definition& type) {
    id_bytes_.append(id.data(), id.size());
    objects.push_back(
        {source, id_bytes_.size(), &type, static_cast<object_id>(objects.size() + 1)});
}

const text_object* text_ids::make_index() noexcept {
    // A large table is not in the cache, so the places of a batch are all fetched before any is
    // used.
    std::array<std::uint64_t, 16> hashes{};
    for (std::size_t first = 0; first < objects.size(); first += hashes.size()) {
        const std::size_t count = (std::min)(hashes.size(), objects.size() - first);
        for (std::size_t step = 0; step < count; ++step) {
            hashes[step] = hash_of_id(id_of(objects[first + step]));
            prefetch(&places_[static_cast<std::size_t>(hashes[step] >> (64 - index_bits_))]);
        }
        for (std::size_t step = 0; step < count; ++step) {
            std::uint64_t& place = place_of(id_of(objects[first + step]), hashes[step]);
            if (place != 0) {
                return &objects[first + step];
            }
            place = (hashes[step] << index_bits_) | (first + step + 1);
        }
    }
    return nullptr;
}

void text_ids::release() noexcept {
    objects = {};
    instances = {};
    id_bytes_ = {};
    places_ = {};
}

text_object* text_ids::find(std::string_view id) noexcept {
    if (expected_ < objects.size() && is_same_text(id_of(objects[expected_]), id)) {
        return &objects[expected_];
    }
    const std::uint64_t place = places_.empty() ? 0 : place_of(id, hash_of_id(id));
    return place == 0 ? nullptr : &object_in(place);
}

std::uint64_t text_ids::hash_of_id(std::string_view id) const noexcept {
    // The table's address is the seed, so that a file cannot easily bring ids that all collide.
    return hash_text(id, reinterpret_cast<std::uintptr_t>(places_.data()));
}

std::uint64_t& text_ids::place_of(std::string_view id, std::uint64_t hash) noexcept {
    const std::size_t mask = places_.size() - 1;
    for (auto index = static_cast<std::size_t>(hash >> (64 - index_bits_));;
         index = (index + 1) & mask) {
        std::uint64_t& place = places_[index];
        if (place == 0 || ((place ^ (hash << index_bits_)) <= mask &&
                           is_same_text(id_of(object_in(place)), id))) {
            return place;
        }
    }
}

text_object& text_ids::object_in(std::uint64_t place) noexcept {
    return objects[static_cast<std::size_t>(place & (places_.size() - 1)) - 1];
}

bool text_ids::use_array(text_input& in, node id, const draft_type& type, text_array*& found) {
    const std::string_view name = in.tape.string(id);
    const auto known = arrays.find(name);
    if (known == arrays.end()) {
        return in.fail(id, errc::bad_text, {"no array has the id \"", name, "\""});
    }
    found = &known->second;
    if (found->type != nullptr && found->mark == 0) {
        return in.fail(id, errc::bad_text, {"an array contains itself: \"", name, "\""});
    }
    if (found->type != nullptr && !have_same_layout(*found->type, type)) {
        return in.fail(id, errc::wrong_type,
                       {"the array \"", name, "\" is shared with a field of another type"});
    }
    found->is_used = true;
    return true;
}

bool text_ids::find_mentions(text_input& in, node value, bool is_in_table, json_nodes& ids) {
    const json_tape& tape = in.tape;
    for (json_nodes pending{value}; !pending.empty();) {
        const node next = pending.back();
        pending.pop_back();
        if (!in.spend_effort(next, tape.end_of(next) - next)) {
            return false;
        }
        for (node each = next; each != tape.end_of(next); ++each) {
            if (!tape.is(each, json_tape::kind::string)) {
                continue;
            }
            if (is_in_table && !in.spend_effort_on_string(each)) {
                return false;
            }
            if (find(tape.string(each)) != nullptr) {
                ids.push_back(each);
            }
            if (const auto array = arrays.find(tape.string(each));
                array != arrays.end() && !detail::exchange(array->second.is_used, true)) {
                pending.push_back(array->second.key + 1);
            }
        }
    }
    return true;
}

bool text_ids::find_member(text_input& in, node id, text_object*& found) {
    return instances.find_or_add_member(in, id, found) &&
           (found != nullptr || fail_unknown_id(in, id));
}

bool text_ids::fail_unknown_id(text_input& in, node id) const {
    nearest_name nearest{in.tape.string(id)};
    for (const text_object& each : objects) {
        nearest.offer(id_of(each));
    }
    for (const box<text_member>& each : instances.members) {
        nearest.offer(in.tape.string(each->id));
    }
    in.mistake = text_mistake::unknown_id;
    return in.fail(id, errc::bad_text,
                   {"no object has the id \"", in.tape.string(id), "\"", nearest.hint()});
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/field_finder.ipp

namespace keel::inline KEEL_ABI::detail {

bool field_finder::push(draft_definition& type, node at, bool is_in_table) {
    if (!resolver_.index_members(type, at) || !in_.spend_effort(at, type.all_fields.size())) {
        return false;
    }
    const std::size_t first = values.size();
    pad(values, first + type.all_fields.size(), json_tape::none);
    return tape_.is(at, kind::object) ? match_keys(type, at, first, is_in_table)
                                      : match_positions(type, at, first);
}

bool field_finder::match_keys(draft_definition& type, node object, std::size_t first,
                              bool is_in_table) {
    // The values of one type mostly have their keys in one order, whoever wrote them. So each key
    // is first compared with the field that came at this point the last time.
    std::size_t* expected = &type.first_field;
    const node end = tape_.end_of(object);
    for (node key = object + 1; key != end; key = tape_.end_of(key + 1)) {
        const std::string_view spelt = tape_.string(key);
        std::string_view name = spelt;
        if (spelt.starts_with('$')) {
            if (type.code == type_code::object &&
                (spelt == "$id" || spelt == "$class" || spelt == "$wires")) {
                continue;
            }
            name = field_of_key(spelt);
        }
        const bool is_expected = *expected < type.all_fields.size() &&
                                 is_same_text(type.all_fields[*expected]->name, name);
        if ((is_in_table && !in_.spend_effort_on_string(key)) ||
            (!is_expected && !look_up(type, name, key, first, *expected))) {
            return in_.errors.blame_field(spelt);
        }
        if (detail::exchange(values[first + *expected], key + 1) != json_tape::none) {
            return in_.fail(key, errc::bad_text,
                            {"\"", spelt, "\" is another name for a field that is given already"});
        }
        expected = &type.all_fields[*expected]->next_field;
    }
    return true;
}

bool field_finder::match_positions(draft_definition& type, node array, std::size_t first) {
    const slice<const field_shape> current =
        type.program_types.empty() ? slice<const field_shape>{} : type.program_types[0]->fields;
    const std::size_t count = tape_.is(array, kind::array) ? tape_.count(array) : 0;
    const bool is_declared = count == type.fields.size();
    if (!tape_.is(array, kind::array) ||
        (!is_declared && (count == 0 || count != current.size()))) {
        return in_.fail_type(array, struct_advice(type));
    }
    std::size_t position = 0;
    return tape_.for_each_item(array, [&](node each) {
        std::size_t index = position++;
        if (!is_declared && !look_up(type, current[index].notes.name, each, first, index)) {
            return false;
        }
        values[first + index] = each;
        return true;
    });
}

bool field_finder::look_up(draft_definition& type, std::string_view name, node at,
                           std::size_t first, std::size_t& index) {
    const bool is_found = resolver_.find_field(type, name, at, index);
    pad(values, first + type.all_fields.size(), json_tape::none);
    return is_found;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/number_runs.ipp

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>
#include <system_error>

namespace keel::inline KEEL_ABI::detail {

/// The size and the range of an integer type.
class integer_layout {
public:
    explicit integer_layout(type_code code) noexcept
        : size_(size_of_number(code)), is_signed_(code < type_code::u8),
          highest_(~std::uint64_t{0} >> (64 - (8 * size_) + (is_signed_ ? 1 : 0))) {}

    /// Stores the number with this sign and magnitude, unless it is out of range.
    bool store(bool is_negative, std::uint64_t magnitude, std::byte* place) const noexcept {
        const std::uint64_t bits = is_negative ? 0 - magnitude : magnitude;
        if (size_ == 4) {
            store_number(place, static_cast<std::uint32_t>(bits));
        } else if (size_ == 2) {
            store_number(place, static_cast<std::uint16_t>(bits));
        } else if (size_ == 1) {
            store_number(place, static_cast<std::uint8_t>(bits));
        } else {
            store_number(place, bits);
        }
        return magnitude <= (!is_negative ? highest_ : (is_signed_ ? highest_ + 1 : 0));
    }

private:
    std::uint32_t size_;
    bool is_signed_;
    std::uint64_t highest_;
};

bool store_integer(const any_number& number, type_code code, std::byte* place) noexcept {
    const integer_layout layout{code};
    if (std::uint64_t positive = 0; number.convert_to(positive)) {
        return layout.store(false, positive, place);
    }
    std::int64_t negative = 0;
    return number.convert_to(negative) &&
           layout.store(true, 0 - static_cast<std::uint64_t>(negative), place);
}

/// Stores numbers from `first` on with `store`, until one fails. It returns how many it stored.
template <class Store>
std::size_t store_each(const json_tape& tape, json_tape::node first, std::size_t count,
                       std::size_t size, std::byte* place, Store store) {
    json_tape::node at = first;
    for (; at != first + count && tape.is_number(at) && store(at, place); ++at) {
        place += size;
    }
    return at - first;
}

std::size_t store_numbers(const json_tape& tape, json_tape::node first, std::size_t count,
                          type_code code, std::byte* place) {
    using node = json_tape::node;
    const std::size_t size = size_of_number(code);
    if (code == type_code::f32) {
        return store_each(tape, first, count, size, place, [&](node at, std::byte* to) {
            return store_real<float>(tape.spelling(at), to);
        });
    }
    if (code == type_code::f64) {
        return store_each(tape, first, count, size, place, [&](node at, std::byte* to) {
            return store_real<double>(tape.spelling(at), to);
        });
    }
    const integer_layout layout{code};
    return store_each(tape, first, count, size, place, [&](node at, std::byte* to) {
        const std::string_view digits = tape.spelling(at);
        const bool is_negative = digits[0] == '-';
        const char* const start = digits.data();
        std::uint64_t magnitude = 0;
        const auto [stop, status] =
            std::from_chars(start + (is_negative ? 1 : 0), start + digits.size(), magnitude);
        if (stop == start + digits.size() && status == std::errc{}) [[likely]] {
            return layout.store(is_negative, magnitude, to);
        }
        const std::optional<any_number> number = whole_number(tape, at); // such as 2.0 or 2e3
        return number && store_integer(*number, code, to);
    });
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/scalar_parser.ipp

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>

namespace keel::inline KEEL_ABI::detail {

bool scalar_parser::read_number(type_code code, node at) {
    return read_numbers(code, at, 1) == 1 || read_number_name(code, at);
}

bool scalar_parser::read_number_name(type_code code, node at) {
    if (tape_.is_number(at)) {
        return fail_too_large(at, code);
    }
    if (tape_.is(at, kind::string) && code >= type_code::f32 &&
        (code == type_code::f32 ? put_real_of_name<float>(out_, tape_.string(at))
                                : put_real_of_name<double>(out_, tape_.string(at)))) {
        return true;
    }
    return in_.fail_type(at, concatenate({"a number (", name_of(code), ")"}));
}

bool scalar_parser::read_integer_key(type_code code, node key) {
    const std::optional<any_number> number =
        is_integer(code) ? parse_number(tape_.string(key)) : std::nullopt;
    return number && put_integer(code, *number);
}

bool scalar_parser::put_integer(type_code code, const any_number& number) {
    std::array<std::byte, sizeof(std::uint64_t)> bytes{};
    if (!is_integer(code) || !store_integer(number, code, bytes.data())) {
        return false;
    }
    out_.put_bytes(bytes.data(), size_of_number(code));
    return true;
}

bool scalar_parser::read_string(node at) {
    if (!tape_.is(at, kind::string)) {
        return read_bytes(at);
    }
    out_.put_string(tape_.string(at));
    return true;
}

bool scalar_parser::read_bytes(node at) {
    const node digits = tape_.find(at, "$bytes");
    if (tape_.is(digits, kind::string) && tape_.count(at) == 1) {
        if (const std::optional<std::string> bytes = parse_hex(tape_.string(digits))) {
            out_.put_string(*bytes);
            return true;
        }
    }
    return in_.fail_type(at, "a string");
}

std::size_t scalar_parser::character_size_in(const draft_type& type) noexcept {
    if (type.program_type != nullptr && type.code != type_code::tuple) {
        return character_size(type.parts.empty() ? *type.program_type
                                                 : type.program_type->parts[0]());
    }
    return !type.is_wide_string ? 0 : (type.parts[0].code == type_code::u16 ? 2 : 4);
}

bool scalar_parser::read_characters(const draft_type& type, node at) {
    const std::size_t size = character_size_in(type);
    vector<std::uint32_t> units = to_code_units(tape_.string(at), size);
    const type_code code = type.parts.empty() ? type.code : type.parts[0].code;
    const std::size_t room = type.code == type_code::array ? type.length : 1;
    if (!is_list(type.code) && (units.size() > room || (units.empty() && type.parts.empty()))) {
        return in_.fail(at, errc::bad_value,
                        {tape_.describe(at), " is ", units.size(), " long as UTF-", 8 * size,
                         ", where there is room for ", room});
    }
    if (type.code == type_code::array) {
        if (!in_.spend_effort(at, room)) {
            return false;
        }
        units.resize(room);
    }
    // A list begins with its length. An array of no elements is saved as one zero byte.
    if (is_list(type.code) || units.empty()) {
        out_.put_varint(units.size());
    }
    return std::all_of(units.begin(), units.end(), [&](std::uint32_t unit) {
        const any_number number = code == type_code::i8 && size == 1
                                      ? any_number{static_cast<std::int8_t>(unit)}
                                      : any_number{unit};
        return put_integer(code, number) || fail_too_large(at, code);
    });
}

bool scalar_parser::read_enum(draft_definition& type, node at) {
    std::int64_t number = 0;
    if (tape_.is(at, kind::string)) {
        if (!resolver_.index_members(type, at)) {
            return false;
        }
        const std::string_view text = tape_.string(at);
        // A single name may itself contain a bar.
        if (const name_table::entry* const known = type.indices.find(text)) {
            number = type.enumerators[known->second].value;
        } else if (!(text.find('|') == std::string_view::npos
                         ? find_enumerator(type, text, at, number)
                         : read_flags(type, at, number))) {
            return false;
        }
    } else if (!get_whole_number(tape_, at, number)) {
        return in_.fail_type(at, "an enumerator");
    } else if (type.is_from_program && !is_enum_value(*type.program_types[0], number)) {
        // A text with a schema may have any number, because older versions of keel saved any.
        return fail_enum_value(at, *type.program_types[0]);
    }
    out_.put_signed_varint(number);
    return true;
}

bool scalar_parser::read_flags(draft_definition& type, node at, std::int64_t& number) {
    // The names may not be joined if the program's enum has no flags. There are two exceptions. A
    // misspelt name is left for the loader, which has a better error for it. And older versions of
    // keel joined the single bits of any enum, in texts that have a schema.
    const shape* const current = type.program_types.empty() ? nullptr : type.program_types[0];
    bool are_plain_enumerators = current != nullptr && current->enum_values == enum_kind::names;
    bool are_saved_bits = !type.is_from_program;
    const auto add_flag = [&](std::string_view name) {
        std::int64_t flag = 0;
        if (!find_enumerator(type, name, at, flag)) {
            return false;
        }
        number |= flag;
        are_saved_bits = are_saved_bits && std::has_single_bit(static_cast<std::uint64_t>(flag));
        are_plain_enumerators =
            are_plain_enumerators &&
            std::any_of(current->enumerators.begin(), current->enumerators.end(),
                        [name](const enumerator_entry& each) { return each.notes.name == name; });
        return true;
    };
    return for_each_flag_name(tape_.string(at), add_flag) &&
           (!are_plain_enumerators || are_saved_bits || fail_enum_value(at, *current));
}

bool scalar_parser::find_enumerator(draft_definition& type, std::string_view name, node at,
                                    std::int64_t& number) {
    if (const auto known = type.indices.find(name); known != type.indices.end()) {
        number = type.enumerators[known->second].value;
        return true;
    }
    if (type.program_types.empty()) {
        nearest_name nearest{name};
        for (const draft_enumerator& each : type.enumerators) {
            nearest.offer(each.name);
        }
        return in_.fail(at, errc::unknown_name,
                        {"the schema's enum has no enumerator ", name, nearest.hint()});
    }
    // In a text without a schema, an alias means what it does in the program. The loader refuses a
    // marker.
    if (const enumerator_alias* const alias =
            type.is_from_program ? find_alias(*type.program_types[0], name) : nullptr;
        alias != nullptr && alias->kind != alias_kind::marker) {
        number = alias->value;
        return true;
    }
    // The new number is a single bit, so that the name can be one of several flags. It is a high
    // bit, so that it differs from any number that the text is likely to have.
    const auto is_taken = [&](const draft_enumerator& each) { return each.value == number; };
    number = std::int64_t{1} << 62U;
    while (std::any_of(type.enumerators.begin(), type.enumerators.end(), is_taken)) {
        if (!in_.spend_effort(at, type.enumerators.size())) {
            return false;
        }
        number = number > (std::int64_t{1} << 32U) ? number / 2 : number - 1;
    }
    type.indices[name] = type.enumerators.size();
    type.enumerators.push_back({name, number});
    return true;
}

bool scalar_parser::fail_too_large(node at, type_code code) {
    return in_.fail(at, errc::bad_value, {tape_.describe(at), " does not fit in ", name_of(code)});
}

bool scalar_parser::fail_enum_value(node at, const shape& type) {
    constexpr std::size_t most = 12;
    const auto name_at = [&](std::size_t index) { return type.enumerators[index].notes.name; };
    return in_.fail(at, errc::bad_value,
                    {tape_.describe(at), " is not a value of ", type.name, "; type ",
                     type.enum_values == enum_kind::names ? "one of " : "any of ",
                     join_first_names(type.enumerators.size(), most, name_at)});
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/row_pattern.ipp

namespace keel::inline KEEL_ABI::detail {

void row_pattern::begin(node row, std::size_t start) noexcept {
    state_ = state::recording;
    row_ = row;
    start_ = start;
    width_ = 0;
    runs_.clear();
}

void row_pattern::add_number(node at, type_code code, std::size_t offset) {
    const run added{at - row_ - 1, 1, code, offset - start_};
    ++width_;
    if (!runs_.empty()) {
        run& last = runs_.back();
        if (last.code == code && last.first_column + last.count == added.first_column &&
            last.offset + (last.count * size_of_number(code)) == added.offset) {
            ++last.count;
            return;
        }
    }
    runs_.push_back(added);
}

void row_pattern::end(const json_tape& tape, const byte_buffer& out, std::uint64_t effort) {
    if (state_ != state::recording || !tape.is_flat(row_) || tape.count(row_) != width_) {
        forget();
        return;
    }
    state_ = state::ready;
    effort_ = effort;
    bytes_.shorten(0);
    bytes_.append(out.data() + start_, out.size() - start_);
}

bool row_pattern::write(const json_tape& tape, node row, byte_buffer& out) const {
    if (!tape.is(row, json_tape::kind::array) || !tape.is_flat(row) || tape.count(row) != width_) {
        return false;
    }
    const std::size_t start = out.size();
    out.append(bytes_.data(), bytes_.size());
    for (const run& each : runs_) {
        if (store_numbers(tape, row + 1 + each.first_column, each.count, each.code,
                          out.data() + start + each.offset) != each.count) {
            out.shorten(start);
            return false;
        }
    }
    return true;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/table_columns.ipp

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

bool table_columns::begin_table(node columns) {
    // The scalars inside `$columns`, the last one first.
    json_nodes scalars;
    for (json_nodes pending{columns}; !pending.empty();) {
        const node next = pending.back();
        pending.pop_back();
        if (tape_.is_container(next)) {
            const json_nodes inner = tape_.values_in(next);
            pending.append(inner.begin(), inner.end());
        } else {
            scalars.push_back(next);
        }
    }
    columns_ = columns;
    width_ = scalars.size();
    numbers_.clear();
    numbers_.resize(tape_.end_of(columns) - columns);
    for (vector<bool> is_taken(width_); !scalars.empty(); scalars.pop_back()) {
        const node each = scalars.back();
        std::size_t& number = numbers_[each - columns];
        if (!get_whole_number(tape_, each, number) || number >= width_ || is_taken[number]) {
            return in_.fail_type(each,
                                 concatenate({"a column's own number, from 0 to ", width_ - 1}),
                                 errc::bad_text);
        }
        is_taken[number] = true;
    }
    return true;
}

bool table_columns::read_rows(node rows, byte_buffer& out, std::size_t searched_offset,
                              function_ref<bool(node row)> read_row) {
    std::uint64_t& effort = in_.errors.budget.effort;
    std::size_t index = 0;
    pattern.forget();
    return tape_.for_each_item(rows, [&](node row) {
        ++index;
        if (pattern.is_ready() && out.size() > searched_offset && pattern.effort() <= effort &&
            pattern.write(tape_, row, out)) {
            effort -= pattern.effort();
            return true;
        }
        // The first row is not recorded, because it may change the draft.
        if (index != 1) {
            pattern.begin(row, out.size());
        }
        const std::uint64_t effort_before = effort;
        if (!read_row(row)) {
            return in_.errors.blame_element(index - 1);
        }
        pattern.end(tape_, out, effort_before - effort);
        return true;
    });
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/value_parser.ipp

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

bool value_parser::read(draft_type& type, node at) {
    return read_value(type, at);
}

bool value_parser::read_value(draft_type& type, node at) {
    at = table_.resolve(at);
    note_start(type, at);
    // The JSON is within the limit, but shared arrays that mention each other can nest deeper.
    if (++depth_ > depth_limit_) {
        return in_.fail(at, errc::limit_exceeded,
                        {"it is nested too deeply; raise limits.nesting"});
    }
    // The first few levels take less than the reserve that the stack's gauge keeps.
    constexpr std::size_t shallow = 3;
    const bool is_read =
        (depth_ <= shallow || type.code < type_code::list || in_.has_stack_room(at)) &&
        in_.spend_effort(at, 1) && read_by_type(type, at);
    --depth_;
    return is_read;
}

bool value_parser::read_fields(draft_definition& type, node at) {
    const std::size_t first = fields_.values.size();
    if (!fields_.push(type, at, table_.is_in_row())) {
        return false;
    }
    type.is_used = true;
    const std::size_t count = fields_.values.size() - first;
    const bool has_keys = tape_.is(at, kind::object);
    for (std::size_t index = 0; index < count; ++index) {
        if (!read_field(type, *type.all_fields[index], fields_.values[first + index], has_keys)) {
            return in_.errors.blame_field(type.all_fields[index]->name);
        }
    }
    fields_.values.shorten(first);
    if (resolver_.has_changed && in_.errors.budget.effort > restart_above) {
        is_abandoned = true;
        return false;
    }
    // A struct without fields is saved as one zero byte.
    if (count == 0 && type.code == type_code::record) {
        out.put(std::uint8_t{0});
    }
    return true;
}

void value_parser::note_start(const draft_type& type, node at) {
    if (out.buffer().size() <= search.offset) {
        search.found = at;
        search.type = &type;
    }
}

bool value_parser::spend_on_key(node key) {
    return !table_.is_in_row() || in_.spend_effort_on_string(key);
}

bool value_parser::read_by_type(draft_type& type, node at) {
    switch (type.code) {
    case type_code::boolean:
        out.put(static_cast<std::uint8_t>(tape_.is_true(at)));
        return tape_.is(at, kind::boolean) || in_.fail_type(at, "true or false");
    case type_code::asset:
        if (tape_.is(at, kind::null)) {
            out.put_string({});
            return true;
        }
        if (in_.assets != nullptr) {
            in_.assets->push_back(at);
        }
        [[fallthrough]];
    case type_code::string:
        return scalars_.read_string(at);
    case type_code::enumeration:
        return scalars_.read_enum(*type.definition, at);
    case type_code::ref:
    case type_code::weak:
        return read_handle(at, type.code == type_code::ref);
    case type_code::list:
    case type_code::array:
    case type_code::tuple:
        return scalars_.is_characters(type, at) ? scalars_.read_characters(type, at)
                                                : read_sequence(type, at);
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
        if (tape_.is_number(at)) {
            table_.pattern.note_number(at, type.code, out.buffer().size());
        }
        return scalars_.is_characters(type, at) ? scalars_.read_characters(type, at)
                                                : scalars_.read_number(type.code, at);
    }
}

bool value_parser::read_field(const draft_definition& type, draft_field& field, node value,
                              bool has_keys) {
    // In every record, a field that some value leaves out has a byte that says whether it is there.
    if (value == json_tape::none) {
        if (!detail::exchange(field.is_omissible, true) && field.is_used) {
            resolver_.has_changed = true;
        }
        out.put(std::uint8_t{0});
        return true;
    }
    if (!field.is_used) [[unlikely]] {
        field.is_used = true;
        field.source = has_keys ? value - 1 : value;
        if (field.is_from_program) {
            resolver_.choose_type(type, field, value);
        }
    }
    if (field.is_omissible) {
        out.put(std::uint8_t{1});
    }
    return field.is_untyped ? read_untyped(value) : read_value(field.type, value);
}

bool value_parser::read_untyped(node value) {
    json_nodes ids;
    if (!ids_.find_mentions(in_, value, table_.is_in_row(), ids)) {
        return false;
    }
    out.put_varint(ids.size());
    return std::all_of(ids.begin(), ids.end(), [this](node id) { return read_handle(id, true); });
}

bool value_parser::read_handle(node at, bool is_strong) {
    text_object* target = nullptr;
    if (!tape_.is(at, kind::null) && !ids_.find_object(in_, at, target)) {
        return false;
    }
    out.put(target == nullptr ? object_id{0} : target->number);
    if (target != nullptr && is_strong && !detail::exchange(target->is_owned, true)) {
        pending.push_back(static_cast<std::size_t>(target - ids_.objects.data()));
        ids_.expect_after(*target);
    }
    return true;
}

bool value_parser::read_sequence(draft_type& type, node at) {
    const node columns =
        tape_.is(at, kind::array) || type.code == type_code::tuple || table_.is_in_row()
            ? json_tape::none
            : tape_.find(at, "$columns");
    node items = at;
    if (columns != json_tape::none &&
        !(in_.expect_keys(at, {"$columns", "$rows"}) && in_.require(at, "$rows", items))) {
        return false;
    }
    const std::size_t count = tape_.is(items, kind::array) ? tape_.count(items) : 0;
    const std::size_t length = type.code == type_code::tuple ? type.parts.size() : type.length;

    if (columns != json_tape::none && !table_.begin_table(columns)) {
        return false;
    }
    if (!tape_.is(items, kind::array) || (!is_list(type.code) && count != length)) {
        return in_.fail_type(items, sequence_advice(type, length));
    }
    // A list begins with its length. An array of no elements is saved as one zero byte.
    if (is_list(type.code) || count == 0) {
        out.put_varint(count);
    }
    if (columns != json_tape::none) {
        const auto read_one = [&](node row) { return read_row(type.parts[0], columns, row); };
        return table_.read_rows(items, out.buffer(), search.offset, read_one);
    }
    const bool is_tuple = type.code == type_code::tuple;
    const bool has_numbers = !is_tuple && is_number(type.parts[0].code) && !table_.is_in_row();
    node each = items + 1;
    for (std::size_t index = 0; index != count; ++index, each = tape_.end_of(each)) {
        if (has_numbers && may_skip_checks(count - index)) {
            const std::size_t taken =
                scalars_.read_numbers(type.parts[0].code, each, count - index);
            in_.errors.budget.effort -= taken;
            each += taken;
            index += taken;
            if (index == count) {
                break;
            }
        }
        if (tape_.is_container(each)) {
            tape_.prefetch_beyond(each);
        }
        if (!read_value(type.parts[is_tuple ? index : 0], each)) {
            return in_.errors.blame_element(index);
        }
    }
    return true;
}

bool value_parser::may_skip_checks(std::uint64_t effort) noexcept {
    return out.buffer().size() > search.offset && depth_ < depth_limit_ &&
           effort <= in_.errors.budget.effort;
}

bool value_parser::read_row(draft_type& type, node columns, node row) {
    const bool is_read = table_.begin_row(row) && read_value(type, columns);
    table_.end_row();
    // An error about the element as a whole should point to its row, and not to `$columns`.
    if (table_.contains(search.found)) {
        search.found = row;
    }
    return is_read;
}

bool value_parser::is_bare_shared_value(const draft_type& type, node at) const {
    return type.program_type != nullptr && is_shared_pointer(*type.program_type) &&
           !tape_.is(at, kind::array) && !tape_.is(at, kind::string);
}

bool value_parser::read_shared(draft_type& type, node at) {
    table_.pattern.forget(); // each shared array is counted, so a row with one cannot be repeated
    if (tape_.is(at, kind::null)) {
        out.put_varint(empty_array_mark);
        return true;
    }
    if (is_bare_shared_value(type, at)) {
        out.put_varint(new_array_mark);
        out.put_varint(1);
        return read_value(type.parts[0], at) && (++array_count_, true);
    }
    text_array* named = nullptr;
    if (tape_.is(at, kind::string)) {
        if (!ids_.use_array(in_, at, type, named)) {
            return false;
        }
        at = named->key + 1;
    }
    const node rows = tape_.find(at, "$rows");
    const node items = rows == json_tape::none ? at : rows;
    if ((tape_.is(items, kind::array) && tape_.end_of(items) == items + 1) ||
        (named != nullptr && named->mark != 0)) {
        out.put_varint(named != nullptr ? named->mark : empty_array_mark);
        return true;
    }
    if (named != nullptr) {
        named->type = &type;
    }
    out.put_varint(new_array_mark);
    if (!read_sequence(type, at)) {
        return false;
    }
    ++array_count_;
    if (named != nullptr) {
        named->mark = new_array_mark + array_count_;
    }
    return true;
}

bool value_parser::read_map(draft_type& type, node at) {
    if (!tape_.is_container(at)) {
        return in_.fail_type(at, "an object, or an array of keys with their values");
    }
    out.put_varint(tape_.count(at));
    std::size_t index = 0;
    return tape_.for_each_item(at, [&](node each) {
        if (tape_.is(at, kind::object)) {
            return (spend_on_key(each) && read_key(type.parts[0], each) &&
                    read_value(type.parts[1], each + 1)) ||
                   in_.errors.blame_field(tape_.string(each));
        }
        const bool is_read = tape_.is_pair(each)
                                 ? read_value(type.parts[0], each + 1) &&
                                       read_value(type.parts[1], tape_.end_of(each + 1))
                                 : in_.fail_type(each, "a key and its value");
        ++index;
        return is_read || in_.errors.blame_element(index - 1);
    });
}

bool value_parser::read_key(draft_type& type, node key) {
    note_start(type, key);
    return scalars_.read_integer_key(type.code, key) || read_value(type, key);
}

bool value_parser::read_optional(draft_type& inner, node at) {
    out.put(static_cast<std::uint8_t>(tape_.is(at, kind::null) ? 0 : 1));
    const bool is_bracketed =
        may_be_null(inner.code) && tape_.is(at, kind::array) && tape_.count(at) == 1;
    return tape_.is(at, kind::null) || read_value(inner, is_bracketed ? at + 1 : at);
}

bool value_parser::read_variant(draft_type& type, node at) {
    if (const std::size_t bare = bare_alternative(tape_, at, type); bare != type.parts.size()) {
        table_.pattern.forget(); // another row's number may choose another alternative
        out.put_varint(bare);
        return read_value(type.parts[bare], at);
    }
    std::size_t index = 0;
    if (!alternatives_.find(type, at, index)) {
        return false;
    }
    out.put_varint(index);
    draft_type* const chosen =
        spend_on_key(at + 1) ? alternatives_.type_at(type, index, at) : nullptr;
    return chosen != nullptr &&
           (chosen->is_untyped ? read_untyped(at + 2) : read_value(*chosen, at + 2));
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/instance_parser.ipp

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>

namespace keel::inline KEEL_ABI::detail {

/// The keys of an instance that are not overrides.
inline constexpr std::array<std::string_view, 7> instance_keys{
    "$id", "$class", "$wires", prefab_field, prefix_field, ids_field, members_field};

bool instance_parser::list(node at, node id) {
    const node prefab = tape_.find(at, prefab_field);
    node name = tape_.find(at, "$class");
    node prefix = tape_.find(at, prefix_field);
    if (!tape_.is(prefab, kind::string) || tape_.string(prefab).empty()) {
        return in_.fail_type(prefab, "the key of a prefab, such as \"crate.keel\"", errc::bad_text);
    }
    if ((name != json_tape::none && !in_.require_string(at, "$class", name)) ||
        (prefix != json_tape::none && !in_.require_string(at, prefix_field, prefix))) {
        return false;
    }
    ids_.instances.all.push_back({at, ids_.objects.size(), prefix_of_instance(tape_, at)});
    ids_.add(at, tape_.string(id), member_type(name));
    ids_.objects.back().what = text_object::role::instance;
    return true;
}

draft_definition& instance_parser::member_type(node name) {
    if (!tape_.is(name, kind::string)) {
        return resolver_.implied.class_with(member_class, nullptr, {}, 0);
    }
    draft_definition& base = resolver_.implied.class_with(tape_.string(name), nullptr, {}, name);
    draft_definition& type = resolver_.implied.class_with(member_class, &base, {}, name);
    // With the program's class, a bare constant of a wire can take the type of its parameter.
    if (const class_info* const info =
            type.program_types.empty() ? resolver_.types.find_saved(base.name) : nullptr) {
        type.program_types = lineage_shapes(*info);
    }
    return type;
}

bool instance_parser::list_members() {
    text_instances& instances = ids_.instances;
    if (instances.all.empty()) {
        return true;
    }
    instances.object_count = ids_.objects.size();
    instances.type_without_class = &member_type(json_tape::none);
    return std::all_of(instances.all.begin(), instances.all.end(), [this](text_instance& each) {
        const node listed = tape_.find(each.source, members_field);
        return listed == json_tape::none ||
               (in_.expect(listed, kind::object,
                           R"(ids with their classes, as in {"crate/lid": "Node"})") &&
                tape_.for_each_item(listed, [&](node key) { return list_member(each, key); }));
    });
}

bool instance_parser::list_member(text_instance& owner, node key) {
    if (!tape_.is(key + 1, kind::null) &&
        !in_.expect(key + 1, kind::string, "the name of a class, or null")) {
        return false;
    }
    if (const text_object* const earlier = ids_.find(tape_.string(key))) {
        return fail_repeated_id(in_, key, tape_.find(earlier->source, "$id"));
    }
    if (const text_member* const earlier = ids_.instances.find_member(tape_.string(key))) {
        return fail_repeated_id(in_, key, earlier->id);
    }
    ids_.instances.add_member(tape_, owner, key, member_type(key + 1));
    return true;
}

bool instance_parser::read(text_object& object, value_parser& values) {
    const text_instance& instance = ids_.instances.of(object);
    fields_.clear();
    values_.clear();
    add_own_fields(instance);
    if (!in_.spend_effort(object.source, tape_.end_of(object.source) - object.source) ||
        !tape_.for_each_item(object.source, [this](node key) { return add_override(key); })) {
        return false;
    }
    draft_definition* const base = object.type->bases.empty() ? nullptr : object.type->bases[0];
    object.type = &resolver_.implied.class_with(instance_class, base, fields_, object.source);
    for (std::size_t index = 0; index < values_.size(); ++index) {
        draft_field& field = object.type->fields[index];
        if (field.name == members_field) {
            values.out.put_varint(instance.members.size());
            for (const text_member* const each : instance.members) {
                values.out.put(each->object.number);
            }
        } else if (!values.read(field.type, values_[index])) {
            return in_.errors.blame_field(field.name);
        }
    }
    return true;
}

void instance_parser::add_own_fields(const text_instance& instance) {
    const auto add = [&](std::string_view name, type_code code) -> draft_type* {
        const node value = tape_.find(instance.source, name);
        if (value == json_tape::none && (name != members_field || instance.members.empty())) {
            return nullptr;
        }
        values_.push_back(value);
        return &fields_.push_back({name, {code}, instance.source}).type;
    };
    add(prefab_field, type_code::asset);
    add(prefix_field, type_code::string);
    if (draft_type* const map = add(ids_field, type_code::map)) {
        map->parts = {{type_code::string}, {type_code::string}};
    }
    if (draft_type* const stubs = add(members_field, type_code::list)) {
        stubs->parts = {{type_code::ref}};
    }
}

bool instance_parser::add_override(node key) {
    const std::string_view name = tape_.string(key);
    if (!is_override_name(name)) {
        return std::find(instance_keys.begin(), instance_keys.end(), name) != instance_keys.end() ||
               fail_reserved_key(key);
    }
    draft_type& type = fields_.push_back({name, {}, key}).type;
    node& value = values_.push_back(key + 1);
    if (is_array_of_ids(value) && is_insertion(name)) {
        type = {type_code::list, 0, nullptr, {{type_code::ref}}};
        return true;
    }
    return value_typer{in_, resolver_}.find_type(key + 1, nullptr, type, value) ||
           in_.errors.blame_field(name);
}

bool instance_parser::is_array_of_ids(node at) const {
    return tape_.is(at, kind::array) && tape_.for_each_item(at, [this](node each) {
        return tape_.is(each, kind::string) || tape_.is(each, kind::null);
    });
}

bool instance_parser::fail_reserved_key(node key) {
    nearest_name nearest{tape_.string(key)};
    for (const std::string_view each : instance_keys) {
        nearest.offer(each);
    }
    return in_.fail(
        key, errc::bad_text,
        {"the key \"", tape_.string(key), "\" means nothing in an instance", nearest.hint()});
}

instance_parser::node instance_parser::find_path(std::string_view path) {
    if (ids_.instances.all.empty() || path.empty()) {
        return json_tape::none;
    }
    if (const text_member* const member = ids_.instances.find_member(path)) {
        return member->id;
    }
    // An id may have dots of its own, so each dot may be the one that ends it.
    node found = json_tape::none;
    for (std::size_t end = path.size(); end != 0 && end != std::string_view::npos;
         end = path.rfind('.', end - 1)) {
        const text_object* const object = ids_.find(path.substr(0, end));
        if (object != nullptr && object->what == text_object::role::instance) {
            if (const node key = find_override(object->source, path.substr(end));
                key != json_tape::none) {
                return key;
            }
            found = tape_.find(object->source, prefab_field);
        }
        if (!in_.spend_effort(0, end / 16)) {
            break;
        }
    }
    return found;
}

instance_parser::node instance_parser::find_override(node instance, std::string_view place) const {
    // The error has the name as a save would write it.
    const auto without_spaces = [](std::string name) {
        std::erase(name, ' ');
        return name;
    };
    const std::string wanted = without_spaces(std::string{place.substr(place.empty() ? 0 : 1)});
    const rename_history renames{resolver_.types, nullptr};
    node found = json_tape::none;
    std::size_t longest = 0;
    for (const node value : tape_.values_in(instance)) {
        for (const std::string& each : override_names_since(tape_.string(value - 1), renames)) {
            if (const std::string name = without_spaces(each);
                name.size() > longest && is_within(wanted, name)) {
                longest = name.size();
                found = value - 1;
            }
        }
    }
    return found;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/wire_parser.ipp

#include <algorithm>
#include <tuple>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

bool wire_parser::read_list(node list, text_object* listed_by, text_ids& ids) {
    return list == json_tape::none ||
           (in_.expect(list, kind::array, "an array of wires") &&
            tape_.for_each_item(list, [&](node each) { return read_wire(each, listed_by, ids); }));
}

void wire_parser::sort() {
    std::sort(wires_.begin(), wires_.end(), [](const text_wire& left, const text_wire& right) {
        return std::tie(left.sender->number, left.order, left.is_listed_elsewhere, left.source) <
               std::tie(right.sender->number, right.order, right.is_listed_elsewhere, right.source);
    });
}

bool wire_parser::write(binary_writer& out, vector<source_mark>& marks, value_parser& values,
                        draft_writer& schema) {
    for (text_wire& wire : wires_) {
        if (wire.sender->number == 0 || wire.target->number == 0) {
            continue;
        }
        marks.push_back({out.buffer().size(), wire.source});
        out.put(wire.sender->number);
        out.put_string(tape_.string(wire.signal_name));
        out.put(wire.target->number);
        out.put_string(tape_.string(wire.slot_name));
        out.put_varint(wire.flags);
        out.put_varint(wire.constants.size());
        for (constant& each : wire.constants) {
            out.put(static_cast<std::uint8_t>(each.value == json_tape::none ? 0 : 1));
            if (each.value != json_tape::none) {
                if (!values.read(each.type, each.value)) {
                    return false;
                }
                schema.write_type(out, each.type);
            }
        }
    }
    return true;
}

bool wire_parser::read_wire(node at, text_object* listed_by, text_ids& ids) {
    text_wire wire{at, listed_by, listed_by};
    const auto read_end = [&](std::string_view key, text_object*& end) {
        node id = tape_.find(at, key);
        return (id == json_tape::none && listed_by != nullptr) ||
               (in_.require(at, key, id) && ids.find_object(in_, id, end));
    };
    const bool is_read =
        in_.expect_keys(at, {"from", "signal", "to", "slot", "with", "blocked", "once", "order"}) &&
        read_end("from", wire.sender) && read_end("to", wire.target) &&
        in_.require_string(at, "signal", wire.signal_name) &&
        in_.require_string(at, "slot", wire.slot_name) &&
        read_flag(wire, "blocked", wire_is_blocked) && read_flag(wire, "once", wire_is_once) &&
        read_order(wire) && read_constants(wire);
    if (!is_read) {
        return false;
    }
    wire.is_listed_elsewhere = listed_by == nullptr || wire.sender->source != listed_by->source;
    wires_.push_back(std::move(wire));
    return true;
}

bool wire_parser::read_flag(text_wire& wire, std::string_view key, std::size_t flag) {
    const node given = tape_.find(wire.source, key);
    if (tape_.is_true(given)) {
        wire.flags |= flag;
    }
    return given == json_tape::none || in_.expect(given, kind::boolean, "true or false");
}

bool wire_parser::read_order(text_wire& wire) {
    const node order = tape_.find(wire.source, "order");
    return order == json_tape::none || get_whole_number(tape_, order, wire.order) ||
           in_.fail_type(order, "a whole number", errc::bad_text);
}

bool wire_parser::read_constants(text_wire& wire) {
    const node with = tape_.find(wire.source, "with");
    return with == json_tape::none ||
           (in_.expect(with, kind::array, "an array of constants") &&
            tape_.for_each_item(with, [&](node each) { return read_constant(wire, each); }));
}

vector<const port*> wire_parser::possible_slots(const text_wire& wire) {
    const draft_definition& type = *wire.target->type;
    if (wire.target->what != text_object::role::ordinary && type.bases.empty()) {
        const auto [known, is_new] = slots_by_name_.try_emplace(tape_.string(wire.slot_name));
        if (is_new) {
            for (const class_info* const each : resolver_.types.classes()) {
                known->second.push_back(
                    find_port(*each, known->first, member_kind::slot).value_or(nullptr));
            }
            detail::erase(known->second, nullptr);
        }
        return known->second;
    }
    const class_info* const info = type.program_types.empty()
                                       ? nullptr
                                       : resolver_.types.find(type.program_types.back()->name);
    const port* const slot = find_renamed(
        tape_.string(wire.slot_name), slice_of(type.program_types), [&](std::string_view name) {
            return info == nullptr ? nullptr
                                   : find_port(*info, name, member_kind::slot).value_or(nullptr);
        });
    return slot != nullptr ? vector<const port*>{slot} : vector<const port*>{};
}

const shape* wire_parser::next_parameter(const text_wire& wire) {
    const shape* wanted = nullptr;
    for (const port* const slot : possible_slots(wire)) {
        if (wire.constants.size() < slot->parameters.size()) {
            const shape& type = slot->parameters[wire.constants.size()].type();
            if (wanted != nullptr && wanted != &type) {
                return nullptr;
            }
            wanted = &type;
        }
    }
    return wanted != nullptr && wanted->actions->write != nullptr ? wanted : nullptr;
}

bool wire_parser::read_constant(text_wire& wire, node at) {
    const shape* const wanted = next_parameter(wire);
    constant& made = wire.constants.emplace_back();
    if (tape_.is(at, kind::null)) {
        return true;
    }
    const bool has_type = value_typer::has_type(tape_, at);
    if (!has_type && wanted != nullptr) {
        made.value = at;
        made.type = is_object_constant(*wanted) ? draft_type{type_code::weak}
                                                : resolver_.program.from_shape(*wanted);
        return true;
    }
    // The parameter is unknown or takes any value, so the type follows from the kind of JSON. The
    // class of an object in an instance may be known only to its prefab.
    if (!has_type && tape_.is_container(at) && wire.target->what == text_object::role::ordinary) {
        return in_.fail(at, errc::unknown_name,
                        {resolver_.has_only_schema()
                             ? "this constant has no type; give it"
                             : "this program has no such parameter of the slot; correct the wire, "
                               "or give the constant",
                         " as {\"$type\": ..., \"$value\": ...}"});
    }
    return value_typer{in_, resolver_}.find_type(at, wanted, made.type, made.value);
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_outline.ipp

#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

json_tape::node find_schema_address(const json_tape& tape) {
    const json_tape::node address = tape.find(0, "$schema");
    return tape.is(address, json_tape::kind::string) ? address : json_tape::none;
}

bool has_outline(const json_tape& tape) {
    const auto has = [&](json_tape::node object, std::string_view key) {
        return tape.find(object, key) != json_tape::none;
    };
    const json_tape::node all = tape.find(0, "objects");
    return has(0, "keel") || has(0, "root") || has(0, "schema") ||
           (tape.is(all, json_tape::kind::array) && tape.end_of(all) != all + 1 &&
            (has(all + 1, "$class") || has(all + 1, prefab_field)));
}

bool text_outline::read(const shape* wanted) {
    const node schema = tape_.find(0, "schema");
    const bool has_keel_keys = has_outline(tape_);
    // A value that owns no objects, such as a struct of settings, needs no "root" around it.
    if (!has_keel_keys && wanted != nullptr &&
        (!is_handle(wanted->code) || tape_.is(0, kind::null))) {
        root_type = resolver_.program.from_shape(*wanted);
        return true;
    }
    if (!check_version(tape_.find(0, "keel"))) {
        return false;
    }
    if (!has_keel_keys) {
        return in_.fail(0, errc::foreign_file,
                        {"this is JSON, but not a keel file: it has no \"root\""});
    }
    return in_.expect_keys(0, {"keel", "root", "objects", "wires", "arrays", "ports", "schema"}) &&
           in_.require(0, "root", root) &&
           (schema == json_tape::none || resolver_.schema.open(schema)) &&
           read_root_type(tape_.find(schema, "root"), wanted) &&
           list_arrays(tape_.find(0, "arrays")) && list_objects(tape_.find(0, "objects")) &&
           list_wires() && list_ports(tape_.find(0, "ports"));
}

bool text_outline::check_version(node version) {
    if (version == json_tape::none) {
        return true;
    }
    if (!tape_.is_number(version)) {
        return in_.fail_type(version, "the text's version, as a number", errc::bad_text);
    }
    std::int64_t number = 0;
    return (get_whole_number(tape_, version, number) && number >= first_text_version &&
            number <= newest_text_version) ||
           in_.fail(version, errc::newer_format,
                    {"the file has text version ", tape_.describe(version),
                     " and this keel reads up to ", newest_text_version, "; update the program"});
}

bool text_outline::read_root_type(node declared, const shape* wanted) {
    if (declared != json_tape::none) {
        return resolver_.read_declared(declared, root_type, wanted);
    }
    if (wanted != nullptr) {
        root_type = resolver_.program.from_shape(*wanted);
        return true;
    }
    if (tape_.is(root, kind::string)) {
        const bool is_id = tape_.find(0, "objects") != json_tape::none;
        root_type = draft_type{is_id ? type_code::ref : type_code::string};
        return true;
    }
    return in_.fail(root, errc::wrong_type,
                    {"the file's schema does not give the root's type; ", missing_type_advice});
}

bool text_outline::list_arrays(node all) {
    return all == json_tape::none ||
           (in_.expect(all, kind::object, "an object") && tape_.for_each_item(all, [&](node key) {
               return ids.arrays.emplace(tape_.string(key), text_array{key}).second;
           }));
}

bool text_outline::list_objects(node all) {
    if (all == json_tape::none || !in_.expect(all, kind::array, "an array of objects")) {
        return all == json_tape::none;
    }
    ids.reserve(tape_.count(all));
    const bool is_listed =
        tape_.for_each_item(all, [this](node each) { return list_object(each); });
    // A repeated id is earlier in the text than an error that has ended the list.
    const text_object* const repeated = ids.make_index();
    if (repeated != nullptr) {
        return fail_repeated_id(in_, tape_.find(repeated->source, "$id"),
                                tape_.find(ids.find(ids.id_of(*repeated))->source, "$id"));
    }
    return is_listed && instances.list_members();
}

bool text_outline::list_object(node at) {
    if (!in_.expect(at, kind::object, "an object")) {
        return false;
    }
    tape_.prefetch_beyond(at);
    node id = json_tape::none;
    node type = json_tape::none;
    bool is_instance = false;
    tape_.for_each_item(at, [&](node key) {
        const std::string_view name = tape_.string(key);
        if (!name.starts_with('$')) {
            return true;
        }
        if (name == "$id") {
            id = key + 1;
        } else if (name == "$class") {
            type = key + 1;
        } else if (name == "$wires") {
            wire_lists_.push_back({ids.objects.size(), key + 1});
        } else if (name == prefab_field) {
            is_instance = true;
        }
        return true;
    });
    if (is_instance) {
        return in_.require_string(at, "$id", id) && instances.list(at, id);
    }
    draft_definition* definition = nullptr;
    if (!(tape_.is(id, kind::string) || in_.require_string(at, "$id", id)) ||
        !(tape_.is(type, kind::string) || in_.require_string(at, "$class", type)) ||
        !resolver_.find_class(type, definition)) {
        return false;
    }
    ids.add(at, tape_.string(id), *definition);
    return true;
}

bool text_outline::list_ports(node all) {
    return all == json_tape::none ||
           (in_.expect(all, kind::array, "an array") && tape_.for_each_item(all, [&](node each) {
               if (!in_.expect(each, kind::string, "a signal or a slot, as in \"Door.open\"")) {
                   return false;
               }
               ports.put_string(tape_.string(each));
               return true;
           }));
}

bool text_outline::list_wires() {
    for (const wire_list& each : wire_lists_) {
        if (!wires.read_list(each.wires, &ids.objects[each.object], ids)) {
            return false;
        }
    }
    if (!wires.read_list(tape_.find(0, "wires"), nullptr, ids)) {
        return false;
    }
    wires.sort();
    return true;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_parser.ipp

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

result<json_tape> text_parser::parse(std::string_view text, const limits& most) {
    result<json_tape> tape = check_size(text.size(), most.size).and_then([&] {
        return parse_json(text, json_depth_limit(most.nesting));
    });
    if (const node address = tape ? find_schema_address(*tape) : json_tape::none;
        address != json_tape::none) {
        tape->erase_key_and_value(address - 1);
        tape->has_annotations = true;
    }
    return tape;
}

text_parser::text_parser(const catalog& types, const json_tape& tape, const load_options& options)
    : options_(options), tape_(tape), in_(tape, options.limits.nesting),
      resolver_(in_, types, options.unknown), outline_(in_, resolver_),
      alternatives_(in_, resolver_) {
    in_.errors.budget.effort = (std::uint64_t{1} << 24U) + (std::uint64_t{64} * tape.text().size());
}

result<void> text_parser::read(const shape* root, message_loader load) {
    if (result<void> converted = convert(root); !converted) {
        return converted;
    }
    if (const result<void> loaded = load(message(), schema_); !loaded) {
        return locate(loaded.error());
    }
    report_unowned();
    return {};
}

result<void> text_parser::convert(const shape* root) {
    resolver_.is_for_document = root == nullptr;
    if (!outline_.read(root)) {
        return in_.failure();
    }
    // A late value may add a field or leave one out, which changes the bytes of earlier values too.
    // A text that keel wrote needs only one pass. Most changes come early, so until an eighth of
    // the work of a pass is spent, each change ends its pass at once.
    const std::uint64_t effort = in_.errors.budget.effort;
    restart_above_ = effort - (std::min)(effort, std::uint64_t{tape_.size() / 8});
    do {
        if (result<void> written = write_message(); !written) {
            return written;
        }
    } while (resolver_.has_changed);
    return {};
}

frame text_parser::message() noexcept {
    return {span_of(body_), span_of(tables_.buffer())};
}

result<void> text_parser::write_message() {
    resolver_.has_changed = false;
    for (text_object& each : outline_.ids.objects) {
        each.is_owned = false;
    }
    for (auto& each : outline_.ids.arrays) {
        each.second = {each.second.key};
    }
    const std::size_t member_count = outline_.ids.instances.members.size();
    value_parser values{in_, resolver_, outline_.ids, alternatives_,
                        json_depth_limit(options_.limits.nesting)};
    // A later pass uses the memory of the one before it.
    body_.shorten(0);
    values.out.buffer() = std::move(body_);
    values.search.offset = search_.offset;
    values.restart_above = restart_above_;
    if (result<void> read = read_values(values); !read || values.is_abandoned) {
        return read;
    }
    values.restart_above = value_parser::never;
    schema_ = {};
    binary_writer wires;
    vector<source_mark> wire_marks;
    if (!number_owned_objects() || !outline_.wires.write(wires, wire_marks, values, schema_) ||
        !check_arrays_are_used()) {
        return in_.failure();
    }
    // An instance's record lists its stubs, and may come before the first mention of one.
    if (outline_.ids.instances.members.size() != member_count) {
        resolver_.has_changed = true;
    }
    search_ = values.search;
    body_ = std::move(values.out.buffer());
    if (!resolver_.has_changed) {
        write_tables(wires, wire_marks);
    }
    return {};
}

result<void> text_parser::read_values(value_parser& values) {
    const auto failure = [&](std::string_view owner) {
        return values.is_abandoned ? result<void>{} : in_.failure(owner);
    };
    if (!values.read(outline_.root_type, outline_.root)) {
        const draft_definition* const type = outline_.root_type.definition;
        return failure(
            type != nullptr && !type->program_types.empty() ? type->program_types[0]->name : "");
    }
    text_ids& ids = outline_.ids;
    vector<std::size_t>& pending = values.pending;
    while (!pending.empty()) {
        text_object& next = ids.objects[pending.back()];
        pending.pop_back();
        // The objects are not read in the order of the text, so the processor cannot foresee them.
        if (pending.size() >= 2) {
            tape_.prefetch_nodes(ids.objects[pending[pending.size() - 2]].source);
        }
        if (!pending.empty()) {
            tape_.prefetch_text(ids.objects[pending.back()].source);
        }
        ids.expect_after(next);
        values.out.put(next.number);
        if (next.what == text_object::role::instance) [[unlikely]] {
            if (!outline_.instances.read(next, values)) {
                return failure(ids.id_of(next));
            }
        } else if (!values.read_fields(*next.type, next.source)) {
            return failure(next.type->name);
        }
    }
    write_members(values.out);
    return {};
}

void text_parser::write_members(binary_writer& out) {
    for (const box<text_member>& each : outline_.ids.instances.members) {
        if (each->object.number != 0) {
            out.put(each->object.number);
        }
    }
}

bool text_parser::fail_unowned(node id, std::string_view what) {
    // A document ignores unknown::skip.
    const bool has_overrides = what == "object" && !outline_.ids.instances.all.empty();
    return in_.fail(
        id, errc::bad_text,
        {"nothing owns the ", what, " \"", tape_.string(id), "\"; name it in a field that does",
         has_overrides ? R"( (as {"$ref": id} in an override), )" : ", ",
         resolver_.is_for_document ? "or remove it" : "remove it, or load with unknown::skip"});
}

bool text_parser::number_owned_objects() {
    object_id count = 0;
    unowned_.clear();
    for (text_object& each : outline_.ids.objects) {
        if (!each.is_owned && options_.unknown != unknown::skip) {
            in_.mistake = text_mistake::unowned_object;
            return fail_unowned(tape_.find(each.source, "$id"), "object");
        }
        if (!each.is_owned) {
            unowned_.emplace_back(outline_.ids.id_of(each));
        }
        number_object(each, each.is_owned, count);
    }
    text_instances& instances = outline_.ids.instances;
    for (const box<text_member>& each : instances.members) {
        const text_object& owner = outline_.ids.objects[instances.of(each->object).object];
        number_object(each->object, owner.is_owned, count);
    }
    return true;
}

void text_parser::number_object(text_object& object, bool is_kept, object_id& count) {
    const object_id number = is_kept ? ++count : 0;
    resolver_.has_changed =
        detail::exchange(object.number, number) != number || resolver_.has_changed;
}

bool text_parser::check_arrays_are_used() {
    node first = json_tape::none;
    for (const auto& each : outline_.ids.arrays) {
        first = each.second.is_used ? first : (std::min)(first, each.second.key);
    }
    return first == json_tape::none || options_.unknown == unknown::skip ||
           fail_unowned(first, "array");
}

void text_parser::report_unowned() {
    if (options_.report == nullptr) {
        return;
    }
    vector<std::string_view> ids = vector_from<std::string_view>(unowned_);
    detail::sort(ids, [](std::string_view left, std::string_view right) { return left < right; });
    for (const std::string_view id : ids) {
        options_.report->entries.push_back({load_report::kind::object, std::string{id}, 1});
    }
}

void text_parser::list_objects(binary_writer& objects, binary_writer& ids) {
    text_instances& instances = outline_.ids.instances;
    for (const text_object& each : outline_.ids.objects) {
        if (each.number == 0) {
            continue;
        }
        objects.put_varint(schema_.define(*each.type, true));
        ids.put_varint(each.number);
        ids.put_string(outline_.ids.id_of(each));
        if (each.what == text_object::role::instance) {
            for (const text_member* const member : instances.of(each).members) {
                ids.put_varint(member->object.number);
                ids.put_string(tape_.string(member->id));
            }
        }
    }
    for (const box<text_member>& each : instances.members) {
        if (each->object.number != 0) {
            objects.put_varint(schema_.define(*each->object.type, true));
        }
    }
}

void text_parser::write_tables(binary_writer& wires, const vector<source_mark>& wire_marks) {
    binary_writer root;
    schema_.write_type(root, outline_.root_type);
    binary_writer objects;
    binary_writer ids;
    list_objects(objects, ids);
    binary_writer definitions;
    vector<source_mark> definition_marks;
    schema_.write_definitions(definitions, definition_marks);
    tables_ = {};
    marks_.clear();
    add_section(section::definitions, definitions, definition_marks);
    add_section(section::root, root, {{0, outline_.root}});
    add_section(section::objects, objects, {});
    add_section(section::wires, wires, wire_marks);
    add_section(section::ids, ids, {});
    if (schema_.has_class(instance_class)) {
        write_instance_section(tables_);
    }
    add_section(section::ports, outline_.ports, {});
}

void text_parser::add_section(section which, binary_writer& contents,
                              const vector<source_mark>& marks) {
    write_section(tables_, which, contents);
    const std::size_t start = body_.size() + tables_.buffer().size() - contents.buffer().size();
    for (const source_mark& each : marks) {
        marks_.push_back({start + each.offset, each.source});
    }
}

error text_parser::locate(const error& cause) {
    if (cause.code() == errc::cancelled) {
        return cause;
    }
    if (const node named =
            cause.offset() ? json_tape::none : outline_.instances.find_path(cause.path());
        named != json_tape::none) {
        return in_.locate(cause, named);
    }
    node source = outline_.root;
    std::string suggestion;
    if (cause.offset() && *cause.offset() < body_.size()) {
        search_.offset = static_cast<std::size_t>(*cause.offset());
        if (write_message() && search_.type != nullptr) {
            source = search_.found;
            suggestion = suggest_value(tape_, source, *search_.type);
        }
    } else if (cause.offset()) {
        for (const source_mark& each : marks_) {
            source = each.offset <= *cause.offset() ? each.source : source;
        }
        suggestion = resolver_.suggest_name(source, cause.code());
    }
    const bool is_misnamed =
        cause.code() == errc::unknown_name || cause.code() == errc::unregistered_class;
    return in_.locate(is_misnamed ? with_suggestion(cause, suggestion) : cause, source);
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_saver.ipp

#include <cstdint>
#include <span>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// One save as text.
class text_saver {
public:
    /// It refers to its arguments. `path` may be null.
    text_saver(const catalog& types, const save_options& options, const file_path* path)
        : types_(types), options_(options), path_(path) {}

    // Call one of these, once.

    /// `origin` has the comments of a document. It is null for any other value, whose comments are
    /// with its objects' ids.
    inline result<std::string> save(const root_source& root, const text_origin* origin);
    inline result<std::string> save(const graph_image& image);

private:
    // These two get the binary form, and add to its tables what that form does not hold.

    inline result<void> encode(const root_source& root, unfiled_ids& used);
    inline result<void> encode(const graph_image& image);

    /// Keeps the binary form, and reads its tables.
    inline result<void> open(result<byte_buffer> bytes);

    /// The steps after `encode`. If they succeed, the ids count as saved.
    inline result<std::string> complete(unfiled_ids& used, const text_origin* origin);

    /// Prints the message and frees its bytes.
    inline result<std::string> print(const text_origin& origin);

    /// Checks the whole text, and writes it if there is a path.
    [[nodiscard]] inline result<void> finish(const std::string& text) const;

    const catalog& types_;
    /// Null for a document.
    const shape* root_type_ = nullptr;
    const save_options& options_;
    const file_path* path_;
    byte_buffer bytes_;
    saved_message message_;
};

result<std::string> text_saver::save(const root_source& root, const text_origin* origin) {
    unfiled_ids used;
    const result<void> encoded = encode(root, used);
    return encoded ? complete(used, origin) : encoded.error();
}

result<std::string> text_saver::save(const graph_image& image) {
    const result<void> encoded = encode(image);
    text_origin origin;
    if (id_file* const file = image.unfiled.file.get()) {
        const spin_lock::guard held{file->lock}; // another thread may be loading into the graph
        origin = file->origin;
    }
    return encoded ? complete(image.unfiled, &origin) : encoded.error();
}

result<std::string> text_saver::complete(unfiled_ids& used, const text_origin* origin) {
    const text_origin no_origin;
    if (origin == nullptr) {
        origin = used.file.get() != nullptr ? &used.file.get()->origin : &no_origin;
    }
    result<std::string> text = print(*origin);
    if (text) {
        if (const result<void> finished = finish(*text); !finished) {
            return finished.error();
        }
        used.commit();
    }
    return text;
}

result<void> text_saver::encode(const root_source& root, unfiled_ids& used) {
    root_type_ = root.type;
    const catalog no_classes;
    const save_options with_ids{.ids = ids::all,
                                .limits = options_.limits,
                                .prefabs = options_.prefabs,
                                .dropped = options_.dropped};
    const file_saver out{root.kept != nullptr ? no_classes : types_, with_ids, root};
    if (result<void> opened = open(out->encode(root)); !opened) {
        return opened;
    }
    if (path_ != nullptr && out->may_be_refused()) {
        if (result<void> loaded = try_loading(types_, root, options_); !loaded) {
            return loaded;
        }
    }
    used = std::move(out->ids().unfiled());
    if (root.kept != nullptr) {
        copy_wide_strings(message_, *root.kept, out->objects());
        // A document keeps its ports in the order that its text had them.
        message_.types.get()->ports = root.kept->source.get()->ports;
    } else {
        mark_wide_strings(types_, message_, root_type_);
        mark_kept_wide_strings(message_, out->objects());
    }
    return {};
}

result<void> text_saver::encode(const graph_image& image) {
    root_type_ = image.modules.has_unloaded() ? nullptr : image.root_type;
    result<void> opened = open(saved_file_of(image, {.ids = ids::all,
                                                     .limits = options_.limits,
                                                     .prefabs = options_.prefabs,
                                                     .dropped = options_.dropped}));
    if (opened) {
        mark_wide_strings(types_, message_, root_type_);
    }
    // With instances, the message has other definitions than the image.
    if (opened && !image.schema.get()->has_instances) {
        mark_kept_wide_strings(message_, span_of(image.kept_classes));
    }
    return opened;
}

result<void> text_saver::open(result<byte_buffer> bytes) {
    if (!bytes) {
        return bytes.error();
    }
    bytes_ = std::move(*bytes);
    return message_.open(bytes_);
}

result<std::string> text_saver::print(const text_origin& origin) {
    comment_keeper comments{types_, root_type_, origin, path_};
    container_kinds kinds;
    result<std::string> text = print_message(message_, options_, comments.schema_address(),
                                             comments.has_comments() ? &kinds : nullptr);
    bytes_ = {};
    if (text && comments.has_comments()) {
        return comments.add_comments(*text, kinds);
    }
    return text;
}

result<void> text_saver::finish(const std::string& text) const {
    const std::uint64_t size = text.size();
    if (result<void> fits = check_size(size, options_.limits.size); !fits) {
        return fits;
    }
    if (!progress_listener{&options_.progress}.tell({progress::stage::encoding, size, size})) {
        return cancellation();
    }
    if (path_ == nullptr) {
        return {};
    }
    return write_file(*path_, std::as_bytes(span_of(text)), options_.progress);
}

result<std::string> text_of_value(const catalog& types, const root_source& root,
                                  const save_options& options, const file_path* path) {
    return hide_cold_calls<std::string>(
        [&] { return text_saver{types, options, path}.save(root, nullptr); });
}

result<std::string> text_of_image(const catalog& types, const graph_image& image,
                                  const save_options& options, const file_path* path) {
    return hide_cold_calls<std::string>(
        [&] { return text_saver{types, options, path}.save(image); });
}

result<std::string> text_of_document(const catalog& types, document_graph& graph,
                                     const save_options& options, const file_path* path) {
    return hide_cold_calls<std::string>([&] {
        return text_saver{types, options, path}.save({.kept = &graph.root}, &graph.origin);
    });
}

result<std::string> print_document(document_graph& graph, const save_options& options) {
    const text_origin no_comments;
    return text_saver{{}, options, nullptr}.save({.kept = &graph.root}, &no_comments);
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_loader.ipp

#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Marks the wide strings among the fields that `unknown::keep` has kept, so that a later save
/// prints them as strings. All kept fields share one schema, so any object with some leads to it.
inline void remember_wide_strings(const loader& done, const draft_writer& drafted) {
    for (const decoder::entry& each : done.objects()) {
        const kept_data* const kept =
            each.target.get() == nullptr ? nullptr : kept_of(*each.target.get());
        if (kept != nullptr && kept->layout.get() != nullptr) {
            drafted.mark_wide_strings(*kept->layout.get()->source.get());
            return;
        }
    }
}

/// Loads the message that a parser has made. `origin` has the text's comments.
using converted_loader = function_ref<result<void>(text_parser& parser, text_origin& origin)>;

/// Gives an error of the loader its line. The tape's nodes are gone by then, so it parses again.
KEEL_COLD inline error locate_in_text(const catalog& types, std::string_view text,
                                      const load_options& options, const shape* root,
                                      const error& cause) {
    if (cause.code() == errc::cancelled) {
        return cause;
    }
    const result<json_tape> tape = text_parser::parse(text, options.limits);
    if (!tape) {
        return cause;
    }
    text_parser parser{types, *tape, options};
    return parser.convert(root) ? parser.locate(cause) : cause;
}

/// The steps that values and documents share. `root` is null for a document.
inline result<void> convert_and_load(const catalog& types, std::string_view text,
                                     const load_options& options, const shape* root,
                                     const file_path* path, converted_loader load) {
    result<json_tape> tape = text_parser::parse(text, options.limits);
    if (!tape) {
        return tape.error();
    }
    result<void> loaded;
    {
        text_parser parser{types, *tape, options};
        if (result<void> converted = parser.convert(root); !converted) {
            return converted;
        }
        text_origin origin = tape->has_annotations ? origin_of(*tape, path) : text_origin{};
        // The nodes take about as much memory as the text, and the objects can use that.
        parser.release_objects();
        tape->release_nodes();
        loaded = load(parser, origin);
        if (loaded) {
            parser.report_unowned();
            return loaded;
        }
    }
    return locate_in_text(types, text, options, root, loaded.error());
}

result<void> value_of_text(const catalog& types, std::string_view text, const load_options& options,
                           const root_target& root, const file_path* path) {
    clear_report(options);
    const auto read = [&](const frame& message, const root_target& into, text_parser& parser,
                          text_origin& origin) {
        // The comments are kept with the ids that the load has given to the objects.
        const loader* reader = nullptr;
        const auto keep_comments = [&] {
            if (id_file* const file = reader->id_file_made()) {
                file->is_text = true;
                file->origin = std::move(origin);
            }
        };
        const auto keep_and_inspect = [&](bool has_ids) {
            keep_comments();
            (*root.inspect)(has_ids);
        };
        const root_target::inspection inspect{keep_and_inspect};
        root_target target = into;
        target.inspect = root.inspect != nullptr ? &inspect : nullptr;
        const file_loader in{types, options, message, target};
        reader = &*in;
        result<void> loaded = in->read(message, target);
        if (loaded && root.inspect == nullptr) {
            keep_comments();
        }
        // A message whose instances have been expanded has other definitions than the text.
        if (loaded && options.unknown == unknown::keep && into.prepare == nullptr) {
            remember_wide_strings(*in, parser.schema());
        }
        return loaded;
    };
    const auto load = [&](text_parser& parser, text_origin& origin) {
        return load_message(types, parser.message(), options, root,
                            [&](const frame& message, const root_target& into) {
                                return read(message, into, parser, origin);
                            });
    };
    return convert_and_load(types, text, options, root.type, path, load);
}

result<document> document_of_text(const catalog& types, std::string_view text,
                                  const load_options& options, const file_path* path) {
    // A document keeps all that it reads, so the parser must refuse a value that has no type.
    const load_options keeping{.unknown = unknown::keep, .limits = options.limits};
    document made = document_access::make_empty();
    document_graph& graph = document_access::graph_of(made);
    const auto load = [&](text_parser& parser, text_origin& origin) {
        result<void> loaded = graph.load(parser.message(), options);
        if (loaded) {
            parser.schema().mark_wide_strings(*graph.root.source.get());
            draft_writer::mark_wide_strings(graph.root.type, parser.root_type());
            graph.origin = std::move(origin);
        }
        return loaded;
    };
    if (const result<void> loaded = convert_and_load(types, text, keeping, nullptr, path, load);
        !loaded) {
        return loaded.error();
    }
    return made;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/table_printer.ipp

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

bool table_printer::print(const saved_type& element, std::size_t count, message_cursor& in) {
    json_layout::group table{out_, '{', json_layout::many_lines};
    table.key("$columns");
    if (!print_columns(element, 0)) {
        return false;
    }
    table.key("$rows");
    json_layout::group rows{out_, '[', json_layout::many_lines};
    for (; count != 0; --count) {
        rows.item();
        json_layout::group row{out_, '[', json_layout::one_line};
        for (const column_run& run : runs_) {
            row.item();
            out_.numbers(run.code, in.take(run.count * size_of_number(run.code)), run.count);
        }
        row.close();
    }
    rows.close();
    table.close();
    return true;
}

bool table_printer::print_columns(const saved_type& type, std::size_t depth) {
    if (!may_enter_(depth)) {
        return false;
    }
    if (is_number(type.code)) {
        if (runs_.empty() || runs_.back().code != type.code) {
            runs_.push_back({type.code, 0});
        }
        ++runs_.back().count;
        out_.integer(static_cast<std::int64_t>(width_++));
        return true;
    }
    const bool is_struct = type.code == type_code::record;
    json_layout::group parts{out_, is_struct ? '{' : '[', json_layout::one_line};
    for (std::size_t index = 0; index < fixed_count(type); ++index) {
        if (is_struct) {
            parts.key(keys_.of(*type.definition).keys[index]);
        } else {
            parts.item();
        }
        if (!print_columns(type_of_part(type, index, 0), depth + 1)) {
            return false;
        }
    }
    parts.close();
    return true;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/syntax_errors.ipp

#include <algorithm>
#include <cstdint>
#include <string>

namespace keel::inline KEEL_ABI::detail {

error with_line(const error& cause, std::string_view text, std::size_t offset) {
    const std::string_view before = text.substr(0, offset);
    error placed = cause;
    placed.set_offset(before.size());
    placed.set_line(1 + static_cast<std::uint64_t>(std::count(before.begin(), before.end(), '\n')));
    return placed;
}

/// Whether a character may be part of a number, or of a word without quotes.
constexpr bool is_word_letter(char letter) noexcept {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_' || letter == '.' || letter == '+' ||
           letter == '-';
}

/// Names what the text has at that offset, as in `unexpected True`.
KEEL_COLD inline std::string unexpected_at(std::string_view text, std::size_t offset) {
    constexpr std::size_t longest = 40;
    const std::string_view rest = text.substr(offset, longest);
    if (rest.empty() || rest[0] == '"') {
        return rest.empty() ? "unexpected end of the text" : "unexpected string";
    }
    if (is_word_letter(rest[0])) {
        const auto size = std::find_if_not(rest.begin(), rest.end(), is_word_letter) - rest.begin();
        return concatenate({"unexpected ", rest.substr(0, static_cast<std::size_t>(size))});
    }
    std::string_view next = rest;
    const char32_t code = take_character(next);
    std::string named = concatenate({"unexpected ", rest.substr(0, rest.size() - next.size())});
    if (code > '~') { // it may be invisible, or look like a space or a quote
        named += " (U+";
        for (unsigned shift = code > 0xFFFF ? 24 : 16; shift != 0; shift -= 8) {
            append_hex(named, static_cast<char>(code >> (shift - 8)));
        }
        named += ')';
    }
    return named;
}

/// What to type in place of the start of `text`, which is not a value.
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

error not_json(std::string_view mistake, std::string_view fix, std::string_view text,
               std::size_t offset) {
    const std::size_t line_start = text.substr(0, offset).rfind('\n') + 1;
    const std::string_view line = text.substr(line_start);
    const std::size_t column = 1 + count_characters(line.substr(0, offset - line_start));
    std::string cause =
        concatenate({"it is not JSON: ", mistake, " at column ", column, "; ", fix});
    if (text.starts_with("\x89KEEL")) {
        cause = "it is keel's binary form; load it with keel::load";
    } else if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
               text.substr(0, 2).find('\0') != std::string_view::npos) {
        cause = "it is UTF-16 or UTF-32; save it as UTF-8";
    } else if (text.substr(offset).starts_with('\0')) {
        cause =
            concatenate({"it is not JSON: it has a zero byte at column ", column, "; remove it"});
    } else if (line.starts_with("<<<<<<<") || line.starts_with("=======") ||
               line.starts_with(">>>>>>>") || line.starts_with("|||||||")) {
        cause = "it has a merge conflict marker; resolve the conflict";
    } else if (trimmed(text.substr(json_tape::start_of(text))).empty()) {
        cause = "it is empty";
    }
    return with_line({errc::bad_text, cause}, text, offset);
}

error unexpected_token_error(std::string_view fix, std::string_view text, std::size_t offset) {
    return not_json(unexpected_at(text, offset), fix, text, offset);
}

error missing_value_error(std::string_view text, std::size_t offset) {
    while (offset != 0 && is_word_letter(text[offset - 1])) {
        --offset;
    }
    return unexpected_token_error(value_advice(text.substr(offset)), text, offset);
}

error lone_surrogate_error(std::string_view text, std::size_t offset) {
    const error cause =
        make_error(errc::bad_text,
                   {"it is not JSON: a \\u escape is half of a surrogate pair; add the other half, "
                    "or give a wide string as an array of numbers"});
    return with_line(cause, text, offset);
}

error string_error(std::string_view text, std::size_t offset) {
    if (text[offset] == '\\') {
        return not_json("a string has a wrong escape", R"(write a backslash as \\)", text, offset);
    }
    if (static_cast<unsigned char>(text[offset]) < ' ') {
        return not_json("a string has a line end or a control character",
                        R"(end the string with a double quote, or use an escape such as \n or \t)",
                        text, offset);
    }
    return not_json("a string has a byte of another encoding", "save the file as UTF-8", text,
                    offset);
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/suggestions.ipp

#include <algorithm>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

std::string suggest_class(const catalog& types, std::string_view name) {
    nearest_name nearest{name};
    for (const class_info* const each : types.classes()) {
        if (!each->type().is_facet()) {
            nearest.offer(each->name());
        }
    }
    return nearest.hint();
}

std::string suggest_field(const draft_definition& type, std::string_view name) {
    nearest_name nearest{name};
    for (const shape* const owner : type.program_types) {
        for (const field_shape& field : owner->fields) {
            nearest.offer(field.notes.name);
        }
    }
    for (const draft_field* const field : type.all_fields) {
        if (type.program_types.empty() && !field->is_untyped) {
            nearest.offer(field->name);
        }
    }
    if (type.code == type_code::object) {
        nearest.offer("$wires");
    }
    return nearest.hint();
}

std::string struct_advice(const draft_definition& type) {
    constexpr std::size_t most = 8;
    if (type.fields.empty()) {
        return "an object";
    }
    const auto name_at = [&](std::size_t index) -> std::string_view {
        return type.fields[index].name;
    };
    return concatenate({"an object, such as {\"", type.fields[0].name, "\": ...}, or an array of ",
                        type.fields.size(), ": ",
                        join_first_names(type.fields.size(), most, name_at)});
}

std::string sequence_advice(const draft_type& type, std::size_t length) {
    if (type.is_wide_string) {
        return "a string";
    }
    return is_list(type.code) ? "an array" : concatenate({"an array of ", length});
}

std::string suggest_alternative(const draft_type& type, std::string_view key) {
    vector<std::string> labels;
    if (type.program_type == nullptr) {
        labels = alternative_keys(type);
    } else {
        for (const label_source label : type.program_type->labels) {
            labels.push_back(label());
        }
    }
    nearest_name nearest{key};
    for (const std::string& each : labels) {
        nearest.offer(each);
    }
    return nearest.hint();
}

std::string suggest_value(const json_tape& tape, json_tape::node at, const draft_type& type) {
    if (type.code == type_code::enumeration && tape.is(at, json_tape::kind::string) &&
        !type.definition->program_types.empty()) {
        return enum_names{*type.definition->program_types[0]}.hint_for(tape.string(at));
    }
    if (type.code == type_code::variant && tape.is(at, json_tape::kind::object)) {
        return suggest_alternative(type, tape.string(at + 1));
    }
    return {};
}

error with_suggestion(const error& cause, std::string_view suggestion) {
    std::string reason = cause.reason();
    reason.insert((std::min)(reason.find("; "), reason.size()), suggestion);
    error extended{cause.code(), std::move(reason)};
    extended.set_path(cause.path());
    return extended;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/rename_history.ipp

#include <algorithm>
#include <cstddef>
#include <unordered_set>

namespace keel::inline KEEL_ABI::detail {

rename_history::rename_history(const catalog& types, const shape* root) {
    vector<const shape*> pending{root};
    for (const class_info* const each : types.classes()) {
        pending.push_back(&keel_codec(*each).form());
    }
    for (std::unordered_set<const shape*> seen{nullptr}; !pending.empty();) {
        const shape* const next = pending.back();
        pending.pop_back();
        if (seen.insert(next).second) {
            add(*next, pending);
        }
    }
}

vector<std::string_view> rename_history::names_since(std::string_view name) const {
    vector<std::string_view> all{name};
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

void rename_history::add(const shape& type, vector<const shape*>& pending) {
    for (const renaming& each : type.renamings) {
        if (!each.new_name.empty()) {
            names_.emplace(each.old_name, each.new_name);
        }
    }
    for (const former_name& each : type.former_names) {
        names_.emplace(each.name, type.name);
    }
    for (const shape_source part : type.parts) {
        pending.push_back(&part());
    }
    for (const field_shape& field : type.fields) {
        pending.push_back(&field.type());
    }
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/override_matcher.ipp

#include <algorithm>
#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// The places that an override's place is inside, outermost first: `a` and `a.b` for `a.b[2]`. It
/// gives only the first few, so that a very long name does not take quadratic time.
inline vector<std::string_view> outer_places(std::string_view name) {
    constexpr std::size_t most = 16;
    vector<std::string_view> places;
    for (std::size_t end = name.find_first_of(place_separators);
         end != std::string_view::npos && places.size() < most;
         end = name.find_first_of(place_separators, end + 1)) {
        places.push_back(name.substr(0, end));
    }
    return places;
}

/// The strings with the ids that an override inserts. There are none unless it is an insertion.
inline json_nodes inserted_ids(const json_tape& tape, json_tape::node value) {
    json_nodes ids;
    if (is_insertion(tape.string(value - 1))) {
        const json_tape::node weak = tape.find(value, short_form_key(type_code::weak));
        ids = tape.values_in(weak == json_tape::none ? value : weak);
    }
    detail::erase_if(ids,
                     [&](json_tape::node each) { return !tape.is(each, json_tape::kind::string); });
    return ids;
}

override_matcher::override_matcher(const json_tape& new_tape, node instance,
                                   const rename_history& renames)
    : renames_(renames) {
    for (const node value : new_tape.values_in(instance)) {
        const std::string_view name = new_tape.string(value - 1);
        by_name_.insert({name, value});
        for (const std::string_view outer : outer_places(name)) {
            by_outer_place_.insert({outer, value});
        }
        for (const node id : inserted_ids(new_tape, value)) {
            by_inserted_id_.insert({new_tape.string(id), value});
        }
    }
}

override_matcher::node override_matcher::find(const json_tape& old_tape, node value) const {
    for (const node id : inserted_ids(old_tape, value)) {
        if (const name_table::entry* const found = by_inserted_id_.find(old_tape.string(id))) {
            return found->second;
        }
    }
    for (const std::string& name : override_names_since(old_tape.string(value - 1), renames_)) {
        const name_table::entry* found = by_name_.find(name);
        found = found != nullptr ? found : by_outer_place_.find(name);
        for (const std::string_view outer : outer_places(name)) {
            found = found != nullptr ? found : by_name_.find(outer);
        }
        if (found != nullptr) {
            return found->second;
        }
    }
    return json_tape::none;
}

vector<std::string> override_names_since(std::string_view name, const rename_history& renames) {
    constexpr std::size_t most = 16;
    vector<std::string> names(1);
    while (!name.empty()) {
        // A word, or else one character between words.
        const std::string_view word =
            name.substr(0, (std::max)(name.find_first_of(" \":,.[]<>()+-"), std::size_t{1}));
        name.remove_prefix(word.size());
        const vector<std::string_view> later = renames.names_since(word);
        const std::size_t count = names.size();
        for (std::size_t index = 0; index < count; ++index) {
            for (std::size_t other = 1; other < later.size() && names.size() < most; ++other) {
                names.push_back(concatenate({names[index], later[other]}));
            }
            names[index] += word;
        }
    }
    return names;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/value_typer.ipp

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The end of an error about a bare value that has no type.
inline constexpr std::string_view typed_value_advice =
    R"(; give the whole value as {"$type": ..., "$value": ...})";

/// The type that a value such as `{"$weak": "gate"}` names, or else `type_code{}`.
inline type_code short_form_code(const json_tape& tape, json_tape::node at) {
    for (const type_code code : {type_code::ref, type_code::weak, type_code::asset}) {
        if (tape.find(at, short_form_key(code)) != json_tape::none) {
            return code;
        }
    }
    return {};
}

bool value_typer::has_type(const json_tape& tape, node at) {
    return tape.find(at, "$type") != json_tape::none ||
           (short_form_code(tape, at) != type_code{} && tape.count(at) == 1);
}

bool value_typer::find_type(node at, const shape* current, draft_type& type, node& value) {
    if (const node declared = tape_.find(at, "$type"); declared != json_tape::none) {
        return in_.expect_keys(at, {"$type", "$value"}) && in_.require(at, "$value", value) &&
               resolver_.read_declared(declared, type, current);
    }
    if (const type_code code = short_form_code(tape_, at); code != type_code{}) {
        return read_short_form(at, code, type, value);
    }
    value = at;
    return infer({at}, type, 0);
}

bool value_typer::read_short_form(node at, type_code code, draft_type& type, node& value) {
    value = at + 2;
    if (tape_.is(value, kind::array)) {
        type = draft_type{type_code::list, 0, nullptr, {{code}}};
    } else {
        type = draft_type{code};
    }
    return in_.expect_keys(at, {short_form_key(code)});
}

bool value_typer::infer(json_nodes values, draft_type& type, std::size_t depth) {
    const std::size_t count = values.size();
    if (count != 0 && depth + 2 >= schema_depth_limit) {
        return in_.fail(values[0], errc::limit_exceeded,
                        {"a value without a type is nested too deeply", typed_value_advice});
    }
    if (depth != 0 && count != 0 && !in_.has_stack_room(values[0])) {
        return false;
    }
    detail::erase_if(values, [this](node each) { return tape_.is(each, kind::null); });
    if (values.size() != count) {
        type.code = type_code::optional;
        return infer(std::move(values), type.parts.emplace_back(), depth + 1);
    }
    if (const node odd = find_odd_one(values); odd != json_tape::none) {
        return in_.fail(odd, errc::wrong_type,
                        {"the file holds ", tape_.describe(odd), " where an earlier element has ",
                         tape_.describe(values[0]), typed_value_advice});
    }
    // Nothing gives a type to what is inside `null` or `[]`, and any will do.
    switch (values.empty() ? kind::boolean : kind_of(values[0])) {
    case kind::array:
        return infer_sequence(values, type, depth);
    case kind::object:
        return infer_struct(values, type, depth);
    case kind::number:
        type.code = infer_number(values);
        return true;
    case kind::string:
        type.code = type_code::string;
        return true;
    default:
        type.code = type_code::boolean;
        return true;
    }
}

bool value_typer::infer_sequence(const json_nodes& arrays, draft_type& type, std::size_t depth) {
    const std::size_t length = tape_.count(arrays[0]);
    json_nodes elements;
    bool have_one_length = true;
    for (const node each : arrays) {
        const json_nodes inside = tape_.values_in(each);
        have_one_length = have_one_length && inside.size() == length;
        elements.append(inside.begin(), inside.end());
    }
    if (!have_one_length || find_odd_one(elements) == json_tape::none) {
        type.code = type_code::list;
        return infer(std::move(elements), type.parts.emplace_back(), depth + 1);
    }
    type.code = type_code::tuple;
    for (std::size_t part = 0; part < length; ++part) {
        json_nodes column;
        for (std::size_t index = part; index < elements.size(); index += length) {
            column.push_back(elements[index]);
        }
        if (!infer(std::move(column), type.parts.emplace_back(), depth + 1)) {
            return false;
        }
    }
    return true;
}

bool value_typer::infer_struct(const json_nodes& objects, draft_type& type, std::size_t depth) {
    vector<draft_field> fields;
    vector<json_nodes> values;
    name_table indices;
    const auto add_value = [&](node key) {
        const std::string_view spelt = tape_.string(key);
        if (spelt.starts_with('$') && !spelt.starts_with("$$")) {
            return fail_reserved_key(key, depth);
        }
        const std::size_t index = indices.insert({spelt, fields.size()}).first->second;
        if (index == fields.size()) {
            fields.push_back({field_of_key(spelt), {}, key});
            values.emplace_back();
        }
        values[index].push_back(key + 1);
        return true;
    };
    if (!std::all_of(objects.begin(), objects.end(),
                     [&](node each) { return tape_.for_each_item(each, add_value); })) {
        return false;
    }
    for (std::size_t index = 0; index < fields.size(); ++index) {
        fields[index].is_omissible = values[index].size() != objects.size();
        if (!infer(std::move(values[index]), fields[index].type, depth + 1)) {
            return false;
        }
    }
    type.code = type_code::record;
    type.definition = &resolver_.implied.struct_with(fields, objects[0]);
    return true;
}

type_code value_typer::infer_number(const json_nodes& numbers) const {
    const auto are_all = [&](auto parse) {
        return std::all_of(numbers.begin(), numbers.end(),
                           [&](node each) { return parse(tape_.spelling(each)).has_value(); });
    };
    if (are_all(parse_integer<std::int64_t>)) {
        return type_code::i64;
    }
    return are_all(parse_integer<std::uint64_t>) ? type_code::u64 : type_code::f64;
}

value_typer::kind value_typer::kind_of(node at) const {
    return tape_.find(at, "$bytes") != json_tape::none ? kind::string : tape_.kind_of(at);
}

value_typer::node value_typer::find_odd_one(const json_nodes& values) const {
    kind first = kind::null;
    for (const node each : values) {
        const kind next = kind_of(each);
        first = first == kind::null ? next : first;
        if (next != first && next != kind::null) {
            return each;
        }
    }
    return json_tape::none;
}

bool value_typer::fail_reserved_key(node key, std::size_t depth) {
    return in_.fail(key, errc::bad_text,
                    {"the key \"", tape_.string(key), "\" means nothing here",
                     depth == 0 ? R"(; use "$ref", "$weak" or "$asset", or "$type" with "$value")"
                                : typed_value_advice});
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/json_reader.ipp

// This is the only file of keel that uses RapidJSON.

#include <algorithm>
#include <cstdint>
#include <utility>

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

namespace rapidjson {

/// RapidJSON gives its own streams a faster way to skip spaces by specialising this too.
template <>
inline void SkipWhitespace(keel::detail::json_stream& is) {
    is.skip_spaces();
}

} // namespace rapidjson

namespace keel::inline KEEL_ABI::detail {

/// Explains RapidJSON's error. `stop` is the offset up to which it has read.
KEEL_COLD inline error explain_parse_result(const rapidjson::ParseResult& parsed,
                                            std::string_view text, std::size_t stop) {
    const std::size_t offset = parsed.IsError() ? parsed.Offset() : stop;
    const auto unexpected = [&](std::string_view fix) {
        return unexpected_token_error(fix, text, offset);
    };
    const auto mistake = [&](std::string_view cause, std::string_view fix) {
        return not_json(cause, fix, text, offset);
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
        return lone_surrogate_error(text, offset);
    case rapidjson::kParseErrorStringUnicodeEscapeInvalidHex:
    case rapidjson::kParseErrorStringEscapeInvalid:
    case rapidjson::kParseErrorStringInvalidEncoding:
        // RapidJSON's versions differ in which of these a control character gives.
        return string_error(text, offset);
    case rapidjson::kParseErrorUnspecificSyntaxError:
        return unexpected("a comment is // to the end of the line, or is between /* and */");
    default:
        return missing_value_error(text, offset);
    }
}

/// Parses with RapidJSON's iterative reader, or with its recursive one.
template <bool IsIterative>
KEEL_NOINLINE result<json_tape> build_tape(std::string_view text, std::size_t depth_limit) {
    constexpr unsigned flags =
        rapidjson::kParseInsituFlag | rapidjson::kParseValidateEncodingFlag |
        rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseCommentsFlag |
        rapidjson::kParseTrailingCommasFlag |
        (IsIterative ? rapidjson::kParseIterativeFlag : rapidjson::kParseNoFlags);
    tape_builder builder{text, depth_limit, IsIterative};
    const rapidjson::ParseResult parsed = rapidjson::Reader{}.Parse<flags>(builder.in, builder);
    if (builder.failure) {
        return *builder.failure;
    }
    // RapidJSON stops at a zero byte without an error.
    if (parsed.IsError() || builder.in.Tell() != text.size()) {
        return explain_parse_result(parsed, text, builder.in.Tell());
    }
    builder.tape.has_annotations = builder.in.has_met_comment;
    return std::move(builder.tape);
}

result<json_tape> parse_json(std::string_view text, std::size_t depth_limit) {
    if (std::uint64_t{text.size()} >= json_tape::text_size_limit) {
        return make_error(errc::limit_exceeded, {"a text must be less than 1 TiB"});
    }
    // The recursive reader is faster, but it gets only as many levels as any stack has room for. If
    // it fails for any reason, the iterative one decides.
    constexpr std::size_t safe_depth = 64;
    if (result<json_tape> tape = build_tape<false>(text, (std::min)(depth_limit, safe_depth))) {
        return tape;
    }
    return build_tape<true>(text, depth_limit);
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/comments.ipp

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

// ---- keel/json/comment_keeper.ipp

#include <cstdint>
#include <span>
#include <unordered_set>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// A quick test of whether a text has anything that a save should write again.
inline bool may_have_annotations(std::string_view text) noexcept {
    return may_have_comments(text) || text.find("$schema") != std::string_view::npos;
}

text_origin origin_of(const json_tape& tape, const file_path* path) {
    const std::string_view text = tape.text();
    if (!may_have_annotations(text)) {
        return {};
    }
    text_origin made;
    if (path != nullptr) {
        const std::string absolute = os::absolute_path(*path).text();
        made.path.assign(absolute.begin(), absolute.end());
    }
    // To save memory, the copy leaves out each object that has no comment in it or beside it: none
    // from the start of the previous object to the start of the next.
    const json_nodes objects =
        tape.values_in(has_outline(tape) ? tape.find(0, "objects") : json_tape::none);
    std::size_t copied = 0;
    bool was_plain = false;
    for (std::size_t index = 0; index + 1 < objects.size(); ++index) {
        const std::size_t start = tape.offset(objects[index]);
        const std::size_t end = tape.offset(objects[index + 1]);
        const bool is_plain = !may_have_comments(text.substr(start, end - start));
        if (detail::exchange(was_plain, is_plain) && is_plain) {
            made.text += text.substr(copied, start - copied);
            copied = end;
        }
    }
    made.text += text.substr(copied);
    return made;
}

comment_keeper::comment_keeper(const catalog& types, const shape* root, const text_origin& origin,
                               const file_path* path)
    : types_(types), root_(root), origin_(origin.text), schema_address_(origin_.schema_address) {
    if (path == nullptr) {
        return;
    }
    const auto is_text = [](std::span<const std::byte> start, std::uint64_t) -> result<void> {
        if (start.empty() || check_signature(start)) {
            return error{errc::bad_text, "it is not text"};
        }
        return {};
    };
    result<byte_buffer> bytes = read_file(*path, {}, is_text);
    if (!bytes) {
        return;
    }
    file_ = std::move(*bytes);
    const std::string_view text = as_text(file_);
    const bool is_origin = !origin.path.empty() && os::is_same_file(*path, origin.path);
    if (!is_origin && !may_have_annotations(text)) {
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
        schema_address_ = replaced_.schema_address;
    }
}

bool comment_keeper::has_comments() const noexcept {
    return !replaced_.comments.empty() || !origin_.comments.empty() || !rescued_.empty();
}

result<std::string> comment_keeper::add_comments(std::string_view printed,
                                                 const container_kinds& kinds) {
    return parse_json(printed, any_depth).transform([&](const json_tape& tape) {
        const rename_history renames{types_, root_};
        comment_map all;
        for (old_text* const each : {&replaced_, &origin_}) {
            if (!each->comments.empty()) {
                all.merge(comment_mover::move(*each->tape, std::move(each->comments), tape, kinds,
                                              renames));
            }
        }
        return insert_comments(tape, all) + rescued_;
    });
}

comment_keeper::old_text::old_text(std::string_view text) {
    if (text.empty()) {
        return;
    }
    if (result<json_tape> parsed = parse_json(text, any_depth)) {
        tape.emplace(std::move(*parsed));
        comments = find_comments(*tape);
        const json_tape::node address = find_schema_address(*tape);
        schema_address = address == json_tape::none ? "" : tape->spelling(address);
    }
}

void comment_keeper::rescue_comments(std::string_view invalid, std::string_view origin) {
    if (invalid.find('\0') != std::string_view::npos) {
        return; // it is not text
    }
    const vector<std::string_view> in_origin = scan_comments(origin);
    const std::unordered_set<std::string_view> known{in_origin.begin(), in_origin.end()};
    for (const std::string_view each : scan_comments(invalid)) {
        if (!known.contains(each)) {
            const bool is_unclosed = each[1] == '*' && !each.substr(2).ends_with("*/");
            (rescued_ += each) += is_unclosed ? " */\n" : "\n";
        }
    }
    std::erase(rescued_, '\r');
}

void comment_keeper::keep_only_unlisted() {
    if (origin_.comments.empty()) {
        return;
    }
    // The origin has lost most of its objects, so it is the one to make a table of.
    const json_tape& tape = *origin_.tape;
    const json_nodes objects = tape.values_in(tape.find(0, "objects"));
    name_table times_listed;
    for (const json_tape::node each : objects) {
        times_listed[tape.find_string(each, "$id")] = 0;
    }
    const json_tape& file = *replaced_.tape;
    for (const json_tape::node each : file.values_in(file.find(0, "objects"))) {
        if (const std::string_view id = file.find_string(each, "$id"); times_listed.contains(id)) {
            ++times_listed[id];
        }
    }
    comment_map& all = origin_.comments;
    comment_map kept;
    for (const json_tape::node each : objects) {
        if (times_listed[tape.find_string(each, "$id")] == 0) {
            kept.insert(all.lower_bound(each), all.lower_bound(tape.end_of(each)));
        }
    }
    all = std::move(kept);
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/text_printer.ipp

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Prints one file: its root value, its objects with their wires, its arrays and its schema.
class text_printer {
public:
    text_printer(const saved_message& message, const body_index& index, const save_options& options)
        : message_(message), index_(index), instances_(message, index),
          size_limit_(options.limits.size), listener_(&options.progress),
          values_(out_, message, index, options.limits, &arrays_) {}

    /// Call it once.
    inline result<std::string> print(std::string_view schema_address, container_kinds* kinds);

private:
    /// The lowest version of the text form that can hold the message.
    [[nodiscard]] int version() const noexcept {
        return message_.has_instances ? text_version_with_instances : first_text_version;
    }

    /// Tells the `schema_printer` which types the text uses.
    inline void name_types();

    /// How many characters to reserve, judging by how much of the body has become `size` of them.
    [[nodiscard]] inline std::uint64_t forecast_size(std::size_t size) const noexcept;

    // These return false if `values_` has a failure.

    inline bool print_file(std::string_view schema_address);
    inline bool print_objects();
    inline bool print_ordinary(json_layout::group& fields, object_id object);

    const saved_message& message_;
    const body_index& index_;
    instance_index instances_;
    std::uint64_t size_limit_;
    progress_listener listener_;
    json_layout out_;
    schema_printer schema_;
    array_section arrays_;
    value_printer values_;
    prepared_key class_key_ = out_.prepare_key("$class");
};

result<std::string> text_printer::print(std::string_view schema_address, container_kinds* kinds) {
    const auto forecast_from = [this](std::size_t size) { return forecast_size(size); };
    const text_buffer::size_forecast forecast{forecast_from};
    out_.text.forecast = &forecast;
    out_.kinds = kinds;
    name_types();
    const bool is_printed = print_file(schema_address);
    out_.text.forecast = nullptr;
    if (!is_printed) {
        return *values_.failure;
    }
    if (out_.has_bad_name) {
        return make_error(errc::bad_value,
                          {"a name or an id is not UTF-8, and so cannot be written as text"});
    }
    return out_.text.take();
}

void text_printer::name_types() {
    schema_.use(message_.root_type);
    for (const object_id each : message_.order) {
        if (instances_.is_instance(each)) {
            for (const instance_field& field : instances_.fields_of(each)) {
                schema_.use(*field.type);
            }
        } else if (instances_.entry_of(each) == each) {
            schema_.use(message_.class_of(each));
        }
    }
    for (const saved_wire& wire : message_.wires) {
        for (const saved_wire::argument& each : wire.arguments) {
            schema_.use(each.type);
        }
    }
    schema_.choose_names();
}

std::uint64_t text_printer::forecast_size(std::size_t size) const noexcept {
    // It allows twice as many characters for each byte as so far, because too little room costs a
    // copy, and room that is never written costs no memory.
    constexpr std::uint64_t most_for_a_byte = 12;
    const std::uint64_t printed = std::uint64_t{size} + arrays_.size();
    const std::size_t total = message_.body.bytes.size();
    const std::size_t done = (std::min)(values_.bytes_read(), total);
    const std::uint64_t for_a_byte = (std::min)((2 * printed / (done + 1)) + 1, most_for_a_byte);
    const std::uint64_t for_the_schema = printed / 8;
    return (std::min)(printed + (for_a_byte * (total - done)) + for_the_schema, size_limit_);
}

bool text_printer::print_file(std::string_view schema_address) {
    json_layout::group file{out_, '{', json_layout::many_lines};
    if (!schema_address.empty()) {
        file.key("$schema");
        out_.text += schema_address;
    }
    file.key("keel");
    out_.integer(version());
    file.key("root");
    if (!values_.print_root()) {
        return false;
    }
    if (!message_.order.empty()) {
        file.key("objects");
        if (!print_objects()) {
            return false;
        }
    }
    arrays_.print_section(out_, file);
    if (const vector<std::string>& ports = message_.types.get()->ports; !ports.empty()) {
        file.key("ports");
        out_.names(ports, json_layout::many_lines,
                   [](const std::string& port_name) { return port_name; });
    }
    file.key("schema");
    schema_.print(out_, message_.root_type);
    file.close();
    out_.text += '\n';
    return true;
}

bool text_printer::print_objects() {
    wire_printer wires{out_, message_, index_, instances_, schema_, values_};
    instance_printer overrides{out_, message_, instances_, schema_, values_};
    const prepared_key id_key = out_.prepare_key("$id");
    json_layout::group all{out_, '[', json_layout::many_lines};
    std::size_t next_report = 0;
    const vector<object_id>& order = message_.order;
    for (std::size_t index = 0; index < order.size(); ++index) {
        // The records lie in another order than the text's, so the processor cannot foresee them.
        if (constexpr std::size_t ahead = 4; index + ahead < order.size()) {
            prefetch(index_.fields_of(order[index + ahead]));
        }
        const object_id object = order[index];
        if (instances_.entry_of(object) != object) {
            continue;
        }
        all.item();
        json_layout::group fields{out_, '{', json_layout::many_lines};
        fields.key(id_key);
        values_.print_handle(object);
        const bool is_printed = instances_.is_instance(object) ? overrides.print(fields, object)
                                                               : print_ordinary(fields, object);
        if (!is_printed || !wires.print(fields, object)) {
            return false;
        }
        fields.close();
        if (out_.text.size() >= next_report) {
            next_report = out_.text.size() + progress_listener::interval;
            if (!listener_.tell({progress::stage::encoding, out_.text.size(), 0})) {
                values_.failure = cancellation();
                return false;
            }
        }
    }
    all.close();
    return true;
}

bool text_printer::print_ordinary(json_layout::group& fields, object_id object) {
    fields.key(class_key_);
    out_.name(schema_.name_of(message_.class_of(object)));
    values_.move_to(index_.fields_of(object));
    const vector<const saved_definition*>& levels = message_.lineage_of(object).levels;
    return std::all_of(levels.begin(), levels.end(), [&](const saved_definition* level) {
        return values_.print_fields(fields, *level);
    });
}

result<std::string> print_message(const saved_message& message, const save_options& options,
                                  std::string_view schema_address, container_kinds* kinds) {
    body_index index{options.limits.nesting};
    if (const result<void> built = index.build(message); !built) {
        return built.error();
    }
    return text_printer{message, index, options}.print(schema_address, kinds);
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/tape_builder.ipp

#include <algorithm>
#include <bit>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

bool tape_builder::store_unescaped() {
    const std::string_view contents{in.unescaped.data(), in.unescaped.size() - 1};
    tape.set_unescaped(contents);
    // RapidJSON 1.1.0 accepts the second half of a surrogate pair without the first.
    if (!is_utf8(contents)) {
        failure = lone_surrogate_error(tape.text(), in.string_offset());
    }
    in.unescaped.clear();
    return !failure;
}

bool tape_builder::has_equal_hashes(std::size_t first) {
    const std::uint64_t* const hashes = key_hashes_.data() + first;
    const std::size_t count = key_hashes_.size() - first;
    if (constexpr std::size_t few = 16; count <= few) {
        // A hash is compared with the earlier ones only if one of them has the same top six bits.
        std::uint64_t seen = 0;
        for (const std::uint64_t* each = hashes; each != hashes + count; ++each) {
            const std::uint64_t bit = std::uint64_t{1} << (*each >> 58U);
            if ((seen & bit) != 0 && std::find(hashes, each, *each) != each) {
                return true;
            }
            seen |= bit;
        }
        return false;
    }
    // A table with open addressing, in which zero is a free place. Keys that were chosen to collide
    // use up the steps, and are then sorted.
    const auto bits = static_cast<unsigned>(std::bit_width(count + (count / 2)));
    seen_hashes_.clear();
    seen_hashes_.resize(std::size_t{1} << bits);
    std::size_t steps_left = 8 * count;
    for (std::size_t index = 0; index < count; ++index) {
        const std::uint64_t hash = hashes[index] | 1U;
        auto place = static_cast<std::size_t>(hash >> (64 - bits));
        for (; seen_hashes_[place] != 0; place = (place + 1) & (seen_hashes_.size() - 1)) {
            if (seen_hashes_[place] == hash || --steps_left == 0) {
                return true;
            }
        }
        seen_hashes_[place] = hash;
    }
    return false;
}

bool tape_builder::refuse_repeated_keys(node object) {
    vector<std::pair<std::string_view, node>> keys;
    tape.for_each_item(object, [&](node each) {
        keys.emplace_back(tape.string(each), each);
        return true;
    });
    // Most keys differ in length, which is quicker to compare.
    std::sort(keys.begin(), keys.end(), [](const auto& one, const auto& other) {
        return one.first.size() != other.first.size() ? one.first.size() < other.first.size()
                                                      : one < other;
    });
    for (std::size_t index = 1; index < keys.size(); ++index) {
        if (const auto& [name, key] = keys[index]; name == keys[index - 1].first) {
            return fail(errc::bad_text, tape.offset(key),
                        {"the key \"", name, "\" is there twice"});
        }
    }
    return true;
}

bool tape_builder::fail_depth() {
    return fail(errc::limit_exceeded, in.Tell() - bracket_length_,
                {"it is nested more than ", depth_limit_, " deep; raise limits.nesting"});
}

bool tape_builder::fail(errc code, std::size_t offset, text_parts reason) {
    failure = with_line(make_error(code, reason), tape.text(), offset);
    return false;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/comment_finder.ipp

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

// ---- keel/json/comment_transfer.ipp

namespace keel::inline KEEL_ABI::detail {

comment_transfer::comment_transfer(const json_tape& old_tape, comment_map comments,
                                   const json_tape& new_tape)
    : old_(old_tape), new_(new_tape), remaining_(std::move(comments)) {
    if (const auto at_end = remaining_.find(json_tape::none); at_end != remaining_.end()) {
        moved.insert(remaining_.extract(at_end));
    }
}

bool comment_transfer::has_comments(node from) const {
    const auto first = remaining_.lower_bound(from);
    return from != json_tape::none && first != remaining_.end() && first->first < old_.end_of(from);
}

void comment_transfer::drop(node from) {
    remaining_.erase(remaining_.lower_bound(from), remaining_.lower_bound(old_.end_of(from)));
}

void comment_transfer::move_outer(node from, node to) {
    if (!has_comments(from)) {
        return;
    }
    noted_.emplace_back(from, to);
    if (const auto own = remaining_.find(from); own != remaining_.end()) {
        take(own->second.before, moved[to].before);
        take(own->second.after, moved[to].after);
    }
}

void comment_transfer::move_inner(node from, node to) {
    if (const auto own = remaining_.find(from); own != remaining_.end()) {
        take(own->second.opening, moved[to].opening);
        take(own->second.closing, moved[to].closing);
    }
}

void comment_transfer::move_leftovers() {
    for (; !noted_.empty(); noted_.pop_back()) {
        const auto [from, to] = noted_.back();
        while (has_comments(from)) {
            item_comments rest =
                std::move(remaining_.extract(remaining_.lower_bound(from)).mapped());
            for (comment_list* const each :
                 {&rest.before, &rest.opening, &rest.closing, &rest.after}) {
                take(*each, new_.is_container(to) ? moved[to].closing : moved[to].before);
            }
        }
    }
}

void comment_transfer::take(comment_list& from, comment_list& to) {
    to.append(from.begin(), from.end());
    from.clear();
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/comment_mover.ipp

#include <algorithm>
#include <cstddef>
#include <unordered_map>

namespace keel::inline KEEL_ABI::detail {

comment_map comment_mover::move(const json_tape& old_tape, comment_map comments,
                                const json_tape& new_tape, const container_kinds& kinds,
                                const rename_history& renames) {
    comment_mover self{old_tape, std::move(comments), new_tape, kinds, renames};
    self.move_all();
    return std::move(self.transfer_.moved);
}

void comment_mover::move_all() {
    if (has_outline(old_)) {
        json_nodes objects = old_.values_in(old_.find(0, "objects"));
        detail::erase_if(objects, [this](node each) { return !transfer_.has_comments(each); });
        // Wires come first, because the new text may list one with another object.
        if (transfer_.has_comments(old_.find(0, "wires")) ||
            std::any_of(objects.begin(), objects.end(), [this](node each) {
                return transfer_.has_comments(old_.find(each, "$wires"));
            })) {
            match_wires();
            finish();
        }
        match_objects(objects);
        finish();
        follow(0, 0, role::outline);
    } else {
        // The old text was a bare value, which the new one has under "root".
        transfer_.move_outer(0, 0);
        if (const node address = find_schema_address(new_); address != none) {
            transfer_.move_outer(find_schema_address(old_), address);
        }
        follow(0, new_.find(0, "root"));
    }
    finish();
}

void comment_mover::follow(node from, node to, role what) {
    transfer_.move_outer(from, to);
    if (transfer_.has_comments(from) && old_.is_container(from)) {
        pending_.push_back({from, to, what});
    }
}

void comment_mover::finish() {
    while (!pending_.empty()) {
        const match next = pending_.back();
        pending_.pop_back();
        match_items(next);
    }
    transfer_.move_leftovers();
}

void comment_mover::match_items(match both) {
    auto& [from, to, what] = both;
    const container_kind type = kinds_.find(new_.offset(to));
    if (new_.is(to, kind::null)) {
        transfer_.drop(from);
    }
    if (!new_.is_container(to)) {
        return;
    }
    transfer_.move_inner(from, to);
    const node old_rows = old_.find(from, "$rows");
    const node new_rows = new_.find(to, "$rows");
    const node constant = new_.find(to, "$value");
    if (type == container_kind::map) {
        match_entries(from, to);
    } else if (constant != none && old_.find(from, "$value") == none) {
        // A wire's constant was typed bare, and is printed with its type.
        pending_.push_back({from, constant, role::value});
    } else if ((old_rows == none) != (new_rows == none)) {
        // A list has become a table, or the reverse.
        match_lists(old_.values_in(old_rows == none ? from : old_rows),
                    new_.values_in(new_rows == none ? to : new_rows));
    } else if (old_.is(from, kind::object) && new_.is(to, kind::object)) {
        match_by_key(both);
    } else if (what == role::list || what == role::shared_array || type != container_kind::other) {
        match_lists(old_.values_in(from), new_.values_in(to), type != container_kind::handles);
    } else if (old_.is(from, kind::array)) {
        match_by_position(from, to);
    }
}

void comment_mover::match_lists(const json_nodes& olds, const json_nodes& news, bool may_be_edited,
                                role what) {
    const vector<std::size_t> matches = match_elements(old_, olds, new_, news, may_be_edited);
    const auto lost =
        static_cast<std::size_t>(std::count(matches.begin(), matches.end(), no_match));
    // An old element without a match may still exist. It may have been edited into a new element
    // without a match, or be a shared array that has moved into the one field that still has it.
    const bool may_remain =
        (may_be_edited && olds.size() - lost < news.size()) || what == role::shared_array;
    for (std::size_t index = 0; index < olds.size(); ++index) {
        if (matches[index] != no_match) {
            follow(olds[index], news[matches[index]], what);
        } else if (!may_remain) {
            transfer_.drop(olds[index]);
        }
    }
}

void comment_mover::match_by_position(node from, node to) {
    const json_nodes olds = old_.values_in(from);
    const json_nodes news = new_.values_in(to);
    if (new_.is(to, kind::object) && olds.size() != news.size()) {
        return;
    }
    for (std::size_t index = 0; index < olds.size(); ++index) {
        if (index < news.size()) {
            follow(olds[index], news[index]);
        } else {
            transfer_.drop(olds[index]);
        }
    }
}

comment_mover::role comment_mover::role_of(std::string_view key, role outer) noexcept {
    if (outer == role::outline) {
        return key == "schema" ? role::schema : (key == "arrays" ? role::arrays : role::value);
    }
    if (outer == role::schema && (key == "structs" || key == "enums")) {
        return role::definitions;
    }
    if (outer == role::arrays) {
        return role::shared_array;
    }
    return key == "$rows" ? role::list : role::value;
}

void comment_mover::match_by_key(const match& both) {
    std::unordered_map<std::string_view, node> keys;
    for (const node each : new_.values_in(both.to)) {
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
    json_nodes olds = old_.values_in(both.from);
    detail::erase_if(olds, [&](node each) { return find(each, old_.string(each - 1)); });
    // These keys are made from the contents, so they change when the contents do.
    if (both.what == role::definitions || both.what == role::arrays) {
        json_nodes news = new_.values_in(both.to);
        detail::erase_if(news, [&](node each) { return !keys.contains(new_.string(each - 1)); });
        match_lists(olds, news, true, role_of({}, both.what));
        return;
    }
    if (both.what == role::instance) {
        match_overrides(olds, both.to);
        return;
    }
    for (const node each : olds) {
        const std::string_view key = old_.string(each - 1);
        // keel's own keys are left out when they have their default, so their comments are kept.
        const bool is_reserved = both.what == role::outline || both.what == role::wire ||
                                 (key.starts_with('$') && !key.starts_with("$$"));
        const vector<std::string_view> names = renames_.names_since(key);
        if (!is_reserved && std::none_of(names.begin(), names.end(),
                                         [&](std::string_view name) { return find(each, name); })) {
            transfer_.drop(each);
        }
    }
}

void comment_mover::match_overrides(const json_nodes& olds, node to) {
    if (olds.empty()) {
        return;
    }
    const override_matcher matcher{new_, to, renames_};
    for (const node each : olds) {
        if (!is_override_name(old_.string(each - 1)) || !transfer_.has_comments(each)) {
            continue;
        }
        if (const node found = matcher.find(old_, each); found != none) {
            follow(each, found);
        } else {
            transfer_.drop(each);
        }
    }
}

void comment_mover::match_entries(node from, node to) {
    const auto keys_of = [](const json_tape& tape, node map, json_nodes& items) {
        const bool has_pairs = tape.is(map, kind::array);
        detail::erase_if(items, [&](node each) { return has_pairs && !tape.is_pair(each); });
        json_nodes keys = items;
        for (node& each : keys) {
            each = has_pairs ? each + 1 : each - 1;
        }
        return keys;
    };
    json_nodes olds = old_.values_in(from);
    json_nodes news = new_.values_in(to);
    const json_nodes old_keys = keys_of(old_, from, olds);
    const json_nodes new_keys = keys_of(new_, to, news);
    const vector<std::size_t> matches = match_elements(old_, old_keys, new_, new_keys, false);
    for (std::size_t index = 0; index < olds.size(); ++index) {
        if (matches[index] == no_match) {
            transfer_.drop(olds[index]);
        } else if (old_.kind_of(from) == new_.kind_of(to)) {
            follow(olds[index], news[matches[index]]);
        } else {
            transfer_.move_outer(olds[index], news[matches[index]]);
            follow(old_.end_of(old_keys[index]), new_.end_of(new_keys[matches[index]]));
        }
    }
}

void comment_mover::match_objects(const json_nodes& olds) {
    name_table by_id;
    for (const node each : olds) {
        by_id[old_.find_string(each, "$id")] = none;
    }
    for (const node each : new_.values_in(olds.empty() ? none : new_.find(0, "objects"))) {
        if (const std::string_view id = new_.find_string(each, "$id"); by_id.contains(id)) {
            by_id[id] = each;
        }
    }
    for (const node each : olds) {
        if (const node found = by_id[old_.find_string(each, "$id")]; found != none) {
            const bool is_instance =
                old_.find(each, prefab_field) != none || new_.find(found, prefab_field) != none;
            follow(each, found, is_instance ? role::instance : role::value);
        } else {
            transfer_.drop(each);
        }
    }
}

std::map<comment_mover::wire_ends, json_nodes> comment_mover::wires_of(const json_tape& tape) {
    std::map<wire_ends, json_nodes> all;
    const auto add = [&](node list, std::string_view listed_by) {
        for (const node each : tape.values_in(list)) {
            all[{tape.find_string(each, "from", listed_by), tape.find_string(each, "signal"),
                 tape.find_string(each, "to", listed_by), tape.find_string(each, "slot")}]
                .push_back(each);
        }
    };
    for (const node each : tape.values_in(tape.find(0, "objects"))) {
        add(tape.find(each, "$wires"), tape.find_string(each, "$id"));
    }
    add(tape.find(0, "wires"), {});
    return all;
}

void comment_mover::match_wires() {
    std::map<wire_ends, json_nodes> news = wires_of(new_);
    for (const auto& [ends, olds] : wires_of(old_)) {
        json_nodes same;
        for (const std::string_view signal : renames_.names_since(ends[1])) {
            for (const std::string_view slot : renames_.names_since(ends[3])) {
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

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/comment_writer.ipp

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Copies a printed text gap by gap, and writes the comments into the gaps.
class comment_writer {
public:
    comment_writer(const json_tape& tape, const comment_map& comments) noexcept
        : tape_(tape), comments_(comments) {}

    /// Call it once.
    std::string write() {
        const std::size_t size = tape_.text().size();
        const std::size_t for_comments = size / 4;
        reserve_to_fill(out_, size + for_comments);
        for_each_gap(
            tape_, [this](const text_gap& gap) { write_gap(gap); },
            [this](node item, node following) { return pass_over(item, following); });
        return std::move(out_);
    }

private:
    using node = json_tape::node;

    /// An array or an object whose closing bracket has not come yet.
    struct level {
        /// The indentation of the line with its opening bracket.
        std::size_t indent;
        /// Set if it was printed on one line, but needs a line for each item because of a comment.
        bool is_spread;
    };

    [[nodiscard]] inline const item_comments& comments_of(node item) const;

    /// Whether there are comments between its brackets, other than inside its items.
    [[nodiscard]] inline bool has_comments_inside(node container) const;

    /// For `for_each_gap`. An item can be copied whole if it has no comments and ends its line.
    [[nodiscard]] inline std::size_t pass_over(node item, node following) const;

    inline void write_gap(const text_gap& gap);

    /// Writes the gap at the start or at the end of the file.
    inline void write_margin(bool is_start);

    /// Writes a gap inside a container. `printed` is that gap without comments.
    inline void write_between(const text_gap& gap, std::string_view printed);

    /// Writes comments at the end of the current line. Any that need a line of their own begin in
    /// the same column as the first.
    inline void write_trailing(const comment_list& all);

    /// Writes each comment on a new line.
    inline void write_lines(const comment_list& all, std::size_t indent, bool has_item_below);

    /// It changes CRLF and CR to LF, which the rest of the text uses.
    inline void write_comment(std::string_view text);

    const json_tape& tape_;
    const comment_map& comments_;
    item_comments no_comments_;
    std::string out_;
    /// The offset in the printed text up to which it has been copied.
    std::size_t copied_ = 0;
    /// The indentation of the current line.
    std::size_t indent_ = 0;
    vector<level> open_;
};

const item_comments& comment_writer::comments_of(node item) const {
    const auto found = comments_.find(item);
    return found == comments_.end() ? no_comments_ : found->second;
}

bool comment_writer::has_comments_inside(node container) const {
    const node keys = tape_.is(container, json_tape::kind::object) ? 1 : 0;
    return !comments_of(container).opening.empty() || !comments_of(container).closing.empty() ||
           !tape_.for_each_item(container, [&](node each) {
               const item_comments& item = comments_of(each + keys);
               return item.before.empty() && item.after.empty();
           });
}

std::size_t comment_writer::pass_over(node item, node following) const {
    const std::string_view before = tape_.text().substr(0, tape_.offset(following));
    const std::size_t comma = before.rfind(',');
    const auto first = comments_.lower_bound(item);
    const bool has_comments = first != comments_.end() && first->first < following;
    return !has_comments && before[comma + 1] == '\n' ? comma : std::string_view::npos;
}

void comment_writer::write_gap(const text_gap& gap) {
    out_ += tape_.text().substr(copied_, gap.start - copied_);
    copied_ = gap.end;
    const std::string_view printed = tape_.text().substr(gap.start, gap.end - gap.start);
    if (gap.follows_key) {
        out_ += printed;
    } else if (gap.container == json_tape::none) {
        write_margin(gap.next == 0);
    } else {
        write_between(gap, printed);
    }
}

void comment_writer::write_margin(bool is_start) {
    if (is_start) {
        write_lines(comments_of(0).before, 0, true);
        out_ += out_.empty() ? "" : "\n";
        out_.erase(0, out_.find_first_not_of('\n'));
    } else {
        write_trailing(comments_of(0).after);
        write_lines(comments_of(json_tape::none).closing, 0, false);
        out_ += '\n';
    }
}

void comment_writer::write_between(const text_gap& gap, std::string_view printed) {
    const bool is_first = gap.previous == json_tape::none;
    const bool is_last = gap.next == json_tape::none;
    const std::size_t line_end = printed.find('\n');
    if (is_first) {
        open_.push_back(
            {indent_, line_end == std::string_view::npos && has_comments_inside(gap.container)});
    }
    const level container = open_.back();
    if (is_last) {
        open_.pop_back();
    }
    const comment_list& trailing =
        is_first ? comments_of(gap.container).opening : comments_of(gap.previous).after;
    const comment_list& lines =
        is_last ? comments_of(gap.container).closing : comments_of(gap.next).before;
    if (trailing.empty() && lines.empty() && !container.is_spread) {
        out_ += printed;
        indent_ = line_end == std::string_view::npos ? indent_ : printed.size() - line_end - 1;
        return;
    }
    const std::size_t inner = (std::min)(container.indent + 2, json_layout::widest_indent);
    out_ += is_first || is_last ? "" : ",";
    write_trailing(trailing);
    write_lines(lines, inner, !is_last);
    indent_ = is_last ? container.indent : inner;
    (out_ += '\n').append(indent_, ' ');
}

void comment_writer::write_trailing(const comment_list& all) {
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

void comment_writer::write_lines(const comment_list& all, std::size_t indent, bool has_item_below) {
    bool is_blank_due = false;
    for (const text_comment& each : all) {
        out_ += is_blank_due || each.follows_blank_line ? "\n\n" : "\n";
        out_.append(indent, ' ');
        write_comment(each.text);
        is_blank_due = each.precedes_blank_line;
    }
    out_ += is_blank_due && has_item_below ? "\n" : "";
}

void comment_writer::write_comment(std::string_view text) {
    for (std::size_t index = 0; index < text.size(); ++index) {
        if (!text.substr(index).starts_with("\r\n")) {
            out_ += text[index] == '\r' ? '\n' : text[index];
        }
    }
}

std::string insert_comments(const json_tape& printed, const comment_map& comments) {
    return comment_writer{printed, comments}.write();
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/instance_index.ipp

#include <algorithm>

namespace keel::inline KEEL_ABI::detail {

/// Whether `"$class"` can stand for the bases of an instance or a stub.
inline bool has_only_named_base(const saved_definition& type) noexcept {
    return type.bases.empty() ||
           (type.bases.size() == 1 && type.bases[0]->code == type_code::object &&
            type.bases[0]->bases.empty() && type.bases[0]->fields.empty());
}

instance_index::instance_index(const saved_message& message, const body_index& index)
    : message_(message), index_(index) {
    if (!message.has_instances) {
        return;
    }
    entries_.resize(message.object_count() + 1);
    for (const object_id each : message.order) {
        add_if_regular(each);
    }
}

vector<instance_field> instance_index::fields_of(object_id instance) const {
    const vector<saved_type>& all = message_.class_of(instance).fields;
    const std::byte* const* bound = index_.field_bounds_of(instance);
    vector<instance_field> fields;
    fields.reserve(all.size());
    for (const saved_type& field : all) {
        fields.push_back({field.name, &field, {bound[0], bound[1]}});
        ++bound;
    }
    return fields;
}

void instance_index::add_if_regular(object_id object) {
    if (!has_instance_layout(message_.class_of(object))) {
        return;
    }
    for (const instance_field& each : fields_of(object)) {
        if (each.name == prefab_field || each.name == prefix_field) {
            const std::string_view text = message_cursor{each.bytes.data()}.string();
            if (!is_utf8(text) || (text.empty() && each.name == prefab_field)) {
                return;
            }
        } else if (each.name == members_field && !add_members(object, each)) {
            return;
        }
    }
    entries_[object] = object;
}

bool instance_index::has_instance_layout(const saved_definition& type) {
    const saved_type* next = type.fields.begin();
    // Passes over the next field if it has this name and type. `part` is the type of all its parts.
    const auto pass = [&](std::string_view name, type_code code, type_code part = {}) {
        const bool is_next =
            next != type.fields.end() && next->name == name && next->code == code &&
            std::all_of(next->parts.begin(), next->parts.end(),
                        [part](const saved_type& each) { return each.code == part; });
        next += is_next ? 1 : 0;
        return is_next;
    };
    if (type.name != instance_class || !has_only_named_base(type) ||
        !pass(prefab_field, type_code::asset)) {
        return false;
    }
    pass(prefix_field, type_code::string);
    pass(ids_field, type_code::map, type_code::string);
    pass(members_field, type_code::list, type_code::ref);
    return std::all_of(next, type.fields.end(), [](const saved_type& field) {
        return field.code != type_code::omissible && is_override_name(field.name);
    });
}

bool instance_index::is_unlisted_stub(object_id object) const {
    if (object == 0 || entries_[object] != 0) {
        return false;
    }
    const saved_definition& type = message_.class_of(object);
    return type.name == member_class && type.fields.empty() && has_only_named_base(type);
}

bool instance_index::add_members(object_id instance, const instance_field& members) {
    message_cursor in{members.bytes.data()};
    const std::size_t count = in.count();
    for (message_cursor first = in; in.next != first.next + (count * sizeof(object_id));) {
        const object_id member = in.object_number();
        if (!is_unlisted_stub(member)) {
            while (first.next + sizeof(object_id) != in.next) {
                entries_[first.object_number()] = 0;
            }
            return false;
        }
        entries_[member] = instance;
    }
    return true;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/schema_printer.ipp

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

void schema_printer::use(const saved_type& type) {
    if (type.definition != nullptr) {
        use(*type.definition);
    }
    for (const saved_type& part : type.parts) {
        use(part);
    }
}

void schema_printer::add(const saved_definition& definition) {
    if (definition.index >= numbers_.size()) {
        numbers_.resize(definition.index + 1);
    }
    used_.push_back({&definition, base_name(definition)});
    numbers_[definition.index] = used_.size();
}

void schema_printer::choose_names() {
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
    name_table base_names;
    base_names.reserve(used_.size());
    const auto has_new_name = [&](const entry& each) {
        return base_names.insert({each.name, 0}).second;
    };
    if (std::all_of(used_.begin(), used_.end(), has_new_name)) {
        for (const entry& each : used_) {
            printed_.push_back(&each);
        }
    } else {
        number_namesakes();
    }
    detail::sort(printed_,
                 [](const entry* left, const entry* right) { return left->name < right->name; });
}

void schema_printer::number_namesakes() {
    group_equal_definitions();
    // If two classes have one name, the one with more fields is the older: it has kept fields that
    // the program dropped. It keeps the name without `#2`, as in the file that it came from.
    vector<entry*> order;
    order.reserve(used_.size());
    for (entry& each : used_) {
        order.push_back(&each);
    }
    detail::sort(order, [](const entry* left, const entry* right) {
        return std::pair{right->definition->fields.size(), left->group} <
               std::pair{left->definition->fields.size(), right->group};
    });
    name_counts uses;
    for (entry* const each : order) {
        if (printed_.empty() || printed_.back()->group != each->group) {
            each->name = numbered_key(std::move(each->name), uses);
            printed_.push_back(each);
        } else {
            each->name = printed_.back()->name;
        }
    }
}

void schema_printer::print_type(json_layout& out, const saved_type& field) const {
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
    json_layout::group whole{out, '{', json_layout::one_line};
    whole.key(detail::name_of(type.code));
    if (has_listed_parts(type.code)) {
        print_parts(out, type);
    } else {
        print_type(out, type.parts[0]);
    }
    if (type.code == type_code::array) {
        whole.key("length");
        out.integer(static_cast<std::int64_t>(type.length));
    }
    whole.close();
}

void schema_printer::print(json_layout& out, const saved_type& root) const {
    json_layout::group whole{out, '{', json_layout::many_lines};
    whole.key("root");
    print_type(out, root);
    print_section(out, whole, "classes", type_code::object);
    print_section(out, whole, "facets", type_code::facet);
    print_section(out, whole, "structs", type_code::record);
    print_section(out, whole, "enums", type_code::enumeration);
    whole.close();
}

std::string schema_printer::base_name(const saved_definition& definition) {
    constexpr std::size_t most = 4;
    if (definition.code >= type_code::object) {
        return definition.name;
    }
    const bool is_enum = definition.code == type_code::enumeration;
    const name_list members =
        is_enum ? names_of(definition.enumerators) : names_of(definition.fields);
    const auto name_at = [&](std::size_t index) { return members[index]; };
    return concatenate({is_enum ? "(" : "{", join_first_names(members.size(), most, name_at),
                        is_enum ? ")" : "}"});
}

std::string schema_printer::sortable_group(const entry& each) {
    const std::string digits = concatenate({each.group});
    return static_cast<char>('a' + digits.size()) + digits;
}

void schema_printer::append_signature(std::string& text, const saved_type& field) const {
    const saved_type& type = value_type_of(field);
    text += concatenate(
        {field.name.size(), ":", field.name, static_cast<int>(type.code), ",", type.length, ",",
         type.definition == nullptr ? "" : sortable_group(entry_of(*type.definition)), "("});
    for (const saved_type& part : type.parts) {
        append_signature(text, part);
    }
    text += type.is_wide_string ? ")w" : ")";
}

std::string schema_printer::signature_of(const entry& each) const {
    const saved_definition& definition = *each.definition;
    std::string text = concatenate({sortable_group(each), ",", static_cast<int>(definition.code),
                                    ",", definition.name.size(), ":", definition.name});
    for (const saved_definition* const base : definition.bases) {
        text += concatenate({"b", sortable_group(entry_of(*base))});
    }
    for (const saved_enumerator& enumerator : definition.enumerators) {
        text += concatenate({"e", enumerator.name.size(), ":", enumerator.name, enumerator.value});
    }
    for (const saved_type& field : definition.fields) {
        append_signature(text += "f", field);
    }
    return text;
}

void schema_printer::group_equal_definitions() {
    for (std::size_t round = 0, old_count = 0; round < schema_depth_limit; ++round) {
        std::map<std::string, vector<entry*>> groups;
        for (entry& each : used_) {
            groups[signature_of(each)].push_back(&each);
        }
        std::size_t number = 0;
        for (const auto& group : groups) {
            for (entry* const each : group.second) {
                each->group = number;
            }
            ++number;
        }
        if (detail::exchange(old_count, number) == number || number == used_.size()) {
            return;
        }
    }
    // The groups were still splitting at the limit, so no two definitions are known to be equal.
    for (std::size_t index = 0; index < used_.size(); ++index) {
        used_[index].group = index;
    }
}

void schema_printer::print_parts(json_layout& out, const saved_type& type) const {
    json_layout::group parts{out, '[', json_layout::one_line};
    for (const saved_type& part : type.parts) {
        parts.item();
        if (type.code == type_code::variant) {
            out.labelled(part.name, [&] { print_type(out, part); });
        } else {
            print_type(out, part);
        }
    }
    parts.close();
}

void schema_printer::print_members(json_layout& out, const saved_definition& definition) const {
    json_layout::group members{out, '{', json_layout::many_lines};
    if (definition.code >= type_code::object && definition.name != name_of(definition)) {
        members.key("$name");
        out.name(definition.name);
    }
    if (!definition.bases.empty()) {
        members.key("$bases");
        out.names(definition.bases, json_layout::one_line,
                  [this](const saved_definition* base) { return name_of(*base); });
    }
    for (const saved_type& field : definition.fields) {
        members.key(key_of_field(field.name));
        print_type(out, field);
    }
    for (const saved_enumerator& each : definition.enumerators) {
        members.key(each.name);
        out.integer(each.value);
    }
    members.close();
}

void schema_printer::print_section(json_layout& out, json_layout::group& schema,
                                   std::string_view title, type_code code) const {
    const auto is_in_section = [code](const entry* each) { return each->definition->code == code; };
    if (std::none_of(printed_.begin(), printed_.end(), is_in_section)) {
        return;
    }
    schema.key(title);
    json_layout::group section{out, '{', json_layout::many_lines};
    for (const entry* const each : printed_) {
        if (is_in_section(each)) {
            section.key(each->name);
            print_members(out, *each->definition);
        }
    }
    section.close();
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/instance_printer.ipp

#include <cstdint>
#include <optional>

namespace keel::inline KEEL_ABI::detail {

bool instance_printer::print(json_layout::group& fields, object_id instance) {
    if (const saved_definition& type = message_.class_of(instance); !type.bases.empty()) {
        fields.key("$class");
        out_.name(type.bases[0]->name);
    }
    for (const instance_field& each : instances_.fields_of(instance)) {
        fields.key(each.name);
        values_.move_to(each.bytes.data());
        if (each.name == members_field) {
            print_members(each);
        } else if (!(is_override_name(each.name) ? print_override(each)
                                                 : values_.print(*each.type))) {
            return false;
        }
    }
    return true;
}

void instance_printer::print_members(const instance_field& members) {
    message_cursor in{members.bytes.data()};
    const std::size_t count = in.count();
    out_.note_kind(container_kind::map);
    json_layout::group entries{out_, '{', count == 1};
    for (std::size_t index = 0; index < count; ++index) {
        const object_id member = in.object_number();
        entries.key(message_.id_of(member));
        if (const saved_definition& type = message_.class_of(member); type.bases.empty()) {
            out_.text += "null";
        } else {
            out_.name(type.bases[0]->name);
        }
    }
    entries.close();
}

bool instance_printer::print_override(const instance_field& field) {
    const saved_type& type = *field.type;
    if (is_bare(field)) {
        return values_.print(type);
    }
    const type_code inner = type.code == type_code::list ? type.parts[0].code : type.code;
    if (type.code == type_code::list && inner == type_code::ref && is_insertion(field.name)) {
        return print_handles(field);
    }
    if (!is_handle(inner) && type.code != type_code::asset) {
        return print_typed(field);
    }
    out_.text += '{';
    out_.key(short_form_key(inner));
    const bool is_printed = is_handle(inner) ? print_handles(field) : values_.print(type);
    out_.text += '}';
    return is_printed;
}

bool instance_printer::is_bare(const instance_field& field) noexcept {
    constexpr std::uint64_t exponent_bits = std::uint64_t{0x7FF} << 52U;
    message_cursor in{field.bytes.data()};
    switch (field.type->code) {
    case type_code::boolean:
    case type_code::i64:
        return true;
    case type_code::u64:
        return load_number<std::uint64_t>(in.next) >> 63U != 0;
    case type_code::f64:
        return (load_number<std::uint64_t>(in.next) & exponent_bits) != exponent_bits;
    case type_code::string:
        return is_utf8(in.string());
    case type_code::optional:
        return field.type->parts[0].code == type_code::boolean && !in.flag();
    default:
        return false;
    }
}

bool instance_printer::print_handles(const instance_field& field) {
    if (is_handle(field.type->code)) {
        return values_.print(*field.type);
    }
    message_cursor in{field.bytes.data()};
    const std::size_t count = in.count();
    out_.note_kind(container_kind::handles);
    json_layout::group items{out_, '[', count <= most_handles_in_line};
    values_.move_to(in.next);
    for (std::size_t index = 0; index < count; ++index) {
        items.item();
        if (!values_.print(field.type->parts[0])) {
            return false;
        }
    }
    items.close();
    return true;
}

bool instance_printer::print_typed(const instance_field& field) {
    // Everything inside a one-line group is on that line, so a long value gets no group.
    std::optional<json_layout::group> line;
    if (field.bytes.size() <= most_bytes_in_line) {
        line.emplace(out_, '{', json_layout::one_line);
    } else {
        out_.text += '{';
    }
    out_.key("$type");
    schema_.print_type(out_, *field.type);
    out_.text += ", ";
    out_.key("$value");
    const bool is_printed = values_.print(*field.type);
    if (line) {
        line->close();
    } else {
        out_.text += '}';
    }
    return is_printed;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/wire_printer.ipp

#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

wire_printer::wire_printer(json_layout& out, const saved_message& message, const body_index& index,
                           const instance_index& instances, const schema_printer& schema,
                           value_printer& values)
    : out_(out), message_(message), index_(index), schema_(schema), values_(values) {
    if (!message.wires.empty()) {
        assign_wires(instances);
    }
}

void wire_printer::assign_wires(const instance_index& instances) {
    // Each object's position in the text, from 1.
    vector<std::uint32_t> positions(message_.object_count() + 1);
    for (std::size_t index = 0; index < message_.order.size(); ++index) {
        positions[message_.order[index]] = static_cast<std::uint32_t>(index + 1);
    }
    const vector<saved_wire>& wires = message_.wires;
    std::size_t order = 0;
    std::uint32_t last = 0;
    for (std::size_t index = 0; index < wires.size(); ++index) {
        const object_id sender = instances.entry_of(wires[index].sender.id);
        const object_id target = instances.entry_of(wires[index].target.id);
        // The message has each sender's wires together, in the order that they run.
        if (index != 0 && wires[index].sender.id != wires[index - 1].sender.id) {
            order = 0;
            last = 0;
        }
        const bool is_with_target =
            generation_of(message_.id_of(target)) > generation_of(message_.id_of(sender));
        // A load connects the sender's own wires first, and then the others in the text's order.
        const std::uint32_t position = is_with_target ? positions[target] : 0;
        order += position < detail::exchange(last, position) ? 1U : 0U;
        listed_.push_back({index, is_with_target ? target : sender, order});
    }
    const auto place_of = [&](const listed_wire& each) {
        return std::pair{positions[each.listed_by], positions[wires[each.index].sender.id]};
    };
    detail::sort(listed_, [&](const listed_wire& left, const listed_wire& right) {
        return place_of(left) < place_of(right);
    });
}

bool wire_printer::print_listed(json_layout::group& fields, object_id object) {
    fields.key("$wires");
    json_layout::group wires{out_, '[', json_layout::many_lines};
    while (is_next_in(object)) {
        wires.item();
        if (!print_wire(listed_[next_++])) {
            return false;
        }
    }
    wires.close();
    return true;
}

bool wire_printer::print_wire(const listed_wire& listed) {
    const saved_wire& wire = message_.wires[listed.index];
    json_layout::group parts{out_, '{', json_layout::one_line};
    if (wire.sender.id != listed.listed_by) {
        parts.key("from");
        values_.print_handle(wire.sender.id);
    }
    parts.key("signal");
    out_.name(wire.sender.name);
    if (wire.sender.id == listed.listed_by || wire.target.id != listed.listed_by) {
        parts.key("to");
        values_.print_handle(wire.target.id);
    }
    parts.key("slot");
    out_.name(wire.target.name);
    if (!wire.arguments.empty()) {
        parts.key("with");
        values_.move_to(index_.constants_of(listed.index));
        if (!print_constants(wire)) {
            return false;
        }
    }
    for (const auto& [flag, name] :
         {std::pair{wire_is_blocked, "blocked"}, std::pair{wire_is_once, "once"}}) {
        if ((wire.flags & flag) != 0) {
            parts.key(name);
            out_.boolean(true);
        }
    }
    if (listed.order != 0) {
        parts.key("order");
        out_.integer(static_cast<std::int64_t>(listed.order));
    }
    parts.close();
    return true;
}

bool wire_printer::print_constants(const saved_wire& wire) {
    json_layout::group constants{out_, '[', json_layout::one_line};
    for (const saved_wire::argument& each : wire.arguments) {
        constants.item();
        if (!each.is_constant) {
            out_.text += "null";
            continue;
        }
        json_layout::group typed{out_, '{', json_layout::one_line};
        typed.key("$type");
        schema_.print_type(out_, each.type);
        typed.key("$value");
        if (!values_.print(each.type)) {
            return false;
        }
        typed.close();
    }
    constants.close();
    return true;
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/list_matcher.ipp

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Matches the elements of two lists in steps, from the surest to the least sure. Each step looks
/// only at the elements that have no match yet.
class list_matcher {
public:
    list_matcher(const json_tape& old_tape, const json_nodes& olds, const json_tape& new_tape,
                 const json_nodes& news)
        : matches(olds.size(), no_match), olds_(hash_all(old_tape, olds)),
          news_(hash_all(new_tape, news)), is_matched_(news.size()) {}

    /// For each old element, the index of its new one.
    vector<std::size_t> matches;

    /// Matches elements for which this hash is equal. Those that have not moved are matched first,
    /// so that several equal elements keep their order.
    inline void match_equal(std::uint64_t value_hashes::* hash);

    /// Matches an old element with a new one that has all its scalars, or else all its strings. A
    /// typed element may lack fields, so the new one may have more.
    inline void match_similar();

    /// Matches a run of elements by position if the new list has a run of the same length after the
    /// same neighbour. At the end of the list, the new run may be longer.
    inline void match_by_neighbours();

private:
    /// For each hash, the indices of the new elements that have it.
    using hash_index = std::unordered_map<std::uint64_t, vector<std::size_t>>;

    /// A new element that has some of an old element's scalars.
    struct candidate {
        std::size_t old_index;
        std::size_t new_index;
        std::size_t shared = 0;
        std::size_t shared_strings = 0;
    };

    inline static vector<value_hashes> hash_all(const json_tape& tape, const json_nodes& all);

    [[nodiscard]] inline bool are_free(std::size_t old_index, std::size_t new_index) const;

    /// Matches two elements, unless either has a match already.
    inline void join(std::size_t old_index, std::size_t new_index);

    [[nodiscard]] inline hash_index index_scalars() const;

    /// Finds the new elements that have all scalars of the old one at `index`, and those that have
    /// only all its strings. It ignores a scalar that very many elements have.
    inline void find_candidates(std::size_t index, hash_index& holders, vector<candidate>& with_all,
                                vector<candidate>& with_strings) const;

    /// False if the element had strings, kept none of them, and changed in more than one scalar.
    inline static bool may_be_edit(const value_hashes& before, const value_hashes& now);

    vector<value_hashes> olds_;
    vector<value_hashes> news_;
    /// For each new element.
    vector<bool> is_matched_;
};

vector<value_hashes> list_matcher::hash_all(const json_tape& tape, const json_nodes& all) {
    vector<value_hashes> hashes;
    hashes.reserve(all.size());
    for (const json_tape::node each : all) {
        hashes.emplace_back(tape, each);
    }
    return hashes;
}

bool list_matcher::are_free(std::size_t old_index, std::size_t new_index) const {
    return matches[old_index] == no_match && !is_matched_[new_index];
}

void list_matcher::join(std::size_t old_index, std::size_t new_index) {
    if (are_free(old_index, new_index)) {
        matches[old_index] = new_index;
        is_matched_[new_index] = true;
    }
}

void list_matcher::match_equal(std::uint64_t value_hashes::* hash) {
    const auto join_if_equal = [&](std::size_t old_index, std::size_t new_index) {
        const bool are_equal = olds_[old_index].*hash == news_[new_index].*hash;
        if (are_equal) {
            join(old_index, new_index);
        }
        return are_equal;
    };
    const std::size_t shorter = (std::min)(olds_.size(), news_.size());
    for (std::size_t index = 0; index < shorter; ++index) {
        if (!join_if_equal(index, index) && olds_.size() != news_.size()) {
            break;
        }
    }
    for (std::size_t back = 1;
         back <= shorter && join_if_equal(olds_.size() - back, news_.size() - back);) {
        ++back;
    }
    hash_index unmatched;
    for (std::size_t index = news_.size(); index-- > 0;) {
        if (!is_matched_[index]) {
            unmatched[news_[index].*hash].push_back(index);
        }
    }
    for (std::size_t index = 0; index < olds_.size(); ++index) {
        const auto equal = unmatched.find(olds_[index].*hash);
        if (matches[index] == no_match && equal != unmatched.end() && !equal->second.empty()) {
            join(index, equal->second.back());
            equal->second.pop_back();
        }
    }
}

list_matcher::hash_index list_matcher::index_scalars() const {
    hash_index holders;
    for (std::size_t index = 0; index < news_.size(); ++index) {
        for (const value_hashes::scalar& each : news_[index].scalars) {
            for (const std::uint64_t hash : {each.by_key, each.by_position}) {
                if (!is_matched_[index] &&
                    (holders[hash].empty() || holders[hash].back() != index)) {
                    holders[hash].push_back(index);
                }
            }
        }
    }
    return holders;
}

void list_matcher::find_candidates(std::size_t index, hash_index& holders,
                                   vector<candidate>& with_all,
                                   vector<candidate>& with_strings) const {
    constexpr std::size_t most_holders = 32;
    std::unordered_map<std::size_t, candidate> found;
    candidate best{index, no_match};
    for (const value_hashes::scalar& each : olds_[index].scalars) {
        const auto count = [&each](candidate& tally) {
            ++tally.shared;
            tally.shared_strings += each.is_string ? 1U : 0U;
        };
        if (const vector<std::size_t>& all = holders[each.by_key]; all.size() <= most_holders) {
            count(best);
            for (const std::size_t holder : all) {
                count(found.try_emplace(holder, candidate{index, holder}).first->second);
            }
        }
    }
    for (const auto& [holder, each] : found) {
        if (each.shared == best.shared) {
            with_all.push_back(each);
        } else if (each.shared_strings != 0 && each.shared_strings == best.shared_strings) {
            with_strings.push_back(each);
        }
    }
}

void list_matcher::match_similar() {
    hash_index holders = index_scalars();
    vector<candidate> with_all;
    vector<candidate> with_strings;
    for (std::size_t index = 0; index < olds_.size(); ++index) {
        if (matches[index] == no_match) {
            find_candidates(index, holders, with_all, with_strings);
        }
    }
    // The pairs that share most come first, and of those the ones that moved least.
    const auto rank = [](const candidate& each) {
        const auto [low, high] = std::minmax(each.old_index, each.new_index);
        return std::tuple{~each.shared, high - low, each.old_index, each.new_index};
    };
    detail::sort(with_all, [&](const candidate& one, const candidate& other) {
        return rank(one) < rank(other);
    });
    for (const candidate& each : with_all) {
        join(each.old_index, each.new_index);
    }
    // Equal strings are enough only if neither element has another candidate.
    detail::erase_if(with_strings, [&](const candidate& each) {
        return !are_free(each.old_index, each.new_index);
    });
    vector<std::size_t> old_choices(olds_.size());
    vector<std::size_t> new_choices(news_.size());
    for (const candidate& each : with_strings) {
        ++old_choices[each.old_index];
        ++new_choices[each.new_index];
    }
    for (const candidate& each : with_strings) {
        if (old_choices[each.old_index] == 1 && new_choices[each.new_index] == 1) {
            join(each.old_index, each.new_index);
        }
    }
}

bool list_matcher::may_be_edit(const value_hashes& before, const value_hashes& now) {
    std::size_t changed = 0;
    bool has_strings = false;
    for (const value_hashes::scalar& each : before.scalars) {
        const bool is_kept = std::any_of(
            now.scalars.begin(), now.scalars.end(), [&](const value_hashes::scalar& other) {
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

void list_matcher::match_by_neighbours() {
    for (std::size_t first = 0, end = 0; first < olds_.size(); first = end + 1) {
        // The old run is from `first` to `end`, and the new one from `start` to `stop`.
        for (end = first; end < olds_.size() && matches[end] == no_match;) {
            ++end;
        }
        const std::size_t start = first == 0 ? 0 : matches[first - 1] + 1;
        std::size_t stop = start;
        while (stop < news_.size() && !is_matched_[stop] && stop - start <= end - first) {
            ++stop;
        }
        const bool has_grown = stop - start > end - first;
        if (stop - start < end - first || (has_grown && end != olds_.size())) {
            continue;
        }
        for (std::size_t index = first; index != end; ++index) {
            const value_hashes& before = olds_[index];
            const bool is_string = before.is_scalar && before.scalars[0].is_string;
            if (!(has_grown && is_string) && may_be_edit(before, news_[start + index - first])) {
                join(index, start + index - first);
            }
        }
    }
}

vector<std::size_t> match_elements(const json_tape& old_tape, const json_nodes& olds,
                                   const json_tape& new_tape, const json_nodes& news,
                                   bool may_be_edited) {
    list_matcher matcher{old_tape, olds, new_tape, news};
    matcher.match_equal(&value_hashes::keyed);
    matcher.match_equal(&value_hashes::ordered);
    if (may_be_edited) {
        matcher.match_similar();
        matcher.match_by_neighbours();
    }
    return std::move(matcher.matches);
}

} // namespace keel::inline KEEL_ABI::detail

// ---- keel/json/value_hashes.ipp

#include <optional>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

value_hashes::value_hashes(const json_tape& tape, json_tape::node at)
    : is_scalar(!tape.is_container(at)) {
    add(tape, at, {}, 0);
}

std::uint64_t value_hashes::hash_scalar(const json_tape& tape, json_tape::node at) {
    if (!tape.is_number(at)) {
        return hash_name(tape.is(at, json_tape::kind::string) ? tape.string(at)
                                                              : tape.spelling(at));
    }
    const std::optional<any_number> number = whole_number(tape, at);
    if (std::int64_t whole = 0; number && number->convert_to(whole)) {
        return hash_name(concatenate({whole}));
    }
    std::uint32_t bits = 0;
    return parse_real_bits<float>(tape.spelling(at), bits) ? bits : hash_name(tape.spelling(at));
}

void value_hashes::add(const json_tape& tape, json_tape::node at, scalar label, std::size_t depth) {
    ++values_;
    if (!tape.is_container(at)) {
        const std::uint64_t hash = mix(hash_scalar(tape, at));
        scalars.push_back({mix(hash + label.by_key), mix(hash + label.by_position),
                           tape.is(at, json_tape::kind::string)});
        keyed += scalars.back().by_key;
        ordered = mix(ordered + hash + 1);
        return;
    }
    std::uint64_t position = 0;
    tape.for_each_item(at, [&](json_tape::node each) {
        if (depth == deepest || values_ >= most_values) {
            return false;
        }
        ++position;
        if (tape.is(at, json_tape::kind::array)) {
            add(tape, each, {position, position, false}, depth + 1);
        } else if (const std::string_view key = tape.string(each); key == "$value") {
            add(tape, each + 1, label,
                depth + 1); // a wire's constant may be typed without this key
        } else if (key != "$type") {
            add(tape, each + 1, {hash_name(key), position, false}, depth + 1);
        }
        return true;
    });
}

} // namespace keel::inline KEEL_ABI::detail

#endif // KEEL_JSON_SINGLE_HEADER_BODIES
