#pragma once

#include <keel/patch/applier.hpp>

#include <keel/codec/address_map.hpp>
#include <keel/core/tables.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/inspect/access_services.hpp>
#include <keel/patch/cycle_releaser.hpp>
#include <keel/patch/edit_planner.hpp>
#include <keel/patch/edit_writer.hpp>
#include <keel/patch/handle_remover.hpp>
#include <keel/patch/kept_edit.hpp>
#include <keel/patch/muted_wires.hpp>
#include <keel/patch/object_edits.hpp>
#include <keel/patch/object_planner.hpp>
#include <keel/patch/object_resolver.hpp>
#include <keel/patch/patch_loader.hpp>
#include <keel/patch/place_path.hpp>
#include <keel/patch/wire_editor.hpp>

#include <string>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// One call of `apply_changes`. It goes through three stages: it plans, which changes nothing that
/// lives; it writes, which it can take back; and it tells the objects.
class applier {
public:
    applier(const catalog& types, const patch_view& patch, const vector<object_change>& changes,
            patch_target& target, const apply_options& options)
        : types_(types), patch_(patch), changes_(changes), target_(target), options_(options),
          lease_(types, patch, options), values_(*lease_), objects_(types, patch, target, values_) {
    }

    result<void> run() {
        if (result<void> done = plan_and_write(); !done) {
            return done;
        }
        tell();
        return {};
    }

private:
    result<void> plan_and_write() {
        const access_services services{options_.context, options_.limits};
        const muted_wires muted;
        edit_writer writer{path_, walker_};
        const pinned_objects none;
        const pinned_objects& pinned = target_.moves != nullptr ? target_.moves->pinned() : none;
        const edit_planner::tools shared{patch_, options_, values_, writer, path_, walker_, pinned};
        edit_planner planner{shared};
        object_planner owners{types_, shared, planner, objects_, target_.root, root_types_};
        wire_editor wires{types_, shared, planner};
        object_edits removals{target_.root, writer, path_};
        object_edits edits{target_.root, writer, path_};
        object_edits releases{target_.root, writer, path_};
        const auto change_graph = [&] {
            if (target_.copies != nullptr) {
                target_.copies->write(new_side);
            }
            result<void> status = make_objects(planner);
            status = status ? follow_objects(shared, owners, removals) : status;
            status = status ? owners.plan(changes_, wires, edits.all) : status;
            status = status ? edits.write() : status;
            if (status && target_.copies != nullptr && edits.runs_user_code()) {
                target_.copies->write(new_side); // a setter may have changed other objects
            }
            status = status && !pinned.empty() ? release_pinned(shared, owners, releases) : status;
            status = status && target_.moves != nullptr ? check_moves() : status;
            return status ? connect(wires) : status;
        };
        const auto undo = [&] {
            wires.roll_back();
            releases.undo();
            edits.undo();
            removals.undo();
            if (target_.copies != nullptr) {
                target_.copies->write(old_side);
            }
        };
        result<void> status;
#if defined(__cpp_exceptions)
        try {
            status = change_graph();
        } catch (...) {
            undo();
            throw;
        }
#else
        status = change_graph();
#endif
        if (!status) {
            undo();
            if (target_.moves != nullptr && !writer.left_changed.empty()) {
                target_.moves->may_try_again = false;
            }
            return with_places(status.error(), writer.left_changed);
        }
        wires.finish();
        objects_.give_ids();
        if (patch_.data.has_kept_data) {
            settle_kept_data(changes_, values_, target_.layouts);
        }
        edits.list_changes(changed_);
        add_changes_of(removals);
        return {};
    }

    result<void> make_objects(edit_planner& planner) {
        objects_.resolve(changes_);
        if (result<void> shared =
                share_living_arrays(types_, patch_, target_, options_.limits.nesting, values_);
            !shared) {
            return shared;
        }
        return values_.make_objects([&](object_id owner, object_id missing) {
            path_.object = objects_.id_at(owner);
            return planner.miss_object(missing);
        });
    }

