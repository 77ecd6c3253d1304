#pragma once

#include <keel/core/config.hpp>
#include <keel/imgui/child_list.hpp>
#include <keel/inspect/cursor.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// The rows of an outliner. It stores only the branches that have been opened, with the number of
/// rows under each, so any row can be found without a walk through the objects. Nothing recurses.
class tree {
public:
    /// An object or a group that is open, or that has an open one under it.
    struct branch {
        cursor node;
        branch* parent = nullptr;
        /// Its index among its parent's children.
        std::size_t index = 0;
        std::size_t depth = 0;
        bool is_open = true;
        child_list children;
        /// Its children that are branches, by index.
        std::map<std::size_t, branch*> inner;
        /// The rows that it shows below its own.
        std::size_t rows = 0;
        /// Its index in the list of all branches.
        std::size_t place = 0;
    };

    /// One row. It is valid until the tree changes.
    struct entry {
        child item;
        branch* parent;
        std::size_t index;
        bool is_open;
    };

    /// Follows changes to the graph. Call it once in each frame, before the rest.
    KEEL_API void refresh(const cursor& root);

    [[nodiscard]] std::size_t size() const noexcept { return branches_[0]->rows; }

    /// The rows from `first` on, and at most `count`.
    KEEL_API std::vector<entry> rows(std::size_t first, std::size_t count);

    KEEL_API void set_open(const entry& row, bool is_open);

    /// Opens the branches along a path that an `object_walk` gave, and returns the row at its end.
    KEEL_API std::size_t reveal(std::span<const std::size_t> path);

private:
    KEEL_API void refresh(branch& open);
    KEEL_API branch& add(branch& parent, std::size_t index, const cursor& node);
    KEEL_API void remove(branch& first);

    /// Gives the branches inside a new index if their objects have moved, and removes those that
    /// have left.
    KEEL_API void find_moved(branch& open);

    /// Counts the branch's rows again, and corrects those of the branches above.
    KEEL_API void recount(branch& changed);

    std::uint64_t root_ = 0;
    /// The first is the top, which has no row of its own.
    std::vector<std::unique_ptr<branch>> branches_;
    /// The places of the branches that were on the screen, and of the next other one to refresh.
    std::vector<std::size_t> shown_;
    std::size_t next_ = 0;
    /// Where `rows` last started, with the number of that branch's first row. It saves going down a
    /// deep tree in each frame. Null after any change.
    branch* anchor_ = nullptr;
    std::size_t anchor_row_ = 0;
};

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/tree.ipp>
#endif
