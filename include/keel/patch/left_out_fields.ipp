#pragma once

#include <keel/patch/left_out_fields.hpp>

#include <keel/codec/binary.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/core/sort.hpp>
#include <keel/patch/byte_text.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

std::string left_out_key(const graph_image& image, object_id number, value_walker& walker) {
    const vector<message_layout::range>& all = image.layout.left_out;
    const message_layout::range record = image.layout.records[number - 1];
    const message_layout::range* next =
        first_from(all, record.begin, [](const message_layout::range& each) { return each.begin; });
    if (next == all.end() || next->begin >= record.end) {
        return {};
    }
    const vector<const saved_type*>& types = image.fields_of(number);
    const value_parts values = walker.split(types, image.record_of(number));
    vector<left_out_field> found;
    for (std::size_t index = 0; index < values.size() && next != all.end(); ++index) {
        if (values[index].data() == image.chars_at(*next).data()) {
            found.push_back({types[index]->name, values[index].substr(1)});
            ++next;
        }
    }
    detail::sort(found, [](const left_out_field& left, const left_out_field& right) {
        return left.name < right.name;
    });
    binary_writer out;
    for (const left_out_field& each : found) {
        out.put_string(each.name);
        out.put_string(each.value);
    }
    return std::string{chars_of(out)};
}

vector<left_out_field> left_out_in(std::string_view key) {
    vector<left_out_field> found;
    binary_reader in{input_of(key)};
    for (left_out_field next;
         in.remaining() != 0 && in.get_string(next.name) && in.get_string(next.value);) {
        found.push_back(next);
    }
    return found;
}

void follow_left_out(const change& object, kept_data& kept) {
    if (object.is_insertion()) {
        kept.untouched.clear();
    }
    for (const std::size_t side : {old_side, new_side}) {
        for (const left_out_field& each : left_out_in(object.sides[side].key)) {
            for (const kept_class::field& field : kept.layout.get()->fields) {
                if (!field.is_omissible || field.name() != each.name) {
                    continue;
                }
                erase_if(kept.untouched,
                         [&](const untouched_field& old) { return old.field == field.current; });
                if (side == new_side) {
                    kept.untouched.push_back({field.current, std::string{each.value}});
                }
            }
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
