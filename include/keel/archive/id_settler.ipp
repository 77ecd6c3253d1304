#pragma once

#include <keel/archive/id_settler.hpp>

#include <keel/core/pages.hpp>
#include <keel/core/spin_lock.hpp>
#include <keel/format/persistent_id.hpp>

#include <atomic>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

void unfiled_ids::commit() noexcept {
    if (batch.get() == nullptr && others.empty()) {
        return;
    }
    if (batch.get() != nullptr) {
        batch.get()->is_filed.store(true, std::memory_order_relaxed);
    }
    for (const id_handle& each : others) {
        each.get()->is_filed.store(true, std::memory_order_relaxed);
    }
    const spin_lock::guard held{file.get()->lock};
    ++file.get()->generation;
}

bool id_settler::run(bool is_new_file) {
    position_sorter sorter{ids_.size(), is_new_file ? 0 : result_.file.get()->size};
    survey(sorter);
    if ((lacking_ != 0 || may_have_repeats_) && !settle(sorter, is_new_file)) {
        return false;
    }
    if (!is_new_file) {
        order = sorter.sorted();
    }
    return true;
}

void id_settler::survey(position_sorter& sorter) {
    const id_file* const file = result_.file.get();
    for (std::size_t place = 0; place < ids_.size(); ++place) {
        if (place + places_ahead < ids_.size()) {
            prefetch_line(ids_[place + places_ahead], sizeof(id_record) - 1);
        }
        const id_record* const id = ids_[place];
        if (id == nullptr) {
            ++lacking_;
            continue;
        }
        const id_claim claim = claim_of(*id, file);
        may_have_repeats_ = may_have_repeats_ || claim != id_claim::certain;
        if (claim >= id_claim::guest) {
            ++guests_;
        } else {
            sorter.add(place, *id);
        }
        if (!is_filed(*id)) [[unlikely]] {
            result_.others.emplace_back(id);
        }
    }
}

bool id_settler::settle(position_sorter& sorter, bool is_new_file) {
    id_file& file = *result_.file.get();
    ownership_walk walk{owned_, ids_.size(), !is_new_file};
    const spin_lock::guard held{file.lock};
    bool is_sorter_right = true;
    // A seed may give the same ids as it did when the file was written.
    if (may_have_repeats_ || (are_ids_seeded() && lacking_ != ids_.size())) {
        is_sorter_right = find_repeats(walk.places, file);
    }
    if (may_have_repeats_ && lacking_ != 0) {
        raise_generation(file);
    }
    if (guests_ != 0) {
        recall_guests(file);
    }
    id_maker maker{objects_, ids_, file, lacking_, taken_.get()};
    maker.batch().may_repeat = are_ids_seeded() && !is_new_file;
    if (!place_all(walk, maker, is_new_file ? nullptr : &sorter)) {
        return false;
    }
    order.swap(walk.places);
    for (id_handle& each : maker.unattached) {
        result_.others.push_back(std::move(each));
    }
    if (lacking_ != 0) {
        result_.batch = counted_ptr<id_batch>{&maker.batch()};
    }
    return is_sorter_right;
}

