#pragma once

#include <keel/prefab/queries.hpp>

#include <keel/core/cold_call.hpp>
#include <keel/core/sort.hpp>
#include <keel/format/id_builder.hpp>
#include <keel/instance/collapser.hpp>
#include <keel/instance/follower.hpp>
#include <keel/instance/graph_reader.hpp>
#include <keel/instance/graph_writer.hpp>
#include <keel/instance/place_finder.hpp>
#include <keel/instance/record_editor.hpp>
#include <keel/patch/graph_differ.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

void take_back(const opened_instance& opened, const selection& selected) {
    stub_graph& graph = opened.graph();
    instance_stub& stub = opened.stub();
    // An object that goes back to its place in the prefab leaves the one that it has moved to.
    number_table returning;
    for (std::size_t index = 0; index < stub.overrides.size(); ++index) {
        const override_name& name = *stub.overrides[index].name;
        if (selected.overrides[index] && name.what == override_name::action::move) {
            returning[graph.find(stub.ids.id_of(name.member))] = 1;
        }
    }
    selected.erase_from(stub);
    returning.erase(0);
    if (returning.empty()) {
        return;
    }
    const catalog no_classes;
    record_editor editor{graph, no_classes, opened.options};
    const auto is_returning = [&](object_id node) {
        return returning.contains(graph.resolve(node));
    };
    for (override_value& each : stub.overrides) {
        each.saved.value = editor.without(each.saved, is_returning);
    }
    for (object_id node = 1; node <= graph.living.get()->ids.size(); ++node) {
        static_cast<void>(editor.edit(node, {}, nullptr, is_returning));
    }
}

result<ref<any_object>> instance_root_of(const prefab_place& place) {
    if (instance_of(place.target) != nullptr) {
        return ref<any_object>{&place.target};
    }
    opened_instance opened;
    const result<void> found = opened.find(place);
    return found ? result<ref<any_object>>{handles::wrap<ref<any_object>>(opened.root)}
                 : found.error();
}

result<patch> overrides_at(const prefab_place& place) {
    return hide_cold_calls<patch>([&]() -> result<patch> {
        opened_instance opened;
        if (const result<void> found = opened.open(place); !found) {
            return found.error();
        }
        stub_graph& graph = opened.graph();
        const graph_image& living = *graph.living.get();
        const selection selected = opened.selected();
        vector<std::string_view> pinned;
        place_finder places;
        for (std::size_t index = 0; index < selected.overrides.size(); ++index) {
            const override_value& each = opened.stub().overrides[index];
            if (selected.overrides[index] && each.outcome == override_value::fate::pinned) {
                const object_id node = each.name->member.empty()
                                           ? opened.stub().root
                                           : graph.find(opened.stub().ids.id_of(each.name->member));
                pinned.push_back(
                    places.find(*graph[node].type, living.record_of(node), each.name->steps).bytes);
            }
        }
        detail::sort(pinned, [](std::string_view left, std::string_view right) {
            return key_of_address(left.data()) < key_of_address(right.data());
        });
        take_back(opened, selected);
        const result<image_ptr> before =
            opened.living->expand_to_image(optional_bases{opened.library, opened.options.context},
                                           living_instances::states::as_they_are);
        result<counted_ptr<patch_data>> made =
            before ? diff_images(*before->get(), living, diff_use::overrides, nullptr,
                                 std::move(pinned))
                   : before.error();
        if (!made) {
            return made.error();
        }
        return patch{counted_ptr<const patch_data>::adopt(made->detach()), false};
    });
}

