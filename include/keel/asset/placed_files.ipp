#pragma once

#include <keel/asset/placed_files.hpp>

#include <keel/archive/far_targets.hpp>
#include <keel/asset/far_weak_finder.hpp>
#include <keel/asset/placed_ids.hpp>
#include <keel/asset/requests.hpp>
#include <keel/catalog/lookup.hpp>
#include <keel/codec/lookup.hpp>
#include <keel/core/attempt.hpp>
#include <keel/core/exchange.hpp>
#include <keel/format/attachments.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/pack/key.hpp>

#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The object of a weak handle, or null.
inline object_ptr locked(const weak_ptr& handle) noexcept {
    return object_ptr::adopt(handle.get()->lock());
}

placed_files::placed_files(const catalog& types, const cache_ref& store, code_module& maker)
    : types_(types), limits_(store->environment.loading.limits), store_(store) {
    home = &maker;
    function = reinterpret_cast<erased_function>(&note_watched_end);
    cache = store->environment.cache;
    home_pin = store->home_pin;
    runtime::access{}.add(service_kind::link_directory, *this);
}

placed_files& placed_files::of(const cache_ref& store) noexcept {
    return static_cast<placed_files&>(*store->links.get());
}

void placed_files::close() noexcept {
    runtime::unlist(service_kind::link_directory, *this);
    is_closed.store(true);
    waiting_.clear();
    cache_ref store; // these two outlive the lock
    vector<file_ptr> files;
    const spin_lock::guard held{lock_};
    swap_values(store, store_);
    files.swap(placed_);
    note_change();
}

cache_ref placed_files::store() const {
    const spin_lock::guard held{lock_};
    return store_;
}

bool placed_files::may_list() const {
    const cache_ref open = store();
    return open && open->is_owner_thread();
}

std::string placed_files::present_key(std::string_view key) const {
    const cache_ref open = store();
    return open ? open->environment.sources.resolve(key) : normal_key_or_given(key);
}

std::size_t placed_files::index_for(std::string_view key) const noexcept {
    const auto key_of = [](const file_ptr& each) { return std::string_view{each.get()->key}; };
    return static_cast<std::size_t>(first_from(placed_, key, key_of) - placed_.begin());
}

placed_files::file_ptr placed_files::placed_under(std::string_view key) const {
    const cache_ref open = store();
    const vector<std::string> keys =
        open ? keel_keys_like(open->environment.sources, key) : vector<std::string>{};
    const spin_lock::guard held{lock_};
    for (const std::string& wanted : keys) {
        if (const std::size_t index = index_for(wanted);
            index != placed_.size() && placed_[index].get()->key == wanted) {
            return placed_[index];
        }
    }
    return {};
}

vector<placed_files::file_ptr> placed_files::all_placed() const {
    const spin_lock::guard held{lock_};
    return placed_;
}

bool placed_files::lists(const placed_file& file, const any_object& target) const {
    const spin_lock::guard held{lock_};
    return file.listing.get()->has(target);
}

listing_ptr placed_files::list(placed_file& file, any_object& root, object_listing::id_use use) {
    const listing_ptr made = make_counted<object_listing>();
    made.get()->fill(*types_, root, limits_, use, *this);
    listing_ptr old = made; // it outlives the lock
    const spin_lock::guard held{lock_};
    // A graph that cannot be saved just now must not break the links that work.
    if (made.get()->status || file.listing.get() == nullptr) {
        swap_values(file.listing, old);
    } else {
        file.listing.get()->status = made.get()->status;
        file.listing.get()->id_batches = made.get()->id_batches;
        file.listing.get()->is_stale = false;
    }
    file.added.drop_listed(*made.get());
    note_change();
    return made;
}

result<void> placed_files::place(std::string_view key, any_object* root) {
    if (const result<std::string> normal = normal_key(key); !normal) {
        return normal.error();
    }
    is_used.store(true, std::memory_order_relaxed);
    const file_ptr old = placed_under(key);
    const object_ptr old_root = old.get() != nullptr ? locked(old.get()->root) : object_ptr{};
    if (old_root.get() != nullptr && old_root.get() == root) {
        return list(*old.get(), *root, object_listing::id_use::file).get()->status;
    }
    if (old_root.get() != nullptr) {
        unload(old, *old_root.get());
    }
    const file_ptr made = make_counted<placed_file>();
    made.get()->key = present_key(key);
    made.get()->root = observe(root);
    if (made.get()->root.get() == nullptr) {
        return {};
    }
    const listing_ptr listing = list(*made.get(), *root, object_listing::id_use::file);
    const result<void> status = listing.get()->status;
    made.get()->root.get()->is_watched.store(true, std::memory_order_relaxed);
    {
        const spin_lock::guard held{lock_};
        erase_if(placed_, [&](const file_ptr& each) {
            return each.get() == old.get() || each.get()->key == made.get()->key;
        });
        insert_at(placed_, index_for(made.get()->key), made);
        note_change();
    }
    waiting_.for_each_survivor([&](any_object& target, std::string_view its_key) {
        bool is_replaced = present_key(its_key) == made.get()->key;
        for (const file_ptr& each : is_replaced ? all_placed() : vector<file_ptr>{}) {
            is_replaced = is_replaced && !lists(*each.get(), target);
        }
        if (is_replaced) {
            waiting_.move(*existing_side_block(target));
        }
    });
    return status;
}

