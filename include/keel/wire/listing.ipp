#pragma once

#include <keel/wire/listing.hpp>

#include <keel/core/vector.hpp>
#include <keel/object/lifetime.hpp>
#include <keel/wire/far_slot.hpp>
#include <keel/wire/outgoing.hpp>
#include <keel/wire/state.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

inline void fill_info(wire_info& info, const wire_state& wire) {
    info.sender = wire.sender;
    info.signal_name = wire.source->notes.name;
    info.target = wire.target;
    info.slot_name = wire.slot->notes.name;
    info.constants = constants_of(wire);
    info.link = connection{*wire.node};
    if (wire.node->is_far) {
        const far_slot& slot = far_slot::of(*wire.slot);
        info.target = slot.target.get()->lock().get();
        info.slot_name = slot.real->notes.name;
        info.target_key = slot.target.get()->key();
        info.target_id = slot.target.get()->id();
    }
}

std::vector<wire_info> list_wires_from(const any_object& sender) {
    const vector<const wire_state*> wires = outgoing_wires(sender);
    std::vector<wire_info> listed(wires.size());
    for (std::size_t index = 0; index < wires.size(); ++index) {
        fill_info(listed[index], *wires[index]);
    }
    return listed;
}

std::vector<wire_info> list_wires_to(const any_object& target) {
    vector<const wire_state*> newest_first;
    if (const side_block* const side = existing_side_block(target)) {
        side->incoming.for_each([&newest_first](slot_node& node) {
            if (node.is_wire && !node.is_far && is_in_place(wire_node::of(node))) {
                newest_first.push_back(&wire_node::of(node));
            }
        });
    }
    std::vector<wire_info> listed(newest_first.size());
    for (std::size_t index = 0; index < listed.size(); ++index) {
        fill_info(listed[index], *newest_first[listed.size() - 1 - index]);
    }
    return listed;
}

} // namespace keel::inline KEEL_ABI::detail
