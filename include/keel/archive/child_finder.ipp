#pragma once

#include <keel/archive/child_finder.hpp>

#include <keel/archive/signal_blocker.hpp>

#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

void child_finder::release_children() noexcept {
    children_.clear();
    child_numbers_.clear();
    first_children_.clear();
}

bool child_finder::create(decoder::entry& place) {
    if (const claim wanted = claim_of(id_of(place)); wanted.is_set) {
        // If the maker is itself claimed as a child, it must not be constructed on its own.
        if (!claim_of(wanted.maker).is_set && !adopt_claimed(place, wanted)) {
            return false;
        }
    }
    return place.target.get() != nullptr || construct(place);
}

void child_finder::meet_root(part root) {
    list_children(root_id, nullptr, finder_.find(root));
}

void child_finder::offer(decoder::entry& found, any_object& made) {
    const std::uint32_t number = child_numbers_.find(&made);
    child* const listed = number == 0 ? nullptr : &children_[number - 1];
    if (listed == nullptr && remembers_classes_) {
        forget_classes();
    }
    // The children of a struct in a container are not listed. One counts if it has a single ref.
    const bool is_free = listed != nullptr
                             ? !listed->is_taken
                             : keel_state(made).count.owners() == 1 && !may_be_cached(made, 0);
    if (found.target.get() == &made || !is_free) {
        return;
    }
    if (found.is_new && !found.is_adopted && is_class_of(found, made)) {
        if (found.target.get() == nullptr) {
            adopt(found, made, listed);
            return;
        }
        if (listed != nullptr && attempts_ < levels_ + spare_attempts) {
            add_claim(found, *listed);
            return;
        }
    }
    if (report_.is_wanted() && is_connected(types_, made)) {
        report_.count(&type_of(made), load_report::kind::connections, false,
                      {type_of(made).name()});
    }
}

std::size_t child_finder::id_of(const decoder::entry& place) const noexcept {
    return static_cast<std::size_t>(&place - in_.objects.data()) + 1;
}

child_finder::claim child_finder::claim_of(std::size_t id) const noexcept {
    return id < claims_.size() ? claims_[id] : claim{};
}

bool child_finder::is_class_of(const decoder::entry& place, const any_object& made) const {
    const class_codec* const codec = in_.classes[place.class_index].codec;
    return codec != nullptr && *codec->type == type_of(made);
}

void child_finder::adopt(decoder::entry& place, any_object& made, child* listed) noexcept {
    place.target = object_ptr{&made};
    place.is_adopted = true;
    if (listed != nullptr) {
        listed->is_taken = true;
    }
}

void child_finder::add_claim(decoder::entry& place, child& listed) {
    claims_.resize(in_.objects.size() + 1);
    claims_[id_of(place)] = {true, listed.maker, listed.position};
    in_.classes[place.class_index].is_watched = true;
    place.is_adopted = true;
    listed.is_taken = has_new_claims_ = true;
}

void child_finder::forget_classes() noexcept {
    remembers_classes_ = false;
    has_new_claims_ = has_new_claims_ || has_earlier_files_;
    for (decoder::saved_class& each : in_.classes) {
        each.is_watched =
            each.is_watched || (each.codec != nullptr && each.codec->unlink != nullptr);
    }
}

bool child_finder::adopt_claimed(decoder::entry& place, const claim& wanted) {
    const void* maker = this;
    if (wanted.maker != root_id) {
        decoder::entry& owner = in_.objects[wanted.maker - 1];
        if (owner.target.get() == nullptr && !construct(owner)) {
            return false;
        }
        maker = owner.target.get();
    }
    const std::size_t first = first_children_.find(maker);
    if (first != 0 && first + wanted.position <= children_.size() &&
        place.target.get() == nullptr) {
        child& listed = children_[first - 1 + wanted.position];
        if (listed.maker == wanted.maker && !listed.is_taken &&
            is_class_of(place, *listed.target.get())) {
            adopt(place, *listed.target.get(), &listed);
        }
    }
    return true;
}

bool child_finder::construct(decoder::entry& place) {
    if (!in_.construct(place)) {
        return false;
    }
    const any_object& made = *place.target.get();
    vector<owning_edge> edges = finder_.find(made);
    const bool has_handles = !edges.empty();
    if ((!has_handles || !list_children(id_of(place), &made, std::move(edges))) &&
        claims_.empty()) {
        decoder::saved_class& type = in_.classes[place.class_index];
        type.is_watched = false;
        if (!remembers_classes_ || has_handles || type.codec->missing_service != nullptr) {
            unwatched_.push_back(place.class_index);
        }
    }
    return true;
}

bool child_finder::list_children(std::size_t id, const any_object* maker,
                                 vector<owning_edge> edges) {
    const std::size_t first = children_.size();
    vector<candidate> candidates;
    address_map numbers;
    // Count the handles in the maker, and then those in each child that this finds.
    for (std::size_t next = first;; ++next) {
        for (const std::size_t index : count_handles(edges, candidates, numbers)) {
            candidate& each = candidates[index];
            if (!each.is_child && each.target.get() != maker && is_owned_alone(each, maker)) {
                each.is_child = true;
                each.owner = next == first ? children_.size() : next - 1;
                const std::size_t level = next == first ? 1 : children_[next - 1].level + 1;
                levels_ = level > levels_ ? level : levels_;
                children_.push_back({each.target, id, children_.size() - first, level});
                child_numbers_[each.target.get()] = static_cast<std::uint32_t>(children_.size());
            }
        }
        if (next == children_.size()) {
            break;
        }
        edges = finder_.find(*children_[next].target.get());
    }
    // A child that may be shared through a cache cannot be adopted, nor can what it owns.
    for (std::size_t index = first; index != children_.size(); ++index) {
        any_object& target = *children_[index].target.get();
        const candidate& each = candidates[numbers.find(&target) - 1];
        children_[index].is_taken =
            children_[each.owner].is_taken || may_be_cached(target, each.weak_members);
    }
    if (first != children_.size()) {
        first_children_[maker != nullptr ? static_cast<const void*>(maker) : this] =
            static_cast<std::uint32_t>(first + 1);
    }
    return first != children_.size();
}

vector<std::size_t> child_finder::count_handles(vector<owning_edge>& edges,
                                                vector<candidate>& candidates,
                                                address_map& numbers) {
    vector<std::size_t> met;
    for (owning_edge& edge : edges) {
        std::uint32_t& number = numbers[edge.target.get()];
        if (number == 0) {
            candidates.push_back({edge.target});
            number = static_cast<std::uint32_t>(candidates.size());
        }
        candidate& each = candidates[number - 1];
        std::size_t& count = edge.is_weak ? each.weak_members : each.members;
        count += edge.is_computed || edge.is_repeat ? 0 : 1;
        each.is_computed = each.is_computed || (edge.is_computed && !edge.is_weak);
        edge.target = {}; // or it would count as one more owner
        met.push_back(number - 1);
    }
    return met;
}

bool child_finder::is_owned_alone(const candidate& each, const any_object* maker) const {
    const std::size_t others = keel_state(*each.target.get()).count.owners() - 1;
    if (each.members != 0) {
        return others == each.members;
    }
    return each.is_computed && others == 1 &&
           (is_connected(types_, *each.target.get()) || (maker != nullptr && has_callers(*maker)));
}

bool child_finder::may_be_cached(any_object& target, std::size_t known) const {
    const side_block* const side = existing_side_block(target);
    return side != nullptr && keel_owners(*side) > known + 1 && !is_connected(types_, target);
}

} // namespace keel::inline KEEL_ABI::detail