void placed_files::unload(const file_ptr& file, any_object& root) {
    {
        const spin_lock::guard held{lock_};
        erase_if(placed_, [&](const file_ptr& each) { return each.get() == file.get(); });
        note_change();
    }
    waiting_.prune();
    object_listing listing;
    listing.fill(*types_, root, limits_, object_listing::id_use::give, *this);
    const auto keep_wires_to = [&](any_object& target) {
        const auto is_in_file = [&](const any_object& each) {
            return &each == &root || listing.has(each);
        };
        waiting_.add(target, is_in_file, [&](const wire_state& wire) {
            return far_slot_for(*types_, wire, lasting_address(file.get()->key, &root, target),
                                this);
        });
    };
    keep_wires_to(root);
    for (const id_record* const id : listing.ids()) {
        if (const object_ptr each = lock_owner(*id); each.get() != nullptr && each.get() != &root) {
            keep_wires_to(*each.get());
        }
    }
}

void placed_files::note_end(any_object& target) noexcept {
    attempt([&] {
        const side_block& side = *existing_side_block(target);
        vector<file_ptr> ending;
        spin_lock::guard held{lock_};
        for (const file_ptr& each : placed_) {
            if (each.get()->root.get() == &side) {
                ending.push_back(each);
            }
        }
        held.unlock();
        for (const file_ptr& each : ending) {
            unload(each, target);
        }
        waiting_.move(side);
    });
}

void placed_files::note_id(const id_record& id) noexcept {
    id_buffer room;
    const std::string_view text = text_of(id, room);
    const spin_lock::guard held{lock_};
    for (const file_ptr& each : placed_) {
        object_listing& listing = *each.get()->listing.get();
        if (listing.find(text) != nullptr || listing.missed.contains(hash_of(id)) ||
            each.get()->added.find(hash_of(id)) != nullptr) {
            listing.is_stale = true;
            note_change();
        }
    }
}

link_ptr placed_files::link_to(std::string_view key, const any_object& target) {
    const file_ptr found = placed_under(key);
    placed_file* const file = found.get();
    const object_ptr root = file != nullptr ? locked(file->root) : object_ptr{};
    if (root.get() != nullptr && !lists(*file, target)) {
        // An object from another load may have the same id as one of the file's. Listing settles
        // which keeps it, as the next save would.
        const id_record* const id = find_id(target);
        const id_file* const origin = id != nullptr ? file_of(*id) : nullptr;
        if (origin != nullptr && may_list() &&
            detail::exchange(file->last_origin, origin) != origin) {
            list(*file, *root.get(), object_listing::id_use::give);
        }
    }
    const std::string present = present_key(key);
    const std::string address = lasting_address(present, root.get(), target);
    if (address.empty()) {
        return {};
    }
    if (root.get() != nullptr && !lists(*file, target)) {
        const id_record& id = *find_id(target);
        note_owner(id, target);
        const spin_lock::guard held{lock_};
        file->added.add(id);
        note_change();
    }
    const std::string_view id = std::string_view{address}.substr(present.size() + 1);
    return link_ptr::adopt(new link_state{present, id, this});
}

object_ptr placed_files::look_up(object_listing& listing, const placed_file* file,
                                 std::string_view id, bool& may_help) {
    const spin_lock::guard held{lock_};
    return listing.look_up(id, file != nullptr ? &file->added : nullptr,
                           id_batches.load(std::memory_order_relaxed), may_help);
}

link_directory::finding placed_files::find_placed(placed_file& file, any_object& root,
                                                  std::string_view id) {
    // An object that a save game has added is not in the file, and has an id of its own.
    const std::string member = id_in_graph(file.key, root, id);
    for (bool is_first_try = true;; is_first_try = false) {
        spin_lock::guard held{lock_};
        const listing_ptr listing = file.listing;
        held.unlock();
        bool may_help = false;
        object_ptr found = look_up(*listing.get(), &file, member, may_help);
        if (found.get() == nullptr && member != id) {
            found = look_up(*listing.get(), &file, id, may_help);
        }
        if (found.get() != nullptr || !may_help) {
            return {std::move(found)};
        }
        if (!is_first_try || !may_list()) {
            return {{}, false};
        }
        list(file, root, object_listing::id_use::give);
    }
}

