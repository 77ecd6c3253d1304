#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function.hpp>
#include <keel/imgui/child_list.hpp>
#include <keel/inspect/cursor.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// An object, and the object or group that lists it as a child. That may be empty or out of date.
struct held_object {
    cursor object;
    cursor holder;
    /// See `child::role`.
    std::string role = {};
};

/// Goes through all that a root owns, depth first and without recursion. It meets each object once,
/// and can be continued in a later frame.
class object_walk {
public:
    object_walk() = default;
    KEEL_API explicit object_walk(const cursor& root);

    /// The next object or group, or nothing at the end.
    KEEL_API std::optional<held_object> next();

    /// Calls `visit` with what comes next, until that gives false or a part of a frame has passed.
    /// True if there is no more to do.
    KEEL_API bool run_briefly(const std::function<bool(const held_object&)>& visit);

    /// The indices in each `child_list` from the top to what `next` has last given.
    [[nodiscard]] const std::vector<std::size_t>& path() const noexcept { return path_; }

private:
    /// A node whose children are being visited, a batch at a time.
    struct level {
        cursor node;
        child_list children;
        std::size_t next = 0;
        /// In reverse order.
        std::vector<child> batch = {};
    };

    std::vector<level> levels_;
    std::vector<std::size_t> path_;
    std::unordered_set<std::uint64_t> seen_;
};

/// The identities of an object and of all that it owns.
KEEL_API std::unordered_set<std::uint64_t> identities_under(const cursor& object);

/// The objects under a root that pass a test. It searches for a part of each frame, and again after
/// a while, so that the results follow the graph.
class object_search {
public:
    /// Call it in each frame. It starts afresh when the root or the filter changes.
    KEEL_API void update(const cursor& root, std::string_view filter,
                         const std::function<bool(const held_object&)>& is_wanted);

    /// Searches again at once, and shows the old results meanwhile.
    void renew() noexcept { next_start_ = 0; }

    /// Some may have died.
    [[nodiscard]] std::span<const held_object> found() const noexcept {
        return is_complete_ ? complete_ : partial_;
    }

    [[nodiscard]] bool is_complete() const noexcept { return is_complete_; }

private:
    std::uint64_t root_ = 0;
    std::string filter_;
    std::optional<object_walk> walk_;
    /// ImGui's time at which to search again.
    double next_start_ = 0;
    std::vector<held_object> partial_;
    std::vector<held_object> complete_;
    bool is_complete_ = false;
};

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/object_walk.ipp>
#endif
