#pragma once

#include <keel/prefab/writing.hpp>

#include <keel/archive/files.hpp>
#include <keel/archive/id_maker.hpp>
#include <keel/archive/loader.hpp>
#include <keel/core/cold_call.hpp>
#include <keel/format/attachments.hpp>
#include <keel/instance/expander.hpp>
#include <keel/instance/follower.hpp>
#include <keel/instance/graph_reader.hpp>
#include <keel/instance/graph_writer.hpp>
#include <keel/pack/key.hpp>
#include <keel/patch/image_writer.hpp>
#include <keel/prefab/edits.hpp>
#include <keel/prefab/selection.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

result<void> write_prefab(const prefab_library& library, std::string_view key,
                          const root_source& root, const limits& most) {
    const prefab_library::environment& from = library.from;
    const result<std::string> normal = normal_key(key);
    const file_path path = normal ? from.sources.path_to_write(*normal) : file_path{};
    if (path.empty()) {
        return normal
                   ? make_error(errc::not_writable, {"the prefab \"", key,
                                                     "\" cannot be written: mount a "
                                                     "folder for it, after any pack that has it"})
                   : normal.error();
    }
    const result<byte_buffer> old = from.sources.read(key);
    const bool is_text = old && !old->empty() ? static_cast<char>((*old)[0]) != file_signature[0]
                                              : key.ends_with(".json");
    if (is_text && from.text.save == nullptr) {
        return make_error(
            errc::not_writable,
            {"the prefab \"", key, "\" is text; give the cache {.text = keel::json_form}"});
    }
    return (is_text ? from.text.save : &save_file)(from.types, root, path,
                                                   {.ids = ids::all, .limits = most});
}

/// Fails if one of the wanted nodes is an instance that is made from the prefab `key`.
inline result<void> check_no_ring(prefab_library& library, const saved_graph& graph,
                                  const std::string& key, function_ref<bool(object_id)> is_wanted) {
    address_map checked;
    for (object_id node = 1; node <= graph.size(); ++node) {
        const saved_state state =
            has_state(graph[node]) && is_wanted(node) ? state_in(graph[node]) : saved_state{};
        if (state.base == nullptr || checked[state.base]++ != 0) {
            continue;
        }
        // What counts is what the other's file contains now.
        const std::string other = library.from.sources.resolve(key_in_base(state.base_bytes()));
        const base_ptr base = library.get(other, library.from.loading.context)
                                  .value_or(find_base(state.base_bytes()).value_or(base_ptr{}));
        if (other == key || (base.get() != nullptr && base.get()->is_made_from(key))) {
            return make_error(errc::bad_value, {"a prefab cannot contain itself: ", key, " -> ",
                                                other != key ? other + " -> " : "", key});
        }
    }
    return {};
}

/// Reads a prefab that has just been written, and has `adopt` give its instance that version. Then
/// all else that is made from the file follows.
inline result<void> take_up(prefab_library& library, const std::string& key, any_object& instance,
                            const load_context& context,
                            function_ref<void(const prefab_base&)> adopt) {
    vector<std::string> changed;
    result<void> status =
        library.read_again(key, prefab_library::reload_cause::edit, context, changed);
    const result<base_ptr> base = status ? library.get(key, context) : status.error();
    if (!base) {
        return base.error();
    }
    adopt(*base->get());
    // It goes along, so that no object which the others gain takes one of its ids.
    vector<object_ptr> stale = library.find_stale(changed);
    if (!stale.empty()) {
        stale.emplace_back(&instance);
    }
    status = follow_prefabs(library, stale, prefab_library::reload_cause::edit);
    const result<void> assets = library.from.cache.reload(key);
    return status ? assets : status;
}

