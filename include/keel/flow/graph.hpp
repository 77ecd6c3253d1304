#pragma once

// `flow::graph`, ready for use. The class is declared in graph_class.hpp.

#include <keel/core/config.hpp>
#include <keel/flow/graph_class.hpp>

namespace keel::inline KEEL_ABI::flow {

inline void graph::on_loaded() {
    cut_self_references();
}

void graph::on_changed(std::string_view field) {
    follow_change(field);
}

} // namespace keel::inline KEEL_ABI::flow

#if KEEL_INCLUDE_BODIES
#include <keel/flow/graph.ipp>
#endif
