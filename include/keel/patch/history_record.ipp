#pragma once

#include <keel/patch/history_record.hpp>

#include <keel/core/exchange.hpp>
#include <keel/patch/differ.hpp>
#include <keel/patch/wire_entry.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

bool compare_records(differ& out, const image_record& before, const image_record& after) {
    out.go_by_address();
    return before.number == 0 ? out.compare_roots(*before.image.get(), *after.image.get())
                              : out.compare_objects(*before.image.get(), before.number,
                                                    *after.image.get(), after.number);
}

const vector<mention_finder::mention>& mention_finder::mentions_of(const image_record& record) {
    found_.clear();
    arrays_met_.clear();
    image_ = record.image.get();
    if (!record) {
        return found_;
    }
    if (record.number == 0) {
        std::string_view bytes = image_->root();
        walker.pass(image_->schema.get()->root_type, bytes, this);
        return found_;
    }
    std::string_view bytes = image_->record_of(record.number);
    walker.pass(image_->fields_of(record.number), bytes, this);
    for (const graph_image::wire& each : image_->wires_of(record.number)) {
        add(each.target, false);
        if (std::string_view constants = each.constants; !constants.empty()) {
            pass_constants(walker, parse_wire(*image_->schema.get(), each.head).value(), constants,
                           this);
        }
    }
    return found_;
}

void mention_finder::add(object_id number, bool owns) {
    if (const id_record* const id = image_->id_of(number)) {
        found_.push_back({id, owns});
    } else if (const side_block* const outside = image_->outside_of(number)) {
        found_.push_back({outside, false});
    }
}

bool mention_finder::meet_handle(const saved_type& type, std::string_view number) {
    add(number_in(number), type.code == type_code::ref);
    return true;
}

bool mention_finder::meet_array(const saved_type& type, std::string_view mention_bytes) {
    if (type.parts[0].plain_size != 0) {
        return true;
    }
    std::size_t size = 0;
    const graph_image::array& array = image_->array_at(bytes_of(mention_bytes), size);
    std::string_view elements = array.elements;
    return detail::exchange(arrays_met_[&array], 1) != 0 || walker.pass_array(type, elements, this);
}

void id_swaps::apply_to(const image_record& record) {
    if (!record || detail::exchange(images_done_[record.image.get()], 1) != 0) {
        return;
    }
    graph_image& image = *record.image.get();
    for (const id_record*& each : image.ids) {
        if (const id_record* const later = successor_of(each)) {
            if (&image.id_blocks.back().get()->block() != &later->block()) {
                image.id_blocks.emplace_back(later);
            }
            each = later;
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
