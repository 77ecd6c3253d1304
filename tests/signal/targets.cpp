#include "support/no_leaks.hpp"

#include <keel/object.hpp>
#include <keel/signal.hpp>

#include <catch2/catch_test_macros.hpp>

#include <any>
#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

namespace {

struct Warning {
    const char* literal;
};

} // namespace

template <>
inline constexpr bool keel::is_safe_to_queue<Warning> = true;

namespace {

using support::no_leaks;

/// Neither an object nor a receiver.
struct Score {
    void add(int points) { total += points; }
    void take(Score* other) { total += other->total; }
    int total = 0;
};

class Board : public keel::object<Board> {
public:
    void add(int points) { total += points; }
    int total = 0;
};

TEST_CASE("a target in a shared_ptr is called until its last owner lets go") {
    keel::signal<int> scored;
    keel::queue inbox;
    auto score = std::make_shared<Score>();
    const std::weak_ptr<Score> watcher = score;
    int calls = 0;
    scored.connect<&Score::add>(score);
    scored.connect<&Score::add>(watcher);
    scored.connect(score, [](Score& self, int points) { self.add(points); });
    scored.connect(std::shared_ptr<void>{score}, [&] { ++calls; });
    scored.connect(inbox.defer<&Score::add>(score));
    inbox.post<&Score::add>(watcher, 1);
    scored(10);
    CHECK(inbox.pump() == 2);
    CHECK(score->total == 41);
    CHECK(score.use_count() == 1);

    scored(1);
    score.reset();
    scored(1);
    CHECK(inbox.pump() == 0);
    CHECK(calls == 2);
    CHECK(scored.empty());
    CHECK_FALSE(scored.connect<&Score::add>(watcher));
}

// members.cpp has a `Score::add` too. Whichever file is linked first, one of them would miss it.
TEST_CASE("a function is disconnected although another file has one of the same name") {
    keel::signal<int> scored;
    const auto score = std::make_shared<Score>();
    scored.connect<&Score::add>(score);
    CHECK(scored.disconnect<&Score::add>(score) == 1);
}

TEST_CASE("a target in a shared_ptr lasts until its slot returns") {
    keel::signal<> fired;
    auto score = std::make_shared<Score>();
    const std::weak_ptr<Score> watcher = score;
    bool lasted = false;
    fired.connect(score, [&] {
        score.reset();
        lasted = !watcher.expired();
    });
    fired();
    CHECK(lasted);
    CHECK(watcher.expired());
}

TEST_CASE_METHOD(no_leaks, "an object may be named by a weak handle, and be handed to a callable") {
    keel::signal<int> scored;
    keel::ref<Board> board = keel::make<Board>();
    const keel::weak<Board> watcher = board;
    scored.connect<&Board::add>(watcher);
    scored.connect(watcher, [](Board& self, int points) { self.add(points); });
    scored(2);
    CHECK(board->total == 4);
    board.reset();
    CHECK(scored.empty());
    CHECK_FALSE(scored.connect(watcher, [] {}));
}

TEST_CASE("an untracked target or argument is used as it is") {
    keel::signal<Score*> merged;
    keel::queue inbox;
    Score score;
    Score other{5};
    inbox.post<&Score::take>(keel::untracked(score), keel::untracked(&other));
    merged.connect(inbox.defer([&](keel::untracked<Score> from) { score.take(from); }));
    merged.connect(keel::untracked(score), [](Score& self) { self.add(1); });
    merged(&other);
    CHECK(inbox.pump() == 2);
    CHECK(score.total == 11);
}

TEST_CASE("disconnecting a signal leaves the slots of the class that begins with it") {
    struct Relay {
        void add(int points) { total += points; }
        keel::signal<void(int)> passed;
        int total = 0;
    } relay;
    keel::signal<void(int)> scored;
    scored.connect(&Relay::add, keel::untracked(relay));
    scored.connect(relay.passed);
    CHECK(scored.disconnect(relay.passed) == 1);
    scored(3);
    CHECK(relay.total == 3);
}

TEST_CASE("a post keeps the elements of a span and the letters of a C string") {
    keel::queue inbox;
    std::string log;
    const auto note = inbox.defer([&](std::span<const std::string> words, const char* last) {
        for (const std::string& each : words) {
            log += each;
        }
        log += last != nullptr ? last : "!";
    });
    note(std::vector{std::string(30, 'a'), std::string{"b"}}, std::string(30, 'c').c_str());
    note({}, nullptr);
    CHECK(inbox.pump() == 2);
    CHECK(log == std::string(30, 'a') + "b" + std::string(30, 'c') + "!");
}

/// Owns all that it refers to, or promises that it lasts.
struct Report {
    std::string text;
    std::optional<std::string> note;
    std::variant<int, std::string> code;
    std::any extra;
    std::function<void(int*)> reply;
    void (*callback)() = nullptr;
    std::unique_ptr<Score> owned;
    keel::ref<Board> board;
    keel::untracked<Score> lasting;
    std::vector<Report> details;
    std::map<int, std::vector<Report>> by_number;
};

struct Hit {
    int damage;
    Board* target;
};

template <class Field>
struct Record : Score {
    keel::untracked<Score> without_default;
    char name[300]; // NOLINT(modernize-avoid-c-arrays): each element counts as a field
    Field field;
    int last;
};

template <class... Types>
constexpr bool all_borrow = (keel::detail::is_borrowing<Types>() && ...);

TEST_CASE("a queue finds a pointer or a view at any depth of an argument") {
    STATIC_CHECK(all_borrow<Record<int*>, Record<std::string_view>, Record<Hit>,
                            Record<std::optional<const char*>>, std::tuple<int, int&>,
                            std::tuple<int, std::span<int>>, std::variant<int, Record<int*>>,
                            std::map<std::string_view, int>, std::map<int, std::vector<int*>>,
                            std::array<Record<int*>, 2>>);
    STATIC_CHECK(!all_borrow<Report>);

    keel::queue inbox;
    Score score;
    inbox.defer([](Report sent) { sent.lasting->add(sent.owned->total); })(
        Report{"", {}, 0, {}, {}, nullptr, std::make_unique<Score>(Score{4}), {}, &score, {}, {}});
    inbox.pump();
    CHECK(score.total == 4);
}

TEST_CASE("a struct with a pointer may be queued once it is marked as safe") {
    STATIC_CHECK(!all_borrow<Record<std::vector<Warning>>>);
    keel::queue inbox;
    std::string heard;
    inbox.defer([&heard](const Warning& sent) { heard = sent.literal; })(Warning{"low fuel"});
    inbox.pump();
    CHECK(heard == "low fuel");
}

TEST_CASE_METHOD(no_leaks, "a post is dropped if an object that it points to has ended") {
    keel::queue inbox;
    int total = 0;
    const auto read = inbox.defer([&](const Board* board) { total += board ? board->total : 100; });
    const keel::ref<Board> kept = keel::make<Board>();
    kept->total = 7;
    read(kept.get());
    read(keel::make<Board>().get());
    read(nullptr);
    CHECK(inbox.pump() == 2);
    CHECK(total == 107);
}

} // namespace
