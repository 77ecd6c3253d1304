#pragma once

#include <keel/codec/associative_traits.hpp>
#include <keel/codec/container_editors.hpp>
#include <keel/codec/custom.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/fresh.hpp>
#include <keel/codec/input.hpp>
#include <keel/codec/output.hpp>
#include <keel/codec/shape.hpp>
#include <keel/codec/storage.hpp>
#include <keel/codec/traits.hpp>
#include <keel/core/config.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/result.hpp>
#include <keel/core/signature.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/type_list.hpp>
#include <keel/object/shared_array.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/fields.hpp>
#include <keel/reflect/reflected_fields.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string>
#include <type_traits>
#include <utility>

// Wraps a type's codec in functions that take `void*`, for code that knows only its shape.

namespace keel::inline KEEL_ABI::detail {

/// Whether T is a bool, a number or an enum, or an array or a struct of only such things. Each byte
/// of a struct must belong to a saved member that has no range and is not read-only.
template <class T>
constexpr bool is_plain_data() noexcept {
    constexpr family kind = family_of<T>();
    if constexpr (kind == family::array) {
        return detail::is_plain_data<type_at<0, typename codec_of<T>::contents>>();
    } else if constexpr (kind != family::record || !__is_trivially_copyable(T)) {
        return kind == family::number || kind == family::enumeration || kind == family::time;
    } else {
        return []<class... Fields>(type_list<Fields...>) {
            if constexpr (((Fields::is_property || Fields::notes.is_transient ||
                            Fields::notes.has_range || Fields::notes.is_read_only) ||
                           ...)) {
                return false;
            } else {
                return (std::size_t{0} + ... + sizeof(typename Fields::type)) == sizeof(T) &&
                       (detail::is_plain_data<typename Fields::type>() && ...);
            }
        }(fields_of<T>{});
    }
}

/// Whether copying a T gives just what writing and reading it would, and cannot be refused. Values
/// and paths copy a simple type, and take any other through its saved form.
template <class T>
inline constexpr bool is_simple = detail::is_plain_data<T>() || std::is_same_v<T, std::string> ||
                                  is_instance_of<T, ref> || is_instance_of<T, weak>;

/// The `storage_operations` for a value that holds a Stored.
template <class Stored>
struct stored_as {
    static void copy(void* to, const void* from) {
        ::new (to) Stored(*static_cast<const Stored*>(from));
    }
    static void move(void* to, void* from) noexcept {
        ::new (to) Stored(static_cast<Stored&&>(*static_cast<Stored*>(from)));
    }
    static void destroy(void* stored) noexcept { static_cast<Stored*>(stored)->~Stored(); }
};

template <class Stored>
inline constexpr storage_operations storage_for{&stored_as<Stored>::copy, &stored_as<Stored>::move,
                                                &stored_as<Stored>::destroy};

/// The operations that need no codec.
template <class T>
constexpr operations basic_operations() noexcept {
    operations made{
        .identity = &identity_of<T>, .size = sizeof(T), .is_inline = is_inline_value<T>};
    if constexpr (!is_inline_value<T>) {
        made.storage = &storage_for<array_ptr>;
    } else if constexpr (!__is_trivially_copyable(T)) {
        made.storage = &storage_for<T>;
    }
    return made;
}

/// The types that the function of a `keel::conversion` converts between.
template <class Function>
struct conversion_ends {
    using from = std::remove_cvref_t<type_at<0, parameters_of<Function>>>;
    using to = given_by<std::invoke_result_t<const Function&, const from&>>;
};

/// The `keel::conversion` at Index of T's description.
template <class T, std::size_t Index>
struct listed_conversion : conversion_ends<decltype(entry_at<T, Index>.convert)> {
    using typename listed_conversion::conversion_ends::from;
    using typename listed_conversion::conversion_ends::to;

    static_assert(std::is_same_v<from, T> || std::is_same_v<to, T>,
                  "keel: a conversion takes or returns the type being described");

