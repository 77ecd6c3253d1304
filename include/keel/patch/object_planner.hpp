#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/edit_planner.hpp>
#include <keel/patch/object_edits.hpp>
#include <keel/patch/object_resolver.hpp>
#include <keel/patch/wire_editor.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Turns the changes of a patch's objects, and of its root, into `object_edit`s. It changes nothing
/// that lives.
class object_planner {
public:
    /// `root_types` receives the root's type on each side. The loader's plans point to those.
    object_planner(const catalog& types, const edit_planner::tools& shared, edit_planner& planner,
                   const object_resolver& objects, const part& root,
                   saved_type (&root_types)[2]) noexcept
        : types_(types), with_(shared), planner_(planner), objects_(objects), root_(root),
          root_types_(root_types) {}

    /// Adds to `edits`, which must not outlive this. The `wires` examine their changes too.
    KEEL_API result<void> plan(const vector<object_change>& changes, wire_editor& wires,
                               vector<object_edit>& edits);

    /// The object, with the shapes of its class.
    KEEL_API field_owner fields_of(const any_object& target);

private:
    inline result<void> plan_root(const object_change& wanted, vector<object_edit>& edits);
    inline result<void> plan_object(const object_change& wanted, any_object& target,
                                    vector<object_edit>& edits);

    const catalog& types_;
    edit_planner::tools with_;
    edit_planner& planner_;
    const object_resolver& objects_;
    part root_;
    saved_type* root_types_;
    /// For each class that is edited, its index in `class_shapes_` plus one.
    address_map class_numbers_;
    vector<vector<const shape*>> class_shapes_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/object_planner.ipp>
#endif
