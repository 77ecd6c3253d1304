#pragma once

#include <keel/core/config.hpp>

namespace keel::inline KEEL_ABI {

/// What an `asset_cache` does with an asset from a keel file when that file has changed.
enum class reload {
    /// Loads new data, and leaves the old alone for the threads that are still reading it.
    new_data,
    /// Changes the loaded data as `load_into` does, on the owner thread. Handles to the objects in
    /// it stay good. None of the program's own threads may be reading it meanwhile.
    in_place,
};

} // namespace keel::inline KEEL_ABI
