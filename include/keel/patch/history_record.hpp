#pragma once

// What the parts of `keel::history` share.
//
// They know each thing by a key, which is an address. An object of the graph has that of its id's
// record, and one outside the graph that of its side block. The root value has a key too: see
// `history_baseline::root_key`.

#include <keel/archive/root_source.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/codec/limits.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/image.hpp>
#include <keel/patch/value_walker.hpp>

#include <cstdint>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

class differ;

/// The living graph, and what is needed to take its images.
struct tracked_graph {
    const catalog& types;
    const root_source& root;
    const limits& most;
};

/// One state of an object, with its wires, or of the root value. It is empty for an object that is
/// not in the graph.
struct image_record {
    image_ptr image;
    /// Zero for the root value.
    object_id number = 0;

    explicit operator bool() const noexcept { return image.get() != nullptr; }
};

/// Two states of one object, or of the root value. They may be equal.
struct record_change {
    const void* key;
    image_record sides[2];
};

/// How the graph differs from what was last committed. All new sides are in `image`.
struct graph_update {
    image_ptr image;
    vector<record_change> changes;
};

/// The id that the key of an object in the graph stands for.
inline const id_record& id_of_key(const void* key) noexcept {
    return *static_cast<const id_record*>(key);
}

/// Gives two records, neither of them empty, to the differ. It returns whether they differ.
KEEL_API bool compare_records(differ& out, const image_record& before, const image_record& after);

/// Lists the objects that a record leads to, by its handles and its wires.
class mention_finder final : private value_visitor {
public:
    struct mention {
        const void* key;
        /// False for a weak handle or a wire.
        bool owns;

        bool operator==(const mention&) const = default;
    };

    /// The list is valid until the next call. It means nothing once `walker` has failed.
    KEEL_API const vector<mention>& mentions_of(const image_record& record);

    value_walker walker;

private:
    inline void add(object_id number, bool owns);

    KEEL_API bool meet_handle(const saved_type& type, std::string_view number) override;
    KEEL_API bool meet_array(const saved_type& type, std::string_view mention_bytes) override;

    const graph_image* image_ = nullptr;
    vector<mention> found_;
    address_map arrays_met_;
};

/// Ids whose objects have other records with the same text by now, as after a load.
class id_swaps {
public:
    [[nodiscard]] bool empty() const noexcept { return successors_.empty(); }

    void add(const id_record& earlier, const id_record& later) {
        successors_.push_back(&later);
        numbers_[&earlier] = static_cast<std::uint32_t>(successors_.size());
    }

    /// The record that replaces this key, or null.
    [[nodiscard]] const id_record* successor_of(const void* key) const noexcept {
        const std::uint32_t number = key != nullptr ? numbers_.find(key) : 0;
        return number != 0 ? successors_[number - 1] : nullptr;
    }

    /// Replaces the ids in a record's image, which only the history may hold.
    KEEL_API void apply_to(const image_record& record);

private:
    address_map numbers_;
    id_list successors_;
    address_map images_done_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/history_record.ipp>
#endif
