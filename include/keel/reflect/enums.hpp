#pragma once

#include <keel/core/config.hpp>
#include <keel/core/names.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/type_list.hpp>
#include <keel/reflect/description.hpp>
#include <keel/reflect/entries.hpp>
#include <keel/reflect/enum_aliases.hpp>
#include <keel/reflect/reflected_enums.hpp>
#include <keel/reflect/reflection.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

// Finds an enum's names by asking the compiler to spell each likely value, or by C++26 reflection.

// Clang 16 to 19 warn of a value outside an enum without a fixed type. Later ones refuse it, which
// `is_valid_number` sees.
#if defined(__clang__)
#pragma clang diagnostic push
#if __has_warning("-Wenum-constexpr-conversion")
#pragma clang diagnostic ignored "-Wenum-constexpr-conversion"
#endif
#endif

namespace keel::inline KEEL_ABI::detail {

/// The values tried: -128 to 1,151, then each higher power of two, for flags.
struct likely_values {
    static constexpr std::size_t run = 1280;
    static constexpr std::size_t count = run + 53;

    static constexpr std::int64_t at(std::size_t index) noexcept {
        return index < run ? static_cast<std::int64_t>(index) - 128
                           : static_cast<std::int64_t>(std::uint64_t{2048} << (index - run));
    }

    static constexpr bool contains(std::int64_t number) noexcept {
        return (number >= at(0) && number <= at(run - 1)) ||
               std::has_single_bit(static_cast<std::uint64_t>(number));
    }
};

/// Further values to try for an enum that has none of the likely ones: round numbers such as 2000,
/// 10001, 0x8100 and -1000.
struct round_values {
    static constexpr std::array<std::int64_t, 11> steps{100,       1'000,       10'000,   100'000,
                                                        1'000'000, 100'000'000, 0x100,    0x1000,
                                                        0x10000,   0x100000,    0x1000000};
    static constexpr std::size_t count = steps.size() * 120;

    static constexpr std::int64_t at(std::size_t index) noexcept {
        const std::int64_t step = steps[index / 120];
        const auto times = static_cast<std::int64_t>(index % 120) + 1;
        if (times <= 90) {
            return step * times;
        }
        return times <= 110 ? (step * (times - 90)) + 1 : step * (110 - times);
    }
};

template <class Enum>
constexpr bool fits_enum(std::int64_t number) noexcept {
    return static_cast<std::int64_t>(static_cast<std::underlying_type_t<Enum>>(number)) == number;
}

template <class Enum>
constexpr Enum enum_value(std::int64_t number) noexcept {
    return __builtin_bit_cast(Enum, static_cast<std::underlying_type_t<Enum>>(number));
}

/// Whether it is an `enum class`, or is declared with a type as in `enum Key : int`.
template <class Enum>
concept has_fixed_type = requires { Enum{std::underlying_type_t<Enum>{}}; };

/// Used to test a value. It is a function, because Clang 22 checks the range of a function's
/// template argument but not of a class's.
template <auto...>
void take_constant();

template <class Enum, std::int64_t Number>
concept is_valid_number = requires { take_constant<enum_value<Enum>(Number)>(); };

/// The Tried values as numbers. Each one that Enum cannot hold is replaced by zero.
template <class Enum, class Tried>
inline constexpr auto candidates_of = []<std::size_t... Index>(std::index_sequence<Index...>) {
    // Clang knows the names of an enum in a class template only once it has looked one up.
    static_cast<void>(requires { Enum::keel_any_name; });
    constexpr auto top_bit = static_cast<std::int64_t>(std::uint64_t{1} << (sizeof(Enum) * 8 - 1));
    std::array<std::int64_t, Tried::count> numbers{};
    for (std::size_t index = 0; index < Tried::count; ++index) {
        const std::int64_t number = Tried::at(index);
        if (fits_enum<Enum>(number)) {
            numbers[index] = number;
        } else if (has_fixed_type<Enum> && number == top_bit && fits_enum<Enum>(-number)) {
            numbers[index] = -number; // the flag 1 << 31 of an int
        } else if (number == -1 && sizeof(Enum) > 1) {
            // All the bits of an unsigned type.
            numbers[index] =
                static_cast<std::int64_t>(static_cast<std::underlying_type_t<Enum>>(number));
        }
    }
    if constexpr (!has_fixed_type<Enum>) {
        numbers = {(is_valid_number<Enum, Tried::at(Index)> ? numbers[Index] : 0)...};
    }
    return numbers;
}(std::make_index_sequence<Tried::count>{});

/// How many candidates one signature spells. Each repeats the enum's qualified name, and MSVC's
/// strings have at most 65,535 bytes.
#if defined(_MSC_VER)
inline constexpr std::size_t spelled_at_once = 64;
#else
inline constexpr std::size_t spelled_at_once = 2048;
#endif

/// The compiler's spelling of the candidates from First on, as many as fit, with commas between.
template <class Enum, class Tried, std::size_t First>
inline constexpr std::string_view spelled_candidates =
    []<std::size_t... Index>(std::index_sequence<Index...>) {
        return value_margins.cut(
            spell<enum_value<Enum>(candidates_of<Enum, Tried>[First + Index])...>());
    }(std::make_index_sequence<(Tried::count - First < spelled_at_once ? Tried::count - First
                                                                       : spelled_at_once)>{});

/// Calls `take` with each of the Tried values that has a name.
template <class Enum, class Tried, std::size_t First = 0, class Take>
constexpr void search_enumerators(Take take) {
    const std::string_view text = spelled_candidates<Enum, Tried, First>;
    const std::size_t size = text.size();
    const std::int64_t* number = candidates_of<Enum, Tried>.data() + First;
    for (std::size_t start = 0; start < size; ++number) {
        const std::size_t comma = find_unbracketed(text, ',', start);
        const std::string_view name = last_identifier(text.substr(start, comma - start));
        if (!name.empty()) {
            take(enumerator_entry{{{name}}, *number});
        }
        start = comma + 1;
    }
    if constexpr (First + spelled_at_once < Tried::count) {
        search_enumerators<Enum, Tried, First + spelled_at_once>(take);
    }
}

#if KEEL_HAS_REFLECTION

template <class Enum>
inline constexpr auto found_enumerators = [] consteval {
    constexpr auto found = reflect_enum<Enum>();
    static_assert(found.has_distinct_names(),
                  "keel: two enumerators have one saved name; change one with .named(\"...\")");
    return found;
}();

template <class Enum>
KEEL_PER_MODULE inline constexpr auto alias_table = [] {
    std::array<enumerator_alias, found_enumerators<Enum>.alias_count> aliases{};
    for (std::size_t index = 0; index < aliases.size(); ++index) {
        aliases[index] = found_enumerators<Enum>.aliases[index];
    }
    return aliases;
}();

/// All the names of each value that has several.
template <class Enum>
inline constexpr slice<const enumerator_alias> aliases_of = slice_of(alias_table<Enum>);

#else

template <class Enum>
inline constexpr slice<const enumerator_alias> aliases_of{};

/// The enumerators found so far, with room for the most that a search could find.
template <std::size_t Capacity>
struct enumerator_search {
    std::array<enumerator_entry, Capacity> entries;
    std::size_t count = 0;
    std::size_t letters = 0;

