#pragma once

#include <keel/instance/entering_members.hpp>

#include <keel/format/persistent_id.hpp>
#include <keel/instance/living_instances.hpp>
#include <keel/patch/outside_change.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Holds some instances, and their image from before the hooks.
class instance_hook_watch final : public hook_watch {
public:
    instance_hook_watch(const tracked_graph& graph, vector<object_ptr> roots)
        : graph_(graph), roots_(std::move(roots)), living_(graph.types, {.limits = graph.most}) {}

    bool open(instance_registry& registry) {
        if (!living_.open_with_members(roots_)) {
            return false;
        }
        const graph_image& image = *living_.graph.living.get();
        for (const instance_stub& stub : living_.graph.stubs) {
            vector<id_handle> members{id_handle{image.id_of(stub.root)}};
            for (const inner_node& each : stub.members) {
                members.emplace_back(image.id_of(each.node));
            }
            if (const object_ptr root = living_.object_at(stub.root); root.get() != nullptr) {
                registry.list(*root.get(), std::move(members));
            }
        }
        return true;
    }

    KEEL_COLD void finish() override {
        static_cast<void>(change_without_step(roots_, [this] {
            note_hook_writes(graph_.types, living_.roots(), living_.graph.living, graph_.most);
            return result<void>{};
        }));
    }

private:
    const tracked_graph& graph_;
    vector<object_ptr> roots_;
    living_instances living_;
};

box<hook_watch> watch_entering_members(instance_registry& registry, const tracked_graph& graph,
                                       const history_baseline& baseline,
                                       const vector<object_ptr>& entering) {
    vector<object_ptr> roots;
    address_map is_listed;
    for (const object_ptr& each : entering) {
        if (instance_of(*each.get()) != nullptr && is_listed[each.get()]++ == 0) {
            roots.push_back(each);
        }
        for (const object_ptr& root : registry.find_possible_owners(*each.get())) {
            if (baseline.has(find_id(*root.get())) && is_listed[root.get()]++ == 0) {
                roots.push_back(root);
            }
        }
    }
    if (roots.empty()) {
        return {};
    }
    box<instance_hook_watch> made = make_box<instance_hook_watch>(graph, std::move(roots));
    return made->open(registry) ? box<hook_watch>{std::move(made)} : box<hook_watch>{};
}

} // namespace keel::inline KEEL_ABI::detail
