#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/patch_data.hpp>
#include <keel/patch/patch_loader.hpp>
#include <keel/patch/target_finder.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Decides what each of a patch's objects is in the graph that it is applied to: one that is there,
/// one that comes back to it, or one that is made.
class object_resolver {
public:
    object_resolver(const catalog& types, const patch_view& patch, patch_target& target,
                    patch_loader& values) noexcept
        : types_(types), patch_(patch), target_(target), values_(values) {}

    /// Tells the loader what the objects are. It takes them from the target.
    KEEL_API void resolve(const vector<object_change>& changes);

    /// Gives the objects that were made their ids. In the graph that it came from, one that is made
    /// again takes its old record. So older snapshots and patches still lead to it.
    KEEL_API void give_ids();

    /// Null for the root.
    [[nodiscard]] const id_record* id_at(object_id number) const noexcept {
        return number != 0 ? patch_.data.objects[number - 1].id.get() : nullptr;
    }

    [[nodiscard]] bool is_made(const object_change& changed) const noexcept {
        return changed.number != 0 && is_new_[changed.number - 1];
    }

    /// Whether the change adds an object that the graph lacks, be it made or not.
    [[nodiscard]] bool enters(const object_change& changed) const noexcept {
        return is_made(changed) || revived_.find(&changed) != 0;
    }

private:
    /// Whether the object is of the class that the change gives it first.
    [[nodiscard]] inline bool has_class(const any_object& target, const change& fields) const;

    const catalog& types_;
    const patch_view& patch_;
    patch_target& target_;
    patch_loader& values_;
    /// For each of the patch's objects, whether it is made.
    vector<bool> is_new_;
    /// The changes whose objects are made, in order; and those whose objects come back.
    vector<const object_change*> made_;
    address_map revived_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/object_resolver.ipp>
#endif
