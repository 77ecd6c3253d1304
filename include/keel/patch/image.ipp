#pragma once

#include <keel/patch/image.hpp>

#include <keel/codec/lookup.hpp>
#include <keel/core/slice.hpp>
#include <keel/format/message_cursor.hpp>

namespace keel::inline KEEL_ABI::detail {

side_block* graph_image::outside_of(object_id number) const noexcept {
    const outside_object* const found = find_by_number(outside, &outside_object::number, number);
    return found != nullptr && !found->target.get()->expired() ? found->target.get() : nullptr;
}

slice<const graph_image::wire> graph_image::wires_of(object_id sender) const noexcept {
    const wire* const first =
        first_from(wires, sender, [](const wire& each) { return each.sender; });
    const wire* end = first;
    while (end != wires.end() && end->sender == sender) {
        ++end;
    }
    return {first, static_cast<std::size_t>(end - first)};
}

bool graph_image::has_lost_wire(object_id sender) const noexcept {
    return find_sorted(layout.with_lost_wires, sender, [](object_id each) { return each; }) !=
           nullptr;
}

bool graph_image::has_kept_data(object_id number) const noexcept {
    return !layout.with_kept_data.empty() &&
           find_sorted(layout.with_kept_data, number, [](object_id each) { return each; }) !=
               nullptr;
}

const graph_image::array& graph_image::array_at(const std::byte* mention,
                                                std::size_t& size) const noexcept {
    message_cursor in{mention};
    const std::size_t mark = in.count();
    size = static_cast<std::size_t>(in.next - mention);
    if (mark != new_array_mark) {
        return arrays[mark - new_array_mark - 1];
    }
    const array& found = arrays[array_numbers.find(in.next) - 1];
    size += found.elements.size();
    return found;
}

bool graph_image::has_form(const std::byte* value, value_form form) const noexcept {
    using noted = message_layout::noted_form;
    const auto offset = static_cast<std::size_t>(value - bytes.data());
    for (const noted* each =
             first_from(layout.forms, offset, [](const noted& any) { return any.offset; });
         each != layout.forms.end() && each->offset == offset; ++each) {
        if (each->form == form) {
            return true;
        }
    }
    return false;
}

} // namespace keel::inline KEEL_ABI::detail