result<void> make_prefab_of(asset_cache& assets, any_object& root, std::string_view given_key,
                            const prefab_options& options) {
    return hide_cold_calls([&]() -> result<void> {
        prefab_library& library = keel_prefabs(assets);
        const catalog& types = library.from.types;
        const std::string key = library.from.sources.resolve(given_key);
        const result<ref<any_object>> outer = instance_root_of({types, root, {}, options});
        if (outer && *outer && outer->get() != &root) {
            return make_error(errc::bad_value,
                              {"the object has come from the prefab \"", prefab_key_of(**outer),
                               "\"; unpack its instance first, or make a prefab of a clone"});
        }
        const ref<any_object> handle{&root};
        saved_graph graph;
        const result<image_ptr> image = take_image(types, root_source::of(handle), options.limits);
        result<void> status = image ? read_image(graph, *image) : image.error();
        status =
            status ? check_no_ring(library, graph, key, [](object_id) { return true; }) : status;
        status =
            status ? write_prefab(library, key, root_source::of(handle), options.limits) : status;
        if (!status) {
            return status;
        }
        // It keeps its ids, which are those of the file. The instances in it are now nested ones.
        return take_up(library, key, root, options.context, [&](const prefab_base& base) {
            vector<id_handle> members;
            for (const id_record* const each : image->get()->ids) {
                if (const object_ptr member = lock_owner(*each); member.get() != nullptr) {
                    exchange_instance(*member.get(), nullptr);
                    members.emplace_back(each);
                }
            }
            exchange_instance(root, make_state(base, {}));
            instance_registry::find()->list(root, std::move(members));
        });
    });
}

/// One call of `apply_to_prefab`. It expands the instance with only the chosen overrides, and with
/// the prefab's own ids. That is the new prefab.
class prefab_updater {
public:
    prefab_updater(prefab_library& library, const opened_instance& opened)
        : library_(library), opened_(opened), graph_(opened.graph()), stub_(opened.stub()),
          key_(library.from.sources.resolve(stub_.base->key)), ids_(stub_.ids),
          notes_(stub_.notes) {}

    result<void> run() {
        selection chosen = opened_.selected();
        while (leave_outward_ones(chosen)) {
        }
        if (chosen.empty()) {
            return {};
        }
        result<void> status = check_no_ring(library_, graph_, key_,
                                            [this](object_id node) { return is_added_[node]; });
        if (!status) {
            return status;
        }
        for (std::size_t index = 0; index < chosen.overrides.size(); ++index) {
            if (chosen.overrides[index]) {
                erase(notes_.pins, stub_.overrides[index].name->text());
            }
        }
        chosen.erase_from(stub_, true);
        const vector<object_ptr> added = take_added_objects();
        status = save();
        return status ? take_up(library_, key_, *opened_.root.get(), opened_.options.context,
                                [&](const prefab_base& base) { adopt(base, added); })
                      : status;
    }

private:
    /// Finds the objects that the chosen overrides add, and leaves out those overrides that lead to
    /// any other object outside the prefab. True if it has left out any.
    bool leave_outward_ones(selection& chosen) {
        vector<bool> is_member(graph_.nodes.size() + 1);
        is_member[stub_.root] = true;
        for (const inner_node& each : stub_.members) {
            is_member[each.node] = graph_[each.node].type != nullptr;
        }
        is_added_ = vector<bool>(is_member.size());
        for (std::size_t index = 0; index < chosen.overrides.size(); ++index) {
            const override_value& each = stub_.overrides[index];
            chosen.overrides[index] = chosen.overrides[index] && is_own_override(stub_, each);
            if (chosen.overrides[index]) {
                graph_.trace_owned(each.saved.value, [&](object_id node) {
                    return !is_member[node] && !detail::exchange(is_added_[node], true);
                });
            }
        }
        bool is_outward = false;
        const auto meet = [&](object_id node, bool) {
            node = graph_.resolve(node);
            is_outward = is_outward || !(is_member[node] || is_added_[node]);
        };
        for (std::size_t index = 0; index < chosen.wires.size(); ++index) {
            const added_wire& each = stub_.wires[index];
            meet(each.sender, false);
            meet(each.wire.target, false);
            for_each_handle(each.wire.constants, meet);
            chosen.wires[index] = !detail::exchange(is_outward, false) && chosen.wires[index];
        }
        bool has_left_out = false;
        for (std::size_t index = 0; index < chosen.overrides.size(); ++index) {
            for_each_handle(stub_.overrides[index].saved.value, meet);
            if (detail::exchange(is_outward, false) && chosen.overrides[index]) {
                chosen.overrides[index] = false;
                has_left_out = true;
            }
        }
        return has_left_out;
    }

