#pragma once

#include <keel/patch/history_outside_survey.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/text.hpp>
#include <keel/format/attachments.hpp>
#include <keel/format/id_builder.hpp>
#include <keel/format/instance_support.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/patch/differ.hpp>
#include <keel/patch/history_narrow_survey.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Whether two states of one object differ. Either may be empty.
inline bool records_differ(const image_record& before, const image_record& after) {
    differ check;
    return !before || !after || compare_records(check, before, after) || !check.walker().status;
}

void outside_survey::watch(const tracked_graph& graph, const history_baseline& baseline,
                           const vector<object_ptr>& objects) {
    vector<const void*> keys;
    const auto add = [&](const void* key) {
        if (detail::exchange(is_watched_[key], 1) == 0) {
            keys.push_back(key);
        }
    };
    for (const object_ptr& each : objects) {
        if (const id_record* const id = each.get() != nullptr ? find_id(*each.get()) : nullptr;
            baseline.has(id)) {
            add(id);
            // Their weak handles and wires expire if it leaves.
            baseline.for_each_source(baseline.find(id).first_weak, add);
        }
    }
    keys_.append(keys.begin(), keys.end());
    const result<image_ptr> image = image_of_keys(graph, baseline, keys);
    if (!image) {
        status_ = image.error();
        return;
    }
    std::size_t unchanged = 0;
    for (const record_change& each : baseline.changes_to(*image)) {
        before_.add(each.key, each.sides[new_side]);
        unchanged += records_differ(each.sides[old_side], each.sides[new_side]) ? 0U : 1U;
    }
    has_uncommitted_ = has_uncommitted_ || unchanged != keys.size();
}

bool outside_survey::rename_repeats(history_baseline& baseline, const image_ptr& after) const {
    bool has_renamed = false;
    for (const record_change& each : baseline.changes_to(after)) {
        if (each.sides[old_side] || before_.has(each.key)) {
            continue;
        }
        // Most ids start with their instance's, and need no search.
        id_buffer room;
        const std::string_view text = text_of(id_of_key(each.key), room);
        const id_record* const known = text.find('/') == std::string_view::npos
                                           ? baseline.find_same_id(id_of_key(each.key))
                                           : nullptr;
        const object_ptr newcomer = lock_owner(id_of_key(each.key));
        if (known == nullptr || is_watched_.find(known) != 0 || newcomer.get() == nullptr) {
            continue;
        }
        std::string other;
        for (std::size_t count = 2;
             other.empty() ||
             baseline.find_same_id(*make_id(other, nullptr, false).get()) != nullptr;
             ++count) {
            other = concatenate({text, "-", count});
        }
        set_persistent_id_of(*newcomer.get(), other);
        has_renamed = true;
    }
    return has_renamed;
}

result<graph_update> outside_survey::finish(const tracked_graph& graph, const load_context& context,
                                            history_baseline& baseline) const {
    result<image_ptr> after = status_ ? image_of_keys(graph, baseline, keys_) : status_.error();
    if (after && rename_repeats(baseline, *after)) {
        after = image_of_keys(graph, baseline, keys_);
    }
    if (!after) {
        return after.error();
    }
    result<graph_update> update = graph_update{};
    if (!has_uncommitted_) {
        update = survey_narrow(graph, baseline, keys_, survey_use::following);
    } else {
        // The new baseline is the graph after the reload, with the uncommitted changes undone.
        result<renewed_change> undone =
            instance_support::find()->renew({graph, context, baseline, before_, nullptr, *after});
        if (!undone) {
            return undone.error();
        }
        update = graph_update{*after, std::move(undone->changes)};
    }
    if (update) {
        erase_if(update->changes, [](const record_change& each) {
            return !records_differ(each.sides[old_side], each.sides[new_side]);
        });
    }
    return update;
}

step_drift outside_survey::drift_of(const graph_update& update,
                                    const history_baseline& baseline) const {
    step_drift made;
    address_map is_changed;
    for (const record_change& each : update.changes) {
        is_changed[each.key] = 1;
    }
    for (const step_drift::entry& each : before_.entries()) {
        // The baseline's own record would keep an image of the whole graph in memory.
        if (is_changed.find(each.key) != 0 &&
            !records_differ(baseline.find(each.key).record, each.record)) {
            made.add(each.key, each.record);
        }
    }
    for (const record_change& each : update.changes) {
        made.add(each.key, each.sides[old_side]);
    }
    for (const void* const key : keys_) {
        if (key != baseline.root_key()) {
            made.add(key);
        }
    }
    return made;
}

} // namespace keel::inline KEEL_ABI::detail
