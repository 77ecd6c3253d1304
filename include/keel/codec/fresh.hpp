#pragma once

#include <keel/codec/class_codec.hpp>
#include <keel/codec/elements.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/input.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/temporary.hpp>
#include <keel/core/type_list.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/load_context.hpp>

#include <cstddef>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

// Reads a value that does not exist yet, such as the next element of a vector.

namespace keel::inline KEEL_ABI::detail {

/// Whether a load creates a T with its default constructor.
template <class T>
concept starts_by_default = __is_constructible(T) && !has_constructor<T>;

/// Whether `read_in_place` can make a T.
template <class T>
constexpr bool can_start() noexcept {
    constexpr family kind = family_of<T>();
    if constexpr (starts_by_default<T> || kind == family::custom) {
        return true;
    } else if constexpr (has_constructor<T>) {
        return std::is_move_constructible_v<T>;
    } else if constexpr (kind == family::variant || kind == family::tuple || is_std_array<T>) {
        return []<class... Parts>(type_list<Parts...>) {
            return (can_start<Parts>() && ...);
        }(typename codec_of<T>::contents{});
    } else {
        return false;
    }
}

/// A `place` function for `read_in_place` that calls `holder.emplace`.
template <class Holder>
auto emplace_in(Holder& holder) noexcept {
    return [&holder](auto&&... arguments) -> auto& {
        return holder.emplace(std::forward<decltype(arguments)>(arguments)...);
    };
}

/// Creates a T and reads it. `place` gets the arguments of a constructor, constructs the T where it
/// is to stay, and returns a reference to it.
template <class T, class Place>
[[nodiscard]] bool read_in_place(codec_input& in, const plan* how, Place place);

/// Reads each part of a pair, a tuple or an array, and then makes the whole from them.
template <class T, class Place, std::size_t... Index>
[[nodiscard]] bool read_piecewise(codec_input& in, const plan* how, Place place,
                                  std::index_sequence<Index...>) {
    temporary<std::tuple<std::optional<std::tuple_element_t<Index, T>>...>> held;
    auto& parts = held.emplace();
    const auto read_part = [&]<class Part>(std::optional<Part>& part, std::size_t index) {
        const plan* const its_plan = part_of(how, is_std_array<T> ? 0 : index);
        return read_in_place<Part>(in, its_plan, emplace_in(part)) || in.blame_element(index);
    };
    auto read_parts = [&] { return (read_part(std::get<Index>(parts), Index) && ...); };
    const elements_filler fill = [](codec_input& from, void* read, const plan*, std::size_t count) {
        return count == sizeof...(Index)
                   ? (*static_cast<decltype(read_parts)*>(read))()
                   : from.fail(errc::cannot_create,
                               "this array has another length, and its elements have no default; "
                               "put it in a struct whose constructor fills it");
    };
    if (!(is_reshaped(how) ? read_reshaped(in, &read_parts, *how, fill) : read_parts())) {
        return false;
    }
    if constexpr (fits_on_stack<T>) {
        place(T{std::move(*std::get<Index>(parts))...});
    } else {
        heap_optional<T> whole;
        place(std::move(
            whole.emplace_result([&] { return T{std::move(*std::get<Index>(parts))...}; })));
    }
    return true;
}

/// Reads a value that has just been constructed. It counts as fresh even if the object that it lies
/// in does not, as when a stream sends an object again.
template <class T>
[[nodiscard]] bool read_new(codec_input& in, T& value, const plan* how) {
    if constexpr (family_of<T>() == family::record) {
        if (!in.is_fresh && in.children != nullptr) [[unlikely]] {
            in.is_fresh = true;
            const bool is_read = read_value<T>(in, value, how);
            in.is_fresh = false;
            return is_read;
        }
    }
    return codec_of<T>::read(in, value, how);
}

template <class T, class Place>
bool read_in_place(codec_input& in, const plan* how, Place place) {
    if constexpr (starts_by_default<T> && family_of<T>() != family::record) {
        return codec_of<T>::read(in, place(), how);
    } else if constexpr (starts_by_default<T>) {
        return read_new<T>(in, place(), how);
    } else if constexpr (family_of<T>() == family::custom || family_of<T>() == family::variant) {
        return codec_of<T>::decode(in, how, place);
    } else if constexpr (has_constructor<T>) {
        const std::string_view missing = missing_service<T>(*in.context);
        if (!missing.empty()) {
            return in.fail(errc::cannot_create, lacks_service(saved_name<T>, missing));
        }
        if constexpr (fits_on_stack<T>) {
            return read_new<T>(in, place(construct<T>(*in.context)), how);
        } else {
            heap_optional<T> made;
            made.emplace_result([&] { return construct<T>(*in.context); });
            return read_new<T>(in, place(std::move(*made)), how);
        }
    } else if constexpr (family_of<T>() == family::tuple || is_std_array<T>) {
        return read_piecewise<T>(in, how, place, std::make_index_sequence<std::tuple_size_v<T>>{});
    } else {
        static_assert(always_false<T>, "keel: a load must create this type, which has no default "
                                       "constructor; add keel::constructor to its description");
        return false;
    }
}

} // namespace keel::inline KEEL_ABI::detail
