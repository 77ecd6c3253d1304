#pragma once

#include <keel/instance/finisher.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/text_hash.hpp>
#include <keel/instance/id_clashes.hpp>
#include <keel/instance/parked.hpp>
#include <keel/instance/rounding.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

vector<std::string> name_wires(const prefab_base& base, object_id sender) {
    vector<std::string> names;
    number_table occurrences;
    for (const graph_wire& each : base.graph[sender].wires) {
        const auto name = [&](std::uint64_t occurrence) {
            return wire_name(each.head->sender.name, base.local_id(each.target),
                             each.head->target.name, static_cast<std::size_t>(occurrence));
        };
        names.push_back(name(occurrences[hash_text(name(0))]++));
    }
    return names;
}

/// One call of `finish_instances`.
class instance_finisher {
public:
    instance_finisher(stub_graph& graph, const expanded_instances& done) noexcept
        : graph_(graph), done_(done) {}

    result<void> run() {
        if (!done_.is_reached.empty()) {
            take_lost_wires();
        }
        for (instance_stub& each : graph_.stubs) {
            if (result<void> noted = is_living(each.root) ? finish(each) : result<void>{}; !noted) {
                return noted;
            }
        }
        graph_.add_wires(std::move(added_));
        if (!done_.is_reached.empty()) {
            drop_lost_handles();
        }
        settle_id_clashes(graph_, done_.own_count);
        put_in_order();
        return {};
    }

private:
    using fate = override_value::fate;

    [[nodiscard]] bool is_living(object_id node) const noexcept {
        return graph_.is_living(node, done_.is_reached);
    }

    /// Whether it is an object of the graph that is in no instance.
    [[nodiscard]] bool is_ordinary(object_id node) const noexcept {
        return graph_[node].same_as == 0 && done_.is_reached[node];
    }

    void report(std::string name, bool is_kept) {
        done_.findings.push_back({load_report::kind::change, std::move(name), 1, is_kept});
    }

    /// A wire from another object to one that its prefab has lost waits with that instance.
    void take_lost_wires() {
        vector<instance_stub*> owners(done_.own_count + 1);
        for (instance_stub& stub : graph_.stubs) {
            for (const inner_node& each : stub.members) {
                owners[each.node] = is_living(each.node) ? nullptr : &stub;
            }
        }
        for (object_id sender = 1; sender <= done_.own_count; ++sender) {
            for (const graph_wire& each : graph_[sender].wires) {
                if (is_ordinary(sender) && owners[each.target] != nullptr) {
                    owners[each.target]->wires.push_back({sender, each});
                }
            }
        }
    }

    result<void> finish(instance_stub& stub) {
        copy_wires(stub);
        vector<added_wire> lost_wires;
        for (const added_wire& each : stub.wires) {
            if (is_living(each.sender) && !graph_[graph_.resolve(each.sender)].is_outside &&
                is_living(each.wire.target)) {
                added_.push_back(each);
            } else if (!each.is_from_hook) {
                lost_wires.push_back(each);
                report(
                    concatenate({graph_[each.sender].id, ".", each.wire.head->sender.name, " -> ",
                                 graph_[each.wire.target].id, ".", each.wire.head->target.name}),
                    true);
            }
        }
        vector<override_value> orphans;
        stub.notes.pins.clear();
        for (const override_value& each : stub.overrides) {
            const bool is_applied = each.outcome == fate::applied;
            if (each.pins_fields && is_applied && !each.is_from_hook) {
                pin_fields(stub, each);
            }
            if (each.is_from_hook || (is_applied && unrounded(*stub.base, each).type == nullptr)) {
                continue;
            }
            if (is_applied || each.outcome == fate::pinned) {
                stub.notes.pins.push_back(graph_.memory.keep(each.name->text()));
                continue;
            }
            orphans.push_back(each);
            if (each.outcome == fate::orphaned) {
                override_name own = *each.name;
                const std::string member = detail::exchange(own.member, {});
                report(concatenate({member.empty() ? std::string{graph_[stub.root].id}
                                                   : stub.ids.id_of(member),
                                    ".", own.text()}),
                       true);
            }
        }
        stub.notes.orphans = {};
        if (orphans.empty() && lost_wires.empty()) [[likely]] {
            return {};
        }
        // What an orphan owns is not reached, which only a search shows.
        const result<std::string_view> parked =
            park(graph_, stub, orphans, lost_wires,
                 [this](object_id node) { return graph_.is_living(node, reached()); });
        stub.notes.orphans = parked.value_or("");
        return parked ? result<void>{} : parked.error();
    }

