#pragma once

#include <keel/codec/encoder.hpp>
#include <keel/core/config.hpp>
#include <keel/format/schema.hpp>
#include <keel/patch/value_walker.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Spells saved values and their places for people, on one line. Each shared array in the values
/// must be a mark that names it, as in a patch. A derived class says what the numbers stand for.
class value_text {
public:
    virtual ~value_text() = default;

    /// A long value is cut short.
    KEEL_API std::string text(const saved_type& type, std::string_view bytes);

    /// The step from a value to one of its parts, such as `.x`, `[2]` or `<Sphere>`. A part of a
    /// map or a set is known by its `key`, and any other by its `index`.
    KEEL_API virtual std::string step_to(const saved_type& whole, std::size_t index,
                                         std::string_view key);

    /// The number is zero for an empty handle.
    [[nodiscard]] virtual std::string name_of_object(object_id number) const = 0;

protected:
    /// The count and the elements of the shared array with this number.
    [[nodiscard]] virtual std::string_view elements_of(std::size_t number) const = 0;

    KEEL_API virtual void print_value(std::string& out, const saved_type& type,
                                      std::string_view bytes);

    value_walker walker_;

private:
    static constexpr std::size_t longest_value = 120;

    /// It stops once the text is too long, which also bounds its depth.
    inline void print_parts(std::string& out, const saved_type& type, std::string_view bytes);
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/value_text.ipp>
#endif
