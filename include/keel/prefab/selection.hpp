#pragma once

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/instance/library.hpp>
#include <keel/instance/living_instances.hpp>
#include <keel/instance/stub_graph.hpp>
#include <keel/prefab/calls.hpp>

#include <string>

namespace keel::inline KEEL_ABI::detail {

/// The overrides and wires of an instance that are at one place, or that go with those.
struct selection {
    vector<bool> overrides;
    vector<bool> wires;

    /// `name` has the object and the steps. With neither, it is the whole instance.
    KEEL_API static selection of(const stub_graph& graph, const instance_stub& stub,
                                 const override_name& name);

    [[nodiscard]] KEEL_API bool empty() const noexcept;

    /// Erases them from the stub, or with `keeps_them` all the others.
    KEEL_API void erase_from(instance_stub& stub, bool keeps_them = false) const;
};

/// Whether the user has made the override, and the instance shows it.
KEEL_API bool is_own_override(const instance_stub& stub, const override_value& given);

/// The instance that a `prefab_place` is in, as a stub.
class opened_instance {
public:
    /// If the object is in no instance, `living` stays null.
    KEEL_API result<void> find(const prefab_place& place);

    /// The same, but that is an error. So is a path that leads nowhere and names no override.
    KEEL_API result<void> open(const prefab_place& place);

    [[nodiscard]] stub_graph& graph() const noexcept { return living->graph; }
    [[nodiscard]] instance_stub& stub() const noexcept { return living->graph.stubs[0]; }
    [[nodiscard]] selection selected() const { return selection::of(graph(), stub(), name); }

    box<living_instances> living;
    object_ptr root;
    /// The cache that it has its prefab from, or null.
    prefab_library* library = nullptr;
    load_options options;
    /// The object's local id, and the steps from it.
    override_name name;
    /// Why the path leads nowhere in the living objects, if it does.
    result<void> path_status;
    /// Whether the path has passed from an instance to an object that it has added.
    bool is_added = false;

private:
    inline result<void> find_owner(const prefab_place& place, any_object& target);
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/prefab/selection.ipp>
#endif
