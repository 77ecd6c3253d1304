#pragma once

#include <keel/inspect/field_list.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/object/cast.hpp>

#include <string_view>

namespace keel::inline KEEL_ABI::detail {

void field_list::for_each(function_ref<void(const field_shape&, bool)> use) const {
    for (std::size_t index = 0; index < (record_ != nullptr ? 1 : layers_.size()); ++index) {
        const shape& form = record_ != nullptr ? *record_ : layers_[index]->form();
        for (const auto fields : {form.fields, form.transient_fields}) {
            for (const field_shape& field : fields) {
                if (field.is_reachable()) {
                    use(field, form.code == type_code::facet);
                }
            }
        }
    }
}

std::size_t field_list::find(std::size_t index, const field_shape*& found) const {
    std::size_t count = 0;
    for_each([&](const field_shape& field, bool) { found = count++ == index ? &field : found; });
    return count;
}

vector<listed_field> field_list::measure(const void* sample) const {
    vector<listed_field> listed;
    for_each([&](const field_shape& field, bool is_in_facet) {
        const bool has_offset = !field.is_property() && !field.is_in_virtual_base && !is_in_facet;
        listed.push_back({&field, &field.type(),
                          static_cast<std::size_t>(field.type().actions->identity->id),
                          has_offset ? static_cast<const std::byte*>(field.locate(sample)) -
                                           static_cast<const std::byte*>(sample)
                                     : listed_field::no_offset});
    });
    return listed;
}

KEEL_NOINLINE inline const found_name* learn_layout(const catalog& types,
                                                    const any_object& sample) {
    const class_info* const info = types.find(type_of(sample));
    if (info == nullptr) {
        return nullptr;
    }
    known_names& names = names_of(types);
    const vector<listed_field> fields = field_list{*info}.measure(&sample);
    const std::string_view kept = names.constants.keep(
        {reinterpret_cast<const char*>(fields.data()), fields.size() * sizeof(listed_field)});
    const auto* const first = reinterpret_cast<const listed_field*>(kept.data());
    return &names.layouts.add(&keel_identity(info->type()), {},
                              {.info = info, .fields = {first, fields.size()}});
}

const found_name* layout_of(const catalog& types, const any_object& sample) {
    const found_name* const known =
        names_of(types).layouts.find(&keel_identity(type_of(sample)), {});
    return known != nullptr ? known : learn_layout(types, sample);
}

error lacks_class_of(const any_object& target) {
    return not_in_catalog(type_of(target).qualified_name());
}

} // namespace keel::inline KEEL_ABI::detail
