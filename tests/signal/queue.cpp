#include "signal/farewell.hpp"
#include "support/no_leaks.hpp"

#include <keel/object.hpp>
#include <keel/signal.hpp>

#include <array>
#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace {

using support::farewell;

struct Printer : keel::receiver {
    explicit Printer(std::string& output) : paper(&output) {}
    void print(const std::string& text) const { *paper += text; }
    std::string* paper;
};

class Scribe : public keel::object<Scribe> {
public:
    explicit Scribe(std::string& output) : paper_(&output) {}
    void print(const std::string& text) { *paper_ += text; }

private:
    std::string* paper_;
};

struct office : support::no_leaks {
    auto say(char letter) {
        return [this, letter] { log += letter; };
    }

    std::string log;
    keel::signal<std::string> spoke;
    std::unique_ptr<keel::queue> owned = std::make_unique<keel::queue>();
    keel::queue& inbox = *owned;
};

TEST_CASE_METHOD(office, "posts wait for a pump, and run in order") {
    Printer printer{log};
    CHECK(inbox.empty());
    inbox.post(say('a'));
    inbox.post<&Printer::print>(printer, "b");
    inbox.post([this, letter = std::make_unique<char>('c')] { log += *letter; });
    CHECK(log.empty());
    CHECK_FALSE(inbox.empty());
    CHECK(inbox.pump() == 3);
    CHECK(log == "abc");
    CHECK(inbox.empty());
    CHECK(inbox.pump() == 0);
}

TEST_CASE_METHOD(office, "a post made during a pump waits for the next") {
    inbox.post([&] { inbox.post(say('c')); });
    inbox.post(say('b'));
    CHECK(inbox.pump() == 2);
    CHECK(log == "b");
    CHECK(inbox.pump() == 1);
    CHECK(log == "bc");
}

TEST_CASE_METHOD(office, "a pump inside a pump keeps the order, and runs nothing twice") {
    inbox.post([&] {
        inbox.post(say('c'));
        inbox.pump();
        inbox.post(say('d'));
    });
    inbox.post(say('b'));
    inbox.pump();
    CHECK(log == "bc");
    inbox.pump();
    CHECK(log == "bcd");
}

#if defined(__cpp_exceptions)
TEST_CASE_METHOD(office, "after a post throws, the rest wait for the next pump") {
    inbox.post([end = farewell{say('~')}] { throw std::runtime_error{"post"}; });
    inbox.post(say('b'));
    CHECK_THROWS_AS(inbox.pump(), std::runtime_error);
    inbox.post(say('c'));
    CHECK(inbox.pump() == 2);
    CHECK(log == "~bc");
}
#endif

TEST_CASE_METHOD(office, "posts of any size and alignment keep their data, pump after pump") {
    struct alignas(128) aligned {
        int number;
    };
    int next = 0;
    int wrong = 0;
    const auto expect = [&](int number) { wrong += number == next++ ? 0 : 1; };
    int posted = 0;
    for (const int count : {1, 700, 700, 0, 3, 1500}) {
        for (int index = 0; index < count; ++index, ++posted) {
            if (posted % 301 == 0) {
                std::array<int, 5000> large{};
                large.back() = posted;
                inbox.post([&, large] { expect(large.back()); });
            } else if (posted % 7 == 0) {
                inbox.post([&, kept = aligned{posted}] {
                    expect(reinterpret_cast<std::uintptr_t>(&kept) % 128 == 0 ? kept.number : -1);
                });
            } else {
                inbox.post([&, posted] { expect(posted); });
            }
        }
        CHECK(inbox.pump() == static_cast<std::size_t>(count));
    }
    CHECK(next == posted);
    CHECK(wrong == 0);
}

TEST_CASE_METHOD(office, "a post keeps its data while it pumps many later ones") {
    for (int index = 0; index < 1000; ++index) {
        inbox.post([] {});
    }
    inbox.post([&, text = std::string(40, 'a')] {
        for (int index = 0; index < 3000; ++index) {
            inbox.post([] {});
            if (index % 700 == 0) {
                inbox.pump();
            }
        }
        log = text;
    });
    inbox.pump();
    CHECK(log == std::string(40, 'a'));
}

/// A callable that calls `on_move` whenever it is moved.
struct noisy_mover {
    explicit noisy_mover(std::function<void()> action) : on_move(std::move(action)) {}
    // NOLINTNEXTLINE(performance-noexcept-move-constructor,bugprone-exception-escape)
    noisy_mover(noisy_mover&& other) : on_move(std::move(other.on_move)) { on_move(); }
    void operator()() const {}

