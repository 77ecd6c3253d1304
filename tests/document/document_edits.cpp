#include "support/no_leaks.hpp"
#include "support/results.hpp"

#include <keel/document/access.hpp>
#include <keel/stream.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <iterator>
#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

// Many edits of one document.

namespace {

using keel::document;
using support::no_leaks;
using support::value_of;

class Tile : public keel::object<Tile> {};
class Lamp : public keel::object<Lamp> {};

struct Spot {
    int x, y;
    bool operator==(const Spot&) const = default;
};

struct Lists {
    std::vector<Spot> spots;
    std::vector<std::string> names;
    std::map<int, int> numbers;
    std::vector<keel::ref<keel::any_object>> things;

    void add(int number) {
        spots.push_back({number, -number});
        names.push_back(std::to_string(number));
        numbers[number] = -number;
    }
};

const keel::catalog& types() {
    static const keel::catalog all{keel::registry<Tile, Lamp>{}};
    return all;
}

document document_of(const Lists& lists) {
    return value_of(document::from_bytes(value_of(keel::to_bytes(types(), lists))));
}

} // namespace

TEST_CASE("a document's lists and maps follow any series of erasures and additions") {
    Lists model;
    int next = 0;
    for (; next < 400; ++next) {
        model.add(next);
    }
    const document edited = document_of(model);
    const document::item spots = edited.root()["spots"];
    const document::item names = edited.root()["names"];
    const document::item numbers = edited.root()["numbers"];
    std::mt19937 random{1};
    while (!model.spots.empty()) {
        const std::size_t seen = random() % model.spots.size();
        REQUIRE(spots.size() == model.spots.size());
        REQUIRE(spots[seen]["y"].as<int>().value() == model.spots[seen].y);
        REQUIRE(names[seen].as<std::string>().value() == model.names[seen]);
        REQUIRE(numbers.key_at(seen).as<int>().value() == model.spots[seen].x);
        if (random() % 4 == 0) {
            const document::item spot = spots.append().value();
            REQUIRE((spot["x"].set(next) && spot["y"].set(-next)));
            REQUIRE(names.append()->set(std::to_string(next)));
            REQUIRE(numbers.append()->set(-next));
            REQUIRE(numbers.key_at(numbers.size() - 1).set(next));
            model.add(next++);
        } else {
            REQUIRE((spots.erase(seen) && names.erase(seen) && numbers.erase(seen)));
            const auto offset = static_cast<std::ptrdiff_t>(seen);
            model.spots.erase(model.spots.begin() + offset);
            model.names.erase(model.names.begin() + offset);
            model.numbers.erase(std::next(model.numbers.begin(), offset));
        }
        if (random() % 16 == 0) {
            REQUIRE(edited.to_bytes().value() == keel::to_bytes(types(), model).value());
        }
    }
    CHECK(names.size() == 0);
}

TEST_CASE("erasing from the front of a document's list leaves the rest where it is") {
    Lists model;
    for (int number = 0; number < 400; ++number) {
        model.add(number);
    }
    const document edited = document_of(model);
    keel::detail::kept_value& root = keel::detail::document_access::graph_of(edited).root;
    for (std::size_t field = 0; field < 3; ++field) {
        const document::item list = edited.root()[field];
        const auto last_place = [&] {
            const auto stored = keel::detail::datum_view{&root.type, &root.value}.part(field);
            const keel::detail::datum_view last = stored.part(stored.size() - 1);
            return std::pair{last.holder, last.offset};
        };
        REQUIRE(list.erase(0));
        const auto last = last_place();
        for (int count = 0; count < 100; ++count) {
            REQUIRE(list.erase(0));
        }
        CHECK((list.size() == 299 && last_place() == last));
    }
}

TEST_CASE_METHOD(no_leaks, "an object of any class that a document has can be added") {
    Lists model;
    model.things = {keel::make<Tile>(), keel::make<Tile>(), keel::make<Lamp>()};
    document edited = document_of(model);
    CHECK(value_of(edited.add_object("Lamp")).type_name() == "Lamp");
    CHECK(value_of(edited.add_object("Tile")).type_name() == "Tile");
    CHECK(support::refused(edited.add_object("Moth"), keel::errc::unregistered_class, "no Moth"));
}

TEST_CASE_METHOD(no_leaks, "an item outlives its document") {
    Lists model;
    model.add(7);
    model.things = {keel::make<Lamp>()};
    const document::item root = document_of(model).root();
    CHECK(value_of(root["names"][0].as<std::string>()) == "7");
    CHECK(root["things"][0].is_a("Lamp"));
}
