#pragma once

#include <keel/json/text_outline.hpp>

#include <keel/codec/encoder.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/core/error.hpp>
#include <keel/format/instances.hpp>
#include <keel/json/number_parsing.hpp>
#include <keel/json/spelling.hpp>

#include <cstdint>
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
            (has(all + 1, "$class") || has(all + 1, prefab_field)));
}

bool text_outline::read(const shape* wanted) {
    const node schema = tape_.find(0, "schema");
    const bool has_keel_keys = has_outline(tape_);
    // A value that owns no objects, such as a struct of settings, needs no "root" around it.
    if (!has_keel_keys && wanted != nullptr &&
        (!is_handle(wanted->code) || tape_.is(0, kind::null))) {
        root_type = resolver_.program.from_shape(*wanted);
        return true;
    }
    if (!check_version(tape_.find(0, "keel"))) {
        return false;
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

bool text_outline::check_version(node version) {
    if (version == json_tape::none) {
        return true;
    }
    if (!tape_.is_number(version)) {
        return in_.fail_type(version, "the text's version, as a number", errc::bad_text);
    }
    std::int64_t number = 0;
    return (get_whole_number(tape_, version, number) && number >= first_text_version &&
            number <= newest_text_version) ||
           in_.fail(version, errc::newer_format,
                    {"the file has text version ", tape_.describe(version),
                     " and this keel reads up to ", newest_text_version, "; update the program"});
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
    if (repeated != nullptr) {
        return fail_repeated_id(in_, tape_.find(repeated->source, "$id"),
                                tape_.find(ids.find(ids.id_of(*repeated))->source, "$id"));
    }
    return is_listed && instances.list_members();
}

bool text_outline::list_object(node at) {
    if (!in_.expect(at, kind::object, "an object")) {
        return false;
    }
    tape_.prefetch_beyond(at);
    node id = json_tape::none;
    node type = json_tape::none;
    bool is_instance = false;
    tape_.for_each_item(at, [&](node key) {
        const std::string_view name = tape_.string(key);
        if (!name.starts_with('$')) {
            return true;
        }
        if (name == "$id") {
            id = key + 1;
        } else if (name == "$class") {
            type = key + 1;
        } else if (name == "$wires") {
            wire_lists_.push_back({ids.objects.size(), key + 1});
        } else if (name == prefab_field) {
            is_instance = true;
        }
        return true;
    });
    if (is_instance) {
        return in_.require_string(at, "$id", id) && instances.list(at, id);
    }
    draft_definition* definition = nullptr;
    if (!(tape_.is(id, kind::string) || in_.require_string(at, "$id", id)) ||
        !(tape_.is(type, kind::string) || in_.require_string(at, "$class", type)) ||
        !resolver_.find_class(type, definition)) {
        return false;
    }
    ids.add(at, tape_.string(id), *definition);
    return true;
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
