#pragma once

#include <keel/flow/subgraph.hpp>

#include <keel/flow/run_services.hpp>
#include <keel/value/conversion_services.hpp>

namespace keel::inline KEEL_ABI::flow {

void subgraph::tell_graph() const {
    if (const detail::conversion_services* const services =
            detail::conversion_services::of(*this)) {
        static_cast<const detail::run_services*>(services)->graph.on_changed("nodes");
    }
}

} // namespace keel::inline KEEL_ABI::flow
