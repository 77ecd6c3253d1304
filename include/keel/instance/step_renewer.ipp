#pragma once

#include <keel/instance/step_renewer.hpp>

#include <keel/instance/collapser.hpp>
#include <keel/instance/follower.hpp>
#include <keel/instance/graph_reader.hpp>
#include <keel/instance/history_graph.hpp>
#include <keel/instance/hook_writes.hpp>
#include <keel/instance/living_instances.hpp>
#include <keel/instance/state_merger.hpp>
#include <keel/instance/step_replayer.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// One call of `renew_change`.
class step_renewer {
public:
    explicit step_renewer(const older_change& older) : older_(older), graph_(older.graph) {}

    result<renewed_change> run() {
        read_states();
        state_bytes end = older_.step != nullptr ? start_ : committed_;
        if (const result<void> replayed =
                older_.step != nullptr ? replay_step(graph_, *older_.step, end) : result<void>{};
            !replayed) {
            return replayed.error();
        }
        const result<written_state> starting = write(start_);
        const result<state_bytes> from = starting ? follow(*starting) : starting.error();
        const result<written_state> ending = from ? write(std::move(end)) : from.error();
        const result<state_bytes> to = ending ? follow(*ending) : ending.error();
        const result<written_state> made =
            to ? write(with_known_ids(merge_states(graph_, present_, *from, *to))) : to.error();
        if (!made) {
            return made.error();
        }
        renewed_change renewed{changes_to(*made), drift_between(*ending, *made)};
        return graph_.walker.status ? result<renewed_change>{std::move(renewed)}
                                    : graph_.walker.status.error();
    }

private:
    /// A state with its whole image.
    struct written_state {
        state_bytes state;
        image_ptr image = {};
        written_graph written = {};

        /// Empty if the root does not own the node.
        [[nodiscard]] image_record record_of(object_id node) const {
            const object_id number = node < written.numbers.size() ? written.numbers[node] : 0;
            return node == 0 || image.get()->has_record(number) ? image_record{image, number}
                                                                : image_record{};
        }

        [[nodiscard]] const id_record* id_of(object_id node) const noexcept {
            return node < written.numbers.size() ? image.get()->id_of(written.numbers[node])
                                                 : nullptr;
        }
    };

    /// What is known of one version of a prefab.
    struct version {
        prefab_library* library = nullptr;
        /// Each is null until it is needed. The second is what a reload has replaced it with.
        base_ptr parsed = {};
        base_ptr successor = {};
        bool is_reloaded = false;
    };

    void read_states() {
        for (const history_baseline::entry& each : older_.baseline.entries()) {
            if (each.record.number != 0) {
                graph_.add_object(id_of_key(each.key));
            }
        }
        for (const history_baseline::entry& each : older_.baseline.entries()) {
            if (each.record) {
                graph_.put(committed_, each.record);
            }
        }
        present_ = start_ = committed_;
        if (older_.present.get() != nullptr) {
            living_ = older_.baseline.changes_to(older_.present);
        }
        for (const record_change& each : living_) {
            graph_.put(present_, each.sides[new_side]);
        }
        for (const step_drift::entry& each : older_.start.entries()) {
            if (each.record) {
                graph_.put(start_, each.record);
            }
        }
    }

    result<written_state> write(state_bytes state) {
        written_state made{std::move(state)};
        result<image_ptr> image = graph_.write(made.state, made.written);
        if (!image) {
            return image.error();
        }
        made.image = std::move(*image);
        return made;
    }

    version& version_of(const saved_state& state) {
        std::uint32_t& number = version_numbers_[state.base];
        if (number == 0) {
            instance_state probe;
            if (state.base->original != nullptr) {
                probe.base = state.base->original->original.lock();
            }
            if (probe.base.get() == nullptr) {
                probe.base = byte_array(input_of(state.base_bytes()).bytes);
            }
            version& made = versions_.push_back({prefab_library::of(probe)});
            made.is_reloaded = made.library != nullptr && made.library->is_reloaded(probe);
            library_ = library_ != nullptr ? library_ : made.library;
            number = static_cast<std::uint32_t>(versions_.size());
        }
        return versions_[number - 1];
    }

    static saved_state state_or_none(const graph_node& node) {
        return has_state(node) ? state_in(node) : saved_state{};
    }

    /// The prefab that an instance in an earlier state must follow, or null if it has that.
    base_ptr base_to_follow(const graph_node& earlier, object_id node) {
        const saved_state own = state_or_none(earlier);
        if (own.base == nullptr) {
            return {};
        }
        const auto is_own = [&](const saved_state& other) {
            return hash_in_base(other.base_bytes()) == hash_in_base(own.base_bytes());
        };
        // Unless the step gives it another prefab, it follows as far as the living one has.
        if (const saved_state now = state_or_none(present_[node].node);
            now.base != nullptr && is_own(state_or_none(start_[node].node))) {
            if (is_own(now)) {
                return {};
            }
            version& wanted = version_of(now);
            if (wanted.parsed.get() == nullptr) {
                wanted.parsed = find_base(now.base_bytes()).value_or(base_ptr{});
            }
            return wanted.parsed;
        }
        version& known = version_of(own);
        if (known.is_reloaded && known.successor.get() == nullptr) {
            const load_options options = known.library->options_with(older_.context);
            known.successor =
                optional_bases{known.library, options.context}(key_in_base(own.base_bytes()))
                    .value_or(base_ptr{});
        }
        return known.successor;
    }

