#pragma once

#include <keel/catalog/member_info.hpp>

#include <keel/codec/attribute_types.hpp>
#include <keel/core/to_std_vector.hpp>
#include <keel/value/inspector.hpp>
#include <keel/wire/port.hpp>

#include <utility>

namespace keel::inline KEEL_ABI {

std::vector<member_info> members_of(const data_type& type) {
    return type ? detail::struct_members_of(*keel_shape(type), nullptr)
                : std::vector<member_info>{};
}

namespace detail {

std::vector<attribute_info> list_attributes(const member_notes& notes) {
    std::vector<attribute_info> listed(attributes_of(notes).size());
    attribute_info* next = listed.data();
    for (const stored_attribute& each : attributes_of(notes)) {
        const attribute_type type = each.type();
        next->type = data_type{type.own};
        next->address = each.address;
        if (type.saved != nullptr) {
            keel_held(next->value).construct(*type.saved, [&](void* storage) {
                type.copy(storage, each.address);
            });
        }
        ++next;
    }
    return listed;
}

inline void fill_notes(member_info& info, const member_notes& notes, shape_source type) {
    info.name = notes.name;
    info.comment = notes.comment();
    info.attributes = list_attributes(notes);
    info.type = data_type{type == nullptr ? nullptr : &type()};
    info.is_transient = notes.is_transient;
    info.is_read_only = notes.is_read_only;
    if (notes.has_range) {
        info.range.emplace(notes.range);
    }
}

std::vector<member_info> struct_members_of(const shape& type, const void* sample) {
    std::vector<member_info> listed(count_fields(type));
    fill_fields(listed.data(), type, sample);
    return listed;
}

std::size_t count_fields(const shape& type) noexcept {
    return type.fields.size() + type.transient_fields.size();
}

void fill_fields(member_info* first, const shape& type, const void* sample) {
    const std::size_t saved = type.fields.size();
    for (std::size_t index = 0; index < count_fields(type); ++index) {
        const field_shape& field =
            index < saved ? type.fields[index] : type.transient_fields[index - saved];
        fill_notes(first[index], field.notes, field.type);
        if (inspector look; sample != nullptr && field.is_reachable()) {
            if (result<value> copy = copy_of(look.field({&type, sample}, field))) {
                first[index].default_value = std::move(*copy);
            }
        }
    }
}

void fill_port(member_info& info, const port& member) {
    info.kind = member.is_signal() ? member_kind::signal : member_kind::slot;
    fill_notes(info, member.notes, member.returns);
    info.is_const = member.is_const;
    info.parameters = std::vector<data_type>(member.parameters.size());
    vector<std::size_t> by_reference;
    for (std::size_t index = 0; index < member.parameters.size(); ++index) {
        info.parameters[index] = data_type{&member.parameters[index].type()};
        if (member.parameters[index].is_mutable) {
            by_reference.push_back(index);
        }
    }
    info.by_reference = to_std_vector(std::move(by_reference));
}

} // namespace detail

} // namespace keel::inline KEEL_ABI
