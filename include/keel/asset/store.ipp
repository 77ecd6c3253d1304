#pragma once

#include <keel/asset/store.hpp>

#include <keel/core/counter.hpp>
#include <keel/core/exchange.hpp>

#include <atomic>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

asset_link* asset_store::hold(asset_entry& entry) noexcept {
    // Without the mutex, a count neither leaves zero nor reaches it.
    if (entry.outer.handles.load(std::memory_order_relaxed) != 0) {
        entry.outer.handles.fetch_add(1, std::memory_order_relaxed);
    } else {
        entry.outer.handles.store(1, std::memory_order_relaxed);
        ++held_by_program_;
        add_holder(entry);
    }
    return &entry.outer;
}

void asset_store::release_link(asset_link& link) noexcept {
    guard held = lock();
    if (is_clean() && target_of(link).current.get() != nullptr) {
        release_count(held, link); // the entry stays in the cache
        return;
    }
    const counted_ptr<asset_store> self{this}; // the entry may hold the store's last count
    clean_up(held, [&](cleaner&) { release_count(held, link); });
    held.unlock();
}

void asset_store::dispose(asset_version& version) noexcept {
    const counted_ptr<asset_store> self{this};
    guard held = lock();
    clean_up(held, [&](cleaner& here) { schedule_destruction(version, here); });
}

void asset_store::release_all(vector<asset_handle> handles) noexcept {
    guard held = lock();
    clean_up(held, [&](cleaner&) { unlocked(held, [&] { handles.clear(); }); });
}

void asset_store::set_budget(guard& held, std::uint64_t bytes) noexcept {
    whole_budget_ = bytes;
    budget_ = bytes > reserved_ ? bytes - reserved_ : 0;
    policy_.set_budget(budget_);
    trim(held, budget_, search_effort::thorough);
}

void asset_store::reserve(guard& held, std::uint64_t bytes) noexcept {
    if (detail::exchange(reserved_, bytes) != bytes) {
        set_budget(held, whole_budget_);
    }
}

void asset_store::trim(guard& held, std::uint64_t most, search_effort effort) noexcept {
    clean_up(held, most, effort, [](cleaner&) {});
}

void asset_store::clean_up(guard& held, std::uint64_t most, search_effort effort,
                           function_ref<void(cleaner&)> release) noexcept {
    if (cleaner* const outer = find_cleaner(true)) {
        release(*outer);
        return;
    }
    cleaner here;
    here.hook_into(cleaners_);
    release(here);
    finish_cleaning(held, here, most, effort);
}

asset_store::cleaner* asset_store::find_cleaner(bool is_here) const noexcept {
    for (list_hook* each = cleaners_; each != nullptr; each = each->next_hook()) {
        if ((static_cast<cleaner*>(each)->thread == std::this_thread::get_id()) == is_here) {
            return static_cast<cleaner*>(each);
        }
    }
    return nullptr;
}

void asset_store::release_count(guard& held, asset_link& link) noexcept {
    asset_entry& entry = target_of(link);
    if (entry.holders == 1 && link.handles.load(std::memory_order_acquire) == 1) {
        // This is the entry's only handle, so no other thread has one to copy.
        link.handles.store(0, std::memory_order_relaxed);
    } else if (link.handles.fetch_sub(1, std::memory_order_acq_rel) != 1) {
        return;
    }
    if (&link == &entry.outer) {
        --held_by_program_;
    } else {
        destroy_inner(link);
    }
    if (--entry.holders != 0) {
        cycles_.suspect(entry);
    } else if (entry.current.get() == nullptr) {
        erase(held, entry);
    } else {
        statistics_.bytes_in_use -= entry.size;
        policy_.requeue(entry);
    }
}

void asset_store::discard(version_ptr version, cleaner& here) noexcept {
    if (asset_version* const released = version.detach(); released->count.release()) {
        schedule_destruction(*released, here);
    }
}

void asset_store::add_holder(asset_entry& entry) noexcept {
    cycles_.add_credit();
    if (entry.holders++ == 0) {
        statistics_.bytes_in_use += entry.size;
    }
}

version_ptr asset_store::set_version(asset_entry& entry, version_ptr version) noexcept {
    const std::uint64_t size = version.get()->size;
    statistics_.bytes += size - entry.size;
    statistics_.bytes_in_use += size - entry.size;
    policy_.resize(entry, size);
    if (entry.current.get() == nullptr) {
        ++statistics_.assets;
        policy_.admit(entry);
    }
    // If its dependencies were all loaded before it, a new asset cannot be part of a cycle. A
    // reloaded one can, because other assets may depend on it already.
    may_have_cycles_ = may_have_cycles_ || version.get()->dependencies == readiness::unknown ||
                       entry.current_stage == asset_entry::stage::done;
    return detail::exchange(entry.current, std::move(version));
}

version_ptr asset_store::take_version(asset_entry& entry) noexcept {
    tell_links(entry);
    entry.address.store(nullptr, std::memory_order_release);
    entry.state.store(asset_state::pending, std::memory_order_release);
    entry.current_stage = asset_entry::stage::idle;
    entry.borrowed_place.leave();
    policy_.remove(entry);
    --statistics_.assets;
    statistics_.bytes_in_use -= entry.holders != 0 ? entry.size : 0;
    statistics_.bytes -= detail::exchange(entry.size, 0);
    return std::move(entry.current);
}

