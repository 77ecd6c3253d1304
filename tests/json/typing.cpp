#include "support/results.hpp"
#include "support/saving.hpp"
#include "support/small_stack.hpp"
#include "support/texts.hpp"

#include <keel/json.hpp>
#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace {

using keel::errc;
using namespace support;

struct Vec3 {
    float x, y, z;

    bool operator==(const Vec3&) const = default;
};

struct Box {
    Vec3 low, high;
};

struct Scene {
    Vec3 position{};
    Box bounds{};
    std::vector<Vec3> path;
    std::optional<Vec3> goal;
    std::variant<int, Vec3> aim;
};

struct Speech {
    std::u16string line;
    std::u32string title;
    std::wstring path;
    std::vector<std::u16string> choices;
    std::variant<int, std::u16string> hint;
    std::vector<std::uint16_t> numbers;
    char key = 0;
    std::array<char, 4> tag{};
};

class Sign : public keel::object<Sign, Speech> {};

enum class Side { left, right, both, neither, either, any };

enum class Layers { ground = 1, water = 2, air = 4 };

constexpr auto describe(keel::tag<Layers>) {
    return keel::as_flags;
}

struct Tree {
    std::vector<Tree> branches;
};

template <class T>
keel::result<T> typed(std::string_view text) {
    return keel::from_json<T>({}, text);
}

/// The bits of a float or a double that is typed so.
template <class Real, class Bits>
Bits bits_typed(std::string_view digits) {
    const auto read = value_of(typed<std::vector<Real>>("[" + std::string{digits} + "]"));
    Bits bits = 0;
    std::memcpy(&bits, read.data(), sizeof(bits));
    return bits;
}

} // namespace

struct Flat {
    float x, y;
};

struct Before {
    Flat first, second, third;
};

struct After {
    Flat first;
    Vec3 second;
    Flat third;
};

TEST_CASE("a new field of one of two structs that were equal may be typed") {
    std::string text = value_of(keel::to_json({}, Before{{1, 2}, {3, 4}, {5, 6}}));
    const auto with_z = [&](std::string_view after) {
        return std::string{text}.insert(text.find(after), R"("z": 7, )");
    };
    const After loaded = value_of(typed<After>(with_z(R"("x": 3)")));
    CHECK((loaded.first.y == 2 && loaded.second == Vec3{3, 4, 7} && loaded.third.y == 6));
    CHECK(refused(typed<After>(with_z(R"("x": 5)")), errc::unknown_name, "z"));
}

TEST_CASE("a comma may follow the last item") {
    const Scene scene = value_of(typed<Scene>(R"({"path": [{"x": 1,}, /* more */], // end
    })"));
    CHECK((scene.path.size() == 1 && scene.path[0].x == 1));
    CHECK(refused(typed<Scene>(R"({"path": [,]})"), errc::bad_text, "unexpected ,"));
}

TEST_CASE("$schema may stand in any file's outermost object") {
    CHECK(value_of(typed<Vec3>(R"({"y": 2, "$schema": "a.json"})")).y == 2);
    CHECK(value_of(typed<Vec3>(R"({"$schema": "a.json", "root": {"y": 2}})")).y == 2);
    CHECK(value_of(typed<std::map<std::string, int>>(R"({"$schema": "a.json", "a": 1})")).size() ==
          1);
    CHECK(value_of(typed<std::variant<bool, int>>(R"({"$schema": "a.json", "i32": 1})")).index() ==
          1);

    const std::map<std::string, std::string> entries{{"$schema", "an entry"}};
    CHECK(value_of(typed<std::map<std::string, std::string>>(json_of(entries))) == entries);
}