    /// See `handle_remover`. This is the one thing that is written before the patch is planned.
    result<void> follow_objects(const edit_planner::tools& shared, object_planner& owners,
                                object_edits& removals) {
        if (target_.moves == nullptr || options_.stale == stale::refuse) {
            return {};
        }
        const auto fields = [&](const any_object& target) { return owners.fields_of(target); };
        const result<void> planned = handle_remover{shared}.plan(
            changes_, *target_.image, *target_.moves, target_.root, fields, removals.all);
        return planned ? removals.write() : planned;
    }

    /// A pinned object does not move into one that enters the graph either.
    KEEL_COLD result<void> release_pinned(const edit_planner::tools& shared, object_planner& owners,
                                          object_edits& releases) {
        handle_remover remover{shared};
        result<void> status;
        for (const object_change& each : changes_) {
            any_object* const target = values_.object_at(each.number);
            if (status && target != nullptr && objects_.enters(each)) {
                status = remover.plan_pinned(
                    {objects_.id_at(each.number), object_ptr{target}, owners.fields_of(*target)},
                    releases.all);
            }
        }
        return status ? releases.write() : status;
    }

    /// After the writes: each object that the patch has moved must still be in the graph.
    result<void> check_moves() {
        const result<const id_record*> lost =
            target_.moves->find_lost(types_, target_.root, values_, options_.limits);
        if (!lost || *lost == nullptr) {
            return lost ? result<void>{} : lost.error();
        }
        path_.object = *lost;
        return path_.locate(make_error(errc::stale_patch,
                                       {"the place that it moves to is no longer in the graph"}));
    }

    result<void> connect(wire_editor& wires) {
        for (const object_change& each : changes_) {
            any_object* const target = values_.object_at(each.number);
            const bool is_whole = each.fields.is_insertion();
            if (target == nullptr || each.fields.is_erasure() ||
                (each.wires.empty() &&
                 each.fields.sides[old_side].number == each.fields.sides[new_side].number &&
                 !(is_whole && existing_side_block(*target) != nullptr))) {
                continue;
            }
            wires.list_new_wires(*target, each, is_whole);
            if (is_whole && !objects_.is_made(each)) {
                values_.replace_wires_of(*target);
            }
        }
        return values_.connect();
    }

    KEEL_COLD static error with_places(const error& cause, const vector<std::string>& places) {
        if (places.empty()) {
            return cause;
        }
        std::string listed;
        for (const std::string& each : places) {
            listed += concatenate({listed.empty() ? "" : ", ", each});
        }
        error made =
            make_error(cause.code(), {cause.reason(), "; these could not be put back: ", listed});
        made.set_path(std::string{cause.path()});
        return made;
    }

    /// Adds the fields that the `removals` have changed, unless they are listed already.
    void add_changes_of(object_edits& removals) {
        if (removals.all.empty()) {
            return;
        }
        vector<changed_field> listed = std::move(changed_);
        changed_ = {};
        removals.list_changes(listed);
        number_table met;
        for (changed_field& each : listed) {
            if (met[hash_text(each.name, key_of_address(each.target.get()))]++ == 0) {
                changed_.push_back(std::move(each));
            }
        }
    }

    void tell() {
        vector<id_handle> leaving;
        for (const object_change& each : changes_) {
            if (const any_object* const target =
                    each.fields.is_erasure() ? values_.object_at(each.number) : nullptr;
                target != nullptr && find_id(*target) != nullptr) {
                leaving.emplace_back(find_id(*target));
            }
        }
        values_.commit(target_.outcome);
        release_cycles(types_, leaving);
        for (const changed_field& each : changed_) {
            each.target.get()->on_changed(each.name);
        }
    }

    const catalog& types_;
    const patch_view& patch_;
    const vector<object_change>& changes_;
    patch_target& target_;
    const apply_options& options_;
    /// The loader's plans point to these.
    saved_type root_types_[2];
    patch_loader::lease lease_;
    patch_loader& values_;
    value_walker walker_;
    place_path path_;
    object_resolver objects_;
    vector<changed_field> changed_;
};

result<void> apply_changes(const catalog& types, const patch_view& patch,
                           const vector<object_change>& changes, patch_target target,
                           const apply_options& options) {
    return applier{types, patch, changes, target, options}.run();
}

} // namespace keel::inline KEEL_ABI::detail
