#pragma once

// Builds the constant `class_info` of each class in a registry. Only a catalog's constructor
// instantiates these templates.

#include <keel/catalog/class_info.hpp>
#include <keel/codec/classes.hpp>
#include <keel/core/config.hpp>
#include <keel/core/hash.hpp>
#include <keel/core/type_list.hpp>
#include <keel/wire/port_table.hpp>

#include <array>
#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

template <class T>
inline constexpr class_layer layer_of{
    &own_type<T>, &class_part<T>::form, port_table<T>::ports, port_table<T>::has_signals,
    other_entries<T>::template contains<comment_entry> ? entries_of<T, comment_entry>.data()
                                                       : nullptr};

/// The tables of the class T. It has no functions, since each would be compiled for every class.
template <class T, class Lineage = lineage_of<T>>
struct class_tables;

template <class T, class... Lineage>
struct class_tables<T, type_list<Lineage...>> {
    static_assert(has_distinct_ports(joined<port_members<Lineage>...>{}),
                  "keel: two signals or slots have one name; leave one out, or change it with "
                  "keel::member<...>().named(\"...\")");

    static constexpr const class_layer* layers[]{&layer_of<Lineage>...};
    static constexpr class_info info{whole_class<T>::make_codec(), layers, sizeof...(Lineage)};
};

template <class Classes>
struct class_table;

/// The `class_info` of each of the Classes, and a check that their saved names differ.
template <class... Classes>
struct class_table<type_list<Classes...>> {
    static constexpr std::array<const class_info*, sizeof...(Classes)> infos{
        &class_tables<Classes>::info...};

    static constexpr bool has_distinct_names = [] {
        constexpr std::array<const shape*, sizeof...(Classes)> forms{&class_part<Classes>::form...};
        constexpr std::size_t count = [&] {
            std::size_t sum = forms.size();
            for (const shape* const form : forms) {
                sum += form->former_names.size();
            }
            return sum;
        }();
        hash_set<count> hashes;
        for (const shape* const form : forms) {
            hashes.insert(hash_name(form->name));
            for (std::size_t left = form->former_names.size(); left != 0; --left) {
                hashes.insert(hash_name(form->former_names[left - 1].name));
            }
        }
        return hashes.size() == count;
    }();
    static_assert(
        has_distinct_names,
        "keel: two classes have one saved name; give one a "
        "keel::named(\"...\") in a describe function. A name in keel::formerly counts too");
};

} // namespace keel::inline KEEL_ABI::detail
