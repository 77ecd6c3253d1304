#pragma once

#include <keel/core/assertion.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/error.hpp>
#include <keel/core/traits.hpp>

#include <cstring>
#include <new>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI {

template <class T>
class result;

namespace detail {

namespace bases {

/// The base of every `result`: whether it failed, and with what error. Success is a null pointer,
/// so it costs almost nothing. Copies of a failed result share one error.
class outcome {
public:
    /// What a failed result holds.
    using error_type = keel::error;

    /// Whether the operation succeeded.
    [[nodiscard]] bool has_value() const noexcept { return error_ == nullptr; }
    /// The same as `has_value()`.
    explicit operator bool() const noexcept { return has_value(); }

    /// The error. Call it only if the result has no value.
    [[nodiscard]] const error_type& error() const& {
        if (has_value()) {
            fail_assertion("keel: this result has no error; test it first");
        }
        return *error_;
    }
    /// Returns a copy, so that a reference to it does not outlive a temporary result.
    [[nodiscard]] error_type error() const&& { return error(); }

protected:
    outcome() = default;
    KEEL_COLD KEEL_API explicit outcome(error_type&& failure);
    KEEL_COLD KEEL_API explicit outcome(const error_type& failure);

    outcome(const outcome& other) noexcept : error_(other.error_) {
        if (!has_value()) {
            retain_error();
        }
    }

    KEEL_API outcome& operator=(const outcome& other) noexcept;

    ~outcome() {
        if (!has_value()) [[unlikely]] {
            release_error();
        }
    }

    void expect_value() const {
        if (!has_value()) [[unlikely]] {
            fail_for_value();
        }
    }

private:
    struct shared_error;

    KEEL_COLD KEEL_API void retain_error() const noexcept;
    KEEL_COLD KEEL_API void release_error() const noexcept;
    [[noreturn]] KEEL_COLD KEEL_API void fail_for_value() const;

    error_type* error_ = nullptr;
};

} // namespace bases

using bases::outcome;

// Only declared, for `value_for`.
void take_failure(const volatile outcome*);
void take_failure(const volatile error*);

/// Whether a `result<T>` that is made from a From holds it as its value. The standard traits would
/// instantiate a dozen classes for each such pair.
template <class From, class T>
concept value_for = !requires(From& from) { detail::take_failure(__builtin_addressof(from)); } &&
                    requires(From&& from, void (*take)(T)) { take(static_cast<From&&>(from)); };

/// Removes `result<...>` from a type, for `given_by`.
template <class Returned>
struct given_type {
    using type = Returned;
};

template <class T>
struct given_type<result<T>> {
    using type = T;
};

/// The value type of a function that returns `Returned`: T for both `result<T>` and T.
template <class Returned>
using given_by = typename given_type<std::remove_cvref_t<Returned>>::type;

/// Calls `function` and wraps what it returns in a result. A void function gives `result<void>`.
template <class Function, class... Value>
auto result_of_call(Function&& function, Value&&... value) {
    using returned = std::remove_cvref_t<decltype(std::forward<Function>(function)(
        std::forward<Value>(value)...))>;
    if constexpr (std::is_void_v<returned>) {
        std::forward<Function>(function)(std::forward<Value>(value)...);
        return result<returned>{};
    } else {
        return result<returned>{std::forward<Function>(function)(std::forward<Value>(value)...)};
    }
}

} // namespace detail

/// A value or an `error`, with the interface of std::expected. Reading the value of a failed
/// result, or the error of a successful one, calls the assertion handler.
template <class T>
class [[nodiscard]] result : public detail::outcome {
public:
    /// What a successful result holds.
    using value_type = T;

    /// A success, with `from` converted to a T.
    template <class From = T>
        requires detail::value_for<From, T>
    result(From&& from) : value_(static_cast<T>(static_cast<From&&>(from))) {}

    /// A failure with this error.
    result(error_type&& failure) : outcome(static_cast<error_type&&>(failure)) { blank(); }
    result(const error_type& failure) : outcome(failure) { blank(); }

    result(const result& other)
        requires detail::has_copy_constructor<T>
        : outcome(other) {
        if (has_value()) {
            ::new (place()) T(other.value_);
        } else {
            blank();
        }
    }

    result(result&& other) noexcept(__is_nothrow_constructible(T, T&&)) : outcome(other) {
        if (has_value()) {
            ::new (place()) T(static_cast<T&&>(other.value_));
        } else {
            blank();
        }
    }

