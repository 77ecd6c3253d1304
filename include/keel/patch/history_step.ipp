#pragma once

#include <keel/patch/history_step.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/core/exchange.hpp>
#include <keel/patch/differ.hpp>
#include <keel/patch/history_returning_objects.hpp>

#include <cstdint>
#include <new>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// An object that only one side of a step has.
struct lone_object {
    object_id number;
    std::uint32_t hash;
};

/// Gives the differ the objects that only this side has, each after an object that owns it.
inline void add_lone_objects(differ& out, std::size_t side, const vector<record_change>& changes,
                             mention_finder& finder, vector<lone_object>& added) {
    address_map waiting;
    for (std::size_t index = 0; index < changes.size(); ++index) {
        if (changes[index].sides[side] && !changes[index].sides[1 - side]) {
            waiting[changes[index].key] = static_cast<std::uint32_t>(index + 1);
        }
    }
    if (waiting.empty()) {
        return;
    }
    // Each is owned by another of them, or by something that stays and has changed.
    vector<const image_record*> owners;
    for (const record_change& each : changes) {
        if (each.sides[old_side] && each.sides[new_side]) {
            owners.push_back(&each.sides[side]);
        }
    }
    for (std::size_t done = 0; done < owners.size();) {
        for (const mention_finder::mention& each : finder.mentions_of(*owners[done++])) {
            if (each.owns && waiting.find(each.key) != 0) {
                const image_record& owned =
                    changes[detail::exchange(waiting[each.key], 0) - 1].sides[side];
                added.push_back({out.add_object(side, *owned.image.get(), owned.number),
                                 short_hash_of(owned, out.walker())});
                owners.push_back(&owned);
            }
        }
    }
}

result<box<history_step>> history_step::make(std::string_view label,
                                             const vector<record_change>& changes,
                                             bool may_be_empty) {
    differ out;
    out.go_by_address();
    bool is_changed = may_be_empty;
    for (const record_change& each : changes) {
        if (each.sides[old_side] && each.sides[new_side]) {
            is_changed =
                compare_records(out, each.sides[old_side], each.sides[new_side]) || is_changed;
        }
    }
    mention_finder finder;
    vector<lone_object> alone;
    for (const std::size_t side : {old_side, new_side}) {
        add_lone_objects(out, side, changes, finder, alone);
    }
    is_changed = is_changed || !alone.empty();
    const result<void> status = finder.walker.status ? out.walker().status : finder.walker.status;
    if (!status || !is_changed) {
        return status ? result<box<history_step>>{box<history_step>{}} : status.error();
    }
    const result<counted_ptr<patch_data>> finished = out.finish();
    if (!finished) {
        return finished.error();
    }
    patch_data& patch = *finished->get();
    for (const lone_object& each : alone) {
        patch.objects[each.number - 1].hash = each.hash;
    }
    box<vector<patch_array>> own_arrays;
    if (!patch.arrays.empty()) {
        own_arrays = make_box<vector<patch_array>>(std::move(patch.arrays));
    }
    void* const memory = operator new(sizeof(history_step) +
                                      (patch.objects.size() * sizeof(patch_object)) +
                                      patch.changes.size() + label.size());
    return box<history_step>{::new (memory) history_step{patch, std::move(own_arrays), label}};
}

history_step::history_step(patch_data& patch, box<vector<patch_array>> own_arrays,
                           std::string_view name) noexcept
    : schema_(std::move(patch.schema)), arrays_(std::move(own_arrays)),
      changes_size_(patch.changes.size()), label_size_(name.size()),
      object_count_(static_cast<std::uint32_t>(patch.objects.size())),
      has_kept_data_(patch.has_kept_data) {
    static_assert(alignof(history_step) >= alignof(patch_object));
    for (std::size_t index = 0; index < object_count_; ++index) {
        ::new (static_cast<void*>(objects().data() + index))
            patch_object{std::move(patch.objects[index])};
    }
    patch.changes.copy(text(), changes_size_);
    name.copy(text() + changes_size_, label_size_);
}

history_step::~history_step() {
    for (patch_object& each : objects()) {
        each.~patch_object();
    }
}

std::size_t history_step::memory() const noexcept {
    // The allocator's own head, and the step's place in its list.
    constexpr std::size_t overhead = 3 * sizeof(void*);
    std::size_t total = overhead + sizeof(history_step) +
                        (objects().size() * sizeof(patch_object)) + changes_size_ + label_size_;
    for (const patch_array& each : arrays()) {
        total += sizeof(patch_array) + each.elements.size();
    }
    return total;
}

