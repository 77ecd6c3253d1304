#pragma once

#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/signature.hpp>
#include <keel/core/type_list.hpp>
#include <keel/reflect/aggregate.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/entries.hpp>
#include <keel/reflect/identifiers.hpp>
#include <keel/reflect/left_out.hpp>
#include <keel/reflect/listed_parts.hpp>
#include <keel/reflect/reflected_members.hpp>
#include <keel/reflect/reflection.hpp>

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

// Turns a description, or an aggregate, into a list of fields. A field is a type with `notes`, a
// `type`, and either `of(owner)`, which is a reference to the member, or else `get(owner)` and
// `set(owner, value)`.

namespace keel::inline KEEL_ABI::detail {

/// A field that is a data member, from the entry at Index of T's description.
template <class T, std::size_t Index, class Entry>
struct member_field;

template <class T, std::size_t Index, class Member, class Class>
struct member_field<T, Index, member_entry<Member Class::*>> {
    using type = Member;
    using pointer_type = Member Class::*;
    /// A cast to this finds the entry. `entry_at` would search, which is slow to compile.
    using entry = const indexed<Index, member_entry<pointer_type>>&;

    static constexpr bool is_property = false;
    static constexpr member_notes notes = static_cast<entry>(description<T>.entries).value.notes;
    static constexpr pointer_type pointer =
        static_cast<entry>(description<T>.entries).value.pointer;
    static constexpr std::string_view identifier =
        static_cast<entry>(description<T>.entries).value.identifier;

    static constexpr type& of(const T& whole) noexcept { return const_cast<T&>(whole).*pointer; }
};

/// A field with a getter and a setter, from the entry at Index of T's description.
template <class T, std::size_t Index>
struct property_field {
    using pointer_type = void;
    static constexpr bool is_property = true;
    static constexpr auto entry = entry_at<T, Index>;
    static constexpr member_notes notes = entry.notes;
    using getter = property_type<T, std::remove_const_t<decltype(entry.get)>>;
    using returned = typename getter::returned;
    using type = typename getter::type;

    static decltype(auto) get(const T& owner) {
        return static_cast<std::conditional_t<getter::is_view, type, returned>>(
            detail::call_on(entry.get, owner));
    }

    static decltype(auto) set(T& owner, type&& value) {
        return detail::call_on(entry.set, owner, std::move(value));
    }
};

/// The notes of T's `member` entry for this identifier, or the default notes if there is none.
template <class T, std::size_t... Index>
constexpr member_notes find_notes(std::string_view identifier, std::index_sequence<Index...>) {
    member_notes notes{saved_spelling(identifier)};
    [[maybe_unused]] const auto consider = [&]<class Entry>(const Entry& entry) {
        if constexpr (is_instance_of<Entry, member_entry>) {
            notes = entry.identifier == identifier ? entry.notes : notes;
        }
    };
    (consider(entry_at<T, Index>), ...);
    return notes;
}

template <class T>
constexpr member_notes notes_for(std::string_view identifier) {
    if constexpr (has_member_entry<T>) {
        return find_notes<T>(identifier, std::make_index_sequence<entry_types<T>::size>{});
    } else {
        return {saved_spelling(identifier)};
    }
}

/// A field of a plain struct, found by Boost.PFR.
template <class T, std::size_t Index, class Field>
struct aggregate_field {
    using type = Field;
    using pointer_type = Field T::*;
    /// The base of the struct's tuple whose `value` is this field.
    using tied = indexed<Index, Field&>;

    static constexpr bool is_property = false;
    static constexpr std::string_view identifier = identifier_in_address(
        spell_address<T, address_of<Field>{__builtin_addressof(
                             static_cast<const tied&>(undefined_fields<T>()).value)}>());
    static constexpr member_notes notes = notes_for<T>(identifier);

