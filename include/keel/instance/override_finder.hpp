#pragma once

#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/instance/stub_graph.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/differ.hpp>
#include <keel/patch/image.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Finds the overrides of one living instance. The `differ` compares each of its objects with the
/// prefab's, and this gives the changes their names and their values.
class override_finder {
public:
    /// One side of the comparison.
    struct side {
        const saved_graph& graph;
        const graph_image& image;
        /// For each of the prefab's nodes, its number in the image, or zero. In the living graph
        /// that is its node too.
        const vector<object_id>& numbers;
    };

    /// It refers to its arguments. An object has the same id in both images.
    override_finder(stub_graph& graph, instance_stub& stub, differ& objects, const side& prefab,
                    const side& living)
        : graph_(graph), stub_(stub), differ_(objects), sides_{&prefab, &living},
          lost_refs_(prefab.numbers.size()) {}

    /// Fills the stub's overrides and wires.
    KEEL_API void find();

private:
    inline void compare_fields(object_id member);
    inline void compare_wires(object_id member);

    /// These name the changes of the value at `name_`.
    inline void name_change(const change& changed, const typed_value& before,
                            const typed_value& after);
    inline void name_entries(const change& changed, const typed_value& before,
                             const typed_value& after);
    inline void name_handle_changes(const change& changed, const typed_value& before,
                                    const typed_value& after);
    inline void name_part(place_step step, const change& changed, const typed_value& before,
                          const typed_value& after);

    /// Adds an override at `name_`. If the prefab's object `cause` turns out to be removed or to
    /// have moved, that says as much, and this one is left out.
    inline void add(override_name::action what, const typed_value& saved, object_id cause = 0,
                    bool is_ref = false);

    /// Counts the `ref`s in a value of the prefab's, which the instance no longer has there.
    inline void lose(const graph_value& value);

    /// An override that may be left out. See `add`.
    struct consequence {
        std::size_t index;
        object_id cause;
        bool is_ref;
    };

    stub_graph& graph_;
    instance_stub& stub_;
    differ& differ_;
    const side* sides_[2];
    override_name name_;
    vector<std::uint32_t> lost_refs_;
    vector<consequence> consequences_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/override_finder.ipp>
#endif
