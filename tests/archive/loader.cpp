#include "support/no_leaks.hpp"
#include "support/saving.hpp"

#include <keel/archive/saver.hpp>
#include <keel/format/sections.hpp>
#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <array>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

// What a load does besides filling fields: constructors, hooks, and cleaning up after a failure.

namespace {

using keel::errc;
using keel::make;
using keel::ref;
using support::load_as;
using support::no_leaks;
using support::refused;
using support::reloaded;

/// The service through which a test sees a load, and makes it fail.
struct Witness {
    std::string hooks;
    std::function<keel::result<void>(const std::string& step)> allow = [](const std::string&) {
        return keel::result<void>{};
    };
};

class Actor;

struct Wrapped {
    ref<Actor> actor;

    friend constexpr auto describe(keel::tag<Wrapped>) {
        return keel::codec([](const Wrapped& wrapped) { return wrapped.actor; },
                           [](ref<Actor> saved) { return Wrapped{std::move(saved)}; });
    }
};

/// Each way in which an object can own another.
struct Holds {
    std::vector<ref<Actor>> list;
    std::map<int, ref<Actor>> map;
    std::optional<ref<Actor>> optional;
    std::variant<int, std::pair<int, std::array<ref<Actor>, 1>>> variant;
    std::unique_ptr<Holds> pointer;
    keel::shared_array<ref<Actor>> array;
    Wrapped wrapped;
};

class Actor : public keel::object<Actor> {
public:
    Actor(Witness& its_witness, std::string its_name)
        : witness(&its_witness), name(std::move(its_name)) {
        witness->allow("create").value();
    }

    Witness* witness;
    std::string name;
    Holds holds;
    ref<Actor> by_property;
    keel::weak<Actor> peer;

    friend constexpr auto describe(keel::tag<Actor>) {
        return keel::members(
            keel::constructor([](Witness& given) { return Actor{given, ""}; }),
            keel::member<&Actor::holds>(), keel::member<&Actor::peer>(), keel::rest_transient,
            keel::property(
                "by_property", [](const Actor& actor) { return actor.by_property; },
                [](Actor& actor, ref<Actor> to) { actor.by_property = std::move(to); }),
            keel::property(
                "name", [](const Actor& actor) { return actor.name; },
                [](Actor& actor, std::string to) {
                    actor.name = std::move(to);
                    return actor.witness->allow("name " + actor.name);
                }));
    }

private:
    void on_loaded() override {
        witness->allow("hook " + name).value();
        witness->hooks += name + (peer.expired() ? "" : ">" + peer.lock()->name) + " ";
    }
};

class Extra : public keel::object<Extra, Actor> {
public:
    using object::object;

    friend constexpr auto describe(keel::tag<Extra>) {
        return keel::constructor([](Witness& given) { return Extra{given, ""}; });
    }
};

class stage : public no_leaks {
protected:
    template <class T = Actor>
    ref<Actor> actor(const char* name, std::vector<ref<Actor>> children = {}) {
        ref<Actor> made = make<T>(saving, name);
        made->holds.list = std::move(children);
        return made;
    }

    /// The bytes of three actors. The first two own each other in every way.
    keel::byte_buffer save_rings() {
        const ref<Actor> second = actor("second", {actor("last")});
        const ref<Actor> first = actor("first");
        for (const auto& [from, to] : {std::pair{first, second}, std::pair{second, first}}) {
            Holds& holds = from->holds;
            holds.list.push_back(to);
            holds.optional = holds.map[0] = holds.wrapped.actor = from->by_property = to;
            holds.variant.emplace<1>().second[0] = to;
            holds.pointer = std::make_unique<Holds>();
            holds.pointer->optional = to;
            holds.array = {to};
        }
        keel::byte_buffer bytes = support::bytes_of(first, types);
        first->holds = {};
        first->by_property.reset();
        return bytes;
    }

    keel::result<ref<Actor>> load(const keel::byte_buffer& bytes) {
        return keel::from_bytes<ref<Actor>>(types, bytes, {.context = loading});
    }

    const keel::catalog types{keel::registry<Extra>{}};
    Witness saving;
    Witness loading;
};

TEST_CASE_METHOD(stage, "an object is constructed with what the caller put in the context") {
    CHECK(reloaded(actor("a"), types, {.context = loading})->witness == &loading);
    CHECK(refused(load_as<ref<Actor>>(actor("a"), types), errc::cannot_create,
                  "cannot create Actor: its constructor needs a"));
}

TEST_CASE_METHOD(stage, "hooks run once, children first, after every object is filled") {
    const ref<Actor> root =
        actor("root", {actor("a", {actor("a1"), actor<Extra>("a2")}), actor("b", {actor("b1")})});
    root->holds.list[0]->holds.list[0]->peer = root->holds.list[1];
    root->holds.list[1]->peer = root->holds.list[0];
    root->holds.list.push_back(root->holds.list[1]);
    reloaded(root, types, {.context = loading});
    CHECK(loading.hooks == "a1>b a2 a b1 b>a root ");
    CHECK(saving.hooks.empty());
}

TEST_CASE("a file is damaged if it retires anything, as it has no earlier message") {
    namespace detail = keel::detail;
    const keel::catalog none;
    const auto load_retiring = [&](std::initializer_list<std::uint8_t> numbers) {
        const int root = 7;
        const keel::save_options options;
        detail::saver saver{none, options};
        detail::encoder& out = saver.begin({});
        const std::size_t tables_start = saver.write(out, detail::root_source::of(root)).value();
        detail::binary_writer listed;
        listed.put_bytes(numbers.begin(), numbers.size());
        detail::write_section(out, detail::section::retired, listed);
        saver.seal(out, tables_start, {}).value();
        return keel::from_bytes<int>(none, out.buffer());
    };
    CHECK(load_retiring({0}).value() == 7);
    CHECK(load_retiring({1}).error().code() == errc::damaged);
    CHECK(load_retiring({1, 1}).error().code() == errc::damaged);
    CHECK(load_retiring({0, 0}).error().code() == errc::damaged);
}

TEST_CASE_METHOD(stage, "a shared object's hook runs before those of all its owners") {
    const ref<Actor> shared = actor("shared");
    const ref<Actor> root = actor("root", {actor("left", {shared}), actor("right", {shared})});
    REQUIRE(support::succeeded(load(support::bytes_of(root, types))));
    CHECK(loading.hooks == "shared left right root ");
}

TEST_CASE_METHOD(stage, "a load that fails half way frees its rings, and runs no hook") {
    const keel::byte_buffer bytes = save_rings();
    for (const std::string fatal : {"name first", "name second", "name last"}) {
        loading.allow = [&](const std::string& step) {
            return step == fatal ? keel::error{errc::bad_value, step} : keel::result<void>{};
        };
        CHECK(refused(load(bytes), errc::bad_value, fatal));
        CHECK(alive() == 0);
    }
    CHECK(loading.hooks.empty());
}

#if defined(__cpp_exceptions)
TEST_CASE_METHOD(stage, "a load frees its rings whichever constructor, setter or hook throws") {
    const keel::byte_buffer bytes = save_rings();
    for (int fatal = 0; fatal < 9; ++fatal) {
        loading.allow = [left = fatal](const std::string& step) mutable {
            return left-- == 0 ? throw std::runtime_error{step} : keel::result<void>{};
        };
        CHECK_THROWS_AS(load(bytes), std::runtime_error);
        CHECK(alive() == 0);
    }
}
#endif

} // namespace
