#pragma once

#include <keel/core/config.hpp>
#include <keel/patch/patch_data.hpp>
#include <keel/patch/value_text.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace keel::inline KEEL_ABI::detail {

/// Spells the values of one patch.
class patch_value_text : public value_text {
public:
    explicit patch_value_text(const patch_data& data) noexcept : data_(data) {}

    [[nodiscard]] KEEL_API std::string name_of_object(object_id number) const override;

private:
    [[nodiscard]] std::string_view elements_of(std::size_t number) const override {
        return data_.arrays[number].elements;
    }

    const patch_data& data_;
};

/// A line for each change, for people: `Door-3k7x2m9qa4bcd.speed: 90 -> 3`.
KEEL_API std::string text_of(const patch_view& patch);

/// The same, with the fields of new objects and the constants of wires.
KEEL_API std::string full_text_of(const patch_view& patch, patch_value_text& values);

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/patch_text.ipp>
#endif
