#pragma once

#include <keel/codec/family.hpp>
#include <keel/codec/fresh.hpp>
#include <keel/codec/input.hpp>
#include <keel/codec/output.hpp>
#include <keel/codec/path_text.hpp>
#include <keel/codec/read_over.hpp>
#include <keel/codec/shape.hpp>
#include <keel/codec/storage.hpp>
#include <keel/codec/traits.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/signature.hpp>
#include <keel/core/temporary.hpp>
#include <keel/core/text.hpp>
#include <keel/core/type_list.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/load_context.hpp>

#include <cstddef>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Writes what a user's function returned.
template <class T>
void write_computed(codec_output& out, const T& value) {
    const codec_output::origin before = out.set_origin(codec_output::origin::function);
    write_value(out, value);
    out.set_origin(before);
}

/// If the function failed, the save fails with its error.
template <class T>
void write_computed(codec_output& out, const result<T>& answer) {
    if (answer) {
        write_computed<T>(out, *answer);
    } else {
        out.fail(answer.error().code(), answer.error().reason());
    }
}

/// Writes what `compute()` returns, which is kept off the stack if it is large.
template <class T, class Compute>
void write_result_of(codec_output& out, Compute compute) {
    use_result_of(compute, [&](const auto& value) { write_computed<T>(out, value); });
}

/// The same for a value's storage.
template <class T, class Compute>
result<void> store_result_of(void* storage, Compute compute) {
    return use_result_of(compute, [&](auto&& value) {
        return store_returned<T>(storage, std::forward<decltype(value)>(value));
    });
}

/// The `keel::codec` of T. A type of this family that has none is a path.
template <class T>
constexpr auto codec_entry_of() noexcept {
    if constexpr (has_entry<T, codec_entry>) {
        return entry_of<T, codec_entry>;
    } else {
        return keel::codec(&path_codec<T>::encode, &path_codec<T>::decode);
    }
}

template <class First, class... Rest>
type_list<Rest...> all_but_first(type_list<First, Rest...>);

/// The parameters that a codec's `decode` has after the Saved value, as a `type_list`.
template <class Decode, class Saved>
constexpr auto find_decode_services() noexcept {
    if constexpr (std::is_invocable_v<const Decode&, Saved>) {
        return type_list<>{};
    } else if constexpr (has_signature<Decode>) {
        return decltype(detail::all_but_first(parameters_of<Decode>{})){};
    } else {
        static_assert(always_false<Decode>,
                      "keel: a codec's decode takes what encode gives, and then any services, with "
                      "exact types; write [](std::string key, Device& device)");
        return type_list<>{};
    }
}

/// A type with a `keel::codec`. The file knows only the type that it is saved as.
template <class T>
struct codec_of<T, family::custom> : codec_defaults {
    static constexpr auto entry = codec_entry_of<T>();
    using saved = given_by<decltype(detail::call_on(entry.encode, std::declval<const T&>()))>;
    using contents = type_list<saved>;
    using stand_in = saved;
    using services =
        decltype(find_decode_services<std::remove_const_t<decltype(entry.decode)>, saved>());
    static constexpr shape form = [] {
        shape borrowed = codec_of<saved>::form;
        borrowed.name = saved_name<T>;
        borrowed.former_names = entries_of<T, former_name>;
        return borrowed;
    }();

    static_assert(!has_member_entry<T> && !has_entry<T, property_entry>,
                  "keel: a codec saves the whole type; remove the members from its description");
    static_assert(!entry_types<T>::template contains<renaming> && !has_entry<T, converted_entry>,
                  "keel: a codec saves the whole type; move renamed, retired and converted to the "
                  "description of the type that it is saved as");

    static void write(codec_output& out, const T& value) {
        using encoded = decltype(detail::call_on(entry.encode, value));
        using decoded = decltype(call_decode(std::declval<saved&>(), load_context{}, services{}));
        if constexpr (is_instance_of<decoded, result> && services::size == 0 &&
                      !can_hold_handles<saved>() &&
                      (!std::is_reference_v<encoded> || is_surely_copyable<saved>())) {
            if (out.is_for_later()) {
                write_checked(out, value);
                return;
            }
        } else if constexpr (services::size != 0) {
            out.needs_context = true;
        } else if constexpr (is_instance_of<decoded, result>) {
            out.may_be_refused = true;
        }
        write_result_of<saved>(
            out, [&]() -> decltype(auto) { return detail::call_on(entry.encode, value); });
    }

