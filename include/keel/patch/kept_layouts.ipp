#pragma once

#include <keel/patch/kept_layouts.hpp>

#include <keel/patch/value_comparer.hpp>
#include <keel/patch/value_walker.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// It follows no pointer into the program, since a plugin of an earlier layout may be gone.
KEEL_COLD inline bool is_same_layout(const kept_class& left, const kept_class& right) {
    bool is_same = left.is_unknown == right.is_unknown &&
                   left.levels.size() == right.levels.size() &&
                   left.fields.size() == right.fields.size();
    for (std::size_t index = 0; is_same && index < left.levels.size(); ++index) {
        const kept_class::level& one = left.levels[index];
        const kept_class::level& other = right.levels[index];
        const bool has_program_name = !left.is_unknown && index + 1 == left.levels.size();
        is_same =
            (has_program_name ? one.name.data() == other.name.data() : one.name == other.name) &&
            one.saved->code == other.saved->code && one.bases == other.bases &&
            one.end_field == other.end_field;
    }
    value_walker walker;
    value_comparer types{walker};
    for (std::size_t index = 0; is_same && index < left.fields.size(); ++index) {
        const kept_class::field& one = left.fields[index];
        const kept_class::field& other = right.fields[index];
        is_same = one.current == other.current && one.is_omissible == other.is_omissible &&
                  (one.current != nullptr || (one.saved->name == other.saved->name &&
                                              types.is_same_type(*one.saved, *other.saved)));
    }
    return is_same;
}

/// The index of the known layout that equals this one, or their number.
inline std::size_t find_layout(const kept_layouts& known, const kept_class& layout) {
    std::size_t index = 0;
    while (index < known.size() && known[index].get() != &layout &&
           !is_same_layout(*known[index].get(), layout)) {
        ++index;
    }
    return index;
}

void add_layouts(kept_layouts& known, const graph_image& image) {
    for (const counted_ptr<kept_class>& each : image.kept_classes) {
        if (each.get() != nullptr && find_layout(known, *each.get()) == known.size()) {
            known.push_back(each);
        }
    }
}

void layout_sharer::share(counted_ptr<kept_class>& layout) {
    std::uint32_t& number = numbers_[layout.get()];
    if (number == 0) {
        number = static_cast<std::uint32_t>(find_layout(known_, *layout.get()) + 1);
    }
    if (number <= known_.size()) {
        layout = known_[number - 1];
    }
}

} // namespace keel::inline KEEL_ABI::detail
