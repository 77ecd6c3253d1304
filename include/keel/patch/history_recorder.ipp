#pragma once

#include <keel/patch/history_recorder.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/core/error.hpp>
#include <keel/core/exchange.hpp>
#include <keel/format/instance_support.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/patch/applier.hpp>
#include <keel/patch/history_narrow_survey.hpp>
#include <keel/patch/history_open_merge.hpp>
#include <keel/patch/history_opened_step.hpp>
#include <keel/patch/history_returning_objects.hpp>
#include <keel/patch/history_whole_survey.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

result<box<history_step>> history_recorder::step_for(const result<graph_update>& found) const {
    result<box<history_step>> step = found ? history_step::make({}, found->changes) : found.error();
    if (step && *step) {
        overtaken_.lend_to(**step, found->changes);
    }
    return step;
}

result<void> history_recorder::status() const {
    if (baseline_ || !failure_) {
        return failure_;
    }
    return make_error(errc::bad_value,
                      {"an exception has left the history without a starting state; call clear"});
}

result<void> history_recorder::commit(std::string_view label, bool merges,
                                      const vector<const any_object*>* objects) {
    if (result<void> updated = joins_merge(label, merges) ? result<void>{} : update_merged_step();
        !updated) {
        return updated;
    }
    const result<graph_update> update =
        objects != nullptr ? survey_objects(*objects) : survey_all();
    return update ? record(label, merges, *update) : update.error();
}

void history_recorder::end_merge() noexcept {
    if (last_step_ != last_step::whole) {
        last_step_ = last_step::behind_and_ended;
        return;
    }
    merged_ = {};
    merged_keys_.clear();
}

bool history_recorder::joins_merge(std::string_view label, bool merges) const noexcept {
    return merges && !merged_.empty() && last_step_ != last_step::behind_and_ended &&
           steps_.all()[steps_.position() - 1]->label() == label;
}

result<void> history_recorder::extend_merge(const graph_update& update) {
    extend_merged(merged_, merged_keys_, update);
    last_step_ = last_step::behind;
    overtaken_.lend_to(*steps_.all()[steps_.position() - 1], update.changes);
    if (result<void> accepted = accept(update, true); !accepted) {
        return accepted;
    }
    for (const record_change& each : update.changes) {
        overtaken_.forget(each.key);
    }
    event = history_event::merged;
    gather_records(graph_, *baseline_);
    return {};
}

result<void> history_recorder::update_merged_step() {
    if (last_step_ == last_step::whole) {
        return {};
    }
    result<void> made = remake_last_step(join_merged(*baseline_, merged_, {}));
    if (made && detail::exchange(last_step_, last_step::whole) == last_step::behind_and_ended) {
        end_merge();
    }
    return made;
}

result<void> history_recorder::remake_last_step(const vector<record_change>& changes) {
    const std::size_t index = steps_.position() - 1;
    result<box<history_step>> step =
        history_step::make(steps_.all()[index]->label(), changes, true);
    if (!step) {
        return step.error();
    }
    (*step)->drift = std::move(steps_.all()[index]->drift);
    steps_.replace(index, std::move(*step));
    return {};
}

result<void> history_recorder::mark_saved() {
    result<void> done = commit({}, false, nullptr);
    if (done && !steps_.is_saved()) {
        steps_.mark_saved();
        event = history_event::saved;
    }
    return done;
}

result<void> history_recorder::clear() {
    if (baseline_) {
        if (result<void> done = commit({}, false, nullptr); !done) {
            return done;
        }
    } else {
        box<history_baseline> made = make_box<history_baseline>();
        const result<graph_update> all = survey_whole(graph_, *made, [](id_swaps&) {});
        failure_ = all ? made->accept(*all, false) : all.error();
        if (!failure_) {
            return failure_;
        }
        set_baseline(std::move(made));
    }
    last_step_ = last_step::whole;
    end_merge();
    steps_.clear();
    unsure_.clear();
    overtaken_ = {};
    event = history_event::cleared;
    return {};
}

result<graph_update> history_recorder::survey_all() {
    result<graph_update> found =
        survey_whole(graph_, *baseline_, [this](id_swaps& swaps) { swap_ids(swaps); });
    if (found && !unsure_.empty()) {
        address_map in_graph;
        for (const record_change& each : found->changes) {
            if (unsure_.find(each.key) != 0) {
                in_graph[each.key] = 1;
            }
        }
        unsure_ = std::move(in_graph);
    }
    return found;
}

result<graph_update> history_recorder::survey_keys(const vector<const void*>& keys) {
    result<graph_update> found = survey_narrow(graph_, *baseline_, keys, survey_use::recording);
    if (found && found->image.get() == nullptr) {
        return survey_all();
    }
    return found;
}

