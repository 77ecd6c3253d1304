#pragma once

#include <keel/core/runtime.hpp>

#include <keel/core/module_links.hpp>

namespace keel::inline KEEL_ABI::detail {

#if defined(KEEL_SHARED)
runtime& runtime::local() noexcept {
    static constinit runtime only;
    return only;
}

thread_state& this_thread_state() noexcept {
    return runtime::local().thread();
}
#endif

/// Removes the service `unwanted`, and every service of the module `unloaded`. Either may be null.
inline void remove_services(std::atomic<service*>& list, const service* unwanted,
                            const code_module* unloaded) noexcept {
    service* first = list.load(std::memory_order_relaxed);
    for (service** link = &first; *link != nullptr;) {
        if (*link == unwanted || (unloaded != nullptr && (*link)->home == unloaded)) {
            (*link)->listed_by.store(nullptr, std::memory_order_relaxed);
            *link = (*link)->older;
        } else {
            link = &(*link)->older;
        }
    }
    list.store(first, std::memory_order_release);
}

inline void set_holder(service* first, runtime* holder) noexcept {
    for (; first != nullptr; first = first->older) {
        first->listed_by.store(holder, std::memory_order_release);
    }
}

runtime::access::access() noexcept : leader_(local().lock_leader()) {}

void runtime::access::add(service_kind kind, service& added) const noexcept {
    remove_services(leader_.list(kind), &added, nullptr);
    added.older = newest(kind);
    added.listed_by.store(&leader_, std::memory_order_release);
    leader_.list(kind).store(&added, std::memory_order_release);
    leader_.update_make_flag();
}

void runtime::unlist(service_kind kind, service& removed) noexcept {
    while (runtime* const holder = removed.listed_by.load(std::memory_order_acquire)) {
        const spin_lock::guard held{holder->lock_};
        if (removed.listed_by.load(std::memory_order_relaxed) == holder) {
            remove_services(holder->list(kind), &removed, nullptr);
            removed.listed_by.store(nullptr, std::memory_order_relaxed);
            holder->update_make_flag();
        }
    }
}

void runtime::join(runtime& host, runtime& guest) noexcept {
    // Asking the system takes the loader's lock, so it is done before ours are taken.
    const bool is_guest_permanent = !guest.leader().home_->may_unload();
    while (true) {
        runtime& kept = (is_guest_permanent ? guest : host).lock_leader();
        runtime& merged = (is_guest_permanent ? host : guest).leader();
        // Waiting for the second lock could deadlock with a join in the other direction.
        bool is_done = &kept == &merged;
        if (!is_done && merged.lock_.try_lock()) {
            is_done = &merged.leader() == &merged;
            if (is_done) {
                merged.hand_over(kept, service_kind::reporter);
            }
            merged.lock_.unlock();
        }
        kept.lock_.unlock();
        if (is_done) {
            return;
        }
    }
}

void runtime::forget(code_module& unloaded) noexcept {
    runtime& first = lock_leader();
    for (std::atomic<service*>& each : first.lists_) {
        remove_services(each, nullptr, &unloaded);
    }
    first.update_make_flag();
    if (home_ == &unloaded && &first != this) {
        for (runtime* before = &first; before != nullptr; before = before->next_member_) {
            if (before->next_member_ == this) {
                before->next_member_ = next_member_;
            }
        }
        next_member_ = nullptr;
        // At exit the module's code may still run. It goes on using the executable's services.
        if (first.home_->may_unload()) {
            leader_.store(nullptr, std::memory_order_release);
        }
    } else if (home_ == &unloaded && next_member_ != nullptr) {
        // The next member becomes the leader. No thread takes its lock before `leader_` says so.
        runtime& successor = *next_member_;
        const spin_lock::guard held{successor.lock_};
        next_member_ = successor.next_member_;
        successor.next_member_ = nullptr;
        successor.leader_.store(nullptr, std::memory_order_release);
        hand_over(successor, service_kind{});
        successor.next_member_ = next_member_;
        next_member_ = nullptr;
        leader_.store(nullptr, std::memory_order_release);
    } else if (home_ == &unloaded) {
        for (std::atomic<service*>& each : lists_) {
            set_holder(each.load(std::memory_order_relaxed), nullptr);
        }
    }
    first.lock_.unlock();
}

handler_service::erased_function
runtime::replace_handler(service_kind kind, handler_service& entry,
                         handler_service::erased_function function) noexcept {
    const access services;
    const auto* const newest = static_cast<const handler_service*>(services.newest(kind));
    const handler_service::erased_function before = newest != nullptr ? newest->function : nullptr;
    entry.function = function;
    services.add(kind, entry);
    return before;
}

handler_service::erased_function runtime::find_handler(service_kind kind,
                                                       module_pin& pin) noexcept {
    handler_service found;
    {
        const access services;
        if (const service* const newest = services.newest(kind)) {
            found.home = newest->home;
            found.function = static_cast<const handler_service*>(newest)->function;
        }
    }
    if (found.function != nullptr) {
        pin = module_pin{*found.home};
    }
    return found.function;
}

void runtime::set(make_flag flag, bool is_on) noexcept {
    const auto bit = static_cast<std::uint8_t>(flag);
    if (is_on) {
        make_flags_.fetch_or(bit, std::memory_order_relaxed);
    } else {
        make_flags_.fetch_and(static_cast<std::uint8_t>(~bit), std::memory_order_relaxed);
    }
}

/// The leader may change while a thread waits for its lock.
runtime& runtime::lock_leader() noexcept {
    while (true) {
        runtime& candidate = leader();
        candidate.lock_.lock();
        if (&leader() == &candidate) {
            return candidate;
        }
        candidate.lock_.unlock();
    }
}

void runtime::update_make_flag() noexcept {
    const service* const allocator = list(service_kind::allocator).load(std::memory_order_relaxed);
    set(make_flag::runtime_has_work,
        &leader() != this || (allocator != nullptr && allocator->home != home_) ||
            list(service_kind::leak_tracker).load(std::memory_order_relaxed) != nullptr);
}

/// Makes this leader and its members follow `successor`. The lists from `first_kept` on go behind
/// the successor's own, and the others are dropped. The caller holds both locks.
void runtime::hand_over(runtime& successor, service_kind first_kept) noexcept {
    for (std::size_t kind = 0; kind < kind_count; ++kind) {
        service* const given = lists_[kind].exchange(nullptr, std::memory_order_relaxed);
        service* first = successor.lists_[kind].load(std::memory_order_relaxed);
        service** end = &first;
        while (*end != nullptr) {
            end = &(*end)->older;
        }
        *end = kind >= static_cast<std::size_t>(first_kept) ? given : nullptr;
        set_holder(given, *end != nullptr ? &successor : nullptr);
        successor.lists_[kind].store(first, std::memory_order_release);
    }
    successor.update_make_flag();
    runtime* last = this;
    for (runtime* member = this; member != nullptr; member = member->next_member_) {
        member->leader_.store(&successor, std::memory_order_release);
        member->update_make_flag();
        last = member;
    }
    last->next_member_ = successor.next_member_;
    successor.next_member_ = this;
}

void before_unload(code_module& unloaded) noexcept {
    if (unloaded.may_unload()) {
        module_links::announce_unload(unloaded);
        runtime::local().forget(unloaded);
        unloaded.ignore_pins();
    }
}

} // namespace keel::inline KEEL_ABI::detail
