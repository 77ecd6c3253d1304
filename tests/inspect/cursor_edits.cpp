#include "support/no_leaks.hpp"
#include "support/results.hpp"
#include "support/small_stack.hpp"

#include <keel/document.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <forward_list>
#include <iterator>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

// Makes the same edits in plain C++, and by cursor in an object, a plain struct and a document.

namespace {

using keel::cursor;
using support::require_success;
using support::value_of;

enum class Hue { none, red, blue };

struct Cell {
    std::string label;
    int amount = 0;
    Hue hue = Hue::none;

    bool operator==(const Cell&) const = default;
};

struct Extent {
    std::int16_t width = 0;
    std::int16_t height = 0;

    bool operator==(const Extent&) const = default;
};

struct Ledger {
    std::vector<Cell> cells;
    std::vector<Extent> extents;
    std::vector<bool> bits;
    std::deque<std::string> queue;
    std::list<Cell> chain;
    std::forward_list<int> trail;
    std::map<std::string, Cell> named;
    std::unordered_map<int, std::string> numbered;
    std::optional<Cell> spare;
    std::variant<int, std::string, Cell> choice;

    bool operator==(const Ledger&) const = default;
};

/// Its ledger lies behind a getter and a setter.
class Clerk : public keel::object<Clerk> {
public:
    [[nodiscard]] const Ledger& ledger() const { return ledger_; }
    void set_ledger(Ledger given) { ledger_ = std::move(given); }

    friend constexpr auto describe(keel::tag<Clerk>) {
        return keel::property<&Clerk::ledger, &Clerk::set_ledger>("ledger");
    }

private:
    Ledger ledger_;
};

const keel::catalog& clerk_types() {
    static const keel::catalog all{keel::registry<Clerk>{}};
    return all;
}

/// Makes one random edit of a model, and the same one through a cursor.
class random_editor {
public:
    explicit random_editor(std::uint32_t seed) : random_(seed) {}

    void edit(Ledger& model, const cursor& whole) {
        const int number = static_cast<int>(below(100));
        const std::string text = std::to_string(number);
        const Cell cell{text, number, static_cast<Hue>(below(3))};
        switch (below(10)) {
        case 0:
            return edit_list(model.cells, whole["cells"], cell);
        case 1:
            return edit_list(model.extents, whole["extents"],
                             {1, static_cast<std::int16_t>(number)});
        case 2:
            return edit_list(model.bits, whole["bits"], number % 2 == 0);
        case 3:
            return edit_list(model.queue, whole["queue"], text);
        case 4:
            return edit_list(model.chain, whole["chain"], cell);
        case 5:
            return edit_list(model.trail, whole["trail"], number);
        case 6:
            return edit_map(model.named, whole["named"], std::to_string(below(6)), cell);
        case 7:
            return edit_map(model.numbered, whole["numbered"], static_cast<int>(below(6)), text);
        case 8:
            return edit_optional(model.spare, whole["spare"], cell);
        default:
            return edit_variant(model, whole["choice"], cell);
        }
    }

private:
    std::size_t below(std::size_t count) { return random_() % count; }

    template <class List>
    void edit_list(List& model, const cursor& list, const typename List::value_type& given) {
        using element = typename List::value_type;
        std::vector<element> items(model.begin(), model.end());
        const auto at = [&](std::size_t index) {
            return items.begin() + static_cast<std::ptrdiff_t>(index);
        };
        REQUIRE(list.size() == items.size());
        // The index is past the last element now and then. Only an insertion may take that.
        const std::size_t index = below(items.size() + 1);
        const bool is_there = index < items.size();
        const std::size_t action = below(6);
        if (action == 0) {
            REQUIRE(value_of(value_of(list.insert(index)).template as<element>()) == element{});
            items.insert(at(index), element{});
        } else if (action == 1) {
            require_success(list.insert(index, given));
            REQUIRE(!list.insert(items.size() + 2, given));
            REQUIRE(!list.insert(index, keel::compound{1, 2, 3, 4}));
            items.insert(at(index), given);
        } else if (action == 2) {
            require_success(value_of(list.append()).set(given));
            items.push_back(given);
        } else if (!is_there) {
            REQUIRE((!list.erase(index) && !list.move(index, 0) && !list[index].set(given)));
        } else if (action == 3) {
            require_success(list[index].set(given));
            items[index] = given;
        } else {
            const element taken = items[index];
            const std::size_t to = below(items.size());
            items.erase(at(index));
            require_success(action == 4 ? list.erase(index) : list.move(index, to));
            if (action == 5) {
                items.insert(at(to), taken);
            }
        }
        model.assign(items.begin(), items.end());
    }

