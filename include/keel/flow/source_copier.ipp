#pragma once

#include <keel/flow/source_copier.hpp>

#include <keel/object/cast.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

const source_copier::recorded_source& source_copier::record(flow::graph& source) {
    recorded_source& known = recorded_[&source];
    if (known.source.get() == nullptr) {
        // A `graph_size` has the limits for subgraphs.
        constexpr std::uint64_t any_size = ~std::uint64_t{0};
        known.source = object_ptr{&source};
        known.status = record_prototype(
            host_.types(), known.source,
            {.context = host_.context(), .limits = {.size = any_size, .memory = any_size}},
            known.plan);
    }
    return known;
}

std::uint64_t source_copier::saved_size(flow::graph& source) {
    const recorded_source& known = record(source);
    return known.status ? saved_size_of(*known.plan.get()) : 0;
}

result<ref<flow::graph>> source_copier::copy(flow::graph& source) {
    const recorded_source& known = record(source);
    object_ptr made;
    const result<void> spawned =
        known.status ? spawn_prototype(known.plan.get(), nullptr, type_of<flow::graph>(), made)
                     : known.status;
    if (!spawned) {
        return spawned.error();
    }
    return handles::wrap<ref<flow::graph>>(std::move(made));
}

} // namespace keel::inline KEEL_ABI::detail
