#include "handle_guesser.hpp"

#include <keel/core/sort.hpp>
#include <keel/format/instances.hpp>

#include <algorithm>
#include <tuple>

namespace tool::merging {

handle_guesser::handle_guesser(const three<const json_tape*>& tapes, const text_schemas& schemas) {
    for (const side each : all_sides) {
        if (tapes[each] == nullptr) {
            continue;
        }
        const json_tape& tape = *tapes[each];
        list_objects(each, tape);
        const detail::json_nodes objects = tape.values_in(tape.find(0, "objects"));
        std::map<field_key, bool> owning_fields;
        for_each_field(tape, [&](const field_key& name, json_tape::node value) {
            const auto holder = static_cast<std::size_t>(
                name == root_key ? 0 : std::ranges::upper_bound(objects, value) - objects.begin());
            const text_schemas::declared_field* const field = schemas.find(each, name);
            if (field != nullptr && field->is_untyped) {
                note_untyped(each, tape, value, holder, std::string{name.second});
                return;
            }
            const auto [entry, is_new] = owning_fields.try_emplace(name);
            if (is_new) {
                entry->second = field == nullptr || schemas.may_own(each, field->type);
            }
            if (entry->second) {
                note_typed(each, tape, value, holder);
            }
        });
        for (std::size_t index = 0; index < objects.size(); ++index) {
            if (tape.find(objects[index], detail::prefab_field) != json_tape::none) {
                note_typed(each, tape, objects[index], index + 1);
            }
        }
    }
    decide();
}

handle_guesser::role handle_guesser::role_of(std::string_view place) const {
    const auto found = places_.find(place);
    return found == places_.end() ? role::text : found->second.guess;
}

bool handle_guesser::is_id(side which, std::string_view text) const {
    const text_graph& graph = graphs_[which];
    bool is_found = graph.indices.contains(text) || graph.members.contains(text);
    for (std::size_t end = 0;
         !is_found && (end = text.find('/', end + 1)) != std::string_view::npos;) {
        is_found = graph.instances.contains(text.substr(0, end));
    }
    return is_found;
}

std::string handle_guesser::place_inside(std::string_view place, const json_tape& tape,
                                         json_tape::node container, json_tape::node item) {
    return tape.is(container, json_tape::kind::array)
               ? concatenate({place, "[]"})
               : concatenate({place, ".", tape.string(item - 1)});
}

void handle_guesser::list_objects(side which, const json_tape& tape) {
    text_graph& graph = graphs_[which];
    for (const json_tape::node each : tape.values_in(tape.find(0, "objects"))) {
        const std::string_view id = tape.find_string(each, "$id");
        graph.indices[id] = graph.edges.size();
        graph.edges.emplace_back();
        if (tape.find(each, detail::prefab_field) != json_tape::none) {
            graph.instances.insert(id);
        }
        if (const json_tape::node members = tape.find(each, detail::members_field);
            tape.is(members, json_tape::kind::object)) {
            for (const json_tape::node member : tape.values_in(members)) {
                graph.members.insert(tape.string(member - 1));
            }
        }
    }
}

void handle_guesser::note_untyped(side which, const json_tape& tape, json_tape::node value,
                                  std::size_t holder, const std::string& place) {
    for (const json_tape::node item : tape.values_in(value)) {
        if (tape.is_container(item) || tape.is(item, json_tape::kind::string)) {
            note_untyped(which, tape, item, holder, place_inside(place, tape, value, item));
        }
    }
    if (!tape.is(value, json_tape::kind::string)) {
        return;
    }
    place_facts& facts = places_[place];
    if (!is_id(which, tape.string(value))) {
        facts.has_other_strings = true;
        return;
    }
    ++facts.ids;
    if (const name_table::entry* const target = graphs_[which].indices.find(tape.string(value))) {
        graphs_[which].edges[holder].push_back({target->second, &facts});
    }
}

void handle_guesser::note_typed(side which, const json_tape& tape, json_tape::node value,
                                std::size_t holder) {
    for (json_tape::node each = value; each != tape.end_of(value); ++each) {
        if (!tape.is(each, json_tape::kind::string)) {
            continue;
        }
        const std::string_view text = tape.string(each);
        if (const name_table::entry* const target = graphs_[which].indices.find(text)) {
            graphs_[which].edges[holder].push_back({target->second, nullptr});
        } else if ((text == "$weak" || text == "$wires") && each + 1 != tape.end_of(value)) {
            each = tape.end_of(each + 1) - 1;
        }
    }
}

void handle_guesser::decide() {
    // Each trial walks all the texts. A place that gets none is taken to own.
    constexpr std::size_t most_trials = 200;
    std::vector<std::pair<std::string_view, place_facts*>> doubtful;
    for (auto& [place, facts] : places_) {
        if (facts.ids == 0) {
            facts.guess = role::text;
        } else {
            doubtful.emplace_back(place, &facts);
        }
    }
    // The places that are least likely to own are tried first: names, and then single handles.
    const auto rank = [](const auto& each) {
        return std::tuple{!each.second->has_other_strings, each.first.ends_with("[]"),
                          each.second->ids};
    };
    detail::sort(doubtful,
                 [&](const auto& left, const auto& right) { return rank(left) < rank(right); });
    const std::size_t owned = count_owned();
    for (std::size_t index = 0; index < doubtful.size() && index < most_trials; ++index) {
        place_facts& facts = *doubtful[index].second;
        facts.guess = facts.has_other_strings ? role::text : role::weak;
        facts.guess = count_owned() == owned ? facts.guess : role::owning;
    }
}

std::size_t handle_guesser::count_owned() const {
    std::size_t count = 0;
    for (const text_graph& graph : graphs_) {
        std::vector<bool> is_owned(graph.edges.size());
        for (std::vector<std::size_t> pending{0}; !pending.empty(); ++count) {
            const std::size_t owner = pending.back();
            pending.pop_back();
            for (const edge& each : graph.edges[owner]) {
                if (!is_owned[each.target] &&
                    (each.place == nullptr || each.place->guess == role::owning)) {
                    is_owned[each.target] = true;
                    pending.push_back(each.target);
                }
            }
        }
    }
    return count;
}

} // namespace tool::merging
