#include "support/results.hpp"

#include <keel/value.hpp>

#include <catch2/catch_test_macros.hpp>

#include <map>
#include <optional>
#include <string>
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
