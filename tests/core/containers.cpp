#include <keel/core/box.hpp>
#include <keel/core/sort.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/vector.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace {

/// Makes the same random changes to both vectors. `make` turns a number into an element.
template <class T, class Make>
void compare_with_standard(Make make) {
    std::mt19937 random{14};
    keel::detail::vector<T> ours;
    std::vector<T> standard;
    for (int step = 0; step < 3000; ++step) {
        const T item = make(random() % 50);
        const std::size_t index = random() % (standard.size() + 1);
        const auto place = static_cast<std::ptrdiff_t>(index);
        const std::size_t count = random() % 40;
        switch (random() % 8) {
        case 0:
            keel::detail::insert_at(ours, index, item);
            standard.insert(standard.begin() + place, item);
            break;
        case 1:
            keel::detail::erase_at(ours, index / 2, index - (index / 2));
            standard.erase(standard.begin() + (place / 2), standard.begin() + place);
            break;
        case 2:
            keel::detail::pad(ours, count, item);
            standard.resize(std::max(count, standard.size()), item);
            break;
        case 3:
            ours.resize(count);
            standard.resize(count);
            break;
        case 4:
            keel::detail::erase(ours, item);
            std::erase(standard, item);
            break;
        case 5:
            ours = keel::detail::vector<T>{ours};
            break;
        default:
            ours.push_back(ours.empty() ? item : ours[0]);
            standard.push_back(standard.empty() ? item : standard.front());
        }
        REQUIRE(std::equal(ours.begin(), ours.end(), standard.begin(), standard.end()));
    }
}

TEST_CASE("the internal vector holds what a std::vector holds after the same changes") {
    compare_with_standard<std::size_t>([](std::size_t number) { return number; });
    compare_with_standard<std::string>([](std::size_t number) { return std::string(number, 'x'); });
}

TEST_CASE("the shared sort keeps equal elements in order") {
    using entry = std::pair<unsigned, int>;
    const auto by_key = [](const entry& left, const entry& right) {
        return left.first < right.first;
    };
    std::mt19937 random{14};
    std::vector<entry> expected;
    expected.reserve(500);
    for (int index = 0; index < 500; ++index) {
        expected.emplace_back(random() % 20, index);
    }
    std::vector<entry> sorted = expected;
    keel::detail::sort(sorted, by_key);
    std::sort(expected.begin(), expected.end()); // by key, and then by the original position
    CHECK(sorted == expected);
}

TEST_CASE("a name table gives the same answers as a standard map while it grows") {
    std::vector<std::string> names{""};
    while (names.size() < 300) {
        names.push_back(std::to_string(names.size()));
    }
    std::mt19937 random{14};
    keel::detail::name_table ours;
    std::map<std::string, std::size_t> standard;
    for (std::size_t step = 0; step < 1500; ++step) {
        if (step == 1000) {
            ours.clear();
            standard.clear();
        }
        const std::string& name = names[random() % names.size()];
        REQUIRE(ours.empty() == standard.empty());
        REQUIRE(ours.contains(name) == standard.contains(name));
        REQUIRE(ours.insert({name, step}).second == standard.insert({name, step}).second);
        REQUIRE(ours.find(name)->second == standard[name]);
    }
}

TEST_CASE("a number table gives the same answers as a standard map while keys come and go") {
    std::mt19937 random{14};
    keel::detail::number_table ours;
    std::map<std::uint64_t, std::uint64_t> standard;
    for (std::uint64_t step = 0; step < 20'000; ++step) {
        const std::uint64_t key = random() % (1 + (step / 100));
        if (random() % 3 == 0) {
            REQUIRE(ours.erase(key) == (standard.erase(key) != 0));
        } else {
            REQUIRE((ours[key] += step) == (standard[key] += step));
        }
    }
    const keel::detail::number_table moved = std::move(ours);
    std::map<std::uint64_t, std::uint64_t> listed;
    moved.for_each([&](const auto& each) { listed[each.first] = each.second; });
    CHECK(listed == standard);
    CHECK(moved.size() == standard.size());
}

TEST_CASE("a box destroys its object once, wherever it has moved") {
    struct Counted {
        int* destroyed;
        explicit Counted(int& count) : destroyed(&count) {}
        ~Counted() { ++*destroyed; }
    };
    int destroyed = 0;
    keel::detail::box<Counted> first = keel::detail::make_box<Counted>(destroyed);
    keel::detail::box<Counted> second = keel::detail::make_box<Counted>(destroyed);
    second = std::move(first);
    CHECK(destroyed == 1);
    second.reset();
    CHECK(destroyed == 2);
    CHECK(second == nullptr);
}

} // namespace

TEST_CASE("a vector keeps its elements as it moves into large pages and out of them") {
    constexpr std::size_t count = 300'000;
    keel::detail::vector<std::size_t> numbers;
    for (std::size_t index = 0; index < count; ++index) {
        numbers.reserve_to_fill(index + 1);
        numbers.push_back(index);
    }
    numbers.reserve(numbers.capacity() + 1);
    std::size_t kept = 0;
    while (kept < numbers.size() && numbers[kept] == kept) {
        ++kept;
    }
    CHECK(kept == count);
}
