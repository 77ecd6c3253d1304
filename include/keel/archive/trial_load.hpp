#pragma once

#include <keel/archive/options.hpp>
#include <keel/archive/root_source.hpp>
#include <keel/archive/root_target.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/slice.hpp>
#include <keel/value/held.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Receives a root whose type is known only at run time, for a load that frees it again.
struct temporary_root {
    const shape& type;
    /// The handles of assets that are passed beside the bytes.
    slice<const written_asset> assets = {};
    held value = {};

    /// The load calls `inspect` in place of the hooks.
    KEEL_API root_target target(const root_target::inspection& inspect) noexcept;
};

/// Saves the value to memory, loads that into temporary objects without hooks, and gives the error
/// if the load fails. So a file that could not be loaded never replaces one that can.
///
/// Call it if the saver says `may_be_refused`. It constructs nothing if the load would need a
/// context.
KEEL_COLD KEEL_API result<void> try_loading(const catalog& types, const root_source& root,
                                            const save_options& options);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/trial_load.ipp>
#endif
