#pragma once

#include <keel/patch/graph_applier.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/runtime.hpp>
#include <keel/patch/applier.hpp>
#include <keel/patch/field_copier.hpp>
#include <keel/patch/move_checker.hpp>
#include <keel/patch/target_finder.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// `target` has its root and its image. `wanted` is the image of the new side, or null.
inline result<void> find_and_apply(const catalog& types, const patch_view& patch,
                                   patch_target target, const graph_image* wanted,
                                   const apply_options& options) {
    const result<vector<object_change>> changes = patch.changes();
    if (!changes) {
        return changes.error();
    }
    vector<bool> is_wanted;
    for (const patch_object& each : patch.data.objects) {
        is_wanted.push_back(each.id.get() != nullptr);
    }
    for (const object_change& each : *changes) {
        if (target.moves == nullptr && each.fields.is_insertion()) {
            is_wanted[each.number - 1] = false;
        }
    }
    bool is_same_graph = true;
    target.objects = find_objects(patch.data, *target.image, is_wanted, is_same_graph);
    // The address of a root that is no object may have been given another graph.
    if (is_same_graph || target.moves == nullptr || target.root.type->code == type_code::ref) {
        target.origin = target.image->origin;
    }
    for (const graph_image* const each : {target.image, wanted}) {
        if (patch.data.has_kept_data && each != nullptr) {
            add_layouts(target.layouts, *each);
        }
    }
    return apply_changes(types, patch, *changes, std::move(target), options);
}

result<void> apply_to_image(const catalog& types, const patch_view& patch, const part& root,
                            const graph_image& present, const apply_options& options) {
    const struct scope {
        bool before = detail::exchange(this_thread_state().is_applying_edit, true);
        ~scope() { this_thread_state().is_applying_edit = before; }
    } editing;
    move_checker moves{patch, present};
    result<void> status;
    do {
        status = find_and_apply(types, patch, {.root = root, .image = &present, .moves = &moves},
                                nullptr, options);
    } while (!status && options.stale == stale::skip &&
             detail::exchange(moves.may_try_again, false));
    return status;
}

result<void> change_to(const catalog& types, const graph_image& present, const graph_image& wanted,
                       diff_use use, const part& root, const apply_options& options,
                       patch_outcome* outcome) {
    field_copier copies{types, present, wanted};
    const result<counted_ptr<patch_data>> patch = diff_images(present, wanted, use, &copies);
    if (!patch) {
        return patch.error();
    }
    if (patch->get()->changes.empty()) {
        copies.write(new_side);
    } else if (result<void> applied = find_and_apply(
                   types, {*patch->get()},
                   {.root = root, .image = &present, .outcome = outcome, .copies = &copies},
                   &wanted,
                   // What a load has converted or dropped is in the report already.
                   {.context = options.context, .limits = options.limits});
               !applied) {
        return applied;
    }
    copies.tell();
    return {};
}

} // namespace keel::inline KEEL_ABI::detail