    /// The state after its instances have followed the reloads.
    result<state_bytes> follow(const written_state& earlier) {
        vector<object_id> roots;
        vector<base_ptr> bases;
        for (const object_id node : earlier.written.nodes) {
            const graph_node own = earlier.state[node].node;
            if (base_ptr base = base_to_follow(own, node);
                base.get() != nullptr &&
                base.get()->graph[prefab_base::root].class_name() == own.class_name()) {
                roots.push_back(earlier.written.numbers[node]);
                bases.push_back(std::move(base));
            }
        }
        if (roots.empty()) {
            return earlier.state;
        }
        const load_options options =
            library_ != nullptr
                ? library_->options_with(older_.context)
                : load_options{.context = older_.context, .limits = older_.graph.most};
        living_instances instances{older_.graph.types, options};
        result<void> status = read_image(instances.graph, earlier.image);
        collapser out{instances.graph, *earlier.image.get()};
        for (std::size_t index = 0; status && index < roots.size(); ++index) {
            status = out.collapse(roots[index]);
            if (status) {
                instance_stub& stub = instances.graph.stubs.back();
                drop_outdated_writes(stub, *bases[index].get());
                stub.base = &instances.graph.keep(bases[index]);
            }
        }
        const result<image_ptr> image =
            status ? instances.expand_to_image(optional_bases{library_, options.context})
                   : status.error();
        if (!image) {
            return image.error();
        }
        // An object that a prefab has dropped may live on in the graph, so its record stays.
        state_bytes followed = earlier.state;
        images_.push_back(*image);
        for (object_id number = 0; number <= image->get()->classes.size(); ++number) {
            graph_.put(followed, {*image, number});
        }
        return followed;
    }

    /// An object that the history or the graph has keeps the record of its id.
    [[nodiscard]] state_bytes with_known_ids(state_bytes state) const {
        for (object_id node = 1; node <= graph_.size(); ++node) {
            for (const state_bytes* const known : {&present_, &committed_}) {
                if (const state_bytes::object other = (*known)[node];
                    other.id != nullptr &&
                    other.node.class_name() == state[node].node.class_name()) {
                    state.set(node, {state[node].node, other.id});
                }
            }
        }
        return state;
    }

    /// Whether an earlier record can stand for the one that `later` has. `id_of` gives the ids
    /// that its handles lead to.
    bool is_unchanged(const state_bytes& earlier, function_ref<const id_record*(object_id)> id_of,
                      const written_state& later, object_id node) {
        const graph_node own = earlier[node].node;
        bool is_same = graph_.is_same(own, later.state[node].node);
        const auto meet = [&](object_id target, bool /*is_ref*/) {
            is_same = is_same && id_of(target) == later.id_of(target);
        };
        meet(node, true);
        for_each_handle(own.record, meet);
        for (const graph_wire& each : own.wires) {
            meet(each.target, false);
            for_each_handle(each.constants, meet);
        }
        return is_same;
    }

    [[nodiscard]] const void* key_of(const written_state& state, object_id node) const noexcept {
        return node != 0 ? state.id_of(node) : older_.baseline.root_key();
    }

    /// It keeps the records of living objects where it can, because those also have what only a
    /// save notes, such as the fields that a file has left out.
    vector<record_change> changes_to(const written_state& made) {
        const history_baseline& baseline = older_.baseline;
        address_map living_numbers;
        for (std::size_t index = 0; index < living_.size(); ++index) {
            living_numbers[living_[index].key] = static_cast<std::uint32_t>(index + 1);
        }
        const auto present_id = [this](object_id node) { return present_[node].id; };
        vector<record_change> changes;
        address_map stays;
        for (object_id node = 0; node <= graph_.size(); ++node) {
            const void* const key = key_of(made, node);
            if (key == nullptr) {
                continue;
            }
            stays[key] = 1;
            if (!is_unchanged(present_, present_id, made, node)) {
                changes.push_back({key, {baseline.find(key).record, made.record_of(node)}});
            } else if (const std::uint32_t number = living_numbers.find(key); number != 0) {
                changes.push_back(living_[number - 1]);
            }
        }
        for (const history_baseline::entry& each : baseline.entries()) {
            if (each.record && stays.find(each.key) == 0) {
                changes.push_back({each.key, {each.record, {}}});
            }
        }
        return changes;
    }

    step_drift drift_between(const written_state& recorded, const written_state& made) {
        step_drift drift;
        if (older_.step == nullptr) {
            return drift;
        }
        const auto recorded_id = [&](object_id node) { return recorded.id_of(node); };
        for (object_id node = 0; node <= graph_.size(); ++node) {
            if (const void* const key = key_of(recorded, node);
                key != nullptr && !is_unchanged(recorded.state, recorded_id, made, node)) {
                drift.add(key, recorded.record_of(node));
            }
        }
        for (const step_drift::entry& each : older_.start.entries()) {
            if (each.id.get() != nullptr) {
                drift.add(each.key);
            }
        }
        for (const patch_object& each : older_.step->data.objects) {
            if (each.id.get() != nullptr) {
                drift.add(each.id.get());
            }
        }
        return drift;
    }

    const older_change& older_;
    /// What the states refer to.
    vector<image_ptr> images_;
    vector<record_change> living_;
    history_graph graph_;
    /// The baseline, the graph as it is, and the state that the change starts from.
    state_bytes committed_;
    state_bytes present_;
    state_bytes start_;
    /// For the array of each base, its index in `versions_` plus one.
    address_map version_numbers_;
    vector<version> versions_;
    /// That of any of the prefabs, or null.
    prefab_library* library_ = nullptr;
};

result<renewed_change> renew_change(const older_change& older) {
    return step_renewer{older}.run();
}

} // namespace keel::inline KEEL_ABI::detail
