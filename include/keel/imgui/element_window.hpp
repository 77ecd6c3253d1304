#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function.hpp>
#include <keel/inspect/cursor.hpp>
#include <keel/value/value.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Visits the visible elements of a container. Reaching an index of a map or a set takes a walk, so
/// deep in a large one it remembers the keys nearby, and looks those up instead.
class element_window {
public:
    using visitor = std::function<void(std::size_t index, const cursor& element, const value& key)>;

    /// Visits the elements from `first` on, and at most `count`. `size` is the container's.
    KEEL_API void visit(const cursor& container, std::size_t size, std::size_t first,
                        std::size_t count, const visitor& use);

private:
    /// Whether `keys_` has the wanted ones, after fetching them if need be.
    KEEL_API bool find_keys(const cursor& container, std::size_t size, std::size_t first,
                            std::size_t count);

    compound keys_;
    std::size_t first_ = 0;
    /// The container's size, and ImGui's time, when the keys were fetched.
    std::size_t size_ = 0;
    double time_ = 0;
    /// Keys that can own objects are not kept.
    bool can_own_ = false;
};

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/element_window.ipp>
#endif