TEST_CASE("a struct may be typed as an array of all its fields") {
    const Scene scene = value_of(typed<Scene>(R"({"position": [1, 2, 3],
        "bounds": [[4, 5, 6], {"y": 7}], "path": [[0, 0, 8], {"x": 1}], "goal": [9, 0, 0],
        "aim": {"Vec3": [0, 1, 0]}})"));
    CHECK((scene.position == Vec3{1, 2, 3} && scene.bounds.low == Vec3{4, 5, 6}));
    CHECK((scene.bounds.high.y == 7 && scene.path[0].z == 8 && scene.goal->x == 9));
    CHECK(std::get<Vec3>(scene.aim).y == 1);
    CHECK(value_of(typed<Vec3>("[1, 2, 3]")) == Vec3{1, 2, 3});

    for (const char* const wrong : {"[]", "[1, 2]", "[1, 2, 3, 4]"}) {
        CHECK(refused(typed<Scene>(std::string{"{\n\"position\": "} + wrong + "}"),
                      errc::wrong_type, "or an array of 3: x, y, z"));
    }
    CHECK(refused(typed<Scene>(R"({"position": [1, "up", 3]})"), errc::wrong_type, "position.y"));
}

TEST_CASE("an array for a struct has the schema's order, or else the program's") {
    const auto file = [](const std::string& root, const std::string& fields) {
        return R"({"root": )" + root + R"(, "schema": {"root": "V", "structs": {"V": )" + fields +
               "}}}";
    };
    const std::string reversed = file("[1, 2, 3]", R"({"z": "f32", "y": "f32", "x": "f32"})");
    CHECK(value_of(typed<Vec3>(reversed)) == Vec3{3, 2, 1});
    CHECK(contains(json_of(value_of(typed<keel::document>(reversed))), R"("z": 1.0)"));
    CHECK(value_of(typed<Vec3>(file("[1, 2, 3]", R"({"y": "f32", "x": "f32"})"))) == Vec3{1, 2, 3});
}

TEST_CASE("a wide string is typed and written as a string") {
    const std::string word = "\"h\xC3\xA9\xE2\x82\xAC\xF0\x9F\x98\x80\\n\"";
    const Speech speech = value_of(typed<Speech>(
        R"({"line": )" + word + R"(, "title": )" + word +
        R"(, "path": "C:\\\u00e9", "choices": ["", "\ud83d\ude00"], "hint": "run", "numbers": [72]})"));
    CHECK((speech.line == u"h\u00E9\u20AC\U0001F600\n" &&
           speech.title == U"h\u00E9\u20AC\U0001F600\n"));
    CHECK((speech.path == L"C:\\\u00E9" && speech.choices[1] == u"\U0001F600"));
    CHECK((std::get<1>(speech.hint) == u"run"));

    const keel::catalog types{keel::registry<Sign>{}};
    const keel::ref<Sign> sign = keel::make<Sign>();
    static_cast<Speech&>(*sign) = speech;
    for (const std::string& text : {json_of(speech), json_of(sign, types)}) {
        CAPTURE(text);
        CHECK((contains(text, R"("line": )" + word) && contains(text, R"("title": )" + word)));
        CHECK((contains(text, R"("line": "u16string")") && contains(text, R"("run"})")));
        CHECK(contains(text, R"("numbers": [72])"));
        CHECK(json_of(value_of(typed<keel::document>(text))) == text);
    }
    CHECK((bytes_of(value_of(typed<Speech>(json_of(speech)))) == bytes_of(speech)));
    const auto kept = keel::from_json<keel::ref<keel::any_object>>(
        {}, json_of(sign, types), {.unknown = keel::unknown::keep});
    CHECK(json_of(value_of(kept)) == json_of(sign, types));
    CHECK(
        contains(value_of(keel::catalog_to_json(types)), R"("type": "u32string", "default": "")"));
    CHECK(refused(typed<Speech>(R"({"numbers": "abc"})"), errc::wrong_type, "needs an array"));
    CHECK(refused(typed<Speech>(R"({"line": 1})"), errc::wrong_type, "needs a string"));
    CHECK((value_of(typed<std::u32string>(json_of(speech.line))) == speech.title));
}

