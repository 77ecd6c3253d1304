#pragma once

#include <keel/core/config.hpp>
#include <keel/imgui/object_walk.hpp>
#include <keel/inspect/cursor.hpp>

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// The selected objects, in the order of their selection. It keeps none alive.
class selected_objects {
public:
    [[nodiscard]] std::span<const cursor> objects() const noexcept { return objects_; }

    [[nodiscard]] KEEL_API bool contains(const cursor& object) const;

    /// The object with its holder, if it is selected and that is known.
    [[nodiscard]] KEEL_API held_object with_holder(const cursor& object) const;

    /// Does nothing unless it is an object.
    KEEL_API void add(const held_object& found);
    KEEL_API void toggle(const held_object& found);
    KEEL_API void clear() noexcept;

    KEEL_API void drop_dead();

    /// Call it when the tree gets another root, since holders may lie in the old one.
    KEEL_API void forget_holders();

private:
    std::vector<cursor> objects_;
    std::unordered_map<std::uint64_t, held_object> by_identity_;
};

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/selection.ipp>
#endif
