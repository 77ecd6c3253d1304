#pragma once

#include <keel/core/config.hpp>
#include <keel/core/vector.hpp>
#include <keel/inspect/access_options.hpp>
#include <keel/inspect/cursor_path.hpp>
#include <keel/value/value.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Keeps a cursor's path with its elements while an edit goes through a setter or a codec, which
/// may sort a list. It compares each such list before and after the edit, and changes the index in
/// the path's own step. So the cursors that share that step follow too.
class element_tracker {
public:
    explicit element_tracker(const access_options& options) noexcept : options_(options) {}

    /// Call it before the edit, with the path that is edited, and any value that is set there.
    KEEL_API void watch_steps(const cursor_path& path, const value* given);

    /// The same for a list that is about to get an element.
    KEEL_API void watch_insertion(const cursor_path& list);

    /// Call it after the edit has succeeded. `added` leads to the element that has been inserted,
    /// if any. False if the setter has dropped an element, whose index then leads nowhere.
    KEEL_API bool follow(const cursor_path& added = {});

private:
    struct watched_list {
        cursor_path list;
        /// Null for the element that is being inserted.
        cursor_path element;
        value before;
    };

    inline void watch(const cursor_path& list, const cursor_path& element);

    /// A copy of the list. It is empty unless that has an order, and lies behind a setter.
    [[nodiscard]] inline value copy_list(const cursor_path& list) const;

    /// Whether the edited path now leads to the value that has been set.
    [[nodiscard]] inline bool leads_to_given() const;

    const access_options& options_;
    cursor_path edited_;
    const value* given_ = nullptr;
    /// The outermost first.
    vector<watched_list> watched_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/inspect/element_tracker.ipp>
#endif
