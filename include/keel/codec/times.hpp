#pragma once

#include <keel/codec/family.hpp>
#include <keel/codec/field_set.hpp>
#include <keel/codec/field_shapes.hpp>
#include <keel/codec/input.hpp>
#include <keel/codec/numbers.hpp>
#include <keel/codec/output.hpp>
#include <keel/codec/shape.hpp>
#include <keel/codec/time_units.hpp>
#include <keel/core/config.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/type_list.hpp>
#include <keel/reflect/description.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

// The codec of `std::chrono::duration` and `time_point`. See time_units.hpp for their saved form.

namespace keel::inline KEEL_ABI::detail {

/// The name of a time's field, which is made at compile time.
struct time_field_name {
    static constexpr std::size_t capacity = 128;

    char letters[capacity] = {};
    std::size_t size = 0;

    /// `clock` is empty for a duration.
    constexpr time_field_name(std::uint64_t numerator, std::uint64_t denominator,
                              std::string_view clock) noexcept {
        for (const time_unit& each : named_time_units) {
            add(each.numerator == numerator && each.denominator == denominator ? each.name : "");
        }
        if (size == 0) {
            add(tick_prefix);
            add_digits(numerator);
            add("_");
            add_digits(denominator);
        }
        if (clock == "system_clock") {
            add("_since_1970");
        } else if (!clock.empty()) {
            add("_of_");
            add(clock);
        }
    }

private:
    constexpr void add(std::string_view text) noexcept {
        for (std::size_t index = 0; index < text.size() && size < capacity; ++index) {
            letters[size++] = text[index];
        }
    }

    constexpr void add_digits(std::uint64_t number) noexcept {
        if (number >= 10) {
            add_digits(number / 10);
        }
        letters[size++] = static_cast<char>('0' + (number % 10));
    }
};

/// The name of a time point's clock. A duration has none.
template <class T>
constexpr std::string_view clock_name_of() noexcept {
    if constexpr (requires { typename T::clock; }) {
        return bare_name<typename T::clock>;
    } else {
        return {};
    }
}

/// A time's only member is its count, so the two have one address.
template <class T>
struct codec_of<T, family::time> : codec_defaults {
    using count = typename T::rep;
    using contents = type_list<count>;

    static_assert(sizeof(T) == sizeof(count) && std::is_standard_layout_v<T>);

    static constexpr time_field_name unit{T::period::num, T::period::den, clock_name_of<T>()};
    static constexpr std::string_view unit_name{unit.letters, unit.size};

    static constexpr field_shape field = [] {
        field_shape made = shape_by_type<count, false, false>;
        made.notes.name = unit_name;
        made.place = [](const void* owner) noexcept {
            return placement{first_byte(owner), &no_offset};
        };
        return made;
    }();

    /// Takes a field of any other name, which is a count in another unit.
    static constexpr field_conversion other_unit{
        {},
        &saved_count_shape,
        nullptr,
        [](codec_input& in, void* owner, void* old, std::string_view name, const std::byte* place,
           waiting_value&) {
            return in.accept(
                assign_time(shape_of<T>(), owner, *static_cast<saved_count*>(old), name), place);
        }};

    static constexpr shape form{.code = type_code::record,
                                .identity = &identity_of<T>,
                                .name = bare_name<T>,
                                .fields = {&field, 1},
                                .conversions = {&other_unit, 1}};

    static constexpr bool is_flat() noexcept { return codec_of<count>::is_flat(); }

    static void write(codec_output& out, const T& time) {
        write_value(out, reinterpret_cast<const count&>(time));
    }

    static bool read(codec_input& in, T& time, const plan* how) {
        if (how == nullptr) [[likely]] {
            return read_value(in, reinterpret_cast<count&>(time), nullptr);
        }
        return how->steps.empty() ? read_nothing(in) : follow_steps(in, &time, *how);
    }
};

} // namespace keel::inline KEEL_ABI::detail