    /// Gives the added objects their ids in the prefab, and aliases so that they keep their own.
    vector<object_ptr> take_added_objects() {
        vector<object_ptr> added;
        for (object_id node = 1; node < is_added_.size(); ++node) {
            if (!is_added_[node]) {
                continue;
            }
            added.push_back(opened_.living->object_at(node));
            const std::string_view id = graph_[node].id;
            if (stub_.base->find(id) != 0) {
                graph_[node].id = graph_.memory.keep(new_id_text(graph_[node].class_name()));
            }
            if (ids_.id_of(graph_[node].id) != id) {
                ids_.add({graph_[node].id, id});
            }
        }
        return added;
    }

    result<void> save() {
        stub_.ids = {};
        graph_[stub_.root].id = stub_.base->graph[prefab_base::root].id;
        graph_.root = graph_.ref_to(stub_.root);
        graph_.order = {stub_.root};
        vector<load_report::entry> findings;
        const catalog& types = library_.from.types;
        const result<void> expanded =
            expand(graph_, types, opened_.options, findings, nested_state::kept);
        const result<written_graph> written = expanded ? write_graph(graph_) : expanded.error();
        if (!written) {
            return written.error();
        }
        // Only living objects can be saved, so it makes those. They get no hooks.
        temporary<ref<any_object>> loaded;
        result<void> saved;
        const auto write = [&](bool) {
            saved = write_prefab(library_, key_, root_source::of(*loaded), opened_.options.limits);
        };
        const root_target::inspection inspect{write};
        root_target target = root_target::of<ref<any_object>>(loaded);
        target.inspect = &inspect;
        const result<void> read =
            loader{types, opened_.options, loader::scope::file}.read(written->message(), target);
        return read ? saved : read;
    }

    /// The instance's objects stay as they are. What it has applied no longer differs.
    void adopt(const prefab_base& base, const vector<object_ptr>& added) {
        instance_registry& registry = *instance_registry::find();
        vector<object_ptr> all = registry.members_of(*opened_.root.get());
        all.append(added.begin(), added.end());
        vector<id_handle> members;
        for (const object_ptr& each : all) {
            if (each.get() != nullptr) {
                exchange_instance(*each.get(), nullptr);
                members.emplace_back(find_id(*each.get()));
            }
        }
        exchange_instance(*opened_.root.get(), make_state(base, ids_, notes_.saved()));
        registry.list(*opened_.root.get(), std::move(members));
    }

    prefab_library& library_;
    const opened_instance& opened_;
    stub_graph& graph_;
    instance_stub& stub_;
    std::string key_;
    /// What the instance is to have afterwards.
    member_ids ids_;
    instance_notes notes_;
    /// By node: it becomes part of the prefab.
    vector<bool> is_added_;
};

result<void> apply_to_prefab_at(asset_cache* assets, const prefab_place& place) {
    return hide_cold_calls([&]() -> result<void> {
        opened_instance first;
        if (result<void> found = first.open(place); !found) {
            return found;
        }
        prefab_library* const library = assets != nullptr ? &keel_prefabs(*assets) : first.library;
        if (library == nullptr) {
            return make_error(errc::bad_value,
                              {"the cache that the instance came from is gone; pass a cache"});
        }
        // Someone may have changed the file since it was read, and that must not be overwritten.
        const std::string key{first.stub().base->key};
        vector<std::string> changed;
        result<void> status = library->read_again(key, prefab_library::reload_cause::file,
                                                  place.options.context, changed);
        const result<base_ptr> now =
            status ? library->get(key, place.options.context) : status.error();
        if (!now) {
            return now.error();
        }
        if (now->get()->hash == first.stub().base->hash) {
            return prefab_updater{*library, first}.run();
        }
        vector<object_ptr> stale = library->find_stale(changed);
        erase_if(stale, [&](const object_ptr& each) { return each.get() == first.root.get(); });
        stale.push_back(first.root);
        opened_instance again;
        status = follow_prefabs(*library, stale, prefab_library::reload_cause::file);
        status = status ? again.open(place) : status;
        return status ? prefab_updater{*library, again}.run() : status;
    });
}

} // namespace keel::inline KEEL_ABI::detail
