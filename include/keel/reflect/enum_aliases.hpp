#pragma once

#include <keel/core/config.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

// Enumerators that share a value, which only C++26 reflection can see.
//
// In `first_weapon, sword = first_weapon` one name is a *marker*: it stands for a place in the
// enum, and passes to another enumerator when one is inserted there. So the value must not be saved
// under it. C++ does not say which name is which, so a save goes by the words in them. Those
// may mislead, so a load refuses a shared name if the enum has changed in a way that could have
// passed that name on.

namespace keel::inline KEEL_ABI::detail {

/// How far a load can trust one of several names of a value.
enum class alias_kind : std::uint8_t {
    /// The user chose it with `named`.
    given,
    /// All the other names have more marker words.
    chosen,
    /// Its words do not tell, as with `grey, gray = grey` and `weapons, sword = weapons`.
    unclear,
    /// It has more marker words than the name that the value is saved under.
    marker,
};

/// One of several names that an enum has for a value.
struct enumerator_alias {
    std::string_view name;
    std::int64_t value = 0;
    alias_kind kind = alias_kind::unclear;
};

/// How many words of the name suggest a marker, as in `first_weapon`, `FIRST_WEAPON` and
/// `kFirstWeapon`.
constexpr std::size_t count_marker_words(std::string_view name) noexcept {
    constexpr std::string_view words =
        " first last begin end start min minimum max maximum lowest "
        "highest base offset count num marker latest current default ";
    const auto is_upper = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
    const auto is_lower = [](char letter) { return letter >= 'a' && letter <= 'z'; };
    std::size_t count = 0;
    // The word so far, after a space. A longer one is cut short, and then matches none.
    char word[12] = {' '};
    std::size_t size = 1;
    for (std::size_t index = 0; index < name.size(); ++index) {
        const char letter = name[index];
        const char next = index + 1 < name.size() ? name[index + 1] : '_';
        const char after = index + 2 < name.size() ? name[index + 2] : '_';
        if (!is_upper(letter) && !is_lower(letter)) {
            continue;
        }
        if (size + 1 < sizeof(word)) {
            word[size++] = is_upper(letter) ? static_cast<char>(letter - 'A' + 'a') : letter;
        }
        if (is_lower(next) || (is_upper(letter) && is_upper(next) && !is_lower(after))) {
            continue;
        }
        word[size] = ' ';
        count += words.find(word, 0, size + 1) != std::string_view::npos ? 1U : 0U;
        size = 1;
    }
    return count;
}

} // namespace keel::inline KEEL_ABI::detail
