#pragma once

#include <keel/engine/cycle_finder.hpp>

#include <keel/archive/owned_objects.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/text.hpp>
#include <keel/engine/label.hpp>
#include <keel/format/attachments.hpp>

#include <cstdint>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

cycle_finder::cycle_finder(const catalog& types, const vector<object_ptr>& objects)
    : types_(types) {
    owned_finder finder{types};
    for (const object_ptr& each : objects) {
        place_of(each);
    }
    // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
        for (owning_edge& found : finder.find(*nodes_[index].object.get())) {
            const std::size_t target = place_of(found.target);
            nodes_[target].members += found.is_computed || found.is_repeat ? 0 : 1;
            nodes_[index].edges.push_back({std::move(found.path), target, found.is_computed});
        }
    }
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
        // The node has a handle, and so has the caller's list.
        const std::size_t ours = index < objects.size() ? 2 : 1;
        nodes_[index].has_other_owners =
            keel_state(*nodes_[index].object.get()).count.owners() > ours + nodes_[index].members;
    }
}

leak_report::live_object cycle_finder::describe(const any_object& object) const {
    const class_info* const info = types_.find(type_of(object));
    std::string_view name = kept_class_name(object);
    if (name.empty()) {
        name = info != nullptr ? info->name() : type_of(object).name();
    }
    return {const_cast<any_object*>(&object), std::string{name}, get_label(object)};
}

std::vector<leak_report::cycle> cycle_finder::find() {
    std::vector<leak_report::cycle> cycles;
    for (std::size_t start = 0; start < nodes_.size(); ++start) {
        enter(start);
        while (!path_.empty()) {
            node& last = nodes_[path_.back()];
            if (last.next == last.edges.size()) {
                last.depth = off_path;
                path_.pop_back();
            } else if (const edge& out = last.edges[last.next++];
                       out.is_computed && !nodes_[out.target].has_other_owners) {
                continue;
            } else if (nodes_[out.target].depth != off_path) {
                cycles.push_back(cycle_from(nodes_[out.target].depth));
            } else {
                enter(out.target);
            }
        }
    }
    return cycles;
}

std::size_t cycle_finder::place_of(const object_ptr& object) {
    std::uint32_t& ordinal = ordinals_[object.get()];
    if (ordinal == 0) {
        nodes_.push_back({object});
        ordinal = static_cast<std::uint32_t>(nodes_.size());
    }
    return ordinal - 1;
}

void cycle_finder::enter(std::size_t place) {
    if (!detail::exchange(nodes_[place].is_visited, true)) {
        nodes_[place].depth = path_.size();
        path_.push_back(place);
    }
}

leak_report::cycle cycle_finder::cycle_from(std::size_t first) const {
    constexpr std::size_t most_at_each_end = 16;
    leak_report::cycle found;
    for (std::size_t depth = first; depth < path_.size(); ++depth) {
        if (depth == first + most_at_each_end && path_.size() - depth > most_at_each_end) {
            found.path += concatenate({"(", path_.size() - most_at_each_end - depth, " more) -> "});
            depth = path_.size() - most_at_each_end;
        }
        const node& each = nodes_[path_[depth]];
        found.objects.push_back(describe(*each.object.get()));
        found.path +=
            concatenate({found.objects.back().class_name, each.edges[each.next - 1].path, " -> "});
    }
    found.path += found.objects.front().class_name;
    return found;
}

} // namespace keel::inline KEEL_ABI::detail