result<graph_update> history_recorder::survey_objects(const vector<const any_object*>& objects) {
    vector<const void*> keys;
    vector<const any_object*> newcomers;
    for (const any_object* const each : objects) {
        if (each != nullptr && baseline_->has(find_id(*each))) {
            keys.push_back(find_id(*each));
        } else if (each != nullptr) {
            newcomers.push_back(each);
        }
    }
    result<graph_update> found = survey_keys(keys);
    if (!found || newcomers.empty() || found->image.get()->is_whole) {
        return found;
    }
    // If no named object owns a newcomer, its owner can be anywhere.
    address_map met;
    for (const record_change& each : found->changes) {
        met[each.key] = 1;
    }
    for (const any_object* const each : newcomers) {
        if (const id_record* const id = find_id(*each); id == nullptr || met.find(id) == 0) {
            return survey_all();
        }
    }
    return found;
}

void history_recorder::swap_ids(id_swaps& swaps) {
    {
        const spin_lock::guard held{listing_.get()->lock};
        baseline_->swap_ids(swaps);
    }
    for (record_change& each : merged_) {
        swaps.apply_to(each.sides[old_side]);
        if (const id_record* const later = swaps.successor_of(each.key)) {
            each.key = later;
        }
    }
    merged_keys_.clear();
    steps_.swap_ids(swaps);
}

result<void> history_recorder::record(std::string_view label, bool merges,
                                      const graph_update& update) {
    const bool joins = joins_merge(label, merges);
    result<box<history_step>> step = history_step::make(label, update.changes);
    if (!step) {
        return step.error();
    }
    if (!*step) {
        if (joins) {
            return {};
        }
        end_merge();
        return update.image.get()->is_whole ? accept(update, false) : result<void>{};
    }
    if (joins && can_extend_merged(*baseline_, merged_, update)) {
        return extend_merge(update);
    }
    vector<record_change> merged = joins    ? join_merged(*baseline_, merged_, update)
                                   : merges ? update.changes
                                            : vector<record_change>{};
    if (joins) {
        step = history_step::make(label, merged);
    }
    steps_.make_room();
    if (result<void> accepted = step ? accept(update, merges) : step.error(); !accepted) {
        return accepted;
    }
    if (joins && *step) {
        (*step)->drift = std::move(steps_.all()[steps_.position() - 1]->drift);
    }
    if (*step) {
        overtaken_.lend_to(**step, update.changes);
    }
    for (const record_change& each : update.changes) {
        overtaken_.forget(each.key);
    }
    if (joins) {
        steps_.go_back();
        steps_.drop_redo_steps();
        last_step_ = last_step::whole;
    }
    end_merge();
    if (*step) {
        steps_.add(std::move(*step), options_.budget);
        merged_ = std::move(merged);
    }
    for (record_change& each : merged_) {
        each.sides[new_side] = {};
    }
    for (const record_change& each : update.changes) {
        if (!each.sides[new_side] && !update.image.get()->is_whole &&
            lock_owner(id_of_key(each.key)).get() != nullptr) {
            unsure_[each.key] = 1;
        }
    }
    event = joins ? history_event::merged : history_event::committed;
    gather_records(graph_, *baseline_);
    return {};
}

void history_recorder::watch(outside_survey& survey, const vector<object_ptr>& objects) {
    // In a hook of an undo, the baseline does not have what that has written yet.
    if (follow_write_ != nullptr) {
        (*follow_write_)();
    }
    if (baseline_) {
        survey.watch(graph_, *baseline_, objects);
    }
}

void history_recorder::absorb(const outside_survey& survey, bool is_inside_call) {
    if (!baseline_ || is_abandoned) {
        return;
    }
    // If the objects cannot be saved, the change stays an uncommitted one.
    const result<graph_update> update = survey.finish(graph_, *baseline_);
    if (!update || update->changes.empty() || !update_merged_step()) {
        return;
    }
    vector<record_change> changes = update->changes;
    if (is_inside_call || merged_.empty() || !absorb_in_merge(changes)) {
        end_merge();
    }
    const step_drift reloaded = survey.reloaded_instances();
    if (!steps_.add_outside_change(changes, reloaded, merged_.empty() ? 0 : 1)) {
        return;
    }
    if (!merged_.empty()) {
        vector<const void*> keys;
        for (const record_change& each : merged_) {
            keys.push_back(each.key);
        }
        erase(keys, baseline_->root_key());
        overtaken_edits in_merge;
        in_merge.add(keys, reloaded);
        in_merge.lend_to(*steps_.all()[steps_.position() - 1], merged_);
    }
    overtaken_.add(survey.uncommitted(*baseline_), reloaded);
    static_cast<void>(accept(*update, true)); // `status` has the error
}

