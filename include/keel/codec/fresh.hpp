#pragma once

#include <keel/codec/decoder.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/type_list.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/load_context.hpp>

#include <cstddef>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

// Reads a value that does not exist yet, such as the next element of a vector.

namespace keel::inline KEEL_ABI::detail {

template <class T>
concept starts_by_default = std::is_default_constructible_v<T> && !has_constructor<T>;

/// A T to read into, for a type that does not simply start by default. Empty after a failure.
template <class T>
std::optional<T> make_blank(decoder& in) {
    if constexpr (starts_by_default<T>) {
        return std::optional<T>{std::in_place};
    } else if constexpr (has_constructor<T>) {
        if (const std::string_view missing = missing_service<T>(in.context); !missing.empty()) {
            in.fail(errc::cannot_create, lacks_service(saved_name<T>, missing));
            return std::nullopt;
        }
        return construct<T>(in.context);
    } else if constexpr (family_of<T>() == family::tuple || is_std_array<T>) {
        return [&]<std::size_t... Index>(std::index_sequence<Index...>) -> std::optional<T> {
            std::tuple parts{make_blank<std::tuple_element_t<Index, T>>(in)...};
            if ((std::get<Index>(parts).has_value() && ...)) {
                return T{std::move(*std::get<Index>(parts))...};
            }
            return std::nullopt;
        }(std::make_index_sequence<std::tuple_size_v<T>>{});
    } else if constexpr (family_of<T>() == family::variant) {
        if (auto first = make_blank<std::variant_alternative_t<0, T>>(in)) {
            return T{std::in_place_index<0>, std::move(*first)};
        }
        return std::nullopt;
    } else {
        static_assert(always_false<T>, "keel: a load must create this type, which has no default "
                                       "constructor; add keel::constructor to its description");
        return std::nullopt;
    }
}

/// `place` constructs the T from its arguments, where it is to stay, and returns a reference.
template <class T, class Place>
[[nodiscard]] bool read_in_place(decoder& in, const plan* how, Place place) {
    if constexpr (starts_by_default<T>) {
        return read_value<T>(in, place(), how);
    } else if constexpr (family_of<T>() == family::custom) {
        return codec_of<T>::decode(in, how, place);
    } else {
        std::optional<T> blank = make_blank<T>(in);
        return blank && read_value<T>(in, place(std::move(*blank)), how);
    }
}

/// A `place` for anything that has `emplace`.
template <class Holder>
auto emplace_in(Holder& holder) noexcept {
    return [&holder](auto&&... arguments) -> auto& {
        return holder.emplace(std::forward<decltype(arguments)>(arguments)...);
    };
}

/// Reads a T and passes it to `take`, which returns whether all is well.
template <class T, class Take>
[[nodiscard]] bool read_and_pass(decoder& in, const plan* how, Take take) {
    std::optional<T> value;
    return read_in_place<T>(in, how, emplace_in(value)) && value && take(std::move(*value));
}

} // namespace keel::inline KEEL_ABI::detail
