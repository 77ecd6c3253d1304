#pragma once

#include <keel/object/static_refs.hpp>

#include <keel/core/counter.hpp>
#include <keel/core/module_links.hpp>
#include <keel/core/spin_lock.hpp>
#include <keel/object/lifetime.hpp>
#include <keel/object/side_block.hpp>

#include <atomic>
#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The side blocks of the objects that one module's static variables hold. The lock guards the
/// entries, and their objects' `static_owners` and `has_pin`.
struct static_object_list {
    struct entry {
        counted_ptr<side_block> block;
        entry* next;
    };

    ~static_object_list() {
        while (first != nullptr) {
            remove(first);
        }
    }

    static void remove(entry*& link) noexcept { delete std::exchange(link, link->next); }

    /// Adds one to the object's static owners, or takes one away. The count may be too low, which
    /// is safe: a `ref` that was constructed as a copy is missing from it.
    void count(side_block& block, bool is_gained) {
        if (block.static_owners == (is_gained ? UINT16_MAX : 0)) {
            return;
        }
        block.static_owners =
            static_cast<std::uint16_t>(block.static_owners + (is_gained ? 1 : -1));
        if (is_gained && block.static_owners == 1) {
            first = new entry{counted_ptr<side_block>{&block}, first};
        } else if (block.static_owners == 0) {
            entry** link = &first;
            while ((*link)->block.get() != &block) {
                link = &(*link)->next;
            }
            remove(*link);
        }
    }

    /// Calls `decide` under the lock, and makes the object pin `home` if that returns true. Pins
    /// take the loader's lock, so they are taken and released outside this one.
    template <class Decide>
    void update_pin(any_object& target, code_module& home, Decide decide) {
        home.pin();
        spin_lock::guard held{lock};
        memory_origin& origin = keel_state(target).origin;
        const bool had_pin = origin.has_pin != 0;
        const bool needs_pin = decide();
        origin.has_pin = needs_pin;
        held.unlock();
        if (had_pin) {
            home.unpin();
        }
        if (!needs_pin) {
            home.unpin();
        }
    }

    spin_lock lock;
    entry* first = nullptr;
    module_links unloading;
};

void static_refs::review(code_module& home) noexcept {
    static_object_list* const list = home.static_objects_.load(std::memory_order_acquire);
    if (list == nullptr) {
        return;
    }
    const module_pin running{home}; // unloading deletes the list
    static_object_list copy;
    spin_lock::guard held{list->lock};
    for (const auto* each = list->first; each != nullptr; each = each->next) {
        // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new)
        copy.first = new static_object_list::entry{each->block, copy.first};
    }
    held.unlock();
    for (const auto* each = copy.first; each != nullptr; each = each->next) {
        side_block& block = *each->block.get();
        const auto alive = counted_ptr<any_object>::adopt(block.lock());
        if (any_object* const target = alive.get()) {
            list->update_pin(*target, home, [&] {
                return keel_state(*target).count.owners() - 1 > block.static_owners;
            });
        }
    }
}

void static_refs::change(code_module& home, any_object* lost, any_object* gained) noexcept {
    const auto count = [&home](any_object* target, bool is_gained) {
        if (target == nullptr || keel_owner_of(*target).code != &home) {
            return;
        }
        side_block* const block = side_block_of(*target);
        if (block == nullptr) {
            return;
        }
        static_object_list& list = list_of(home);
        list.update_pin(*target, home, [&] {
            // Otherwise the object was not made by `make`, or is still being constructed.
            const bool is_made =
                block->static_owners != 0 || keel_state(*target).origin.has_pin != 0;
            if (is_made) {
                list.count(*block, is_gained);
            }
            return is_made && block->static_owners == 0;
        });
    };
    if (lost != gained) {
        count(lost, false);
        count(gained, true);
    }
}

static_object_list& static_refs::list_of(code_module& home) {
    static_object_list* existing = home.static_objects_.load(std::memory_order_acquire);
    if (existing != nullptr) {
        return *existing;
    }
    auto* const made = new static_object_list;
    if (!home.static_objects_.compare_exchange_strong(existing, made, std::memory_order_acq_rel)) {
        delete made;
        return *existing;
    }
    const auto retire = [](void* unloaded) noexcept {
        delete static_cast<code_module*>(unloaded)->static_objects_.exchange(nullptr);
    };
    made->unloading.on_unload(home, retire, &home);
    return *made;
}

} // namespace keel::inline KEEL_ABI::detail