    constexpr enumerator_search() noexcept { entries.fill({}); }

    /// Keeps the entries sorted by number. Of two with one number, the first stays.
    constexpr void insert(const enumerator_entry& entry) noexcept {
        std::size_t place = count;
        while (place > 0 && entries[place - 1].value > entry.value) {
            --place;
        }
        if (place == 0 || entries[place - 1].value != entry.value) {
            for (std::size_t index = count++; index > place; --index) {
                entries[index] = entries[index - 1];
            }
            entries[place] = entry;
            letters += entry.notes.name.size();
        }
    }
};

template <class Enum>
inline constexpr auto found_enumerators = [] {
    enumerator_search<likely_values::count + entries_of<Enum, enumerator_entry>.size()> found;
    for (const enumerator_entry& listed : entries_of<Enum, enumerator_entry>) {
        found.insert(listed);
    }
    search_enumerators<Enum, likely_values>(
        [&found](const enumerator_entry& each) { found.insert(each); });
    return found;
}();

#endif

/// The enumerators' names, end to end. They are copied so that the long spelling of all candidates
/// stays out of the program.
template <class Enum>
KEEL_PER_MODULE inline constexpr auto enumerator_letters = [] {
    std::array<char, found_enumerators<Enum>.letters + 1> letters{};
    for (std::size_t index = 0, next = 0; index < found_enumerators<Enum>.count; ++index) {
        for (const char letter : found_enumerators<Enum>.entries[index].notes.name) {
            letters[next++] = letter;
        }
    }
    return letters;
}();

/// The enumerators that the description lists or the search finds, by ascending number.
template <class Enum>
inline constexpr auto enumerators_of = [] {
    std::array<enumerator_entry, found_enumerators<Enum>.count> entries;
    entries.fill({}); // with `entries{}`, GCC 12 fails here after any unrelated error
    for (std::size_t index = 0, next = 0; index < entries.size(); ++index) {
        entries[index] = found_enumerators<Enum>.entries[index];
        std::string_view& name = entries[index].notes.name;
        name = std::string_view{enumerator_letters<Enum>.data() + next, name.size()};
        next += name.size();
    }
    return entries;
}();

} // namespace keel::inline KEEL_ABI::detail

#if defined(__clang__)
#pragma clang diagnostic pop
#endif
