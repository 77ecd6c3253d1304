#pragma once

#include <keel/patch/handle_list.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/core/sort.hpp>
#include <keel/patch/image.hpp>

#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Finds the elements of a list by their objects.
class element_finder {
public:
    /// Only the objects that are wanted are indexed, so that a long list costs one quick pass.
    void want(const found_object& found) {
        if (!found.is_missing && numbers_.find(key_of(found.target)) == 0) {
            places_.emplace_back();
            numbers_[key_of(found.target)] = static_cast<std::uint32_t>(places_.size());
        }
    }

    void index(const vector<const any_object*>& present) {
        for (std::size_t place = 0; place < present.size(); ++place) {
            if (const std::uint32_t number = numbers_.find_inline(key_of(present[place]));
                number != 0) {
                places_[number - 1].push_back(place);
            }
        }
    }

    /// The indices of a wanted object's elements, ascending.
    [[nodiscard]] const vector<std::size_t>& places_of(const found_object& found) const noexcept {
        return found.is_missing ? nowhere_ : places_[numbers_.find(key_of(found.target)) - 1];
    }

    /// An address that stands for the object in a table. All missing ones have the same.
    [[nodiscard]] const void* key_of(const found_object& found) const noexcept {
        return found.is_missing ? &nowhere_ : key_of(found.target);
    }

private:
    [[nodiscard]] const void* key_of(const any_object* target) const noexcept {
        return target != nullptr ? static_cast<const void*>(target) : this;
    }

    address_map numbers_;
    vector<vector<std::size_t>> places_;
    vector<std::size_t> nowhere_;
};

/// One call of `place_handles`.
class handle_placer {
public:
    handle_placer(const vector<const any_object*>& present, const change& list,
                  function_ref<found_object(object_id)> find)
        : list_(list), find_(find), is_erased_(present.size()) {
        for (const change& each : list.parts) {
            const change::side& own = each.sides[each.is_insertion() ? new_side : old_side];
            elements_.want(object_of(own));
            if (each.is_insertion() && anchors_.read(own.key)) {
                for (const list_anchors::anchor& anchor : anchors_.before) {
                    elements_.want(find(anchor.number));
                }
            }
        }
        elements_.index(present);
    }

    handle_places run(bool owns) {
        find_erased();
        find_moved();
        find_inserted(owns);
        detail::sort(made_.inserted,
                     [](const auto& left, const auto& right) { return left.index < right.index; });
        std::size_t next = 0;
        for (std::size_t place = 0; place <= is_erased_.size(); ++place) {
            for (; next < made_.inserted.size() && made_.inserted[next].index == place; ++next) {
                made_.inserted[next].index = place - made_.erased.size() + next;
            }
            if (place < is_erased_.size() && is_erased_[place]) {
                made_.erased.push_back(place);
            }
        }
        return std::move(made_);
    }

private:
    [[nodiscard]] found_object object_of(const change::side& element) const {
        return find_(number_in(element.value));
    }

    /// How many of the object's handles the list has on this side.
    static std::uint64_t total_of(const change::side& element) noexcept {
        return element.number / occurrence_limit;
    }

    /// A repeat is not erased if the list has only as many of its object as are to stay.
    void find_erased() {
        address_map erasures;
        for (const change& each : list_.parts) {
            if (each.is_erasure()) {
                ++erasures[elements_.key_of(object_of(each.sides[old_side]))];
            }
        }
        for (const change& each : list_.parts) {
            const change::side& own = each.sides[old_side];
            const found_object found = each.is_erasure() ? object_of(own) : found_object{};
            if (!each.is_erasure() || found.is_pinned) {
                continue;
            }
            const vector<std::size_t>& places = elements_.places_of(found);
            const auto occurrence = static_cast<std::size_t>(own.number % occurrence_limit);
            const std::uint32_t later = --erasures[elements_.key_of(found)];
            const bool is_there =
                occurrence < places.size() && places.size() + later >= total_of(own);
            made_.is_as_expected = made_.is_as_expected && is_there;
            if (is_there) {
                is_erased_[places[occurrence]] = true;
            }
        }
    }

    /// An object that is to be in the list once, and is there already, moves to its new place.
    void find_moved() {
        for (const change& each : list_.parts) {
            const change::side& own = each.sides[new_side];
            const found_object found =
                each.is_insertion() && total_of(own) == 1 ? object_of(own) : found_object{};
            if (found.target == nullptr || found.is_pinned) {
                continue;
            }
            for (const std::size_t place : elements_.places_of(found)) {
                made_.is_as_expected = made_.is_as_expected && is_erased_[place];
                is_erased_[place] = true;
            }
        }
    }

    /// Each insertion gets the number of present elements before it. A repeat is not added if the
    /// list has as many of its object as it is to have.
    void find_inserted(bool owns) {
        const bool is_unchanged =
            made_.is_as_expected && is_erased_.size() == list_.sides[old_side].number;
        std::size_t gap = 0;
        for (const change& each : list_.parts) {
            if (!each.is_insertion()) {
                continue;
            }
            const change::side& own = each.sides[new_side];
            gap = anchors_.read(own.key) ? gap_at_anchors() : gap;
            const found_object found = object_of(own);
            // A weak handle that has expired or led outside looks like one more null.
            const bool is_uncounted = found.target == nullptr && !owns && is_unchanged;
            if (!found.is_missing && !found.is_pinned &&
                (is_uncounted || take_room(found, total_of(own)))) {
                made_.inserted.push_back({&each, gap});
            }
        }
    }

    bool take_room(const found_object& found, std::uint64_t total) {
        std::uint32_t& next = counts_[elements_.key_of(found)];
        if (next == 0) {
            next = 1;
            for (const std::size_t place : elements_.places_of(found)) {
                next += is_erased_[place] ? 0U : 1U;
            }
        }
        const bool fits = next++ <= total;
        made_.is_as_expected = made_.is_as_expected && fits;
        return fits;
    }

    /// How many of the present elements come before the neighbours that have the `anchors_`.
    [[nodiscard]] std::size_t gap_at_anchors() const {
        if (anchors_.is_at_end) {
            return is_erased_.size();
        }
        for (const list_anchors::anchor& each : anchors_.before) {
            const vector<std::size_t>& places = elements_.places_of(find_(each.number));
            if (each.occurrence < places.size() && !is_erased_[places[each.occurrence]]) {
                return places[each.occurrence] + 1;
            }
        }
        return 0;
    }

    const change& list_;
    function_ref<found_object(object_id)> find_;
    element_finder elements_;
    list_anchors anchors_;
    vector<bool> is_erased_;
    /// For each inserted object, how many of its handles the list has so far, plus one.
    address_map counts_;
    handle_places made_;
};

handle_places place_handles(const vector<const any_object*>& present, const change& list,
                            function_ref<found_object(object_id)> find, bool owns) {
    return handle_placer{present, list, find}.run(owns);
}

} // namespace keel::inline KEEL_ABI::detail
