#pragma once

#include <keel/codec/comparators.hpp>
#include <keel/codec/elements.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/input.hpp>
#include <keel/codec/output.hpp>
#include <keel/codec/sequences.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/type_list.hpp>
#include <keel/object/ref.hpp>
#include <keel/object/shared_array.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// What a load counts against its memory limit for each shared array, besides the elements.
KEEL_API std::size_t shared_array_overhead() noexcept;

/// Calls `decoder::get_array`. That is not virtual, so that only programs with shared arrays have
/// it.
KEEL_API bool get_shared_array(codec_input& in, array_ptr& block, const type_identity& element,
                               const plan* how, elements_reader read_elements);

/// Reads the count and the elements of an array whose elements are copied as bytes. `allocate`
/// makes room for them, unless the load's `array_pool` has the array already.
KEEL_API bool read_flat_array(codec_input& in, array_ptr& block, const type_identity& element,
                              std::size_t element_size,
                              array_ptr (*allocate)(std::size_t count, const void* holder));

/// The first mention of an array holds its elements, and later ones its number.
template <class T>
struct codec_of<shared_array<T>, family::shared_array> : codec_defaults {
    using contents = type_list<T>;
    static constexpr shape form{type_code::shared_array, shapes_of<T>};

    static constexpr bool is_sound() noexcept { return !starts_without_order<T>(); }

    static void write(codec_output& out, const shared_array<T>& array) {
        const array_ptr& block = handles::pointer(array);
        if (array.empty()) {
            out.put_varint(empty_array_mark);
        } else if (out.begin_array({block, &identity_of<T>}, can_hold_handles<T>())) {
            // A load reads the elements into a vector first, unless they are flat.
            out.memory +=
                shared_array_overhead() +
                (codec_of<T>::is_flat() ? 0 : std::uint64_t{2} * array.size() * sizeof(T));
            write_count(out, array);
            write_elements<T>(out, array);
            out.end_array(block);
        }
    }

    static bool read(codec_input& in, shared_array<T>& array, const plan* how) {
        if (is_reshaped(how)) [[unlikely]] {
            return read_elements(in, handles::pointer(array), how);
        }
        return get_shared_array(in, handles::pointer(array), identity_of<T>, how, &read_elements);
    }

    static std::size_t list(const shared_array<T>& array, std::size_t first, slice<part> found) {
        return list_elements<T>(array, first, found, true);
    }

    static void unlink(shared_array<T>& array) noexcept { array.reset(); }

private:
    /// Moves out the elements that a constructor made, so that the load reads over them and keeps
    /// their children. If other instances share the array, its objects are not this one's children.
    static void take_over([[maybe_unused]] const codec_input& in,
                          [[maybe_unused]] const array_block* made,
                          [[maybe_unused]] std::vector<T>& elements) {
        if constexpr ((traits_of<T>() & has::identity) != 0) {
            if (in.is_fresh && made != nullptr && made->owners.is_last()) [[unlikely]] {
                for (std::size_t index = 0; index < made->size; ++index) {
                    elements.push_back(std::move(static_cast<T*>(made->elements)[index]));
                }
            }
        }
    }

    /// `block` starts as the array that is replaced.
    static bool read_elements(codec_input& in, array_ptr& block, const plan* how) {
        const array_ptr replaced = std::move(block);
        if (!in.spend(sizeof(array_block))) {
            return false;
        }
        if (codec_of<T>::is_flat() && how == nullptr) {
            if (!read_flat_array(in, block, identity_of<T>, sizeof(T), &allocate_array<T>)) {
                return false;
            }
        } else {
            // Through a vector, because the count cannot be trusted until the elements are read.
            std::vector<T> elements;
            take_over(in, replaced.get(), elements);
            if (!read_value(in, elements, how)) {
                return false;
            }
            if (elements.empty() && how != nullptr) {
                return true; // It was saved as another container, or every element was dropped.
            }
            if (!in.spend(elements.size(), sizeof(T))) {
                return false;
            }
            block = allocate_array<T>(elements.size());
            for (auto&& each : elements) {
                append_element<T>(*block.get(), std::move(each));
            }
        }
        return block.get()->size != 0 || in.fail_damaged("a shared array has no elements");
    }
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/codec/shared_arrays.ipp>
#endif
