#pragma once

#include <keel/codec/class_codec.hpp>
#include <keel/codec/converted.hpp>
#include <keel/codec/distinct_names.hpp>
#include <keel/codec/field_set.hpp>
#include <keel/codec/hidden_members.hpp>
#include <keel/codec/input.hpp>
#include <keel/codec/output.hpp>
#include <keel/codec/records.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/names.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/type_list.hpp>
#include <keel/object/ancestry.hpp>
#include <keel/object/any_object.hpp>
#include <keel/object/cast.hpp>
#include <keel/object/make.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/entry_checks.hpp>
#include <keel/reflect/fields.hpp>
#include <keel/reflect/left_out.hpp>
#include <keel/reflect/load_context.hpp>
#include <keel/reflect/reflected_fields.hpp>

#include <array>
#include <new>
#include <string_view>
#include <type_traits>

// The codecs of object classes and facets. Only a catalog instantiates them.

namespace keel::inline KEEL_ABI::detail {

/// Joins what the data bases of T describe with what T describes itself.
template <class T, class Data = typename T::keel_declaration::data>
struct class_contents;

template <class T>
struct class_contents<T, type_list<>> {
    using fields = own_fields<T>;
    using sources = sources_of<T>;
};

template <class T, class... Data>
struct class_contents<T, type_list<Data...>> {
    using fields = joined<fields_of<Data>..., own_fields<T>>;
    using sources = joined<sources_of<Data>..., sources_of<T>>;
};

/// The fields that a class or facet adds: those of its data bases, and then its own.
template <class T>
using class_fields = typename class_contents<T>::fields;

/// The types whose descriptions those fields come from.
template <class T>
using class_sources = typename class_contents<T>::sources;

/// Whether T or a base overrides `on_loaded`. This works for a private one too.
template <class T>
concept has_load_hook =
    !requires { requires std::is_same_v<decltype(&T::on_loaded), void (any_object::*)()>; };

/// Whether T's description leaves out a data member.
template <class T>
inline constexpr omission omission_in{};

template <class T>
    requires(sizeof(T) != sizeof(typename T::keel_base) && lists_fields<T>)
inline constexpr omission omission_in<T> =
    find_omission<T, typename T::keel_base, std::is_base_of_v<keel_any_facet, T>>();

/// The check of the description of Part, which is Whole or a base of it, or else null. An abstract
/// class can be checked only in the classes that derive from it.
template <class Whole, class Part>
inline constexpr const padding_check* part_check = nullptr;

template <class Whole, class Part>
    requires((__is_same(Whole, Part) || __is_abstract(Part)) && has_visible_padding<Whole> &&
             omission_in<Part>.unproven_size != 0)
inline constexpr const padding_check* part_check<Whole, Part> =
    &padding_check_of<Whole, Part, typename Part::keel_base,
                      omission_in<Part>.unproven_size>::value;

/// The `shape::padding_checks` of a class or a facet. The constraint only saves compile time.
template <class T, class Lineage, class Sources>
inline constexpr slice<const padding_check* const> class_checks{};

template <class T, class... Parts, class... Sources>
    requires(omission_in<T>.unproven_size != 0 || (__is_abstract(Parts) || ...) ||
             ((!__is_same(T, Sources) && described<Sources>) || ...))
inline constexpr slice<const padding_check* const>
    class_checks<T, type_list<Parts...>, type_list<Sources...>> =
        check_list<part_check<T, Parts>..., plain_check<Sources>...>::all;

/// A class that lists only signals may be described just for its wires, and never be saved. So if
/// it leaves out data, it still compiles, and saving it fails at run time.
template <class... Fields>
constexpr bool lists_only_signals(type_list<Fields...>) noexcept {
    return (is_signal_type<typename Fields::type> && ...);
}

template <class T, class... Data>
constexpr bool require_savable_class(type_list<Data...>) noexcept {
    static_assert((require_no_hook<Data>() && ...));
#if KEEL_HAS_REFLECTION
    if constexpr (has_reflected_fields<T>) {
        static_assert(require_reflectable<T>());
    }
#else
    static_assert(lists_fields<T> || sizeof(T) == sizeof(typename T::keel_base),
                  "keel: this class adds data and does not describe it; list its members in a "
                  "friend constexpr auto describe(keel::tag<ThisClass>), with .transient() on "
                  "those that are not to be saved, or keel::rest_transient for all of them");
#endif
    if constexpr (omission_in<T>.is_found) {
        static_assert(
            require_no_omission<T, lists_only_signals(listed_fields<T>{}) ? omission{}
                                                                          : omission_in<T>>());
    }
    static_assert(has_given_name<T> || !type_name<T>.ends_with('>'),
                  "keel: compilers spell template arguments differently; give this class a "
                  "keel::named(\"...\") in a describe function");
    if constexpr (facet_class<T>) {
        static_assert(require_no_hook<T>());
    } else if constexpr (requires { &T::on_loaded; }) {
        static_assert(
            requires(void (T::*hook)()) { hook = &T::on_loaded; },
            "keel: this on_loaded would never run; write void on_loaded() override");
    }
    return true;
}

/// The shape of a class or a facet, which has only the fields that it adds to its bases.
template <class T>
const shape& class_shape() noexcept;

/// The `shape::parts` of a class. Classes with the same bases share it.
template <class Parent, class Facets>
struct base_shapes;

template <class Parent, class... Facets>
struct base_shapes<Parent, type_list<Facets...>> {
    static constexpr shape_source sources[]{&class_shape<Parent>, &class_shape<Facets>...};
    static constexpr slice<const shape_source> all{sources, 1 + sizeof...(Facets)};
};

template <class... Facets>
struct base_shapes<any_object, type_list<Facets...>> {
    static constexpr std::array<shape_source, sizeof...(Facets)> sources{&class_shape<Facets>...};
    static constexpr slice<const shape_source> all = slice_of(sources);
};

/// What one class or facet adds to its bases.
template <class T>
struct class_part {
    using saved_fields = saved_among<class_fields<T>>;
    using fields = field_set_of<T, saved_fields>;
    using changes = changes_of<T, saved_fields, class_sources<T>>;