    std::function<void()> on_move;
};

TEST_CASE_METHOD(office, "moving a post's data may post") {
    std::size_t moves = 0;
    inbox.post(noisy_mover{[&] { ++moves, inbox.post(say('m')); }});
    CHECK(inbox.pump() == moves + 1);
    CHECK(log == std::string(moves, 'm'));
}

#if defined(__cpp_exceptions)
TEST_CASE_METHOD(office, "a post whose data cannot be moved in is left out") {
    const auto fail_in_queue = [&] {
        if (!inbox.empty()) {
            throw std::runtime_error{"move"};
        }
    };
    CHECK_THROWS_AS(inbox.post(noisy_mover{fail_in_queue}), std::runtime_error);
    inbox.post(say('a'));
    CHECK(inbox.pump() == 1);
    CHECK(log == "a");
}
#endif

TEST_CASE_METHOD(office, "a deferred slot copies its arguments, and its posts outlast it") {
    keel::signal<const std::string&> shown;
    const auto scribe = keel::make<Scribe>(log);
    shown.connect(inbox.defer<&Scribe::print>(scribe));
    shown.connect(inbox.defer([&, count = std::make_unique<char>('0')] { log += ++*count; }));
    std::string text = "a";
    shown(text);
    text = "b";
    shown(text);
    text.clear();
    shown.disconnect_all();
    CHECK(inbox.pump() == 4);
    CHECK(log == "a1b2");
}

TEST_CASE_METHOD(office, "a post keeps the text of a string view") {
    spoke.connect(inbox.defer([&](std::string_view text) { log += text; }));
    spoke.connect(inbox.defer([&](const std::string_view& text) { log += text; }));
    spoke(std::string(40, 'a'));
    spoke("");
    spoke(std::string(40, 'b'));
    inbox.pump();
    CHECK(log == std::string(80, 'a') + std::string(80, 'b'));
}

TEST_CASE_METHOD(office, "a post takes over an argument that is move-only") {
    inbox.defer([&](std::unique_ptr<char> letter) { log += *letter; })(std::make_unique<char>('a'));
    inbox.pump();
    CHECK(log == "a");
}

TEST_CASE_METHOD(office, "posts to the dead are dropped, and their deferred slots disconnect") {
    const auto post_to = [&]<class Target>(Target& target) {
        spoke.connect(inbox.defer<&Target::print>(target));
        spoke.connect(inbox.defer(target, say('x')));
        spoke("x");
        inbox.post<&Target::print>(target, "x");
    };
    SECTION("an object") {
        post_to(*keel::make<Scribe>(log));
    }
    SECTION("a receiver") {
        post_to(*std::make_unique<Printer>(log));
    }
    CHECK(alive() == 0);
    spoke("x");
    CHECK(spoke.empty());
    CHECK(inbox.pump() == 0);
    CHECK(log.empty());
}

TEST_CASE_METHOD(office, "an object lasts until its post returns") {
    auto scribe = keel::make<Scribe>(log);
    inbox.defer(scribe, [&] {
        scribe = nullptr;
        log += std::to_string(alive());
    })();
    inbox.pump();
    CHECK(log == "1");
    CHECK(alive() == 0);
}

TEST_CASE_METHOD(office, "a destroyed queue drops its posts, and its deferred slots disconnect") {
    spoke.connect(inbox.defer(say('x')));
    const auto late = inbox.defer(say('x'));
    spoke("");
    inbox.post(farewell{say('~')});
    owned.reset();
    spoke("");
    late();
    CHECK(log == "~");
    CHECK(spoke.empty());
}

TEST_CASE_METHOD(office, "a post may destroy the queue") {
    inbox.post([&] { owned.reset(); });
    inbox.post(say('x'));
    CHECK(inbox.pump() == 1);
    CHECK(log.empty());
}

TEST_CASE_METHOD(office, "a dropped post's destructor may use the dying queue, to no effect") {
    inbox.post(farewell{[&] {
        inbox.post(say('x'));
        log += std::to_string(inbox.pump());
        log += inbox.empty() ? " empty" : " waiting";
    }});
    inbox.post(say('x'));
    owned.reset();
    CHECK(log == "0 empty");
}

} // namespace
