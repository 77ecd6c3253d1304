#pragma once

#include <keel/patch/history_instances.hpp>

#include <keel/codec/output.hpp>
#include <keel/core/text.hpp>
#include <keel/core/text_hash.hpp>
#include <keel/format/instance_support.hpp>
#include <keel/format/instances.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/patch/byte_text.hpp>
#include <keel/patch/change_values.hpp>

#include <cstdint>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Whether a change makes or removes its object, or gives it another prefab.
inline bool replaces_base(const image_schema& schema, const object_change& changed) {
    bool does = changed.fields.is_whole;
    for (const std::string_view field : written_fields(schema, changed.fields)) {
        does = does || field == state_fields[0];
    }
    return does && changed.number != 0;
}

/// The bytes of a saved string, or of the elements of an array of bytes.
inline std::string_view counted_bytes(std::string_view saved) {
    std::string_view bytes;
    static_cast<void>(binary_reader{input_of(saved)}.get_string(bytes));
    return bytes;
}

vector<stepped_instance> find_stepped_instances(const step_drift& drift,
                                                slice<const id_record* const> objects) {
    vector<stepped_instance> found;
    instance_support* const support = instance_support::find();
    for (const object_ptr& root :
         support != nullptr ? support->find_owners(objects) : vector<object_ptr>{}) {
        if (const step_drift::object* const known = drift.find(find_id(*root.get()))) {
            const earlier_instance& state = known->before_own_edits.base.get() != nullptr
                                                ? known->before_own_edits
                                                : known->before_reload;
            if (state.base.get() != nullptr) {
                found.push_back(
                    {{known->id, state.base, state.notes, state.is_exact}, state.notes});
            }
        }
    }
    return found;
}

void read_stepped_states(const patch_data& patch, const vector<object_change>& changes,
                         vector<stepped_instance>& stepped) {
    address_map numbers;
    for (std::size_t index = 0; index < stepped.size(); ++index) {
        numbers[stepped[index].earlier.root.get()] = static_cast<std::uint32_t>(index + 1);
    }
    for (const object_change& each : changes) {
        const std::uint32_t number =
            each.number != 0 ? numbers.find(patch.objects[each.number - 1].id.get()) : 0;
        for (const change& field : each.fields.parts) {
            if (number == 0 || field.is_insertion() || field.is_erasure()) {
                continue;
            }
            stepped_instance& own = stepped[number - 1];
            const std::string& name =
                field_type_of(*patch.schema.get(), each.fields, field, new_side).name;
            const std::string& value = field.sides[new_side].value;
            if (std::uint64_t array = 0; name == state_fields[0] &&
                                         binary_reader{input_of(value)}.get_varint(array) &&
                                         array > new_array_mark) {
                const patch_array& base =
                    patch.arrays[static_cast<std::size_t>(array - new_array_mark - 1)];
                own.earlier.base = byte_array(input_of(counted_bytes(base.elements)).bytes);
            } else if (name == state_fields[2]) {
                own.earlier_notes = counted_bytes(field.sides[old_side].value);
                own.earlier.notes = counted_bytes(value);
            }
        }
    }
}

/// Adds the values that a change writes whole, in a field and in the structs inside it.
inline void add_values(step_summary& step, std::string_view id, const std::string& path,
                       const saved_type& type, const change& place) {
    if (place.is_whole) {
        step.add_value(id, path);
    } else if (type.code == type_code::record) {
        for (const change& each : place.parts) {
            if (!each.is_erasure()) {
                const saved_type& field = type_of_change(type, each.sides[new_side]);
                add_values(step, id, concatenate({path, ".", field.name}), field, each);
            }
        }
    }
}

step_summary summarize_step(const patch_data& patch, const vector<object_change>& changes,
                            const step_drift& drift) {
    step_summary made;
    id_buffer room;
    for (const object_change& each : changes) {
        if (each.number == 0) {
            continue;
        }
        const std::string_view id = text_of(*patch.objects[each.number - 1].id.get(), room);
        if (each.fields.is_whole) {
            made.add_write(id, "");
        }
        for (const std::string_view field : written_fields(*patch.schema.get(), each.fields)) {
            made.add_write(id, field);
        }
        for (const change& part : each.fields.parts) {
            if (!part.is_erasure()) {
                const saved_type& field =
                    field_type_of(*patch.schema.get(), each.fields, part, new_side);
                add_values(made, id, field.name, field, part);
            }
        }
        if (!each.wires.empty()) {
            made.add_write(id, step_summary::wires);
        }
    }
    for (const step_drift::object& each : drift.objects()) {
        if (each.was_removed) {
            made.add_removed(text_of(*each.id.get(), room));
        }
    }
    return made;
}