bool history_recorder::absorb_in_merge(vector<record_change>& changes) {
    vector<record_change> merged = merged_;
    vector<record_change> earlier = changes;
    if (!move_before_merge(graph_.types, *baseline_, merged, earlier) ||
        !remake_last_step(merged)) {
        return false;
    }
    for (std::size_t place = 0; place < merged.size(); ++place) {
        merged_[place].sides[old_side] = merged[place].sides[old_side];
    }
    changes = std::move(earlier);
    return true;
}

void history_recorder::set_baseline(box<history_baseline> made) noexcept {
    baseline_ = std::move(made);
    const spin_lock::guard held{listing_.get()->lock};
    listing_.get()->baseline = baseline_.get();
}

result<void> history_recorder::accept(const graph_update& update, bool keeps_old_records) {
    box<history_baseline> changing = std::move(baseline_);
    set_baseline(nullptr);
    failure_ = changing->accept(update, keeps_old_records);
    if (failure_) {
        set_baseline(std::move(changing));
    }
    return failure_;
}

result<void> history_recorder::undo_or_redo(bool is_undo) {
    if (steps_.position() == (is_undo ? 0 : steps_.all().size())) {
        return {};
    }
    if (result<void> updated = update_merged_step(); !updated) {
        return updated;
    }
    const history_step& next = *steps_.all()[steps_.position() - (is_undo ? 1 : 0)];
    const opened_step opened{graph_, *baseline_, next, is_undo};
    if (!opened.changes) {
        return opened.changes.error();
    }
    const address_map changed =
        changed_while_away(graph_, *baseline_, opened.patch, *opened.changes, unsure_);
    if (changed.empty()) {
        return go_on_narrowly(next, opened);
    }
    // Such changes are overwritten only if their objects are nowhere in the graph.
    const result<graph_update> all = survey_all();
    bool is_in_graph = false;
    for (std::size_t index = 0; all && index < all->changes.size(); ++index) {
        is_in_graph = is_in_graph || changed.find(all->changes[index].key) != 0;
    }
    return all && !is_in_graph ? go_on_narrowly(next, {graph_, *baseline_, next, is_undo})
                               : go_on_from_whole(all, next, is_undo);
}

result<void> history_recorder::go_on_narrowly(const history_step& next, const opened_step& opened) {
    const bool is_undo = opened.view.is_inverse;
    const result<graph_update> uncommitted =
        opened.changes ? survey_keys(opened.keys) : opened.changes.error();
    if (uncommitted && uncommitted->image.get()->is_whole) {
        return go_on_from_whole(uncommitted, next, is_undo);
    }
    result<box<history_step>> missed = step_for(uncommitted);
    if (!missed) {
        return missed.error();
    }
    waiting_fields waiting;
    bool is_in_the_way = bool{*missed};
    if (is_in_the_way) {
        waiting.find(graph_.types, *uncommitted, opened.patch, *opened.changes, opened.bystanders);
    }
    if (!waiting.empty()) {
        waiting.hide_in(*uncommitted);
        const result<box<history_step>> rest = step_for(uncommitted);
        is_in_the_way = !rest || *rest;
    }
    if (!is_in_the_way) {
        return write(opened, nullptr, waiting);
    }
    if (!is_undo) {
        return record({}, false, *uncommitted);
    }
    // The changes may be handles that have expired because of an uncommitted deletion elsewhere.
    if (const opened_step instead{graph_, *baseline_, **missed, true};
        instead.changes && !instead.lacks_an_object()) {
        return write(instead, std::move(*missed), {});
    }
    return go_on_from_whole(survey_all(), next, true);
}

result<void> history_recorder::go_on_from_whole(const result<graph_update>& uncommitted,
                                                const history_step& next, bool is_undo) {
    result<box<history_step>> found = step_for(uncommitted);
    if (!found) {
        return found.error();
    }
    box<history_step> missed = std::move(*found);
    if (missed && !is_undo) {
        return record({}, false, *uncommitted);
    }
    // The survey may have swapped the ids of the next step, so it is opened anew.
    const opened_step opened{graph_, *baseline_, missed ? *missed : next, is_undo};
    return opened.changes ? write(opened, std::move(missed), {}) : opened.changes.error();
}

