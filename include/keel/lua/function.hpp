#pragma once

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/inspect/type_details.hpp>
#include <keel/value/data_type.hpp>
#include <keel/value/value.hpp>

#include <array>
#include <span>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI::lua {

class function;

namespace detail {

class frame;
struct kept_function;

/// Where a Lua value is to go: to `callable` if that is set, or else to `converted` as a `type`.
/// With neither, it is dropped.
struct destination {
    data_type type = {};
    value* converted = nullptr;
    function* callable = nullptr;
};

/// Converts the value at `index`, and stores it.
KEEL_API result<void> deliver(frame& here, int index, const destination& to);

/// Gives as a T what `fetch(const destination&)` stores.
template <class T, class Fetch>
result<T> receive(const Fetch& fetch) {
    if constexpr (std::is_void_v<T>) {
        return fetch(destination{});
    } else if constexpr (std::is_same_v<T, function>) {
        T found;
        const result<void> status = fetch(destination{.callable = &found});
        return status ? result<T>{std::move(found)} : status.error();
    } else {
        value found;
        const result<void> status = fetch(destination{data_type_of<T>(), &found});
        return status ? found.as<T>() : status.error();
    }
}

} // namespace detail

/// A Lua function that C++ keeps, to call later. `run`, `get`, `global` and `call` give one.
///
///     const keel::result<void> done = update(guard, seconds);
///
/// Copies are cheap. It may outlive its state, and then each call is an error.
class function {
public:
    /// An empty one, whose calls are errors.
    function() = default;
    /// For the adapter.
    KEEL_API explicit function(detail::kept_function& kept) noexcept;

    KEEL_API function(const function& other) noexcept;
    function(function&& other) noexcept : kept_(std::exchange(other.kept_, nullptr)) {}
    function& operator=(function other) noexcept {
        std::swap(kept_, other.kept_);
        return *this;
    }
    KEEL_API ~function();

    /// False if it is empty, or its state has been closed.
    KEEL_API explicit operator bool() const noexcept;

    /// Calls it in protected mode, with the arguments as `push` gives them, and converts its first
    /// result to a T.
    template <class T = void, class... Arguments>
    result<T> call(Arguments&&... arguments) const {
        const std::array<value, sizeof...(Arguments)> given{
            value(std::forward<Arguments>(arguments))...};
        return detail::receive<T>([&](const detail::destination& to) {
            return call_into({given.data(), given.size()}, to);
        });
    }

    /// `call`, with no result.
    template <class... Arguments>
    result<void> operator()(Arguments&&... arguments) const {
        return call(std::forward<Arguments>(arguments)...);
    }

private:
    KEEL_API result<void> call_into(std::span<const value> arguments,
                                    const detail::destination& to) const;

    detail::kept_function* kept_ = nullptr;
};

} // namespace keel::inline KEEL_ABI::lua

#if KEEL_INCLUDE_BODIES
#include <keel/lua/function.ipp>
#endif