    template <class Map>
    void edit_map(Map& model, const cursor& map, const typename Map::key_type& key,
                  const typename Map::mapped_type& given) {
        REQUIRE(static_cast<bool>(map.at_key(key)) == model.contains(key));
        const std::size_t action = below(4);
        if (action == 0) {
            const cursor entry = value_of(map.insert_key(key));
            REQUIRE(value_of(entry.template as<typename Map::mapped_type>()) == model[key]);
        } else if (action == 1) {
            require_success(map.insert_key(key, given));
            model[key] = given;
        } else if (action == 2) {
            REQUIRE(map.erase_key(key).has_value() == (model.erase(key) == 1));
        } else if (!model.empty()) {
            const std::size_t index = below(model.size());
            REQUIRE(model.erase(value_of(map.key_at(index).template as<typename Map::key_type>())));
            require_success(map.erase(index));
        }
    }

    void edit_optional(std::optional<Cell>& model, const cursor& holder, const Cell& given) {
        if (!model) {
            require_success(holder.append());
            model.emplace();
        } else if (below(2) == 0) {
            require_success(holder["hue"].set(given.hue));
            model->hue = given.hue;
        } else {
            require_success(holder.erase(0));
            model.reset();
        }
    }

    void edit_variant(Ledger& model, const cursor& variant, const Cell& given) {
        const std::size_t action = below(3);
        if (action == 0) {
            require_success(value_of(variant.choose("Cell"))["amount"].set(given.amount));
            model.choice = Cell{"", given.amount, Hue::none};
        } else {
            model.choice = given.amount;
            if (action == 1) {
                model.choice = given.label;
            }
            require_success(variant.set(model.choice));
        }
    }

    std::mt19937 random_;
};

/// `current()` gives the ledger that `whole` refers to, without a cursor.
template <class Current>
void compare_random_edits(std::uint32_t seed, const cursor& whole, Current current) {
    Ledger model;
    random_editor editor{seed};
    for (int round = 0; round < 300; ++round) {
        CAPTURE(seed, round);
        editor.edit(model, whole);
        REQUIRE((current() == model));
    }
    CHECK((value_of(whole.as<Ledger>()) == model));
    require_success(whole.set(Ledger{}));
    require_success(whole.set(model));
    CHECK((current() == model));
}

struct Link {
    std::unique_ptr<Link> next;
};

} // namespace

TEST_CASE_METHOD(support::no_leaks, "random edits by cursor do what plain C++ edits do") {
    for (std::uint32_t seed = 0; seed < 3; ++seed) {
        Ledger plain;
        compare_random_edits(seed, keel::inspect({}, plain), [&] { return plain; });

        const keel::ref<Clerk> clerk = keel::make<Clerk>();
        const keel::document file =
            value_of(keel::document::from_bytes(value_of(keel::to_bytes(clerk_types(), clerk))));
        compare_random_edits(seed, keel::inspect(clerk_types(), *clerk)["ledger"],
                             [&] { return clerk->ledger(); });
        compare_random_edits(seed, keel::inspect({}, file)["ledger"], [&] {
            const keel::byte_buffer bytes = value_of(file.to_bytes());
            return value_of(keel::from_bytes<keel::ref<Clerk>>(clerk_types(), bytes))->ledger();
        });
    }
}

TEST_CASE("elements keep their addresses where the container allows") {
    Ledger ledger;
    ledger.cells = {{}, {}};
    ledger.cells.reserve(3);
    ledger.queue = {"a"};
    ledger.chain = {{}, {}};
    ledger.numbered = {{0, ""}};
    const Cell* const cell = ledger.cells.data();
    const std::string* const queued = &ledger.queue.front();
    const Cell* const linked = &ledger.chain.front();
    const std::string* const entry = &ledger.numbered[0];

    const cursor whole = keel::inspect({}, ledger);
    CHECK((whole["cells"].append() && whole["cells"].erase(1) && ledger.cells.data() == cell));
    CHECK((whole["queue"].insert(0) && whole["queue"].append() && whole["queue"].erase(0)));
    CHECK(&ledger.queue.front() == queued);
    CHECK((whole["chain"].insert(0) && whole["chain"].move(1, 2) && whole["chain"].erase(0)));
    CHECK(&ledger.chain.back() == linked);
    CHECK((whole["numbered"].insert_key(1) && &ledger.numbered[0] == entry));
}

TEST_CASE("a cursor reads what a value holds, and cannot change it") {
    keel::value held = keel::compound{1, Cell{"a", 2, Hue::red}};
    const cursor amount = keel::inspect({}, held)[1]["amount"];
    CHECK((value_of(amount.as<int>()) == 2 && !amount.set(3)));
    held = 5;
    CHECK(!amount);
}

TEST_CASE("a cursor goes down a deep chain on a small stack") {
    Link head;
    std::size_t depth = 0;
    support::on_a_small_stack([&] {
        cursor end = keel::inspect({}, head);
        for (; depth < 600 && end; ++depth) {
            end = end["next"].append().value_or(cursor{});
        }
    });
    CHECK(depth == 600);
    for (std::unique_ptr<Link> rest = std::move(head.next); rest; --depth) {
        rest = std::move(rest->next);
    }
    CHECK(depth == 0);
}
