#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/fwd.hpp>

#include <span>

namespace keel::inline KEEL_ABI {

/// Calls `visit(any_object& owner, any_object& owned)` for each `ref` that one of the roots has in
/// its fields. If that returns true, the refs of `owned` are visited later. A script binding can so
/// learn which objects only its own objects keep alive. `visit` must change no object.
///
/// Each call stands for one count of `owned` that ends with `owner`. So it leaves out the refs in a
/// `shared_array` or a `shared_ptr`, and those that a getter or a codec returns by value.
KEEL_API void walk_owned(const catalog& types, std::span<any_object* const> roots,
                         detail::function_ref<bool(any_object&, any_object&)> visit);

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/archive/walk_owned.ipp>
#endif
