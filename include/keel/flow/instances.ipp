#pragma once

#include <keel/flow/instances.hpp>

#include <keel/asset/cache.hpp>
#include <keel/core/error.hpp>
#include <keel/flow/data_nodes.hpp>
#include <keel/flow/node.hpp>
#include <keel/object/cast.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

any_object* own_node(const flow::graph& home, std::string_view name) {
    const auto found = home.nodes().find(name);
    return found != home.nodes().end() ? found->second.get() : nullptr;
}

any_object* find_node(const flow::graph& home, std::string_view path) {
    for (const flow::graph* inner = &home; inner != nullptr;) {
        const std::size_t slash = path.find('/');
        any_object* const found = own_node(*inner, path.substr(0, slash));
        if (slash == std::string_view::npos) {
            return found;
        }
        inner = instance_in(found);
        path.remove_prefix(slash + 1);
    }
    return nullptr;
}

node_list nodes_of(const flow::graph& home) {
    node_list members;
    members.reserve(home.nodes().size());
    for (const auto& each : home.nodes()) {
        members.push_back(each.second);
    }
    return members;
}

flow::proxy* pin_named(const pin_map& pins, const std::string& name) {
    const auto found = pins.find(name);
    return found == pins.end() ? nullptr : found->second.get();
}

node_list with_pins(any_object& member) {
    node_list ends;
    ends.push_back(&member);
    if (const flow::subgraph* const use = cast<flow::subgraph>(&member)) {
        for (const pin_map* const pins : {&use->inputs, &use->outputs}) {
            for (const auto& each : *pins) {
                if (each.second) {
                    ends.push_back(each.second);
                }
            }
        }
    }
    return ends;
}

bool is_on_timeline(const any_object* member) noexcept {
    const flow::node* const timed = cast<flow::node>(member);
    return timed != nullptr && keel_registration(*timed).schedule != nullptr;
}

bool is_input_node(const any_object* member) noexcept {
    return is<flow::input>(member) || is<flow::parameter>(member);
}

bool is_output_node(const any_object* member) noexcept {
    return is<flow::output>(member);
}

flow::graph* instance_in(const any_object* member) noexcept {
    const flow::subgraph* const use = cast<flow::subgraph>(member);
    return use != nullptr ? use->instance.get() : nullptr;
}

void for_each_saved_value(any_object& member, function_ref<void(flow::saved_value&)> take) {
    if (auto* const variable = cast<flow::variable>(&member)) {
        take(variable->held);
    } else if (auto* const test = cast<flow::compare>(&member)) {
        take(test->right);
    } else if (auto* const use = cast<flow::subgraph>(&member)) {
        for (auto& each : use->parameters) {
            take(each.second);
        }
    }
}

result<void> find_definition(flow::subgraph& use, const flow::host& services, flow::graph*& found) {
    if (use.instance) {
        found = use.instance.get();
        return {};
    }
    asset_cache* const cache = services.context().find<asset_cache>();
    if (use.source.state() == asset_state::unresolved && cache != nullptr) {
        cache->resolve(use.source);
    }
    if (use.source.state() == asset_state::empty) {
        return make_error(errc::bad_value, {"the subgraph has no source"});
    }
    if (use.source.state() == asset_state::unresolved) {
        return make_error(errc::cannot_create, {"nothing can load ", use.source.key(),
                                                "; put an asset_cache in the host's context"});
    }
    if (!use.source) {
        return use.source.error();
    }
    found = use.source.get();
    return {};
}

result<void> make_instance(flow::subgraph& use, source_copier& sources, node_list* instantiated) {
    if (use.instance) {
        return make_instances(*use.instance, sources, instantiated);
    }
    result<ref<flow::graph>> copy = sources.copy(*use.source.get());
    if (!copy) {
        return copy.error();
    }
    use.instance = std::move(*copy);
    use.instance->positions.clear();
    if (instantiated != nullptr) {
        instantiated->push_back(&use);
    }
    return make_instances(*use.instance, sources, nullptr);
}

result<void> make_instances(const flow::graph& home, source_copier& sources,
                            node_list* instantiated) {
    // They are listed first, because constructors and hooks may add or remove nodes.
    vector<object_ptr> uses;
    for (const auto& each : home.nodes()) {
        if (is<flow::subgraph>(each.second.get())) {
            uses.emplace_back(each.second.get());
        }
    }
    for (const object_ptr& each : uses) {
        flow::subgraph& use = *cast<flow::subgraph>(each.get());
        if (result<void> made = make_instance(use, sources, instantiated); !made) {
            return made;
        }
    }
    return {};
}

} // namespace keel::inline KEEL_ABI::detail