    static void write(codec_output& out, const void* source) {
        const result<to> converted = entry_at<T, Index>.convert(*static_cast<const from*>(source));
        write_computed<to>(out, converted);
    }
};

template <class T, std::size_t... Index, class... Entries>
joined<kept_if<is_instance_of<Entries, conversion_entry>, listed_conversion<T, Index>>...>
    find_conversions(std::index_sequence<Index...>, type_list<Entries...>);

template <class T>
using conversions_of = decltype(detail::find_conversions<T>(
    std::make_index_sequence<entry_types<T>::size>{}, entry_types<T>{}));

template <class List>
inline constexpr std::array<user_conversion, 0> conversion_table{};

template <class... Listed>
inline constexpr std::array<user_conversion, sizeof...(Listed)>
    conversion_table<type_list<Listed...>>{user_conversion{
        &identity_of<typename Listed::from>, &identity_of<typename Listed::to>, &Listed::write}...};

/// The `operations::copying` of a type that C++ can copy.
template <class T>
inline constexpr exchange_operations copying_of{
    .take =
        [](const void* source, void* storage) {
            return store_returned<T>(storage, *static_cast<const T*>(source));
        },
    .give =
        [](codec_input&, void* target, void* changed) {
            move_into(*static_cast<T*>(target), std::move(*static_cast<T*>(changed)));
            return true;
        }};

/// Whether a T needs `operations::copying`: a load may be unable to create it, or keel cannot reach
/// the transient members that it may have, behind a codec or in a key.
template <class T>
constexpr bool needs_copying() noexcept {
    constexpr family kind = family_of<T>();
    constexpr unsigned traits = traits_of<T>();
    if constexpr ((traits & has::constructors) != 0) {
        return true;
    } else if constexpr (kind == family::associative || kind == family::adaptor) {
        return (traits_of<type_at<0, typename codec_of<T>::contents>>() & has::losses) != 0 &&
               (traits & has::order) == 0;
    } else {
        return kind == family::custom && !is_inline_value<T>;
    }
}

/// The `operations::opening` of a type whose stand-in is lossy.
template <class T>
inline constexpr exchange_operations opening_of = codec_of<T>::opening();

/// The `operations` of a type that has a codec.
template <class T>
struct erased {
    using codec = codec_of<T>;

    static void write(codec_output& out, const void* source) {
        codec::write(out, *static_cast<const T*>(source));
    }

    static bool read(codec_input& in, void* target, const plan* how) {
        return codec::read(in, *static_cast<T*>(target), how);
    }

    static bool make(codec_input& in, void* storage, const plan* how, bool& is_made) {
        return read_in_place<T>(in, how, [&](auto&&... arguments) -> T& {
            T& made = store<T>(storage, std::forward<decltype(arguments)>(arguments)...);
            is_made = true;
            return made;
        });
    }

    static leaf peek(const void* source) { return codec::peek(*static_cast<const T*>(source)); }

    static std::size_t list(const void* whole, std::size_t first, slice<part> found) {
        return codec::list(*static_cast<const T*>(whole), first, found);
    }

    static bool from_number(const any_number& number, void* storage) noexcept {
        return codec::from_number(number, *::new (storage) T{});
    }

