#pragma once

#include <keel/asset/reloader.hpp>

#include <keel/asset/inputs.hpp>
#include <keel/asset/job.hpp>
#include <keel/core/attempt.hpp>
#include <keel/core/box.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/span_of.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/restorer.hpp>

#include <cstddef>
#include <cstdint>
#include <thread>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

asset_task& asset_reloader::add_task(task_list& list, asset_entry& entry) {
    // Allocate first. If that threw later, the handle would be destroyed under the mutex.
    asset_task& task = list.push_back(make_box<asset_task>());
    task.handle = asset_handle{hold(entry)};
    return task;
}

void asset_reloader::list_reloads(std::string_view key, task_list& list) {
    vector<asset_inputs::affected> own;
    const vector<std::string> keys = keel_keys_like(environment.sources, key);
    for (const asset_entry* const each : entries_like(key)) {
        own.push_back({each->hash, each->key});
    }
    for (const asset_inputs::affected& affected :
         environment.inputs.affected_by(keys, std::move(own))) {
        for (asset_entry* each = entries_.find(affected.key); each != nullptr;
             each = entry_table::find_next(*each)) {
            if (each->hash == affected.asset) {
                asset_task& task = add_task(list, *each);
                task.is_reload = true;
                task.must_wait = affected.must_wait;
            }
        }
    }
}

void asset_reloader::load_task(guard& held, asset_task& task) noexcept {
    asset_entry& entry = task.entry();
    const bool is_advanced = attempt([&] { advance(held, entry, false); });
    if (!task.is_reload) {
        return;
    }
    // What a hook has copied from another asset is renewed only if the hook runs again.
    if (reloads_in_place && !task.must_wait && entry.current_stage == stage::done &&
        entry.current.get() != nullptr && entry.current.get()->file_root.type != nullptr) {
        task.file.emplace();
    }
    task.failure = is_advanced ? build(held, entry, task.version, task.file ? &*task.file : nullptr)
                               : out_of_memory();
}

void asset_reloader::apply_task(guard& held, asset_task& task) {
    asset_entry& entry = task.entry();
    finish_built(held);
    if (!task.is_reload) {
        advance(held, entry, true);
        task.failure = entry.failure;
        return;
    }
    if (task.file && !task.failure) {
        if (apply_file(held, task)) {
            return;
        }
        task.file.reset();
        clean_up(held, [&](cleaner& here) { discard(std::move(task.version), here); });
        task.failure = build(held, entry, task.version);
    }
    if (!task.failure) {
        task.failure = finish(held, entry, *task.version.get());
    }
    if (task.failure) {
        if (entry.failure) {
            entry.failure = task.failure;
        }
        return;
    }
    // A load that began later may have ended first. Then this version is out of date already.
    const asset_version* const current = entry.current.get();
    if (entry.current_stage == stage::done &&
        (current == nullptr || current->serial < task.version.get()->serial)) {
        replace(entry, std::move(task.version));
        task.has_new_data = true;
        attempt([&] { advance(held, entry, true); });
        trim(held, budget_, search_effort::routine);
    }
}

bool asset_reloader::apply_file(guard& held, asset_task& task) {
    asset_entry& entry = task.entry();
    if (entry.current.get()->serial > task.version.get()->serial) {
        return true; // a reload that began later has ended first
    }
    bool has_other_root = false;
    change_data(held, task, has_other_root);
    if (!task.failure && !has_other_root) {
        entry.current.get()->serial = task.version.get()->serial;
        static_cast<void>(set_version(entry, entry.current)); // for its new size
        tell_links(entry);
        task.has_new_data = true;
    }
    attempt([&] { advance(held, entry, true); });
    trim(held, budget_, search_effort::routine);
    return !has_other_root;
}

void asset_reloader::change_data(guard& held, asset_task& task, bool& has_other_root) {
    asset_entry& entry = task.entry();
    while (reachable_by_loaders().contains(entry.hash)) {
        mutex_.wait();
    }
    asset_version& version = *entry.current.get();
    asset_job job{environment, entry, version};
    const auto load = [&](const root_target& into) { return job.parse(span_of(*task.file), into); };
    changing_ = &entry;
    entry.is_changing = true;
    entry.builder = std::this_thread::get_id();
    task.failure = run_loader(held, entry, version, [&] {
        // An object must stay the root, since `asset::get` and `asset::share` have given it out.
        const result<void> status =
            reload_graph(*environment.types, load, version.file_root, version.owners != nullptr,
                         environment.loading, &has_other_root);
        return has_other_root ? result<void>{} : status;
    });
    entry.is_changing = false;
    changing_ = nullptr;
    mutex_.notify_all();
    if (!task.failure && !has_other_root) {
        version.size = job.size(version.file_root.type->actions->size);
    }
}

void asset_reloader::free_replaced(guard& held) {
    const number_table reachable = replaced_ != nullptr ? reachable_by_loaders() : number_table{};
    clean_up(held, budget_, search_effort::update, [&](cleaner& here) {
        discard_replaced(here, [&](const asset_version& old) {
            return reachable.contains(old.asset) || (old.needs_owner_thread && old.is_borrowed());
        });
    });
}

void asset_reloader::discard_replaced(cleaner& here,
                                      function_ref<bool(const asset_version&)> stays) noexcept {
    for (asset_version** place = &replaced_; *place != nullptr;) {
        if (stays(**place)) {
            place = &(*place)->next;
        } else {
            discard(version_ptr::adopt(detail::exchange(*place, (*place)->next)), here);
        }
    }
}

void asset_reloader::replace(asset_entry& entry, version_ptr version) noexcept {
    environment.inputs.forget_before(*version.get());
    if (asset_version* const old = set_version(entry, std::move(version)).detach()) {
        old->next = detail::exchange(replaced_, old);
    }
    publish(entry);
}

number_table asset_reloader::reachable_by_loaders() const {
    number_table reachable;
    if (!threads_.is_running()) {
        return reachable;
    }
    // A loader may be reading any old version of an asset, so chain those by asset. A number here
    // is an index in `old` plus one.
    struct old_version {
        const asset_version* version;
        std::uint64_t next_number;
    };
    vector<old_version> old;
    number_table first_old;
    for (const asset_version* each = replaced_; each != nullptr; each = each->next) {
        std::uint64_t& first = first_old.insert({each->asset, 0}).first->second;
        old.push_back({each, detail::exchange(first, old.size() + 1)});
    }
    vector<const asset_version*> to_visit = threads_.loading_anywhere();
    while (!to_visit.empty()) {
        list_hook* link = to_visit.back() == nullptr ? nullptr : to_visit.back()->links;
        for (to_visit.pop_back(); link != nullptr; link = link->next_hook()) {
            const asset_entry& dependency = target_of(*link);
            if (!reachable.insert({dependency.hash, 0}).second) {
                continue;
            }
            to_visit.push_back(dependency.current.get());
            const auto found = first_old.find(dependency.hash);
            for (std::uint64_t number = found == first_old.end() ? 0 : found->second;
                 number != 0;) {
                const old_version& each = old[static_cast<std::size_t>(number - 1)];
                to_visit.push_back(each.version);
                number = each.next_number;
            }
        }
    }
    return reachable;
}

} // namespace keel::inline KEEL_ABI::detail
