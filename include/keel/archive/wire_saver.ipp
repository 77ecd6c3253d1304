#pragma once

#include <keel/archive/wire_saver.hpp>

#include <keel/archive/existing_wires.hpp>
#include <keel/format/datum_writer.hpp>
#include <keel/wire/outgoing.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace keel::inline KEEL_ABI::detail {

void wire_saver::write_all(vector<numbered_object>& senders) {
    if (out_.layout != nullptr) {
        out_.layout->constants = out_.buffer().size();
    }
    sort_by_id(senders);
    for (std::size_t index = 0; index < senders.size() && out_.keep_going(); ++index) {
        write_wires_of(senders[index]);
    }
    if (out_.has_pending()) {
        out_.fail(errc::bad_value, "a wire's constant owns an object");
    }
}

void wire_saver::write_wires_of(numbered_object sender) {
    const kept_data* const kept = kept_of(*sender.source);
    // How many of the wires that `wires_made` counts are still there.
    std::uint64_t remaining = kept == nullptr ? 0 : kept->wires.size();
    const auto write_working = [&](const wire_state& wire) {
        write(sender.id, wire);
        remaining += wire.order != order_from_file ? 1U : 0U;
    };
    for_each_wire_in_order(*sender.source, wires_, write_working,
                           [&](const kept_wire& wire, std::size_t) { write(sender.id, wire); });
    const side_block* const side = existing_side_block(*sender.source);
    const bool has_lost_wire = side != nullptr && remaining < side->wires_made;
    needs_ports = needs_ports || has_lost_wire;
    if (out_.layout != nullptr && has_lost_wire) {
        out_.layout->with_lost_wires.push_back(sender.id);
    }
    if (out_.layout != nullptr && kept != nullptr) {
        out_.layout->with_kept_data.push_back(sender.id);
    }
}

void wire_saver::write(object_id sender, const wire_state& wire) {
    side_block* const target = existing_side_block(*wire.target);
    if (target == nullptr ||
        !write_ends(sender, wire.source->notes.name, *target, wire.slot->notes.name)) {
        return;
    }
    if (wire.node->is_far) {
        out_.note_link(*far_slot::of(*wire.slot).target.get(), 0);
    }
    listed_.put_varint((wire.node->is_blocked ? wire_is_blocked : 0) |
                       (wire.node->is_once ? wire_is_once : 0));
    // The list of arguments ends with the last one that is a constant.
    std::size_t count = wire.feeds.size();
    while (count != 0 && !wire.feeds[count - 1].is_constant) {
        --count;
    }
    listed_.put_varint(count);
    for (std::size_t index = 0; index < count; ++index) {
        const feed& argument = wire.feeds[index];
        listed_.put(static_cast<std::uint8_t>(argument.is_constant ? 1 : 0));
        if (argument.is_constant) {
            const part item = wire.slot->wiring->view(argument.constant);
            item.type->actions->write(out_, item.address);
            schema_.signs_characters = schema_.signs_characters || out_.has_negative_character;
            schema_.write_type(listed_, *item.type);
        }
    }
}

void wire_saver::write(object_id sender, const kept_wire& wire) {
    if (!write_ends(sender, wire.signal_name, *wire.target.get(), wire.slot_name)) {
        return;
    }
    listed_.put_varint(wire.flags);
    listed_.put_varint(wire.constants.size());
    for (const std::optional<kept_value>& constant : wire.constants) {
        listed_.put(static_cast<std::uint8_t>(constant ? 1 : 0));
        if (constant) {
            schema_.write_type(listed_, constant->type, constant->source);
            datum_writer::write(out_, constant->type, constant->value);
        }
    }
}

bool wire_saver::write_ends(object_id sender, std::string_view signal_name, side_block& target,
                            std::string_view slot_name) {
    object_id id = out_.id_of_target(target);
    const std::string far_name =
        id == 0 && others != nullptr ? others->slot_name(target, slot_name) : "";
    if (!far_name.empty()) {
        out_.has_link = true;
        id = sender;
        slot_name = far_name;
    }
    if (id != 0) {
        listed_.put(sender);
        listed_.put_string(signal_name);
        listed_.put(id);
        listed_.put_string(slot_name);
    }
    return id != 0;
}

} // namespace keel::inline KEEL_ABI::detail
