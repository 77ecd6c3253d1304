#pragma once

#include <keel/core/config.hpp>

#include <cstddef>
#include <initializer_list>
#include <string_view>

// Names of types, members and enumerators, cut from the compiler's signature of a function.

#if defined(_MSC_VER) && !defined(__clang__)
#define KEEL_SIGNATURE __FUNCSIG__
#else
#define KEEL_SIGNATURE __PRETTY_FUNCTION__
#endif

// Outside the inline namespace, which Clang spells or omits depending on what else is declared.
namespace keel::spelling {

template <class T>
constexpr auto spell() noexcept {
    return std::string_view{KEEL_SIGNATURE, sizeof(KEEL_SIGNATURE) - 1};
}

template <auto... Values>
constexpr auto spell() noexcept {
    return std::string_view{KEEL_SIGNATURE, sizeof(KEEL_SIGNATURE) - 1};
}

} // namespace keel::spelling

namespace keel::inline KEEL_ABI::detail {

using spelling::spell;

/// The text that a compiler puts around a template argument, measured on a known one.
struct signature_margins {
    std::size_t before;
    std::size_t after;

    constexpr signature_margins(std::string_view signature, std::string_view argument) noexcept
        : before(signature.rfind(argument)), after(signature.size() - before - argument.size()) {}

    [[nodiscard]] constexpr std::string_view cut(std::string_view signature) const noexcept {
        return signature.substr(before, signature.size() - before - after);
    }
};

inline constexpr signature_margins type_margins{spell<double>(), "double"};
inline constexpr signature_margins value_margins{spell<7>(), "7"};

/// MSVC writes `class Door` where the others write `Door`.
constexpr std::string_view without_keyword(std::string_view name) noexcept {
    for (const std::string_view keyword : {"class ", "struct ", "enum "}) {
        if (name.starts_with(keyword)) {
            return name.substr(keyword.size());
        }
    }
    return name;
}

/// The qualified name of T, as this compiler spells it.
template <class T>
KEEL_PER_MODULE inline constexpr std::string_view type_name =
    without_keyword(type_margins.cut(spell<T>()));

/// The values as this compiler spells them, with commas between.
template <auto... Values>
constexpr std::string_view spell_values() noexcept {
    return value_margins.cut(spell<Values...>());
}

/// The first `wanted` from `start` on that no bracket encloses, or the size of the text.
constexpr std::size_t find_unbracketed(std::string_view text, char wanted,
                                       std::size_t start = 0) noexcept {
    int depth = 0;
    const char* const letters = text.data();
    const std::size_t size = text.size();
    for (std::size_t index = start; index < size; ++index) {
        const char letter = letters[index];
        if (letter == wanted && depth <= 0) {
            return index;
        }
        if (letter == '<' || letter == '(') {
            ++depth;
        } else if (letter == '>' || letter == ')') {
            --depth;
        }
    }
    return size;
}

/// `game::Box<game::Door>` gives `Box<game::Door>`.
constexpr std::string_view unqualified(std::string_view name) noexcept {
    for (std::size_t colon = find_unbracketed(name, ':'); colon != name.size();
         colon = find_unbracketed(name, ':')) {
        name.remove_prefix(colon + 1);
    }
    return name;
}

/// The name of the member or enumerator in the spelling of a value. Empty for `(Team)7`.
constexpr std::string_view last_identifier(std::string_view text) noexcept {
    const char* const letters = text.data();
    std::size_t start = text.size();
    for (; start > 0; --start) {
        const char letter = letters[start - 1];
        const bool is_ascii_word = (letter >= 'a' && letter <= 'z') ||
                                   (letter >= 'A' && letter <= 'Z') ||
                                   (letter >= '0' && letter <= '9') || letter == '_';
        if (!is_ascii_word && static_cast<unsigned char>(letter) < 0x80) {
            break;
        }
    }
    const bool is_number = start < text.size() && letters[start] >= '0' && letters[start] <= '9';
    return is_number ? std::string_view{} : text.substr(start);
}

struct name_probe {
    int member;
    enum class kind { first };
};

static_assert(unqualified(type_name<name_probe>) == "name_probe" &&
                  last_identifier(spell_values<&name_probe::member>()) == "member" &&
                  last_identifier(spell_values<name_probe::kind::first>()) == "first" &&
                  last_identifier(spell_values<name_probe::kind{1}>()).empty(),
              "keel: this compiler spells names in a way that keel cannot read");

} // namespace keel::inline KEEL_ABI::detail
