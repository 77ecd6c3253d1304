#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/image.hpp>
#include <keel/patch/value_walker.hpp>

#include <cstddef>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Has the last word on two arrays with equal elements.
class array_judge {
public:
    virtual bool may_pair(const graph_image::array& before, const graph_image::array& after) = 0;

protected:
    ~array_judge() = default;
};

/// Says whether a value of an earlier image equals one of a later image. Handles are equal if they
/// lead to the same id, or to the same object outside the graph.
///
/// Shared arrays have no ids. Two are equal if they have equal elements, and neither has been found
/// equal to another. So the arrays of the two images form pairs, and a change of sharing is a
/// change.
class value_comparer final : private value_visitor {
public:
    explicit value_comparer(value_walker& walker) noexcept : walker_(walker) {}

    /// Whether a handle that leads out of the graph equals one that is empty.
    bool ignores_outside = false;

    /// Whether arrays with equal elements are equal, whatever shares them.
    bool ignores_sharing = false;
    /// If it is not null, they are equal only if it agrees.
    array_judge* judge = nullptr;

    /// Both sides are of one living graph, so an object is known by its id's very record, and an
    /// array by its address. That needs no class and no other mention, which partial images lack.
    bool goes_by_address = false;

    /// Values of the later image that count as changed even if they are equal, by ascending
    /// address.
    vector<std::string_view> pinned;

    /// The first of those that lies within these bytes, or else nothing.
    [[nodiscard]] KEEL_API std::string_view pinned_in(std::string_view bytes) const noexcept;

    KEEL_API bool are_equal(const image_value& before, const image_value& after);

    /// Compares two objects' fields. It may return false for equal ones whose classes differ in any
    /// way.
    KEEL_API bool are_records_equal(const graph_image& before, object_id old_number,
                                    const graph_image& after, object_id new_number);

    [[nodiscard]] KEEL_API bool is_same_object(const graph_image& before, object_id old_number,
                                               const graph_image& after,
                                               object_id new_number) const noexcept;

    /// Whether equal bytes mean the same in both types.
    KEEL_API bool is_same_type(const saved_type& before, const saved_type& after);

    /// The array of the other side that this one is paired with, or null. `side` is its own.
    [[nodiscard]] KEEL_API const graph_image::array* partner_of(const graph_image::array& own,
                                                                std::size_t side) const noexcept;

private:
    /// The answer of `is_same_type` for one struct or enum of the earlier image.
    struct compared_type {
        const saved_definition* after;
        bool is_same;
    };

    /// Runs `pass` on the earlier bytes, and follows it in the later ones.
    template <class Pass>
    bool compare(const image_value& before, const image_value& after, Pass pass);

    /// Compares the bytes before `part` with those of the later value, and passes over both.
    inline bool catch_up(std::string_view part) noexcept;

    /// For types that differ, as an open variant's do when its values have other types.
    KEEL_NOINLINE inline bool are_parts_equal(const image_value& before, const image_value& after);
    inline bool are_arrays_equal(const image_value& before, const image_value& after);

    /// Makes two equal arrays each other's partner, and returns true.
    inline bool pair_arrays(const graph_image::array& old_array,
                            const graph_image::array& new_array);
    inline bool compare_types(const saved_type& before, const saved_type& after);
    inline bool compare_definitions(const saved_definition& before, const saved_definition& after);

    KEEL_API bool meet_handle(const saved_type& type, std::string_view number) override;
    KEEL_API bool meet_array(const saved_type& type, std::string_view mention) override;

    value_walker& walker_;
    /// What is being compared. The bytes of each start where the comparison has come to.
    image_value before_{};
    image_value after_{};

    /// For each earlier definition, its index in `types_` plus one.
    address_map type_numbers_;
    vector<compared_type> types_;
    /// For each side, the index in `partners_` plus one of each original array's partner.
    address_map partner_numbers_[2];
    vector<const graph_image::array*> partners_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/value_comparer.ipp>
#endif
