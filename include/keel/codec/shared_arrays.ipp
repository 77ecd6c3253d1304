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
    array_pool_user* const user = decoder::of(in).pool;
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

} // namespace keel::inline KEEL_ABI::detail
