#pragma once

#include <keel/patch/history_undoer.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/core/exchange.hpp>
#include <keel/format/instance_support.hpp>
#include <keel/format/instances.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/match/pairing.hpp>
#include <keel/patch/applier.hpp>
#include <keel/patch/history_narrow_survey.hpp>
#include <keel/patch/history_opened_step.hpp>
#include <keel/patch/history_returning_objects.hpp>
#include <keel/patch/history_waiting_fields.hpp>

#include <cstddef>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// One call of `undo_or_redo`. It first looks for uncommitted changes that are in the step's way,
/// then writes the step, and then brings the baseline up to date.
class history_undoer {
public:
    history_undoer(history_recorder& recorder, bool is_undo) noexcept
        : recorder_(recorder), graph_(recorder.graph_), steps_(recorder.steps_), is_undo_(is_undo) {
    }

    result<void> run() {
        if (steps_.position() == (is_undo_ ? 0 : steps_.all().size())) {
            return {};
        }
        if (result<void> updated = recorder_.update_merged_step(); !updated) {
            return updated;
        }
        if (result<void> fitted = next().drift ? fit_to_reloads() : result<void>{}; !fitted) {
            return fitted;
        }
        const opened_step opened = open(next());
        if (!opened.changes) {
            return opened.changes.error();
        }
        const address_map changed = changed_while_away(graph_, baseline(), opened.patch,
                                                       *opened.changes, recorder_.unsure_);
        if (changed.empty()) {
            return go_on_narrowly(opened);
        }
        // Such changes are overwritten only if their objects are nowhere in the graph.
        const result<graph_update> all = recorder_.survey_all();
        bool is_in_graph = false;
        for (std::size_t index = 0; all && index < all->changes.size(); ++index) {
            is_in_graph = is_in_graph || changed.find(all->changes[index].key) != 0;
        }
        return all && !is_in_graph ? go_on_narrowly(open(next())) : go_on_from_whole(all);
    }

private:
    [[nodiscard]] history_baseline& baseline() const noexcept { return *recorder_.baseline_; }

    [[nodiscard]] history_step& next() const noexcept {
        return *steps_.all()[steps_.next_index(is_undo_)];
    }

    [[nodiscard]] opened_step open(const history_step& step) const {
        return {graph_, baseline(), step, is_undo_};
    }

    /// The step with no label for what a survey has found. It is null if that is nothing.
    static result<box<history_step>> step_for(const result<graph_update>& found) {
        return found ? history_step::make({}, found->changes) : found.error();
    }

    /// Afterwards the next step starts from the baseline, and the one after it has its drift.
    result<void> fit_to_reloads() {
        const opened_step opened = open(next());
        if (opened.changes && !next().drift->affects(opened.patch, *opened.changes)) {
            steps_.hand_on(is_undo_, std::move(next().drift));
            return {};
        }
        const result<vector<record_change>> renewed = recorder_.renew(is_undo_);
        return renewed ? result<void>{} : renewed.error();
    }

    /// It surveys only the step's objects, if it can.
    result<void> go_on_narrowly(const opened_step& opened) {
        const result<graph_update> uncommitted =
            opened.changes ? recorder_.survey_keys(opened.keys) : opened.changes.error();
        if (uncommitted && uncommitted->image.get()->is_whole) {
            return go_on_from_whole(uncommitted);
        }
        result<box<history_step>> missed = step_for(uncommitted);
        if (!missed) {
            return missed.error();
        }
        waiting_fields waiting;
        bool is_in_the_way = bool{*missed};
        if (is_in_the_way) {
            waiting.find(graph_.types, *uncommitted, opened.patch, *opened.changes);
        }
        if (!waiting.empty()) {
            waiting.hide_in(*uncommitted);
            const result<box<history_step>> rest = step_for(uncommitted);
            is_in_the_way = !rest || *rest;
        }
        if (!is_in_the_way) {
            return write(opened, nullptr, waiting);
        }
        if (!is_undo_) {
            return recorder_.record({}, false, *uncommitted);
        }
        // They may be handles that have expired because of an uncommitted deletion elsewhere.
        if (const opened_step instead = open(**missed);
            instead.changes && !instead.lacks_an_object()) {
            return write(instead, std::move(*missed), {});
        }
        return go_on_from_whole(recorder_.survey_all());
    }

    result<void> go_on_from_whole(const result<graph_update>& uncommitted) {
        result<box<history_step>> found = step_for(uncommitted);
        if (!found) {
            return found.error();
        }
        box<history_step> missed = std::move(*found);
        if (missed && !is_undo_) {
            return recorder_.record({}, false, *uncommitted);
        }
        // The survey may have swapped the ids of the next step, so it is opened anew.
        const opened_step opened = open(missed ? *missed : next());
        return opened.changes ? write(opened, std::move(missed), {}) : opened.changes.error();
    }

