#pragma once

#include <keel/object/heap.hpp>

#include <keel/core/assertion.hpp>
#include <keel/core/memory.hpp>
#include <keel/core/module_links.hpp>
#include <keel/object/slab_pool.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Counts the objects that one heap has made and others own. Those objects and the runtime's list
/// own it together, since the objects may outlive the module that made them.
struct exported_count : count_service {
    std::atomic<std::ptrdiff_t> owners{1};
    module_links unloading;

    void release() noexcept {
        if (owners.fetch_sub(1, std::memory_order_acq_rel) == 1) {
            delete this;
        }
    }
};

#if defined(KEEL_SHARED)
object_heap& object_heap::local() noexcept {
    static constinit object_heap only;
    return only;
}
#endif

std::size_t object_heap::count_all() noexcept {
    std::ptrdiff_t sum = 0;
    const runtime::access services;
    for (const service* each = services.newest(service_kind::object_count); each != nullptr;
         each = each->older) {
        const auto& part = *static_cast<const count_service*>(each);
        sum += part.read != nullptr ? part.read(part)
                                    : static_cast<const exported_count&>(part).owners.load() - 1;
    }
    return sum < 0 ? 0 : static_cast<std::size_t>(sum);
}

void object_heap::set_allocator(allocate_function take, deallocate_function give_back,
                                code_module& setter) noexcept {
    code_module& own_module = runtime::local().home();
    code_module* const unpinned = allocator_pin_;
    allocator_pin_ = take != nullptr && &setter != &own_module ? &setter : nullptr;
    if (allocator_pin_ != nullptr) {
        allocator_pin_->pin();
    }
    bool is_needed = true;
    {
        const runtime::access services;
        allocator_.home = &own_module;
        allocator_.allocate = take;
        allocator_.deallocate = give_back;
        services.add(service_kind::allocator, allocator_);
        is_needed = take != nullptr || allocator_.older != nullptr;
    }
    if (!is_needed) {
        runtime::unlist(service_kind::allocator, allocator_);
    }
    if (unpinned != nullptr) {
        unpinned->unpin();
    }
}

void object_heap::free(const object_block& block) noexcept {
    const memory_source& source = block.source;
    if (source.count != nullptr) {
        source.count->release();
    } else {
        count(-1);
    }
    if (source.is_in_slab) {
        slab_pool::give_back({static_cast<std::byte*>(block.address) - source.slab_padding,
                              source.slab_padding + in_whole_grains(block.size)},
                             slab_pool::cause::object_destroyed);
    } else if (source.deallocate != nullptr) {
        source.deallocate(block.address, block.size, block.alignment);
    } else {
        free_memory(block.address, block.alignment);
    }
    if (source.pinned != nullptr) {
        source.pinned->unpin();
    }
}

std::uint8_t object_heap::hand_over(object_heap& owner, memory_source source) noexcept {
    if (&owner != this) {
        source.count = &exported();
        source.count->owners.fetch_add(1, std::memory_order_relaxed);
        count(-1);
        // On Windows an executable can replace `operator new` for itself alone. A plugin's cannot
        // be used here, since the object may outlive that plugin.
        if (source.deallocate == nullptr && !source.is_in_slab &&
            !runtime::local().home().may_unload()) {
            source.deallocate = [](void* memory, std::size_t, std::size_t alignment) {
                free_memory(memory, alignment);
            };
        }
    }
    if (source.pinned != nullptr) {
        source.pinned->pin();
    }
    spin_lock::guard held{owner.lock_};
    std::size_t place = owner.sources_used_;
    for (std::size_t index = 0; index < owner.sources_used_; ++index) {
        if (owner.sources_[index].source == source) {
            place = index;
            break;
        }
        place = owner.sources_[index].objects == 0 ? index : place;
    }
    if (place == source_count) {
        held.unlock();
        fail_assertion("keel: one library's objects come from more than 127 modules or allocators");
    }
    owner.sources_used_ += place == owner.sources_used_ ? 1 : 0;
    owner.sources_[place].source = source;
    ++owner.sources_[place].objects;
    return static_cast<std::uint8_t>(place + 1);
}

memory_source object_heap::take_source(std::uint8_t number) noexcept {
    const spin_lock::guard held{lock_};
    source_entry& entry = sources_[number - 1];
    --entry.objects;
    return entry.source;
}

void object_heap::count_without_tally(std::ptrdiff_t change) noexcept {
    constexpr std::size_t last = tally_count - 1;
    tallies_[last].count.fetch_add(change, std::memory_order_relaxed);
    if (threads_.load(std::memory_order_relaxed) >= last) {
        return;
    }
    const runtime::access services;
    const std::size_t turn = threads_.fetch_add(1, std::memory_order_relaxed);
    own_tally = turn < last ? &tallies_[turn] : nullptr;
    if (turn == 0) {
        home = &runtime::local().home();
        read = &sum_tallies;
        services.add(service_kind::object_count, *this);
    }
}

std::ptrdiff_t object_heap::sum_tallies(const count_service& self) noexcept {
    std::ptrdiff_t sum = 0;
    for (const tally& each : static_cast<const object_heap&>(self).tallies_) {
        sum += each.count.load(std::memory_order_relaxed);
    }
    return sum;
}

exported_count& object_heap::exported() noexcept {
    if (exported_count* const existing = exported_.load(std::memory_order_acquire)) {
        return *existing;
    }
    // When the module is unloaded, the count stays only if it has objects and a group to count
    // them.
    const auto retire = [](void* target) noexcept {
        exported_count& retired = *static_cast<object_heap*>(target)->exported_.exchange(nullptr);
        retired.unloading.clear();
        if (retired.owners.load() == 1 || !runtime::access{}.is_shared()) {
            runtime::unlist(service_kind::object_count, retired);
            retired.release();
        }
    };
    auto* const made = new exported_count; // NOLINT(bugprone-unhandled-exception-at-new)
    exported_count* first = nullptr;
    if (!exported_.compare_exchange_strong(first, made, std::memory_order_acq_rel)) {
        delete made;
        return *first;
    }
    made->unloading.on_unload(runtime::local().home(), retire, this);
    runtime::access{}.add(service_kind::object_count, *made);
    return *made;
}

} // namespace keel::inline KEEL_ABI::detail
