#pragma once

#include <keel/codec/container_calls.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/input.hpp>
#include <keel/codec/output.hpp>
#include <keel/codec/plan.hpp>
#include <keel/codec/shape.hpp>
#include <keel/codec/traits.hpp>
#include <keel/core/config.hpp>
#include <keel/core/pages.hpp>
#include <keel/core/slice.hpp>
#include <keel/object/ref.hpp>

#include <array>
#include <cstddef>
#include <type_traits>

// What the codecs of all containers share: counting, writing, listing and reading elements.

namespace keel::inline KEEL_ABI::detail {

/// A contiguous range whose bytes in memory are the saved form of its elements.
template <class Range, class Element>
concept flat_range = codec_of<Element>::is_flat() && contiguous_elements<Range>;

/// Whether the elements can be written with one copy. Structs that contain characters cannot,
/// because each character must be tested for a negative value.
template <class Range, class Element>
constexpr bool is_written_whole() noexcept {
    if constexpr (flat_range<Range, Element>) {
        return std::is_arithmetic_v<Element> || !has_signed_characters<Element>();
    } else {
        return false;
    }
}

/// Writes the elements, without their count.
template <class Element, class Range>
void write_elements(codec_output& out, const Range& elements) {
    if constexpr (is_written_whole<Range, Element>()) {
        if constexpr (has_signed_characters<Element>()) {
            Element bits = 0; // negative if any element is
            for (const Element each : elements) {
                bits = static_cast<Element>(bits | each);
            }
            out.has_negative_character = out.has_negative_character || bits < 0;
        }
        if constexpr (is_made_with_services<Element>()) {
            out.needs_context = true;
        }
        out.put_bytes(std::data(elements), std::size(elements) * sizeof(Element));
    } else {
        constexpr bool has_refs = family_of<Element>() == family::ref;
        if constexpr (!has_refs && !std::is_scalar_v<Element> && !codec_of<Element>::is_flat()) {
            if (out.layout != nullptr && 2 * detail::count_of(elements) > many_changes) {
                out.note_form(value_form::partly_saved);
            }
        }
        [[maybe_unused]] auto ahead = std::begin(elements);
        if constexpr (has_refs) {
            // Each object's count is read below. In a short list, its fields are read soon after.
            for (int left = 16; left != 0 && ahead != std::end(elements); --left, ++ahead) {
                prefetch(handles::pointer(*ahead).get());
            }
        }
        for (const auto& each : elements) {
            if constexpr (has_refs) {
                if (ahead != std::end(elements)) {
                    prefetch_line(handles::pointer(*ahead).get(), sizeof(any_object) - 1);
                    ++ahead;
                }
            }
            if (!out.keep_going()) [[unlikely]] {
                return;
            }
            codec_of<Element>::write(out, each);
        }
    }
}

template <class Range>
void write_count(codec_output& out, const Range& elements) {
    out.put_varint(detail::count_of(elements));
}

/// Implements `operations::list` for a container.
template <class Element, class Range>
std::size_t list_elements(const Range& elements, std::size_t first, slice<part> found,
                          bool are_fixed = false) {
    const std::size_t count = detail::count_of(elements);
    if (first >= count) {
        return count;
    }
    const std::size_t listed = count - first < found.size() ? count - first : found.size();
    if constexpr (requires { std::begin(elements) + 1; }) {
        for (std::size_t index = 0; index < listed; ++index) {
            found[index] =
                part_for<Element>(*detail::stepped(std::begin(elements), first + index), are_fixed);
        }
    } else {
        auto each = elements.begin();
        for (std::size_t index = 0; index < first + listed; ++index, ++each) {
            if (index >= first) {
                found[index - first] = part_for<Element>(*each, are_fixed);
            }
        }
    }
    return count;
}

/// Calls `read_one(index)` for each of a container's `count` entries, except the dropped ones.
template <class ReadOne>
[[nodiscard]] bool read_each(codec_input& in, std::size_t count, const plan* how,
                             ReadOne read_one) {
    for (std::size_t index = 0; index < count; ++index) {
        if (!in.keep_going() ||
            !(in.is_next_gone(how) ? in.gaps->drop_entry(*how, 0) : read_one(index))) {
            return in.blame_element(index);
        }
    }
    return true;
}

/// Reads `count` elements, which are next in the input, into a container.
using elements_filler = bool (*)(codec_input& in, void* container, const plan* how,
                                 std::size_t count);

/// Fills a container that the file has as another kind: a list, an array or a shared array.
KEEL_COLD KEEL_API bool read_reshaped(codec_input& in, void* container, const plan& how,
                                      elements_filler fill);

/// Fails a load whose container has `room` for fewer elements than the file's `count`.
KEEL_COLD KEEL_API bool fail_full(codec_input& in, std::size_t count, std::size_t room);

/// Whether the container has room for one more of the file's `count` elements. If not, the load
/// fails.
template <class T>
[[nodiscard]] bool check_room(codec_input& in, const T& elements, std::size_t count) {
    return !detail::is_full(elements) || fail_full(in, count, detail::room_in(elements));
}

/// The `bit_operations` of a `std::vector<bool>` or a `std::bitset`.
template <class Flags>
constexpr bit_operations bits_in() noexcept {
    return {.size = [](const void* whole) -> std::size_t {
                return static_cast<const Flags*>(whole)->size();
            },
            .get = [](const void* whole, std::size_t index) -> bool {
                return (*static_cast<const Flags*>(whole))[index];
            },
            .set = [](void* whole, std::size_t index,
                      bool bit) { (*static_cast<Flags*>(whole))[index] = bit; }};
}

inline bool is_reshaped(const plan* how) noexcept {
    return how != nullptr && how->is_reshaped;
}

/// Reads a count, and points `bytes` at that many flat elements.
[[nodiscard]] inline bool take_flat(codec_input& in, std::size_t element_size, std::size_t& count,
                                    const std::byte*& bytes) {
    return in.get_count(count, element_size) && in.take(count * element_size, bytes);
}

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/codec/elements.ipp>
#endif
