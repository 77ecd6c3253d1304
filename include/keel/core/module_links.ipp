#pragma once

#include <keel/core/module_links.hpp>

#include <keel/core/box.hpp>
#include <keel/core/spin_lock.hpp>

#include <atomic>
#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// One entry of a `module_links`.
struct module_link {
    module_links::kind purpose;
    code_module* home;
    module_link* next_of_owner;
    module_links::unload_callback callback;
    void* target;
    /// Null for a pin.
    unload_list* list = nullptr;

    // A callback's place in `list`. `holder` is the pointer that leads here, or null.
    module_link* next = nullptr;
    module_link** holder = nullptr;

    /// Call these two under the list's lock.
    void enter(module_link*& first) noexcept {
        next = first;
        holder = &first;
        if (next != nullptr) {
            next->holder = &next;
        }
        first = this;
    }

    void leave() noexcept {
        if (holder != nullptr) {
            *holder = next;
            if (next != nullptr) {
                next->holder = holder;
            }
            holder = nullptr;
        }
    }
};

/// The callbacks that wait for one module's unloading. The module and the links own it together. It
/// is on the heap, so that a link can still use it when the module is gone.
struct unload_list {
    std::atomic<std::size_t> owners{1};
    std::atomic<bool> is_unloaded{false};
    spin_lock lock;
    module_link* first = nullptr;

    void release() noexcept {
        if (owners.fetch_sub(1, std::memory_order_acq_rel) == 1) {
            delete this;
        }
    }
};

void module_links::add_from(const module_links& other, kind found, kind added) {
    for (const module_link* each = other.first_; each != nullptr; each = each->next_of_owner) {
        if (each->purpose == found && each->home->may_unload()) {
            add(*each->home, added, nullptr, nullptr);
        }
    }
}

module_pin module_links::cancel_callback() noexcept {
    for (module_link* each = first_; each != nullptr; each = each->next_of_owner) {
        if (each->purpose == kind::callback) {
            spin_lock::guard held{each->list->lock};
            const bool was_waiting = each->holder != nullptr;
            each->leave();
            held.unlock();
            return was_waiting ? module_pin::during_call(*each->home) : module_pin{};
        }
    }
    return {};
}

void module_links::take(module_links& other) noexcept {
    while (module_link* const link = other.first_) {
        other.first_ = link->next_of_owner;
        link->next_of_owner = first_;
        first_ = link;
    }
}

void module_links::announce_unload(code_module& home) noexcept {
    spin_lock::guard module_held{home.lock_};
    unload_list* const list = home.unloading_;
    module_held.unlock();
    if (list == nullptr) {
        return;
    }
    while (true) {
        spin_lock::guard held{list->lock};
        if (list->first == nullptr) {
            break;
        }
        const module_link link = *list->first;
        list->first->leave();
        held.unlock();
        link.callback(link.target);
    }
    list->is_unloaded.store(true, std::memory_order_release);
    const spin_lock::guard held{home.lock_};
    home.unloading_ = nullptr;
    list->release();
}

void module_links::add(code_module& home, kind purpose, unload_callback callback, void* target) {
    for (const module_link* each = first_; each != nullptr && purpose != kind::callback;
         each = each->next_of_owner) {
        if (each->home == &home && each->purpose == purpose) {
            return;
        }
    }
    box<module_link> link{new module_link{purpose, &home, first_, callback, target}};
    if (purpose == kind::pin) {
        home.pin();
    } else {
        const spin_lock::guard held{home.lock_};
        if (home.unloading_ == nullptr) {
            home.unloading_ = new unload_list;
        }
        link->list = home.unloading_;
        link->list->owners.fetch_add(1, std::memory_order_relaxed);
    }
    if (purpose == kind::callback) {
        const spin_lock::guard held{link->list->lock};
        link->enter(link->list->first);
    }
    first_ = link.release();
}

bool module_links::find_unloaded() const noexcept {
    for (const module_link* each = first_; each != nullptr; each = each->next_of_owner) {
        if (each->purpose == kind::watch &&
            each->list->is_unloaded.load(std::memory_order_acquire)) {
            return true;
        }
    }
    return false;
}

void module_links::remove_all() noexcept {
    // Unloading a module runs its destructors, which may destroy this object.
    module_link* next = first_;
    first_ = nullptr;
    while (next != nullptr) {
        const box<module_link> link{next};
        next = link->next_of_owner;
        if (link->purpose == kind::pin) {
            link->home->unpin();
        } else {
            spin_lock::guard held{link->list->lock};
            link->leave();
            held.unlock();
            link->list->release();
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
