#pragma once

// Finds a container's elements. If it has `operations::edit`, these also add, remove and move them,
// by valid indices. The others keep their transient members, and their addresses where it allows.

#include <keel/codec/encoder.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Whether the container finds its entries by key.
inline bool has_keys(const shape& container) noexcept {
    return container.actions->find != nullptr;
}

/// The element with this index, which has no type if there is none.
KEEL_API part element_at(const part& whole, std::size_t index);

/// How many elements or entries a container has.
KEEL_API std::size_t element_count(const part& whole);

/// Adds the element, or the key and the value, that `write_entry` writes. A set or a map ignores
/// `index`, and gives the address of its new key. The element or the value gets the transient
/// members of `model`, if that has its type. On an error nothing has changed.
KEEL_API result<const void*> insert_entry(const part& container, std::size_t index,
                                          function_ref<result<void>(encoder&)> write_entry,
                                          const part& model = {});

KEEL_API void erase_entry(const part& container, std::size_t index);

/// Erases one entry of a set or a map, which must have this key.
KEEL_API void erase_key(const part& container, const void* key);

/// Afterwards, the element that was at `from` is at `to`.
KEEL_API void move_entry(const part& sequence, std::size_t from, std::size_t to);

/// Moves each element of a sequence to the index that `places` has for it. That takes linear time,
/// or in a linked list the time of a sort.
KEEL_API void reorder_entries(const part& sequence, vector<std::size_t> places);

/// What `operations::find` gives for a key of the container's own type. It finds no NaN, which an
/// ordered container would take as equal to its first key.
KEEL_API part find_entry(const part& container, const part& key);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/value/containers.ipp>
#endif