void asset_store::enqueue(entry_queue& queue, asset_entry& entry,
                          entry_queue::place& place) noexcept {
    if (queue.push_back(place)) {
        hold(entry);
    }
}

void asset_store::dequeue(guard& held, asset_entry& entry, entry_queue::place& place) noexcept {
    if (place.leave()) {
        release_count(held, entry.outer);
    }
}

void asset_store::destroy_inner(asset_link& link) noexcept {
    link.unhook();
    delete &static_cast<inner_asset_link&>(link);
}

void asset_store::schedule_destruction(asset_version& version, cleaner& here) noexcept {
    version.next =
        detail::exchange(version.needs_owner_thread ? for_owner_ : here.to_destroy, &version);
}

void asset_store::finish_cleaning(guard& held, cleaner& here, std::uint64_t most,
                                  search_effort effort) noexcept {
    if (statistics_.bytes > most) {
        recheck_borrowed(effort);
    }
    while (
        destroy_one(held, here) ||
        (statistics_.bytes > most && (evict_one(held, here) || evict_cycles(held, here, effort))) ||
        (is_owner() && detail::exchange(owner_must_search_, false) &&
         evict_cycles(held, here, search_effort::thorough))) {
    }
    here.unhook();
    // While another thread is still evicting, a total over the budget is not final.
    if (statistics_.bytes > statistics_.peak_bytes &&
        (cleaners_ == nullptr || statistics_.bytes <= most)) {
        statistics_.peak_bytes = statistics_.bytes;
    }
    if (is_closed_) {
        mutex_.notify_all();
    }
}

bool asset_store::destroy_one(guard& held, cleaner& here) noexcept {
    asset_version*& list =
        here.to_destroy == nullptr && may_destroy_finished() ? for_owner_ : here.to_destroy;
    if (list == nullptr) {
        return false;
    }
    asset_version* const version = detail::exchange(list, list->next);
    unlocked(held, [&] {
        version->data.reset();
        version->code.clear();
    });
    // A link that is left has a handle outside the data, which counts as the program's from now on.
    while (version->links != nullptr) {
        version->links->unhook();
    }
    delete version;
    return true;
}

void asset_store::erase(guard& held, asset_entry& entry) noexcept {
    entries_.erase(entry);
    garbage_finder::clear(entry);
    unlocked(held, [&] { delete &entry; });
}

void asset_store::recheck_borrowed(search_effort effort) noexcept {
    std::size_t left = effort == search_effort::routine ? 16 : ~std::size_t{0};
    const asset_entry* first_kept = nullptr;
    while (left != 0 && borrowed_.front() != nullptr && borrowed_.front() != first_kept) {
        asset_entry& entry = *borrowed_.front();
        entry.borrowed_place.leave();
        if (!is_closed_ && entry.current.get()->is_borrowed()) {
            borrowed_.push_back(entry.borrowed_place);
            first_kept = first_kept == nullptr ? &entry : first_kept;
            --left;
        } else if (entry.holders == 0) {
            policy_.requeue(entry);
        } else {
            cycles_.suspect(entry);
        }
    }
}

bool asset_store::evict_one(guard& held, cleaner& here) noexcept {
    auto* const victim =
        static_cast<asset_entry*>(policy_.choose([this](eviction_policy::node& each) {
            auto& entry = static_cast<asset_entry&>(each);
            if (entry.holders == 0 && !is_closed_ && entry.current.get()->is_borrowed()) {
                borrowed_.push_back(entry.borrowed_place);
                return false;
            }
            return entry.holders == 0;
        }));
    if (victim != nullptr) {
        ++statistics_.evictions;
        discard(take_version(*victim), here);
        erase(held, *victim);
    }
    return victim != nullptr;
}

bool asset_store::evict_cycles(guard& held, cleaner& here, search_effort effort) noexcept {
    if (!may_have_cycles_) {
        return false;
    }
    // A cycle must be destroyed all at once, and this thread may not be allowed to.
    if (has_run_finish_ && !may_destroy_finished()) {
        owner_must_search_ = owner_must_search_ || effort == search_effort::thorough;
        return false;
    }
    // If the program holds nothing of a closed cache, no later search may ever come.
    const bool is_last_chance = is_closed_ && held_by_program_ == 0;
    asset_entry* const garbage =
        cycles_.find(is_last_chance ? search_effort::thorough : effort, is_closed_, borrowed_);
    for (asset_entry* each = garbage; each != nullptr; each = each->search.next_found) {
        hold(*each);
        discard(take_version(*each), here);
        ++statistics_.evictions;
    }
    while (destroy_one(held, here)) {
    }
    for (asset_entry* each = garbage; each != nullptr; each = each->search.next_found) {
        // The program has kept part of the cycle's data, and a handle in that part needs the entry.
        if (each->holders > 1) {
            load_again(held, *each);
        }
    }
    for (asset_entry* each = garbage; each != nullptr;) {
        release_count(held, detail::exchange(each, each->search.next_found)->outer);
    }
    return garbage != nullptr;
}

} // namespace keel::inline KEEL_ABI::detail
