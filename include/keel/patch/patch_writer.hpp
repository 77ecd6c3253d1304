#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/result.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/schema_writer.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/image.hpp>
#include <keel/patch/patch_data.hpp>
#include <keel/patch/value_comparer.hpp>
#include <keel/patch/value_walker.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Builds one patch. It copies values out of images, and gives the objects, arrays and types that
/// they mention the patch's own numbers. The images must outlive it.
class patch_writer final : private value_visitor {
public:
    patch_writer(value_walker& walker, const value_comparer& comparer) noexcept
        : walker_(walker), comparer_(comparer) {}

    /// The patch's number for an object of an image. It is zero if the object is gone.
    KEEL_API object_id number_of(const graph_image& image, object_id number);

    /// These give the bytes for a `change`.
    KEEL_API std::string copy(std::size_t side, const image_value& value);
    KEEL_API std::string copy_record(std::size_t side, const graph_image& image, object_id number);
    KEEL_API change copy_wire(std::size_t side, const graph_image& image,
                              const graph_image::wire& wire);
    KEEL_API std::string copy_type(const saved_type& type);

    /// The patch's index for a class.
    std::size_t define(const saved_definition& type) { return types_.define(type); }

    void add(const object_change& changed) { write_change(changes_, changed); }

    /// Notes that a value which has been copied is kept data.
    void note_kept_data() noexcept { has_kept_data_ = true; }

    /// Call it once. If both sides are whole images, pass them, so that arrays get their ranks and
    /// moves are marked.
    KEEL_API result<counted_ptr<patch_data>> finish(const graph_image* before = nullptr,
                                                    const graph_image* after = nullptr);

private:
    /// Where a `patch_array` came from.
    struct array_source {
        std::size_t side;
        const graph_image* image;
        const graph_image::array* original;
    };

    /// Copies what `pass` removes from the start of `bytes`.
    template <class Pass>
    std::string copy_bytes(std::size_t side, const graph_image& image, std::string_view bytes,
                           Pass pass);

    /// Appends the bytes before `part`, and passes over it.
    inline void catch_up(std::string_view part);

    /// The number for an id that has not been met at this address.
    inline object_id find_or_add(const id_record& id, std::string_view class_name);

    inline void link_array(patch_array& made, const array_source& source) const;
    inline void rank_arrays(std::size_t side, const graph_image& other);

    inline result<void> mark_moves(std::size_t side, const graph_image& image);

    KEEL_API bool meet_handle(const saved_type& type, std::string_view number) override;
    KEEL_API bool meet_array(const saved_type& type, std::string_view mention) override;

    value_walker& walker_;
    const value_comparer& comparer_;
    schema_writer types_;
    binary_writer changes_;
    bool has_kept_data_ = false;

    vector<patch_object> objects_;
    /// For each object, its class if that is known.
    vector<std::string_view> class_names_;
    /// The objects' numbers: by the address of an id or a side block, and by the hash of an id.
    address_map by_address_;
    number_table by_hash_;

    /// For each side, how many of the copied handles own each object, by the address of its id
    /// there.
    address_map owner_counts_[2];
    /// For each object, the sides on which a copied handle owns it, as bits.
    vector<std::uint8_t> owned_sides_;

    vector<patch_array> arrays_;
    vector<array_source> array_sources_;
    /// For each side, the number of each original array plus one.
    address_map array_numbers_[2];

    /// The value that is being copied.
    struct copying {
        std::size_t side = 0;
        const graph_image* image = nullptr;
        const char* next = nullptr;
        std::string out = {};
    } now_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/patch_writer.ipp>
#endif
