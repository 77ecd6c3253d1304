#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/id_records.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// What a `listing_index` knows of a living instance.
struct listed_ids {
    /// The size and the hash of its ids' prefix.
    std::size_t prefix_size = 0;
    std::uint64_t prefix_hash = 0;
    /// The ids that its objects had when they were last seen, so that one can be found although it
    /// has been moved out of the instance. It is empty if they have not been seen.
    vector<id_handle> members;
    /// Its place in the index plus one, or zero.
    std::size_t slot = 0;
};

/// Finds the instances that may have an object, without a look at all the others.
class listing_index {
public:
    /// It refers to the listing, which must not end or change before `remove`.
    KEEL_API void add(listed_ids& listing);

    /// It does nothing if the listing is not there.
    KEEL_API void remove(listed_ids& listing) noexcept;

    /// Whether most of its memory is for listings that have been removed.
    [[nodiscard]] bool is_mostly_unused() const noexcept { return unused_ > entries_.size() / 2; }

    using visitor = function_ref<void(const listed_ids&)>;

    KEEL_API void visit_with_member(const id_record* id, visitor visit) const;

    /// It leaves out those whose objects have been seen and whose ids could be any.
    KEEL_API void visit_with_prefix_of(std::string_view id, visitor visit) const;

private:
    /// One of the listings that have a key.
    struct entry {
        std::size_t slot;
        /// The index of the next one, plus one.
        std::uint64_t next;
    };

    inline void visit_key(std::uint64_t key, visitor visit) const;

    /// Null for one that has been removed.
    vector<const listed_ids*> slots_;
    vector<entry> entries_;
    /// For the address of a member's id or the hash of a prefix, its first entry plus one.
    number_table first_entries_;
    vector<std::size_t> prefix_sizes_;
    /// About how many entries are of removed listings.
    std::size_t unused_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/listing_index.ipp>
#endif
