#pragma once

#include <keel/json/problem_finder.hpp>

#include <keel/core/sort.hpp>
#include <keel/format/instances.hpp>
#include <keel/json/text_instances.hpp>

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