void history_step::unpack(patch_data& patch) const {
    patch.schema = schema_;
    patch.objects.append(objects().begin(), objects().end());
    patch.arrays.append(arrays().data(), arrays().data() + arrays().size());
    patch.changes.assign(text(), changes_size_);
    patch.has_kept_data = has_kept_data_;
}

void step_list::drop_redo_steps() noexcept {
    for (; steps_.size() > position_; steps_.pop_back()) {
        memory_ -= steps_.back()->memory();
    }
    saved_ = saved_ > position_ ? nowhere : saved_;
}

void step_list::add(box<history_step> step, std::size_t budget) {
    drop_redo_steps();
    memory_ += steps_.push_back(std::move(step))->memory();
    ++position_;
    for (; memory_ > budget && first_ + 1 < position_; ++first_) {
        memory_ -= steps_[first_]->memory();
        steps_[first_].reset();
    }
    saved_ = saved_ < first_ ? nowhere : saved_;
    if (2 * first_ > steps_.size()) {
        erase_at(steps_, 0, first_);
        position_ -= first_;
        saved_ -= saved_ != nowhere ? first_ : 0;
        first_ = 0;
    }
}

void step_list::replace(std::size_t index, box<history_step> step) noexcept {
    memory_ += step->memory() - all()[index]->memory();
    steps_[first_ + index] = std::move(step);
}

void step_list::add_drift_at(std::size_t index, box<step_drift> drift) {
    if (index >= all().size()) {
        return;
    }
    if (box<step_drift>& own = all()[index]->drift) {
        own->add(*drift);
    } else {
        own = std::move(drift);
    }
}

void step_list::add_drift(const step_drift& drift) {
    for (const bool is_undo : {true, false}) {
        add_drift_at(next_index(is_undo), make_box<step_drift>(drift));
    }
}

void step_list::hand_on(bool is_undo, box<step_drift> drift) {
    if (drift->has_records()) {
        add_drift_at(is_undo ? next_index(true) - 1 : next_index(false) + 1, std::move(drift));
    }
}

void step_list::swap_ids(id_swaps& swaps) {
    for (const box<history_step>& step : all()) {
        if (step->drift) {
            step->drift->swap_ids(swaps);
        }
        for (patch_object& each : step->objects()) {
            if (const id_record* const later = swaps.successor_of(each.id.get())) {
                each.id = id_handle{later};
            }
        }
    }
}

void step_list::follow_arrays(const patch_data& patch, const patch_outcome& outcome) {
    const vector<weak_array>& made = outcome.arrays;
    address_map successors;
    address_map displaced;
    for (std::size_t index = 0; index < patch.arrays.size() && index < made.size(); ++index) {
        for (const weak_array& original : patch.arrays[index].originals) {
            if (original.get() != nullptr && has_ended(*original.get()) &&
                made[index].get() != nullptr && made[index].get() != original.get()) {
                successors[original.get()] = static_cast<std::uint32_t>(index + 1);
            }
        }
        for (const value_state& state : patch.arrays[index].shared) {
            if (state.address != nullptr && outcome.values[index] != nullptr) {
                successors[state.key()] = static_cast<std::uint32_t>(index + 1);
                displaced[value_state{outcome.values[index], state.hash}.key()] =
                    ++displaced_count_;
            }
        }
    }
    for (std::size_t index = 0; !successors.empty() && index < all().size(); ++index) {
        for (patch_array& each : all()[index]->arrays()) {
            for (weak_array& original : each.originals) {
                if (const std::uint32_t number =
                        original.get() != nullptr ? successors.find(original.get()) : 0;
                    number != 0) {
                    original = made[number - 1];
                }
            }
            for (value_state& state : each.shared) {
                if (const std::uint32_t number =
                        state.address != nullptr ? successors.find(state.key()) : 0;
                    number != 0) {
                    state.address = outcome.values[number - 1];
                } else if (const std::uintptr_t count =
                               state.address != nullptr ? displaced.find(state.key()) : 0;
                           count != 0) {
                    // An equal value has been made where this one used to be. It gets an address
                    // that no value has.
                    state.address =
                        reinterpret_cast<const void*>(~count); // NOLINT(performance-no-int-to-ptr)
                }
            }
        }
    }
}

void step_list::clear() noexcept {
    saved_ = is_saved() ? 0 : nowhere;
    steps_ = {};
    first_ = position_ = memory_ = 0;
}

} // namespace keel::inline KEEL_ABI::detail
