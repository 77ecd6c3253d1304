#pragma once

#include <keel/archive/saver.hpp>
#include <keel/core/hash.hpp>
#include <keel/core/text.hpp>
#include <keel/document/graph.hpp>
#include <keel/format/attachments.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace tool {

/// Gives each object without an id one that follows from its owner's id, its class and its position
/// among that owner's objects of the class. Random ids would make every line of a diff differ.
inline keel::result<void> give_position_ids(keel::detail::document_graph& graph,
                                            const keel::limits& limits) {
    namespace detail = keel::detail;
    /// An object on the path from the root.
    struct owner {
        std::string_view id;
        /// How many of its objects have been given an id, by class.
        std::map<std::string_view, std::size_t> counts = {};
    };
    std::unordered_set<std::string_view> taken;
    for (const detail::object_ptr& each : graph.objects) {
        taken.insert(keel::persistent_id(*each.get()));
    }
    if (!taken.contains("")) {
        return {};
    }

    const keel::catalog no_classes;
    const keel::save_options options{.limits = limits};
    detail::saver pass{no_classes, options};
    detail::encoder& out = pass.begin({});
    pass.ids().set_task(detail::id_saver::task::only_look);
    if (const keel::result<std::size_t> written = pass.write(out, {.kept = &graph.root});
        !written) {
        return written.error();
    }
    const detail::ownership_walk walk = pass.ids().walk();
    std::vector<owner> owners(1);
    for (std::size_t index = 0; index < walk.places.size(); ++index) {
        const keel::any_object& object = *out.objects()[walk.places[index]];
        owners.resize(walk.depths[index] + 1);
        if (keel::persistent_id(object).empty()) {
            const std::string_view name = keel::kept_class_name(object);
            const std::string position = std::to_string(owners.back().counts[name]++);
            std::uint64_t hash =
                detail::hash_name(name, detail::hash_name(owners.back().id, detail::hash_name("")));
            std::string id;
            do {
                hash = detail::hash_name(position, hash);
                id = detail::id_prefix_of(name) + detail::spell_hash(hash);
            } while (taken.contains(id));
            keel::set_persistent_id(object, id);
            taken.insert(keel::persistent_id(object));
        }
        owners.push_back({keel::persistent_id(object)});
    }
    return {};
}

} // namespace tool
