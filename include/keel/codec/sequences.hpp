#pragma once

#include <keel/codec/decoder.hpp>
#include <keel/codec/elements.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/fresh.hpp>
#include <keel/codec/shape.hpp>
#include <keel/codec/spare_children.hpp>
#include <keel/codec/traits.hpp>
#include <keel/core/config.hpp>
#include <keel/core/pages.hpp>
#include <keel/core/type_list.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <forward_list>
#include <iterator>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

// Strings, and the containers that keep elements in the order given.

namespace keel::inline KEEL_ABI::detail {

template <class T>
struct codec_of<T, family::string> : codec_defaults {
    static constexpr shape form = plain_shape(type_code::string);

    static void write(encoder& out, const T& text) {
        out.put_string({reinterpret_cast<const char*>(text.data()), text.size()});
    }

    KEEL_NOINLINE static bool read(decoder& in, T& text, const plan*) {
        std::string_view saved;
        if (!in.get_string(saved)) {
            return false;
        }
        text.clear(); // assign would first have to rule out that the two overlap
        text.append(reinterpret_cast<const typename T::value_type*>(saved.data()), saved.size());
        return true;
    }

    static leaf peek(const T& text) noexcept {
        return {.text = {reinterpret_cast<const char*>(text.data()), text.size()}};
    }
};

template <class T>
struct sequence_access : codec_defaults {
    static std::size_t list(const T& elements, std::size_t first, std::span<part> found) {
        return list_elements<typename T::value_type>(elements, first, found);
    }
};

/// Its elements have no addresses.
template <class Allocator>
struct sequence_access<std::vector<bool, Allocator>> : codec_defaults {
    using stand_in = std::forward_list<bool>;
    using flags = std::vector<bool, Allocator>;

    static constexpr bit_operations bits{
        .size = [](const void* whole) { return static_cast<const flags*>(whole)->size(); },
        .get = [](const void* whole, std::size_t index) -> bool {
            return (*static_cast<const flags*>(whole))[index];
        },
        .set = [](void* whole, std::size_t index,
                  bool bit) { (*static_cast<flags*>(whole))[index] = bit; }};
};

template <class T>
struct codec_of<T, family::sequence> : sequence_access<T> {
    using element = typename T::value_type;
    using contents = type_list<element>;
    static constexpr shape form{type_code::list, shapes_of<element>};

    static constexpr bool is_sound() noexcept { return !starts_without_order<element>(); }

    static void write(encoder& out, const T& elements) {
        static_assert(require_own_order<element>());
        const std::size_t count = detail::count_of(elements);
        out.put_varint(count);
        if constexpr (!is_copied_whole()) {
            out.memory += least_memory + (std::uint64_t{count} * element_memory());
        }
        if constexpr (requires(const element& each) { codec_of<element>::loses_order(each); }) {
            for (const element& each : elements) {
                check_own_order(out, each);
            }
        }
        write_elements<element>(out, elements);
    }

    static bool read(decoder& in, T& elements, const plan* how) {
        std::size_t count = 0;
        if constexpr (is_copied_whole()) {
            if (how == nullptr) {
                elements.clear();
                const std::byte* bytes = nullptr;
                return take_flat(in, sizeof(element), count, bytes) &&
                       (copy_flat(bytes, count, elements), true);
            }
        }
        if (is_reshaped(how)) [[unlikely]] {
            return read_reshaped(in, std::addressof(elements), *how, &fill);
        }
        if (!in.get_count(count)) {
            return false;
        }
        // Most lists in a tree are empty, and stay so.
        return (count == 0 && least_memory == 0 && elements.empty()) ||
               fill(in, std::addressof(elements), how, count);
    }

    static void unlink(T& elements) { elements.clear(); }

private:
    static constexpr bool has_back = requires(T& elements) { elements.back(); };
    static constexpr bool has_index = requires(T& elements) { elements[0]; };

    /// A deque has a block from the start, and a list a node for each element.
    static constexpr std::size_t least_memory =
        has_index && requires(T& elements) { elements.pop_front(); } ? 512 : 0;

