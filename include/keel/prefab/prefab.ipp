#pragma once

#include <keel/prefab/prefab.hpp>

#include <keel/archive/file_loader.hpp>
#include <keel/archive/id_maker.hpp>
#include <keel/core/cold_call.hpp>
#include <keel/instance/files.hpp>
#include <keel/instance/library.hpp>
#include <keel/instance/prefab_base.hpp>
#include <keel/prefab/edits.hpp>
#include <keel/prefab/queries.hpp>
#include <keel/prefab/writing.hpp>

namespace keel::inline KEEL_ABI::detail {

const catalog& catalog_of(const asset_cache& assets) noexcept {
    return keel_prefabs(assets).from.types;
}

result<void> instantiate_into(asset_cache& assets, std::string_view key,
                              const prefab_options& options, const root_target& root) {
    return hide_cold_calls([&]() -> result<void> {
        prefab_library& library = keel_prefabs(assets);
        load_options loading = library.options_with(options.context);
        loading.limits = options.limits;
        result<base_ptr> base = library.get(key, loading.context);
        if (!base) {
            return base.error();
        }
        array_pool_user arrays{base->get()->arrays};
        const bool has_arrays = base->get()->has_arrays;
        stub_graph graph;
        instance_stub& stub = graph.stubs.emplace_back();
        stub.base = &graph.keep(std::move(*base));
        stub.ids.prefix =
            graph.memory.keep(new_id_text(stub.base->graph[prefab_base::root].class_name()) + '/');
        stub.root = graph.add({.id = stub.ids.prefix.substr(0, stub.ids.prefix.size() - 1)});
        graph.order.push_back(stub.root);
        graph.root = graph.ref_to(stub.root);
        const catalog& types = library.from.types;
        const result<void> loaded = load_stubs(
            graph, types, loading, root, [&](const frame& message, const root_target& into) {
                const file_loader in{types, loading, message, into,
                                     file_loader::kept_schema::is_only_read};
                if (has_arrays) {
                    in->use_pool(arrays);
                }
                return in->read(message, into);
            });
        return loaded ? loaded : in_prefab(stub.base->key, loaded.error());
    });
}

std::string prefab_key_of(const any_object& root) {
    const instance_state* const state = instance_of(root);
    return std::string{key_in_base(chars_of(state != nullptr ? state->base.get() : nullptr))};
}

} // namespace keel::inline KEEL_ABI::detail
