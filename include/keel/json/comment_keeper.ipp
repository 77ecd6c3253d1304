#pragma once

#include <keel/json/comment_keeper.hpp>

#include <keel/core/error.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/frame.hpp>
#include <keel/io/os_folders.hpp>
#include <keel/io/whole_file.hpp>
#include <keel/json/characters.hpp>
#include <keel/json/comment_finder.hpp>
#include <keel/json/comment_mover.hpp>
#include <keel/json/comment_writer.hpp>
#include <keel/json/json_reader.hpp>
#include <keel/json/rename_history.hpp>
#include <keel/json/text_outline.hpp>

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
