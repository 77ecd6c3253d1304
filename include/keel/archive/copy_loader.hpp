#pragma once

#include <keel/archive/copy_message.hpp>
#include <keel/archive/load_parts.hpp>
#include <keel/archive/plan_cache.hpp>
#include <keel/archive/root_plan.hpp>
#include <keel/archive/root_target.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/limits.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/reflect/load_context.hpp>

#include <cstddef>
#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Makes clones, and the copies of prototypes. One of these reads the messages of one schema, and
/// waits in a `plan_cache` between them. The program wrote those messages itself, so the plans are
/// not charged to the limits.
class copy_loader final : public cached_plans, private load_parts {
public:
    /// Reads a message into `copy`. If it fails, the objects that it made are freed.
    KEEL_API static result<void> read(const catalog& types, const copy_message& message,
                                      const root_target& copy, const load_context& context,
                                      const limits& most);

private:
    KEEL_COLD inline copy_loader(const catalog& classes, const load_context& context);

    /// Whether it was made for the message's schema, and may be used now.
    [[nodiscard]] inline bool suits(const copy_message& message) const noexcept;

    /// Reads the schema and matches the root.
    KEEL_COLD inline bool make_plans(const copy_message& message, const shape& root);

    /// Lists the objects and the wires, and reads the root and the records.
    inline bool read_values(const copy_message& message, const root_target& copy,
                            const limits& most);

    /// Numbers the objects outside the copy, and holds those that are still alive.
    KEEL_NOINLINE inline void add_outside(const copy_message& message);

    /// Makes the wires and runs the hooks.
    inline bool finish();

    /// Undoes an attempt that is to be repeated, or that has failed.
    KEEL_COLD inline void undo();

    /// Releases all that it holds of the message. It returns the size for `plan_lease::end`.
    inline std::uint64_t end_message(const copy_message& message, bool is_done) noexcept;

    root_plan root_;
    /// The memory that the plans take.
    std::uint64_t plans_size_ = 0;
    bool has_kept_data_ = false;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/copy_loader.ipp>
#endif
