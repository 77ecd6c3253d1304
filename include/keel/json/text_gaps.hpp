#pragma once

#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/json/comments.hpp>
#include <keel/json/tape.hpp>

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
