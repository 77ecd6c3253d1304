#include "support/assertion.hpp"

#include <keel/engine/intrusive_list.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <iterator>
#include <list>
#include <memory>
#include <random>
#include <ranges>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace {

struct Bead {
    char name = '?';
    keel::list_link in_string = {};
    keel::list_link in_box = {};
};

using String = keel::intrusive_list<Bead, &Bead::in_string>;
using Box = keel::intrusive_list<Bead, &Bead::in_box>;

static_assert(std::bidirectional_iterator<String::iterator>);
static_assert(std::bidirectional_iterator<String::const_iterator>);
static_assert(std::convertible_to<String::iterator, String::const_iterator>);
static_assert(!std::convertible_to<String::const_iterator, String::iterator>);
static_assert(std::ranges::bidirectional_range<String> && std::ranges::sized_range<const String>);
static_assert(std::ranges::input_range<String::walker>);

constinit String made_before_any_initialiser;

template <class Range>
std::string names_in(Range&& beads) {
    std::string names;
    for (const Bead& each : beads) {
        names += each.name;
    }
    return names;
}

struct three_beads {
    three_beads() {
        for (Bead* const each : {&a, &b, &c}) {
            string.push_back(*each);
        }
    }

    Bead a{'a'};
    Bead b{'b'};
    Bead c{'c'};
    Bead x{'x'};
    Bead y{'y'};
    String string;
};

TEST_CASE_METHOD(three_beads, "a list takes elements at its ends and beside others") {
    string.insert_before(b, x);
    string.insert_after(b, y);
    CHECK(names_in(string) == "axbyc");
    string.push_front(c);
    CHECK(&*string.insert(string.end(), x) == &x);
    string.insert_after(a, a);
    CHECK(names_in(string) == "cabyx");
    CHECK(string.size() == 5);
    CHECK(&string.front() == &c);
    CHECK(&string.back() == &x);
    CHECK(made_before_any_initialiser.empty());
}

TEST_CASE_METHOD(three_beads, "an element leaves by remove, erase, unlink, clear or its end") {
    {
        Bead brief{'z'};
        string.insert_after(a, brief);
    }
    string.remove(x);
    CHECK(&*string.erase(string.iterator_to(b)) == &c);
    CHECK(names_in(string) == "ac");
    a.in_string.unlink();
    CHECK(!string.contains(a));
    CHECK(string.size() == 1);
    string.clear();
    CHECK(string.begin() == string.end());
    CHECK(!c.in_string.is_linked());
}

TEST_CASE_METHOD(three_beads, "an element is in one list for each of its links") {
    Box box;
    box.push_back(b);
    {
        String other;
        other.remove(a);
        other.push_back(b);
        CHECK(names_in(string) == "ac");
    }
    CHECK(!b.in_string.is_linked());
    CHECK(names_in(box) == "b");
}

TEST_CASE_METHOD(three_beads, "a copied element is in no list, and a moved one keeps its place") {
    const Bead copy = a;
    const Bead moved = std::move(b);
    c = x;
    CHECK(!copy.in_string.is_linked());
    CHECK(&*std::next(string.begin()) == &moved);
    CHECK(names_in(string) == "abx");
}

/// Its link is in a base.
struct Pearl : Bead {
    int weight = 0;
};

template <class Element>
void rearrange() {
    keel::intrusive_list<Element, &Element::in_string> string;
    std::vector<Element> beads;
    for (const char name : {'c', 'a', 'd', 'b', 'e'}) {
        string.push_back(beads.emplace_back());
        beads.back().name = name;
    }
    CHECK(names_in(string) == "cadbe");
    beads.erase(beads.begin() + 2);
    std::ranges::make_heap(beads, {}, &Bead::name);
    std::swap(beads[0], beads[3]);
    std::ranges::sort(beads, {}, &Bead::name);
    beads.shrink_to_fit();
    CHECK(names_in(string) == "cabe");
    CHECK((&string.front() == &beads[2] && string.size() == 4));
}

TEST_CASE("elements stay in their list as their vector grows, shrinks and is sorted") {
    rearrange<Bead>();
    rearrange<Pearl>();
}

TEST_CASE("a copy that outlives its original is in no list, even if its class has no moves") {
    struct Shell : Bead {
        Shell() = default;
        Shell(const Shell&) = default;
        Shell& operator=(const Shell&) = default;
        ~Shell() { name = '?'; }
    };
    keel::intrusive_list<Shell, &Shell::in_string> string;
    auto original = std::make_unique<Shell>();
    string.push_back(*original);
    const Shell whole = *original;
    const Bead base = static_cast<const Bead&>(*original);
    original.reset();
    CHECK((string.empty() && !whole.in_string.is_linked() && !base.in_string.is_linked()));
}

