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

bool id_settler::run(std::uint8_t root_code) {
    const bool is_new_file = result_.file.get() == nullptr;
    position_sorter sorter{ids_.size(), is_new_file ? 0 : result_.file.get()->size};
    survey(sorter);
    if (is_new_file) {
        result_.file = make_counted<id_file>();
        result_.file.get()->size = static_cast<std::uint32_t>(ids_.size());
        result_.file.get()->root_code = root_code;
        reserve_to_fill(order, ids_.size());
    }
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
        const id_record* const id = ids_[place];
        if (id == nullptr) {
            ++lacking_;
            continue;
        }
        const id_claim claim = claim_of(*id, file);
        may_have_repeats_ = may_have_repeats_ || claim != id_claim::certain;
        if (claim == id_claim::guest) {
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
    ownership_walk walk{owned_, ids_.size()};
    const spin_lock::guard held{file.lock};
    bool is_sorter_right = true;
    // A seed may give the same ids as it did when the file was written.
    if (may_have_repeats_ || (are_ids_seeded() && lacking_ != ids_.size())) {
        is_sorter_right = find_repeats(walk, file);
    }
    if (guests_ != 0) {
        recall_guests(file);
    }
    id_maker maker{objects_, ids_, file, lacking_, taken_.get()};
    maker.batch().may_repeat = are_ids_seeded() && !is_new_file;

    // The rank of the last object at each depth. A new object of the root value goes after the one
    // that the root mentions before it. If there is none, it goes last.
    vector<std::uint32_t> ranks{~std::uint32_t{0}};
    for (std::size_t index = 0; index < ids_.size(); ++index) {
        const std::uint32_t place = walk.next();
        const id_record* const id =
            !is_repeat_.empty() && is_repeat_[place] ? nullptr : ids_[place];
        text_position position{static_cast<std::uint32_t>(index), 0};
        const bool is_guest = id != nullptr && file_of(*id) != &file;
        if (is_new_file) {
            order.push_back(place);
        } else {
            const std::size_t depth = walk.depth();
            if (id != nullptr && !is_guest) {
                position = *id;
            } else {
                position = is_guest ? guest_positions_[place] : text_position::nowhere();
                if (!position.is_somewhere()) {
                    file.additions = (file.additions % (position.addition - 1)) + 1;
                    position = {ranks[depth == 0 ? 0 : depth - 1], file.additions};
                }
                sorter.add(place, position);
            }
            if (depth == ranks.size()) {
                ranks.emplace_back();
            }
            ranks[depth] = position.rank;
        }
        if (is_guest) {
            file.guests.push_back({hash_of(*id), position});
        } else if (id == nullptr && !maker.add(place, position)) {
            return false;
        }
    }
    if (!maker.flush()) {
        return false;
    }
    for (id_handle& each : maker.unattached) {
        result_.others.push_back(std::move(each));
    }
    if (lacking_ != 0) {
        result_.batch = counted_ptr<id_batch>{&maker.batch()};
    }
    return is_sorter_right;
}

bool id_settler::find_repeats(ownership_walk& walk, id_file& file) {
    taken_ = make_box<id_index>(ids_);
    is_repeat_.resize(ids_.size());
    bool is_sorter_right = true;
    for (const id_claim turn : {id_claim::certain, id_claim::own, id_claim::guest}) {
        for (std::size_t left = ids_.size(); left != 0; --left) {
            const std::uint32_t place = walk.next();
            const id_record* const id = ids_[place];
            if (id == nullptr || claim_of(*id, &file) != turn) {
                continue;
            }
            if (!taken_->insert(place, hash_of(*id))) {
                is_repeat_[place] = true;
                ++lacking_;
                is_sorter_right = is_sorter_right && turn == id_claim::guest;
            }
        }
        walk.rewind();
    }
    // A new object must count as newer than every guest.
    for (std::size_t place = 0; lacking_ != 0 && place < ids_.size(); ++place) {
        const id_record* const id = ids_[place];
        if (id != nullptr && !is_repeat_[place] && claim_of(*id, &file) != id_claim::certain) {
            id_buffer room;
            const std::uint32_t later = generation_of(text_of(*id, room)) + 1;
            if (later > file.generation && is_filed(*id)) {
                file.generation = later;
            }
        }
    }
    return is_sorter_right;
}

void id_settler::recall_guests(id_file& file) {
    guest_positions_.resize(ids_.size(), text_position::nowhere());
    // Guests that have left may come back, as after an undo. The latest of those stay in the list.
    const std::size_t most_absent = guests_ + 1024;
    std::size_t absent = 0;
    for (const id_file::guest& each : file.guests) {
        if (const std::size_t place = taken_->find_hash(each.id_hash); place != id_index::none) {
            guest_positions_[place] = each.position;
        } else {
            file.guests[absent++] = each;
        }
    }
    file.guests.shorten(absent);
    if (absent > most_absent) {
        file.guests.erase(file.guests.begin(), file.guests.end() - most_absent);
    }
}

} // namespace keel::inline KEEL_ABI::detail
