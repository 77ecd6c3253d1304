#include "support/saving.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <variant>

namespace {

using support::body_of;
using support::bytes_of;
using support::reloaded;
using support::round_trips;

struct Numbers {
    bool flag;
    char letter;
    signed char tiny;
    unsigned char octet;
    short small_number;
    unsigned short word;
    int number;
    unsigned count;
    long wide;
    unsigned long size;
    long long widest;
    unsigned long long bits;
    char8_t utf8;
    char16_t utf16;
    char32_t utf32;
    wchar_t wide_letter;
    float real;
    double precise;
    std::byte byte;
    bool operator==(const Numbers&) const = default;
};

/// Converts to the least or the greatest value of any number type.
struct extreme {
    bool is_greatest;

    template <class T>
    operator T() const {
        return is_greatest ? std::numeric_limits<T>::max() : std::numeric_limits<T>::lowest();
    }
};

TEST_CASE("the least and greatest value of every number type round-trip") {
    for (const extreme x : {extreme{false}, extreme{true}}) {
        CHECK(round_trips(
            Numbers{x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, x, std::byte{0xFF}}));
    }
}

TEST_CASE("a real number keeps its bits") {
    for (const std::uint32_t bits : {0x80000000U, 0x7F800000U, 0x7FC12345U, 0x00000001U}) {
        CHECK(std::bit_cast<std::uint32_t>(reloaded(std::bit_cast<float>(bits))) == bits);
    }
}

TEST_CASE("long, size_t, char and wchar_t are saved alike on every platform") {
    struct Native {
        long offset;
        std::size_t size;
        char letter;
        wchar_t wide;
    };
    struct Fixed {
        std::int64_t offset;
        std::uint64_t size;
        std::uint8_t letter;
        std::uint32_t wide;
    };
    const Native loaded = support::value_of(support::load_as<Native>(Fixed{-5, 3, 0xE9, 0x6249}));
    CHECK(loaded.offset == -5);
    CHECK(loaded.size == 3);
    CHECK(loaded.letter == '\xE9');
    CHECK((loaded.wide == L'\x6249'));
    CHECK(body_of(bytes_of(-5L)) == "fb ff ff ff ff ff ff ff ");
}

struct Texts {
    std::string plain;
    std::u8string utf8;
    std::u16string utf16;
    std::u32string utf32;
    std::wstring wide;
    bool operator==(const Texts&) const = default;
};

TEST_CASE("strings of every width round-trip, whatever they hold") {
    CHECK(round_trips(Texts{}));
    CHECK(round_trips(Texts{{"a\0\xFF", 3}, u8"扉", u"扉🚪", U"🚪", L"扉"}));
    for (const std::size_t length : {127U, 128U, 16'383U, 16'384U}) {
        CHECK(
            round_trips(Texts{std::string(length, 'x'), {}, std::u16string(length, u'y'), {}, {}}));
    }
}

struct Wrapped {
    std::optional<std::optional<bool>> maybe = true;
    std::pair<int, std::string> pair;
    std::tuple<> nothing;
    std::tuple<char, std::tuple<double>, std::string> tuple;
    std::variant<std::monostate, int, std::string, short> choice = "default";
    bool operator==(const Wrapped&) const = default;
};

TEST_CASE("optionals, pairs, tuples and variants round-trip, and replace their defaults") {
    Wrapped wrapped{std::nullopt, {1, "one"}, {}, {'c', {2.5}, "three"}, std::monostate{}};
    CHECK(round_trips(wrapped));
    wrapped.maybe.emplace();
    wrapped.choice.emplace<3>(short{7});
    CHECK(round_trips(wrapped));
    wrapped.maybe = false;
    wrapped.choice = "text";
    CHECK(round_trips(wrapped));
}

struct Boxed {
    std::unique_ptr<int> number = std::make_unique<int>(1);
    std::unique_ptr<const std::string> text;
};

TEST_CASE("a unique_ptr round-trips its value or its absence") {
    const Boxed loaded = reloaded(Boxed{nullptr, std::make_unique<std::string>("boxed")});
    CHECK(loaded.number == nullptr);
    REQUIRE(loaded.text != nullptr);
    CHECK(*loaded.text == "boxed");
}

} // namespace