TEST_CASE("a wide string that is not Unicode is written as numbers, as older files have all") {
    Speech speech;
    speech.choices = {{0xD800}, {0xD800, u'a'}, {0xDC00, 0xD800}, {0}};
    speech.title = {0x110000};
    const std::string text = json_of(speech);
    CHECK((contains(text, "[55296, 97]") && contains(text, R"("\u0000")")));
    CHECK((bytes_of(value_of(typed<Speech>(text))) == bytes_of(speech)));

    for (const std::string root : {"[72, 105]", R"("Hi")"}) {
        CHECK((value_of(typed<std::u16string>(R"({"keel": 1, "root": )" + root +
                                              R"(, "schema": {"root": {"list": "u16"}}})")) ==
               u"Hi"));
    }
}

TEST_CASE("a character, or an array of them, may be typed as a string") {
    const Speech speech = value_of(typed<Speech>(R"({"key": "W", "tag": "ab"})"));
    CHECK((speech.key == 'W' && speech.tag == std::array<char, 4>{'a', 'b'}));
    CHECK(value_of(typed<Speech>(edited(json_of(speech), "87", R"("Q")"))).key == 'Q');
    CHECK(refused(typed<Speech>(R"({"key": "up"})"), errc::bad_value, "room for 1"));
    CHECK(refused(typed<Speech>(R"({"key": ""})"), errc::bad_value, "room for 1"));
    CHECK(refused(typed<Speech>(R"({"tag": "abcde"})"), errc::bad_value, "room for 4"));
    CHECK(refused(typed<std::uint8_t>(R"("7")"), errc::wrong_type, "a number"));
}

TEST_CASE("a typed number or combination must be one of the enum's values") {
    CHECK(value_of(typed<Side>("1")) == Side::right);
    CHECK(value_of(typed<Layers>(R"("ground|air")")) == value_of(typed<Layers>("5")));
    CHECK(refused(typed<Side>("7"), errc::bad_value, "type one of left, right, both"));
    CHECK(refused(typed<Layers>("9"), errc::bad_value, "type any of ground, water, air"));
    CHECK(refused(typed<Side>(R"("right | both")"), errc::bad_value, "not a value of Side"));
    CHECK(refused(typed<Side>(edited(json_of(Side::left), "left", "left | right")), errc::bad_value,
                  "not a value of Side"));
}

TEST_CASE("of two alternatives with one label, a typed value is the one that it fills") {
    using Corners = std::variant<std::array<int, 3>, std::array<int, 4>>;
    const std::string text = json_of(Corners{});
    const std::size_t start = text.find('{', 1);
    const std::string key = text.substr(start, text.find('[') - start);
    CHECK(value_of(typed<Corners>(key + "[1, 2, 3]}")).index() == 0);
    CHECK(value_of(typed<Corners>(key + "[1, 2, 3, 4]}")).index() == 1);
}

TEST_CASE("a real number is rounded once, to its bits") {
    const auto single = bits_typed<float, std::uint32_t>;
    const auto twice = bits_typed<double, std::uint64_t>;
    CHECK((single("-0") == 0x80000000U && single("-0.0") == 0x80000000U));
    CHECK((single("1e-45") == 1 && single("-1e-60") == 0x80000000U));
    CHECK((twice("5e-324") == 1 && twice("1e-400") == 0));
    CHECK((single("16777217") == 0x4B800000U && single("1E+2") == 0x42C80000U));
    CHECK(
        (single(R"("-Infinity")") == 0xFF800000U && single(R"x("NaN(7FC00123)")x") == 0x7FC00123U));
    CHECK(refused(typed<double>("1.8e308"), errc::bad_value, "does not fit"));
    CHECK(refused(typed<int>("1e-320"), errc::bad_value, "does not fit"));
}

