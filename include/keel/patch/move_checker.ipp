#pragma once

#include <keel/patch/move_checker.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/slice.hpp>
#include <keel/patch/image_hasher.hpp>
#include <keel/patch/image_writer.hpp>
#include <keel/patch/owner_finder.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Marks the objects of an image that can be reached by links between them.
class link_follower {
public:
    /// An object is linked to those that it owns, or if `goes_up` to its owners.
    result<void> link(const graph_image& image, bool goes_up) {
        links_.resize(image.ids.size() + 1);
        forget();
        return for_each_owned(image, [&](object_id owner, object_id owned) {
            links_[goes_up ? owned : owner].push_back(goes_up ? owner : owned);
        });
    }

    void forget() {
        is_marked_.clear();
        is_marked_.resize(links_.size());
    }

    /// Calls `visit` with `start` and each object after it that is not yet marked, and goes on from
    /// those for which that is true. False if `start` was marked.
    bool follow(object_id start, function_ref<bool(object_id)> visit) {
        const bool is_new = !is_marked_[start];
        for (vector<object_id> waiting{start}; !waiting.empty();) {
            const object_id next = waiting.back();
            waiting.pop_back();
            if (!detail::exchange(is_marked_[next], true) && visit(next)) {
                waiting.append(links_[next].begin(), links_[next].end());
            }
        }
        return is_new;
    }

private:
    vector<vector<object_id>> links_;
    vector<bool> is_marked_;
};

bool move_checker::has_moved_on() const {
    return fingerprint_of(image_).value_or(0) != patch_.data.fingerprints[patch_.stored(old_side)];
}

vector<object_id> move_checker::unsure_moves() const {
    vector<object_id> moved;
    for (object_id number = 1; number <= patch_.data.objects.size(); ++number) {
        if (patch_.data.objects[number - 1].is_moved_to[patch_.stored(new_side)]) {
            moved.push_back(number);
        }
    }
    if (!moved.empty() && !has_moved_on()) {
        moved.clear();
    }
    return moved;
}

result<const id_record*> move_checker::find_lost(const catalog& types, const part& root,
                                                 const patch_loader& values, const limits& most) {
    const id_record* const none = nullptr;
    vector<any_object*> moved;
    for (const object_id number : unsure_moves()) {
        if (any_object* const target = values.object_at(number);
            target != nullptr && values.is_old(number) && find_id(*target) != nullptr) {
            moved.push_back(target);
        }
    }
    if (moved.empty()) {
        return none;
    }
    const result<image_ptr> now =
        take_image(types, {root.type, root.address}, most, image_use::comparing);
    if (!now) {
        return now.error();
    }
    address_map present;
    for (const id_record* const each : now->get()->ids) {
        present[each] = 1;
    }
    vector<any_object*> lost;
    vector<any_object*> unpinned;
    for (any_object* const each : moved) {
        if (present.find(find_id(*each)) == 0) {
            lost.push_back(each);
            if (!pinned().has(each)) {
                unpinned.push_back(each);
            }
        }
    }
    if (lost.empty()) {
        return none;
    }
    const result<void> status = should_pin_all()   ? pin_with_owners(moved, {})
                                : unpinned.empty() ? pin_with_owners(lost, present)
                                                   : pin_outermost(types, unpinned, present, most);
    return status ? result<const id_record*>{find_id(*lost[0])} : status.error();
}

result<void> move_checker::pin_outermost(const catalog& types, const vector<any_object*>& lost,
                                         const address_map& present, const limits& most) {
    const auto is_present = [&](const any_object& each) {
        const id_record* const id = find_id(each);
        return id != nullptr && present.find(id) != 0;
    };
    const result<image_ptr> image =
        take_partial_image(types, nullptr, slice_of(lost), is_present, most);
    link_follower owned;
    if (result<void> linked = image ? owned.link(*image->get(), false) : image.error(); !linked) {
        return linked;
    }
    // The lost objects have the first numbers. No start lies inside an earlier one, so a pass the
    // other way leaves those that lie inside none, and one of each ring.
    const auto all = [](object_id) { return true; };
    vector<object_id> starts;
    for (object_id number = 1; number <= lost.size(); ++number) {
        if (owned.follow(number, all)) {
            starts.push_back(number);
        }
    }
    owned.forget();
    for (; !starts.empty(); starts.pop_back()) {
        if (owned.follow(starts.back(), all)) {
            pin(*image->get()->id_of(starts.back()));
        }
    }
    return {};
}

result<void> move_checker::pin_with_owners(const vector<any_object*>& objects,
                                           const address_map& present) {
    address_map wanted;
    for (const any_object* const each : objects) {
        wanted[find_id(*each)] = 1;
    }
    const auto pin_unless_present = [&](object_id number) {
        const id_record* const id = image_.id_of(number);
        const bool is_lost = id != nullptr && present.find(id) == 0;
        if (is_lost) {
            pin(*id);
        }
        return is_lost;
    };
    link_follower owners;
    result<void> status = owners.link(image_, true);
    for (object_id number = 1; status && number <= image_.ids.size(); ++number) {
        if (wanted.find(image_.id_of(number)) != 0) {
            owners.follow(number, pin_unless_present);
        }
    }
    return status;
}

} // namespace keel::inline KEEL_ABI::detail
