#pragma once

#include <keel/asset/object_listing.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/spin_lock.hpp>
#include <keel/core/vector.hpp>
#include <keel/object/link_state.hpp>
#include <keel/signal/connection.hpp>
#include <keel/wire/far_slot.hpp>

#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// The ordinary wires that led into files when those were unloaded. Each becomes a wire between
/// files when its target is destroyed, or when the file is placed again. It cannot do so at once,
/// because the target may live on as part of another graph.
///
/// Afterwards it remembers the new slots' names, for the snapshots that have the old wires.
class waiting_wires {
public:
    /// Notes the wires to `target` whose senders are not in its file. `make_slot` gives the far
    /// slot for a wire, or null.
    KEEL_API void add(any_object& target, function_ref<bool(const any_object&)> is_in_file,
                      function_ref<far_slot_ptr(const wire_state&)> make_slot);

    /// Makes the noted wires to this object wires between files.
    KEEL_API void move(const side_block& target);

    /// The living objects that wires still lead to, and the keys of their files.
    KEEL_API void for_each_survivor(function_ref<void(any_object&, std::string_view key)> visit);

    /// See `link_directory::former_name`.
    KEEL_API std::string name_for(const side_block& target, std::string_view slot_name,
                                  bool only_moved);

    /// Forgets the destroyed objects that no snapshot or handle refers to.
    KEEL_API void prune();

    KEEL_API void clear() noexcept;

private:
    /// One wire, and the slot that it gets. Its connection is empty once it has that.
    struct wire {
        connection made;
        far_slot_ptr slot;
    };

    /// The wires to one object.
    struct target_wires {
        weak_ptr target;
        vector<wire> wires;
        bool are_moved = false;
    };

    spin_lock lock_;
    vector<target_wires> all_;
    /// For each side block, its index in `all_` plus one.
    address_map numbers_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/asset/waiting_wires.ipp>
#endif
