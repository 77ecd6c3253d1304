#pragma once

#include <keel/asset/builder.hpp>

#include <keel/asset/job.hpp>
#include <keel/asset/typed_loader.hpp>
#include <keel/core/attempt.hpp>
#include <keel/core/box.hpp>
#include <keel/core/hash.hpp>
#include <keel/core/tables.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/type_info.hpp>
#include <keel/pack/key.hpp>

#include <atomic>
#include <cstddef>
#include <exception>
#include <string>
#include <thread>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The loader of a type that the user gave no loader for. It reads a keel file.
class keel_file_loader final : public asset_loader {
public:
    explicit keel_file_loader(const asset_type& wanted) noexcept
        : asset_loader(*wanted.identity, false, *wanted.home), load_file_(wanted.load_file) {}

    result<void> load(asset_job& job, loaded_asset& into) const override {
        return load_file_(job, into);
    }

private:
    result<void> (*load_file_)(asset_job& job, loaded_asset& into);
};

/// Calls a user's loader or finish step, and turns an exception into an error.
inline result<void> call_catching(function_ref<result<void>()> step) {
#if defined(__cpp_exceptions)
    try {
        return step();
    } catch (const std::exception& thrown) {
        return make_error(errc::cannot_create, {"the loader threw: ", thrown.what()});
    } catch (...) {
        return make_error(errc::cannot_create, {"the loader threw"});
    }
#else
    return step();
#endif
}

asset_builder::asset_builder(const catalog& types, asset_cache& cache, load_options loading,
                             text_form text, code_module& home)
    : environment{types, &cache, std::move(loading), text, mounts{home}, home.contains(&cache)},
      home_(&home), object_loader_(counted_ptr<asset_loader>::adopt(new keel_file_loader{
                        {&identity_of<any_object>, &load_keel_file<any_object>, &home}})) {
    environment.loading.context.add(cache);
    environment.loading.report = nullptr; // several threads would write to it at once
}

void asset_builder::add_loader(const counted_ptr<asset_loader>& loader) {
    box<added_loader> added{new added_loader{this, loader}};
    if (code_module& code = *loader.get()->home; needs_pin(code)) {
        added->unloading.on_unload(code, &remove_loader, added.get());
    }
    const guard held = lock();
    loaders_.reserve(loaders_.size() + 1); // if this throws, `added` is destroyed unlocked
    loaders_.push_back(std::move(added));
}

asset_handle asset_builder::with_entry(std::string_view key, const asset_type& type,
                                       function_ref<void(guard&, asset_entry&)> action) {
    if (key.empty()) {
        return {};
    }
    asset_handle handle; // declared before the guard, so that an exception releases it unlocked
    guard held = lock();
    asset_version* const loading = threads_.loading_here();
    // Any asset may lead to the one that is changing, which another thread's loader must not read.
    while (loading != nullptr && changing_ != nullptr && !threads_.would_deadlock(*changing_)) {
        threads_.begin_wait(*changing_);
        mutex_.wait();
        threads_.end_wait();
    }
    box<inner_asset_link> inner = loading == nullptr ? nullptr : make_box<inner_asset_link>();
    const std::size_t known_entries = entries_.size();
    asset_entry& entry = find_or_add(key, type);
    const bool is_new = entries_.size() != known_entries;
    if (inner) {
        inner->target = &entry;
        inner->handles.store(1, std::memory_order_relaxed);
        inner->is_open.store(true, std::memory_order_relaxed);
        inner->hook_into(loading->links);
        add_holder(entry);
    }
    handle = asset_handle{inner ? inner.release() : hold(entry)};
    if (code_module& code = *entry.loader.get()->home; is_new && needs_pin(code)) {
        // A first pin takes the lock of the system's loader. A thread that is unloading a plugin
        // holds that lock, and may be waiting for the mutex.
        held.unlock();
        entry.loader_code = module_pin{code};
        held.lock();
    }
    action(held, entry);
    held.unlock();
    return handle;
}