    /// Applies the step. `missed` owns it if it is not in the list yet.
    result<void> write(const opened_step& step, box<history_step> missed,
                       const waiting_fields& waiting) {
        steps_.make_room();
        // An object that stays may have lost its other owners in uncommitted changes. It must live
        // until the baseline has the handles and wires that lead to it.
        vector<object_ptr> staying = step.living_objects();
        for (const object_change& each : *step.changes) {
            if (each.fields.is_erasure()) {
                staying[each.number - 1] = {};
            }
        }
        patch_outcome outcome;
        box<hook_watch> hooks;
        const auto watch = [&] { hooks = watch_hooks(step); };
        const function_ref<void()> watch_now{watch};
        outcome.before_hooks = !missed && next().is_renewed() ? &watch_now : nullptr;
        vector<const void*> keys = step.keys;
        bool has_passed = false;
        result<void> followed;
        const auto follow = [&] {
            if (!outcome.is_written || recorder_.is_abandoned || !followed) {
                return;
            }
            if (detail::exchange(has_passed, true)) {
                followed = recorder_.baseline_ ? follow_hooks(keys, waiting) : recorder_.status();
                return;
            }
            recorder_.end_merge();
            if (missed) {
                steps_.add(std::move(missed), recorder_.options_.budget);
            }
            steps_.follow_arrays(step.patch, outcome);
            followed = pass_over(keys, waiting);
        };
        const function_ref<void()> follow_now{follow};
        const struct writing {
            history_recorder& owner;
            ~writing() { owner.follow_write_ = nullptr; }
        } guard{recorder_};
        recorder_.follow_write_ = &follow_now;
        result<void> done;
#if defined(__cpp_exceptions)
        try {
            done = apply(step, outcome);
        } catch (...) {
            follow(); // a hook has thrown, perhaps after all was written
            throw;
        }
#else
        done = apply(step, outcome);
#endif
        follow();
        recorder_.follow_write_ = nullptr;
        if (done && followed && !recorder_.is_abandoned) {
            if (hooks) {
                hooks->finish();
            }
            catch_up_instances(step);
        }
        return done ? followed : done;
    }

    /// Only changes the graph.
    result<void> apply(const opened_step& step, patch_outcome& outcome) {
        patch_target target{
            .root = {graph_.root.type, graph_.root.address, recorder_.is_root_fixed_},
            .origin = &graph_,
            .objects = step.living_objects(),
            .outcome = &outcome};
        if (step.patch.has_kept_data) {
            target.layouts = baseline().layouts();
        }
        return apply_changes(graph_.types, step.view, *step.changes, std::move(target),
                             {.context = recorder_.options_.context, .limits = graph_.most});
    }

    /// Moves the position over a step that has been written, and brings the baseline up to date.
    /// The keys of the objects that enter the graph are added to `keys`.
    result<void> pass_over(vector<const void*>& keys, const waiting_fields& waiting) {
        // Only a reload in a setter leaves one here. It would be wrong for the way back.
        next().drift.reset();
        is_undo_ ? steps_.go_back() : steps_.go_forward();
        recorder_.event = is_undo_ ? history_event::undone : history_event::redone;
        const result<graph_update> written = survey_written(keys, waiting);
        if (!written) {
            return written.error();
        }
        for (const record_change& each : written->changes) {
            if (!each.sides[old_side]) {
                keys.push_back(each.key);
                recorder_.unsure_.erase(each.key);
            }
        }
        result<void> accepted = recorder_.accept(*written, false);
        if (accepted) {
            gather_records(graph_, baseline());
        }
        return accepted;
    }

    /// Takes in what hooks have changed since `pass_over`.
    result<void> follow_hooks(vector<const void*>& keys, const waiting_fields& waiting) {
        erase_if(keys, [this](const void* key) { return !baseline().has(key); });
        const result<graph_update> written = survey_written(keys, waiting);
        return written ? recorder_.accept(*written, false) : written.error();
    }

    result<graph_update> survey_written(const vector<const void*>& keys,
                                        const waiting_fields& waiting) {
        result<graph_update> written =
            survey_narrow(graph_, baseline(), keys, survey_use::following);
        if (written) {
            waiting.hide_in(*written);
        }
        return written;
    }

    /// A renewed step may make objects that a prefab has gained, as a reload does.
    [[nodiscard]] box<hook_watch> watch_hooks(const opened_step& step) const {
        const vector<object_ptr> entering =
            step.objects_with([](const change& fields) { return fields.is_insertion(); });
        instance_support* const support = instance_support::find();
        if (entering.empty() || support == nullptr || !recorder_.baseline_ ||
            recorder_.is_abandoned) {
            return {};
        }
        return support->watch_hooks(graph_, baseline(), entering);
    }

    /// A reload does not see an instance that is deleted or unpacked. So the instances that the
    /// step has brought back follow their prefabs now.
    static void catch_up_instances(const opened_step& step) {
        const image_schema& schema = step.view.schema();
        instance_support* const support = schema.has_instances ? instance_support::find() : nullptr;
        if (support == nullptr) {
            return;
        }
        vector<object_ptr> roots = step.objects_with([&](const change& fields) {
            return fields.is_insertion() ||
                   find_name(written_fields(schema, fields), state_fields[0]) != nullptr;
        });
        erase_if(roots, [](const object_ptr& each) { return instance_of(*each.get()) == nullptr; });
        if (!roots.empty()) {
            // The step has been done. One that cannot follow keeps its base, as in a reload.
            static_cast<void>(support->catch_up(roots, nullptr));
        }
    }

    history_recorder& recorder_;
    const tracked_graph& graph_;
    step_list& steps_;
    bool is_undo_;
};

result<void> undo_or_redo(history_recorder& recorder, bool is_undo) {
    return history_undoer{recorder, is_undo}.run();
}

} // namespace keel::inline KEEL_ABI::detail
