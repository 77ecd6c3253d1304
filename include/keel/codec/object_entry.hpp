#pragma once

#include <keel/core/config.hpp>
#include <keel/object/ref.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// One object of a file, while it is loaded.
struct object_entry {
    /// Only a `ref` moves an object on from `unowned`, and only then may its fields be read. So the
    /// root reaches every object, and no file can make a cycle that would leak.
    enum class stage : std::uint8_t { vacant, unowned, owned, filled };

    /// Null until a handle mentions it.
    object_ptr target;
    std::uint32_t class_index = 0;
    stage reached = stage::unowned;
    /// It came with this message.
    bool is_new = false;
    /// Another object's constructor made it, or will when the message is read again.
    bool is_adopted = false;
    /// Zero, or one more than the counts that `spare_counts` has in store for it.
    std::uint8_t spare = 0;
};

} // namespace keel::inline KEEL_ABI::detail
