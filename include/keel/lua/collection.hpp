#pragma once

// What the adapter does at each of Lua's collections: it ends the values that no script can reach,
// and decides which senders stay pinned. See `callback_cell.hpp`.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/lua/c_api.hpp>

namespace keel::inline KEEL_ABI::lua::detail {

/// The `__gc` of every box.
KEEL_API int finalize_box(lua_State* state) noexcept;

/// Makes sure that the senders' cells are reviewed after the next collection.
KEEL_API result<void> request_review(lua_State* state);

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/collection.ipp>
#endif
