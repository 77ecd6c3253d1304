#pragma once

#include <keel/json/instance_index.hpp>

#include <keel/codec/type_code.hpp>
#include <keel/format/instances.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/json/characters.hpp>
#include <keel/json/spelling.hpp>

#include <algorithm>

namespace keel::inline KEEL_ABI::detail {

/// Whether `"$class"` can stand for the bases of an instance or a stub.
inline bool has_only_named_base(const saved_definition& type) noexcept {
    return type.bases.empty() ||
           (type.bases.size() == 1 && type.bases[0]->code == type_code::object &&
            type.bases[0]->bases.empty() && type.bases[0]->fields.empty());
}

instance_index::instance_index(const saved_message& message, const body_index& index)
    : message_(message), index_(index) {
    if (!message.has_instances) {
        return;
    }
    entries_.resize(message.object_count() + 1);
    for (const object_id each : message.order) {
        add_if_regular(each);
    }
}

vector<instance_field> instance_index::fields_of(object_id instance) const {
    const vector<saved_type>& all = message_.class_of(instance).fields;
    const std::byte* const* bound = index_.field_bounds_of(instance);
    vector<instance_field> fields;
    fields.reserve(all.size());
    for (const saved_type& field : all) {
        fields.push_back({field.name, &field, {bound[0], bound[1]}});
        ++bound;
    }
    return fields;
}

void instance_index::add_if_regular(object_id object) {
    if (!has_instance_layout(message_.class_of(object))) {
        return;
    }
    for (const instance_field& each : fields_of(object)) {
        if (each.name == prefab_field || each.name == prefix_field) {
            const std::string_view text = message_cursor{each.bytes.data()}.string();
            if (!is_utf8(text) || (text.empty() && each.name == prefab_field)) {
                return;
            }
        } else if (each.name == members_field && !add_members(object, each)) {
            return;
        }
    }
    entries_[object] = object;
}

bool instance_index::has_instance_layout(const saved_definition& type) {
    const saved_type* next = type.fields.begin();
    // Passes over the next field if it has this name and type. `part` is the type of all its parts.
    const auto pass = [&](std::string_view name, type_code code, type_code part = {}) {
        const bool is_next =
            next != type.fields.end() && next->name == name && next->code == code &&
            std::all_of(next->parts.begin(), next->parts.end(),
                        [part](const saved_type& each) { return each.code == part; });
        next += is_next ? 1 : 0;
        return is_next;
    };
    if (type.name != instance_class || !has_only_named_base(type) ||
        !pass(prefab_field, type_code::asset)) {
        return false;
    }
    pass(prefix_field, type_code::string);
    pass(ids_field, type_code::map, type_code::string);
    pass(members_field, type_code::list, type_code::ref);
    return std::all_of(next, type.fields.end(), [](const saved_type& field) {
        return field.code != type_code::omissible && is_override_name(field.name);
    });
}

bool instance_index::is_unlisted_stub(object_id object) const {
    if (object == 0 || entries_[object] != 0) {
        return false;
    }
    const saved_definition& type = message_.class_of(object);
    return type.name == member_class && type.fields.empty() && has_only_named_base(type);
}

bool instance_index::add_members(object_id instance, const instance_field& members) {
    message_cursor in{members.bytes.data()};
    const std::size_t count = in.count();
    for (message_cursor first = in; in.next != first.next + (count * sizeof(object_id));) {
        const object_id member = in.object_number();
        if (!is_unlisted_stub(member)) {
            while (first.next + sizeof(object_id) != in.next) {
                entries_[first.object_number()] = 0;
            }
            return false;
        }
        entries_[member] = instance;
    }
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