    void pin_fields(instance_stub& stub, const override_value& whole) {
        override_name name = *whole.name;
        place_step& last = name.steps.push_back({place_step::kind::field, {}});
        for (const saved_type& each : whole.saved.type->definition->fields) {
            last.text = each.name;
            stub.notes.pins.push_back(graph_.memory.keep(name.text()));
        }
    }

    const vector<bool>& reached() {
        if (done_.is_reached.empty() && own_reached_.empty()) {
            own_reached_ = graph_.find_reached();
        }
        return done_.is_reached.empty() ? own_reached_ : done_.is_reached;
    }

    /// Gives the instance's objects the prefab's wires, but for those that it removes.
    void copy_wires(instance_stub& stub) {
        const prefab_base& base = *stub.base;
        number_table removed;
        const auto key_of = [](object_id member, std::string_view name) {
            return hash_text(name, member);
        };
        for (override_value& each : stub.overrides) {
            if (each.name->what == override_name::action::unwire && each.outcome == fate::applied) {
                each.outcome = fate::needless;
                removed[key_of(base.find(each.name->member), each.name->arguments[0])] =
                    static_cast<std::uint64_t>(&each - stub.overrides.data());
            }
        }
        for (const object_id member : base.senders) {
            const vector<std::string> names =
                removed.empty() ? vector<std::string>{} : name_wires(base, member);
            wires_.clear();
            for (const graph_wire& each : base.graph[member].wires) {
                const auto index =
                    static_cast<std::size_t>(&each - base.graph[member].wires.data());
                const auto found =
                    names.empty() ? removed.end() : removed.find(key_of(member, names[index]));
                if (found != removed.end()) {
                    stub.overrides[static_cast<std::size_t>(found->second)].outcome = fate::applied;
                    graph_[stub.shift + member].has_lost_wire = true;
                } else {
                    wires_.push_back({stub.shift + each.target,
                                      each.head,
                                      {each.constants.bytes, each.constants.marks, stub.shift}});
                }
            }
            graph_.set_wires(stub.shift + member, wires_);
        }
    }

    void drop_lost_handles() {
        const auto is_gone = [this](object_id node) { return graph_.is_gone(node); };
        for (object_id owner = 1; owner <= done_.own_count; ++owner) {
            if (!is_ordinary(owner)) {
                continue;
            }
            for_each_handle(graph_[owner].record, [&](object_id target, bool) {
                if (!is_living(target)) {
                    report(concatenate({graph_[owner].id, " -> ", graph_[target].id}), false);
                }
            });
            // With no edits, only a value that is nested too deeply fails, as its load will.
            static_cast<void>(done_.editor.edit(owner, {}, nullptr, is_gone));
        }
        graph_.root.value = done_.editor.without(graph_.root, is_gone);
    }

    /// The objects inside an instance follow its root.
    void put_in_order() {
        vector<const instance_stub*> stubs(done_.own_count + 1);
        address_map bases;
        for (const instance_stub& each : graph_.stubs) {
            stubs[each.root] = &each;
            if (bases[each.base]++ == 0) {
                graph_.ports.append(each.base->graph.ports.begin(), each.base->graph.ports.end());
            }
        }
        vector<object_id> order;
        order.reserve(graph_.nodes.size());
        for (const object_id each : graph_.order) {
            if (const instance_stub* const stub = stubs[each]) {
                order.push_back(stub->shift + prefab_base::root);
                for (const object_id member : stub->base->graph.order) {
                    order.push_back(stub->shift + member); // the root is listed only once
                }
            } else if (graph_[each].same_as == 0) {
                order.push_back(each);
            }
        }
        graph_.order.swap(order);
    }

    stub_graph& graph_;
    const expanded_instances& done_;
    vector<bool> own_reached_;
    vector<added_wire> added_;
    vector<graph_wire> wires_;
};

result<void> finish_instances(stub_graph& graph, const expanded_instances& done) {
    return instance_finisher{graph, done}.run();
}

} // namespace keel::inline KEEL_ABI::detail
