#pragma once

#include <keel/catalog/lookup.hpp>

#include <keel/codec/lookup.hpp>
#include <keel/codec/type_text.hpp>
#include <keel/core/nearest.hpp>
#include <keel/core/slice.hpp>
#include <keel/object/cast.hpp>

namespace keel::inline KEEL_ABI::detail {

result<const class_info*> class_of(const catalog& types, const any_object& target) {
    if (const class_info* const info = types.find(type_of(target))) {
        return info;
    }
    return not_in_catalog(type_of(target).qualified_name());
}

result<const class_info*> creatable(const class_info* found, std::string_view name) {
    if (found == nullptr) {
        return not_in_catalog(name);
    }
    if (!found->can_create()) {
        return keel_cannot_create(*found);
    }
    return found;
}

vector<const shape*> lineage_shapes(const class_info& info) {
    vector<const shape*> shapes;
    for (const class_layer* const layer : keel_layers(info)) {
        shapes.push_back(&layer->form());
    }
    return shapes;
}

KEEL_COLD inline error no_such_port(const class_info& info, std::string_view name,
                                    bool wants_signal) {
    nearest_name nearest{name};
    for (const class_layer* const layer : keel_layers(info)) {
        for (const port* const each : layer->ports) {
            if (each->is_signal() || !wants_signal) {
                nearest.offer(each->notes.name);
            }
        }
    }
    return make_error(
        errc::unknown_name,
        {info.name(), wants_signal ? " has no signal " : " has no slot ", name, nearest.hint()});
}

result<const port*> find_port(const class_info& info, std::string_view name, member_kind kind) {
    const bool wants_signal = kind == member_kind::signal;
    for (const class_layer* const layer : keel_layers(info)) {
        for (const port* const each : layer->ports) {
            if ((each->is_signal() || !wants_signal) && each->notes.name == name) {
                return each;
            }
        }
    }
    return no_such_port(info, name, wants_signal);
}

/// Searches each of the types in turn. `owner_name` is for the error.
inline result<const field_shape*>
find_field_in(slice<const shape* const> types, std::string_view owner_name, std::string_view name) {
    for (const shape* const type : types) {
        for (const auto fields : {type->fields, type->transient_fields}) {
            if (const field_shape* const field = field_named(fields, name)) {
                if (!field->is_reachable()) {
                    return make_error(errc::wrong_type,
                                      {"this transient member's type has no description"});
                }
                return field;
            }
        }
    }
    nearest_name nearest{name};
    for (const shape* const type : types) {
        for (const auto fields : {type->fields, type->transient_fields}) {
            for (const field_shape& field : fields) {
                nearest.offer(field.notes.name);
            }
        }
    }
    return make_error(errc::unknown_name, {owner_name, " has no field ", name, nearest.hint()});
}

result<const field_shape*> find_field(const class_info& info, std::string_view name) {
    const vector<const shape*> lineage = lineage_shapes(info);
    return find_field_in({lineage.data(), lineage.size()}, info.name(), name);
}

result<const field_shape*> find_field(const shape& type, std::string_view name) {
    const shape* const only = &type;
    return find_field_in({&only, 1}, type_text(type), name);
}

/// Whether the member is at the same offset in objects of every class derived from `info`.
inline bool has_fixed_offset(const class_info& info, const field_shape& member) noexcept {
    for (const class_layer* const layer : keel_layers(info)) {
        for (const auto fields : {layer->form().fields, layer->form().transient_fields}) {
            if (layer->type->is_facet() && field_named(fields, member.notes.name) == &member) {
                return false;
            }
        }
    }
    return !member.is_in_virtual_base;
}

result<const found_name*> learn_field(const catalog& types, const type_info& type,
                                      const any_object& sample, std::string_view name) {
    const class_info* const info = types.find(type);
    if (info == nullptr) {
        return not_in_catalog(type.qualified_name());
    }
    const result<const field_shape*> found = find_field(*info, name);
    if (!found) {
        return found.error();
    }
    const field_shape& field = **found;
    const bool needs_anchor = !field.is_property() && !has_fixed_offset(*info, field);
    return &names_of(types).fields.add(&keel_identity(info->type()), name,
                                       found_name::of_field(info, field,
                                                            needs_anchor ? &field : nullptr,
                                                            &sample, field.locate(&sample)));
}

result<const found_name*> learn_port(const catalog& types, const any_object& sample,
                                     std::string_view name, member_kind kind) {
    if (const found_name* const known = known_port(types, sample, name, kind)) {
        return known;
    }
    const result<const class_info*> info = class_of(types, sample);
    const result<const port*> member = info ? find_port(**info, name, kind) : info.error();
    if (!member) {
        return member.error();
    }
    return &names_of(types).ports.add(&keel_identity((*info)->type()), name, {*info, *member});
}

} // namespace keel::inline KEEL_ABI::detail
