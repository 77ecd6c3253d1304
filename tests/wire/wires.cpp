#include "support/circuit.hpp"
#include "support/results.hpp"
#include "support/wiring.hpp"

#include <keel/wire.hpp>

#include <catch2/catch_test_macros.hpp>

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace {

using namespace circuit;
using keel::compound;
using keel::errc;
using support::refused;
using support::succeeded;

TEST_CASE_METHOD(bench, "typed wires, wires by name and connections run in the order made") {
    keel::wire<&Button::turned, &Speaker::set_level>(*button, *speaker);
    button->turned.connect<&Speaker::toggle>(*speaker);
    wire("turned", "show");
    keel::wire<&Button::turned, &Switchable::toggle>(*button, *speaker);
    button->turned(7);
    CHECK(speaker->heard() == "set_level(7) toggle() show(7) toggle()");
}

TEST_CASE_METHOD(bench, "a wire leads to another signal, and passes a reference as it is") {
    const auto relay = keel::make<Button>();
    keel::wire<&Button::asked, &Button::asked>(*relay, *button);
    wire("asked", "answer");
    wire("asked", "answer");
    int replies = 0;
    Event event{&replies};
    relay->asked(event);
    CHECK(replies == 2);
}

TEST_CASE_METHOD(bench, "a wire converts its arguments, by a user's conversion too") {
    wire("turned", "play", keel::from_signal, 1);
    button->turned(7);
    CHECK(speaker->heard() == R"(play("7", 1))");

    wire("slid", "play", "named");
    keel::wire<&Button::slid, &Speaker::play>(*button, *speaker, "typed");
    button->slid({50});
    CHECK(speaker->heard() == R"(play("named", 0.5) play("typed", 0.5))");

    speaker->name = "self";
    keel::wire<&Button::touched, &Speaker::follow>(*button, *speaker);
    keel::wire<&Button::touched, &Speaker::face>(*button, *speaker);
    button->touched(speaker.get());
    CHECK(speaker->heard() == R"(follow("self") face("self"))");
    CHECK(complaints.empty());
}

TEST_CASE_METHOD(bench, "constants fill a slot from the left, but for those left to the signal") {
    keel::wire<&Button::turned, &Speaker::play>(*button, *speaker, std::string{"creak"});
    keel::wire<&Button::turned, &Speaker::set_level>(*button, *speaker, 9);
    wire("turned", "aim", compound{1, 2, 3}, "high");
    wire("turned", "play", compound{"list", 4});
    button->turned(1);
    CHECK(speaker->heard() ==
          R"(play("creak", 1) set_level(9) aim({x: 1, y: 2, z: 3}, high) play("list", 4))");

    keel::wire<&Button::sent, &Speaker::play>(*button, *speaker, keel::from_signal, 0.5);
    button->sent("bang");
    CHECK(speaker->heard() == R"(play("bang", 0.5))");
}

TEST_CASE_METHOD(bench, "a compound that is fired is spread over the slot's parameters") {
    wire("sent", "play");
    button->sent(compound{"bang", 2});
    CHECK(speaker->heard() == R"(play("bang", 2))");
    CHECK(refused(keel::fire(types(), *button, "sent", compound{1, 2, 3}), errc::wrong_type,
                  "the slot needs a compound of 2"));
    CHECK(!keel::fire(types(), *button, "sent", "bang"));
    CHECK(speaker->heard().empty());
}

TEST_CASE_METHOD(bench, "a wire does not own an object that is its constant") {
    auto actor = keel::make<Device>();
    actor->name = "actor";
    keel::wire<&Button::clicked, &Speaker::follow>(*button, *speaker, actor);
    wire("clicked", "face", actor.get());
    button->clicked();
    CHECK(speaker->heard() == R"(follow("actor") face("actor"))");

    actor.reset();
    CHECK(alive() == 2);
    CHECK(refused(keel::fire(types(), *button, "clicked"), errc::bad_value, "there is no object"));
    CHECK(speaker->heard() == R"(follow("none"))");
}

TEST_CASE_METHOD(bench, "a wrong name is an error that names both ends and the nearest name") {
    CHECK(refused(try_wire("clikced", "toggle"), errc::unknown_name,
                  "Button.clikced -> Speaker.toggle: Button has no signal clikced; the nearest is "
                  "clicked"));
    CHECK(refused(try_wire("clicked", "togle"), errc::unknown_name,
                  "Button.clicked -> Speaker.togle: Speaker has no slot togle; the nearest is "
                  "toggle"));
    CHECK(refused(keel::wire(types(), *speaker, "toggle", *button, "clicked"), errc::unknown_name,
                  "Speaker has no signal toggle"));
    CHECK(refused(keel::wire({}, *button, "clicked", *speaker, "toggle"), errc::unregistered_class,
                  "Button.clicked -> Speaker.toggle"));
    CHECK(button->clicked.empty());
}

TEST_CASE_METHOD(bench, "a wrong type is an error that names both ends and a slot that fits") {
    CHECK(
        refused(try_wire("turned", "face"), errc::wrong_type,
                "Button.turned -> Speaker.face: argument 1: i32 does not convert to ref<Device>"));
    CHECK(refused(try_wire("clicked", "play"), errc::wrong_type,
                  "clicked() has too few arguments for play(string, f64); the nearest is toggle, "
                  "which fits"));
    CHECK(refused(try_wire("turned", "answer"), errc::wrong_type, "by reference"));
    CHECK(refused(try_wire("clicked", "set_level", 300), errc::bad_value, "does not fit in u8"));
    CHECK(refused(try_wire("clicked", "set_level", 1, 2), errc::wrong_type, "2 constants"));
    CHECK(refused(try_wire("clicked", "answer", Event{}), errc::wrong_type, "cannot keep"));
    CHECK(refused(try_wire("clicked", "show", Vec3{}), errc::wrong_type, "a number or a string"));
    CHECK(keel::wires_from(*button).empty());
}

TEST_CASE_METHOD(bench, "an argument that does not fit is reported, and the other slots run") {
    wire("turned", "set_level");
    wire("turned", "set_level");
    wire("turned", "toggle");
    const std::string complaint =
        "Button.turned -> Speaker.set_level: argument 1: -1 does not fit in u8";
    button->turned(-1);
    CHECK(std::exchange(complaints, {}) == std::vector{complaint, complaint});
    CHECK(refused(keel::fire(types(), *button, "turned", -1), errc::bad_value, complaint));
    CHECK(complaints.size() == 1);
    CHECK(speaker->heard() == "toggle() toggle()");
}

TEST_CASE_METHOD(bench, "wires are listed from either end, and removed through the list") {
    const keel::connection first = wire("turned", "play", keel::from_signal, 2);
    button->clicked.connect<&Speaker::toggle>(*speaker);
    wire("clicked", "toggle");

    const std::vector<keel::wire_info> listed = keel::wires_from(*button);
    REQUIRE(listed.size() == 2);
    CHECK(listed[0].sender.get() == button.get());
    CHECK(listed[0].signal_name == "turned");
    CHECK(listed[0].target.get() == speaker.get());
    CHECK(listed[0].slot_name == "play");
    CHECK(listed[0].constants == compound{keel::from_signal, 2});
    CHECK(listed[0].link == first);
    REQUIRE(keel::wires_to(*speaker).size() == 2);
    CHECK(keel::wires_to(*speaker)[1].link == listed[1].link);
    CHECK(keel::wires_to(*button).empty());
    CHECK(keel::wires_from(*speaker).empty());

    listed[0].link.disconnect();
    button->turned(1);
    CHECK(speaker->heard().empty());
    CHECK(keel::wires_to(*speaker).size() == 1);

    wire("turned", "play", listed[0].constants);
    button->turned(1);
    CHECK(speaker->heard() == R"(play("1", 2))");
}

TEST_CASE_METHOD(bench, "a wire ends with either of its objects") {
    const keel::connection to_dead = wire("clicked", "toggle");
    speaker = keel::make<Speaker>();
    button->clicked();
    CHECK(!to_dead.connected());
    CHECK(keel::wires_from(*button).empty());

    const keel::connection from_dead = wire("clicked", "toggle");
    button.reset();
    CHECK(!from_dead.connected());
    CHECK(keel::wires_to(*speaker).empty());
}

TEST_CASE_METHOD(bench, "a signal moved out of its object keeps its wires as connections") {
    wire("turned", "set_level");
    const keel::signal<int> moved = std::move(button->turned);
    CHECK(keel::wires_to(*speaker).empty());
    button.reset();
    moved(3);
    CHECK(speaker->heard() == "set_level(3)");
}

TEST_CASE_METHOD(bench, "a destructor may fire a wire, with its own object as the argument") {
    button = keel::make<Doorbell>();
    button->name = "last";
    wire("touched", "follow");
    button.reset();
    CHECK(speaker->heard() == R"(follow("last"))");
    CHECK(alive() == 1);
}

TEST_CASE_METHOD(bench, "a slot may destroy its own object, or the sender") {
    const auto witness = keel::make<Speaker>();
    wire("turned", "toggle");
    wire("turned", "set_level");
    keel::wire<&Button::turned, &Speaker::show>(*button, *witness);

    SECTION("its own object") {
        speaker->on_toggle = [this] { speaker.reset(); };
        button->turned(1);
        CHECK(witness->heard() == "show(1)");
    }
    SECTION("the sender") {
        speaker->on_toggle = [this] { button.reset(); };
        CHECK(succeeded(keel::fire(types(), *button, "turned", 1)));
        CHECK(witness->heard().empty());
    }
    CHECK(alive() == 2);
}

TEST_CASE_METHOD(bench, "a slot is not called if a conversion destroys its object") {
    static keel::ref<Speaker> doomed;
    for (const bool is_once : {false, true}) {
        doomed = keel::make<Speaker>();
        const keel::connection link = keel::wire<&Button::slid, &Speaker::play>(
            *button, *doomed, "a name too long for a string's own room");
        if (is_once) {
            link.once();
        }
        Percent::on_conversion = [] { doomed.reset(); };
        button->slid({1});
        Percent::on_conversion = nullptr;
        CHECK(!link.connected());
        CHECK(alive() == 2);
    }
}

#if defined(__cpp_exceptions)
TEST_CASE_METHOD(bench, "a slot that throws leaves the wires as they were") {
    wire("turned", "toggle");
    wire("turned", "set_level");
    speaker->on_toggle = [] { throw std::runtime_error{"fuse"}; };
    CHECK_THROWS_AS(keel::fire(types(), *button, "turned", 1), std::runtime_error);
    CHECK(speaker->heard() == "toggle()");

    speaker->on_toggle = nullptr;
    button->turned(2);
    button->turned(-1);
    CHECK(speaker->heard() == "toggle() set_level(2) toggle()");
    CHECK(complaints.size() == 1);
}
#endif

TEST_CASE_METHOD(bench, "a loop of wires ends in an error that names the loop alone") {
    const auto entry = keel::make<Button>();
    keel::wire<&Button::clicked, &Button::clicked>(*entry, *button);
    keel::wire<&Button::clicked, &Button::sent>(*button, *button, "1");
    keel::wire<&Button::sent, &Button::turned>(*button, *button);
    const keel::connection back = keel::wire<&Button::turned, &Button::clicked>(*button, *button);
    CHECK(refused(keel::fire(types(), *entry, "clicked"), errc::wire_loop,
                  "deep: Button.clicked -> Button.sent, Button.sent -> Button.turned, "
                  "Button.turned -> Button.clicked; break it"));
    back.disconnect();
    CHECK(succeeded(keel::fire(types(), *entry, "clicked")));
    CHECK(complaints.empty());
}

TEST_CASE_METHOD(bench, "a loop that branches, or passes through a slot, is stopped too") {
    wire("clicked", "toggle");
    wire("clicked", "toggle");
    speaker->on_toggle = [this] {
        button->clicked();
        button->clicked();
    };
    button->clicked();
    REQUIRE(complaints.size() == 2); // one for each wire of the first firing
    CHECK(complaints[0].starts_with("a loop of wires"));
    CHECK(complaints[0].find("Button.clicked -> Speaker.toggle") != std::string::npos);
}

TEST_CASE_METHOD(bench, "a loop that ends by itself is no error") {
    wire("clicked", "toggle");
    int rounds = 0;
    speaker->on_toggle = [&] {
        if (++rounds < 100) {
            button->clicked();
        }
    };
    button->clicked();
    CHECK(rounds == 100);
    CHECK(complaints.empty());
}

TEST_CASE_METHOD(bench, "a chain of 1024 wires delivers, and a longer one is an error") {
    wire("clicked", "toggle");
    std::vector<keel::ref<Button>> chain{button};
    while (chain.size() < 1025) {
        const auto next = keel::make<Button>();
        keel::wire<&Button::clicked, &Button::clicked>(*next, *chain.back());
        chain.push_back(next);
    }
    CHECK(succeeded(keel::fire(types(), *chain[1023], "clicked")));
    CHECK(refused(keel::fire(types(), *chain[1024], "clicked"), errc::wire_loop,
                  "a chain of wires was stopped 1024 deep"));
    CHECK(speaker->heard() == "toggle()");
}

} // namespace
