#pragma once

#include <keel/patch/graph_differ.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/core/sort.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/id_index.hpp>
#include <keel/patch/differ.hpp>
#include <keel/patch/image_hasher.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace keel::inline KEEL_ABI::detail {

/// For each object of `after`, its number in `before`, or zero.
inline vector<object_id> pair_objects(const graph_image& before, const graph_image& after,
                                      const value_comparer& comparer) {
    vector<object_id> partners;
    reserve_to_fill(partners, after.ids.size());
    partners.resize(after.ids.size());
    // Objects mostly keep their order and their id's record. Only the rest need a table.
    std::size_t first = 0;
    std::size_t old_end = before.ids.size();
    std::size_t new_end = after.ids.size();
    for (; first < old_end && first < new_end && before.ids[first] == after.ids[first]; ++first) {
        partners[first] = static_cast<object_id>(first + 1);
    }
    for (; first < old_end && first < new_end && before.ids[old_end - 1] == after.ids[new_end - 1];
         --old_end) {
        partners[--new_end] = static_cast<object_id>(old_end);
    }
    // An object is guessed to follow the partner of the one before it. A wrong guess looks a little
    // further, which finds the way again after an insertion or a removal.
    constexpr std::size_t farthest = 64;
    vector<bool> is_paired(old_end - first);
    vector<std::size_t> unpaired_news;
    for (std::size_t place = first, guess = first; place < new_end; ++place) {
        std::size_t found = guess;
        while (found < old_end && found < guess + farthest &&
               before.ids[found] != after.ids[place]) {
            ++found;
        }
        if (found < old_end && before.ids[found] == after.ids[place]) {
            is_paired[found - first] = true;
            partners[place] = static_cast<object_id>(guess = found + 1);
        } else {
            unpaired_news.push_back(place);
        }
    }
    id_list ids;
    vector<object_id> numbers;
    for (std::size_t place = first; place < old_end && !unpaired_news.empty(); ++place) {
        if (!is_paired[place - first]) {
            ids.push_back(before.ids[place]);
            numbers.push_back(static_cast<object_id>(place + 1));
        }
    }
    if (ids.empty()) {
        return partners;
    }
    id_index by_text{ids};
    for (std::size_t index = 0; index < ids.size(); ++index) {
        static_cast<void>(by_text.insert(index, hash_of(*ids[index])));
    }
    for (const std::size_t place : unpaired_news) {
        id_buffer room;
        if (const std::size_t index = by_text.find(text_of(*after.ids[place], room));
            index != id_index::none && comparer.is_same_object(before, numbers[index], after,
                                                               static_cast<object_id>(place + 1))) {
            partners[place] = numbers[index];
        }
    }
    return partners;
}

/// Whether each number means the same in both images, so that records with equal bytes are equal.
inline bool have_same_numbers(const graph_image& before, const graph_image& after) noexcept {
    bool is_same = before.schema.get() == after.schema.get() &&
                   before.outside.size() == after.outside.size() && before.arrays.empty() &&
                   after.arrays.empty() && before.layout.left_out.empty() &&
                   after.layout.left_out.empty() && before.ids == after.ids &&
                   before.classes == after.classes &&
                   before.layout.with_lost_wires == after.layout.with_lost_wires;
    for (std::size_t index = 0; is_same && index < before.outside.size(); ++index) {
        is_same = before.outside[index].target.get() == after.outside[index].target.get();
    }
    return is_same;
}

/// Compares two whole images, and notes which objects have changed.
class graph_differ {
public:
    graph_differ(const graph_image& before, const graph_image& after, diff_use use,
                 field_copier* copier, vector<std::string_view> pinned)
        : images_{&before, &after}, use_(use), objects_(use == diff_use::reloading) {
        objects_.comparer().ignores_sharing = use == diff_use::overrides;
        objects_.copier = copier;
        objects_.comparer().pinned = std::move(pinned);
    }

