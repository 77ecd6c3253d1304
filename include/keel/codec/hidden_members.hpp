#pragma once

#include <keel/codec/output.hpp>
#include <keel/core/config.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/type_list.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/fields.hpp>
#include <keel/reflect/left_out.hpp>
#include <keel/reflect/member_padding.hpp>

#include <string>
#include <string_view>

// The forgotten members that fail a save and not the build. A type's `shape::padding_checks`
// are for the descriptions that the compiler cannot prove to be complete.

namespace keel::inline KEEL_ABI::detail {

/// Says that the description of the class `name` leaves out `member`, which is empty if unknown.
KEEL_COLD KEEL_API std::string omission_message(std::string_view name, std::string_view member);

/// Fails the save of such a class.
KEEL_COLD KEEL_API void refuse_omission(codec_output& out, std::string_view name,
                                        const omission& found);

/// Whether T is no object class, and its description can and must be checked at run time.
template <class T>
concept unproven_plain_class = described<T> && !requires { typename T::keel_base; } &&
                               has_visible_padding<T> && plain_omission<T>.unproven_size != 0;

/// The check of such a class, or else null.
template <class T>
inline constexpr const padding_check* plain_check = nullptr;

template <unproven_plain_class T>
inline constexpr const padding_check* plain_check<T> =
    &padding_check_of<T, T, void, plain_omission<T>.unproven_size>::value;

/// The Checks as a table.
template <const padding_check*... Checks>
struct check_list {
    static constexpr const padding_check* checks[]{Checks...};
    static constexpr slice<const padding_check* const> all{checks, sizeof...(Checks)};
};

/// The checks of a struct whose description is made of those of the Sources.
template <class Sources>
inline constexpr slice<const padding_check* const> struct_checks{};

template <class... Sources>
    requires(unproven_plain_class<Sources> || ...)
inline constexpr slice<const padding_check* const> struct_checks<type_list<Sources...>> =
    check_list<plain_check<Sources>...>::all;

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/codec/hidden_members.ipp>
#endif
