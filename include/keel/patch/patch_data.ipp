#pragma once

#include <keel/patch/patch_data.hpp>

#include <keel/format/schema_reader.hpp>
#include <keel/patch/byte_text.hpp>

namespace keel::inline KEEL_ABI::detail {

result<vector<object_change>> patch_view::changes(load_budget budget) const {
    binary_reader in{input_of(data.changes)};
    in.budget = budget;
    vector<object_change> all;
    while (in.remaining() != 0) {
        if (!read_change(in, is_inverse, all.emplace_back())) {
            return in.failure();
        }
    }
    return all;
}

name_list written_fields(const image_schema& schema, const change& object) {
    name_list names;
    for (const change& each : object.parts) {
        const std::size_t side = each.is_insertion() ? new_side : old_side;
        names.push_back(field_type_of(schema, object, each, side).name);
    }
    return names;
}

result<saved_type> parse_root_type(schema& types, const change::side& root) {
    binary_reader in{input_of(root.key)};
    saved_type type;
    if (!schema_reader{in, types}.read_lone_type(type)) {
        return in.failure();
    }
    return type;
}

} // namespace keel::inline KEEL_ABI::detail
