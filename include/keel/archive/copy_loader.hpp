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
#include <keel/core/vector.hpp>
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

    /// Makes a new one, which the lease owns.
    KEEL_COLD inline static copy_loader* add_to(plan_lease& lease, const catalog& types,
                                                const load_context& context);

    /// Whether it was made for the message's schema, and may be used now.
    [[nodiscard]] inline bool suits(const copy_message& message) const noexcept;

    /// Reads the schema and matches the root.
    KEEL_COLD inline bool make_plans(const copy_message& message, const shape& root);

    /// Matches a class, when the first object of it is listed.
    KEEL_COLD inline bool plan_class(std::uint32_t index);

    /// Enters the copied objects in the decoder, and sets the budget.
    KEEL_ALWAYS_INLINE bool list_objects(const copy_message& message, const limits& most);

    /// Lists the objects and the wires, and reads the root and the records.
    KEEL_ALWAYS_INLINE bool read_values(const copy_message& message, const root_target& copy,
                                        const limits& most);

    /// Numbers the objects outside the copy, and holds those that are still alive.
    KEEL_NOINLINE inline void add_outside(const copy_message& message);

    /// Gives ids to the copied instances, since the objects inside one are known by their ids.
    KEEL_COLD inline bool name_instances(const copy_message& message);

    /// Makes the wires and runs the hooks.
    KEEL_ALWAYS_INLINE bool finish();

    /// Undoes an attempt that is to be repeated, or that has failed.
    KEEL_COLD inline void undo();

    /// Releases all that it holds of the message. It returns the size for `plan_lease::end`.
    inline std::uint64_t end_message(const copy_message& message, bool is_done) noexcept;

    root_plan root_;
    /// The size of an object of each class. Zero if the class has no plan yet, or no codec.
    vector<std::size_t> object_sizes_;
    /// The memory that it takes with its plans.
    std::uint64_t size_ = sizeof(copy_loader);
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/copy_loader.ipp>
#endif
