#pragma once

#include <keel/core/config.hpp>
#include <keel/imgui/element_window.hpp>
#include <keel/inspect/cursor.hpp>
#include <keel/value/value.hpp>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace keel::inline KEEL_ABI::imgui::detail {

/// One entry of a `child_list`.
struct child {
    /// The object. It is empty for a null handle in a container. For a group, it is the group.
    cursor node;
    /// The `ref`. It is empty for a group, and for the root of a tree.
    cursor handle;
    /// The container that has it, or empty, and its place there.
    cursor container;
    std::size_t index = 0;
    value key;

    /// Its key in a map, or the field that is its handle. It is empty in a list.
    [[nodiscard]] KEEL_API std::string role() const;
};

/// The objects that one object or value owns directly, by index. Making it costs the number of
/// fields, and not the number of children.
///
/// The refs in a few structs are listed as if they were the owner's. In a long list of structs,
/// finding the nth ref would take a search, so each struct is a child of its own: a *group*.
class child_list {
public:
    /// One handle or group, or a container of them.
    struct run {
        cursor place;
        std::size_t size = 0;
        bool is_container = false;
        element_window window = {};
    };

    child_list() = default;
    explicit child_list(const cursor& node) { refresh(node); }

    /// The first rows of a tree: the root if that is an object, or else what it owns.
    KEEL_API void refresh_as_top(const cursor& root);
    KEEL_API void refresh(const cursor& node);

    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    /// They include empty handles and containers.
    [[nodiscard]] std::span<const run> runs() const noexcept { return runs_; }

    /// The children from `first` on, and at most `count`. Pass `is_shown` for the rows of a frame,
    /// which the next frame will want again.
    KEEL_API std::vector<child> read(std::size_t first, std::size_t count, bool is_shown = false);

private:
    KEEL_API void collect(const cursor& place, int depth);
    KEEL_API void add(const cursor& place, std::size_t size, bool is_container);

    std::vector<run> runs_;
    std::size_t size_ = 0;
};

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/child_list.ipp>
#endif
