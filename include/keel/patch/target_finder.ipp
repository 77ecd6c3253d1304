#pragma once

#include <keel/patch/target_finder.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/core/tables.hpp>
#include <keel/format/id_builder.hpp>
#include <keel/patch/image_hasher.hpp>

#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

vector<object_ptr> find_objects(const patch_data& patch, const graph_image& image,
                                const vector<bool>& is_wanted, bool& is_same_graph) {
    vector<object_ptr> found(patch.objects.size());
    address_map by_record;
    for (std::size_t index = 0; index < found.size(); ++index) {
        if (is_wanted[index]) {
            by_record[patch.objects[index].id.get()] = static_cast<std::uint32_t>(index + 1);
        }
    }
    for (std::size_t place = 0; !by_record.empty() && place < image.ids.size(); ++place) {
        if (const std::uint32_t number = by_record.find_inline(image.ids[place]); number != 0) {
            found[number - 1] = lock_owner(*image.ids[place]);
        }
    }
    // The rest go by their text. Two have one text if an object changes its class.
    id_list rest;
    vector<std::size_t> indices;
    for (std::size_t index = 0; index < found.size(); ++index) {
        if (is_wanted[index] && found[index].get() == nullptr) {
            rest.push_back(patch.objects[index].id.get());
            indices.push_back(index);
        }
    }
    if (rest.empty()) {
        return found;
    }
    id_index by_text{rest};
    vector<std::size_t> twins(rest.size(), id_index::none);
    for (std::size_t index = 0; index < rest.size(); ++index) {
        if (id_buffer room; !by_text.insert(index, hash_of(*rest[index]))) {
            twins[by_text.find(text_of(*rest[index], room))] = index;
        }
    }
    for (const id_record* const each : image.ids) {
        id_buffer room;
        for (std::size_t index = by_text.find(text_of(*each, room)); index != id_index::none;
             index = twins[index]) {
            found[indices[index]] = lock_owner(*each);
            is_same_graph = false;
        }
    }
    return found;
}

void share_living_arrays(const catalog& types, const patch_view& patch, const patch_target& target,
                         patch_loader& values) {
    const graph_image* const image = target.image;
    number_table by_rank;
    value_walker walker;
    for (std::size_t index = 0; index < patch.data.arrays.size(); ++index) {
        const patch_array& each = patch.data.arrays[index];
        array_ptr block;
        const type_identity* element =
            each.version == borrowed_catalog::version_of(types) ? each.element : nullptr;
        for (const std::size_t side : {old_side, new_side}) {
            block = block.get() == nullptr && target.is_origin_of(patch, side)
                        ? each.originals[patch.stored(side)].lock()
                        : block;
        }
        if ((block.get() == nullptr || element == nullptr) && each.rank != 0 && image != nullptr) {
            if (by_rank.empty() && !image->arrays.empty()) {
                const vector<ranked_array> all = ranked_arrays(*image, walker);
                for (std::size_t number = 0; number < all.size(); ++number) {
                    by_rank[all[number].hash + all[number].rank] = number;
                }
            }
            const auto found = by_rank.find(each.hash + each.rank);
            const graph_image::array* const same =
                found != by_rank.end() ? &image->arrays[static_cast<std::size_t>(found->second)]
                                       : nullptr;
            block = same != nullptr ? same->original.lock() : array_ptr{};
            element = same != nullptr ? same->element : nullptr;
        }
        if (block.get() != nullptr && element != nullptr) {
            values.share_array(index, std::move(block), *element);
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