std::optional<error> asset_builder::build(guard& held, const asset_entry& entry, version_ptr& made,
                                          byte_buffer* file) noexcept {
    if (!attempt([&] { made = make_counted<asset_version>(); })) {
        return out_of_memory();
    }
    asset_version& version = *made.get();
    version.store = entry.store;
    version.asset = entry.hash;
    version.serial = ++loads_begun_;
    asset_job job{environment, entry, version};
    std::optional<error> failure = run_loader(held, entry, version, [&]() -> result<void> {
        if (file == nullptr) {
            return call_loader(*entry.loader.get(), job, version);
        }
        return job.read().transform([&](byte_buffer bytes) { *file = std::move(bytes); });
    });
    if (failure) {
        clean_up(held, [&](cleaner& here) { discard(std::move(made), here); });
        return failure;
    }
    version.size = job.size(version.size);
    version.owners_at_load = version.owners == nullptr ? 0 : version.owners->owners();
    ++statistics_.loads;
    return std::nullopt;
}

std::optional<error> asset_builder::run_loader(guard& held, const asset_entry& entry,
                                               asset_version& version,
                                               function_ref<result<void>()> step) noexcept {
    // A version that is being changed has links already. Its handles keep them when they move.
    for (list_hook* each = version.links; each != nullptr; each = each->next_hook()) {
        auto& link = static_cast<inner_asset_link&>(*each);
        link.loader_thread = std::this_thread::get_id();
        link.is_open.store(true, std::memory_order_relaxed);
    }
    load_frame frame;
    frame.version = &version;
    std::optional<error> failure = run(held, entry, frame, step);
    for (list_hook* each = version.links; each != nullptr; each = each->next_hook()) {
        static_cast<asset_link*>(each)->is_open.store(false, std::memory_order_relaxed);
    }
    // A change that has failed leaves the data with the inputs that it had.
    const bool is_undone = failure && &version == entry.current.get();
    if (!is_undone && !attempt([&] { note_inputs(entry, frame); }) && !failure) {
        failure = out_of_memory();
    }
    return failure;
}

std::optional<error> asset_builder::finish(guard& held, const asset_entry& entry,
                                           asset_version& version) noexcept {
    if (!entry.loader.get()->has_finish) {
        return std::nullopt;
    }
    version.needs_owner_thread = has_run_finish_ = true;
    load_frame frame;
    return run(held, entry, frame, [&] { return entry.loader.get()->finish(version.address); });
}

void asset_builder::publish(asset_entry& entry) noexcept {
    entry.failure.reset();
    entry.current_stage = stage::done;
    entry.object_type.store(entry.current.get()->object_type, std::memory_order_release);
    entry.address.store(entry.current.get()->address, std::memory_order_release);
    entry.state.store(asset_state::ready, std::memory_order_release);
    tell_links(entry);
    mutex_.notify_all();
}

void asset_builder::fail(asset_entry& entry, error cause) noexcept {
    entry.failure = std::move(cause);
    entry.current_stage = stage::done;
    entry.state.store(asset_state::failed, std::memory_order_release);
    mutex_.notify_all();
}

error asset_builder::cancelled(const asset_entry& entry) noexcept {
    error cause{errc::cancelled, "cancelled"}; // in case there is no memory for the full text
    attempt([&] {
        cause = {errc::cancelled, "the cache was destroyed before the asset was loaded"};
        cause.set_file(entry.key);
    });
    return cause;
}

asset_loader* asset_builder::loader_for(const type_identity& type) const noexcept {
    for (std::size_t index = loaders_.size(); index-- > 0;) {
        if (asset_loader* const loader = loaders_[index]->loader.get(); *loader->type == type) {
            return loader;
        }
    }
    return nullptr;
}

void asset_builder::remove_loader(void* added) noexcept {
    asset_builder& builder = *static_cast<added_loader*>(added)->builder;
    box<added_loader> removed; // it outlives the lock
    const guard held = builder.lock();
    for (box<added_loader>& each : builder.loaders_) {
        if (each.get() == added) {
            removed.reset(each.release());
            erase_element(builder.loaders_, each);
            return;
        }
    }
}

result<void> asset_builder::call_loader(const asset_loader& loader, asset_job& job,
                                        asset_version& version) const {
    if (needs_pin(*loader.home)) {
        version.code.pin(*loader.home);
    }
    result<void> loaded = loader.load(job, version);
    if (version.object_type != nullptr && needs_pin(keel_home_of(*version.object_type))) {
        version.code.pin(keel_home_of(*version.object_type));
    }
    return loaded;
}

