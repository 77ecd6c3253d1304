#pragma once

#include <keel/archive/walk_owned.hpp>

#include <keel/archive/owned_objects.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI {

void walk_owned(const catalog& types, std::span<any_object* const> roots,
                detail::function_ref<bool(any_object&, any_object&)> visit) {
    detail::owned_finder finder{types, detail::owned_finder::for_stored_refs{}};
    detail::vector<any_object*> waiting;
    detail::vector<any_object*> found;
    for (std::size_t index = 0; index < roots.size() + waiting.size(); ++index) {
        any_object& owner = *(index < roots.size() ? roots[index] : waiting[index - roots.size()]);
        // The edges are counts too, so they are dropped before `visit` looks at any.
        found.clear();
        for (const detail::owning_edge& each : finder.find(owner)) {
            found.push_back(each.target.get());
        }
        for (any_object* const each : found) {
            if (visit(owner, *each)) {
                waiting.push_back(each);
            }
        }
    }
}

} // namespace keel::inline KEEL_ABI
