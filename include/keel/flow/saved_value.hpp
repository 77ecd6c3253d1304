#pragma once

#include <keel/core/config.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/core/names.hpp>
#include <keel/core/result.hpp>
#include <keel/flow/value_codec.hpp>
#include <keel/object/weak.hpp>
#include <keel/reflect/entries.hpp>
#include <keel/value/value.hpp>

#include <concepts>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI {
namespace detail {

/// Whether the type of this name is one of the standard library's views, such as std::span, or a
/// standard container of them. A function that takes one does not count.
constexpr bool names_view(std::string_view type) noexcept {
    constexpr auto none = std::string_view::npos;
    return type.starts_with("std::") && type.find('(') == none &&
           (type.find("::span<") != none || type.find("string_view") != none ||
            type.find("::initializer_list<") != none);
}

/// Fails for a value that would dangle if it were kept.
KEEL_API result<void> check_can_wait(const value& given);

/// Calls `replace` with `given`, or if that is a compound, with each item in it and in the
/// compounds inside it. `replace` returns the item's replacement, or an empty value to keep it. The
/// result is a changed copy of `given`, or an empty value if nothing was replaced. Bools, numbers,
/// strings and enums refer to nothing, and so are passed over.
KEEL_API value with_items_replaced(const value& given, function_ref<value(const value&)> replace,
                                   int depth = 0);

} // namespace detail

namespace flow {

/// A `value` that can be a saved field. It keeps what it is given, with its type. So a `ref` owns
/// its object, and a `weak` does not. A pointer or a reference to an object becomes a `weak`.
class saved_value {
public:
    saved_value() = default;

    /// Takes anything that a `value` can be made from, except for a view such as std::span.
    template <class T>
        requires(!std::is_same_v<std::remove_cvref_t<T>, saved_value> &&
                 std::is_constructible_v<value, T>)
    saved_value(T&& given) // NOLINT(bugprone-forwarding-reference-overload)
        : held_(to_value(std::forward<T>(given))) {}

    /// The value that it holds, which may be empty.
    [[nodiscard]] const value& get() const noexcept { return held_; }

    /// A template, so that the codec is compiled only in a file that saves a `saved_value`.
    template <std::same_as<saved_value> Self>
    friend constexpr auto describe(tag<Self>) {
        return keel::codec(&encode<Self>, &decode<Self>);
    }

private:
    template <class T>
    static value to_value(T&& given) {
        using kept = detail::owning<T>;
        static_assert(!detail::names_view(detail::type_name<kept>),
                      "keel: a view would dangle while it waits in a graph; give a container or a "
                      "keel::shared_array");
        if constexpr (detail::is_instance_of<kept, ref> &&
                      !std::is_same_v<kept, std::remove_cvref_t<T>>) {
            return weak<typename kept::element_type>{detail::to_owning(std::forward<T>(given))};
        } else {
            return unnested(value(std::forward<T>(given)));
        }
    }

    /// If `given` holds a `saved_value`, gives the value inside that. A slot that takes a `value`
    /// gets such a one from a `signal<saved_value>`.
    KEEL_API static value unnested(value given);

    template <class Self>
    static std::optional<detail::any_choice<Self>> encode(const Self& source) {
        return source.held_.has_value() ? std::optional{detail::any_choice<Self>{source.held_}}
                                        : std::nullopt;
    }

    template <class Self>
    static Self decode(std::optional<detail::any_choice<Self>> source) {
        return source ? Self{std::move(source->held)} : Self{};
    }

    value held_;
};

} // namespace flow
} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/flow/saved_value.ipp>
#endif
