#include "support/results.hpp"

#include <keel/value.hpp>

#include <catch2/catch_test_macros.hpp>

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace {

struct Note {
    std::string text;
    int reads = 0;
    std::string reader;

    friend constexpr auto describe(keel::tag<Note>) {
        return keel::members(keel::member<&Note::text>(), keel::member<&Note::reads>().transient(),
                             keel::member<&Note::reader>().transient());
    }
};

struct Desk {
    Note top;
    std::vector<std::optional<Note>> pile;
    std::map<int, Note> drawers;
};

struct Scratch {
    std::vector<const Note*> open;
};

/// keel cannot look into its transient members.
struct Pad {
    int size = 0;
    const Note* last = nullptr;
    std::shared_ptr<void> device;
    std::function<int()> count;
    Scratch scratch;
    double times[8] = {};

    friend bool operator<(const Pad& left, const Pad& right) { return left.size < right.size; }

    friend constexpr auto describe(keel::tag<Pad>) {
        return keel::members(
            keel::member<&Pad::size>(), keel::member<&Pad::last>().transient(),
            keel::member<&Pad::device>().transient(), keel::member<&Pad::count>().transient(),
            keel::member<&Pad::scratch>().transient(), keel::member<&Pad::times>().transient());
    }
};

/// It is saved as a struct that has another layout.
struct Folder {
    std::vector<int> visits;
    std::string title;

    friend constexpr auto describe(keel::tag<Folder>) {
        return keel::codec([](const Folder& whole) { return Note{whole.title, 0, ""}; },
                           [](Note saved) { return Folder{{}, std::move(saved.text)}; });
    }
};

struct Shelf {
    std::vector<Pad> pads;
    std::set<Pad> sorted;
    Folder folder;
};

} // namespace

TEST_CASE("a copy of a large value keeps its transient members, at any depth") {
    const keel::value given = Desk{{"a", 1, "Ann"}, {{}, Note{"b", 2, ""}}, {{7, {"c", 3, ""}}}};
    const Desk desk = support::value_of(given.as<Desk>());
    CHECK((desk.top.reads == 1 && desk.top.reader == "Ann"));
    CHECK((!desk.pile.at(0) && desk.pile.at(1)->reads == 2));
    CHECK(desk.drawers.at(7).reads == 3);

    const keel::compound parts = support::value_of(given.as<keel::compound>());
    CHECK(parts.at(0).get_if<Note>()->reads == 1);
}

TEST_CASE("a copy keeps transient members of any copyable type, also in a set or behind a codec") {
    const Note note;
    Pad pad{1, &note, std::make_shared<int>(), [] { return 4; }, {{&note}}};
    pad.times[7] = 5;
    const keel::value given = std::vector{Shelf{{pad}, {pad}, {{6}, "a"}}};
    const keel::compound parts = support::value_of(given.as<keel::compound>());
    const Shelf& shelf = *parts.at(0).get_if<Shelf>();
    const Pad& listed = shelf.pads.at(0);
    CHECK((listed.last == &note && listed.device == pad.device && listed.count() == 4));
    CHECK((listed.scratch.open.size() == 1 && listed.times[7] == 5));
    CHECK(shelf.sorted.begin()->last == &note);
    CHECK((shelf.folder.title == "a" && shelf.folder.visits == std::vector{6}));
}
