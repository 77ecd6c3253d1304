#pragma once

#include <keel/core/config.hpp>
#include <keel/core/pages.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/persistent_id.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// A record for each object of a graph, or null for one without an id. An index into it is a place.
using id_list = vector<const id_record*>;

/// Finds the places in an `id_list` by their ids. It is a hash table of four bytes a slot, so that
/// the one for a million objects still fits in the processor's cache.
class id_index {
public:
    static constexpr std::size_t none = ~std::size_t{0};

    /// Starts empty. The list must outlive it, and keep its size.
    KEEL_NOINLINE KEEL_API explicit id_index(const id_list& ids);

    /// Starts to bring the slot for a hash into the cache.
    void prefetch(std::uint64_t hash) const noexcept { prefetch_line(&slots_[first_slot(hash)]); }

    /// Adds a place whose id has this hash. False if an equal id has been added.
    [[nodiscard]] bool insert(std::size_t place, std::uint64_t hash) noexcept {
        const std::size_t slot =
            probe(hash, [&](std::size_t other) { return have_one_text(place, other); });
        if (slots_[slot] != 0) {
            return false;
        }
        slots_[slot] = tag_of(hash) | static_cast<std::uint32_t>(place + 1);
        return true;
    }

    /// The place of an id, or `none`.
    [[nodiscard]] std::size_t find(std::string_view text) noexcept {
        return place_in(
            probe(hash_text(text), [&](std::size_t place) { return has_text(place, text); }));
    }

    /// The place of any id with this hash, or `none`. `hashes` has the hash of each place.
    [[nodiscard]] std::size_t find_hash(std::uint64_t hash,
                                        const vector<std::uint64_t>& hashes) noexcept {
        return place_in(probe(hash, [&](std::size_t place) { return hashes[place] == hash; }));
    }

    /// How many slots searches have passed over. A load bounds it, since a file chooses its ids.
    std::uint64_t steps = 0;

private:
    [[nodiscard]] std::size_t first_slot(std::uint64_t hash) const noexcept {
        return static_cast<std::size_t>(hash >> shift_);
    }

    [[nodiscard]] std::uint32_t tag_of(std::uint64_t hash) const noexcept {
        return static_cast<std::uint32_t>(hash) & ~place_mask_;
    }

    [[nodiscard]] std::size_t place_in(std::size_t slot) const noexcept {
        return std::size_t{slots_[slot] & place_mask_} - 1;
    }

    /// The first slot for this hash whose place is wanted, or else the free one where it would go.
    template <class IsWanted>
    std::size_t probe(std::uint64_t hash, IsWanted is_wanted) noexcept {
        std::size_t slot = first_slot(hash);
        while (slots_[slot] != 0 &&
               ((slots_[slot] & ~place_mask_) != tag_of(hash) || !is_wanted(place_in(slot)))) {
            slot = (slot + 1) & (slots_.size() - 1);
            ++steps;
        }
        return slot;
    }

    /// Whether the id at a place has this text.
    [[nodiscard]] KEEL_NOINLINE KEEL_API bool has_text(std::size_t place,
                                                       std::string_view text) const noexcept;

    [[nodiscard]] KEEL_COLD KEEL_API bool have_one_text(std::size_t place,
                                                        std::size_t other) const noexcept;

    const id_list& ids_;
    /// Zero if free. Otherwise a place plus one, with bits of the hash in the rest.
    vector<std::uint32_t> slots_;
    std::uint32_t place_mask_;
    int shift_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/format/id_index.ipp>
#endif
