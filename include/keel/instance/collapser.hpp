#pragma once

#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>
#include <keel/instance/graph_writer.hpp>
#include <keel/instance/shared_value_pairs.hpp>
#include <keel/instance/stub_graph.hpp>
#include <keel/patch/differ.hpp>
#include <keel/patch/image.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Lists living instances as stubs: their prefabs, and their differences from those.
class collapser {
public:
    /// It refers to both. The graph was read from the `living` image, or else from its file, and
    /// then has no handle that leads out of it.
    KEEL_API collapser(stub_graph& graph, const graph_image& living);

    /// Adds a stub to the graph. The node must have a state.
    KEEL_API result<void> collapse(object_id root);

    /// Does so for every instance.
    KEEL_API result<void> collapse_all();

private:
    /// A prefab as the differ needs it.
    struct prefab_image {
        const prefab_base* base = nullptr;
        image_ptr image;
        written_graph written;
    };

    inline result<prefab_image*> image_for(const void* key, std::string_view bytes);

    /// Finds the instance's objects, and gives them the same ids in the prefab's image.
    inline vector<object_id> find_members(instance_stub& stub, prefab_image& prefab);

    /// These add the overrides that the notes have.
    inline void add_pins(instance_stub& stub, const vector<object_id>& members);
    inline result<void> add_orphans(instance_stub& stub);

    stub_graph& graph_;
    const graph_image& living_;
    vector<box<prefab_image>> prefabs_;
    /// For each key of a base, and by the hash of each base, its index in `prefabs_` plus one.
    address_map by_key_;
    number_table by_hash_;
    /// The id of each of a prefab's objects that an instance lacks.
    id_handle absent_;
    /// By node: it is inside an instance.
    vector<bool> is_inside_;
    shared_value_pairs shared_values_;
    /// It is destroyed before the images that it has seen.
    differ differ_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/collapser.ipp>
#endif
