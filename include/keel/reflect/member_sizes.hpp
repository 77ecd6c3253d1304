#pragma once

#include <keel/core/config.hpp>
#include <keel/core/names.hpp>
#include <keel/core/type_list.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/entries.hpp>
#include <keel/reflect/listed_parts.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

// Finds that a class is larger than the members which its description lists. A member that lies
// in what would be padding does not make it larger; member_padding.hpp finds that one.

namespace keel::inline KEEL_ABI::detail {

/// The size and alignment of a listed member or base.
struct footprint {
    std::size_t size = 0;
    std::size_t alignment = 1;
    bool is_base = false;
    bool is_polymorphic = false;
};

template <class Entry>
inline constexpr footprint footprint_of{};

template <class Member, class Class>
inline constexpr footprint footprint_of<member_entry<Member Class::*>>{sizeof(Member),
                                                                       alignof(Member)};

/// Under Microsoft's ABI an empty base may take a byte, and a vtable pointer takes a whole multiple
/// of its class's alignment.
#if defined(_MSC_VER)
inline constexpr bool has_microsoft_layout = true;
#else
inline constexpr bool has_microsoft_layout = false;
#endif

template <class Base>
inline constexpr footprint footprint_of<base_entry<Base>>{
    std::is_empty_v<Base> && !has_microsoft_layout ? 0 : sizeof(Base), alignof(Base), true,
    std::is_polymorphic_v<Base>};

template <class T, class Entry>
inline constexpr bool is_inherited = false;

template <class T, class Member, class Class>
inline constexpr bool is_inherited<T, member_entry<Member Class::*>> = !std::is_same_v<T, Class>;

constexpr std::size_t round_up(std::size_t size, std::size_t alignment) noexcept {
    return (size + alignment - 1) / alignment * alignment;
}

/// T's direct bases. Only GCC can list them.
template <class T>
struct direct_bases {
#if defined(__GNUC__) && !defined(__clang__)
    using type = type_list<__direct_bases(T)...>;
#else
    using type = type_list<>;
#endif
};

/// Whether Base is a public virtual base of T.
template <class Base, class T>
concept virtual_base_of = requires(T* whole, Base* part) { part = whole; } &&
                          !requires(Base* part) { static_cast<T*>(part); };

/// Whether T has or inherits such a base. Only GCC can tell.
template <class T>
constexpr bool has_virtual_base() noexcept {
#if defined(__GNUC__) && !defined(__clang__)
    return []<class... Bases>(type_list<Bases...>) {
        return (virtual_base_of<Bases, T> || ...);
    }(type_list<__bases(T)...>{});
#else
    return false;
#endif
}

#if defined(__GNUC__) && !defined(_MSC_VER)

/// A T followed by Size bytes, which the compiler puts in T's end padding if they fit.
template <class T, std::size_t Size>
struct with_tail {
    [[no_unique_address]] T whole;
    char tail[Size];
};

/// Whether nothing lies in the last Size bytes of T, which has virtual functions.
template <class T, std::size_t Size>
inline constexpr bool ends_in_padding = sizeof(with_tail<T, Size>) == sizeof(T);

#else

template <class T, std::size_t Size>
inline constexpr bool ends_in_padding = true;

#endif

/// The footprint of a Base of T that needs no entry, such as an interface or a `keel::receiver`. It
/// is empty for any other base, and for those that are counted already: KeelBase and listed ones.
template <class T, class KeelBase, class Base>
inline constexpr footprint free_footprint{};

template <class T, class KeelBase, class Base>
    requires(!std::is_same_v<Base, KeelBase> &&
             !other_entries<T>::template contains<base_entry<Base>>)
inline constexpr footprint free_footprint<T, KeelBase, Base> =
    std::is_abstract_v<Base> || (std::is_polymorphic_v<Base> && sizeof(Base) == sizeof(void*)) ||
            is_base_without_data(type_name<Base>)
        ? footprint_of<base_entry<Base>>
        : footprint{};

/// The footprints of a class's parts. It is no template, so that all classes share its functions.
struct footprint_list {
    const footprint* first;
    const footprint* last;

    /// Where the members start at the latest, in a class with this alignment. `start` is the size
    /// of its `object` or `facet` base.
    [[nodiscard]] constexpr std::size_t start_of_members(std::size_t start, std::size_t alignment,
                                                         bool is_polymorphic) const noexcept {
        bool has_table = start != 0;
        for (const footprint* each = first; each != last; ++each) {
            if (each->is_base) {
                start += round_up(each->size, alignment);
                has_table = has_table || each->is_polymorphic;
            }
        }
        const std::size_t table = has_microsoft_layout ? alignment : sizeof(void*);
        return start + (is_polymorphic && !has_table ? table : 0);
    }

    [[nodiscard]] constexpr std::size_t size_of_members() const noexcept {
        std::size_t size = 0;
        for (const footprint* each = first; each != last; ++each) {
            size += each->is_base ? 0 : each->size;
        }
        return size;
    }

