#pragma once

#include <keel/patch/wire_entry.hpp>

#include <keel/format/message_cursor.hpp>
#include <keel/patch/byte_text.hpp>

#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

result<saved_wire> parse_wire(const image_schema& schema, std::string_view head) {
    binary_reader in{input_of(head)};
    vector<saved_wire> wires;
    if (!read_wire_section(in, *schema.types.get(), wires, [](object_id) { return true; }) ||
        !(wires.size() == 1 || in.fail_damaged("a wire is not one wire"))) {
        return in.failure();
    }
    return std::move(wires[0]);
}

std::string renumbered_head(const saved_wire& wire, object_id sender, object_id target,
                            schema_writer& types) {
    binary_writer head;
    head.put(sender);
    head.put_string(wire.sender.name);
    head.put(target);
    head.put_string(wire.target.name);
    head.put_varint(wire.flags);
    head.put_varint(wire.arguments.size());
    for (const saved_wire::argument& each : wire.arguments) {
        head.put(static_cast<std::uint8_t>(each.is_constant ? 1 : 0));
        if (each.is_constant) {
            types.write_type(head, each.type, {});
        }
    }
    return std::string{chars_of(head)};
}

void renumber_head(std::string& head, object_id sender, object_id target) noexcept {
    auto* const start = reinterpret_cast<std::byte*>(head.data());
    message_cursor in{start + sizeof(object_id)};
    in.string();
    store_number(start, sender);
    store_number(start + (in.next - start), target);
}

bool pass_constants(value_walker& walker, const saved_wire& wire, std::string_view& constants,
                    value_visitor* visitor) {
    bool is_passed = true;
    for (const saved_wire::argument& each : wire.arguments) {
        is_passed = is_passed && (!each.is_constant || walker.pass(each.type, constants, visitor));
    }
    return is_passed;
}

} // namespace keel::inline KEEL_ABI::detail