void pass_on_instances(const patch_data& patch, const vector<object_change>& changes,
                       const vector<stepped_instance>& stepped, step_drift& drift) {
    for (const stepped_instance& each : stepped) {
        if (each.earlier.is_exact) {
            drift.find_or_add(*each.earlier.root.get()).before_reload = each.earlier;
        }
    }
    for (const object_change& each : changes) {
        // The prefab may have moved a returning object under one that is still removed.
        if (!stepped.empty() && each.number != 0 && each.fields.is_insertion()) {
            if (const id_record& id = *patch.objects[each.number - 1].id.get();
                lock_owner(id).get() == nullptr) {
                drift.find_or_add(id).was_removed = true;
            }
        }
        if (replaces_base(*patch.schema.get(), each)) {
            if (const id_record* const id = patch.objects[each.number - 1].id.get();
                drift.find(id) != nullptr) {
                drift.find_or_add(*id).before_reload = {};
            }
        }
    }
    drift.forget_own_edits();
}

id_swaps find_remade_objects(const step_drift& drift, const vector<record_change>& written) {
    id_buffer room;
    number_table places;
    for (std::size_t index = 0; index < written.size(); ++index) {
        if (!written[index].sides[old_side]) {
            places[hash_text(text_of(id_of_key(written[index].key), room))] = index;
        }
    }
    id_swaps swaps;
    for (const step_drift::object& each : drift.objects()) {
        const id_record& earlier = *each.id.get();
        if (!each.was_removed || lock_owner(earlier).get() != nullptr) {
            continue;
        }
        if (const auto found = places.find(hash_text(text_of(earlier, room)));
            found != places.end()) {
            swaps.add(earlier, id_of_key(written[static_cast<std::size_t>(found->second)].key));
            places.erase(found->first);
        }
    }
    return swaps;
}

void catch_up_instances(const patch_data& patch, const vector<object_change>& changes) {
    const image_schema& schema = *patch.schema.get();
    instance_support* const support = schema.has_instances ? instance_support::find() : nullptr;
    if (support == nullptr) {
        return;
    }
    vector<object_ptr> roots;
    for (const object_change& each : changes) {
        if (each.fields.is_erasure() || !replaces_base(schema, each)) {
            continue;
        }
        object_ptr target = lock_owner(*patch.objects[each.number - 1].id.get());
        if (target.get() != nullptr && instance_of(*target.get()) != nullptr) {
            roots.push_back(std::move(target));
        }
    }
    if (!roots.empty()) {
        // The step has been done. An instance that cannot follow keeps its base, as in a reload.
        static_cast<void>(support->catch_up(roots, nullptr));
    }
}

void overtaken_edits::add(const vector<const void*>& keys, const step_drift& reloaded) {
    address_map added;
    for (const void* const key : keys) {
        if (numbers_.find(key) != 0) {
            continue;
        }
        const id_record* const id = &id_of_key(key);
        vector<stepped_instance> owners = find_stepped_instances(reloaded, {&id, 1});
        if (owners.empty()) {
            continue;
        }
        std::uint32_t& number = added[owners[0].earlier.root.get()];
        if (number == 0) {
            states_.push_back(std::move(owners[0].earlier)).is_exact = false;
            number = static_cast<std::uint32_t>(states_.size());
        }
        numbers_[key] = number;
    }
}

void overtaken_edits::lend_to(history_step& step, const vector<record_change>& changes) const {
    for (std::size_t index = 0; !numbers_.empty() && index < changes.size(); ++index) {
        if (const std::uint32_t number = numbers_.find(changes[index].key); number != 0) {
            if (!step.drift) {
                step.drift = make_box<step_drift>();
            }
            const earlier_instance& state = states_[number - 1];
            earlier_instance& own = step.drift->find_or_add(*state.root.get()).before_own_edits;
            own = own.base.get() != nullptr ? own : state;
        }
    }
}

void overtaken_edits::forget(const void* key) {
    if (!states_.empty()) {
        numbers_.erase(key);
        states_.shorten(numbers_.empty() ? 0 : states_.size());
    }
}

} // namespace keel::inline KEEL_ABI::detail
