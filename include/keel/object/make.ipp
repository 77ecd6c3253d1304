#pragma once

#include <keel/object/make.hpp>

#include <keel/core/address.hpp>
#include <keel/object/lifetime.hpp>
#include <keel/object/slab_pool.hpp>
#include <keel/object/slabs.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

memory_source allocation::source() const noexcept {
    if (allocator != nullptr) {
        return {.deallocate = allocator->deallocate, .pinned = allocator->home};
    }
    return {.is_in_slab = is_in_slab, .slab_padding = slab_padding};
}

/// Keeps the modules that have a new object's vtable and its type loaded. They differ only if an
/// exported class has an inline constructor. It returns whether it pinned either.
inline bool pin_code_of(any_object& made, code_module& vtable_home) {
    object_state& state = keel_state(made);
    code_module& type_home = keel_home_of(*state.type);
    const bool pins_type = &type_home != &vtable_home && type_home.may_unload();
    if (pins_type) [[unlikely]] {
        side_block_of(made)->pins.pin(type_home);
    }
    if (!vtable_home.may_unload()) [[likely]] {
        return pins_type;
    }
    vtable_home.pin();
    state.origin.has_pin = 1;
    return true;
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
            memory.is_in_slab = true;
            memory.slab_padding = static_cast<std::uint16_t>(run.size - in_whole_grains(size));
            memory.address = run.begin + memory.slab_padding;
        } else {
            memory.address = allocate_memory(size, alignment);
        }
    }
    heap.count(1);
    memory.needs_finish = memory.is_in_slab || !heap.is_usual(memory.source()) ||
                          services.peek(service_kind::leak_tracker) != nullptr;
    return memory;
}

void object_memory::finish(allocation memory, std::size_t size, any_object& made,
                           make_site* site) noexcept {
    object_heap& heap = object_heap::local();
    const object_owner owner = keel_owner_of(made);
    memory_origin& origin = keel_state(made).origin;
    const std::size_t lead =
        (memory.slab_padding + bytes_between(memory.address, &made)) / slab_grain;
    if (owner.heap == &heap && memory.is_in_slab && lead <= memory_origin::largest_place) {
        origin.set_place(lead);
        origin.slab_grains =
            static_cast<std::uint8_t>((memory.slab_padding + in_whole_grains(size)) / slab_grain);
    } else if (owner.heap != &heap || memory.is_in_slab || !heap.is_usual(memory.source())) {
        origin.set_place(heap.hand_over(*owner.heap, memory.source()));
    }
    // An executable can name only the classes of libraries that it links, and those stay loaded.
    const bool has_pins =
        (site == nullptr || site->maker.may_unload()) && pin_code_of(made, *owner.code);
    if (site != nullptr && !has_pins && owner.heap == &heap &&
        !site->is_plain.load(std::memory_order_relaxed)) {
        site->is_plain.store(true, std::memory_order_relaxed);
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