TEST_CASE("a number gives the same float as the C library does") {
    // The first few are in the middle between two floats, or very near it.
    std::vector<std::string> all{
        "16777217",           "16777219",           "8388608.5", "8388609.5", "16777217.00000001",
        "1.0000000596046447", "1.0000000596046448", "-0",        "-0.0"};
    std::mt19937 random{1};
    while (all.size() < 5000) {
        std::string digits = std::to_string(random() >> (random() % 32));
        digits +=
            random() % 8 == 0 ? "" : "." + std::to_string(random()).substr(0, 1 + (random() % 9));
        all.push_back(random() % 2 == 0 ? digits : "-" + digits);
    }
    std::string text = "[";
    for (const std::string& each : all) {
        text += each + ",";
    }
    const auto read = value_of(typed<std::vector<float>>(text + "]"));
    std::string wrong;
    for (std::size_t index = 0; index < all.size(); ++index) {
        const float expected = std::strtof(all[index].c_str(), nullptr);
        if (std::bit_cast<std::uint32_t>(read[index]) != std::bit_cast<std::uint32_t>(expected)) {
            wrong += all[index] + " ";
        }
    }
    CHECK(wrong.empty());
}

TEST_CASE("a number in a list must fit, however far from the end of the text it is") {
    for (const std::string& end : {std::string{"]"}, "]" + std::string(40, ' ')}) {
        CHECK((value_of(typed<std::vector<int>>("[-2147483648, 2147483647, -0, 2.0, 3e1" + end)) ==
               std::vector<int>{-2147483647 - 1, 2147483647, 0, 2, 30}));
        for (const char* const wrong : {"2147483648", "-2147483649", "0.5"}) {
            CHECK(refused(typed<std::vector<int>>("[1, 2, " + (wrong + end)), errc::bad_value,
                          "[2]"));
        }
    }
}

TEST_CASE("a text is never read past its end, wherever it is cut") {
    const std::string whole = "{\r\n        \"line\": \"plain letters \xC3\xA9 \\n\", /* note */ "
                              "\"numbers\": [12345, 2]}";
    for (std::size_t size = 0; size <= whole.size(); ++size) {
        const std::vector<char> exact(whole.data(), whole.data() + size);
        CHECK(typed<Speech>({exact.data(), size}).has_value() == (size == whole.size()));
    }
}

TEST_CASE("a repeated key is found among few keys or many") {
    for (const std::size_t count : {2U, 15U, 16U, 17U, 1000U}) {
        std::string text = "{";
        for (std::size_t index = 0; index < count; ++index) {
            text += "\"key " + std::to_string(index) + "\": 1,";
        }
        using numbers = std::map<std::string, int>;
        CHECK(value_of(typed<numbers>(text + "}")).size() == count);
        CHECK(refused(typed<numbers>(text + R"("\u006Bey 1": 2})"), errc::bad_text,
                      "\"key 1\" is there twice"));
    }
}

TEST_CASE("a field may first be left out early or late, and keys may change their order") {
    for (const std::size_t odd : {0U, 1U, 30U, 499U}) {
        std::string text = "[";
        for (std::size_t index = 0; index < 500; ++index) {
            text += index == odd ? R"({"z": 3, "x": 1},)"
                                 : (index % 3 == 0 ? R"({"y": 2, "z": 3, "x": 1},)"
                                                   : R"({"x": 1, "y": 2, "z": 3},)");
        }
        std::vector<Vec3> expected(500, {1, 2, 3});
        expected[odd].y = 0;
        CHECK((value_of(typed<std::vector<Vec3>>(text + "]")) == expected));
    }
}

