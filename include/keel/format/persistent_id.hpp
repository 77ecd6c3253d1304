#pragma once

// Persistent ids are names for objects that stay the same from one save to the next, so that text
// files can be compared and merged. Two ids are equal if their texts are.
//
// An id that keel makes is a class's name, a dash, a generation unless that is zero, and 13 letters
// that spell 64 random bits: `Door-3k7x2m9qa4bcde`. The first of the 13 is never a digit.

#include <keel/core/config.hpp>
#include <keel/core/pages.hpp>
#include <keel/core/text_hash.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/id_records.hpp>
#include <keel/object/ref.hpp>
#include <keel/object/side_block.hpp>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The object's id, or null. An object loses its id just before its destructors run.
inline const id_record* find_id(const any_object& owner) noexcept {
    void* const extra = keel_state(owner).extra.load(std::memory_order_acquire);
    const side_block* const side = object_state::side_block_in(extra);
    return side != nullptr ? side->id.load(std::memory_order_acquire)
                           : static_cast<const id_record*>(extra);
}

/// Gives the object `id` if it still has `old`. Either may be null. The object then owns the
/// caller's count of `id`, and the caller owns its count of `old`. Any thread may call it.
[[nodiscard]] inline bool exchange_id(const any_object& owner, const id_record* old,
                                      const id_record* id) noexcept {
    // Release and acquire: a thread that finds the id sees all of it.
    shared_value<void*>& extra = keel_state(owner).extra;
    void* seen = extra.load(std::memory_order_acquire);
    if (seen == old && extra.compare_exchange_strong(seen, const_cast<id_record*>(id),
                                                     std::memory_order_acq_rel)) {
        return true;
    }
    side_block* const side = object_state::side_block_in(seen);
    return side != nullptr && side->id.compare_exchange_strong(old, id, std::memory_order_acq_rel);
}

/// Gives the object `id`, which may be null, and releases the one that it had. No other thread may
/// be using the object's id.
inline void replace_id(const any_object& owner, const id_record* id) noexcept {
    const id_record* const old = find_id(owner);
    if (exchange_id(owner, old, id) && old != nullptr) {
        give_up_id(old);
    }
}

/// Lets `lock_owner` find the object, which must have this id.
inline void note_owner(const id_record& id, const any_object& owner) noexcept {
    if (id.owner.load(std::memory_order_relaxed) == 0 && !keel_state(owner).count.is_ending()) {
        std::uintptr_t none = 0;
        id.owner.compare_exchange_strong(none, reinterpret_cast<std::uintptr_t>(&owner),
                                         std::memory_order_release);
    }
}

/// The object that has this very record, if it lives and has been through `note_owner`.
KEEL_API object_ptr lock_owner(const id_record& id) noexcept;

/// Starts to bring the part of an object that holds its id into the cache. It may be null.
inline void prefetch_id(const any_object* owner) noexcept {
    prefetch_line(owner, 2 * sizeof(void*)); // `extra` follows the vtable's and the type's pointers
}

/// The second step, some time after `prefetch_id`: the same for its side block, if it has one.
inline void prefetch_side_id(const any_object& owner) noexcept {
    void* const extra = keel_state(owner).extra.load(std::memory_order_relaxed);
    if (const side_block* const side = object_state::side_block_in(extra)) {
        prefetch_line(&side->id);
    }
}

/// Whether the id has come from a file or gone to one. Only such an id changes what a save writes.
inline bool is_filed(const id_record& id) noexcept {
    return id.batch().is_filed.load(std::memory_order_relaxed) ||
           id.is_filed.load(std::memory_order_relaxed);
}

/// The file in which the record gives the object's position, or null.
inline id_file* file_of(const id_record& id) noexcept {
    return id.is_somewhere() ? id.batch().file.load(std::memory_order_acquire) : nullptr;
}

inline constexpr std::string_view id_alphabet = "0123456789abcdefghjkmnpqrstvwxyz"; // no i, l, o, u
inline constexpr std::size_t id_letters = 13;
/// How many letters the id of a shared array has, and that of an object from version 0.2.0.
inline constexpr std::size_t short_id_letters = 8;
inline constexpr std::uint32_t last_generation = 99'999'999;

/// Room for the text of an id that is held as a number.
using id_buffer = std::array<char, sizeof(id_prefix) + id_letters>;

/// Writes the `id_letters` for 64 random bits.
inline void spell_number(std::uint64_t number, char* letters) noexcept {
    letters[0] = id_alphabet[static_cast<std::size_t>(10 + (number >> 60U))];
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        ((letters[1 + Index] =
              id_alphabet[static_cast<std::size_t>((number >> (55 - (5 * Index))) % 32)]),
         ...);
    }(std::make_index_sequence<id_letters - 1>{});
}

/// Writes the text of an id that is held as a number. It may change a whole `id_buffer`.
inline void spell_id(const id_record& id, char* text) noexcept {
    const id_prefix& prefix = id.batch().prefixes[id.start];
    const std::uint64_t number = id.number;
    char* const letters = text + prefix.size;
    std::memcpy(text, &prefix, sizeof(prefix));
    spell_number(number, letters);
}

/// The id's text. It is valid while both the record and `room` are.
KEEL_API std::string_view text_of(const id_record& id, id_buffer& room) noexcept;

/// The same, valid for as long as the record. For a number, it keeps the texts of its whole block.
KEEL_API std::string_view lasting_text_of(const id_record& id);

/// `hash_text` of the record's text.
KEEL_API std::uint64_t hash_of(const id_record& id) noexcept;

/// Whether two ids have the same text.
KEEL_API bool is_same_id(const id_record& left, const id_record& right) noexcept;

/// What the ids of a class start with, such as `Door-`. It has at most 33 characters.
KEEL_API std::string id_prefix_of(std::string_view class_name);

/// Eight letters from a hash, as the id of a shared array has.
KEEL_API std::string spell_hash(std::uint64_t hash);

/// Each save that adds objects to a file uses a higher generation, so a text can tell which end of
/// a wire is newer. It is zero if the id has none, or is not of keel's form.
KEEL_API std::uint32_t generation_of(std::string_view id) noexcept;

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/format/persistent_id.ipp>
#endif
