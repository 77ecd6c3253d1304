#pragma once

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/instance/library.hpp>
#include <keel/instance/stub_records.hpp>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Gives the prefabs of the instances among orphans. Those that are missing stay stubs.
struct optional_bases {
    /// It may be null.
    prefab_library* library;
    const load_context& context;

    KEEL_API result<base_ptr> operator()(std::string_view key) const;
};

/// Brings living instances to the library's present prefabs, in place and with their overrides. One
/// that cannot follow stays as it was, and the first such error is the result.
KEEL_API result<void> follow_prefabs(prefab_library& library, const vector<object_ptr>& roots,
                                     prefab_library::reload_cause cause);

/// Reads the prefabs that are made from a file again, and has their instances follow. It appends
/// the keys of those that have changed.
KEEL_API result<void> reload_prefabs(prefab_library& library, std::string_view key,
                                     prefab_library::reload_cause cause,
                                     vector<std::string>& changed);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/follower.ipp>
#endif
