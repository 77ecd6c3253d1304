#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function.hpp>
#include <keel/core/result.hpp>
#include <keel/inspect/cursor.hpp>
#include <keel/value/value.hpp>

#include <type_traits>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::imgui {

/// Your own widgets, which a panel draws in place of its own. Each gets a copy of the value, and
/// returns true if it has changed that. The panel writes it back, so ranges, undo, Escape and
/// editing several objects all work.
///
///     keel::imgui::widgets custom;
///     custom.for_type<Colour>([](Colour& colour) { return ImGui::ColorEdit3("", &colour.r); });
///
/// A widget for an attribute comes before one for a type, and a later one before an earlier one.
class widgets {
public:
    /// Draws `shown`, which is the value at `place`. `field` is the nearest field around that.
    using draw_function =
        std::function<bool(value& shown, const cursor& place, const cursor& field)>;

    /// `draw(T&)` or `draw(T&, const cursor& place)` is the widget for every T.
    template <class T, class Draw>
    widgets& for_type(Draw draw) {
        const auto applies = [](const cursor& place, const cursor&) { return place.is<T>(); };
        return add(
            false, applies,
            [draw = std::move(draw)](value& shown, const cursor& place, const cursor&) mutable {
                return edit_as<T>(shown, [&](T& copy) {
                    if constexpr (std::is_invocable_v<Draw&, T&, const cursor&>) {
                        return draw(copy, place);
                    } else {
                        return draw(copy);
                    }
                });
            });
    }

    /// `draw(T&, const Attribute&)` is the widget for a field that has the attribute and is a T,
    /// and for each T in such a field's container or optional. Without a T, it gets any field that
    /// has the attribute as a `keel::value`.
    template <class Attribute, class T = value, class Draw>
    widgets& for_attribute(Draw draw) {
        const auto applies = [](const cursor& place, const cursor& field) {
            return field.attribute<Attribute>() != nullptr &&
                   (std::is_same_v<T, value> || place.is<T>());
        };
        return add(
            true, applies,
            [draw = std::move(draw)](value& shown, const cursor&, const cursor& field) mutable {
                return edit_as<T>(
                    shown, [&](T& copy) { return draw(copy, *field.attribute<Attribute>()); });
            });
    }

    /// The widget for a place, or null.
    [[nodiscard]] KEEL_API const draw_function* find(const cursor& place,
                                                     const cursor& field) const;

private:
    using test = bool (*)(const cursor& place, const cursor& field);

    struct entry {
        bool is_for_attribute;
        test applies;
        draw_function draw;
    };

    KEEL_API widgets& add(bool is_for_attribute, test applies, draw_function draw);

    template <class T, class Edit>
    static bool edit_as(value& shown, const Edit& edit) {
        result<T> copy = [&]() -> result<T> {
            if constexpr (std::is_copy_constructible_v<T>) {
                if (const T* const same = shown.get_if<T>()) {
                    return *same;
                }
            }
            return shown.as<T>();
        }();
        if (!copy || !edit(*copy)) {
            return false;
        }
        shown = std::move(*copy);
        return true;
    }

    std::vector<entry> entries_;
};

} // namespace keel::inline KEEL_ABI::imgui

#if KEEL_INCLUDE_BODIES
#include <keel/imgui/widgets.ipp>
#endif
