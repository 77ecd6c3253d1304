#include "support/no_leaks.hpp"
#include "support/results.hpp"

#include <keel/document.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <list>
#include <map>
#include <set>
#include <string>
#include <vector>

// What panels need of a cursor: a window of elements, identities, ownership and new values.

namespace {

using keel::cursor;
using support::require_success;
using support::value_of;

struct Dial {
    int level = 5;

    friend constexpr auto describe(keel::tag<Dial>) {
        return keel::member<&Dial::level>().range(1, 9);
    }
};

class Shelf;

struct Peg {
    keel::ref<Shelf> held;
};

class Shelf : public keel::object<Shelf> {
public:
    std::list<Dial> chain{{1}, {2}, {3}, {4}};
    std::multimap<std::string, int> repeated{{"a", 1}, {"a", 2}, {"b", 3}};
    std::map<std::string, int> named{{"a", 1}, {"b", 2}};
    std::set<int> marks{7, 8};
    std::vector<bool> bits{true, false};
    std::vector<int> serials{1};
    std::vector<Peg> pegs;
    keel::weak<Shelf> next;
    mutable int reads = 0;

    [[nodiscard]] std::vector<int> copied() const { return ++reads, copied_; }
    void set_copied(std::vector<int> given) { copied_ = std::move(given); }

    friend constexpr auto describe(keel::tag<Shelf>) {
        return keel::members(
            keel::member<&Shelf::chain>(), keel::member<&Shelf::repeated>(),
            keel::member<&Shelf::named>(), keel::member<&Shelf::marks>(),
            keel::member<&Shelf::bits>(), keel::member<&Shelf::serials>().with(keel::read_only),
            keel::member<&Shelf::pegs>(), keel::member<&Shelf::next>(),
            keel::property<&Shelf::copied, &Shelf::set_copied>("copied"), keel::rest_transient);
    }

private:
    std::vector<int> copied_{10, 20, 30};
};

const keel::catalog types{keel::registry<Shelf>{}};

struct shelf_fixture : support::no_leaks {
    keel::ref<Shelf> object = keel::make<Shelf>();
    cursor shelf = keel::inspect(types, *object);
};

std::string listed(const cursor& container, std::size_t first, std::size_t count) {
    std::string text;
    require_success(container.for_each_element(
        first, count, [&](const cursor& element, const keel::value& key) {
            text +=
                (key.has_value() ? key.text() + "=" : "") + value_of(element.get()).text() + ";";
        }));
    return text;
}

} // namespace

TEST_CASE_METHOD(shelf_fixture, "for_each_element visits a window of any container") {
    CHECK(listed(shelf["chain"], 1, 2) == "{level: 2};{level: 3};");
    CHECK(listed(shelf["repeated"], 1, 9) == R"("a"=2;"b"=3;)");
    CHECK(listed(shelf["marks"], 0, 9) == "7=7;8=8;");
    CHECK(listed(shelf["bits"], 0, 9) == "true;false;");
    CHECK(listed(shelf["named"], 2, 9).empty());
    CHECK(!shelf.for_each_element(0, 1, [](const cursor&, const keel::value&) {}));

    const keel::document file =
        value_of(keel::document::from_bytes(value_of(keel::to_bytes(types, object))));
    CHECK(listed(file.root()["named"], 1, 1) == R"("b"=2;)");
    CHECK(listed(file.root()["copied"], 1, 9) == "20;30;");
}

TEST_CASE_METHOD(shelf_fixture, "for_each_element finds entries by their keys") {
    std::vector<int> found;
    require_success(shelf["named"].for_each_element(
        keel::compound{"b", "gone", "a"}, [&](const cursor& element, const keel::value&) {
            found.push_back(element.as<int>().value_or(-1));
        }));
    CHECK(found == std::vector{2, -1, 1});
    CHECK(shelf["named"].has_unique_keys());
    CHECK(!shelf["repeated"].has_unique_keys());
}

TEST_CASE_METHOD(shelf_fixture, "for_each_element calls a getter once") {
    CHECK(listed(shelf["copied"], 0, 3) == "10;20;30;");
    CHECK(object->reads == 1);
}

TEST_CASE_METHOD(shelf_fixture, "a visited element can be edited and kept") {
    const cursor copied = shelf["copied"];
    cursor kept;
    require_success(copied.for_each_element(0, 2, [&](const cursor& element, const keel::value&) {
        const int before = value_of(element.as<int>());
        require_success(element.set(before + 1));
        CHECK(value_of(element.as<int>()) == before + 1);
    }));
    require_success(copied.for_each_element(
        2, 1, [&](const cursor& element, const keel::value&) { kept = element; }));
    CHECK(object->copied() == std::vector{11, 21, 30});
    object->set_copied({1, 2, 3});
    CHECK(value_of(kept.as<int>()) == 3);

    for (const char* const name : {"serials", "marks"}) {
        require_success(
            shelf[name].for_each_element(0, 1, [](const cursor& element, const keel::value&) {
                CHECK(element.is_read_only());
            }));
    }
}

TEST_CASE_METHOD(shelf_fixture, "equal cursors have one identity") {
    object->next = object;
    const keel::ref<Shelf> other = keel::make<Shelf>();
    CHECK(shelf["next"].target().identity() == shelf.identity());
    CHECK(shelf["next"]["chain"][1].identity() == shelf["chain"][1].identity());
    CHECK(shelf["chain"][0].identity() != shelf["chain"][1].identity());
    CHECK(keel::inspect(types, *other)["chain"].identity() != shelf["chain"].identity());
    object = nullptr;
    CHECK(shelf.identity() == 0);
}

TEST_CASE_METHOD(shelf_fixture, "can_own goes by the type, in an object and in a document") {
    const keel::document file =
        value_of(keel::document::from_bytes(value_of(keel::to_bytes(types, object))));
    for (const cursor& each : {shelf, file.root().target()}) {
        CHECK(each.can_own());
        CHECK(each["pegs"].can_own());
        CHECK(!each["next"].can_own());
        CHECK(!each["chain"].can_own());
    }
}

TEST_CASE("inspect_new owns a default value") {
    std::vector<Dial> sample;
    const cursor dial = keel::inspect_new({}, keel::inspect({}, sample).type().parts()[0]);
    const cursor level = dial["level"];
    CHECK(value_of(level.as<int>()) == 5);
    const keel::value before = value_of(dial.get());
    require_success(level.set(7));
    CHECK(value_of(dial.as<Dial>()).level == 7);
    CHECK(before.get_if<Dial>()->level == 5);
    CHECK(support::refused(keel::inspect_new({}, {}).status(), keel::errc::cannot_create, "void"));
}

TEST_CASE_METHOD(shelf_fixture, "an edit can be told not to check ranges") {
    CHECK(!shelf["chain"][0]["level"].set(40));
    require_success(shelf["chain"][0]["level"].set(40, {.checks_ranges = false}));
    require_success(shelf["chain"].append(Dial{50}, {.checks_ranges = false}));
    require_success(keel::set(types, *object, "chain[1].level", 60, {.checks_ranges = false}));
    CHECK(listed(shelf["chain"], 0, 9) ==
          "{level: 40};{level: 60};{level: 3};{level: 4};{level: 50};");
    CHECK(!shelf["chain"][0]["level"].set(41));
}
