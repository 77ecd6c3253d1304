#pragma once

#include <keel/core/config.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/inline_optional.hpp>
#include <keel/core/memory.hpp>

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

// Keeps large values of the user's types off the stack.

namespace keel::inline KEEL_ABI::detail {

/// Whether keel may keep a T in a local variable.
template <class T>
inline constexpr bool fits_on_stack = sizeof(T) <= 1024;

/// Like `inline_optional`, but with the value on the heap.
template <class T>
class heap_optional {
public:
    heap_optional() = default;
    heap_optional(const heap_optional&) = delete;
    heap_optional& operator=(const heap_optional&) = delete;
    ~heap_optional() { reset(); }

    /// Holds what `make()` returns. The value is built in place, so T need not be movable.
    template <class Make>
    T& emplace_result(Make&& make) {
        return place([&](void* address) { return ::new (address) T(make()); });
    }

    template <class... Arguments>
    T& emplace(Arguments&&... arguments) {
        return place([&](void* address) {
            return ::new (address) T(std::forward<Arguments>(arguments)...);
        });
    }

    void reset() noexcept {
        if (T* const old = detail::exchange(value_, nullptr)) {
            old->~T();
            free_memory(old, alignof(T));
        }
    }

    explicit operator bool() const noexcept { return value_ != nullptr; }
    T& operator*() const noexcept { return *value_; }
    T* operator->() const noexcept { return value_; }

private:
    template <class Construct>
    T& place(Construct construct) {
        reset();
        raw_memory memory{sizeof(T), alignof(T)};
        value_ = construct(memory.address());
        memory.keep();
        return *value_;
    }

    T* value_ = nullptr;
};

/// Use it in place of a local `std::optional<T>`, where T is the user's and may be large.
template <class T>
using temporary = std::conditional_t<fits_on_stack<T>, inline_optional<T>, heap_optional<T>>;

} // namespace keel::inline KEEL_ABI::detail