    static constexpr std::size_t element_memory() noexcept {
        return sizeof(element) + (has_index ? 0 : 2 * sizeof(void*));
    }

    static constexpr bool is_copied_whole() noexcept {
        return flat_range<T, element> && starts_by_default<element>;
    }

    static bool fill(decoder& in, void* container, const plan* how, std::size_t count) {
        T& elements = *static_cast<T*>(container);
        if ((least_memory != 0 && !in.spend(least_memory)) || !in.spend(count, element_memory())) {
            return false;
        }
        if constexpr ((traits_of<element>() & has::identity) != 0) {
            if (!elements.empty() && in.is_fresh) [[unlikely]] {
                return refill(in, elements, how, count);
            }
        }
        elements.clear();
        if constexpr (requires { elements.reserve(count); }) {
            const std::size_t room = in.affordable(count, sizeof(element));
            elements.reserve(room);
            if constexpr (requires { elements.data(); }) {
                expect_to_fill(elements.data(), room * sizeof(element));
            }
        }
        const bool filled = read_each(
            in, count, how, [&](std::size_t) { return read_element(in, elements, part_of(how)); });
        if constexpr (!has_back) {
            elements.reverse();
        }
        return filled;
    }

    /// Reads over the elements that a constructor made, since it may have connected to them.
    KEEL_COLD static bool refill(decoder& in, T& elements, const plan* how, std::size_t count) {
        [[maybe_unused]] spare_children spares;
        if constexpr (family_of<element>() == family::ref) {
            for (element& each : elements) {
                spares.add(handles::pointer(each));
            }
        }
        std::size_t left = detail::count_of(elements);
        auto next = elements.begin();
        const bool filled = read_each(in, count, how, [&]([[maybe_unused]] std::size_t index) {
            if (left == 0) {
                if constexpr (family_of<element>() == family::ref) {
                    element& added = append(elements);
                    handles::pointer(added) = spares.take(in, index, count);
                    return read_value(in, added, nullptr);
                } else {
                    return read_element(in, elements, part_of(how));
                }
            }
            element& made = *next++;
            if constexpr (!has_back) {
                if (left == 1) {
                    elements.reverse(); // any more are added at the front
                }
            }
            --left;
            if constexpr (family_of<element>() == family::ref) {
                handles::pointer(made) = spares.take(in, index, count);
            }
            return read_value(in, made, part_of(how));
        });
        if constexpr (has_back) {
            for (; left != 0; --left) {
                elements.pop_back();
            }
        } else {
            if (left != 0) {
                elements.reverse();
            }
            for (; left != 0; --left) {
                elements.pop_front();
            }
            elements.reverse();
        }
        return filled;
    }

    /// A list with no back is built in reverse.
    template <class... Arguments>
    static element& append(T& elements, Arguments&&... arguments) {
        if constexpr (has_back) {
            return elements.emplace_back(std::forward<Arguments>(arguments)...);
        } else {
            return elements.emplace_front(std::forward<Arguments>(arguments)...);
        }
    }

    static bool read_element(decoder& in, T& elements, const plan* how) {
        if constexpr (has_back && std::is_arithmetic_v<element>) { // vector<bool>, wide strings
            element value{};
            return read_value(in, value, how) && (elements.push_back(value), true);
        } else {
            return read_in_place<element>(in, how, [&](auto&&... arguments) -> element& {
                return append(elements, std::forward<decltype(arguments)>(arguments)...);
            });
        }
    }

    /// A vector cannot grow without initialising. In small steps, that stays in the nearest cache.
    static void copy_flat(const std::byte* bytes, std::size_t count, T& elements) {
        constexpr std::size_t stride = (8192 / sizeof(element)) + 1;
        elements.reserve(count);
        expect_to_fill(elements.data(), count * sizeof(element));
        for (std::size_t done = 0; done < count; done += stride) {
            const std::size_t step = count - done < stride ? count - done : stride;
            elements.resize(done + step);
            std::memcpy(static_cast<void*>(elements.data() + done),
                        bytes + (done * sizeof(element)), step * sizeof(element));
        }
    }
};

} // namespace keel::inline KEEL_ABI::detail
