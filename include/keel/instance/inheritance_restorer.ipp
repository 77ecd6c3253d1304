#pragma once

#include <keel/instance/inheritance_restorer.hpp>

#include <keel/core/text_hash.hpp>
#include <keel/instance/finisher.hpp>
#include <keel/instance/hook_writes.hpp>
#include <keel/instance/override_places.hpp>
#include <keel/instance/place_finder.hpp>
#include <keel/instance/scalars.hpp>

namespace keel::inline KEEL_ABI::detail {

/// One call of `correct_overrides`.
class inheritance_restorer {
public:
    inheritance_restorer(stub_graph& graph, instance_stub& stub, const instance_stub& earlier,
                         const stepped_instance& instance, const step_summary& step)
        : graph_(graph), stub_(stub), earlier_(earlier), instance_(instance), step_(step),
          places_(places_of(graph, stub)), hashes_(hash_places(graph, stub, places_)),
          earlier_places_(places_of(graph, earlier)), is_dropped_(places_.size()) {}

    void run() {
        drop_inherited();
        vector<override_value> pins;
        if (instance_.earlier.is_exact) {
            drop_implied_removals();
            drop_empty_handles();
            drop_inherited_wires();
            pins = own_values_to_pin();
        }
        const bool* next = is_dropped_.begin();
        erase_if(stub_.overrides, [&](const override_value&) { return *next++; });
        erase_if(stub_.wires, [&](const added_wire&) { return *next++; });
        stub_.overrides.append(pins.begin(), pins.end());
    }

private:
    /// Whether the step has changed the overrides that have this key.
    [[nodiscard]] bool is_changed(std::uint64_t key) const {
        const auto before = instance_.overrides.find(key);
        const auto after = hashes_.find(key);
        return (before != instance_.overrides.end() ? before->second : 0) !=
               (after != hashes_.end() ? after->second : 0);
    }

    /// Whether the step writes any part of the field that has this place.
    [[nodiscard]] bool is_written(const override_name& place) const {
        return step_.writes(id_of_member(graph_, stub_, place.member), place.steps[0].text);
    }

    /// Whether the step has brought back this object of the prefab.
    [[nodiscard]] bool has_returned(object_id member) const {
        const std::uint64_t key =
            key_of_place(place_of_field(stub_.base->local_id(member), "$removed"));
        return is_changed(key) && !hashes_.contains(key);
    }

    /// Drops the overrides at the places that the step has given the earlier prefab's value.
    void drop_inherited() {
        place_set own;
        for (const override_name& each : earlier_places_) {
            own.add(each);
        }
        // An object that only the earlier prefab has would be lost with the override that owns it.
        number_table members;
        number_table needed;
        for (const inner_node& each : stub_.members) {
            members[each.node] = 1;
        }
        for (std::size_t index = 0; index < stub_.overrides.size(); ++index) {
            const override_value& each = stub_.overrides[index];
            bool is_needed = each.outcome == override_value::fate::orphaned ||
                             each.name->what == override_name::action::remove ||
                             each.name->what == override_name::action::move;
            for_each_handle(each.saved.value, [&](object_id node, bool is_ref) {
                is_needed = is_needed || (is_ref && node != 0 && !members.contains(node));
            });
            needed[key_of_place(places_[index])] += is_needed ? 1 : 0;
        }
        number_table put_back;
        for (std::size_t index = 0; index < places_.size(); ++index) {
            const override_name& place = places_[index];
            const std::uint64_t key = key_of_place(place);
            is_dropped_[index] = is_changed(key) && needed[key] == 0 && !own.overlaps(place) &&
                                 earlier_.base->find(place.member) != 0 &&
                                 !own.covers(place_of_field(place.member, "$removed"));
            if (is_dropped_[index] && index < stub_.overrides.size()) {
                for_each_handle(
                    stub_.overrides[index].saved.value, [&](object_id node, bool is_ref) {
                        if (is_ref && node != 0) {
                            put_back[key_of_member(stub_.ids.local_of(graph_[node].id))] = 1;
                        }
                    });
            }
        }
        for (std::size_t index = 0; index < stub_.overrides.size(); ++index) {
            if (const override_name& name = *stub_.overrides[index].name;
                name.what == override_name::action::move) {
                is_dropped_[index] = put_back.contains(key_of_member(name.member));
            }
        }
    }

