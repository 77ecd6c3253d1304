#pragma once

#include <keel/codec/shared_arrays.hpp>

#include <keel/codec/array_pool.hpp>
#include <keel/codec/decoder.hpp>
#include <keel/core/pages.hpp>

#include <cstring>

namespace keel::inline KEEL_ABI::detail {

std::size_t shared_array_overhead() noexcept {
    return sizeof(array_block) + (2 * sizeof(decoder::array_entry));
}

bool get_shared_array(codec_input& in, array_ptr& block, const type_identity& element,
                      const plan* how, elements_reader read_elements) {
    return decoder::of(in).get_array(block, element, how, read_elements);
}

bool read_flat_array(codec_input& in, array_ptr& block, const type_identity& element,
                     std::size_t element_size, array_ptr (*allocate)(std::size_t, const void*)) {
    std::size_t count = 0;
    const std::byte* bytes = nullptr;
    if (!take_flat(in, element_size, count, bytes)) {
        return false;
    }
    array_pool::user* const user = in.context->find<array_pool::user>();
    const std::size_t index = user != nullptr ? user->count++ : 0;
    if (user != nullptr) {
        spin_lock::guard held{user->pool.lock};
        const vector<array_pool::entry>& entries = user->pool.entries;
        array_pool::entry known = index < entries.size() ? entries[index] : array_pool::entry{};
        held.unlock();
        if (known.element == &element && known.element_size == element_size &&
            known.block.get()->size == count &&
            std::memcmp(known.block.get()->elements, bytes, count * element_size) == 0) {
            block = std::move(known.block);
            return true;
        }
    }
    block = allocate(count, nullptr);
    expect_to_fill(block.get()->elements, count * element_size);
    std::memcpy(block.get()->elements, bytes, count * element_size);
    block.get()->size = count;
    if (user != nullptr) {
        const spin_lock::guard held{user->pool.lock};
        if (index == user->pool.entries.size()) {
            user->pool.entries.push_back({block, &element, element_size});
        }
    }
    return true;
}

bool offer_children(codec_input& in, const array_block& made,
                    any_object* (*child_at)(const array_block&, std::size_t)) {
    decoder& whole = decoder::of(in);
    const file_bytes start = in.rest();
    std::size_t mark = 0;
    std::size_t count = 0;
    if (!in.get_index(mark, new_array_mark + whole.arrays.size() + 1) ||
        (mark == new_array_mark && !in.get_count(count))) {
        return false;
    }
    // If other instances share the array, its objects are not this one's children.
    const bool is_own = made.owners.is_last();
    for (std::size_t index = 0; is_own && index < count && index < made.size; ++index) {
        decoder::entry* found = nullptr;
        if (!whole.get_entry(found, decoder::stage::owned)) {
            return false;
        }
        if (any_object* const child = child_at(made, index); found != nullptr && child != nullptr) {
            in.children->offer(*found, *child);
        }
    }
    in.look_at(start);
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
