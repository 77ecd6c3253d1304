#pragma once

#include <keel/core/config.hpp>
#include <keel/format/id_index.hpp>
#include <keel/object/id_records.hpp>

namespace keel::inline KEEL_ABI::detail {

/// After a load into a graph, makes the graph's later saves of `continued` list its objects in the
/// order of the `loaded` file, and with its comments. For each object of that file, `listed` has
/// the record that the load made, and `living` the one that the graph's object has.
///
/// The objects keep their records, since snapshots and histories know them by those.
KEEL_API void follow_file(id_file& continued, const id_file& loaded, const id_list& listed,
                          const id_list& living);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/file_order.ipp>
#endif
