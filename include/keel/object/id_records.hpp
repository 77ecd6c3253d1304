#pragma once

// How persistent ids are stored; format/persistent_id.hpp works with them. An object points to its
// `id_record`, which lies in an `id_block`. That leads to an `id_batch`, and that to an `id_file`.
// All are plain data with no vtable, so an id that a plugin made can outlive the plugin.

#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/spin_lock.hpp>
#include <keel/core/vector.hpp>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>

namespace keel::inline KEEL_ABI::detail {

/// The text that a graph was read from, kept so that a later save can write its comments again.
struct text_origin {
    /// Most objects without comments are cut out. It is empty if there are no comments at all.
    std::string text;
    /// The file's absolute path in UTF-8, if the text came from a file.
    std::u8string path;
};

/// Where an object stands in the text of a file. Objects are sorted by rank, and then by addition.
struct text_position {
    /// Its index in the file as it was loaded or first saved. One added since has its owner's.
    std::uint32_t rank;
    /// Numbers the objects that were added since, from 1. It is zero for the others.
    std::uint32_t addition;

    /// The position of an id that no save has placed.
    static constexpr text_position nowhere() noexcept { return {0, ~std::uint32_t{0}}; }
    [[nodiscard]] bool is_somewhere() const noexcept { return addition != nowhere().addition; }
};

/// Stands for one file, from its load or its first save through any edits and saves. Two loads of
/// the same bytes are two files.
struct id_file : counted<id_file> {
    /// An object whose record belongs to another file, and its position in this one.
    struct guest {
        std::uint64_t id_hash;
        text_position position;
    };

    /// How many ranks there are.
    std::uint32_t size = 0;
    /// The type code of the file's root.
    std::uint8_t root_code = 0;
    /// Whether it was loaded from a text, so that `origin` says what comments it has.
    bool is_text = false;

    /// Guards the members below.
    spin_lock lock;
    /// Only a load into the graph changes it, so a save of the graph itself needs no lock.
    text_origin origin;
    /// The last `text_position::addition` that was handed out.
    std::uint32_t additions = 0;
    /// The generation of the next new ids. See `generation_of`.
    std::uint32_t generation = 0;
    vector<guest> guests;
};

/// What the new ids of one class start with: `Door-`, and then the generation unless that is zero.
struct id_prefix {
    std::array<char, 47> text{};
    std::uint8_t size = 0;
};

struct id_block;

/// What the ids of one load, one save or one `set_persistent_id` have in common.
struct id_batch {
    KEEL_API ~id_batch();

    /// One for each block, and one for each `counted_ptr`.
    counter owners;
    /// Whether its ids are strings. Otherwise they are numbers.
    bool is_text = false;
    /// Whether another batch of the same file may have an equal id. Random ids are taken to differ.
    bool may_repeat = false;
    /// Whether its ids give way to any equal ones. A prefab's reload makes such ids, since it does
    /// not see the rest of the graph.
    bool gives_way = false;
    /// Whether all its ids have come from a file or gone to one.
    shared_value<bool> is_filed{false};
    std::uint32_t generation = 0;
    /// The file that its records' positions are in, which it counts. It is null only for a chosen
    /// id, and is set if that object is saved as a root.
    shared_value<id_file*> file{nullptr};
    vector<id_prefix> prefixes;
    /// Counts the blocks of the ids that its own have replaced. Another thread that saves the same
    /// objects may still be reading those.
    vector<id_block*> replaced;
    /// Links the batches that are about to be deleted.
    id_batch* next_unused = nullptr;
};

inline void keel_retain(id_batch& batch) noexcept {
    batch.owners.retain();
}

KEEL_API void keel_release(id_batch& batch) noexcept;

/// One object's id. Its text never changes, and its position only by a load into its graph.
struct id_record : text_position {
    /// A new id's random bits, or the `hash_text` of a string.
    std::uint64_t number;
    /// The length of its text.
    std::uint32_t size;
    /// For a string, its offset in the block's text. For a number, an index into `prefixes`.
    std::uint16_t start;
    /// Its index in the block.
    std::uint8_t index;
    /// Set if it has gone to a file without the rest of its batch.
    mutable shared_value<bool> is_filed{false};
    /// The address of its object, from the first snapshot of that until the object gives the id up.
    /// So a snapshot can find a living object without a side block. It is odd during `lock_owner`.
    mutable shared_value<std::uintptr_t> owner{0};

    [[nodiscard]] inline id_block& block() const noexcept;
    [[nodiscard]] inline id_batch& batch() const noexcept;

    /// Gives up one count.
    KEEL_NOINLINE KEEL_API void release() const noexcept;
};

/// The texts of a block's numbers, each in a cell of `width` characters.
struct spelt_ids {
    std::string text;
    std::size_t width = 0;
};

/// The head of one allocation. Some records follow it, and then the text of those that are strings.
/// Blocks are small, so that an object which outlives its file keeps few other ids in memory.
struct alignas(id_record) id_block {
    static constexpr std::size_t most_records = 64;
    /// The text is followed by this many spare bytes, so a short id is copied without a loop.
    static constexpr std::size_t text_padding = 32;

    [[nodiscard]] id_record* records() noexcept { return reinterpret_cast<id_record*>(this + 1); }
    [[nodiscard]] char* text() noexcept { return reinterpret_cast<char*>(records() + count); }

    /// Starts with one for each record.
    counter owners;
    std::uint32_t count = 0;
    id_batch* batch = nullptr;
    /// Made when `persistent_id` is first asked for one of its numbers.
    shared_value<spelt_ids*> spelt{nullptr};
    /// The length of its run in a slab, or zero if it is on the heap.
    std::size_t slab_size = 0;
};

id_block& id_record::block() const noexcept {
    return reinterpret_cast<id_block*>(const_cast<id_record*>(this) - index)[-1];
}

id_batch& id_record::batch() const noexcept {
    return *block().batch;
}

inline void keel_retain(const id_record& id) noexcept {
    id.block().owners.retain();
}

/// Gives up one count of the record. It does nothing for null.
inline void release_id(const id_record* id) noexcept {
    if (id != nullptr) {
        id->release();
    }
}

/// `release_id` for the count that the id's object holds.
KEEL_API void give_up_id(const id_record* id) noexcept;

inline void keel_release(const id_record& id) noexcept {
    id.release();
}

/// Keeps an id, with its position and its file, but not its object.
using id_handle = counted_ptr<const id_record>;

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/object/id_records.ipp>
#endif
