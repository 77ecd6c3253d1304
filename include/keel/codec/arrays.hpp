#pragma once

#include <keel/codec/elements.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/input.hpp>
#include <keel/codec/output.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/type_list.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <tuple>

// The codec of C arrays and `std::array`.

namespace keel::inline KEEL_ABI::detail {

/// The element type and the length of either kind of array.
template <class T>
struct array_traits {
    using element = typename T::value_type;
    static constexpr std::size_t length = std::tuple_size_v<T>;
};

template <class Element, std::size_t Length>
struct array_traits<Element[Length]> { // NOLINT(*-avoid-c-arrays)
    using element = Element;
    static constexpr std::size_t length = Length;
};

/// An array is saved as its elements. Its length is in the schema.
template <class T>
struct codec_of<T, family::array> : codec_defaults {
    using element = typename array_traits<T>::element;
    using contents = type_list<element>;
    static constexpr std::size_t length = array_traits<T>::length;
    static constexpr shape form{type_code::array, shapes_of<element>, length};

    static constexpr bool is_flat() noexcept { return length != 0 && codec_of<element>::is_flat(); }

    static void write(codec_output& out, const T& elements) {
        if constexpr (length == 0) {
            write_nothing(out);
        } else {
            write_elements<element>(out, elements);
        }
    }

    static bool read(codec_input& in, T& elements, const plan* how) {
        if (is_reshaped(how)) [[unlikely]] {
            return read_reshaped(in, std::addressof(elements), *how, &fill);
        }
        if constexpr (length == 0) {
            return read_nothing(in);
        } else {
            if constexpr (is_flat()) {
                if (how == nullptr) {
                    return read_flat(in, elements);
                }
            }
            return fill(in, std::addressof(elements), how, length);
        }
    }

    static std::size_t list(const T& elements, std::size_t first, slice<part> found) {
        return list_elements<element>(elements, first, found);
    }

    static void unlink(T& elements) {
        for (element& each : elements) {
            unlink_value(each);
        }
    }

private:
    /// Reads `count` elements. If the file has too few, the rest stay as they are.
    static bool fill(codec_input& in, void* array, const plan* how, std::size_t count) {
        element* const elements = std::data(*static_cast<T*>(array));
        return read_each(in, count < length ? count : length, how,
                         [&](std::size_t index) {
                             return read_value(in, elements[index], part_of(how));
                         }) &&
               (count == length || in.gaps->end_array(*how, count, length));
    }
};

} // namespace keel::inline KEEL_ABI::detail
