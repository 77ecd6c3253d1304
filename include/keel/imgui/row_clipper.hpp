#pragma once

#include <keel/core/config.hpp>

#include <cstddef>
#include <map>

namespace keel::inline KEEL_ABI::imgui::detail {

/// Finds the visible elements of a list whose elements differ in height, and leaves room for the
/// rest. It remembers the heights that it has seen, and takes any other element to be closed.
class row_clipper {
public:
    /// The elements from `first` up to `last`.
    struct window {
        std::size_t first = 0;
        std::size_t last = 0;
    };

    /// Moves ImGui's cursor to the first element to draw.
    KEEL_API window begin(std::size_t count);

    /// Call it after drawing each element of the window.
    KEEL_API void end_element(std::size_t index, bool is_open);

    /// Moves ImGui's cursor past the last element.
    KEEL_API void end();

private:
    /// The distance from the top of the list to an element, and the element at a distance.
    [[nodiscard]] KEEL_API double offset_of(std::size_t index) const;
    [[nodiscard]] KEEL_API std::size_t index_at(double offset) const;

    /// The height of one widget, which all others were measured with.
    float line_ = 0;
    /// That of a closed element, and those that differ from it.
    float usual_ = 0;
    bool is_measured_ = false;
    std::map<std::size_t, float> heights_;

    std::size_t count_ = 0;
    std::size_t next_ = 0;
    float next_top_ = 0;
};

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/row_clipper.ipp>
#endif
