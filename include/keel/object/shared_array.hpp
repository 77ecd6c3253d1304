#pragma once

#include <keel/core/assertion.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/memory.hpp>
#include <keel/core/module_links.hpp>
#include <keel/core/traits.hpp>
#include <keel/object/ref.hpp>

#include <compare>
#include <cstddef>
#include <initializer_list>
#include <new>
#include <span> // also declares std::size and std::begin
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

/// The header of a shared array. Its elements follow it in the same allocation.
struct array_block : cleanup {
    counter owners;
    /// A weak count, which keeps the allocation but not the elements. All the owners together hold
    /// one, and so does each stream writer that has sent the array.
    counter watchers;
    std::size_t size = 0;
    std::size_t alignment = 0;
    void* elements = nullptr;
    void (*destroy_elements)(array_block&) noexcept = nullptr; // null if that is trivial
    /// Keeps the module of `destroy_elements` loaded.
    module_links code;

    friend void keel_retain(array_block& block) noexcept { block.owners.retain(); }

    friend void keel_release(array_block& block) noexcept {
        if (block.owners.release()) {
            block.destroy();
        }
    }

    void stop_watching() noexcept {
        if (watchers.release()) {
            free_memory(this, alignment);
        }
    }

    /// Sets `destroy_elements` to a function of the module `home`. See `allocate_array`.
    KEEL_API void set_destructor(void (*function)(array_block&) noexcept, code_module& home,
                                 const void* holder);

private:
    /// Arrays may hold arrays, in a chain of any length, so this goes through `teardown`.
    KEEL_NOINLINE KEEL_API void destroy() noexcept;
};

using array_ptr = counted_ptr<array_block>;

/// Room for `capacity` elements, none of them made yet. `holder` is the address of the first
/// handle, if that may be a static variable of a plugin: see `code_module::pin`.
template <class T>
array_ptr allocate_array(std::size_t capacity, [[maybe_unused]] const void* holder = nullptr) {
    constexpr std::size_t head = (sizeof(array_block) + alignof(T) - 1) / alignof(T) * alignof(T);
    expects(capacity <= (~std::size_t{0} - head) / sizeof(T), "keel: a shared_array is too large");
    void* const memory = allocate_memory(head + (capacity * sizeof(T)), alignof(T));
    auto* const block = ::new (memory) array_block;
    block->alignment = alignof(T);
    block->elements = static_cast<std::byte*>(memory) + head;
    array_ptr made = array_ptr::adopt(block);
    if constexpr (!has_trivial_destructor<T>) {
        const auto destroy = [](array_block& full) noexcept {
            while (full.size != 0) {
                static_cast<T*>(full.elements)[--full.size].~T();
            }
        };
        block->set_destructor(destroy, this_module, holder);
    }
    return made;
}

/// Makes the next element. The block counts it only once its constructor has returned.
template <class T, class... Arguments>
T& append_element(array_block& block, Arguments&&... arguments) {
    void* const place = static_cast<T*>(block.elements) + block.size;
    T* const made = ::new (place) T(std::forward<Arguments>(arguments)...);
    ++block.size;
    return *made;
}

} // namespace detail

/// An array that never changes, and whose copies share one allocation: for vertices, keyframes and
/// the like. A file holds it once however many fields share it, and they share it again on load.
template <class T>
class shared_array {
public:
    /// The type of the elements.
    using value_type = T;
    /// The type that `size` returns.
    using size_type = std::size_t;
    /// A plain pointer. It is valid while any copy of the array lives.
    using iterator = const T*;
    /// The same as `iterator`, because the elements never change.
    using const_iterator = const T*;

    constexpr shared_array() noexcept = default;

    /// A new array with copies of these elements.
    shared_array(std::initializer_list<T> elements)
        : shared_array(std::span<const T>{elements.begin(), elements.size()}) {}

    /// Copies the elements of a vector, a span or any other sized range.
    template <class Range>
        requires(!std::is_same_v<Range, shared_array>) &&
                requires(const Range& range) { std::size(range), T(*std::begin(range)); }
    explicit shared_array(const Range& elements) {
        if (std::size(elements) != 0) {
            pointer_ = detail::allocate_array<T>(std::size(elements), this);
            for (const auto& each : elements) {
                detail::append_element<T>(*pointer_.get(), each);
            }
        }
    }

    /// Builds the elements in place: element `index` is `generate(index)`.
    template <class Generator>
        requires std::is_invocable_r_v<T, Generator&, std::size_t>
    shared_array(std::size_t count, Generator generate) {
        if (count != 0) {
            pointer_ = detail::allocate_array<T>(count, this);
            for (std::size_t index = 0; index < count; ++index) {
                detail::append_element<T>(*pointer_.get(), generate(index));
            }
        }
    }

    /// The address of the first element, or null if the array is empty.
    [[nodiscard]] const T* data() const noexcept {
        return empty() ? nullptr : static_cast<const T*>(pointer_.get()->elements);
    }
    /// How many elements it has.
    [[nodiscard]] std::size_t size() const noexcept { return empty() ? 0 : pointer_.get()->size; }
    /// Whether it has no elements.
    [[nodiscard]] bool empty() const noexcept { return pointer_.get() == nullptr; }
    /// The start of the elements.
    [[nodiscard]] const T* begin() const noexcept { return data(); }
    /// One past the last element.
    [[nodiscard]] const T* end() const noexcept { return data() + size(); }

    /// One element. The index must be less than `size()`, and is not checked.
    const T& operator[](std::size_t index) const noexcept {
        return static_cast<const T*>(pointer_.get()->elements)[index];
    }

    /// How many arrays share these elements, or zero if there are none.
    [[nodiscard]] long use_count() const noexcept {
        return empty() ? 0 : static_cast<long>(pointer_.get()->owners.owners());
    }

    /// Makes this array empty. Its copies keep their elements.
    void reset() noexcept { pointer_ = {}; }

    /// As with the other handles, arrays are equal if they are the same array.
    bool operator==(const shared_array& other) const noexcept {
        return pointer_.get() == other.pointer_.get();
    }

    /// Orders by address, not by the elements, so the order differs from run to run.
    std::strong_ordering operator<=>(const shared_array& other) const noexcept {
        return std::compare_three_way{}(pointer_.get(), other.pointer_.get());
    }

private:
    friend detail::handles;

    detail::array_ptr pointer_;
};

template <class Range>
shared_array(const Range&) -> shared_array<typename Range::value_type>;

} // namespace keel::inline KEEL_ABI

template <class T>
struct std::hash<keel::shared_array<T>> {
    std::size_t operator()(const keel::shared_array<T>& handle) const noexcept {
        return std::hash<const void*>{}(keel::detail::handles::pointer(handle).get());
    }
};

#if KEEL_INCLUDE_BODIES
#include <keel/object/shared_array.ipp>
#endif