    result& operator=(result other) // NOLINT(performance-unnecessary-value-param)
        requires detail::has_move_assignment<T>
    {
        if (has_value() && other.has_value()) {
            value_ = std::move(other.value_);
        } else if (other.has_value()) {
            ::new (place()) T(std::move(other.value_));
        } else if (has_value()) {
            value_.~T();
        }
        outcome::operator=(other);
        return *this;
    }

    ~result() {
        if (has_value()) {
            value_.~T();
        }
    }

    /// The value. If there is none, it calls the assertion handler with the error's message.
    T& value() & { return held(*this); }
    const T& value() const& { return held(*this); }
    /// Returns a copy, so that `for (auto& item : *load<...>(...))` does not outlive the value.
    T value() && { return static_cast<T&&>(held(*this)); }
    T value() const&& { return held(*this); }

    /// The same as `value()`. Unlike that of std::expected, it is checked.
    T& operator*() & { return held(*this); }
    const T& operator*() const& { return held(*this); }
    T operator*() && { return static_cast<T&&>(held(*this)); }
    T operator*() const&& { return held(*this); }
    /// Reaches a member of the value. It is checked, as `value()` is.
    T* operator->() { return &held(*this); }
    const T* operator->() const { return &held(*this); }

    /// The value, or `fallback` if there is an error.
    template <class Fallback = T>
    [[nodiscard]] T value_or(Fallback&& fallback) const& {
        return has_value() ? value_ : static_cast<T>(std::forward<Fallback>(fallback));
    }
    template <class Fallback = T>
    [[nodiscard]] T value_or(Fallback&& fallback) && {
        return has_value() ? std::move(value_) : static_cast<T>(std::forward<Fallback>(fallback));
    }

    /// Passes the value to `next`, which returns a result. An error passes through.
    template <class Function>
    auto and_then(Function&& next)
        const& -> decltype(std::forward<Function>(next)(std::declval<const T&>())) {
        return has_value() ? std::forward<Function>(next)(**this) : error();
    }
    template <class Function>
    auto and_then(Function&& next) && -> decltype(std::forward<Function>(next)(std::declval<T>())) {
        return has_value() ? std::forward<Function>(next)(std::move(**this)) : error();
    }

    /// Like `and_then`, for a function that cannot fail.
    template <class Function>
    auto transform(Function&& change) const& {
        return has_value() ? detail::result_of_call(std::forward<Function>(change), **this)
                           : error();
    }
    template <class Function>
    auto transform(Function&& change) && {
        return has_value()
                   ? detail::result_of_call(std::forward<Function>(change), std::move(**this))
                   : error();
    }

    /// Passes the error to `recover`, which returns a result. A value passes through.
    template <class Function>
    result or_else(Function&& recover) const& {
        return has_value() ? *this : result(std::forward<Function>(recover)(error()));
    }
    template <class Function>
    result or_else(Function&& recover) && {
        return has_value() ? std::move(*this) : result(std::forward<Function>(recover)(error()));
    }

private:
    static auto& held(auto& self) {
        self.expect_value();
        return self.value_;
    }

    void* place() noexcept {
        return const_cast<void*>(static_cast<const void*>(__builtin_addressof(value_)));
    }

    /// Zeroes the unused value of a failed result. Otherwise GCC warns, in users' code, that it may
    /// be used uninitialised.
    void blank() noexcept { std::memset(place(), 0, sizeof(T)); }

    /// Not a std::optional, each of which takes the compiler several milliseconds.
    union {
        T value_;
    };
};

/// Success or an `error`.
template <>
class [[nodiscard]] result<void> : public detail::outcome {
public:
    /// A success holds nothing.
    using value_type = void;

    result() = default;
    /// A failure with this error.
    result(error_type&& failure) : outcome(static_cast<error_type&&>(failure)) {}
    result(const error_type& failure) : outcome(failure) {}

    /// Does nothing on success. On failure, it calls the assertion handler with the error's
    /// message.
    void value() const { expect_value(); }

    /// On success, calls `next`, which returns a result. An error passes through.
    template <class Function>
    auto and_then(Function&& next) const -> decltype(std::forward<Function>(next)()) {
        return has_value() ? std::forward<Function>(next)() : error();
    }

    /// Like `and_then`, for a function that cannot fail.
    template <class Function>
    auto transform(Function&& change) const {
        return has_value() ? detail::result_of_call(std::forward<Function>(change)) : error();
    }

    /// Passes the error to `recover`, which returns a result. A success passes through.
    template <class Function>
    result or_else(Function&& recover) const {
        return has_value() ? *this : result(std::forward<Function>(recover)(error()));
    }
};

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/core/result.ipp>
#endif