    static bool read(codec_input& in, T& value, const plan* how) {
        const std::byte* const place = in.position();
        const auto current = [&]() -> decltype(auto) {
            return detail::call_on(entry.encode, std::as_const(value));
        };
        temporary<saved> stored;
        constexpr unsigned kept = has::setup & ~has::transients;
        const auto assign = [&value](T&& decoded) { move_into(value, std::move(decoded)); };
        return read_over<saved, kept>(in, how, stored, current) &&
               pass_decoded(in, *stored, place, assign);
    }

    /// Reads a T that does not exist yet, and passes it to `take`.
    template <class Take>
    static bool decode(codec_input& in, const plan* how, Take take) {
        const std::byte* const place = in.position();
        temporary<saved> stored;
        return read_in_place<saved>(in, how, emplace_in(stored)) && stored &&
               pass_decoded(in, *stored, place, take);
    }

    static part view(const T& value)
        requires std::is_same_v<decltype(detail::call_on(entry.encode, value)), const saved&>
    {
        return part_for(detail::call_on(entry.encode, value), true);
    }

    /// For `operations::opening`.
    static constexpr exchange_operations opening() noexcept {
        using encoded = decltype(detail::call_on(entry.encode, std::declval<const T&>()));
        exchange_operations made;
        if constexpr (can_store_returned<saved, encoded>()) {
            made.take = [](const void* source, void* storage) {
                return store_result_of<saved>(storage, [&]() -> encoded {
                    return detail::call_on(entry.encode, *static_cast<const T*>(source));
                });
            };
        }
        made.give = [](codec_input& in, void* target, void* changed) {
            return pass_decoded(in, *static_cast<saved*>(changed), in.position(), [&](T&& decoded) {
                move_into(*static_cast<T*>(target), std::move(decoded));
            });
        };
        return made;
    }

    /// There is no context here, so a `decode` that needs one cannot give the emptied value.
    static void unlink(T& value) {
        if constexpr (services::size == 0) {
            result<saved> stored = detail::call_on(entry.encode, value);
            if (stored) {
                unlink_value(*stored);
            }
            if (result<T> emptied =
                    stored ? result<T>{entry.decode(std::move(*stored))} : stored.error()) {
                return move_into(value, std::move(*emptied));
            }
        }
        if constexpr (std::is_default_constructible_v<T>) {
            move_into(value, T{});
        } else {
            static_assert(services::size == 0,
                          "keel: a failed load could not release the objects of this type, since "
                          "its codec needs the context; give the type a default constructor");
        }
    }

private:
    template <class... Services>
    static decltype(auto) call_decode(saved& stored, [[maybe_unused]] const load_context& context,
                                      type_list<Services...>) {
        return entry.decode(std::move(stored), *service_for<Services>(context)...);
    }

    /// Writes the value, and fails the save if the user's `decode` would refuse it.
    static void write_checked(codec_output& out, const T& value) {
        const auto refuse = [&](const outcome& decoded) {
            if (!decoded) {
                out.fail(decoded.error().code(), {"a load would refuse this ", saved_name<T>, ": ",
                                                  decoded.error().reason()});
            }
        };
        const auto write_and_decode = [&](auto&& encoded) {
            temporary<result<saved>> holder;
            result<saved>& stored = holder.emplace(std::forward<decltype(encoded)>(encoded));
            write_computed<saved>(out, stored);
            if (stored) {
                use_result_of([&]() -> decltype(auto) { return entry.decode(std::move(*stored)); },
                              refuse);
            }
        };
        use_result_of([&]() -> decltype(auto) { return detail::call_on(entry.encode, value); },
                      write_and_decode);
    }

    /// Calls the user's `decode`, and passes its value to `take`.
    template <class Take>
    static bool pass_decoded(codec_input& in, saved& stored, const std::byte* place, Take take) {
        if constexpr (services::size != 0) {
            if (const std::string_view missing = detail::missing_among(services{}, *in.context);
                !missing.empty()) {
                return in.fail(errc::cannot_create, lacks_service(saved_name<T>, missing, "codec"),
                               place);
            }
        }
        const auto pass = [&](auto&& given) {
            temporary<result<T>> holder;
            result<T>& decoded = holder.emplace(std::forward<decltype(given)>(given));
            return in.accept(decoded, place) && (take(std::move(*decoded)), true);
        };
        return use_result_of(
            [&]() -> decltype(auto) { return call_decode(stored, *in.context, services{}); }, pass);
    }
};

} // namespace keel::inline KEEL_ABI::detail