    /// What the prefab has since put under an object was absent only because of what the step has
    /// now taken back. For example, an arm that returns gets its new shield, and also the sword
    /// that the prefab has moved there.
    void drop_implied_removals() {
        const prefab_base& base = *stub_.base;
        number_table removals;
        number_table overridden_fields;
        for (std::size_t index = 0; index < stub_.overrides.size(); ++index) {
            const override_name& name = *stub_.overrides[index].name;
            if (name.what == override_name::action::remove &&
                (earlier_.base->find(name.member) == 0 ||
                 (step_.was_removed(id_of_member(graph_, stub_, name.member)) &&
                  !is_changed(key_of_place(places_[index]))))) {
                removals[base.find(name.member)] = index;
            } else if (!is_dropped_[index]) {
                overridden_fields[key_of_field(places_[index])] = 1;
            }
        }
        vector<object_id> owners;
        vector<bool> is_back(base.graph.nodes.size() + 1);
        for (object_id member = 1; !removals.empty() && member <= base.graph.size(); ++member) {
            if (is_changed(key_of_member(base.local_id(member)))) {
                owners.push_back(member);
                is_back[member] = has_returned(member);
            }
        }
        place_finder places;
        for (std::size_t done = 0; done < owners.size(); ++done) {
            const object_id owner = owners[done];
            const graph_node& own = base.graph[owner];
            for (const saved_type* const field : own.type->fields) {
                const override_name place = place_of_field(base.local_id(owner), field->name);
                const found_place found = places.find(*own.type, own.record.bytes, place.steps);
                const bool was_closed =
                    is_back[owner] || (instance_.overrides.contains(key_of_field(place)) &&
                                       !overridden_fields.contains(key_of_field(place)));
                const auto put_back = [&](object_id member, bool is_ref) {
                    const auto removal = removals.find(member);
                    if (is_ref && removal != removals.end() &&
                        (was_closed || earlier_.base->find(base.local_id(member)) == 0)) {
                        is_dropped_[static_cast<std::size_t>(removal->second)] = is_back[member] =
                            true;
                        removals.erase(removal->first);
                        owners.push_back(member);
                    }
                };
                if (found.type != nullptr) {
                    for_each_handle(own.record.part(found.bytes), put_back);
                }
            }
        }
    }

    /// A handle or a wire that the prefab has since led to a removed object was empty or missing.
    /// The user did not choose that, so it is no override now that the object has returned.
    void drop_empty_handles() {
        using action = override_name::action;
        const prefab_base& base = *stub_.base;
        vector<bool> is_back(base.graph.nodes.size() + 1);
        number_table back_names;
        for (object_id member = 1; member <= base.graph.size(); ++member) {
            if (const std::string_view local = base.local_id(member); has_returned(member)) {
                is_back[member] = true;
                back_names[hash_text(handle_name(&local, 0))] = 1;
            }
        }
        vector<bool> leads_back(is_back.size());
        for (object_id member = 1; !back_names.empty() && member <= base.graph.size(); ++member) {
            leads_back[member] = leads_to_any(base.graph[member], is_back);
        }
        // In a list, an empty handle shows as an erasure and an insertion, also before the step.
        // The balance of a field is zero if it has only such pairs.
        constexpr std::uint64_t other_override = std::uint64_t{1} << 32U;
        number_table balances;
        for (std::size_t index = 0; index < stub_.overrides.size(); ++index) {
            const override_value& each = stub_.overrides[index];
            std::uint64_t& balance = balances[key_of_field(places_[index])];
            if (each.name->inserts() && each.saved.value.marks.empty()) {
                balance -= value_walker{}.split(*each.saved.type, each.saved.value.bytes).size();
            } else {
                balance += each.name->what == action::erase &&
                                   back_names.contains(hash_text(each.name->steps.back().text))
                               ? 1
                               : other_override;
            }
        }
        for (std::size_t index = 0; index < stub_.overrides.size(); ++index) {
            const override_name& place = places_[index];
            const action what = stub_.overrides[index].name->what;
            if (what != action::remove && what != action::move &&
                leads_back[base.find(place.member)] &&
                (!instance_.overrides.contains(key_of_field(place)) ||
                 balances[key_of_field(place)] == 0) &&
                !is_written(place)) {
                is_dropped_[index] = true;
            }
        }
    }

