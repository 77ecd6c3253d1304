#pragma once

#include <keel/format/id_builder.hpp>

#include <keel/core/assertion.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/object/link_state.hpp>

#include <atomic>
#include <cstdint>
#include <cstring>
#include <new>

namespace keel::inline KEEL_ABI::detail {

// So many records belong to objects that fill several slabs themselves.
id_builder::id_builder(id_file* file, std::size_t count)
    : batch_(make_counted<id_batch>()),
      uses_slabs_(slabs::suit(std::uint64_t{count} * sizeof(id_record) * 4)) {
    batch().file.store(counted_ptr<id_file>{file}.detach(), std::memory_order_relaxed);
    if (count != 0) {
        note_id_given(nullptr);
    }
}

id_block& id_builder::add_block(std::size_t count, std::string_view text) {
    constexpr std::size_t largest_run = std::size_t{16} << 10U;
    const std::size_t size = sizeof(id_block) + (count * sizeof(id_record)) +
                             (batch().is_text ? text.size() + id_block::text_padding : 0);
    // Every run starts at a whole grain, so this one has no padding.
    static_assert(alignof(id_block) <= slab_grain);
    const slab_run run =
        uses_slabs_ && size <= largest_run ? slabs_.allocate(size, alignof(id_block)) : slab_run{};
    id_block& block = *::new (run.size != 0 ? run.begin : ::operator new(size)) id_block;
    block.count = static_cast<std::uint32_t>(count);
    block.owners.retain(block.count - 1);
    block.slab_size = run.size;
    block.batch = &batch();
    batch().owners.retain();
    if (!text.empty()) {
        std::memcpy(block.text(), text.data(), text.size());
    }
    return block;
}

id_handle make_id(std::string_view text, const id_record* earlier, bool is_from_file) {
    const auto size = static_cast<std::uint32_t>(text.size());
    expects(size == text.size(), "keel: a persistent id must be shorter than 4 GiB");
    if (size == 0) {
        return {};
    }
    id_builder builder{
        earlier != nullptr ? earlier->batch().file.load(std::memory_order_acquire) : nullptr, 1};
    builder.batch().is_text = true;
    builder.batch().may_repeat = true;
    builder.batch().is_filed.store(is_from_file, std::memory_order_relaxed);
    const text_position position =
        earlier != nullptr ? text_position{*earlier} : text_position::nowhere();
    return id_handle::adopt(::new (builder.add_block(1, text).records())
                                id_record{position, hash_text(text), size, 0, 0});
}

void assign_id(const any_object& owner, std::string_view text, const id_record* earlier,
               bool is_from_file) {
    if (!keel_state(owner).count.is_ending()) {
        const id_handle lost{find_id(owner)};
        replace_id(owner, make_id(text, earlier, is_from_file).detach());
        for (const id_record* const each : {lost.get(), find_id(owner)}) {
            if (each != nullptr) {
                note_id_given(each);
            }
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
