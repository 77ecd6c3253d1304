#pragma once

#include <keel/object/id_records.hpp>

#include <keel/core/exchange.hpp>
#include <keel/object/slab_pool.hpp>

#include <new>

namespace keel::inline KEEL_ABI::detail {

/// Frees a block that has lost its last owner. The caller takes over its count of the batch.
KEEL_NOINLINE inline id_batch& free_id_block(id_block& block) noexcept {
    id_batch& batch = *block.batch;
    delete block.spelt.load(std::memory_order_acquire);
    if (block.slab_size != 0) {
        slab_pool::give_back({reinterpret_cast<std::byte*>(&block), block.slab_size},
                             slab_pool::cause::object_destroyed);
    } else {
        ::operator delete(&block);
    }
    return batch;
}

id_batch::~id_batch() {
    if (id_file* const own = file.load(std::memory_order_acquire)) {
        keel_release(*own);
    }
}

void keel_release(id_batch& batch) noexcept {
    // An id may have been replaced any number of times, so this does not recurse.
    id_batch* unused = batch.owners.release() ? &batch : nullptr;
    while (unused != nullptr) {
        for (id_block* const each : unused->replaced) {
            id_batch* const older = each->owners.release() ? &free_id_block(*each) : nullptr;
            if (older != nullptr && older->owners.release()) {
                older->next_unused = detail::exchange(unused->next_unused, older);
            }
        }
        delete detail::exchange(unused, unused->next_unused);
    }
}

void give_up_id(const id_record* id) noexcept {
    if (id == nullptr) {
        return;
    }
    std::uintptr_t seen = id->owner.load(std::memory_order_acquire);
    while (seen != 0 && (seen % 2 != 0 ||
                         !id->owner.compare_exchange_strong(seen, 0, std::memory_order_acq_rel))) {
        seen = id->owner.load(std::memory_order_acquire); // `lock_owner` takes a few instructions
    }
    id->release();
}

void id_record::release() const noexcept {
    if (block().owners.release()) {
        keel_release(free_id_block(block()));
    }
}

} // namespace keel::inline KEEL_ABI::detail
