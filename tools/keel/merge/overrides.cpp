#include "overrides.hpp"

#include <keel/format/instances.hpp>
#include <keel/format/message_cursor.hpp>

#include <algorithm>

namespace tool::merging {
namespace {

/// The offset of the first of these characters that is outside quotes, or the size of the text.
std::size_t find_unquoted(std::string_view text, std::string_view wanted, std::size_t start) {
    bool is_quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (!is_quoted && at >= start && wanted.find(text[at]) != std::string_view::npos) {
            return at;
        }
        is_quoted = is_quoted != (text[at] == '"');
        at += is_quoted && text[at] == '\\' ? 1U : 0U;
    }
    return text.size();
}

std::string unquoted(std::string_view text) {
    if (!text.starts_with('"')) {
        return std::string{text};
    }
    std::string plain;
    for (std::size_t at = 1; at + 1 < text.size(); ++at) {
        at += text[at] == '\\' ? 1U : 0U;
        plain += text[at];
    }
    return plain;
}

std::string_view string_in(std::string_view bytes) noexcept {
    return detail::message_cursor{detail::bytes_of(bytes)}.string();
}

} // namespace

override_name parse_override(std::string_view name) {
    override_name parsed;
    if (const std::size_t end = find_unquoted(name, ":.[<(", 0);
        name.substr(end).starts_with(": ")) {
        parsed.local_id = unquoted(name.substr(0, end));
        name.remove_prefix(end + 2);
    }
    while (!name.empty()) {
        // A key or a label may hold any of the characters that start a step.
        const std::size_t inside = name[0] == '[' ? find_unquoted(name, "]", 1) : 1;
        const std::size_t end = name[0] == '$'
                                    ? name.size()
                                    : find_unquoted(name, name[0] == '<' ? ".[" : ".[<", inside);
        std::string& step = parsed.steps.emplace_back(name.substr(0, end));
        if (step.starts_with("[+") || step.starts_with("[-\"")) {
            step.erase(1, 1);
        }
        name.remove_prefix(end);
    }
    return parsed;
}

bool is_empty_if_absent(std::string_view name) {
    if (name == detail::members_field || name == detail::ids_field) {
        return true;
    }
    const std::vector<std::string> steps = parse_override(name).steps;
    return steps.size() > 1 && (steps.back() == "[end]" || steps.back() == "[first]" ||
                                steps.back().starts_with("[after "));
}

std::vector<member> members_of(workspace& work, const object& instance) {
    const field_list fields = fields_of(work, instance);
    std::string prefix = concatenate({work.id_of(instance.number), "/"});
    if (const value given = find_field(fields, detail::prefix_field);
        given && given.type->code == type_code::string) {
        prefix = string_in(given.bytes);
    }
    std::map<std::string_view, std::string_view> local_ids;
    if (const value ids = find_field(fields, detail::ids_field);
        ids && ids.type->code == type_code::map && ids.type->parts[0].code == type_code::string &&
        ids.type->parts[1].code == type_code::string) {
        const detail::value_parts parts = work.walker.split(*ids.type, ids.bytes);
        for (std::size_t index = 0; index + 1 < parts.size(); index += 2) {
            local_ids[string_in(parts[index + 1])] = string_in(parts[index]);
        }
    }
    std::vector<member> all;
    for (const object_id stub : handles_in(work, find_field(fields, detail::members_field))) {
        const std::string_view id = work.id_of(stub);
        if (const auto listed = local_ids.find(id); listed != local_ids.end()) {
            all.push_back({stub, listed->second});
        } else if (stub != 0) {
            all.push_back({stub, id.substr(id.starts_with(prefix) ? prefix.size() : 0)});
        }
    }
    return all;
}

} // namespace tool::merging
