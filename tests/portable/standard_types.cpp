#include "portable/golden.hpp"

#if defined(HAS_GLM)
#include <keel/glm.hpp>
#endif

#include <bitset>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <ratio>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

namespace {

using namespace portable;

PORTABLE_TEST("times, bitsets and paths have the same bytes everywhere") {
    using span = std::chrono::duration<std::int64_t, std::milli>;
    using frames = std::chrono::duration<float, std::ratio<1, 60>>;
    const std::tuple built{
        span{-90'500}, frames{1.5F}, std::chrono::sys_time<span>{span{1'700'000'000'123}},
        std::bitset<70>{5}.set(69), std::filesystem::path{"levels"} / u8"ch\u00E2teau \U0001F3F0"};
    for (const auto& loaded : reproduced_forms("standard_types", built)) {
        expect(loaded == built);
    }
}

PORTABLE_TEST("shared pointers stay shared") {
    const auto twice = std::make_shared<std::int32_t>(7);
    const std::vector<std::shared_ptr<std::int32_t>> built{
        twice, nullptr, std::make_shared<std::int32_t>(7), twice};
    for (const auto& loaded : reproduced_forms("shared_ptr", built)) {
        expect(*loaded.at(0) == 7 && loaded.at(1) == nullptr && *loaded.at(2) == 7);
        expect(loaded.at(3) == loaded.at(0) && loaded.at(2) != loaded.at(0));
    }
}

struct GameClock {
    using rep = std::int64_t;
    using period = std::ratio<1>;
    using duration = std::chrono::duration<rep>;
    using time_point = std::chrono::time_point<GameClock>;
    static constexpr bool is_steady = true;

    static time_point now() { return time_point{duration{86'400}}; }
};

PORTABLE_TEST("times of other clocks, and paths, have their labels in a variant") {
    using Any = std::variant<GameClock::duration, GameClock::time_point, std::filesystem::path>;
    const std::vector<Any> built{GameClock::duration{-3}, GameClock::now(),
                                 std::filesystem::path{"a/b.png"}};
    for (const auto& loaded : reproduced_forms("standard_labels", built)) {
        expect(loaded == built);
    }
}

PORTABLE_TEST("wide strings are text, unless they are not Unicode") {
    const std::tuple built{std::u16string{u"\u65E5\U0001F600"}, std::u32string{U"\u00E9\U0001F600"},
                           std::wstring{L"\u8A9E"}, std::u16string{u'a', char16_t{0xD800}}};
    for (const auto& loaded : reproduced_forms("wide_strings", built)) {
        expect(loaded == built);
    }
}

PORTABLE_TEST("a negative wchar_t is saved with its sign") {
    // The file is from a platform whose wchar_t has a sign.
    const std::vector<wchar_t> built{L'a', static_cast<wchar_t>(-2)};
    expect(value_of(only_read<std::vector<std::int64_t>>("negative_wchar.keel", built)) ==
           std::vector<std::int64_t>{97, -2});
}

#if defined(HAS_GLM)
PORTABLE_TEST("glm's vectors, quaternions and matrices keep their numbers") {
    using Any = std::variant<glm::dvec3, glm::mat4x3>;
    const std::tuple built{glm::ivec2{1, -2}, glm::vec4{1, 2, 3, 4}, glm::quat{1, 2, 3, 4},
                           glm::mat2x3{1, 2, 3, 4, 5, 6},
                           std::vector<Any>{glm::dvec3{0.1, 2, 3}, glm::mat4x3{2}}};
    for (const auto& loaded : reproduced_forms("glm", built)) {
        expect(loaded == built);
    }
}
#endif

} // namespace
