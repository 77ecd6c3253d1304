#include "comment_merger.hpp"

#include "sequences.hpp"

#include <keel/catalog/catalog.hpp>
#include <keel/json/comment_finder.hpp>
#include <keel/json/comment_mover.hpp>
#include <keel/json/json_reader.hpp>
#include <keel/json/rename_history.hpp>
#include <keel/json/text_outline.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace tool::merging {
namespace {

using detail::comment_list;
using detail::comment_map;
using detail::item_comments;
using detail::text_comment;

constexpr std::array comment_places{&item_comments::before, &item_comments::after,
                                    &item_comments::opening, &item_comments::closing};

/// A save indents the lines of a comment anew, and git may change their ends.
std::string words_of(const text_comment& comment) {
    std::string words{comment.text};
    std::erase_if(words, [](char each) { return each == ' ' || each == '\t' || each == '\r'; });
    return words;
}

template <class Visit>
void for_each_comment(const comment_map& all, Visit visit) {
    for (const auto& item : all) {
        for (const auto place : comment_places) {
            std::ranges::for_each(item.second.*place, visit);
        }
    }
}

comment_list merge_comments(const three<comment_list>& lists) {
    std::map<std::string, three<const text_comment*>> versions;
    three<std::vector<std::string_view>> names;
    for (const side each : all_sides) {
        std::map<std::string, std::size_t> counts;
        for (const text_comment& comment : lists[each]) {
            const std::string words = words_of(comment);
            auto& [name, known] =
                *versions.try_emplace(concatenate({words, "\n", counts[words]++})).first;
            known[each] = &comment;
            names[each].push_back(name);
        }
    }
    comment_list merged;
    for (const std::string_view name : merge_names(names)) {
        const three<const text_comment*>& own = versions[std::string{name}];
        const side chosen = changed_side(for_each_side([&](side each) {
            return own[each] == nullptr ? std::string_view{} : own[each]->text;
        }));
        const bool must_start_line = !merged.empty() && merged.back().text.starts_with("//");
        text_comment& added = merged.push_back(*own[chosen]);
        added.starts_line = added.starts_line || must_start_line;
    }
    return merged;
}

} // namespace

comment_merger::comment_merger(const three<std::optional<std::string_view>>& texts) {
    for (const side each : all_sides) {
        const std::string_view text = texts[each].value_or(texts[base].value_or(""));
        if (keel::result<detail::json_tape> parsed = detail::parse_json(text, ~std::size_t{0})) {
            old_text& own = texts_[each];
            const detail::json_tape& tape = own.tape.emplace(std::move(*parsed));
            own.comments = detail::find_comments(tape);
            const detail::json_tape::node address = detail::find_schema_address(tape);
            own.schema_address = address == detail::json_tape::none ? "" : tape.spelling(address);
        }
    }
}

bool comment_merger::has_comments() const noexcept {
    return !texts_[ours].comments.empty() || !texts_[theirs].comments.empty();
}

std::string_view comment_merger::schema_address() const noexcept {
    const three<std::string_view> addresses{
        texts_[base].schema_address, texts_[ours].schema_address, texts_[theirs].schema_address};
    return changed_one(addresses);
}

comment_map comment_merger::place(const detail::json_tape& merged,
                                  const detail::container_kinds& kinds) const {
    const detail::rename_history no_renames{keel::catalog{}, nullptr};
    three<comment_map> moved;
    comment_map placed;
    for (const side each : all_sides) {
        if (const old_text& own = texts_[each]; own.tape && !own.comments.empty()) {
            moved[each] =
                detail::comment_mover::move(*own.tape, own.comments, merged, kinds, no_renames);
        }
        for (const auto& item : moved[each]) {
            placed.try_emplace(item.first);
        }
    }
    for (auto& [item, comments] : placed) {
        for (const auto where : comment_places) {
            const detail::json_tape::node at = item;
            comments.*where =
                merge_comments(for_each_side([&](side each) { return moved[each][at].*where; }));
        }
    }
    std::erase_if(placed, [](const auto& item) {
        return std::ranges::all_of(comment_places,
                                   [&](auto where) { return (item.second.*where).empty(); });
    });
    rescue(placed);
    return placed;
}

void comment_merger::rescue(comment_map& placed) const {
    std::set<std::string> known;
    const auto note = [&](const text_comment& each) { known.insert(words_of(each)); };
    for_each_comment(texts_[base].comments, note);
    for_each_comment(placed, note);
    for (const side branch : branches) {
        for_each_comment(texts_[branch].comments, [&](const text_comment& each) {
            if (known.insert(words_of(each)).second) {
                placed[detail::json_tape::none].closing.push_back({each.text, {}, true});
            }
        });
    }
}

} // namespace tool::merging