bool id_settler::place_all(const ownership_walk& walk, id_maker& maker, position_sorter* sorter) {
    id_file& file = *result_.file.get();
    // The last object at each depth. A new object goes after its owner. One of the root value goes
    // after the one that the root mentions before it. If there is none, it goes last.
    const text_position end{~std::uint32_t{0}, 0};
    vector<const text_position*> last{&end};
    for (std::size_t index = 0; index < ids_.size(); ++index) {
        if (index + places_ahead < ids_.size()) {
            const std::uint32_t later = walk.places[index + places_ahead];
            prefetch_line(static_cast<const void*>(&ids_[later]));
            prefetch_line(
                static_cast<const void*>(&objects_.sources[sorter != nullptr ? 0 : later]));
        }
        const std::uint32_t place = walk.places[index];
        const id_record* const id =
            !is_repeat_.empty() && is_repeat_[place] ? nullptr : ids_[place];
        if (id != ids_[place]) [[unlikely]] {
            result_.repeats.push_back({objects_.sources[place], id_handle{ids_[place]}});
        }
        const bool is_guest = guests_ != 0 && id != nullptr && file_of(*id) != &file;
        text_position position{static_cast<std::uint32_t>(index), 0};
        if (sorter != nullptr) {
            const std::size_t depth = walk.depths[index];
            const text_position* known = is_guest ? &guest_positions_[place] : id;
            if (id == nullptr || (is_guest && !known->is_somewhere())) {
                known = last[depth == 0 ? 0 : depth - 1];
                file.additions = (file.additions % (text_position::nowhere().addition - 1)) + 1;
                position = {known->rank, file.additions};
            } else if (is_guest) {
                position = *known;
            }
            if (id == nullptr || is_guest) {
                sorter->add(place, position);
            }
            last.shorten(depth);
            last.push_back(known);
        }
        if (is_guest) {
            file.guests.push_back({hashes_[place], position});
        } else if (id == nullptr && !maker.add(place, position)) {
            return false;
        }
    }
    return maker.flush();
}

bool id_settler::find_repeats(const vector<std::uint32_t>& walk, id_file& file) {
    taken_ = make_box<id_index>(ids_);
    is_repeat_.resize(ids_.size());
    reserve_to_fill(hashes_, ids_.size());
    vector<id_claim> claims(ids_.size(), id_claim::none);
    for (std::size_t place = 0; place < ids_.size(); ++place) {
        if (place + places_ahead < ids_.size()) {
            prefetch_line(ids_[place + places_ahead], sizeof(id_record) - 1);
        }
        const id_record* const id = ids_[place];
        hashes_.push_back(id != nullptr ? hash_of(*id) : 0);
        if (id != nullptr) {
            claims[place] = claim_of(*id, &file);
        }
    }
    bool is_sorter_right = true;
    for (const id_claim turn :
         {id_claim::certain, id_claim::own, id_claim::guest, id_claim::latecomer}) {
        const auto is_due = [&](std::size_t index) {
            return index < walk.size() && claims[walk[index]] == turn;
        };
        for (std::size_t index = 0; index < walk.size(); ++index) {
            if (is_due(index + places_ahead)) {
                taken_->prefetch(hashes_[walk[index + places_ahead]]);
            }
            if (is_due(index) && !taken_->insert(walk[index], hashes_[walk[index]])) {
                is_repeat_[walk[index]] = true;
                ++lacking_;
                is_sorter_right = is_sorter_right && turn >= id_claim::guest;
            }
        }
    }
    return is_sorter_right;
}

void id_settler::raise_generation(id_file& file) const noexcept {
    for (std::size_t place = 0; place < ids_.size(); ++place) {
        const id_record* const id = ids_[place];
        if (id != nullptr && !is_repeat_[place] && claim_of(*id, &file) != id_claim::certain &&
            is_filed(*id)) {
            id_buffer room;
            const std::uint32_t later = generation_of(text_of(*id, room)) + 1;
            file.generation = later > file.generation ? later : file.generation;
        }
    }
}

void id_settler::recall_guests(id_file& file) {
    pad(guest_positions_, ids_.size(), text_position::nowhere());
    // Guests that have left may come back, as after an undo. The latest of those stay in the list.
    const std::size_t most_absent = guests_ + 1024;
    std::size_t absent = 0;
    for (std::size_t index = 0; index < file.guests.size(); ++index) {
        if (index + places_ahead < file.guests.size()) {
            taken_->prefetch(file.guests[index + places_ahead].id_hash);
        }
        const id_file::guest each = file.guests[index];
        if (const std::size_t place = taken_->find_hash(each.id_hash, hashes_);
            place != id_index::none) {
            guest_positions_[place] = each.position;
        } else {
            file.guests[absent++] = each;
        }
    }
    file.guests.shorten(absent);
    if (absent > most_absent) {
        erase_at(file.guests, 0, file.guests.size() - most_absent);
    }
}

} // namespace keel::inline KEEL_ABI::detail
