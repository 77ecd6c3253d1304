#pragma once

// The changes of a patch, as a tree and as bytes. See "Patches" in docs/format.md.

#include <keel/codec/binary.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The two states that a patch leads between. They index the `sides` of a change.
inline constexpr std::size_t old_side = 0;
inline constexpr std::size_t new_side = 1;

/// The `number` of a handle in a list, or of a wire, is its occurrence plus this times a total.
inline constexpr std::uint64_t occurrence_limit = std::uint64_t{1} << 32U;

/// What happens to one place. If the place is on one side only, it is inserted or erased. Otherwise
/// its value is replaced, or it has changes in its `parts`.
///
/// A change holds no types. They follow from its object's class and the indices on the way to it.
struct change {
    struct side {
        bool is_present = false;
        /// Its index in its parent: that of a field, an element, a wire or an alternative. For an
        /// object, it is the index of its class's definition.
        std::size_t index = 0;
        /// - For a list: its length.
        /// - For an element of a list of handles: how many earlier ones lead to the same object,
        /// and
        ///   how many do in all. See `occurrence_limit`.
        /// - For a wire: the same, for those with the same ends.
        /// - For an object: 1 if it has lost a wire.
        std::uint64_t number = 0;
        /// - For an entry of a map or a set: its key.
        /// - For the first of some neighbours in a list of handles: see `list_anchors`.
        /// - For a wire: its head.
        /// - For the root: its type.
        /// - For an object: see `left_out_key`. Both are empty if they would be equal.
        std::string key = {};
        /// If the change `is_whole`: the saved value, an object's record, or a wire's constants.
        std::string value = {};
    };

    [[nodiscard]] bool is_insertion() const noexcept { return !sides[old_side].is_present; }
    [[nodiscard]] bool is_erasure() const noexcept { return !sides[new_side].is_present; }

    side sides[2];
    /// Otherwise it has `parts`.
    bool is_whole = false;
    /// For a list: it is a set, so its parts have keys and no values. For an object: its kept data
    /// changes, so its parts include every kept field of each side.
    bool is_marked = false;
    /// In the order of both sides.
    vector<change> parts;
};

/// The type of a part of a change, on one side. `whole` is the type of its parent there.
inline const saved_type& type_of_change(const saved_type& whole,
                                        const change::side& inner) noexcept {
    return type_of_part(whole, whole.code == type_code::map ? 1 : inner.index, inner.index);
}

/// The changes of one object, or of the root value.
struct object_change {
    /// Its number in the patch. It is zero for the root.
    object_id number = 0;
    change fields;
    /// Each is whole, and on one side only.
    vector<change> wires;
};

/// Where some neighbouring handles belong in a list that may have changed since.
struct list_anchors {
    /// A handle that is in the list on both sides.
    struct anchor {
        object_id number;
        /// How many earlier handles lead to the same object, on the side that lacks the neighbours.
        std::size_t occurrence;
    };

    /// How many are noted. If all of those have left the list, the neighbours come first.
    static constexpr std::size_t most = 16;

    /// Nothing comes after them.
    bool is_at_end = false;
    /// Those before them, the nearest first.
    vector<anchor> before;

    /// The result is never empty.
    [[nodiscard]] KEEL_API std::string to_key() const;
    [[nodiscard]] KEEL_API bool read(std::string_view key);
};

/// Appends the object's changes.
KEEL_API void write_change(binary_writer& out, const object_change& changed);

/// Reads the changes of the next object, with their sides swapped if `is_inverse`. It checks that
/// they form a tree, but not that they suit any types.
[[nodiscard]] KEEL_API bool read_change(binary_reader& in, bool is_inverse, object_change& changed);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/change.ipp>
#endif
