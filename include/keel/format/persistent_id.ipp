#pragma once

#include <keel/format/persistent_id.hpp>

#include <keel/core/box.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/text.hpp>

namespace keel::inline KEEL_ABI::detail {

/// `text_of` for a number. It is apart, so that not every caller has a copy of `spell_id`.
KEEL_NOINLINE inline std::string_view text_of_number(const id_record& id,
                                                     id_buffer& room) noexcept {
    spell_id(id, room.data());
    return {room.data(), id.size};
}

std::string_view text_of(const id_record& id, id_buffer& room) noexcept {
    if (id.batch().is_text) {
        return {id.block().text() + id.start, id.size};
    }
    return text_of_number(id, room);
}

std::string_view lasting_text_of(const id_record& id) {
    id_block& block = id.block();
    if (block.batch->is_text) {
        return {block.text() + id.start, id.size};
    }
    spelt_ids* spelt = block.spelt.load(std::memory_order_acquire);
    if (spelt == nullptr) {
        box<spelt_ids> made = make_box<spelt_ids>();
        for (std::size_t index = 0; index < block.count; ++index) {
            const std::size_t size = block.records()[index].size;
            made->width = size > made->width ? size : made->width;
        }
        made->text.resize((made->width * block.count) + sizeof(id_buffer));
        for (std::size_t index = 0; index < block.count; ++index) {
            spell_id(block.records()[index], &made->text[index * made->width]);
        }
        if (block.spelt.compare_exchange_strong(spelt, made.get(), std::memory_order_acq_rel)) {
            spelt = made.release();
        }
    }
    return {&spelt->text[id.index * spelt->width], id.size};
}

std::uint64_t hash_of(const id_record& id) noexcept {
    id_buffer room;
    return id.batch().is_text ? id.number : hash_text(text_of(id, room));
}

bool is_same_id(const id_record& left, const id_record& right) noexcept {
    id_buffer left_room;
    id_buffer right_room;
    return &left == &right ||
           (left.size == right.size && text_of(left, left_room) == text_of(right, right_room));
}

object_ptr lock_owner(const id_record& id) noexcept {
    // While the address is odd, `give_up_id` waits, and so the object's memory stays.
    std::uintptr_t seen = 0;
    do {
        seen = id.owner.load(std::memory_order_acquire);
        if (seen == 0) {
            return {};
        }
    } while (seen % 2 != 0 ||
             !id.owner.compare_exchange_strong(seen, seen + 1, std::memory_order_acquire));
    auto* const owner = reinterpret_cast<any_object*>(seen); // NOLINT(performance-no-int-to-ptr)
    const bool is_alive = keel_state(*owner).count.try_retain();
    id.owner.store(seen, std::memory_order_release);
    return object_ptr::adopt(is_alive ? owner : nullptr);
}

std::string id_prefix_of(std::string_view class_name) {
    constexpr std::size_t longest_name = 32;
    std::string text = concatenate({class_name.substr(0, longest_name), "-"});
    for (char& letter : detail::slice<char>{text.data(), text.size() - 1}) {
        const bool is_plain = (letter >= 'a' && letter <= 'z') ||
                              (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9');
        letter = is_plain ? letter : '_';
    }
    return text;
}

std::string spell_hash(std::uint64_t hash) {
    std::array<char, short_id_letters> text{};
    for (char& each : text) {
        each = id_alphabet[static_cast<std::size_t>(hash % id_alphabet.size())];
        hash /= id_alphabet.size();
    }
    return {text.data(), text.size()};
}

std::uint32_t generation_of(std::string_view id) noexcept {
    constexpr std::size_t most_digits = 8;
    const std::size_t dash = id.rfind('-');
    const std::string_view tail = dash == std::string_view::npos ? "" : id.substr(dash + 1);
    std::uint32_t generation = 0;
    for (std::size_t index = 0; index + short_id_letters < tail.size(); ++index) {
        if (tail[index] < '0' || tail[index] > '9') {
            return tail.size() - index == id_letters ? generation : 0;
        }
        if (index == most_digits) {
            return 0;
        }
        generation = (generation * 10) + static_cast<std::uint32_t>(tail[index] - '0');
    }
    return generation;
}

} // namespace keel::inline KEEL_ABI::detail
