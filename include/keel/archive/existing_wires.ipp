#pragma once

#include <keel/archive/existing_wires.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/wire/far_slot.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

inline bool is_same_wire(const wire_state& wire, const wire_ends& ends,
                         std::span<const value> constants) {
    return wire.target == ends.target && wire.source->notes.name == ends.source->notes.name &&
           wire.slot->notes.name == ends.slot->notes.name &&
           wire.source->wiring->has_constants(wire, constants);
}

void existing_wires::clear() noexcept {
    if (!wires_.empty()) {
        wires_.clear();
        next_of_.clear();
    }
}

void existing_wires::add(const wire_state& wire, bool was_sent) {
    wires_.push_back({connection{*wire.node}, &wire, was_sent});
    if (std::uint32_t& next = next_of_[wire.sender]; next == 0) {
        next = static_cast<std::uint32_t>(wires_.size());
    }
}

void existing_wires::note_known(const port& member) {
    known_[&member] = 1;
}

connection existing_wires::take(const wire_ends& ends, std::span<const value> constants,
                                bool is_once) {
    if (!has_sender(*ends.sender)) {
        return {};
    }
    std::uint32_t& next = next_of_[ends.sender];
    for (std::size_t index = next - 1; index < wires_.size(); ++index) {
        entry& each = wires_[index];
        if (!each.link.connected() || each.state->sender != ends.sender) {
            break;
        }
        if (is_same_wire(*each.state, ends, constants) && (is_once || !each.state->node->is_once)) {
            next = static_cast<std::uint32_t>(index + 2);
            each.is_taken = true;
            return each.link;
        }
    }
    // A new wire is made at the end, so none of this sender's existing ones can come after it.
    next = ~std::uint32_t{0};
    return {};
}

void existing_wires::remove_the_rest(bool knows_all) {
    for (const entry& each : wires_) {
        if (each.is_taken || !each.link.connected()) {
            continue;
        }
        if (knows_all || each.was_sent ||
            (is_known(*each.state->sender, *each.state->source) &&
             is_known(*each.state->target, *each.state->slot))) {
            each.link.disconnect();
        } else {
            wire_node::of(*each.state->node).order = order_not_sent;
        }
    }
    clear();
}

bool existing_wires::is_known(const any_object& owner, const port& member) const {
    if (member.is_far()) {
        return known_.find(far_slot::of(member).real) != 0;
    }
    const class_info* const info = types_.find(type_of(owner));
    const port* const own =
        info == nullptr ? nullptr
                        : find_port(*info, member.notes.name, member_kind::slot).value_or(nullptr);
    return own != nullptr && known_.find(own) != 0;
}

} // namespace keel::inline KEEL_ABI::detail
