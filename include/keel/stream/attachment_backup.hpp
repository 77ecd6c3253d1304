#pragma once

#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/instances.hpp>
#include <keel/format/kept.hpp>
#include <keel/object/ref.hpp>
#include <keel/object/weak.hpp>
#include <keel/signal/connection.hpp>
#include <keel/value/value.hpp>
#include <keel/wire/port.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Puts back what a failed read has changed in an object besides its fields: the wires, the kept
/// data and the state of an instance.
class attachment_backup {
public:
    /// What the message is about to replace.
    enum class extent : std::uint8_t { fields, fields_and_wires, everything };

    /// Call it once for an object. It takes away the kept values, since those cannot be copied.
    KEEL_API void add(any_object& target, extent replaced);

    /// One of these ends each message.
    void clear() noexcept { objects_.clear(); }
    KEEL_COLD KEEL_API void restore();

private:
    struct old_wire {
        connection link;
        const port* source;
        weak_ptr target;
        const port* slot;
        compound constants;
        std::uint64_t order;
        bool is_blocked;
        bool is_once;
    };

    struct old_object {
        object_ptr target;
        bool has_new_wires;
        std::uint64_t wires_made = 0;
        vector<old_wire> wires = {};
        box<kept_data> kept = {};
        box<instance_state> state = {};
    };

    inline static void restore_wires(const old_object& before);
    inline static void restore_kept(const old_object& before);

    vector<old_object> objects_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/stream/attachment_backup.ipp>
#endif
