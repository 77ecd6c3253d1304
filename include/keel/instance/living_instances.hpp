#pragma once

#include <keel/archive/options.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/instance/graph_writer.hpp>
#include <keel/instance/stub_graph.hpp>
#include <keel/instance/stub_records.hpp>
#include <keel/object/ref.hpp>
#include <keel/patch/image.hpp>

#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// Some living instances, and all that they own, as one value that can be saved.
using root_list = std::vector<ref<any_object>>;

KEEL_API root_list list_of(const vector<object_ptr>& objects);

/// The image of such a list.
KEEL_API result<image_ptr> image_of_roots(const catalog& types, const root_list& roots,
                                          const limits& most);

/// Changes living instances in place. `open` lists them as stubs, the caller changes those, and
/// `write` brings the objects to what the stubs then say. That is a `restore`, so only what differs
/// is written.
class living_instances {
public:
    /// The states that the instances have in an image that is made of the stubs.
    enum class states { renewed, as_they_are };

    /// It refers to `types`.
    living_instances(const catalog& types, const load_options& options)
        : types_(types), options_(options) {}

    /// The graph gets a stub for each root, in order. It also has the `others`, which may be
    /// objects that have been moved out of those instances.
    KEEL_API result<void> open(const vector<object_ptr>& roots,
                               const vector<object_ptr>& others = {});

    /// The same, with all the objects that are known to be inside those instances.
    KEEL_API result<void> open_with_members(const vector<object_ptr>& roots);

    /// What the graph's image was taken of.
    [[nodiscard]] const root_list& roots() const noexcept { return roots_; }

    /// The object of one of the nodes that `open` has read, or null.
    [[nodiscard]] KEEL_API object_ptr object_at(object_id node) const noexcept;

    /// The node of an object, or zero.
    [[nodiscard]] KEEL_API object_id node_of(const any_object& target) const noexcept;

    /// Expands the stubs, and gives the image of that. `find_base` is for the instances among
    /// orphans. Call it once, or else `write`.
    KEEL_API result<image_ptr> expand_to_image(base_source find_base,
                                               states given = states::renewed);

    /// On an error nothing has changed.
    KEEL_API result<void> write(base_source find_base);

    stub_graph graph;

private:
    /// Ends the record of an expanded instance's root with its state.
    inline void add_state(const instance_stub& stub, states given);

    const catalog& types_;
    load_options options_;
    root_list roots_;
    /// The arrays of the bases that have been used, and for each base its index plus one.
    vector<box<graph_image::array>> originals_;
    vector<const graph_array*> arrays_;
    address_map array_numbers_;
    written_graph written_;
    /// Whether `expand_to_image` has found an object that does not live yet.
    bool has_new_objects_ = false;
};

/// Notes what hooks have written in the instances among these roots, since the image of the same
/// list was taken. If that cannot be worked out, it counts as overrides.
KEEL_API void note_hook_writes(const catalog& types, const root_list& roots, image_ptr before,
                               const limits& most);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/living_instances.ipp>
#endif
