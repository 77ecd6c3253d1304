#pragma once

#include <keel/patch/handle_list.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/core/sort.hpp>
#include <keel/patch/image.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Finds the elements of a list by their objects.
class element_finder {
public:
    static constexpr std::size_t none = ~std::size_t{0};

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

private:
    [[nodiscard]] const void* key_of(const any_object* target) const noexcept {
        return target != nullptr ? static_cast<const void*>(target) : this;
    }

    address_map numbers_;
    vector<vector<std::size_t>> places_;
    vector<std::size_t> nowhere_;
};

/// How many of the present elements come before some inserted neighbours.
inline std::size_t gap_for(const list_anchors& anchors, const element_finder& elements,
                           const vector<bool>& is_erased,
                           function_ref<found_object(object_id)> find) {
    if (anchors.is_at_end) {
        return is_erased.size();
    }
    for (const list_anchors::anchor& each : anchors.before) {
        const vector<std::size_t>& places = elements.places_of(find(each.number));
        if (each.occurrence < places.size() && !is_erased[places[each.occurrence]]) {
            return places[each.occurrence] + 1;
        }
    }
    return 0;
}

handle_places place_handles(const vector<const any_object*>& present, const vector<change>& changes,
                            function_ref<found_object(object_id)> find) {
    element_finder elements;
    list_anchors anchors;
    for (const change& each : changes) {
        const change::side& own = each.sides[each.is_insertion() ? new_side : old_side];
        elements.want(find(number_in(own.value)));
        if (each.is_insertion() && anchors.read(own.key)) {
            for (const list_anchors::anchor& anchor : anchors.before) {
                elements.want(find(anchor.number));
            }
        }
    }
    elements.index(present);

    handle_places made;
    vector<bool> is_erased(present.size());
    for (const change& each : changes) {
        if (each.is_erasure()) {
            const vector<std::size_t>& places =
                elements.places_of(find(number_in(each.sides[old_side].value)));
            const std::uint64_t occurrence = each.sides[old_side].number % occurrence_limit;
            made.is_as_expected = made.is_as_expected && occurrence < places.size();
            if (occurrence < places.size()) {
                is_erased[places[static_cast<std::size_t>(occurrence)]] = true;
            }
        }
    }
    // An object that is to be in the list once, and is there already, moves to its new place.
    for (const change& each : changes) {
        if (each.is_insertion() && each.sides[new_side].number / occurrence_limit == 1) {
            const found_object found = find(number_in(each.sides[new_side].value));
            for (const std::size_t place : elements.places_of(found)) {
                made.is_as_expected =
                    made.is_as_expected && (is_erased[place] || found.target == nullptr);
                is_erased[place] = is_erased[place] || found.target != nullptr;
            }
        }
    }
    // A repeat is not added if the list has as many of its object as it is to have.
    address_map counts;
    const auto has_room = [&](const found_object& found, std::uint64_t total) {
        std::uint32_t& next = counts[found.target]; // how many there are so far, plus one
        if (next == 0) {
            next = 1;
            for (const std::size_t place : elements.places_of(found)) {
                next += is_erased[place] ? 0U : 1U;
            }
        }
        const bool fits = next++ <= total;
        made.is_as_expected = made.is_as_expected && fits;
        return fits;
    };
    // Each insertion first gets the number of present elements before it.
    std::size_t gap = 0;
    for (const change& each : changes) {
        if (each.is_insertion()) {
            gap = anchors.read(each.sides[new_side].key)
                      ? gap_for(anchors, elements, is_erased, find)
                      : gap;
            const found_object found = find(number_in(each.sides[new_side].value));
            // Nulls cannot be counted: a handle that has expired or led outside looks like one.
            if (!found.is_missing &&
                (found.target == nullptr ||
                 has_room(found, each.sides[new_side].number / occurrence_limit))) {
                made.inserted.push_back({&each, gap});
            }
        }
    }
    detail::sort(made.inserted,
                 [](const auto& left, const auto& right) { return left.index < right.index; });
    std::size_t next = 0;
    for (std::size_t place = 0; place <= present.size(); ++place) {
        for (; next < made.inserted.size() && made.inserted[next].index == place; ++next) {
            made.inserted[next].index = place - made.erased.size() + next;
        }
        if (place < present.size() && is_erased[place]) {
            made.erased.push_back(place);
        }
    }
    return made;
}

} // namespace keel::inline KEEL_ABI::detail
