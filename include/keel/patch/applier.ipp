#pragma once

#include <keel/patch/applier.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/core/box.hpp>
#include <keel/core/span_of.hpp>
#include <keel/core/tables.hpp>
#include <keel/format/attachments.hpp>
#include <keel/format/id_builder.hpp>
#include <keel/format/kept.hpp>
#include <keel/inspect/access_services.hpp>
#include <keel/patch/edit_planner.hpp>
#include <keel/patch/edit_writer.hpp>
#include <keel/patch/handle_remover.hpp>
#include <keel/patch/image_writer.hpp>
#include <keel/patch/kept_edit.hpp>
#include <keel/patch/muted_wires.hpp>
#include <keel/patch/object_edits.hpp>
#include <keel/patch/patch_loader.hpp>
#include <keel/patch/place_path.hpp>
#include <keel/patch/wire_editor.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// One call of `apply_changes`. It goes through three stages: it plans, which changes nothing that
/// lives; it writes, which it can take back; and it tells the objects.
class applier {
public:
    applier(const catalog& types, const patch_view& patch, const vector<object_change>& changes,
            patch_target& target, const apply_options& options)
        : types_(types), patch_(patch), changes_(changes), target_(target), options_(options),
          lease_(types, patch, options), values_(*lease_) {}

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
        const edit_planner::tools shared{patch_, options_, values_, writer, path_, walker_};
        edit_planner planner{shared};
        wire_editor wires{types_, shared, planner};
        object_edits removals{target_.root, writer, path_};
        object_edits edits{target_.root, writer, path_};
        const auto change_graph = [&] {
            if (target_.copies != nullptr) {
                target_.copies->write(new_side);
            }
            result<void> status = make_objects(planner);
            status = status ? follow_objects(shared, removals) : status;
            status = status ? plan(planner, wires, edits.all) : status;
            status = status ? edits.write() : status;
            if (status && target_.copies != nullptr && edits.runs_user_code()) {
                target_.copies->write(new_side); // a setter may have changed other objects
            }
            status = status ? check_moves(planner) : status;
            return status ? connect(wires) : status;
        };
        const auto undo = [&] {
            wires.roll_back();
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
            return with_places(status.error(), writer.left_changed);
        }
        wires.finish();
        give_ids();
        edits.list_changes(changed_);
        add_changes_of(removals);
        return {};
    }

    [[nodiscard]] const id_record* id_at(object_id number) const noexcept {
        return number != 0 ? patch_.data.objects[number - 1].id.get() : nullptr;
    }

    /// Whether the object is of the class that the change gives it first.
    [[nodiscard]] bool has_class(const any_object& target, const change& fields) const {
        const std::string_view name =
            patch_.schema()
                .definition(fields.sides[fields.is_insertion() ? new_side : old_side].index)
                .name;
        const class_info* const info = types_.find_saved(name);
        return kept_class_name_of(target) == name ||
               (info != nullptr && info->type() == type_of(target));
    }

    /// Tells the loader what the patch's objects are.
    void resolve_objects() {
        is_new_.resize(patch_.data.objects.size());
        for (const object_change& each : changes_) {
            if (each.number == 0) {
                continue;
            }
            object_ptr& found = target_.objects[each.number - 1];
            if (found.get() == nullptr && each.fields.is_insertion() &&
                target_.is_origin_of(patch_, new_side)) {
                found = lock_owner(*id_at(each.number));
                revived_[&each] = 1;
            }
            if (found.get() != nullptr && !has_class(*found.get(), each.fields)) {
                found = {};
            }
            if (found.get() == nullptr && each.fields.is_insertion()) {
                values_.add_new_object(each);
                is_new_[each.number - 1] = true;
                made_.push_back(&each);
            }
        }
        for (std::size_t index = 0; index < is_new_.size(); ++index) {
            side_block* const outside = patch_.data.objects[index].outside.get();
            if (!is_new_[index]) {
                values_.add_object(static_cast<object_id>(index + 1),
                                   outside != nullptr ? object_ptr::adopt(outside->lock())
                                                      : std::move(target_.objects[index]));
            }
        }
    }

    result<void> make_objects(edit_planner& planner) {
        resolve_objects();
        share_living_arrays(types_, patch_, target_, values_);
        return values_.make_objects([&](object_id owner, object_id missing) {
            path_.object = id_at(owner);
            return planner.miss_object(missing);
        });
    }

    /// See `handle_remover`. This is the one thing that is written before the patch is planned.
    result<void> follow_objects(const edit_planner::tools& shared, object_edits& removals) {
        if (!target_.may_have_moved_on || options_.stale == stale::refuse) {
            return {};
        }
        const auto fields = [this](const any_object& target) { return fields_of(target); };
        const result<void> planned = handle_remover{shared}.plan(
            changes_, *target_.image, target_.root, fields, removals.all);
        return planned ? removals.write() : planned;
    }

    /// After the writes: each object that the patch has moved must still be in the graph.
    result<void> check_moves(edit_planner& planner) {
        const vector<object_id> moved =
            target_.may_have_moved_on ? unsure_moves(patch_, *target_.image) : vector<object_id>{};
        if (moved.empty()) {
            return {};
        }
        const result<image_ptr> now =
            take_image(types_, {target_.root.type, target_.root.address}, options_.limits);
        if (!now) {
            return now.error();
        }
        address_map present;
        for (const id_record* const each : now->get()->ids) {
            present[each] = 1;
        }
        result<void> status;
        for (const object_id number : moved) {
            const any_object* const target = values_.object_at(number);
            const id_record* const id = target != nullptr ? find_id(*target) : nullptr;
            if (status && id != nullptr && present.find(id) == 0) {
                path_.object = id;
                status = planner.miss({"the place that it moves to is no longer in the graph"});
            }
        }
        return status;
    }

    result<void> plan(edit_planner& planner, wire_editor& wires, vector<object_edit>& edits) {
        result<void> status;
        for (std::size_t index = 0; status && index < changes_.size(); ++index) {
            const object_change& each = changes_[index];
            any_object* const target = values_.object_at(each.number);
            const bool is_made = each.number != 0 && is_new_[each.number - 1];
            path_.object = id_at(each.number);
            planner.runs_user_code = false;
            if (each.number == 0) {
                status = plan_root(planner, each, edits);
            } else if (target == nullptr && !is_made) {
                status = each.fields.is_erasure() ? planner.differ("it has been removed already")
                                                  : planner.miss({"the graph has no such object"});
            } else if (!is_made) {
                status = plan_object(planner, each, *target, edits);
            }
            if (status && target != nullptr && !each.fields.is_erasure() && !each.wires.empty()) {
                status = wires.examine(*target, each);
            }
        }
        return status ? values_.end_values() : status;
    }

    result<void> plan_root(edit_planner& planner, const object_change& wanted,
                           vector<object_edit>& edits) {
        for (const std::size_t side : {old_side, new_side}) {
            result<saved_type> type =
                parse_root_type(values_.known_types(), wanted.fields.sides[side]);
            if (!type) {
                return type.error();
            }
            root_types_[side] = std::move(*type);
        }
        object_edit edit{};
        const result<bool> changes =
            planner.plan(target_.root, {&root_types_[old_side], &root_types_[new_side]},
                         wanted.fields, edit.fields);
        if (changes && *changes) {
            edit.runs_user_code = planner.runs_user_code;
            edits.push_back(std::move(edit));
        }
        return changes ? result<void>{} : changes.error();
    }

    result<void> plan_object(edit_planner& planner, const object_change& wanted, any_object& target,
                             vector<object_edit>& edits) {
        if (wanted.fields.is_erasure() && options_.stale != stale::refuse) {
            return {};
        }
        if (result<void> allowed = wanted.fields.is_insertion() && revived_.find(&wanted) == 0
                                       ? planner.differ("it is there already")
                                       : result<void>{};
            !allowed) {
            return allowed;
        }
        const vector<const saved_type*>* fields[2]{};
        for (const std::size_t side : {old_side, new_side}) {
            if (wanted.fields.sides[side].is_present) {
                const result<const vector<const saved_type*>*> found =
                    values_.fields_of(wanted.fields.sides[side].index);
                if (!found) {
                    return found.error();
                }
                fields[side] = *found;
            }
        }
        const change split =
            wanted.fields.is_whole ? split_record(wanted.fields, fields, walker_) : change{};
        const change& parts = wanted.fields.is_whole ? split : wanted.fields;
        object_edit edit{id_at(wanted.number), object_ptr{&target}, fields_of(target)};
        const bool replaces_kept =
            parts.is_marked || (wanted.fields.is_insertion() &&
                                (patch_.data.has_kept_data || kept_of(target) != nullptr));
        result<void> status = replaces_kept ? edit.kept.plan(values_, parts) : result<void>{};
        if (!status) {
            return path_.locate(status.error());
        }
        for (std::size_t index = 0; status && index < parts.parts.size(); ++index) {
            const change& each = parts.parts[index];
            edit_planner::saved_types types{};
            for (const std::size_t side : {old_side, new_side}) {
                types.sides[side] =
                    each.sides[side].is_present ? (*fields[side])[each.sides[side].index] : nullptr;
            }
            if (!edit.kept.takes(each)) {
                status = planner.plan_field(edit.owner, types, each, edit.fields);
            }
        }
        if (status &&
            (replaces_kept || !edit.fields.parts.empty() || !edit.fields.converted.empty())) {
            edit.runs_user_code = planner.runs_user_code;
            edits.push_back(std::move(edit));
        }
        return status;
    }

    field_owner fields_of(const any_object& target) {
        std::uint32_t& number = class_numbers_[&type_of(target)];
        if (number == 0) {
            const class_info* const info = types_.find(type_of(target));
            class_shapes_.push_back(info != nullptr ? lineage_shapes(*info)
                                                    : vector<const shape*>{});
            number = static_cast<std::uint32_t>(class_shapes_.size());
        }
        return {&target, span_of(class_shapes_[number - 1])};
    }

    result<void> connect(wire_editor& wires) {
        for (const object_change& each : changes_) {
            const bool is_made = each.number != 0 && is_new_[each.number - 1];
            any_object* const target = values_.object_at(each.number);
            const bool is_whole = each.fields.is_insertion();
            if (target == nullptr || each.fields.is_erasure() ||
                (each.wires.empty() &&
                 each.fields.sides[old_side].number == each.fields.sides[new_side].number &&
                 !(is_whole && existing_side_block(*target) != nullptr))) {
                continue;
            }
            wires.list_new_wires(*target, each, is_whole);
            if (is_whole && !is_made) {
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

    /// In the graph that it came from, an object that is made again takes its old record. So older
    /// snapshots and patches still lead to it.
    void give_ids() {
        for (const object_change* const each : made_) {
            const any_object* const made = values_.object_at(each->number);
            const id_record& id = *id_at(each->number);
            if (made == nullptr) {
                continue;
            }
            if (target_.is_origin_of(patch_, new_side) &&
                id.owner.load(std::memory_order_acquire) == 0) {
                keel_retain(id);
                replace_id(*made, &id);
            } else {
                id_buffer room;
                assign_id(*made, text_of(id, room), &id, is_filed(id));
            }
            note_owner(*find_id(*made), *made);
        }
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
        values_.commit(target_.outcome);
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

    /// For each of the patch's objects, whether it is made.
    vector<bool> is_new_;
    /// The changes whose objects are made, in order; and those whose objects come back to the
    /// graph.
    vector<const object_change*> made_;
    address_map revived_;
    vector<changed_field> changed_;
    /// For each class that is edited, its index in `class_shapes_` plus one.
    address_map class_numbers_;
    vector<vector<const shape*>> class_shapes_;
};

result<void> apply_changes(const catalog& types, const patch_view& patch,
                           const vector<object_change>& changes, patch_target target,
                           const apply_options& options) {
    return applier{types, patch, changes, target, options}.run();
}

} // namespace keel::inline KEEL_ABI::detail
