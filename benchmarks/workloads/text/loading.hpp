#pragma once

#include "workloads/records.hpp"
#include "workloads/scene/graph.hpp"
#include "workloads/scene/with_keel.hpp"

#include <string>
#include <vector>

// The peer of `from_json`: RapidJSON's DOM, from which code written by hand fills the same classes.
// It reads the text that keel wrote, trusts it, ignores its schema and keeps no ids.

namespace bench::text {

scene::root_handle<scene::with_keel<false>> read_scene_by_hand(const std::string& text);
std::vector<values::record> read_records_by_hand(const std::string& text);

} // namespace bench::text
