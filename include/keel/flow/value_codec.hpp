#pragma once

// How a `saved_value` is written and read. In a file it is an open variant: it has eight standard
// alternatives, and the file adds one for each further type that is saved. See docs/format.md.
//
// The template parameter SavedValue is always `flow::saved_value`. With it, the variant's codec is
// compiled only where it is used.

#include <keel/codec/family.hpp>
#include <keel/codec/fresh.hpp>
#include <keel/codec/input.hpp>
#include <keel/codec/labels.hpp>
#include <keel/codec/output.hpp>
#include <keel/codec/shape.hpp>
#include <keel/codec/variants.hpp>
#include <keel/core/config.hpp>
#include <keel/core/identity.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/type_list.hpp>
#include <keel/object/ref.hpp>
#include <keel/object/weak.hpp>
#include <keel/reflect/entries.hpp>
#include <keel/value/value.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::detail {

/// A compound, in the form that it has in a file.
template <class SavedValue>
struct saved_compound {
    std::vector<SavedValue> items;

    friend constexpr auto describe(tag<saved_compound>) {
        return keel::members(keel::named("compound"), keel::member<&saved_compound::items>());
    }
};

/// The alternatives that every file has. A bare number in a text file is read as the first of them
/// that is of its kind.
template <class SavedValue>
using standard_alternatives = type_list<bool, std::int64_t, double, std::string, std::uint64_t,
                                        float, weak<any_object>, saved_compound<SavedValue>>;

/// The indices of the `standard_alternatives`, and of the first one that a file adds.
enum class alternative_index : std::uint8_t {
    boolean,
    i64,
    f64,
    string,
    u64,
    f32,
    weak_object,
    compound_items,
    first_added
};

/// A value that is not empty, on its way to or from a file.
template <class SavedValue>
struct any_choice {
    value held;
};

/// Writes the items of a compound, after the index of its alternative.
using compound_writer = void (*)(codec_output& out, const compound& items);

/// Writes the index of the alternative for `item`, and then `item`. The last two arguments are the
/// parts that depend on SavedValue.
KEEL_API void write_alternative(codec_output& out, part item, const type_identity& saved_value_type,
                                compound_writer write_compound);

/// Whether the next value is one of the `standard_alternatives`. It reads nothing.
KEEL_API bool is_standard_alternative(codec_input& in, const plan* how);

/// Reads a value for which `is_standard_alternative` is false.
KEEL_API bool read_other_alternative(codec_input& in, const plan* how, value& target);

/// Does `operations::list` for a saved value. Its one part is what it holds, and is read-only.
KEEL_API std::size_t list_content(const value& source, std::size_t first, slice<part> found);

/// The codec of the open variant. It reads and describes the `standard_alternatives` as the codec
/// of a std::variant would.
template <class SavedValue, class Alternatives = standard_alternatives<SavedValue>>
struct open_variant_codec;

template <class SavedValue, class... Alternatives>
struct open_variant_codec<SavedValue, type_list<Alternatives...>> : codec_defaults {
    /// An added alternative may own objects, which the `ref` stands for.
    using contents = type_list<Alternatives..., ref<any_object>>;

    static void write_any(codec_output& out, part item) {
        write_alternative(out, item, identity_of<SavedValue>, &write_compound);
    }

    static constexpr std::array<label_source, sizeof...(Alternatives)> labels{
        &label_of<Alternatives>...};

    static constexpr shape form = [] {
        shape open = variant_shape(shapes_of<Alternatives...>, labels);
        open.write_any = &write_any;
        return open;
    }();

    static void write(codec_output& out, const any_choice<SavedValue>& source) {
        write_any(out, {&dynamic_shape(), &source.held});
    }

    static bool read(codec_input& in, any_choice<SavedValue>& target, const plan* how) {
        if (!is_standard_alternative(in, how)) {
            return read_other_alternative(in, how, target.held);
        }
        using alternative_reader = bool (*)(codec_input&, value&, const plan*);
        constexpr alternative_reader readers[]{&read_as<Alternatives>...};
        std::size_t saved = 0;
        std::size_t current = 0;
        return get_alternative(in, how, sizeof...(Alternatives), saved, current) &&
               readers[current](in, target.held, part_of(how, saved));
    }

    static std::size_t list(const any_choice<SavedValue>& source, std::size_t first,
                            slice<part> found) {
        return list_content(source.held, first, found);
    }

    static void unlink(any_choice<SavedValue>& target) noexcept { target.held = {}; }

private:
    static void write_compound(codec_output& out, const compound& items) {
        saved_compound<SavedValue> saved;
        for (const value& each : items) {
            saved.items.emplace_back(each);
        }
        write_value(out, saved);
    }

    template <class Alternative>
    static bool read_as(codec_input& in, value& target, const plan* how) {
        Alternative loaded{};
        if (!read_in_place<Alternative>(in, how, [&loaded]() -> Alternative& { return loaded; })) {
            return false;
        }
        if constexpr (std::is_same_v<Alternative, saved_compound<SavedValue>>) {
            compound items(loaded.items.size());
            for (std::size_t index = 0; index < loaded.items.size(); ++index) {
                items[index] = loaded.items[index].get();
            }
            target = std::move(items);
        } else {
            target = std::move(loaded);
        }
        return true;
    }
};

/// Makes saves and loads use that codec for an `any_choice`.
template <class SavedValue>
struct codec_of<any_choice<SavedValue>, family::record> : open_variant_codec<SavedValue> {};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/flow/value_codec.ipp>
#endif
