#pragma once

// How an object's persistent ids are stored; format/persistent_id.hpp works with them. These are
// plain data with no vtable, so an id that a plugin made can outlive the plugin.

#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>

#include <atomic>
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

/// Stands for one file, from its load through any edits and saves. An id is unique only within its
/// space. So if two branches each add a copy of one prefab, the copies get different ids, and do
/// not both bring the prefab's.
struct id_space : counted<id_space> {
    // Both counters only hand out distinct numbers, so relaxed order is enough.

    /// How many objects have been added since the load.
    shared_value<std::uint32_t> additions{0};
    /// The generation for the next save that adds objects. It never goes down, because an object
    /// that has left the file may come back with its id.
    shared_value<std::uint32_t> generation{0};
    /// The type code of the file's root.
    std::uint8_t root_code = 0;
    text_origin origin;
};

/// An object's id in one space, and its position in that file's text. An object's side block owns a
/// list of these, one for each file that the object is in.
struct persistent_id_entry {
    KEEL_NOINLINE ~persistent_id_entry() { delete next.load(std::memory_order_acquire); }

    counted_ptr<id_space> space;
    std::string text;
    /// Its position in the file as it was loaded. An object added since has its owner's.
    std::uint32_t rank = 0;
    /// Puts added objects of one rank in order, from 1. It is zero for an object that was loaded.
    std::uint32_t addition = 0;
    shared_value<persistent_id_entry*> next{nullptr};
};

} // namespace keel::inline KEEL_ABI::detail