    static constexpr Field& of(const T& owner) noexcept {
        return static_cast<const tied&>(detail::tie_as_tuple(const_cast<T&>(owner))).value;
    }
};

template <class T, std::size_t... Index, class... Fields>
type_list<aggregate_field<T, Index, Fields>...> number_fields(std::index_sequence<Index...>,
                                                              type_list<Fields...>);

#if KEEL_HAS_REFLECTION

/// The fields that reflection finds in T. It is defined in reflected_fields.hpp.
template <class T>
struct reflected_class;

/// Adds the bases that reflection finds to T's Listed sources. It is defined there too.
template <class T, class Listed>
struct reflected_sources;

template <class T>
constexpr auto aggregate_fields() {
    if constexpr (std::is_empty_v<T>) {
        return type_list<>{};
    } else if constexpr (requires { typename T::keel_base; }) {
        // An object class that is only wired need not be savable, so its catalog checks it.
        return typename reflected_class<T>::fields{};
    } else {
        static_assert(require_reflectable<T>());
        return typename reflected_class<T>::fields{};
    }
}

#else

template <class T>
constexpr auto aggregate_fields() {
    if constexpr (std::is_empty_v<T>) {
        return type_list<>{};
    } else if constexpr (!std::is_aggregate_v<T>) {
        static_assert(always_false<T>, "keel: only a plain struct's fields can be found; list this "
                                       "class's members in a describe function");
        return type_list<>{};
    } else if constexpr (constexpr std::size_t count = count_aggregate_members<T>(); count == 0) {
        return type_list<>{};
    } else {
        return decltype(detail::number_fields<T>(std::make_index_sequence<count>{},
                                                 aggregate_types<T>{})){};
    }
}

#endif

template <class T>
constexpr auto find_fields();

/// The fields of T, transient ones included.
template <class T>
using fields_of = decltype(find_fields<T>());

/// The fields that one entry adds to T.
template <class T, std::size_t Index, class Entry>
constexpr auto fields_of_entry() {
    if constexpr (is_instance_of<Entry, member_entry>) {
        return kept_if<!other_entries<T>::template contains<all_fields_entry>,
                       member_field<T, Index, Entry>>{};
    } else if constexpr (is_instance_of<Entry, property_entry>) {
        return type_list<property_field<T, Index>>{};
    } else if constexpr (std::is_same_v<Entry, all_fields_entry>) {
        return aggregate_fields<T>();
    } else if constexpr (is_instance_of<Entry, base_entry>) {
        return []<class Base>(base_entry<Base>) { return fields_of<Base>{}; }(Entry{});
    } else {
        static_assert(std::is_same_v<Entry, name_entry> || std::is_same_v<Entry, comment_entry> ||
                          std::is_same_v<Entry, renaming> || std::is_same_v<Entry, former_name> ||
                          is_instance_of<Entry, converted_entry> ||
                          is_instance_of<Entry, constructor_entry> ||
                          is_instance_of<Entry, slot_entry> ||
                          is_instance_of<Entry, conversion_entry> ||
                          std::is_same_v<Entry, rest_transient_entry>,
                      "keel: this is no entry for a class with fields; use member, property, "
                      "all_fields, rest_transient, base, named, comment, formerly, renamed, "
                      "retired, converted, constructor or conversion. A field is "
                      "keel::member<&Class::name>(), with the parentheses");
        return type_list<>{};
    }
}

/// The fields of all entries. Joining lists takes quadratic time to compile, so a description of
/// data members alone skips that.
template <class T, std::size_t... Index, class... Entries>
constexpr auto fields_of_entries(std::index_sequence<Index...>, type_list<Entries...>) {
    if constexpr (other_entries<T>::size == 0) {
        return type_list<member_field<T, Index, Entries>...>{};
    } else {
        return joined<decltype(fields_of_entry<T, Index, Entries>())...>{};
    }
}

template <class T>
using listed_fields = decltype(detail::fields_of_entries<T>(
    std::make_index_sequence<entry_types<T>::size>{}, entry_types<T>{}));

/// Whether T's description says what its fields are. One that only has `named`, `renamed` or
/// `constructor` does not.
template <class T>
inline constexpr bool lists_fields = leaves_rest_out<T> || listed_fields<T>::size != 0;

/// Whether a struct's description lists only transient members. It then means "save all the
/// others". Without PFR, only the struct's size shows that there are others.
template <class T, class... Fields>
constexpr bool only_makes_exceptions(type_list<Fields...>) noexcept {
    if constexpr (std::is_aggregate_v<T> && !leaves_rest_out<T> && sizeof...(Fields) != 0 &&
                  (((Fields::notes.is_transient || is_never_saved<typename Fields::type>) &&
                    !Fields::is_property) &&
                   ...)) {
        return sizeof(T) >= (sizeof(typename Fields::type) + ...) +
                                (KEEL_HAS_PFR || KEEL_HAS_REFLECTION ? 1 : alignof(T));
    } else {
        return false;
    }
}

/// Whether T has just the fields that its description lists.
template <class T>
concept has_listed_fields = lists_fields<T> && !only_makes_exceptions<T>(listed_fields<T>{});

/// What the description of a class that is no object leaves out.
template <class T>
inline constexpr omission plain_omission{};

template <has_listed_fields T>
inline constexpr omission plain_omission<T> = find_omission<T>();

/// T's fields come from its description if that lists any, and otherwise from reflection or
/// Boost.PFR.
template <class T>
constexpr auto find_fields() {
    if constexpr (has_listed_fields<T>) {
        static_assert(require_no_omission<T, plain_omission<T>>());
        return listed_fields<T>{};
    } else {
        return aggregate_fields<T>();
    }
}

/// Sorts Fields into the saved ones and the transient ones. Signals are in neither list.
template <class Fields>
struct field_selection {
    using saved = Fields;
    using transient = type_list<>;
};

template <class... Fields>
    requires((Fields::notes.is_transient || is_never_saved<typename Fields::type>) || ...)
struct field_selection<type_list<Fields...>> {
    template <bool IsTransient>
    using selected = joined<
        kept_if<Fields::notes.is_transient == IsTransient && !is_never_saved<typename Fields::type>,
                Fields>...>;
    using saved = selected<false>;
    using transient = selected<true>;
};

/// Those of the Fields that are saved.
template <class Fields>
using saved_among = typename field_selection<Fields>::saved;

/// Those of the Fields that are marked `.transient()`.
template <class Fields>
using transient_among = typename field_selection<Fields>::transient;

/// The types whose descriptions an entry brings in. Only a `base` entry brings any.
template <class T, class Entry>
struct listed_bases {
    using type = type_list<>;
};

template <class T, class... Entries>
joined<typename listed_bases<T, Entries>::type..., type_list<T>>
    find_sources(type_list<Entries...>);

/// The types whose descriptions make up that of T: the plain bases that it lists or that reflection
/// finds, then T.
#if KEEL_HAS_REFLECTION
template <class T>
using sources_of =
    typename reflected_sources<T, decltype(detail::find_sources<T>(other_entries<T>{}))>::type;
#else
template <class T>
using sources_of = decltype(detail::find_sources<T>(other_entries<T>{}));
#endif

template <class T, class Base>
struct listed_bases<T, base_entry<Base>> {
    using type = sources_of<Base>;
};

/// The entries of type Entry in the descriptions of all the Sources.
template <class Entry, class... Sources>
constexpr auto gather_entries(type_list<Sources...>) {
    std::array<Entry, (std::size_t{0} + ... + entries_of<Sources, Entry>.size())> all{};
    if constexpr (!all.empty()) {
        std::size_t count = 0;
        for (const auto part : {std::span<const Entry>{entries_of<Sources, Entry>}...}) {
            for (const Entry& each : part) {
                all[count++] = each;
            }
        }
    }
    return all;
}

} // namespace keel::inline KEEL_ABI::detail