result<std::vector<std::string>> overridden_paths_at(const prefab_place& place) {
    using action = override_name::action;
    opened_instance opened;
    std::vector<std::string> paths;
    if (const result<void> found = opened.find(place); !found || !opened.living) {
        return found ? result<std::vector<std::string>>{paths} : found.error();
    }
    name_table listed;
    const auto add = [&](std::string_view path) {
        if (listed.insert({opened.graph().memory.keep(path), 0}).second) {
            paths.push_back(std::string{path});
        }
    };
    const instance_stub& stub = opened.stub();
    const prefab_base& base = *stub.base;
    const graph_node& own = base.graph[base.find(opened.name.member)];
    vector<bool> has_left(base.graph.nodes.size() + 1);
    for (const override_value& each : stub.overrides) {
        override_name name = *each.name;
        if (!is_own_override(stub, each)) {
            continue;
        }
        if (name.what == action::remove || name.what == action::move) {
            has_left[base.find(name.member)] = true;
        } else if (name.member == opened.name.member) {
            name.steps.shorten(name.steps.size() -
                               (name.what == action::erase || name.what == action::add ? 1 : 0));
            add(name.what == action::unwire
                    ? name.arguments[0].substr(0, name.arguments[0].find(','))
                    : name.path());
        }
    }
    const value_parts fields = value_walker{}.split(own.type->fields, own.record.bytes);
    for (std::size_t index = 0; index < fields.size(); ++index) {
        for_each_handle(own.record.part(fields[index]), [&](object_id member, bool is_ref) {
            if (is_ref && has_left[member]) {
                add(own.type->fields[index]->name);
            }
        });
    }
    const object_id node = opened.living->node_of(place.target);
    for (const added_wire& each : stub.wires) {
        if (each.sender == node && !each.is_from_hook) {
            add(each.wire.head->sender.name);
        }
    }
    return paths;
}

/// Whether an instance overrides anything at a place.
inline bool overrides_place(const stub_graph& graph, const instance_stub& stub,
                            const override_name& name) {
    selection selected = selection::of(graph, stub, name);
    for (std::size_t index = 0; index < stub.overrides.size(); ++index) {
        selected.overrides[index] =
            selected.overrides[index] && is_own_override(stub, stub.overrides[index]);
    }
    return !selected.empty();
}

/// The nested prefab from which `base` takes a place, or null if it sets the place itself. `name`
/// becomes the place's name in that prefab.
inline result<base_ptr> find_inner_source(const prefab_base& base, override_name& name) {
    saved_graph file;
    written_graph written;
    stub_graph graph;
    const result<typed_value> root = read_file_bytes(file, base.file);
    if (!root) {
        return root.error();
    }
    file.root = *root;
    const auto id_of = [&](object_id node) { return make_id(file[node].id, nullptr, true); };
    const result<image_ptr> image = write_image(nullptr, file, id_of, written);
    result<void> status = image ? read_image(graph, *image) : image.error();
    status = status ? collapser{graph, *image->get()}.collapse_all() : status;
    if (!status) {
        return status.error();
    }
    const object_id node = written.numbers[base.find(name.member)];
    for (const instance_stub& stub : graph.stubs) {
        bool is_inside = stub.root == node;
        name.member.clear();
        for (const inner_node& each : stub.members) {
            is_inside = is_inside || each.node == node;
            name.member = each.node == node ? std::string{each.local} : name.member;
        }
        if (is_inside && !overrides_place(graph, stub, name)) {
            return base_ptr{const_cast<prefab_base*>(stub.base)};
        }
    }
    return base_ptr{};
}

/// The key of the prefab that sets a place of this one: itself, or one that is nested in it.
inline result<value_source> find_source(const prefab_base& outermost, override_name name) {
    base_ptr base{const_cast<prefab_base*>(&outermost)};
    while (!base.get()->nested.empty()) {
        result<base_ptr> inner = find_inner_source(*base.get(), name);
        if (!inner) {
            return inner.error();
        }
        if (inner->get() == nullptr) {
            break;
        }
        base = std::move(*inner);
    }
    return value_source{std::string{base.get()->key}};
}

result<value_source> source_at(const prefab_place& place) {
    opened_instance opened;
    if (const result<void> found = opened.open(place); !found) {
        return opened.is_added && opened.path_status ? result<value_source>{value_source{}}
                                                     : found.error();
    }
    if (overrides_place(opened.graph(), opened.stub(), opened.name)) {
        return value_source{};
    }
    return find_source(*opened.stub().base, opened.name);
}

} // namespace keel::inline KEEL_ABI::detail
