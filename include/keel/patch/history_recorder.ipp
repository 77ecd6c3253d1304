#pragma once

#include <keel/patch/history_recorder.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/core/error.hpp>
#include <keel/core/exchange.hpp>
#include <keel/format/instance_support.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/patch/history_narrow_survey.hpp>
#include <keel/patch/history_open_merge.hpp>
#include <keel/patch/history_whole_survey.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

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
    if (result<void> accepted = accept(update, true); !accepted) {
        return accepted;
    }
    event = history_event::merged;
    gather_records(graph_, *baseline_);
    return {};
}

result<void> history_recorder::update_merged_step() {
    if (last_step_ == last_step::whole) {
        return {};
    }
    const std::size_t index = steps_.position() - 1;
    result<box<history_step>> step = history_step::make(steps_.all()[index]->label(),
                                                        join_merged(*baseline_, merged_, {}), true);
    if (!step) {
        return step.error();
    }
    steps_.replace(index, std::move(*step));
    if (detail::exchange(last_step_, last_step::whole) == last_step::behind_and_ended) {
        end_merge();
    }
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
    if (joins) {
        steps_.go_back();
        steps_.drop_redo_steps();
        last_step_ = last_step::whole;
    }
    end_merge();
    if (*step) {
        steps_.add(std::move(*step), options_.budget);
        open_merge(std::move(merged));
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

void history_recorder::open_merge(vector<record_change> changes) noexcept {
    merged_ = std::move(changes);
    for (record_change& each : merged_) {
        each.sides[new_side] = {};
    }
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
    const result<graph_update> update = survey.finish(graph_, options_.context, *baseline_);
    if (!update || update->changes.empty() || !update_merged_step()) {
        return;
    }
    const bool keeps_merge = !is_inside_call && !merged_.empty();
    end_merge();
    if (!steps_.all().empty()) {
        steps_.add_drift(survey.drift_of(*update, *baseline_));
    }
    // If this fails, `status` has the error.
    if (accept(*update, true) && keeps_merge) {
        open_merge(renew(true).value_or(vector<record_change>{}));
    }
}

result<vector<record_change>> history_recorder::renew(bool is_undo) {
    const std::size_t index = steps_.next_index(is_undo);
    const history_step& older = *steps_.all()[index];
    patch_data patch;
    older.unpack(patch);
    const patch_view view{patch, is_undo};
    instance_support* const support = instance_support::find();
    result<renewed_change> renewed =
        support != nullptr
            ? support->renew({graph_, options_.context, *baseline_, *older.drift, &view})
            : make_error(errc::bad_value, {"the step is from before a prefab's reload, and the "
                                           "plugin that had the asset cache has been unloaded"});
    if (!renewed) {
        return renewed.error();
    }
    vector<record_change>& changes = renewed->changes;
    for (std::size_t place = 0; is_undo && place < changes.size(); ++place) {
        detail::swap_values(changes[place].sides[old_side], changes[place].sides[new_side]);
    }
    result<box<history_step>> made = history_step::make(older.label(), changes, true);
    if (!made) {
        return made.error();
    }
    (*made)->mark_renewed();
    steps_.hand_on(is_undo, make_box<step_drift>(std::move(renewed->drift)));
    steps_.replace(index, std::move(*made));
    return std::move(changes);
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

} // namespace keel::inline KEEL_ABI::detail
