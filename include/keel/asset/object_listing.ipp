#pragma once

#include <keel/asset/object_listing.hpp>

#include <keel/archive/file_saver.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/text_hash.hpp>
#include <keel/format/persistent_id.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

void unlisted_ids::add(const id_record& id) {
    if (find(hash_of(id)) != &id) {
        ids_.emplace_back(&id);
        numbers_[hash_of(id)] = ids_.size() - 1;
    }
}

const id_record* unlisted_ids::find(std::uint64_t hash) const noexcept {
    const auto found = numbers_.find(hash);
    return found != numbers_.end() ? ids_[static_cast<std::size_t>(found->second)].get() : nullptr;
}

void unlisted_ids::drop_listed(object_listing& listing) {
    const vector<id_handle> old = std::move(ids_);
    numbers_.clear();
    for (const id_handle& each : old) {
        if (id_buffer room; each.get()->owner.load(std::memory_order_relaxed) != 0 &&
                            listing.find(text_of(*each.get(), room)) == nullptr) {
            add(*each.get());
        }
    }
}

void object_listing::fill(const catalog& types, const root_source& root, const limits& most,
                          id_use use, link_directory& directory) {
    // The first half of a clone meets the same objects as a save, and skips large shared arrays.
    const save_options saving{.limits = {.nesting = most.nesting}};
    const file_saver pass{types, saving, root, plan_kind::copy_saver};
    encoder& out = pass->begin({});
    out.make_copy();
    pass->ids().set_task(use == id_use::read ? id_saver::task::only_look
                                             : id_saver::task::give_ids);
    const result<std::size_t> written = pass->write(out, root);
    id_batches = directory.id_batches.load(std::memory_order_relaxed);
    if (!written) {
        status = written.error();
        return;
    }
    if (use == id_use::file) {
        pass->ids().commit();
    }
    for (const written_asset& each : out.assets()) {
        if (each.link.get() != nullptr) {
            each.link.get()->bind(directory);
        }
    }
    ids_.reserve(pass->record_count());
    for (const any_object* const each : out.objects().first(pass->record_count())) {
        if (const id_record* const id = find_id(*each)) {
            note_owner(*id, *each);
            if (blocks_.empty() || &blocks_.back().get()->block() != &id->block()) {
                blocks_.emplace_back(id);
            }
            ids_.push_back(id);
        }
    }
    index_ = make_box<id_index>(ids_);
    for (std::size_t place = 0; place < ids_.size(); ++place) {
        static_cast<void>(index_->insert(place, hash_of(*ids_[place])));
    }
}

void object_listing::fill(const catalog& types, any_object& root, const limits& most, id_use use,
                          link_directory& directory) {
    const auto handle = handles::wrap<ref<any_object>>(object_ptr{&root});
    fill(types, root_source::of(handle), most, use, directory);
}

object_ptr object_listing::look_up(std::string_view id, const unlisted_ids* added,
                                   std::size_t batches_now, bool& may_help) {
    const std::uint64_t hash = hash_text(id);
    const id_record* const listed = find(id);
    for (const id_record* const each : {listed, added != nullptr ? added->find(hash) : nullptr}) {
        if (object_ptr found = each != nullptr ? lock_owner(*each) : object_ptr{};
            found.get() != nullptr) {
            return found;
        }
    }
    // An id that it lacks is worth one more look, if any ids have been made since.
    const bool is_worth_a_look =
        listed == nullptr && !missed.contains(hash) && id_batches != batches_now;
    may_help = may_help || is_stale || is_worth_a_look;
    if (!is_worth_a_look) {
        missed.insert({hash, 0});
    }
    return {};
}

const id_record* object_listing::find(std::string_view id) noexcept {
    const std::size_t place = index_ ? index_->find(id) : id_index::none;
    return place != id_index::none ? ids_[place] : nullptr;
}

bool object_listing::has(const any_object& target) noexcept {
    const id_record* const id = find_id(target);
    id_buffer room;
    return id != nullptr && find(text_of(*id, room)) == id;
}

} // namespace keel::inline KEEL_ABI::detail
