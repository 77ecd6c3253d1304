#include "support/no_leaks.hpp"
#include "support/results.hpp"
#include "support/texts.hpp"

#include <keel/json.hpp>
#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

// What a constructor set up survives a text as it does a binary file.

namespace {

using keel::ref;
using support::no_leaks;
using support::value_of;

class Pedal : public keel::object<Pedal> {
public:
    keel::signal<> pressed;
    int travel = 0;

    friend constexpr auto describe(keel::tag<Pedal>) {
        return keel::members(keel::member<&Pedal::pressed>(), keel::member<&Pedal::travel>());
    }
};

class Kart : public keel::object<Kart> {
public:
    Kart() {
        pedal->travel = 4;
        pedal->pressed.connect([this] { ++speed; });
        keel::wire<&Pedal::pressed, &Kart::honk>(*pedal, *this);
    }

    void honk() { ++honks; }

    ref<Pedal> pedal = keel::make<Pedal>();
    int top_speed = 10;
    int speed = 0;
    int honks = 0;

    friend constexpr auto describe(keel::tag<Kart>) {
        return keel::members(
            keel::member<&Kart::pedal>(), keel::member<&Kart::honk>(),
            keel::member<&Kart::honks>().range(0, 9),
            keel::property(
                "top_speed", [](const Kart& kart) { return kart.top_speed; },
                [](Kart& kart, int next) { kart.top_speed = next; }),
            keel::property(
                "speed", [](const Kart& kart) { return kart.speed; },
                [](Kart& kart, int next) { kart.speed = std::min(next, kart.top_speed); }));
    }
};

const keel::catalog& karts() {
    static const keel::catalog catalog{keel::registry<Kart, Pedal>{}};
    return catalog;
}

template <class To, class From>
To through_text(const From& value) {
    return value_of(keel::from_json<To>(karts(), value_of(keel::to_json(karts(), value))));
}

TEST_CASE_METHOD(no_leaks, "a typed text keeps a constructor's defaults, connections and wires") {
    keel::load_report report;
    const ref<Kart> kart = value_of(keel::from_json<ref<Kart>>(karts(), R"({
        "keel": 1, "root": "kart", "objects": [
            {"$id": "kart", "$class": "Kart", "speed": 40, "top_speed": 50, "honks": 20,
             "pedal": "gas"},
            {"$id": "gas", "$class": "Pedal"}]})",
                                                               {.report = &report}));
    kart->pedal->pressed();
    CHECK(kart->pedal->travel == 4);
    CHECK(kart->speed == 41);
    CHECK(kart->honks == 21);
    CHECK(report.text() == "kept the out-of-range value of Kart.honks (1)\n");
}

TEST_CASE_METHOD(no_leaks, "a constructor's wire is neither doubled nor brought back by a text") {
    const ref<Kart> kart = keel::make<Kart>();
    CHECK(keel::wires_to(*through_text<ref<Kart>>(kart)).size() == 1);
    keel::wires_to(*kart).at(0).link.disconnect();
    const auto copy = through_text<ref<Kart>>(through_text<ref<Kart>>(kart));
    copy->pedal->pressed();
    CHECK(copy->honks == 0);
    CHECK(copy->speed == 1);
}

TEST_CASE("a text's arrays grow, and its characters keep their numbers") {
    CHECK(through_text<std::array<int, 3>>(std::array{1, 2}) == std::array{1, 2, 0});
    CHECK(through_text<std::vector<int>>(std::array{1, 2}) == std::vector{1, 2});

    constexpr auto letter = static_cast<char>(-3);
    CHECK(through_text<int>(letter) == int{letter}); // NOLINT(bugprone-signed-char-misuse)
    const std::tuple mixed{std::vector{'a', letter}, std::map<char, int>{{letter, 1}},
                           std::variant<int, char>{letter}};
    CHECK(through_text<std::remove_const_t<decltype(mixed)>>(mixed) == mixed);
}

/// Its setter refuses the value that it starts with.
struct Title {
    std::string text;

    friend constexpr auto describe(keel::tag<Title>) {
        return keel::property(
            "text", [](const Title& title) { return title.text; },
            [](Title& title, std::string next) -> keel::result<void> {
                if (next.empty()) {
                    return keel::error{keel::errc::bad_value, "it is empty"};
                }
                title.text = std::move(next);
                return {};
            });
    }
};

TEST_CASE("a text that a load would refuse never replaces a good one") {
    const support::text_folder folder;
    const auto path = folder.path / "title.json";
    support::require_success(keel::save_json({}, Title{"Dawn"}, path));
    CHECK(support::refused(keel::save_json({}, Title{}, path), keel::errc::bad_value, "is empty"));
    CHECK(value_of(keel::load_json<Title>({}, path)).text == "Dawn");
}

} // namespace
