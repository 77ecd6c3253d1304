#pragma once

#include <keel/asset/status.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/signal/list_hook.hpp>

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

namespace keel::inline KEEL_ABI {

class type_info;

namespace detail {

struct asset_entry_base;

/// What an `asset_handle` points to: a count of handles, and the way to their cache entry.
///
/// Each entry has one outer link, which all of the program's own handles share. A handle that
/// another asset's loader gets has an inner link instead, which is listed with that asset's data.
/// So the cache knows who holds each entry, and can tell a cycle of assets that the program uses
/// from a cycle that only holds itself.
struct asset_link : list_hook {
    std::atomic<std::uint32_t> handles{0};
    /// True for an inner link while its loader runs. Until then, copies that the loader's thread
    /// makes share this link. Any other copy uses the outer link.
    std::atomic<bool> is_open{false};
    asset_entry_base* target = nullptr;
};

/// The part of an `asset_entry` that handles read directly.
struct asset_entry_base {
    /// Why it failed. The store's mutex guards it. It is large, and comes first so that all that a
    /// cache hit reads lies together.
    std::optional<error> failure = {};
    const std::string key;

    // These are stored with release and loaded with acquire, so a thread that sees them set also
    // sees all of the data.

    /// The address of the value, or of an object's `any_object`. Null unless it is ready.
    std::atomic<void*> address{nullptr};
    /// The class of an object. It is copied here because a reload may be destroying the object.
    std::atomic<const type_info*> object_type{nullptr};
    std::atomic<asset_state> state{asset_state::pending};

    asset_link outer = {};
};

} // namespace detail
} // namespace keel::inline KEEL_ABI