TEST_CASE("each row of a table is read by its own values") {
    const auto scenes = [](std::string_view columns, std::string_view rows) {
        return typed<std::vector<Scene>>(R"({"$columns": )" + std::string{columns} +
                                         R"(, "$rows": [)" + std::string{rows} + "]}");
    };
    const std::string_view columns = R"({"position": {"z": 0, "x": 1}, "goal": [2, 3, 4]})";
    const std::string rows =
        R"([0, 0, 0, 0, 0], [0, 0, 0, 0, 0], [1, 2, 3, 4, 5], ["NaN", 6, 7, 8, 9], [9, 8, 7, 6, 5e0],)";
    const std::vector<Scene> read = value_of(scenes(columns, rows));
    CHECK((read[2].position == Vec3{2, 0, 1} && read[2].goal == Vec3{3, 4, 5}));
    CHECK((read[3].position.x == 6 && read[4].goal == Vec3{7, 6, 5}));
    CHECK(refused(scenes(columns, rows + "[1, 2, 3, 4]"), errc::wrong_type, "a row of 5"));
    CHECK(refused(scenes(columns, rows + "[1, 2, 3, 4, 1e39]"), errc::bad_value, "[5].goal.z"));

    using choice = std::variant<int, float>;
    CHECK(
        (value_of(typed<std::vector<choice>>(R"({"$columns": 0, "$rows": [[0.5], [1.5], [2]]})")) ==
         std::vector<choice>{0.5F, 1.5F, 2}));
}

TEST_CASE("the least floats last through a change of type") {
    const std::string wide = R"({"root": [1e-45, 2.2e-45], "schema": {"root": {"list": "f64"}}})";
    const auto narrow = value_of(typed<std::vector<float>>(wide));
    CHECK(contains(json_of(narrow), "[1e-45, 3e-45]"));
    CHECK(contains(json_of(value_of(typed<std::vector<double>>(json_of(narrow)))),
                   "[1.401298464324817e-45,"));
    CHECK(refused(typed<std::vector<int>>(json_of(narrow)), errc::bad_value, "does not fit"));
}

TEST_CASE("a string or a list may be longer than the tape's cells can say") {
    const std::vector<std::string> strings{std::string(1U << 20U, 'a'), "\n",
                                           std::string(1U << 20U, '"')};
    CHECK((value_of(typed<std::vector<std::string>>(json_of(strings))) == strings));
    std::string text = R"({"$schema": "", "root": [[)";
    for (std::size_t index = 0; index < (1U << 20U); ++index) {
        text += "true,";
    }
    const auto lists = value_of(typed<std::vector<std::vector<bool>>>(text + "], [false]]}"));
    CHECK((lists.size() == 2 && lists[0].size() == 1U << 20U && !lists[1][0]));
}

TEST_CASE("a deep text loads and prints, or gives an error, on a small stack") {
    const auto repeated = [](std::string_view part, std::size_t count) {
        std::string text;
        while (count-- > 0) {
            text += part;
        }
        return text;
    };
    const std::string tree = repeated(R"({"branches": [)", 1000) + repeated("]}", 1000);
    const Tree deep = value_of(typed<Tree>(tree));
    const keel::document whole = value_of(typed<keel::document>(json_of(deep)));
    const std::string type = repeated(R"({"tuple": [)", 126) + R"("i8")" + repeated("]}", 126);
    const std::string schema = R"({"root": )" + repeated("[", 126) + "1" + repeated("]", 126) +
                               R"(, "schema": {"root": )" + type + "}}";
    std::vector<std::optional<errc>> codes;
    const auto note = [&](const keel::detail::outcome& outcome) {
        codes.push_back(outcome ? std::nullopt : std::optional{outcome.error().code()});
    };
    on_a_small_stack([&] {
        note(typed<Tree>(tree));
        note(keel::to_json({}, whole));
        note(keel::to_json({}, deep));
        note(typed<keel::document>(schema));
        note(typed<Tree>(repeated("[", 100'000)));
    });
    for (const std::optional<errc> code : codes) {
        CHECK(code.value_or(errc::limit_exceeded) == errc::limit_exceeded);
    }
    CHECK(codes.back().has_value());
}
