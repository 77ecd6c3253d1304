#pragma once

#include <keel/instance/id_clashes.hpp>

#include <keel/core/exchange.hpp>
#include <keel/core/text.hpp>

namespace keel::inline KEEL_ABI::detail {

void settle_id_clashes(stub_graph& graph, object_id own_count) {
    // An id with the usual prefix is its root's and a slash. So it can equal only another id with a
    // slash, and most graphs need no search at all.
    const auto is_unusual = [&](const instance_stub& stub) {
        const std::string_view id = graph[stub.root].id;
        return !stub.ids.has_prefix_of(id) || !stub.ids.aliases().empty() ||
               id.find('/') != std::string_view::npos;
    };
    const auto is_ordinary = [&](object_id node) {
        return graph[node].same_as == 0 && graph[node].type != nullptr;
    };
    vector<instance_stub*> waiting;
    for (instance_stub& each : graph.stubs) {
        if (is_unusual(each)) {
            waiting.push_back(&each);
        }
    }
    bool may_clash = !waiting.empty();
    for (object_id node = 1; !may_clash && node <= own_count; ++node) {
        may_clash = is_ordinary(node) && graph[node].id.find('/') != std::string_view::npos;
    }
    if (!may_clash) {
        return;
    }

    name_table usual;
    for (const instance_stub& each : graph.stubs) {
        usual.insert(
            {graph[each.root].id,
             is_unusual(each) ? 0 : static_cast<std::size_t>(&each - graph.stubs.data()) + 1});
    }
    name_table taken;
    const auto take = [&](std::string_view id) {
        for (std::size_t slash = id.find('/'); slash != std::string_view::npos;
             slash = id.find('/', slash + 1)) {
            if (const auto* const found = usual.find(id.substr(0, slash));
                found != nullptr && found->second != 0) {
                waiting.push_back(&graph.stubs[detail::exchange(usual[found->first], 0U) - 1]);
            }
        }
        return taken.insert({id, 0}).second;
    };
    for (object_id node = 1; node <= own_count; ++node) {
        if (is_ordinary(node)) {
            take(graph[node].id);
        }
    }
    for (const instance_stub& each : graph.stubs) {
        take(graph[each.root].id);
    }
    const auto settle = [&](instance_stub& stub, bool has_alias) {
        for (object_id member = prefab_base::root + 1; member <= stub.base->graph.size();
             ++member) {
            const std::string_view local = stub.base->local_id(member);
            graph_node& node = graph[stub.shift + member];
            if (node.type == nullptr || (stub.ids.alias_of(local) != nullptr) != has_alias) {
                continue;
            }
            const std::string wanted = node.full_id();
            std::string_view id = graph.memory.keep(wanted);
            for (std::size_t count = 2; !take(id); ++count) {
                id = graph.memory.keep(concatenate({wanted, "-", count}));
            }
            if (id != wanted) {
                node.prefix = {};
                node.id = id;
                stub.ids.add({local, id});
            }
        }
    };
    // An object with an alias had its id before the prefab gave it to any other.
    for (const bool has_alias : {true, false}) {
        // NOLINTNEXTLINE(modernize-loop-convert): the list grows
        for (std::size_t index = 0; index < waiting.size(); ++index) {
            settle(*waiting[index], has_alias);
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
