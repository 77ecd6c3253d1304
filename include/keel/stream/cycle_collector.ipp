#pragma once

#include <keel/stream/cycle_collector.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/format/attachments.hpp>
#include <keel/stream/owner_graph.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

bool cycle_collector::can_own(const decoder::entry& entry) const noexcept {
    const decoder::saved_class& type = with_.in.classes[entry.class_index];
    return entry.target.get() != nullptr && (type.codec->unlink != nullptr || type.keeps_data);
}

void cycle_collector::note_new_objects(bool has_root) {
    // In a tree, the loader and one handle own each object and array. The way into a cycle has
    // more.
    const decoder& in = with_.in;
    const std::size_t tree_owners = has_root ? 2 : 1;
    for (std::size_t index = 0; index < in.array_numbers.taken(); ++index) {
        const array_block* const array = in.arrays[in.array_numbers.taken_at(index)].array.get();
        if (array != nullptr && array->owners.owners() > tree_owners) {
            find_new_cycles(0);
            return;
        }
    }
    for (std::size_t index = 0; index < with_.objects.new_count(); ++index) {
        const decoder::entry& each = with_.objects.new_at(index);
        if (can_own(each) && keel_state(*each.target.get()).count.owners() > tree_owners) {
            find_new_cycles(tree_owners);
            return;
        }
    }
}

void cycle_collector::find_new_cycles(std::size_t usual_owners) {
    // An earlier object can be in a cycle with these only if it is written to, and so a suspect.
    address_map added;
    owner_graph graph{with_.types, with_.in.depth, &added};
    vector<const decoder::entry*> shared;
    for (std::size_t index = 0; index < with_.objects.new_count(); ++index) {
        if (const decoder::entry& each = with_.objects.new_at(index); can_own(each)) {
            added[each.target.get()] = 1;
            if (keel_state(*each.target.get()).count.owners() > usual_owners) {
                graph.add(*shared.push_back(&each)->target.get());
            }
        }
    }
    graph.complete();
    for (const decoder::entry* const each : shared) {
        if (graph.find(each->target.get())->is_held_by_cycle) {
            suspect(static_cast<object_id>(each - with_.in.objects.data() + 1));
        }
    }
}

void cycle_collector::suspect(object_id id) {
    if (const decoder::entry& entry = with_.in.objects[id - 1]; can_own(entry)) {
        suspects_.resize(id < suspects_.size() ? suspects_.size() : id);
        if (const side_block* const known = suspects_[id - 1].get();
            known == nullptr || known != existing_side_block(*entry.target.get())) {
            suspects_[id - 1] = observe(entry.target.get());
        }
    }
}

void cycle_collector::retire(object_id id) {
    constexpr std::size_t work_for_each = 4;
    debt_ -= debt_ < work_for_each ? debt_ : work_for_each;
    if (id <= suspects_.size()) {
        if (weak_ptr target = std::move(suspects_[id - 1]);
            target.get() != nullptr && !target.get()->expired()) {
            survivors_.push_back({std::move(target)});
        }
    }
}

void cycle_collector::sweep() {
    constexpr std::size_t work_for_message = 64;
    debt_ = debt_ > work_for_message ? debt_ - work_for_message : collect();
}

void cycle_collector::end_stream() {
    with_.objects.release_unreached();
    with_.in.clear();
    for (std::size_t index = 0; index < suspects_.size(); ++index) {
        retire(static_cast<object_id>(index + 1));
    }
    collect();
}

std::size_t cycle_collector::collect() {
    std::size_t work = survivors_.size();
    vector<weak_ptr> unneeded;
    {
        owner_graph graph{with_.types, nesting{with_.options.limits.nesting}};
        for (const survivor& each : survivors_) {
            const auto target = object_ptr::adopt(each.target.get()->lock());
            if (target.get() != nullptr &&
                keel_state(*target.get()).count.owners() - 1 <= each.inner_owners) {
                graph.add(*target.get());
            }
        }
        graph.complete();
        work += graph.size();
        for (survivor& each : survivors_) {
            const side_block& block = *each.target.get();
            const owner_graph::node* const found =
                block.expired() ? nullptr : graph.find(block.target());
            if (found == nullptr) {
                each.target = block.expired() ? weak_ptr{} : each.target;
            } else if (!found->is_held_by_cycle) {
                each.target = {};
            } else if (found->is_needed) {
                each.inner_owners = found->inner_owners;
            } else {
                unneeded.push_back(std::move(each.target));
            }
        }
    }
    erase_if(survivors_, [](const survivor& each) { return each.target.get() == nullptr; });
    for (const weak_ptr& each : unneeded) {
        if (const auto target = object_ptr::adopt(each.get()->lock()); target.get() != nullptr) {
            discard_kept_of(*target.get());
            const class_info* const info = with_.types.find(type_of(*target.get()));
            if (info != nullptr && keel_codec(*info).unlink != nullptr) {
                keel_codec(*info).unlink(*target.get());
            }
        }
    }
    return work;
}

} // namespace keel::inline KEEL_ABI::detail