    result<counted_ptr<patch_data>> run() {
        const graph_image& before = *images_[old_side];
        const graph_image& after = *images_[new_side];
        const bool is_in_step = have_same_numbers(before, after);
        is_root_changed_ =
            !(is_in_step && before.root() == after.root()) && objects_.compare_roots(before, after);
        if (is_in_step) {
            compare_in_step();
        } else {
            compare_by_id();
        }
        const bool is_portable = use_ == diff_use::patch || use_ == diff_use::overrides;
        result<counted_ptr<patch_data>> made =
            objects_.finish(is_portable ? &before : nullptr, &after);
        if (!made) {
            return made;
        }
        patch_data& data = *made->get();
        data.origins[old_side] = before.origin;
        data.origins[new_side] = after.origin;
        const result<void> status = is_portable ? add_fingerprints(data) : result<void>{};
        return status ? made : status.error();
    }

private:
    void compare_in_step() {
        const graph_image& before = *images_[old_side];
        const graph_image& after = *images_[new_side];
        const bool has_wires = !before.wires.empty() || !after.wires.empty();
        for (object_id number = 1; number <= after.ids.size(); ++number) {
            const bool is_done =
                before.record_of(number) == after.record_of(number) ||
                (objects_.copier != nullptr && (!has_wires || have_same_wires(number)) &&
                 objects_.copier->take(number, number, nullptr, objects_.walker()));
            if (!is_done || (has_wires && !have_same_wires(number))) {
                compare(number, number);
            }
        }
    }

    [[nodiscard]] bool have_same_wires(object_id sender) const noexcept {
        const auto olds = images_[old_side]->wires_of(sender);
        const auto news = images_[new_side]->wires_of(sender);
        bool is_same = olds.size() == news.size();
        for (std::size_t index = 0; is_same && index < olds.size(); ++index) {
            is_same = olds[index].head == news[index].head &&
                      olds[index].constants == news[index].constants;
        }
        return is_same;
    }

    void compare_by_id() {
        const vector<object_id> partners =
            pair_objects(*images_[old_side], *images_[new_side], objects_.comparer());
        vector<bool> stays(images_[old_side]->ids.size());
        vector<object_id> alone[2];
        for (object_id number = 1; number <= partners.size(); ++number) {
            if (const object_id partner = partners[number - 1]; partner != 0) {
                stays[partner - 1] = true;
                compare(partner, number);
            } else {
                alone[new_side].push_back(number);
            }
        }
        for (object_id number = 1; number <= stays.size(); ++number) {
            if (!stays[number - 1]) {
                alone[old_side].push_back(number);
            }
        }
        // An object gets its number when an owner first mentions it, so owners come first.
        for (const std::size_t side : {old_side, new_side}) {
            for (const object_id number : alone[side]) {
                objects_.add_object(side, *images_[side], number);
                changed_[side].push_back(number);
            }
        }
    }

    void compare(object_id old_number, object_id new_number) {
        if (objects_.compare_objects(*images_[old_side], old_number, *images_[new_side],
                                     new_number)) {
            changed_[old_side].push_back(old_number);
            changed_[new_side].push_back(new_number);
        }
    }

    /// It hashes the old side if need be. The new side's fingerprint follows from what has changed.
    result<void> add_fingerprints(patch_data& data) {
        const result<std::uint64_t> base = fingerprint_of(*images_[old_side]);
        if (!base) {
            return base.error();
        }
        std::uint64_t sums[2]{};
        for (const std::size_t side : {old_side, new_side}) {
            image_hasher hasher{*images_[side], objects_.walker()};
            sums[side] = is_root_changed_ ? hasher.of_root() : 0;
            for (const object_id number : changed_[side]) {
                sums[side] += hasher.of_object(number);
            }
        }
        data.fingerprints[old_side] = *base;
        data.fingerprints[new_side] = *base - sums[old_side] + sums[new_side];
        if (objects_.walker().status) {
            images_[new_side]->fingerprint.store(data.fingerprints[new_side],
                                                 std::memory_order_relaxed);
        }
        return objects_.walker().status;
    }

    const graph_image* images_[2];
    diff_use use_;
    differ objects_;
    bool is_root_changed_ = false;
    /// For each side, the objects that the patch has changes for.
    vector<object_id> changed_[2];
};

result<counted_ptr<patch_data>> diff_images(const graph_image& before, const graph_image& after,
                                            diff_use use, field_copier* copier,
                                            vector<std::string_view> pinned) {
    return graph_differ{before, after, use, copier, std::move(pinned)}.run();
}

} // namespace keel::inline KEEL_ABI::detail
