#pragma once

#include <keel/codec/decoder.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/fresh.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/signature.hpp>
#include <keel/core/temporary.hpp>
#include <keel/core/type_list.hpp>
#include <keel/reflect/description.hpp>

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Writes what a user's function returned.
template <class T>
void write_computed(encoder& out, const T& value) {
    const encoder::origin before = out.set_origin(encoder::origin::function);
    write_value(out, value);
    out.set_origin(before);
}

/// A function that fails refuses the save.
template <class T>
void write_computed(encoder& out, const result<T>& answer) {
    if (answer) {
        write_computed<T>(out, *answer);
    } else {
        out.fail(answer.error().code(), answer.error().reason());
    }
}

/// Writes what `compute()` returns, which is kept off the stack if it is large.
template <class T, class Compute>
void write_result_of(encoder& out, Compute compute) {
    using returned = decltype(compute());
    if constexpr (std::is_reference_v<returned> || fits_on_stack<returned>) {
        write_computed<T>(out, compute());
    } else {
        write_computed<T>(out, heap_optional<std::remove_cv_t<returned>>{}.emplace_result(compute));
    }
}

/// A type with a `keel::codec`. The file knows only the type that it is saved as.
template <class T>
struct codec_of<T, family::custom> : codec_defaults {
    static constexpr auto entry = entry_of<T, codec_entry>;
    using saved = given_by<decltype(detail::call_on(entry.encode, std::declval<const T&>()))>;
    using contents = type_list<saved>;
    using stand_in = saved;
    static constexpr shape form = [] {
        shape borrowed = codec_of<saved>::form;
        borrowed.name = saved_name<T>;
        borrowed.former_names = entries_of<T, former_name>;
        return borrowed;
    }();

    static_assert(!has_entry<T, member_entry> && !has_entry<T, property_entry>,
                  "keel: a codec saves the whole type; remove the members from its description");
    static_assert(!entry_types<T>::template contains<renaming> && !has_entry<T, converted_entry>,
                  "keel: a codec saves the whole type; move renamed, retired and converted to the "
                  "description of the type that it is saved as");

    static void write(encoder& out, const T& value) {
        write_result_of<saved>(
            out, [&]() -> decltype(auto) { return detail::call_on(entry.encode, value); });
    }

    static bool read(decoder& in, T& value, const plan* how) {
        return decode(in, how, [&value](T&& decoded) { replace(value, std::move(decoded)); });
    }

    /// Passes the loaded T to `take`.
    template <class Take>
    static bool decode(decoder& in, const plan* how, Take take) {
        const std::byte* const place = in.position();
        return read_and_pass<saved>(in, how, [&](saved&& stored) {
            const auto pass = [&](result<T>& decoded) {
                return in.accept(decoded, place) && (take(std::move(*decoded)), true);
            };
            using returned = decltype(entry.decode(std::move(stored)));
            if constexpr (fits_on_stack<T> || std::is_reference_v<returned>) {
                result<T> decoded = entry.decode(std::move(stored));
                return pass(decoded);
            } else {
                heap_optional<std::remove_cv_t<returned>> made;
                made.emplace_result([&] { return entry.decode(std::move(stored)); });
                return pass(heap_optional<result<T>>{}.emplace(std::move(*made)));
            }
        });
    }

    static part view(const T& value)
        requires std::is_same_v<decltype(detail::call_on(entry.encode, value)), const saved&>
    {
        return part_for(detail::call_on(entry.encode, value), true);
    }

    static void unlink(T& value) {
        result<saved> stored = detail::call_on(entry.encode, value);
        if (stored) {
            unlink_value(*stored);
        }
        if (result<T> emptied =
                stored ? result<T>{entry.decode(std::move(*stored))} : stored.error()) {
            replace(value, std::move(*emptied));
        } else if constexpr (std::is_default_constructible_v<T>) {
            replace(value, T{});
        }
    }

private:
    /// A class with a const member cannot be assigned to, but can be made again where it stands.
    static void replace(T& value, T&& other) {
        if constexpr (std::is_move_assignable_v<T>) {
            value = std::move(other);
        } else {
            // noexcept: if the move threw, `value` would be destroyed twice.
            [&]() noexcept { // NOLINT(bugprone-exception-escape)
                std::destroy_at(std::addressof(value));
                std::construct_at(std::addressof(value), std::move(other));
            }();
        }
    }
};

} // namespace keel::inline KEEL_ABI::detail
