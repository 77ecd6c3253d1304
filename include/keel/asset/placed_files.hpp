#pragma once

#include <keel/asset/cache_ref.hpp>
#include <keel/asset/object_listing.hpp>
#include <keel/asset/waiting_wires.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/limits.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/result.hpp>
#include <keel/core/spin_lock.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/link_state.hpp>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The `link_directory` of one cache: the roots that are placed in it, and the way to its assets.
///
/// Nothing tells it when a graph changes. So it lists a placed graph again when a link misses and
/// some id has been given out that may be the reason, when a save needs to know where an object is,
/// and when the root is destroyed. Only the cache's owner thread does the first two, because any
/// other might read a graph that is being changed.
///
/// No user's code runs under its lock, and no object is released there.
class placed_files : public link_directory {
public:
    /// Adds itself to the runtime's list. `maker` is the module that constructed the cache.
    KEEL_API placed_files(const catalog& types, const cache_ref& store, code_module& maker);

    /// The directory of an open cache.
    KEEL_API static placed_files& of(const cache_ref& store) noexcept;

    /// For the cache's destructor. From here on it finds nothing.
    KEEL_API void close() noexcept;

    /// See `asset_cache::place`. A null root ends the placement.
    KEEL_API virtual result<void> place(std::string_view key, any_object* root);

    /// A link to an object of the file. It gives the object an id if it has none.
    KEEL_API virtual link_ptr link_to(std::string_view key, const any_object& target);

    KEEL_COLD KEEL_API finding find(std::string_view key, std::string_view id,
                                    error* cause) override;
    [[nodiscard]] KEEL_COLD KEEL_API std::string present_key(std::string_view key) const override;
    [[nodiscard]] KEEL_COLD KEEL_API bool is_loaded(std::string_view key) override;
    KEEL_COLD KEEL_API std::string address_of(const any_object& target,
                                              file_search& search) override;
    [[nodiscard]] KEEL_COLD KEEL_API std::string far_name(const any_object& target,
                                                          std::string_view slot_name,
                                                          std::string_view address) const override;
    KEEL_COLD KEEL_API std::string former_name(const side_block& target, std::string_view slot_name,
                                               bool only_moved) override;
    KEEL_COLD KEEL_API void name_weak_handles(const catalog& types, const root_source& root,
                                              const encoder& out,
                                              far_targets& others) const override;
    KEEL_COLD KEEL_API void note_end(any_object& target) noexcept override;
    KEEL_COLD KEEL_API void note_id(const id_record& id) noexcept override;

private:
    /// One root under one key. Those two may be read without the lock.
    struct placed_file : counted<placed_file> {
        std::string key;
        weak_ptr root;
        listing_ptr listing;
        unlisted_ids added;
        /// The file that the last of those objects came from. It is only compared.
        const id_file* last_origin = nullptr;
    };

    using file_ptr = counted_ptr<placed_file>;

    /// Where the key is in `placed_`, or would go. The caller holds the lock.
    [[nodiscard]] inline std::size_t index_for(std::string_view key) const noexcept;
    /// Null once it is closed.
    [[nodiscard]] inline cache_ref store() const;

    /// Whether this thread may read a placed graph unasked.
    [[nodiscard]] inline bool may_list() const;

    /// The file that is placed under the key, or under another key of the same file, or null.
    [[nodiscard]] inline file_ptr placed_under(std::string_view key) const;

    [[nodiscard]] inline vector<file_ptr> all_placed() const;
    [[nodiscard]] inline bool lists(const placed_file& file, const any_object& target) const;

    /// Gives the file a new listing, and returns that.
    inline listing_ptr list(placed_file& file, any_object& root, object_listing::id_use use);

    /// Lists the file again, unless this save has done so or is not on the owner thread.
    inline void list_for_save(placed_file& file, file_search& search);

    /// `object_listing::look_up`, under the lock.
    inline object_ptr look_up(object_listing& listing, const placed_file* file, std::string_view id,
                              bool& may_help);

    inline finding find_placed(placed_file& file, any_object& root, std::string_view id);

    /// `listing` stays null if the cache lacks the asset.
    inline finding find_cached(std::string_view key, std::string_view id, listing_ptr& listing);

    /// Ends a placement, and keeps the wires that lead into the file.
    inline void unload(const file_ptr& file, any_object& root);

    shared_catalog types_;
    limits limits_;
    waiting_wires waiting_;
    /// Guards the members below, and each file and listing.
    mutable spin_lock lock_;
    cache_ref store_;
    /// By ascending key.
    vector<file_ptr> placed_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/asset/placed_files.ipp>
#endif
