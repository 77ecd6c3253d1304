#pragma once

#include <keel/codec/byte_buffer.hpp>
#include <keel/core/config.hpp>
#include <keel/core/pages.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/text_words.hpp>
#include <keel/core/vector.hpp>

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

#if KEEL_INCLUDE_BODIES
#include <keel/json/tape.ipp>
#endif
