#pragma once

#include <keel/archive/id_maker.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/random.hpp>
#include <keel/core/runtime.hpp>
#include <keel/core/text.hpp>

#include <new>
#include <string>

namespace keel::inline KEEL_ABI::detail {

bool are_ids_seeded() noexcept {
    return this_thread_state().are_ids_seeded;
}

std::string new_id_text(std::string_view class_name) {
    std::string text = id_prefix_of(class_name);
    text.append(id_letters, ' ');
    spell_number(are_ids_seeded() ? next_random(this_thread_state().id_sequence) : system_random(),
                 &text[text.size() - id_letters]);
    return text;
}

id_maker::id_maker(const saved_objects& objects, id_list& ids, id_file& file, std::size_t count,
                   id_index* taken)
    : objects_(objects), ids_(ids), taken_(are_ids_seeded() ? taken : nullptr),
      builder_(&file, count), state_(&own_state_) {
    if (are_ids_seeded()) {
        state_ = &this_thread_state().id_sequence;
    } else if (count != 0) {
        own_state_ = system_random();
    }
    batch().generation = file.generation < last_generation ? file.generation : last_generation;
    // The list must not move once another thread can find an id, so it gets its size here. With
    // more classes than a record can number, some share a prefix.
    std::uint32_t highest = 0;
    for (std::size_t place = 0; count != 0 && place < ids.size(); ++place) {
        highest |= objects.definitions[place];
    }
    batch().prefixes.resize(std::size_t{static_cast<std::uint16_t>(highest)} + 1);
}

bool id_maker::flush() {
    const std::size_t count = detail::exchange(count_, 0);
    if (count == 0) {
        return true;
    }
    // All that can throw comes before the block, whose counts nothing would give back.
    id_batch& made = batch();
    for (std::size_t index = 0; index < count; ++index) {
        const std::uint32_t definition = objects_.definitions[wanted_[index].place];
        id_prefix& prefix = made.prefixes[static_cast<std::uint16_t>(definition)];
        if (prefix.size == 0) [[unlikely]] {
            make_prefix(prefix, definition);
        }
        const std::uint32_t place = wanted_[index].place;
        prefetch_side_id(*objects_.sources[place]);
        if (ids_[place] != nullptr || keel_state(*objects_.sources[place]).count.is_ending())
            [[unlikely]] {
            made.replaced.reserve(made.replaced.size() + count);
            unattached.reserve(unattached.size() + count);
        }
    }
    id_record* const records = builder_.add_block(count).records();
    for (std::size_t index = 0; index < count; ++index) {
        const auto kind = static_cast<std::uint16_t>(objects_.definitions[wanted_[index].place]);
        ::new (records + index) id_record{wanted_[index].position, next_random(*state_),
                                          made.prefixes[kind].size + std::uint32_t{id_letters},
                                          kind, static_cast<std::uint8_t>(index)};
        if (taken_ != nullptr) [[unlikely]] {
            avoid_taken(records[index]);
        }
    }
    bool is_first = true;
    for (std::size_t index = 0; index < count; ++index) {
        const std::uint32_t place = wanted_[index].place;
        const any_object& owner = *objects_.sources[place];
        is_first = is_first && (ids_[place] == nullptr && !keel_state(owner).count.is_ending()
                                    ? exchange_id(owner, nullptr, records + index)
                                    : attach_with_care(place, records[index]));
        if (is_first) {
            ids_[place] = records + index;
        } else {
            release_id(records + index);
        }
    }
    return is_first;
}

void id_maker::make_prefix(id_prefix& prefix, std::uint32_t definition) const {
    std::string text = id_prefix_of(objects_.class_name(definition));
    if (batch().generation != 0) {
        append(text, batch().generation);
    }
    prefix.size = static_cast<std::uint8_t>(text.copy(prefix.text.data(), prefix.text.size()));
}

void id_maker::avoid_taken(id_record& id) noexcept {
    id_buffer room;
    while (taken_->find(text_of(id, room)) != id_index::none) {
        id.number = next_random(*state_);
    }
}

bool id_maker::attach_with_care(std::uint32_t place, const id_record& id) noexcept {
    const any_object& owner = *objects_.sources[place];
    if (keel_state(owner).count.is_ending()) {
        unattached.push_back(id_handle::adopt(&id));
        return true;
    }
    const id_record* const old = ids_[place];
    if (!exchange_id(owner, old, &id)) {
        return false;
    }
    vector<id_block*>& replaced = batch().replaced;
    if (replaced.empty() || replaced.back() != &old->block()) {
        keel_retain(*old);
        replaced.push_back(&old->block());
    }
    give_up_id(old);
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
