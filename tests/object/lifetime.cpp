#include "support/assertion.hpp"
#include "support/no_leaks.hpp"
#include "support/small_stack.hpp"

#include <keel/object.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace {

using keel::make;
using keel::ref;
using keel::weak;
using support::no_leaks;

class Link : public keel::object<Link> {
public:
    Link() = default;
    explicit Link(const std::function<void(Link*)>& on_birth) { on_birth(this); }
    Link(const Link&) = default;
    Link& operator=(const Link&) = default;

    ~Link() override {
        if (on_death) {
            on_death(this);
        }
    }

    std::string name;
    std::function<void(Link*)> on_death;
    ref<Link> next;
    ref<Link> branch;
};

long count_of(const ref<Link>& temporary) {
    return temporary.use_count();
}

ref<Link> make_chain(int length) {
    ref<Link> head;
    for (int index = 0; index < length; ++index) {
        ref<Link> link = make<Link>();
        link->next = std::move(head);
        head = std::move(link);
    }
    return head;
}

TEST_CASE_METHOD(no_leaks, "a ref to a stack object or a member frees nothing") {
    weak<Link> observer;
    {
        Link local;
        local.name = "local";
        CHECK(count_of(&local) == 2);
        observer = &local;
        CHECK(observer.lock()->name == "local");
        CHECK(alive() == 0);
    }
    CHECK(observer.expired());
}

TEST_CASE_METHOD(no_leaks, "a constructor may make handles to this, and drop or keep them") {
    ref<Link> kept;
    weak<Link> observer;
    const ref<Link> link = make<Link>([&](Link* self) {
        CHECK(count_of(self) == 2);
        kept = self;
        observer = self;
    });
    CHECK(link.use_count() == 2);
    CHECK(observer.lock() == link);
}

TEST_CASE_METHOD(no_leaks, "a destructor may make handles to this, and runs once") {
    int deaths = 0;
    make<Link>()->on_death = [&](Link* self) {
        ++deaths;
        CHECK(count_of(self) == 2);
        CHECK(weak<Link>{self}.expired());
    };
    CHECK(deaths == 1);
}

TEST_CASE_METHOD(no_leaks, "weak handles expire before the destructor runs") {
    ref<Link> link = make<Link>();
    const weak<Link> observer = link;
    bool could_lock = true;
    link->on_death = [&](Link*) { could_lock = observer.lock() || !observer.expired(); };
    link.reset();
    CHECK_FALSE(could_lock);
}

TEST_CASE_METHOD(no_leaks, "a fresh object survives being passed and returned as a pointer") {
    const auto pass = [](const ref<Link>& temporary) { return temporary.get(); };
    const ref<Link> link = pass(pass(make<Link>()));
    CHECK(link.use_count() == 1);
    CHECK(alive() == 1);
}

TEST_CASE_METHOD(no_leaks, "assigning a ref to itself changes nothing") {
    ref<Link> link = make<Link>();
    ref<Link>& same = link;
    link = same;
    link = std::move(same);
    link = link.get();
    link.reset(link);
    CHECK(link.use_count() == 1);
}

TEST_CASE_METHOD(no_leaks, "a ref may be assigned from inside the object that it alone owns") {
    ref<Link> link = make_chain(4);
    link = link->next;
    CHECK(alive() == 3);
    link = std::move(link->next);
    CHECK(alive() == 2);
    link = link->next.get();
    CHECK(alive() == 1);
}

TEST_CASE_METHOD(no_leaks, "an object may clear the member that is its last owner") {
    Link* const ring = make<Link>().detach();
    ring->next = keel::adopt(ring);
    CHECK(alive() == 1);
    ring->next.reset();
    CHECK(alive() == 0);
}

