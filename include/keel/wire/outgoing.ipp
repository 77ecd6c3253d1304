#pragma once

#include <keel/wire/outgoing.hpp>

#include <keel/core/exchange.hpp>
#include <keel/object/lifetime.hpp>
#include <keel/wire/from_signal.hpp>

#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

bool is_in_place(const wire_state& wire) {
    return wire.is_hooked() && wire.node->function != nullptr &&
           wire.node->list == &keel_slot_list(wire.source->locate(*wire.sender));
}

bool has_wires(const any_object& sender) noexcept {
    const side_block* const side = existing_side_block(sender);
    return side != nullptr && side->outgoing != nullptr;
}

vector<const wire_state*> outgoing_wires(const any_object& sender) {
    vector<const wire_state*> found;
    list_outgoing_wires(sender, found);
    return found;
}

void list_outgoing_wires(const any_object& sender, vector<const wire_state*>& found) {
    found.clear();
    const side_block* const side = existing_side_block(sender);
    for (const list_hook* each = side == nullptr ? nullptr : side->outgoing; each != nullptr;
         each = each->next_hook()) {
        if (const auto* const wire = static_cast<const wire_state*>(each); is_in_place(*wire)) {
            found.push_back(wire);
        }
    }
    // The list has the newest first.
    for (std::size_t index = 0; index < found.size() / 2; ++index) {
        detail::swap_values(found[index], found[found.size() - 1 - index]);
    }
}

compound constants_of(const wire_state& wire) {
    compound constants;
    for (std::size_t index = 0; index < wire.feeds.size(); ++index) {
        if (wire.feeds[index].is_constant) {
            while (constants.size() < index) {
                constants.push_back(from_signal);
            }
            constants.push_back(wire.feeds[index].constant);
        }
    }
    return constants;
}

} // namespace keel::inline KEEL_ABI::detail
