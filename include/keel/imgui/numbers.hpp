#pragma once

#include <keel/core/config.hpp>
#include <keel/inspect/cursor.hpp>
#include <keel/value/value.hpp>

#include <optional>
#include <span>

namespace keel::inline KEEL_ABI::imgui::detail {

/// How a number moves with the mouse. It stays within its type and its range, and whole numbers
/// stay exact.
class number_scale {
public:
    /// For places of one type. The range is the part that all their ranges share.
    KEEL_API explicit number_scale(std::span<const cursor> places);

    /// Whether the range is narrow enough for a slider.
    [[nodiscard]] KEEL_API bool is_slider() const noexcept;

    /// How far along the slider a number lies, from 0 to 1.
    [[nodiscard]] KEEL_API float fraction_of(const value& number) const;

    /// The number at that point of the slider.
    [[nodiscard]] KEEL_API value at_fraction(double fraction) const;

    /// What a drag over so many pixels makes of a number.
    [[nodiscard]] KEEL_API value dragged(const value& start, double pixels) const;

private:
    [[nodiscard]] KEEL_API value dragged_whole(const value& start, double pixels) const;

    bool is_real_;
    bool is_unsigned_ = false;
    bool has_range_ = false;
    /// These are finite. Those of a 64-bit integer are rounded outwards.
    double lowest_;
    double highest_;
};

} // namespace keel::inline KEEL_ABI::imgui::detail

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/numbers.ipp>
#endif
