#pragma once

#include <keel/core/config.hpp>
#include <keel/core/type_list.hpp>
#include <keel/object/any_object.hpp>

#include <type_traits>

// Lists a class's bases at compile time, and explains a class that is declared wrongly.

namespace keel::inline KEEL_ABI::detail {

// All compilers have `__is_base_of`. `std::is_base_of_v` would add two instantiations to each
// class.

/// A class that derives from `keel::object`.
template <class T>
concept object_class = __is_base_of(any_object, T);

/// A class that derives from `keel::facet`, and is not an object class.
template <class T>
concept facet_class = __is_base_of(keel_any_facet, T) && !object_class<T>;

template <class T>
concept keel_class = object_class<T> || facet_class<T>;

/// The arguments of `object<Self, Bases...>` or `facet<Self, Bases...>`, sorted by role.
template <class Self, class... Bases>
struct declaration {
    using self = Self;
    using parents = joined<kept_if<object_class<Bases>, Bases>...>;
    using facets = joined<kept_if<facet_class<Bases>, Bases>...>;
    using data = joined<kept_if<!keel_class<Bases>, Bases>...>;
    using parent = type_at<0, joined<parents, type_list<any_object>>>;
};

/// Whether T names itself in an `object` or `facet` base, and so has a type of its own.
template <class T>
concept declared =
    std::is_same_v<T, any_object> || std::is_same_v<typename T::keel_declaration::self, T>;

/// Gives the compile error for a complete type that is not `declared`.
template <class T>
constexpr auto explain_undeclared() noexcept {
    using root = std::conditional_t<object_class<T>, any_object, keel_any_facet>;
    if constexpr (!keel_class<T> &&
                  (std::is_pointer_v<T> || requires { typename T::element_type; })) {
        static_assert(always_false<T>, "keel: name the class itself, not a pointer or a handle to "
                                       "it, as in keel::cast<Door>(spatial)");
    } else if constexpr (!keel_class<T>) {
        static_assert(always_false<T>, "keel: this type is neither an object nor a facet; write "
                                       "class X : public keel::object<X>");
    } else if constexpr (!std::is_convertible_v<T*, const root*> ||
                         !requires { typename T::keel_declaration; }) {
        static_assert(always_false<T>,
                      "keel: this class's keel base is not public, or is not its only one; write "
                      "class X : public keel::object<X, Parent, Facets...>, or keel::facet alike");
    } else if constexpr (!std::is_base_of_v<typename T::keel_declaration::self, T>) {
        static_assert(always_false<T>,
                      "keel: the first argument of keel::object or keel::facet is the class "
                      "itself; write class X : public keel::object<X, Parent>");
    } else if constexpr (object_class<T>) {
        static_assert(always_false<T>, "keel: this class derives from a keel object directly; "
                                       "write class X : public keel::object<X, Parent>");
    } else {
        static_assert(always_false<T>, "keel: this class derives from a facet directly; write "
                                       "class X : public keel::facet<X, Base>");
    }
}

/// True if T is `declared`. Otherwise it gives one compile error that says how to fix T.
template <class T>
constexpr bool require_declared() noexcept {
    if constexpr (!requires { sizeof(T); }) {
        static_assert(always_false<T>, "keel: this class is incomplete here; include its header");
    } else if constexpr (!declared<T>) {
        explain_undeclared<T>(); // its return type is deduced, so its message comes first
    }
    return declared<T>;
}

template <class T>
using parent_of = typename T::keel_declaration::parent;

template <class T>
using direct_facets_of = typename T::keel_declaration::facets;

template <class T>
struct ancestry;

/// T and all its ancestors and facets, except `any_object`. Each comes once, after its own bases.
/// The parent and its ancestors come before T's own facets.
template <class T>
using lineage_of = typename ancestry<T>::lineage;

/// The lineage of a Parent, and then those of the Facets. Classes with the same bases share it.
template <class Parent, class Facets>
struct inheritance;

template <class Parent, class... Facets>
struct inheritance<Parent, type_list<Facets...>> {
    using type = merged<lineage_of<Parent>, lineage_of<Facets>...>;
};

/// The classes and facets that T derives from, ending with T. Each comes after its own bases.
template <class T>
struct ancestry {
    using lineage =
        joined<typename inheritance<parent_of<T>, direct_facets_of<T>>::type, type_list<T>>;
};

template <>
struct ancestry<any_object> {
    using lineage = type_list<>;
};

} // namespace keel::inline KEEL_ABI::detail