asset_entry* asset_builder::find_entry(std::string_view key, std::size_t hash,
                                       const asset_type& type) const noexcept {
    for (asset_entry* each = entries_.find(key, hash); each != nullptr;
         each = entry_table::find_next(*each)) {
        // The object classes that have no loader of their own share one entry.
        if (const asset_loader* const loader = each->loader.get();
            *loader->type == *type.identity ||
            (type.load_file == nullptr && *loader->type == *object_loader_.get()->type &&
             loader_for(*type.identity) == nullptr)) {
            return each;
        }
    }
    return nullptr;
}

vector<asset_entry*> asset_builder::entries_like(std::string_view key) const {
    vector<asset_entry*> found;
    for (const std::string& name : keel_keys_like(environment.sources, key)) {
        for (asset_entry* each = entries_.find(name); each != nullptr;
             each = entry_table::find_next(*each)) {
            found.push_back(each);
        }
    }
    return found;
}

asset_entry& asset_builder::find_or_add(std::string_view key, const asset_type& type) {
    asset_entry* found = find_entry(key, entry_table::hash_of(key), type);
    if (found == nullptr) {
        result<std::string> normal = normal_key(key);
        if (!normal) {
            error cause = normal.error(); // copied first, because that may throw
            asset_entry& added = add_entry(std::string{key}, type);
            fail(added, std::move(cause));
            return added;
        }
        // A file that was renamed while it was loaded has its entry under an old key.
        vector<std::string> keys = keel_keys_like(environment.sources, *normal);
        for (std::size_t index = 0; found == nullptr && index < keys.size(); ++index) {
            found = keys[index] == key
                        ? nullptr
                        : find_entry(keys[index], entry_table::hash_of(keys[index]), type);
        }
        if (found == nullptr) {
            return add_entry(std::move(keys[0]), type);
        }
    }
    count_hit(*found);
    return *found;
}

asset_entry& asset_builder::add_entry(std::string key, const asset_type& type) {
    asset_loader* given = loader_for(*type.identity);
    if (given == nullptr && type.load_file == nullptr) {
        given = object_loader_.get();
    }
    const type_identity& kind = given != nullptr ? *given->type : *type.identity;
    ++statistics_.misses;
    box<asset_entry> made = make_box<asset_entry>(std::move(key));
    made->store = counted_ptr<asset_store_base>{this};
    made->hash = hash_name(made->key, kind.id);
    made->loader = given != nullptr ? counted_ptr<asset_loader>{given}
                                    : counted_ptr<asset_loader>::adopt(new keel_file_loader{type});
    entries_.insert(*made);
    return *made.release();
}

void asset_builder::note_inputs(const asset_entry& entry, const load_frame& frame) {
    number_table kept;
    for (list_hook* each = frame.version->links; each != nullptr; each = each->next_hook()) {
        kept.insert({target_of(*each).hash, 0});
    }
    for (const load_frame::dependency& each : frame.got) {
        if (!kept.contains(each.asset)) {
            environment.inputs.add(entry, each.asset, frame.version->serial);
            environment.inputs.add(entry, each.file, frame.version->serial);
        }
    }
    environment.inputs.prune(entries_);
}

std::optional<error> asset_builder::run(guard& held, const asset_entry& entry, load_frame& frame,
                                        function_ref<result<void>()> step) noexcept {
    std::optional<error> failure;
    const auto run_step = [&] {
        if (const result<void> stepped = call_catching(step); !stepped) {
            failure = stepped.error();
            if (failure->file().empty()) {
                failure->set_file(entry.key);
            }
        }
    };
    if (is_closed_) {
        failure = cancelled(entry);
    } else {
        threads_.enter(frame);
        if (!attempt([&] { unlocked(held, run_step); })) {
            failure = out_of_memory();
        }
        frame.unhook();
        mutex_.notify_all();
    }
    statistics_.failures += failure ? 1U : 0U;
    return failure;
}

} // namespace keel::inline KEEL_ABI::detail
