#pragma once

// How each kind of argument waits in a queue, so that a queued call never gets a dangling pointer.

#include <keel/core/config.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/memory.hpp>
#include <keel/core/type_list.hpp>
#include <keel/signal/borrowing.hpp>
#include <keel/signal/target.hpp>

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

template <class T>
concept c_string = type_list<const char*, const wchar_t*, const char8_t*, const char16_t*,
                             const char32_t*>::contains<T>;

/// Owns a copy of an array. It is used in place of std::vector, which is slow to compile.
template <class Element>
class element_copy {
public:
    element_copy(const Element* first, std::size_t count) : element_copy() {
        if (first != nullptr) {
            data_ =
                static_cast<Element*>(allocate_memory(count * sizeof(Element), alignof(Element)));
            for (; size_ < count; ++size_) {
                ::new (static_cast<void*>(data_ + size_)) Element(first[size_]);
            }
        }
    }

    element_copy(element_copy&& other) noexcept
        : data_(detail::exchange(other.data_, nullptr)), size_(detail::exchange(other.size_, 0)) {}

    ~element_copy() {
        while (size_ != 0) {
            data_[--size_].~Element();
        }
        free_memory(static_cast<void*>(data_), alignof(Element));
    }

    [[nodiscard]] const Element* data() const noexcept { return data_; }
    [[nodiscard]] std::size_t size() const noexcept { return size_; }

private:
    element_copy() = default;

    Element* data_ = nullptr;
    std::size_t size_ = 0;
};

/// An argument of type T in a queue. `lock()` gives something that tests false if the call must be
/// dropped, and `get(lock())` gives the argument.
template <class T>
struct queued_argument {
    static_assert(!is_borrowing<T>(),
                  "keel: a queued call could outlive what this argument points to, itself or "
                  "through a field or an element; use a value or a keel::ref there, or promise "
                  "that it lasts with keel::untracked or keel::is_safe_to_queue");

    explicit queued_argument(T&& given) : kept(std::move(given)) {}
    static bool lock() noexcept { return true; }
    T&& get(bool) noexcept { return std::move(kept); }

    T kept;
};

/// A view's elements are copied.
template <class View>
    requires text_view<View> || (span_view<View> && std::is_const_v<typename View::element_type> &&
                                 !is_borrowing<typename View::value_type>())
struct queued_argument<View> {
    explicit queued_argument(View given) : kept(given.data(), given.size()) {}
    static bool lock() noexcept { return true; }
    [[nodiscard]] View get(bool) const noexcept { return View{kept.data(), kept.size()}; }

    element_copy<typename View::value_type> kept;
};

/// A C string's characters are copied.
template <class Letter>
    requires c_string<const Letter*>
struct queued_argument<const Letter*> {
    explicit queued_argument(const Letter* given) : kept(given, size_of(given)) {}
    static bool lock() noexcept { return true; }
    [[nodiscard]] const Letter* get(bool) const noexcept { return kept.data(); }

    static std::size_t size_of(const Letter* text) noexcept {
        std::size_t length = 0;
        while (text != nullptr && text[length] != Letter{}) {
            ++length;
        }
        return length + 1;
    }

    element_copy<Letter> kept;
};

/// A pointer to an object or a receiver waits as a weak handle. The call is dropped if that
/// expires.
template <tracked T>
struct queued_argument<T*> {
    using watch_type = decltype(keel_watch(std::declval<T&>()));

    struct locked {
        decltype(std::declval<const watch_type&>().lock()) target;
        bool was_null;

        explicit operator bool() const noexcept { return was_null || static_cast<bool>(target); }
    };

    explicit queued_argument(T* given)
        : kept(given == nullptr ? watch_type{} : keel_watch(*given)), was_null(given == nullptr) {}

    [[nodiscard]] locked lock() const noexcept {
        return was_null ? locked{{}, true} : locked{kept.lock(), false};
    }
    static T* get(const locked& lock) noexcept {
        return lock.was_null ? nullptr : __builtin_addressof(*lock.target);
    }

    watch_type kept;
    bool was_null;
};

/// Whether a C string is followed by an integer. That may be the length of a text with no
/// terminating zero, so the text cannot be copied safely.
template <class... Parameters>
inline constexpr bool has_counted_string = false;

template <class First, class Second, class... Others>
inline constexpr bool has_counted_string<First, Second, Others...> =
    (c_string<First> && std::is_integral_v<Second> && sizeof(Second) > 1) ||
    has_counted_string<Second, Others...>;

} // namespace keel::inline KEEL_ABI::detail
