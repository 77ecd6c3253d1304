#pragma once

#include <keel/core/config.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/type_list.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/entries.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>

// Finds a forgotten member that does not change its class's size, as the second of
// `bool a, b; float c;`. GCC can clear the padding of an object, which shows how many of its bytes
// are data. It can do so only at run time, and only for a variable, so never for an abstract class.

namespace keel::inline KEEL_ABI::detail {

/// How many bytes of a range are data, and how many are padding.
struct byte_counts {
    std::size_t data;
    std::size_t padding;
};

using byte_counter = byte_counts (*)() noexcept;

/// What it takes to check one description. It is data, since code for each class would be slow to
/// compile.
struct padding_check {
    const std::string_view* class_name;
    /// Counts the bytes that the class adds to its `object` or `facet` base, if it has one.
    byte_counter count_own;
    /// The size of all that the description accounts for, with the padding inside that.
    std::size_t listed_size;
    /// For each entry that may have padding inside, the counter of its type. The others are null.
    slice<const byte_counter> entries;
};

/// Counts the bytes that are not zero as data.
KEEL_COLD KEEL_API byte_counts count_bytes(const void* bytes, std::size_t first,
                                           std::size_t last) noexcept;

/// Whether the class has more data than its description accounts for.
KEEL_COLD KEEL_API bool hides_member(const padding_check& test) noexcept;

/// Whether a check can look at a T. The sample is on the stack, so its size is limited.
template <class T>
inline constexpr bool has_visible_padding =
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12
    !__is_abstract(T) && sizeof(T) <= 16 * 1024;
#else
    false;
#endif

/// The `byte_counter` of what T adds to KeelBase, or of all of T if that is void. T is Whole, or an
/// abstract base of it.
template <class Whole, class T = Whole, class KeelBase = void>
byte_counts count_own_bytes() noexcept;

#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12

/// The memory of a T that is never constructed.
template <class T>
union padding_sample {
    [[gnu::always_inline]] padding_sample() noexcept {}
    [[gnu::always_inline]] ~padding_sample() noexcept {}

    T value;
};

/// A class whose only member lies where the data of Base ends, apart from its virtual bases. GCC
/// represents a pointer to that member as its offset.
template <class Base>
struct after_base : Base {
    ~after_base(); // never defined; the implicit one would not compile if Base's is private

    char keel_first;
};

// It seldom runs, and optimising it would slow the build of a large catalog.
template <class Whole, class T, class KeelBase>
[[gnu::optimize("O0")]] byte_counts count_own_bytes() noexcept {
    std::size_t first = 0;
    std::size_t last = sizeof(T);
    if constexpr (!std::is_void_v<KeelBase>) {
        first = __builtin_bit_cast(std::size_t, &after_base<KeelBase>::keel_first);
        // A derived class may use the padding at the end of T. And with a large alignment, T's size
        // includes padding after its virtual bases.
        if constexpr (__is_abstract(T) || (alignof(T) > alignof(void*) && !__is_final(T))) {
            last = __builtin_bit_cast(std::size_t, &after_base<T>::keel_first);
        } else {
            const bool is_known = alignof(T) == alignof(void*) || first == sizeof(KeelBase);
            last = is_known ? first + sizeof(T) - sizeof(KeelBase) : first;
        }
    }
    padding_sample<Whole> sample;
    __builtin_memset(static_cast<void*>(&sample), 0xFF, sizeof(sample));
    __builtin_clear_padding(&sample);
    // The compiler knows the sample's class, so it finds a virtual base without reading the sample.
    const T& part = sample.value;
    return count_bytes(__builtin_addressof(part), first, last);
}

#endif

/// The counter of the type that an entry lists, if that may have padding inside.
template <class Entry>
inline constexpr byte_counter counter_of_entry = nullptr;

template <class Member, class Class>
    requires std::is_class_v<std::remove_all_extents_t<Member>>
inline constexpr byte_counter counter_of_entry<member_entry<Member Class::*>> =
    &count_own_bytes<std::remove_cv_t<Member>>;

template <class Base>
    requires(!std::is_polymorphic_v<Base> && !std::is_empty_v<Base>)
inline constexpr byte_counter counter_of_entry<base_entry<Base>> = &count_own_bytes<Base>;

/// The check of T's description, which accounts for ListedSize bytes.
template <class Whole, class T, class KeelBase, std::size_t ListedSize,
          class Entries = entry_types<T>>
struct padding_check_of;

template <class Whole, class T, class KeelBase, std::size_t ListedSize, class... Entries>
struct padding_check_of<Whole, T, KeelBase, ListedSize, type_list<Entries...>> {
    static constexpr byte_counter counters[]{counter_of_entry<Entries>...};
    static constexpr padding_check value{&saved_name<T>,
                                         &count_own_bytes<Whole, T, KeelBase>,
                                         ListedSize,
                                         {counters, sizeof...(Entries)}};
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/reflect/member_padding.ipp>
#endif
