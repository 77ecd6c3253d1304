#pragma once

#include <keel/archive/id_saver.hpp>

#include <keel/codec/type_code.hpp>
#include <keel/core/box.hpp>
#include <keel/core/pages.hpp>
#include <keel/format/sections.hpp>

#include <array>
#include <atomic>
#include <cstring>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Writes a varint into room that the caller has made, and returns its end.
inline std::byte* store_varint(std::byte* place, std::uint64_t value) noexcept {
    for (; value >= 0x80; value >>= 7U) {
        *place++ = static_cast<std::byte>(value | 0x80U);
    }
    *place = static_cast<std::byte>(value);
    return place + 1;
}

void write_id_section(binary_writer& out, const id_list& listed,
                      const vector<std::uint32_t>& places) {
    // The entries are written in place, after a guess at how many bytes their total size needs.
    byte_buffer& bytes = out.buffer();
    std::array<std::byte, 10> total{};
    const auto store_total = [&total](std::uint64_t size) {
        return static_cast<std::size_t>(store_varint(total.data(), size) - total.data());
    };
    out.put(static_cast<std::uint8_t>(section::ids));
    const std::size_t start = bytes.size();
    const std::size_t guess = store_total(std::uint64_t{places.size()} * (listed[0]->size + 4));
    static_cast<void>(bytes.extend(guess));
    // Copies of the pointers, which a write through a pointer to bytes could change.
    const std::uint32_t* const order = places.data();
    const id_record* const* const ids = listed.data();
    const std::size_t count = places.size();
    std::byte* next = bytes.end();
    const std::byte* end = next;
    for (std::size_t index = 0; index < count; ++index) {
        if (index + (3 * places_ahead) < count) {
            prefetch_line(static_cast<const void*>(ids + order[index + (3 * places_ahead)]));
            prefetch_line(ids[order[index + (2 * places_ahead)]]);
            const id_record& later = *ids[order[index + places_ahead]];
            prefetch_line(later.block().text(), later.start);
        }
        const id_record& id = *ids[order[index]];
        const std::size_t size = id.size;
        if (const std::size_t most = total.size() + sizeof(id_buffer) + size;
            static_cast<std::size_t>(end - next) < most) {
            bytes.shorten(static_cast<std::size_t>(next - bytes.data()));
            next = bytes.extend(most + (count - index > 64 ? 1024 : 0));
            end = bytes.end();
        }
        std::byte* const text = store_varint(store_varint(next, order[index] + 1), size);
        if (!id.batch().is_text) {
            spell_id(id, reinterpret_cast<char*>(text));
        } else if (size <= id_block::text_padding) {
            std::memcpy(text, id.block().text() + id.start, id_block::text_padding);
        } else {
            std::memcpy(text, id.block().text() + id.start, size);
        }
        next = text + size;
    }
    bytes.shorten(static_cast<std::size_t>(next - bytes.data()));
    const std::size_t size = bytes.size() - start - guess;
    const std::size_t width = store_total(size);
    if (width != guess) {
        static_cast<void>(bytes.extend(width));
        std::memmove(&bytes[start + width], &bytes[start + guess], size);
        bytes.shorten(start + width + size);
    }
    std::memcpy(&bytes[start], total.data(), width);
}

void id_saver::clear() noexcept {
    has_notes_ = false;
    noted_ = 0;
    ids_.clear();
    owned_.clear();
    order_.clear();
    unfiled_ = {};
}

void id_saver::note_range(std::size_t owner, std::size_t first, std::size_t end) {
    has_notes_ = true;
    if (end > ids_.capacity()) {
        reserve_to_fill(ids_, 4 * end);
    }
    ids_.resize(end);
    if (first != end) {
        owned_.push_back({static_cast<std::uint32_t>(owner), static_cast<std::uint32_t>(first),
                          static_cast<std::uint32_t>(end)});
    }
}

