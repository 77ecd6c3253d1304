#pragma once

#include <keel/asset/waiting_wires.hpp>

#include <keel/core/exchange.hpp>
#include <keel/object/lifetime.hpp>
#include <keel/wire/outgoing.hpp>

#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

void waiting_wires::add(any_object& target, function_ref<bool(const any_object&)> is_in_file,
                        function_ref<far_slot_ptr(const wire_state&)> make_slot) {
    side_block* const side = existing_side_block(target);
    if (side == nullptr) {
        return;
    }
    target_wires made{weak_ptr{side}, {}};
    side->incoming.for_each([&](slot_node& node) {
        if (node.is_wire && is_in_place(wire_node::of(node)) &&
            !is_in_file(*wire_node::of(node).sender)) {
            if (far_slot_ptr slot = make_slot(wire_node::of(node)); slot.get() != nullptr) {
                made.wires.push_back({connection{node}, std::move(slot)});
            }
        }
    });
    if (!made.wires.empty()) {
        side->is_watched.store(true, std::memory_order_relaxed);
        const spin_lock::guard held{lock_};
        if (const std::uint32_t number = numbers_.find(side); number != 0) {
            swap_values(all_[number - 1], made);
        } else {
            all_.push_back(std::move(made));
            numbers_[side] = static_cast<std::uint32_t>(all_.size());
        }
    }
}

void waiting_wires::move(const side_block& target) {
    vector<wire> moved;
    {
        const spin_lock::guard held{lock_};
        const std::uint32_t number = numbers_.find(&target);
        if (number == 0 || detail::exchange(all_[number - 1].are_moved, true)) {
            return;
        }
        for (wire& each : all_[number - 1].wires) {
            moved.push_back({std::move(each.made), each.slot});
        }
    }
    for (const wire& each : moved) {
        // Another cache, in which the object was placed too, may have moved it.
        if (each.made.connected() && !keel_node(each.made).is_far &&
            is_in_place(wire_node::of(keel_node(each.made)))) {
            move_to_far_slot(wire_node::of(keel_node(each.made)), *each.slot.get());
        }
    }
}

void waiting_wires::for_each_survivor(function_ref<void(any_object&, std::string_view)> visit) {
    vector<target_wires> waiting;
    spin_lock::guard held{lock_};
    for (const target_wires& each : all_) {
        if (!each.are_moved) {
            waiting.push_back({each.target, {}}).wires.push_back({{}, each.wires[0].slot});
        }
    }
    held.unlock();
    for (const target_wires& each : waiting) {
        if (const auto alive = object_ptr::adopt(each.target.get()->lock());
            alive.get() != nullptr) {
            visit(*alive.get(), each.wires[0].slot.get()->target.get()->key());
        }
    }
}

std::string waiting_wires::name_for(const side_block& target, std::string_view slot_name,
                                    bool only_moved) {
    const spin_lock::guard held{lock_};
    const std::uint32_t number = numbers_.find(&target);
    if (number != 0 && (all_[number - 1].are_moved || !only_moved)) {
        for (const wire& each : all_[number - 1].wires) {
            if (far_name::of(each.slot.get()->name).slot_name == slot_name) {
                return each.slot.get()->name;
            }
        }
    }
    return {};
}

void waiting_wires::prune() {
    const spin_lock::guard held{lock_};
    erase_if(all_, [](const target_wires& each) { return keel_owners(*each.target.get()) == 1; });
    numbers_.clear();
    for (std::size_t index = 0; index < all_.size(); ++index) {
        numbers_[all_[index].target.get()] = static_cast<std::uint32_t>(index + 1);
    }
}

void waiting_wires::clear() noexcept {
    const spin_lock::guard held{lock_};
    all_.clear();
    numbers_.clear();
}

} // namespace keel::inline KEEL_ABI::detail
