#include "support/results.hpp"
#include "support/wiring.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

// Connecting a callable to a signal by its name.

namespace {

using circuit::bench;
using keel::errc;
using keel::value;
using support::refused;
using support::value_of;

/// C++ cannot copy it, and its codec refuses a negative number.
struct Ticket {
    std::unique_ptr<int> seat;
    int number = 0;

    friend constexpr auto describe(keel::tag<Ticket>) {
        return keel::codec(
            [](const Ticket& ticket) -> keel::result<int> {
                if (ticket.number < 0) {
                    return keel::error{errc::bad_value, "no such ticket"};
                }
                return ticket.number;
            },
            [](int saved) { return Ticket{nullptr, saved}; });
    }
};

class Gate : public keel::object<Gate> {
public:
    keel::signal<float, std::string_view> moved;
    keel::signal<const Ticket&> shown;
    keel::signal<const std::unique_ptr<std::function<void()>>&> asked;

    friend constexpr auto describe(keel::tag<Gate>) {
        return keel::members(keel::member<&Gate::moved>(), keel::member<&Gate::shown>(),
                             keel::member<&Gate::asked>());
    }
};

const keel::catalog& gates() {
    static const keel::catalog all{keel::registry<Gate>{}};
    return all;
}

struct Hud : keel::receiver {
    std::string text;

    void show(const value& number) { text += number.text(); }
};

} // namespace

TEST_CASE_METHOD(bench, "a callable takes each argument as a value, all as a span, or none") {
    const keel::ref<Gate> gate = keel::make<Gate>();
    std::string log;
    const auto connect = [&](auto callable) {
        value_of(keel::connect(gates(), *gate, "moved", std::move(callable)));
    };
    connect([&](const value& reach, const value& why) { log += reach.text() + why.text(); });
    connect([&](std::span<const value> all) { log += std::to_string(all.size()) + all[1].text(); });
    connect([&log, mark = std::make_unique<char>('!')] { log += *mark; });
    connect([&](const auto&... each) { log += std::to_string(sizeof...(each)); });
    gate->moved(1.5F, "wind");
    CHECK(log == R"(1.5"wind"2"wind"!2)");
}

TEST_CASE_METHOD(bench, "an object and a value arrive as themselves") {
    value last;
    const auto keep = [&](value given) { last = std::move(given); };
    value_of(keel::connect(circuit::types(), *button, "touched", keep));
    value_of(keel::connect(circuit::types(), *button, "sent", keep));
    button->touched(speaker.get());
    CHECK(last.as<keel::ref<circuit::Speaker>>().value() == speaker);
    button->sent(7);
    CHECK(last.is<int>());
}

TEST_CASE_METHOD(bench, "connecting by name says what is wrong, and connects nothing") {
    const keel::ref<Gate> gate = keel::make<Gate>();
    const auto one = [](const value&) {};
    CHECK(refused(keel::connect(gates(), *gate, "movd", one), errc::unknown_name,
                  "Gate has no signal movd; the nearest is moved"));
    CHECK(refused(keel::connect(circuit::types(), *speaker, "play", one), errc::unknown_name,
                  "has no signal play"));
    CHECK(refused(keel::connect({}, *gate, "moved", one), errc::unregistered_class, "Gate"));
    CHECK(refused(keel::connect(gates(), *gate, "moved", one), errc::wrong_type,
                  "moved(f32, string) gives 2 arguments, but the callable takes 1"));
    CHECK(refused(keel::connect(circuit::types(), *button, "clicked", one), errc::wrong_type,
                  "gives 0 arguments"));
    CHECK(refused(keel::connect(gates(), *gate, "asked", one), errc::wrong_type,
                  "cannot be copied to a value"));
    CHECK(gate->moved.empty());
    CHECK(gate->asked.empty());
    CHECK(value_of(keel::connect(gates(), *gate, "asked", [] {})).connected());
}

TEST_CASE_METHOD(bench, "an argument that cannot be copied is reported in place of the call") {
    const keel::ref<Gate> gate = keel::make<Gate>();
    int calls = 0;
    value_of(keel::connect(gates(), *gate, "shown", [&](const value&) { ++calls; }));
    gate->shown({nullptr, -1});
    gate->shown({nullptr, 1});
    CHECK(calls == 1);
    REQUIRE(complaints.size() == 1);
    CHECK(complaints[0].find("Gate.shown") != std::string::npos);
}

TEST_CASE_METHOD(bench, "a connection by name is an ordinary one, and no wire") {
    int total = 0;
    const auto add = [&](const value& number) { total += number.as<int>().value(); };
    const keel::connection link = value_of(keel::connect(circuit::types(), *button, "turned", add));
    value_of(keel::connect(circuit::types(), *button, "turned", add)).once();
    CHECK(value_of(keel::clone(circuit::types(), button))->turned.empty());
    button->turned(1);
    link.block();
    button->turned(10);
    link.unblock();
    CHECK(keel::fire(circuit::types(), *button, "turned", 100));
    CHECK(total == 102);

    value_of(keel::connect(circuit::types(), *button, "turned", [&] { button.reset(); }));
    value_of(keel::connect(circuit::types(), *button, "turned", add));
    button->turned(1000);
    CHECK(total == 1102);
    CHECK(!link.connected());
}

TEST_CASE_METHOD(bench, "a connection by name ends with its owner") {
    int calls = 0;
    const auto count = [&](const value&) { ++calls; };
    const keel::weak<circuit::Speaker> observer = speaker;
    auto shared = std::make_shared<int>(0);
    const keel::connection link =
        value_of(keel::connect(circuit::types(), *button, "turned", speaker, count));
    value_of(keel::connect(circuit::types(), *button, "turned", observer,
                           [](auto& self, const value& number) { self.show(number); }));
    value_of(keel::connect(circuit::types(), *button, "turned", shared,
                           [](int& sum, std::span<const value> all) { sum += *all[0].as<int>(); }));
    button->turned(5);
    CHECK(speaker->heard() == "show(5)");
    CHECK(*shared == 5);

    speaker.reset();
    shared.reset();
    CHECK(!link.connected());
    button->turned(5);
    CHECK(calls == 1);
    CHECK(button->turned.empty());
    CHECK(!value_of(keel::connect(circuit::types(), *button, "turned", observer, count)));
}

TEST_CASE_METHOD(bench, "a connection by name follows a receiver that moves") {
    {
        Hud first;
        value_of(keel::connect(circuit::types(), *button, "turned", first, &Hud::show));
        const Hud second = std::move(first);
        button->turned(4);
        CHECK(second.text == "4");
    }
    CHECK(button->turned.empty());
}

TEST_CASE_METHOD(bench, "a queue's slot can be connected by name") {
    keel::queue later;
    Hud hud;
    value_of(keel::connect(circuit::types(), *button, "turned", later.defer<&Hud::show>(hud)));
    value_of(keel::connect(circuit::types(), *button, "turned",
                           later.defer([&](std::span<const value> all) { hud.show(all[0]); })));
    button->turned(8);
    CHECK(hud.text.empty());
    later.pump();
    CHECK(hud.text == "88");
}
