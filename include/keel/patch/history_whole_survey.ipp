#pragma once

#include <keel/patch/history_whole_survey.hpp>

#include <keel/core/tables.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/patch/differ.hpp>
#include <keel/patch/image_writer.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Pairs the objects of one whole image with the entries of a baseline, and compares them.
class whole_survey {
public:
    whole_survey(const history_baseline& baseline, image_ptr image)
        : baseline_(baseline), entries_(baseline.entries()), image_(std::move(image)),
          ids_(image_.get()->ids), stays_(entries_.size()) {
        partners_.reserve(ids_.size());
        std::uint32_t number = baseline.number_of(baseline.root_key());
        stays_[number] = true;
        for (const id_record* const id : ids_) {
            // Entries mostly have the order of the image.
            number = number + 1 < entries_.size() && entries_[number + 1].key == id
                         ? number + 1
                         : baseline.number_of(id);
            stays_[number] = true;
            partners_.push_back(entries_[number].record ? number : 0);
        }
        pair_by_text();
    }

    /// When a newcomer repeats an id, taking the image may have given the new id to the object that
    /// was there first. This gives that one its id back, and returns true if the image is then out
    /// of date.
    bool give_ids_back() {
        const id_batch* const made = image_.get()->unfiled.batch.get();
        if (twins_.empty() || made == nullptr || made->replaced.empty()) {
            return false;
        }
        number_table renamed;
        for (std::size_t place = 0; place < ids_.size(); ++place) {
            if (partners_[place] == 0 && &ids_[place]->batch() == made) {
                renamed[ids_[place]->owner.load(std::memory_order_relaxed)] = place;
            }
        }
        bool is_changed = false;
        for (const std::size_t place : twins_) {
            const history_baseline::entry& known = entries_[partners_[place]];
            const id_record& id = id_of_key(known.key);
            const auto found = renamed.find(known.address);
            if (found == renamed.end() || id.owner.load(std::memory_order_acquire) != 0 ||
                !has_class_of(known, static_cast<std::size_t>(found->second))) {
                continue;
            }
            const object_ptr first = lock_owner(*ids_[static_cast<std::size_t>(found->second)]);
            const object_ptr newcomer = lock_owner(*ids_[place]);
            if (first.get() != nullptr && newcomer.get() != nullptr) {
                replace_id(*newcomer.get(), nullptr);
                keel_retain(id);
                replace_id(*first.get(), &id);
                is_changed = true;
            }
        }
        return is_changed;
    }

    result<graph_update> compare(function_ref<void(id_swaps&)> swap_ids) {
        id_swaps swaps;
        for (const std::size_t place : twins_) {
            swaps.add(id_of_key(entries_[partners_[place]].key), *ids_[place]);
        }
        if (!swaps.empty()) {
            swap_ids(swaps);
        }
        graph_update found{image_, {}};
        differ changes;
        image_record fresh{image_, 0};
        const auto add = [&](const void* key, const image_record& known) {
            if (!known || compare_records(changes, known, fresh)) {
                found.changes.push_back({key, {known, fresh}});
            }
        };
        add(baseline_.root_key(), baseline_.find(baseline_.root_key()).record);
        for (std::size_t place = 0; place < ids_.size(); ++place) {
            ++fresh.number;
            add(ids_[place], entries_[partners_[place]].record);
        }
        for (std::size_t number = 1; number < entries_.size(); ++number) {
            if (is_leaving(number)) {
                found.changes.push_back({entries_[number].key, {entries_[number].record, {}}});
            }
        }
        const result<void>& status = changes.walker().status;
        return status ? result<graph_update>{std::move(found)} : status.error();
    }

private:
    [[nodiscard]] bool is_leaving(std::size_t number) const noexcept {
        return !stays_[number] && entries_[number].record;
    }

    [[nodiscard]] bool has_class_of(const history_baseline::entry& known,
                                    std::size_t place) const noexcept {
        return known.record.image.get()->class_of(known.record.number).name ==
               image_.get()->class_of(static_cast<object_id>(place + 1)).name;
    }

    /// An object that enters the graph is taken for one that leaves it with the same id and class.
    void pair_by_text() {
        number_table leaving;
        for (std::size_t number = 1; number < entries_.size(); ++number) {
            if (is_leaving(number)) {
                leaving[hash_of(id_of_key(entries_[number].key))] = number;
            }
        }
        for (std::size_t place = 0; !leaving.empty() && place < ids_.size(); ++place) {
            const auto found =
                partners_[place] == 0 ? leaving.find(hash_of(*ids_[place])) : leaving.end();
            const auto number =
                static_cast<std::uint32_t>(found != leaving.end() ? found->second : 0);
            if (number != 0 && is_same_id(id_of_key(entries_[number].key), *ids_[place]) &&
                has_class_of(entries_[number], place)) {
                partners_[place] = number;
                stays_[number] = true;
                twins_.push_back(place);
            }
        }
    }

    const history_baseline& baseline_;
    const vector<history_baseline::entry>& entries_;
    image_ptr image_;
    const id_list& ids_;
    /// For each entry, whether the image has its object.
    vector<bool> stays_;
    /// For each of the image's objects, the number of its entry, or zero if it is new.
    vector<std::uint32_t> partners_;
    /// The places of those that `pair_by_text` has paired.
    vector<std::size_t> twins_;
};

result<graph_update> survey_whole(const tracked_graph& graph, const history_baseline& baseline,
                                  function_ref<void(id_swaps&)> swap_ids) {
    for (bool is_first_pass = true;; is_first_pass = false) {
        result<image_ptr> image =
            take_image(graph.types, graph.root, graph.most, image_use::comparing);
        if (!image) {
            return image.error();
        }
        whole_survey survey{baseline, std::move(*image)};
        if (!is_first_pass || !survey.give_ids_back()) {
            return survey.compare(swap_ids);
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
