#pragma once

#include <keel/object/make.hpp>

#include <keel/core/address.hpp>
#include <keel/object/slab_pool.hpp>
#include <keel/object/slabs.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

memory_source allocation::source() const noexcept {
    static_assert(alignof(allocator_service) >= 1U << flag_bits);
    if (has(is_in_slab)) {
        return {.is_in_slab = true, .slab_padding = static_cast<std::uint16_t>(slab_padding())};
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it was made from this pointer
    const auto* const from = reinterpret_cast<const allocator_service*>(origin & ~needs_finish);
    return from == nullptr ? memory_source{}
                           : memory_source{.deallocate = from->deallocate, .pinned = from->home};
}

allocation object_memory::allocate(std::size_t size, std::size_t alignment, slabs* bulk) {
    // A `memory_origin` has one byte for the length.
    constexpr std::size_t largest_run = 255 * slab_grain;
    runtime& services = runtime::local();
    object_heap& heap = object_heap::local();
    const auto* const chosen =
        static_cast<const allocator_service*>(services.peek(service_kind::allocator));
    allocation memory;
    if (chosen != nullptr && chosen->allocate != nullptr) {
        memory = allocate_from(*chosen, size, alignment);
    } else {
        slab_run run;
        if (size + alignment <= largest_run && bulk != nullptr) {
            run = bulk->allocate(size, alignment);
        } else if (size + alignment <= largest_run && services.has(make_flag::slabs_have_space)) {
            run = slab_pool::take_one(size, alignment);
        }
        if (run.size != 0) {
            const std::size_t padding = run.size - in_whole_grains(size);
            memory = {run.begin + padding,
                      (padding << allocation::flag_bits) | allocation::is_in_slab};
        } else {
            memory.address = allocate_memory(size, alignment);
        }
    }
    heap.count(1);
    if (memory.has(allocation::is_in_slab) || !heap.is_usual(memory.source()) ||
        services.peek(service_kind::leak_tracker) != nullptr) {
        memory.origin |= allocation::needs_finish;
    }
    return memory;
}

void object_memory::finish(allocation memory, std::size_t size, any_object& made,
                           std::atomic<bool>* is_known) noexcept {
    object_heap& heap = object_heap::local();
    object_heap& owner = keel_heap_of(made);
    memory_origin& origin = keel_state(made).origin;
    if (&owner == &heap && memory.has(allocation::is_in_slab)) {
        origin.place = static_cast<std::uint8_t>(
            (memory.slab_padding() + bytes_between(memory.address, &made)) / slab_grain);
        origin.slab_grains =
            static_cast<std::uint8_t>((memory.slab_padding() + in_whole_grains(size)) / slab_grain);
    } else if (&owner != &heap || !heap.is_usual(memory.source())) {
        origin.place = heap.hand_over(owner, memory.source());
    }
    if (is_known != nullptr && &owner == &heap && !is_known->load(std::memory_order_relaxed)) {
        is_known->store(true, std::memory_order_relaxed);
    }
    if (runtime::local().peek(service_kind::leak_tracker) != nullptr) [[unlikely]] {
        const runtime::access services;
        for (service* each = services.newest(service_kind::leak_tracker); each != nullptr;
             each = each->older) {
            auto& tracker = *static_cast<tracker_service*>(each);
            tracker.observe(tracker, made);
        }
    }
}

void object_memory::abandon(allocation memory, std::size_t size, std::size_t alignment) noexcept {
    object_block block{memory.address, size, asked_alignment(alignment), memory.source()};
    block.source.pinned = nullptr; // only `finish` takes the pin
    object_heap::local().free(block);
}

} // namespace keel::inline KEEL_ABI::detail
