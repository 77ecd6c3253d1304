#pragma once

#include <keel/patch/history_waiting_fields.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/core/sort.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/patch/value_comparer.hpp>
#include <keel/patch/value_walker.hpp>

#include <cstdint>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Stops a walk at the first part of a value whose bytes depend on its image.
class portable_value_visitor final : public value_visitor {
public:
    bool meet_handle(const saved_type& /*type*/, std::string_view number) override {
        return number_in(number) == 0;
    }
    bool meet_array(const saved_type& /*type*/, std::string_view /*mention*/) override {
        return false;
    }
    bool meet_choice(const saved_type& /*alternative*/, std::string_view /*index*/) override {
        return false;
    }
};

/// One field's bytes in an image, and those that are to replace them.
struct field_splice {
    message_layout::range place;
    std::string_view bytes;
    /// Where it ends in the new bytes.
    std::size_t new_end = 0;
};

/// Replaces portable values in a partial image, and moves its index to match.
inline void splice_image(graph_image& image, vector<field_splice>& splices) {
    detail::sort(splices, [](const field_splice& left, const field_splice& right) {
        return left.place.begin < right.place.begin;
    });
    byte_buffer bytes;
    std::size_t done = 0;
    for (field_splice& each : splices) {
        bytes.append(image.bytes.data() + done, each.place.begin - done);
        bytes.append(each.bytes.data(), each.bytes.size());
        each.new_end = bytes.size();
        done = each.place.end;
    }
    bytes.append(image.bytes.data() + done, image.bytes.size() - done);

    const auto first_ending_after = [&](std::size_t offset) {
        return first_from(splices, offset + 1,
                          [](const field_splice& each) { return each.place.end; });
    };
    const auto move_offset = [&](std::size_t& offset) {
        if (const field_splice* const next = first_ending_after(offset); next != splices.begin()) {
            offset = offset - next[-1].place.end + next[-1].new_end;
        }
    };
    const auto move_text = [&](std::string_view& text) {
        auto offset = static_cast<std::size_t>(bytes_of(text) - image.bytes.data());
        move_offset(offset);
        text = chars_of({bytes.data() + offset, text.size()});
    };
    // The differ also finds the forms of a replaced value in the image that it is compared with.
    erase_if(image.layout.forms, [&](const message_layout::noted_form& each) {
        const field_splice* const next = first_ending_after(each.offset);
        return next != splices.end() && next->place.begin <= each.offset;
    });
    for (message_layout::noted_form& each : image.layout.forms) {
        move_offset(each.offset);
    }
    for (vector<message_layout::range>* const ranges :
         {&image.layout.records, &image.layout.left_out}) {
        for (message_layout::range& each : *ranges) {
            move_offset(each.begin);
            move_offset(each.end);
        }
    }
    image.array_numbers.clear();
    for (std::size_t index = 0; index < image.arrays.size(); ++index) {
        move_text(image.arrays[index].elements);
        image.array_numbers[image.arrays[index].elements.data()] =
            static_cast<std::uint32_t>(index + 1);
    }
    for (graph_image::wire& each : image.wires) {
        move_text(each.head);
        move_text(each.constants);
    }
    image.bytes = std::move(bytes);
}

/// Whether writing these fields of the object may run one of its setters.
inline bool may_run_setter(const catalog& types, const void* key,
                           const vector<std::string_view>& names) {
    const object_ptr target = lock_owner(id_of_key(key));
    const class_info* const info =
        target.get() != nullptr ? types.find(type_of(*target.get())) : nullptr;
    if (info == nullptr) {
        return true;
    }
    std::size_t members = 0;
    for (const shape* const level : lineage_shapes(*info)) {
        for (const std::string_view name : names) {
            const field_shape* const field = field_named(level->fields, name);
            members += field != nullptr && !field->is_property() ? 1U : 0U;
        }
    }
    return members != names.size();
}

inline value_parts split_fields(value_walker& walker, const image_record& record) {
    return walker.split(record.image.get()->fields_of(record.number),
                        record.image.get()->record_of(record.number));
}

/// The indices of the portable fields that differ between two records, but for those `written`.
inline vector<std::size_t> fields_that_can_wait(const record_change& object,
                                                const vector<std::string_view>& written) {
    const auto& [before, after] = object.sides;
    const vector<const saved_type*>& old_types = before.image.get()->fields_of(before.number);
    const vector<const saved_type*>& new_types = after.image.get()->fields_of(after.number);
    value_walker walker;
    value_comparer comparer{walker};
    portable_value_visitor portable;
    const value_parts olds = split_fields(walker, before);
    const value_parts news = split_fields(walker, after);
    vector<std::size_t> found;
    for (std::size_t index = 0; index < olds.size() && index < news.size(); ++index) {
        std::string_view values[2]{olds[index], news[index]};
        const std::string_view name = old_types[index]->name;
        bool can_wait = values[old_side] != values[new_side] && name == new_types[index]->name &&
                        comparer.is_same_type(*old_types[index], *new_types[index]) &&
                        walker.pass(*old_types[index], values[old_side], &portable) &&
                        walker.pass(*new_types[index], values[new_side], &portable);
        for (const std::string_view each : written) {
            can_wait = can_wait && each != name;
        }
        if (can_wait) {
            found.push_back(index);
        }
    }
    return found;
}

void waiting_fields::find(const catalog& types, const graph_update& update, const patch_data& patch,
                          const vector<object_change>& changes) {
    address_map edited;
    for (std::size_t index = 0; index < changes.size(); ++index) {
        if (const object_change& each = changes[index];
            each.number != 0 && !each.fields.is_whole && !each.fields.is_marked) {
            edited[patch.objects[each.number - 1].id.get()] = static_cast<std::uint32_t>(index + 1);
        }
    }
    for (const record_change& each : update.changes) {
        const std::uint32_t number = edited.find(each.key);
        const auto& [before, after] = each.sides;
        if (number == 0 || !before || !after || before.image.get()->has_kept_data(before.number) ||
            after.image.get()->has_kept_data(after.number)) {
            continue;
        }
        const vector<std::string_view> written =
            written_fields(*patch.schema.get(), changes[number - 1].fields);
        if (vector<std::size_t> found = fields_that_can_wait(each, written);
            !found.empty() && !may_run_setter(types, each.key, written)) {
            fields_.push_back(std::move(found));
            numbers_[each.key] = static_cast<std::uint32_t>(fields_.size());
        }
    }
}

void waiting_fields::hide_in(const graph_update& update) const {
    graph_image& image = *update.image.get();
    value_walker walker;
    vector<field_splice> splices;
    for (const record_change& each : update.changes) {
        const std::uint32_t number = numbers_.find(each.key);
        if (number == 0 || !each.sides[old_side] || !each.sides[new_side]) {
            continue;
        }
        const value_parts olds = split_fields(walker, each.sides[old_side]);
        const value_parts news = split_fields(walker, each.sides[new_side]);
        const vector<const saved_type*>& types = image.fields_of(each.sides[new_side].number);
        portable_value_visitor portable;
        for (const std::size_t index : fields_[number - 1]) {
            // A hook may have changed the field since it was found.
            std::string_view value = olds.size() == news.size() ? news[index] : std::string_view{};
            if (!value.empty() && walker.pass(*types[index], value, &portable)) {
                const auto begin =
                    static_cast<std::size_t>(bytes_of(news[index]) - image.bytes.data());
                splices.push_back({{begin, begin + news[index].size()}, olds[index]});
            }
        }
    }
    if (!splices.empty()) {
        splice_image(image, splices);
    }
}

} // namespace keel::inline KEEL_ABI::detail