    /// Where both the step and the prefab have changed an object's wires, this goes wire by wire.
    void drop_inherited_wires() {
        const prefab_base& base = *stub_.base;
        const auto key_of_wire = [&](std::string_view member, const graph_wire& wire) {
            return key_of_member(member) + hash_of_wire(graph_, stub_.root, &stub_.ids, wire);
        };
        // How many of each wire the user has added, and which ones the user has removed.
        number_table added;
        number_table unwired;
        for (std::size_t index = 0; index < earlier_places_.size(); ++index) {
            if (index >= earlier_.overrides.size()) {
                ++added[key_of_wire(earlier_places_[index].member,
                                    earlier_.wires[index - earlier_.overrides.size()].wire)];
            } else if (const override_name& name = *earlier_.overrides[index].name;
                       name.what == override_name::action::unwire) {
                unwired[key_of_place(name)] = 1;
            }
        }
        // A removal that the earlier prefab does not explain is of a wire that is new, and that is
        // either missing or out of order.
        number_table restored;
        number_table senders;
        for (std::size_t index = 0; index < stub_.overrides.size(); ++index) {
            const override_value& each = stub_.overrides[index];
            if (each.name->what == override_name::action::unwire &&
                each.outcome != override_value::fate::orphaned &&
                is_changed(key_of_place(places_[index])) &&
                !unwired.contains(key_of_place(*each.name))) {
                is_dropped_[index] = true;
                restored[hash_text(each.name->arguments[0], key_of_member(each.name->member))] = 1;
                senders[base.find(each.name->member)] = 1;
            }
        }
        for (object_id member = 1; !senders.empty() && member <= base.graph.size(); ++member) {
            const vector<std::string> names =
                senders.contains(member) ? name_wires(base, member) : vector<std::string>{};
            const std::uint64_t key = key_of_member(base.local_id(member));
            for (std::size_t index = 0; index < names.size(); ++index) {
                if (restored.contains(hash_text(names[index], key))) {
                    std::uint64_t& count =
                        added[key + hash_of_wire(base.graph, prefab_base::root, nullptr,
                                                 base.graph[member].wires[index])];
                    count -= count != 0 ? 1 : 0;
                }
            }
        }
        for (std::size_t index = stub_.overrides.size(); index < places_.size(); ++index) {
            const override_name& place = places_[index];
            if (is_changed(key_of_place(place)) && earlier_.base->find(place.member) != 0) {
                std::uint64_t& count = added[key_of_wire(
                    place.member, stub_.wires[index - stub_.overrides.size()].wire)];
                is_dropped_[index] = is_dropped_[index] || count == 0;
                count -= count != 0 ? 1 : 0;
            }
        }
    }

    /// An override that the step brings back stays one, although the prefab has that value now.
    [[nodiscard]] vector<override_value> own_values_to_pin() const {
        vector<override_value> pins;
        place_finder places;
        place_set present;
        for (const override_name& each : places_) {
            present.add(each);
        }
        for (std::size_t index = 0; index < earlier_.overrides.size(); ++index) {
            const override_value& each = earlier_.overrides[index];
            if (each.name->what == override_name::action::set && !each.is_from_hook &&
                !present.overlaps(*each.name) &&
                (is_changed(key_of_place(earlier_places_[index])) ||
                 step_.has_value(id_of_member(graph_, stub_, each.name->member),
                                 each.name->path()))) {
                pins.push_back(is_written(*each.name) ? each : with_earlier_value(each, places));
            }
        }
        return pins;
    }

    /// A step that only pins a value does not hold it, because it was the earlier prefab's.
    [[nodiscard]] override_value with_earlier_value(override_value pin,
                                                    place_finder& places) const {
        if (const object_id member = earlier_.base->find(pin.name->member); member != 0) {
            const graph_node& own = earlier_.base->graph[member];
            const found_place found = places.find(*own.type, own.record.bytes, pin.name->steps);
            // Handles would lead into the prefab.
            if (found.type != nullptr && found.is_exact &&
                own.record.part(found.bytes).marks.empty()) {
                pin.saved = as_override(graph_, {found.type, own.record.part(found.bytes)});
            }
        }
        return pin;
    }

    stub_graph& graph_;
    instance_stub& stub_;
    const instance_stub& earlier_;
    const stepped_instance& instance_;
    const step_summary& step_;
    vector<override_name> places_;
    number_table hashes_;
    vector<override_name> earlier_places_;
    /// By index in `places_`.
    vector<bool> is_dropped_;
};

void correct_overrides(stub_graph& graph, instance_stub& stub, const instance_stub& earlier,
                       const stepped_instance& instance, const step_summary& step) {
    inheritance_restorer{graph, stub, earlier, instance, step}.run();
}

} // namespace keel::inline KEEL_ABI::detail
