#pragma once

#include <keel/instance/shared_value_pairs.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

void shared_value_pairs::count(const graph_image& image) {
    image_ = &image;
    std::string_view bytes = image.root();
    walker_.pass(image.schema.get()->root_type, bytes, this);
    for (object_id number = 1; number <= image.classes.size(); ++number) {
        bytes = image.record_of(number);
        walker_.pass(image.fields_of(number), bytes, this);
    }
}

bool shared_value_pairs::may_pair(const graph_image::array& in_prefab,
                                  const graph_image::array& living) {
    if (living.shared.address == nullptr || living.is_computed) {
        return true;
    }
    if (mentions_.find(&living) > mentions_.find(&in_prefab)) {
        return false;
    }
    std::uint32_t& number = copies_[&in_prefab];
    if (number == 0) {
        partners_.push_back(&living);
        number = static_cast<std::uint32_t>(partners_.size());
    }
    return partners_[number - 1] == &living;
}

bool shared_value_pairs::meet_handle(const saved_type& /*type*/, std::string_view /*number*/) {
    return true;
}

bool shared_value_pairs::meet_array(const saved_type& type, std::string_view mention) {
    std::size_t size = 0;
    const graph_image::array& found = image_->array_at(bytes_of(mention), size);
    std::string_view elements = found.elements;
    return mentions_[&found]++ != 0 || walker_.pass_array(type, elements, this);
}

} // namespace keel::inline KEEL_ABI::detail
