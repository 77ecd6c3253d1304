#pragma once

#include <keel/asset/entry.hpp>
#include <keel/asset/entry_table.hpp>
#include <keel/core/config.hpp>
#include <keel/core/hash.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Records what each asset was made from, so that a reload can find every asset that a changed file
/// affects. An asset's inputs are the other files that its loader read, and the assets that its
/// loader got and kept no handle to. The store's mutex guards it.
///
/// Files and assets are identified by their hashes. So a change still passes through an asset that
/// was evicted, to the assets that were made from it.
class asset_inputs {
public:
    /// An asset that a change affects.
    struct affected {
        /// The `hash` of its entry.
        std::uint64_t asset;
        std::string key;
        /// It was made from another affected asset, and must be reloaded after that one.
        bool must_wait = false;
    };

    static std::uint64_t hash_of_file(std::string_view key) noexcept { return hash_name(key); }

    /// Records that the load numbered `serial` made the entry from `input`, which is the hash of a
    /// file or of another entry.
    KEEL_API void add(const asset_entry& entry, std::uint64_t input, std::uint64_t serial);

    /// Call it when a version becomes an asset's data. It forgets what only earlier loads used.
    KEEL_API void forget_before(const asset_version& version) noexcept;

    /// Each time that the records have doubled, frees those that no entry was made from.
    KEEL_API void prune(const entry_table& entries);

    /// Takes the assets whose own key is `key`, and adds all others that a change to that file
    /// affects. Each comes after those that it was made from, unless they form a cycle.
    [[nodiscard]] KEEL_API vector<affected> affected_by(const vector<std::string>& keys,
                                                        vector<affected> own) const;

private:
    /// Says that `asset` was made from `input`. An edge's number is its index plus one, so that
    /// zero can end a list.
    struct edge {
        std::uint64_t asset;
        std::uint64_t input;
        /// The last load that used the input. Zero if the edge was forgotten.
        std::uint64_t serial;
        /// The asset's key.
        std::string key;
        /// The numbers of the next edge with the same asset, and of the next with the same input.
        std::uint64_t next_of_asset = 0;
        std::uint64_t next_of_input = 0;
    };

    KEEL_API void add_edge(edge added);

    /// The edge with this number. Null for zero.
    [[nodiscard]] KEEL_API const edge* edge_at(std::uint64_t number) const noexcept;

    /// The first edge that one of the tables below has for a hash, or null.
    [[nodiscard]] KEEL_API const edge* first_edge(const number_table& table,
                                                  std::uint64_t hash) const noexcept;

    vector<edge> edges_;
    /// The numbers of edges: the first for each asset, the first for each input, and the only one
    /// for each pair.
    number_table by_asset_;
    number_table by_input_;
    number_table by_pair_;
    std::size_t size_after_pruning_ = 0;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/asset/inputs.ipp>
#endif