    /// Where the members end if they lie in this order, each aligned to at least `alignment`.
    [[nodiscard]] constexpr std::size_t end_of_members(std::size_t start,
                                                       std::size_t alignment = 1) const noexcept {
        for (const footprint* each = first; each != last; ++each) {
            if (!each->is_base && each->size != 0) {
                const std::size_t step = each->alignment > alignment ? each->alignment : alignment;
                start = ((start + step - 1) / step * step) + each->size;
            }
        }
        return start;
    }
};

template <class T, class Entry>
constexpr const volatile void* address_in([[maybe_unused]] const T* sample,
                                          [[maybe_unused]] const Entry& entry) noexcept {
    if constexpr (is_instance_of<Entry, member_entry>) {
        return static_cast<const volatile void*>(std::addressof(sample->*entry.pointer));
    } else {
        return sample;
    }
}

/// The members' footprints, sorted by address. Not every compiler can evaluate this at compile
/// time.
template <class T, std::size_t... Index, class... Entries>
constexpr auto in_memory_order(std::index_sequence<Index...>, type_list<Entries...>) {
    std::allocator<T> memory;
    T* const sample = memory.allocate(1);
    const volatile void* addresses[]{detail::address_in<T>(sample, entry_at<T, Index>)...};
    std::array<footprint, sizeof...(Index)> sorted{footprint_of<Entries>...};
    for (std::size_t index = 1; index < sizeof...(Index); ++index) {
        for (std::size_t place = index; place > 0 && addresses[place] < addresses[place - 1];
             --place) {
            std::swap(addresses[place], addresses[place - 1]);
            std::swap(sorted[place], sorted[place - 1]);
        }
    }
    memory.deallocate(sample, 1);
    return sorted;
}

template <class T, class... Entries>
concept has_known_order = requires {
    typename std::bool_constant<
        in_memory_order<T>(std::index_sequence_for<Entries...>{}, type_list<Entries...>{}).empty()>;
};

/// Whether T has no member after its first End bytes. With LooksAtTail, it also checks that the
/// padding at its end is unused.
template <class T, std::size_t End, bool LooksAtTail>
constexpr bool ends_by() noexcept {
    if constexpr (round_up(End, alignof(T)) < sizeof(T)) {
        return false;
    } else if constexpr (LooksAtTail && End < sizeof(T) && !__is_abstract(T)) {
        if constexpr (ends_in_padding<T, sizeof(T) - End>) {
            return true;
        } else {
            return has_virtual_base<T>(); // it lies at the end, after the members
        }
    } else {
        return true;
    }
}

template <class Base>
inline constexpr std::size_t size_of_base = sizeof(Base);

template <>
inline constexpr std::size_t size_of_base<void> = 0;

/// What the size of a class says about its description.
struct listed_fit {
    /// Whether the listed members and bases could be all that the class has.
    bool is_enough = false;
    /// If it may still have more in what would be padding, their size. Otherwise zero.
    std::size_t unproven_size = 0;
};

/// Compares the size of T with its listed members and bases. KeelBase is its `object` or `facet`
/// base, or void.
template <class T, class KeelBase, bool HasFacets, class... Entries, class... Bases>
constexpr listed_fit find_fit(type_list<Entries...>, type_list<Bases...>) noexcept {
    constexpr footprint parts[]{footprint_of<Entries>..., free_footprint<T, KeelBase, Bases>...,
                                footprint{}};
    constexpr std::size_t count = sizeof...(Entries) + sizeof...(Bases);
    const footprint_list list{parts, parts + count};
    const std::size_t members = list.size_of_members();
    constexpr std::size_t start = footprint_list{parts, parts + count}.start_of_members(
        size_of_base<KeelBase>, alignof(T), __is_polymorphic(T));
    constexpr std::size_t end = footprint_list{parts, parts + count}.end_of_members(start);
    constexpr std::size_t room = property_room<T, alignof(T)>;
    // Facets are virtual bases, and lie after the members.
    constexpr bool looks_at_tail = !std::is_same_v<KeelBase, void> && !HasFacets;
    bool fits = true;
    // Most descriptions follow the class's order.
    if constexpr (ends_by<T, end, looks_at_tail>()) {
        if (end == size_of_base<KeelBase> + members &&
            (end == sizeof(T) || (looks_at_tail && !__is_abstract(T)))) {
            return {true};
        }
    } else if constexpr (constexpr bool is_plain =
                             alignof(T) <= 8 && !(is_inherited<T, Entries> || ...);
                         is_plain && room == 0 && has_known_order<T, Entries...>) {
        constexpr auto sorted =
            in_memory_order<T>(std::index_sequence_for<Entries...>{}, type_list<Entries...>{});
        fits = ends_by<
            T, footprint_list{sorted.data(), sorted.data() + sorted.size()}.end_of_members(start),
            looks_at_tail>();
    } else {
        // Unless it is plain, it may have padding that the members' types do not explain, as after
        // `alignas`. The members behind its properties may lie anywhere.
        fits = ends_by<T,
                       footprint_list{parts, parts + count}.end_of_members(start, alignof(T)) +
                           room + (is_plain ? 0 : alignof(T)),
                       false>();
    }
    const std::size_t bases = std::is_same_v<KeelBase, void>
                                  ? list.start_of_members(0, 1, __is_polymorphic(T))
                                  : start - size_of_base<KeelBase>;
    return {fits, fits ? bases + members + property_room<T> : 0};
}

} // namespace keel::inline KEEL_ABI::detail
