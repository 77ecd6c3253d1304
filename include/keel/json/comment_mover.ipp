#pragma once

#include <keel/json/comment_mover.hpp>

#include <keel/core/tables.hpp>
#include <keel/format/instances.hpp>
#include <keel/json/list_matcher.hpp>
#include <keel/json/override_matcher.hpp>
#include <keel/json/spelling.hpp>
#include <keel/json/text_outline.hpp>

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
