#pragma once

#include <keel/patch/history_narrow_survey.hpp>

#include <keel/archive/id_maker.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/span_of.hpp>
#include <keel/core/tables.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/history_ownership.hpp>
#include <keel/patch/image_writer.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

result<image_ptr> image_of_keys(const tracked_graph& graph, const history_baseline& baseline,
                                const vector<const void*>& keys, const address_map& gone) {
    const root_source* root = nullptr;
    vector<object_ptr> held;
    vector<any_object*> objects;
    for (const void* const key : keys) {
        if (key == baseline.root_key()) {
            root = &graph.root;
        } else if (gone.find(key) == 0 &&
                   held.push_back(lock_owner(id_of_key(key))).get() != nullptr) {
            objects.push_back(held.back().get());
        }
    }
    const auto is_known = [&](const any_object& each) {
        const id_record* const id = find_id(each);
        return baseline.has(id) && gone.find(id) == 0;
    };
    return take_partial_image(graph.types, root, {objects.data(), objects.size()}, is_known,
                              graph.most);
}

/// One call of `survey_narrow`. An image may show that more objects must be looked at, or that
/// some which it mentions have left the graph. It then takes another.
class narrow_survey {
public:
    narrow_survey(const tracked_graph& graph, history_baseline& baseline, survey_use use) noexcept
        : graph_(graph), baseline_(baseline), is_recording_(use == survey_use::recording) {}

    /// Returns whether the key is new.
    bool want(const void* key) {
        const bool is_new = detail::exchange(is_wanted_[key], 1) == 0;
        if (is_new) {
            wanted_.push_back(key);
        }
        return is_new;
    }

    result<graph_update> run() {
        // A getter may make objects with the same ids each time.
        constexpr int most_renamings = 3;
        for (int renamings = 0; renamings <= most_renamings;) {
            result<image_ptr> image = image_of_keys(graph_, baseline_, wanted_, gone_);
            if (!image) {
                return image.error();
            }
            graph_update found{*image, baseline_.changes_to(*image)};
            ownership_change owners{baseline_};
            if (const result<void> status = owners.find_leaving(found.changes); !status) {
                return status.error();
            }
            if (widen(found, owners.leaving())) {
                continue;
            }
            const verdict next = is_recording_ ? judge(found, owners) : verdict::complete;
            if (next == verdict::give_up) {
                break;
            }
            if (next == verdict::complete) {
                for (const void* const key : owners.leaving()) {
                    found.changes.push_back({key, {baseline_.find(key).record, {}}});
                }
                return found;
            }
            ++renamings;
        }
        return graph_update{};
    }

private:
    enum class verdict { complete, renamed, give_up };

    /// Wants the objects whose weak handles and wires lead to one that leaves or enters. It returns
    /// whether another image is needed.
    bool widen(const graph_update& found, const vector<const void*>& leaving) {
        bool is_outdated = false;
        address_map newly_gone;
        for (const void* const key : leaving) {
            newly_gone[key] = 1 - detail::exchange(gone_[key], 1);
        }
        for (const id_record* const id : found.image.get()->ids) {
            is_outdated = is_outdated || (id != nullptr && newly_gone.find(id) != 0);
        }
        const auto want_watchers = [&](const void* key) {
            baseline_.for_each_source(baseline_.find(key).first_weak, [&](const void* source) {
                is_outdated = (gone_.find(source) == 0 && want(source)) || is_outdated;
            });
        };
        for (const void* const key : leaving) {
            want_watchers(key);
        }
        for (const record_change& each : found.changes) {
            const object_ptr entering =
                each.sides[old_side] ? object_ptr{} : lock_owner(id_of_key(each.key));
            if (entering.get() != nullptr) {
                want_watchers(existing_side_block(*entering.get()));
            }
        }
        return is_outdated;
    }

    /// Checks that the update can be a step. It takes the id from a newcomer that repeats one.
    verdict judge(const graph_update& found, const ownership_change& owners) {
        // An object that has died, and still has an owner, was let go by one that is not wanted.
        for (const void* const key : wanted_) {
            if (!owners.is_fresh(key) && !owners.is_leaving(key)) {
                return verdict::give_up;
            }
        }
        if (has_changed_shared_value(found)) {
            return verdict::give_up;
        }
        number_table entering;
        vector<object_ptr> repeats;
        for (const record_change& each : found.changes) {
            if (each.sides[old_side] || !may_repeat(id_of_key(each.key))) {
                continue;
            }
            const id_record& id = id_of_key(each.key);
            const id_record* const known = baseline_.find_same_id(id);
            // The newcomer may stand for the known object. A whole survey decides that.
            if (known != nullptr &&
                (owners.is_leaving(known) || lock_owner(*known).get() == nullptr)) {
                return verdict::give_up;
            }
            if (known != nullptr || entering[hash_of(id)]++ != 0) {
                repeats.push_back(lock_owner(id));
            }
        }
        for (const object_ptr& each : repeats) {
            if (each.get() != nullptr) {
                replace_id(*each.get(), nullptr);
            }
        }
        return repeats.empty() ? verdict::complete : verdict::renamed;
    }

    /// Whether what a `std::shared_ptr` leads to has been changed in place. That also changes all
    /// the other objects that share it, which only a whole survey finds.
    static bool has_changed_shared_value(const graph_update& found) {
        const graph_image& now = *found.image.get();
        address_map compared;
        for (std::size_t index = 0; !now.value_numbers.empty() && index < found.changes.size();
             ++index) {
            const graph_image* const old = found.changes[index].sides[old_side].image.get();
            if (old == nullptr || detail::exchange(compared[old], 1) != 0) {
                continue;
            }
            for (const graph_image::array& each : now.arrays) {
                const std::uint32_t number = each.shared.address != nullptr && !each.is_computed
                                                 ? old->value_numbers.find(each.shared.address)
                                                 : 0;
                if (number != 0 && old->arrays[number - 1].shared.hash != each.shared.hash) {
                    return true;
                }
            }
        }
        return false;
    }

    /// A random id that no file or whole image has had is taken to differ from all others.
    static bool may_repeat(const id_record& id) noexcept {
        return id.batch().is_text || id.is_somewhere() || is_filed(id) || are_ids_seeded();
    }

    const tracked_graph& graph_;
    history_baseline& baseline_;
    bool is_recording_;
    vector<const void*> wanted_;
    address_map is_wanted_;
    /// The objects that some image has shown to leave. A later one may find them an owner.
    address_map gone_;
};

result<graph_update> survey_narrow(const tracked_graph& graph, history_baseline& baseline,
                                   const vector<const void*>& keys, survey_use use) {
    narrow_survey survey{graph, baseline, use};
    for (const void* const key : keys) {
        survey.want(key);
    }
    return survey.run();
}

void gather_records(const tracked_graph& graph, history_baseline& baseline) {
    if (!baseline.should_gather()) {
        return;
    }
    // If an uncommitted change cannot be saved, the images stay until a later call.
    if (const result<image_ptr> image = image_of_keys(graph, baseline, baseline.scattered())) {
        baseline.gather(*image);
    }
}

} // namespace keel::inline KEEL_ABI::detail
