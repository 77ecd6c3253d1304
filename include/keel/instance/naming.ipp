#pragma once

#include <keel/instance/naming.hpp>

#include <keel/archive/id_maker.hpp>
#include <keel/format/attachments.hpp>
#include <keel/format/id_builder.hpp>
#include <keel/format/persistent_id.hpp>
#include <keel/instance/library.hpp>
#include <keel/instance/living_instances.hpp>
#include <keel/instance/state.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Gives an instance the id `id`, and its objects the usual ids for that.
class instance_namer {
public:
    instance_namer(any_object& root, std::string_view id)
        : root_(root), prefix_(concatenate({id, "/"})) {
        name(root, id);
    }

    void add(const any_object& member, std::string_view local) {
        name(member, concatenate({prefix_, local}));
    }

    /// `ids` has any aliases that stay.
    void finish(instance_registry& registry, member_ids ids = {}) {
        ids.prefix = prefix_;
        instance_of(root_)->ids = ids.saved();
        registry.list(root_, std::move(members_));
    }

private:
    void name(const any_object& target, std::string_view id) {
        assign_id(target, id, find_id(target), true);
        if (const id_record* const given = find_id(target)) {
            note_owner(*given, target);
            members_.emplace_back(given);
        }
    }

    any_object& root_;
    std::string prefix_;
    vector<id_handle> members_;
};

void name_copied_instances(instance_registry& registry, slice<any_object* const> roots,
                           slice<const named_object> originals) {
    // A graph that has not been saved may have an id twice. The objects are then taken in order.
    name_table first_by_id;
    vector<std::size_t> next(originals.size());
    for (std::size_t number = originals.size(); number != 0; --number) {
        if (instance_of(*originals[number - 1].target) == nullptr) {
            next[number - 1] = detail::exchange(first_by_id[originals[number - 1].id], number);
        }
    }
    base_ptr base;
    for (any_object* const root : roots) {
        const instance_state& state = *instance_of(*root);
        if (base.get() == nullptr || base.get()->bytes.get() != state.base.get()) {
            base = find_base(chars_of(state.base.get())).value_or(base_ptr{});
        }
        if (base.get() == nullptr) {
            continue;
        }
        const saved_graph& prefab = base.get()->graph;
        const member_ids old_ids = member_ids::read(state.ids);
        instance_namer names{*root, new_id_text(prefab[prefab_base::root].class_name())};
        for (object_id member = prefab_base::root + 1; member <= prefab.size(); ++member) {
            const auto* const found = first_by_id.find(old_ids.id_of(prefab[member].id));
            if (const std::size_t number = found != nullptr ? found->second : 0; number != 0) {
                names.add(*originals[number - 1].target, prefab[member].id);
                first_by_id[found->first] = next[number - 1];
            }
        }
        names.finish(registry);
    }
}

bool rename_instance(instance_registry& registry, any_object& root, std::string_view id) {
    const prefab_library* const library = prefab_library::of(*instance_of(root));
    if (library == nullptr || keel_state(root).count.is_ending()) {
        return false;
    }
    living_instances living{library->from.types, library->from.loading};
    if (!living.open({object_ptr{&root}}, registry.members_of(root))) {
        return false;
    }
    const instance_stub& stub = living.graph.stubs[0];
    // Ids that do not follow from the old one need not change, unless they are there twice.
    const bool is_twin = id.empty();
    if (!is_twin && !stub.ids.has_prefix_of(living.graph[stub.root].id)) {
        return false;
    }
    instance_namer names{root, is_twin ? new_id_text(living.graph[stub.root].class_name())
                                       : std::string{id}};
    for (const inner_node& each : stub.members) {
        const object_ptr member = living.object_at(each.node);
        if (member.get() != nullptr && (is_twin || stub.ids.alias_of(each.local) == nullptr)) {
            names.add(*member.get(), each.local);
        }
    }
    names.finish(registry, is_twin ? member_ids{} : stub.ids);
    return true;
}

bool keep_renamed_members(instance_registry& registry, slice<const renamed_object> renamed) {
    address_map places;
    vector<const id_record*> old_ids;
    for (std::size_t index = 0; index < renamed.size(); ++index) {
        if (instance_of(*renamed[index].target) == nullptr) {
            places[old_ids.push_back(renamed[index].old_id.get())] =
                static_cast<std::uint32_t>(index + 1);
        }
    }
    const vector<object_ptr> roots = registry.find_owners(slice_of(old_ids));
    for (const object_ptr& root : roots) {
        instance_state& state = *instance_of(*root.get());
        member_ids ids = member_ids::read(state.ids);
        const vector<id_handle>& before = static_cast<instance_listing&>(*state.listing).members;
        vector<id_handle> members;
        for (const id_handle& each : before) {
            const std::uint32_t place = places.find(each.get());
            const id_record* const id = place != 0 ? find_id(*renamed[place - 1].target) : nullptr;
            const std::string_view local =
                id != nullptr ? ids.local_of(lasting_text_of(*each.get())) : "";
            if (!local.empty()) {
                ids.add({local, lasting_text_of(*id)});
                note_owner(*id, *renamed[place - 1].target);
            }
            members.emplace_back(local.empty() ? each.get() : id);
        }
        state.ids = ids.saved();
        registry.list(*root.get(), std::move(members));
    }
    return !roots.empty();
}

/// Lists the ids of an instance, and of each prefab that its own is a variant of, as far as `key`.
/// False if that is none of them.
inline bool find_variant_ids(const any_object& root, std::string_view key, vector<base_ptr>& bases,
                             vector<member_ids>& levels) {
    const instance_state* const state = instance_of(root);
    if (state == nullptr) {
        return false;
    }
    const prefab_library* const library = prefab_library::of(*state);
    saved_state next{{}, nullptr, state->ids};
    for (std::string_view bytes = chars_of(state->base.get());; bytes = next.base_bytes()) {
        const prefab_base* const base =
            bases.push_back(find_base(bytes).value_or(base_ptr{})).get();
        if (base == nullptr) {
            return false;
        }
        levels.push_back(member_ids::read(next.ids));
        if (base->key == key ||
            (library != nullptr && library->from.sources.resolve(base->key) == key)) {
            return true;
        }
        if (base->nested.empty() || base->nested[0].number != prefab_base::root) {
            return false;
        }
        next = state_in(base->nested[0].node);
    }
}

std::string member_id(const any_object& root, std::string_view key, std::string_view local) {
    vector<base_ptr> bases;
    vector<member_ids> levels;
    if (!find_variant_ids(root, key, bases, levels)) {
        return {};
    }
    if (const object_id member = bases.back().get()->find(local); member <= prefab_base::root) {
        return std::string{member != 0 ? persistent_id_of(root) : ""};
    }
    std::string id{local};
    for (; !levels.empty(); levels.pop_back()) {
        id = levels.back().id_of(id);
    }
    return id;
}

std::string local_id(const any_object& root, std::string_view key, std::string_view id) {
    vector<base_ptr> bases;
    vector<member_ids> levels;
    if (!find_variant_ids(root, key, bases, levels)) {
        return {};
    }
    const prefab_base& base = *bases.back().get();
    if (id == persistent_id_of(root)) {
        return std::string{base.graph[prefab_base::root].id};
    }
    for (const member_ids& each : levels) {
        id = each.local_of(id);
    }
    return std::string{base.find(id) > prefab_base::root ? id : ""};
}

} // namespace keel::inline KEEL_ABI::detail
