#pragma once

#include <keel/object/any_object.hpp>

#include <keel/core/address.hpp>
#include <keel/core/assertion.hpp>
#include <keel/object/held_memory.hpp>
#include <keel/object/id_records.hpp>
#include <keel/object/slab.hpp>

namespace keel::inline KEEL_ABI {
namespace detail {

/// Carries an object's `memory_source` past its destructors to `operator delete`, which alone is
/// told the object's size and where it begins.
struct unusual_deletion {
    const any_object* target;
    std::uint8_t source_number;
    const unusual_deletion* outer;
};

void free_unusual_object(void* memory, std::size_t size, std::size_t alignment) noexcept {
    object_heap& heap = object_heap::local();
    const unusual_deletion* const deletion = requests_on_thread.innermost;
    const bool has_source = deletion != nullptr && bytes_between(memory, deletion->target) < size;
    held_memory::free(
        {memory, size, alignment,
         has_source ? heap.take_source(deletion->source_number) : heap.usual_source()});
}

#if defined(KEEL_SHARED)
void delete_memory(void* memory, std::size_t size, std::size_t alignment) noexcept {
    free_object(memory, size, alignment);
}
#endif

side_block& object_state::add_side_block(any_object& target) {
    auto* const made = new side_block(target, count);
    void* seen = extra.load(std::memory_order_acquire);
    while (!is_side_block(seen)) {
        made->id.store(static_cast<const id_record*>(seen), std::memory_order_relaxed);
        if (extra.compare_exchange_strong(seen, reinterpret_cast<char*>(made) + 1,
                                          std::memory_order_acq_rel)) {
            return *made;
        }
    }
    delete made;
    return *side_block_in(seen);
}

side_block* object_state::take_side() noexcept {
    void* const taken = extra.load(std::memory_order_acquire);
    extra.store(nullptr, std::memory_order_relaxed);
    side_block* const block = side_block_in(taken);
    if (block != nullptr) {
        block->expire();
    } else {
        give_up_id(static_cast<const id_record*>(taken));
    }
    return block;
}

void object_state::end_with_handles() noexcept {
    std::uint32_t leases = 0;
    while (side_block* const block = take_side()) {
        leases += block->leases.load(std::memory_order_relaxed);
        block->part_from_object();
    }
    expects(count.owners() == 1 + leases,
            "keel: an object was destroyed while a ref still points at "
            "it; a ref must not outlive a stack object or a destructor");
}

} // namespace detail

void any_object::keel_delete_unusual() const noexcept {
    using detail::slab_grain;
    using detail::unusual_deletion;
    const detail::memory_origin origin = keel_state_.origin;
    if (origin.slab_grains != 0) {
        const std::size_t lead =
            (reinterpret_cast<std::uintptr_t>(this) % slab_grain) + (origin.place * slab_grain);
        void* const run = detail::bytes_after(this, 0 - lead);
        this->~any_object();
        detail::held_memory::free({run, origin.slab_grains * slab_grain, 0, {.is_in_slab = true}});
        return;
    }
    const unusual_deletion*& innermost = detail::requests_on_thread.innermost;
    const unusual_deletion deletion{this, origin.place, innermost};
    innermost = &deletion;
    delete this;
    innermost = deletion.outer;
}

} // namespace keel::inline KEEL_ABI
