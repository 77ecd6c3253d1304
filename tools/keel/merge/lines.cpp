#include "lines.hpp"

#include "list_plan.hpp"
#include "sequences.hpp"

#include <algorithm>
#include <span>

namespace tool::merging {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Each line has its end.
key_list lines_of(std::string_view text, key_table& lines) {
    key_list keys;
    while (!text.empty()) {
        const std::size_t size = std::min(text.find('\n'), text.size() - 1) + 1;
        keys.push_back(lines.key_of(text.substr(0, size)));
        text.remove_prefix(size);
    }
    return keys;
}

} // namespace

std::string mark_conflicts(std::string_view with_ours, std::string_view with_theirs,
                           std::size_t marker_size) {
    key_table lines;
    const key_list our_lines = lines_of(with_ours, lines);
    const key_list their_lines = lines_of(with_theirs, lines);
    std::string marked;
    const auto copy = [&](const key_list& keys, std::size_t first, std::size_t end) {
        for (const list_key each : std::span{keys}.subspan(first, end - first)) {
            marked += lines[each];
        }
    };
    std::size_t done = 0;
    for (const hunk& each : hunks_of(match_equal(our_lines, their_lines), their_lines.size())) {
        copy(our_lines, done, each.old_first);
        marked.append(marker_size, '<') += " ours\n";
        copy(our_lines, each.old_first, each.old_end);
        marked.append(marker_size, '=') += '\n';
        copy(their_lines, each.new_first, each.new_end);
        marked.append(marker_size, '>') += " theirs\n";
        done = each.old_end;
    }
    copy(our_lines, done, our_lines.size());
    return marked;
}

std::optional<std::string> merge_lines(const three<std::string_view>& texts) {
    key_table lines;
    three<key_list> keys;
    for (const side each : all_sides) {
        keys[each] = lines_of(texts[each], lines);
    }
    const auto by_text = [&](list_key one, list_key other) { return lines[one] < lines[other]; };
    const auto unlike = [](list_key, list_key) -> std::size_t { return 0; };
    const auto plan = plan_list({keys, lines.size(), by_text, unlike});
    if (!plan || !std::ranges::all_of(*plan, is_settled)) {
        return std::nullopt;
    }
    std::string merged;
    for (const list_element& each : *plan) {
        merged += changed_one(each) == no_key ? "" : lines[changed_one(each)];
    }
    return merged;
}

std::string in_style_of(std::string text, const three<std::optional<std::string_view>>& versions) {
    const auto is_wanted = [&](auto has_it) {
        const bool before = versions[base] && has_it(*versions[base]);
        return changed_one(for_each_side(
            [&](side each) { return versions[each] ? has_it(*versions[each]) : before; }));
    };
    const bool wants_mark =
        is_wanted([](std::string_view own) { return own.starts_with(byte_order_mark); });
    const bool wants_returns = is_wanted(
        [](std::string_view own) { return own.substr(0, own.find('\n') + 1).ends_with("\r\n"); });
    if (!wants_mark && !wants_returns) {
        return text;
    }
    std::string styled{wants_mark ? byte_order_mark : ""};
    for (const char each : text) {
        if (each == '\n' && wants_returns && !styled.ends_with('\r')) {
            styled += '\r';
        }
        styled += each;
    }
    return styled;
}

} // namespace tool::merging
