#pragma once

#include <keel/archive/root_source.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/limits.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/result.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/id_index.hpp>
#include <keel/object/link_state.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

class object_listing;

/// The ids of the objects that links were made to while a file's listing lacked them. They stay
/// through later listings, since such an object may join the graph only afterwards.
class unlisted_ids {
public:
    KEEL_API void add(const id_record& id);

    /// By its `hash_of`. It may be null.
    [[nodiscard]] KEEL_API const id_record* find(std::uint64_t hash) const noexcept;

    /// Forgets those that the listing has, and those whose objects are gone.
    KEEL_API void drop_listed(object_listing& listing);

private:
    vector<id_handle> ids_;
    /// For each hash, its index in `ids_`.
    number_table numbers_;
};

/// The objects that a save of one root would hold at some moment, by their ids. It holds the ids'
/// records, which lead to their objects while those live, and so it keeps no object alive.
///
/// Once it is filled, its owner's lock guards it.
class object_listing : public counted<object_listing> {
public:
    /// What `fill` does to the objects' ids.
    enum class id_use : std::uint8_t {
        /// It changes none, and leaves out the objects that have none.
        read,
        /// As a snapshot: each object gets an id that no other has.
        give,
        /// As a save: besides, later saves write ids by default.
        file,
    };

    /// Lists the objects, and gives `directory` to those of their links that have no cache. If that
    /// fails, it lists none and sets `status`.
    KEEL_API void fill(const catalog& types, const root_source& root, const limits& most,
                       id_use use, link_directory& directory);

    /// The same for a root object, which may be about to be destroyed.
    KEEL_API void fill(const catalog& types, any_object& root, const limits& most, id_use use,
                       link_directory& directory);

    /// The living object with this id, here or in `added`, which may be null. Otherwise it sets
    /// `may_help` if a new listing may have one. `batches_now` is the directory's `id_batches`.
    KEEL_API object_ptr look_up(std::string_view id, const unlisted_ids* added,
                                std::size_t batches_now, bool& may_help);

    /// The record of an id, or null.
    [[nodiscard]] KEEL_API const id_record* find(std::string_view id) noexcept;

    /// Whether this very object is listed.
    [[nodiscard]] KEEL_API bool has(const any_object& target) noexcept;

    [[nodiscard]] const id_list& ids() const noexcept { return ids_; }

    result<void> status;
    /// For a cached asset, the `serial` of its data.
    std::uint64_t serial = 0;
    /// The directory's `id_batches` when it was filled.
    std::size_t id_batches = 0;
    /// An id that it has, or that a link has missed, has been given to another object since.
    bool is_stale = false;
    /// The hashes of the ids that links have asked for in vain.
    number_table missed;

private:
    id_list ids_;
    /// These keep the blocks of `ids_`.
    vector<id_handle> blocks_;
    box<id_index> index_;
};

using listing_ptr = counted_ptr<object_listing>;

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/asset/object_listing.ipp>
#endif
