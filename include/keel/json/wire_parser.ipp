#pragma once

#include <keel/json/wire_parser.hpp>

#include <keel/catalog/class_info.hpp>
#include <keel/catalog/lookup.hpp>
#include <keel/catalog/member_info.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/core/error.hpp>
#include <keel/core/slice.hpp>
#include <keel/format/kept.hpp>
#include <keel/json/number_parsing.hpp>
#include <keel/json/value_typer.hpp>
#include <keel/wire/feeds.hpp>
#include <keel/wire/port.hpp>

#include <algorithm>
#include <tuple>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

bool wire_parser::read_list(node list, text_object* listed_by, text_ids& ids) {
    return list == json_tape::none ||
           (in_.expect(list, kind::array, "an array of wires") &&
            tape_.for_each_item(list, [&](node each) { return read_wire(each, listed_by, ids); }));
}

void wire_parser::sort() {
    std::sort(wires_.begin(), wires_.end(), [](const text_wire& left, const text_wire& right) {
        return std::tie(left.sender->number, left.order, left.is_listed_elsewhere, left.source) <
               std::tie(right.sender->number, right.order, right.is_listed_elsewhere, right.source);
    });
}

bool wire_parser::write(binary_writer& out, vector<source_mark>& marks, value_parser& values,
                        draft_writer& schema) {
    for (text_wire& wire : wires_) {
        if (wire.sender->number == 0 || wire.target->number == 0) {
            continue;
        }
        marks.push_back({out.buffer().size(), wire.source});
        out.put(wire.sender->number);
        out.put_string(tape_.string(wire.signal_name));
        out.put(wire.target->number);
        out.put_string(tape_.string(wire.slot_name));
        out.put_varint(wire.flags);
        out.put_varint(wire.constants.size());
        for (constant& each : wire.constants) {
            out.put(static_cast<std::uint8_t>(each.value == json_tape::none ? 0 : 1));
            if (each.value != json_tape::none) {
                if (!values.read(each.type, each.value)) {
                    return false;
                }
                schema.write_type(out, each.type);
            }
        }
    }
    return true;
}

bool wire_parser::read_wire(node at, text_object* listed_by, text_ids& ids) {
    text_wire wire{at, listed_by, listed_by};
    const auto read_end = [&](std::string_view key, text_object*& end) {
        node id = tape_.find(at, key);
        return (id == json_tape::none && listed_by != nullptr) ||
               (in_.require(at, key, id) && ids.find_object(in_, id, end));
    };
    const bool is_read =
        in_.expect_keys(at, {"from", "signal", "to", "slot", "with", "blocked", "once", "order"}) &&
        read_end("from", wire.sender) && read_end("to", wire.target) &&
        in_.require_string(at, "signal", wire.signal_name) &&
        in_.require_string(at, "slot", wire.slot_name) &&
        read_flag(wire, "blocked", wire_is_blocked) && read_flag(wire, "once", wire_is_once) &&
        read_order(wire) && read_constants(wire);
    if (!is_read) {
        return false;
    }
    wire.is_listed_elsewhere = listed_by == nullptr || wire.sender->source != listed_by->source;
    wires_.push_back(std::move(wire));
    return true;
}

bool wire_parser::read_flag(text_wire& wire, std::string_view key, std::size_t flag) {
    const node given = tape_.find(wire.source, key);
    if (tape_.is_true(given)) {
        wire.flags |= flag;
    }
    return given == json_tape::none || in_.expect(given, kind::boolean, "true or false");
}

bool wire_parser::read_order(text_wire& wire) {
    const node order = tape_.find(wire.source, "order");
    return order == json_tape::none || get_whole_number(tape_, order, wire.order) ||
           in_.fail_type(order, "a whole number", errc::bad_text);
}

bool wire_parser::read_constants(text_wire& wire) {
    const node with = tape_.find(wire.source, "with");
    return with == json_tape::none ||
           (in_.expect(with, kind::array, "an array of constants") &&
            tape_.for_each_item(with, [&](node each) { return read_constant(wire, each); }));
}

vector<const port*> wire_parser::possible_slots(const text_wire& wire) {
    const draft_definition& type = *wire.target->type;
    if (wire.target->what != text_object::role::ordinary && type.bases.empty()) {
        const auto [known, is_new] = slots_by_name_.try_emplace(tape_.string(wire.slot_name));
        if (is_new) {
            for (const class_info* const each : resolver_.types.classes()) {
                known->second.push_back(
                    find_port(*each, known->first, member_kind::slot).value_or(nullptr));
            }
            detail::erase(known->second, nullptr);
        }
        return known->second;
    }
    const class_info* const info = type.program_types.empty()
                                       ? nullptr
                                       : resolver_.types.find(type.program_types.back()->name);
    const port* const slot = find_renamed(
        tape_.string(wire.slot_name), slice_of(type.program_types), [&](std::string_view name) {
            return info == nullptr ? nullptr
                                   : find_port(*info, name, member_kind::slot).value_or(nullptr);
        });
    return slot != nullptr ? vector<const port*>{slot} : vector<const port*>{};
}

const shape* wire_parser::next_parameter(const text_wire& wire) {
    const shape* wanted = nullptr;
    for (const port* const slot : possible_slots(wire)) {
        if (wire.constants.size() < slot->parameters.size()) {
            const shape& type = slot->parameters[wire.constants.size()].type();
            if (wanted != nullptr && wanted != &type) {
                return nullptr;
            }
            wanted = &type;
        }
    }
    return wanted != nullptr && wanted->actions->write != nullptr ? wanted : nullptr;
}

bool wire_parser::read_constant(text_wire& wire, node at) {
    const shape* const wanted = next_parameter(wire);
    constant& made = wire.constants.emplace_back();
    if (tape_.is(at, kind::null)) {
        return true;
    }
    const bool has_type = value_typer::has_type(tape_, at);
    if (!has_type && wanted != nullptr) {
        made.value = at;
        made.type = is_object_constant(*wanted) ? draft_type{type_code::weak}
                                                : resolver_.program.from_shape(*wanted);
        return true;
    }
    // The parameter is unknown or takes any value, so the type follows from the kind of JSON. The
    // class of an object in an instance may be known only to its prefab.
    if (!has_type && tape_.is_container(at) && wire.target->what == text_object::role::ordinary) {
        return in_.fail(at, errc::unknown_name,
                        {resolver_.has_only_schema()
                             ? "this constant has no type; give it"
                             : "this program has no such parameter of the slot; correct the wire, "
                               "or give the constant",
                         " as {\"$type\": ..., \"$value\": ...}"});
    }
    return value_typer{in_, resolver_}.find_type(at, wanted, made.type, made.value);
}

} // namespace keel::inline KEEL_ABI::detail
