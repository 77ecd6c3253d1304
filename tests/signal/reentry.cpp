#include "signal/farewell.hpp"

#include <keel/signal.hpp>

#include <catch2/catch_test_macros.hpp>

#include <memory>
#include <stdexcept>
#include <string>
#include <utility>

namespace {

using support::farewell;

struct stage {
    auto say(char letter) {
        return [this, letter] { log += letter; };
    }

    std::string log;
    std::unique_ptr<keel::signal<>> owned = std::make_unique<keel::signal<>>();
    keel::signal<>& fired = *owned;
};

TEST_CASE_METHOD(stage, "a slot may destroy a later receiver and connect a slot for next time") {
    auto second = std::make_unique<keel::receiver>();
    fired.connect([&] {
        log += 'A';
        if (second) {
            second.reset();
            fired.connect(say('D'));
        }
    });
    fired.connect(second, say('B'));
    fired.connect(say('C'));
    fired();
    CHECK(log == "AC");
    fired();
    CHECK(log == "ACACD");
}

TEST_CASE_METHOD(stage, "a slot that destroys the sender ends the firing, and itself runs on") {
    fired.connect([this, text = std::string(40, 'a')] {
        owned.reset();
        log += text;
    });
    const keel::connection later = fired.connect(say('b'));
    fired();
    CHECK(log == std::string(40, 'a'));
    CHECK_FALSE(later.connected());
}

TEST_CASE_METHOD(stage, "a slot that disconnects itself is destroyed after it returns") {
    keel::connection self;
    self = fired.connect([&, end = farewell{say('~')}] {
        self.disconnect();
        log += 'a';
    });
    fired();
    fired();
    CHECK(log == "a~");
}

TEST_CASE_METHOD(stage, "a slot may disconnect earlier slots, later ones or all") {
    keel::connection later;
    const keel::connection earlier = fired.connect(say('a'));
    fired.connect([&] {
        earlier.disconnect();
        later.disconnect();
    });
    later = fired.connect(say('b'));
    fired.connect(say('c'));
    fired.connect([&] { fired.disconnect_all(); });
    fired.connect(say('d'));
    fired();
    CHECK(log == "ac");
    CHECK(fired.empty());
}

TEST_CASE_METHOD(stage, "a firing inside a slot finishes first, and sees new slots") {
    const auto again = [&] {
        fired.connect(say('n'));
        log += '(';
        fired();
        log += ')';
    };
    fired.connect(again).once();
    fired.connect(say('b'));
    fired();
    CHECK(log == "(bn)b");
}

TEST_CASE_METHOD(stage, "a firing goes on after its signal is moved or blocked") {
    keel::signal<> elsewhere;
    fired.connect([&] {
        elsewhere = std::move(fired);
        elsewhere.block();
        owned.reset();
    });
    fired.connect(say('b'));
    fired();
    elsewhere();
    CHECK(log == "b");
    CHECK(elsewhere.size() == 2);
}

TEST_CASE_METHOD(stage, "a callable's destructor may disconnect, connect and fire") {
    keel::connection neighbour;
    const keel::connection link = fired.connect(farewell{[&] {
        neighbour.disconnect();
        fired.connect(say('n'));
        fired();
    }});
    neighbour = fired.connect(say('x'));
    SECTION("at once") {
        link.disconnect();
    }
    SECTION("with all the others") {
        fired.disconnect_all();
    }
    SECTION("after a firing") {
        neighbour.block();
        link.once();
        fired();
    }
    CHECK(log == "n");
    CHECK(fired.size() == 1);
}

TEST_CASE_METHOD(stage, "a callable's destructor may destroy the signal") {
    const keel::connection link = fired.connect(farewell{[&] { owned.reset(); }});
    fired.connect(farewell{say('~')});
    SECTION("at once") {
        link.disconnect();
    }
    SECTION("after a firing") {
        link.once();
        fired();
    }
    CHECK(log == "~");
}

TEST_CASE_METHOD(stage, "what a callable connects to its dying signal dies too") {
    fired.connect(farewell{[&] { fired.connect(farewell{say('~')}); }});
    owned.reset();
    CHECK(log == "~");
}

#if defined(__cpp_exceptions)
TEST_CASE_METHOD(stage, "an exception ends the firing and leaves the signal in order") {
    fired.connect(say('a'));
    fired.connect([end = farewell{say('~')}] { throw std::runtime_error{"slot"}; }).once();
    fired.connect(say('c'));
    CHECK_THROWS_AS(fired(), std::runtime_error);
    fired();
    CHECK(log == "a~ac");
}

TEST_CASE_METHOD(stage, "a callable that throws when copied is not connected") {
    struct Brittle {
        Brittle() = default;
        Brittle(const Brittle&) { throw std::runtime_error{"copy"}; }
        void operator()() const {}
    };
    CHECK_THROWS_AS(fired.connect(Brittle{}), std::runtime_error);
    CHECK(fired.empty());
}
#endif

} // namespace
