#include "support/results.hpp"
#include "support/workshop.hpp"

#include <keel/inspect.hpp>

#include <catch2/catch_test_macros.hpp>

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace {

using namespace workshop;
using keel::data_type_of;
using keel::details_of;
using keel::errc;
using support::refused;
using support::value_of;
using kind = keel::cursor::kind;

TEST_CASE("a type's details need no value") {
    CHECK(details_of({}).what == kind::none);
    CHECK(details_of(data_type_of<keel::value>()).holds_anything);
    CHECK(details_of(data_type_of<std::array<int, 3>>()).length == 3U);
    CHECK(details_of(data_type_of<std::set<int>>()).has_unique_keys);

    const keel::type_details repeats = details_of(data_type_of<std::multimap<int, int>>());
    CHECK((repeats.what == kind::map && repeats.has_keys && !repeats.has_unique_keys));

    const keel::type_details handle = details_of(data_type_of<keel::ref<const Part>>());
    CHECK((handle.target == &keel::type_of<Part>() && handle.is_const_target));

    const keel::type_details coded = details_of(data_type_of<Interval>());
    CHECK((coded.what == kind::record && coded.saved_as.is<Interval::Ends>()));
}

TEST_CASE("a value is made for a type that is known at run time") {
    CHECK(value_of(keel::default_of(data_type_of<Gear>())).get_if<Gear>()->teeth == 12);
    CHECK(refused(keel::default_of({}), errc::cannot_create, "cannot be made"));

    const keel::value made = value_of(convert_to(keel::compound{1, "2", 3}, data_type_of<Vec3>()));
    CHECK(*made.get_if<Vec3>() == Vec3{1, 2, 3});
    CHECK(refused(keel::convert_to("x", data_type_of<int>()), errc::bad_value, "i32"));
    CHECK(refused(keel::convert_to(1, {}), errc::wrong_type, "void"));
}

TEST_CASE("a class is listed without an object, and its const slots are marked") {
    std::vector<std::string> const_slots;
    for (const keel::member_info& member : members_of(*types().find("Machine"))) {
        CHECK(!member.default_value.has_value());
        if (member.is_const) {
            const_slots.emplace_back(member.name);
        }
    }
    CHECK(const_slots == std::vector<std::string>{"twice", "show"});
}

TEST_CASE("an accessor and a call need no C++ class") {
    const keel::ref<keel::any_object> machine = value_of(types().create("Machine"));
    const keel::accessor speed =
        value_of(keel::accessor::find(types(), keel::type_of(*machine), "speed"));
    CHECK(value_of(speed.get<float>(*machine)) == 90);

    const std::array<keel::value, 2> arguments{"gear", 7};
    CHECK(value_of(keel::call_with(types(), *machine, "rename", arguments)) == "gear7");
}

TEST_CASE("a shared catalog outlives the original, and its revision follows joins") {
    std::optional<keel::catalog> host{std::in_place};
    const keel::shared_catalog kept{*host};
    const std::size_t before = kept->revision();
    host->join(types()).value();
    host.reset();
    CHECK(kept->revision() != before);
    CHECK(kept->find("Machine") != nullptr);
}

} // namespace
