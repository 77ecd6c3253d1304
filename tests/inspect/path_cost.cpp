#include "support/results.hpp"

#include <keel/catalog.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <map>
#include <queue>
#include <stack>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

// A path does work for what it names, and none for the rest of a container.

namespace {

using support::refused;
using support::succeeded;
using support::value_of;

/// How often a `Tally` has been compared or encoded.
std::size_t touches = 0;

struct Tally {
    int number = 0;

    friend bool operator<(const Tally& left, const Tally& right) {
        ++touches;
        return left.number < right.number;
    }

    friend constexpr auto describe(keel::tag<Tally>) {
        return keel::codec(
            [](const Tally& each) {
                ++touches;
                return each.number;
            },
            [](int saved) { return Tally{saved}; });
    }
};

struct Price {
    int gold = 0;
};

class Wrapped {
public:
    Wrapped() = default;
    explicit Wrapped(std::vector<Tally> items) : items_(std::move(items)) {}
    [[nodiscard]] const std::vector<Tally>& items() const { return items_; }

    friend constexpr auto describe(keel::tag<Wrapped>) {
        return keel::codec(&Wrapped::items,
                           [](std::vector<Tally> saved) { return Wrapped{std::move(saved)}; });
    }

private:
    std::vector<Tally> items_;
};

class Depot;

struct Shelf {
    Tally size;
    keel::ref<Depot> annex;
};

struct DepotData {
    std::map<Tally, Price> prices;
    std::unordered_map<std::string, Tally> stock;
    std::multimap<int, int> repeats;
    std::map<double, int> reals;
    std::stack<Tally> pile;
    std::priority_queue<int> heap;
    std::vector<bool> lamps;
    Wrapped wrapped;
    std::vector<Shelf> shelves;
    int shelves_set = 0;
};

class Depot : public keel::object<Depot> {
public:
    DepotData data;

    [[nodiscard]] const std::vector<Shelf>& racks() const { return data.shelves; }
    void set_racks(std::vector<Shelf> given) {
        data.shelves = std::move(given);
        ++data.shelves_set;
    }

    friend constexpr auto describe(keel::tag<Depot>) {
        return keel::members(keel::member<&Depot::data>(),
                             keel::property("racks", &Depot::racks, &Depot::set_racks));
    }
};

struct full_depot {
    static constexpr int count = 2000;
    static constexpr std::size_t few = 40;

    keel::catalog types{keel::registry<Depot>{}};
    keel::ref<Depot> depot = keel::make<Depot>();
    DepotData& data = depot->data;

    full_depot() {
        std::vector<Tally> all;
        for (int number = 0; number < count; ++number) {
            data.prices[{number}] = {number};
            data.stock[std::to_string(number)] = {number};
            data.pile.push({number});
            data.shelves.push_back({{number}, {}});
            all.push_back({number});
        }
        data.wrapped = Wrapped{std::move(all)};
        touches = 0;
    }

    [[nodiscard]] keel::result<keel::value> get(const char* path) const {
        return keel::get(types, *depot, path);
    }

    [[nodiscard]] bool set(const char* path, const keel::value& given) const {
        return succeeded(keel::set(types, *depot, path, given));
    }
};

} // namespace

TEST_CASE_METHOD(full_depot, "a path finds an entry by the map's own look-up") {
    CHECK(set("data.prices[1900].gold", 7));
    CHECK(refused(get("data.prices[-1]"), keel::errc::bad_path, "there is no key -1"));
    CHECK(set("data.stock[1900]", 8));
    CHECK(touches < 2 * few);
    CHECK(data.prices.at({1900}).gold == 7);
    CHECK(data.stock.at("1900").number == 8);
}

TEST_CASE_METHOD(full_depot, "a path finds the first of equal keys, and no key that is a NaN") {
    data.repeats = {{1, 10}, {2, 20}, {2, 21}, {2, 22}, {2, 23}};
    data.reals = {{0.5, 1}};
    CHECK(value_of(get("data.repeats[2]")) == 20);
    CHECK(value_of(get("data.reals[0.5]")) == 1);
    CHECK_FALSE(get("data.reals[nan]"));
}

TEST_CASE_METHOD(full_depot, "a path does not copy a stack, or what a getter refers to") {
    CHECK(set("data.pile[1999]", 5));
    CHECK(value_of(get("racks[1500].size")) == 1500);
    CHECK(value_of(get("data.wrapped[1400]")) == 1400);
    data.shelves[9].annex = keel::make<Depot>();
    CHECK(set("racks[9].annex.data.shelves_set", 3));

    CHECK(touches < few);
    CHECK(data.pile.top().number == 5);
    CHECK(data.shelves[9].annex->data.shelves_set == 3);
    CHECK(data.shelves_set == 0);
}

TEST_CASE_METHOD(full_depot, "a change behind a getter or in a heap is made through a copy") {
    CHECK(set("racks[3].size", 30));
    CHECK(data.shelves[3].size.number == 30);
    CHECK(data.shelves_set == 1);

    CHECK(set("data.wrapped[4]", 40));
    CHECK(data.wrapped.items()[4].number == 40);

    data.heap.push(2);
    data.heap.push(1);
    CHECK(set("data.heap[1]", 9));
    CHECK(data.heap.top() == 9);
}

TEST_CASE_METHOD(full_depot, "a path changes one packed bool in place") {
    data.lamps = {true, false, false};
    CHECK(set("data.lamps[1]", true));
    CHECK(data.lamps == std::vector{true, true, false});
    CHECK(value_of(get("data.lamps[2]")) == false);
    CHECK(refused(get("data.lamps[3]"), keel::errc::bad_path, "there are only 3 elements"));
}

TEST_CASE_METHOD(full_depot, "a cursor does work only for the elements that it visits") {
    const keel::cursor whole = keel::inspect(types, *depot);
    const keel::cursor shelves = whole["data"]["shelves"];
    CHECK((whole["racks"].size() == count && value_of(whole["racks"][1500]["size"].get()) == 1500));
    CHECK(value_of(whole["data"]["wrapped"][1400].as<int>()) == 1400);
    CHECK((shelves.insert(5) && shelves.move(0, 1900) && shelves.erase(7)));
    CHECK((whole["data"]["pile"].append(3) && whole["data"]["stock"].erase_key(1900)));
    CHECK(touches < few);
    CHECK((data.pile.top().number == 3 && data.shelves[1899].size.number == 0));
}
