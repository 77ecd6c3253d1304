#pragma once

#include <keel/json/text_outline.hpp>

#include <keel/codec/encoder.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/core/error.hpp>
#include <keel/core/number.hpp>
#include <keel/json/number_parsing.hpp>
#include <keel/json/spelling.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

json_tape::node find_schema_address(const json_tape& tape) {
    const json_tape::node address = tape.find(0, "$schema");
    return tape.is(address, json_tape::kind::string) ? address : json_tape::none;
}

bool has_outline(const json_tape& tape) {
    const auto has = [&](json_tape::node object, std::string_view key) {
        return tape.find(object, key) != json_tape::none;
    };
    const json_tape::node all = tape.find(0, "objects");
    return has(0, "keel") || has(0, "root") || has(0, "schema") ||
           (tape.is(all, json_tape::kind::array) && tape.end_of(all) != all + 1 &&
            has(all + 1, "$class"));
}

bool text_outline::read(const shape* wanted) {
    const node schema = tape_.find(0, "schema");
    const node version = tape_.find(0, "keel");
    const bool has_keel_keys = has_outline(tape_);
    // A value that owns no objects, such as a struct of settings, needs no "root" around it.
    if (!has_keel_keys && wanted != nullptr &&
        (!is_handle(wanted->code) || tape_.is(0, kind::null))) {
        root_type = resolver_.program.from_shape(*wanted);
        return true;
    }
    if (version != json_tape::none && !tape_.is_number(version)) {
        return in_.fail_type(version, "the text's version, as a number", errc::bad_text);
    }
    if (version != json_tape::none && whole_number(tape_, version) != any_number{text_version}) {
        return in_.fail(version, errc::newer_format,
                        {"the file has text version ", tape_.describe(version),
                         " and this keel reads ", text_version, "; update the program"});
    }
    if (!has_keel_keys) {
        return in_.fail(0, errc::foreign_file,
                        {"this is JSON, but not a keel file: it has no \"root\""});
    }
    return in_.expect_keys(0, {"keel", "root", "objects", "wires", "arrays", "ports", "schema"}) &&
           in_.require(0, "root", root) &&
           (schema == json_tape::none || resolver_.schema.open(schema)) &&
           read_root_type(tape_.find(schema, "root"), wanted) &&
           list_arrays(tape_.find(0, "arrays")) && list_objects(tape_.find(0, "objects")) &&
           list_wires() && list_ports(tape_.find(0, "ports"));
}

bool text_outline::read_root_type(node declared, const shape* wanted) {
    if (declared != json_tape::none) {
        return resolver_.read_declared(declared, root_type, wanted);
    }
    if (wanted != nullptr) {
        root_type = resolver_.program.from_shape(*wanted);
        return true;
    }
    if (tape_.is(root, kind::string)) {
        const bool is_id = tape_.find(0, "objects") != json_tape::none;
        root_type = draft_type{is_id ? type_code::ref : type_code::string};
        return true;
    }
    return in_.fail(root, errc::wrong_type,
                    {"the file's schema does not give the root's type; ", missing_type_advice});
}

bool text_outline::list_arrays(node all) {
    return all == json_tape::none ||
           (in_.expect(all, kind::object, "an object") && tape_.for_each_item(all, [&](node key) {
               return ids.arrays.emplace(tape_.string(key), text_array{key}).second;
           }));
}

bool text_outline::list_objects(node all) {
    if (all == json_tape::none || !in_.expect(all, kind::array, "an array of objects")) {
        return all == json_tape::none;
    }
    ids.reserve(tape_.count(all));
    const bool is_listed =
        tape_.for_each_item(all, [this](node each) { return list_object(each); });
    // A repeated id is earlier in the text than an error that has ended the list.
    const text_object* const repeated = ids.make_index();
    return repeated == nullptr ? is_listed : fail_repeated_id(*repeated);
}

bool text_outline::list_object(node at) {
    if (!in_.expect(at, kind::object, "an object")) {
        return false;
    }
    tape_.prefetch_beyond(at);
    node id = json_tape::none;
    node type = json_tape::none;
    tape_.for_each_item(at, [&](node key) {
        const std::string_view name = tape_.string(key);
        if (name == "$id") {
            id = key + 1;
        } else if (name == "$class") {
            type = key + 1;
        } else if (name == "$wires") {
            wire_lists_.push_back({ids.objects.size(), key + 1});
        }
        return true;
    });
    draft_definition* definition = nullptr;
    if (!(tape_.is(id, kind::string) || in_.require_string(at, "$id", id)) ||
        !(tape_.is(type, kind::string) || in_.require_string(at, "$class", type)) ||
        !resolver_.find_class(type, definition)) {
        return false;
    }
    ids.add(at, tape_.string(id), *definition);
    return true;
}

bool text_outline::fail_repeated_id(const text_object& repeated) {
    const std::string_view id = ids.id_of(repeated);
    const error earlier = in_.locate({errc::bad_text, ""}, tape_.find(ids.find(id)->source, "$id"));
    return in_.fail(
        tape_.find(repeated.source, "$id"), errc::bad_text,
        {"the id \"", id, "\" is already that of the object on line ", earlier.line().value_or(0)});
}

bool text_outline::list_ports(node all) {
    return all == json_tape::none ||
           (in_.expect(all, kind::array, "an array") && tape_.for_each_item(all, [&](node each) {
               if (!in_.expect(each, kind::string, "a signal or a slot, as in \"Door.open\"")) {
                   return false;
               }
               ports.put_string(tape_.string(each));
               return true;
           }));
}

bool text_outline::list_wires() {
    for (const wire_list& each : wire_lists_) {
        if (!wires.read_list(each.wires, &ids.objects[each.object], ids)) {
            return false;
        }
    }
    if (!wires.read_list(tape_.find(0, "wires"), nullptr, ids)) {
        return false;
    }
    wires.sort();
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
