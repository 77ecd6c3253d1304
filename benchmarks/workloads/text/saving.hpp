#pragma once

#include "workloads/records.hpp"
#include "workloads/scene/graph.hpp"
#include "workloads/scene/with_keel.hpp"

#include <rapidjson/stringbuffer.h>

#include <vector>

// The peer of `to_json`: RapidJSON's writer, called by hand. It writes the same keys and values,
// and keel can load what it writes. It writes no white space and no schema.

namespace bench::text {

using scene_classes = scene::with_keel<false>;
using scene_root = scene::root_handle<scene_classes>;

/// `count` is the number of objects, for which it reserves its table of ids.
rapidjson::StringBuffer write_by_hand(const scene_root& root, std::size_t count);
rapidjson::StringBuffer write_by_hand(const std::vector<values::record>& all);

} // namespace bench::text
