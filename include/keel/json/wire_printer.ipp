#pragma once

#include <keel/json/wire_printer.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/sort.hpp>
#include <keel/format/kept.hpp>
#include <keel/format/persistent_id.hpp>

#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

wire_printer::wire_printer(json_layout& out, const saved_message& message, const body_index& index,
                           const instance_index& instances, const schema_printer& schema,
                           value_printer& values)
    : out_(out), message_(message), index_(index), schema_(schema), values_(values) {
    if (!message.wires.empty()) {
        assign_wires(instances);
    }
}

void wire_printer::assign_wires(const instance_index& instances) {
    // Each object's position in the text, from 1.
    vector<std::uint32_t> positions(message_.object_count() + 1);
    for (std::size_t index = 0; index < message_.order.size(); ++index) {
        positions[message_.order[index]] = static_cast<std::uint32_t>(index + 1);
    }
    const vector<saved_wire>& wires = message_.wires;
    std::size_t order = 0;
    std::uint32_t last = 0;
    for (std::size_t index = 0; index < wires.size(); ++index) {
        const object_id sender = instances.entry_of(wires[index].sender.id);
        const object_id target = instances.entry_of(wires[index].target.id);
        // The message has each sender's wires together, in the order that they run.
        if (index != 0 && wires[index].sender.id != wires[index - 1].sender.id) {
            order = 0;
            last = 0;
        }
        const bool is_with_target =
            generation_of(message_.id_of(target)) > generation_of(message_.id_of(sender));
        // A load connects the sender's own wires first, and then the others in the text's order.
        const std::uint32_t position = is_with_target ? positions[target] : 0;
        order += position < detail::exchange(last, position) ? 1U : 0U;
        listed_.push_back({index, is_with_target ? target : sender, order});
    }
    const auto place_of = [&](const listed_wire& each) {
        return std::pair{positions[each.listed_by], positions[wires[each.index].sender.id]};
    };
    detail::sort(listed_, [&](const listed_wire& left, const listed_wire& right) {
        return place_of(left) < place_of(right);
    });
}

bool wire_printer::print_listed(json_layout::group& fields, object_id object) {
    fields.key("$wires");
    json_layout::group wires{out_, '[', json_layout::many_lines};
    while (is_next_in(object)) {
        wires.item();
        if (!print_wire(listed_[next_++])) {
            return false;
        }
    }
    wires.close();
    return true;
}

bool wire_printer::print_wire(const listed_wire& listed) {
    const saved_wire& wire = message_.wires[listed.index];
    json_layout::group parts{out_, '{', json_layout::one_line};
    if (wire.sender.id != listed.listed_by) {
        parts.key("from");
        values_.print_handle(wire.sender.id);
    }
    parts.key("signal");
    out_.name(wire.sender.name);
    if (wire.sender.id == listed.listed_by || wire.target.id != listed.listed_by) {
        parts.key("to");
        values_.print_handle(wire.target.id);
    }
    parts.key("slot");
    out_.name(wire.target.name);
    if (!wire.arguments.empty()) {
        parts.key("with");
        values_.move_to(index_.constants_of(listed.index));
        if (!print_constants(wire)) {
            return false;
        }
    }
    for (const auto& [flag, name] :
         {std::pair{wire_is_blocked, "blocked"}, std::pair{wire_is_once, "once"}}) {
        if ((wire.flags & flag) != 0) {
            parts.key(name);
            out_.boolean(true);
        }
    }
    if (listed.order != 0) {
        parts.key("order");
        out_.integer(static_cast<std::int64_t>(listed.order));
    }
    parts.close();
    return true;
}

bool wire_printer::print_constants(const saved_wire& wire) {
    json_layout::group constants{out_, '[', json_layout::one_line};
    for (const saved_wire::argument& each : wire.arguments) {
        constants.item();
        if (!each.is_constant) {
            out_.text += "null";
            continue;
        }
        json_layout::group typed{out_, '{', json_layout::one_line};
        typed.key("$type");
        schema_.print_type(out_, each.type);
        typed.key("$value");
        if (!values_.print(each.type)) {
            return false;
        }
        typed.close();
    }
    constants.close();
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
