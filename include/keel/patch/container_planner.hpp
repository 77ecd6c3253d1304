#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/patch/change.hpp>
#include <keel/patch/change_checker.hpp>
#include <keel/patch/place_edit.hpp>

namespace keel::inline KEEL_ABI::detail {

/// The part of the `edit_planner` that finds the elements of lists, arrays, sets and maps.
class container_planner : public change_checker {
public:
    /// Plans the change of a place of any type, and gives whether that will change.
    virtual result<bool> plan(const part& place, const saved_types& types, const change& wanted,
                              place_edit& made) = 0;

protected:
    explicit container_planner(const tools& shared) noexcept : change_checker(shared) {}
    ~container_planner() = default;

    /// Plans the change of a part that has been found, and adds it to the parent's edit if need be.
    KEEL_API result<void> plan_part(const part& place, const saved_types& types,
                                    const change& wanted, place_edit inner, place_edit& parent);

    /// For a list, an array or a tuple, whose elements are known by their indices.
    KEEL_NOINLINE KEEL_API result<void> plan_elements(const part& place, const saved_types& types,
                                                      const change& wanted, place_edit& made);
    /// For a list of handles, which are known by their objects.
    KEEL_NOINLINE KEEL_API result<void> plan_handles(const part& place, const saved_types& types,
                                                     const change& wanted, place_edit& made);
    /// For a set or a map.
    KEEL_NOINLINE KEEL_API result<void> plan_entries(const part& place, const saved_types& types,
                                                     const change& wanted, place_edit& made);

private:
    /// `erased` has the addresses of the entries that are to be erased.
    inline result<void> plan_entry(const part& place, const saved_types& types,
                                   const change& wanted, place_edit& made, address_map& erased);
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/container_planner.ipp>
#endif
