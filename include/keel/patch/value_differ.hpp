#pragma once

#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/image.hpp>
#include <keel/patch/patch_writer.hpp>
#include <keel/patch/value_comparer.hpp>
#include <keel/patch/value_walker.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Finds the smallest changes that lead from one saved value to another.
class value_differ {
public:
    value_differ(value_walker& walker, value_comparer& comparer, patch_writer& out) noexcept
        : walker_(walker), comparer_(comparer), out_(out) {}

    /// Adds a change to `changes`, unless the values are equal. It returns that change or null. The
    /// caller sets the indices and keys that name its place.
    KEEL_API change* compare(const image_value& before, const image_value& after,
                             vector<change>& changes);

    /// Adds a change that has the whole value on one side.
    KEEL_API change& add_whole(std::size_t side, const image_value& value, std::size_t index,
                               vector<change>& changes);

private:
    /// A value that has been split into its parts.
    struct split_value {
        image_value whole;
        value_parts parts;
        /// Its parts are equal to those of the other side just if their bytes are.
        bool is_plain = false;

        [[nodiscard]] image_value operator[](std::size_t index) const noexcept {
            return {whole.image, &type_of_part(*whole.type, index, parts.choice), parts[index]};
        }
    };

    /// The parts of two lists or maps that lie between their equal starts and ends.
    struct middle {
        std::size_t first;
        /// For each side.
        std::size_t ends[2];
    };

    /// Fills `made.parts`. These return false if the value is better replaced whole.
    inline bool compare_parts(const image_value& before, const image_value& after, change& made);
    inline bool compare_in_place(const split_value (&lists)[2], change& made);
    KEEL_NOINLINE inline bool compare_lists(const split_value (&lists)[2], change& made);
    /// `width` is 2 for a map, and 1 for a set.
    KEEL_NOINLINE inline bool compare_entries(const split_value (&lists)[2], std::size_t width,
                                              change& made);

    KEEL_ALWAYS_INLINE bool are_parts_equal(const split_value (&lists)[2], std::size_t old_index,
                                            std::size_t new_index);
    /// Whether so many changes take more room than the whole of a long run of numbers.
    inline static bool are_too_many(const split_value (&lists)[2], std::size_t changes) noexcept;

    /// Whether two plain lists have been edited in place. `edits` receives how many elements
    /// differ.
    inline static bool count_edits(const split_value (&lists)[2], std::size_t& edits) noexcept;

    inline middle find_middle(const split_value (&lists)[2]);

    /// For each old element of the middle, the index in the middle of its new one, or `no_partner`.
    KEEL_NOINLINE inline vector<std::size_t> find_partners(const split_value (&lists)[2],
                                                           const middle& between);

    /// Gives the handles that are inserted or erased their occurrences and their anchors.
    KEEL_NOINLINE inline void anchor_handles(const split_value (&lists)[2], change& made);

    value_walker& walker_;
    value_comparer& comparer_;
    patch_writer& out_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/value_differ.ipp>
#endif
