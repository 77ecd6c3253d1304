#pragma once

// The order in which a file lists its objects. A "place" is an index in `encoder::objects`.

#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/id_records.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// The objects that one record was the first to mention, from `first` up to `end`.
struct owned_places {
    std::uint32_t owner;
    std::uint32_t first;
    std::uint32_t end;
};

/// Every object of a save once, each owner just before what it owns.
struct ownership_walk {
    /// `owned` is in the order of the records. An object that is in none of its ranges counts as
    /// the root value's.
    KEEL_NOINLINE KEEL_API ownership_walk(const vector<owned_places>& owned, std::size_t count,
                                          bool wants_depths);

    vector<std::uint32_t> places;
    /// For each of `places`, how many owners lie between it and the root value.
    vector<std::uint32_t> depths;
};

/// Sorts places by their `text_position`, in a time that is linear in their number.
class position_sorter {
public:
    /// `count` places will be added, from a file of `ranks` ranks.
    KEEL_NOINLINE KEEL_API position_sorter(std::size_t count, std::size_t ranks);

    void add(std::size_t place, text_position position) {
        if (position.addition == 0 && position.rank < by_rank_.size() &&
            by_rank_[position.rank] == vacant) [[likely]] {
            by_rank_[position.rank] = static_cast<std::uint32_t>(place);
        } else {
            others_.push_back({(std::uint64_t{position.rank} << 32U) | position.addition,
                               static_cast<std::uint32_t>(place)});
        }
    }

    /// Call it once, when all were added.
    KEEL_NOINLINE KEEL_API vector<std::uint32_t> sorted();

private:
    static constexpr std::uint32_t vacant = ~std::uint32_t{0};

    /// A place, with its position as one number.
    struct keyed_place {
        std::uint64_t key;
        std::uint32_t place;
    };

    /// A radix sort, which skips the bytes that are the same in all keys.
    inline void sort_others();

    std::size_t count_;
    /// The place of each rank. It is empty if only a small part of the file is being saved.
    vector<std::uint32_t> by_rank_;
    vector<keyed_place> others_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/text_order.ipp>
#endif
