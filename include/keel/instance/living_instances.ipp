#pragma once

#include <keel/instance/living_instances.hpp>

#include <keel/archive/id_maker.hpp>
#include <keel/archive/root_source.hpp>
#include <keel/codec/all_codecs.hpp>
#include <keel/format/id_builder.hpp>
#include <keel/instance/collapser.hpp>
#include <keel/instance/expander.hpp>
#include <keel/instance/graph_reader.hpp>
#include <keel/instance/hook_writes.hpp>
#include <keel/instance/registry.hpp>
#include <keel/patch/graph_applier.hpp>
#include <keel/patch/image_writer.hpp>
#include <keel/patch/patch_loader.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

root_list list_of(const vector<object_ptr>& objects) {
    root_list roots;
    for (const object_ptr& each : objects) {
        roots.push_back(handles::wrap<ref<any_object>>(each));
    }
    return roots;
}

result<image_ptr> image_of_roots(const catalog& types, const root_list& roots, const limits& most) {
    return take_image(types, root_source::of(roots), {.nesting = most.nesting},
                      image_use::comparing);
}

/// Reads the image of a `root_list`, and lists the instances among its first `count` objects.
inline result<void> collapse_roots(stub_graph& graph, result<image_ptr> image, std::size_t count) {
    result<void> status = image ? read_image(graph, std::move(*image)) : image.error();
    if (!status) {
        return status;
    }
    collapser out{graph, *graph.living.get()};
    const graph_value roots = graph.root.value;
    for (std::size_t index = 0; status && index < count && index < roots.marks.size(); ++index) {
        const object_id root = roots.target_of(roots.marks[index]);
        status = has_state(graph[root]) ? out.collapse(root) : status;
    }
    return status;
}

result<void> living_instances::open(const vector<object_ptr>& roots,
                                    const vector<object_ptr>& others) {
    roots_ = list_of(roots);
    result<image_ptr> image = image_of_roots(types_, roots_, options_.limits);
    if (image && !others.empty()) {
        address_map is_there;
        for (const id_record* const each : image->get()->ids) {
            is_there[each] = 1;
        }
        for (const object_ptr& each : others) {
            if (const id_record* const id = find_id(*each.get());
                id == nullptr || is_there[id]++ == 0) {
                roots_.push_back(handles::wrap<ref<any_object>>(each));
            }
        }
        if (roots_.size() != roots.size()) {
            image = image_of_roots(types_, roots_, options_.limits);
        }
    }
    return collapse_roots(graph, std::move(image), roots.size());
}

result<void> living_instances::open_with_members(const vector<object_ptr>& roots) {
    vector<object_ptr> members;
    instance_registry* const registry = instance_registry::find();
    for (std::size_t index = 0; registry != nullptr && index < roots.size(); ++index) {
        const vector<object_ptr> own = registry->members_of(*roots[index].get());
        members.append(own.begin(), own.end());
    }
    return open(roots, members);
}

object_ptr living_instances::object_at(object_id node) const noexcept {
    const id_record* const id = graph.living.get()->id_of(node);
    return id != nullptr ? lock_owner(*id) : object_ptr{};
}

object_id living_instances::node_of(const any_object& target) const noexcept {
    const id_list& ids = graph.living.get()->ids;
    const id_record* const id = find_id(target);
    for (std::size_t place = 0; place < ids.size(); ++place) {
        if (ids[place] == id) {
            return static_cast<object_id>(place + 1);
        }
    }
    return 0;
}

void living_instances::add_state(const instance_stub& stub, states given) {
    value_builder out;
    std::uint32_t& number = array_numbers_[stub.base];
    if (number == 0) {
        out.put_string(chars_of(stub.base->bytes.get()));
        const graph_value elements = out.take(graph.memory);
        originals_.push_back(box<graph_image::array>{new graph_image::array{
            elements.bytes, weak_array{stub.base->bytes}, &identity_of<std::uint8_t>}});
        const graph_array made{elements, false, originals_.back().get()};
        arrays_.push_back(graph.memory.keep(&made, 1).data());
        number = static_cast<std::uint32_t>(arrays_.size());
    }
    graph_node& root = graph[stub.shift + prefab_base::root];
    out.append(root.record);
    out.put_array(*arrays_[number - 1]);
    const bool is_kept = given == states::as_they_are && has_state(graph[stub.root]);
    out.put_string(is_kept ? std::string{state_in(graph[stub.root]).ids} : stub.ids.saved());
    out.put_string(is_kept ? std::string{state_in(graph[stub.root]).notes} : stub.notes.saved());
    root.record = out.take(graph.memory);
    root.type = &graph.types.with_state(*root.type);
}