const id_record* id_saver::leading_id() const noexcept {
    const id_record* first = nullptr;
    for (std::size_t place = 0; place < root_count_; ++place) {
        if (const id_record* const id = ids_[place]) {
            const id_file* const file = id->batch().file.load(std::memory_order_acquire);
            if (file != nullptr && file->root_code == root_code_) {
                return id;
            }
            first = first != nullptr ? first : id;
        }
    }
    return first;
}

bool id_saver::choose_file() {
    const id_record* const leader = leading_id();
    id_file* file =
        leader != nullptr ? leader->batch().file.load(std::memory_order_acquire) : nullptr;
    if (file == nullptr) {
        unfiled_.file = make_counted<id_file>();
        id_file& made = *unfiled_.file.get();
        made.size = static_cast<std::uint32_t>(ids_.size());
        made.root_code = root_code_;
        if (leader == nullptr) {
            return true;
        }
        // An id from `set_persistent_id` gets its file here, unless another thread is first.
        if (leader->batch().file.compare_exchange_strong(file, &made, std::memory_order_acq_rel)) {
            keel_retain(made);
            return true;
        }
    }
    unfiled_.file = counted_ptr<id_file>{file};
    return false;
}

bool id_saver::are_all_settled() const noexcept {
    const id_file* const file = unfiled_.file.get();
    for (std::size_t place = 0; place < ids_.size(); ++place) {
        if (place + places_ahead < ids_.size()) {
            prefetch_line(ids_[place + places_ahead], sizeof(id_record) - 1);
        }
        if (ids_[place] == nullptr || claim_of(*ids_[place], file) != id_claim::certain) {
            return false;
        }
    }
    return true;
}

bool id_saver::complete(const saved_objects& objects) {
    const bool is_late = task_ == task::as_asked && noted_ != ids_.size();
    if (task_ == task::only_look || ids_.empty() || is_late) {
        is_on_ = false;
        return false;
    }
    // A root that is saved from its destructor has lost its id. What it owns still knows the file.
    if (keel_state(*objects.sources[0]).count.is_ending()) {
        root_count_ = ids_.size();
    }
    for (bool is_first_try = true;; is_first_try = false) {
        if (!is_first_try) {
            for (std::size_t place = 0; place < ids_.size(); ++place) {
                ids_[place] = find_id(*objects.sources[place]);
            }
        }
        unfiled_ = {};
        const bool is_new_file = choose_file();
        if (task_ == task::identify && is_first_try && !is_new_file && are_all_settled()) {
            return false;
        }
        id_settler settler{objects, ids_, owned_, unfiled_};
        if (settler.run(is_new_file)) {
            order_.swap(settler.order);
            return !is_first_try || unfiled_.batch.get() != nullptr || !unfiled_.others.empty();
        }
    }
}

bool id_saver::keep_renamed_members() {
    const vector<renamed_object> repeats = std::move(unfiled_.repeats);
    // A history decides by itself which object keeps an id.
    instance_support* const support =
        repeats.empty() || task_ == task::identify ? nullptr : instance_support::find();
    const bool has_changed = support != nullptr && support->keep_members(slice_of(repeats));
    next_task_ = has_changed ? task::give_ids : next_task_;
    return has_changed;
}

const text_origin& id_saver::origin() const noexcept {
    return unfiled_.file.get() != nullptr ? unfiled_.file.get()->origin : no_origin_;
}

std::size_t id_saver::keeper_of(std::string_view id) const {
    const id_record* const leader = leading_id();
    const id_file* const file =
        leader != nullptr ? leader->batch().file.load(std::memory_order_acquire) : nullptr;
    std::size_t best = id_index::none;
    const ownership_walk all = walk();
    for (const std::uint32_t place : all.places) {
        const id_record* const each = ids_[place];
        id_buffer room;
        if (each != nullptr && each->size == id.size() && text_of(*each, room) == id &&
            (best == id_index::none || claim_of(*each, file) < claim_of(*ids_[best], file))) {
            best = place;
        }
    }
    return best;
}

} // namespace keel::inline KEEL_ABI::detail
