#pragma once

#include <keel/archive/wire_section.hpp>

#include <keel/format/kept.hpp>
#include <keel/format/schema_reader.hpp>

namespace keel::inline KEEL_ABI::detail {

KEEL_NOINLINE inline bool read_wire_end(binary_reader& in, saved_wire::end& end,
                                        function_ref<bool(object_id)> is_listed) {
    return in.get(end.id) &&
           (is_listed(end.id) ||
            in.fail_damaged("a wire names an object that is not in the file")) &&
           in.get_string(end.name);
}

bool read_wire_section(decoder& in, schema& known, vector<saved_wire>& wires) {
    return read_wire_section(in, known, wires, [&in](object_id id) {
        return id != 0 && id <= in.objects.size() &&
               in.objects[id - 1].reached != decoder::stage::vacant;
    });
}

bool read_wire_section(binary_reader& in, schema& known, vector<saved_wire>& wires,
                       function_ref<bool(object_id)> is_listed) {
    while (in.remaining() != 0) {
        saved_wire& wire = wires.emplace_back();
        wire.offset = in.offset();
        std::size_t count = 0;
        if (!read_wire_end(in, wire.sender, is_listed) ||
            !read_wire_end(in, wire.target, is_listed) ||
            !in.get_index(wire.flags, (wire_is_blocked | wire_is_once) + 1) ||
            !in.get_count(count) || !in.spend(count + 2, 2 * sizeof(kept_value))) {
            return false;
        }
        while (wire.arguments.size() < count) {
            saved_wire::argument& next = wire.arguments.emplace_back();
            if (!in.get_flag(next.is_constant) ||
                (next.is_constant && !schema_reader{in, known}.read_lone_type(next.type))) {
                return false;
            }
        }
    }
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