result<void> history_recorder::write(const opened_step& step, box<history_step> missed,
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
    vector<const void*> keys = step.keys;
    bool has_passed = false;
    result<void> followed;
    const auto follow = [&] {
        if (!outcome.is_written || is_abandoned || !followed) {
            return;
        }
        if (detail::exchange(has_passed, true)) {
            followed = baseline_ ? follow_hooks(keys, waiting) : status();
            return;
        }
        end_merge();
        if (missed) {
            steps_.add(std::move(missed), options_.budget);
            for (const void* const key : keys) {
                overtaken_.forget(key);
            }
        }
        steps_.follow_arrays(step.patch, outcome);
        followed = pass_over(step, keys, waiting);
    };
    const function_ref<void()> follow_now{follow};
    const struct writing {
        history_recorder& owner;
        ~writing() { owner.follow_write_ = nullptr; }
    } guard{*this};
    follow_write_ = &follow_now;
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
    follow_write_ = nullptr;
    if (done && followed && !is_abandoned) {
        catch_up_instances(step.patch, *step.changes);
    }
    return done ? followed : done;
}

result<void> history_recorder::apply(const opened_step& step, patch_outcome& outcome) {
    const apply_options options{.stale = step.drifted ? stale::skip : stale::overwrite,
                                .context = options_.context,
                                .limits = graph_.most};
    const result<image_ptr> owners =
        step.drifted ? image_of_keys(graph_, *baseline_, step.keys) : image_ptr{};
    if (!owners) {
        return owners.error();
    }
    result<void> done;
    do {
        patch_target target{{graph_.root.type, graph_.root.address, is_root_fixed_},
                            &graph_,
                            step.living_objects(),
                            owners->get(),
                            &outcome,
                            step.drifted.get()};
        if (step.patch.has_kept_data) {
            target.layouts = baseline_->layouts();
        }
        done = apply_changes(graph_.types, step.view, *step.changes, std::move(target), options);
    } while (!done && step.drifted && detail::exchange(step.drifted->may_try_again, false));
    if (done && !step.instances.empty() && !is_abandoned) {
        // If this fails, the step's own values stay, as overrides.
        static_cast<void>(instance_support::find()->after_older_step(
            graph_.types, {.context = options_.context, .limits = graph_.most}, step.summary,
            step.instances));
    }
    return done;
}

result<void> history_recorder::pass_over(const opened_step& step, vector<const void*>& keys,
                                         const waiting_fields& waiting) {
    const bool is_undo = step.view.is_inverse;
    const std::size_t index = steps_.position() - (is_undo ? 1 : 0);
    is_undo ? steps_.go_back() : steps_.go_forward();
    event = is_undo ? history_event::undone : history_event::redone;
    const result<graph_update> written = survey_written(keys, waiting);
    if (!written) {
        return written.error();
    }
    if (steps_.all()[index]->drift) [[unlikely]] {
        record_anew(step, index, *written);
    }
    for (const record_change& each : written->changes) {
        if (!each.sides[old_side]) {
            keys.push_back(each.key);
            unsure_.erase(each.key);
        }
    }
    result<void> accepted = accept(*written, false);
    if (accepted) {
        gather_records(graph_, *baseline_);
    }
    return accepted;
}

result<void> history_recorder::follow_hooks(vector<const void*>& keys,
                                            const waiting_fields& waiting) {
    erase_if(keys, [this](const void* key) { return !baseline_->has(key); });
    const result<graph_update> written = survey_written(keys, waiting);
    return written ? accept(*written, false) : written.error();
}

result<graph_update> history_recorder::survey_written(const vector<const void*>& keys,
                                                      const waiting_fields& waiting) {
    result<graph_update> written = survey_narrow(graph_, *baseline_, keys, survey_use::following);
    if (written) {
        waiting.hide_in(*written);
    }
    return written;
}

void history_recorder::record_anew(const opened_step& step, std::size_t index,
                                   const graph_update& written) {
    const bool is_undo = step.view.is_inverse;
    history_step& earlier = *steps_.all()[index];
    box<step_drift> drift = detail::exchange(earlier.drift, make_box<step_drift>());
    if (step.drifted) {
        step.drifted->pass_on(*drift);
        pass_on_instances(step.patch, *step.changes, step.instances, *drift);
    }
    const id_swaps remade =
        step.instances.empty() ? id_swaps{} : find_remade_objects(*drift, written.changes);
    steps_.add_drift(is_undo ? index - 1 : index + 1, std::move(drift));
    if (!remade.empty()) {
        steps_.swap_ids(remade);
    }
    vector<record_change> changes = written.changes;
    for (std::size_t place = 0; is_undo && place < changes.size(); ++place) {
        detail::swap_values(changes[place].sides[old_side], changes[place].sides[new_side]);
    }
    // If this fails, the earlier step stays, and its empty drift makes it pass over what is gone.
    if (result<box<history_step>> made = history_step::make(earlier.label(), changes, true)) {
        steps_.replace(index, std::move(*made));
    }
}

} // namespace keel::inline KEEL_ABI::detail