    static constexpr operations table() noexcept {
        operations made = basic_operations<T>();
        made.is_simple = is_simple<T>;
        made.is_lossy = is_lossy<T>;
        made.write = &write;
        made.read = &read;
        if constexpr (described<T>) {
            made.conversions = conversion_table<conversions_of<T>>;
        }
        if constexpr (can_start<T>()) {
            made.make = &make;
        }
        if constexpr (needs_copying<T>()) {
            if constexpr (can_store_returned<T, const T&>() && std::is_move_constructible_v<T>) {
                made.copying = &copying_of<T>;
            }
        }
        if constexpr (requires { typename codec::stand_in; }) {
            made.stand_in = &shape_of<typename codec::stand_in>;
            if constexpr (is_lossy<typename codec::stand_in>) {
                made.opening = &opening_of<T>;
            }
            if constexpr (requires(const T& whole) { codec::view(whole); }) {
                made.view = [](const void* whole) {
                    return codec::view(*static_cast<const T*>(whole));
                };
            } else if constexpr (requires { codec::bits; }) {
                made.bits = &codec::bits;
            }
        } else if constexpr (family_of<T>() == family::shared_pointer) {
            made.stand_in = &codec::opened_shape;
            made.view = [](const void* whole) { return part{&codec::opened_shape(), whole}; };
        } else if constexpr (requires { &codec::list; }) {
            made.list = &list;
            if constexpr (family_of<T>() == family::associative) {
                made.find = &codec::find;
                made.edit = keyed_editor<T>::function();
                made.has_unique_keys = associative_traits<T>::has_unique_keys;
            } else if constexpr (family_of<T>() == family::sequence) {
                made.edit = sequence_editor<T>::function();
                made.is_indexed = sequence_editor<T>::is_indexed;
            } else if constexpr (family_of<T>() == family::optional) {
                if constexpr (codec::can_fill()) {
                    made.fill = &codec::fill;
                }
            }
        } else if constexpr (requires { &codec::peek; }) {
            made.peek = &peek;
        }
        if constexpr (requires { &codec::from_number; }) {
            made.from_number = &from_number;
        }
        return made;
    }
};

constexpr shape with_operations(shape form, const operations& actions) noexcept {
    form.actions = &actions;
    return form;
}

template <class T>
inline constexpr operations operations_of = erased<T>::table();

/// Not a static variable of `shape_of`, which would be exported from the shared library with that
/// function. GCC makes such a variable "unique", and then the library can never be unloaded.
template <class T>
inline constexpr shape whole_shape = with_operations(codec_of<T>::form, operations_of<T>);

template <class T>
const shape& shape_of() noexcept {
    return whole_shape<T>;
}

#if defined(KEEL_COMPILED)
// The library holds the shapes of the commonest types, so that users' files need not compile them.
extern template KEEL_API const shape& shape_of<bool>() noexcept;
extern template KEEL_API const shape& shape_of<std::uint8_t>() noexcept;
extern template KEEL_API const shape& shape_of<std::int32_t>() noexcept;
extern template KEEL_API const shape& shape_of<std::uint32_t>() noexcept;
extern template KEEL_API const shape& shape_of<std::int64_t>() noexcept;
extern template KEEL_API const shape& shape_of<std::uint64_t>() noexcept;
extern template KEEL_API const shape& shape_of<float>() noexcept;
extern template KEEL_API const shape& shape_of<double>() noexcept;
extern template KEEL_API const shape& shape_of<std::string>() noexcept;
#endif

/// Whether T can be saved. Asking does not stop the build if it cannot.
template <class T, class... Path>
constexpr bool is_savable() noexcept {
    constexpr family kind = family_of<T>();
    constexpr bool is_met = type_list<Path...>::template contains<T>;
    if constexpr (kind == family::unsupported || is_met) {
        return is_met;
#if KEEL_HAS_REFLECTION
    } else if constexpr (is_refused_template<either<kind == family::record, T, void>>) {
        return false;
#endif
    } else if constexpr (!codec_of<T>::is_sound()) {
        return false;
    } else {
        constexpr bool makes_contents =
            kind != family::record && kind != family::tuple && kind != family::array;
        return []<class... Contents>(type_list<Contents...>) {
            return (is_savable<Contents, T, Path...>() && ...) &&
                   (!makes_contents || (can_start<Contents>() && ...));
        }(typename codec_of<T>::contents{});
    }
}

/// The operations of a type that keel cannot look into.
template <class T>
constexpr operations opaque_operations() noexcept {
    using element = std::remove_cv_t<std::remove_all_extents_t<T>>;
    operations made = basic_operations<T>();
    if constexpr (!is_inline_value<T> && !std::is_volatile_v<T>) {
        if constexpr (is_surely_copyable<element>() && std::is_move_constructible_v<element>) {
            made.copying = &copying_of<either<std::is_array_v<T>, boxed<T>, element>>;
        }
    }
    return made;
}

/// The shape of a type that keel can hold and pass on, but not look into.
template <class T>
const shape& opaque_shape() noexcept {
    static constexpr operations actions = opaque_operations<T>();
    static constexpr shape whole{
        .code = type_code::opaque, .name = type_name<T>, .actions = &actions};
    return whole;
}

} // namespace keel::inline KEEL_ABI::detail
