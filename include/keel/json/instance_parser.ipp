#pragma once

#include <keel/json/instance_parser.hpp>

#include <keel/catalog/class_info.hpp>
#include <keel/catalog/lookup.hpp>
#include <keel/codec/type_code.hpp>
#include <keel/core/nearest.hpp>
#include <keel/format/instances.hpp>
#include <keel/json/override_matcher.hpp>
#include <keel/json/rename_history.hpp>
#include <keel/json/spelling.hpp>
#include <keel/json/value_typer.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>

namespace keel::inline KEEL_ABI::detail {

/// The keys of an instance that are not overrides.
inline constexpr std::array<std::string_view, 7> instance_keys{
    "$id", "$class", "$wires", prefab_field, prefix_field, ids_field, members_field};

bool instance_parser::list(node at, node id) {
    const node prefab = tape_.find(at, prefab_field);
    node name = tape_.find(at, "$class");
    node prefix = tape_.find(at, prefix_field);
    if (!tape_.is(prefab, kind::string) || tape_.string(prefab).empty()) {
        return in_.fail_type(prefab, "the key of a prefab, such as \"crate.keel\"", errc::bad_text);
    }
    if ((name != json_tape::none && !in_.require_string(at, "$class", name)) ||
        (prefix != json_tape::none && !in_.require_string(at, prefix_field, prefix))) {
        return false;
    }
    ids_.instances.all.push_back({at, ids_.objects.size(), prefix_of_instance(tape_, at)});
    ids_.add(at, tape_.string(id), member_type(name));
    ids_.objects.back().what = text_object::role::instance;
    return true;
}

draft_definition& instance_parser::member_type(node name) {
    if (!tape_.is(name, kind::string)) {
        return resolver_.implied.class_with(member_class, nullptr, {}, 0);
    }
    draft_definition& base = resolver_.implied.class_with(tape_.string(name), nullptr, {}, name);
    draft_definition& type = resolver_.implied.class_with(member_class, &base, {}, name);
    // With the program's class, a bare constant of a wire can take the type of its parameter.
    if (const class_info* const info =
            type.program_types.empty() ? resolver_.types.find_saved(base.name) : nullptr) {
        type.program_types = lineage_shapes(*info);
    }
    return type;
}

bool instance_parser::list_members() {
    text_instances& instances = ids_.instances;
    if (instances.all.empty()) {
        return true;
    }
    instances.object_count = ids_.objects.size();
    instances.type_without_class = &member_type(json_tape::none);
    return std::all_of(instances.all.begin(), instances.all.end(), [this](text_instance& each) {
        const node listed = tape_.find(each.source, members_field);
        return listed == json_tape::none ||
               (in_.expect(listed, kind::object,
                           R"(ids with their classes, as in {"crate/lid": "Node"})") &&
                tape_.for_each_item(listed, [&](node key) { return list_member(each, key); }));
    });
}

bool instance_parser::list_member(text_instance& owner, node key) {
    if (!tape_.is(key + 1, kind::null) &&
        !in_.expect(key + 1, kind::string, "the name of a class, or null")) {
        return false;
    }
    if (const text_object* const earlier = ids_.find(tape_.string(key))) {
        return fail_repeated_id(in_, key, tape_.find(earlier->source, "$id"));
    }
    if (const text_member* const earlier = ids_.instances.find_member(tape_.string(key))) {
        return fail_repeated_id(in_, key, earlier->id);
    }
    ids_.instances.add_member(tape_, owner, key, member_type(key + 1));
    return true;
}

bool instance_parser::read(text_object& object, value_parser& values) {
    const text_instance& instance = ids_.instances.of(object);
    fields_.clear();
    values_.clear();
    add_own_fields(instance);
    if (!in_.spend_effort(object.source, tape_.end_of(object.source) - object.source) ||
        !tape_.for_each_item(object.source, [this](node key) { return add_override(key); })) {
        return false;
    }
    draft_definition* const base = object.type->bases.empty() ? nullptr : object.type->bases[0];
    object.type = &resolver_.implied.class_with(instance_class, base, fields_, object.source);
    for (std::size_t index = 0; index < values_.size(); ++index) {
        draft_field& field = object.type->fields[index];
        if (field.name == members_field) {
            values.out.put_varint(instance.members.size());
            for (const text_member* const each : instance.members) {
                values.out.put(each->object.number);
            }
        } else if (!values.read(field.type, values_[index])) {
            return in_.errors.blame_field(field.name);
        }
    }
    return true;
}

void instance_parser::add_own_fields(const text_instance& instance) {
    const auto add = [&](std::string_view name, type_code code) -> draft_type* {
        const node value = tape_.find(instance.source, name);
        if (value == json_tape::none && (name != members_field || instance.members.empty())) {
            return nullptr;
        }
        values_.push_back(value);
        return &fields_.push_back({name, {code}, instance.source}).type;
    };
    add(prefab_field, type_code::asset);
    add(prefix_field, type_code::string);
    if (draft_type* const map = add(ids_field, type_code::map)) {
        map->parts = {{type_code::string}, {type_code::string}};
    }
    if (draft_type* const stubs = add(members_field, type_code::list)) {
        stubs->parts = {{type_code::ref}};
    }
}

bool instance_parser::add_override(node key) {
    const std::string_view name = tape_.string(key);
    if (!is_override_name(name)) {
        return std::find(instance_keys.begin(), instance_keys.end(), name) != instance_keys.end() ||
               fail_reserved_key(key);
    }
    draft_type& type = fields_.push_back({name, {}, key}).type;
    node& value = values_.push_back(key + 1);
    if (is_array_of_ids(value) && is_insertion(name)) {
        type = {type_code::list, 0, nullptr, {{type_code::ref}}};
        return true;
    }
    return value_typer{in_, resolver_}.find_type(key + 1, nullptr, type, value) ||
           in_.errors.blame_field(name);
}

bool instance_parser::is_array_of_ids(node at) const {
    return tape_.is(at, kind::array) && tape_.for_each_item(at, [this](node each) {
        return tape_.is(each, kind::string) || tape_.is(each, kind::null);
    });
}

bool instance_parser::fail_reserved_key(node key) {
    nearest_name nearest{tape_.string(key)};
    for (const std::string_view each : instance_keys) {
        nearest.offer(each);
    }
    return in_.fail(
        key, errc::bad_text,
        {"the key \"", tape_.string(key), "\" means nothing in an instance", nearest.hint()});
}

instance_parser::node instance_parser::find_path(std::string_view path) {
    if (ids_.instances.all.empty() || path.empty()) {
        return json_tape::none;
    }
    if (const text_member* const member = ids_.instances.find_member(path)) {
        return member->id;
    }
    // An id may have dots of its own, so each dot may be the one that ends it.
    node found = json_tape::none;
    for (std::size_t end = path.size(); end != 0 && end != std::string_view::npos;
         end = path.rfind('.', end - 1)) {
        const text_object* const object = ids_.find(path.substr(0, end));
        if (object != nullptr && object->what == text_object::role::instance) {
            if (const node key = find_override(object->source, path.substr(end));
                key != json_tape::none) {
                return key;
            }
            found = tape_.find(object->source, prefab_field);
        }
        if (!in_.spend_effort(0, end / 16)) {
            break;
        }
    }
    return found;
}

instance_parser::node instance_parser::find_override(node instance, std::string_view place) const {
    // The error has the name as a save would write it.
    const auto without_spaces = [](std::string name) {
        std::erase(name, ' ');
        return name;
    };
    const std::string wanted = without_spaces(std::string{place.substr(place.empty() ? 0 : 1)});
    const rename_history renames{resolver_.types, nullptr};
    node found = json_tape::none;
    std::size_t longest = 0;
    for (const node value : tape_.values_in(instance)) {
        for (const std::string& each : override_names_since(tape_.string(value - 1), renames)) {
            if (const std::string name = without_spaces(each);
                name.size() > longest && is_within(wanted, name)) {
                longest = name.size();
                found = value - 1;
            }
        }
    }
    return found;
}

} // namespace keel::inline KEEL_ABI::detail