    static_assert(require_savable_class<T>(typename T::keel_declaration::data{}));

    static constexpr shape form{.code = facet_class<T> ? type_code::facet : type_code::object,
                                .parts = base_shapes<parent_of<T>, direct_facets_of<T>>::all,
                                .identity = &class_identity<T>,
                                .name = saved_name<T>,
                                .fields = fields::shapes,
                                .former_names = changes::former_names,
                                .renamings = changes::renamings,
                                .conversions = changes::conversions,
                                .transient_fields =
                                    field_set_of<T, transient_among<class_fields<T>>>::shapes,
                                .padding_checks = class_checks<T, lineage_of<T>, class_sources<T>>};
};

template <class T>
const shape& class_shape() noexcept {
    return class_part<T>::form;
}

template <class Part>
using part_fields = typename class_part<Part>::fields;

/// Writes and reads all the fields of a class. It calls its parent's functions, so that their code
/// is compiled only once, and then handles the Added parts: its new facets, and the class itself.
template <class T, class... Added>
struct class_io;

template <class T, class... Parts>
joined<kept_if<!std::is_base_of_v<Parts, parent_of<T>> && part_fields<Parts>::types::size != 0,
               Parts>...>
    find_added_parts(type_list<Parts...>);

/// The parts of T's lineage that its parent lacks, and that have fields.
template <class T, class Facets = direct_facets_of<T>>
struct added_parts {
    using type = decltype(detail::find_added_parts<T>(lineage_of<T>{}));
};

template <class T>
struct added_parts<T, type_list<>> {
    using type = kept_if<part_fields<T>::types::size != 0, T>;
};

/// Chooses the `class_io` of T. A class that adds no field uses its parent's.
template <class T, class Added = typename added_parts<T>::type>
struct io_choice;

/// Ends the search for a `class_io` at `any_object`, which has no parent.
template <class T>
struct io_of : io_choice<T> {};

template <>
struct io_of<any_object> {
    using type = class_io<any_object>;
};

template <class T>
using class_io_of = typename io_of<T>::type;

template <class T, class... Added>
struct io_choice<T, type_list<Added...>> {
    using type = class_io<T, Added...>;
};

template <class T>
struct io_choice<T, type_list<>> {
    using type = class_io_of<parent_of<T>>;
};

template <>
struct class_io<any_object> {
    static void write(codec_output&, const any_object&) {}
    static bool read(codec_input&, any_object&) { return true; }
};

template <class T, class... Added>
struct class_io {
    KEEL_NOINLINE static void write(codec_output& out, const any_object& source) {
        class_io_of<parent_of<T>>::write(out, source);
        (part_fields<Added>::write(out, static_cast<const T&>(source)), ...);
    }

    KEEL_NOINLINE static bool read(codec_input& in, any_object& target) {
        return class_io_of<parent_of<T>>::read(in, target) &&
               (part_fields<Added>::read(in, static_cast<T&>(target)) && ...);
    }
};

template <class T, class Lineage = lineage_of<T>>
struct whole_class;

/// A class with all its bases. Its fields are those of each part of its lineage in turn.
template <class T, class... Parts>
struct whole_class<T, type_list<Parts...>> {
    // Names are unique in the whole class, so that a field can move to a base and still be found.
    static_assert(require_distinct_fields<are_distinct({part_fields<Parts>::hashes...},
                                                       lineage_of<parent_of<T>>::size)>());

    static any_object* construct_at(void* memory, [[maybe_unused]] const load_context& context) {
        static_assert(require_makeable<T>());
        if constexpr (has_constructor<T>) {
            return ::new (memory) T(construct<T>(context));
        } else {
            return ::new (memory) T();
        }
    }

    static void unlink(any_object& target) {
        (part_fields<Parts>::unlink(static_cast<T&>(target)), ...);
    }

    /// The table for a catalog. A facet or an abstract class gets only its type and shape.
    static constexpr class_codec make_codec() noexcept {
        class_codec codec{&own_type<T>, &class_part<T>::form};
        if constexpr (object_class<T>) {
            if constexpr (has_constructor<T> ||
                          requires { ::new (static_cast<void*>(nullptr)) T(); }) {
                if constexpr ((lists_changes<class_sources<Parts>> || ...)) {
                    static_assert(require_renaming_targets(joined<class_sources<Parts>...>{},
                                                           joined<class_fields<Parts>...>{}));
                }
                codec.create = &create_object;
                codec.construct_at = &construct_at;
                codec.size = sizeof(T);
                codec.alignment = alignof(T);
                if constexpr (takes_services<T>) {
                    codec.missing_service = &missing_service<T>;
                }
                if constexpr ((omission_in<Parts>.is_found || ...)) {
                    codec.write = [](codec_output& out, const any_object&) {
                        ((omission_in<Parts>.is_found
                              ? refuse_omission(out, saved_name<Parts>, omission_in<Parts>)
                              : void()),
                         ...);
                    };
                } else {
                    codec.write = &class_io_of<T>::write;
                }
                codec.read = &class_io_of<T>::read;
                codec.has_hook = has_load_hook<T>;
                if constexpr ((part_fields<Parts>::can_own_objects() || ...)) {
                    codec.unlink = &unlink;
                }
            }
        }
        return codec;
    }
};

} // namespace keel::inline KEEL_ABI::detail
