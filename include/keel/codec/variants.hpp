#pragma once

#include <keel/codec/alternative_pairing.hpp>
#include <keel/codec/family.hpp>
#include <keel/codec/fresh.hpp>
#include <keel/codec/input.hpp>
#include <keel/codec/labels.hpp>
#include <keel/codec/output.hpp>
#include <keel/codec/shape.hpp>
#include <keel/core/config.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/text.hpp>
#include <keel/core/type_list.hpp>

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The shape of a variant with these alternatives.
constexpr shape variant_shape(slice<const shape_source> parts,
                              slice<const label_source> labels) noexcept {
    return {.code = type_code::variant,
            .parts = parts,
            .labels = labels,
            .pair_alternatives = &pair_alternatives};
}

/// Reads which alternative a variant has in the file, and finds which one that is in the program.
/// The program's variant has `count` of them.
inline bool get_alternative(codec_input& in, const plan* how, std::size_t count, std::size_t& saved,
                            std::size_t& current) {
    const std::byte* const start = in.position();
    if (!in.get_index(saved, how == nullptr ? count : how->choices.size())) {
        return false;
    }
    if (how == nullptr) {
        current = saved;
        return true;
    }
    const plan::choice& choice = how->choices[saved];
    current = static_cast<std::size_t>(choice.current);
    return choice.outcome == plan::fate::loaded ||
           in.fail(errc::unknown_name,
                   {"the variant has no alternative ", choice.name,
                    ", or several that it could be; put it back, or add keel::formerly to its new "
                    "type"},
                   start);
}

/// A std::variant is saved as the index of its alternative, and then that value.
template <template <class...> class Variant, class... Choices>
struct codec_of<Variant<Choices...>, family::variant> : codec_defaults {
    using variant = Variant<Choices...>;
    using contents = type_list<Choices...>;
    static constexpr std::array<label_source, sizeof...(Choices)> labels{&label_of<Choices>...};
    static constexpr shape form = variant_shape(shapes_of<Choices...>, labels);

    static constexpr bool is_sound() noexcept { return are_told_apart<Choices...>(); }

    static void write(codec_output& out, const variant& value) {
        static_assert(is_sound(),
                      "keel: a file could not tell two of this variant's alternatives apart; wrap "
                      "one in a struct, or give it a keel::named(\"...\") of its own");
        if (value.valueless_by_exception()) {
            out.fail(errc::bad_value, "a variant has lost its value to an exception");
            return;
        }
        out.put_varint(value.index());
        visit_held(value, [&](const auto& held) { write_value(out, held); });
    }

    static bool read(codec_input& in, variant& value, const plan* how) {
        const auto place = [&value]<std::size_t Index>(std::in_place_index_t<Index>,
                                                       auto&&... arguments) -> variant& {
            value.template emplace<Index>(std::forward<decltype(arguments)>(arguments)...);
            return value;
        };
        return decode(in, how, place, &value);
    }

    /// Calls `place` to construct the variant with the saved alternative. But if `existing` holds
    /// that alternative already, it is read over, and keeps what the file does not have.
    template <class Place>
    static bool decode(codec_input& in, const plan* how, Place place, variant* existing = nullptr) {
        std::size_t saved = 0;
        std::size_t current = 0;
        if (!get_alternative(in, how, sizeof...(Choices), saved, current)) {
            return false;
        }
        return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
            return ((current == Index &&
                     read_choice<Index>(in, part_of(how, saved), place, existing)) ||
                    ...);
        }(std::index_sequence_for<Choices...>{});
    }

    static std::size_t list(const variant& value, std::size_t first, slice<part> found) {
        part inside;
        visit_held(value, [&](const auto& held) { inside = part_for(held); });
        return list_parts({&inside, inside.type != nullptr ? 1U : 0U}, first, found);
    }

    static void unlink(variant& value) {
        visit_held(value, [](auto& held) { unlink_value(held); });
    }

private:
    template <std::size_t Index, class Place>
    static bool read_choice(codec_input& in, const plan* how, Place& place, variant* existing) {
        using choice = type_at<Index, contents>;
        using std::get; // Argument lookup finds the overloads in <variant>.
        // A new variant holds its first alternative, made without its `keel::constructor`.
        constexpr bool is_blank =
            Index == 0 && has_constructor<choice> && std::is_default_constructible_v<choice>;
        if (!is_blank && existing != nullptr && existing->index() == Index) {
            return read_value<choice>(in, get<Index>(*existing), how);
        }
        return read_in_place<choice>(in, how, [&place](auto&&... arguments) -> auto& {
            return get<Index>(place(std::in_place_index_t<Index>{},
                                    std::forward<decltype(arguments)>(arguments)...));
        });
    }
};

} // namespace keel::inline KEEL_ABI::detail
