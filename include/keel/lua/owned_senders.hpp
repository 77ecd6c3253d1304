#pragma once

// A callback often captures the owner of its sender:
//
//     window.button.clicked:connect(function() window:close() end)
//
// The window's `ref` pins the button, whose callback keeps the window, so Lua would free neither.
// This finds the senders that only Lua's own objects own. Each is unpinned, and kept by the cells
// of its owners instead, so that the collector sees the whole ring.

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/lua/binding.hpp>
#include <keel/lua/c_api.hpp>
#include <keel/lua/entries.hpp>

namespace keel::inline KEEL_ABI::lua::detail {

/// Call it in a finalizer, after each cell has been reviewed.
KEEL_API result<void> unpin_owned_senders(frame& here);

/// Whether the sender's value is unpinned and unreachable, so that its finalizer is about to run.
KEEL_API bool awaits_finalizer(lua_State* state, const object_entry& sender) noexcept;

/// Whether such a sender is still in use, as when C++ has locked a weak handle to it.
KEEL_API bool has_taken_sender(frame& here);

} // namespace keel::inline KEEL_ABI::lua::detail

#if KEEL_INCLUDE_BODIES
#include <keel/lua/owned_senders.ipp>
#endif