result<image_ptr> living_instances::expand_to_image(base_source find_base, states given) {
    const graph_image& living = *graph.living.get();
    const auto count = static_cast<object_id>(living.ids.size());
    result<void> status = read_stubs(graph, count + 1, find_base);
    // An object that has another class in the prefab now is another object.
    vector<std::string_view> class_names;
    for (object_id node = 1; node <= count; ++node) {
        class_names.push_back(graph[node].class_name());
    }
    vector<load_report::entry> findings;
    status = status ? expand(graph, types_, options_, findings) : status;
    if (!status) {
        return status.error();
    }
    for (const instance_stub& each : graph.stubs) {
        add_state(each, given);
    }
    vector<const id_record*> ids(graph.nodes.size() + 1);
    for (object_id node = 1; node <= count; ++node) {
        const object_id now = graph.resolve(node);
        ids[now] = graph[now].class_name() == class_names[node - 1] ? living.id_of(node) : nullptr;
    }
    const auto id_of = [&](object_id node) {
        if (ids[node] != nullptr) {
            return id_handle{ids[node]};
        }
        has_new_objects_ = true;
        id_handle made = make_id(graph[node].id.empty() ? new_id_text(graph[node].class_name())
                                                        : graph[node].full_id(),
                                 nullptr, true);
        made.get()->batch().gives_way = graph[node].prefix.empty();
        return made;
    };
    result<image_ptr> wanted = write_image(&types_, graph, id_of, written_);
    if (wanted) {
        wanted->get()->origin = living.origin;
    }
    return wanted;
}

result<void> living_instances::write(base_source find_base) {
    const result<image_ptr> wanted = expand_to_image(find_base);
    const root_source root = root_source::of(roots_);
    // The wanted image would not do for this: its sets and maps may be in another order.
    image_ptr before_hooks;
    const auto take = [&] {
        before_hooks = image_of_roots(types_, roots_, options_.limits).value_or(image_ptr{});
    };
    const function_ref<void()> take_now{take};
    patch_outcome outcome;
    outcome.before_hooks = has_new_objects_ ? &take_now : nullptr;
    result<void> status =
        wanted ? change_to(types_, *graph.living.get(), *wanted->get(), diff_use::restoring,
                           {root.type, root.address},
                           {.context = options_.context, .limits = options_.limits}, &outcome)
               : wanted.error();
    instance_registry* const registry = instance_registry::find();
    if (!status || registry == nullptr) {
        return status;
    }
    for (const instance_stub& stub : graph.stubs) {
        vector<id_handle> ids;
        for (object_id member = 1; member <= stub.base->graph.size(); ++member) {
            if (const id_record* const id =
                    wanted->get()->id_of(written_.numbers[stub.shift + member])) {
                ids.emplace_back(id);
            }
        }
        if (const object_ptr own = written_.numbers[stub.shift + prefab_base::root] != 0
                                       ? lock_owner(*ids[0].get())
                                       : object_ptr{};
            own.get() != nullptr) {
            registry->list(*own.get(), std::move(ids));
        }
    }
    if (before_hooks.get() != nullptr) {
        note_hook_writes(types_, roots_, std::move(before_hooks), options_.limits);
    }
    return {};
}

void note_hook_writes(const catalog& types, const root_list& roots, image_ptr before,
                      const limits& most) {
    result<image_ptr> after = image_of_roots(types, roots, most);
    if (!after ||
        (after->get()->bytes == before.get()->bytes && after->get()->ids == before.get()->ids)) {
        return;
    }
    stub_graph olds;
    stub_graph news;
    if (!collapse_roots(olds, std::move(before), roots.size()) ||
        !collapse_roots(news, std::move(after), roots.size())) {
        return;
    }
    name_table by_id;
    for (std::size_t index = 0; index < olds.stubs.size(); ++index) {
        by_id.insert({olds[olds.stubs[index].root].id, index});
    }
    for (const instance_stub& each : news.stubs) {
        const auto* const old = by_id.find(news[each.root].id);
        const object_ptr root = lock_owner(*news.living.get()->id_of(each.root));
        if (old == nullptr || root.get() == nullptr) {
            continue;
        }
        if (result<std::string> notes =
                note_hook_writes(olds, olds.stubs[old->second], news, each)) {
            instance_of(*root.get())->notes = std::move(*notes);
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
