#pragma once

#include <keel/codec/elements.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/fresh.hpp>
#include <keel/codec/input.hpp>
#include <keel/codec/operations.hpp>
#include <keel/codec/output.hpp>
#include <keel/codec/shape.hpp>
#include <keel/codec/shared_arrays.hpp>
#include <keel/codec/shared_values.hpp>
#include <keel/core/config.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/type_list.hpp>
#include <keel/object/shared_array.hpp>

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

// The codec of `std::shared_ptr`. See shared_values.hpp for its saved form.

namespace keel::inline KEEL_ABI::detail {

/// The blocks that stand for shared values of one type. Pointers to it and to const use the same.
template <class Element>
struct shared_value_blocks {
    using pointer = std::shared_ptr<Element>;
    using watcher = std::weak_ptr<Element>;

    static_assert(sizeof(pointer) == 2 * sizeof(void*)); // see `control_block_of`

    struct held : held_value {
        pointer owner;
    };

    template <class Stored, class Source>
    static array_ptr block_with(Source&& source) {
        array_ptr block = allocate_array<Stored>(1);
        append_element<Stored>(*block.get(), std::forward<Source>(source));
        return block;
    }

    static array_ptr hold(pointer owner) {
        return block_with<held>(held{{owner.get()}, std::move(owner)});
    }

    static const pointer& pointer_in(const array_block& block) noexcept {
        return static_cast<const held*>(block.elements)->owner;
    }

    template <class Given>
    static constexpr shared_value_type type_for{
        .identity = &identity_of<held>,
        .pointee = &shape_of<Element>,
        .hold =
            [](const void* given) {
                return hold(std::const_pointer_cast<Element>(*static_cast<const Given*>(given)));
            },
        .watch = [](const array_block& block) { return block_with<watcher>(pointer_in(block)); },
        .has_expired =
            [](const array_block& watching) noexcept {
                return static_cast<const watcher*>(watching.elements)->expired();
            }};

    /// Reads `count` values, which must be 0 or 1, into the `array_ptr` at `block`.
    static bool fill(codec_input& in, void* block, const plan* how, std::size_t count) {
        if (count > 1) {
            return in.fail(
                errc::bad_value,
                {"the file holds ", count, " values where the program wants a shared_ptr to one"});
        }
        if (count == 0 || in.is_next_gone(how)) {
            return count == 0 || in.gaps->drop_entry(*how, 0);
        }
        array_ptr& made = *static_cast<array_ptr*>(block);
        const auto place = [&made](auto&&... arguments) -> Element& {
            made = hold(std::make_shared<Element>(std::forward<decltype(arguments)>(arguments)...));
            return *pointer_in(*made.get());
        };
        return in.spend(sizeof(array_block) + sizeof(Element)) &&
               read_in_place<Element>(in, part_of(how), place);
    }

    static bool read_elements(codec_input& in, array_ptr& block, const plan* how) {
        std::size_t count = 1; // a conversion writes an optional, which has no count
        return (in.is_transfer || in.get_count(count)) && fill(in, &block, how, count);
    }
};

/// A load makes each value anew, since others may share the one that the pointer had.
template <class T>
struct codec_of<T, family::shared_pointer> : codec_defaults {
    using element = std::remove_const_t<typename T::element_type>;
    using contents = kept_if<pointer_refusal<T>() == refusal::none, element>;
    using blocks = shared_value_blocks<element>;

    static constexpr shape form{.code = type_code::shared_array,
                                .parts = shapes_of<element>,
                                .is_const_target = std::is_const_v<typename T::element_type>};

    /// Such pointers often lead to other people's types, in values and assets that are never saved.
    static constexpr bool is_sound() noexcept {
        return pointer_refusal<T>() == refusal::none && can_be_asked<T>();
    }

    static void write(codec_output& out, const T& pointer) {
        static_assert(refuse<pointer_refusal<T>(), T>() && require_own_order<element>());
        if (pointer == nullptr) {
            out.put_varint(empty_array_mark);
        } else {
            check_own_order<element>(out, *pointer);
            put_shared_value(out, blocks::template type_for<T>, &pointer, pointer.get());
        }
    }

    static bool read(codec_input& in, T& pointer, const plan* how) {
        array_ptr block;
        const bool is_read =
            is_reshaped(how) ? read_reshaped(in, &block, *how, &blocks::fill)
                             : get_shared_array(in, block, *blocks::template type_for<T>.identity,
                                                how, &blocks::read_elements);
        if (is_read) {
            pointer = block.get() != nullptr ? blocks::pointer_in(*block.get()) : nullptr;
        }
        return is_read;
    }

    static void unlink(T& pointer) noexcept { pointer.reset(); }

    /// The stand-in: the same pointer, seen as an optional.
    static const shape& opened_shape() noexcept;
};

template <class T>
inline constexpr operations opened_pointer_operations = [] {
    operations made = operations_of<T>;
    made.stand_in = nullptr;
    made.view = nullptr;
    made.list = [](const void* whole, std::size_t first, slice<part> found) {
        const T& pointer = *static_cast<const T*>(whole);
        const part inside{&shape_of<typename codec_of<T>::element>(), pointer.get(),
                          std::is_const_v<typename T::element_type>};
        return list_parts({&inside, pointer != nullptr ? 1U : 0U}, first, found);
    };
    return made;
}();

template <class T>
inline constexpr shape opened_pointer_shape =
    with_operations({type_code::optional, codec_of<T>::form.parts}, opened_pointer_operations<T>);

template <class T>
const shape& codec_of<T, family::shared_pointer>::opened_shape() noexcept {
    return opened_pointer_shape<T>;
}

} // namespace keel::inline KEEL_ABI::detail
