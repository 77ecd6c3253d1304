#pragma once

#include <keel/core/config.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/spin_lock.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/shared_array.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// The shared arrays that a load has made, for later loads of the same data. That is how all
/// instances of a prefab share its vertices. It has only arrays whose elements are copied as bytes,
/// so it keeps no object alive and no plugin loaded. Any thread may use it.
struct array_pool {
    struct entry {
        array_ptr block;
        /// It is only compared.
        const type_identity* element = nullptr;
        std::size_t element_size = 0;
    };

    spin_lock lock;
    vector<entry> entries;
};

/// One load's use of a pool. It is not a service in the context, because a constructor may keep a
/// copy of that for later loads.
struct array_pool_user {
    array_pool& pool;
    /// How many arrays the load has read. Each is compared with the entry of that index.
    std::size_t count = 0;
};

} // namespace keel::inline KEEL_ABI::detail
