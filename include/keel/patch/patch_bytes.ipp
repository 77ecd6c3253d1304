#pragma once

#include <keel/patch/patch_bytes.hpp>

#include <keel/archive/options.hpp>
#include <keel/core/error.hpp>
#include <keel/format/id_builder.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/patch/byte_text.hpp>
#include <keel/patch/patch_checker.hpp>

#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

void write_patch(binary_writer& out, const patch_view& patch) {
    const patch_data& data = patch.data;
    out.put(patch_version);
    out.put(static_cast<std::uint8_t>(patch.is_inverse ? 1 : 0));
    out.put(static_cast<std::uint8_t>(data.has_kept_data ? 1 : 0));
    out.put(data.fingerprints[old_side]);
    out.put(data.fingerprints[new_side]);
    out.put_string(patch.schema().tables);
    out.put_varint(data.objects.size());
    for (const patch_object& each : data.objects) {
        id_buffer room;
        out.put_string(each.id.get() != nullptr ? text_of(*each.id.get(), room) : "");
        out.put(static_cast<std::uint8_t>(each.is_moved_to[old_side] ? 1 : 0));
        out.put(static_cast<std::uint8_t>(each.is_moved_to[new_side] ? 1 : 0));
    }
    out.put_varint(data.arrays.size());
    for (const patch_array& each : data.arrays) {
        out.put_string(each.elements);
        out.put(each.hash);
        out.put_varint(each.rank);
    }
    out.put_string(data.changes);
}

/// Reads all that follows the version and the direction, but for the schema, whose tables it gives.
inline bool read_patch_parts(binary_reader& in, patch_data& data, std::string_view& tables) {
    // An id has a block and a batch of its own.
    constexpr std::size_t id_memory = sizeof(patch_object) + sizeof(id_block) + sizeof(id_record) +
                                      sizeof(id_batch) + id_block::text_padding;
    std::size_t count = 0;
    if (!in.get_flag(data.has_kept_data) || !in.get(data.fingerprints[old_side]) ||
        !in.get(data.fingerprints[new_side]) || !in.get_string(tables) || !in.get_count(count) ||
        !in.spend(count, id_memory)) {
        return false;
    }
    for (std::string_view text; data.objects.size() < count;) {
        if (!in.get_string(text) || (text.size() != static_cast<std::uint32_t>(text.size()) &&
                                     !in.fail_damaged("an id is too long"))) {
            return false;
        }
        patch_object& each = data.objects.push_back({make_id(text, nullptr, false)});
        if (!in.get_flag(each.is_moved_to[old_side]) || !in.get_flag(each.is_moved_to[new_side])) {
            return false;
        }
    }
    if (!in.get_count(count) || !in.spend(count, sizeof(patch_array))) {
        return false;
    }
    while (data.arrays.size() < count) {
        patch_array& each = data.arrays.emplace_back();
        if (!in.get_string(each.elements) || !in.get(each.hash) || !in.get_varint(each.rank)) {
            return false;
        }
    }
    return in.get_string(data.changes) &&
           (in.remaining() == 0 || in.fail_damaged("bytes follow a patch"));
}

result<counted_ptr<patch_data>> read_patch(std::string_view bytes, bool& is_inverse) {
    binary_reader in{input_of(bytes)};
    in.budget = budget_for({}, bytes.size());
    std::uint8_t version = 0;
    if (in.get(version) && version != patch_version) {
        return make_error(errc::newer_format,
                          {"the patch has format version ", version, " and this keel reads ",
                           patch_version, "; update the program"});
    }
    counted_ptr<patch_data> made = make_counted<patch_data>();
    std::string_view tables;
    if (!in.get_flag(is_inverse) || !read_patch_parts(in, *made.get(), tables)) {
        const error cause = in.failure();
        return make_error(cause.code(), {cause.reason()});
    }
    result<image_schema_ptr> schema = image_schema::find(tables);
    if (!schema) {
        return make_error(schema.error().code(), {schema.error().reason()});
    }
    made.get()->schema = std::move(*schema);
    const result<void> checked = check_patch(*made.get(), in.budget);
    return checked ? result<counted_ptr<patch_data>>{std::move(made)} : checked.error();
}

} // namespace keel::inline KEEL_ABI::detail