link_directory::finding placed_files::find_cached(std::string_view key, std::string_view id,
                                                  listing_ptr& listing) {
    const cache_ref open = store();
    const asset_requests::loaded_graph loaded =
        open ? open->graph_of(key) : asset_requests::loaded_graph{};
    asset_version* const data = loaded.version.get();
    if (data == nullptr) {
        return {};
    }
    spin_lock::guard held{lock_};
    listing = data->listing;
    held.unlock();
    bool may_help = listing.get() == nullptr || listing.get()->serial != loaded.serial;
    object_ptr found = may_help ? object_ptr{} : look_up(*listing.get(), nullptr, id, may_help);
    if (!may_help || loaded.is_changing) {
        return {std::move(found), !loaded.is_changing};
    }
    listing = make_counted<object_listing>();
    listing.get()->serial = loaded.serial;
    if (data->object_type != nullptr) {
        listing.get()->fill(*types_, *static_cast<any_object*>(data->address), limits_,
                            object_listing::id_use::read, *this);
    } else {
        listing.get()->fill(*types_, data->file_root, limits_, object_listing::id_use::read, *this);
    }
    listing_ptr old = listing;
    {
        const spin_lock::guard storing{lock_};
        swap_values(data->listing, old);
    }
    return {look_up(*listing.get(), nullptr, id, may_help)};
}

link_directory::finding placed_files::find(std::string_view key, std::string_view id,
                                           error* cause) {
    const file_ptr file = placed_under(key);
    const object_ptr root = file.get() != nullptr ? locked(file.get()->root) : object_ptr{};
    listing_ptr listing;
    finding found = root.get() != nullptr ? find_placed(*file.get(), *root.get(), id)
                                          : find_cached(key, id, listing);
    if (cause != nullptr && found.target.get() == nullptr) {
        const result<std::string> normal = normal_key(key);
        const spin_lock::guard held{lock_};
        const object_listing* const searched =
            root.get() != nullptr ? file.get()->listing.get() : listing.get();
        if (searched == nullptr) {
            *cause = normal ? error{errc::pending, "the file is neither placed nor in the cache"}
                            : normal.error();
        } else {
            *cause = searched->status
                         ? make_error(errc::unknown_name, {"no object has the id \"", id, "\""})
                         : searched->status.error();
        }
    }
    return found;
}

bool placed_files::is_loaded(std::string_view key) {
    const cache_ref open = store();
    return placed_under(key).get() != nullptr ||
           (open && open->graph_of(key).version.get() != nullptr);
}

void placed_files::list_for_save(placed_file& file, file_search& search) {
    const object_ptr root = locked(file.root);
    if (search.listed[&file]++ == 0 && root.get() != nullptr && may_list()) {
        list(file, *root.get(), object_listing::id_use::give);
    }
}

std::string placed_files::address_of(const any_object& target, file_search& search) {
    vector<file_ptr> files = all_placed();
    const side_block* const first =
        search.first != nullptr ? existing_side_block(*search.first) : nullptr;
    // A save of a whole file lacks the target, so every other file is foreign to it. A save of some
    // part belongs to each file that has that part.
    const std::size_t count = files.size();
    erase_if(files, [first](const file_ptr& each) { return each.get()->root.get() == first; });
    const auto is_own = [&](const placed_file& file) {
        return files.size() == count && search.first != nullptr && lists(file, *search.first);
    };
    for (const file_ptr& each : files) {
        if (is_own(*each.get()) && lists(*each.get(), target)) {
            return {};
        }
    }
    // The files that had the target before are tried first, to spare the others a new listing.
    for (const bool had_it : {true, false}) {
        for (const file_ptr& each : files) {
            placed_file& file = *each.get();
            if (had_it && !lists(file, target)) {
                continue;
            }
            list_for_save(file, search);
            if (const object_ptr root = locked(file.root);
                root.get() != nullptr && lists(file, target)) {
                return is_own(file) ? std::string{}
                                    : lasting_address(present_key(file.key), root.get(), target);
            }
        }
    }
    return {};
}

std::string placed_files::far_name(const any_object& target, std::string_view slot_name,
                                   std::string_view address) const {
    const class_info* const info = types_->find(type_of(target));
    const port* const slot = info != nullptr
                                 ? find_port(*info, slot_name, member_kind::slot).value_or(nullptr)
                                 : nullptr;
    // A kept wire has a slot that the program lacks.
    const std::string_view kept = kept_class_name_of(target);
    const std::string_view class_name = slot != nullptr   ? layer_with(*info, *slot).form().name
                                        : !kept.empty()   ? kept
                                        : info != nullptr ? info->name()
                                                          : type_of(target).name();
    return detail::far_name{class_name, slot_name, address}.text();
}

std::string placed_files::former_name(const side_block& target, std::string_view slot_name,
                                      bool only_moved) {
    return waiting_.name_for(target, slot_name, only_moved);
}

void placed_files::name_weak_handles(const catalog& types, const root_source& root,
                                     const encoder& out, far_targets& others) const {
    drop_far_weak_handles(types, root, out, others);
}

} // namespace keel::inline KEEL_ABI::detail