TEST_CASE_METHOD(no_leaks, "copying an object copies its fields, not its count or observers") {
    ref<Link> original = make<Link>();
    original->name = "original";
    ref<Link> second_owner = original;
    const weak<Link> observer = original;

    const ref<Link> copy = make<Link>(*original);
    const ref<Link> assigned = make<Link>();
    const weak<Link> its_observer = assigned;
    *assigned = *original;
    CHECK(copy->name == "original");
    CHECK(assigned->name == "original");
    CHECK(copy.use_count() == 1);
    CHECK(assigned.use_count() == 1);

    original = second_owner = nullptr;
    CHECK(observer.expired());
    CHECK(its_observer.lock() == assigned);
}

TEST_CASE_METHOD(no_leaks, "a dying child sees its parent's members while the stack has room") {
    std::string seen;
    ref<Link> head = make_chain(300);
    for (Link* parent = head.get(); parent->next; parent = parent->next.get()) {
        parent->name = "x";
        parent->next->on_death = [&seen, parent](Link*) { seen += parent->name; };
    }
    head.reset();
    CHECK(seen == std::string(299, 'x'));
}

class Counted : public keel::facet<Counted> {
public:
    int gone = 0;
};

/// Tells its parent, its grandparent and the root that it is going.
class Knot : public keel::object<Knot, Counted> {
public:
    ~Knot() override {
        for (Knot* const above : {parent, parent != nullptr ? parent->parent : nullptr}) {
            if (above != nullptr) {
                ++above->gone;
                *mistakes += keel::is<Knot>(static_cast<keel::any_object*>(above)) ? 0 : 1;
            }
        }
        *mistakes += parent != nullptr && parent->next_to_go++ != place ? 1 : 0;
    }

    Knot* parent = nullptr;
    int* mistakes = nullptr;
    int place = 0;
    int next_to_go = 0;
    // Members end in reverse.
    keel::shared_array<ref<Knot>> third;
    ref<Knot> second;
    ref<Knot> first;
};

TEST_CASE_METHOD(no_leaks, "at any depth, children end in order and find their ancestors' memory") {
    int mistakes = 0;
    const auto add = [&](Knot* parent, int place) {
        ref<Knot> made = make<Knot>();
        made->parent = parent;
        made->mistakes = &mistakes;
        made->place = place;
        return made;
    };
    const bool is_through_arrays = GENERATE(false, true);
    ref<Knot> top = add(nullptr, 0);
    Knot* last = top.get();
    for (int level = 0; level < 20'000; ++level) {
        if (is_through_arrays) {
            last->third = {add(last, 0)};
            last = last->third[0].get();
        } else {
            last->first = add(last, 0);
            last->second = add(last, 1);
            last->third = {add(last, 2)};
            last = level % 2 == 0 ? last->first.get() : last->second.get();
        }
    }
    support::on_a_small_stack([&] { top.reset(); });
    CHECK(mistakes == 0);
    CHECK(alive() == 0);
}

TEST_CASE_METHOD(no_leaks, "a long comb is destroyed on a small stack before reset returns") {
    ref<Link> head = make_chain(20'000);
    std::vector<weak<Link>> teeth;
    for (Link* link = head.get(); link != nullptr; link = link->next.get()) {
        link->branch = make_chain(2);
        link->branch->on_death = [](Link* self) { count_of(self), make_chain(2); };
        teeth.emplace_back(link->branch);
    }
    support::on_a_small_stack([&] { head.reset(); });
    CHECK(alive() == 0);
    CHECK(std::erase_if(teeth, [](const weak<Link>& tooth) { return tooth.expired(); }) == 20'000);
}

#if defined(KEEL_TEST_CAN_FORK)
TEST_CASE("a ref that outlives its object is caught when the object dies") {
    const char* const message = "keel: an object was destroyed while a ref still points at it";
    ref<Link> escaped;
    CHECK(support::asserts(message, [&] {
        Link local;
        escaped = &local;
    }));
    CHECK(support::asserts(message,
                           [&] { make<Link>()->on_death = [&](Link* self) { escaped = self; }; }));
}
#endif

} // namespace
