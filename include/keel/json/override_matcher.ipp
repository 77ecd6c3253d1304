#pragma once

#include <keel/json/override_matcher.hpp>

#include <keel/codec/type_code.hpp>
#include <keel/core/text.hpp>
#include <keel/json/spelling.hpp>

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
