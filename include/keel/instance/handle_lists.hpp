#pragma once

// Overrides of a list of handles, whose elements are known by their objects.

#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/vector.hpp>
#include <keel/instance/stub_graph.hpp>

#include <string>

namespace keel::inline KEEL_ABI::detail {

/// The `handle_name` of each element of one of a prefab's lists. `shift` is that of its handles.
KEEL_API vector<std::string> name_handles(const prefab_base& base, const typed_value& list,
                                          object_id shift);

/// Appends a list of an instance with its `edits`, to which `depth` steps lead, and without the
/// `ref`s that are dropped. `owner` may be null if there are no edits.
KEEL_API void rewrite_handles(value_builder& out, const typed_value& list, const edit_list& edits,
                              std::size_t depth, const instance_stub* owner,
                              function_ref<bool(object_id)> is_dropped);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/handle_lists.ipp>
#endif