TEST_CASE_METHOD(three_beads, "a list works with the standard algorithms") {
    const auto kept = std::ranges::find(string, 'b', &Bead::name);
    string.remove(a);
    string.push_front(x);
    CHECK(std::prev(kept)->name == 'x');
    CHECK(std::ranges::count(string.walk(), 'c', &Bead::name) == 1);
    std::vector<Bead> backwards(std::as_const(string).rbegin(), std::as_const(string).rend());
    CHECK(names_in(backwards) == "cbx");
    CHECK(names_in(string | std::views::reverse) == "cbx");
}

TEST_CASE_METHOD(three_beads, "a walk passes over what is added at the ends or beside its past") {
    std::string seen;
    for (Bead& each : string.walk()) {
        seen += each.name;
        if (&each == &a) {
            string.insert_after(a, x);
            string.insert_after(c, y);
            string.push_back(a);
            CHECK(names_in(string) == "xbcya");
        }
    }
    CHECK(seen == "abcy");
}

TEST_CASE_METHOD(three_beads, "a walk follows its list through a move, and ends with it") {
    auto other = std::make_unique<String>();
    std::string seen;
    for (const Bead& each : string.walk_back()) {
        seen += each.name;
        if (&each == &c) {
            *other = std::move(string);
        } else {
            other.reset();
        }
    }
    CHECK(seen == "cb");
}

#if defined(KEEL_TEST_CAN_FORK)
TEST_CASE_METHOD(three_beads, "misuse of a list is told to the assertion handler") {
    String other;
    CHECK(support::asserts("keel: the list is empty", [&] { static_cast<void>(other.front()); }));
    CHECK(support::asserts("keel: this element is not in", [&] { other.insert_after(a, x); }));
    CHECK(support::asserts("keel: this iterator is not", [&] { other.insert(string.begin(), x); }));
}
#endif

/// Changes two lists at random, inside walks that nest, and does the same to two `std::list`s.
class list_model {
public:
    explicit list_model(unsigned seed) : random_(seed) {
        std::ranges::generate(beads_, [] { return std::make_unique<Bead>(); });
    }

    void play() {
        const std::size_t side = pick(2);
        std::unique_ptr<Bead>& bead = beads_[pick(beads_.size())];
        const std::size_t move = pick(40);
        if (move < 14) {
            forget(bead.get());
            move % 2 == 0 ? lists_[side].push_back(*bead) : lists_[side].push_front(*bead);
            models_[side].insert(move % 2 == 0 ? models_[side].end() : models_[side].begin(),
                                 bead.get());
        } else if (move < 28) {
            insert(side, *beads_[pick(beads_.size())], *bead, move % 2 == 0);
        } else if (move < 33) {
            forget(bead.get());
            bead = std::make_unique<Bead>();
        } else if (move == 33) {
            lists_[side].clear();
            while (!models_[side].empty()) {
                forget(models_[side].front());
            }
        } else if (unvisited_.size() < 3) {
            walk(side, move % 2 == 0);
        }
        const auto address = [](const Bead& each) { return &each; };
        agrees = agrees && lists_[side].size() == models_[side].size() &&
                 std::ranges::equal(lists_[side], models_[side], {}, address);
    }

    bool agrees = true;

private:
    std::size_t pick(std::size_t count) { return random_() % count; }

    void forget(Bead* bead) {
        models_[0].remove(bead);
        models_[1].remove(bead);
        for (std::set<Bead*>& each : unvisited_) {
            each.erase(bead);
        }
    }

    void insert(std::size_t side, Bead& place, Bead& bead, bool is_after) {
        if (&place == &bead || !lists_[side].contains(place)) {
            return;
        }
        forget(&bead);
        is_after ? lists_[side].insert_after(place, bead) : lists_[side].insert_before(place, bead);
        models_[side].insert(std::next(std::ranges::find(models_[side], &place), is_after ? 1 : 0),
                             &bead);
        for (std::set<Bead*>& each : unvisited_) {
            if (each.contains(&place)) {
                each.insert(&bead);
            }
        }
    }

    void walk(std::size_t side, bool is_forward) {
        std::set<Bead*>& left = unvisited_.emplace_back(models_[side].begin(), models_[side].end());
        for (Bead& each : is_forward ? lists_[side].walk() : lists_[side].walk_back()) {
            std::list<Bead*> due = models_[side];
            due.remove_if([&](Bead* bead) { return !left.contains(bead); });
            agrees = agrees && !due.empty() && &each == (is_forward ? due.front() : due.back());
            left.erase(&each);
            play();
            play();
        }
        agrees = agrees && left.empty();
        unvisited_.pop_back();
    }

    std::mt19937 random_;
    std::array<std::unique_ptr<Bead>, 12> beads_;
    std::array<String, 2> lists_;
    std::array<std::list<Bead*>, 2> models_;
    /// Of each walk under way.
    std::list<std::set<Bead*>> unvisited_;
};

TEST_CASE("lists agree with a model through random changes in nested walks") {
    for (unsigned seed = 0; seed < 40; ++seed) {
        list_model model{seed};
        for (int step = 0; step < 200; ++step) {
            model.play();
        }
        CAPTURE(seed);
        CHECK(model.agrees);
    }
}

} // namespace
